// targets: x86_64 i386
// flags: -mavx512dq -mavx512vl
// native: AuthenticAMD avx512f
// Embedded rounding overrides MXCSR for one instruction. Neither it nor a masked lane raises a flag or traps.
#include <setjmp.h>
#include <signal.h>

#include "avx512.h"

enum { IE = 0x01, ZE = 0x04, PE = 0x20, UM = 0x800, MASKED = 0x1f80, UP = 0x4000, FTZ = 0x8000 };
enum { ONE = 0x3f800000, TWO = 0x40000000, THREE = 0x40400000, THIRD = 0x3eaaaaaa, SNAN_BITS = 0x7f800001 };

static sigjmp_buf escape;
static uint32_t mxcsr;

/* %0 starts as 1.0, %2 is the mask, and %3 and %4 are the sources. */
#define RUN(text, control, mask, a, b)                              \
    ({                                                              \
        Words result = EACH(ONE);                                   \
        mxcsr = (control);                                          \
        __asm__ volatile("ldmxcsr %1\n" text "\n stmxcsr %1"        \
                         : "+&v"(result), "+m"(mxcsr)               \
                         : "Yk"((uint16_t)(mask)), "v"(a), "v"(b)); \
        result;                                                     \
    })
#define EXPECT(text, control, mask, a, b, want, flags)           \
    do {                                                         \
        check_words(text, RUN(text, control, mask, a, b), want); \
        require(text, mxcsr, (control) | (flags));               \
    } while (0)

static void rounds(uint32_t control)
{
    const Words one = EACH(ONE), three = EACH(THREE), minus = EACH(1U << 31);

    EXPECT("vdivps %{rn-sae%}, %4, %3, %0", control, 0, one, three, EACH(THIRD + 1), 0);
    EXPECT("vdivps %{rz-sae%}, %4, %3, %0", control, 0, one, three, EACH(THIRD), 0);
    EXPECT("vdivps %{ru-sae%}, %4, %3, %0", control, 0, one | minus, three, THIRD | minus, 0);
    EXPECT("vdivps %{rd-sae%}, %4, %3, %0", control, 0, one | minus, three, (THIRD + 1) | minus, 0);
    EXPECT("vdivss %{rd-sae%}, %x4, %x3, %x0", control, 0, one, three, ((Words){THIRD, ONE, ONE, ONE}), 0);
    EXPECT("vsubps %{rd-sae%}, %4, %3, %0", control, 0, one, one, minus, 0);
    EXPECT("vfmadd231ps %{ru-sae%}, %4, %3, %0", control, 0, EACH(1), one, one + 1, 0);
    EXPECT("vcvtps2udq %{ru-sae%}, %3, %0", control, 0, one + 1, one, EACH(2), 0);
    EXPECT("vcvtudq2ps %{rz-sae%}, %3, %0", control, 0, EACH(UINT32_MAX), one, EACH(0x4f7fffff), 0);
    EXPECT("vmaxps %{sae%}, %4, %3, %0", control, 0, EACH(SNAN_BITS), three, three, 0);
    EXPECT("vcvttps2dq %{sae%}, %3, %0", control, 0, EACH(SNAN_BITS), one, minus, 0);
    EXPECT("vmulps %{rn-sae%}, %4, %3, %0", control, 0, EACH(1), three, EACH(control & FTZ ? 0 : 3), 0);
}

static void masked_lanes_are_silent(uint32_t control)
{
    const Words one = EACH(ONE), divisors = {TWO, 0, THREE, SNAN_BITS, 1};

    EXPECT("vdivps %4, %3, %0%{%2%}%{z%}", control, 1, EACH(TWO), divisors, (Words){ONE}, 0);
    EXPECT("vdivps %x4, %x3, %x0%{%2%}%{z%}", control, 0xfff1, EACH(TWO), divisors, (Words){ONE}, 0);
    EXPECT("vsqrtps %4, %0%{%2%}", control, 0, one, divisors, one, 0);
    EXPECT("vfmadd213ps %4, %4, %0%{%2%}", control, 2, one, divisors, one - WORDS([1] = ONE), 0);
    EXPECT("vcvtps2dq %4, %0%{%2%}%{z%}", control, 5, one, divisors, ((Words){2, 0, 3}), 0);
    EXPECT("vdivss %x4, %x3, %x0%{%2%}%{z%}", control, 2, one, EACH(0), ((Words){0, ONE, ONE, ONE}), 0);
}

static void wanted_lanes_raise_flags(void)
{
    const Words one = EACH(ONE), divisors = WORDS([8] = THREE, [15] = SNAN_BITS);

    EXPECT("vdivps %4, %3, %0%{%2%}%{z%}", MASKED, 0x100, one, divisors, WORDS([8] = THIRD + 1), PE);
    EXPECT("vdivps %4, %3, %0%{%2%}%{z%}", MASKED, 0x8001, one, divisors, (WORDS(0x7f800000, [15] = 0x7fc00001)),
           IE | ZE);
    EXPECT("vreduceps $0, %3, %0", MASKED | FTZ, 0, EACH(1), one, EACH(0), PE);
    EXPECT("vreduceps $0, %3, %0", (MASKED & ~UM) | FTZ, 0, EACH(1), one, EACH(1), 0);
    EXPECT("vreduceps $0, %{sae%}, %3, %0", (MASKED & ~UM) | FTZ, 0, EACH(1), one, EACH(0), 0);
    /* The mode is MXCSR's again. */
    EXPECT("vdivps %{rz-sae%}, %4, %3, %0\n vdivps %4, %3, %0", MASKED | UP, 0, one, EACH(THREE), EACH(THIRD + 1), PE);
}

/* A conversion that is out of range comes between two writes of a register, of which the second needs the first. */
#define EXPECT_KEPT(text, word)                                 \
    do {                                                        \
        uint32_t kept = 0, integer;                             \
        __asm__ volatile("mov $7, %0\n" text "\n lea 1(%0), %0" \
                         : "+&r"(kept), "=&r"(integer)          \
                         : "v"(EACH(word))                      \
                         : "xmm0");                             \
        require(text, kept, 8);                                 \
    } while (0)

static void invalid_conversions_disturb_nothing(void)
{
    EXPECT_KEPT("vcvttss2usi %x2, %1", ONE | 1U << 31);
    EXPECT_KEPT("vcvtsd2usi %x2, %1", SNAN_BITS);
    EXPECT_KEPT("vcvtps2udq %2, %%zmm0", SNAN_BITS);
    EXPECT_KEPT("vcvttpd2uqq %2, %%zmm0", ONE * 3U);
}

/* vcvtsi2sd xmm0, xmm0, rax {rz-sae}, which in 32-bit mode reads eax. */
static void wide_conversion_runs_in_both_modes(void)
{
    double result;

    __asm__(".byte 0x62, 0xf1, 0xff, 0x78, 0x2a, 0xc0" : "=Yz"(result) : "a"(-3L));
    check("vcvtsi2sd with W and a rounding", result == -3, 1);
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    siglongjmp(escape, info->si_code);
}

static int trap_of_lanes(uint16_t mask)
{
    int code = sigsetjmp(escape, 1);

    if (!code)
        RUN("vdivps %4, %3, %0%{%2%}", 0, mask, EACH(ONE), EACH(ONE) - WORDS([13] = ONE));
    return code;
}

int main(void)
{
    for (int turn = 0; turn < TURNS; turn++) {
        rounds(MASKED);
        rounds(MASKED | UP | FTZ);
        rounds(0);
        masked_lanes_are_silent(MASKED);
        masked_lanes_are_silent(0);
        wanted_lanes_raise_flags();
        invalid_conversions_disturb_nothing();
    }
    wide_conversion_runs_in_both_modes();
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    check("a masked division by zero", trap_of_lanes(0xdfff), 0);
    check("a wanted one", trap_of_lanes(0x2000), FPE_FLTDIV);
    return failed;
}
