// targets: x86_64 i386
// flags: -masm=intel -msse2 -mmmx
/* Every shuffle and lane move, with every immediate. Each row has a digest of what the hardware gives. */
#include <string.h>

#include "check.h"

/* For each immediate: what the instruction may store, and ymm0. */
static _Alignas(32) uint8_t inputs[4][32], outputs[256][2][32];

static void check_outputs(const char *what, uint32_t want)
{
    const uint8_t *bytes = &outputs[0][0][0];
    uint32_t digest = 1, word;

    for (size_t i = 0; i < sizeof outputs; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        digest = (digest ^ digest >> 15 ^ word) * 0x9e3779b1;
    }
    check(what, digest, want);
    memset(outputs, 0, sizeof outputs);
}

/* Runs the text with imm = 0 to count - 1. ymm0 to ymm2 and [%0] are inputs, and [%1] is for stores. */
#define RUN(count, text)                                                                                     \
    __asm__ volatile(".set imm, 0; .rept " #count "\n"                                                       \
                     "vmovdqa ymm0, [%0 + 32]; vmovdqa ymm1, [%0 + 64]; vmovdqa ymm2, [%0 + 96]\n" text "\n" \
                     "vmovdqa [%1 + 32], ymm0; add %1, 64\n"                                                 \
                     ".set imm, imm + 1; .endr\n"                                                            \
                     "sub %1, 64 * imm; emms"                                                                \
                     :                                                                                       \
                     : "S"(inputs), "D"(outputs)                                                             \
                     : "eax", "xmm0", "xmm1", "xmm2", "mm0", "mm1", "memory", "cc")
#define TRY(count, text, want) \
    RUN(count, text);          \
    check_outputs(text, want)
#define ON_MMX(text) "movdq2q mm0, xmm0; movdq2q mm1, xmm1; " text "; movq2dq xmm0, mm0"

static void try_blends(void)
{
    TRY(256, "blendps xmm0, xmm1, imm", 0xa9745187);
    TRY(256, "vblendps xmm0, xmm1, [%0], imm", 0x71e9f7f0);
    TRY(256, "vblendps ymm0, ymm1, ymm2, imm", 0x76ccad22);
    TRY(256, "blendpd xmm0, xmm1, imm", 0xaa047f2a);
    TRY(256, "vblendpd xmm0, xmm1, [%0], imm", 0x89b43530);
    TRY(256, "vblendpd ymm0, ymm1, ymm2, imm", 0x47571c8e);
    TRY(256, "pblendw xmm0, xmm1, imm", 0xa47ba3d3);
    TRY(256, "vpblendw xmm0, xmm1, [%0], imm", 0x652f5ef8);
    TRY(256, "vpblendw ymm0, ymm1, ymm2, imm", 0x8f58e36f);
    TRY(256, "palignr xmm0, xmm1, imm", 0xdf578c1e);
    TRY(256, "vpalignr xmm0, xmm1, [%0], imm", 0x0fea60ac);
    TRY(256, "vpalignr ymm0, ymm1, ymm2, imm", 0xf517961c);
    TRY(256, "shufps xmm0, xmm1, imm", 0xa080100c);
    TRY(256, "vshufps xmm0, xmm1, [%0], imm", 0xfc4a7c7c);
    TRY(256, "vshufps ymm0, ymm1, ymm2, imm", 0x27adaf36);
    TRY(256, "shufpd xmm0, xmm1, imm", 0x51794d4d);
    TRY(256, "vshufpd xmm0, xmm1, [%0], imm", 0xed7820ea);
    TRY(256, "vshufpd ymm0, ymm1, ymm2, imm", 0xb9873e89);
    TRY(256, "vpblendd xmm0, xmm1, [%0], imm", 0x71e9f7f0);
    TRY(256, "vpblendd ymm0, ymm1, ymm2, imm", 0x76ccad22);
    TRY(256, "insertps xmm0, xmm1, imm", 0x9e437a86);
    TRY(256, "vinsertps xmm0, xmm1, [%0], imm", 0xc0510dd8);
    TRY(256, "vpalignr ymm0, ymm1, ymm1, imm", 0xbd1035bf);
    TRY(256, "vshufps ymm0, ymm1, ymm1, imm", 0xc3437bdd);
    TRY(256, "insertps xmm0, xmm0, imm", 0x89a350fb);
    TRY(256, "pslldq xmm0, imm", 0x552a7ba1);
    TRY(256, "vpslldq ymm0, ymm1, imm", 0xbc53a037);
    TRY(256, "psrldq xmm0, imm", 0x223862aa);
    TRY(256, "vpsrldq ymm0, ymm1, imm", 0xb9f66249);
}

static void try_permutations(void)
{
    TRY(256, "pshufd xmm0, xmm1, imm", 0x0e80c6dc);
    TRY(256, "vpshufd xmm0, [%0], imm", 0xa79f778c);
    TRY(256, "vpshufd ymm0, ymm1, imm", 0xc3437bdd);
    TRY(256, "pshuflw xmm0, xmm1, imm", 0x251bf5ee);
    TRY(256, "vpshuflw xmm0, [%0], imm", 0xd7577aeb);
    TRY(256, "vpshuflw ymm0, ymm1, imm", 0xfbcf1509);
    TRY(256, "pshufhw xmm0, xmm1, imm", 0xc63f9eed);
    TRY(256, "vpshufhw xmm0, [%0], imm", 0x56f97c49);
    TRY(256, "vpshufhw ymm0, ymm1, imm", 0x26b47c87);
    TRY(256, "vpermilps xmm0, xmm1, imm", 0x06d9dfec);
    TRY(256, "vpermilps ymm0, [%0], imm", 0xc7c38d50);
    TRY(1, "vpermilps ymm0, ymm1, ymm2", 0xca6572e5);
    TRY(256, "vpermilpd xmm0, xmm1, imm", 0xf8247cf1);
    TRY(256, "vpermilpd ymm0, [%0], imm", 0x754f4f6d);
    TRY(1, "vpermilpd ymm0, ymm1, ymm2", 0xdf713c28);
    TRY(256, "vpermq ymm0, ymm1, imm", 0xc61fbfd6);
    TRY(256, "vpermpd ymm0, [%0], imm", 0xb5803190);
    TRY(256, "vperm2f128 ymm0, ymm1, ymm2, imm", 0x8b57a5bf);
    TRY(256, "vperm2i128 ymm0, ymm1, [%0], imm", 0x8faa9e77);
    TRY(256, "vperm2i128 ymm0, ymm1, ymm1, imm", 0x9866222b);
    TRY(1, "vpermd ymm0, ymm1, ymm2", 0xada48bc9);
    TRY(1, "vpermps ymm0, ymm1, [%0]", 0x85ba8047);
    TRY(1, "pshufb xmm0, xmm1", 0x7915d487);
    TRY(1, "vpshufb xmm0, xmm1, [%0]", 0xc3316054);
    TRY(1, "vpshufb ymm0, ymm1, ymm2", 0x6f6ae8e0);
    TRY(256, "vinsertf128 ymm0, ymm1, xmm2, imm", 0x19d2643c);
    TRY(256, "vinserti128 ymm0, ymm1, [%0], imm", 0x61c53f3a);
    TRY(256, "vextractf128 xmm0, ymm1, imm", 0xe096157e);
    TRY(256, "vextracti128 [%1], ymm1, imm", 0x4b8ebd2a);
}

static void try_unpacking(void)
{
    TRY(1, "punpcklbw xmm0, xmm1", 0x61df8032);
    TRY(1, "vpunpcklbw ymm0, ymm1, [%0]", 0x63019002);
    TRY(1, "punpcklwd xmm0, xmm1", 0xf74e0a90);
    TRY(1, "vpunpcklwd ymm0, ymm1, [%0]", 0x78cecd95);
    TRY(1, "punpckldq xmm0, xmm1", 0x09c30eff);
    TRY(1, "vpunpckldq ymm0, ymm1, [%0]", 0x3147fd97);
    TRY(1, "punpcklqdq xmm0, xmm1", 0x1ff5bf10);
    TRY(1, "vpunpcklqdq ymm0, ymm1, [%0]", 0xab820356);
    TRY(1, "unpcklps xmm0, xmm1", 0x09c30eff);
    TRY(1, "vunpcklps ymm0, ymm1, [%0]", 0x3147fd97);
    TRY(1, "unpcklpd xmm0, xmm1", 0x1ff5bf10);
    TRY(1, "vunpcklpd ymm0, ymm1, [%0]", 0xab820356);
    TRY(1, "punpckhbw xmm0, xmm1", 0x47732edc);
    TRY(1, "vpunpckhbw ymm0, ymm1, [%0]", 0x38aa176e);
    TRY(1, "punpckhwd xmm0, xmm1", 0x7e1948c1);
    TRY(1, "vpunpckhwd ymm0, ymm1, [%0]", 0xb550e749);
    TRY(1, "punpckhdq xmm0, xmm1", 0x6e0d03ba);
    TRY(1, "vpunpckhdq ymm0, ymm1, [%0]", 0x5c9c699e);
    TRY(1, "punpckhqdq xmm0, xmm1", 0x2db84a49);
    TRY(1, "vpunpckhqdq ymm0, ymm1, [%0]", 0x0954ab4d);
    TRY(1, "unpckhps xmm0, xmm1", 0x6e0d03ba);
    TRY(1, "vunpckhps ymm0, ymm1, [%0]", 0x5c9c699e);
    TRY(1, "unpckhpd xmm0, xmm1", 0x2db84a49);
    TRY(1, "vunpckhpd ymm0, ymm1, [%0]", 0x0954ab4d);
    TRY(1, "movsldup xmm0, [%0]", 0xdd121ae5);
    TRY(1, "vmovsldup ymm0, ymm1", 0x40e5a20a);
    TRY(1, "movshdup xmm0, [%0]", 0x69b22d3a);
    TRY(1, "vmovshdup ymm0, ymm1", 0xa8d5b4c7);
    TRY(1, "movddup xmm0, [%0]", 0x22aad899);
    TRY(1, "vmovddup ymm0, ymm1", 0x7e4de7b3);
    TRY(1, "pmovzxbw xmm0, [%0]", 0xdb377cf6);
    TRY(1, "vpmovzxbw ymm0, xmm1", 0x46e7a026);
    TRY(1, "pmovzxbd xmm0, [%0]", 0x5919a448);
    TRY(1, "vpmovzxbd ymm0, xmm1", 0x999a2244);
    TRY(1, "pmovzxbq xmm0, [%0]", 0x09f14c8e);
    TRY(1, "vpmovzxbq ymm0, xmm1", 0x26b77817);
    TRY(1, "pmovzxwd xmm0, [%0]", 0x10ae2842);
    TRY(1, "vpmovzxwd ymm0, xmm1", 0x885c26d5);
    TRY(1, "pmovzxwq xmm0, [%0]", 0x6fc60ef9);
    TRY(1, "vpmovzxwq ymm0, xmm1", 0xd52267d8);
    TRY(1, "pmovzxdq xmm0, [%0]", 0xfb396af5);
    TRY(1, "vpmovzxdq ymm0, xmm1", 0x0934a594);
    TRY(1, "pmovsxbw xmm0, [%0]", 0x24a2b1ac);
    TRY(1, "vpmovsxbw ymm0, xmm1", 0xcf7b8ce2);
    TRY(1, "pmovsxbd xmm0, [%0]", 0xaa999e7d);
    TRY(1, "vpmovsxbd ymm0, xmm1", 0xc3933beb);
    TRY(1, "pmovsxbq xmm0, [%0]", 0x09f14c8e);
    TRY(1, "vpmovsxbq ymm0, xmm1", 0xa9ea5ab1);
    TRY(1, "pmovsxwd xmm0, [%0]", 0xca6f1df2);
    TRY(1, "vpmovsxwd ymm0, xmm1", 0x5d0cda28);
    TRY(1, "pmovsxwq xmm0, [%0]", 0x40c744e4);
    TRY(1, "vpmovsxwq ymm0, xmm1", 0xc43f85f9);
    TRY(1, "pmovsxdq xmm0, [%0]", 0x88a28f25);
    TRY(1, "vpmovsxdq ymm0, xmm1", 0xd7b5eda8);
    TRY(1, "vpbroadcastb xmm0, [%0]", 0x7d630c44);
    TRY(1, "vpbroadcastw ymm0, xmm1", 0x1415b24c);
    TRY(1, "vpbroadcastd ymm0, [%0]", 0xa878755e);
    TRY(1, "vpbroadcastq xmm0, xmm1", 0xb76e27ad);
    TRY(1, "vbroadcastss xmm0, xmm1", 0x3761e1aa);
    TRY(1, "vbroadcastsd ymm0, [%0]", 0x7246ec1a);
    TRY(1, "vbroadcastf128 ymm0, [%0]", 0x83a2940f);
    TRY(1, "vbroadcasti128 ymm0, [%0]", 0x83a2940f);
}

static void try_lane_moves(void)
{
    TRY(1, "movss xmm0, xmm1", 0x0344a93a);
    TRY(1, "movss xmm0, [%0]", 0xef6f6c57);
    TRY(1, "vmovss xmm0, xmm1, xmm2", 0xccccc9b9);
    TRY(1, "movss [%1], xmm1", 0x1ddb40e6);
    TRY(1, "movntss [%1], xmm1", 0x1ddb40e6);
    TRY(1, "movsd xmm0, xmm1", 0xf42216de);
    TRY(1, "movsd xmm0, [%0]", 0x6cf2f7ce);
    TRY(1, "vmovsd xmm0, xmm1, xmm2", 0xaf684f77);
    TRY(1, "movsd [%1], xmm1", 0x126fef27);
    TRY(1, "movntsd [%1], xmm1", 0x126fef27);
    TRY(1, "movlhps xmm0, xmm1", 0x1ff5bf10);
    TRY(1, "vmovlhps xmm0, xmm1, xmm2", 0x28ea5da8);
    TRY(1, "movhlps xmm0, xmm1", 0x94f7f6bc);
    TRY(1, "vmovhlps xmm0, xmm1, xmm2", 0xea08c6db);
    TRY(1, "movlps xmm0, [%0]", 0xc8bf33df);
    TRY(1, "vmovlps [%1], xmm1", 0x126fef27);
    TRY(1, "movhps xmm0, [%0]", 0x9adaec01);
    TRY(1, "vmovhps [%1], xmm1", 0x9a0dcbc4);
    TRY(1, "movlpd xmm0, [%0]", 0xc8bf33df);
    TRY(1, "vmovlpd [%1], xmm1", 0x126fef27);
    TRY(1, "movhpd xmm0, [%0]", 0x9adaec01);
    TRY(1, "vmovhpd [%1], xmm1", 0x9a0dcbc4);
    TRY(1, "movq xmm0, xmm1", 0xd8b670bb);
    TRY(1, "movq xmm0, [%0]", 0x6cf2f7ce);
    TRY(1, "movd xmm0, [%0]", 0xef6f6c57);
    TRY(1, "movd eax, xmm1; vmovd xmm0, eax", 0x37a8f687);
    TRY(1, "vmovq xmm0, xmm1", 0x52651d20);
    TRY(256, "pinsrb xmm0, [%0], imm", 0x15a4a4ab);
    TRY(256, "vpextrb eax, xmm1, imm; vmovd xmm0, eax", 0x7bcac2dc);
    TRY(256, "pinsrw xmm0, [%0], imm", 0xb134bf26);
    TRY(256, "vpextrw eax, xmm1, imm; vmovd xmm0, eax", 0xbc7a4f1a);
    TRY(256, "pinsrd xmm0, [%0], imm", 0x06266ea7);
    TRY(256, "vpextrd eax, xmm1, imm; vmovd xmm0, eax", 0x59389722);
    TRY(256, "extractps [%1], xmm1, imm", 0xf59f9722);
    TRY(1, "pblendvb xmm1, xmm2; movaps xmm0, xmm1", 0x47e34a5c);
    TRY(1, "vblendvps ymm0, ymm1, ymm2, ymm0", 0x41d921d5);
    TRY(1, "vblendvpd ymm0, ymm1, [%0], ymm2", 0x907c00d6);
    TRY(1, "vzeroupper", 0x7587ee55);
    TRY(1, "vzeroall", 0x784eeebe);
}

/* SSE4a, with fields that lie within the low half, which alone is defined. */
static void try_bit_fields(void)
{
    TRY(256, "extrq xmm0, imm / 8 + 1, (imm & 7) * 4; movq xmm0, xmm0", 0xa1675a69);
    TRY(256, "insertq xmm0, xmm1, imm / 8 + 1, (imm & 7) * 4; movq xmm0, xmm0", 0x448246db);
    TRY(1, "extrq xmm0, 0, 0; movq xmm0, xmm0", 0x1cddff67);
    TRY(1, "mov eax, 0xc711; movd xmm1, eax; extrq xmm0, xmm1; movq xmm0, xmm0", 0x4624bb37);
    TRY(1, "mov eax, 0xc711; pinsrw xmm1, eax, 4; insertq xmm0, xmm1; movq xmm0, xmm0", 0x2c1cbd01);
}

static void try_mmx(void)
{
    TRY(1, ON_MMX("punpcklbw mm0, [%0]"), 0x41daa218);
    TRY(1, ON_MMX("punpcklwd mm0, [%0]"), 0x9d715c88);
    TRY(1, ON_MMX("punpckldq mm0, [%0]"), 0xbfe3dbc4);
    TRY(1, ON_MMX("punpckhbw mm0, mm1"), 0x3bc38b15);
    TRY(1, ON_MMX("punpckhwd mm0, mm1"), 0xe582ba0f);
    TRY(1, ON_MMX("punpckhdq mm0, mm1"), 0x3360afa4);
    TRY(256, ON_MMX("pshufw mm0, mm1, imm"), 0xa66cd05f);
    TRY(256, ON_MMX("palignr mm0, mm1, imm"), 0xab5b9d6a);
    TRY(1, ON_MMX("pshufb mm0, mm1"), 0xd3c281b6);
    TRY(256, ON_MMX("pinsrw mm0, [%0], imm"), 0x3670abb6);
    TRY(256, ON_MMX("pextrw eax, mm1, imm; movd mm0, eax"), 0x988d5cef);
}

int main(void)
{
    /* All the bytes differ, and their signs and low bits are well mixed. */
    for (unsigned i = 0; i < sizeof inputs; i++) {
        uint8_t byte = (uint8_t)(i * (2 * i + 77) + 3);

        inputs[i / 32][i % 32] = byte ^ byte >> 3;
    }
    try_blends();
    try_permutations();
    try_unpacking();
    try_lane_moves();
    if (__builtin_cpu_supports("sse4a"))
        try_bit_fields();
    try_mmx();
    return failed;
}
