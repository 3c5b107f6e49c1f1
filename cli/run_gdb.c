/* tercet run --gdb: serves GDB until the guest has ended. */
#include <unistd.h>

#include "cli/cli.h"
#include "cli/run.h"
#include "debugger/gdb/listener.h"
#include "debugger/gdb/server.h"
#include "system/linux/signals.h"
#include "verify/support.h"

static Listener listener = {.file = -1};

/* It leaves no socket behind. */
static void die(int signal)
{
    listener_close(&listener);
    host_signals_die(signal);
}

static GdbOutcome serve(Debugger *debugger, TargetEvent *ending)
{
    GdbOutcome outcome = GDB_DROPPED;

    for (const char *news = ""; outcome == GDB_DROPPED;
         news = "the connection has ended, and the guest stays stopped; ") {
        cli_error("%swaiting for GDB: target remote %s", news, listener.name);

        int connection = listener_accept(&listener);

        if (connection < 0) {
            cli_error("--gdb: %m");
            die(SIGKILL);
        }
        outcome = gdb_serve(debugger, connection, ending);
        if (outcome != GDB_DROPPED)
            listener_close(&listener);
        close(connection);
    }
    return outcome;
}

static TargetEvent run_on(Debugger *debugger, const char *path)
{
    const DebuggerStop *stop;

    while ((stop = debugger_continue(debugger, FORWARD))->reason != STOPPED_END) {
        if (stop->reason == STOPPED_SIGNAL && signal_is_crash(stop->event.number))
            cli_error("%s died of %s%s%s", path, stop->event.name, *stop->event.text ? ": " : "", stop->event.text);
        if (stop->reason == STOPPED_TRAP || stop->reason == STOPPED_ERROR)
            run_fail("%s: %s", path, stop->reason == STOPPED_TRAP ? stop->event.text : debugger_error(debugger));
    }
    return stop->event;
}

int run_gdb(const char *where, Target *target, const char *path)
{
    char error[PROCESS_ERROR_SIZE];
    TargetEvent ending;
    Debugger *debugger = run_allocated(debugger_create(target, &(DebuggerOptions){.on_notice = cli_notify}));

    catch_signals((int[]){SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, 0}, die, 0);
    if (!listener_open(&listener, where, error))
        run_fail("--gdb %s: %s", where, error);

    GdbOutcome outcome = serve(debugger, &ending);

    if (outcome == GDB_DETACHED)
        ending = run_on(debugger, path);
    debugger_destroy(debugger);
    if (outcome == GDB_KILLED || ending.is_fatal)
        host_signals_die(outcome == GDB_KILLED ? SIGKILL : ending.number);
    return ending.number;
}
