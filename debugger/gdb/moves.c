/* Running the guest, and telling GDB why it has stopped. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "debugger/gdb/session.h"

typedef struct {
    Direction direction;
    unsigned thread; /* the one that steps, or 0 */
    bool steps;
    uint64_t start, end; /* steps go on while the pc is in this range */
    int signal;
    unsigned signalled; /* the thread that gets it, or 0 for the selected one */
    unsigned only_thread;
} Move;

void gdb_send_output(Session *s, const char *text, size_t length)
{
    for (size_t piece; length; text += piece, length -= piece) {
        piece = MIN(length, (size_t)PACKET_DATA / 32);
        reply_add(&s->reply, "O");
        reply_hex(&s->reply, text, piece);
        link_send(&s->link, &s->reply);
    }
}

static void say(Session *s, const char *text)
{
    char line[2 * GUEST_TEXT_SIZE];

    snprintf(line, sizeof line, "tercet: %s\n", text);
    gdb_send_output(s, line, strlen(line));
}

static void add_ending(Session *s, const TargetEvent *event)
{
    reply_add(&s->reply, "%c%02x", event->is_fatal ? 'X' : 'W',
              event->is_fatal ? gdb_signal_from_host(event->number) : event->number);
    if (s->is_multiprocess)
        reply_add(&s->reply, ";process:%" PRIx64, s->pid);
    s->is_over = true;
    s->outcome = GDB_ENDED;
    s->ending = *event;
}

static bool is_signal(const DebuggerStop *stop)
{
    return stop->reason == STOPPED_SIGNAL ||
           (stop->reason == STOPPED_BREAKPOINT && stop->breakpoint.kind == BREAK_SIGNAL);
}

static int signal_of(const DebuggerStop *stop)
{
    if (is_signal(stop))
        return stop->event.number;
    if (stop->reason == STOPPED_TRAP || stop->reason == STOPPED_ERROR)
        return 0;
    return stop->reason == STOPPED_INTERRUPT ? SIGINT : SIGTRAP;
}

static void add_stop(Session *s, const DebuggerStop *stop)
{
    reply_add(&s->reply, "T%02x", gdb_signal_from_host(signal_of(stop)));
    if (stop->reason == STOPPED_HISTORY)
        reply_add(&s->reply, "replaylog:begin;");
    else if (stop->reason == STOPPED_BREAKPOINT && stop->breakpoint.kind == BREAK_SYSTEM_CALL)
        reply_add(&s->reply, "syscall_%s:%x;", stop->event.kind == TARGET_SYSTEM_CALL ? "entry" : "return",
                  (unsigned)stop->event.number);
    else if (stop->reason == STOPPED_BREAKPOINT && !is_signal(stop))
        gdb_add_point(s, stop);
    reply_add(&s->reply, "thread:");
    gdb_add_thread(s, debugger_thread(s->debugger));
    reply_add(&s->reply, ";");
    snprintf(s->last_stop, sizeof s->last_stop, "%.*s", (int)s->reply.length, s->reply.text);
    s->signal = is_signal(stop) ? stop->event.number : 0;
    s->signal_count = stop->count;
    s->stopped_thread = debugger_thread(s->debugger);
    s->has_jumped = false;
}

bool gdb_report_stop(Session *s)
{
    if (*s->last_stop)
        return reply_add(&s->reply, "%s", s->last_stop);
    add_stop(s, &(DebuggerStop){.reason = STOPPED_DONE});
    return true;
}

/* The signal that a stop has announced comes next, unless GDB names another or none. The past cannot be changed, so
 * there it comes anyway. GDB still names it after `monitor` has moved away, and then it comes in its own time. */
static void choose_signal(Session *s, const Move *move)
{
    HistoryExtent history = debugger_history(s->debugger);
    unsigned selected = debugger_thread(s->debugger), thread = move->signalled ?: selected;
    bool is_pending = s->signal && s->signal_count == history.now && gdb_is_resumed(s, s->stopped_thread);

    if (s->signal && move->signal == s->signal && (!move->signalled || thread == s->stopped_thread))
        return;
    if (is_pending && history.now == history.frontier && debugger_select_thread(s->debugger, s->stopped_thread))
        debugger_set_signal(s->debugger, 0);
    if (move->signal && debugger_select_thread(s->debugger, thread) && !debugger_set_signal(s->debugger, move->signal))
        say(s, debugger_error(s->debugger));
    debugger_select_thread(s->debugger, selected);
}

static bool is_in_range(const Session *s, const Move *move)
{
    uint64_t pc = debugger_cpu(s->debugger)->at.pc;

    return pc >= move->start && pc < move->end;
}

static DebuggerStop stop_at(const Breakpoint *breakpoint)
{
    return (DebuggerStop){.reason = STOPPED_BREAKPOINT, .breakpoint = *breakpoint};
}

/* GDB waits for the thread that it has resumed alone, or has turned to since the stop. Until that one's turn, others
 * could pass breakpoints unheard, or hit those that are meant for it a million times. */
static void choose_thread(Session *s)
{
    unsigned thread = s->only_thread ?: debugger_thread(s->debugger);

    if (s->target->ops->give_turn && (s->only_thread || thread != s->stopped_thread))
        s->target->ops->give_turn(s->target, thread);
}

/* The debugger passes a breakpoint where it starts. But GDB has yet to hear of one that it has jumped to, or at which
 * another thread stands than the one that stopped. */
static const Breakpoint *point_ahead(Session *s)
{
    unsigned selected = debugger_thread(s->debugger), running = s->target->ops->running(s->target);
    TargetThread thread;

    if ((!s->has_jumped && running == s->stopped_thread) || !gdb_is_resumed(s, running) ||
        !debugger_find_thread(s->debugger, running, &thread) || thread.is_blocked)
        return NULL;
    debugger_select_thread(s->debugger, running);

    const Breakpoint *point = gdb_point_at_pc(s);

    if (!point)
        debugger_select_thread(s->debugger, selected);
    return point;
}

static DebuggerStop run(Session *s, const Move *move)
{
    const Breakpoint *here;
    DebuggerStop stop;

    if (move->direction == FORWARD && !move->signal && (here = point_ahead(s)))
        return stop_at(here);
    do
        stop = *(move->steps ? debugger_step : debugger_continue)(s->debugger, move->direction);
    while (stop.reason == STOPPED_DONE && is_in_range(s, move));
    /* A function that GDB has called returns to a breakpoint on the stack, which cannot be executed. */
    if (is_signal(&stop) && stop.event.number == SIGSEGV && stop.count == debugger_history(s->debugger).frontier &&
        (here = gdb_point_at_pc(s)) && debugger_set_signal(s->debugger, 0))
        return stop_at(here);
    return stop;
}

static bool make_move(Session *s, const Move *move)
{
    if (!request_is_done(&s->request) || move->signal < 0 || !link_watch(&s->link, s->debugger))
        return false;
    gdb_prune_points(s, false);
    s->only_thread = move->only_thread;
    if (move->direction == FORWARD)
        choose_signal(s, move);
    if (move->thread)
        debugger_select_thread(s->debugger, move->thread);
    if (move->direction == FORWARD)
        choose_thread(s);
    s->stepping = move->steps && move->direction == FORWARD ? debugger_thread(s->debugger) : 0;

    DebuggerStop stop = run(s, move);

    link_unwatch(&s->link);
    if (stop.reason == STOPPED_ERROR)
        say(s, debugger_error(s->debugger));
    else if (stop.reason == STOPPED_TRAP)
        say(s, stop.event.text);
    if (stop.reason == STOPPED_END)
        add_ending(s, &stop.event);
    else
        add_stop(s, &stop);
    return true;
}

/* All threads move together, so of the actions only the first step and the first signal matter. */
bool gdb_resume_actions(Session *s)
{
    Request *request = &s->request;
    Move move = {.direction = FORWARD};
    bool is_first = true;

    for (; !request->is_bad && request_skip(request, ";"); is_first = false) {
        Move action = {.steps = *request->at != 'c' && *request->at != 'C'};

        if (request_skip(request, "C") || request_skip(request, "S")) {
            action.signal = gdb_signal_to_host(request_number(request, ""));
        } else if (request_skip(request, "r")) {
            action.start = request_number(request, ",");
            action.end = request_number(request, "");
        } else if (!request_skip(request, "c")) {
            request_expect(request, "s");
        }
        action.thread = request_skip(request, ":") ? gdb_take_thread(s) : 0;
        move.only_thread = is_first ? action.thread : 0;
        if (action.signal && !move.signal) {
            move.signal = action.signal;
            move.signalled = action.thread;
        }
        if (action.steps && !move.steps) {
            move.steps = true;
            move.thread = action.thread;
            move.start = action.start;
            move.end = action.end;
        }
    }
    return !is_first && make_move(s, &move);
}

/* For the packets that are older than vCont. */
static bool move_plainly(Session *s, Direction direction, bool steps, bool has_signal)
{
    return make_move(s, &(Move){.direction = direction,
                                .thread = s->stepped_thread,
                                .steps = steps,
                                .signal = has_signal ? gdb_signal_to_host(request_number(&s->request, "")) : 0,
                                .signalled = s->stepped_thread,
                                .only_thread = steps ? s->stepped_thread : 0});
}

bool gdb_move_forward(Session *s)
{
    char letter = s->link.packet[0];

    return move_plainly(s, FORWARD, letter == 's' || letter == 'S', letter == 'C' || letter == 'S');
}

bool gdb_move_backward(Session *s)
{
    return move_plainly(s, BACKWARD, s->link.packet[1] == 's', false);
}
