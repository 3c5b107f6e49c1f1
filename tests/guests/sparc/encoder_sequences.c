// targets: sparc sparc32plus
// flags: -Wl,--no-warn-rwx-segments
// The sequences that a 32-bit JIT compiler emits, written at run time, run until they are hot, and then patched.
#include "check.h"

enum { G0, G1, O0 = 8, O1, O2, O3, O7 = 15 };
enum { ADD, AND, OR, XOR, SUB, XNOR = 7, ADDX, SMUL = 11, SUBX, CC = 16, SLL = 0x25, SRL, SRA, RDY, JMPL = 0x38 };
enum { EQUAL = 1, CARRY = 5, NEGATIVE, OVERFLOW, NOT_LESS = 11, ANNUL = 16 };
enum { ROUNDS = 5 };

extern uint32_t code[64];
__asm__(".section .generated, \"awx\", @progbits\n .align 8\n code: .skip 256\n .previous");

static uint32_t *next;
static const uint32_t values[] = {0,      1,       2,          0x7f,       0x80,       0xff,       0x1234,    0x7fff,
                                  0x8000, 0x10000, 0x12345678, 0x7fffffff, 0x80000000, 0xffff8000, 0xffffffff};

enum { VALUES = sizeof values / sizeof *values };

static void with_register(uint32_t op3, uint32_t rs1, uint32_t rs2, uint32_t rd)
{
    *next++ = 2U << 30 | rd << 25 | op3 << 19 | rs1 << 14 | rs2;
}

static void with_immediate(uint32_t op3, uint32_t rs1, int32_t value, uint32_t rd)
{
    with_register(op3, rs1, 1 << 13 | ((uint32_t)value & 0x1fff), rd);
}

static void sethi(uint32_t value, uint32_t rd)
{
    *next++ = rd << 25 | 4 << 22 | value >> 10;
}

static void branch(uint32_t cond, int32_t words)
{
    *next++ = cond << 25 | 2 << 22 | ((uint32_t)words & 0x3fffff);
}

static void flush(const uint32_t *word)
{
    __asm__ volatile("flush %0" : : "r"(word) : "memory");
}

/* Returns, with the last instruction moved into the delay slot. */
static void finish(void)
{
    uint32_t last = *--next;

    with_immediate(JMPL, O7, 8, G0);
    *next++ = last;
    while (next > code)
        flush(--next);
}

static uint32_t run(uint32_t a, uint32_t b)
{
    return ((uint32_t(*)(uint32_t, uint32_t))code)(a, b);
}

#define EXPECT(what, wanted)                                                  \
    do {                                                                      \
        finish();                                                             \
        for (unsigned i = 0; i < ROUNDS * VALUES * VALUES && !failed; i++) {  \
            uint32_t a = values[i % VALUES], b = values[i / VALUES % VALUES]; \
            (void)a, (void)b;                                                 \
            check(what, run(a, b), (uint32_t)(wanted));                       \
        }                                                                     \
    } while (0)

static void constants(void)
{
    with_immediate(OR, G0, -4096, O0);
    EXPECT("the least immediate", -4096);
    sethi(0xdeadbc00, O0);
    EXPECT("sethi alone", 0xdeadbc00);
    for (int patch = 0; patch < VALUES; patch++) {
        sethi(values[patch], O0);
        with_immediate(OR, O0, values[patch] & 0x3ff, O0);
        EXPECT("the two-word constant", values[patch]);
        code[0] ^= 0x155555;
        code[2] ^= 0x2aa;
        flush(&code[0]);
        flush(&code[2]);
        check("the patched constant", run(0, 0), values[patch] ^ 0x555556aa);
    }
}

static void shift_pair(uint32_t right, int count)
{
    with_immediate(SLL, O0, count, O0);
    with_immediate(right, O0, count, O0);
}

static void extensions(void)
{
    with_register(OR, G0, O1, O0);
    EXPECT("move", b);
    with_immediate(AND, O0, 0xff, O0);
    EXPECT("unsigned byte", (uint8_t)a);
    shift_pair(SRA, 24);
    EXPECT("signed byte", (int8_t)a);
    shift_pair(SRL, 16);
    EXPECT("unsigned half", (uint16_t)a);
    shift_pair(SRA, 16);
    EXPECT("signed half", (int16_t)a);
    with_register(XNOR, O0, G0, O0);
    EXPECT("complement", ~a);
}

/* Leaves icc in %o0 as NZVC. */
static void read_flags(void)
{
    static const uint8_t conds[] = {CARRY, OVERFLOW, EQUAL, NEGATIVE};

    with_register(OR, G0, G0, O3);
    for (int bit = 0; bit < 4; bit++) {
        branch(ANNUL | conds[bit], 2);
        with_immediate(OR, O3, 1 << bit, O3);
    }
    with_register(OR, G0, O3, O0);
}

/* The result in the low word, and NZVC above it. */
static uint64_t model(uint32_t op3, uint32_t a, uint32_t b, uint32_t carry)
{
    int64_t wide = op3 & SUB ? (int64_t)a - b - carry : (int64_t)a + b + carry;
    int64_t exact = op3 & SUB ? (int64_t)(int32_t)a - (int32_t)b - carry : (int64_t)(int32_t)a + (int32_t)b + carry;

    if (op3 & 3)
        wide = (uint32_t)(exact = (int32_t)(op3 == AND ? a & b : op3 == OR ? a | b : a ^ b));

    uint32_t result = (uint32_t)wide;
    return result |
           (uint64_t)(result >> 31 << 3 | (result == 0) << 2 | (exact != (int32_t)result) << 1 | (wide != result))
               << 32;
}

static void arithmetic(uint32_t op3)
{
    for (int form = 0; form < 8; form++) {
        int is_immediate = form & 1, sets_flags = form & 2, shows_flags = form & 4;

        with_register(SUB | CC, O1, O0, G0);
        if (is_immediate)
            with_immediate(op3 | (sets_flags ? CC : 0), O0, -2, O0);
        else
            with_register(op3 | (sets_flags ? CC : 0), O0, O1, O0);
        if (shows_flags)
            read_flags();
        EXPECT("arithmetic",
               (shows_flags && !sets_flags ? model(SUB, b, a, 0)
                                           : model(op3, a, is_immediate ? -2U : b, op3 & ADDX && b < a)) >>
                   (shows_flags ? 32 : 0));
    }
}

static void shifts(void)
{
    for (uint32_t op3 = SLL; op3 <= SRA; op3++) {
#define SHIFTED (op3 == SLL ? a << b % 32 : op3 == SRL ? a >> b % 32 : (uint32_t)((int32_t)a >> b % 32))
        with_register(op3, O0, O1, O0);
        EXPECT("shift", SHIFTED);
        with_register(op3, O0, O1, O0);
        with_register(SUB | CC, O0, G0, G0);
        read_flags();
        EXPECT("flags after a shift", model(SUB, SHIFTED, 0, 0) >> 32);
    }
}

static void multiply_overflow(void)
{
    with_register(SMUL, O0, O1, O0);
    EXPECT("product", a * b);
    with_register(SMUL, O0, O1, O0);
    with_immediate(SRA, O0, 31, O2);
    with_register(RDY, G0, G0, O3);
    with_register(SUB | CC, O2, O3, G0);
    read_flags();
    with_immediate(AND, O0, 4, O0);
    EXPECT("product fits", (int64_t)(int32_t)a * (int32_t)b == (int32_t)(a * b) ? 4 : 0);
}

static uint32_t leading_zeros(uint32_t value)
{
    return value ? leading_zeros(value >> 1) - 1 : 32;
}

static void count_leading_zeros(void)
{
    with_register(OR | CC, G0, O0, G1);
    branch(EQUAL, 7);
    with_immediate(OR, G0, 32, O0);
    with_immediate(OR, G0, -1, O0);
    with_register(SUB | CC, G1, G0, G0);
    with_immediate(SLL, G1, 1, G1);
    branch(NOT_LESS, -2);
    with_immediate(ADD, O0, 1, O0);
    sethi(0, G0);
    EXPECT("leading zeros", leading_zeros(a));
}

int main(void)
{
    static const uint8_t operations[] = {ADD, ADDX, SUB, SUBX, AND, OR, XOR};

    next = code;
    constants();
    extensions();
    for (unsigned i = 0; i < sizeof operations; i++)
        arithmetic(operations[i]);
    shifts();
    multiply_overflow();
    count_leading_zeros();
    return failed;
}
