/* The flags and structures that most Linux ABIs declare alike. */
#include <fcntl.h>
#include <mqueue.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/sem.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/timex.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include <linux/errqueue.h> /* needs struct timespec */

#include "system/linux/abi.h"

/* clang-format off */
const FlagSet shared_flag_sets[FLAG_SET_COUNT] = {
    [FLAGS_AT] = {NAMES(
        SAME_BIT(AT_SYMLINK_NOFOLLOW), SAME_BIT(AT_SYMLINK_FOLLOW), SAME_BIT(AT_NO_AUTOMOUNT),
        SAME_BIT(AT_EMPTY_PATH))},
    [FLAGS_ACCESS] = {NAMES(SAME_VALUE(F_OK), SAME_BIT(R_OK), SAME_BIT(W_OK), SAME_BIT(X_OK))},
    [FLAGS_WHENCE] = {NAMES(
        SAME_VALUE(SEEK_SET), SAME_VALUE(SEEK_CUR), SAME_VALUE(SEEK_END), SAME_VALUE(SEEK_DATA),
        SAME_VALUE(SEEK_HOLE))},
    [FLAGS_CLOCK] = {NAMES(
        SAME_VALUE(CLOCK_REALTIME), SAME_VALUE(CLOCK_MONOTONIC), SAME_VALUE(CLOCK_PROCESS_CPUTIME_ID),
        SAME_VALUE(CLOCK_THREAD_CPUTIME_ID), SAME_VALUE(CLOCK_MONOTONIC_RAW), SAME_VALUE(CLOCK_REALTIME_COARSE),
        SAME_VALUE(CLOCK_MONOTONIC_COARSE), SAME_VALUE(CLOCK_BOOTTIME))},
    [FLAGS_FAMILY] = {NAMES(
        SAME_VALUE(AF_UNIX), SAME_VALUE(AF_INET), SAME_VALUE(AF_INET6), SAME_VALUE(AF_NETLINK), SAME_VALUE(AF_PACKET))},
    [FLAGS_MESSAGE] = {NAMES(
        SAME_BIT(MSG_OOB), SAME_BIT(MSG_PEEK), SAME_BIT(MSG_TRUNC), SAME_BIT(MSG_DONTWAIT), SAME_BIT(MSG_WAITALL),
        SAME_BIT(MSG_NOSIGNAL), SAME_BIT(MSG_MORE), SAME_BIT(MSG_WAITFORONE), SAME_BIT(MSG_CMSG_CLOEXEC))},
};

/* The host's types that have no structure of their own. */
typedef struct { uint8_t value; } Byte;
typedef struct { uint16_t value; } Short;
typedef struct { int value; } Int;
typedef struct { int first, second; } IntPair;
typedef struct { int64_t value; } Long;
typedef struct { char text[16]; } TaskName;
typedef struct { struct timespec first, second; } TimespecPair;
typedef struct { struct timeval first, second; } TimevalPair;
typedef struct { struct sock_extended_err error; struct sockaddr_in from; } IpError;
typedef struct { struct sock_extended_err error; struct sockaddr_in6 from; } Ipv6Error;
/* The C library's struct statx leaves the kernel's newer members unnamed. This is a 32-bit program's fstat, so
 * neighbours of one width are joined, which converts them faster. */
typedef struct {
    uint32_t mask_and_blksize[2];
    uint64_t attributes;
    uint32_t nlink_and_ids[3];
    uint16_t mode, spare;
    uint64_t ino_to_attributes_mask[4];
    struct { int64_t seconds; uint32_t nanoseconds[2]; /* and padding */ } times[4];
    uint32_t devices[4];
    uint64_t mnt_id;
    uint32_t dio_alignments[2];
    uint64_t subvol;
    uint32_t atomic_write[6];
    uint64_t reserved[8];
} Statx;

_Static_assert(sizeof(Statx) == sizeof(struct statx), "the kernel fills all of it");

#define TIMEX_FIELDS(WORD, PAD, TIMEVAL) \
    FIELD(U32, modes), PAD, FIELD(WORD, offset), FIELD(WORD, freq), FIELD(WORD, maxerror), FIELD(WORD, esterror), \
    FIELD(I32, status), PAD, FIELD(WORD, constant), FIELD(WORD, precision), FIELD(WORD, tolerance), \
    NESTED(TIMEVAL, time), FIELD(WORD, tick), FIELD(WORD, ppsfreq), FIELD(WORD, jitter), FIELD(I32, shift), PAD, \
    FIELD(WORD, stabil), FIELD(WORD, jitcnt), FIELD(WORD, calcnt), FIELD(WORD, errcnt), FIELD(WORD, stbcnt), \
    FIELD(I32, tai), UNUSED(I32, 11)

#define STATX_TIME(i) FIELD(I64, times[i].seconds), ARRAY(U32, times[i].nanoseconds, 2)

#define STATFS_FIELDS(COUNT) \
    FIELD(ULONG, f_type), FIELD(ULONG, f_bsize), RULED(COUNT, f_blocks, EXACT), RULED(COUNT, f_bfree, EXACT), \
    RULED(COUNT, f_bavail, EXACT), RULED(COUNT, f_files, EXACT), RULED(COUNT, f_ffree, EXACT), ARRAY(I32, f_fsid, 2), \
    FIELD(ULONG, f_namelen), FIELD(ULONG, f_frsize), FIELD(ULONG, f_flags), UNUSED(ULONG, 4)

const Layout shared_layouts[LAYOUT_COUNT] = {
#define HOST Byte
    [LAYOUT_BYTE] = LAYOUT(FIELD(U8, value)),
#undef HOST
#define HOST Short
    [LAYOUT_SHORT] = LAYOUT(FIELD(U16, value)),
#undef HOST
#define HOST Int
    [LAYOUT_INT] = LAYOUT(FIELD(I32, value)),
    [LAYOUT_ID16] = LAYOUT(RULED(U16, value, ID)),
#undef HOST
#define HOST IntPair
    [LAYOUT_INT_PAIR] = LAYOUT(FIELD(I32, first), FIELD(I32, second)),
#undef HOST
#define HOST Long
    [LAYOUT_LONG] = LAYOUT(FIELD(LONG, value)),
    [LAYOUT_ULONG] = LAYOUT(FIELD(ULONG, value)),
    [LAYOUT_INT64] = LAYOUT(FIELD(I64, value)),
#undef HOST
#define HOST struct timespec
    [LAYOUT_TIMESPEC] = LAYOUT(FIELD(LONG, tv_sec), FIELD(LONG, tv_nsec)),
    [LAYOUT_TIMESPEC64] = LAYOUT(FIELD(I64, tv_sec), RULED(I64, tv_nsec, LOW_WORD)),
#undef HOST
#define HOST TimespecPair
    [LAYOUT_TIMESPEC_PAIR] = LAYOUT(NESTED(TIMESPEC, first), NESTED(TIMESPEC, second)),
    [LAYOUT_TIMESPEC64_PAIR] = LAYOUT(NESTED(TIMESPEC64, first), NESTED(TIMESPEC64, second)),
    [LAYOUT_UTIMBUF] = LAYOUT(FIELD(LONG, first.tv_sec), FIELD(LONG, second.tv_sec)),
#undef HOST
#define HOST struct timeval
    [LAYOUT_TIMEVAL] = LAYOUT(FIELD(LONG, tv_sec), FIELD(LONG, tv_usec)),
    [LAYOUT_TIMEVAL64] = LAYOUT(FIELD(I64, tv_sec), FIELD(I64, tv_usec)),
#undef HOST
#define HOST TimevalPair
    [LAYOUT_TIMEVAL_PAIR] = LAYOUT(NESTED(TIMEVAL, first), NESTED(TIMEVAL, second)),
#undef HOST
#define HOST struct tms
    [LAYOUT_TMS] = LAYOUT(FIELD(LONG, tms_utime), FIELD(LONG, tms_stime), FIELD(LONG, tms_cutime),
                          FIELD(LONG, tms_cstime)),
#undef HOST
#define HOST struct timex
    [LAYOUT_TIMEX] = LAYOUT(TIMEX_FIELDS(LONG, UNUSED(I32, 0), TIMEVAL)),
    [LAYOUT_TIMEX64] = LAYOUT(TIMEX_FIELDS(I64, UNUSED(I32, 1), TIMEVAL64)),
#undef HOST
#define HOST struct rusage
    [LAYOUT_RUSAGE] = LAYOUT(
        NESTED(TIMEVAL, ru_utime), NESTED(TIMEVAL, ru_stime), FIELD(LONG, ru_maxrss), FIELD(LONG, ru_ixrss),
        FIELD(LONG, ru_idrss), FIELD(LONG, ru_isrss), FIELD(LONG, ru_minflt), FIELD(LONG, ru_majflt),
        FIELD(LONG, ru_nswap), FIELD(LONG, ru_inblock), FIELD(LONG, ru_oublock), FIELD(LONG, ru_msgsnd),
        FIELD(LONG, ru_msgrcv), FIELD(LONG, ru_nsignals), FIELD(LONG, ru_nvcsw), FIELD(LONG, ru_nivcsw)),
#undef HOST
#define HOST struct rlimit
    [LAYOUT_RLIMIT] = LAYOUT(RULED(ULONG, rlim_cur, LIMIT), RULED(ULONG, rlim_max, LIMIT)),
    [LAYOUT_RLIMIT64] = LAYOUT(FIELD(U64, rlim_cur), FIELD(U64, rlim_max)),
#undef HOST
#define HOST SchedAttr
    [LAYOUT_SCHED_ATTR] = LAYOUT(
        FIELD(U32, size), FIELD(U32, policy), FIELD(U64, flags), FIELD(I32, nice), FIELD(U32, priority),
        FIELD(U64, runtime), FIELD(U64, deadline), FIELD(U64, period), FIELD(U32, util_min), FIELD(U32, util_max)),
#undef HOST
#define HOST CloneArgs
    [LAYOUT_CLONE_ARGS] = LAYOUT(WHOLE(U64, sizeof(CloneArgs) / sizeof(uint64_t))),
#undef HOST
#define HOST struct sysinfo
    /* A 32-bit guest has 8 more bytes of padding, which stay as they are. */
    [LAYOUT_SYSINFO] = LAYOUT(
        FIELD(LONG, uptime), ARRAY(ULONG, loads, 3), FIELD(ULONG, totalram), FIELD(ULONG, freeram),
        FIELD(ULONG, sharedram), FIELD(ULONG, bufferram), FIELD(ULONG, totalswap), FIELD(ULONG, freeswap),
        FIELD(U16, procs), FIELD(ULONG, totalhigh), FIELD(ULONG, freehigh), FIELD(U32, mem_unit)),
#undef HOST
#define HOST struct utsname
    [LAYOUT_UTSNAME] = LAYOUT(ARRAY(U8, sysname, 65), ARRAY(U8, nodename, 65), ARRAY(U8, release, 65),
                              ARRAY(U8, version, 65), ARRAY(U8, machine, 65), ARRAY(U8, domainname, 65)),
#undef HOST
#define HOST TaskName
    [LAYOUT_TASK_NAME] = LAYOUT(ARRAY(U8, text, 16)),
#undef HOST
#define HOST Statx
    [LAYOUT_STATX] = LAYOUT(
        ARRAY(U32, mask_and_blksize, 2), FIELD(U64, attributes), ARRAY(U32, nlink_and_ids, 3), FIELD(U16, mode),
        ARRAY(U64, ino_to_attributes_mask, 4), STATX_TIME(0), STATX_TIME(1), STATX_TIME(2), STATX_TIME(3),
        ARRAY(U32, devices, 4), FIELD(U64, mnt_id), ARRAY(U32, dio_alignments, 2),
        FIELD(U64, subvol), ARRAY(U32, atomic_write, 6), UNUSED(U64, 8)),
#undef HOST
#define HOST struct statfs
    [LAYOUT_STATFS] = LAYOUT(STATFS_FIELDS(ULONG)),
    [LAYOUT_STATFS64] = LAYOUT(STATFS_FIELDS(U64)),
#undef HOST
#define HOST struct iovec
    /* The length is signed so that the host refuses what a 32-bit kernel would. */
    [LAYOUT_IOVEC] = LAYOUT(POINTER(iov_base), FIELD(LONG, iov_len)),
#undef HOST
#define HOST struct inotify_event
    [LAYOUT_INOTIFY_EVENT] = LAYOUT(FIELD(I32, wd), FIELD(U32, mask), FIELD(U32, cookie), FIELD(U32, len)),
#undef HOST
#define HOST struct epoll_event
    [LAYOUT_EPOLL_EVENT] = LAYOUT(FIELD(U32, events), FIELD(U64, data)),
#undef HOST
#define HOST struct winsize
    [LAYOUT_WINSIZE] = LAYOUT(FIELD(U16, ws_row), FIELD(U16, ws_col), FIELD(U16, ws_xpixel), FIELD(U16, ws_ypixel)),
#undef HOST
#define HOST struct msghdr
    [LAYOUT_MSGHDR] = LAYOUT(
        POINTER(msg_name), FIELD(U32, msg_namelen), POINTER(msg_iov), FIELD(ULONG, msg_iovlen), POINTER(msg_control),
        FIELD(ULONG, msg_controllen), FIELD(I32, msg_flags)),
#undef HOST
#define HOST struct cmsghdr
    [LAYOUT_CMSGHDR] = LAYOUT(FIELD(ULONG, cmsg_len), FLAGGED(I32, cmsg_level, SOCKET_LEVEL), FIELD(I32, cmsg_type)),
#undef HOST
#define HOST struct ip_mreqn
    [LAYOUT_IP_MREQN] = LAYOUT(ARRAY(U8, imr_multiaddr, 4), ARRAY(U8, imr_address, 4), FIELD(I32, imr_ifindex)),
#undef HOST
#define HOST struct in_pktinfo
    [LAYOUT_IP_PKTINFO] = LAYOUT(FIELD(I32, ipi_ifindex), ARRAY(U8, ipi_spec_dst, 4), ARRAY(U8, ipi_addr, 4)),
#undef HOST
#define HOST struct ipv6_mreq
    [LAYOUT_IPV6_MREQ] = LAYOUT(ARRAY(U8, ipv6mr_multiaddr, 16), FIELD(U32, ipv6mr_interface)),
#undef HOST
#define HOST struct sock_extended_err
    [LAYOUT_SOCKET_ERROR] = LAYOUT(RULED(U32, ee_errno, ERRNO), FIELD(U8, ee_origin), FIELD(U8, ee_type),
                                   FIELD(U8, ee_code), FIELD(U32, ee_info), FIELD(U32, ee_data)),
#undef HOST
#define HOST IpError
    [LAYOUT_IP_ERROR] = LAYOUT(NESTED(SOCKET_ERROR, error), FIELD(U16, from.sin_family), ARRAY(U8, from.sin_port, 2),
                               ARRAY(U8, from.sin_addr, 4), UNUSED(U8, 8)),
#undef HOST
#define HOST Ipv6Error
    [LAYOUT_IPV6_ERROR] = LAYOUT(NESTED(SOCKET_ERROR, error), FIELD(U16, from.sin6_family),
                                 ARRAY(U8, from.sin6_port, 2), ARRAY(U8, from.sin6_flowinfo, 4),
                                 ARRAY(U8, from.sin6_addr, 16), FIELD(U32, from.sin6_scope_id)),
#undef HOST
#define HOST struct ifconf
    [LAYOUT_IFCONF] = LAYOUT(FIELD(I32, ifc_len), POINTER(ifc_buf)),
#undef HOST
#define HOST struct ifreq
    /* Each ends with the member of the union that it uses. */
    [LAYOUT_IFREQ_SHORT] = LAYOUT(ARRAY(U8, ifr_name, IFNAMSIZ), FIELD(I16, ifr_flags)),
    [LAYOUT_IFREQ_INT] = LAYOUT(ARRAY(U8, ifr_name, IFNAMSIZ), FIELD(I32, ifr_ifindex)),
    [LAYOUT_IFREQ_ADDRESS] = LAYOUT(ARRAY(U8, ifr_name, IFNAMSIZ), FIELD(U16, ifr_addr.sa_family),
                                    ARRAY(U8, ifr_addr.sa_data, 14)),
#undef HOST
#define HOST struct sembuf
    [LAYOUT_SEMBUF] = LAYOUT(FIELD(U16, sem_num), FIELD(I16, sem_op), FIELD(I16, sem_flg)),
#undef HOST
#define HOST struct mq_attr
    [LAYOUT_MQ_ATTR] = LAYOUT(FLAGGED(LONG, mq_flags, OPEN), FIELD(LONG, mq_maxmsg), FIELD(LONG, mq_msgsize),
                              FIELD(LONG, mq_curmsgs), UNUSED(LONG, 4)),
};
