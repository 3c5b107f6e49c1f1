#include "system/linux/calls/file_kinds.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>

#include "system/linux/abi.h"
#include "system/linux/paths.h"

FileKind known_file_kind(const Process *process, int file)
{
    if ((unsigned)file >= KNOWN_FILES)
        return FILE_UNKNOWN;
    return atomic_load_explicit(&process->calls.file_kinds[file], memory_order_relaxed);
}

void set_file_kind(Process *process, int file, FileKind kind)
{
    if ((unsigned)file < KNOWN_FILES)
        atomic_store_explicit(&process->calls.file_kinds[file], kind, memory_order_relaxed);
}

static FileKind examine(int file)
{
    static const struct {
        char target[24];
        FileKind kind;
    } kinds[] = {
        {"anon_inode:[eventfd]", FILE_COUNTER},
        {"anon_inode:[timerfd]", FILE_COUNTER},
        {"anon_inode:inotify", FILE_INOTIFY},
        {"anon_inode:[signalfd]", FILE_SIGNALS},
    };
    struct statfs system;
    char target[PATH_MAX];

    if (fstatfs(file, &system))
        return FILE_UNKNOWN;
    if (system.f_type != ANON_INODE_FS_MAGIC)
        return FILE_PLAIN;
    if (!file_path(file, target))
        return FILE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!strcmp(target, kinds[i].target))
            return kinds[i].kind;
    }
    return FILE_PLAIN;
}

FileKind file_kind(Process *process, int file)
{
    FileKind kind = known_file_kind(process, file);

    if (kind == FILE_UNKNOWN && process->abi->big_endian) {
        kind = examine(file);
        set_file_kind(process, file, kind);
    }
    return kind;
}
