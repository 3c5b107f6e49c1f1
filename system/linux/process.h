/* A Linux process and its threads. Each guest thread is one host thread, and descriptors and ids are the host's.
 * Functions that return int or long give a negated host errno on failure. */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <signal.h>

#include "machine/machine.h"
#include "system/linux/call_state.h"

typedef struct LinuxAbi LinuxAbi;
typedef struct LinuxArch LinuxArch;
typedef struct Process Process;
typedef struct Thread Thread;

/* Signal n is bit n - 1. Sets and numbers are the host's unless their name says otherwise. */
typedef uint64_t SignalSet;

enum { SIGNAL_COUNT = 64, SIGINFO_SIZE = 128 };

/* Results of a system call that the guest never sees. The first three have the kernel's numbers and meanings. */
enum {
    ERESTARTSYS = 512,    /* restart, unless a handler without SA_RESTART runs: then EINTR */
    ERESTARTNOINTR = 513, /* always restart: the call has not begun */
    ERESTARTNOHAND = 514, /* restart, unless a handler runs: then EINTR */
    EJUSTRETURN = 517,    /* the call has set the registers itself */
};

typedef struct {
    uint64_t handler, flags, restorer; /* the flags are the host's */
    uint64_t return_address;           /* the restorer that is used, which some ABIs pass apart */
    SignalSet mask;
} SignalAction;

typedef struct {
    uint64_t base, size;
    bool disarms; /* SS_AUTODISARM */
} SignalStack;

typedef enum { END_EXIT, END_SIGNAL, END_LIMIT, END_MISMATCH } EndKind;

typedef struct {
    EndKind kind;
    int status;     /* END_EXIT */
    siginfo_t info; /* END_SIGNAL */
    bool trapped;   /* the signal came from Cpu.trap */
} Ending;

/* The descriptors that Tercet itself writes to. */
typedef enum { OWN_MESSAGES, OWN_TRACE, OWN_FILE_COUNT } OwnFile;

/* For whoever runs the guest's instructions itself, and leaves only traps and signals to the guest's host threads, each
 * of which calls these. With ProcessOptions.step and `end`, this is all that happens outside the machine. */
typedef struct {
    void (*on_start)(Thread *thread); /* of a new thread, while its parent waits */
    void (*on_exit)(Thread *thread);  /* in place of thread_destroy */
    void (*on_child)(Thread *thread); /* in a new process, after fork or vfork */
    /* Stands in for thread_host_call. */
    long (*blocking_call)(Thread *thread, long number, const long arguments[6]);
    /* Comes before a signal takes effect, and may change it or refuse it. */
    bool (*admits)(Thread *thread, siginfo_t *info, bool is_forced);
    /* In the host's handler: a signal that is not for the guest only breaks off a blocking call. */
    bool (*owns)(const siginfo_t *info);
} Supervisor;

typedef struct {
    const char *path; /* of the program */
    int file;         /* the program, if it is open already; otherwise -1 */
    char *const *argv, *const *envp;
    const char *sysroot; /* an absolute path, or NULL to find one */
    const char *model;   /* NULL for the default */
    Engine engine;
    uint64_t limit; /* on instructions, over all threads; 0 for none */
    /* The start of a command that runs another guest as this one was run. It must take the options that
     * calls/exec.c adds. */
    char *const *command;
    const char *kept_limits; /* from the guest that executed this one, or NULL */
    /* There is more to say than a crash: fatal signals must reach `end`, and a child keeps OWN_MESSAGES. */
    bool observed;

    /* Called once, as the other threads stop. It must end the host's process. */
    void (*end)(Thread *thread, const Ending *ending);
    /* These may be NULL. `step` is called over and over in place of thread_step, and `strace` takes one line. */
    void (*step)(Thread *thread);
    void (*strace)(const Thread *thread, const char *line);
    /* If set, the program is checked. The thread is in the middle of a run, so its registers mean nothing. */
    void (*on_finding)(const Thread *thread, const Finding *finding);
    MachineCodeHook *on_code;
    const Supervisor *supervisor;
    const struct Instrument *instrument;
    void *context;
} ProcessOptions;

/* A directory that holds the guest's own files. */
typedef struct {
    const char *path;    /* NULL if there is none */
    bool libraries_only; /* it was found and not named, so it stands only for /lib, /lib32 and /lib64 */
} Sysroot;

enum { AUXV_WORDS = 48 };

/* What belongs to the address space, and so is shared with a child of vfork. The memory's lock guards it. */
typedef struct {
    char path[PATH_MAX];
    Sysroot sysroot;
    uint64_t heap_start, heap_end;
    uint64_t stack_bottom;
    uint64_t mapping_top; /* mappings are placed downwards from here */
    int future_locks;     /* mlockall's flags, with MCL_FUTURE; or 0 */
    bool reads_execute;   /* READ_IMPLIES_EXEC */
    uint64_t arguments, environment, environment_end;
    uint64_t auxv[AUXV_WORDS];
    unsigned auxv_words;
} Program;

struct Process {
    CallState calls;
    const LinuxAbi *abi;
    const LinuxArch *arch;
    Memory *memory;
    Machine *machine;
    struct Checks *checks; /* NULL unless the program is checked */
    Program *program;
    ProcessOptions options;
    bool is_child, shares_memory;
    atomic_int own_files[OWN_FILE_COUNT]; /* -1 for none */
    _Atomic uint64_t claimed, spent;      /* of the limit on instructions */
    atomic_bool ending;

    pthread_mutex_t lock; /* guards the rest */
    Thread *threads;
    SignalAction actions[SIGNAL_COUNT];
};

struct Thread {
    Process *process;
    Thread *prev, *next;
    Cpu *cpu;
    pid_t tid;
    bool exited;
    void *context; /* belongs to ProcessOptions.step */
    uint64_t clear_tid, robust_list;
    char **exec_vectors; /* kept here so that the parent of a vfork can free them */

    volatile sig_atomic_t attention; /* signal_deliver has work to do */
    int restart;                     /* the code of the interrupted system call that the processor stands before */
    SignalSet mask;
    SignalSet saved_mask, temporary_host_mask;
    bool has_saved_mask;
    SignalStack signal_stack;
    struct {
        uint64_t number, code, address;
        bool will_retry;      /* its signal is being delivered, and the instruction is not done */
    } last_trap;              /* for a processor whose signal frames all show it */
    _Atomic SignalSet caught; /* taken from the host, and not yet given to the guest */
    siginfo_t caught_info[SIGNAL_COUNT];
};

enum { PROCESS_ERROR_SIZE = 2 * PATH_MAX };

/* Loads a program, or returns NULL with the cause in `error`. A host process can hold one guest process. */
Process *process_create(const ProcessOptions *options, char error[PROCESS_ERROR_SIZE]);
/* Takes over the host's signals, and makes the calling thread the guest's first. */
_Noreturn void process_run(Process *process);
/* The same, on a stack of HOST_STACK_SIZE with all signals blocked. The guest starts with `mask`. */
_Noreturn void process_run_here(Process *process, SignalSet mask);
/* For a process that has not run, or whose host process has gone. */
void process_destroy(Process *process);
/* Does one thing: delivers the signals that wait, or runs at most `budget` instructions and deals with their trap. */
void thread_step(Thread *thread, uint64_t budget);

/* Makes a host system call that may block. If a signal for the guest arrives before the call has begun, or while it
 * waits and can be repeated, the result is -ERESTARTNOINTR or -ERESTARTSYS. Return those as they are, like -EINTR. */
long thread_blocking_call(Thread *thread, long number, const long arguments[6]);
/* The same, unseen by the supervisor. */
long thread_host_call(Thread *thread, long number, const long arguments[6]);

/* Tercet's own descriptors have high numbers, and the guest must find them closed. Returns the lowest one that is at
 * least `from`, or -1. */
int process_own_file(const Process *process, unsigned from);
/* Takes over a descriptor as one of them. */
bool process_keep_file(Process *process, OwnFile use, int file);
/* To be called before the guest closes `file` or duplicates onto it. Moves Tercet's own use of it elsewhere. */
void process_release_file(Process *process, int file);
