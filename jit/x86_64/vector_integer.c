/* The host's instructions for the integer vector operations. */
#include "cpu/ir/vector_integer.h"

#include "jit/x86_64/vector.h"

#define COMMUTING(name) FORM(name, FORM_COMMUTES)
#define PLAIN(name) FORM(name, 0)
#define BY_COUNT(name) FORM(name, 0, .source_size = VECTOR_GROUP)
#define BY_IMMEDIATE(name) FORM(name, FORM_IMMEDIATE | FORM_NO_MEMORY)
#define FROM_REGISTER(name) FORM(name, FORM_NO_MEMORY)
#define AVX512(name, shape) FORM(name, shape, HOST_AVX512)
#define AVX512_BITS(name) FORM(name, 0, HOST_AVX512_BITS)
#define BITWISE(form, integer, stem)                                                               \
    {                                                                                              \
        form(integer), form(integer), form(integer), form(integer), form(stem##PS), form(stem##PD) \
    }
/* These have no VEX form, and so would need an operand in memory to be aligned. */
#define SHA(name, shape)                                                              \
    {                                                                                 \
        [LANE_32] = FORM(name, FORM_DESTRUCTIVE | FORM_NO_MEMORY | (shape), HOST_SHA) \
    }

static const VectorForm forms[VECTOR_END_OF_INTEGER][LANE_TYPES] = {
    [VECTOR_AND] = BITWISE(COMMUTING, VPAND, VAND),
    [VECTOR_AND_NOT] = BITWISE(PLAIN, VPANDN, VANDN),
    [VECTOR_OR] = BITWISE(COMMUTING, VPOR, VOR),
    [VECTOR_XOR] = BITWISE(COMMUTING, VPXOR, VXOR),

    [VECTOR_ADD] = {COMMUTING(VPADDB), COMMUTING(VPADDW), COMMUTING(VPADDD), COMMUTING(VPADDQ)},
    [VECTOR_ADD_SATURATE_S] = {COMMUTING(VPADDSB), COMMUTING(VPADDSW)},
    [VECTOR_ADD_SATURATE_U] = {COMMUTING(VPADDUSB), COMMUTING(VPADDUSW)},
    [VECTOR_SUB] = {PLAIN(VPSUBB), PLAIN(VPSUBW), PLAIN(VPSUBD), PLAIN(VPSUBQ)},
    [VECTOR_SUB_SATURATE_S] = {PLAIN(VPSUBSB), PLAIN(VPSUBSW)},
    [VECTOR_SUB_SATURATE_U] = {PLAIN(VPSUBUSB), PLAIN(VPSUBUSW)},
    [VECTOR_AVERAGE_U] = {COMMUTING(VPAVGB), COMMUTING(VPAVGW)},
    [VECTOR_MIN_S] = {COMMUTING(VPMINSB), COMMUTING(VPMINSW), COMMUTING(VPMINSD), AVX512(VPMINSQ, FORM_COMMUTES)},
    [VECTOR_MIN_U] = {COMMUTING(VPMINUB), COMMUTING(VPMINUW), COMMUTING(VPMINUD), AVX512(VPMINUQ, FORM_COMMUTES)},
    [VECTOR_MAX_S] = {COMMUTING(VPMAXSB), COMMUTING(VPMAXSW), COMMUTING(VPMAXSD), AVX512(VPMAXSQ, FORM_COMMUTES)},
    [VECTOR_MAX_U] = {COMMUTING(VPMAXUB), COMMUTING(VPMAXUW), COMMUTING(VPMAXUD), AVX512(VPMAXUQ, FORM_COMMUTES)},
    [VECTOR_ABS] = {PLAIN(VPABSB), PLAIN(VPABSW), PLAIN(VPABSD), AVX512(VPABSQ, 0)},
    [VECTOR_TIMES_SIGN] = {PLAIN(VPSIGNB), PLAIN(VPSIGNW), PLAIN(VPSIGND)},
    [VECTOR_EQUAL] = {COMMUTING(VPCMPEQB), COMMUTING(VPCMPEQW), COMMUTING(VPCMPEQD), COMMUTING(VPCMPEQQ)},
    [VECTOR_GREATER_S] = {PLAIN(VPCMPGTB), PLAIN(VPCMPGTW), PLAIN(VPCMPGTD), PLAIN(VPCMPGTQ)},
    [VECTOR_MUL] = {[LANE_16] = COMMUTING(VPMULLW), COMMUTING(VPMULLD), AVX512(VPMULLQ, FORM_COMMUTES)},
    [VECTOR_MUL_HIGH_S] = {[LANE_16] = COMMUTING(VPMULHW)},
    [VECTOR_MUL_HIGH_U] = {[LANE_16] = COMMUTING(VPMULHUW)},
    [VECTOR_MUL_FRACTION] = {[LANE_16] = COMMUTING(VPMULHRSW)},
    [VECTOR_MUL_HALVES_S] = {[LANE_64] = COMMUTING(VPMULDQ)},
    [VECTOR_MUL_HALVES_U] = {[LANE_64] = COMMUTING(VPMULUDQ)},
    [VECTOR_DOT_HALVES_S] = {[LANE_32] = COMMUTING(VPMADDWD)},
    [VECTOR_DOT_HALVES_US] = {[LANE_16] = PLAIN(VPMADDUBSW)},
    [VECTOR_BYTE_DISTANCE] = {[LANE_64] = COMMUTING(VPSADBW)},
    [VECTOR_POPCOUNT] = {AVX512_BITS(VPOPCNTB), AVX512_BITS(VPOPCNTW), AVX512_BITS(VPOPCNTD), AVX512_BITS(VPOPCNTQ)},
    [VECTOR_LEADING_ZEROS] = {[LANE_32] = AVX512(VPLZCNTD, 0), AVX512(VPLZCNTQ, 0)},
    [VECTOR_BIT_FIELDS] = {AVX512_BITS(VPMULTISHIFTQB)},

    [VECTOR_SHL] = {[LANE_16] = AVX512(VPSLLVW, 0), PLAIN(VPSLLVD), PLAIN(VPSLLVQ)},
    [VECTOR_SHR] = {[LANE_16] = AVX512(VPSRLVW, 0), PLAIN(VPSRLVD), PLAIN(VPSRLVQ)},
    [VECTOR_SAR] = {[LANE_16] = AVX512(VPSRAVW, 0), PLAIN(VPSRAVD), AVX512(VPSRAVQ, 0)},
    [VECTOR_SHL_ALL] = {[LANE_16] = BY_COUNT(VPSLLW), BY_COUNT(VPSLLD), BY_COUNT(VPSLLQ)},
    [VECTOR_SHR_ALL] = {[LANE_16] = BY_COUNT(VPSRLW), BY_COUNT(VPSRLD), BY_COUNT(VPSRLQ)},
    [VECTOR_SAR_ALL] = {[LANE_16] = BY_COUNT(VPSRAW), BY_COUNT(VPSRAD), FORM(VPSRAQ, 0, HOST_AVX512, VECTOR_GROUP)},
    [VECTOR_SHL_IMM] = {[LANE_16] = BY_IMMEDIATE(VPSLLW), BY_IMMEDIATE(VPSLLD), BY_IMMEDIATE(VPSLLQ)},
    [VECTOR_SHR_IMM] = {[LANE_16] = BY_IMMEDIATE(VPSRLW), BY_IMMEDIATE(VPSRLD), BY_IMMEDIATE(VPSRLQ)},
    [VECTOR_SAR_IMM] = {[LANE_16] = BY_IMMEDIATE(VPSRAW), BY_IMMEDIATE(VPSRAD), AVX512(VPSRAQ, FORM_IMMEDIATE)},

    [VECTOR_ADD_PAIRS] = {[LANE_16] = PLAIN(VPHADDW), PLAIN(VPHADDD)},
    [VECTOR_ADD_PAIRS_SATURATE_S] = {[LANE_16] = PLAIN(VPHADDSW)},
    [VECTOR_SUB_PAIRS] = {[LANE_16] = PLAIN(VPHSUBW), PLAIN(VPHSUBD)},
    [VECTOR_SUB_PAIRS_SATURATE_S] = {[LANE_16] = PLAIN(VPHSUBSW)},
    [VECTOR_NARROW_S] = {[LANE_16] = PLAIN(VPACKSSWB), PLAIN(VPACKSSDW)},
    [VECTOR_NARROW_U] = {[LANE_16] = PLAIN(VPACKUSWB), PLAIN(VPACKUSDW)},
    [VECTOR_WINDOW_DISTANCES] = {FORM(VMPSADBW, FORM_IMMEDIATE)},
    [VECTOR_FIND_MIN_U] = {[LANE_16] = PLAIN(VPHMINPOSUW)},

    [VECTOR_SIGNS] = {FROM_REGISTER(VPMOVMSKB), [LANE_32] = FROM_REGISTER(VMOVMSKPS), FROM_REGISTER(VMOVMSKPD),
                      FROM_REGISTER(VMOVMSKPS), FROM_REGISTER(VMOVMSKPD)},

    [VECTOR_AES_ENCRYPT] = {FORM(VAESENC, 0, HOST_AES)},
    [VECTOR_AES_ENCRYPT_LAST] = {FORM(VAESENCLAST, 0, HOST_AES)},
    [VECTOR_AES_DECRYPT] = {FORM(VAESDEC, 0, HOST_AES)},
    [VECTOR_AES_DECRYPT_LAST] = {FORM(VAESDECLAST, 0, HOST_AES)},
    [VECTOR_AES_UNMIX] = {FORM(VAESIMC, 0, HOST_AES)},
    [VECTOR_AES_KEY_WORDS] = {FORM(VAESKEYGENASSIST, FORM_IMMEDIATE, HOST_AES)},
    [VECTOR_MUL_CARRYLESS] = {[LANE_64] = FORM(VPCLMULQDQ, FORM_IMMEDIATE, HOST_PCLMUL)},

    [VECTOR_SHA1_ROUNDS] = SHA(SHA1RNDS4, FORM_IMMEDIATE),
    [VECTOR_SHA1_NEXT_E] = SHA(SHA1NEXTE, 0),
    [VECTOR_SHA1_SCHEDULE_START] = SHA(SHA1MSG1, 0),
    [VECTOR_SHA1_SCHEDULE_END] = SHA(SHA1MSG2, 0),
    [VECTOR_SHA256_ROUNDS] = SHA(SHA256RNDS2, 0),
    [VECTOR_SHA256_SCHEDULE_START] = SHA(SHA256MSG1, 0),
    [VECTOR_SHA256_SCHEDULE_END] = SHA(SHA256MSG2, 0),
};

static void emit_test(Emitter *e, const IrOp *op)
{
    Lane lane = vector_lane(op->aux);
    unsigned size = vector_size(op->aux);
    int a = alloc_use(&e->a, op->args[0]);
    Place b = alloc_use_any(&e->a, op->args[1]);
    int result = alloc_result(&e->a, IR_NONE);

    ASM(&e->as, XOR, sized(result, 4), sized(result, 4));
    ASM_AS(&e->as,
           lane == LANE_F32   ? ZYDIS_MNEMONIC_VTESTPS
           : lane == LANE_F64 ? ZYDIS_MNEMONIC_VTESTPD
                              : ZYDIS_MNEMONIC_VPTEST,
           sized(a, size), operand_at(e, b, size));
    ASM_AS(&e->as, set_mnemonic(vector_op(op->aux) == VECTOR_DISJOINT ? CC_E : CC_B), sized(result, 1));
}

/* The host takes lengths in eax and edx, and leaves its mask in xmm0. */
static void emit_match(Emitter *e, const IrOp *op)
{
    enum { AS_LANES = 1 << 6 };
    bool is_counted = op->imm & MATCH_COUNTED, gives_lanes = vector_op(op->aux) == VECTOR_MATCH_LANES;

    alloc_clobber(&e->a, XMM0);
    if (is_counted)
        alloc_clobber(&e->a, RDX);

    int pattern = alloc_use(&e->a, op->args[0]);
    Place text = alloc_use_any(&e->a, op->args[1]), lengths = alloc_use_any(&e->a, op->args[2]);
    int result = alloc_result(&e->a, IR_NONE);

    if (is_counted) {
        emit_move(e, RDX, lengths, 4);
        ASM(&e->as, MOVZX, sized(RAX, 4), sized(RDX, 1));
        ASM(&e->as, SHR, sized(RDX, 4), imm(8));
    }
    ASM_AS(&e->as, is_counted ? ZYDIS_MNEMONIC_VPCMPESTRM : ZYDIS_MNEMONIC_VPCMPISTRM, whole(pattern),
           operand_at(e, text, VECTOR_GROUP), imm((int64_t)(op->imm & ~MATCH_COUNTED) | (gives_lanes ? AS_LANES : 0)));
    if (gives_lanes) {
        ASM(&e->as, VMOVDQA, whole(result), whole(XMM0));
        return;
    }
    ASM_BARE(&e->as, LAHF);
    ASM(&e->as, VMOVD, sized(result, 4), whole(XMM0));
    ASM(&e->as, AND, sized(RAX, 4), imm((MATCH_FOUND | MATCH_TEXT_ENDS | MATCH_PATTERN_ENDS) << 8));
    ASM(&e->as, SHL, sized(RAX, 4), imm(MATCH_FLAGS_PLACE - 8));
    ASM(&e->as, OR, sized(result, 4), sized(RAX, 4));
}

/* The host takes the third operand in xmm0. */
static bool emit_sha256_rounds(Emitter *e, const IrOp *op, VectorForm form)
{
    Place message = alloc_peek(&e->a, op->args[2]);

    if (!host_has_form(form))
        return false;
    if (message.kind == IN_REGISTER && message.index == XMM0) {
        alloc_use(&e->a, op->args[2]);
    } else {
        alloc_clobber(&e->a, XMM0);
        host_copy(e, register_place(XMM0, IR_V128), alloc_peek(&e->a, op->args[2]));
    }

    int a = alloc_use(&e->a, op->args[0]), b = alloc_use(&e->a, op->args[1]), result = alloc_fresh_result(&e->a);
    ASM(&e->as, VMOVDQA, whole(result), whole(a));
    ASM_AS(&e->as, form.mnemonic, whole(result), whole(b));
    return true;
}

/* Each lane takes the byte that has its bit, and tests that. */
static void emit_spread(Emitter *e, const IrOp *op)
{
    Lane lane = vector_lane(op->aux);
    unsigned size = vector_size(op->aux), width = lane_size(lane);
    int bits = alloc_use(&e->a, op->args[0]), reg = alloc_result(&e->a, IR_NONE);
    X86Operand result = sized(reg, size);
    IrWide bytes = {0}, tested = {0};

    for (unsigned i = 0; i < size; i++) {
        bytes.u8[i] = (uint8_t)(i / width / 8);
        tested.u8[i] = i % width ? 0 : (uint8_t)(1 << i / width % 8);
    }
    if (op->imm)
        ASM(&e->as, RORX, whole(RAX), whole(bits), imm((int64_t)op->imm));
    ASM(&e->as, VMOVD, whole(reg), sized(op->imm ? RAX : bits, 4));
    ASM(&e->as, VPBROADCASTD, result, whole(reg));
    if (width < 4) {
        ASM(&e->as, VPSHUFB, result, result, in_cache(NULL, size));
        add_literal(e, &bytes);
    }
    ASM(&e->as, VMOVDQU, sized(XMM15, size), in_cache(NULL, size));
    add_literal(e, &tested);
    ASM(&e->as, VPAND, result, result, sized(XMM15, size));
    ASM_AS(&e->as, forms[VECTOR_EQUAL][lane].mnemonic, result, result, sized(XMM15, size));
}

VectorForm integer_form(const IrOp *op)
{
    return forms[vector_op(op->aux)][vector_lane(op->aux)];
}

bool emit_vector_integer(Emitter *e, const IrOp *op)
{
    VectorOp which = vector_op(op->aux);
    VectorForm form = integer_form(op);

    switch (which) {
    case VECTOR_DISJOINT:
    case VECTOR_SUBSET: emit_test(e, op); return true;
    case VECTOR_MATCH:
    case VECTOR_MATCH_LANES: emit_match(e, op); return true;
    case VECTOR_SPREAD: emit_spread(e, op); return true;
    case VECTOR_SHA256_ROUNDS: return emit_sha256_rounds(e, op, form);
    default: break;
    }
    if (vector_size(op->aux) > VECTOR_GROUP && (which >= VECTOR_AES_ENCRYPT || which == VECTOR_FIND_MIN_U)) {
        if (which != VECTOR_MUL_CARRYLESS && (which < VECTOR_AES_ENCRYPT || which > VECTOR_AES_DECRYPT_LAST))
            return false;
        form.feature = which == VECTOR_MUL_CARRYLESS ? HOST_VPCLMUL : HOST_VAES;
    }
    return emit_vector_form(e, op, form);
}
