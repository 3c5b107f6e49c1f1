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
#define PACKED(stem, ...)                                                                        \
    {                                                                                            \
        [LANE_F32] = {FORM(stem##PS, __VA_ARGS__)}, [LANE_F64] = { FORM(stem##PD, __VA_ARGS__) } \
    }
#define AVX512(name) FORM(name, 0, HOST_AVX512)
#define ROW(op) [VECTOR_##op - VECTOR_END_OF_SHUFFLE]

static const VectorForm forms[][LANE_TYPES][2] = {
    ROW(FADD) = ALL(VADD, 0),
    ROW(FSUB) = ALL(VSUB, 0),
    ROW(FMUL) = ALL(VMUL, 0),
    ROW(FDIV) = ALL(VDIV, 0),
    ROW(FMIN) = ALL(VMIN, 0),
    ROW(FMAX) = ALL(VMAX, 0),
    ROW(FCOMPARE) = ALL(VCMP, FORM_IMMEDIATE),
    ROW(FSUB_ADD) = PACKED(VADDSUB, 0),
    ROW(FADD_PAIRS) = PACKED(VHADD, 0),
    ROW(FSUB_PAIRS) = PACKED(VHSUB, 0),
    ROW(FSCALE) = ALL(VSCALEF, 0, HOST_AVX512),
    ROW(FRANGE) = ALL(VRANGE, FORM_IMMEDIATE, HOST_AVX512),
    ROW(FFIX_UP) = ALL(VFIXUPIMM, FORM_IMMEDIATE | FORM_DESTRUCTIVE, HOST_AVX512),
    ROW(FSQRT) = ALL(VSQRT, 0),
    ROW(FROUND) = ALL(VROUND, FORM_IMMEDIATE),
    ROW(FROUND_SCALED) = ALL(VRNDSCALE, FORM_IMMEDIATE, HOST_AVX512),
    ROW(FREDUCE) = ALL(VREDUCE, FORM_IMMEDIATE, HOST_AVX512),
    ROW(FEXPONENT) = ALL(VGETEXP, 0, HOST_AVX512),
    ROW(FMANTISSA) = ALL(VGETMANT, FORM_IMMEDIATE, HOST_AVX512),
    ROW(FCLASS) = PACKED(VFPCLASS, FORM_IMMEDIATE | FORM_GIVES_MASK, HOST_AVX512),
    ROW(FRECIPROCAL) = ALL(VRCP14, 0, HOST_AVX512),
    ROW(FRECIPROCAL_ROOT) = ALL(VRSQRT14, 0, HOST_AVX512),
    ROW(TO_F16)[LANE_F32] = {FORM(VCVTPS2PH, FORM_IMMEDIATE | FORM_NO_MEMORY, HOST_F16C)},
    ROW(TO_F32)[LANE_16] = {FORM(VCVTPH2PS, 0, HOST_F16C)},
    ROW(TO_F32)[LANE_32] = BOTH(VCVTDQ2PS, VCVTSI2SS, 0),
    ROW(TO_F32)[LANE_64] = {AVX512(VCVTQQ2PS), FORM(VCVTSI2SS, 0)},
    ROW(TO_F32)[LANE_F64] = BOTH(VCVTPD2PS, VCVTSD2SS, 0),
    ROW(TO_F64)[LANE_32] = BOTH(VCVTDQ2PD, VCVTSI2SD, 0),
    ROW(TO_F64)[LANE_64] = {AVX512(VCVTQQ2PD), FORM(VCVTSI2SD, 0)},
    ROW(TO_F64)[LANE_F32] = BOTH(VCVTPS2PD, VCVTSS2SD, 0),
    ROW(TO_I32)[LANE_F32] = BOTH(VCVTPS2DQ, VCVTSS2SI, 0),
    ROW(TO_I32)[LANE_F64] = BOTH(VCVTPD2DQ, VCVTSD2SI, 0),
    ROW(TO_I64)[LANE_F32] = {AVX512(VCVTPS2QQ), FORM(VCVTSS2SI, 0)},
    ROW(TO_I64)[LANE_F64] = {AVX512(VCVTPD2QQ), FORM(VCVTSD2SI, 0)},
    ROW(TRUNCATE_I32)[LANE_F32] = BOTH(VCVTTPS2DQ, VCVTTSS2SI, 0),
    ROW(TRUNCATE_I32)[LANE_F64] = BOTH(VCVTTPD2DQ, VCVTTSD2SI, 0),
    ROW(TRUNCATE_I64)[LANE_F32] = {AVX512(VCVTTPS2QQ), FORM(VCVTTSS2SI, 0)},
    ROW(TRUNCATE_I64)[LANE_F64] = {AVX512(VCVTTPD2QQ), FORM(VCVTTSD2SI, 0)},
};

#define UNSIGNED(packed, scalar) BOTH(packed, scalar, 0, HOST_AVX512)
#define CONVERSION(op) [VECTOR_##op - VECTOR_TO_F32]

static const VectorForm unsigned_forms[][LANE_TYPES][2] = {
    CONVERSION(TO_F32) = {[LANE_32] = UNSIGNED(VCVTUDQ2PS, VCVTUSI2SS), UNSIGNED(VCVTUQQ2PS, VCVTUSI2SS)},
    CONVERSION(TO_F64) = {[LANE_32] = UNSIGNED(VCVTUDQ2PD, VCVTUSI2SD), UNSIGNED(VCVTUQQ2PD, VCVTUSI2SD)},
    CONVERSION(TO_I32) = {[LANE_F32] = UNSIGNED(VCVTPS2UDQ, VCVTSS2USI), UNSIGNED(VCVTPD2UDQ, VCVTSD2USI)},
    CONVERSION(TO_I64) = {[LANE_F32] = UNSIGNED(VCVTPS2UQQ, VCVTSS2USI), UNSIGNED(VCVTPD2UQQ, VCVTSD2USI)},
    CONVERSION(TRUNCATE_I32) = {[LANE_F32] = UNSIGNED(VCVTTPS2UDQ, VCVTTSS2USI), UNSIGNED(VCVTTPD2UDQ, VCVTTSD2USI)},
    CONVERSION(TRUNCATE_I64) = {[LANE_F32] = UNSIGNED(VCVTTPS2UQQ, VCVTTSS2USI), UNSIGNED(VCVTTPD2UQQ, VCVTTSD2USI)},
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

/* The operand that a destructive form overwrites. */
static unsigned overwritten(const IrOp *op)
{
    return vector_op(op->aux) == VECTOR_FFIX_UP || op->imm & VECTOR_FMA_INTO_C ? 2
           : op->imm & VECTOR_FMA_INTO_B                                       ? 1
                                                                               : 0;
}

static VectorForm plain_form(const IrOp *op, VectorOp which)
{
    Lane lane = vector_lane(op->aux);
    bool is_scalar = vector_is_scalar(lane, vector_size(op->aux));

    if (op->imm & (VECTOR_REHEARSE | VECTOR_FLUSHES_BY_C) || which == VECTOR_FORDER)
        return (VectorForm){0};
    if (which == VECTOR_FMA)
        return (VectorForm){fused[op->imm % VECTOR_FMA_INTO_B][overwritten(op)][lane == LANE_F64][is_scalar],
                            .shape = FORM_DESTRUCTIVE};
    if (op->imm & VECTOR_UNSIGNED)
        return unsigned_forms[which - VECTOR_TO_F32][lane][is_scalar];
    return forms[which - VECTOR_END_OF_SHUFFLE][lane][is_scalar];
}

/* EVEX has other forms than VEX to round and to compare. */
VectorForm float_form(const IrOp *op)
{
    VectorOp which = vector_op(op->aux);

    if (!(op->imm & VECTOR_SILENT))
        return plain_form(op, which);
    if (which == VECTOR_FCOMPARE && vector_size(op->aux) < VECTOR_GROUP)
        return (VectorForm){0};

    VectorForm form = plain_form(op, which == VECTOR_FROUND ? VECTOR_FROUND_SCALED : which);
    form.shape |= FORM_SILENT | FORM_NO_MEMORY | (which == VECTOR_FCOMPARE ? FORM_GIVES_MASK : 0);
    form.feature = HOST_AVX512;
    return form;
}

static bool emit_form(Emitter *e, const IrOp *op, VectorForm form)
{
    static const uint8_t orders[3][3] = {{0, 2, 1}, {1, 0, 2}, {2, 0, 1}};
    IrOp host = *op;

    for (int i = 0; i < 3 && form.shape & FORM_DESTRUCTIVE; i++)
        host.args[i] = op->args[orders[overwritten(op)][i]];
    return emit_vector_form(e, &host, form);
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
    if (vector_op(op->aux) != VECTOR_FORDER || op->imm & VECTOR_REHEARSE)
        return emit_form(e, op, float_form(op));
    emit_order(e, op, vector_lane(op->aux));
    return true;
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
    if (e->cpu->guest->float_policy.nan_rule != FLOAT_NAN_FIRST)
        return false;
    if (op->imm & VECTOR_SILENT)
        return emit_form(e, op, float_form(op)) || emit_silently(e, op);
    return emit_plainly(e, op);
}
