/* The signals and system calls that GDB wants to hear of. */
#include <signal.h>
#include <string.h>

#include "debugger/gdb/session.h"

enum { HOST_SIGNALS = 64, FIRST_REAL_TIME = 32, GDB_SIG33 = 45, GDB_SIG32 = 77, GDB_SIG64 = 78 };

/* The host's signals in GDB's order. SIGSTKFLT stands for SIGEMT. */
static const uint8_t classic[] = {
    0,       SIGHUP, SIGINT,  SIGQUIT, SIGILL,    SIGTRAP, SIGABRT,  SIGSTKFLT, SIGFPE,  SIGKILL, SIGBUS,
    SIGSEGV, SIGSYS, SIGPIPE, SIGALRM, SIGTERM,   SIGURG,  SIGSTOP,  SIGTSTP,   SIGCONT, SIGCHLD, SIGTTIN,
    SIGTTOU, SIGIO,  SIGXCPU, SIGXFSZ, SIGVTALRM, SIGPROF, SIGWINCH, 0,         SIGUSR1, SIGUSR2, SIGPWR,
};

int gdb_signal_from_host(int signal)
{
    if (signal < FIRST_REAL_TIME)
        return (int)((const uint8_t *)memchr(classic, signal, sizeof classic) - classic);
    return signal == FIRST_REAL_TIME ? GDB_SIG32 : signal == HOST_SIGNALS ? GDB_SIG64 : signal - 33 + GDB_SIG33;
}

int gdb_signal_to_host(uint64_t number)
{
    for (int signal = 0; signal <= HOST_SIGNALS; signal++)
        if ((uint64_t)gdb_signal_from_host(signal) == number)
            return signal;
    return -1;
}

/* A step must not end in a handler unannounced. When GDB hears of the signal, it runs the handler and steps again. */
static bool signal_counts(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Session *s = context;
    bool is_passed = s->passed_signals >> (hit->event.number - 1) & 1 && hit->thread != s->stepping;

    (void)debugger;
    return !is_passed && gdb_is_resumed(s, hit->thread);
}

void gdb_catch_signals(Session *s)
{
    debugger_add_breakpoint(
        s->debugger,
        &(Breakpoint){.kind = BREAK_SIGNAL, .number = BREAK_ANY, .condition = signal_counts, .context = s});
}

bool gdb_pass_signals(Session *s)
{
    uint64_t passed = 0;

    while (!s->request.is_bad && !request_is_done(&s->request)) {
        int signal = gdb_signal_to_host(request_number(&s->request, ""));

        passed |= signal > 0 ? 1ULL << (signal - 1) : 0;
        request_skip(&s->request, ";");
    }
    if (s->request.is_bad)
        return false;
    s->passed_signals = passed;
    return reply_add(&s->reply, "OK");
}

static bool call_counts(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Session *s = context;

    (void)debugger;
    return s->catches_call[hit->event.number & (SESSION_CALLS - 1)] && gdb_is_resumed(s, hit->thread);
}

/* Numbers may share a place in the table, since GDB passes over a call that it has not asked for. */
bool gdb_catch_calls(Session *s)
{
    bool is_on = request_number(&s->request, ""), wanted[SESSION_CALLS];

    memset(wanted, request_is_done(&s->request), sizeof wanted);
    while (request_skip(&s->request, ";"))
        wanted[request_number(&s->request, "") % SESSION_CALLS] = true;
    if (!request_is_done(&s->request))
        return false;
    memcpy(s->catches_call, wanted, sizeof wanted);
    debugger_remove_breakpoint(s->debugger, s->call_catch);
    s->call_catch = 0;
    if (is_on)
        s->call_catch = debugger_add_breakpoint(
            s->debugger,
            &(Breakpoint){.kind = BREAK_SYSTEM_CALL, .number = BREAK_ANY, .condition = call_counts, .context = s});
    return (!is_on || s->call_catch) && reply_add(&s->reply, "OK");
}
