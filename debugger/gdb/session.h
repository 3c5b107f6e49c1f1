/* What the server's files share. */
#pragma once

#include "debugger/gdb/layout.h"
#include "debugger/gdb/link.h"
#include "debugger/gdb/server.h"
#include "debugger/symbols/symbols.h"

enum { SESSION_FILES = 512, SESSION_CALLS = 1024 };

typedef struct {
    Debugger *debugger;
    Target *target;
    const Guest *guest;
    Layout layout;
    uint64_t pid;

    Link link;
    Request request;
    Reply reply;
    uint8_t data[PACKET_SIZE]; /* room for any one handler's bytes */
    bool is_over;
    GdbOutcome outcome;
    TargetEvent ending;

    /* What GDB has said of itself. */
    bool is_multiprocess, knows_swbreak, knows_hwbreak;
    uint64_t passed_signals; /* the host's signal n is bit n - 1 */
    bool catches_call[SESSION_CALLS];
    int call_catch; /* a breakpoint's id, or 0 */

    struct Point *points;
    unsigned stepped_thread; /* for packets that name none; 0 for the selected one */
    unsigned only_thread;    /* if not 0, GDB believes that no other is running */
    unsigned stepping;       /* the thread that this move steps forwards, or 0 */
    bool has_jumped;         /* GDB has moved a pc since the last stop */
    int signal;              /* the host's number for the one that the last stop announced, or 0 */
    uint64_t signal_count;   /* at which it comes */
    unsigned stopped_thread;
    char last_stop[128];

    int files[SESSION_FILES]; /* each one more than the descriptor, or 0 */
    Symbols *symbols;         /* see gdb_current_symbols */
} Session;

/* Answers the rest of Session.request in Session.reply. On false the answer is an error, and nothing has changed. */
typedef bool Handler(Session *s);

/* Makes Session.symbols or brings it up to date. */
Symbols *gdb_current_symbols(Session *s);

/* state.c */
Handler gdb_read_registers, gdb_write_registers, gdb_read_one_register, gdb_write_one_register;
Handler gdb_read_memory, gdb_write_memory_hex, gdb_write_memory_binary;
/* A word of the guest's byte order, with no regard to windows. */
bool gdb_read_word(const Session *s, uint64_t address, size_t size, uint64_t *word);

/* threads.c */
Handler gdb_current_thread, gdb_select_thread, gdb_select_stepped_thread, gdb_is_thread_alive, gdb_list_threads;
/* Gives the debugger's id, or 0 for any or all. A thread that is not alive makes the request bad. */
unsigned gdb_take_thread(Session *s);
void gdb_add_thread(Session *s, unsigned id);
bool gdb_describe_threads(Session *s, FILE *out);

/* points.c */
Handler gdb_insert_point, gdb_remove_point;
/* Drops those that GDB has removed and not put back, or all. */
void gdb_prune_points(Session *s, bool all);
/* Whether GDB expects to hear of this thread. */
bool gdb_is_resumed(const Session *s, unsigned thread);
/* Adds the reason to a stop reply. */
void gdb_add_point(Session *s, const DebuggerStop *stop);
/* Finds a breakpoint at the selected thread's pc whose condition holds. */
const Breakpoint *gdb_point_at_pc(Session *s);

/* agent.c: whether any of the bytecodes, each of which comes after its length, gives other than 0 or fails. */
bool agent_holds(const Session *s, const uint8_t *expressions, size_t size);

/* moves.c */
Handler gdb_resume_actions, gdb_move_forward, gdb_move_backward, gdb_report_stop;
/* Text for GDB's console, during a move or a `monitor` command. */
void gdb_send_output(Session *s, const char *text, size_t length);

/* catches.c */
Handler gdb_pass_signals, gdb_catch_calls;
void gdb_catch_signals(Session *s);
int gdb_signal_from_host(int signal);
/* Gives -1 for one that the host lacks. */
int gdb_signal_to_host(uint64_t number);

/* transfers.c, libraries.c, files.c and monitor.c */
Handler gdb_transfer, gdb_find_thread_local, gdb_host_io, gdb_monitor;
void gdb_put_xml(FILE *out, const char *text);
bool gdb_find_auxiliary(const Session *s, uint64_t type, uint64_t *value);
bool gdb_describe_libraries(Session *s, FILE *out);
/* The loader may lie elsewhere than the program says. Any other path, of less than PATH_MAX bytes, stays as it is. */
const char *gdb_resolve_loader(const Session *s, const char *path);
void gdb_close_files(Session *s);
