/* The structures that SPARC declares in its own way. */
#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "system/linux/sparc/abi.h"

/* clang-format off */
#define STAT_TIMES NESTED(TIMESPEC, st_atim), NESTED(TIMESPEC, st_mtim), NESTED(TIMESPEC, st_ctim)

const Layout sparc32_layouts[LAYOUT_COUNT] = {
#include "system/linux/sparc/layouts.def"
#undef HOST
#define HOST struct stat
    [LAYOUT_STAT] = LAYOUT(
        RULED(U16, st_dev, EXACT), RULED(U32, st_ino, EXACT), FIELD(U16, st_mode), RULED(I16, st_nlink, EXACT),
        RULED(U16, st_uid, ID), RULED(U16, st_gid, ID), RULED(U16, st_rdev, EXACT), RULED(I32, st_size, EXACT),
        STAT_TIMES, FIELD(I32, st_blksize), FIELD(I32, st_blocks), UNUSED(U32, 2)),
    [LAYOUT_STAT64] = LAYOUT(
        FIELD(U64, st_dev), FIELD(U64, st_ino), FIELD(U32, st_mode), FIELD(U32, st_nlink), FIELD(U32, st_uid),
        FIELD(U32, st_gid), FIELD(U64, st_rdev), UNUSED(U8, 8), FIELD(I64, st_size), FIELD(U32, st_blksize),
        UNUSED(U8, 8), FIELD(U32, st_blocks), STAT_TIMES, UNUSED(U32, 2)),
};

const Layout sparc64_layouts[LAYOUT_COUNT] = {
#include "system/linux/sparc/layouts.def"
#undef HOST
#define HOST struct timeval
    [LAYOUT_TIMEVAL] = LAYOUT(FIELD(I64, tv_sec), FIELD(I32, tv_usec)),
#undef HOST
#define HOST struct stat
    [LAYOUT_STAT] = LAYOUT(
        FIELD(U32, st_dev), FIELD(U64, st_ino), FIELD(U32, st_mode), RULED(I16, st_nlink, EXACT), FIELD(U32, st_uid),
        FIELD(U32, st_gid), FIELD(U32, st_rdev), FIELD(I64, st_size), FIELD(I64, st_atime), FIELD(I64, st_mtime),
        FIELD(I64, st_ctime), FIELD(I64, st_blksize), FIELD(I64, st_blocks), UNUSED(U64, 2)),
    [LAYOUT_STAT64] = LAYOUT(
        FIELD(U64, st_dev), FIELD(U64, st_ino), FIELD(U64, st_nlink), FIELD(U32, st_mode), FIELD(U32, st_uid),
        FIELD(U32, st_gid), FIELD(U64, st_rdev), FIELD(I64, st_size), FIELD(I64, st_blksize), FIELD(I64, st_blocks),
        STAT_TIMES, UNUSED(I64, 3)),
};
