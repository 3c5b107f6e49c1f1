/* The code that all regions share: the ways in and out, the budget, and calls to C. */
#include "jit/x86_64/emitter.h"

static const int callee_saved[] = {RBX, RBP, R12, R13, R14, R15};

enum { CALLEE_SAVED_COUNT = sizeof callee_saved / sizeof *callee_saved };

static const Pool *emit_pool(Assembler *as, const Guest *guest, bool traps_floats)
{
    const unsigned unmasked = traps_floats ? MXCSR_INVALID | MXCSR_UNDERFLOW : 0;
    Pool pool = {.sign = {{1U << 31}, {1ULL << 63}},
                 .magnitude = {{INT32_MAX}, {INT64_MAX}},
                 .least_normal = {{1U << 23}, {1ULL << 52}},
                 .byte_swap = {{0x00010203}, {0x0001020304050607}},
                 .half = {{0x3f000000}, {0x3fe0000000000000}},
                 .upper_half = ~(uint64_t)UINT32_MAX};
    static const uint32_t roundings[] = {[FLOAT_TO_ZERO] = 0x6000, [FLOAT_UP] = 0x4000, [FLOAT_DOWN] = 0x2000};
    const uint8_t meanings[] = {FLOAT_INVALID,        guest->float_policy.reports_denormals ? FLOAT_DENORMAL : 0,
                                FLOAT_DIVIDE_BY_ZERO, FLOAT_OVERFLOW,
                                FLOAT_UNDERFLOW,      FLOAT_INEXACT};

    for (unsigned flags = 0; flags < sizeof pool.flags; flags++)
        for (unsigned bit = 0; bit < sizeof meanings; bit++)
            pool.flags[flags] |= (flags & ~unmasked) >> bit & 1 ? meanings[bit] : 0;
    for (unsigned flush = 0; flush < 4; flush++)
        for (unsigned rounding = 0; rounding < 4; rounding++)
            pool.mxcsr[flush][rounding] = (MXCSR_FLAGS & ~unmasked) << MXCSR_MASK_SHIFT | roundings[rounding] |
                                          (flush & FLOAT_FLUSH_RESULTS ? MXCSR_FTZ : 0) |
                                          (flush & FLOAT_FLUSH_OPERANDS ? MXCSR_DAZ : 0);
    assemble_align(as, 64);

    const Pool *placed = (const Pool *)as->next;
    assemble_data(as, &pool, sizeof pool);
    return placed;
}

/* Finds the place for `pc` and ecx in one of the JumpTables. Leaves rsi at the start of the code. */
static void emit_probe(Assembler *as, size_t table, int pc, const uint64_t *mode)
{
    /* location_hash, times the size of an entry. */
    if (mode) {
        ASM(as, LEA, sized(RAX, 4), mem(pc, 4 * (int64_t)location_hash(0, *mode), 8));
    } else {
        ASM(as, IMUL, sized(RAX, 4), sized(RCX, 4), imm(4L * LOCATION_MODE_STRIDE));
        ASM(as, ADD, sized(RAX, 4), sized(pc, 4));
    }
    ASM(as, AND, sized(RAX, 4), imm(4L * (LOCATION_HASHES - 1)));
    ASM(as, LEA, whole(RSI), in_cache(as->space->code, 8));
    ASM(as, MOV, sized(RAX, 4), indexed(RSI, RAX, 1, (int64_t)table - (int64_t)sizeof(JumpTables), 4));
    ASM(as, ADD, whole(RAX), whole(RSI));
}

void emit_look_up(Assembler *as, const uint64_t *mode)
{
    emit_probe(as, offsetof(JumpTables, first), RDX, mode);
}

static void emit_look_ups(Assembler *as, Routines *routines)
{
    assemble_align(as, 16);
    routines->look_up = as->next;
    emit_look_up(as, NULL);
    ASM(as, JMP, whole(RAX));

    routines->look_again = as->next;
    ASM(as, TEST, whole(RSI), whole(RSI));
    assemble_jump(as, CC_E, routines->miss);
    ASM(as, IMUL, sized(RSI, 4), sized(RDX, 4), imm(SECOND_HASH_FACTOR));
    ASM(as, SHR, sized(RSI, 4), imm(SECOND_HASH_SHIFT));
    emit_probe(as, offsetof(JumpTables, second), RSI, NULL);
    ASM(as, XOR, sized(RSI, 4), sized(RSI, 4));
    ASM(as, JMP, whole(RAX));
}

void emit_keep(Assembler *as, int reg, bool saving)
{
    X86Operand own = sized(reg, reg >= XMM0 ? 32 : 8);
    X86Operand saved = reg >= XMM0 ? FRAME_WORD(vectors, 4 * (reg - XMM0), 32) : FRAME_WORD(registers, reg, 8);

    ASM_AS(as, reg >= XMM0 ? ZYDIS_MNEMONIC_VMOVDQU : ZYDIS_MNEMONIC_MOV, saving ? saved : own, saving ? own : saved);
}

void emit_pinned(Assembler *as, const Guest *guest, bool to_slots)
{
    for (unsigned i = 0; i < count_pinned(guest); i++) {
        const X86Operand slot = slot_operand(guest, guest->busiest_slots[i], 8), own = whole(host_pinned[i]);

        ASM(as, MOV, to_slots ? slot : own, to_slots ? own : slot);
    }
}

/* Readies the Cpu and the host for C code. */
static void emit_before_c(Assembler *as, const Routines *routines)
{
    ASM(as, MOV, FRAME_WORD(registers, BUDGET, 8), whole(BUDGET));
    ASM_BARE(as, VZEROUPPER);
    if (!routines->guest->bank_slots)
        return;
    ASM(as, SUB, whole(BANK), whole(STATE));
    ASM(as, MOV, CPU_FIELD(bank, 8), whole(BANK));
}

/* Changes rsi. */
static void emit_load_bank(Assembler *as, const Guest *guest)
{
    if (!guest->bank_slots)
        return;
    for (int i = 0; i < 2; i++) {
        ASM(as, MOV, whole(RSI), slot_operand(guest, bank_limit(guest, i), 8));
        ASM(as, ADD, whole(RSI), whole(STATE));
        ASM(as, MOV, FRAME_WORD(bank_limits, i, 8), whole(RSI));
    }
    ASM(as, MOV, whole(BANK), CPU_FIELD(bank, 8));
    ASM(as, ADD, whole(BANK), whole(STATE));
}

/* Returns the common tail, which leaves with whatever stop_address says. */
static const uint8_t *emit_exits(Assembler *as, Routines *routines)
{
    routines->miss = as->next;
    ASM(as, MOV, CPU_FIELD(at.pending, 8), imm(0));
    routines->miss_pending = as->next;
    ASM(as, MOV, CPU_FIELD(at.pc, 8), whole(RDX));
    emit_pinned(as, routines->guest, true);
    ASM(as, MOV, CPU_FIELD(at.mode, 8), whole(RCX));
    ASM(as, MOV, FRAME(stop_address), imm(0));

    const uint8_t *leave = as->next;
    emit_before_c(as, routines);
    ASM(as, MOV, whole(RSP), FRAME(entry_stack));
    for (int i = CALLEE_SAVED_COUNT; i--;)
        ASM(as, POP, whole(callee_saved[i]));
    ASM_BARE(as, RET);
    return leave;
}

static void emit_stop(Assembler *as, Routines *routines, const uint8_t *leave)
{
    int reg;

    routines->unlinked = as->next;
    ASM(as, POP, whole(RAX));
    ASM(as, MOV, whole(RAX), mem(RAX, 0, 8));
    ASM(as, MOV, FRAME_WORD(link, 0, 8), whole(RAX));
    assemble_jump(as, CC_ALWAYS, routines->miss);

    routines->stop = as->next;
    ASM(as, POP, FRAME(stop_address));
    routines->stop_at_fault = as->next;
    FOR_EACH_BIT (reg, host_allocatable(routines->guest))
        emit_keep(as, reg, true);
    assemble_jump(as, CC_ALWAYS, leave);
}

/* For punctual code, which has its reach in rax: grants a slice or what is left, which may be nothing. */
static void emit_punctual_grant(Assembler *as, const uint8_t *refused)
{
    ASM(as, SUB, whole(RAX), whole(BUDGET));
    ASM(as, SUB, whole(RAX), FRAME(reserve));
    ASM(as, CMP, whole(RAX), FRAME(margin));
    assemble_jump(as, CC_G, refused);
    ASM(as, MOV, sized(RAX, 4), imm(SLICE));
    ASM(as, CMP, whole(RAX), FRAME(reserve));
    ASM(as, CMOVNLE, whole(RAX), FRAME(reserve));
    ASM(as, SUB, FRAME(reserve), whole(RAX));
    ASM(as, ADD, FRAME(horizon), whole(RAX));
    ASM(as, ADD, whole(BUDGET), whole(RAX));
}

/* Grants another slice of the budget, changing no other register, or goes to `refused`. */
static void emit_grant(Assembler *as, const uint8_t *refused)
{
    ASM(as, SUB, FRAME(reserve), imm(SLICE));
    assemble_jump(as, CC_L, refused);
    ASM(as, ADD, FRAME(horizon), imm(SLICE));
    ASM(as, ADD, whole(BUDGET), imm(SLICE));
}

/* Calls that never return pile up on the stack, at most a slice's worth between two polls; leaving drops them. */
static Polls emit_polls_with(Assembler *as, const uint8_t *stop, void (*grant)(Assembler *, const uint8_t *))
{
    Polls polls = {.plain = as->next};

    ASM(as, CMP, CPU_FIELD(interrupt, 1), imm(0));
    assemble_jump(as, CC_NE, stop);
    ASM(as, CMP, whole(RSP), FRAME(stack_limit));
    assemble_jump(as, CC_B, stop);
    grant(as, stop);
    ASM_BARE(as, RET);

    /* Slices end at multiples of their size. */
    polls.sampling = as->next;
    ASM(as, TEST, FRAME_WORD(horizon, 0, 4), imm(JIT_SAMPLE_PERIOD - 1));
    assemble_jump(as, CC_NE, polls.plain);
    ASM(as, MOV, FRAME(is_sample), imm(1));
    assemble_jump(as, CC_ALWAYS, stop);
    return polls;
}

static void emit_polls(Assembler *as, Routines *routines)
{
    routines->polls[false] = emit_polls_with(as, routines->stop, emit_grant);
    routines->polls[true] = emit_polls_with(as, routines->stop, emit_punctual_grant);
}

static void emit_call_c(Assembler *as, Routines *routines)
{
    assemble_align(as, 16);
    routines->call_c = as->next;
    ASM(as, MOV, whole(RDI), mem(RSP, 0, 8));
    routines->call_c_from = as->next;
    ASM(as, MOV, FRAME(stop_address), whole(RDI));
    emit_before_c(as, routines);
    ASM(as, MOV, whole(BANK), whole(RSP));
    ASM(as, AND, whole(RSP), imm(-16));
    ASM(as, LEA, whole(RDI), mem(STATE, -(int64_t)sizeof(Cpu), 8));
    ASM(as, CALL, whole(RAX));
    ASM(as, MOV, whole(RSP), whole(BANK));
    emit_load_bank(as, routines->guest);
    ASM_BARE(as, RET);
}

/* Calls `function` with the Cpu, and changes no register but the scratch ones. */
static const uint8_t *emit_keeping_call(Assembler *as, const Routines *routines, void (*function)(Cpu *))
{
    const uint8_t *start = as->next;
    int reg;

    FOR_EACH_BIT (reg, host_allocatable(routines->guest))
        emit_keep(as, reg, true);
    ASM(as, MOV, whole(RAX), imm((int64_t)(uintptr_t)function));
    assemble_call(as, routines->call_c);
    FOR_EACH_BIT (reg, host_allocatable(routines->guest))
        emit_keep(as, reg, false);
    ASM_BARE(as, RET);
    return start;
}

/* void enter(Cpu *cpu, const uint8_t *code, int64_t budget) */
static void emit_enter(Assembler *as, Routines *routines)
{
    routines->enter = as->next;
    for (int i = 0; i < CALLEE_SAVED_COUNT; i++)
        ASM(as, PUSH, whole(callee_saved[i]));
    ASM(as, LEA, whole(STATE), mem(RDI, sizeof(Cpu), 8));
    ASM(as, MOV, whole(RAX), whole(RSI));
    emit_load_bank(as, routines->guest);
    ASM(as, MOV, whole(BUDGET), whole(RDX));
    ASM(as, MOV, FRAME(entry_stack), whole(RSP));
    emit_pinned(as, routines->guest, false);
    ASM(as, TEST, whole(BUDGET), whole(BUDGET));
    ASM(as, CALL, whole(RAX));

    /* A return from a function that was called before this entry. */
    const uint8_t *again = as->next;
    assemble_call(as, routines->look_up);
    assemble_jump(as, CC_ALWAYS, again);
}

void emit_routines(Assembler *as, Routines *routines, const Guest *guest)
{
    emit_stop(as, routines, emit_exits(as, routines));
    emit_polls(as, routines);
    emit_look_ups(as, routines);
    emit_call_c(as, routines);
    emit_enter(as, routines);
    if (guest->extended_unit) {
        routines->load_x87 = emit_keeping_call(as, routines, host_load_x87);
        routines->store_x87 = emit_keeping_call(as, routines, host_store_x87);
    }
    routines->pool = emit_pool(as, guest, routines->traps_floats);
}
