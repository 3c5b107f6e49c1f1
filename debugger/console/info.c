/* `info`: the console's own subjects, and the guest's views. */
#include "debugger/console/session.h"
#include "decode/basics.h"

static bool list_variables(Console *console, VariableListing listing)
{
    int count = print_variables(console->evaluator, &console->subject, selected_frame(console), listing, stdout);

    if (!count)
        puts("There are none.");
    return count >= 0 || fail(console, "this function has no debug information; compile it with -g");
}

static bool info_args(Console *console, char *text)
{
    (void)text;
    return list_variables(console, VARIABLES_ARGUMENTS);
}

static bool info_locals(Console *console, char *text)
{
    (void)text;
    return list_variables(console, VARIABLES_LOCALS);
}

static bool info_history(Console *console, char *text)
{
    HistoryExtent history = debugger_history(console->debugger);

    (void)text;
    printf("The count is %" PRIu64 ". The history runs from %" PRIu64 " to %" PRIu64 ".\n", history.now, history.oldest,
           history.frontier);
    printf("Checkpoints: %zu, in %.1f of %zu MiB.\n", history.checkpoints, (double)history.bytes / (1 << 20),
           history.limit >> 20);
    return true;
}

static bool info_findings(Console *console, char *text)
{
    const Finding *finding;
    uint64_t count;
    size_t i = 0;

    (void)text;
    for (; (finding = debugger_finding_at(console->debugger, i, &count)); i++) {
        printf("Count %" PRIu64 ": ", count);
        report_finding(console, finding);
    }
    if (!i)
        puts(debugger_target(console->debugger)->is_checked ? "There are no findings so far."
                                                            : "This run is not being checked; see 'help catch'.");
    return true;
}

static bool info_modules(Console *console, char *text)
{
    ModuleInfo module;
    size_t i = 0;

    (void)text;
    for (; symbols_module(console->symbols, i, &module); i++)
        SAY("0x%012" PRIx64 " 0x%012" PRIx64 "  %s%s\n", module.start, module.end, module.path,
            symbols_module_has_lines(console->symbols, i) ? "" : " (no lines)");
    if (!i)
        puts("No file is loaded.");
    return true;
}

static bool info_mappings(Console *console, char *text)
{
    Mapping mapping;

    if (*text && !take_word(&text, "mappings") && !take_word(&text, "map"))
        return fail(console, "only 'info proc mappings' is known");
    for (uint64_t at = 0; memory_find(console->subject.cpu->memory, at, &mapping) && mapping.end > at; at = mapping.end)
        SAY("0x%012" PRIx64 " 0x%012" PRIx64 "  %c%c%c%s%s\n", mapping.start, mapping.end,
            mapping.access & MEMORY_READ ? 'r' : '-', mapping.access & MEMORY_WRITE ? 'w' : '-',
            mapping.access & MEMORY_EXECUTE ? 'x' : '-', mapping.name ? "  " : "", mapping.name ?: "");
    return true;
}

static bool info_symbol(Console *console, char *text)
{
    uint64_t address;

    if (!number_of(console, text, &address))
        return false;
    print_place(console, address);
    return true;
}

static bool info_line(Console *console, char *text)
{
    uint64_t *addresses;
    size_t count = locate(console, text, &addresses);

    for (size_t i = 0; i < count; i++)
        print_place(console, addresses[i]);
    free(addresses);
    return count;
}

static void print_symbol(void *context, const char *name, uint64_t address)
{
    if (strstr(name, context))
        SAY("0x%012" PRIx64 "  %s\n", address, name);
}

static bool info_functions(Console *console, char *text)
{
    symbols_each(console->symbols, SYMBOL_FUNCTIONS, "", print_symbol, text);
    return true;
}

static bool info_variables(Console *console, char *text)
{
    symbols_each(console->symbols, SYMBOL_VARIABLES, "", print_symbol, text);
    return true;
}

#define INFO(name, aliases, usage, function, help)                                             \
    {                                                                                          \
        name, aliases, usage, help, (usage)[0] ? TAKES_TEXT : TAKES_NOTHING, .run = (function) \
    }

const Command info_commands[] = {
    INFO("breakpoints", "b watchpoints", "[NUMBER...]", info_breakpoints, "breakpoints, watchpoints and catches"),
    INFO("display", "", "", info_display, "what each stop displays"),
    INFO("frame", "f", "", info_frame, "the selected frame"),
    INFO("args", "", "", info_args, "its arguments"),
    INFO("locals", "", "", info_locals, "its variables"),
    INFO("threads", "", "", info_threads, "threads"),
    INFO("wavefronts", "", "", info_threads, "the wavefronts that are running"),
    INFO("lanes", "", "", info_lanes, "the work-items of the selected one"),
    INFO("history", "record", "", info_history, "the count, and how far back the history goes"),
    INFO("findings", "", "", info_findings, "the findings so far, each with its count"),
    INFO("sharedlibrary", "", "", info_modules, "the program and its libraries"),
    INFO("proc", "", "mappings", info_mappings, "what memory is mapped"),
    INFO("symbol", "", "ADDRESS", info_symbol, "the name and line of an address"),
    INFO("line", "", "[LOCATION]", info_line, "where a breakpoint there would stop"),
    INFO("functions", "", "[TEXT]", info_functions, "the functions whose names hold the text"),
    INFO("variables", "", "[TEXT]", info_variables, "the same for variables"),
    {0},
};

enum { MOST_VIEWS = 16, OWN_SUBJECTS = COUNT_OF(info_commands) };

/* A view has the same index in the table as for view_at. Returns how many there are. */
static size_t gather_subjects(const Console *console, Command table[MOST_VIEWS + OWN_SUBJECTS])
{
    size_t count = 0;

    for (const View *view; count < MOST_VIEWS && (view = view_at(console->guest, count)); count++)
        table[count] = (Command){view->name, count ? "" : "r", view->usage, view->help,
                                 .takes = *view->usage ? TAKES_TEXT : TAKES_NOTHING};
    memcpy(table + count, info_commands, sizeof info_commands);
    return count;
}

void info_list(const Console *console)
{
    Command table[MOST_VIEWS + OWN_SUBJECTS];

    gather_subjects(console, table);
    command_list(table, "info ");
}

bool do_info(Console *console, char *text)
{
    Command table[MOST_VIEWS + OWN_SUBJECTS];
    size_t views = gather_subjects(console, table);

    if (!*text) {
        info_list(console);
        return true;
    }

    const Command *command = command_take(console, table, "subject of info", &text);

    if (!command || command >= table + views || (*text && command->takes == TAKES_NOTHING))
        return command && command_perform(console, command, text);

    ViewRequest request = {&console->subject, selected_frame(console), text, .out = stdout};

    return view_at(console->guest, command - table)->print(&request) || fail(console, "%s", request.error);
}
