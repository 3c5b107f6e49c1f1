/* Operations that rearrange lanes. */
#include <string.h>

#include "cpu/ir/shuffle.h"
#include "jit/x86_64/shuffle_match.h"

enum { SWAP_GROUPS = 0x4e /* for vpermq */ };

/* The vpshufb indices for the bytes that come from one source: from their own group, or else from the other. */
static bool find_indices(const IrWide *mask, unsigned size, unsigned source, bool crossed, IrWide *indices)
{
    bool is_used = false;

    memset(indices, SHUFFLE_ZERO, sizeof *indices);
    for (unsigned i = 0; i < size; i++) {
        unsigned group = source + ((i & VECTOR_GROUP) ^ (crossed ? VECTOR_GROUP : 0));

        if (mask->u8[i] - group < VECTOR_GROUP) {
            indices->u8[i] = mask->u8[i] - group;
            is_used = true;
        }
    }
    return is_used;
}

/* Any mask at all is the union of up to four byte look-ups. */
static void emit_look_ups(Emitter *e, const IrOp *op, const IrWide *mask)
{
    Assembler *as = &e->as;
    unsigned size = ir_type_size(op->type);
    int sources[] = {alloc_use(&e->a, op->args[0]), op->args[1] ? alloc_use(&e->a, op->args[1]) : NO_REGISTER};
    IrWide indices[4];
    unsigned parts = 0, part;

    for (part = 0; part < 4; part++)
        parts |= (unsigned)find_indices(mask, size, part / 2 * SHUFFLE_B, part % 2, &indices[part]) << part;

    int result = parts & (parts - 1) ? alloc_fresh_result(&e->a) : alloc_result(&e->a, op->args[0]), to = result;
    FOR_EACH_BIT (part, parts) {
        int from = sources[part / 2];

        if (part % 2) {
            ASM(as, VPERMQ, sized(to, 32), sized(from, 32), imm(SWAP_GROUPS));
            from = to;
        }
        ASM(as, VPSHUFB, sized(to, size), sized(from, size), in_cache(NULL, size));
        add_literal(e, &indices[part]);
        if (to != result)
            ASM(as, VPOR, sized(result, size), sized(result, size), sized(to, size));
        to = XMM15;
    }
}

static void emit_constant_shuffle(Emitter *e, const IrOp *op)
{
    IrWide mask = ir_vector_constant(e->ir->ops, &e->ir->ops[op->args[2]]);
    IrOp host = *op;
    VectorForm form = match_shuffle(op, &mask, &host.imm);

    host.args[2] = IR_NONE;
    if (!emit_vector_form(e, &host, form))
        emit_look_ups(e, op, &mask);
}

static X86Operand integer_lane(int reg, Lane lane)
{
    return sized(reg, lane == LANE_64 ? 8 : 4);
}

static ZydisMnemonic low_lane_move(Lane lane)
{
    return lane == LANE_64 ? ZYDIS_MNEMONIC_VMOVQ : ZYDIS_MNEMONIC_VMOVD;
}

static void emit_from_integer(Emitter *e, const IrOp *op, Lane lane)
{
    int value = alloc_use(&e->a, op->args[0]);
    bool broadcasts = vector_op(op->aux) == VECTOR_BROADCAST,
         absorbs = broadcasts && is_sole_use_of_load(e, op->args[0]);
    int result = alloc_result(&e->a, IR_NONE);
    X86Operand source = whole(result);

    if (!absorbs || !absorb_load(e, &source, 4))
        ASM_AS(&e->as, low_lane_move(lane), whole(result), integer_lane(value, lane));
    if (broadcasts)
        ASM(&e->as, VPBROADCASTD, sized(result, ir_type_size(op->type)), source);
}

static void emit_insert(Emitter *e, const IrOp *op, Lane lane)
{
    static const uint16_t inserts[] = {ZYDIS_MNEMONIC_VPINSRB, ZYDIS_MNEMONIC_VPINSRW, ZYDIS_MNEMONIC_VPINSRD,
                                       ZYDIS_MNEMONIC_VPINSRQ};
    int vector = alloc_use(&e->a, op->args[0]), value = alloc_use(&e->a, op->args[1]);
    int result = alloc_result(&e->a, op->args[0]);

    ASM_AS(&e->as, inserts[lane], whole(result), whole(vector), integer_lane(value, lane), imm((int64_t)op->imm));
}

static void emit_extract(Emitter *e, const IrOp *op, Lane lane)
{
    static const uint16_t extracts[] = {ZYDIS_MNEMONIC_VPEXTRB, ZYDIS_MNEMONIC_VPEXTRW, ZYDIS_MNEMONIC_VPEXTRD,
                                        ZYDIS_MNEMONIC_VPEXTRQ};
    int vector = alloc_use(&e->a, op->args[0]), result = alloc_result(&e->a, IR_NONE);

    if (op->imm == 0 && lane >= LANE_32)
        ASM_AS(&e->as, low_lane_move(lane), integer_lane(result, lane), whole(vector));
    else
        ASM_AS(&e->as, extracts[lane], integer_lane(result, lane), whole(vector), imm((int64_t)op->imm));
}

static VectorForm sign_extension(const IrOp *op, Lane lane)
{
    static const uint16_t extensions[][LANE_64 + 1] = {
        [LANE_8] = {[LANE_16] = ZYDIS_MNEMONIC_VPMOVSXBW, ZYDIS_MNEMONIC_VPMOVSXBD, ZYDIS_MNEMONIC_VPMOVSXBQ},
        [LANE_16] = {[LANE_32] = ZYDIS_MNEMONIC_VPMOVSXWD, ZYDIS_MNEMONIC_VPMOVSXWQ},
        [LANE_32] = {[LANE_64] = ZYDIS_MNEMONIC_VPMOVSXDQ},
    };

    return (VectorForm){extensions[lane][op->imm], .source_size = vector_size(op->aux) >> (op->imm - lane)};
}

VectorForm shuffle_form(const IrOp *op)
{
    static const VectorForm forms[VECTOR_END_OF_SHUFFLE][LANE_TYPES] = {
        [VECTOR_LOOK_UP] = {FORM(VPSHUFB, 0)},
        [VECTOR_PERMUTE_GROUPS] = {[LANE_32] = FORM(VPERMILPS, 0), FORM(VPERMILPD, 0)},
        [VECTOR_PERMUTE] = {[LANE_32] = FORM(VPERMD, 0)},
        [VECTOR_PERMUTE_TWO] = {FORM(VPERMI2B, FORM_DESTRUCTIVE, HOST_AVX512_BITS),
                                FORM(VPERMI2W, FORM_DESTRUCTIVE, HOST_AVX512),
                                FORM(VPERMI2D, FORM_DESTRUCTIVE, HOST_AVX512),
                                FORM(VPERMI2Q, FORM_DESTRUCTIVE, HOST_AVX512)},
        [VECTOR_BLEND] = {FORM(VPBLENDVB, 0), [LANE_32] = FORM(VBLENDVPS, 0), FORM(VBLENDVPD, 0)},
    };

    return forms[vector_op(op->aux)][vector_lane(op->aux)];
}

bool emit_vector_shuffle(Emitter *e, const IrOp *op)
{
    Lane lane = vector_lane(op->aux);

    switch (vector_op(op->aux)) {
    case VECTOR_SHUFFLE: emit_constant_shuffle(e, op); return true;
    case VECTOR_BROADCAST:
    case VECTOR_FROM_INTEGER: emit_from_integer(e, op, lane); return true;
    case VECTOR_INSERT: emit_insert(e, op, lane); return true;
    case VECTOR_EXTRACT: emit_extract(e, op, lane); return true;
    case VECTOR_SIGN_EXTEND: return emit_vector_form(e, op, sign_extension(op, lane));
    default: return emit_vector_form(e, op, shuffle_form(op));
    }
}
