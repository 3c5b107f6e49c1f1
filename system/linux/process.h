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
    SignalSet mask;
} SignalAction;

typedef struct {
    uint64_t base, size;
    bool disarms; /* SS_AUTODISARM */
} SignalStack;

struct Process {
    CallState calls;
    const LinuxAbi *abi;
    const LinuxArch *arch;
    Memory *memory;
    Machine *machine;
    /* Set under --strace. It takes one line, without its newline. */
    void (*strace)(void *context, const char *line);
    void *context;
};

struct Thread {
    Process *process;
    Cpu *cpu;
    pid_t tid;
};

/* Makes a host system call that may block. If a signal for the guest arrives before the call has begun, or while it
 * waits and can be repeated, the result is -ERESTARTNOINTR or -ERESTARTSYS. Return those as they are, like -EINTR. */
long thread_blocking_call(Thread *thread, long number, long a, long b, long c, long d, long e, long f);

/* For ppoll, pselect6 and epoll_pwait: reads the guest's set at `address`, which becomes the thread's mask until the
 * system call is over, and gives the mask to hand to the host's call, with a size of 8. An address of 0 gives NULL. */
int thread_temporary_mask(Thread *thread, uint64_t address, uint64_t size, const SignalSet **host_mask);

/* 0, and numbers that are no signal, stay as they are. */
int signal_to_host(const Process *process, int guest_signal);
int signal_to_guest(const Process *process, int signal);
/* Copy a guest's sigset_t, of `size` bytes by its own account. */
int signal_set_read(const Process *process, uint64_t address, uint64_t size, SignalSet *set);
int signal_set_write(const Process *process, uint64_t address, SignalSet set);
int signal_info_read(const Process *process, uint64_t address, siginfo_t *info);
int signal_info_write(const Process *process, uint64_t address, const siginfo_t *info);
/* Reads a guest's struct sigevent, for timer_create and mq_notify. */
int signal_event_read(const Process *process, uint64_t address, struct sigevent *event);
/* To be called with what read() gave: if `file` is a signalfd, turns the records at `address` into the guest's. */
void signal_file_convert(const Process *process, int file, uint64_t address, size_t size);

/* Turns a guest's path into the host's, in place. An absolute path that exists in the sysroot is taken from there. If
 * the call follows a last symbolic link, /proc/self/exe becomes the guest's program. */
void process_host_path(const Process *process, char path[PATH_MAX], bool follow);
/* What readlink must give for a guest's path, or NULL to ask the host. */
const char *process_read_link(const Process *process, const char *path);
/* Opens a guest's path if it is one of the files in /proc that describe the guest, and stores the descriptor or a
 * negated errno. The flags are the host's. */
bool process_open_emulated(Process *process, const char *path, int flags, int *result);

/* Tercet's own descriptors have high numbers, and the guest must find them closed. Returns the lowest one that is at
 * least `from`, or -1. */
int process_own_file(const Process *process, unsigned from);
/* To be called before the guest closes `file` or duplicates onto it. Moves Tercet's own use of it elsewhere. */
void process_release_file(Process *process, int file);
