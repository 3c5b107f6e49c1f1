/* Describes system calls for --strace, from their rows. */
#pragma once

#include "system/linux/syscall.h"

typedef struct {
    CallId id;
    uint64_t number; /* shown if the call has no name */
    const Call *call;
    Arg values[SYSCALL_ARGS];
} TracedCall;

/* Hands one line to Process.strace. `result` is NULL before the call. */
void strace_call(Thread *thread, const TracedCall *traced, const int64_t *result);
/* The name of a call, by its number in an ABI, or NULL. */
const char *strace_call_name(const LinuxAbi *abi, uint64_t number);
