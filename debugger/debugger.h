/* The debugger's core, which the console and the GDB server both drive. It runs a Target forwards and backwards, and
 * prints nothing. target.h says what a count is. One thread calls all of this, but for debugger_interrupt. */
#pragma once

#include "debugger/target.h"

typedef struct Debugger Debugger;

typedef struct {
    size_t history_limit; /* in bytes; 0 for DEBUGGER_HISTORY_LIMIT */
    /* Both may be NULL. The first gets a sentence, such as that the oldest history is forgotten. */
    void (*on_notice)(void *context, const char *text);
    /* The list of modules may have changed. It may add and remove breakpoints, which a run then goes on with. */
    void (*on_modules)(void *context);
    void *context;
} DebuggerOptions;

enum { DEBUGGER_HISTORY_LIMIT = 1 << 30, DEBUGGER_VALUE_SIZE = 256 /* holds any register */ };

/* The debugger owns its target from here on, also if these fail, as they do when memory runs out. The second starts
 * afresh on another target of the same guest, and keeps the breakpoints. */
Debugger *debugger_create(Target *target, const DebuggerOptions *options);
bool debugger_restart(Debugger *debugger, Target *target);
void debugger_destroy(Debugger *debugger);
/* For its guest, modules and work-items. Do not run it, or change its state. */
Target *debugger_target(const Debugger *debugger);
/* Why the last call that returned false, 0 or NULL did so, as a sentence with no capital and no full stop. */
const char *debugger_error(const Debugger *debugger);

/* Brings the target's window up to date, if it has one. Call it before waiting for the user. */
void debugger_show(Debugger *debugger);

/* Threads. A stop selects the thread that it is about, and a hit on a work-item its lane. */

bool debugger_thread_at(Debugger *debugger, size_t index, TargetThread *thread);
bool debugger_find_thread(Debugger *debugger, unsigned id, TargetThread *thread);
bool debugger_select_thread(Debugger *debugger, unsigned id);
unsigned debugger_thread(const Debugger *debugger);
bool debugger_select_lane(Debugger *debugger, unsigned lane);
unsigned debugger_lane(const Debugger *debugger);

/* State. Read registers from the selected thread's processor, by its Guest's description; it is never NULL, and holds
 * until the next move. A change of a register or of memory forgets the history that lies ahead. */

const Cpu *debugger_cpu(Debugger *debugger);
/* The index is one for Guest.write_register. The value of one that no register or view describes has 8 bytes. */
bool debugger_write_register(Debugger *debugger, unsigned index, const void *value);
/* These ignore protection, and copy all or nothing. */
bool debugger_read(Debugger *debugger, uint64_t address, void *bytes, size_t size);
bool debugger_write(Debugger *debugger, uint64_t address, const void *bytes, size_t size);
/* The selected thread gets this signal next, in place of the one that it stopped for. 0 is none. */
bool debugger_set_signal(Debugger *debugger, int number);

/* Breakpoints, watchpoints and catches, all of which stop a move in either direction. */

typedef enum {
    BREAK_CODE,   /* before the instruction at `address` */
    BREAK_CHANGE, /* these four watch `size` bytes; this one ignores a write that changes nothing */
    BREAK_WRITE,
    BREAK_READ,
    BREAK_ACCESS,
    BREAK_REGISTER,    /* a change of the register whose index is `number`, in `thread`; it runs by single steps */
    BREAK_FINDING,     /* after the instruction that shows it; `number` is a FindingKind */
    BREAK_SIGNAL,      /* before its delivery; a fatal one stops a move anyway */
    BREAK_SYSTEM_CALL, /* before it, and after it */
} BreakKind;

enum { BREAK_ANY = -1, BREAK_WATCH_LIMIT = 1 << 20 /* bytes */ };

typedef struct DebuggerStop DebuggerStop;

/* Says whether a hit counts. It sees the state of the hit with its thread selected, and for a watchpoint the state
 * after the access. It may only read, and must give the same answer whenever it sees the same count: going back
 * calls it for many hits, in no order. It may be called on another host thread, while the one that moves waits. */
typedef bool BreakCondition(Debugger *debugger, const DebuggerStop *hit, void *context);

typedef struct {
    BreakKind kind;
    uint64_t address, size;
    int number;      /* for a catch, which one, or BREAK_ANY */
    unsigned thread; /* 0 for any */
    bool has_item;   /* BREAK_CODE only where this work-item's lane is switched on */
    uint32_t item[3];
    BreakCondition *condition; /* may be NULL */
    void *context;
    bool is_disabled;
    bool is_internal; /* its id is negative, and it gives way to another that is hit at the same time */
    int id;           /* the debugger fills this in */
} Breakpoint;

/* Returns the id, or 0. */
int debugger_add_breakpoint(Debugger *debugger, const Breakpoint *breakpoint);
bool debugger_remove_breakpoint(Debugger *debugger, int id);
/* Replaces the one that has this one's id. */
bool debugger_change_breakpoint(Debugger *debugger, const Breakpoint *breakpoint);
/* These give NULL if there is none. The order is that of creation. */
const Breakpoint *debugger_find_breakpoint(const Debugger *debugger, int id);
const Breakpoint *debugger_breakpoint_at(const Debugger *debugger, size_t index);

/* Moves. */

typedef enum { FORWARD, BACKWARD } Direction;

typedef enum {
    STOPPED_DONE,       /* the move did what was asked */
    STOPPED_BREAKPOINT, /* of any kind */
    STOPPED_SIGNAL,     /* a fatal one comes next; another move forward delivers it */
    STOPPED_TRAP,       /* the guest cannot go on */
    STOPPED_END,        /* the program has ended; its last state and its history remain */
    STOPPED_INTERRUPT,
    STOPPED_HISTORY, /* at the oldest count that is remembered */
    STOPPED_ERROR,   /* see debugger_error */
} StopReason;

/* A watchpoint stops a move forward after the instruction, and a move backward before it. */
struct DebuggerStop {
    StopReason reason;
    uint64_t count;
    unsigned thread;
    Breakpoint breakpoint;
    TargetEvent event; /* for a signal, system call, trap or end */
    const Finding *finding;
    /* For a watchpoint. The values are all that it watches, earlier and later in the program's own time. */
    uint64_t address; /* the first watched byte that was touched */
    unsigned access;
    const uint8_t *before, *after;
};

/* Each returns where and why it stopped, which holds until the next move. A breakpoint at the place where a move starts
 * does not stop it. */
const DebuggerStop *debugger_continue(Debugger *debugger, Direction direction);
/* One tick of the selected thread. Others run if it is their turn, and may hit breakpoints. Arriving at a code
 * breakpoint is a hit. */
const DebuggerStop *debugger_step(Debugger *debugger, Direction direction);
/* Ignores breakpoints. A count past the frontier runs the program on. */
const DebuggerStop *debugger_goto(Debugger *debugger, uint64_t count);
/* These go back to just before the last tick that wrote any of the bytes, or that changed the selected thread's
 * register in the bits of `mask`, which is laid out as its value and may be NULL for all. They ignore breakpoints, and
 * fill in the stop as a watchpoint does. If history has no such tick, they stay and give STOPPED_HISTORY. */
const DebuggerStop *debugger_origin_of_memory(Debugger *debugger, uint64_t address, uint64_t size);
const DebuggerStop *debugger_origin_of_register(Debugger *debugger, unsigned index, const void *mask);
/* Several breakpoints may be hit at once. This lists all that the last move stopped for, in the order of their
 * creation, and gives NULL past the last. Each holds until the list of breakpoints changes. */
const DebuggerStop *debugger_hit_at(const Debugger *debugger, size_t index);
/* Stops any move that is under way, and each later one until it is cleared. It is safe in a signal handler and on any
 * thread. */
void debugger_interrupt(Debugger *debugger);
bool debugger_is_interrupted(const Debugger *debugger);
void debugger_clear_interrupt(Debugger *debugger);

typedef struct {
    uint64_t oldest, now, frontier; /* counts */
    size_t checkpoints, bytes, limit;
} HistoryExtent;

HistoryExtent debugger_history(Debugger *debugger);
void debugger_limit_history(Debugger *debugger, size_t bytes);
/* Lists the findings up to the frontier, each with the count after its instruction, and gives NULL past the last. */
const Finding *debugger_finding_at(const Debugger *debugger, size_t index, uint64_t *count);
