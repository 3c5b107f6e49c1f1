/* The checks that lead to findings. While Cpu.checker is set, a guest's lifter adds its own to the IR, and marks the
 * transfers at which the calling convention may apply. */
#pragma once

#include "cpu/ir/lifter.h"

/* What the processors of one machine share. */
typedef struct Checks {
    Findings *findings;
    struct Rewrites *rewrites; /* for a guest that must flush the code that it writes */
    /* In a whole program the calling convention holds only between modules, and its loader has private ones. */
    bool is_program;
    uint64_t loader_start, loader_end;
} Checks;

static inline bool in_loader(const Checks *checks, uint64_t address)
{
    return address >= checks->loader_start && address < checks->loader_end;
}

/* Returns NULL when memory runs out. */
Checks *checks_create(const Guest *guest, FindingHook *hook, void *context);
void checks_destroy(Checks *checks);
/* Makes them those of a whole program, whose kernel flushes whatever it writes or maps. */
void checks_watch_program(Checks *checks, Memory *memory);
/* Call these around fork, with the memory locked. They take NULL. */
void checks_before_fork(Checks *checks);
void checks_after_fork(Checks *checks);

enum { MOST_PRESERVED = 17, MOST_CALLS = 32 };

/* A function that has yet to return, as it started. */
typedef struct {
    uint64_t link, sp;
    unsigned window;
    uint64_t preserved[MOST_PRESERVED];
} OpenCall;

/* The registers in which a function may leave a result, beside those that no check looks at. */
typedef struct {
    unsigned stacked; /* at the top of the extended unit */
    bool is_mmx;
} Results;

/* One processor's part. */
typedef struct Checker {
    Checks *checks;
    struct Unset *unset; /* NULL in a program, all of whose registers the kernel has set */
    IrSlot preserved[MOST_PRESERVED];
    unsigned preserved_count, first_banked;
    /* The function that the library's user has called, if any. */
    bool is_called;
    bool has_private_calls;
    OpenCall root;
    uint64_t controls;
    Results results;
    /* The calls within that or, in a program, between modules. The oldest may have been dropped. */
    unsigned depth;
    OpenCall calls[MOST_CALLS];
} Checker;

/* Returns NULL when memory runs out. */
Checker *checker_create(Checks *checks, Cpu *cpu);
void checker_destroy(Checker *checker);
/* Takes the state as that of a function which has just been called. */
void checker_enter(Cpu *cpu);

/* A call or a return that is being checked. */
typedef struct {
    const Cpu *cpu;
    bool is_return;
    uint32_t mode;
    Results results; /* none, for a call */
    uint64_t from, target, link;
} Boundary;

/* The address to report, or 0 if the convention does not hold here after all. It is slow, so ask last. */
uint64_t boundary_blame(const Boundary *boundary);

enum { LARGEST_PLACE = 64 };

/* Where a register's value lies. The size is 0 for one that always counts as set. */
typedef struct {
    IrSlot slot;
    unsigned size;
    const char *name;
} RegisterPlace;

static inline void *slot_address(const Cpu *cpu, IrSlot slot)
{
    return slot & IR_BANKED ? (void *)&cpu_bank(cpu)[slot - IR_BANKED] : (char *)cpu + slot;
}

/* Guest.rules */
typedef struct GuestRules {
    RegisterPlace (*place)(const Cpu *cpu, unsigned index);
    size_t slots_end; /* no slot that may be unset lies beyond this, unless it is banked */
    IrSlot notes;     /* nor among these bytes, where the guest keeps what only C can make sense of */
    unsigned notes_size;
    IrSlot flags;           /* the FlagRecipe. A write to its register puts those bits, in their places, in `a` */
    uint64_t flag_bits;     /* of that register */
    IrSlot undefined_flags; /* if not 0, it has the bits of the word of flags that the manual leaves undefined */
    bool needs_flush;

    /* The calling convention. Registers go by their index, and a list of them ends with 0. Preserved
     * ones that are banked come last, and are adjacent. */
    IrSlot sp;
    uint64_t kept_bits; /* of the stack pointer, and of a register that is preserved */
    const uint8_t *preserved, *arguments;
    uint8_t integer_result, float_result;
    uint8_t link_register, frame_pointer; /* if a call writes one; if a return may need one */
    uint8_t first_stacked;                /* the top of the extended unit, if there is one */
    unsigned stacked_results;             /* the most that a function may leave there */
    unsigned stack_bias, stack_alignment;
    unsigned link_size;   /* that a call pushes */
    unsigned link_skip;   /* a return may land this far past the link */
    unsigned least_frame; /* of a function that calls another */
    bool callee_may_pop;  /* its arguments, in some convention that programs use */
    const struct GuestFrames *frames;

    /* Where a function that has just been called is to return. */
    uint64_t (*link)(const Cpu *cpu);
    /* The call that has this link, or 0 if there is none. */
    uint64_t (*call_before)(const Cpu *cpu, uint64_t link);
    /* The rest may be NULL. */
    void (*resume)(Cpu *cpu); /* the state may have been changed, or run, with no checks */
    unsigned (*window)(const Cpu *cpu);
    /* The bits of the modes that a called function must preserve, and the register that has some of them. */
    uint64_t (*controls)(const Cpu *cpu);
    const char *(*control_name)(uint64_t bits);
    void (*check_boundary)(const Boundary *boundary);
} GuestRules;

typedef struct {
    IrCode code; /* IR_JUMP, IR_CALL or IR_RETURN */
    uint64_t from;
    IrRef target;
    unsigned popped; /* bytes, beside the link */
    bool is_stub;    /* a jump such as a linkage table makes, and not as longjmp or an unwinder does */
} Transfer;

/* Call this just before the operation that ends the block. */
void lift_checked_transfer(Lifter *lifter, Transfer transfer);
