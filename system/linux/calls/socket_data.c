#include "system/linux/calls/socket_data.h"

#include <linux/netlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "system/linux/syscall.h"

/* The data of an option or a control message is an array of one layout. */
typedef struct {
    uint16_t level, name;
    uint8_t layout;
} DataType;

/* clang-format off */
#define SOCKET(name, layout) {SOL_SOCKET, name, LAYOUT_##layout}
#define IP(name, layout)     {SOL_IP, name, LAYOUT_##layout}
#define IPV6(name, layout)   {SOL_IPV6, name, LAYOUT_##layout}
#define TCP(name, layout)    {SOL_TCP, name, LAYOUT_##layout}
#define UDP(name, layout)    {SOL_UDP, name, LAYOUT_##layout}
#define NETLINK(name)        {SOL_NETLINK, name, LAYOUT_INT}

static const DataType options[] = {
    SOCKET(SO_DEBUG, INT), SOCKET(SO_REUSEADDR, INT), SOCKET(SO_REUSEPORT, INT), SOCKET(SO_TYPE, INT),
    SOCKET(SO_ERROR, INT), SOCKET(SO_DONTROUTE, INT), SOCKET(SO_BROADCAST, INT), SOCKET(SO_KEEPALIVE, INT),
    SOCKET(SO_SNDBUF, INT), SOCKET(SO_RCVBUF, INT), SOCKET(SO_SNDBUFFORCE, INT), SOCKET(SO_RCVBUFFORCE, INT),
    SOCKET(SO_SNDLOWAT, INT), SOCKET(SO_RCVLOWAT, INT), SOCKET(SO_OOBINLINE, INT), SOCKET(SO_NO_CHECK, INT),
    SOCKET(SO_PRIORITY, INT), SOCKET(SO_LINGER, INT), SOCKET(SO_PASSCRED, INT), SOCKET(SO_PEERCRED, INT),
    SOCKET(SO_PEERGROUPS, INT), SOCKET(SO_PEERSEC, BYTE), SOCKET(SO_ACCEPTCONN, INT), SOCKET(SO_PROTOCOL, INT),
    SOCKET(SO_DOMAIN, INT), SOCKET(SO_MARK, INT), SOCKET(SO_PEEK_OFF, INT), SOCKET(SO_BINDTODEVICE, BYTE),
    SOCKET(SO_TIMESTAMP_OLD, INT), SOCKET(SO_TIMESTAMP_NEW, INT),
    SOCKET(SO_TIMESTAMPNS_OLD, INT), SOCKET(SO_TIMESTAMPNS_NEW, INT),
    SOCKET(SO_RCVTIMEO_OLD, TIMEVAL), SOCKET(SO_RCVTIMEO_NEW, TIMEVAL64),
    SOCKET(SO_SNDTIMEO_OLD, TIMEVAL), SOCKET(SO_SNDTIMEO_NEW, TIMEVAL64),

    IP(IP_TOS, INT), IP(IP_TTL, INT), IP(IP_HDRINCL, INT), IP(IP_OPTIONS, BYTE), IP(IP_PKTINFO, INT),
    IP(IP_RECVTOS, INT), IP(IP_RECVTTL, INT), IP(IP_RECVERR, INT), IP(IP_MTU, INT), IP(IP_MTU_DISCOVER, INT),
    IP(IP_FREEBIND, INT), IP(IP_BIND_ADDRESS_NO_PORT, INT), IP(IP_MULTICAST_IF, IP_MREQN), IP(IP_MULTICAST_TTL, INT),
    IP(IP_MULTICAST_LOOP, INT), IP(IP_MULTICAST_ALL, INT), IP(IP_ADD_MEMBERSHIP, IP_MREQN),
    IP(IP_DROP_MEMBERSHIP, IP_MREQN), IP(IP_ADD_SOURCE_MEMBERSHIP, BYTE), IP(IP_DROP_SOURCE_MEMBERSHIP, BYTE),

    IPV6(IPV6_V6ONLY, INT), IPV6(IPV6_UNICAST_HOPS, INT), IPV6(IPV6_TCLASS, INT), IPV6(IPV6_CHECKSUM, INT),
    IPV6(IPV6_RECVPKTINFO, INT), IPV6(IPV6_RECVHOPLIMIT, INT), IPV6(IPV6_RECVTCLASS, INT), IPV6(IPV6_RECVERR, INT),
    IPV6(IPV6_MTU, INT), IPV6(IPV6_MTU_DISCOVER, INT), IPV6(IPV6_DONTFRAG, INT), IPV6(IPV6_MULTICAST_IF, INT),
    IPV6(IPV6_MULTICAST_HOPS, INT), IPV6(IPV6_MULTICAST_LOOP, INT), IPV6(IPV6_JOIN_GROUP, IPV6_MREQ),
    IPV6(IPV6_LEAVE_GROUP, IPV6_MREQ),

    TCP(TCP_NODELAY, INT), TCP(TCP_MAXSEG, INT), TCP(TCP_CORK, INT), TCP(TCP_KEEPIDLE, INT), TCP(TCP_KEEPINTVL, INT),
    TCP(TCP_KEEPCNT, INT), TCP(TCP_SYNCNT, INT), TCP(TCP_LINGER2, INT), TCP(TCP_DEFER_ACCEPT, INT),
    TCP(TCP_WINDOW_CLAMP, INT), TCP(TCP_QUICKACK, INT), TCP(TCP_CONGESTION, BYTE), TCP(TCP_USER_TIMEOUT, INT),
    TCP(TCP_FASTOPEN, INT), TCP(TCP_FASTOPEN_CONNECT, INT), TCP(TCP_NOTSENT_LOWAT, INT),

    UDP(UDP_CORK, INT), UDP(UDP_SEGMENT, INT), UDP(UDP_GRO, INT),
};

/* These hold numbers of several widths or belong to other families, and need a guest with the host's byte order. */
static const DataType unconverted_options[] = {
    TCP(TCP_INFO, BYTE), NETLINK(NETLINK_ADD_MEMBERSHIP), NETLINK(NETLINK_DROP_MEMBERSHIP),
    NETLINK(NETLINK_LIST_MEMBERSHIPS), NETLINK(NETLINK_NO_ENOBUFS), NETLINK(NETLINK_PKTINFO), NETLINK(NETLINK_CAP_ACK),
    NETLINK(NETLINK_EXT_ACK), NETLINK(NETLINK_GET_STRICT_CHK),
};

static const DataType control_messages[] = {
    SOCKET(SCM_RIGHTS, INT), SOCKET(SCM_CREDENTIALS, INT),
    SOCKET(SO_TIMESTAMP_OLD, TIMEVAL), SOCKET(SO_TIMESTAMP_NEW, TIMEVAL64),
    SOCKET(SO_TIMESTAMPNS_OLD, TIMESPEC), SOCKET(SO_TIMESTAMPNS_NEW, TIMESPEC64),
    IP(IP_TOS, INT), IP(IP_TTL, INT), IP(IP_PKTINFO, IP_PKTINFO), IP(IP_RECVERR, IP_ERROR),
    IPV6(IPV6_PKTINFO, IPV6_MREQ), IPV6(IPV6_HOPLIMIT, INT), IPV6(IPV6_TCLASS, INT), IPV6(IPV6_RECVERR, IPV6_ERROR),
    UDP(UDP_SEGMENT, SHORT), UDP(UDP_GRO, INT), NETLINK(NETLINK_PKTINFO),
};
/* clang-format on */

static const DataType *find_type(const DataType *types, size_t count, uint32_t level, uint32_t name)
{
    for (size_t i = 0; i < count; i++) {
        if (types[i].level == level && types[i].name == name)
            return &types[i];
    }
    return NULL;
}

/* Bytes after the last whole element pass as they are. That is right for the short forms that Linux takes: a char for
 * an int, and an ip_mreq for an ip_mreqn. */
static size_t size_in_host(const LinuxAbi *abi, LayoutId layout, size_t size)
{
    size_t element = layout_size(abi, layout);

    return size / element * abi_layout(abi, layout)->host_size + size % element;
}

static int read_data(Thread *thread, uint64_t address, size_t size, LayoutId layout, uint8_t *host)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t count = size / layout_size(abi, layout), rest = size % layout_size(abi, layout);

    if (guest_read_array(thread, address, layout, host, count))
        return -EFAULT;
    return guest_read_bytes(thread, address + size - rest, host + count * abi_layout(abi, layout)->host_size, rest);
}

/* Gives the size in the guest, which is at most twice that in the host. */
static size_t data_to_guest(const LinuxAbi *abi, LayoutId layout, const uint8_t *host, size_t size, uint8_t *guest)
{
    size_t host_element = abi_layout(abi, layout)->host_size, element = layout_size(abi, layout), done = 0;

    for (; size >= host_element; size -= host_element, host += host_element, done += element)
        layout_to_guest(abi, layout, host, memset(guest + done, 0, element));
    memcpy(guest + done, host, size);
    return done + size;
}

/* Options */

enum { OPTION_SIZE = 1024 };

static const DataType *find_option(const LinuxAbi *abi, const Arg *arg)
{
    uint32_t level, name = arg[2].u;

    if (!flags_to_host(abi, FLAGS_SOCKET_LEVEL, arg[1].u, &level) ||
        (level == SOL_SOCKET && !flags_to_host(abi, FLAGS_SOCKET_OPTION, name, &name)))
        return NULL;

    const DataType *type = find_type(options, COUNT_OF(options), level, name);

    return type || abi->big_endian ? type : find_type(unconverted_options, COUNT_OF(unconverted_options), level, name);
}

int64_t sys_setsockopt(Thread *thread, const Arg *arg)
{
    const LinuxAbi *abi = thread->process->abi;
    const DataType *option = find_option(abi, arg);
    size_t size = MIN(arg[4].u, OPTION_SIZE);
    uint8_t value[2 * OPTION_SIZE];

    if (arg[4].i < 0)
        return -EINVAL;
    if (!option)
        return -ENOPROTOOPT;
    if (read_data(thread, arg[3].u, size, option->layout, value))
        return -EFAULT;
    size = size_in_host(abi, option->layout, size);
    return host_result(setsockopt((int)arg[0].i, option->level, option->name, value, size));
}

int64_t sys_getsockopt(Thread *thread, const Arg *arg)
{
    const LinuxAbi *abi = thread->process->abi;
    const DataType *option = find_option(abi, arg);
    int value[2 * OPTION_SIZE / sizeof(int)] = {0}, room;
    uint8_t guest[2 * sizeof value];
    socklen_t size;

    if (!option)
        return -ENOPROTOOPT;
    if (guest_read(thread, arg[4].u, LAYOUT_INT, &room))
        return -EFAULT;
    if (room < 0)
        return -EINVAL;
    size = size_in_host(abi, option->layout, MIN(room, OPTION_SIZE));
    if (getsockopt((int)arg[0].i, option->level, option->name, value, &size)) {
        int error = errno;

        /* With ERANGE comes the size that is needed. */
        return error == ERANGE && guest_write(thread, arg[4].u, LAYOUT_INT, &size) ? -EFAULT : -error;
    }
    if (option->level == SOL_SOCKET && option->name == SO_ERROR)
        value[0] = abi_errno(abi, value[0]);
    size = data_to_guest(abi, option->layout, (uint8_t *)value, size, guest);
    size = MIN(size, (socklen_t)room);
    return guest_write_bytes(thread, arg[3].u, guest, size) ? -EFAULT
                                                            : guest_write(thread, arg[4].u, LAYOUT_INT, &size);
}

/* Control messages */

/* At the socket's level, all but the first types are numbered like the options that ask for them. */
static bool is_numbered_as_option(const struct cmsghdr *header)
{
    return header->cmsg_level == SOL_SOCKET && header->cmsg_type > SCM_CREDENTIALS;
}

static size_t rights_count(const struct cmsghdr *header)
{
    bool rights = header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS;

    return rights ? (header->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
}

static const DataType *find_control(const struct cmsghdr *header)
{
    return find_type(control_messages, COUNT_OF(control_messages), header->cmsg_level, header->cmsg_type);
}

int64_t control_to_host(Thread *thread, uint64_t address, uint64_t size, ControlBuffer *host)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t header_size = layout_size(abi, LAYOUT_CMSGHDR), used = 0;

    if (size > INT_MAX)
        return -ENOBUFS;
    for (uint64_t done = 0, length; done + header_size <= size; done += roundup(length, abi->word_size)) {
        struct cmsghdr header, *message = (struct cmsghdr *)(host->bytes + used);
        int error = guest_read(thread, address + done, LAYOUT_CMSGHDR, &header), *files;
        const DataType *type;
        size_t data_size;

        if (error)
            return error;
        length = header.cmsg_len;
        if (is_numbered_as_option(&header) &&
            !flags_to_host(abi, FLAGS_SOCKET_OPTION, header.cmsg_type, (uint32_t *)&header.cmsg_type))
            return -EINVAL;
        type = find_control(&header);
        if (!type || length < header_size || length > size - done)
            return -EINVAL;
        data_size = size_in_host(abi, type->layout, length - header_size);
        if (CMSG_SPACE(data_size) > sizeof host->bytes - used)
            return -ENOBUFS;
        used += CMSG_SPACE(data_size);
        *message = header;
        message->cmsg_len = CMSG_LEN(data_size);
        if (read_data(thread, address + done + header_size, length - header_size, type->layout, CMSG_DATA(message)))
            return -EFAULT;
        files = (int *)CMSG_DATA(message);
        for (size_t i = 0; i < rights_count(message); i++)
            files[i] = guest_file(thread, files[i]);
    }
    return (int64_t)used;
}

/* Stores one message, cut to `room`, and gives its length. */
static size_t write_control(Thread *thread, uint64_t address, size_t room, const struct cmsghdr *message, int *flags)
{
    const LinuxAbi *abi = thread->process->abi;
    const DataType *type = find_control(message);
    size_t header_size = layout_size(abi, LAYOUT_CMSGHDR), files = rights_count(message), size = 0;
    struct cmsghdr header = *message;
    uint8_t guest[2 * sizeof(ControlBuffer)];

    if (type)
        size =
            data_to_guest(abi, type->layout, CMSG_DATA(message), message->cmsg_len - CMSG_LEN(0), guest + header_size);
    header.cmsg_len = MIN(header_size + size, files ? room / sizeof(int) * sizeof(int) : room);
    if (is_numbered_as_option(message))
        header.cmsg_type = (int)flags_to_guest(abi, FLAGS_SOCKET_OPTION, header.cmsg_type);
    layout_to_guest(abi, LAYOUT_CMSGHDR, &header, guest);
    if (!type || header.cmsg_len < header_size + (files > 0) ||
        guest_write_bytes(thread, address, guest, header.cmsg_len))
        header.cmsg_len = 0;
    if (header.cmsg_len < header_size + size)
        *flags |= MSG_CTRUNC;
    for (size_t i = header.cmsg_len ? (header.cmsg_len - header_size) / sizeof(int) : 0; i < files; i++)
        close(((const int *)CMSG_DATA(message))[i]);
    return header.cmsg_len;
}

uint64_t control_to_guest(Thread *thread, uint64_t address, uint64_t room, struct msghdr *host)
{
    uint64_t used = 0;

    for (struct cmsghdr *message = CMSG_FIRSTHDR(host); message; message = CMSG_NXTHDR(host, message)) {
        size_t length = write_control(thread, address + used, room - used, message, &host->msg_flags);

        used += MIN(roundup(length, thread->process->abi->word_size), room - used);
    }
    return used;
}
