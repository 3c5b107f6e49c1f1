/* Making sockets, and sending and receiving with addresses. */
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "system/linux/calls/descriptors.h"
#include "system/linux/calls/socket_data.h"
#include "system/linux/syscall.h"

/* Other families have addresses or messages in the processor's byte order. */
static bool is_supported(const Thread *thread, int64_t family)
{
    return !thread->process->abi->big_endian || family == AF_UNIX || family == AF_INET || family == AF_INET6;
}

int64_t sys_socket(Thread *thread, const Arg *arg)
{
    if (!is_supported(thread, arg[0].i))
        return -EAFNOSUPPORT;
    return host_result(socket((int)arg[0].i, (int)arg[1].i, (int)arg[2].i));
}

int64_t sys_socketpair(Thread *thread, const Arg *arg)
{
    int ends[2];

    if (!is_supported(thread, arg[0].i))
        return -EAFNOSUPPORT;
    if (socketpair((int)arg[0].i, (int)arg[1].i, (int)arg[2].i, ends))
        return -errno;
    return deliver_file_pair(thread, arg[3].u, ends);
}

/* The last argument is the host's call. */
int64_t sys_socket_name(Thread *thread, const Arg *arg)
{
    struct sockaddr_storage name = {0};
    socklen_t size = sizeof name;

    if (syscall(arg[3].i, arg[0].i, &name, &size))
        return -errno;
    return guest_write_sockaddr(thread, arg[1].u, arg[2].u, &name, size);
}

int64_t sys_accept4(Thread *thread, const Arg *arg)
{
    struct sockaddr_storage name = {0};
    socklen_t size = sizeof name;
    int64_t file =
        syscall_blocking(thread, SYS_accept4, (Arg[SYSCALL_ARGS]){arg[0], {.p = &name}, {.p = &size}, arg[3]});
    int error = file >= 0 && arg[1].u ? guest_write_sockaddr(thread, arg[1].u, arg[2].u, &name, size) : 0;

    if (error)
        close((int)file);
    return error ? error : file;
}

int64_t sys_recvfrom(Thread *thread, const Arg *arg)
{
    struct sockaddr_storage name = {0};
    socklen_t size = sizeof name;
    int64_t result =
        syscall_blocking(thread, SYS_recvfrom, (Arg[]){arg[0], arg[1], arg[2], arg[3], {.p = &name}, {.p = &size}});
    int error = result >= 0 && arg[4].u ? guest_write_sockaddr(thread, arg[4].u, arg[5].u, &name, size) : 0;

    return error ? error : result;
}

/* Messages */

typedef struct {
    struct msghdr guest; /* its pointers are the guest's addresses */
    struct msghdr host;
    struct sockaddr_storage name;
    ControlBuffer control;
    struct iovec buffers[IOV_MAX];
} Message;

static int read_message(Thread *thread, uint64_t address, unsigned access, Message *message)
{
    const struct msghdr *guest = &message->guest;

    if (guest_read(thread, address, LAYOUT_MSGHDR, &message->guest))
        return -EFAULT;
    if (guest->msg_name && (int)guest->msg_namelen < 0)
        return -EINVAL;
    if (guest->msg_iovlen > IOV_MAX)
        return -EMSGSIZE;
    message->host = (struct msghdr){
        .msg_name = guest->msg_name ? &message->name : NULL,
        .msg_namelen = sizeof message->name,
        .msg_iov = message->buffers,
        .msg_iovlen = guest->msg_iovlen,
        .msg_control = &message->control,
    };
    return guest_read_iovec(thread, (uintptr_t)guest->msg_iov, guest->msg_iovlen, access, message->buffers);
}

static int64_t send_message(Thread *thread, Arg file, uint64_t address, Arg flags)
{
    Message message;
    const struct msghdr *guest = &message.guest;
    int64_t result = read_message(thread, address, MEMORY_READ, &message);

    if (!result && guest->msg_name) {
        message.host.msg_namelen = MIN(guest->msg_namelen, sizeof message.name);
        result = guest_read_sockaddr(thread, (uintptr_t)guest->msg_name, message.host.msg_namelen, &message.name);
    }
    if (!result)
        result = control_to_host(thread, (uintptr_t)guest->msg_control, guest->msg_controllen, &message.control);
    if (result < 0)
        return result;
    message.host.msg_controllen = result;
    return syscall_blocking(thread, SYS_sendmsg, (Arg[SYSCALL_ARGS]){file, {.p = &message.host}, flags});
}

static int64_t receive_message(Thread *thread, Arg file, uint64_t address, Arg flags)
{
    Message message;
    struct msghdr *guest = &message.guest, *host = &message.host;
    int64_t result = read_message(thread, address, MEMORY_WRITE, &message);

    if (result < 0)
        return result;
    message.name.ss_family = AF_UNSPEC;
    host->msg_controllen = guest->msg_control && guest->msg_controllen ? sizeof message.control : 0;
    result = syscall_blocking(thread, SYS_recvmsg, (Arg[SYSCALL_ARGS]){file, {.p = host}, flags});
    if (result < 0)
        return result;
    guest->msg_controllen = control_to_guest(thread, (uintptr_t)guest->msg_control, guest->msg_controllen, host);
    guest->msg_flags = host->msg_flags;
    if (guest_write(thread, address, LAYOUT_MSGHDR, guest))
        return -EFAULT;
    /* The name's size follows the pointer to it. */
    if (guest->msg_name &&
        guest_write_sockaddr(thread, (uintptr_t)guest->msg_name, address + thread->process->abi->word_size,
                             &message.name, host->msg_namelen))
        return -EFAULT;
    return result;
}

int64_t sys_sendmsg(Thread *thread, const Arg *arg)
{
    return send_message(thread, arg[0], arg[1].u, arg[2]);
}

int64_t sys_recvmsg(Thread *thread, const Arg *arg)
{
    return receive_message(thread, arg[0], arg[1].u, arg[2]);
}

typedef int64_t MessageTransfer(Thread *thread, Arg file, uint64_t address, Arg flags);

/* Transfers one element of an array of struct mmsghdr, which is a struct msghdr and the length that passed. */
static int64_t transfer_element(Thread *thread, const Arg *arg, int64_t index, Arg flags, MessageTransfer *transfer)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t header_size = layout_size(abi, LAYOUT_MSGHDR);
    uint64_t address = arg[1].u + index * (header_size + abi->word_size);
    int length = (int)transfer(thread, arg[0], address, flags);

    return length < 0 ? length : guest_write(thread, address + header_size, LAYOUT_INT, &length);
}

int64_t sys_sendmmsg(Thread *thread, const Arg *arg)
{
    int64_t count = 0, error = 0;

    while (count < MIN(arg[2].i, IOV_MAX) && !(error = transfer_element(thread, arg, count, arg[3], send_message)))
        count++;
    return count ? count : error;
}

static struct timespec now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time;
}

/* Takes the time since `*last` from `*left`, and says whether any remains. */
static bool count_down(struct timespec *left, struct timespec *last)
{
    struct timespec start = *last;

    *last = now();
    left->tv_sec -= last->tv_sec - start.tv_sec;
    left->tv_nsec -= last->tv_nsec - start.tv_nsec;
    for (; left->tv_nsec < 0; left->tv_nsec += 1000000000)
        left->tv_sec--;
    for (; left->tv_nsec >= 1000000000; left->tv_nsec -= 1000000000)
        left->tv_sec++;
    if (left->tv_sec < 0)
        *left = (struct timespec){0};
    return left->tv_sec || left->tv_nsec;
}

/* As in Linux, the timeout is looked at only after each message. */
int64_t sys_recvmmsg(Thread *thread, const Arg *arg)
{
    struct timespec *timeout = arg[4].p, last = now();
    Arg flags = {.i = arg[3].i & ~MSG_WAITFORONE};
    int64_t count = 0, error = 0;

    if (timeout && (timeout->tv_sec < 0 || timeout->tv_nsec < 0 || timeout->tv_nsec >= 1000000000))
        return -EINVAL;
    while (count < arg[2].i && !(error = transfer_element(thread, arg, count, flags, receive_message))) {
        count++;
        if (arg[3].i & MSG_WAITFORONE)
            flags.i |= MSG_DONTWAIT;
        if (timeout && !count_down(timeout, &last))
            break;
    }
    return count ? count : error;
}

int64_t sys_socketcall(Thread *thread, const Arg *arg)
{
    /* In the order of <linux/net.h>. send and recv are sendto and recvfrom with four arguments. */
    static const struct {
        uint16_t call, arguments;
    } calls[] = {
        {CALL_socket, 3},      {CALL_bind, 3},        {CALL_connect, 3},    {CALL_listen, 2},     {CALL_accept, 3},
        {CALL_getsockname, 3}, {CALL_getpeername, 3}, {CALL_socketpair, 4}, {CALL_sendto, 4},     {CALL_recvfrom, 4},
        {CALL_sendto, 6},      {CALL_recvfrom, 6},    {CALL_shutdown, 2},   {CALL_setsockopt, 5}, {CALL_getsockopt, 5},
        {CALL_sendmsg, 3},     {CALL_recvmsg, 3},     {CALL_accept4, 4},    {CALL_recvmmsg, 5},   {CALL_sendmmsg, 4},
    };
    uint64_t index = arg[0].u - 1, raw[SYSCALL_ARGS] = {0};

    if (index >= COUNT_OF(calls))
        return -EINVAL;
    if (guest_read_array(thread, arg[1].u, LAYOUT_ULONG, raw, calls[index].arguments))
        return -EFAULT;
    return syscall_run_id(thread, calls[index].call, raw);
}
