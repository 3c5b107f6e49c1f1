#include "cli/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "machine/clock.h"

Progress progress_start(uint64_t total)
{
    return (Progress){.is_wanted = isatty(STDERR_FILENO), .total = total, .started = host_nanoseconds(), .drawn = -1};
}

void progress_show(Progress *progress, uint64_t done, uint64_t cases, uint64_t failures)
{
    enum { BAR = 30 };
    char text[160] = "", filled[BAR];
    struct winsize window = {0};

    if (!progress->is_wanted || host_seconds_since(progress->started) < progress->drawn + 0.1)
        return;
    progress->drawn = host_seconds_since(progress->started);
    if (progress->total) {
        double part = done < progress->total ? (double)done / (double)progress->total : 1;

        memset(filled, '#', BAR);
        sprintf(text, "[%-*.*s] %3d%%  ", BAR, (int)(part * BAR), filled, (int)(part * 100));
    }
    sprintf(text + strlen(text), "%" PRIu64 " done, %" PRIu64 " failed", cases, failures);
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col - 1, text);
    progress->is_shown = true;
}

void progress_hide(Progress *progress)
{
    if (progress->is_shown)
        fputs("\r\033[K", stderr);
    progress->is_shown = false;
}
