/* What Linux does differently on each processor: traps, signal frames and the calling convention. */
#pragma once

#include "system/linux/abi.h"
#include "system/linux/process.h"

typedef struct {
    uint64_t flags;
    uint64_t stack; /* 0 to keep the parent's */
    uint64_t tls, parent_tid, child_tid;
    pid_t parent;
    uint64_t next_pc; /* These two are for prepare_clone to tell start_child. */
    int tls_entry;
} CloneRequest;

/* All that goes into a signal's frame but the registers. */
typedef struct {
    const siginfo_t *info;
    SignalAction action;
    SignalSet mask; /* to return to */
} Delivery;

typedef struct {
    uint64_t number; /* in LinuxArch.abi */
    uint64_t arguments[6];
} CallRequest;

enum { CLASSIC_SIGNALS = 32 };

/* What a program may execute if it has no PT_GNU_STACK to say so. */
typedef enum { UNMARKED_STACK, UNMARKED_ONLY_CODE, UNMARKED_ALL_READABLE } UnmarkedRule;

enum { ARCH_AUXV_ENTRIES = 3 };

struct LinuxArch {
    const char *name; /* as Image.arch gives it */
    const Guest *guest;
    const LinuxAbi *abi;
    const LinuxArch *superset; /* whose dynamic loader can also run these programs */
    const char *sysroot;       /* where Debian's cross packages put the libraries */
    const char *platform;      /* for AT_PLATFORM, or NULL */
    bool is_native;            /* the host can run these programs itself */
    UnmarkedRule unmarked;
    uint64_t page_size, stack_top, pie_base, shm_alignment, least_signal_stack;
    const uint8_t *signals;       /* CLASSIC_SIGNALS numbers, by the host's; 0 or no table where they are the same */
    const char *stack_fault_name; /* of the signal that the host's SIGSTKFLT stands for */
    bool restorer_argument;       /* rt_sigaction takes the restorer before the size */
    bool negated_signal;          /* sigaction takes a signal's number with either sign */
    bool int_band;                /* si_band is an int and not a long */

    /* Gives the first entries of the auxiliary vector, and returns their number. */
    unsigned (*describe_cpu)(const Cpu *cpu, uint64_t auxv[ARCH_AUXV_ENTRIES][2]);
    /* Sets up a new program, whose argument count lies at `stack`. */
    int (*start)(Cpu *cpu, uint64_t entry, uint64_t stack);
    /* The lowest address in use. */
    uint64_t (*stack_pointer)(const Cpu *cpu);
    /* Acts on Cpu.trap, mostly through syscall_serve and signal_fault. */
    void (*trap)(Thread *thread);
    /* Fails unless Cpu.trap asks for a system call. */
    bool (*read_call)(const Cpu *cpu, CallRequest *request);
    /* Gives the guest a system call's result, and steps over and counts the instruction that made it. */
    void (*finish_call)(Cpu *cpu, int64_t result);
    /* Readies the parent and the child's stack, and may change CloneRequest.stack. */
    int (*prepare_clone)(Thread *thread, CloneRequest *request);
    /* Finishes the call on the child's copy of the processor. */
    void (*start_child)(Cpu *cpu, const CloneRequest *request);
    /* These two fail if the frame cannot be written, or makes no sense. */
    bool (*enter_handler)(Thread *thread, const Delivery *delivery);
    bool (*leave_handler)(Thread *thread, bool has_info);
};

extern const LinuxArch linux_sparc, linux_sparc32plus, linux_sparc64, linux_i386, linux_x86_64;
