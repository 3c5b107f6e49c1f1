#include "cpu/x86/evex.h"

#include <assert.h>

#include "cpu/ir/shuffle.h"
#include "cpu/x86/integer.h"

static bool is_scalar(const X86Lift *s)
{
    return s->in->meta.isa_set == ZYDIS_ISA_SET_AVX512F_SCALAR || s->in->meta.isa_set == ZYDIS_ISA_SET_AVX512DQ_SCALAR;
}

/* Where a lone source's lanes change their width, the wider ones fill the vector. */
static void count_lanes(const X86Lift *s, X86Evex *evex)
{
    const ZydisDecodedOperand *operands = s->operands, *last = &operands[x86_operand_count(s) - 1];

    last -= last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

    unsigned bits = x86_is_opmask(s, 0) ? last->element_size : operands->element_size;
    assert(bits > 0);

    unsigned widest = last == &operands[1] && last->element_size > bits ? last->element_size : bits;
    unsigned room = operands->size / bits;

    evex->lane = lane_of_bits(bits < 64 ? bits : 64);
    evex->lanes = is_scalar(s) ? 1 : s->in->avx.vector_length / widest;
    if (!x86_is_opmask(s, 0) && room < evex->lanes)
        evex->lanes = room;
}

IrRef x86_chosen_lanes(X86Lift *s)
{
    return ir_op_imm(s->ir, IR_AND, s->evex->mask ?: ir_const(s->ir, UINT64_MAX), low_mask(s->evex->lanes));
}

/* Above the lanes that it counts, a mask changes nothing. */
IrRef x86_selector(X86Lift *s, Lane lane, IrType type, unsigned half)
{
    const X86Evex *evex = s->evex;
    IrRef bits = evex->mask;

    if (evex->lanes * lane_size(lane) < ir_type_size(type))
        bits = ir_op_imm(s->ir, IR_OR, bits, ~low_mask(evex->lanes));
    return ir_vector_imm(s->ir, VECTOR_SPREAD, lane, type, bits, IR_NONE, half * evex->lanes / 2);
}

IrRef x86_evex_read(X86Lift *s, unsigned operand)
{
    const X86Evex *evex = s->evex;

    if (x86_is_opmask(s, operand))
        return ir_vector_imm(s->ir, VECTOR_SPREAD, evex->lane, x86_vector_type(s), x86_read_opmask(s, operand), IR_NONE,
                             evex->half * evex->lanes / 2);

    X86Halves whole = x86_read_whole(s, operand);
    unsigned share = evex->lanes / 2 * s->operands[operand].element_size / 8;
    return whole.half[evex->half] ?: ir_move_bytes(s->ir, IR_V128, whole.half[0], share, 0, VECTOR_GROUP);
}

static void write_opmask(X86Lift *s, X86Halves value)
{
    const X86Evex *evex = s->evex;
    Ir *ir = s->ir;
    IrRef bits = ir_vector_signs(ir, evex->lane, x86_vector_type(s), value.half[0]);

    if (value.half[1]) {
        IrRef upper = ir_vector_signs(ir, evex->lane, IR_V256, value.half[1]);

        bits = ir_op(ir, IR_OR, bits, ir_op_imm(ir, IR_SHL, upper, evex->lanes / 2));
    }
    bits = is_scalar(s) ? ir_op_imm(ir, IR_AND, bits, 1) : bits;
    x86_write_opmask(s, 0, evex->mask ? ir_op(ir, IR_AND, bits, evex->mask) : bits);
}

static X86Halves apply_mask(X86Lift *s, X86Halves value)
{
    const X86Evex *evex = s->evex;
    IrType type = x86_bits(s, 0) > 128 ? IR_V256 : IR_V128;
    X86Halves old = x86_read_whole(s, evex->merged);

    for (unsigned i = 0; i < 2 && value.half[i]; i++) {
        IrRef selector = x86_selector(s, evex->lane, type, i);

        value.half[i] = s->in->raw.evex.z
                            ? ir_vector(s->ir, VECTOR_AND, evex->lane, type, value.half[i], selector)
                            : ir_vector_blend(s->ir, evex->lane, type, old.half[i], value.half[i], selector);
    }
    return value;
}

void x86_evex_write_whole(X86Lift *s, X86Halves value)
{
    X86Evex *evex = s->evex;

    if (evex->is_rehearsing)
        return;
    evex->is_written = true;
    if (x86_is_opmask(s, 0))
        write_opmask(s, value);
    else if (x86_is_memory(s, 0))
        x86_evex_store(s, value);
    else
        x86_write_operand(s, 0, evex->mask ? apply_mask(s, value) : value);
}

void x86_evex_write(X86Lift *s, IrRef value)
{
    X86Evex *evex = s->evex;
    IrRef *shares = evex->result.half;

    shares[evex->half] = value;
    if (evex->half && x86_bits(s, 0) == 256)
        x86_evex_write_whole(s, (X86Halves){{ir_join_groups(s->ir, shares[0], shares[1])}});
    else if (evex->half + 1 == evex->half_count)
        x86_evex_write_whole(s, evex->result);
}

static void run_halves(X86Lift *s, void (*routine)(X86Lift *s))
{
    X86Evex *evex = s->evex;

    for (evex->half = 0; evex->half < evex->half_count && !evex->is_written && !s->lifter->ended; evex->half++)
        routine(s);
}

/* Whether an exception traps, and which flags it leaves, depends on the lanes of both halves. */
static void rehearse(X86Lift *s, void (*routine)(X86Lift *s))
{
    X86Evex *evex = s->evex;

    evex->is_rehearsing = true;
    evex->rehearsal = ir_const(s->ir, 0);
    run_halves(s, routine);
    evex->is_rehearsing = false;
    x86_check_rehearsal(s, evex->rehearsal);
}

static bool may_raise(const X86Lift *s)
{
    ZydisExceptionClass class = s->in->meta.exception_class;

    return (class >= ZYDIS_EXCEPTION_CLASS_E2 && class <= ZYDIS_EXCEPTION_CLASS_E3NF) ||
           class == ZYDIS_EXCEPTION_CLASS_E11;
}

static X86Decoded without_mask(const X86Lift *s)
{
    X86Decoded decoded = {.in = *s->in};

    decoded.in.operand_count_visible = 0;
    for (unsigned i = 0; i < x86_operand_count(s); i++)
        if (s->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
            decoded.operands[decoded.in.operand_count_visible++] = s->operands[i];
    return decoded;
}

void x86_lift_evex(X86Lift *s, void (*routine)(X86Lift *s))
{
    X86Decoded decoded = without_mask(s);
    X86Evex evex = {.half_count = s->in->avx.vector_length == 512 ? 2 : 1};
    X86Lift inner = *s;

    inner.in = &decoded.in;
    inner.operands = decoded.operands;
    inner.evex = &evex;
    count_lanes(&inner, &evex);
    if (s->in->avx.mask.reg > ZYDIS_REGISTER_K0)
        evex.mask = evex.memory_mask = x86_get_opmask(s, s->in->avx.mask.reg);
    if (evex.half_count > 1 && s->lifter->mode & X86_MODE_SSE_CARE && may_raise(s) && !x86_is_silent(s))
        rehearse(&inner, routine);
    run_halves(&inner, routine);
}
