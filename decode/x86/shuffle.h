/* What each constant shuffle does, as a lane mask. The lifter executes the mask, the disassembler prints it, and the
 * JIT searches for the host instruction that has it. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

/* An entry of a mask is a lane of the first source, X86_LANE_SECOND plus a lane of the second, or one of the others. */
enum { X86_LANE_SECOND = 64, X86_LANE_ZERO = 128, X86_LANE_UNDEFINED };

typedef struct {
    uint8_t pattern;   /* private to the decoder, as is the next */
    uint8_t group;     /* of lanes that are widened, repeated or moved together */
    uint8_t lane_size; /* in bytes */
    uint8_t sources;   /* 1 or 2: the last operands before any immediate */
    uint8_t lanes;     /* of the result */
    uint16_t imm;      /* with any second immediate in the upper byte */
} X86Shuffle;

/* The register form of an instruction whose result has `size` bytes. Fails if that is no constant shuffle. */
bool x86_shuffle_of(ZydisMnemonic mnemonic, unsigned size, unsigned imm, X86Shuffle *shuffle);
/* The same for any form, before any write mask. A lone source is given twice. With an embedded broadcast, the entries
 * count the lanes of the vector that it makes. */
bool x86_decode_shuffle(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands, X86Shuffle *shuffle,
                        const ZydisDecodedOperand *sources[2]);

/* The size of what one bit of a write mask governs. */
unsigned x86_shuffle_element_size(const X86Shuffle *shuffle);
/* The entry of the mask for one lane of the result. */
unsigned x86_shuffle_lane(const X86Shuffle *shuffle, unsigned lane);
/* The whole mask as if each byte were a lane, with the second source's counted from `second`. Undefined bytes, and any
 * past the result, are X86_LANE_ZERO. Returns the size of the result, which `capacity` must hold. */
unsigned x86_shuffle_bytes(const X86Shuffle *shuffle, unsigned second, uint8_t *bytes, unsigned capacity);

/* Whether memory is one lane, repeated as in {1to16}. */
static inline bool x86_has_embedded_broadcast(const ZydisDecodedInstruction *insn)
{
    return insn->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID && !insn->avx.broadcast.is_static;
}

static inline bool x86_has_write_mask(const ZydisDecodedInstruction *insn)
{
    return insn->avx.mask.mode == ZYDIS_MASK_MODE_MERGING || insn->avx.mask.mode == ZYDIS_MASK_MODE_ZEROING;
}

enum { X86_SHUFFLE_COMMENT_SIZE = sizeof "zmm31 {%k7} {z} = " + 64 * sizeof "zmm31[63]" };

/* Writes the mask as LLVM does: "xmm0 = xmm1[2,3],zero,mem[0]". Fails if the instruction has none. */
bool x86_shuffle_comment(const ZydisDecodedInstruction *insn, const ZydisDecodedOperand *operands,
                         char text[X86_SHUFFLE_COMMENT_SIZE]);
