// targets: sparc32plus sparc64
// Wild pointers and sizes inside structures give the kernel's errors, and lose nothing that it keeps.
#include <limits.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <time.h>

#include "calls.h"

static int ends[2];

static void wild_pointer(void *bad)
{
    int next = lowest_free_descriptor(), counter;
    char byte = 0;
    struct iovec good = {&byte, 1}, wild = {bad, 1};
    socklen_t size = sizeof(struct sockaddr);

    FAILS(syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, bad), EFAULT);
    FAILS(syscall(SYS_openat, AT_FDCWD, bad, O_RDONLY), EFAULT);
    EQUAL(lowest_free_descriptor(), next);
    FAILS(syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", bad, 100), EFAULT);
    FAILS(syscall(SYS_getcwd, bad, 4096), EFAULT);
    FAILS(syscall(SYS_uname, bad), EFAULT);
    FAILS(syscall(SYS_sysinfo, bad), EFAULT);
    FAILS(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, bad), EFAULT);
    FAILS(syscall(SYS_nanosleep, bad, NULL), EFAULT);
    FAILS(syscall(SYS_getrusage, RUSAGE_SELF, bad), EFAULT);
    FAILS(syscall(SYS_sched_getaffinity, 0, 1024, bad), EFAULT);
    FAILS(syscall(SYS_fcntl, ends[0], F_GETLK, bad), EFAULT);
    FAILS(syscall(SYS_poll, bad, 1, 0), EFAULT);
    FAILS(syscall(SYS_connect, ends[0], bad, size), EFAULT);
    FAILS(syscall(SYS_getsockname, ends[0], bad, &size), EFAULT);
    FAILS(syscall(SYS_getsockname, ends[0], &byte, bad), EFAULT);
    FAILS(syscall(SYS_setsockopt, ends[0], SOL_SOCKET, SO_SNDBUF, bad, 4), EFAULT);
    FAILS(syscall(SYS_getsockopt, ends[0], SOL_SOCKET, SO_SNDBUF, bad, &size), EFAULT);
    FAILS(syscall(SYS_sendmsg, ends[0], bad, 0), EFAULT);
    FAILS(sendmsg(ends[0], &(struct msghdr){.msg_iov = bad, .msg_iovlen = 1}, 0), EFAULT);
    FAILS(sendmsg(ends[0], &(struct msghdr){NULL, 0, &good, 1, bad, 32, 0}, 0), EFAULT);
    FAILS(syscall(SYS_read, -1, bad, 1), EBADF);

    EQUAL(write(ends[0], "k", 1), 1);
    FAILS(recvmsg(ends[1], &(struct msghdr){.msg_iov = &wild, .msg_iovlen = 1}, 0), EFAULT);
    FAILS(syscall(SYS_recvmsg, ends[1], bad, 0), EFAULT);
    HOLDS(read(ends[1], &byte, 1) == 1 && byte == 'k');

    counter = eventfd(0, 0);
    FAILS(syscall(SYS_write, counter, bad, 8), EFAULT);
    close(counter);
}

static void wild_sizes(void)
{
    static struct iovec buffers[IOV_MAX + 1];
    struct sockaddr_storage address = {0};
    struct cmsghdr control[2] = {{-1, SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr message = {NULL, 0, &(struct iovec){"x", 1}, 1, control, sizeof control, 0};
    socklen_t size = -1;

    EQUAL(writev(ends[0], buffers, IOV_MAX), 0);
    FAILS(writev(ends[0], buffers, IOV_MAX + 1), EINVAL);
    FAILS(syscall(SYS_writev, ends[0], buffers, -1L), EINVAL);
    FAILS(writev(ends[0], &(struct iovec){&address, -1}, 1), EINVAL);
    FAILS(sendmsg(ends[0], &(struct msghdr){.msg_iov = buffers, .msg_iovlen = IOV_MAX + 1}, 0), EMSGSIZE);
    FAILS(sendmsg(ends[0], &message, 0), EINVAL);
    control[0].cmsg_len = 0;
    FAILS(sendmsg(ends[0], &message, 0), EINVAL);
    message.msg_controllen = -1;
    FAILS(sendmsg(ends[0], &message, 0), ENOBUFS);
    FAILS(bind(ends[0], (void *)&address, sizeof address + 1), EINVAL);
    FAILS(bind(ends[0], (void *)&address, -1), EINVAL);
    FAILS(getsockname(ends[0], (void *)&address, &size), EINVAL);
    FAILS(setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &address, -1), EINVAL);
    FAILS(syscall(SYS_getgroups, -1, &address), EINVAL);
    FAILS(syscall(SYS_pipe2, &address, -1), EINVAL);
    FAILS(syscall(SYS_prlimit64, 0, -1, NULL, &address), EINVAL);
}

int main(void)
{
    size_t page = sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    EQUAL(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) + mprotect(pages + page, page, PROT_NONE), 0);
    wild_pointer(NULL);
    wild_pointer(pages + page);
    wild_pointer((void *)-page);
    wild_sizes();
    /* A path may end at the last byte that can be read. */
    EQUAL(access(memcpy(pages + page - 2, "/", 2), F_OK), 0);
    return failed;
}
