/* SDL2, which is loaded only when a window opens: linking it would slow every start by about 5 ms. */
#pragma once

#include <SDL2/SDL_events.h>
#include <SDL2/SDL_hints.h>
#include <SDL2/SDL_video.h>
#include <stdbool.h>

#define SDL_FUNCTIONS(F)          \
    F(CreateRGBSurfaceWithFormat) \
    F(CreateWindow)               \
    F(FillRect)                   \
    F(FreeSurface)                \
    F(GetDisplayUsableBounds)     \
    F(GetError)                   \
    F(GetWindowSurface)           \
    F(HideWindow)                 \
    F(PushEvent)                  \
    F(SetHint)                    \
    F(SetWindowSize)              \
    F(StopTextInput)              \
    F(UpdateWindowSurface)        \
    F(UpperBlitScaled)            \
    F(VideoInit)                  \
    F(WaitEvent)

typedef struct {
#define POINTER(name) typeof(SDL_##name) *name;
    SDL_FUNCTIONS(POINTER)
#undef POINTER
} Sdl;

/* Ends the process with run_fail if it cannot. */
Sdl sdl_load(void);

enum { LONGEST_SCAN_CODE = 8 };

/* What a PS/2 keyboard sends as a key goes down or up. Returns its length, which is 0 for a key that it lacks. */
size_t scan_code_of(SDL_Scancode key, bool is_down, uint8_t code[LONGEST_SCAN_CODE]);
