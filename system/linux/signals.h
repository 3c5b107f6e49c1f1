/* Signals on their way from the host to the guest.
 *
 * The host does the queueing: each thread's host mask follows its guest mask, and each action has a host action. The
 * host's handler only notes the signal in the Thread, blocks the rest and interrupts the processor. FAULT_SIGNALS
 * are the engine's too, so the host never blocks them; when the guest does, they wait in the Thread. */
#pragma once

#include "system/linux/arch.h"
#include "system/linux/signal_formats.h"

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal)-1))
#define FAULT_SIGNALS (SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGFPE))
#define UNBLOCKABLE_SIGNALS (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))
/* Those that a processor raises. */
#define TRAP_SIGNALS (FAULT_SIGNALS | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGTRAP))

enum { HANDLER_DEFAULT, HANDLER_IGNORE };
enum { HAS_RESTORER = 0x4000000 }; /* SA_RESTORER, which the C library hides */

/* The host's side */

/* Inherits the ignored signals, and installs the handlers. */
void host_signals_start(Process *process);
/* Installs only those for FAULT_SIGNALS, in a supervisor's own process. */
void host_signals_catch_faults(Memory *memory);
/* Names the guest thread that the calling host thread runs, or NULL. */
void host_signals_attach(Thread *thread);
/* The thread that was last attached to the calling one. */
Thread *host_signals_thread(void);
/* Makes the host's action follow the guest's. */
void host_signals_follow(const Process *process, int signal);
/* Changes the calling thread's mask, even for the signals that the host's C library keeps, and returns the old one. */
SignalSet host_signals_mask(int how, SignalSet mask);
/* Makes execveat pass on whether the guest blocks or ignores FAULT_SIGNALS. */
long host_signals_exec(Thread *thread, int directory, const char *path, char **argv, char **envp, int flags);
/* Notes a signal as if it had been caught. */
void host_signals_inject(Thread *thread, const siginfo_t *info);
bool host_signals_take(Thread *thread, SignalSet wanted, siginfo_t *info);
/* Ends the host's process by a signal, with no core dump. */
_Noreturn void host_signals_die(int signal);

/* The guest's side */

/* Whether the default action ends the process, and whether it is also a crash, which would dump core. */
bool signal_is_fatal(int signal);
bool signal_is_crash(int signal);
/* Runs the actions of the signals that wait, and settles an interrupted system call. */
void signal_deliver(Thread *thread);
/* Raises a signal for Cpu.trap. If it is blocked or ignored, it kills. */
void signal_fault(Thread *thread, int signal, int code, uint64_t address, int trap_number);
/* The same for TRAP_FETCH, TRAP_ACCESS, TRAP_BUS and TRAP_ALIGNMENT. */
void signal_memory_fault(Thread *thread);
/* Raises SIGSEGV for a frame or context that cannot be used. */
void signal_bad_frame(Thread *thread);

void signal_set_mask(Thread *thread, SignalSet mask);
/* The same, but gives -ERESTARTNOINTR if a signal has arrived under the old mask. */
int signal_try_mask(Thread *thread, SignalSet mask);
/* Keeps signals away until signal_set_mask is next called. It gives -ERESTARTNOINTR if one has arrived. */
int signal_hold(Thread *thread);
/* Sets a mask that lasts until the system call is over, when signal_restore_mask undoes it. */
int signal_temporary_mask(Thread *thread, SignalSet mask);
/* The same for ppoll, pselect6 and epoll_pwait. It reads the guest's set at `address`, and gives the mask to hand to
 * the host's call, with a size of 8. An address of 0 gives NULL. */
int signal_read_temporary_mask(Thread *thread, uint64_t address, uint64_t size, const SignalSet **host_mask);
void signal_restore_mask(Thread *thread);
/* Either action may be NULL. */
int signal_change_action(Process *process, int signal, const SignalAction *action, SignalAction *old);

/* Where a handler's frame of `size` bytes starts before it is aligned, or 0 if the alternate stack is full. */
uint64_t signal_frame_address(const Thread *thread, const SignalAction *action, uint64_t size);

StackRecord signal_save_stack(const Thread *thread);
int signal_change_stack(Thread *thread, const StackRecord *stack);
