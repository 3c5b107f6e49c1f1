// targets: sparc32plus sparc64 i386 x86_64
// Addresses, options and control messages, on socket pairs and the loopback interface.
#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>

#include <linux/errqueue.h> /* needs struct timespec */

#include "calls.h"

typedef union {
    struct cmsghdr header;
    char bytes[256];
} Control;

static int get_option(int file, int level, int name)
{
    int value = -1;
    socklen_t size = sizeof value;

    return getsockopt(file, level, name, &value, &size) || size != sizeof value ? -1 : value;
}

static void set_option(int file, int level, int name, int value)
{
    EQUAL(setsockopt(file, level, name, &value, sizeof value), 0);
}

static int bind_loopback(int type, struct sockaddr_in *address)
{
    int file = socket(AF_INET, type, 0);
    socklen_t size = sizeof *address;

    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    require("a loopback socket", bind(file, (void *)address, size) || getsockname(file, (void *)address, &size), 0);
    HOLDS(address->sin_family == AF_INET && address->sin_port && size == sizeof *address);
    return file;
}

static void stream(void)
{
    struct sockaddr_in address, peer;
    int server = bind_loopback(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), served;
    struct timeval timeout = {0, 20000};
    struct linger linger = {1, 7};
    socklen_t size = 4;
    char text[8] = "";

    FAILS(connect(client, (void *)&address, sizeof address), EINPROGRESS);
    EQUAL(poll(&(struct pollfd){client, POLLOUT, 0}, 1, 5000), 1);
    EQUAL(get_option(client, SOL_SOCKET, SO_ERROR), ECONNREFUSED);
    client = socket(AF_INET, SOCK_STREAM, 0);
    EQUAL(listen(server, 1) + connect(client, (void *)&address, sizeof address), 0);
    memset(&peer, 0, sizeof peer);
    served = accept4(server, (void *)&peer, &size, SOCK_CLOEXEC);
    HOLDS(size == sizeof peer && peer.sin_family == AF_INET && peer.sin_addr.s_addr == 0);
    EQUAL(fcntl(served, F_GETFD), FD_CLOEXEC);
    EQUAL(get_option(served, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
    EQUAL(get_option(server, SOL_SOCKET, SO_ACCEPTCONN), 1);
    set_option(client, IPPROTO_TCP, TCP_KEEPIDLE, 300);
    EQUAL(get_option(client, IPPROTO_TCP, TCP_KEEPIDLE), 300);
    FAILS(setsockopt(client, SOL_SOCKET, 0x7777, &size, sizeof size), ENOPROTOOPT);
    EQUAL(setsockopt(client, SOL_SOCKET, SO_LINGER, &linger, sizeof linger), 0);
    linger.l_linger = 0;
    HOLDS(!getsockopt(client, SOL_SOCKET, SO_LINGER, &linger, &size) && linger.l_linger == 7 && size == sizeof linger);
    EQUAL(setsockopt(served, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout), 0);
    FAILS(recv(served, text, sizeof text, 0), EAGAIN);
    size = sizeof timeout;
    timeout.tv_usec = 0;
    HOLDS(!getsockopt(served, SOL_SOCKET, SO_RCVTIMEO, &timeout, &size) && timeout.tv_usec == 20000);
    EQUAL(send(served, "hello", 5, MSG_NOSIGNAL) + shutdown(served, SHUT_WR), 5);
    EQUAL(recv(client, text, sizeof text, MSG_WAITALL), 5);
    EQUAL(strcmp(text, "hello"), 0);
}

static void datagrams(void)
{
    struct sockaddr_in address, from;
    int file = bind_loopback(SOCK_DGRAM, &address), seen = 0;
    char text[2][8] = {""};
    struct iovec buffers[] = {{text[0], 3}, {text[1], 5}};
    Control control;
    struct msghdr message = {&from, 100, buffers, 1, &control, sizeof control, 0};
    struct mmsghdr many[] = {{.msg_hdr = {&address, sizeof address, &buffers[0], 1}},
                             {.msg_hdr = {&address, sizeof address, &buffers[1], 1}}};

    set_option(file, SOL_SOCKET, SO_TIMESTAMP, 1);
    set_option(file, IPPROTO_IP, IP_PKTINFO, 1);
    set_option(file, IPPROTO_IP, IP_RECVTTL, 1);
    set_option(file, IPPROTO_IP, IP_TTL, 33);
    EQUAL(setsockopt(file, IPPROTO_IP, IP_MULTICAST_TTL, "\5", 1), 0);
    EQUAL(get_option(file, IPPROTO_IP, IP_MULTICAST_TTL), 5);
    EQUAL(sendto(file, "too long", 8, 0, (void *)&address, sizeof address), 8);
    EQUAL(recvmsg(file, &message, 0), 3);
    HOLDS(message.msg_flags == MSG_TRUNC && message.msg_namelen == sizeof from &&
          !memcmp(&from, &address, sizeof from));
    for (struct cmsghdr *header = CMSG_FIRSTHDR(&message); header; header = CMSG_NXTHDR(&message, header)) {
        union {
            struct timeval time;
            struct in_pktinfo packet;
            int ttl;
        } data;

        memcpy(&data, CMSG_DATA(header), sizeof data);
        if (header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_TIMESTAMP)
            seen += header->cmsg_len == CMSG_LEN(sizeof data.time) && labs(data.time.tv_sec - time(NULL)) < 100;
        else if (header->cmsg_level == IPPROTO_IP && header->cmsg_type == IP_PKTINFO)
            seen += data.packet.ipi_ifindex == (int)if_nametoindex("lo") &&
                    data.packet.ipi_addr.s_addr == address.sin_addr.s_addr;
        else
            seen += header->cmsg_type == IP_TTL && data.ttl == 33;
    }
    EQUAL(seen, 3);
    EQUAL(sendmmsg(file, many, 2, 0), 2);
    HOLDS(many[0].msg_len == 3 && many[1].msg_len == 5);
    many[0].msg_len = many[1].msg_len = 0;
    EQUAL(recvmmsg(file, many, 2, 0, &(struct timespec){50, 0}), 2);
    HOLDS(many[0].msg_len == 3 && many[1].msg_len == 5);
}

static void queued_error(void)
{
    struct sockaddr_in closed, own, from;
    int file = bind_loopback(SOCK_DGRAM, &own);
    struct sock_extended_err error;
    Control control;
    struct msghdr message = {.msg_control = &control, .msg_controllen = sizeof control};

    /* A socket that is connected to itself holds its port, and refuses all others. */
    EQUAL(connect(bind_loopback(SOCK_DGRAM, &closed), (void *)&closed, sizeof closed), 0);
    set_option(file, IPPROTO_IP, IP_RECVERR, 1);
    EQUAL(sendto(file, "", 0, 0, (void *)&closed, sizeof closed), 0);
    EQUAL(poll(&(struct pollfd){file, 0, 0}, 1, 5000) + recvmsg(file, &message, MSG_ERRQUEUE), 1);
    memcpy(&error, CMSG_DATA(&control.header), sizeof error);
    memcpy(&from, CMSG_DATA(&control.header) + sizeof error, sizeof from);
    HOLDS(error.ee_errno == ECONNREFUSED && error.ee_origin == SO_EE_ORIGIN_ICMP);
    HOLDS(from.sin_family == AF_INET && from.sin_addr.s_addr == closed.sin_addr.s_addr);
}

/* Sends three copies of a descriptor, and receives with room for `room` bytes of control data. */
static struct msghdr pass_descriptors(const int ends[2], int file, Control *control, size_t room)
{
    static char byte;
    static struct iovec buffer = {&byte, 1};
    int files[] = {file, file, file};
    struct msghdr message = {NULL, 0, &buffer, 1, control, CMSG_SPACE(sizeof files), 0};

    control->header = (struct cmsghdr){CMSG_LEN(sizeof files), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(&control->header), files, sizeof files);
    EQUAL(sendmsg(ends[0], &message, 0), 1);
    memset(control, 0, sizeof *control);
    message.msg_controllen = room;
    EQUAL(recvmsg(ends[1], &message, 0), 1);
    return message;
}

static void local(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"}, seen;
    socklen_t size = sizeof(struct ucred);
    struct ucred peer;
    struct msghdr message;
    Control control;
    int ends[2], files[3], next;

    EQUAL(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    HOLDS(!getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid == getpid());
    next = lowest_free_descriptor();
    message = pass_descriptors(ends, STDOUT_FILENO, &control, sizeof control);
    memcpy(files, CMSG_DATA(&control.header), sizeof files);
    HOLDS(message.msg_controllen == CMSG_SPACE(sizeof files) && control.header.cmsg_len == CMSG_LEN(sizeof files));
    HOLDS(control.header.cmsg_level == SOL_SOCKET && files[0] == next && files[2] == next + 2 && !message.msg_flags);
    message = pass_descriptors(ends, STDOUT_FILENO, &control, CMSG_LEN(sizeof(int)));
    HOLDS(message.msg_flags == MSG_CTRUNC && control.header.cmsg_len == CMSG_LEN(sizeof(int)));
    EQUAL(lowest_free_descriptor(), next + 4);
    set_option(ends[1], SOL_SOCKET, SO_PASSCRED, 1);
    message = pass_descriptors(ends, STDOUT_FILENO, &control, CMSG_SPACE(sizeof peer));
    memcpy(&peer, CMSG_DATA(&control.header), sizeof peer);
    HOLDS(message.msg_flags == MSG_CTRUNC && control.header.cmsg_type == SCM_CREDENTIALS && peer.pid == getpid());
    EQUAL(lowest_free_descriptor(), next + 4);

    size = sizeof seen;
    EQUAL(bind(ends[0], (void *)&address, sizeof address) + getpeername(ends[1], (void *)&seen, &size), 0);
    HOLDS(size == offsetof(struct sockaddr_un, sun_path) + sizeof "socket" && !memcmp(&seen, &address, size));
#ifdef SYS_socketcall
    EQUAL(syscall(SYS_socketcall, 9, (long[]){ends[0], (long)"abc", 3, 0}), 3);
    EQUAL(syscall(SYS_socketcall, 10, (long[]){ends[1], (long)&seen, 8, MSG_PEEK}), 3);
    FAILS(syscall(SYS_socketcall, 21, files), EINVAL);
#endif
}

static void interfaces(void)
{
    struct ifreq request = {.ifr_name = "lo"}, all[64];
    struct ifconf list = {sizeof all, {.ifcu_req = all}};
    const struct sockaddr_in *address = (struct sockaddr_in *)&request.ifr_addr;
    int file = socket(AF_INET, SOCK_DGRAM, 0), found = 0;
    char name[IF_NAMESIZE];

    HOLDS(!ioctl(file, SIOCGIFFLAGS, &request) && request.ifr_flags & IFF_LOOPBACK);
    HOLDS(!ioctl(file, SIOCGIFADDR, &request) && address->sin_family == AF_INET);
    EQUAL(ntohl(address->sin_addr.s_addr), INADDR_LOOPBACK);
    HOLDS(if_indextoname(if_nametoindex("lo"), name) && !strcmp(name, "lo"));
    HOLDS(!ioctl(file, SIOCGIFCONF, &list) && list.ifc_len % sizeof *all == 0);
    for (size_t i = 0; i < list.ifc_len / sizeof *all; i++)
        found += !strcmp(all[i].ifr_name, "lo") && !memcmp(&all[i].ifr_addr, address, 8);
    EQUAL(found, 1);
}

int main(void)
{
    enter_scratch_directory();
    stream();
    datagrams();
    queued_error();
    local();
    interfaces();
    return failed;
}
