/* Source lines and disassembly. */
#include "debugger/console/session.h"
#include "decode/number.h"

enum { LIST_LINES = 10, TAB_STOP = 8 };

static bool print_line(Console *console, const char *path, unsigned line)
{
    const char *text = symbols_source_text(console->symbols, path, line);

    if (!text)
        return false;
    printf("%-7u ", line);
    for (int column = 0, length; *text; text += length + (text[length] == '\t')) {
        length = (int)strcspn(text, "\t");
        column += SAY("%.*s", length, text);
        if (text[length])
            column += printf("%*s", TAB_STOP - column % TAB_STOP, "");
    }
    putchar('\n');
    return true;
}

static void centre_list(Console *console, const SourceLine *line)
{
    console->list_path = line->path;
    console->list_first = console->list_next = line->line > LIST_LINES / 2 ? line->line - LIST_LINES / 2 : 1;
}

void print_source_line(Console *console, const StackFrame *frame)
{
    SourceLine line;

    if (!stack_line(&console->subject, frame, &line))
        return;
    if (!print_line(console, line.path, line.line))
        SAY("%-7u in %s\n", line.line, line.file);
    centre_list(console, &line);
}

void print_place(Console *console, uint64_t address)
{
    SourceLine line;

    symbols_print_address(console->symbols, address, stdout);
    if (symbols_line_at(console->symbols, address, &line))
        SAY(", %s:%u", line.file, line.line);
    putchar('\n');
}

const char *current_path(Console *console)
{
    char error[SYMBOLS_ERROR_SIZE];
    SourceLine line;

    if (!console->list_path && (stack_line(&console->subject, &console->frame, &line) ||
                                symbols_find_line(console->symbols, "main", NULL, &line, error)))
        centre_list(console, &line);
    return console->list_path;
}

static bool find_line(Console *console, const char *text, SourceLine *line)
{
    char error[SYMBOLS_ERROR_SIZE];
    uint64_t address;

    if (*text != '*')
        return symbols_find_line(console->symbols, text, current_path(console), line, error) ||
               fail(console, "%s", error);
    return number_of(console, text + 1, &address) && (symbols_line_at(console->symbols, address, line) ||
                                                      fail(console, "0x%" PRIx64 " has no source line", address));
}

static bool list_lines(Console *console, unsigned first, uint64_t end)
{
    const char *path = console->list_path;
    unsigned length = symbols_source_length(console->symbols, path);

    if (!length)
        return fail(console, "cannot read %s", path);
    if (first > length)
        return fail(console, "%s has only %u lines", path, length);
    console->list_first = first;
    for (console->list_next = first; console->list_next < end && print_line(console, path, console->list_next);)
        console->list_next++;
    return true;
}

bool do_list(Console *console, char *text)
{
    char *start = trim(strsep(&text, ","));
    bool goes_back = strcmp(start, "-") == 0;
    uint64_t last = 0;
    SourceLine line;

    if (*start && !goes_back) {
        if (!find_line(console, start, &line))
            return false;
        centre_list(console, &line);
        if (text && *trim(text) && !number_parse(trim(text), &last))
            return fail(console, "a list ends at a line number, not at '%s'", trim(text));
        if (text)
            return list_lines(console, line.line ?: 1, *trim(text) ? last + 1 : line.line + LIST_LINES);
    }
    if (!current_path(console))
        return fail(console, "there is no source here; compile with -g, or use 'disassemble'");
    if (goes_back)
        return list_lines(console, console->list_first > LIST_LINES ? console->list_first - LIST_LINES : 1,
                          console->list_first);
    return list_lines(console, console->list_next, console->list_next + LIST_LINES);
}

/* The function that holds the start, or else a snippet, or else a little from there on. */
static CodeRange range_around(Console *console, uint64_t start)
{
    enum { WITHOUT_FUNCTION = 64 };
    const Debuggee *debuggee = console->debuggee;
    FunctionRange function;

    if (symbols_function_at(console->symbols, start, &function) && function.end > start)
        return (CodeRange){function.start, function.end};
    if (start >= debuggee->code.start && start < debuggee->code.end)
        return debuggee->code;
    return (CodeRange){start, start + WITHOUT_FUNCTION};
}

static bool parse_range(Console *console, char *text, CodeRange *range)
{
    char *start = trim(strsep(&text, ",")), *end = text ? trim(text) : NULL;

    range->start = console->frame.site;
    if (*start && !number_of(console, start, &range->start))
        return false;
    if (!end)
        *range = range_around(console, range->start);
    else if (!number_of(console, end, &range->end))
        return false;
    else if (*end == '+')
        range->end += range->start;
    return range->end > range->start || fail(console, "the range is empty");
}

bool do_disassemble(Console *console, char *text)
{
    size_t flags = *text == '/' ? 1 + strspn(text + 1, "rsm") : 0, size;
    bool with_bytes = memchr(text, 'r', flags), with_source = memchr(text, 's', flags) || memchr(text, 'm', flags);
    SourceLine line, shown = {0};
    CodeRange range;

    if (!parse_range(console, text + flags, &range))
        return false;
    for (uint64_t at = range.start; at < range.end && !debugger_is_interrupted(console->debugger); at += size) {
        if (with_source && symbols_line_at(console->symbols, at, &line) &&
            (line.line != shown.line || line.path != shown.path)) {
            print_line(console, line.path, line.line);
            shown = line;
        }
        if (!(size = view_instruction(&console->subject, at, with_bytes, stdout)))
            return fail(console, "cannot read memory at 0x%" PRIx64, at);
    }
    return true;
}
