/* The options of `tercet run`, which `tercet debug` takes too. */
#pragma once

#include <getopt.h>
#include <stdbool.h>

enum {
    OPTION_ENGINE = 256,
    OPTION_CPU,
    OPTION_CHECK,
    OPTION_STRACE,
    OPTION_TRACE,
    OPTION_STATS,
    OPTION_LIMIT,
    OPTION_PERF_MAP,
    OPTION_GDB,
    OPTION_PROGRAM_FD,
    OPTION_MESSAGES_FD,
    OPTION_KEPT_LIMITS,
    /* Only for a board */
    OPTION_BOARD,
    OPTION_WINDOWS,
    OPTION_RAM,
    OPTION_LOAD,
    /* From here on, for kernels and shaders */
    OPTION_KERNEL,
    OPTION_GLOBAL,
    OPTION_LOCAL,
    OPTION_OFFSET,
    OPTION_ARG,
    OPTION_BUILD,
    OPTION_SCREENSHOT,
    OPTION_DISPLAY,
    OPTION_SIZE,
    OPTION_INPUT,
    OPTION_CONSTANT,
    OPTION_TEXTURE,
    OPTION_TARGET,
    OPTION_END,
};

typedef struct {
    int id; /* one of those, or a letter */
    const char *value;
} RunOption;

#define RUN_LETTERS "+:L:E:0:h"
extern const char run_usage[];
extern const struct option run_options[];

/* As in "--engine" or "-L". The next call overwrites it. */
const char *run_option_name(int id);

/* Whether a file is an R600 object or OpenCL C. */
bool run_is_for_gpu(const char *path);
