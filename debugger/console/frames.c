/* Backtraces, and the choice of a frame. */
#include "debugger/console/session.h"

void print_frame(Console *console, const StackFrame *frame, bool with_level)
{
    Place place = symbols_place(console->symbols, frame->site);
    SourceLine line;
    bool has_line = stack_line(&console->subject, frame, &line);

    if (with_level)
        printf("#%-2u ", frame->level);
    if (frame->is_signal) {
        puts("<signal handler called>");
        return;
    }
    if (!frame->inner_frames && (!has_line || !frame->is_interrupted || line.start != frame->pc))
        printf("0x%0*" PRIx64 " in ", (int)console->guest->address_bits / 4, frame->pc);
    SAY("%s (", stack_function(&console->subject, frame) ?: "??");
    print_variables(console->evaluator, &console->subject, frame, VARIABLES_CALL, stdout);
    if (has_line)
        SAY(") at %s:%u\n", line.file, line.line);
    else if (place.file && *place.file == '/')
        SAY(") from %s\n", place.file);
    else
        puts(")");
}

static uint64_t count_frames(Console *console)
{
    StackFrame frame;

    stack_innermost(&console->subject, &frame);
    for (StackFrame caller;
         !debugger_is_interrupted(console->debugger) && stack_caller_within_main(&console->subject, &frame, &caller);)
        frame = caller;
    return frame.level + 1;
}

bool do_backtrace(Console *console, char *text)
{
    bool is_full = take_word(&text, "full") || take_word(&text, "-full"), is_outermost = *text == '-', has_more = true;
    uint64_t count = UINT64_MAX, first = 0;
    StackFrame frame;

    if (*text && !count_of(console, text + is_outermost, &count))
        return false;
    if (is_outermost) {
        const uint64_t all = count_frames(console);

        first = all > count ? all - count : 0;
    }
    stack_innermost(&console->subject, &frame);
    for (; has_more && count && !debugger_is_interrupted(console->debugger);
         has_more = stack_caller_within_main(&console->subject, &frame, &frame)) {
        if (frame.level < first)
            continue;
        print_frame(console, &frame, true);
        if (is_full)
            print_variables(console->evaluator, &console->subject, &frame, VARIABLES_LOCALS, stdout);
        count--;
    }
    if (has_more)
        puts("More frames follow.");
    return true;
}

/* If there is no such frame, it selects the outermost. */
bool select_level(Console *console, uint64_t level)
{
    StackFrame caller;

    stack_innermost(&console->subject, &console->frame);
    while (console->frame.level < level && stack_caller_within_main(&console->subject, &console->frame, &caller))
        console->frame = caller;
    return console->frame.level == level;
}

bool show_frame(Console *console)
{
    print_frame(console, &console->frame, true);
    print_source_line(console, &console->frame);
    return true;
}

bool do_frame(Console *console, char *text)
{
    StackFrame old = console->frame;
    uint64_t level = old.level;

    if (*text && !number_of(console, text, &level))
        return false;
    if (select_level(console, level))
        return show_frame(console);
    console->frame = old;
    return fail(console, "there is no frame %s", text);
}

bool do_up(Console *console, char *text)
{
    uint64_t level = console->frame.level, count;

    if (!count_of(console, text, &count))
        return false;
    select_level(console, level + count);
    return console->frame.level > level ? show_frame(console) : fail(console, "this is the outermost frame");
}

bool do_down(Console *console, char *text)
{
    uint64_t level = console->frame.level, count;

    if (!count_of(console, text, &count))
        return false;
    select_level(console, count < level ? level - count : 0);
    return level ? show_frame(console) : fail(console, "this is the innermost frame");
}

bool info_frame(Console *console, char *text)
{
    const StackFrame *frame = &console->frame;
    StackFrame caller;

    (void)text;
    print_frame(console, frame, true);
    printf("Its frame is at 0x%" PRIx64 ", and its stack pointer is 0x%" PRIx64 ".\n", frame->cfa, frame->sp);
    if (!stack_caller(&console->subject, frame, &caller) || frame->is_inlined)
        return true;
    fputs("It returns to ", stdout);
    print_place(console, caller.pc);
    for (unsigned i = 0; i < FRAME_REGISTERS; i++)
        if (caller.registers[i].kept == KEPT_IN_MEMORY)
            printf("The caller's %s is at 0x%" PRIx64 ".\n", console->guest->registers[i].name,
                   caller.registers[i].home);
    return true;
}
