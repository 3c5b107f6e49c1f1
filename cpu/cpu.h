/* What every guest's processor has, and the description through which the rest of Tercet knows a guest. */
#pragma once

#include <stdatomic.h>

#include "cpu/findings.h"
#include "cpu/float/float.h"
#include "mem/memory.h"

typedef struct Cpu Cpu;
typedef struct Lifter Lifter;

/* A place in the guest's code, with all else that translation depends on. */
typedef struct {
    uint64_t pc;
    uint64_t pending; /* with MODE_PENDING, where control goes after this instruction; otherwise 0 */
    uint64_t mode;    /* the low 16 bits are the guest's own */
} Location;

enum { MODE_GUEST = 0xffff, MODE_PENDING = 1 << 16 };

static inline bool location_equal(const Location *a, const Location *b)
{
    return a->pc == b->pc && a->mode == b->mode && a->pending == b->pending;
}

/* Two modes of one pc never share a place in a table of LOCATION_HASHES entries. */
enum { LOCATION_HASHES = 1 << 16, LOCATION_MODE_STRIDE = 0x9e37 };

static inline unsigned location_hash(uint64_t pc, uint64_t mode)
{
    return (unsigned)(pc / 4 + mode * LOCATION_MODE_STRIDE) % LOCATION_HASHES;
}

typedef struct {
    uint64_t start, end;
} CodeRange;

typedef enum {
    TRAP_FETCH = 1,  /* value: the address, which is not executable */
    TRAP_ACCESS,     /* value: the address, which is not mapped or forbids the access */
    TRAP_BUS,        /* value: the address, which lies past the end of a mapped file */
    TRAP_ALIGNMENT,  /* value: the address */
    TRAP_STALE_CODE, /* value: the address of rewritten code; never leaves the run loop */
    TRAP_AGAIN,      /* the instruction lost a race with another thread and must start over; nor does this */
    TRAP_ALONE,      /* the interpreter must run the instruction as a single step; nor does this */
    TRAP_STOP,       /* the instruction is at one of Instrument.stops; nor does this */
    TRAP_LEFT,       /* see machine_leave; nor does this */
    TRAP_END,        /* the guest has no more work: its program has an end of its own */
    TRAP_GUEST,      /* a guest numbers its own traps from here */
} TrapKind;

/* The processor stands before the instruction that trapped. */
typedef struct {
    uint32_t kind;
    uint64_t value;
} Trap;

typedef struct {
    const char *name;
    uint64_t features;
} CpuModel;

typedef enum {
    REGISTER_INTEGER,
    REGISTER_FLOAT,
    REGISTER_STATUS,
    REGISTER_PC,
    REGISTER_VECTOR,
    REGISTER_MASK
} RegisterKind;

typedef struct {
    const char *name;
    uint16_t bits;
    uint8_t kind;      /* a RegisterKind */
    uint8_t lane_bits; /* of a vector that has a lane for each work-item */
} GuestRegister;

/* Another name for some bits of a register, or of several, of which the first is the most significant. */
typedef struct {
    GuestRegister is;
    uint16_t first;
    uint8_t span; /* 0 if only the guest knows where it lies: `first` is then an index past the last register's */
    uint16_t shift;
} GuestView;

/* How to start a function or, with no return address, a snippet. */
typedef struct {
    uint64_t pc, return_address;
    uint64_t stack_top; /* on a page boundary, with room above it for the arguments */
    const uint64_t *arguments;
    size_t argument_count;
} GuestEntry;

/* What a guest does when the library checks its code. */
typedef struct {
    void (*begin)(Cpu *cpu); /* from now on a register is unset until it is written */
    void (*before_run)(Cpu *cpu);
    void (*after_trap)(const Cpu *cpu);
    /* For each register that the user counts as a result, or else for each with `is_wanted` false. */
    void (*result)(Cpu *cpu, unsigned index, bool is_wanted);
} GuestChecks;

enum { GUEST_TEXT_SIZE = 512 }; /* the mask of a shuffle can take 330 */

typedef struct {
    const char *name;
    size_t cpu_size;  /* of the guest's own structure, which starts with a Cpu */
    size_t memo_size; /* of Cpu.memo */
    unsigned address_bits;
    bool big_endian;
    unsigned bank_slots;  /* how many registers are reached through Cpu.bank */
    uint32_t bank_limits; /* the first of two slots: where Cpu.bank needs help to slide down, and to slide up */
    unsigned bank_depth;  /* up to this many slides can always be undone with no call to their helper */
    size_t extended_unit; /* where the guest's structure has an ExtendedUnit, or 0 */
    const uint32_t *busiest_slots; /* if set, the integer slots that most code uses, and then 0 */
    FloatPolicy float_policy;
    bool uses_host_floats;  /* in its C functions */
    const CpuModel *models; /* the default comes first, and a NULL name last */
    const GuestRegister *registers;
    unsigned register_count;
    const GuestView *views; /* "pc" and "sp" among them, unless registers have those names */
    unsigned view_count;
    const struct GuestRules *rules;   /* for the checks in cpu/check, if they apply */
    const GuestChecks *checks;        /* or else its own */
    const struct GuestRemote *remote; /* if GDB knows the guest */
    unsigned data_count;              /* if not 0, the later registers hold no data of the program's own */
    /* These names end with NULL. The first result is the integer one, and a guest without functions has none. */
    const char *const *results;
    const char *const *conditions; /* the status registers that only carry data from one instruction to another */
    const char *const *trap_names; /* from TRAP_GUEST on */

    void (*reset)(Cpu *cpu);
    /* Appends the IR of the next instruction. */
    void (*lift)(Lifter *lifter);
    /* Copies a register out or in, in the host's byte order. */
    void (*read_register)(const Cpu *cpu, unsigned index, void *value);
    void (*write_register)(Cpu *cpu, unsigned index, const void *value);
    /* If set, says whether a register holds no value at all. */
    bool (*is_empty)(const Cpu *cpu, unsigned index);
    /* If set, says whether the next instruction writes any of these bits of a register, which is in no slot. */
    bool (*will_write)(const Cpu *cpu, unsigned index, const void *mask);
    /* Sets the pc and the stack pointer, and what else the calling convention asks for. */
    void (*enter)(Cpu *cpu, const GuestEntry *entry);
    /* Moves past the instruction that has trapped. */
    void (*skip)(Cpu *cpu);
    /* If set, copies a cpu_state faster than memcpy, into zeros or another such state. Both are aligned as in a Cpu. */
    void (*copy_state)(void *to, const void *from);
    /* If set, makes two states that no program could tell apart equal byte for byte. */
    void (*normalise)(Cpu *cpu);
    /* Returns the instruction's length, or 0 if it cannot be read. */
    size_t (*disassemble)(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE]);
    /* Says what Cpu.trap means, when it is one of the guest's own. */
    void (*describe_trap)(const Cpu *cpu, char text[GUEST_TEXT_SIZE]);
    /* Lists the pc and then the calls that led there, and returns how many it found. */
    size_t (*backtrace)(const Cpu *cpu, uint64_t *pcs, size_t capacity);
} Guest;

enum { CPU_SCRATCH_WORDS = 1024, CPU_WATCHES = 4 };

typedef struct {
    uint64_t address, size;
} Watch;

/* A processor starts on a cache line, so that no vector in it need straddle two. */
enum { CPU_ALIGNMENT = 64 };

static inline size_t cpu_footprint(const Guest *guest)
{
    return (guest->cpu_size + CPU_ALIGNMENT - 1) & -(size_t)CPU_ALIGNMENT;
}

struct Cpu {
    const Guest *guest;
    uint64_t features;
    Memory *memory;
    MemoryLayout layout;
    struct Checked *checked;             /* set for checked memory */
    const struct Instrument *instrument; /* what watches the code, if anything */
    unsigned alone;          /* not 0 in a single step, where it counts the watched accesses of C functions */
    bool is_located;         /* machine_locate has been called since the code last called out */
    uint64_t heard;          /* the count of the first instruction that has yet to call Instrument.on_code */
    MemoryGuard *guard;      /* the run loop's, while it runs */
    struct Journal *journal; /* if set, it hears of each store before it is made */
    void *memo;              /* if set, zeroed memory that lifting may keep things in; processors share it */
    struct Runner *runner;   /* the run loop's own record of this processor */
    Findings *findings;      /* if set, the code is being checked, and cpu_report adds to these */
    struct Checker *checker; /* set with it, if the guest has rules */
    const void *device;      /* what surrounds the processor, for its guest's C functions */
    atomic_bool interrupt;   /* asks running code to return to the run loop */
    Trap trap;
    uint64_t executed;
    Watch watches[CPU_WATCHES];          /* the Instrument's, where generated code can reach them */
    uint64_t scratch[CPU_SCRATCH_WORDS]; /* belongs to whichever engine is running */

    /* From here to the end of the guest's structure is the guest's state, which holds no host pointer. */
    Location at;
    FloatEnv float_env;
    uint64_t bank; /* from the end of this structure to the middle of the banked registers, in bytes */
};

static inline void *cpu_state(const Cpu *cpu)
{
    return (void *)&cpu->at;
}

static inline size_t cpu_state_size(const Guest *guest)
{
    return guest->cpu_size - offsetof(Cpu, at);
}

static inline uint32_t bank_limit(const Guest *guest, bool is_upper)
{
    return guest->bank_limits + 8 * is_upper;
}

static inline uint64_t *cpu_bank(const Cpu *cpu)
{
    return (uint64_t *)((char *)(cpu + 1) + cpu->bank) - cpu->guest->bank_slots / 2;
}

/* For the C functions that IR calls. A trap or a fault leaves the instruction at once, so these come before any change
 * to the registers. */
_Noreturn void cpu_trap(Cpu *cpu, uint32_t kind, uint64_t value);
void *cpu_access_watched(Cpu *cpu, uint64_t address, size_t size, unsigned access);

/* Where `size` bytes at a guest address are, until the next access. Touching them may fault, which raises the guest's
 * trap. A device cannot be written in this way. */
static inline void *cpu_access(Cpu *cpu, uint64_t address, size_t size, unsigned access)
{
    if (__builtin_expect(cpu->instrument || cpu->journal || address >= cpu->layout.size, false))
        return cpu_access_watched(cpu, address, size, access);
    return (void *)(cpu->layout.base + address);
}

/* Takes any fault that a store to at most two pages would, and changes nothing. */
void cpu_probe(Cpu *cpu, uint64_t address, size_t size);
/* Stores all of the bytes or, if one of their two pages faults, none. An aligned word is stored at once. */
void cpu_store(Cpu *cpu, uint64_t address, const void *bytes, size_t size);
/* The same two for IR's own loads and stores, which an Instrument has seen already. */
void *cpu_access_unwatched(Cpu *cpu, uint64_t address, size_t size, unsigned access);
void cpu_store_unwatched(Cpu *cpu, uint64_t address, const void *bytes, size_t size);
/* After a jump to Cpu.guard, for which Cpu.trap was cleared: if the cause was a fault, makes that the trap. */
void cpu_catch(Cpu *cpu);

/* Says what Cpu.trap means, as in "access to 0x10002, which is misaligned". */
void cpu_describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE]);
/* A trap's stable name, such as "access-fault". It is NULL for one that never leaves the run loop, and past the last.
 */
const char *cpu_trap_name(const Guest *guest, uint32_t kind);

static inline void cpu_copy_state(const Guest *guest, void *to, const void *from)
{
    if (guest->copy_state)
        guest->copy_state(to, from);
    else
        __builtin_memcpy(to, from, cpu_state_size(guest));
}
