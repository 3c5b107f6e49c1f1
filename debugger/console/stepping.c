/* Steps by instruction, line and frame. A call is passed at full speed, with a breakpoint at its other end. */
#include "cpu/check/check.h"
#include "debugger/console/session.h"

/* A place in the selected thread. A recursive call reaches the same address with a lower stack pointer. */
typedef struct {
    uint64_t address, least_sp;
    int id;
    bool is_exact; /* no higher stack pointer will do, since that may be another task's */
} Goal;

static uint64_t pc_of(const Console *console)
{
    return console->subject.cpu->at.pc;
}

static bool is_high_enough(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Goal *goal = context;
    const uint64_t sp = stack_pointer(&(Subject){.cpu = debugger_cpu(debugger)}, NULL);

    (void)hit;
    return goal->is_exact ? sp == goal->least_sp : sp >= goal->least_sp;
}

static bool is_at_goal(Console *console, unsigned thread, Goal *goals, size_t count)
{
    for (size_t i = 0; i < count && debugger_thread(console->debugger) == thread; i++)
        if (goals[i].address == pc_of(console) && is_high_enough(console->debugger, NULL, &goals[i]))
            return true;
    return false;
}

/* Moves. Returns whether the stop is only a hit that the user has not asked to see. */
static bool passes(Console *console, const DebuggerStop *(*move)(Debugger *, Direction), Direction direction)
{
    move_with_signals(console, move, direction);
    console->subject.cpu = debugger_cpu(console->debugger);
    return console->stop.reason == STOPPED_BREAKPOINT && !points_take_hits(console);
}

static bool settle(Console *console, bool is_done)
{
    if (is_done)
        console->stop.reason = STOPPED_DONE;
    if (debugger_is_interrupted(console->debugger) && console->stop.reason == STOPPED_DONE)
        console->stop.reason = STOPPED_INTERRUPT;
    return console->stop.reason == STOPPED_DONE;
}

static bool run_to(Console *console, Direction direction, Goal *goals, size_t count)
{
    unsigned thread = debugger_thread(console->debugger);
    bool has_passed;

    for (Goal *goal = goals; goal < goals + count; goal++)
        goal->id = debugger_add_breakpoint(console->debugger, &(Breakpoint){.address = goal->address,
                                                                            .thread = thread,
                                                                            .condition = is_high_enough,
                                                                            .context = goal,
                                                                            .is_internal = true});
    do
        has_passed = passes(console, debugger_continue, direction);
    while (has_passed && !debugger_is_interrupted(console->debugger) && !is_at_goal(console, thread, goals, count));
    for (Goal *goal = goals; goal < goals + count; goal++)
        debugger_remove_breakpoint(console->debugger, goal->id);
    return settle(console, has_passed);
}

bool step_continue(Console *console, Direction direction)
{
    return run_to(console, direction, NULL, 0);
}

static bool tick(Console *console, Direction direction)
{
    unsigned thread = debugger_thread(console->debugger);
    bool has_passed;

    while ((has_passed = passes(console, debugger_step, direction)) && debugger_thread(console->debugger) != thread &&
           debugger_select_thread(console->debugger, thread))
        continue;
    return settle(console, has_passed);
}

/* Fills in two goals, since a function may skip a word as it returns. */
static void aim_at_return(const Console *console, uint64_t link, uint64_t sp, Goal goals[2])
{
    goals[0] = (Goal){.address = link, .least_sp = sp};
    goals[1] = (Goal){.address = link + (console->guest->rules ? console->guest->rules->link_skip : 0), .least_sp = sp};
}

static uint64_t call_before(const Console *console, uint64_t link)
{
    const GuestRules *rules = console->guest->rules;

    if (!rules)
        return 0;
    return rules->call_before(console->subject.cpu, link)
               ?: rules->call_before(console->subject.cpu, link - rules->link_skip);
}

static bool has_line(Console *console, uint64_t address)
{
    SourceLine line;

    return symbols_line_at(console->symbols, address, &line);
}

/* Where `step` stops in the function that is called at an address, through any linkage table; or 0. */
static uint64_t body_of(Console *console, uint64_t address)
{
    const char *stub =
        symbols_is_stub(console->symbols, address) ? symbols_place(console->symbols, address).symbol : NULL;
    FunctionRange function;

    if (stub) {
        char *name = surely(strndup(stub, strcspn(stub, "@")));

        symbols_address(console->symbols, name, &address);
        free(name);
    }
    if (!has_line(console, address))
        return 0;
    return symbols_function_at(console->symbols, address, &function) && function.start == address ? function.body
                                                                                                  : address;
}

/* A function has just been entered. A call to the next instruction only fetches the pc, and never returns. */
static bool leave_callee(Console *console, bool stops_in_source, bool *is_inside)
{
    const GuestRules *rules = console->guest->rules;
    uint64_t link = rules->link(console->subject.cpu), body = stops_in_source ? body_of(console, pc_of(console)) : 0;
    Goal goals[3] = {[2] = {.address = body}};

    if (pc_of(console) == link)
        return true;
    aim_at_return(console, link, stack_pointer(&console->subject, NULL) + rules->link_size, goals);

    bool is_done = pc_of(console) == body || run_to(console, FORWARD, goals, body ? 3 : 2);

    *is_inside = pc_of(console) == body;
    return is_done;
}

/* The handler may return to the instruction that it came from, or to the one after. */
static bool tick_over_traps(Console *console)
{
    for (;;) {
        const Location at = console->subject.cpu->at;
        const uint64_t traps = view_trap_count(console->subject.cpu), sp = stack_pointer(&console->subject, NULL);
        Goal goals[] = {{at.pc, sp, .is_exact = true},
                        {at.mode & MODE_PENDING ? at.pending : at.pc + 4, sp, .is_exact = true}};

        if (!tick(console, FORWARD))
            return false;
        if (view_trap_count(console->subject.cpu) == traps)
            return true;
        if (!run_to(console, FORWARD, goals, 2))
            return false;
        if (pc_of(console) != at.pc)
            return true;
    }
}

/* An interrupt leaves no instruction to break at, so this goes back through a handler tick by tick. */
static bool tick_back_to_trap(Console *console, uint64_t sp)
{
    enum { LONGEST_HANDLER = 10000 };

    for (unsigned ticks = 0; ticks < LONGEST_HANDLER; ticks++) {
        const uint64_t traps = view_trap_count(console->subject.cpu);

        if (!tick(console, BACKWARD))
            return false;
        if (view_trap_count(console->subject.cpu) != traps && stack_pointer(&console->subject, NULL) == sp)
            break;
    }
    return true;
}

static bool tick_back_over_traps(Console *console)
{
    const uint64_t pc = pc_of(console), sp = stack_pointer(&console->subject, NULL);

    while (tick(console, BACKWARD)) {
        if (view_crossing(console->subject.cpu) != CROSSING_TRAP_RETURN)
            return true;
        if (!tick_back_to_trap(console, sp))
            return false;
        if (pc_of(console) != pc)
            return true;
    }
    return false;
}

/* One instruction, or a whole call unless `stops_in_source` and the function has some. */
static bool stride(Console *console, Direction direction, bool stops_in_source, bool *is_inside)
{
    uint64_t from = pc_of(console), sp = stack_pointer(&console->subject, NULL);
    Crossing crossing = view_crossing(console->subject.cpu);

    *is_inside = false;
    if (!(direction == FORWARD ? tick_over_traps : tick_back_over_traps)(console))
        return false;
    if (direction == FORWARD)
        return crossing != CROSSING_CALL || leave_callee(console, stops_in_source, is_inside);
    if (view_crossing(console->subject.cpu) != CROSSING_RETURN ||
        (stops_in_source && has_line(console, pc_of(console))))
        return true;

    unsigned link_size = console->guest->rules->link_size; /* a return may pop more than that */
    Goal call = {call_before(console, from), link_size ? stack_pointer(&console->subject, NULL) + link_size : sp,
                 .id = 0};

    return !call.address || run_to(console, BACKWARD, &call, 1);
}

bool step_instruction(Console *console, Direction direction, bool enters_calls)
{
    bool is_inside;

    return enters_calls ? tick(console, direction) : stride(console, direction, false, &is_inside);
}

/* The function that really runs, and how deep in inlined ones it is. */
typedef struct {
    uint64_t cfa;
    unsigned inlined;
} Depth;

static Depth depth_of(const Console *console, const StackFrame *frame)
{
    StackFrame outer;

    if (frame)
        outer = *frame;
    else
        stack_innermost(&console->subject, &outer);

    Depth depth = {outer.cfa, 0};

    while (outer.is_inlined && stack_caller(&console->subject, &outer, &outer))
        depth.inlined++;
    return depth;
}

static bool is_at_entry(Console *console)
{
    FunctionRange function;

    return symbols_is_stub(console->symbols, pc_of(console)) ||
           (symbols_function_at(console->symbols, pc_of(console), &function) && function.start == pc_of(console));
}

/* Going back, a line's first instruction is already the goal. */
static bool is_within(const Console *console, Direction direction, const SourceLine *line)
{
    return pc_of(console) >= line->start + (direction == BACKWARD) && pc_of(console) < line->end;
}

/* Adds the return of the real function of a frame to some goals, and returns how many there are. */
static size_t add_return(Console *console, StackFrame frame, Goal **goals, size_t count)
{
    if (!stack_real_caller(&console->subject, &frame, &frame))
        return count;
    *goals = surely(reallocarray(*goals, count + 2, sizeof **goals));
    aim_at_return(console, frame.pc, stack_pointer(&console->subject, &frame), *goals + count);
    return count + 2;
}

/* Runs a line that loops at full speed, with a goal at each instruction of its function at which a step may end. */
static bool run_through(Console *console, Direction direction, LineStep how, const SourceLine *line)
{
    char text[GUEST_TEXT_SIZE];
    FunctionRange function;
    Goal *goals = NULL;
    size_t count = 0, size;
    uint64_t cfa = depth_of(console, NULL).cfa;
    bool is_done;

    if ((direction == FORWARD && how == LINE_STEP) || !symbols_function_at(console->symbols, pc_of(console), &function))
        return true;
    for (uint64_t at = function.start; at < function.end; at += size) {
        if (!(size = console->guest->disassemble(console->subject.cpu, at, text)))
            break;
        if (at < line->start || at >= line->end || (direction == BACKWARD && at == line->start) ||
            (how == LINE_STEP && call_before(console, at)))
            APPEND(goals, count)->address = at;
    }

    StackFrame frame;

    stack_innermost(&console->subject, &frame);
    if (direction == FORWARD)
        count = add_return(console, frame, &goals, count);
    while ((is_done = run_to(console, direction, goals, count)) && depth_of(console, NULL).cfa < cfa)
        continue;
    free(goals);
    return is_done;
}

/* Arriving in the middle of a line, as a return does, makes that the line to get through. */
bool step_line(Console *console, Direction direction, LineStep how)
{
    SourceLine line, now;
    Depth start = depth_of(console, NULL);
    uint64_t first_pc = pc_of(console);
    unsigned patience = direction == FORWARD ? 1000 : 40;
    bool is_inside;

    if (!symbols_line_at(console->symbols, first_pc, &line))
        return step_instruction(console, direction, how == LINE_STEP);
    for (unsigned strides = 1; stride(console, direction, how == LINE_STEP, &is_inside); strides++) {
        if (is_inside || (strides % patience == 0 && is_within(console, direction, &line) &&
                          !run_through(console, direction, how, &line)))
            break;

        uint64_t pc = pc_of(console);

        if (is_within(console, direction, &line))
            continue;
        if (direction == FORWARD && is_at_entry(console)) { /* by a tail call */
            if (!leave_callee(console, how == LINE_STEP, &is_inside) || is_inside)
                break;
            pc = pc_of(console);
        }
        if (!symbols_line_at(console->symbols, pc, &now))
            return true;

        Depth depth = depth_of(console, NULL);
        bool is_same_call = depth.cfa == start.cfa;

        if (is_same_call &&
            ((how != LINE_STEP && depth.inlined > start.inlined) || (how == LINE_UNTIL && pc < first_pc)))
            continue;
        if (pc == now.start && now.is_statement &&
            (direction == BACKWARD || now.line != line.line || strcmp(now.path, line.path) != 0))
            return true;
        if (pc != now.start)
            line = now;
        if (!is_same_call)
            start = depth;
    }
    return console->stop.reason == STOPPED_DONE;
}

/* To where control comes back to a frame, or to the call by which it left. */
static bool run_to_frame(Console *console, Direction direction, const StackFrame *frame)
{
    uint64_t call = direction == BACKWARD ? call_before(console, frame->pc) : 0;
    uint64_t place = direction == BACKWARD && !frame->is_interrupted ? frame->site : frame->pc;
    Goal goals[2];

    aim_at_return(console, call ?: place, stack_pointer(&console->subject, frame), goals);
    return run_to(console, direction, goals, direction == FORWARD ? 2 : 1);
}

/* A signal's handler has no call: the step before its first instruction is the delivery. */
static bool run_back_to_delivery(Console *console, const StackFrame *handler, uint64_t start)
{
    Goal entry = {start, stack_pointer(&console->subject, handler), .id = 0};

    return (is_at_goal(console, debugger_thread(console->debugger), &entry, 1) ||
            run_to(console, BACKWARD, &entry, 1)) &&
           tick(console, BACKWARD);
}

bool step_out(Console *console, Direction direction, const StackFrame *caller)
{
    const StackFrame *frame = &console->frame;
    Depth start = depth_of(console, frame), now;
    StackFrame outer;
    FunctionRange function;

    if (direction == BACKWARD && !frame->is_inlined && stack_caller(&console->subject, caller, &outer) &&
        outer.is_interrupted && symbols_function_at(console->symbols, frame->site, &function))
        return run_back_to_delivery(console, frame, function.start);
    if (!frame->is_inlined)
        return run_to_frame(console, direction, caller);
    if (frame->level > frame->inner_frames && !run_to_frame(console, direction, frame))
        return false;
    while ((now = depth_of(console, NULL)).cfa == start.cfa && now.inlined >= start.inlined)
        if (!step_instruction(console, direction, false))
            return false;
    return settle(console, true);
}

bool step_to(Console *console, const uint64_t *addresses, size_t count, bool in_this_frame)
{
    Goal *goals = surely(calloc(count, sizeof *goals));
    StackFrame frame = console->frame;

    for (size_t i = 0; i < count; i++)
        goals[i] = (Goal){addresses[i], in_this_frame ? stack_pointer(&console->subject, &frame) : 0, .id = 0};
    count = add_return(console, frame, &goals, count);

    bool is_done = run_to(console, FORWARD, goals, count);

    free(goals);
    return is_done;
}
