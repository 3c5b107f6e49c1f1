/* The VIS instructions. Those that copy loops and compilers use are IR, and the rest call vis.c. None changes FSR. */
#include "cpu/sparc/fpu.h"
#include "cpu/sparc/lift.h"

/* Families of instructions keep their lane size and their variant in the opcode. */
static unsigned opf(const SparcLift *s)
{
    return s->word >> 5 & 0x1ff;
}

/* The bits of a register of any kind, or 0 if the instruction has no such operand. */
static IrRef read_bits(SparcLift *s, SparcRegisterField field, unsigned number)
{
    switch (sparc_register_kind(s->in.op, field)) {
    case SPARC_KIND_INTEGER: return sparc_read(s, number);
    case SPARC_KIND_SINGLE: return ir_unary(s->ir, IR_BITCAST, IR_I32, sparc_read_float(s, IR_F32, number));
    case SPARC_KIND_DOUBLE: return ir_unary(s->ir, IR_BITCAST, IR_I64, sparc_read_float(s, IR_F64, number));
    default: return ir_const(s->ir, 0);
    }
}

static IrRef read_rs1(SparcLift *s)
{
    return read_bits(s, SPARC_FIELD_RS1, s->in.rs1);
}

static IrRef read_rs2(SparcLift *s)
{
    return read_bits(s, SPARC_FIELD_RS2, s->in.rs2);
}

static void write_rd(SparcLift *s, IrRef bits)
{
    SparcRegisterKind kind = sparc_register_kind(s->in.op, SPARC_FIELD_RD);
    IrType type = kind == SPARC_KIND_SINGLE ? IR_F32 : IR_F64;

    if (kind == SPARC_KIND_INTEGER) {
        sparc_write(s, s->in.rd, bits);
        sparc_use_fpu(s, 0);
    } else {
        sparc_write_float(s, type, s->in.rd, ir_unary(s->ir, IR_BITCAST, type, bits));
    }
}

static IrRef read_gsr(SparcLift *s)
{
    return ir_get(s->ir, IR_I64, SLOT(gsr));
}

/* GSR with one field replaced. */
static IrRef gsr_with(SparcLift *s, uint64_t field, IrRef value)
{
    Ir *ir = s->ir;
    IrRef placed = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHL, value, (unsigned)__builtin_ctzll(field)), field);

    return ir_op(ir, IR_OR, ir_op_imm(ir, IR_AND, read_gsr(s), ~field), placed);
}

/* For the fields that have no bearing on the mode. */
static void write_gsr_field(SparcLift *s, uint64_t field, IrRef value)
{
    ir_put(s->ir, IR_I64, SLOT(gsr), gsr_with(s, field, value));
    sparc_use_fpu(s, 0);
}

static IrRef compute(SparcLift *s, IrRef gsr)
{
    IrRef a = read_rs1(s);

    return ir_call(s->ir, IR_COMPUTE, sparc_vis_function(s->in.op), a, read_rs2(s), gsr);
}

void lift_lanes(SparcLift *s)
{
    write_rd(s, compute(s, IR_NONE));
}

void lift_lanes_with_gsr(SparcLift *s)
{
    write_rd(s, compute(s, read_gsr(s)));
}

void lift_pdist(SparcLift *s)
{
    IrRef distance = compute(s, IR_NONE);

    write_rd(s, ir_op(s->ir, IR_ADD, read_bits(s, SPARC_FIELD_RD, s->in.rd), distance));
}

void lift_cmask(SparcLift *s)
{
    write_gsr_field(s, GSR_MASK, compute(s, IR_NONE));
}

void lift_array(SparcLift *s)
{
    sparc_write(s, s->in.rd, ir_op_imm(s->ir, IR_SHL, compute(s, IR_NONE), opf(s) >> 1 & 3));
}

/* The lanes of a doubleword from the one that `address` names to the last, or from the first to that one. */
static IrRef edge_mask(SparcLift *s, IrRef address, bool to_last)
{
    Ir *ir = s->ir;
    unsigned size = opf(s) >> 2;
    bool little_endian = opf(s) & 2;
    unsigned last = 7U >> size;
    IrRef all = ir_const(ir, (2U << last) - 1);
    IrRef index = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, address, size), last);
    IrRef outside = to_last ? index : ir_op_imm(ir, IR_XOR, index, last);

    return ir_op(ir, IR_AND, ir_op(ir, to_last == little_endian ? IR_SHL : IR_SHR, all, outside), all);
}

void lift_edge(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef start = read_rs1(s);
    IrRef end = read_rs2(s);
    IrType width = s->lifter->cpu->guest->address_bits == 32 ? IR_I32 : IR_I64;
    IrRef same_doubleword = ir_cmp(ir, COND_LTU, width, ir_op(ir, IR_XOR, start, end), ir_const(ir, 8));
    IrRef left = edge_mask(s, start, true);
    IrRef both = ir_op(ir, IR_AND, left, edge_mask(s, end, false));

    if (!(opf(s) & 1))
        ir_set_flags(ir, SLOT(cc), FLAGS_SUB, start, end);
    sparc_write(s, s->in.rd, ir_select(ir, IR_I64, same_doubleword, both, left));
}

static IrRef sum_of_operands(SparcLift *s)
{
    IrRef a = read_rs1(s);

    return ir_op(s->ir, IR_ADD, a, read_rs2(s));
}

void lift_alignaddr(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef sum = sum_of_operands(s);

    write_gsr_field(s, GSR_ALIGN, s->in.op == SPARC_ALIGNADDRL ? ir_op(ir, IR_SUB, ir_const(ir, 0), sum) : sum);
    write_rd(s, ir_op_imm(ir, IR_AND, sum, ~(uint64_t)GSR_ALIGN));
}

void lift_bmask(SparcLift *s)
{
    IrRef sum = sum_of_operands(s);

    write_gsr_field(s, GSR_MASK, sum);
    write_rd(s, sum);
}

void lift_siam(SparcLift *s)
{
    sparc_write_gsr(s, gsr_with(s, GSR_IM | GSR_IRND, ir_const(s->ir, (uint64_t)s->in.imm)));
}

void lift_faligndata(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef count = ir_op_imm(ir, IR_SHL, read_gsr(s), 3);
    IrRef high = ir_op(ir, IR_SHL, read_rs1(s), count);
    /* In two steps, because a shift by 64 would be one by 0. */
    IrRef halved = ir_op_imm(ir, IR_SHR, read_rs2(s), 1);
    IrRef low = ir_op(ir, IR_SHR, halved, ir_op_imm(ir, IR_XOR, count, 63));

    write_rd(s, ir_op(ir, IR_OR, high, low));
}

/* The top bit of each lane that has another above it. */
static uint64_t lane_borders(SparcOp op)
{
    switch (op) {
    case SPARC_FPADD16:
    case SPARC_FPSUB16: return 0x800080008000;
    case SPARC_FPADD16S:
    case SPARC_FPSUB16S: return 0x8000;
    case SPARC_FPADD32:
    case SPARC_FPSUB32: return 0x80000000;
    default: return 0;
    }
}

/* One wide operation does every lane, if the borders are first fixed so that nothing crosses them, and then mended. */
static void partitioned(SparcLift *s, IrCode code)
{
    Ir *ir = s->ir;
    uint64_t borders = lane_borders(s->in.op);
    IrRef a = read_rs1(s);
    IrRef b = read_rs2(s);
    IrRef fixed = code == IR_SUB ? ir_op_imm(ir, IR_OR, a, borders) : ir_op_imm(ir, IR_AND, a, ~borders);
    IrRef rough = ir_op(ir, code, fixed, ir_op_imm(ir, IR_AND, b, ~borders));
    IrRef mend = ir_op_imm(ir, IR_AND, ir_op(ir, IR_XOR, a, b), borders);

    write_rd(s, ir_op(ir, IR_XOR, rough, ir_op_imm(ir, IR_XOR, mend, code == IR_SUB ? borders : 0)));
}

void lift_fpadd(SparcLift *s)
{
    partitioned(s, IR_ADD);
}

void lift_fpsub(SparcLift *s)
{
    partitioned(s, IR_SUB);
}

/* Four bits of opf are the function's truth table. Any such function is an exclusive or of some of 1, a, b and ab. */
void lift_flogic(SparcLift *s)
{
    Ir *ir = s->ir;
    IrRef a = read_rs1(s);
    IrRef b = read_rs2(s);
    const IrRef terms[] = {ir_const(ir, UINT64_MAX), a, b, ir_op(ir, IR_AND, a, b)};
    static const uint8_t term_tables[] = {0xf, 0xa, 0xc, 0x8};
    unsigned table = opf(s) >> 1 & 0xf;
    IrRef result = ir_const(ir, 0);

    for (unsigned i = 0; i < 4; i++) {
        if (table >> i & 1) {
            result = ir_op(ir, IR_XOR, result, terms[i]);
            table ^= term_tables[i];
        }
    }
    write_rd(s, result);
}

void lift_move_bits(SparcLift *s)
{
    IrRef bits = read_rs2(s);

    write_rd(s, s->in.op == SPARC_MOVSTOSW ? ir_sext(s->ir, bits, 32) : bits);
}
