/* The extended unit is the host's own x87, so most operations are one instruction. The first to need the unit loads it.
 * It then stays there, from region to region, until a helper is called or generated code is left. */
#include "jit/x86_64/emitter.h"

#define M(name) ZYDIS_MNEMONIC_##name
#define ARITHMETIC(stem)                          \
    {                                             \
        M(F##stem), M(F##stem##P), M(FI##stem), 0 \
    }

/* By whether the operand is an integer, and whether the instruction pops. */
static const struct {
    uint16_t plain, popping, integer, integer_popping;
} mnemonics[EXTENDED_FIRST_IN_C] = {
    [EXTENDED_ADD] = ARITHMETIC(ADD),
    [EXTENDED_SUB] = ARITHMETIC(SUB),
    [EXTENDED_MUL] = ARITHMETIC(MUL),
    [EXTENDED_DIV] = ARITHMETIC(DIV),
    [EXTENDED_SUB_REVERSED] = ARITHMETIC(SUBR),
    [EXTENDED_DIV_REVERSED] = ARITHMETIC(DIVR),
    [EXTENDED_SCALE] = {M(FSCALE)},
    [EXTENDED_SQRT] = {M(FSQRT)},
    [EXTENDED_ROUND] = {M(FRNDINT)},
    [EXTENDED_EXTRACT] = {M(FXTRACT)},
    [EXTENDED_NEGATE] = {M(FCHS)},
    [EXTENDED_ABS] = {M(FABS)},
    [EXTENDED_LOAD] = {M(FLD), 0, M(FILD)},
    [EXTENDED_STORE] = {M(FST), M(FSTP), M(FIST), M(FISTP)},
    [EXTENDED_TRUNCATE] = {.integer_popping = M(FISTTP)},
    [EXTENDED_EXCHANGE] = {M(FXCH)},
    [EXTENDED_MOVE_IF] = {M(FCMOVNE)},
    [EXTENDED_COMPARE] = {M(FCOM), M(FCOMP), M(FICOM), M(FICOMP)},
    [EXTENDED_COMPARE_QUIET] = {M(FUCOM), M(FUCOMP)},
    [EXTENDED_TEST] = {M(FTST)},
    [EXTENDED_ORDER] = {M(FCOMI), M(FCOMIP)},
    [EXTENDED_ORDER_QUIET] = {M(FUCOMI), M(FUCOMIP)},
    [EXTENDED_EXAMINE] = {M(FXAM)},
    [EXTENDED_CLEAR] = {M(FNCLEX)},
};

static ZydisMnemonic mnemonic_of(ExtendedInsn insn)
{
    static const uint16_t constants[] = {M(FLD1), M(FLDL2T), M(FLDL2E), M(FLDPI), M(FLDLG2), M(FLDLN2), M(FLDZ)};

    if (insn.op == EXTENDED_CONSTANT)
        return constants[insn.operand];
    if (insn.operand == EXTENDED_DECIMAL)
        return insn.pops ? M(FBSTP) : M(FBLD);
    if (insn.pops == 2)
        return insn.op == EXTENDED_COMPARE ? M(FCOMPP) : M(FUCOMPP);
    if (insn.to_operand)
        insn.op = extended_reversed(insn.op); /* the mnemonic speaks of the destination first */
    if (insn.operand >= EXTENDED_I16)
        return insn.pops ? mnemonics[insn.op].integer_popping : mnemonics[insn.op].integer;
    return insn.pops ? mnemonics[insn.op].popping : mnemonics[insn.op].plain;
}

static X86Operand st(unsigned depth)
{
    return (X86Operand){ZYDIS_OPERAND_TYPE_REGISTER, .reg = (uint16_t)(ZYDIS_REGISTER_ST0 + depth)};
}

static bool takes_unit_out(const IrOp *op)
{
    return (op->code == IR_HELPER && op->aux != IR_BORROWS_UNIT) || ir_calls_out(op);
}

static bool needs_unit(const IrOp *op)
{
    if (op->code != IR_EXTENDED)
        return op->type == IR_F80;
    return op->extended.op != EXTENDED_GET_CONTROL && op->extended.op != EXTENDED_SHOW &&
           op->extended.op != EXTENDED_ADOPT_WORDS;
}

/* The latest operation that needed the unit or took it out of the host, or else the start of the run. */
static const IrOp *last_mover(const Emitter *e)
{
    const IrOp *op = &e->ir->ops[e->a.ref - 1];

    while (op->code != IR_LABEL && !takes_unit_out(op) && !needs_unit(op))
        op--;
    return op;
}

static void call_if(Emitter *e, HostCond cond, const uint8_t *routine)
{
    ASM(&e->as, CMP, FRAME(holds_x87), imm(0));
    add_stub(e, STUB_ROUTINE, assemble_jump(&e->as, cond, NULL), (JitSite){0})->routine = routine;
}

void emit_load_x87(Emitter *e)
{
    if (!needs_unit(last_mover(e)))
        call_if(e, CC_E, e->routines.load_x87);
}

void emit_store_x87(Emitter *e)
{
    if (e->cpu->guest->extended_unit && !takes_unit_out(last_mover(e)))
        call_if(e, CC_NE, e->routines.store_x87);
}

void emit_reload_x87(Emitter *e)
{
    if (needs_unit(last_mover(e)))
        call_if(e, CC_E, e->routines.load_x87);
}

void emit_extended_access(Emitter *e, const IrOp *op, X86Operand address)
{
    ASM_AS(&e->as, mnemonic_of(op->extended), address);
}

static void emit_on_registers(Emitter *e, ExtendedInsn insn)
{
    ZydisMnemonic mnemonic = mnemonic_of(insn);
    X86Operand other = st(insn.operand);

    if (mnemonic == M(FUCOMP))
        insn.op = EXTENDED_ORDER_QUIET; /* Zydis gives it the same two operands */
    switch (insn.pops == 2 ? EXTENDED_TEST : insn.op) {
    case EXTENDED_ADD ... EXTENDED_DIV_REVERSED:
    case EXTENDED_MOVE_IF:
    case EXTENDED_ORDER:
    case EXTENDED_ORDER_QUIET:
        ASM_AS(&e->as, mnemonic, insn.to_operand ? other : st(0), insn.to_operand ? st(0) : other);
        break;
    case EXTENDED_LOAD:
    case EXTENDED_STORE:
    case EXTENDED_EXCHANGE:
    case EXTENDED_COMPARE:
    case EXTENDED_COMPARE_QUIET: ASM_AS(&e->as, mnemonic, other); break;
    default: assemble(&e->as, &(X86Insn){.mnemonic = mnemonic});
    }
}

/* A FloatOrder's upper bit is "above or unordered", and its lower is the carry. */
static void emit_order_of(Emitter *e, ExtendedInsn insn)
{
    int result = alloc_result(&e->a, IR_NONE);

    ASM(&e->as, XOR, sized(result, 4), sized(result, 4));
    ASM(&e->as, XOR, sized(RAX, 4), sized(RAX, 4));
    emit_on_registers(e, insn);
    ASM(&e->as, SETNBE, sized(result, 1));
    ASM(&e->as, SETP, sized(RAX, 1));
    ASM(&e->as, LEA, sized(result, 4), indexed(result, RAX, 1, 0, 8));
    ASM(&e->as, ADC, sized(result, 4), sized(result, 4));
}

/* The control word in memory is always up to date, so reading it loads nothing. */
static X86Operand control_word(const Emitter *e, unsigned size)
{
    return mem(STATE, (int64_t)(e->cpu->guest->extended_unit + offsetof(ExtendedUnit, control) - sizeof(Cpu)), size);
}

static void emit_set_control(Emitter *e, const IrOp *op)
{
    emit_move(e, RAX, alloc_use_any(&e->a, op->args[0]), 4);
    ASM(&e->as, AND, sized(RAX, 4), imm(EXTENDED_CONTROL_BITS));
    ASM(&e->as, OR, sized(RAX, 4), imm(EXTENDED_CONTROL_ONES));
    ASM(&e->as, MOV, control_word(e, 4), sized(RAX, 4));
    ASM(&e->as, FLDCW, control_word(e, 2));
}

/* ffree leaves C1 undefined, and a turn of the stack clears it. */
static void emit_free(Assembler *as, ExtendedInsn insn)
{
    ASM(as, FFREE, st(insn.operand));
    if (insn.pops)
        ASM(as, FFREE, st(0));
    else
        ASM_BARE(as, FDECSTP);
    ASM_BARE(as, FINCSTP);
}

static void emit_in_c(Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"host_run_x87", host_run_x87};

    emit_host_call(e, &(HostCall){&helper, {constant_place(op->extended.bits)}, .occupied = alloc_occupied(&e->a)},
                   (JitSite){0});
}

void emit_extended(Emitter *e, const IrOp *op)
{
    if (needs_unit(op))
        emit_load_x87(e);
    switch (op->extended.op) {
    case EXTENDED_SHOW:
    case EXTENDED_ADOPT_WORDS:
    case EXTENDED_FIRST_IN_C ... EXTENDED_LOG2P1: emit_in_c(e, op); break;
    case EXTENDED_FREE: emit_free(&e->as, op->extended); break;
    case EXTENDED_ROTATE:
        assemble(&e->as, &(X86Insn){.mnemonic = op->extended.operand == 1 ? M(FINCSTP) : M(FDECSTP)});
        break;
    case EXTENDED_GET_CONTROL: ASM(&e->as, MOV, sized(alloc_result(&e->a, IR_NONE), 4), control_word(e, 4)); break;
    case EXTENDED_SET_CONTROL: emit_set_control(e, op); break;
    case EXTENDED_GET_STATUS: {
        int result = alloc_result(&e->a, IR_NONE);

        ASM(&e->as, FNSTSW, sized(RAX, 2));
        ASM(&e->as, MOVZX, sized(result, 4), sized(RAX, 2));
        break;
    }
    case EXTENDED_ORDER:
    case EXTENDED_ORDER_QUIET: emit_order_of(e, op->extended); break;
    case EXTENDED_MOVE_IF: {
        X86Operand condition = sized(alloc_use(&e->a, op->args[0]), 4);

        ASM(&e->as, TEST, condition, condition);
        emit_on_registers(e, op->extended);
        break;
    }
    default: emit_on_registers(e, op->extended);
    }
}
