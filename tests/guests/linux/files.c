// targets: sparc32plus sparc64 i386 x86_64
// flags: -D_FILE_OFFSET_BITS=64
// Opening, reading, writing and describing files, also beyond 4 GiB.
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "calls.h"

static const off_t far = 0x123456789;

static void open_flags(void)
{
    int file = open("flags", O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC | O_SYNC, 0640);
    const int mask = O_ACCMODE | O_APPEND | O_NONBLOCK | O_SYNC;

    EQUAL(fcntl(file, F_GETFL) & mask, O_WRONLY | O_APPEND | O_SYNC);
    EQUAL(fcntl(file, F_GETFD), FD_CLOEXEC);
    EQUAL(fcntl(file, F_SETFL, O_NONBLOCK), 0);
    EQUAL(fcntl(file, F_GETFL) & mask, O_WRONLY | O_NONBLOCK | O_SYNC);
    EQUAL(fcntl(file, F_SETFL, 0) + fcntl(file, F_SETFL, O_NDELAY), 0);
    HOLDS(fcntl(file, F_GETFL) & O_NONBLOCK);
    EQUAL(fcntl(open("flags", O_RDONLY | O_DSYNC), F_GETFL) & O_SYNC, O_DSYNC);
    EQUAL(fcntl(file, F_SETOWN, getpid()), 0);
    EQUAL(fcntl(file, F_GETOWN), getpid());
    EQUAL(fcntl(file, F_SETSIG, SIGUSR1), 0);
    EQUAL(fcntl(file, F_GETSIG), SIGUSR1);
    EQUAL(fcntl(file, F_DUPFD_CLOEXEC, 100), 100);
    EQUAL(dup3(file, 101, O_CLOEXEC), 101);
    EQUAL(fcntl(101, F_GETFD), FD_CLOEXEC);
    EQUAL(dup2(101, 101), 101);
    EQUAL(close_range(100, ~0U, 0), 0);
    FAILS(dup2(101, 101), EBADF);
    FAILS(fcntl(file, 999), EINVAL);
    FAILS(open("flags", O_CREAT | O_EXCL, 0), EEXIST);
    FAILS(open("flags", O_DIRECTORY), ENOTDIR);
    EQUAL(symlink("loop", "loop"), 0);
    FAILS(open("loop", O_RDONLY), ELOOP);
    HOLDS(open("loop", O_PATH | O_NOFOLLOW) >= 0);
    FAILS(syscall(9999), ENOSYS);
}

static void large_offsets(int file)
{
    char first[3] = "", second[8] = "";
    struct iovec halves[] = {{first, 2}, {second, 7}};

    EQUAL(pwrite(file, "abcdef", 6, far), 6);
    EQUAL(lseek(file, -2, SEEK_END), far + 4);
    EQUAL(preadv(file, halves, 2, far + 1), 5);
    HOLDS(!strcmp(first, "bc") && !strcmp(second, "def"));
    EQUAL(pwritev2(file, halves, 1, far + 6, 0), 2);
    EQUAL(readv(file, halves, 2), 4);
    HOLDS(!strcmp(first, "ef") && !strncmp(second, "bc", 2));
    EQUAL(ftruncate(file, far + 3), 0);
    EQUAL(pread(file, second, 8, far), 3);
    EQUAL(posix_fadvise(file, far, far, POSIX_FADV_RANDOM), 0);
    EQUAL(posix_fadvise(file, 0, -far, POSIX_FADV_RANDOM), EINVAL);
    EQUAL(fallocate(file, 0, far, 10), 0);
    EQUAL(sync_file_range(file, far, 10, SYNC_FILE_RANGE_WRITE), 0);
}

static void attributes(int file)
{
    struct timespec times[] = {{1000, 1}, {2000000000, 999999999}};
    struct timeval old_times[] = {{3000, 4}, {5000, 6}};
    struct stat status;
    struct statx extended;
    struct statfs system;

    EQUAL(fchmod(file, 0604) + futimens(file, times) + link("large", "alias"), 0);
    EQUAL(stat("alias", &status), 0);
    EQUAL(status.st_size, far + 10);
    EQUAL(status.st_mode, S_IFREG | 0604);
    EQUAL(status.st_nlink, 2);
    EQUAL(status.st_uid, geteuid());
    HOLDS(status.st_atime == 1000 && status.st_atim.tv_nsec == 1);
    HOLDS(status.st_mtime == 2000000000 && status.st_mtim.tv_nsec == 999999999);
    EQUAL(syscall(SYS_utimes, "large", old_times), 0);
    EQUAL(statx(file, "", AT_EMPTY_PATH, STATX_BASIC_STATS, &extended), 0);
    HOLDS(extended.stx_ino == status.st_ino && extended.stx_blocks == (uint64_t)status.st_blocks);
    EQUAL(makedev(extended.stx_dev_major, extended.stx_dev_minor), status.st_dev);
    HOLDS(extended.stx_mtime.tv_sec == 5000 && extended.stx_mtime.tv_nsec == 6000);
    EQUAL(stat("/dev/null", &status), 0);
    EQUAL(status.st_rdev, makedev(1, 3));
#ifdef SYS_stat64
    memset(&status, 0, sizeof status);
    if (sizeof(long) == 4) {
        EQUAL(syscall(SYS_stat64, "large", &status), 0);
        HOLDS(status.st_size == far + 10 && status.st_ino == extended.stx_ino && status.st_mtime == 5000);
        EQUAL(status.st_blocks, extended.stx_blocks);
        FAILS(syscall(SYS_stat, "large", &status), EOVERFLOW);
    }
#endif
    EQUAL(statfs("/proc", &system), 0);
    HOLDS(system.f_type == 0x9fa0 && system.f_namelen == 255);
    EQUAL(fstatfs(file, &system), 0);
    HOLDS(system.f_bavail <= system.f_bfree && system.f_bfree <= system.f_blocks && system.f_bsize % 512 == 0);
}

static void extended_attributes(int file)
{
    char text[32] = "";

    if (fsetxattr(file, "user.colour", "teal", 4, XATTR_CREATE)) {
        EQUAL(errno, EOPNOTSUPP);
        return;
    }
    EQUAL(getxattr("large", "user.colour", NULL, 0), 4);
    EQUAL(lgetxattr("large", "user.colour", text, sizeof text), 4);
    EQUAL(strcmp(text, "teal"), 0);
    HOLDS(flistxattr(file, NULL, 0) >= (ssize_t)sizeof "user.colour");
    EQUAL(removexattr("large", "user.colour"), 0);
    FAILS(fgetxattr(file, "user.colour", text, sizeof text), ENODATA);
}

static void locks(int file)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = far, .l_len = 7}, query = {.l_type = F_RDLCK};
    int other = open("large", O_RDWR), status;

    EQUAL(fcntl(file, F_SETLKW, &lock), 0);
    if (!fork()) {
        FAILS(fcntl(file, F_SETLK, &lock), EAGAIN);
        EQUAL(fcntl(file, F_GETLK, &query), 0);
        HOLDS(query.l_type == F_WRLCK && query.l_start == far && query.l_len == 7 && query.l_pid == getppid());
        _exit(failed);
    }
    HOLDS(wait(&status) > 0 && status == 0);
    query.l_len = 5;
    EQUAL(fcntl(other, F_OFD_GETLK, &query), 0);
    EQUAL(query.l_type, F_UNLCK);
    EQUAL(flock(file, LOCK_EX), 0);
    FAILS(flock(other, LOCK_SH | LOCK_NB), EWOULDBLOCK);
}

static void copies(int file)
{
    int ends[2], copy = memfd_create("copy", MFD_ALLOW_SEALING), near = creat("near", 0600);
    off_t from = far, to = 1;
    char text[8] = "";

    EQUAL(pipe(ends), 0);
    EQUAL(sendfile(ends[1], file, &from, 2), 2);
    EQUAL(from, far + 2);
    EQUAL(vmsplice(ends[1], &(struct iovec){"XY", 2}, 1, 0), 2);
    EQUAL(splice(ends[0], NULL, copy, &to, 4, 0), 4);
    EQUAL(to, 5);
    EQUAL(pread(copy, text, sizeof text, 1), 4);
    EQUAL(strcmp(text, "abXY"), 0);
    EQUAL(fcntl(copy, F_ADD_SEALS, F_SEAL_WRITE), 0);
    FAILS(write(copy, "x", 1), EPERM);
    EQUAL(copy_file_range(file, &from, near, NULL, 1, 0), 1);
    EQUAL(from, far + 3);
}

/* A file system may have neither. Linux itself refuses to clone a directory, before it asks. */
static void flags_and_clones(int file)
{
    int flags = -1, size = 0, directory = open(".", O_RDONLY);
    struct statx status;

    FAILS(ioctl(file, FICLONE, directory), EISDIR);
    HOLDS(!ioctl(file, FIGETBSZ, &size) && size > 0 && size <= 1 << 20);
    if (ioctl(file, FS_IOC_GETFLAGS, &flags))
        return;
    flags |= FS_NODUMP_FL;
    EQUAL(ioctl(file, FS_IOC_SETFLAGS, &flags) + statx(file, "", AT_EMPTY_PATH, 0, &status), 0);
    EQUAL(status.stx_attributes & STATX_ATTR_NODUMP, status.stx_attributes_mask & STATX_ATTR_NODUMP);
}

int main(void)
{
    int file;

    enter_scratch_directory();
    open_flags();
    file = open("large", O_RDWR | O_CREAT, 0600);
    large_offsets(file);
    attributes(file);
    extended_attributes(file);
    locks(file);
    copies(file);
    flags_and_clones(file);
    return failed;
}
