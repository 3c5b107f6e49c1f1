#include "system/linux/strace.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/un.h>

#include "system/linux/signal_formats.h"

enum { SHOWN_BYTES = 32, SHOWN_STRING = 256, SHOWN_BUFFERS = 4, SHOWN_FIELDS = 4 };

static const char names[CALL_COUNT][32] = {
    "",
#define FORWARD(name, ...) #name,
#define HANDLE(name, ...) #name,
#define ABSENT(name) #name,
#include "system/linux/calls.def"
};

typedef struct {
    Thread *thread;
    const LinuxAbi *abi;
    size_t length;
    char text[4096];
} Line;

__attribute__((format(printf, 2, 3))) static void add(Line *line, const char *format, ...)
{
    size_t room = sizeof line->text - line->length, wanted;
    va_list list;

    va_start(list, format);
    wanted = vsnprintf(line->text + line->length, room, format, list);
    va_end(list);
    line->length += MIN(wanted, room - 1);
}

static void add_quoted(Line *line, const char *bytes, size_t size, size_t limit)
{
    static const char special[] = "\"\\\n\r\t", escapes[] = "\"\\nrt";

    add(line, "\"");
    for (size_t i = 0; i < MIN(size, limit); i++) {
        const char *found = memchr(special, bytes[i], sizeof special - 1);

        if (found)
            add(line, "\\%c", escapes[found - special]);
        else if (bytes[i] >= ' ' && bytes[i] <= '~')
            add(line, "%c", bytes[i]);
        else
            add(line, "\\x%02x", (uint8_t)bytes[i]);
    }
    add(line, size > limit ? "\"..." : "\"");
}

static void add_flags(Line *line, FlagSetId id, uint32_t value)
{
    const FlagSet *set = abi_flags(line->abi, id);
    uint32_t named = 0;

    for (const Flag *flag = set->flags; flag != set->flags + set->count; flag++) {
        if ((value & flag->guest_mask) == flag->guest && flag->guest_mask & ~named && flag->name[0]) {
            add(line, named ? "|%s" : "%s", flag->name);
            named |= flag->guest_mask;
        }
    }
    if (value & ~named || !named)
        add(line, named ? "|%#x" : "%#x", value & ~named);
}

static void add_signal(Line *line, int signal)
{
    const char *name = signal_name(line->thread->process, signal_to_host(line->thread->process, signal));

    if (name)
        add(line, "SIG%s", name);
    else
        add(line, "%d", signal);
}

/* Those that return bool add nothing if they fail, and then the address is shown. */

static bool add_string(Line *line, uint64_t address)
{
    char text[SHOWN_STRING + 1];
    int64_t length = guest_read_string(line->thread, address, text, sizeof text);

    if (length != -EFAULT)
        add_quoted(line, text, length < 0 ? sizeof text : (size_t)length, SHOWN_STRING);
    return length != -EFAULT;
}

static bool add_bytes(Line *line, uint64_t address, uint64_t size)
{
    char bytes[SHOWN_BYTES];

    if (guest_read_bytes(line->thread, address, bytes, MIN(size, sizeof bytes)))
        return false;
    add_quoted(line, bytes, size, sizeof bytes);
    return true;
}

static bool add_buffers(Line *line, uint64_t address, uint64_t count, uint64_t total)
{
    struct iovec buffers[SHOWN_BUFFERS];

    if (guest_read_array(line->thread, address, LAYOUT_IOVEC, buffers, MIN(count, SHOWN_BUFFERS)))
        return false;
    add(line, "[");
    for (size_t i = 0; i < MIN(count, SHOWN_BUFFERS); i++) {
        uint64_t size = MIN(buffers[i].iov_len, total);

        add(line, "%s", i ? ", " : "");
        if (!add_bytes(line, (uintptr_t)buffers[i].iov_base, size))
            add(line, "%#" PRIxPTR, (uintptr_t)buffers[i].iov_base);
        total -= size;
    }
    add(line, count > SHOWN_BUFFERS ? ", ...]" : "]");
    return true;
}

static bool add_sockaddr(Line *line, uint64_t address, int64_t size)
{
    union {
        struct sockaddr_storage any;
        struct sockaddr_un local;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } name;
    char text[INET6_ADDRSTRLEN];
    const char *path = name.local.sun_path;

    if (guest_read_sockaddr(line->thread, address, size, &name.any))
        return false;
    if (name.any.ss_family == AF_UNIX)
        add_quoted(line, path, 1 + strnlen(path + 1, sizeof name.local.sun_path - 1), SHOWN_STRING);
    else if (name.any.ss_family == AF_INET)
        add(line, "%s:%u", inet_ntop(AF_INET, &name.v4.sin_addr, text, sizeof text), ntohs(name.v4.sin_port));
    else if (name.any.ss_family == AF_INET6)
        add(line, "[%s]:%u", inet_ntop(AF_INET6, &name.v6.sin6_addr, text, sizeof text), ntohs(name.v6.sin6_port));
    else
        return false;
    return true;
}

/* Shows a structure of a few numbers. */
static bool add_structure(Line *line, uint64_t address, LayoutId id)
{
    const Layout *layout = abi_layout(line->abi, id);
    char host[LAYOUT_MAX_SIZE];

    for (size_t i = 0; i < layout->count; i++) {
        const Field *field = &layout->fields[i];

        if (i >= SHOWN_FIELDS || field->count != 1 || field->type == TYPE_STRUCT || !field->host_size)
            return false;
    }
    if (guest_read(line->thread, address, id, host))
        return false;
    for (size_t i = 0; i < layout->count; i++) {
        int64_t value = 0;

        memcpy(&value, host + layout->fields[i].host_offset, layout->fields[i].host_size);
        add(line, i ? ", %" PRId64 : "{%" PRId64, value);
    }
    add(line, "}");
    return true;
}

static bool add_target(Line *line, Param param, uint64_t address, uint64_t length, const int64_t *result)
{
    bool succeeded = result && !syscall_failed(*result);

    switch (param.kind) {
    case PARAM_STRING:
    case PARAM_PATH:
    case PARAM_LINK: return add_string(line, address);
    case PARAM_IN_BYTES: return add_bytes(line, address, length);
    case PARAM_OUT_BYTES: return succeeded && add_bytes(line, address, MIN(length, (uint64_t)*result));
    case PARAM_IN_IOVEC: return add_buffers(line, address, length, UINT64_MAX);
    case PARAM_OUT_IOVEC: return succeeded && add_buffers(line, address, length, *result);
    case PARAM_SOCKADDR: return add_sockaddr(line, address, (int64_t)length);
    case PARAM_OUT: return succeeded && add_structure(line, address, param.detail);
    case PARAM_IN:
    case PARAM_INOUT:
    case PARAM_TIMEOUT: return add_structure(line, address, param.detail);
    default: return false;
    }
}

static void add_param(Line *line, Param param, Arg value, uint64_t length, const int64_t *result)
{
    if (param.kind >= PARAM_ADDRESS && !value.u)
        add(line, "NULL");
    else if (param.kind >= PARAM_ADDRESS && add_target(line, param, value.u, length, result))
        return;
    else if (param.kind >= PARAM_ADDRESS || param.kind == PARAM_HEX)
        add(line, "%#" PRIx64, value.u);
    else if (param.kind == PARAM_MODE)
        add(line, "%#" PRIo64, value.u);
    else if (param.kind == PARAM_DIRFD && value.i == AT_FDCWD)
        add(line, "AT_FDCWD");
    else if (param.kind == PARAM_SIGNAL)
        add_signal(line, (int)value.i);
    else if (param.kind == PARAM_FLAGS || param.kind == PARAM_COMMAND)
        add_flags(line, param.detail, value.u);
    else
        add(line, "%" PRId64, value.i);
}

static void add_result(Line *line, const Call *call, const int64_t *result)
{
    int error = result && syscall_failed(*result) ? (int)-*result : 0;

    if (!result || error == EJUSTRETURN)
        add(line, "?");
    else if (error >= ERESTARTSYS && error <= ERESTARTNOHAND)
        add(line, "? (interrupted by a signal)");
    else if (strerrorname_np(error) && error)
        add(line, "-1 %s (%s)", strerrorname_np(error), strerrordesc_np(error));
    else
        add(line, call->traits & GIVES_ADDRESS ? "%#" PRIx64 : "%" PRId64, *result);
}

void strace_call(Thread *thread, const TracedCall *traced, const int64_t *result)
{
    Line line = {.thread = thread, .abi = thread->process->abi};
    const char *separator = "";

    if (traced->id == CALL_UNKNOWN)
        add(&line, "%d syscall_%" PRIu64 "(", thread->tid, traced->number);
    else
        add(&line, "%d %s(", thread->tid, names[traced->id]);
    for (int i = 0; i < SYSCALL_ARGS; i++) {
        Param param = traced->call->params[i];

        if (param.kind == PARAM_NONE || param.kind == PARAM_CONSTANT)
            continue;
        add(&line, "%s", separator);
        add_param(&line, param, traced->values[i], i + 1 < SYSCALL_ARGS ? traced->values[i + 1].u : 0, result);
        separator = ", ";
    }
    add(&line, ") = ");
    add_result(&line, traced->call, result);
    thread->process->options.strace(thread, line.text);
}

const char *strace_call_name(const LinuxAbi *abi, uint64_t number)
{
    return number < abi->call_count && abi->calls[number] ? names[abi->calls[number]] : NULL;
}
