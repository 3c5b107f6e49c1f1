/* An input may name a file: as a loader, a source, a script or a case's code. The linker sends each such attempt here,
 * and only those within the working directory go through. */
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_allowed(const char *path)
{
    char here[PATH_MAX];
    size_t length = getcwd(here, sizeof here) ? strlen(here) : 0;
    bool is_inside = *path != '/' || (length && strncmp(path, here, length) == 0 && path[length] == '/');

    if ((is_inside && !strstr(path, "..")) || strcmp(path, "/dev/null") == 0)
        return true;
    errno = ENOENT;
    return false;
}

#define CONFINE(type, name, refusal, parameters, ...)                     \
    type __real_##name parameters;                                        \
    type __wrap_##name parameters                                         \
    {                                                                     \
        return is_allowed(path) ? __real_##name(__VA_ARGS__) : (refusal); \
    }

CONFINE(int, open, -1, (const char *path, int flags, mode_t mode), path, flags, mode)
CONFINE(int, open64, -1, (const char *path, int flags, mode_t mode), path, flags, mode)
CONFINE(FILE *, fopen, NULL, (const char *path, const char *mode), path, mode)
CONFINE(int, access, -1, (const char *path, int mode), path, mode)
CONFINE(int, stat, -1, (const char *path, struct stat *status), path, status)
