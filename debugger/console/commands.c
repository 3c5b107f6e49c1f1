/* The table of commands, which also drives help and completion. */
#include <ctype.h>

#include "debugger/console/session.h"
#include "decode/nearest.h"

static Handler do_record, do_help, do_echo, do_quit;

/* clang-format off */
#define HEADING(text) {.help = (text)}
#define DO(name, aliases, usage, takes, function, repeat, help) \
    {name, aliases, usage, help, TAKES_##takes, function, NULL, FORWARD, repeat}
#define MOVE(name, aliases, usage, function, direction, help) \
    {name, aliases, usage, help, (usage)[0] ? TAKES_EXPRESSION : TAKES_NOTHING, NULL, function, direction, REPEATS}

const Command console_commands[] = {
    HEADING("Running"),
    DO("run", "r", "[ARGUMENT...]", FILE, do_run, ONCE, "start afresh, and run"),
    DO("start", "", "[ARGUMENT...]", FILE, do_start, ONCE, "start afresh, and stop in main"),
    DO("starti", "", "[ARGUMENT...]", FILE, do_starti, ONCE, "start afresh, and stop at the first instruction"),
    MOVE("continue", "c fg", "[N]", do_continue, FORWARD, "run on; pass this breakpoint N - 1 more times"),
    MOVE("stepi", "si", "[N]", do_stepi, FORWARD, "run one instruction, or ALU group"),
    MOVE("nexti", "ni", "[N]", do_nexti, FORWARD, "the same, but run through a call"),
    MOVE("step", "s", "[N]", do_step, FORWARD, "run to another line"),
    MOVE("next", "n", "[N]", do_next, FORWARD, "the same, but run through calls"),
    MOVE("finish", "fin", "", do_finish, FORWARD, "run until the selected frame returns"),
    DO("until", "u", "[LOCATION]", LOCATION, do_until, REPEATS, "run to a later line, or to a place in this frame"),
    DO("advance", "", "LOCATION", LOCATION, do_advance, REPEATS, "run to a place, or until this frame returns"),
    DO("signal", "", "SIGNAL", TEXT, do_signal, ONCE, "continue with this signal, or with 0 for none"),
    DO("jump", "j", "LOCATION", LOCATION, do_jump, ONCE, "continue from another place"),

    HEADING("Going back"),
    MOVE("reverse-continue", "rc", "[N]", do_continue, BACKWARD, "run backwards"),
    MOVE("reverse-stepi", "rsi", "[N]", do_stepi, BACKWARD, "undo one instruction"),
    MOVE("reverse-nexti", "rni", "[N]", do_nexti, BACKWARD, "the same, but undo a whole call"),
    MOVE("reverse-step", "rs", "[N]", do_step, BACKWARD, "go back to the start of a line"),
    MOVE("reverse-next", "rn", "[N]", do_next, BACKWARD, "the same, but undo whole calls"),
    MOVE("reverse-finish", "", "", do_finish, BACKWARD, "go back to the call of the selected frame"),
    DO("goto", "", "COUNT", EXPRESSION, do_goto, ONCE, "go to the state after so many instructions"),
    DO("origin", "", "REGISTER | VARIABLE | ADDRESS", EXPRESSION, do_origin, REPEATS,
       "go back to the instruction that last wrote it"),
    DO("record", "", "[full]", TEXT, do_record, ONCE, "do nothing, since history is always on"),

    HEADING("Stopping; each of the first six may end with 'thread N' and 'if CONDITION'"),
    DO("break", "b", "[LOCATION] [item X,Y,Z]", LOCATION, do_break, ONCE,
       "stop at FUNCTION, [FILE:]LINE or *ADDRESS"),
    DO("tbreak", "", "[LOCATION] [item X,Y,Z]", LOCATION, do_tbreak, ONCE, "the same, but only once"),
    DO("watch", "wa", "[-l] EXPRESSION", EXPRESSION, do_watch, ONCE, "stop when memory or a register changes"),
    DO("rwatch", "", "[-l] EXPRESSION", EXPRESSION, do_rwatch, ONCE, "stop when memory is read"),
    DO("awatch", "", "[-l] EXPRESSION", EXPRESSION, do_awatch, ONCE, "stop when memory is read or written"),
    DO("catch", "", "EVENT [NAME]", CATCH, do_catch, ONCE, "stop at a finding, signal or syscall"),
    DO("delete", "d", "[NUMBER...]", TEXT, do_delete, ONCE, "delete these breakpoints, or all"),
    DO("clear", "", "[LOCATION]", LOCATION, do_clear, ONCE, "delete those at a place"),
    DO("disable", "dis disa", "[NUMBER...]", TEXT, do_disable, ONCE, "switch these off, or all"),
    DO("enable", "en", "[NUMBER...]", TEXT, do_enable, ONCE, "switch these on, or all"),
    DO("condition", "", "NUMBER [CONDITION]", EXPRESSION, do_condition, ONCE, "set or remove a breakpoint's condition"),
    DO("ignore", "", "NUMBER N", EXPRESSION, do_ignore, ONCE, "pass its next N hits"),
    DO("commands", "", "[NUMBER...]", TEXT, do_commands, ONCE, "run the lines up to 'end' at each hit"),
    DO("handle", "", "SIGNAL... ACTION...", TEXT, do_handle, ONCE, "[no]stop, [no]print or [no]pass"),

    HEADING("Looking"),
    DO("info", "i", "SUBJECT", INFO, do_info, REPEATS, "show registers, windows and more; see 'help info'"),
    DO("print", "p inspect", "[/F] EXPRESSION", EXPRESSION, do_print, REPEATS,
       "show a value; F is one of x z o t d u c a f s"),
    DO("printf", "", "\"FORMAT\"[, EXPRESSION...]", EXPRESSION, do_printf, REPEATS, "show values as C does"),
    DO("x", "", "[/NFU] ADDRESS", EXPRESSION, do_examine, GOES_ON, "show N units (b h w g) of memory; F may also be i"),
    DO("display", "", "[/F] EXPRESSION", EXPRESSION, do_display, ONCE, "show it at each stop"),
    DO("undisplay", "", "[NUMBER...]", TEXT, do_undisplay, ONCE, "stop showing these, or all"),
    DO("whatis", "", "EXPRESSION | TYPE", EXPRESSION, do_whatis, REPEATS, "show a type"),
    DO("ptype", "", "EXPRESSION | TYPE", EXPRESSION, do_ptype, REPEATS, "show a type with its members"),
    DO("set", "", "[var] LVALUE = VALUE", EXPRESSION, do_set, ONCE,
       "assign; or set args, context N or history-limit MIB"),
    DO("list", "l", "[LOCATION[,LAST] | -]", LOCATION, do_list, GOES_ON, "show source lines"),
    DO("disassemble", "", "[/rs] [START[,END | ,+SIZE]]", EXPRESSION, do_disassemble, ONCE,
       "show a function or a range; /r adds bytes, /s source"),
    DO("backtrace", "bt where", "[full] [N | -N]", TEXT, do_backtrace, REPEATS, "show the stack"),
    DO("frame", "f", "[LEVEL]", EXPRESSION, do_frame, REPEATS, "select a frame"),
    DO("up", "", "[N]", EXPRESSION, do_up, REPEATS, "select the caller"),
    DO("down", "", "[N]", EXPRESSION, do_down, REPEATS, "select the callee"),
    DO("thread", "t", "[N]", EXPRESSION, do_thread, ONCE, "select a thread"),
    DO("wavefront", "", "[N]", EXPRESSION, do_thread, ONCE, "select a wavefront"),
    DO("lane", "", "[N]", EXPRESSION, do_lane, ONCE, "select one of its lanes"),
    DO("item", "", "X[,Y,Z]", TEXT, do_item, ONCE, "select the wavefront and lane of a work-item"),

    HEADING("The console"),
    DO("help", "h", "[COMMAND]", COMMAND, do_help, ONCE, "show this list, or one command"),
    DO("source", "", "FILE", FILE, do_source, ONCE, "run the commands of a file, up to the first that fails"),
    DO("echo", "", "TEXT", TEXT, do_echo, ONCE, "print a line"),
    DO("quit", "q exit", "", NOTHING, do_quit, ONCE, "end the program, and leave"),
    {0},
};
/* clang-format on */

static bool is_listed(const char *names, const char *word, size_t length)
{
    for (size_t own; *names; names += own + (names[own] == ' '))
        if ((own = strcspn(names, " ")) == length && strncasecmp(names, word, length) == 0)
            return true;
    return false;
}

static bool starts_with(const Command *command, const char *word, size_t length)
{
    return length && command->name && strncasecmp(command->name, word, length) == 0;
}

const Command *command_find(const Command *table, const char *word, size_t length)
{
    const Command *found = NULL;
    unsigned matches = 0;

    for (const Command *command = table; command->help; command++) {
        if (command->name && (is_listed(command->name, word, length) || is_listed(command->aliases, word, length)))
            return command;
        if (starts_with(command, word, length) && ++matches)
            found = command;
    }
    return matches == 1 ? found : NULL;
}

static void refuse(Console *console, const Command *table, const char *kind, const char *word, size_t length)
{
    Nearest nearest = nearest_to(word, length);
    char choices[CONSOLE_ERROR_SIZE], *end = choices;

    for (const Command *command = table; command->help; command++) {
        if (command->name)
            nearest_offer(&nearest, command->name);
        if (starts_with(command, word, length))
            end = stpcpy(stpcpy(end, end == choices ? "" : ", "), command->name);
    }
    if (end != choices)
        fail(console, "'%.*s' could be %s", (int)length, word, choices);
    else
        fail(console, "unknown %s '%.*s'%s", kind, length < 40 ? (int)length : 40, word,
             *nearest_hint(&nearest)     ? nearest.hint
             : table == console_commands ? "; see 'help'"
                                         : "");
}

static size_t name_length(const char *word)
{
    size_t length = 0;

    while (isalnum((unsigned char)word[length]) || word[length] == '_' ||
           (word[length] == '-' && isalpha((unsigned char)word[length + 1])))
        length++;
    return length;
}

const Command *command_take(Console *console, const Command *table, const char *kind, char **text)
{
    char *word = *text;
    const size_t length = name_length(word);
    const Command *command = command_find(table, word, length);

    if (!command)
        refuse(console, table, kind, word, length ?: strcspn(word, " \t"));
    *text = trim(word + length);
    return command;
}

static void describe(const Command *command, const char *prefix)
{
    enum { HELP_COLUMN = 46 };
    int column = printf("  %s%s", prefix, command->name);

    if (*command->aliases)
        column += printf(", %.*s", (int)strcspn(command->aliases, " "), command->aliases);
    column += printf(" %s", command->usage);
    printf("%*s%s\n", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", command->help);
}

void command_list(const Command *table, const char *prefix)
{
    for (const Command *command = table; command->help; command++) {
        if (command->name)
            describe(command, prefix);
        else
            printf("%s:\n", command->help);
    }
}

static bool do_help(Console *console, char *text)
{
    if (!*text) {
        command_list(console_commands, "");
        puts("A name can be cut short. Enter repeats, Tab completes, and Ctrl-C interrupts.");
        return true;
    }

    const Command *command = command_take(console, console_commands, "command", &text);

    if (command && command->takes == TAKES_INFO)
        info_list(console);
    else if (command && command->takes == TAKES_CATCH)
        command_list(catch_commands, "catch ");
    else if (command)
        describe(command, "");
    return command;
}

/* GDB's scripts spell out their newlines. */
static bool do_echo(Console *console, char *text)
{
    (void)console;
    for (char *end; (end = strstr(text, "\\n")); text = end + 2) {
        SAY("%.*s\n", (int)(end - text), text);
        if (!end[2])
            return true;
    }
    SAY("%s\n", text);
    return true;
}

static bool do_record(Console *console, char *text)
{
    return !*text || strcmp(text, "full") == 0 || fail(console, "history is always on; see 'info history' and 'goto'");
}

static bool do_quit(Console *console, char *text)
{
    (void)text;
    return console->is_done = true;
}

bool command_perform(Console *console, const Command *command, char *text)
{
    if (*text && command->takes == TAKES_NOTHING)
        return fail(console, "%s takes no argument", command->name);
    return command->move ? command->move(console, text, command->direction) : command->run(console, text);
}

char *command_to_repeat(const char *line)
{
    const Command *command = command_find(console_commands, line, name_length(line));

    return command && command->repeat ? surely(strdup(command->repeat == GOES_ON ? command->name : line)) : NULL;
}

static bool run_command(Console *console, char *text)
{
    const Command *command = command_take(console, console_commands, "command", &text);

    console->has_written = false;

    const bool is_good = command && command_perform(console, command, text);

    if (console->has_written) {
        const unsigned level = console->frame.level;

        session_refresh(console);
        select_level(console, level);
    }
    return is_good;
}

bool console_run_line(Console *console, const char *line)
{
    char *copy = surely(strdup(line)), *text = trim(copy);
    const bool is_good = !*text || *text == '#' || (console->draft ? actions_draft : run_command)(console, text);

    fflush(stdout);
    free(copy);
    return is_good;
}

/* A breakpoint's own commands may come here, by `source`. */
bool console_execute(Console *console, const char *line)
{
    if (console->is_acting)
        return console_run_line(console, line);

    bool is_good = console_run_line(console, line);

    console->is_acting = true;
    is_good &= actions_run(console);
    console->is_acting = false;
    debugger_clear_interrupt(console->debugger);
    return is_good;
}
