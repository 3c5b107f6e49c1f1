/* A session, and which packet goes where. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "debugger/gdb/session.h"
#include "decode/basics.h"

Symbols *gdb_current_symbols(Session *s)
{
    if (!s->symbols) {
        s->symbols = symbols_create(s->guest);
        symbols_fix(s->symbols, s->target->image);
    }
    symbols_refresh(s->symbols, debugger_cpu(s->debugger)->memory);
    return s->symbols;
}

static bool agree_features(Session *s)
{
    const TargetOps *ops = s->target->ops;

    s->is_multiprocess = strstr(s->request.at, "multiprocess+");
    s->knows_swbreak = strstr(s->request.at, "swbreak+");
    s->knows_hwbreak = strstr(s->request.at, "hwbreak+");
    return reply_add(
        &s->reply,
        "PacketSize=%x;QStartNoAckMode+;multiprocess+;swbreak+;hwbreak+;vContSupported+;QPassSignals+;"
        "ConditionalBreakpoints+;ReverseStep+;ReverseContinue+;qXfer:features:read+;qXfer:threads:read+%s%s",
        PACKET_SIZE, ops->module_at ? ";qXfer:exec-file:read+" : "",
        ops->auxiliary_vector ? ";qXfer:auxv:read+;qXfer:libraries-svr4:read+;QCatchSyscalls+" : "");
}

static bool stop_acknowledging(Session *s)
{
    s->link.acknowledges = false;
    return reply_add(&s->reply, "OK");
}

static bool end_session(Session *s, GdbOutcome outcome)
{
    if (request_skip(&s->request, ";"))
        request_number(&s->request, "");
    if (!request_is_done(&s->request))
        return false;
    s->is_over = true;
    s->outcome = outcome;
    return reply_add(&s->reply, "OK");
}

static bool detach(Session *s)
{
    return end_session(s, GDB_DETACHED);
}

static bool kill_program(Session *s)
{
    return end_session(s, GDB_KILLED);
}

typedef struct {
    const char *name;
    Handler *handler;
    const char *answer; /* if there is no handler */
} Packet;

static const Packet packets[] = {
    {"?", gdb_report_stop, NULL},
    {"g", gdb_read_registers, NULL},
    {"G", gdb_write_registers, NULL},
    {"p", gdb_read_one_register, NULL},
    {"P", gdb_write_one_register, NULL},
    {"m", gdb_read_memory, NULL},
    {"M", gdb_write_memory_hex, NULL},
    {"X", gdb_write_memory_binary, NULL},
    {"Z", gdb_insert_point, NULL},
    {"z", gdb_remove_point, NULL},
    {"c", gdb_move_forward, NULL},
    {"C", gdb_move_forward, NULL},
    {"s", gdb_move_forward, NULL},
    {"S", gdb_move_forward, NULL},
    {"bc", gdb_move_backward, NULL},
    {"bs", gdb_move_backward, NULL},
    {"vCont?", NULL, "vCont;c;C;s;S;r"},
    {"vCont", gdb_resume_actions, NULL},
    {"Hg", gdb_select_thread, NULL},
    {"Hc", gdb_select_stepped_thread, NULL},
    {"T", gdb_is_thread_alive, NULL},
    {"qC", gdb_current_thread, NULL},
    {"qfThreadInfo", gdb_list_threads, NULL},
    {"qsThreadInfo", NULL, "l"},
    {"qAttached", NULL, "0"}, /* so GDB kills the program when it quits */
    {"qSupported", agree_features, NULL},
    {"QStartNoAckMode", stop_acknowledging, NULL},
    {"QPassSignals:", gdb_pass_signals, NULL},
    {"QCatchSyscalls:", gdb_catch_calls, NULL},
    {"qXfer:", gdb_transfer, NULL},
    {"qGetTLSAddr:", gdb_find_thread_local, NULL},
    {"vFile:", gdb_host_io, NULL},
    {"qRcmd,", gdb_monitor, NULL},
    {"D", detach, NULL},
    {"k", kill_program, NULL},
    {"vKill", kill_program, NULL},
};

/* A name that starts with q, Q or v is a word, which no letter may follow. Punctuation in the table ends it too. */
static bool is_named(Request *request, const char *name)
{
    Request rest = *request;

    if (!request_skip(&rest, name) ||
        (strchr("qQv", *name) && isalpha((uint8_t)rest.at[-1]) && isalpha((uint8_t)*rest.at)))
        return false;
    *request = rest;
    return true;
}

/* The answer to an unknown packet is empty. */
static bool answer(Session *s)
{
    for (const Packet *packet = packets; packet < packets + COUNT_OF(packets); packet++)
        if (is_named(&s->request, packet->name))
            return packet->handler ? packet->handler(s) : reply_add(&s->reply, "%s", packet->answer);
    return !s->request.is_bad;
}

static void begin(Session *s, Debugger *debugger, int connection)
{
    TargetThread first;

    s->debugger = debugger;
    s->target = debugger_target(debugger);
    s->guest = s->target->guest;
    s->pid = debugger_thread_at(debugger, 0, &first) && first.system_id ? first.system_id : 1;
    s->stopped_thread = debugger_thread(debugger);
    s->link.file = connection;
    s->link.acknowledges = true;
    s->outcome = GDB_DROPPED;
    layout_build(&s->layout, debugger_cpu(debugger));
    gdb_catch_signals(s);
}

static void finish(Session *s)
{
    gdb_prune_points(s, true);
    for (const Breakpoint *left; (left = debugger_breakpoint_at(s->debugger, 0));)
        debugger_remove_breakpoint(s->debugger, left->id);
    gdb_close_files(s);
    if (s->symbols)
        symbols_destroy(s->symbols);
    free(s);
}

GdbOutcome gdb_serve(Debugger *debugger, int connection, TargetEvent *event)
{
    Session *s = calloc(1, sizeof *s);

    if (!s)
        return GDB_DROPPED;
    begin(s, debugger, connection);
    while (!s->is_over && link_receive(&s->link, &s->request)) {
        if (!answer(s)) {
            s->reply.length = 0;
            reply_add(&s->reply, "E01");
        }
        link_send(&s->link, &s->reply);
        debugger_show(debugger);
    }

    GdbOutcome outcome = s->outcome;

    *event = s->ending;
    finish(s);
    return outcome;
}
