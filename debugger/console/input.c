/* Where commands come from: options, files, a pipe or the user. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "debugger/console/session.h"
#include "decode/basics.h"

#include <readline/history.h>
#include <readline/readline.h>

enum { LONGEST_LINE = 1 << 16, DEEPEST_SCRIPT = 16, SIGNAL_DELAY_MS = 100 };

/* A script cannot leave the rest of a breakpoint's commands to whatever comes next. */
static bool end_script(Console *console, bool is_good)
{
    const bool is_open = console->draft;

    actions_abandon(console);
    return is_good && (!is_open || fail(console, "'commands' lacks its 'end'"));
}

static bool run_lines(Console *console, FILE *file, bool stops_at_failure)
{
    char *line = surely(malloc(LONGEST_LINE));
    bool is_good = true;

    while (!console->is_done && (is_good || !stops_at_failure) && fgets(line, LONGEST_LINE, file)) {
        console->script_line++;
        if (file == stdin) /* a Ctrl-C during the wait was not meant for this line */
            debugger_clear_interrupt(console->debugger);
        if (!strchr(line, '\n') && !feof(file)) {
            is_good = fail(console, "this is not UTF-8 text with lines of under %d bytes", LONGEST_LINE);
            break;
        }
        for (char *rest = (char *)without_byte_order_mark(line);
             rest && !console->is_done && (is_good || !stops_at_failure);)
            is_good &= console_execute(console, strsep(&rest, "\r"));
        if (file == stdin && !console->is_done)
            debugger_show(console->debugger);
    }
    free(line);
    return end_script(console, ferror(file) ? fail(console, "%m") : is_good);
}

static bool run_file(Console *console, const char *path)
{
    const char *outer = console->script;
    unsigned outer_line = console->script_line;

    if (console->script_depth == DEEPEST_SCRIPT)
        return fail(console, "scripts may nest only %d deep", DEEPEST_SCRIPT);

    FILE *file = fopen(path, "re");

    if (!file)
        return fail(console, "%s: %m", path);
    console->script = path;
    console->script_line = 0;
    console->script_depth++;

    bool is_good = run_lines(console, file, true);

    console->script = outer;
    console->script_line = outer_line;
    console->script_depth--;
    fclose(file);
    return is_good;
}

bool do_source(Console *console, char *text)
{
    return *text ? run_file(console, text) : fail(console, "source needs a file");
}

/* Ctrl-C empties the terminal's queue, even of a key that poll has just seen. */
static ssize_t read_without_waiting(int keyboard, unsigned char *key)
{
    const int flags = fcntl(keyboard, F_GETFL);

    fcntl(keyboard, F_SETFL, flags | O_NONBLOCK);

    const ssize_t count = read(keyboard, key, 1);

    fcntl(keyboard, F_SETFL, flags);
    return count;
}

/*
 * After Ctrl-C, this ends any search or key sequence, and then the line. Readline's own reader would miss a signal
 * that comes between two reads.
 */
static int next_key(FILE *keyboard)
{
    const bool starts_command = RL_ISSTATE(RL_STATE_READCMD);
    struct pollfd keys = {.fd = fileno(keyboard), .events = POLLIN};
    unsigned char key;

    for (;; poll(&keys, 1, SIGNAL_DELAY_MS)) {
        rl_check_signals();
        if (terminal_is_interrupted()) {
            rl_done = starts_command;
            return starts_command ? '\n' : EOF;
        }
        if (!keys.revents)
            continue;

        const ssize_t count = read_without_waiting(keys.fd, &key);

        if (count > 0)
            return key;
        if (!count || (errno != EAGAIN && errno != EINTR))
            return starts_command ? READERR : EOF;
    }
}

/* A paste may hold several lines. */
static void run_typed(Console *console, char *typed, char **repeat)
{
    for (char *rest = typed; rest && !console->is_done;) {
        char *line = trim(strsep(&rest, "\n"));

        if (*line) {
            add_history(line);
            free(*repeat);
            *repeat = console->draft ? NULL : command_to_repeat(line);
            console_execute(console, line);
        } else if (*repeat && !*typed && !rest) {
            console_execute(console, *repeat);
        }
    }
}

static void converse(Console *console)
{
    char *repeat = NULL;

    rl_readline_name = "tercet";
    rl_change_environment = 0;
    rl_getc_function = next_key;
    completion_open(console);
    while (!console->is_done) {
        debugger_clear_interrupt(console->debugger);
        debugger_show(console->debugger);

        char *typed = readline(console->draft ? "> " : "(tercet) ");

        if (!typed) {
            puts("quit");
            break;
        }
        if (debugger_is_interrupted(console->debugger))
            clearerr(stdout); /* an echo that was cut short is no failure */
        else
            run_typed(console, typed, &repeat);
        free(typed);
    }
    free(repeat);
}

static bool run_script(Console *console, const ConsoleScript *script)
{
    return script->is_file ? end_script(console, true) && run_file(console, script->text)
                           : console_execute(console, script->text);
}

bool console_run(const Debuggee *debuggee, const ConsoleScript *scripts, size_t script_count, bool is_batch)
{
    Console console = {.debuggee = debuggee, .context_instructions = 3};
    bool is_good = true, is_typed = !is_batch && isatty(STDIN_FILENO);

    if (!session_open(&console))
        return false;
    terminal_open(&console);
    if (is_typed)
        printf("Stopped before the first instruction, on %s. 'help' lists the commands.\n", console.guest->name);
    for (const ConsoleScript *script = scripts; script < scripts + script_count && !console.is_done; script++)
        is_good &= run_script(&console, script);
    is_good &= end_script(&console, true);
    if (is_typed) {
        converse(&console);
    } else if (!is_batch) {
        setvbuf(stdin, NULL, _IONBF, 0); /* what follows a command may be the guest's */
        if (!console.is_done)
            debugger_show(console.debugger);
        run_lines(&console, stdin, false);
    }
    terminal_close();
    session_close(&console);
    return is_good || !is_batch;
}
