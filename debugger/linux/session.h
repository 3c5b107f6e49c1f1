/* What the files of the Linux target share. The debugger's own thread runs every instruction, of one guest thread at a
 * time. Each other tick is one turn of an agent (host.h), and is logged with all that it changed (changes.h). So a
 * replay needs nothing of Linux. */
#pragma once

#include "debugger/linux/changes.h"
#include "debugger/linux/host.h"

typedef struct Strand {
    Agent agent;
    struct Strand *prev, *next; /* among those that are alive now */
    unsigned id;
    bool is_blocked;
    /* These are about the frontier. */
    bool has_trapped; /* its next tick began with an instruction that trapped */
    Trap trap;        /* its last, which a replay overwrites in the processor */
    int64_t call;     /* the guest's number of the system call that it is in, or NO_CALL */
    int sent;         /* a signal from the debugger, which needs no announcing */
} Strand;

enum { NO_CALL = -1 };

/* A tick that is no plain instruction, or else a change of thread just before a tick. */
typedef struct Event {
    struct Event *prev, *next;
    uint64_t count;
    uint64_t pc;
    Strand *strand;
    Strand *born;
    void *born_state;
    TargetEvent *signal; /* that it delivers */
    int64_t call;
    bool is_switch;
    bool has_trapped;
    bool blocks, returns, exits, ends;
    size_t size;
    _Alignas(uint64_t) uint8_t changes[];
} Event;

typedef struct {
    TargetModule *list;
    size_t count, capacity;
    bool is_stale;
} Modules;

typedef struct {
    Target target;
    Process *process;
    Host host;
    Space space;
    Recorder recorder;
    Modules modules;
    uint8_t auxv[AUXV_WORDS * sizeof(uint64_t)];

    Strand *strands, *current;
    unsigned last_id;
    bool has_ended;
    TargetEvent ending;

    uint64_t frontier, turn_end;
    bool is_past, has_children;
    bool may_diverge;    /* the guest has had volatile memory, so a replay is not trusted to find the present */
    Checkpoint *present; /* in that case, while it is left */
    Event *log;
    Event *next_event;  /* NULL at the log's end */
    size_t other_bytes; /* of history, beside the copies of pages */
} Session;

static inline Session *session_of(Target *target)
{
    return (Session *)target;
}

static inline Cpu *strand_cpu(const Strand *strand)
{
    return strand->agent.thread->cpu;
}

/* One call of TargetOps.run. */
typedef struct {
    uint64_t until;
    unsigned wanted;
    TargetEvent *event;
    bool is_over;
} Run;

/* Each of these takes a run one step further: at the frontier, and behind it. */
void live_step(Session *session, Run *run);
void replay_step(Session *session, Run *run);
/* Makes a processor forget what it knows beside its state, as it must when that is put back. */
void strand_rewind(Strand *strand);
/* Takes the changes of thread that the log has at this count. */
void replay_switches(Session *session);
/* TargetOps.give_turn */
void live_give_turn(Session *session, Strand *strand);
/* Puts a blocked thread back before its system call, if that has yet to return. */
bool live_withdraw_call(Session *session, Strand *strand);
/* Hands back the turn of a thread whose fault is no longer to happen. */
void live_withdraw_fault(Session *session, Strand *strand);

/* run.c */

void run_target(Target *target, uint64_t until, unsigned events, TargetEvent *event);
/* Ends the run with an event of this kind if it is wanted, and gives that to fill in; or else NULL. */
TargetEvent *run_announce(Run *run, TargetEventKind kind);
void run_fail_with(Run *run, const char *text);
/* Runs the current thread up to a count. Returns whether it has trapped, and the run may go on. */
bool run_instructions(Session *session, Run *run, uint64_t until);
/* Of the system call that the current thread has trapped for, or NO_CALL. It may end the run. */
int64_t run_find_call(Session *session, Run *run);
/* What follows from an event, once its changes are made. */
void run_pass_event(Session *session, Run *run, const Event *event);

/* checkpoints.c */

Checkpoint *checkpoint_save(Target *target);
bool checkpoint_restore(Target *target, const Checkpoint *checkpoint);
void checkpoint_drop(Target *target, Checkpoint *checkpoint);
/* At the frontier, or where the future is about to be forgotten. */
void session_enter_present(Session *session);

/* log.c */

/* Adds an event at this count, with the recorder's changes. It gives NULL when memory runs out. */
Event *log_add(Session *session, const Event *like);
/* Each frees the threads that only those events knew. */
void log_forget_before(Session *session, uint64_t count);
void log_forget_rest(Session *session);
void strand_destroy(Strand *strand);

/* modules.c */

bool modules_at(Session *session, size_t index, TargetModule *module);
bool modules_may_change(Session *session, const Event *event);
