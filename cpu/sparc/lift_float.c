/* The FPops. fpu.c says which of them run as IR, and how those keep FSR.cexc. */
#include "cpu/sparc/fpu.h"
#include "cpu/sparc/lift.h"

static FloatFormat format_of(const SparcLift *s, SparcRegisterField field)
{
    SparcRegisterKind kind = sparc_register_kind(s->in.op, field);

    return kind == SPARC_KIND_QUAD ? FLOAT_128 : kind == SPARC_KIND_DOUBLE ? FLOAT_64 : FLOAT_32;
}

/* A quad is two doubles. */
static IrType float_type(FloatFormat format)
{
    return format == FLOAT_32 ? IR_F32 : IR_F64;
}

static IrType integer_type(FloatFormat format)
{
    return format == FLOAT_32 ? IR_I32 : IR_I64;
}

bool sparc_trap_misaligned_quad(SparcLift *s)
{
    const uint8_t numbers[] = {
        [SPARC_FIELD_RD] = s->in.rd, [SPARC_FIELD_RS1] = s->in.rs1, [SPARC_FIELD_RS2] = s->in.rs2};

    for (SparcRegisterField field = 0; field < sizeof numbers; field++) {
        if (numbers[field] % 4 && format_of(s, field) == FLOAT_128) {
            ir_call(s->ir, IR_HELPER, &sparc_invalid_fp_register, IR_NONE, IR_NONE, IR_NONE);
            return true;
        }
    }
    return false;
}

static void set_last_fpop(SparcLift *s, uint64_t last_fpop)
{
    ir_put(s->ir, IR_I64, SLOT(last_fpop), ir_const(s->ir, last_fpop));
}

/* `sign` is IR_FNEG, IR_FABS or IR_NOP. Even a move whose condition fails clears cexc. */
static void move(SparcLift *s, IrCode sign, IrRef condition)
{
    FloatFormat format = format_of(s, SPARC_FIELD_RD);
    IrType type = float_type(format);

    if (sparc_trap_misaligned_quad(s))
        return;
    for (unsigned part = 0; part <= (format == FLOAT_128 ? 2 : 0); part += 2) {
        IrRef value = sparc_read_float(s, type, s->in.rs2 + part);

        if (sign != IR_NOP && part == 0)
            value = ir_unary(s->ir, sign, type, value);
        if (condition)
            value = ir_select(s->ir, type, condition, value, sparc_read_float(s, type, s->in.rd + part));
        sparc_write_float(s, type, s->in.rd + part, value);
    }
    set_last_fpop(s, 0);
}

void lift_fmov(SparcLift *s)
{
    move(s, IR_NOP, IR_NONE);
}

void lift_fneg(SparcLift *s)
{
    move(s, IR_FNEG, IR_NONE);
}

void lift_fabs(SparcLift *s)
{
    move(s, IR_FABS, IR_NONE);
}

void lift_fmovcc(SparcLift *s)
{
    /* Reading an fcc writes FPRS, so the trap must come first. */
    if (!sparc_trap_misaligned_quad(s))
        move(s, IR_NOP, sparc_condition(s));
}

void lift_fmovr(SparcLift *s)
{
    move(s, IR_NOP, sparc_register_condition(s));
}

static IrRef is_signalling_single(Ir *ir, IrRef value)
{
    enum { LEAST = 0x7f800001, QUIET = 0x7fc00000 };
    IrRef magnitude = ir_op_imm(ir, IR_AND, ir_unary(ir, IR_BITCAST, IR_I32, value), INT32_MAX);

    return ir_cmp_imm(ir, COND_LTU, ir_op_imm(ir, IR_SUB, magnitude, LEAST), QUIET - LEAST);
}

/* Widening quietens both operands, after which b would win: so a takes its place if a alone is signalling. */
static IrRef multiply_widening(Ir *ir, IrRef a, IrRef b)
{
    IrRef a_wins = ir_cmp(ir, COND_GTU, IR_I64, is_signalling_single(ir, a), is_signalling_single(ir, b));
    IrRef first = ir_unary(ir, IR_FCONVERT, IR_F64, a);
    IrRef second = ir_unary(ir, IR_FCONVERT, IR_F64, ir_select(ir, IR_F32, a_wins, a, b));

    return ir_binary(ir, IR_FMUL, IR_F64, first, second);
}

static IrRef operate(Ir *ir, Fpop fpop, const IrRef x[3])
{
    IrOp op = {.type = float_type(fpop.result), .args = {x[0], x[1], x[2]}};

    if (fpop.kind == FPOP_MUL && fpop.result != fpop.source)
        return multiply_widening(ir, x[0], x[1]);
    switch (fpop.kind) {
    case FPOP_ADD: op.code = IR_FADD; break;
    case FPOP_SUB: op.code = IR_FSUB; break;
    case FPOP_MUL: op.code = IR_FMUL; break;
    case FPOP_DIV: op.code = IR_FDIV; break;
    case FPOP_SQRT: op.code = IR_FSQRT; break;
    case FPOP_CONVERT: op.code = IR_FCONVERT; break;
    case FPOP_FMA:
        op.code = IR_FMA;
        op.aux = fpop.negate;
        break;
    case FPOP_FROM_INT:
        op.code = IR_FROM_INT;
        op.args[0] = ir_unary(ir, IR_BITCAST, integer_type(fpop.source), x[0]);
        if (fpop.source == FLOAT_32)
            op.args[0] = ir_sext(ir, op.args[0], 32);
        break;
    case FPOP_TO_INT:
        op.code = IR_BITCAST;
        op.args[0] = ir_unary(ir, IR_TO_INT, integer_type(fpop.result), x[0]);
        break;
    default:
        op.code = IR_FCMP;
        op.type = float_type(fpop.source);
        op.aux = fpop.kind == FPOP_COMPARE_SIGNALLING;
    }
    return ir_emit(ir, op);
}

/* Leaves what is needed to repeat the FPop. */
static void remember(SparcLift *s, Fpop fpop, IrRef x[3])
{
    IrType type = float_type(fpop.source);
    bool fused = fpop.kind == FPOP_FMA && type == IR_F64;

    if (fpop.kind == FPOP_FROM_INT && fpop.result > fpop.source) {
        set_last_fpop(s, 0); /* always exact */
        return;
    }
    if (fused && fpop.negate & FPOP_NEGATE_FIRST)
        x[0] = ir_unary(s->ir, IR_FNEG, type, x[0]);
    if (fused && fpop.negate & FPOP_NEGATE_LAST)
        x[2] = ir_unary(s->ir, IR_FNEG, type, x[2]);
    for (unsigned i = 0; i < fpop_operand_count(fpop); i++)
        ir_put(s->ir, type, SLOT(last_operands) + i * ir_type_size(type), x[i]);
    set_last_fpop(s, fused ? LAST_FPOP_FUSED : (uint64_t)fpop.word << LAST_FPOP_SHIFT);
}

static void run_as_ir(SparcLift *s, Fpop fpop, FpopRegisters registers)
{
    IrRef x[3] = {IR_NONE};

    for (unsigned i = 0; i < fpop_operand_count(fpop); i++)
        x[i] = sparc_read_float(s, float_type(fpop.source), registers.sources[i]);

    IrRef result = operate(s->ir, fpop, x);

    remember(s, fpop, x);
    if (fpop_compares(fpop))
        ir_put(s->ir, IR_I64, SLOT(fcc) + 8 * registers.rd, result);
    else
        sparc_write_float(s, float_type(fpop.result), registers.rd, result);
}

static bool needs_c(const SparcLift *s, Fpop fpop)
{
    return s->lifter->mode & SPARC_MODE_SOFT_FLOAT || fpop.source == FLOAT_128 || fpop.result == FLOAT_128 ||
           fpop.kind == FPOP_HALF_SUM || (fpop.negate && fpop.kind != FPOP_FMA);
}

static void arithmetic(SparcLift *s, FpopKind kind, unsigned negate)
{
    const SparcInsn *in = &s->in;
    Fpop fpop = {.word = 0};

    fpop.kind = kind;
    fpop.source = format_of(s, SPARC_FIELD_RS2);
    fpop.result = format_of(s, SPARC_FIELD_RD);
    fpop.negate = negate;

    FpopRegisters registers = {.rd = fpop_compares(fpop) ? in->cc : in->rd,
                               .sources = {fpop_operand_count(fpop) == 1 ? in->rs2 : in->rs1, in->rs2, in->rs3}};

    if (sparc_trap_misaligned_quad(s))
        return;
    if (needs_c(s, fpop))
        ir_call(s->ir, IR_HELPER, &sparc_run_fpop, ir_const(s->ir, fpop.word), ir_const(s->ir, registers.word),
                IR_NONE);
    else
        run_as_ir(s, fpop, registers);
    sparc_use_fpu(s, fpop_compares(fpop) ? 0 : sparc_dirty_bit(in->rd));
}

/* The formats come from the row's operands, so one routine serves every size. */
#define ARITHMETIC(routine, kind, negate) \
    void routine(SparcLift *s)            \
    {                                     \
        arithmetic(s, kind, negate);      \
    }

ARITHMETIC(lift_fadd, FPOP_ADD, 0)
ARITHMETIC(lift_fsub, FPOP_SUB, 0)
ARITHMETIC(lift_fmul, FPOP_MUL, 0)
ARITHMETIC(lift_fdiv, FPOP_DIV, 0)
ARITHMETIC(lift_fsqrt, FPOP_SQRT, 0)
ARITHMETIC(lift_fconvert, FPOP_CONVERT, 0)
ARITHMETIC(lift_from_integer, FPOP_FROM_INT, 0)
ARITHMETIC(lift_to_integer, FPOP_TO_INT, 0)
ARITHMETIC(lift_fcmp, FPOP_COMPARE, 0)
ARITHMETIC(lift_fcmpe, FPOP_COMPARE_SIGNALLING, 0)
ARITHMETIC(lift_fmadd, FPOP_FMA, 0)
ARITHMETIC(lift_fmsub, FPOP_FMA, FPOP_NEGATE_LAST)
ARITHMETIC(lift_fnmsub, FPOP_FMA, FPOP_NEGATE_FIRST)
ARITHMETIC(lift_fnmadd, FPOP_FMA, FPOP_NEGATE_FIRST | FPOP_NEGATE_LAST)
ARITHMETIC(lift_fnadd, FPOP_ADD, FPOP_NEGATE_FIRST | FPOP_NEGATE_LAST)
ARITHMETIC(lift_fnmul, FPOP_MUL, FPOP_NEGATE_FIRST)
ARITHMETIC(lift_fhadd, FPOP_HALF_SUM, 0)
ARITHMETIC(lift_fhsub, FPOP_HALF_SUM, FPOP_NEGATE_LAST)
ARITHMETIC(lift_fnhadd, FPOP_HALF_SUM, FPOP_NEGATE_FIRST | FPOP_NEGATE_LAST)

/* Not an FPop: it raises nothing and leaves cexc alone. */
void lift_flcmp(SparcLift *s)
{
    Ir *ir = s->ir;
    FloatFormat format = format_of(s, SPARC_FIELD_RS2);
    IrRef a = ir_unary(ir, IR_BITCAST, integer_type(format), sparc_read_float(s, float_type(format), s->in.rs1));
    IrRef b = ir_unary(ir, IR_BITCAST, integer_type(format), sparc_read_float(s, float_type(format), s->in.rs2));

    ir_put(ir, IR_I64, SLOT(fcc) + 8 * s->in.cc,
           ir_call(ir, IR_COMPUTE, &sparc_compare_lexicographically, a, b, ir_const(ir, format)));
    sparc_use_fpu(s, 0);
}
