/* A host with AVX-512 has an instruction for much that AVX2 leaves to many, or to C. Values still have at most 256
 * bits, and lie in the first 16 registers. */
#include <assert.h>

#include "cpu/ir/vector_float.h"
#include "jit/x86_64/vector.h"

static const X86Operand scratch_mask = {ZYDIS_OPERAND_TYPE_REGISTER, .reg = ZYDIS_REGISTER_K1};

/* The assembler's shapes do not allow for scaled displacements, so each is encoded afresh. */
static void assemble_evex(Assembler *as, X86Insn insn, X86Embedded embedded)
{
    uint8_t bytes[X86_MAX_LENGTH];

    if (as->is_muted)
        return;

    size_t length = x86_encode_evex(&insn, embedded, bytes);
    assert(length);
    assemble_data(as, bytes, length);
}

static X86Embedded embedded_of(uint64_t imm)
{
    return (X86Embedded){true, imm & VECTOR_OWN_ROUNDING ? ZYDIS_ROUNDING_MODE_RN + (imm >> VECTOR_ROUNDING_SHIFT)
                                                         : ZYDIS_ROUNDING_MODE_INVALID};
}

/* Only 512 bits can be silent. The lanes that this adds raise nothing either, and nothing reads them. */
static void double_registers(X86Insn *insn)
{
    for (X86Operand *operand = insn->operands; operand < insn->operands + X86_MAX_OPERANDS; operand++)
        if (operand->reg >= ZYDIS_REGISTER_XMM0 && operand->reg < ZYDIS_REGISTER_ZMM0)
            operand->reg += ZYDIS_REGISTER_YMM0 - ZYDIS_REGISTER_XMM0;
}

void emit_evex(Emitter *e, const IrOp *op, X86Insn insn, unsigned shape)
{
    const Lane lane = vector_lane(op->aux);
    const X86Operand result = insn.operands[0];
    const bool is_doubled = shape & FORM_SILENT && !vector_is_scalar(lane, vector_size(op->aux));

    if (shape & FORM_GIVES_MASK)
        insn.operands[0] = scratch_mask;
    if (is_doubled)
        double_registers(&insn);
    assemble_evex(&e->as, insn, shape & FORM_SILENT ? embedded_of(op->imm) : (X86Embedded){0});
    if (shape & FORM_GIVES_MASK) {
        insn = (X86Insn){lane == LANE_F64 ? ZYDIS_MNEMONIC_VPMOVM2Q : ZYDIS_MNEMONIC_VPMOVM2D,
                         .operands = {result, scratch_mask}};
        assemble_evex(&e->as, insn, (X86Embedded){0});
    } else if (is_doubled && op->type == IR_V128) {
        ASM(&e->as, VMOVAPS, result, result); /* which clears the upper half */
    }
}
