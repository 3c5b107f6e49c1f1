/* vFile: GDB reads the program and its libraries by the paths that the guest knows. Nothing can be written. */
#include <endian.h>
#include <errno.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "debugger/gdb/session.h"

enum { GDB_ENAMETOOLONG = 91, GDB_EUNKNOWN = 9999 };

/* GDB's `struct stat`, in which all is big-endian. */
typedef struct __attribute__((packed)) {
    uint32_t device, inode, mode, links, user, group, special_device;
    uint64_t size, block_size, blocks;
    uint32_t accessed, modified, changed;
} RemoteStatus;

/* GDB has the host's numbers up to EROFS. */
static bool refuse(Session *s, int error)
{
    return reply_add(&s->reply, "F-1,%x",
                     error <= EROFS          ? error
                     : error == ENAMETOOLONG ? GDB_ENAMETOOLONG
                                             : GDB_EUNKNOWN);
}

static bool give(Session *s, const void *bytes, size_t size)
{
    return reply_add(&s->reply, "F%zx;", size) && reply_binary(&s->reply, bytes, size);
}

static bool open_file(Session *s)
{
    char path[PATH_MAX];
    struct stat status;
    size_t handle = 0;

    request_string(&s->request, path, sizeof path);
    request_expect(&s->request, ",");

    uint64_t flags = request_number(&s->request, ",");

    request_number(&s->request, "");
    while (handle < SESSION_FILES && s->files[handle])
        handle++;
    if (!request_is_done(&s->request) || flags || handle == SESSION_FILES)
        return refuse(s, !request_is_done(&s->request) ? EINVAL : flags ? EROFS : EMFILE);

    int file = s->target->ops->open_file(s->target, gdb_resolve_loader(s, path));

    if (file < 0)
        return refuse(s, -file);
    if (fstat(file, &status) || !S_ISREG(status.st_mode)) {
        close(file);
        return refuse(s, EACCES);
    }
    s->files[handle] = file + 1;
    return reply_add(&s->reply, "F%zx", handle);
}

static bool read_file(Session *s, int file)
{
    uint64_t size = request_number(&s->request, ","), offset = request_number(&s->request, "");

    if (!request_is_done(&s->request))
        return refuse(s, EINVAL);

    ssize_t count = pread(file, s->data, MIN(size, PACKET_DATA), (off_t)offset);

    return count < 0 ? refuse(s, errno) : give(s, s->data, count);
}

static bool give_status(Session *s, int file)
{
    struct stat status;

    if (fstat(file, &status))
        return refuse(s, errno);

    RemoteStatus remote = {
        .inode = htobe32(status.st_ino),
        .mode = htobe32(status.st_mode),
        .links = htobe32(status.st_nlink),
        .size = htobe64(status.st_size),
        .block_size = htobe64(status.st_blksize),
        .blocks = htobe64(status.st_blocks),
        .modified = htobe32(status.st_mtime),
    };

    return give(s, &remote, sizeof remote);
}

static void close_handle(Session *s, size_t handle)
{
    if (s->files[handle])
        close(s->files[handle] - 1);
    s->files[handle] = 0;
}

void gdb_close_files(Session *s)
{
    for (size_t handle = 0; handle < SESSION_FILES; handle++)
        close_handle(s, handle);
}

bool gdb_host_io(Session *s)
{
    Request *request = &s->request;

    if (!s->target->ops->open_file)
        return true;
    if (request_skip(request, "setfs:"))
        return reply_add(&s->reply, "F0");
    if (request_skip(request, "open:"))
        return open_file(s);
    if (request_skip(request, "pwrite:") || request_skip(request, "unlink:"))
        return refuse(s, EROFS);

    bool reads = request_skip(request, "pread:"), closes = !reads && request_skip(request, "close:");

    if (!reads && !closes && !request_skip(request, "fstat:"))
        return true;

    uint64_t handle = request_number(request, reads ? "," : "");

    if (request->is_bad || handle >= SESSION_FILES || !s->files[handle])
        return refuse(s, EBADF);
    if (!closes)
        return reads ? read_file(s, s->files[handle] - 1) : give_status(s, s->files[handle] - 1);
    close_handle(s, handle);
    return reply_add(&s->reply, "F0");
}
