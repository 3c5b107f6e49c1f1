// targets: x86_64
// flags: -masm=intel -mavx512f
// native: AuthenticAMD avx512f
/* The shuffles of 512 bits, from a register and from memory. Most must equal two of 256 bits, which shuffles.c holds to
 * the hardware's results. */
#include "avx512.h"

enum { IMMEDIATES = 36 };

static Words inputs[2], outputs[IMMEDIATES][2]; /* what was got, and what is wanted */

static void check_outputs(const char *what)
{
    for (int i = 0; i < IMMEDIATES; i++)
        check_words(what, outputs[i][0], outputs[i][1]);
}

/* Runs the text with imm = 0, step, 2 * step and so on. */
#define RUN(step, text)                                                                      \
    __asm__ volatile(".set imm, 0; .set out, 0; .rept %c2\n" text "\n.set imm, imm + " #step \
                     "; .set out, out + 128; .endr"                                          \
                     :                                                                       \
                     : "S"(inputs), "D"(outputs), "i"(step ? IMMEDIATES : 1)                 \
                     : "xmm0", "xmm1", "xmm2", "memory")

/* The sources, in registers named `mm` or from byte `at` of the inputs. */
#define ONE(mm, at) mm "1"
#define ONE_IN_MEMORY(mm, at) "[rsi + " at "]"
#define TWO(mm, at) mm "1, " mm "2"
#define TWO_IN_MEMORY(mm, at) mm "1, [rsi + 64 + " at "]"
#define APPLY(name, mm, at, sources, rest, to)                                                                        \
    "vmovups " mm "1, [rsi + " at "]; vmovups " mm "2, [rsi + 64 + " at "]\n" #name " " mm "0, " sources(mm, at) rest \
        "\nvmovups [rdi + out + " to "], " mm "0\n"

#define BY_HALVES(name, sources, step, rest, upper_rest)                                               \
    RUN(step, APPLY(name, "zmm", "0", sources, rest, "0") APPLY(name, "ymm", "0", sources, rest, "64") \
                  APPLY(name, "ymm", "32", sources, upper_rest, "96"));                                \
    check_outputs(#name " " #sources)
#define BOTH(name, sources, ...)           \
    BY_HALVES(name, sources, __VA_ARGS__); \
    BY_HALVES(name, sources##_IN_MEMORY, __VA_ARGS__)
#define FIXED(name, sources) BOTH(name, sources, 0, "", "")
#define CHOSEN(name, sources, step) BOTH(name, sources, step, ", imm", ", imm")

static void fixed(void)
{
    FIXED(vmovsldup, ONE);
    FIXED(vmovshdup, ONE);
    FIXED(vmovddup, ONE);
    FIXED(vpunpcklbw, TWO);
    FIXED(vpunpcklwd, TWO);
    FIXED(vpunpckldq, TWO);
    FIXED(vpunpcklqdq, TWO);
    FIXED(vpunpckhbw, TWO);
    FIXED(vpunpckhwd, TWO);
    FIXED(vpunpckhdq, TWO);
    FIXED(vpunpckhqdq, TWO);
    FIXED(vunpcklps, TWO);
    FIXED(vunpcklpd, TWO);
    FIXED(vunpckhps, TWO);
    FIXED(vunpckhpd, TWO);
}

static void chosen(void)
{
    CHOSEN(vpslldq, ONE, 1);
    CHOSEN(vpsrldq, ONE, 1);
    CHOSEN(vpalignr, TWO, 1);
    CHOSEN(vpshufd, ONE, 7);
    CHOSEN(vpshufhw, ONE, 7);
    CHOSEN(vpshuflw, ONE, 7);
    CHOSEN(vshufps, TWO, 7);
    CHOSEN(vpermilps, ONE, 7);
    CHOSEN(vpermq, ONE, 7);
    CHOSEN(vpermpd, ONE, 7);
    BOTH(vshufpd, TWO, 7, ", imm", ", imm >> 4");
    BOTH(vpermilpd, ONE, 7, ", imm", ", imm >> 4");
}

#define GROUPS(name)                                              \
    RUN(7, APPLY(name, "zmm", "0", TWO, ", imm", "0"));           \
    check_outputs(#name);                                         \
    RUN(7, APPLY(name, "zmm", "0", TWO_IN_MEMORY, ", imm", "0")); \
    check_outputs(#name " from memory")

static void groups(void)
{
    for (int i = 0; i < IMMEDIATES; i++)
        for (int word = 0; word < 16; word++)
            outputs[i][1][word] = inputs[word / 8][(7 * i >> word / 4 * 2) % 4 * 4 + word % 4];
    GROUPS(vshuff32x4);
    GROUPS(vshuff64x2);
    GROUPS(vshufi32x4);
    GROUPS(vshufi64x2);
}

static void expect_widened(int from, int to)
{
    for (int i = 0; i < 64; i++)
        ((uint8_t *)&outputs[0][1])[i] = i % to < from ? ((uint8_t *)inputs)[i / to * from + i % to] : 0;
}

#define WIDENS(name, source, from, to)                                               \
    expect_widened(from, to);                                                        \
    RUN(0, "vmovups zmm1, [rsi]\n" #name " zmm0, " #source "\nvmovups [rdi], zmm0"); \
    check_outputs(#name);                                                            \
    RUN(0, #name " zmm0, [rsi]\nvmovups [rdi], zmm0");                               \
    check_outputs(#name " from memory")

static void widenings(void)
{
    WIDENS(vpmovzxbw, ymm1, 1, 2);
    WIDENS(vpmovzxbd, xmm1, 1, 4);
    WIDENS(vpmovzxbq, xmm1, 1, 8);
    WIDENS(vpmovzxwd, ymm1, 2, 4);
    WIDENS(vpmovzxwq, xmm1, 2, 8);
    WIDENS(vpmovzxdq, ymm1, 4, 8);
}

int main(void)
{
    for (size_t i = 0; i < sizeof inputs; i++)
        ((uint8_t *)inputs)[i] = (uint8_t)(UINT8_MAX - i);
    fixed();
    chosen();
    groups();
    widenings();
    return failed;
}
