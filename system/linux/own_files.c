/* Keeps Tercet's own descriptors out of the guest's way. Standard error is shared until the guest lets go of it. */
#include <fcntl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#include "system/linux/process.h"

static int move_high(int file)
{
    /* Higher numbers would only make the kernel's table larger. */
    enum { CEILING = 1024, ROOM = 8 };
    struct rlimit limit = {CEILING, CEILING};

    getrlimit(RLIMIT_NOFILE, &limit);

    int moved = fcntl(file, F_DUPFD_CLOEXEC, MAX((int)MIN(limit.rlim_cur, CEILING) - ROOM, STDERR_FILENO + 1));

    if (file > STDERR_FILENO)
        close(file);
    return moved;
}

int process_own_file(const Process *process, unsigned from)
{
    int lowest = -1;

    for (int i = 0; i < OWN_FILE_COUNT; i++) {
        int file = process->own_files[i];

        if (file > STDERR_FILENO && (unsigned)file >= from && (lowest < 0 || file < lowest))
            lowest = file;
    }
    return lowest;
}

void process_release_file(Process *process, int file)
{
    /* A daemon that lets go of standard error expects its reader to see the end, so a child keeps no needless copy. */
    bool keep = !process->is_child || process->options.observed;

    if (file < 0 || (process->own_files[OWN_MESSAGES] != file && process->own_files[OWN_TRACE] != file))
        return;
    pthread_mutex_lock(&process->lock);
    for (int i = 0; i < OWN_FILE_COUNT; i++)
        if (process->own_files[i] == file)
            process->own_files[i] = keep || file > STDERR_FILENO ? move_high(file) : -1;
    pthread_mutex_unlock(&process->lock);
}

bool process_keep_file(Process *process, OwnFile use, int file)
{
    process->own_files[use] = move_high(file);
    if (file <= STDERR_FILENO)
        close(file);
    return process->own_files[use] >= 0;
}
