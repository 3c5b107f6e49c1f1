/* Floating point on the host's own unit. MXCSR holds the rounding, and gathers flags that are added to Cpu.float_env
 * only when someone looks. The few results on which the guest may differ from x86 either trap, and are left to the
 * interpreter, or are found by a test and worked out again in C. */
#include "jit/x86_64/emitter.h"

#define BY_TYPE(type, stem) ((type) == IR_F32 ? ZYDIS_MNEMONIC_##stem##SS : ZYDIS_MNEMONIC_##stem##SD)
#define POOL(e, field, type, size) in_cache((e)->routines.pool->field[(type) == IR_F64], size)

static IrType operand_type(const Emitter *e, const IrOp *op)
{
    return e->ir->ops[op->args[0]].type;
}

static uint64_t evaluate_in_frame(Cpu *cpu, uint64_t code, uint64_t type, uint64_t aux)
{
    IrWide *values = frame_of(cpu)->operands;
    uint64_t mask = ir_type_mask(code == IR_TO_INT ? aux : code == IR_FCONVERT ? IR_F32 + IR_F64 - type : type);

    return values[3].u64[0] = ir_evaluate_float(&cpu->float_env, code, type, (unsigned)aux, values[0].u64[0] & mask,
                                                values[1].u64[0] & mask, values[2].u64[0] & mask);
}

/* The host has raised no flag that C will not. */
static void repair_if(Emitter *e, HostCond cond, const IrOp *op, int result)
{
    static const IrHelper helper = {"evaluate_in_frame", evaluate_in_frame};
    Stub *stub = add_stub(e, STUB_EVALUATE, assemble_jump(&e->as, cond, NULL), (JitSite){0});

    stub->evaluation =
        (Evaluation){{&helper,
                      {constant_place(op->code), constant_place(op->type),
                       constant_place(op->code == IR_TO_INT ? operand_type(e, op) : op->aux)},
                      .occupied = alloc_occupied(&e->a)},
                     {alloc_peek(&e->a, op->args[0]), alloc_peek(&e->a, op->args[1]), alloc_peek(&e->a, op->args[2])},
                     register_place(result, op->type)};
}

/* Comes after the operands and a fresh result have been taken. */
static void expect_trap(Emitter *e)
{
    if (e->routines.traps_floats)
        add_site(e, before_instruction(e, SITE_RETRY, IR_NONE));
}

static bool may_hide_underflow(const Emitter *e, const IrOp *op)
{
    return e->cpu->guest->float_policy.tiny_before_rounding &&
           (op->code == IR_FMUL || op->code == IR_FMA || (op->code == IR_FCONVERT && op->type == IR_F32));
}

/* Invalid operations and tiny results trap by themselves. Halving is exact, and traps for the least normal numbers. The
 * least of two traps for a quiet NaN, where the operands could not be ordered so that the host picks the guest's. */
static void probe_result(Emitter *e, const IrOp *op, int result)
{
    if (may_hide_underflow(e, op))
        ASM_AS(&e->as, BY_TYPE(op->type, VMUL), whole(XMM15), whole(result),
               POOL(e, half, op->type, ir_type_size(op->type)));
    if (op->code == IR_FSUB || op->code == IR_FDIV || op->code == IR_FMA)
        ASM_AS(&e->as, BY_TYPE(op->type, VMIN), whole(XMM15), whole(result), whole(result));
}

/* A NaN may not be the one that the guest would choose. The least normal number may have been tiny before rounding. */
static void check_result(Emitter *e, const IrOp *op, int result)
{
    if (e->routines.traps_floats) {
        probe_result(e, op, result);
    } else if (may_hide_underflow(e, op)) {
        ASM(&e->as, VANDPS, whole(XMM15), whole(result), POOL(e, magnitude, op->type, 16));
        ASM_AS(&e->as, BY_TYPE(op->type, VUCOMI), whole(XMM15),
               POOL(e, least_normal, op->type, ir_type_size(op->type)));
        repair_if(e, CC_E, op, result); /* equal or unordered */
    } else if (e->cpu->guest->float_policy.nan_rule != FLOAT_NAN_FIRST) {
        ASM_AS(&e->as, BY_TYPE(op->type, VUCOMI), whole(result), whole(result));
        repair_if(e, CC_P, op, result);
    }
}

static ZydisMnemonic arithmetic_mnemonic(const IrOp *op)
{
    switch (op->code) {
    case IR_FADD: return BY_TYPE(op->type, VADD);
    case IR_FSUB: return BY_TYPE(op->type, VSUB);
    case IR_FMUL: return BY_TYPE(op->type, VMUL);
    case IR_FDIV: return BY_TYPE(op->type, VDIV);
    case IR_FSQRT: return BY_TYPE(op->type, VSQRT);
    case IR_FCONVERT: return op->type == IR_F32 ? ZYDIS_MNEMONIC_VCVTSD2SS : ZYDIS_MNEMONIC_VCVTSS2SD;
    default:
        if (op->aux & FLOAT_NEGATE_PRODUCT)
            return op->aux & FLOAT_NEGATE_ADDEND ? BY_TYPE(op->type, VFNMSUB231) : BY_TYPE(op->type, VFNMADD231);
        return op->aux & FLOAT_NEGATE_ADDEND ? BY_TYPE(op->type, VFMSUB231) : BY_TYPE(op->type, VFMADD231);
    }
}

static void emit_arithmetic(Emitter *e, const IrOp *op)
{
    bool swaps = e->routines.traps_floats && (op->code == IR_FADD || op->code == IR_FMUL);
    int a = alloc_use(&e->a, op->args[swaps]);
    Place b = op->args[1] ? alloc_use_any(&e->a, op->args[!swaps]) : register_place(a, operand_type(e, op));
    Place addend = op->args[2] ? register_place(alloc_use(&e->a, op->args[2]), op->type) : b;
    int result = alloc_fresh_result(&e->a);

    expect_trap(e);
    if (op->code == IR_FMA)
        host_copy(e, register_place(result, op->type), addend);
    ASM_AS(&e->as, arithmetic_mnemonic(op), whole(result), whole(a), operand_at(e, b, ir_type_size(b.type)));
    check_result(e, op, result);
}

static void emit_to_int(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);
    int source = alloc_use(&e->a, op->args[0]), result = alloc_fresh_result(&e->a);

    expect_trap(e);
    ASM_AS(&e->as, operand_type(e, op) == IR_F32 ? ZYDIS_MNEMONIC_VCVTTSS2SI : ZYDIS_MNEMONIC_VCVTTSD2SI,
           sized(result, size), whole(source));
    if (!e->routines.traps_floats && e->cpu->guest->float_policy.nan_rule != FLOAT_NAN_FIRST) {
        ASM(&e->as, CMP, sized(result, size), imm(1)); /* overflows only for the least integer */
        repair_if(e, CC_O, op, result);
    }
}

static void emit_from_int(Emitter *e, const IrOp *op)
{
    int source = alloc_use(&e->a, op->args[0]), result = alloc_result(&e->a, IR_NONE);

    ASM(&e->as, VXORPS, whole(result), whole(result), whole(result)); /* the conversion would wait for the old value */
    ASM_AS(&e->as, BY_TYPE(op->type, VCVTSI2), whole(result), whole(result), whole(source));
}

/* Each comparison sets the carry for "less or unordered", and the two carries spell the FloatOrder. */
static void emit_compare(Emitter *e, const IrOp *op)
{
    ZydisMnemonic compare = op->aux ? BY_TYPE(op->type, VCOMI) : BY_TYPE(op->type, VUCOMI);
    int a = alloc_use(&e->a, op->args[0]), b = alloc_use(&e->a, op->args[1]);
    X86Operand result = sized(alloc_fresh_result(&e->a), 4);

    expect_trap(e);
    ASM(&e->as, XOR, result, result);
    ASM_AS(&e->as, compare, whole(b), whole(a));
    ASM(&e->as, ADC, result, result);
    ASM_AS(&e->as, compare, whole(a), whole(b));
    ASM(&e->as, ADC, result, result);
}

static void emit_sign(Emitter *e, const IrOp *op)
{
    int source = alloc_use(&e->a, op->args[0]), result = alloc_result(&e->a, op->args[0]);

    if (op->code == IR_FNEG)
        ASM(&e->as, VXORPS, whole(result), whole(source), POOL(e, sign, op->type, 16));
    else
        ASM(&e->as, VANDPS, whole(result), whole(source), POOL(e, magnitude, op->type, 16));
}

static void emit_bitcast(Emitter *e, const IrOp *op)
{
    unsigned size = ir_type_size(op->type);
    Place source = ir_is_const(e->ir, op->args[0]) ? register_place(alloc_use(&e->a, op->args[0]), IR_I64)
                                                   : alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, IR_NONE);

    if (source.kind != IN_REGISTER && !ir_is_float(op->type))
        emit_move(e, result, source, size);
    else
        ASM_AS(&e->as, size == 4 ? ZYDIS_MNEMONIC_VMOVD : ZYDIS_MNEMONIC_VMOVQ, sized(result, size),
               operand_at(e, source, size));
}

static void emit_select(Emitter *e, const IrOp *op)
{
    Condition condition = take_condition(e, op->args[0]);
    Place then = alloc_use_any(&e->a, op->args[1]), otherwise = alloc_use_any(&e->a, op->args[2]);
    Place result = register_place(alloc_result(&e->a, op->args[2]), op->type);
    bool holds_then = then.kind == IN_REGISTER && then.index == result.index;
    HostCond cond = emit_condition(e, &condition);

    if (!holds_then)
        host_copy(e, result, otherwise);

    const uint8_t *skip = assemble_jump(&e->as, holds_then ? cond : cond ^ 1, NULL);
    host_copy(e, result, holds_then ? otherwise : then);
    assemble_patch(&e->as, skip, e->as.next);
}

/* Leaves in eax the flags that MXCSR has gathered. `spare` is destroyed. */
static void emit_host_flags(Emitter *e, int spare)
{
    ASM(&e->as, VSTMXCSR, FRAME(mxcsr));
    ASM(&e->as, MOV, sized(RAX, 4), FRAME(mxcsr));
    ASM(&e->as, AND, sized(RAX, 4), imm(sizeof e->routines.pool->flags - 1));
    ASM(&e->as, LEA, whole(spare), in_cache(e->routines.pool->flags, 8));
    ASM(&e->as, MOVZX, sized(RAX, 4), indexed(spare, RAX, 1, 0, 1));
}

void emit_store_float_env(Emitter *e)
{
    ASM(&e->as, PUSH, whole(RDX));
    emit_host_flags(e, RDX);
    ASM(&e->as, POP, whole(RDX));
    ASM(&e->as, OR, CPU_FIELD(float_env.flags, 1), sized(RAX, 1));
}

void emit_load_float_env(Emitter *e)
{
    ASM(&e->as, PUSH, whole(RDX));
    ASM(&e->as, MOVZX, sized(RAX, 4), CPU_FIELD(float_env.rounding, 1));
    ASM(&e->as, MOVZX, sized(RDX, 4), CPU_FIELD(float_env.flush, 1));
    ASM(&e->as, LEA, sized(RDX, 4), indexed(RAX, RDX, 4, 0, 8));
    ASM(&e->as, LEA, whole(RAX), in_cache(e->routines.pool->mxcsr, 8));
    ASM(&e->as, VLDMXCSR, indexed(RAX, RDX, 4, 0, 4));
    ASM(&e->as, POP, whole(RDX));
}

static void emit_get_env(Emitter *e, const IrOp *op)
{
    int result = alloc_result(&e->a, IR_NONE);

    if (!op->aux)
        emit_host_flags(e, result);
    ASM(&e->as, MOV, sized(result, 4), CPU_FIELD(float_env, 4));
    if (!op->aux)
        ASM(&e->as, OR, sized(result, 4), sized(RAX, 4));
    ASM(&e->as, AND, sized(result, 4), imm(FLOAT_ENV_BITS));
}

static void emit_set_env(Emitter *e, const IrOp *op)
{
    emit_move(e, RAX, alloc_use_any(&e->a, op->args[0]), 4);
    ASM(&e->as, AND, sized(RAX, 4), imm(FLOAT_ENV_BITS));
    ASM(&e->as, OR, sized(RAX, 4), imm(e->cpu->guest->float_policy.nan_rule << 24)); /* the fourth byte stays */
    ASM(&e->as, MOV, CPU_FIELD(float_env, 4), sized(RAX, 4));
    emit_load_float_env(e);
}

void emit_float(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_SELECT: emit_select(e, op); break;
    case IR_BITCAST: emit_bitcast(e, op); break;
    case IR_FNEG:
    case IR_FABS: emit_sign(e, op); break;
    case IR_FROM_INT: emit_from_int(e, op); break;
    case IR_TO_INT: emit_to_int(e, op); break;
    case IR_FCMP: emit_compare(e, op); break;
    case IR_GET_FENV: emit_get_env(e, op); break;
    case IR_SET_FENV: emit_set_env(e, op); break;
    default: emit_arithmetic(e, op);
    }
}
