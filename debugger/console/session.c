/* The console's hold on the debugger, and what all commands need. */
#include "debugger/console/session.h"

#include <ctype.h>

#include "decode/basics.h"

static void begin_message(const Console *console)
{
    fflush(stdout);
    fputs("tercet: ", stderr);
    if (console->script)
        text_print(stderr, "%s:%u: ", console->script, console->script_line);
}

bool fail(const Console *console, const char *format, ...)
{
    va_list arguments;

    begin_message(console);
    va_start(arguments, format);
    text_vprint(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

bool fail_in_debugger(const Console *console)
{
    return fail(console, "%s", debugger_error(console->debugger));
}

bool fail_in_evaluator(const Console *console)
{
    return fail(console, "%s", evaluator_error(console->evaluator));
}

void set_colour(const Console *console, Colour colour)
{
    if (console->has_colour)
        printf("\033[%dm", colour);
}

static bool read_memory(void *context, uint64_t address, void *bytes, size_t size)
{
    return debugger_read(((Console *)context)->debugger, address, bytes, size);
}

static bool note_write(Console *console, bool is_written)
{
    console->is_altered |= is_written;
    console->has_written |= is_written;
    return is_written || fail_in_debugger(console);
}

static bool write_memory(void *context, uint64_t address, const void *bytes, size_t size)
{
    return note_write(context, debugger_write(((Console *)context)->debugger, address, bytes, size));
}

static bool write_register(void *context, unsigned index, const void *value)
{
    return note_write(context, debugger_write_register(((Console *)context)->debugger, index, value));
}

static void on_notice(void *context, const char *text)
{
    (void)context;
    SAY("[%c%s]\n", toupper((unsigned char)*text), text + 1);
    fflush(stdout);
}

void check_modules(Console *console)
{
    if (console->debugger && symbols_refresh(console->symbols, debugger_cpu(console->debugger)->memory))
        points_resolve(console);
}

static void on_modules(void *context)
{
    check_modules(context);
}

void note_count(Console *console)
{
    evaluator_set(console->evaluator, "_count", (int64_t)debugger_history(console->debugger).now);
}

void session_refresh(Console *console)
{
    console->subject.cpu = debugger_cpu(console->debugger);
    console->subject.lane = debugger_lane(console->debugger);
    note_count(console);
    check_modules(console);
    stack_innermost(&console->subject, &console->frame);
}

static Target *start(Console *console)
{
    char error[CONSOLE_ERROR_SIZE];
    Target *target = console->debuggee->start(console->debuggee->context, console->wants_checks, error);

    if (!target) {
        fail(console, "%s", error);
        return NULL;
    }
    console->is_fresh = true;
    console->is_altered = false;
    console->findings_shown = 0;
    console->stop = (DebuggerStop){0};
    return target;
}

bool session_open(Console *console)
{
    const DebuggerOptions options = {.on_notice = on_notice, .on_modules = on_modules, .context = console};
    Target *target = start(console);

    if (!target)
        return false;
    console->guest = target->guest;
    console->debugger = surely(debugger_create(target, &options));
    console->symbols = symbols_create(console->guest);
    symbols_fix(console->symbols, target->image);
    console->evaluator = evaluator_create(console->symbols);
    console->before = surely(aligned_alloc(CPU_ALIGNMENT, cpu_footprint(console->guest)));
    console->subject = (Subject){.symbols = console->symbols,
                                 .context = console,
                                 .read = read_memory,
                                 .write = write_memory,
                                 .write_register = write_register};
    if (console->debuggee->add_labels)
        console->debuggee->add_labels(console->debuggee->context, console->symbols);
    session_refresh(console);
    return true;
}

bool session_restart(Console *console)
{
    Target *target = start(console);

    if (!target)
        return false;
    points_forget_locals(console);
    console->is_done = !debugger_restart(console->debugger, target);
    if (console->is_done)
        return fail_in_debugger(console);
    session_refresh(console);
    return true;
}

void session_close(Console *console)
{
    actions_abandon(console);
    points_free(console);
    displays_free(console);
    evaluator_destroy(console->evaluator);
    symbols_destroy(console->symbols);
    debugger_destroy(console->debugger);
    free(console->before);
}

const StackFrame *selected_frame(const Console *console)
{
    return console->frame.level ? &console->frame : NULL;
}

uint64_t stack_pointer(const Subject *subject, const StackFrame *frame)
{
    const Guest *guest = subject->cpu->guest;
    int number = guest_find_register(guest, "sp");
    uint64_t sp = 0;

    if (number >= 0 && frame)
        stack_read_register(subject, frame, number, &sp);
    else if (number >= 0)
        cpu_read_register(subject->cpu, number, &sp);
    return sp & low_mask(guest->address_bits);
}

bool require_linux(const Console *console)
{
    return debugger_target(console->debugger)->ops->system_call_name ||
           fail(console, "only a Linux program has signals and system calls");
}

const Datum *value_of(Console *console, const char *text)
{
    const Datum *datum = *text ? evaluate(console->evaluator, text, &console->subject, selected_frame(console)) : NULL;

    if (!datum)
        fail(console, "%s", *text ? evaluator_error(console->evaluator) : "this needs an expression; see 'help'");
    return datum;
}

bool number_of(Console *console, const char *text, uint64_t *number)
{
    const Datum *datum = value_of(console, text);

    return datum && (datum_number(console->evaluator, datum, number) || fail_in_evaluator(console));
}

bool count_of(Console *console, const char *text, uint64_t *count)
{
    *count = 1;
    if (*text && !number_of(console, text, count))
        return false;
    return (int64_t)*count > 0 || fail(console, "a count must be at least 1, and '%s' is not", text);
}

char *trim(char *text)
{
    char *end = text + strlen(text);

    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool take_word(char **text, const char *word)
{
    size_t length = strcspn(*text, " \t");

    if (length != strlen(word) || strncasecmp(*text, word, length) != 0)
        return false;
    *text = trim(*text + length);
    return true;
}
