/* The dispatcher, which runs a call from its row.
 *
 * The host's processor mispredicts every return to a frame that is older than its last system call. So the way from a
 * trap to the host's call is made of inlined functions and tail calls. */
#include "system/linux/syscall.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "system/linux/arch.h"
#include "system/linux/paths.h"
#include "system/linux/signals.h"
#include "system/linux/strace.h"

#include "system/linux/params.h"

static int64_t absent(Thread *thread, const Arg *arg)
{
    (void)thread, (void)arg;
    return -ENOSYS;
}

#define UNKNOWN_CALL HANDLED(absent, PLAIN, HEX, HEX, HEX, HEX, HEX, HEX)

static const Call calls[CALL_COUNT] = {
    UNKNOWN_CALL,
#define FORWARD(name, host, traits, ...) {NULL, SYS_##host, traits, {__VA_ARGS__}},
#define HANDLE(name, ...) HANDLED(__VA_ARGS__),
#define ABSENT(name) UNKNOWN_CALL,
#include "system/linux/calls.def"
};

/* A call in progress. */
typedef struct {
    Thread *thread;
    const Param *params;
    Arg values[SYSCALL_ARGS]; /* the guest's */
    Arg args[SYSCALL_ARGS];   /* the host's */
    size_t used;
    /* For the copies. Only the part in use is ever touched. */
    _Alignas(uint64_t) char space[IOV_MAX * sizeof(struct iovec) + PATH_MAX];
} Frame;

/* How many bits of its register a parameter has, if not as many as a long, and whether it has a sign. */
static const struct {
    uint8_t bits;
    bool is_signed;
} widths[PARAM_KIND_COUNT] = {
    [PARAM_INT] = {32, true},   [PARAM_FD] = {32, true},    [PARAM_DIRFD] = {32, true},  [PARAM_SIGNAL] = {32, true},
    [PARAM_UINT] = {32, false}, [PARAM_MODE] = {32, false}, [PARAM_FLAGS] = {32, false}, [PARAM_COMMAND] = {32, false},
    [PARAM_ID16] = {16, false}, [PARAM_LONG] = {0, true},
};

/* Sorts a call's registers into one number for each parameter, which is still the guest's, and counts them. */
ALWAYS_INLINE int sort_values(const LinuxAbi *abi, const Call *call, const uint64_t raw[SYSCALL_ARGS],
                              Arg values[SYSCALL_ARGS])
{
    int count = 0;

    memset(values, 0, SYSCALL_ARGS * sizeof *values);
    for (; count < SYSCALL_ARGS && call->params[count].kind != PARAM_NONE; count++) {
        ParamKind kind = call->params[count].kind;
        unsigned bits = widths[kind].bits ?: 8 * abi->word_size;
        uint64_t value = kind == PARAM_CONSTANT ? (uint64_t)call->params[count].detail : *raw++;

        if (kind != PARAM_CONSTANT)
            value = widths[kind].is_signed ? sign_extend(value, bits) : value & low_mask(bits);
        if (kind == PARAM_INT64 && bits == 32)
            value = abi->big_endian ? value << 32 | (uint32_t)*raw++ : value | *raw++ << 32;
        if (kind == PARAM_OFFSET) {
            value |= bits == 32 ? *raw << 32 : 0;
            raw++;
        }
        values[count].u = value;
    }
    return count;
}

static void *reserve(Frame *frame, size_t size)
{
    void *copy = frame->space + frame->used;

    frame->used += (size + 7) & ~(size_t)7;
    assert(frame->used <= sizeof frame->space);
    return copy;
}

static bool follows_link(const Frame *frame, ParamKind kind)
{
    for (int i = 0; i < SYSCALL_ARGS; i++) {
        if (frame->params[i].kind == PARAM_FLAGS && frame->params[i].detail == FLAGS_AT)
            return kind == PARAM_PATH ? !(frame->values[i].u & AT_SYMLINK_NOFOLLOW)
                                      : frame->values[i].u & AT_SYMLINK_FOLLOW;
    }
    return kind == PARAM_PATH;
}

static int fetch_string(Frame *frame, ParamKind kind, uint64_t address, char *text)
{
    int64_t length = guest_read_string(frame->thread, address, text, PATH_MAX);

    if (length < 0)
        return (int)length;
    if (kind != PARAM_STRING)
        process_host_path(frame->thread->process, text, follows_link(frame, kind));
    return 0;
}

/* The time that remains is negative until the host's kernel stores one. */
enum { UNWRITTEN = -1 };

static int fetch_pointer(Frame *frame, int index)
{
    Thread *thread = frame->thread;
    Param param = frame->params[index];
    uint64_t address = frame->values[index].u, length = index + 1 < SYSCALL_ARGS ? frame->values[index + 1].u : 0;
    void **copy = &frame->args[index].p;

    switch (param.kind) {
    case PARAM_STRING:
    case PARAM_PATH:
    case PARAM_LINK: return fetch_string(frame, param.kind, address, *copy = reserve(frame, PATH_MAX));
    case PARAM_IN_BYTES: *copy = guest_buffer(thread, address, length, MEMORY_READ); return 0;
    case PARAM_OUT_BYTES: *copy = guest_buffer(thread, address, length, MEMORY_WRITE); return 0;
    case PARAM_IN_IOVEC:
    case PARAM_OUT_IOVEC:
        *copy = reserve(frame, IOV_MAX * sizeof(struct iovec));
        return guest_read_iovec(thread, address, length, param.kind == PARAM_IN_IOVEC ? MEMORY_READ : MEMORY_WRITE,
                                *copy);
    case PARAM_SOCKADDR:
        *copy = reserve(frame, sizeof(struct sockaddr_storage));
        return guest_read_sockaddr(thread, address, (int64_t)length, *copy);
    case PARAM_OUT:
    case PARAM_REMAINING:
        length = abi_layout(thread->process->abi, param.detail)->host_size;
        *copy = memset(reserve(frame, length), param.kind == PARAM_OUT ? 0 : UNWRITTEN, length);
        return 0;
    default: return guest_read(thread, address, param.detail, *copy = reserve(frame, LAYOUT_MAX_SIZE));
    }
}

ALWAYS_INLINE int fetch(Frame *frame, int index)
{
    const Process *process = frame->thread->process;
    Param param = frame->params[index];
    Arg value = frame->values[index], *arg = &frame->args[index];
    uint32_t flags;

    *arg = value;
    switch (param.kind) {
    case PARAM_ID16: arg->u = id16_to_host(value.u); return 0;
    case PARAM_FD:
    case PARAM_DIRFD: arg->i = guest_file(frame->thread, (int)value.i); return 0;
    case PARAM_SIGNAL: arg->i = signal_to_host(process, (int)value.i); return 0;
    case PARAM_FLAGS:
        if (!flags_to_host(process->abi, param.detail, value.u, &flags))
            return -EINVAL;
        arg->i = (int32_t)flags;
        return 0;
    default: return param.kind > PARAM_ADDRESS && value.u ? fetch_pointer(frame, index) : 0;
    }
}

/* Copies a structure back, and gives the call's result after that. */
static int64_t deliver(Frame *frame, int index, int64_t result)
{
    Param param = frame->params[index];
    const int64_t *copy = frame->args[index].p;
    bool wanted;
    int error;

    switch (param.kind) {
    case PARAM_OUT:
    case PARAM_INOUT: wanted = !syscall_failed(result); break;
    case PARAM_REMAINING: wanted = syscall_failed(result) && *copy != UNWRITTEN; break;
    case PARAM_TIMEOUT: wanted = true; break;
    case PARAM_OUT_BYTES:
        if (result > 0 && index + 1 < SYSCALL_ARGS)
            guest_buffer_filled(frame->thread, copy, MIN((uint64_t)result, frame->values[index + 1].u));
        return result;
    default: return result;
    }
    error = wanted ? guest_write(frame->thread, frame->values[index].u, param.detail, copy) : 0;
    return error && param.kind != PARAM_TIMEOUT ? error : result;
}

ALWAYS_INLINE int64_t perform(Thread *thread, const Call *call, const Arg *arg)
{
    if (call->handler)
        return call->handler(thread, arg);
    if (call->traits & BLOCKS)
        return syscall_blocking(thread, call->host, arg);
    return host_result(syscall(call->host, arg[0].i, arg[1].i, arg[2].i, arg[3].i, arg[4].i, arg[5].i));
}

ALWAYS_INLINE int64_t run_inline(Thread *thread, const Call *call, const uint64_t raw[SYSCALL_ARGS])
{
    Frame frame;
    int count = sort_values(thread->process->abi, call, raw, frame.values);

    frame.thread = thread;
    frame.params = call->params;
    frame.used = 0;
    memset(frame.args, 0, sizeof frame.args);
    for (int i = 0; i < count; i++) {
        int error = fetch(&frame, i);

        if (error)
            return error;
    }

    int64_t result = perform(thread, call, frame.args);

    for (int i = 0; i < count; i++)
        if (call->params[i].kind >= PARAM_OUT_BYTES && frame.args[i].p)
            result = deliver(&frame, i, result);
    return call->traits & GIVES_ID16 ? id16_to_guest(result) : result;
}

static int64_t run(Thread *thread, const Call *call, const uint64_t raw[SYSCALL_ARGS])
{
    return run_inline(thread, call, raw);
}

int64_t syscall_run_command(Thread *thread, const Command *table, size_t count, uint32_t command, int refusal,
                            const uint64_t raw[SYSCALL_ARGS])
{
    for (size_t i = 0; i < count; i++) {
        if (table[i].command == command)
            return run(thread, &table[i].call, raw);
    }
    return -refusal;
}

static int64_t run_traced(Thread *thread, CallId id, uint64_t number, const uint64_t raw[SYSCALL_ARGS])
{
    const Call *call = &calls[id];
    TracedCall traced = {.id = id, .number = number, .call = call};
    int64_t result;

    sort_values(thread->process->abi, call, raw, traced.values);
    if (call->traits & NO_RETURN)
        strace_call(thread, &traced, NULL);
    result = run(thread, call, raw);
    /* One that stands for another has been traced as that, unless it failed. */
    if (call->traits & MULTIPLEXES ? syscall_failed(result) : result != -EJUSTRETURN || !(call->traits & NO_RETURN))
        strace_call(thread, &traced, &result);
    return result;
}

int64_t syscall_run_id(Thread *thread, CallId id, const uint64_t raw[SYSCALL_ARGS])
{
    return thread->process->options.strace ? run_traced(thread, id, 0, raw) : run(thread, &calls[id], raw);
}

static void finish(Thread *thread, int64_t result)
{
    /* A handler that interrupts a call runs under the call's temporary mask. */
    if (thread->has_saved_mask && result != -EINTR && result != -ERESTARTSYS && result != -ERESTARTNOHAND)
        signal_restore_mask(thread);
    if (result == -ERESTARTSYS || result == -ERESTARTNOINTR || result == -ERESTARTNOHAND)
        thread->restart = (int)-result;
    else if (result != -EJUSTRETURN)
        thread->process->arch->finish_call(thread->cpu, result);
    if (thread->restart || thread->has_saved_mask)
        thread->attention = true;
}

void syscall_serve(Thread *thread)
{
    const Process *process = thread->process;
    CallRequest request;

    process->arch->read_call(thread->cpu, &request);
    memory_unpad(process->memory);

    CallId id = request.number < process->abi->call_count ? process->abi->calls[request.number] : CALL_UNKNOWN;

    finish(thread, process->options.strace ? run_traced(thread, id, request.number, request.arguments)
                                           : run_inline(thread, &calls[id], request.arguments));
}
