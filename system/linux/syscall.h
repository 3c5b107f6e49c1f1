/* System calls. Each is a row of calls.def, which says what its arguments are. From that row the dispatcher turns the
 * guest's arguments into the host's, makes the call, copies the results back and, for --strace, prints it all. */
#pragma once

#include <errno.h>

#include "system/linux/arguments.h"

enum { SYSCALL_ARGS = 6 };

/* A result from -4095 to -1 is a negated errno of the host, or one of process.h's restart codes. */
static inline bool syscall_failed(int64_t result)
{
    return result < 0 && result >= -4095;
}

/* What a function of the C library returned, in that form. */
static inline int64_t host_result(int64_t result)
{
    return result == -1 ? -errno : result;
}

/* Makes the call that the processor stands before, and gives it the result or leaves it to make the call again. */
void syscall_serve(Thread *thread);

/* An argument as the host wants it. */
typedef union {
    int64_t i;
    uint64_t u;
    void *p;
} Arg;

/* `arg` has an entry for each parameter of the row, already converted. */
typedef int64_t CallHandler(Thread *thread, const Arg *arg);

/* The kinds of parameter. A null pointer stays null, and a length or count is the parameter after its buffer. */
typedef enum {
    PARAM_NONE,
    PARAM_INT,       /* 32 bits */
    PARAM_UINT,      /* 32 bits */
    PARAM_HEX,       /* an unsigned long that is best read in hex: flags on which all ABIs agree */
    PARAM_MODE,      /* permissions */
    PARAM_LONG,      /* the guest's long, sign-extended */
    PARAM_SIZE,      /* the guest's unsigned long */
    PARAM_INT64,     /* takes two registers on a 32-bit guest */
    PARAM_OFFSET,    /* 64 bits in two registers, the low half first; a 64-bit guest ignores the second */
    PARAM_ID16,      /* a 16-bit user or group */
    PARAM_FD,        /* a descriptor */
    PARAM_DIRFD,     /* a descriptor or AT_FDCWD */
    PARAM_SIGNAL,    /* becomes the host's number */
    PARAM_FLAGS,     /* becomes the host's flags, or the call gives EINVAL */
    PARAM_COMMAND,   /* traced by its name in a flag set, but stays the guest's */
    PARAM_CONSTANT,  /* takes no register: what the host's call needs beyond the guest's */
    PARAM_ADDRESS,   /* stays a guest address, so only for handlers; the pointers below are converted */
    PARAM_STRING,    /* a copy, with room for PATH_MAX bytes */
    PARAM_PATH,      /* a copy, translated, for a call that follows a last symbolic link */
    PARAM_LINK,      /* the same for one that does not; a FLAGS(AT) of the row can turn either into the other */
    PARAM_IN_BYTES,  /* the guest's own memory, which only the host's kernel may touch */
    PARAM_OUT_BYTES, /* the same; the result says how many were written */
    PARAM_IN_IOVEC,  /* an array of the host's struct iovec, over the guest's own memory */
    PARAM_OUT_IOVEC,
    PARAM_SOCKADDR,  /* a socket's address, converted */
    PARAM_IN,        /* a structure, converted */
    PARAM_OUT,       /* converted back if the call succeeds */
    PARAM_INOUT,     /* both */
    PARAM_REMAINING, /* converted back if the call is interrupted */
    PARAM_TIMEOUT,   /* converted, and written back whatever happens */
    PARAM_KIND_COUNT
} ParamKind;

typedef struct {
    uint8_t kind;
    int16_t detail; /* a FlagSetId, a LayoutId or the constant */
} Param;

/* What else a row says about its call. */
enum {
    PLAIN = 0,
    BLOCKS = 1 << 0,        /* the host's call may wait, so a signal interrupts it */
    NO_RETURN = 1 << 1,     /* traced before it runs, since it may never come back */
    GIVES_ADDRESS = 1 << 2, /* its result is traced in hex */
    GIVES_ID16 = 1 << 3,    /* its result is a user or group, for a guest that has 16 bits for it */
    MULTIPLEXES = 1 << 4,   /* it stands for other calls */
};

typedef struct {
    CallHandler *handler; /* if NULL, the arguments go to the host's call `host` */
    int16_t host;
    uint8_t traits;
    Param params[SYSCALL_ARGS];
} Call;

/* Makes one of the host's calls that may wait. */
static inline int64_t syscall_blocking(Thread *thread, long host, const Arg arg[SYSCALL_ARGS])
{
    return thread_blocking_call(thread, host, (const long *)arg);
}

/* For calls such as ioctl, whose arguments depend on a command, and which therefore have a table of their own. */
typedef struct {
    uint32_t command;
    Call call;
} Command;

/* Runs the row for `command`, or gives `-refusal` if there is none. */
int64_t syscall_run_command(Thread *thread, const Command *table, size_t count, uint32_t command, int refusal,
                            const uint64_t raw[SYSCALL_ARGS]);

typedef enum {
    CALL_UNKNOWN,
#define FORWARD(name, ...) CALL_##name,
#define HANDLE(name, ...) CALL_##name,
#define ABSENT(name) CALL_##name,
#include "system/linux/calls.def"
    CALL_COUNT
} CallId;

/* Runs a row of the table: for socketcall and ipc, which stand for other calls. */
int64_t syscall_run_id(Thread *thread, CallId id, const uint64_t raw[SYSCALL_ARGS]);

/* The table declares the handlers. */
#define FORWARD(...)
#define HANDLE(name, handler, ...) CallHandler handler;
#define ABSENT(name)
#include "system/linux/calls.def"
