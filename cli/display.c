#include "cli/display.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/display_sdl.h"
#include "cli/run_fail.h"

enum {
    BLANK_WIDTH = 640, /* until there is a picture; a smaller one is magnified up to this */
    BLANK_HEIGHT = 480,
    KEY_BUFFER_SIZE = 4096,
    SECOND = 1000000000,
    LONGEST_LAG = SECOND / 4,
};

typedef enum { WINDOW_NONE, WINDOW_OPEN, WINDOW_CLOSED } WindowState;

static Sdl sdl;

static struct {
    const char *title;
    bool has_keyboard;
    pthread_t thread;
    int64_t epoch; /* the wall clock's time at the guest's zero */

    /* The window's thread alone has these. */
    SDL_Window *window;
    SDL_Surface *shown;
    int width, height; /* of the picture that the window was last made to fit */

    /* The lock guards the rest. */
    pthread_mutex_t lock;
    pthread_cond_t state_changed;
    WindowState state;
    char error[256];
    bool has_next;
    SDL_Surface *next;
    uint8_t keys[KEY_BUFFER_SIZE];
    size_t key_count;
} display = {.lock = PTHREAD_MUTEX_INITIALIZER, .state_changed = PTHREAD_COND_INITIALIZER};

/* The window's thread */

static bool create_window(void)
{
    /* Left to itself, SDL falls back on a driver that shows nothing. SDL_VIDEODRIVER overrides this. */
    const bool has_x11 = getenv("DISPLAY") || !getenv("WAYLAND_DISPLAY");

    sdl.SetHint(SDL_HINT_VIDEODRIVER, has_x11 ? "x11" : "wayland");
    sdl.SetHint(SDL_HINT_FRAMEBUFFER_ACCELERATION, has_x11 && !getenv("SDL_VIDEODRIVER") ? "0" : NULL);
    sdl.SetHint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    sdl.SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl.SetHint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (sdl.VideoInit(NULL) != 0)
        return false;
    sdl.StopTextInput(); /* or an input method would take keys */
    display.window = sdl.CreateWindow(display.title, SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, BLANK_WIDTH,
                                      BLANK_HEIGHT, SDL_WINDOW_RESIZABLE);
    return display.window;
}

/* The largest rectangle of the picture's shape, in the middle of a space. */
static SDL_Rect fit(const SDL_Surface *picture, int width, int height)
{
    const double scale = MIN((double)width / picture->w, (double)height / picture->h);
    const int w = MAX(1, (int)(picture->w * scale + 0.5)), h = MAX(1, (int)(picture->h * scale + 0.5));

    return (SDL_Rect){(width - w) / 2, (height - h) / 2, w, h};
}

static void resize_for(const SDL_Surface *picture)
{
    const int zoom = MAX(1, BLANK_WIDTH / MAX(picture->w, picture->h));
    SDL_Rect size = {.w = picture->w * zoom, .h = picture->h * zoom}, screen;

    if (sdl.GetDisplayUsableBounds(0, &screen) == 0 && (size.w > screen.w || size.h > screen.h))
        size = fit(picture, screen.w, screen.h);
    sdl.SetWindowSize(display.window, size.w, size.h);
    display.width = picture->w;
    display.height = picture->h;
}

static void draw(void)
{
    SDL_Surface *surface = sdl.GetWindowSurface(display.window);

    if (!surface)
        return;
    sdl.FillRect(surface, NULL, 0);
    if (display.shown) {
        SDL_Rect place = fit(display.shown, surface->w, surface->h);

        sdl.UpperBlitScaled(display.shown, NULL, surface, &place);
    }
    sdl.UpdateWindowSurface(display.window);
}

static void take_picture(void)
{
    sdl.FreeSurface(display.shown);
    pthread_mutex_lock(&display.lock);
    display.shown = display.next;
    display.next = NULL;
    display.has_next = false;
    pthread_mutex_unlock(&display.lock);
    if (display.shown && (display.shown->w != display.width || display.shown->h != display.height))
        resize_for(display.shown);
    draw();
}

static void send_key(const SDL_KeyboardEvent *key)
{
    uint8_t code[LONGEST_SCAN_CODE];
    size_t length = scan_code_of(key->keysym.scancode, key->state == SDL_PRESSED, code);

    pthread_mutex_lock(&display.lock);
    if (display.key_count + length <= KEY_BUFFER_SIZE) {
        memcpy(display.keys + display.key_count, code, length);
        display.key_count += length;
    }
    pthread_mutex_unlock(&display.lock);
}

/* Returns whether the window stays open. */
static bool handle(const SDL_Event *event)
{
    switch (event->type) {
    case SDL_QUIT: return false;
    case SDL_USEREVENT: take_picture(); break;
    case SDL_WINDOWEVENT: draw(); break;
    case SDL_KEYDOWN:
    case SDL_KEYUP:
        if (!display.has_keyboard)
            return event->key.keysym.scancode != SDL_SCANCODE_ESCAPE;
        send_key(&event->key);
        break;
    default: break;
    }
    return true;
}

static void set_state(WindowState state)
{
    pthread_mutex_lock(&display.lock);
    display.state = state;
    pthread_cond_broadcast(&display.state_changed);
    pthread_mutex_unlock(&display.lock);
}

static void *serve(void *unused)
{
    if (create_window()) {
        set_state(WINDOW_OPEN);
        for (SDL_Event event; sdl.WaitEvent(&event) && handle(&event);)
            continue;
    } else {
        snprintf(display.error, sizeof display.error, "%s", sdl.GetError());
    }
    set_state(WINDOW_CLOSED);
    /* Not destroyed: the guest's thread wakes it over another connection, and Xlib exits if that finds no window. */
    if (display.window)
        sdl.HideWindow(display.window);
    return unused;
}

/* The guest's thread */

static void wait_while(WindowState state)
{
    pthread_mutex_lock(&display.lock);
    while (display.state == state)
        pthread_cond_wait(&display.state_changed, &display.lock);
    pthread_mutex_unlock(&display.lock);
}

/* Xlib calls exit in the window's own thread when it loses its server. */
static void close_at_exit(void)
{
    if (pthread_equal(pthread_self(), display.thread))
        return;
    pthread_mutex_lock(&display.lock);
    if (display.state == WINDOW_OPEN)
        sdl.PushEvent(&(SDL_Event){.type = SDL_QUIT});
    pthread_mutex_unlock(&display.lock);
    pthread_join(display.thread, NULL);
}

void display_open(const char *title, bool has_keyboard)
{
    pthread_attr_t attributes;
    sigset_t signals;

    if (display.title)
        return;
    if (asprintf((char **)&display.title, "%s - Tercet", title) < 0)
        run_fail("%m");
    display.has_keyboard = has_keyboard;
    sdl = sdl_load();
    sigfillset(&signals);
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &signals);

    int failure = pthread_create(&display.thread, &attributes, serve, NULL);

    pthread_attr_destroy(&attributes);
    if (failure)
        run_fail("--display: %s", strerror(failure));
    atexit(close_at_exit);
    wait_while(WINDOW_NONE);
    if (*display.error)
        run_fail("--display: there is no display to open a window on (%s); set DISPLAY, or use --screenshot FILE.png",
                 display.error);
}

/* Like a monitor, it ignores alpha. */
static SDL_Surface *surface_of(const Picture *picture)
{
    SDL_Surface *surface = run_allocated(
        sdl.CreateRGBSurfaceWithFormat(0, (int)picture->width, (int)picture->height, 32, SDL_PIXELFORMAT_RGB888));
    const uint8_t *from = picture->bytes;
    const size_t step = picture->channels > 1;

    for (uint32_t y = 0; y < picture->height; y++) {
        uint32_t *row = (uint32_t *)((char *)surface->pixels + (size_t)y * surface->pitch);

        for (uint32_t x = 0; x < picture->width; x++, from += picture->channels)
            row[x] = from[0] << 16 | from[step] << 8 | from[2 * step];
    }
    return surface;
}

/* A picture that the window has not come to yet is dropped. */
void display_show(const Picture *picture)
{
    SDL_Surface *surface = picture ? surface_of(picture) : NULL;

    pthread_mutex_lock(&display.lock);
    sdl.FreeSurface(display.next);
    display.next = surface;
    if (display.state == WINDOW_OPEN && !display.has_next)
        display.has_next = sdl.PushEvent(&(SDL_Event){.type = SDL_USEREVENT}) == 1;
    pthread_mutex_unlock(&display.lock);
}

size_t display_take_keys(uint8_t *codes, size_t most)
{
    pthread_mutex_lock(&display.lock);

    size_t count = MIN(most, display.key_count);

    memcpy(codes, display.keys, count);
    display.key_count -= count;
    memmove(display.keys, display.keys + count, display.key_count);
    pthread_mutex_unlock(&display.lock);
    return count;
}

/* After a stop in the debugger, or a stretch that the host was too slow for, the guest does not race to catch up. */
void display_pace(uint64_t now)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);

    const int64_t wall = (int64_t)time.tv_sec * SECOND + time.tv_nsec, due = display.epoch + (int64_t)now;

    if (llabs(wall - due) > LONGEST_LAG)
        display.epoch = wall - (int64_t)now;
    else if (due > wall && !display_is_closed())
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){due / SECOND, due % SECOND}, NULL);
}

bool display_is_closed(void)
{
    pthread_mutex_lock(&display.lock);

    bool is_closed = display.state == WINDOW_CLOSED;

    pthread_mutex_unlock(&display.lock);
    return is_closed;
}

void display_wait_until_closed(void)
{
    wait_while(WINDOW_OPEN);
}
