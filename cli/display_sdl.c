#include "cli/display_sdl.h"

#include <dlfcn.h>

#include "cli/run_fail.h"

static void *find(void *library, const char *name)
{
    void *function = library ? dlsym(library, name) : NULL;

    if (!function)
        run_fail("--display needs SDL2 (Debian's libsdl2-2.0-0): %s", dlerror());
    return function;
}

Sdl sdl_load(void)
{
    void *library = dlopen("libSDL2-2.0.so.0", RTLD_LAZY);
    Sdl sdl;

#define FIND(name) sdl.name = find(library, "SDL_" #name);
    SDL_FUNCTIONS(FIND)
    return sdl;
}
