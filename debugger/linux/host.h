/* The host process that makes a guest's system calls and takes its signals. It shares the debugger's address space and
 * nothing else. Each guest thread has an *agent* there: a host thread that waits until the debugger gives it the turn,
 * deals with one trap or with the signals that wait, and hands the turn back. */
#pragma once

#include "cpu/ir/instrument.h"
#include "system/linux/process.h"

typedef enum {
    AGENT_IDLE,
    /* In these two it has the turn. */
    AGENT_BUSY,
    AGENT_CALLING, /* in a host call that may block, so the turn can be taken from it */
    AGENT_BLOCKED, /* and so it was */
    AGENT_PAUSED,  /* out of that call, which it makes again after host_resume */
    AGENT_READY,   /* that call has returned */
    AGENT_HOLDING, /* it is about to deliver Agent.signal */
    AGENT_EXITED,
} AgentState;

/* A word that one thread changes and another waits on. */
typedef struct {
    atomic_uint value;
    atomic_uint sleepers;
    unsigned spins, waits; /* the waiter's own */
} Bell;

typedef struct Agent {
    Thread *thread;
    Bell state;
    atomic_bool must_pause, is_withdrawn;
    bool has_trap;    /* what it is given the turn for, from AGENT_IDLE */
    siginfo_t signal; /* the debugger may change it; with a number of 0 it is dropped */
    bool is_fatal, is_forced;
    long call;           /* the host's, which it is in */
    bool reads_terminal; /* in that call */
} Agent;

typedef struct {
    Process *process;
    Instrument *instrument;
    size_t agent_size; /* of a structure that starts with an Agent and is otherwise zeroed */
    pid_t pid, parent;
    pthread_t keeper;
    SignalSet first_mask;
    Bell news;         /* for the debugger */
    atomic_uint ready; /* agents in AGENT_READY */
    atomic_bool is_interrupted;
    _Atomic(Cpu *) running;

    /* What a turn has led to. */
    Agent *born;
    bool has_lent_memory; /* to a child of vfork */
    Instrument lent_instrument;
    atomic_bool is_gone;
    int status; /* once it is gone, as wait gives it */
} Host;

/* Fills in the hooks through which a process comes under the host. */
void host_prepare(Host *host, ProcessOptions *options);
/* Needs the first three fields. Returns the first agent, or NULL with errno set. The caller frees all agents. */
Agent *host_start(Host *host);
void host_kill(Host *host);

/* Gives an agent the turn, and returns when the turn is back or the process has gone. If others could run meanwhile,
 * a blocking call loses the turn soon; if not, only when there is news. */
void host_serve(Host *host, Agent *agent, bool others_wait);
/* Waits until Host.news differs from `seen`. */
void host_await_news(Host *host, unsigned seen);
/* Safe in a signal handler. */
void host_interrupt(Host *host);

/* Gets a blocked agent out of its call, if that would take the terminal's input or, with `guards_memory`, read the
 * guest's memory. The guest never knows. */
void host_pause(Host *host, Agent *agent, bool guards_memory);
void host_resume(Agent *agent);
/* Makes it as if a blocked call had not begun. It fails if the call has returned meanwhile. */
bool host_withdraw(Host *host, Agent *agent);
/* Queues a signal for an agent's thread, whatever its action. */
void host_send(Host *host, Agent *agent, int signal);
