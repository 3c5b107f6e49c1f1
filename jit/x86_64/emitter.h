/* What the parts of the x86-64 code generator share.
 *
 * rbp points just past the Cpu, r14 at the bank if the guest has one, r15 is what is left of the budget, and rax and
 * xmm15 are scratch. The host's stack holds only return addresses: a guest's call is a host call, whose way back checks
 * that the guest really returned there. A computed jump or a return has its pc in rdx and its mode in ecx. An entry
 * finds in the sign flag whether the budget is spent. Between regions the guest's busiest slots are in the registers of
 * host_pinned. */
#pragma once

#include "cpu/ir/evaluate.h"
#include "jit/x86_64/assembler.h"

enum { SLICE = 1 << 14 }; /* instructions between looks at Cpu.interrupt */
enum { MXCSR_INVALID = 0x01, MXCSR_UNDERFLOW = 0x10, MXCSR_FLAGS = 0x3f, MXCSR_MASK_SHIFT = 7 };
enum { MXCSR_DAZ = 0x40, MXCSR_FTZ = 0x8000 };
enum { STATE = RBP, BANK = R14, BUDGET = R15 };

/* Generated code's use of Cpu.scratch. It lies at the end, so that the last fields have short offsets. */
typedef struct {
    IrWide spills[SPILLS];
    IrWide operands[4]; /* more spills, for an operation's own use */
    IrWide vectors[CLASS_SIZE];
    uint64_t registers[CLASS_SIZE];
    const uint8_t *stop_address; /* just past the start of the instruction that stopped or called C */
    JitLink *link;
    uint64_t is_sample;
    uint64_t entry_stack, stack_limit;
    uint64_t horizon; /* the count at which the budget runs out */
    int64_t reserve;  /* how much further it may be moved */
    int64_t margin;   /* from there to the limit */
    uint32_t host_mxcsr, mxcsr;
    uint16_t host_x87_control, host_x87_status;
    bool holds_mxcsr;        /* the host's MXCSR is the guest's */
    bool holds_x87;          /* the extended unit is in the host's x87, not in memory */
    uint64_t bank_limits[2]; /* as addresses */
    uint64_t outside[6];     /* the bits that an address aligned to 1, 2, 4 ... 32 bytes must not have */
} Frame;

enum { FRAME_OFFSET = (offsetof(Cpu, scratch) + sizeof(((Cpu *)0)->scratch) - sizeof(Frame)) & -sizeof(IrWide) };

enum { OPERAND_SPILL = SPILLS };

static inline Frame *frame_of(Cpu *cpu)
{
    return (Frame *)((char *)cpu + FRAME_OFFSET);
}

static inline X86Operand slot_operand(const Guest *guest, IrSlot slot, unsigned size)
{
    if (slot & IR_BANKED)
        return mem(BANK, 8 * (int64_t)(slot - IR_BANKED) - 4 * (int64_t)guest->bank_slots, size);
    return mem(STATE, (int64_t)slot - (int64_t)sizeof(Cpu), size);
}

#define CPU_FIELD(field, size) mem(STATE, (int64_t)offsetof(Cpu, field) - (int64_t)sizeof(Cpu), size)
#define FRAME_WORD(field, index, size) \
    mem(STATE, (int64_t)(FRAME_OFFSET + offsetof(Frame, field) + 8 * (size_t)(index)) - (int64_t)sizeof(Cpu), size)
#define FRAME(field) FRAME_WORD(field, 0, sizeof(((Frame *)0)->field))

/* Constants for generated code. Each pair is for IR_F32 and IR_F64. */
typedef struct {
    uint64_t sign[2][2], magnitude[2][2], least_normal[2][2], byte_swap[2][2], half[2][2];
    uint64_t upper_half;
    uint32_t mxcsr[4][4]; /* by FloatEnv.flush and FloatRounding */
    uint8_t flags[64];    /* from MXCSR's */
} Pool;

/* Called from a site whose budget is spent; each returns if it got more. Quick regions call the second. */
typedef struct {
    const uint8_t *plain, *sampling;
} Polls;

/* Code that all regions share. */
typedef struct {
    const uint8_t *miss;            /* returns to the run loop, at rdx and ecx */
    const uint8_t *miss_pending;    /* the same, with Cpu.at.pending already written */
    const uint8_t *look_up;         /* jumps to rdx and ecx */
    const uint8_t *look_again;      /* the same, from the wrong entry; it clears rsi, and gives up if that is clear */
    const uint8_t *stop;            /* called from a site */
    const uint8_t *stop_at_fault;   /* the same, with stop_address already written */
    Polls polls[2];                 /* by JitOptions.is_punctual */
    const uint8_t *unlinked;        /* called with the address of a link just after the call */
    const uint8_t *call_c;          /* calls rax, with the Cpu as the first argument */
    const uint8_t *call_c_from;     /* the same, for the site before rdi */
    const uint8_t *call_with_slots; /* the same, with the pinned slots in memory for the while */
    const uint8_t *load_x87, *store_x87;     /* these keep every register */
    const uint8_t *load_mxcsr, *store_mxcsr; /* and these all but rax */
    const uint8_t *enter;
    const Pool *pool;
    const Guest *guest;
    bool traps_floats; /* see jit_create */
} Routines;

/* A call to C, in which every register that holds something is saved in the frame. */
typedef struct {
    const IrHelper *helper;
    Place arguments[3];
    RegisterSet occupied;
    bool may_stop;
} HostCall;

/* A call that finds the operands in Frame.operands, and leaves the result after them. */
typedef struct {
    HostCall call;
    Place operands[3], result;
} Evaluation;

typedef enum {
    STUB_STOP,
    STUB_POLL,
    STUB_LINK,
    STUB_ROUTINE,
    STUB_CALL,
    STUB_EVALUATE,
    STUB_ENTRY,
    STUB_LITERAL
} StubKind;

/* A rare path, which is emitted after the region's own code. */
typedef struct {
    StubKind kind;
    const uint8_t *jump, *back;
    JitSite site;
    union {
        HostCall call;
        Evaluation evaluation;
        const uint8_t *routine;
        JitEntry *entry;
        JitLink *link;
        unsigned reach;
        IrWide literal;
    };
} Stub;

typedef struct {
    const uint8_t *address;
    const uint8_t *branch; /* the one jump that leads here, until the label is placed */
} HostLabel;

/* A plain load into a vector register. While no code follows it, the instruction that uses it may take its place. */
typedef struct {
    IrRef value;
    X86Operand address;
    const uint8_t *start, *end;
} LastLoad;

/* The last float operation that raised no flag, and the code that then put MXCSR back. */
typedef struct {
    uint64_t manner;
    unsigned label;
    const uint8_t *restore, *end;
} Silence;

/* The host has the flags of the operation that made a value, until it runs on from `end`. */
typedef struct {
    IrRef value;
    unsigned size;
    const uint8_t *end;
} HostFlags;

struct Emitter {
    Assembler as;
    Routines routines;
    Allocator a;
    const Program *program;
    const Ir *ir;
    const Cpu *cpu;
    Output *output;
    const JitOptions *options;
    const IrOp *instruction; /* the IR_INSN that was last passed */
    unsigned label;          /* and the label */
    HostFlags flags;
    LastLoad last_load;
    Silence silence;
    const uint8_t *each; /* the head of the open loop */
    unsigned each_step;
    HostLabel labels[MAX_NODES];
    struct Fixup {
        const uint8_t *jump;
        unsigned label;
    } fixups[2 * MAX_NODES];
    unsigned fixup_count, stub_count;
    uint8_t pinned_at[IR_SLOT_KEYS]; /* for each word that a step can name: its register, or 0 */
    Stub stubs[MAX_SITES];
};

/* routines.c */
void emit_routines(Assembler *as, Routines *routines, const Guest *guest);
/* Saves a register in the frame, or brings it back. */
void emit_keep(Assembler *as, int reg, bool saving);
/* Moves the pinned slots between their registers and memory. */
void emit_pinned(Assembler *as, const Guest *guest, bool to_slots);
/* Finds the code for rdx and ecx, and leaves its address in rax. `mode` is NULL unless it is constant. */
void emit_look_up(Assembler *as, const uint64_t *mode);

/* emit.c */
/* These go around each piece of code. The second adds its stubs. */
void emit_begin(Emitter *e, const JitOptions *options, Output *output);
EmitResult emit_end(Emitter *e);
X86Operand operand_at(const Emitter *e, Place place, unsigned size);
/* A place as an operand, with a constant that no instruction could hold moved to rax. */
X86Operand source_at(Emitter *e, Place place, unsigned size);
X86Operand source_in(Emitter *e, int scratch, Place place, unsigned size);
void emit_move(Emitter *e, int to, Place from, unsigned size);
/* Readies a site before the current instruction. No operand may be taken after it. */
JitSite before_instruction(Emitter *e, SiteKind kind, IrRef trap_value);
/* Makes the site apply to a fault in the code that follows. */
void add_site(Emitter *e, JitSite site);
Stub *add_stub(Emitter *e, StubKind kind, const uint8_t *jump, JitSite site);
/* Supplies the operand in_cache(NULL, ...) of the instruction just emitted, which must have no immediate. */
void add_literal(Emitter *e, const IrWide *value);
void stop_if(Emitter *e, HostCond cond, JitSite site);

/* A condition whose operands have been taken. */
typedef struct {
    ZydisMnemonic mnemonic; /* none, for a constant */
    Place first, second;
    unsigned size;
    HostCond cond;
    const IrOp *comparison; /* if it is one */
} Condition;

/* baseline.c */
void emit_baseline_routines(Emitter *e);
/* integer.c */
HostCond host_condition(Cond cond);
Condition take_condition(Emitter *e, IrRef value);
HostCond emit_condition(Emitter *e, const Condition *condition);
void emit_integer(Emitter *e, const IrOp *op);
/* float.c */
void emit_float(Emitter *e, const IrOp *op);
/* C code finds the flags in Cpu.float_env, and may change them and the rounding there. */
void emit_store_float_env(Emitter *e);
void emit_load_float_env(Emitter *e);
/* hooks.c */
void emit_hook(Emitter *e, const IrOp *op);
void emit_mxcsr_routines(Emitter *e);
/* Makes sure that the host's MXCSR is the guest's if the operation needs that, or the host's own if it calls out. */
void emit_hold_mxcsr(Emitter *e, const IrOp *op);
/* vector.c */
void emit_vector_constant(Emitter *e, const IrOp *op);
void emit_low_half(Emitter *e, const IrOp *op);
void emit_vector(Emitter *e, const IrOp *op);
/* vector_float.c: the same as an IR_CMP, on the flags of a comparison of floats, or else CC_NEVER. */
HostCond order_condition(const Emitter *e, const IrOp *comparison);
/* x87.c */
/* These put the extended unit in the host's x87 and in memory, unless it is there. */
void emit_load_x87(Emitter *e);
void emit_store_x87(Emitter *e);
/* Undoes a store that only some paths make. */
void emit_reload_x87(Emitter *e);
void emit_extended_access(Emitter *e, const IrOp *op, X86Operand address);
void emit_extended(Emitter *e, const IrOp *op);
/* x87_state.c */
void host_load_x87(Cpu *cpu);
void host_store_x87(Cpu *cpu);
/* An IrHelper for the operations that are no one instruction of the host's. `bits` is the ExtendedInsn. */
uint64_t host_run_x87(Cpu *cpu, uint64_t bits, uint64_t unused, uint64_t also_unused);
/* Stores it from the context of a signal whose handler will not return. */
void host_rescue_x87(Cpu *cpu, const void *context);
/* memory.c */
void emit_memory(Emitter *e, const IrOp *op);
void emit_integer_load(Emitter *e, const IrOp *op, int result, X86Operand address);
ZydisMnemonic store_mnemonic(const IrOp *op);
ZydisMnemonic move_of_size(unsigned size);
/* lanes.c */
void emit_lanes(Emitter *e, const IrOp *op);
/* calls.c */
void emit_call(Emitter *e, const IrOp *op);
void emit_host_call(Emitter *e, const HostCall *call, JitSite site);
void emit_evaluation(Emitter *e, const Evaluation *evaluation);
/* control.c */
void emit_control(Emitter *e, const IrOp *op);
void emit_head(Emitter *e, Location at);
void emit_payment(Emitter *e, int instructions);
/* A jump or call to a known place, and one to rdx and ecx, of which `mode` is the latter if it is constant. */
void emit_link(Emitter *e, IrCode code, Location target);
void emit_transfer(Emitter *e, IrCode code, bool has_pending, const uint64_t *mode);
void emit_pending(Emitter *e, X86Operand target);
/* After a call: goes on only if the guest has come back here. */
void emit_return_check(Emitter *e, Location resume);
void emit_entry_check(Emitter *e, uint64_t pc);
void emit_poll(Emitter *e, JitSite site, unsigned reach);
