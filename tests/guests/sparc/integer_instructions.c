// targets: sparc64
// flags: -Wa,-Av9d
// Each integer instruction gives the result, %ccr and %y that the V9 manual describes, on every pair of edge values.
#include "check.h"

typedef unsigned __int128 Wide;

typedef struct {
    uint64_t rd, ccr, y;
} State;

static const uint64_t values[] = {0,
                                  1,
                                  2,
                                  3,
                                  4,
                                  31,
                                  32,
                                  63,
                                  0x7ffffffc,
                                  0x7fffffff,
                                  0x80000000,
                                  0xffffffff,
                                  1UL << 32,
                                  0x123456789abcdef0,
                                  INT64_MAX,
                                  1UL << 63,
                                  -(1UL << 31),
                                  -4UL,
                                  -2UL,
                                  -1UL};

enum { VALUES = sizeof values / sizeof *values, C = 1, V = 2, Z = 4, N = 8 };

static unsigned sign_and_zero(uint64_t r)
{
    return (r >> 63 ? N : 0) << 4 | (r ? 0 : Z) << 4 | (r >> 31 & 1 ? N : 0) | ((uint32_t)r ? 0 : Z);
}

/* a + b + carry, or with a `sign` of -1, a - b - carry. */
static State sum(State in, uint64_t a, uint64_t b, int carry, int sign)
{
    uint64_t r = a + sign * (b + carry);
    unsigned icc = ((int64_t)(int32_t)a + sign * ((int64_t)(int32_t)b + carry) != (int32_t)r ? V : 0) |
                   ((int64_t)(uint32_t)a + sign * ((int64_t)(uint32_t)b + carry) != (uint32_t)r ? C : 0);
    unsigned xcc = ((__int128)(int64_t)a + sign * ((__int128)(int64_t)b + carry) != (int64_t)r ? V : 0) |
                   ((__int128)a + sign * ((__int128)b + carry) != r ? C : 0);

    return (State){r, sign_and_zero(r) | xcc << 4 | icc, in.y};
}

static State tagged(State in, uint64_t a, uint64_t b, int sign)
{
    State out = sum(in, a, b, 0, sign);

    out.ccr |= (a | b) & 3 ? V : 0;
    return out;
}

static State plain(State in, uint64_t r)
{
    return (State){r, in.ccr, in.y};
}

static State logical(State in, uint64_t r)
{
    return (State){r, sign_and_zero(r), in.y};
}

static State product(uint64_t r)
{
    return (State){r, sign_and_zero(r), r >> 32};
}

static State quotient(State in, __int128 exact, int64_t least, int64_t most)
{
    State out = logical(in, exact < least ? least : exact > most ? most : (int64_t)exact);

    out.ccr |= exact < least || exact > most ? V : 0;
    return out;
}

static Wide carryless(uint64_t a, uint64_t b)
{
    return b ? (b & 1 ? a : 0) ^ carryless(a, b >> 1) << 1 : 0;
}

static uint64_t ones(uint64_t a)
{
    return a ? (a & 1) + ones(a >> 1) : 0;
}

static uint64_t leading_zeros(uint64_t a)
{
    return a ? leading_zeros(a >> 1) - 1 : 64;
}

static void compare(const char *text, State got, State wanted)
{
    check(text, got.rd, wanted.rd);
    check(text, got.ccr, wanted.ccr);
    check(text, got.y, wanted.y);
}

/* %3 and %4 are a and b, and %0 starts as 0x55. */
#define EXPECT_IF(applies, text, wanted)                                                         \
    for (unsigned i = 0; i < 4 * VALUES * VALUES && !failed; i++) {                              \
        uint64_t a = values[i % VALUES], b = values[i / VALUES % VALUES];                        \
        State in = {0x55, i * 37 % 256, (uint32_t)values[i * 7 / 3 % VALUES]}, out = in;         \
        if (!(applies))                                                                          \
            continue;                                                                            \
        __asm__ volatile("wr %1, 0, %%ccr\n wr %2, 0, %%y\n" text "\n rd %%ccr, %1\n rd %%y, %2" \
                         : "+&r"(out.rd), "+&r"(out.ccr), "+&r"(out.y)                           \
                         : "r"(a), "r"(b)                                                        \
                         : "cc");                                                                \
        compare(text, out, wanted);                                                              \
    }
#define EXPECT(name, wanted) EXPECT_IF(1, name " %3, %4, %0", wanted)

static void sums_and_logic(void)
{
    EXPECT("addcc", sum(in, a, b, 0, 1))
    EXPECT("subcc", sum(in, a, b, 0, -1))
    EXPECT("addccc", sum(in, a, b, in.ccr & C, 1))
    EXPECT("subccc", sum(in, a, b, in.ccr & C, -1))
    EXPECT("addc", plain(in, a + b + (in.ccr & C)))
    EXPECT("subc", plain(in, a - b - (in.ccr & C)))
    EXPECT("addxc", plain(in, a + b + (in.ccr >> 4 & C)))
    EXPECT("addxccc", sum(in, a, b, in.ccr >> 4 & C, 1))
    EXPECT("taddcc", tagged(in, a, b, 1))
    EXPECT("tsubcc", tagged(in, a, b, -1))
    EXPECT_IF(!(tagged(in, a, b, 1).ccr & V), "taddcctv %3, %4, %0", tagged(in, a, b, 1))
    EXPECT_IF(!(tagged(in, a, b, -1).ccr & V), "tsubcctv %3, %4, %0", tagged(in, a, b, -1))
    EXPECT("andcc", logical(in, a & b))
    EXPECT("andncc", logical(in, a & ~b))
    EXPECT("orncc", logical(in, a | ~b))
    EXPECT("xnorcc", logical(in, ~(a ^ b)))
}

static void products_and_quotients(void)
{
    EXPECT("umulcc", product((uint64_t)(uint32_t)a * (uint32_t)b))
    EXPECT("smulcc", product((int64_t)(int32_t)a * (int32_t)b))
    EXPECT("mulx", plain(in, a * b))
    EXPECT("umulxhi", plain(in, (Wide)a * b >> 64))
    EXPECT("xmulx", plain(in, carryless(a, b)))
    EXPECT("xmulxhi", plain(in, carryless(a, b) >> 64))
    EXPECT_IF(b, "udivx %3, %4, %0", plain(in, (Wide)a / b))
    EXPECT_IF(b, "sdivx %3, %4, %0", plain(in, (__int128)(int64_t)a / (int64_t)b))
    EXPECT_IF((uint32_t)b, "udivcc %3, %4, %0", quotient(in, (in.y << 32 | (uint32_t)a) / (uint32_t)b, 0, UINT32_MAX))
    EXPECT_IF((uint32_t)b, "sdivcc %3, %4, %0",
              quotient(in, (__int128)(int64_t)(in.y << 32 | (uint32_t)a) / (int32_t)b, INT32_MIN, INT32_MAX))
    /* The manual's own use of the multiply step, for a multiplier that is not negative. */
    EXPECT_IF((int32_t)a >= 0,
              "wr %3, 0, %%y\n andcc %%g0, 0, %0\n .rept 32\n mulscc %0, %4, %0\n .endr\n mulscc %0, %%g0, %0\n"
              "srl %0, 0, %0\n wr %1, 0, %%ccr",
              ((State){(uint64_t)((int64_t)(int32_t)a * (int32_t)b) >> 32, in.ccr, (uint32_t)(a * b)}))
}

static void shifts_and_moves(void)
{
    EXPECT("sll", plain(in, a << b % 32))
    EXPECT("srl", plain(in, (uint32_t)a >> b % 32))
    EXPECT("sra", plain(in, (int32_t)a >> b % 32))
    EXPECT("sllx", plain(in, a << b % 64))
    EXPECT("srlx", plain(in, a >> b % 64))
    EXPECT("srax", plain(in, (int64_t)a >> b % 64))
    EXPECT_IF(1, "popc %3, %0", plain(in, ones(a)))
    EXPECT_IF(1, "lzcnt %3, %0", plain(in, leading_zeros(a)))
    EXPECT("movrz", plain(in, a == 0 ? b : in.rd))
    EXPECT("movrnz", plain(in, a != 0 ? b : in.rd))
    EXPECT("movrlz", plain(in, (int64_t)a < 0 ? b : in.rd))
    EXPECT("movrlez", plain(in, (int64_t)a <= 0 ? b : in.rd))
    EXPECT("movrgz", plain(in, (int64_t)a > 0 ? b : in.rd))
    EXPECT("movrgez", plain(in, (int64_t)a >= 0 ? b : in.rd))
    EXPECT_IF(1, "movleu %%xcc, %4, %0", plain(in, in.ccr >> 4 & (C | Z) ? b : in.rd))
    EXPECT_IF(1, "movvs %%icc, -1024, %0", plain(in, in.ccr & V ? -1024UL : in.rd))
}

int main(void)
{
    sums_and_logic();
    products_and_quotients();
    shifts_and_moves();
    return failed;
}
