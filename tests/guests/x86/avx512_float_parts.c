// targets: x86_64
// flags: -mavx512vl
// native: avx512vl
// A packed operation on the parts of floats gives what the scalar one gives for each lane, and the same flags. The
// numbers are mostly ordinary, since generated code leaves a vector with any other to C.
#include <stdbool.h>

#include "avx512.h"

typedef uint32_t Singles __attribute__((vector_size(32)));
typedef uint64_t Doubles __attribute__((vector_size(32)));

static uint64_t random_bits(unsigned count)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> (64 - count);
}

/* Most are between 2^-15 and 2^17, or else a little lower, as a scale must be to give a normal result. */
static uint64_t random_float(unsigned size, bool may_be_negative, unsigned lower)
{
    const unsigned exponent_bits = size == 8 ? 11 : 8, fraction_bits = 8 * size - 1 - exponent_bits;
    const uint64_t near = random_bits(4) ? (1U << (exponent_bits - 1)) - 16 - lower : (1U << exponent_bits) - 20;
    const uint64_t exponent = random_bits(3) ? near + random_bits(5) : random_bits(exponent_bits);
    const uint64_t fraction = random_bits(2) ? random_bits(fraction_bits) : random_bits(2) << random_bits(1) * 21;

    return ((may_be_negative & random_bits(1)) << exponent_bits | exponent % (1U << exponent_bits)) << fraction_bits |
           fraction;
}

/* %1 is the operand, and %2 a scale. Bits 13 to 15 of MXCSR round and flush, and bit 6 is DAZ. */
#define COMPARE(Type, packed, scalar)                                                     \
    for (int turn = 0; turn < 5 * TURNS; turn++) {                                        \
        const uint32_t control = 0x1f80 | random_bits(3) << 13 | random_bits(1) << 6;     \
        Type a, b, got, want;                                                             \
        for (unsigned i = 0; i < sizeof a / sizeof a[0]; i++) {                           \
            a[i] = random_float(sizeof a[0], turn % 2, 0);                                \
            b[i] = random_float(sizeof a[0], true, 10);                                   \
        }                                                                                 \
        __builtin_ia32_ldmxcsr(control);                                                  \
        __asm__ volatile(packed : "=x"(got) : "x"(a), "x"(b));                            \
        const uint32_t status = __builtin_ia32_stmxcsr();                                 \
        __builtin_ia32_ldmxcsr(control);                                                  \
        for (unsigned i = 0; i < sizeof a / sizeof a[0]; i++) {                           \
            __asm__ volatile(scalar : "=x"(want) : "x"((Type){a[i]}), "x"((Type){b[i]})); \
            require(packed, got[i], want[0]);                                             \
        }                                                                                 \
        require("MXCSR after " packed, status, __builtin_ia32_stmxcsr());                 \
    }
#define BOTH(name, immediate, packed, scalar)                                  \
    COMPARE(Singles, name "ps " immediate packed, name "ss " immediate scalar) \
    COMPARE(Doubles, name "pd " immediate packed, name "sd " immediate scalar)
#define UNARY(name, immediate) BOTH(name, immediate, "%1, %0", "%x1, %x1, %x0")

int main(void)
{
    UNARY("vrcp14", "")
    UNARY("vrsqrt14", "")
    UNARY("vgetexp", "")
    UNARY("vgetmant", "$0, ")
    UNARY("vgetmant", "$5, ")
    UNARY("vgetmant", "$10, ")
    UNARY("vgetmant", "$3, ")
    UNARY("vrndscale", "$0x10, ")
    UNARY("vrndscale", "$0x59, ")
    UNARY("vrndscale", "$0xf4, ")
    BOTH("vscalef", "", "%2, %1, %0", "%x2, %x1, %x0")
    return failed;
}
