/* Fetches an instruction, hands it to its row's routine, and moves on to the next. */
#include "cpu/x86/check.h"
#include "cpu/x86/evex.h"
#include "cpu/x86/integer.h"

void x86_trap(X86Lift *s, X86Trap kind, uint64_t value)
{
    lift_trap(s->lifter, kind, ir_const(s->ir, value));
}

void x86_trap_if(X86Lift *s, IrRef condition, X86Trap kind)
{
    ir_trap_if(s->ir, condition, kind, ir_const(s->ir, 0));
}

void x86_lift_undefined(X86Lift *s)
{
    x86_trap(s, X86_TRAP_UNDEFINED, 0);
}

void x86_lift_privileged(X86Lift *s)
{
    x86_trap(s, X86_TRAP_PROTECTION, 0);
}

static IrRef next_mode(X86Lift *s)
{
    return s->next_mode ? s->next_mode : ir_const(s->ir, s->lifter->mode);
}

void x86_jump(X86Lift *s, IrCode code, IrRef target)
{
    if (s->lifter->cpu->checker)
        x86_check_transfer(s, code, target);
    ir_emit(s->ir, (IrOp){.code = code, .args = {target, IR_NONE, next_mode(s)}, .imm = code == IR_CALL ? s->next : 0});
    s->lifter->ended = true;
}

void x86_branch(X86Lift *s, IrRef condition, uint64_t target, uint32_t mode)
{
    IrRef taken = ir_const(s->ir, target), onward = ir_const(s->ir, s->next), onward_mode = next_mode(s);

    x86_check_writes(s);
    ir_emit(s->ir, (IrOp){.code = IR_BRANCH, .args = {condition, taken}, .aux = mode});
    ir_emit(s->ir, (IrOp){.code = IR_JUMP, .args = {onward, IR_NONE, onward_mode}});
    s->lifter->ended = true;
}

static bool names_mmx(const X86Lift *s)
{
    return (x86_operand_count(s) > 0 && x86_is_mmx(s, 0)) || (x86_operand_count(s) > 1 && x86_is_mmx(s, 1));
}

static void dispatch(X86Lift *s)
{
    const X86Row *row = &x86_rows[s->in->mnemonic];

    s->parameter = row->parameter;
    if (x86_needed_features(s->in) & ~s->lifter->cpu->features) {
        x86_lift_undefined(s);
    } else if (s->in->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) {
        x86_lift_privileged(s);
    } else if (s->in->meta.category == ZYDIS_CATEGORY_STRINGOP) {
        x86_lift_string(s);
    } else if (!row->routine) {
        x86_lift_undefined(s);
    } else if (s->in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) {
        x86_lift_evex(s, row->routine);
    } else if (names_mmx(s)) {
        x86_before_mmx(s);
        row->routine(s);
        x86_after_mmx(s);
    } else {
        row->routine(s);
    }
}

/* IR has no branch within an instruction. For one that may have little to do, this ends the block with the test, and
 * the next block finds the answer in its mode. */
static bool test_first(X86Lift *s)
{
    Lifter *lifter = s->lifter;
    IrRef has_work = IR_NONE;

    if (lifter->mode & (X86_MODE_REPEATING | X86_MODE_EXHAUSTED))
        return false;
    if (s->in->meta.category == ZYDIS_CATEGORY_STRINGOP)
        has_work = x86_string_has_work(s);
    else if (s->in->mnemonic == ZYDIS_MNEMONIC_VZEROUPPER)
        has_work = ir_cmp_imm(s->ir, COND_EQ, ir_get(s->ir, IR_I64, X86_SLOT(has_few_uppers)), 0);
    if (!has_work || s->ir->bits[has_work].ones)
        return false;
    s->next = lifter->pc;
    s->next_mode = ir_const(s->ir, lifter->mode | X86_MODE_EXHAUSTED);
    x86_branch(s, has_work, lifter->pc, lifter->mode | X86_MODE_REPEATING);
    return true;
}

/* A gather may stop with part of a zmm written, so the mode must say so before it starts. */
static bool widen_first(X86Lift *s)
{
    Lifter *lifter = s->lifter;

    if (s->in->meta.exception_class != ZYDIS_EXCEPTION_CLASS_E12 || lifter->mode & X86_MODE_ZMM ||
        s->operands->size != 512 || x86_vector_number(s->operands->reg.value) >= X86_VEX_VECTORS)
        return false;
    lift_end(lifter, ir_const(s->ir, lifter->mode | X86_MODE_ZMM));
    return true;
}

static void lift_decoded(X86Lift *s, const uint8_t *bytes)
{
    Lifter *lifter = s->lifter;

    s->next = x86_wrap(lifter->cpu, lifter->pc + s->in->length);
    if (test_first(s) || widen_first(s))
        return;
    lift_begin(lifter, bytes, s->in->length);
    s->is_exhausted = lifter->mode & X86_MODE_EXHAUSTED;
    lifter->mode &= ~(uint32_t)X86_MODE_PASSING;
    if (lifter->mode & X86_MODE_TF)
        lifter->mode |= X86_MODE_STEPPED;
    if (lifter->cpu->checker)
        x86_check_instruction(s);
    dispatch(s);
    if (lifter->ended)
        return;
    x86_check_writes(s);
    lifter->pc = s->next;
    if (s->next_mode)
        lift_end(lifter, s->next_mode);
}

/* Reads no further than it must: the next page may hold data, whose every change would discard the block. */
static X86DecodeResult fetch(X86Lift *s, uint8_t *bytes, size_t *size, X86Decoded *decoded)
{
    Lifter *lifter = s->lifter;
    size_t in_piece = LIFTER_PIECE_SIZE - lifter->pc % LIFTER_PIECE_SIZE;
    X86Memo *memo = lifter->cpu->memo;

    *size = in_piece >= X86_MAX_LENGTH ? lift_peek_some(lifter, lifter->pc, bytes, X86_MAX_LENGTH)
                                       : lift_peek_some(lifter, lifter->pc, bytes, in_piece);

    X86Recalled recalled = memo ? x86_recall(memo, bytes, *size, decoded->operands) : (X86Recalled){0};

    s->in = recalled.in ? recalled.in : &decoded->in;
    s->operands = recalled.in ? recalled.operands : decoded->operands;
    if (recalled.in)
        return X86_DECODED;

    X86DecodeResult result = x86_decode_for(lifter->cpu, bytes, *size, decoded);
    if (memo && result == X86_DECODED)
        x86_remember(memo, bytes, decoded);
    if (result != X86_TRUNCATED)
        return result;
    *size = lift_peek_some(lifter, lifter->pc, bytes, X86_MAX_LENGTH);
    return x86_decode_for(lifter->cpu, bytes, *size, decoded);
}

void x86_lift(Lifter *lifter)
{
    X86Decoded decoded;
    uint8_t bytes[X86_MAX_LENGTH];
    size_t size;
    X86Lift s = {.lifter = lifter, .ir = lifter->ir};
    X86DecodeResult result = fetch(&s, bytes, &size, &decoded);

    if (lifter->mode & X86_MODE_STEPPED) {
        lift_begin(lifter, bytes, size);
        x86_trap(&s, X86_TRAP_STEP, lifter->pc);
    } else if (result == X86_DECODED) {
        lift_decoded(&s, bytes);
    } else if (result == X86_TRUNCATED) {
        lift_unreadable(lifter, bytes, size);
    } else {
        lift_begin(lifter, bytes, size);
        x86_trap(&s, result == X86_TOO_LONG ? X86_TRAP_PROTECTION : X86_TRAP_UNDEFINED, 0);
    }
}
