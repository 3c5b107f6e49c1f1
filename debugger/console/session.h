/* What the console's files share. A function that returns false has already said why. */
#pragma once

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "debugger/console/console.h"
#include "debugger/debugger.h"
#include "debugger/expression/expression.h"
#include "debugger/views/views.h"
#include "debugger/wanted.h"
#include "decode/text.h"
#include "verify/support.h"

#define SAY(...) text_print(stdout, __VA_ARGS__)

/* What follows the slash of `x`, `print` and `display`. What is not given is 0. */
typedef struct {
    int64_t count;
    char letter;
    unsigned size;
} Format;

/* What `handle` has said. The host's signal n is bit n - 1. One that is in neither of the first two stops if fatal. */
typedef struct {
    uint64_t stopping, unstopped, printed, withheld;
    int catch_id;
    Direction direction; /* of the move that is under way */
} Handling;

typedef struct Console {
    const Debuggee *debuggee;
    Debugger *debugger;
    const Guest *guest;
    Symbols *symbols;
    Evaluator *evaluator;
    Subject subject;
    StackFrame frame; /* the selected one */

    bool wants_checks, has_new_arguments, has_colour, is_done;
    bool is_fresh, is_altered; /* since the debuggee's start: it has not moved; the user has changed its state */
    bool has_written;          /* in this command */
    const char *script;        /* the file and line of the command, for messages */
    unsigned script_line, script_depth;

    /* The last move. */
    uint64_t move_count;
    DebuggerStop stop;
    struct Point *hit;
    Cpu *before;
    unsigned thread_before;
    size_t findings_shown;
    unsigned context_instructions;

    struct Point *points;
    int last_point;
    char *draft, *due; /* a breakpoint's commands, or NULL: those that are being given, and those to be run */
    bool is_acting;    /* on the latter */
    Handling handling;
    struct Display *displays;
    int last_display;

    /* Where `list` and `x` go on. */
    const char *list_path;
    unsigned list_first, list_next;
    Format examined;
    uint64_t examine_next;
} Console;

/* The text has no space at either end, and may be cut up. */
typedef bool Handler(Console *console, char *text);
/* For what goes in either direction of time. */
typedef bool MoveHandler(Console *console, char *text, Direction direction);

typedef enum {
    TAKES_NOTHING,
    TAKES_TEXT,
    TAKES_LOCATION,
    TAKES_EXPRESSION,
    TAKES_COMMAND,
    TAKES_FILE,
    TAKES_INFO,
    TAKES_CATCH
} Takes;

typedef struct {
    const char *name, *aliases; /* with a space between each two */
    const char *usage, *help;   /* a heading has only the last */
    Takes takes;
    Handler *run;
    MoveHandler *move;
    Direction direction;
    enum { ONCE, REPEATS, GOES_ON /* without its arguments */ } repeat;
} Command;

/* commands.c. A table ends with a row that has no help. */
extern const Command console_commands[];
/* Takes the first word off the text, as a name, an alias or the start of just one name. */
const Command *command_take(Console *console, const Command *table, const char *kind, char **text);
const Command *command_find(const Command *table, const char *word, size_t length);
void command_list(const Command *table, const char *prefix);
bool command_perform(Console *console, const Command *command, char *text);
bool console_run_line(Console *console, const char *line);
/* The same, and then the commands of any breakpoint that it has led to. */
bool console_execute(Console *console, const char *line);
/* What an empty line is to run after this one, to be freed; or NULL. */
char *command_to_repeat(const char *line);

/* session.c */
bool session_open(Console *console);
void session_close(Console *console);
bool session_restart(Console *console);
/* After any change of time, thread, lane or state. It selects the innermost frame. */
void session_refresh(Console *console);
/* These bring the symbols and breakpoints, and $_count, up to date. */
void check_modules(Console *console);
void note_count(Console *console);
__attribute__((format(printf, 2, 3))) bool fail(const Console *console, const char *format, ...);
bool fail_in_debugger(const Console *console);
bool fail_in_evaluator(const Console *console);
bool require_linux(const Console *console);
/* NULL for the innermost, as the evaluator likes it. */
const StackFrame *selected_frame(const Console *console);
uint64_t stack_pointer(const Subject *subject, const StackFrame *frame);
const Datum *value_of(Console *console, const char *text);
bool number_of(Console *console, const char *text, uint64_t *number);
/* A positive number, which is 1 if the text is empty. */
bool count_of(Console *console, const char *text, uint64_t *count);
char *trim(char *text);
/* Takes the first word off the text, if it is this one. */
bool take_word(char **text, const char *word);

typedef enum { PLAIN = 0, BOLD = 1, YELLOW = 33 } Colour;
void set_colour(const Console *console, Colour colour);

/* input.c and terminal.c */
Handler do_source;
void terminal_open(Console *console);
void terminal_close(void);
/* The guest has its own modes while it runs. */
void terminal_lend(void);
void terminal_take_back(void);
bool terminal_is_interrupted(void);
void completion_open(Console *console);

/* The user's breakpoints, watchpoints and catches, in the files that include point.h. */
Handler do_break, do_tbreak, do_watch, do_rwatch, do_awatch, do_catch, do_clear, do_delete, do_enable, do_disable,
    do_condition, do_ignore, info_breakpoints;
extern const Command catch_commands[];
/* The modules may have changed, or the debuggee has started afresh. */
void points_resolve(Console *console);
void points_forget_locals(Console *console);
void points_free(Console *console);
/* The breakpoint of the last stop is to pass so many hits. */
void points_pass(Console *console, uint64_t count);
/* The caller frees the addresses. Returns how many there are, or 0 after it has said why. */
size_t locate(Console *console, const char *text, uint64_t **addresses);

/* hits.c. The first two say whether any of the user's points is to stop the move. Console.hit is then the first. */
bool points_take_hits(Console *console);
bool points_take_hits_here(Console *console);
/* Makes their commands due, and has done with those that are silent. Returns whether there is any other. */
bool points_queue_actions(Console *console);
/* Tells of them all. Returns whether that has left a line open for the frame. */
bool points_report_hits(Console *console);

/* actions.c. Between `commands` and `end`, each line goes to the first, and the second drops them all. */
Handler do_commands, actions_draft;
void actions_abandon(Console *console);
/* Runs those that the last stop has made due, and those of the stops that they lead to. */
bool actions_run(Console *console);

/* signals.c */
Handler do_handle;
/* Takes a name, with or without SIG, or the host's number. */
bool parse_signal(Console *console, const char *text, int *number);
/* Makes one of the core's moves, with signals as `handle` has said, and leaves its result in Console.stop. */
void move_with_signals(Console *console, const DebuggerStop *(*move)(Debugger *, Direction), Direction direction);

/* stepping.c. Each leaves its result in Console.stop, and returns whether that is STOPPED_DONE. */
bool step_continue(Console *console, Direction direction);
bool step_instruction(Console *console, Direction direction, bool enters_calls);
typedef enum { LINE_STEP, LINE_NEXT, LINE_UNTIL } LineStep;
bool step_line(Console *console, Direction direction, LineStep how);
/* The caller is that of the selected frame. */
bool step_out(Console *console, Direction direction, const StackFrame *caller);
bool step_to(Console *console, const uint64_t *addresses, size_t count, bool in_this_frame);

/* moves.c and stops.c */
Handler do_run, do_start, do_starti, do_until, do_advance, do_goto, do_origin, do_signal, do_jump;
bool set_arguments(Console *console, const char *text);
MoveHandler do_continue, do_stepi, do_nexti, do_step, do_next, do_finish;
/* `is_same_frame` leaves out the line that names the function. */
bool print_stop(Console *console, bool is_same_frame);
void report_signal(const TargetEvent *event);
void report_finding(Console *console, const Finding *finding);

/* frames.c */
Handler do_backtrace, do_frame, do_up, do_down, info_frame;
void print_frame(Console *console, const StackFrame *frame, bool with_level);
/* The selected one, with its source line. Returns true. */
bool show_frame(Console *console);
bool select_level(Console *console, uint64_t level);

/* threads.c */
Handler do_thread, do_lane, do_item, info_threads, info_lanes;
void print_thread_name(Console *console);
bool parse_item(Console *console, const char *text, uint32_t id[3]);

/* data.c */
Handler do_print, do_printf, do_set, do_whatis, do_ptype;
/* "$1 = 5" after the prefix, and a newline. */
bool print_and_remember(Console *console, const char *prefix, const Datum *datum, char letter);

/* examine.c */
Handler do_examine;
/* Takes any "/NFU" off the text. */
bool take_format(Console *console, char **text, Format *format);
/* What is left out becomes as it was last time, if that suits the format. */
Format complete_format(const Console *console, Format format);
bool examine(Console *console, uint64_t address, const Format *format);

/* displays.c */
Handler do_display, do_undisplay, info_display;
void print_displays(Console *console);
void displays_free(Console *console);

/* listing.c */
Handler do_list, do_disassemble;
/* The frame's source line, if it has one. `list` then shows what is around it. */
void print_source_line(Console *console, const StackFrame *frame);
/* As in "0x10074 <main+8>, a.c:5", and a newline. */
void print_place(Console *console, uint64_t address);
/* The file that a bare line number means, or NULL. */
const char *current_path(Console *console);

/* info.c */
Handler do_info;
extern const Command info_commands[];
void info_list(const Console *console);
