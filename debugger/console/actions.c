/* `commands`: the lines that a breakpoint runs when it is hit. */
#include "debugger/console/point.h"
#include "decode/basics.h"

/* Lines are kept as one text, with a newline after each. */
static void add_lines(char **text, const char *lines, const char *end)
{
    const size_t length = *text ? strlen(*text) : 0;

    *text = surely(realloc(*text, length + strlen(lines) + strlen(end) + 1));
    stpcpy(stpcpy(*text + length, lines), end);
}

static void choose(Point *point)
{
    point->awaits_actions = true;
}

void actions_abandon(Console *console)
{
    for (Point *point = console->points; point; point = point->next)
        point->awaits_actions = false;
    free(console->draft);
    console->draft = NULL;
}

bool do_commands(Console *console, char *text)
{
    if (!console->last_point)
        return fail(console, "there is no breakpoint yet");

    char last[sizeof "2147483647"];

    snprintf(last, sizeof last, "%d", console->last_point);
    if (!each_point(console, *text ? text : last, choose)) {
        actions_abandon(console);
        return false;
    }
    console->draft = surely(strdup(""));
    return true;
}

static void finish_draft(Console *console)
{
    for (Point *point = console->points; point; point = point->next) {
        if (point->awaits_actions) {
            free(point->actions);
            point->actions = surely(strdup(console->draft));
        }
    }
    actions_abandon(console);
}

bool actions_draft(Console *console, char *line)
{
    char *copy = surely(strdup(line)), *rest = copy;
    const bool is_end = strcasecmp(line, "end") == 0, is_silent = strcasecmp(line, "silent") == 0 && !*console->draft;
    const Command *command = is_end || is_silent ? NULL : command_take(console, console_commands, "command", &rest);

    free(copy);
    if (command && command->run == do_commands)
        return fail(console, "'commands' cannot be among a breakpoint's commands");
    if (is_end)
        finish_draft(console);
    else if (is_silent || command)
        add_lines(&console->draft, is_silent ? "silent" : line, "\n");
    return is_end || is_silent || command;
}

bool actions_queue(const Point *point)
{
    const char *lines = point->actions ?: "", *after_silent = after_prefix(lines, "silent\n");

    if (*lines)
        add_lines(&point->console->due, after_silent ?: lines, "");
    return after_silent;
}

/* A line that moves ends them all, since the next stop has its own. This is a loop, so there may be any number. */
bool actions_run(Console *console)
{
    bool is_good = true;

    for (char *lines; (lines = console->due); free(lines)) {
        const uint64_t moves = console->move_count;

        console->due = NULL;
        for (char *rest = lines; *rest && is_good && console->move_count == moves && !console->is_done;) {
            if (debugger_is_interrupted(console->debugger)) {
                puts("\nInterrupted.");
                break;
            }
            is_good = console_run_line(console, strsep(&rest, "\n"));
        }
    }
    return is_good;
}
