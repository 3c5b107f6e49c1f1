/* System calls. Each is a row of calls.def, which says what its arguments are. From that row the dispatcher turns the
 * guest's arguments into the host's, makes the call, copies the results back and, for --strace, prints it all. */
#pragma once

#include "system/linux/abi.h"
#include "system/linux/process.h"

enum { SYSCALL_ARGS = 6 };

/* A result from -4095 to -1 is a negated errno of the host, or one of process.h's restart codes. */
static inline bool syscall_failed(int64_t result)
{
    return result < 0 && result >= -4095;
}

/* Runs the call with the guest's number. The caller gives the guest abi_errno of a failure. */
int64_t syscall_dispatch(Thread *thread, uint64_t number, const uint64_t raw[SYSCALL_ARGS]);

/* An argument as the host wants it. */
typedef union {
    int64_t i;
    uint64_t u;
    void *p;
} Arg;

/* `arg` has an entry for each parameter of the row, already converted. */
typedef int64_t CallHandler(Thread *thread, const Arg *arg);

/* Copies between a structure of the guest and the host's, giving 0 or a negated errno. */
int guest_read(Thread *thread, uint64_t address, LayoutId layout, void *host);
int guest_write(Thread *thread, uint64_t address, LayoutId layout, const void *host);
/* Copies a string with its terminator, giving its length, -EFAULT or -ENAMETOOLONG. */
int64_t guest_read_string(Thread *thread, uint64_t address, char *text, size_t capacity);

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
    PARAM_ID16,      /* a 16-bit user or group */
    PARAM_FD,        /* a descriptor */
    PARAM_DIRFD,     /* a descriptor or AT_FDCWD */
    PARAM_SIGNAL,    /* becomes the host's number */
    PARAM_FLAGS,     /* becomes the host's flags, or the call gives EINVAL */
    PARAM_CONSTANT,  /* takes no register: what the host's call needs beyond the guest's */
    PARAM_ADDRESS,   /* stays a guest address, so only for handlers */
    PARAM_STRING,    /* a copy */
    PARAM_PATH,      /* a copy, translated, for a call that follows a last symbolic link */
    PARAM_LINK,      /* the same for one that does not */
    PARAM_IN_BYTES,  /* the guest's own memory, which only the host's kernel may touch */
    PARAM_OUT_BYTES, /* the same; the result says how many were written */
    PARAM_IN_IOVEC,  /* an array of the host's struct iovec, over the guest's own memory */
    PARAM_OUT_IOVEC,
    PARAM_IN,        /* a structure, converted */
    PARAM_OUT,       /* converted back if the call succeeds */
    PARAM_INOUT,     /* both */
    PARAM_REMAINING, /* converted back if the call is interrupted */
    PARAM_TIMEOUT,   /* converted, and written back whatever happens */
} ParamKind;

typedef struct {
    uint8_t kind;
    int16_t detail; /* a FlagSetId, a LayoutId or the constant */
} Param;

/* What else a row says about its call. */
enum {
    PLAIN = 0,
    BLOCKS = 1 << 0,        /* a signal interrupts it, and SA_RESTART restarts it */
    SLEEPS = 1 << 1,        /* a signal interrupts it, and it is not restarted after a handler */
    NO_RETURN = 1 << 2,     /* traced before it runs, since it may never come back */
    GIVES_ADDRESS = 1 << 3, /* its result is traced in hex */
};

typedef struct {
    CallHandler *handler; /* if NULL, the arguments go to the host's call `host` */
    int16_t host;
    uint8_t traits;
    Param params[SYSCALL_ARGS];
} Call;

/* Runs a row that is not in the table: for calls such as ioctl, whose arguments depend on a command. */
int64_t syscall_run(Thread *thread, const Call *call, const uint64_t raw[SYSCALL_ARGS]);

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
