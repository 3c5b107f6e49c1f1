#include "system/linux/paths.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "decode/basics.h"

/* Steps over a prefix. */
static bool skip(const char **text, const char *prefix)
{
    const char *rest = after_prefix(*text, prefix);

    if (rest)
        *text = rest;
    return rest;
}

static bool skip_id(const char **text, pid_t id)
{
    char directory[16];

    snprintf(directory, sizeof directory, "%d/", id);
    return skip(text, directory);
}

const char *own_proc_entry(const char *path)
{
    if (!skip(&path, "/proc/"))
        return NULL;
    if (skip(&path, "thread-self/"))
        return path;
    if (!skip(&path, "self/") && !skip_id(&path, getpid()) && !skip_id(&path, gettid()))
        return NULL;
    if (skip(&path, "task/") && !skip_id(&path, gettid()) && !skip_id(&path, getpid()))
        return NULL;
    return path;
}

void sysroot_translate(const Sysroot *sysroot, char path[PATH_MAX], bool follow)
{
    char inside[PATH_MAX];

    if (!sysroot->path || path[0] != '/' || !path[strspn(path, "/.")])
        return;

    /* The host's copies of these name the host's libraries, so they are hidden even where the sysroot has none. */
    bool steers_loader = !strcmp(path, "/etc/ld.so.cache") || !strcmp(path, "/etc/ld.so.preload");

    if (!steers_loader && sysroot->libraries_only && !after_prefix(path, "/lib"))
        return;

    int length = snprintf(inside, sizeof inside, "%s%s", sysroot->path, path);

    if (length < PATH_MAX && (steers_loader || !faccessat(AT_FDCWD, inside, F_OK, follow ? 0 : AT_SYMLINK_NOFOLLOW)))
        memcpy(path, inside, length + 1);
}

static bool is_program_link(const char *path)
{
    const char *entry = own_proc_entry(path);

    return entry && !strcmp(entry, "exe");
}

const char *process_read_link(const Process *process, const char *path)
{
    return is_program_link(path) ? process->program->path : NULL;
}

void process_host_path(const Process *process, char path[PATH_MAX], bool follow)
{
    if (follow && is_program_link(path))
        memcpy(path, process->program->path, PATH_MAX);
    else
        sysroot_translate(&process->program->sysroot, path, follow);
}

bool file_path(int file, char path[PATH_MAX])
{
    char link[48];

    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", file);

    ssize_t length = readlink(link, path, PATH_MAX - 1);

    if (length > 0)
        path[length] = '\0';
    return length > 0;
}
