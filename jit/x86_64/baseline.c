/* Baseline code: one block's steps, each as the few host instructions that do what the interpreter would. Operands stay
 * where the steps have them, but for the pinned slots, so nothing needs analysing or allocating. The interpreter itself
 * is called for a rare step. rsi points at the block, and rax, rcx and rdx are scratch. */
#include "cpu/interp/steps.h"
#include "jit/x86_64/emitter.h"

enum { BLOCK = RSI };
enum { CALL_COST = 24 }; /* of a call to the interpreter, in plain instructions */

#define BLOCK_FIELD(field) mem(BLOCK, offsetof(Block, field), 4)

typedef enum { STEP_IS_INLINE, STEP_IS_CALLED, STEP_IS_REFUSED } Treatment;

typedef struct {
    Emitter *e;
    Assembler *as;
    const Block *block;
    const Step *step;
} Baseline;

static IrSlot slot_at(const Guest *guest, unsigned offset)
{
    unsigned banked = (offset - (unsigned)WORKSPACE(bank)) / 8;

    return banked < guest->bank_slots ? IR_BANKED + banked : offset;
}

static X86Operand place(const Baseline *b, unsigned offset, unsigned size)
{
    const Guest *guest = b->e->routines.guest;

    if (b->e->pinned_at[offset / 8])
        return sized(b->e->pinned_at[offset / 8], size);
    return offset == WORKSPACE(zero) ? imm(0) : slot_operand(guest, slot_at(guest, offset), size);
}

static bool is_register(X86Operand operand)
{
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER;
}

static X86Operand in_register(const Baseline *b, unsigned offset, unsigned size, int scratch)
{
    X86Operand operand = place(b, offset, size);

    if (is_register(operand))
        return operand;
    ASM(b->as, MOV, whole(scratch), place(b, offset, 8));
    return sized(scratch, size);
}

/* As an operand, which is rcx if no instruction could hold it. */
static X86Operand constant(const Baseline *b, uint64_t value, unsigned size)
{
    return source_in(b->e, RCX, constant_place(value), size);
}

/* The register in which to make the step's result, and the move that then puts it in its place. */
static int result(const Baseline *b)
{
    return b->e->pinned_at[b->step->d / 8] ? b->e->pinned_at[b->step->d / 8] : RAX;
}

static void deliver(const Baseline *b, int reg)
{
    if (reg == RAX)
        ASM(b->as, MOV, place(b, b->step->d, 8), whole(RAX));
}

static void move(const Baseline *b, unsigned to, unsigned from)
{
    X86Operand target = place(b, to, 8);

    if (to != WORKSPACE(sink))
        ASM(b->as, MOV, target,
            is_register(target) || from == WORKSPACE(zero) ? place(b, from, 8) : in_register(b, from, 8, RAX));
}

static void set(const Baseline *b, unsigned to, uint64_t value)
{
    if (b->e->pinned_at[to / 8])
        emit_move(b->e, b->e->pinned_at[to / 8], constant_place(value), 8);
    else if (to != WORKSPACE(sink))
        ASM(b->as, MOV, place(b, to, 8), constant(b, value, 8));
}

static X86Operand second_operand(const Baseline *b, unsigned size)
{
    return step_has_constant(b->step) ? constant(b, b->step->imm, size) : place(b, b->step->b, size);
}

static void emit_arithmetic(const Baseline *b)
{
    static const uint16_t mnemonics[] = {
        [IR_ADD] = ZYDIS_MNEMONIC_ADD, [IR_SUB] = ZYDIS_MNEMONIC_SUB, [IR_MUL] = ZYDIS_MNEMONIC_IMUL,
        [IR_AND] = ZYDIS_MNEMONIC_AND, [IR_OR] = ZYDIS_MNEMONIC_OR,   [IR_XOR] = ZYDIS_MNEMONIC_XOR,
        [IR_SHL] = ZYDIS_MNEMONIC_SHL, [IR_SHR] = ZYDIS_MNEMONIC_SHR, [IR_SAR] = ZYDIS_MNEMONIC_SAR};
    const Step *step = b->step;
    unsigned size = ir_type_size(step->type);
    bool shifts = step->code == IR_SHL || step->code == IR_SHR || step->code == IR_SAR;
    int reg = step->d == step->b ? RAX : result(b);
    X86Operand second =
        shifts && step_has_constant(step) ? imm((int64_t)(step->imm % (8UL * size))) : second_operand(b, size);

    if (step->code == IR_MUL ? second.type == ZYDIS_OPERAND_TYPE_IMMEDIATE : shifts && !step_has_constant(step)) {
        ASM(b->as, MOV, sized(RCX, size), second);
        second = sized(RCX, shifts ? 1 : size);
    }
    if (reg == RAX || step->a != step->d || shifts) /* a shift by 0 need not clear the upper half */
        ASM(b->as, MOV, sized(reg, size), place(b, step->a, size));
    ASM_AS(b->as, mnemonics[step->code], sized(reg, size), second);
    deliver(b, reg);
}

static HostCond emit_comparison(const Baseline *b)
{
    unsigned size = ir_type_size(b->step->type);
    X86Operand first = in_register(b, b->step->a, size, RAX);

    ASM(b->as, CMP, first, second_operand(b, size));
    return host_condition(b->step->aux);
}

static HostCond emit_test(const Baseline *b)
{
    X86Operand value = in_register(b, b->step->a, 8, RAX);

    ASM(b->as, TEST, value, value);
    return CC_NE;
}

static JitSite site_of(const Baseline *b)
{
    return (JitSite){.kind = b->step->kind == STEP_TRAP_IF ? SITE_TRAP : SITE_RETRY,
                     .step = (uint32_t)(b->step - b->block->steps->steps)};
}

/* The arguments after the Cpu are `argument`, rdx and rcx. */
static void call_c(const Baseline *b, uintptr_t function, X86Operand argument)
{
    ASM(b->as, MOV, whole(RSI), argument);
    ASM(b->as, MOV, whole(RAX), imm((int64_t)function));
    add_site(b->e, site_of(b));
    assemble_call(b->as, b->e->routines.call_with_slots);
    ASM(b->as, MOV, whole(BLOCK), imm((intptr_t)b->block));
}

static void compute_address(const Baseline *b, unsigned access)
{
    unsigned size = access & IR_ADDRESS_32 ? 4 : 8;
    X86Operand offset = constant(b, b->step->imm, size);
    int base = b->e->pinned_at[b->step->a / 8];

    if (base && !is_register(offset)) {
        ASM(b->as, LEA, sized(RAX, size), mem(base, offset.value, 8));
        return;
    }
    ASM(b->as, MOV, sized(RAX, size), place(b, b->step->a, size));
    if (b->step->imm)
        ASM(b->as, ADD, sized(RAX, size), offset);
}

/* Checks the address, and gives the operand of the access, for which a site is then in force. */
static X86Operand reach(const Baseline *b, unsigned access)
{
    X86Operand address = mem(RAX, 0, ir_access_size(access));
    unsigned alignment = (unsigned)__builtin_ctz(ir_alignment_mask(access) + 1);

    compute_address(b, access);
    if (b->e->options->journal && b->step->code == IR_STORE) {
        ASM(b->as, MOV, whole(RDX), imm(address.size));
        ASM(b->as, MOV, whole(RCX), imm(MEMORY_WRITE));
        call_c(b, (uintptr_t)cpu_access_unwatched, whole(RAX));
        compute_address(b, access);
    }
    if (alignment || !(access & IR_ADDRESS_32)) {
        ASM(b->as, TEST, FRAME_WORD(outside, alignment, 8), whole(RAX));
        stop_if(b->e, CC_NE, site_of(b));
    }
    add_site(b->e, site_of(b));
    address.in_gs = b->e->cpu->layout.base != 0;
    return address;
}

static void emit_access(const Baseline *b)
{
    const Step *step = b->step;
    unsigned address_size = b->e->routines.guest->address_bits / 8;
    IrOp op = {.aux = step_access(step) | (address_size == 4 ? IR_ADDRESS_32 : 0)};
    X86Operand address = reach(b, op.aux);

    if (step->code == IR_LOAD) {
        emit_integer_load(b->e, &op, result(b), address);
        deliver(b, result(b));
    } else {
        X86Operand value = in_register(b, step->b, address.size, RCX);

        ASM_AS(b->as, store_mnemonic(&op), address, value);
    }
    if (step->c == WORKSPACE(sink))
        return;

    X86Operand pointer = in_register(b, step->c, address_size, RAX);
    ASM(b->as, ADD, pointer, imm((int32_t)step->aux));
    if (!b->e->pinned_at[step->c / 8])
        ASM(b->as, MOV, place(b, step->c, 8), whole(RAX));
}

static void emit_wide_access(const Baseline *b)
{
    const Step *step = b->step;
    unsigned size = ir_type_size(step->type);
    X86Operand address = reach(b, step->aux);

    if (step->code == IR_LOAD) {
        ASM_AS(b->as, move_of_size(address.size), sized(XMM15, address.size), address);
        ASM(b->as, VMOVDQU, place(b, step->d, size), sized(XMM15, size));
    } else {
        ASM(b->as, VMOVDQU, sized(XMM15, size), place(b, step->b, size));
        ASM_AS(b->as, move_of_size(address.size), address, sized(XMM15, address.size));
    }
}

static void emit_wide_move(const Baseline *b, unsigned size)
{
    ASM(b->as, VMOVDQU, sized(XMM15, size), place(b, b->step->a, size));
    ASM(b->as, VMOVDQU, place(b, b->step->d, size), sized(XMM15, size));
}

static void emit_select(const Baseline *b, unsigned size)
{
    X86Operand then = in_register(b, b->step->b, size, RCX);

    emit_test(b);
    ASM(b->as, MOV, whole(RAX), place(b, b->step->c, 8));
    ASM(b->as, CMOVNZ, sized(RAX, size), then);
    deliver(b, RAX);
}

static bool is_plain(IrCode code)
{
    return code == IR_CMP || code == IR_SELECT || code == IR_BITCAST || code == IR_SEXT || code == IR_BSWAP ||
           code == IR_ROR;
}

static void emit_plain(const Baseline *b)
{
    const Step *step = b->step;
    const unsigned size = ir_type_size(step->type);

    if (step->code == IR_SELECT) {
        emit_select(b, size);
        return;
    }
    if (step->code == IR_CMP) {
        ASM_AS(b->as, set_mnemonic(emit_comparison(b)), sized(RAX, 1));
        ASM(b->as, MOVZX, sized(RAX, 4), sized(RAX, 1));
    } else {
        ASM(b->as, MOV, sized(RAX, size), place(b, step->a, size));
    }
    if (step->code == IR_SEXT && step->aux < 8 * size)
        ASM_AS(b->as, step->aux == 32 ? ZYDIS_MNEMONIC_MOVSXD : ZYDIS_MNEMONIC_MOVSX, sized(RAX, size),
               sized(RAX, step->aux / 8));
    if (step->code == IR_BSWAP)
        ASM(b->as, BSWAP, sized(RAX, size));
    if (step->code == IR_ROR) {
        ASM(b->as, MOV, sized(RCX, 4), place(b, step->b, 4));
        ASM(b->as, ROR, sized(RAX, size), sized(RCX, 1));
    }
    deliver(b, RAX);
}

/* Only a bank that is at its limit needs the interpreter. */
static void emit_slide(const Baseline *b)
{
    const int32_t slots = (int32_t)b->step->aux;

    ASM(b->as, CMP, whole(BANK), FRAME_WORD(bank_limits, slots > 0, 8));

    const uint8_t *if_room = assemble_jump(b->as, CC_NE, NULL);

    call_c(b, (uintptr_t)interp_perform, imm((intptr_t)b->step));

    const uint8_t *onward = assemble_jump(b->as, CC_ALWAYS, NULL);

    assemble_patch(b->as, if_room, b->as->next);
    emit_pinned(b->as, b->e->routines.guest, true);
    ASM(b->as, ADD, whole(BANK), imm(8L * slots));
    emit_pinned(b->as, b->e->routines.guest, false);
    assemble_patch(b->as, onward, b->as->next);
}

static void emit_inline(const Baseline *b)
{
    const Step *step = b->step;

    switch (step->kind) {
    case STEP_ADD_I64 ... STEP_SAR_I32_IMM: emit_arithmetic(b); break;
    case STEP_LOAD_U8_BIG ... STEP_STORE_U64_LITTLE: emit_access(b); break;
    case STEP_CONST: set(b, step->d, step->imm); break;
    case STEP_MOVE: move(b, step->d, step->a); break;
    case STEP_MOVES:
        move(b, step->d, step->a);
        move(b, step->to, step->from);
        set(b, step->b, step->aux);
        set(b, step->c, step->constant);
        break;
    case STEP_SEXT_32:
        ASM(b->as, MOVSXD, whole(result(b)), in_register(b, step->a, 4, RAX));
        deliver(b, result(b));
        break;
    case STEP_SELECT: emit_select(b, 8); break;
    case STEP_PURE: emit_plain(b); break;
    case STEP_SLIDE: emit_slide(b); break;
    case STEP_MOVE_128: emit_wide_move(b, 16); break;
    case STEP_MOVE_256: emit_wide_move(b, 32); break;
    case STEP_WIDE_MEMORY: emit_wide_access(b); break;
    default: stop_if(b->e, emit_test(b), site_of(b));
    }
}

/* Floats would need the host's unit and the Cpu kept in step, and the rest are too rare to matter. */
static Treatment treatment_of(const Step *step)
{
    bool is_wide = step->kind >= STEP_MOVE_128 && step->kind <= STEP_WIDE_MEMORY;

    if (is_wide && step->d >= FRAME_OFFSET &&
        step->d < sizeof(Cpu)) /* a temporary for which the frame leaves no room */
        return STEP_IS_REFUSED;
    switch (step->kind) {
    case STEP_ADD_I64 ... STEP_MOVES:
    case STEP_SEXT_32:
    case STEP_SELECT:
    case STEP_SLIDE:
    case STEP_MOVE_128:
    case STEP_MOVE_256:
    case STEP_TRAP_IF ... STEP_CALLING: return STEP_IS_INLINE;
    case STEP_PURE: return is_plain(step->code) ? STEP_IS_INLINE : STEP_IS_CALLED;
    case STEP_WIDE_MEMORY: return step->code == IR_LOAD || step->code == IR_STORE ? STEP_IS_INLINE : STEP_IS_CALLED;
    case STEP_WIDE: return step->code == IR_VECTOR_FLOAT ? STEP_IS_REFUSED : STEP_IS_CALLED;
    default: return interp_can_perform(step) ? STEP_IS_CALLED : STEP_IS_REFUSED;
    }
}

_Static_assert(WORKSPACE(wide_temporaries) <= FRAME_OFFSET, "only wide temporaries reach into the frame");

/* How much sooner than a plain block this one deserves better code, or 0 if it can have no baseline code. */
static unsigned weigh(const Block *block)
{
    unsigned calls = 0;

    for (const Step *step = block->steps->steps; step < steps_end(block->steps); step = step_after(step)) {
        Treatment treatment = treatment_of(step);

        if (treatment == STEP_IS_REFUSED)
            return 0;
        calls += treatment == STEP_IS_CALLED;
    }
    return 1 + CALL_COST * calls / (block->instructions + 1);
}

static void count_exit(const Baseline *b, unsigned exit)
{
    ASM(b->as, ADD, BLOCK_FIELD(taken[exit]), imm(1));
    emit_payment(b->e, (int)b->block->instructions);
}

static void emit_jump(const Baseline *b, const Step *calling)
{
    const Step *step = b->step;
    IrCode code = calling ? IR_CALL : step->code == IR_RETURN ? IR_RETURN : IR_JUMP;

    if (step->kind == STEP_ONWARD) {
        count_exit(b, BLOCK_ONWARD);
        emit_link(b->e, code, b->block->steps->tail->exits[BLOCK_ONWARD]);
    } else {
        ASM(b->as, MOV, whole(RDX), place(b, step->a, 8));
        ASM(b->as, MOV, whole(RCX), place(b, step->c, 8));
        if (step->aux)
            emit_pending(b->e, in_register(b, step->b, 8, RAX));
        count_exit(b, BLOCK_ONWARD);
        emit_transfer(b->e, code, step->aux, NULL);
    }
    if (calling) {
        Location resume = {calling->imm, 0, calling->c};

        emit_return_check(b->e, resume);
        emit_link(b->e, IR_JUMP, resume);
    }
}

static void emit_steps(Baseline *b)
{
    const Steps *steps = b->block->steps;
    const uint8_t *branch = NULL;
    const Step *calling = NULL;

    for (b->step = steps->steps; b->step < steps_end(steps); b->step = step_after(b->step)) {
        switch (b->step->kind) {
        case STEP_IF_EQ_I64 ... STEP_IF_GT_I8_IMM: branch = assemble_jump(b->as, emit_comparison(b), NULL); break;
        case STEP_BRANCH: branch = assemble_jump(b->as, emit_test(b), NULL); break;
        case STEP_CALLING: calling = b->step; break;
        case STEP_ONWARD:
        case STEP_JUMP: emit_jump(b, calling); break;
        default:
            if (treatment_of(b->step) == STEP_IS_INLINE)
                emit_inline(b);
            else
                call_c(b, (uintptr_t)interp_perform, imm((intptr_t)b->step));
        }
    }
    if (branch) {
        assemble_patch(b->as, branch, b->as->next);
        count_exit(b, BLOCK_BRANCH);
        emit_link(b->e, IR_JUMP, steps->tail->exits[BLOCK_BRANCH]);
    }
}

void emit_baseline_routines(Emitter *e)
{
    const Guest *guest = e->routines.guest;
    Assembler *as = &e->as;

    e->routines.call_with_slots = as->next;
    for (unsigned i = 0; i < count_pinned(guest); i++) {
        e->pinned_at[step_offset(guest->busiest_slots[i]) / 8] = (uint8_t)host_pinned[i];
        emit_keep(as, host_pinned[i], true);
    }
    emit_pinned(as, guest, true);
    ASM(as, MOV, whole(RDI), mem(RSP, 0, 8));
    assemble_call(as, e->routines.call_c_from);
    emit_pinned(as, guest, false);
    ASM_BARE(as, RET);
}

EmitResult host_emit_baseline(Emitter *e, const Cpu *cpu, const Block *block, const JitOptions *options, Output *output)
{
    Baseline b = {e, &e->as, block, NULL};
    unsigned weight = weigh(block);

    if (!weight)
        return EMIT_TOO_LARGE;
    e->cpu = cpu;
    emit_begin(e, options, output);
    emit_head(e, block->at);
    add_stub(e, STUB_POLL, assemble_jump(b.as, CC_S, NULL), (JitSite){.kind = SITE_POLL})->reach =
        block->instructions + 1;
    ASM(b.as, MOV, whole(BLOCK), imm((intptr_t)block));
    if (!options->journal) {
        ASM(b.as, ADD, BLOCK_FIELD(fuse), imm(weight));
        stop_if(e, CC_NS, (JitSite){.kind = SITE_POLL});
    }
    emit_steps(&b);
    return emit_end(e);
}
