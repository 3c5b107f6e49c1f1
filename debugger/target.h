/* What the debugger needs of a thing that it debugs: a Linux program, a board, a snippet or a kernel.
 *
 * Time is one count for all threads. It goes up by one for each *tick*: an instruction, or any other change to the
 * guest's state, such as a signal's delivery or the return of a system call that had blocked. So a count names one
 * state. The highest count so far is the *frontier*. Up to it a target replays, and repeats no side effect; past it, a
 * target runs and records. While a processor runs, its Cpu.executed is the count.
 *
 * Only one host thread is in a target at a time, but for `interrupt`. */
#pragma once

#include "cpu/ir/instrument.h"
#include "machine/machine.h"

typedef struct Target Target;
typedef struct Checkpoint Checkpoint; /* each target's own */

typedef enum {
    TARGET_REACHED,     /* the count that was asked for */
    TARGET_INTERRUPTED, /* it may come late, from an `interrupt` that an earlier run had no need of */
    /* Nothing comes after these two, and another run says the same. The last state can still be read. */
    TARGET_ENDED,
    TARGET_TRAPPED, /* by a trap that nothing handles, or a failure of the target's own */
    /* The rest come only if asked for. These two are about the next tick, even if that is the run's first. */
    TARGET_SIGNAL,
    TARGET_SYSTEM_CALL,
    /* These are about the last tick of this run, and come instead of TARGET_REACHED or TARGET_INTERRUPTED. If several
     * apply, the first is given. */
    TARGET_MODULES, /* it may have changed the list of modules */
    TARGET_SYSTEM_RETURN,
    TARGET_SWITCH, /* the next tick is another thread's */
} TargetEventKind;

#define TARGET_EVENT(kind) (1U << (kind))

typedef struct {
    TargetEventKind kind;
    int number;       /* of the system call, or of the signal as the host numbers it; at the end, the exit status */
    bool is_fatal;    /* the signal will end the program; at the end, `number` is the signal that did */
    const char *name; /* of the signal, system call or trap; it is never freed */
    char text[GUEST_TEXT_SIZE]; /* the cause, if there is more to say: "access to 0x8, which is not mapped" */
    unsigned thread;            /* whose system call has returned, if that may not be the running one */
    bool has_lane;              /* a trap is one lane's */
    unsigned lane;
} TargetEvent;

/* It holds until the target next runs or is restored. */
typedef struct {
    unsigned id;        /* from 1, in order of creation; the same on every replay */
    Cpu *cpu;           /* only to be read */
    uint64_t system_id; /* what the guest calls it, or 0 */
    char name[64];      /* may be empty */
    bool is_blocked;
} TargetThread;

typedef struct {
    const char *path;    /* on the host; it lives as long as the target */
    uint64_t start, end; /* from where the file's first page lies to the end of its last mapping */
} TargetModule;

typedef struct {
    /* Runs until Target.now is `until`, which is above it, or to an event. `events` is a set of TARGET_EVENT. */
    void (*run)(Target *target, uint64_t until, unsigned events, TargetEvent *event);
    /* Ends the current run, or else the next. From a listener or an Instrument's helper, it lets no further tick begin.
     * It is safe in a signal handler, and also ends a run in which every thread is blocked. */
    void (*interrupt)(Target *target);

    /* Lists the threads that are alive, and fails past the last. */
    bool (*thread_at)(Target *target, size_t index, TargetThread *thread);
    /* The id of the thread that has the next tick. A helper of the Instrument may call this and `thread_at`. */
    unsigned (*running)(Target *target);

    /* These ignore protection, copy all or nothing, and tell no listener. A helper of the Instrument may read. The
     * debugger makes the user's changes again whenever a replay passes them, so a target need not log them. */
    bool (*read)(Target *target, uint64_t address, void *bytes, size_t size);
    bool (*write)(Target *target, uint64_t address, const void *bytes, size_t size);
    /* If NULL, the thread's Cpu is written. It returns NULL, or else why it changes nothing. */
    const char *(*write_register)(Target *target, unsigned thread, unsigned index, const void *value);

    /* Checkpoints are made at any count, behind the frontier too, and restored and dropped in any order. `save` returns
     * NULL when memory runs out. `restore` sets Target.now, and clears each Cpu.heard. */
    Checkpoint *(*save)(Target *target);
    bool (*restore)(Target *target, const Checkpoint *checkpoint);
    void (*drop)(Target *target, Checkpoint *checkpoint);
    /* The bytes that all checkpoints and the log hold. It is asked often. */
    size_t (*history_size)(Target *target);
    void (*destroy)(Target *target);

    /* The rest may be NULL. */

    /* No checkpoint before this count is left, so its log can go. */
    void (*forget_past)(Target *target, uint64_t count);
    /* The user is about to change the state, so Target.now becomes the frontier. Later checkpoints are dropped after
     * this. It returns NULL, or else why that cannot be, and then changes nothing. */
    const char *(*forget_future)(Target *target);
    /* At the frontier: the next tick delivers this signal to the thread, in place of any that TARGET_SIGNAL has
     * announced. With 0 there is none. */
    void (*set_signal)(Target *target, unsigned thread, int number);
    /* At the frontier: gives a thread the next two ticks at least, if it can run. It may be called at any count. */
    void (*give_turn)(Target *target, unsigned thread);
    /* Lists the ELF files that are mapped, the program first, and fails past the last. */
    bool (*module_at)(Target *target, size_t index, TargetModule *module);
    /* NULL if the guest has no call of that number. */
    const char *(*system_call_name)(Target *target, unsigned number);
    /* The auxiliary vector, as the guest got it. */
    const void *(*auxiliary_vector)(Target *target, size_t *size);
    /* Opens a file to read, by the path that the guest knows. Gives a descriptor or a negated errno. */
    int (*open_file)(Target *target, const char *path);
    /* Where a work-item is, by its global id. It fails unless its work-group is running. */
    bool (*find_item)(Target *target, const uint32_t id[3], unsigned *thread, unsigned *lane);
    /* The reverse, which also says whether the lane is switched on. It fails for a lane that has no work-item. */
    bool (*item_at)(Target *target, unsigned thread, unsigned lane, uint32_t id[3], bool *is_active);
    /* The lane whose access the Instrument is hearing of. */
    unsigned (*accessing_lane)(Target *target);
    /* Whether the next tick only finishes the instruction at the pc, so that a breakpoint there does not apply. */
    bool (*is_midway)(const Cpu *cpu);
} TargetOps;

/* A target's own structure starts with this one, zeroed. */
struct Target {
    const TargetOps *ops;
    const Guest *guest;
    Machine *machine;      /* whose MachineOptions.instrument is the next field */
    Instrument instrument; /* the debugger fills it in */
    uint64_t now;          /* it need not be right during a run */
    unsigned lanes;        /* of a thread, if it has work-items */
    bool is_checked;       /* it looks for findings */
    const char *image;     /* if set, the path of an ELF file that has been copied to where it was linked */
    /* These may be NULL. The first puts the present state in a window, between runs. The second sees the state in which
     * the debugger ends. */
    void (*show)(void *viewer), (*on_leave)(void *viewer);
    void *viewer;

    /* The debugger sets these, and the target calls them during a run. */
    struct Debugger *debugger;
    /* A tick writes memory where the Instrument cannot see it, as a system call does; on replay too. Only a target with
     * no such ticks reports reads. `access` is MEMORY_READ, MEMORY_WRITE or both. */
    void (*on_access)(struct Debugger *debugger, uint64_t address, uint64_t size, unsigned access);
    /* The debugger remembers findings, and ignores those that come behind the frontier. */
    void (*on_finding)(struct Debugger *debugger, const Finding *finding);
};
