/* What is particular to a Linux program under the debugger's core. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "debugger/debugger.h"
#include "debugger/linux/target.h"

enum { GUEST_END = 3, OWN_END = 100 };

static Debugger *debugger;

static Target *load(const char *program, char *act)
{
    static char *argv[] = {"misbehaves", NULL, NULL}, *command[] = {"tercet", "run", NULL};
    char error[PROCESS_ERROR_SIZE];
    int ends[2], kept = fcntl(GUEST_END, F_DUPFD_CLOEXEC, OWN_END + 1);

    cr_assert(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends));
    dup3(ends[0], OWN_END, O_CLOEXEC);
    dup2(ends[1], GUEST_END);
    argv[1] = act;

    Target *target = linux_target_create(
        &(ProcessOptions){.path = program, .file = -1, .argv = argv, .envp = environ, .command = command}, error);

    dup2(kept, GUEST_END);
    cr_assert(target, "%s", error);
    return target;
}

static void start(const char *program, char *act)
{
    debugger = debugger_create(load(program, act), NULL);
    cr_assert(debugger);
}

static void finish(void)
{
    debugger_destroy(debugger);
}

static uint64_t told_address(void)
{
    char text[32] = "";

    cr_assert_gt(read(OWN_END, text, sizeof text - 1), 0);
    return strtoull(text, NULL, 0);
}

static const DebuggerStop *go(Direction direction, StopReason reason)
{
    const DebuggerStop *stop = debugger_continue(debugger, direction);

    cr_assert_eq(stop->reason, reason, "it stopped for reason %d: %s", stop->reason, stop->event.text);
    return stop;
}

static void expect_exit(int status)
{
    const DebuggerStop *stop = go(FORWARD, STOPPED_END);

    cr_assert(!stop->event.is_fatal);
    cr_assert_eq(stop->event.number, status);
}

TestSuite(programs, .fini = finish, .timeout = 30);

Test(programs, a_crash_stops_before_it_kills_and_again_on_replay)
{
    start(GUESTS "/linux/misbehaves.sparc64", "crash");

    const DebuggerStop crash = *go(FORWARD, STOPPED_SIGNAL);

    cr_assert_str_eq(crash.event.name, "SIGSEGV");
    cr_assert(strstr(crash.event.text, "not mapped"), "%s", crash.event.text);
    cr_assert_eq(go(FORWARD, STOPPED_END)->event.number, SIGSEGV);
    debugger_goto(debugger, 10);
    cr_assert_eq(go(FORWARD, STOPPED_SIGNAL)->count, crash.count);
    cr_assert(go(FORWARD, STOPPED_END)->event.is_fatal);
}

Test(programs, the_past_can_be_changed_back_to_the_last_system_call)
{
    start(GUESTS "/linux/misbehaves.i386", "crash");

    uint64_t crash = go(FORWARD, STOPPED_SIGNAL)->count;
    uint32_t pointer = told_address();

    debugger_goto(debugger, 10);
    cr_assert(!debugger_write(debugger, pointer, &pointer, sizeof pointer));
    cr_assert(strstr(debugger_error(debugger), "system call"));
    debugger_goto(debugger, crash - 1000);
    cr_assert(debugger_write(debugger, pointer, &pointer, sizeof pointer));
    expect_exit((uint8_t)pointer);
    debugger_goto(debugger, 0);
    expect_exit((uint8_t)pointer);
}

static void on_alarm(int number)
{
    (void)number;
    debugger_interrupt(debugger); // NOLINT(bugprone-signal-handler): it promises to be safe here
}

static void go_for_a_while(void)
{
    ualarm(50000, 0);
    go(FORWARD, STOPPED_INTERRUPT);
    debugger_clear_interrupt(debugger);
}

static void start_and_block(void)
{
    TargetThread thread;
    char byte;

    start(GUESTS "/linux/misbehaves.sparc64", "read");
    signal(SIGALRM, on_alarm);
    while (recv(OWN_END, &byte, 1, MSG_PEEK | MSG_DONTWAIT) < 0)
        go_for_a_while();
    do
        go_for_a_while();
    while (debugger_thread_at(debugger, 0, &thread) && !thread.is_blocked);
}

Test(programs, a_change_of_register_takes_back_a_blocked_call)
{
    enum { O0 = 8 };
    const uint64_t no_file = 99;

    start_and_block();
    cr_assert_str_eq(debugger_cpu(debugger)->guest->registers[O0].name, "o0");
    cr_assert(debugger_write_register(debugger, O0, &no_file), "%s", debugger_error(debugger));
    expect_exit(1);
    debugger_goto(debugger, 0);
    expect_exit(1);
}

Test(programs, a_blocked_read_can_be_interrupted_and_lands_only_in_the_present)
{
    char byte;

    start_and_block();

    uint64_t address = told_address(), blocked = debugger_history(debugger).now;

    debugger_goto(debugger, 100);
    cr_assert_eq(write(OWN_END, "*", 1), 1);
    debugger_goto(debugger, blocked);
    cr_assert(debugger_read(debugger, address, &byte, 1) && !byte);
    debugger_add_breakpoint(debugger, &(Breakpoint){.kind = BREAK_CHANGE, .address = address, .size = 1});

    uint64_t filled = go(FORWARD, STOPPED_BREAKPOINT)->count;

    expect_exit('*');
    cr_assert_eq(go(BACKWARD, STOPPED_BREAKPOINT)->count, filled - 1);
}

Test(programs, a_signal_can_be_withheld_or_sent)
{
    start(GUESTS "/linux/misbehaves.i386", "signals");
    debugger_add_breakpoint(debugger, &(Breakpoint){.kind = BREAK_SIGNAL, .number = SIGUSR1});
    go(FORWARD, STOPPED_BREAKPOINT);
    cr_assert(debugger_set_signal(debugger, 0));
    go(FORWARD, STOPPED_BREAKPOINT);
    expect_exit(1);

    cr_assert(debugger_restart(debugger, load(GUESTS "/linux/misbehaves.i386", "signals")));
    cr_assert(debugger_set_signal(debugger, SIGTERM));
    cr_assert_eq(go(FORWARD, STOPPED_END)->event.number, SIGTERM);
}

Test(programs, a_guest_reaches_neither_our_descriptors_nor_our_directory_nor_our_life)
{
    char before[PATH_MAX], after[PATH_MAX];

    cr_assert(getcwd(before, sizeof before));
    start(GUESTS "/linux/misbehaves.i386", "wreck");
    cr_assert_eq(go(FORWARD, STOPPED_END)->event.number, SIGKILL);
    cr_assert_str_eq(getcwd(after, sizeof after), before);
    cr_assert_geq(fcntl(OWN_END, F_GETFD), 0);
    go(BACKWARD, STOPPED_HISTORY);
}

static bool is_never(Debugger *unused, const DebuggerStop *hit, void *count)
{
    (void)unused, (void)hit;
    ++*(unsigned *)count;
    return false;
}

Test(programs, children_and_new_programs_run_outside_the_debugger)
{
    unsigned writes = 0;

    start(GUESTS "/linux/misbehaves.sparc64", "children");

    uint64_t stack = UINT64_C(0x3ff00000000) - BREAK_WATCH_LIMIT / 64;

    debugger_add_breakpoint(
        debugger, &(Breakpoint){BREAK_WRITE, stack, BREAK_WATCH_LIMIT / 64, .condition = is_never, .context = &writes});
    expect_exit(5);
    cr_assert_gt(writes, 0);
    debugger_goto(debugger, 0);
    cr_assert(strstr(go(FORWARD, STOPPED_END)->event.text, "another program"));
}

Test(programs, a_replay_that_goes_astray_says_so_and_returns_to_the_present)
{
    start(GUESTS "/linux/misbehaves.i386", "spin");

    uint64_t present = go(FORWARD, STOPPED_SIGNAL)->count;

    debugger_goto(debugger, 0);
    cr_assert(strstr(go(FORWARD, STOPPED_TRAP)->event.text, "shared memory"));
    cr_assert_eq(debugger_history(debugger).now, present);
    cr_assert(debugger_set_signal(debugger, 0));
    expect_exit(6);
}

static size_t count_modules(Target *target, const char *name)
{
    TargetModule module;
    size_t count = 0;

    for (size_t i = 0; target->ops->module_at(target, i, &module); i++)
        count += strstr(module.path, name) != NULL;
    return count;
}

Test(programs, modules_come_and_go_with_the_count)
{
    TargetModule first;

    start(GUESTS "/linux/misbehaves.sparc64", NULL);

    Target *target = debugger_target(debugger);

    expect_exit(0);
    cr_assert(target->ops->module_at(target, 0, &first) && strstr(first.path, "misbehaves"));
    cr_assert_eq(count_modules(target, "libc.so"), 1);
    cr_assert_eq(count_modules(target, ""), 4);
    debugger_goto(debugger, 0);
    cr_assert_eq(count_modules(target, ""), 2);
}

Test(programs, history_stays_within_its_limit)
{
    enum { LIMIT = 1 << 20 };

    debugger = debugger_create(load(GUESTS "/linux/threads_under_signal_storm.i386", NULL),
                               &(DebuggerOptions){.history_limit = LIMIT});
    expect_exit(0);

    HistoryExtent extent = debugger_history(debugger);

    cr_assert_gt(extent.oldest, 0);
    cr_assert_lt(extent.bytes, 4 * LIMIT);
    cr_assert_eq(go(BACKWARD, STOPPED_HISTORY)->count, extent.oldest);
    expect_exit(0);
}
