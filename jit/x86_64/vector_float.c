/* The operations on float lanes that are one host instruction. MXCSR rounds, flushes and gathers the flags. */
#include "cpu/ir/vector_float.h"

#include "jit/x86_64/vector.h"

/* Each pair is packed and scalar. */
#define BOTH(packed, scalar, ...)                            \
    {                                                        \
        FORM(packed, __VA_ARGS__), FORM(scalar, __VA_ARGS__) \
    }
#define ALL(stem, ...)                                                                                         \
    {                                                                                                          \
        [LANE_F32] = BOTH(stem##PS, stem##SS, __VA_ARGS__), [LANE_F64] = BOTH(stem##PD, stem##SD, __VA_ARGS__) \
    }
#define PACKED(stem)                                                         \
    {                                                                        \
        [LANE_F32] = {FORM(stem##PS, 0)}, [LANE_F64] = { FORM(stem##PD, 0) } \
    }
#define ROW(op) [VECTOR_##op - VECTOR_END_OF_SHUFFLE]

static const VectorForm forms[][LANE_TYPES][2] = {
    ROW(FADD) = ALL(VADD, 0),
    ROW(FSUB) = ALL(VSUB, 0),
    ROW(FMUL) = ALL(VMUL, 0),
    ROW(FDIV) = ALL(VDIV, 0),
    ROW(FMIN) = ALL(VMIN, 0),
    ROW(FMAX) = ALL(VMAX, 0),
    ROW(FCOMPARE) = ALL(VCMP, FORM_IMMEDIATE),
    ROW(FSUB_ADD) = PACKED(VADDSUB),
    ROW(FADD_PAIRS) = PACKED(VHADD),
    ROW(FSUB_PAIRS) = PACKED(VHSUB),
    ROW(FSQRT) = ALL(VSQRT, 0),
    ROW(FROUND) = ALL(VROUND, FORM_IMMEDIATE),
    ROW(TO_F16)[LANE_F32] = {FORM(VCVTPS2PH, FORM_IMMEDIATE | FORM_NO_MEMORY, HOST_F16C)},
    ROW(TO_F32)[LANE_16] = {FORM(VCVTPH2PS, 0, HOST_F16C)},
    ROW(TO_F32)[LANE_32] = BOTH(VCVTDQ2PS, VCVTSI2SS, 0),
    ROW(TO_F32)[LANE_64][true] = FORM(VCVTSI2SS, 0),
    ROW(TO_F32)[LANE_F64] = BOTH(VCVTPD2PS, VCVTSD2SS, 0),
    ROW(TO_F64)[LANE_32] = BOTH(VCVTDQ2PD, VCVTSI2SD, 0),
    ROW(TO_F64)[LANE_64][true] = FORM(VCVTSI2SD, 0),
    ROW(TO_F64)[LANE_F32] = BOTH(VCVTPS2PD, VCVTSS2SD, 0),
    ROW(TO_I32)[LANE_F32] = BOTH(VCVTPS2DQ, VCVTSS2SI, 0),
    ROW(TO_I32)[LANE_F64] = BOTH(VCVTPD2DQ, VCVTSD2SI, 0),
    ROW(TO_I64)[LANE_F32][true] = FORM(VCVTSS2SI, 0),
    ROW(TO_I64)[LANE_F64][true] = FORM(VCVTSD2SI, 0),
    ROW(TRUNCATE_I32)[LANE_F32] = BOTH(VCVTTPS2DQ, VCVTTSS2SI, 0),
    ROW(TRUNCATE_I32)[LANE_F64] = BOTH(VCVTTPD2DQ, VCVTTSD2SI, 0),
    ROW(TRUNCATE_I64)[LANE_F32][true] = FORM(VCVTTSS2SI, 0),
    ROW(TRUNCATE_I64)[LANE_F64][true] = FORM(VCVTTSD2SI, 0),
};

/* By the operand that is overwritten, then by precision, and then packed or scalar. */
#define FUSED_ORDER(stem, scalar)                       \
    {                                                   \
        {ZYDIS_MNEMONIC_##stem##PS, scalar(stem##SS)},  \
        {                                               \
            ZYDIS_MNEMONIC_##stem##PD, scalar(stem##SD) \
        }                                               \
    }
#define FUSED(stem, scalar)                                                                            \
    {                                                                                                  \
        FUSED_ORDER(stem##132, scalar), FUSED_ORDER(stem##213, scalar), FUSED_ORDER(stem##231, scalar) \
    }
#define WITH_SCALAR(name) ZYDIS_MNEMONIC_##name
#define NO_SCALAR(name) 0

static const uint16_t fused[VECTOR_FMA_INTO_B][3][2][2] = {
    [0] = FUSED(VFMADD, WITH_SCALAR),
    [FLOAT_NEGATE_ADDEND] = FUSED(VFMSUB, WITH_SCALAR),
    [FLOAT_NEGATE_PRODUCT] = FUSED(VFNMADD, WITH_SCALAR),
    [FLOAT_NEGATE_PRODUCT | FLOAT_NEGATE_ADDEND] = FUSED(VFNMSUB, WITH_SCALAR),
    [VECTOR_FMA_ALTERNATE] = FUSED(VFMSUBADD, NO_SCALAR),
    [VECTOR_FMA_ALTERNATE | FLOAT_NEGATE_ADDEND] = FUSED(VFMADDSUB, NO_SCALAR),
};

static bool emit_fused(Emitter *e, const IrOp *op, Lane lane, bool is_scalar)
{
    static const uint8_t orders[3][3] = {{0, 2, 1}, {1, 0, 2}, {2, 0, 1}};
    unsigned into = op->imm & VECTOR_FMA_INTO_C ? 2 : op->imm & VECTOR_FMA_INTO_B ? 1 : 0;
    IrOp host = *op;

    for (int i = 0; i < 3; i++)
        host.args[i] = op->args[orders[into][i]];
    return emit_vector_form(
        e, &host,
        (VectorForm){fused[op->imm % VECTOR_FMA_INTO_B][into][lane == LANE_F64][is_scalar], .shape = FORM_DESTRUCTIVE});
}

/* The host's flags are left as they are, so that a branch need not wait for the copy. */
static void emit_order(Emitter *e, const IrOp *op, Lane lane)
{
    enum { ALWAYS_SET = 1 << 1 };
    static const uint16_t compares[2][2] = {{ZYDIS_MNEMONIC_VUCOMISS, ZYDIS_MNEMONIC_VCOMISS},
                                            {ZYDIS_MNEMONIC_VUCOMISD, ZYDIS_MNEMONIC_VCOMISD}};
    int a = alloc_use(&e->a, op->args[0]);
    Place b = alloc_use_any(&e->a, op->args[1]);
    int result = alloc_result(&e->a, IR_NONE);

    ASM_AS(&e->as, compares[lane == LANE_F64][op->imm], whole(a), operand_at(e, b, lane_size(lane)));
    ASM_BARE(&e->as, LAHF);
    ASM(&e->as, MOVZX, sized(RAX, 4), {ZYDIS_OPERAND_TYPE_REGISTER, .reg = ZYDIS_REGISTER_AH});
    ASM(&e->as, LEA, sized(result, 4), mem(RAX, -ALWAYS_SET, 8));
    e->flags = (HostFlags){(IrRef)e->a.ref, .end = e->as.next};
}

HostCond order_condition(const Emitter *e, const IrOp *comparison)
{
    const IrOp *ops = e->ir->ops, *test = &ops[comparison->args[0]];
    bool if_clear = comparison->aux == COND_EQ;

    if (test->code != IR_AND || test->args[0] != e->flags.value || !e->program->info[comparison->args[0]].is_fused ||
        !ir_is_const(e->ir, test->args[1]))
        return CC_NEVER;
    switch (ops[test->args[1]].imm) {
    case FLAG_C: return CC_B ^ if_clear;
    case FLAG_Z: return CC_E ^ if_clear;
    case FLAG_P: return CC_P ^ if_clear;
    case FLAG_C | FLAG_Z: return CC_BE ^ if_clear;
    default: return CC_NEVER;
    }
}

static bool emit_plainly(Emitter *e, const IrOp *op)
{
    Lane lane = vector_lane(op->aux);
    bool is_scalar = vector_is_scalar(lane, vector_size(op->aux));

    if (op->imm > UINT8_MAX || e->cpu->guest->float_policy.nan_rule != FLOAT_NAN_FIRST)
        return false;
    switch (vector_op(op->aux)) {
    case VECTOR_FMA: return emit_fused(e, op, lane, is_scalar);
    case VECTOR_FORDER: emit_order(e, op, lane); return true;
    default: return emit_vector_form(e, op, forms[vector_op(op->aux) - VECTOR_END_OF_SHUFFLE][lane][is_scalar]);
    }
}

static void emit_keep_mxcsr(Assembler *as, uint64_t manner)
{
    enum { ROUNDING_PLACE = 13 };

    ASM(as, VSTMXCSR, FRAME(mxcsr));
    if (!(manner & VECTOR_OWN_ROUNDING))
        return;
    ASM(as, MOV, sized(RAX, 4), FRAME(mxcsr));
    ASM(as, AND, sized(RAX, 4), imm(~(3 << ROUNDING_PLACE)));
    ASM(as, OR, sized(RAX, 4), imm((int64_t)manner >> VECTOR_ROUNDING_SHIFT << ROUNDING_PLACE));
    ASM(as, MOV, FRAME_WORD(operands, 0, 4), sized(RAX, 4));
    ASM(as, VLDMXCSR, FRAME_WORD(operands, 0, 4));
}

/* MXCSR is put back afterwards, which drops the flags that were raised. For a row of such operations that is done once.
 */
static bool emit_silently(Emitter *e, const IrOp *op)
{
    Assembler *as = &e->as;
    Silence *last = &e->silence;
    const uint8_t *start = as->next;
    IrOp plain = *op;

    plain.imm %= VECTOR_SILENT;
    if (last->end == start && last->label == e->label && last->manner == op->imm - plain.imm)
        as->next = last->restore;
    else
        emit_keep_mxcsr(as, op->imm);
    if (!emit_plainly(e, &plain)) {
        as->next = start;
        return false;
    }
    *last = (Silence){op->imm - plain.imm, e->label, .restore = as->next};
    ASM(as, VLDMXCSR, FRAME(mxcsr));
    last->end = as->next;
    return true;
}

bool emit_vector_float(Emitter *e, const IrOp *op)
{
    return (op->imm & VECTOR_SILENT ? emit_silently : emit_plainly)(e, op);
}
