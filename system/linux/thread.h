/* The life of threads, for the files of this folder. */
#pragma once

#include "system/linux/process.h"

enum { HOST_STACK_SIZE = MACHINE_STACK_SIZE + (1 << 18) };

/* Maps a stack of that size for the host, with a guard page. Returns its lowest address, or NULL. */
char *host_stack_create(void);

/* Adds a thread to a process. Its processor is a copy of `like`, or else reset. */
Thread *thread_create(Process *process, const Cpu *like);
/* Frees a thread that is in no list, and its processor. */
void thread_destroy(Thread *thread);
/* Runs the guest on the calling host thread, whose signals must be blocked, until the guest thread exits. */
void thread_run(Thread *thread);
_Noreturn void process_end(Thread *thread, const Ending *ending);

/* Does what the kernel does to the futexes of a thread that has gone. */
void futex_release(Thread *thread);
