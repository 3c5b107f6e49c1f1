/* What the tests of system calls share. They are portable, so that the host's kernel can confirm what they expect. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"

#define EQUAL(expression, want) check(#expression, (int64_t)(expression), (int64_t)(want))
#define HOLDS(condition) check(#condition, !!(condition), 1)
#define FAILS(call, error) check("errno of " #call, (call) == -1 ? errno : 0, error)

static char scratch_directory[] = "/tmp/tercet-test-XXXXXX";

static inline int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline void remove_scratch_directory(void)
{
    nftw(scratch_directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static inline void enter_scratch_directory(void)
{
    require("a scratch directory", mkdtemp(scratch_directory) && !chdir(scratch_directory), 1);
    atexit(remove_scratch_directory);
}

static inline int lowest_free_descriptor(void)
{
    int file = open("/dev/null", O_RDONLY);

    close(file);
    return file;
}
