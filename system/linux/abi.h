/* A Linux ABI as data, and the two converters that read it: one for flags and one for structures. The rest of
 * system/linux/ works in the host's own numbers and structures. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "decode/basics.h"

typedef struct LinuxAbi LinuxAbi;

/* Flags */

/* The bits under `guest_mask` equal `guest` where those under `host_mask` equal `host`. */
typedef struct {
    uint32_t guest_mask, guest, host_mask, host;
    char name[32];
} Flag;

/* Each takes the host's macro and the guest's number: for one bit, for one value of a field, and for the whole word. */
/* clang-format off */
#define BIT(host, guest) {guest, guest, host, host, #host}
#define CHOICE(host_mask, host, guest_mask, guest) {guest_mask, guest, host_mask, host, #host}
#define VALUE(host, guest) {~0U, guest, ~0U, host, #host}
/* For a value that the guest calls by another name, or by none that is the same in both its word sizes. */
#define RENAMED(host, guest, name) {~0U, guest, ~0U, host, name}
/* These only give a name to what is the same everywhere. */
#define SAME_BIT(host) {host, host, host, host, #host}
#define SAME_CHOICE(mask, host) {mask, host, mask, host, #host}
#define SAME_VALUE(host) {~0U, host, ~0U, host, #host}
/* clang-format on */

/* Where entries overlap, the first that matches counts. */
typedef struct {
    const Flag *flags;
    uint32_t count;
    uint32_t same;    /* bits that need no entry, because the guest and the host agree on them */
    uint32_t ignored; /* guest bits that are dropped, and not refused, when no entry knows them */
    bool only_names;  /* all bits are the same, and the entries are for --strace */
} FlagSet;

#define FLAG_LIST(...) .flags = (const Flag[]){__VA_ARGS__}, .count = COUNT_OF(((const Flag[]){__VA_ARGS__}))
#define NAMES(...) .same = ~0U, .only_names = true, FLAG_LIST(__VA_ARGS__)

typedef enum {
    FLAGS_OPEN,
    FLAGS_DESCRIPTOR, /* O_CLOEXEC and O_NONBLOCK under their many names, with each call's own low bits */
    FLAGS_AT,
    FLAGS_ACCESS,
    FLAGS_WHENCE,
    FLAGS_FCNTL,
    FLAGS_LOCK_TYPE,
    FLAGS_POLL,
    FLAGS_CLOCK,
    FLAGS_RESOURCE,
    FLAGS_FAMILY,
    FLAGS_SOCKET_TYPE,
    FLAGS_SOCKET_LEVEL,
    FLAGS_SOCKET_OPTION,
    FLAGS_MESSAGE,
    FLAGS_IOCTL,
    FLAGS_TERMINAL_CONTROL,
    FLAGS_TERMINAL_LOCAL,
    FLAGS_PROTECTION,
    FLAGS_MMAP,
    FLAGS_MLOCKALL,
    FLAGS_SIGACTION,
    FLAGS_SIGPROCMASK,
    FLAG_SET_COUNT
} FlagSetId;

/* Commands of fcntl that a 64-bit host does not have. */
enum { FCNTL_GETLK64 = 12, FCNTL_SETLK64, FCNTL_SETLKW64 };

const FlagSet *abi_flags(const LinuxAbi *abi, FlagSetId id);
/* Fails if the guest set a bit that means nothing. */
bool flags_to_host(const LinuxAbi *abi, FlagSetId id, uint32_t guest, uint32_t *host);
/* Drops what the guest has no name for. */
uint32_t flags_to_guest(const LinuxAbi *abi, FlagSetId id, uint32_t host);

/* Structures */

/* A member's type in the guest. Offsets and padding follow from C's rules, so one layout serves every ABI that
 * declares the structure in the same words. */
typedef enum {
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_LONG,
    TYPE_ULONG,
    TYPE_STRUCT
} FieldType;

/* What happens to a value on its way. One that does not fit is otherwise cut short. */
typedef enum {
    RULE_PLAIN,
    RULE_FLAGS,    /* goes through the flag set `detail` */
    RULE_EXACT,    /* EOVERFLOW if it does not fit */
    RULE_ID,       /* a user or group of 16 bits: see id16_to_guest */
    RULE_ERRNO,    /* an errno, which only the kernel stores */
    RULE_LIMIT,    /* a resource limit: infinite if it does not fit */
    RULE_LOW_WORD, /* only as many bits as a long has count: the rest is padding */
} FieldRule;

typedef struct {
    uint16_t host_offset, count;
    uint8_t host_size; /* of one element; 0 if the host has no such member */
    uint8_t type, rule;
    uint8_t detail; /* a FlagSetId or, for TYPE_STRUCT, a LayoutId */
} Field;

/* These describe members of the host type that the macro HOST names. */
/* clang-format off */
#define HOST_MEMBER(member, n) offsetof(HOST, member), n, sizeof(((HOST *)0)->member) / (n)
#define FIELD(type, member) {HOST_MEMBER(member, 1), TYPE_##type, RULE_PLAIN, 0}
#define RULED(type, member, rule) {HOST_MEMBER(member, 1), TYPE_##type, RULE_##rule, 0}
#define FLAGGED(type, member, set) {HOST_MEMBER(member, 1), TYPE_##type, RULE_FLAGS, FLAGS_##set}
#define ARRAY(type, member, n) {HOST_MEMBER(member, n), TYPE_##type, RULE_PLAIN, 0}
#define POINTER(member) {offsetof(HOST, member), 1, sizeof(void *), TYPE_ULONG, RULE_PLAIN, 0} /* stays the guest's */
#define NESTED(layout, member) {offsetof(HOST, member), 1, 1, TYPE_STRUCT, RULE_PLAIN, LAYOUT_##layout}
#define WHOLE(type, n) {0, n, sizeof(HOST) / (n), TYPE_##type, RULE_PLAIN, 0}
#define UNUSED(type, n) {0, n, 0, TYPE_##type, RULE_PLAIN, 0}
#define LAYOUT(...) {(const Field[]){__VA_ARGS__}, COUNT_OF(((const Field[]){__VA_ARGS__})), sizeof(HOST)}
/* clang-format on */

typedef struct {
    const Field *fields;
    uint16_t count, host_size;
} Layout;

/* No structure is larger, in the guest or the host. */
enum { LAYOUT_MAX_SIZE = 512 };

/* A name without a width follows the guest's long. */
typedef enum {
    LAYOUT_BYTE,
    LAYOUT_SHORT,
    LAYOUT_INT,
    LAYOUT_INT_PAIR,
    LAYOUT_LONG,  /* a long in the host too */
    LAYOUT_ULONG, /* also a pointer */
    LAYOUT_INT64,
    LAYOUT_ID16,
    LAYOUT_TIMESPEC,
    LAYOUT_TIMESPEC64,
    LAYOUT_TIMESPEC_PAIR, /* also struct itimerspec */
    LAYOUT_TIMESPEC64_PAIR,
    LAYOUT_TIMEVAL,
    LAYOUT_TIMEVAL64,
    LAYOUT_TIMEVAL_PAIR, /* also struct itimerval */
    LAYOUT_UTIMBUF,
    LAYOUT_TMS,
    LAYOUT_TIMEX,
    LAYOUT_TIMEX64,
    LAYOUT_RUSAGE,
    LAYOUT_RLIMIT,
    LAYOUT_RLIMIT64,
    LAYOUT_SCHED_ATTR,
    LAYOUT_CLONE_ARGS,
    LAYOUT_SYSINFO,
    LAYOUT_UTSNAME,
    LAYOUT_TASK_NAME,
    LAYOUT_STAT,
    LAYOUT_STAT64,
    LAYOUT_STATX,
    LAYOUT_STATFS,
    LAYOUT_STATFS64,
    LAYOUT_FLOCK,
    LAYOUT_FLOCK64,
    LAYOUT_IOVEC,
    LAYOUT_INOTIFY_EVENT,
    LAYOUT_EPOLL_EVENT,
    LAYOUT_TERMIOS,
    LAYOUT_TERMIOS2,
    LAYOUT_WINSIZE,
    LAYOUT_MSGHDR,
    LAYOUT_CMSGHDR,
    LAYOUT_IP_MREQN,
    LAYOUT_IP_PKTINFO,
    LAYOUT_IPV6_MREQ, /* also struct in6_pktinfo */
    LAYOUT_SOCKET_ERROR,
    LAYOUT_IP_ERROR,
    LAYOUT_IPV6_ERROR,
    LAYOUT_IFCONF,
    LAYOUT_IFREQ_SHORT,
    LAYOUT_IFREQ_INT,
    LAYOUT_IFREQ_ADDRESS,
    LAYOUT_IPC_PERM,
    LAYOUT_MSQID,
    LAYOUT_SEMID,
    LAYOUT_SHMID,
    LAYOUT_SEMBUF,
    LAYOUT_MQ_ATTR,
    LAYOUT_COUNT
} LayoutId;

/* The host's headers for these two clash with the C library's. */
typedef struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
    uint32_t util_min, util_max;
} SchedAttr;

typedef struct {
    uint64_t flags, pidfd, child_tid, parent_tid, exit_signal, stack, stack_size, tls, set_tid, set_tid_size, cgroup;
} CloneArgs;

const Layout *abi_layout(const LinuxAbi *abi, LayoutId id);
/* The structure's size in the guest. */
size_t layout_size(const LinuxAbi *abi, LayoutId id);
/* Both give that size, or a negated errno. The host's padding is cleared, and the guest's is left as it is. */
int layout_to_host(const LinuxAbi *abi, LayoutId id, const void *guest, void *host);
int layout_to_guest(const LinuxAbi *abi, LayoutId id, const void *host, void *guest);

/* An unsigned integer of 1, 2, 4 or 8 bytes in the guest's byte order. */
uint64_t abi_load(const LinuxAbi *abi, const void *bytes, size_t size);
void abi_store(const LinuxAbi *abi, void *bytes, size_t size, uint64_t value);

static inline uint16_t id16_to_guest(uint32_t id)
{
    return id > UINT16_MAX ? 65534 : id;
}

static inline uint32_t id16_to_host(uint16_t id)
{
    return id == UINT16_MAX ? UINT32_MAX : id;
}

/* The ABI */

enum { LINUX_ERRNO_COUNT = 134 };

struct Cpu;

struct LinuxAbi {
    const char *machine;    /* as uname says it */
    const LinuxAbi *narrow; /* the 32-bit one of a 64-bit ABI */
    uint8_t word_size;      /* of a long and a pointer */
    uint8_t int64_alignment;
    bool big_endian;          /* also: of the two registers that hold a 64-bit argument, the first has the upper half */
    uint64_t rlimit_infinity; /* in a struct rlimit */
    bool vmin_overlays_veof;  /* without ICANON, c_cc has VMIN and VTIME in place of VEOF and VEOL */

    const uint16_t *calls; /* the CallId of each number */
    unsigned call_count;
    const uint8_t *errnos; /* by the host's errno; 0 where the guest's is the same */
    /* By FlagSetId and LayoutId. An empty entry stands for the shared one, and flags with neither are the host's. */
    const FlagSet *flag_sets;
    const Layout *layouts;

    /* Where pipe returns its two ends in registers, this sets the second. */
    void (*set_second_result)(struct Cpu *cpu, uint64_t value);
};

extern const FlagSet shared_flag_sets[FLAG_SET_COUNT];
extern const Layout shared_layouts[LAYOUT_COUNT];

/* The guest's number for one of the host's errnos. */
int abi_errno(const LinuxAbi *abi, int error);
