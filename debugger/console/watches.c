/* Watchpoints, on memory and on registers. */
#include "debugger/console/point.h"
#include "verify/value.h"

static void print_bits(const Point *point, const uint8_t *bytes)
{
    const GuestRegister *is = &point->console->guest->registers[point->bits.index];
    uint8_t value[GUEST_REGISTER_SIZE] = {0};
    char text[VALUE_TEXT_SIZE];
    unsigned count = 0;

    for (unsigned bit = 0; bit < is->bits; bit++)
        if (point->bits.mask[bit / 8] >> bit % 8 & 1)
            copy_bits(value, count++, bytes, bit, 1);
    if (is->kind == REGISTER_FLOAT)
        fputs(value_float_text(is->bits, value, text), stdout);
    else
        fputs(value_hex(value, guest_register_size(is), text), stdout);
}

static void print_value(const Point *point, const char *title, const uint8_t *bytes)
{
    Console *console = point->console;

    printf("%s = ", title);
    if (!point->kept)
        print_bits(point, bytes);
    else if (!bytes || !datum_print_bytes(console->evaluator, point->kept, &console->subject, bytes, stdout))
        fputs("<unreadable>", stdout);
    putchar('\n');
}

/* Old and new are in the program's own time, whichever way the move went. */
void watch_report(const Point *point, const DebuggerStop *stop)
{
    SAY("%s\n", point->text);
    if (point->kept && (!stop->before || !stop->after || memcmp(stop->before, stop->after, point->model.size) == 0)) {
        print_value(point, "Value", stop->after);
        return;
    }
    print_value(point, "Old value", stop->before);
    print_value(point, "New value", stop->after);
}

static bool has_returned(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Point *point = context;
    Subject subject = {.cpu = debugger_cpu(debugger)};

    (void)hit;
    return stack_pointer(&subject, NULL) == point->scope_sp;
}

static void watch_scope(Point *point)
{
    Console *console = point->console;
    StackFrame frame = console->frame;

    if (!stack_real_caller(&console->subject, &frame, &frame))
        return;
    point->scope_sp = stack_pointer(&console->subject, &frame);
    point->scope_id =
        debugger_add_breakpoint(console->debugger, &(Breakpoint){.address = frame.pc,
                                                                 .thread = debugger_thread(console->debugger),
                                                                 .condition = has_returned,
                                                                 .context = point});
}

static bool aim(Point *point, const Datum *datum)
{
    Console *console = point->console;
    Breakpoint *model = &point->model;

    if (datum_register(datum) < 0) {
        if (!datum_memory(console->evaluator, datum, &model->address, &model->size))
            return fail(console, "%s; watch a variable, a register or *(int *)ADDRESS, and add 'if' for a condition",
                        evaluator_error(console->evaluator));
        return (point->kept = datum_keep(console->evaluator, datum)) || fail_in_evaluator(console);
    }
    if (model->kind != BREAK_CHANGE)
        return fail(console, "only 'watch' takes a register");

    const char *problem = register_bits(&console->subject, datum_register(datum), &point->bits);

    if (problem)
        return fail(console, "%s", problem);
    model->kind = BREAK_REGISTER;
    model->number = (int)point->bits.index;
    model->thread = model->thread ?: debugger_thread(console->debugger);
    return true;
}

static bool add_watchpoint(Console *console, char *text, BreakKind kind)
{
    bool outlives_frame = take_word(&text, "-l") || take_word(&text, "-location");
    Point *point = point_begin(console, kind, text);
    const Datum *datum = point ? value_of(console, point->text) : NULL;

    if (!point || !point_end(point, datum && aim(point, datum) && point_place(point, &point->model.address, 1)))
        return false;

    Expression *expression =
        expression_parse(console->evaluator, point->text, console->frame.site, console->frame.inner_frames);

    if (expression && expression_is_local(expression) && !outlives_frame)
        watch_scope(point);
    expression_free(expression);
    SAY("%s %d: %s\n", point_title(point), point->number, point->text);
    return true;
}

bool do_watch(Console *console, char *text)
{
    return add_watchpoint(console, text, BREAK_CHANGE);
}

bool do_rwatch(Console *console, char *text)
{
    return add_watchpoint(console, text, BREAK_READ);
}

bool do_awatch(Console *console, char *text)
{
    return add_watchpoint(console, text, BREAK_ACCESS);
}
