/* What the files of the debugger's core share. */
#pragma once

#include "debugger/debugger.h"

typedef struct {
    Breakpoint is;
    uint8_t *before, *after; /* of a watchpoint: its bytes before the last tick that touched them, and a spare */
    uint8_t *hit_values;     /* room for both, for `hit` */
    DebuggerStop hit;        /* its last in this move, if the reason says so */
    unsigned touches;        /* the kinds of access that the tick at hand has made to them */
    uint64_t touched;
    unsigned lane; /* that did, or else the selected one */
} Entry;

typedef struct {
    Entry *entries;
    size_t count;
} Entries;

/* What the Instrument is set up for. */
typedef struct {
    bool is_stale;
    uint64_t *addresses; /* in order */
    size_t address_count;
    unsigned kinds;       /* a bit for each BreakKind that is enabled */
    unsigned watched;     /* the Instrument's may be more: see arm.c */
    uint64_t first, last; /* no watched byte lies outside these */
    Watch watches[CPU_WATCHES];
    size_t watch_count; /* it may be more than those */
    bool hears_all;     /* of instructions */
} Armed;

typedef struct {
    Checkpoint *checkpoint;
    uint64_t count;
    size_t edits; /* how many had been made to its state */
} Saved;

/* A change that the user made. */
typedef struct {
    uint64_t count;
    unsigned thread; /* 0 for memory */
    uint64_t place;  /* an address, or a register's index */
    size_t size;
    void *bytes;
} Edit;

typedef struct {
    Finding is;
    uint64_t count;
} Found;

typedef struct {
    Saved *saved; /* in order, and never none */
    size_t saved_count;
    Edit *edits;
    size_t edit_count, edits_made;
    Found *found;
    size_t found_count;
    uint64_t frontier;
    uint64_t slice;              /* the ticks of one run */
    double pace;                 /* the nanoseconds of one tick */
    uint64_t unsaved, save_time; /* nanoseconds of running since the last checkpoint, and of making that */
    size_t size;                 /* just after it */
    bool has_thinned, has_forgotten;
} History;

typedef enum {
    SCAN_NONE,  /* breakpoints are ignored */
    SCAN_FIRST, /* a hit stops the run */
    SCAN_LAST,  /* a hit replaces the one before */
} Scan;

#define NO_COUNT UINT64_MAX

struct Debugger {
    Target *target;
    DebuggerOptions options;
    unsigned thread, lane;
    const Cpu *last_cpu;
    Entries breakpoints;
    int last_id, last_internal_id;
    Armed armed;
    History history;
    uint64_t modules; /* a hash of their list */
    bool is_shown;    /* the target's window has the present state */
    uint64_t unshown; /* nanoseconds of running since it had */

    /* The move that is under way. */
    atomic_bool is_moving, is_interrupted;
    uint64_t start, elapsed; /* a count, and nanoseconds of running */
    Scan scan;
    unsigned awaited; /* the thread that is being stepped */
    bool is_reversed, has_hit;
    DebuggerStop stop;
    unsigned stop_lane;
    uint8_t *stop_values;
    struct Origin *origin; /* if set, it hears of instructions in place of the breakpoints */

    /* The run that is under way. An instruction may start twice, and so repeat its calls. */
    bool is_replaying, is_overshooting;
    uint64_t hook_count; /* during a call for a code breakpoint, and otherwise NO_COUNT */
    uint64_t next_code;  /* the first count at which such a call is news */
    bool has_touches;
    uint64_t touch_count; /* or NO_COUNT where the target has not said */
    unsigned touch_thread;
    unsigned announced; /* the events that have come already at this count */

    char error[GUEST_TEXT_SIZE];
};

#define FOR_EACH_ENTRY(entry, d) \
    for (Entry *entry = (d)->breakpoints.entries; entry < (d)->breakpoints.entries + (d)->breakpoints.count; entry++)

static inline Debugger *debugger_of(const Instrument *instrument)
{
    return ((const Target *)((const char *)instrument - offsetof(Target, instrument)))->debugger;
}

static inline bool is_armed(const Debugger *d, BreakKind kind)
{
    return d->scan != SCAN_NONE && d->armed.kinds >> kind & 1;
}

/* The kinds of access that a breakpoint of this kind watches in memory. */
static inline unsigned watched_by(BreakKind kind)
{
    return kind == BREAK_CHANGE || kind == BREAK_WRITE ? MEMORY_WRITE
           : kind == BREAK_READ                        ? MEMORY_READ
           : kind == BREAK_ACCESS                      ? MEMORY_READ | MEMORY_WRITE
                                                       : 0;
}

static inline unsigned running_thread(const Debugger *d)
{
    return d->target->ops->running(d->target);
}

static inline bool is_alive(Debugger *d, unsigned id)
{
    TargetThread thread;

    return debugger_find_thread(d, id, &thread);
}

/* debugger.c. The first two return false. */
__attribute__((format(printf, 2, 3))) bool core_fail(Debugger *d, const char *format, ...);
bool core_out_of_memory(Debugger *d);
__attribute__((format(printf, 2, 3))) void core_notify(const Debugger *d, const char *format, ...);
/* Makes room for one more item in an array from malloc, which `array` points to. */
bool core_grow(void *array, size_t count, size_t item_size);
void core_check_modules(Debugger *d);
/* Selects the running thread if the selected one is gone, and a lane that it has. */
void core_settle_selection(Debugger *d);
/* Fails if there is no such thread. */
bool core_read_register(Debugger *d, unsigned thread, unsigned index, void *value);
size_t core_register_size(const Guest *guest, unsigned index);

/* breakpoints.c */
bool entry_create(Debugger *d, const Breakpoint *breakpoint, Entry *entry);
void entry_destroy(const Entry *entry);

/* arm.c */
/* Makes the Instrument suit the breakpoints. */
bool arm(Debugger *d);
/* Takes out what no breakpoint needs any longer. */
void arm_relax(Debugger *d);
/* Before each run. */
void arm_watches(Debugger *d);

/* hits.c */
void hits_attach(Debugger *d);
/* Before a scan, and after a change of state that was no tick. */
void hits_read_watched(Debugger *d);
/* Each of these judges the breakpoints of some kinds, at the count that the target stands at. */
void hits_judge_code(Debugger *d, const Cpu *cpu, uint64_t count);
void hits_judge_touches(Debugger *d);
void hits_judge_registers(Debugger *d, unsigned thread);
void hits_judge_catch(Debugger *d, BreakKind kind, const TargetEvent *event, const Finding *finding, unsigned thread);
void hits_drop_touches(Debugger *d);
/* Makes this the stop, with its own copy of the watched values. */
void hits_record(Debugger *d, const DebuggerStop *hit, size_t size);

/* history.c */
bool history_start(Debugger *d);
void history_free(Debugger *d);
/* Where the next run must end at the latest. */
uint64_t history_bound(const Debugger *d);
/* After each run. It makes a checkpoint if one is due. */
void history_note_run(Debugger *d, uint64_t ticks, uint64_t nanoseconds);
void history_note_finding(Debugger *d, const Finding *finding, uint64_t count);
/* The last checkpoint at or before a count, or else the first. */
const Saved *history_find(const Debugger *d, uint64_t count);
bool history_restore(Debugger *d, const Saved *saved);
void history_save(Debugger *d);
void history_tell_of_loss(Debugger *d);
/* Makes again the changes that the user made at this count. */
void history_redo_edits(Debugger *d);
bool history_forget_future(Debugger *d);
/* Copies the bytes. */
bool history_edit(Debugger *d, Edit edit);

/* moves.c */
void move_begin(Debugger *d, Scan scan);
const DebuggerStop *move_end(Debugger *d, StopReason reason);
/* After a step: judges the code breakpoints at the stepped thread's pc. */
StopReason move_judge_arrival(Debugger *d);

/* forward.c */
/* Runs to a count, or to whatever Debugger.scan stops at. */
StopReason advance(Debugger *d, uint64_t until);
/* Goes to a count in either direction, past all breakpoints. */
StopReason seek(Debugger *d, uint64_t count);

/* backward.c */
/* Runs from where the target stands to `end`, and records the last hit on the way. */
typedef StopReason Scanner(Debugger *d, uint64_t end);
/* Scans ever earlier stretches of at most `most` ticks, and goes to the first hit that one has. */
StopReason search_back(Debugger *d, Scanner *scanner, uint64_t most);
StopReason continue_back(Debugger *d);
StopReason step_back(Debugger *d);

/* origin.c */
/* Whether an instruction with this operation might write the register. */
bool origin_wants(const struct Origin *origin, const IrOp *op);
/* The next tick is no instruction. */
void origin_pause(struct Origin *origin);
void origin_hear(struct Origin *origin, const Cpu *cpu, uint64_t count);
