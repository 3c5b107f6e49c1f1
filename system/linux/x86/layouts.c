/* The structures that x86 declares in its own way. */
#include <asm/termbits.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>

#include "system/linux/x86/abi.h"

/* clang-format off */
#define STAT_TIMES NESTED(TIMESPEC, st_atim), NESTED(TIMESPEC, st_mtim), NESTED(TIMESPEC, st_ctim)

const Layout i386_layouts[LAYOUT_COUNT] = {
#include "system/linux/x86/layouts.def"
#undef HOST
#define HOST struct semid_ds
    [LAYOUT_SEMID] = LAYOUT(NESTED(IPC_PERM, sem_perm), FIELD(I64, sem_otime), FIELD(I64, sem_ctime),
                            FIELD(U32, sem_nsems), UNUSED(U32, 2)),
#undef HOST
#define HOST struct stat
    [LAYOUT_STAT] = LAYOUT(
        RULED(U32, st_dev, EXACT), RULED(U32, st_ino, EXACT), FIELD(U16, st_mode), RULED(U16, st_nlink, EXACT),
        RULED(U16, st_uid, ID), RULED(U16, st_gid, ID), RULED(U32, st_rdev, EXACT), RULED(I32, st_size, EXACT),
        FIELD(U32, st_blksize), FIELD(U32, st_blocks), STAT_TIMES, UNUSED(U32, 2)),
    /* The inode is there twice: cut short, and whole. */
    [LAYOUT_STAT64] = LAYOUT(
        FIELD(U64, st_dev), UNUSED(U32, 1), FIELD(U32, st_ino), FIELD(U32, st_mode), FIELD(U32, st_nlink),
        FIELD(U32, st_uid), FIELD(U32, st_gid), FIELD(U64, st_rdev), UNUSED(U32, 1), FIELD(I64, st_size),
        FIELD(U32, st_blksize), FIELD(U64, st_blocks), STAT_TIMES, FIELD(U64, st_ino)),
};

const Layout x86_64_layouts[LAYOUT_COUNT] = {
#include "system/linux/x86/layouts.def"
#undef HOST
#define HOST struct semid_ds
    [LAYOUT_SEMID] = LAYOUT(NESTED(IPC_PERM, sem_perm), FIELD(I64, sem_otime), UNUSED(U64, 1), FIELD(I64, sem_ctime),
                            UNUSED(U64, 1), FIELD(U64, sem_nsems), UNUSED(U64, 2)),
#undef HOST
#define HOST struct stat
    /* It is the host's, and common enough to be worth copying whole. */
    [LAYOUT_STAT] = LAYOUT(WHOLE(U64, sizeof(HOST) / 8)),
};
