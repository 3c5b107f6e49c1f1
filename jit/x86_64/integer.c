/* Integer operations and conditions. */
#include "jit/x86_64/emitter.h"

static bool is_register(Place place, int reg)
{
    return place.kind == IN_REGISTER && place.index == reg;
}

static bool is_zero(Place place)
{
    return place.kind == IN_CONSTANT && place.constant == 0;
}

static Place take_register(Emitter *e, IrRef value)
{
    return register_place(alloc_use(&e->a, value), IR_I64);
}

/* For an operand that cannot be an immediate. */
static Place take_variable(Emitter *e, IrRef value)
{
    return ir_is_const(e->ir, value) ? take_register(e, value) : alloc_use_any(&e->a, value);
}

static Condition take_pair(Emitter *e, ZydisMnemonic mnemonic, const IrOp *pair, unsigned size, HostCond cond)
{
    Place second = alloc_use_any(&e->a, pair->args[1]);
    Place first = second.kind >= IN_SLOT ? take_register(e, pair->args[0]) : take_variable(e, pair->args[0]);

    return (Condition){mnemonic, first, second, size, .cond = cond};
}

HostCond host_condition(Cond cond)
{
    static const uint8_t conds[] = {CC_E,  CC_NE, CC_B, CC_AE, CC_BE, CC_A,  CC_L, CC_GE,
                                    CC_LE, CC_G,  CC_S, CC_NS, CC_O,  CC_NO, CC_P, CC_NP};

    return conds[cond];
}

static Condition take_comparison(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);

    if (!e->program->info[op->args[0]].is_fused)
        return take_pair(e, ZYDIS_MNEMONIC_CMP, op, size, host_condition(op->aux));

    Condition test = take_pair(e, ZYDIS_MNEMONIC_TEST, &e->ir->ops[op->args[0]], size, host_condition(op->aux));
    if (test.second.kind >= IN_SLOT)
        return (Condition){test.mnemonic, test.second, test.first, size, .cond = test.cond};
    if (test.second.kind == IN_CONSTANT && test.second.constant <= UINT32_MAX)
        test.size = test.second.constant <= UINT8_MAX ? 1 : size < 4 ? size : 4;
    return test;
}

Condition take_condition(Emitter *e, IrRef value)
{
    if (ir_is_const(e->ir, value))
        return (Condition){.cond = e->ir->ops[value].imm ? CC_ALWAYS : CC_NEVER};
    if (!e->program->info[value].is_fused)
        return (Condition){ZYDIS_MNEMONIC_CMP, take_variable(e, value), {.kind = IN_CONSTANT}, 4, .cond = CC_NE};

    Condition condition = take_comparison(e, &e->ir->ops[value]);
    condition.comparison = &e->ir->ops[value];
    return condition;
}

/* The same as the comparison, on flags that the host still has, or else CC_NEVER. */
static HostCond ready_condition(const Emitter *e, const Condition *c)
{
    if (!c->comparison || e->as.next != e->flags.end)
        return CC_NEVER;
    if (e->ir->ops[e->flags.value].code == IR_VECTOR_FLOAT)
        return order_condition(e, c->comparison);
    if (c->comparison->args[0] != e->flags.value || !is_zero(c->second) || c->size != e->flags.size)
        return CC_NEVER;
    return c->cond == CC_E || c->cond == CC_NE ? c->cond : c->cond == CC_L ? CC_S : c->cond == CC_GE ? CC_NS : CC_NEVER;
}

HostCond emit_condition(Emitter *e, const Condition *c)
{
    X86Operand first = operand_at(e, c->first, c->size ? c->size : 8);
    HostCond ready = ready_condition(e, c);

    if (ready != CC_NEVER)
        return ready;
    if (c->mnemonic == ZYDIS_MNEMONIC_CMP && c->first.kind == IN_REGISTER && is_zero(c->second))
        ASM(&e->as, TEST, first, first);
    else if (c->mnemonic)
        ASM_AS(&e->as, c->mnemonic, first, source_at(e, c->second, c->size));
    return c->cond;
}

static void emit_compare(Emitter *e, const IrOp *op)
{
    Condition condition = take_comparison(e, op);
    int result = alloc_result(&e->a, IR_NONE);

    ASM_AS(&e->as, set_mnemonic(emit_condition(e, &condition)), sized(RAX, 1));
    ASM(&e->as, MOVZX, sized(result, 4), sized(RAX, 1));
}

static void emit_select(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);
    Condition condition = take_condition(e, op->args[0]);
    Place then = alloc_use_any(&e->a, op->args[1]), otherwise = alloc_use_any(&e->a, op->args[2]);
    int result = alloc_result(&e->a, op->args[2]);
    HostCond cond = emit_condition(e, &condition);

    if (is_register(then, result) || (then.kind == IN_CONSTANT && !is_register(otherwise, result))) {
        Place other = otherwise;
        otherwise = then;
        then = other;
        cond ^= 1;
    }
    if (then.kind == IN_CONSTANT) {
        emit_move(e, RAX, then, size);
        then = register_place(RAX, IR_I64);
    }
    emit_move(e, result, otherwise, size);
    ASM_AS(&e->as, cmov_mnemonic(cond), sized(result, size), operand_at(e, then, size));
}

/* Extends the low `bytes` of an operand. */
static void emit_extension(Emitter *e, const IrOp *op, unsigned bytes, bool is_signed)
{
    Place source = take_variable(e, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);
    unsigned size = is_signed ? ir_type_size(op->type) : 4;
    ZydisMnemonic mnemonic = bytes == size ? ZYDIS_MNEMONIC_MOV
                             : !is_signed  ? ZYDIS_MNEMONIC_MOVZX
                             : bytes == 4  ? ZYDIS_MNEMONIC_MOVSXD
                                           : ZYDIS_MNEMONIC_MOVSX;

    ASM_AS(&e->as, mnemonic, sized(result, size), operand_at(e, source, bytes));
}

/* The forms that need no copy of the first operand. */
static bool emit_three_address(Emitter *e, const IrOp *op, int result, Place a, Place b, unsigned size)
{
    bool is_small = b.kind == IN_CONSTANT && (size == 4 || fits_32(b.constant));

    if (op->code == IR_MUL && is_small && a.kind != IN_CONSTANT)
        ASM(&e->as, IMUL, sized(result, size), operand_at(e, a, size), operand_at(e, b, size));
    else if (op->code != IR_ADD || a.kind != IN_REGISTER || a.index == result)
        return false;
    else if (is_small)
        ASM(&e->as, LEA, sized(result, size), mem(a.index, (int32_t)b.constant, 8));
    else if (b.kind == IN_REGISTER)
        ASM(&e->as, LEA, sized(result, size), indexed(a.index, b.index, 1, 0, 8));
    else
        return false;
    return true;
}

static void emit_arithmetic(Emitter *e, const IrOp *op, ZydisMnemonic mnemonic)
{
    Place a = alloc_use_any(&e->a, op->args[0]), b = alloc_use_any(&e->a, op->args[1]);
    bool commutes = ir_properties[op->code] & IR_COMMUTES;
    bool a_dies = alloc_is_last_use(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[commutes && !a_dies && b.kind == IN_REGISTER]);
    bool narrows = op->code == IR_AND && b.kind == IN_CONSTANT && b.constant <= UINT32_MAX;
    unsigned size = narrows ? 4 : ir_type_size(op->type);

    if (is_register(b, result) && commutes) {
        b = a;
        a = register_place(result, IR_I64);
    } else if (is_register(b, result)) {
        emit_move(e, RAX, b, size);
        b = register_place(RAX, IR_I64);
    }
    if (emit_three_address(e, op, result, a, b, size))
        return;
    emit_move(e, result, a, size);
    ASM_AS(&e->as, mnemonic, sized(result, size), source_at(e, b, size));
    if (op->code != IR_MUL)
        e->flags = (HostFlags){(IrRef)e->a.ref, size, e->as.next};
}

/* For a second operand that is the carry of a comparison. */
static void emit_with_carry(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);
    Condition carry = take_condition(e, op->args[1]);
    Place source = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);

    emit_condition(e, &carry);
    emit_move(e, result, source, size);
    ASM_AS(&e->as, op->code == IR_ADD ? ZYDIS_MNEMONIC_ADC : ZYDIS_MNEMONIC_SBB, sized(result, size), imm(0));
}

static void emit_steps(Emitter *e, const IrOp *op)
{
    const Sum sum = program_sum(e->program, op->args[0]);
    const Place place = {IN_SUM, op->type, (uint8_t)alloc_use(&e->a, sum.base), sum.offset + added_constant(e->ir, op)};

    emit_move(e, alloc_result(&e->a, sum.base), place, 8);
}

static void emit_sum(Emitter *e, const IrOp *op)
{
    const IrOp *shift = &e->ir->ops[op->args[1]];

    if (e->program->info[op->args[0]].is_fused) {
        emit_steps(e, op);
        return;
    }
    if (!e->program->info[op->args[1]].is_fused) {
        emit_arithmetic(e, op, op->code == IR_ADD ? ZYDIS_MNEMONIC_ADD : ZYDIS_MNEMONIC_SUB);
        return;
    }
    if (shift->code == IR_CMP) {
        emit_with_carry(e, op);
        return;
    }

    int base = alloc_use(&e->a, op->args[0]), index = alloc_use(&e->a, shift->args[0]);
    ASM(&e->as, LEA, sized(alloc_result(&e->a, op->args[0]), ir_type_size(op->type)),
        indexed(base, index, 1U << e->ir->ops[shift->args[1]].imm, 0, 8));
}

static void emit_and(Emitter *e, const IrOp *op)
{
    uint64_t mask = ir_is_const(e->ir, op->args[1]) ? e->ir->ops[op->args[1]].imm : 0;

    if (mask == UINT8_MAX || mask == UINT16_MAX || mask == UINT32_MAX)
        emit_extension(e, op, (unsigned)__builtin_popcountll(mask) / 8, false);
    else
        emit_arithmetic(e, op, ZYDIS_MNEMONIC_AND);
}

static void emit_shift(Emitter *e, const IrOp *op, ZydisMnemonic by_constant, ZydisMnemonic by_register)
{
    unsigned size = ir_type_size(op->type);

    if (!ir_is_const(e->ir, op->args[1])) {
        int count = alloc_use(&e->a, op->args[1]);
        Place source = take_variable(e, op->args[0]);
        int result = alloc_result(&e->a, op->args[0]);

        ASM_AS(&e->as, by_register, sized(result, size), operand_at(e, source, size), sized(count, size));
        return;
    }

    unsigned count = e->ir->ops[op->args[1]].imm & (8 * size - 1);
    Place source = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);
    if (op->code == IR_SHL && count >= 1 && count <= 3 && source.kind == IN_REGISTER && source.index != result) {
        X86Operand scaled = indexed(source.index, source.index, count == 1 ? 1 : 1U << count, 0, 8);

        scaled.reg = count == 1 ? scaled.reg : ZYDIS_REGISTER_NONE;
        ASM(&e->as, LEA, sized(result, size), scaled);
        return;
    }
    emit_move(e, result, source, size);
    ASM_AS(&e->as, by_constant, sized(result, size), imm(count));
}

/* The operations that work in rdx and rax. */
static void emit_wide(Emitter *e, const IrOp *op, ZydisMnemonic mnemonic, int answer)
{
    unsigned size = ir_type_size(op->type);

    alloc_clobber(&e->a, RDX);

    Place b = take_variable(e, op->args[1]), a = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);
    emit_move(e, RAX, a, size);
    if (op->code == IR_DIVU)
        ASM(&e->as, XOR, sized(RDX, 4), sized(RDX, 4));
    else if (op->code == IR_DIVS)
        assemble(&e->as, &(X86Insn){.mnemonic = size == 8 ? ZYDIS_MNEMONIC_CQO : ZYDIS_MNEMONIC_CDQ});
    ASM_AS(&e->as, mnemonic, operand_at(e, b, size));
    emit_move(e, result, register_place(answer, IR_I64), size);
}

static void emit_unary(Emitter *e, const IrOp *op, ZydisMnemonic mnemonic)
{
    unsigned size = ir_type_size(op->type);
    Place source = take_variable(e, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);

    ASM_AS(&e->as, mnemonic, sized(result, size), operand_at(e, source, size));
}

static void emit_rotate(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);
    bool by_constant = ir_is_const(e->ir, op->args[1]);

    if (!by_constant)
        alloc_clobber(&e->a, RCX);

    Place source = take_variable(e, op->args[0]), count = alloc_use_any(&e->a, op->args[1]);
    int result = alloc_result(&e->a, op->args[0]);
    if (by_constant) {
        ASM(&e->as, RORX, sized(result, size), operand_at(e, source, size), imm(count.constant & (8 * size - 1)));
        return;
    }
    emit_move(e, RAX, source, size);
    emit_move(e, RCX, count, 4);
    ASM(&e->as, ROR, sized(RAX, size), sized(RCX, 1));
    ASM(&e->as, MOV, sized(result, size), sized(RAX, size));
}

static void emit_bswap(Emitter *e, const IrOp *op)
{
    Place source = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);

    emit_move(e, result, source, ir_type_size(op->type));
    ASM(&e->as, BSWAP, sized(result, ir_type_size(op->type)));
}

static void emit_masked(Emitter *e, const IrOp *op, ZydisMnemonic mnemonic)
{
    unsigned size = ir_type_size(op->type);
    int source = alloc_use(&e->a, op->args[0]);
    Place mask = take_variable(e, op->args[1]);
    int result = alloc_result(&e->a, op->args[0]);

    ASM_AS(&e->as, mnemonic, sized(result, size), sized(source, size), operand_at(e, mask, size));
}

static void emit_crc(Emitter *e, const IrOp *op)
{
    Place remainder = alloc_use_any(&e->a, op->args[0]), data = take_variable(e, op->args[1]);
    int result = alloc_result(&e->a, op->args[0]);

    if (is_register(data, result)) {
        emit_move(e, RAX, data, 8);
        data = register_place(RAX, IR_I64);
    }
    emit_move(e, result, remainder, 4);
    ASM(&e->as, CRC32, sized(result, op->aux == 8 ? 8 : 4), operand_at(e, data, op->aux));
}

static void emit_count(Emitter *e)
{
    int result = alloc_result(&e->a, IR_NONE);

    ASM(&e->as, MOV, whole(result), FRAME(horizon));
    ASM(&e->as, SUB, whole(result), whole(BUDGET));
    ASM(&e->as, ADD, whole(result), imm(e->a.debt - 1));
}

void emit_integer(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_COUNT: emit_count(e); break;
    case IR_ADD:
    case IR_SUB: emit_sum(e, op); break;
    case IR_MUL: emit_arithmetic(e, op, ZYDIS_MNEMONIC_IMUL); break;
    case IR_MULHU: emit_wide(e, op, ZYDIS_MNEMONIC_MUL, RDX); break;
    case IR_MULHS: emit_wide(e, op, ZYDIS_MNEMONIC_IMUL, RDX); break;
    case IR_DIVU: emit_wide(e, op, ZYDIS_MNEMONIC_DIV, RAX); break;
    case IR_DIVS: emit_wide(e, op, ZYDIS_MNEMONIC_IDIV, RAX); break;
    case IR_AND: emit_and(e, op); break;
    case IR_OR: emit_arithmetic(e, op, ZYDIS_MNEMONIC_OR); break;
    case IR_XOR: emit_arithmetic(e, op, ZYDIS_MNEMONIC_XOR); break;
    case IR_SHL: emit_shift(e, op, ZYDIS_MNEMONIC_SHL, ZYDIS_MNEMONIC_SHLX); break;
    case IR_SHR: emit_shift(e, op, ZYDIS_MNEMONIC_SHR, ZYDIS_MNEMONIC_SHRX); break;
    case IR_SAR: emit_shift(e, op, ZYDIS_MNEMONIC_SAR, ZYDIS_MNEMONIC_SARX); break;
    case IR_ROR: emit_rotate(e, op); break;
    case IR_BSWAP: emit_bswap(e, op); break;
    case IR_SEXT: emit_extension(e, op, op->aux / 8, true); break;
    case IR_POPCOUNT: emit_unary(e, op, ZYDIS_MNEMONIC_POPCNT); break;
    case IR_CLZ: emit_unary(e, op, ZYDIS_MNEMONIC_LZCNT); break;
    case IR_CTZ: emit_unary(e, op, ZYDIS_MNEMONIC_TZCNT); break;
    case IR_COMPRESS: emit_masked(e, op, ZYDIS_MNEMONIC_PEXT); break;
    case IR_EXPAND: emit_masked(e, op, ZYDIS_MNEMONIC_PDEP); break;
    case IR_CRC32C: emit_crc(e, op); break;
    case IR_CMP: emit_compare(e, op); break;
    default: emit_select(e, op);
    }
}
