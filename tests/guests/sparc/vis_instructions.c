// targets: sparc32plus sparc64
// flags: -Wa,-Av9m
// Every VIS instruction agrees with a model in C, on seeded operands that favour the limits of each lane, and changes
// nothing but its result.
#include "fpu.h"

static int64_t clip(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static int64_t clip16(int64_t value)
{
    return clip(value, INT16_MIN, INT16_MAX);
}

static int64_t clip32(int64_t value)
{
    return clip(value, INT32_MIN, INT32_MAX);
}

static uint64_t distance(Value a, Value b)
{
    uint64_t sum = 0;

    for (int i = 0; i < 8; i++)
        sum += a.u8[i] > b.u8[i] ? a.u8[i] - b.u8[i] : b.u8[i] - a.u8[i];
    return sum;
}

/* Byte `number` of the sixteen in rs1 and rs2. */
static uint8_t byte_of(const State *s, unsigned number)
{
    return number < 8 ? s->a.u8[number] : s->b.u8[number - 8];
}

static void edge(State *s, unsigned size, int little_endian)
{
    uint64_t apart = (uintptr_t)(s->x ^ s->y) >> 3;
    unsigned count = 8 / size;

    s->z = 0;
    for (unsigned i = s->x % 8 / size; i < count && (apart || i <= s->y % 8 / size); i++)
        s->z |= 1U << (little_endian ? i : count - 1 - i);
}

static unsigned subtraction_flags(uint64_t a, uint64_t b)
{
    int64_t difference;
    int overflow = __builtin_sub_overflow((int64_t)a, (int64_t)b, &difference);

    return (difference < 0) << 3 | (a == b) << 2 | overflow << 1 | (a < b);
}

static void edge_cc(State *s, unsigned size, int little_endian)
{
    edge(s, size, little_endian);
    s->ccr = subtraction_flags(s->x, s->y) << 4 | subtraction_flags(s->x << 32, s->y << 32);
}

static uint64_t array_offset(const State *s)
{
    int n = s->y % 8 < 5 ? s->y % 8 : 5;
    /* From the top down: where each field is in rs1, and its length. */
    const int fields[][2] = {{60, 4}, {39, n}, {17, n}, {56, 4}, {35, 4}, {13, 4}, {55, 1}, {33, 2}, {11, 2}};
    uint64_t offset = 0;

    for (unsigned i = 0; i < COUNT(fields); i++)
        offset = offset << fields[i][1] | (s->x >> fields[i][0] & ((1U << fields[i][1]) - 1));
    return offset;
}

static void align_address(State *s, int sign)
{
    s->z = (s->x + s->y) / 8 * 8;
    s->gsr = s->gsr / 8 * 8 + sign * (s->x + s->y) % 8;
}

static void set_mask(State *s, uint64_t mask)
{
    s->gsr = mask << 32 | (uint32_t)s->gsr;
}

static void conditional_mask(State *s, int size)
{
    uint32_t mask = 0x89abcdef;

    for (int i = 0; i < 8; i++)
        if (s->y >> i / size & 1)
            mask -= 8U << 4 * i;
    set_mask(s, mask);
}

/* Lists of operands. F is a floating-point register, and R an integer one. */
#define FFF " %f0, %f4, %f12"
#define FIRST_F " %f0, %f12"
#define SECOND_F " %f4, %f12"
#define ONLY_F " %f12"
#define FFR " %f0, %f4, %o5"
#define F_TO_R " %f4, %o5"
#define RRR " %o3, %o4, %o5"
#define R_TO_F " %o4, %f12"
#define ONLY_R " %o4"

#define A s->a
#define B s->b
#define SCALED(value, bits) ((value) * (1LL << (s->gsr >> 3 & ((1 << (bits)) - 1))))
#define LANES(lanes, count, value)    \
    for (int i = 0; i < (count); i++) \
    s->d.lanes[i] = (value)
#define BITS(count, condition)        \
    s->z = 0;                         \
    for (int i = 0; i < (count); i++) \
    s->z = s->z << 1 | (condition)

/* clang-format off */
#define WITH_HALF(op, operands, lanes, count, value) \
    TEST(op, operands, LANES(lanes, count, value)) \
    TEST(op##s, operands, LANES(lanes, (count) / 2, value))
#define LOGIC(op, operands, value) WITH_HALF(op, operands, u32, 2, value)
#define P A.u32[i]
#define Q B.u32[i]
#define EDGES(bits) \
    TEST(edge##bits, RRR, edge_cc(s, (bits) / 8, 0)) \
    TEST(edge##bits##l, RRR, edge_cc(s, (bits) / 8, 1)) \
    TEST(edge##bits##n, RRR, edge(s, (bits) / 8, 0)) \
    TEST(edge##bits##ln, RRR, edge(s, (bits) / 8, 1)) \
    TEST(array##bits, RRR, s->z = array_offset(s) * ((bits) / 8)) \
    TEST(cmask##bits, ONLY_R, conditional_mask(s, (bits) / 8))
#define COMPARISONS(name, operator) \
    TEST(fcmp##name##16, FFR, BITS(4, A.s16[i] operator B.s16[i])) \
    TEST(fcmp##name##32, FFR, BITS(2, A.s32[i] operator B.s32[i])) \
    TEST(fucmp##name##8, FFR, BITS(8, A.u8[i] operator B.u8[i]))
#define SHIFTS(bits) \
    TEST(fsll##bits, FFF, LANES(u##bits, 64 / (bits), A.u##bits[i] << B.u##bits[i] % (bits))) \
    TEST(fsrl##bits, FFF, LANES(u##bits, 64 / (bits), A.u##bits[i] >> B.u##bits[i] % (bits))) \
    TEST(fsra##bits, FFF, LANES(u##bits, 64 / (bits), A.s##bits[i] >> B.u##bits[i] % (bits))) \
    TEST(fslas##bits, FFF, LANES(u##bits, 64 / (bits), clip##bits(A.s##bits[i] * (1LL << B.u##bits[i] % (bits)))))

#define TESTS \
    EDGES(8) EDGES(16) EDGES(32) SHIFTS(16) SHIFTS(32) \
    COMPARISONS(le, <=) COMPARISONS(ne, !=) COMPARISONS(gt, >) COMPARISONS(eq, ==) \
    TEST(alignaddr, RRR, align_address(s, 1)) \
    TEST(alignaddrl, RRR, align_address(s, -1)) \
    TEST(bmask, RRR, set_mask(s, s->z = s->x + s->y)) \
    TEST(faligndata, FFF, LANES(u8, 8, byte_of(s, s->gsr % 8 + i))) \
    TEST(bshuffle, FFF, LANES(u8, 8, byte_of(s, s->gsr >> (60 - 4 * i) & 15))) \
    TEST(fpack16, SECOND_F, LANES(u8, 4, clip(SCALED(B.s16[i], 4) / 128, 0, 255))) \
    TEST(fpack32, FFF, LANES(u8, 8, i % 4 < 3 ? A.u8[i + 1] : clip(SCALED(B.s32[i / 4], 5) >> 23, 0, 255))) \
    TEST(fpackfix, SECOND_F, LANES(u16, 2, clip16(SCALED(B.s32[i], 5) >> 16))) \
    TEST(fexpand, SECOND_F, LANES(u16, 4, B.u8[i] * 16)) \
    TEST(fpmerge, FFF, LANES(u8, 8, i % 2 ? B.u8[i / 2] : A.u8[i / 2])) \
    WITH_HALF(fpadd16, FFF, u16, 4, A.u16[i] + B.u16[i]) \
    WITH_HALF(fpadd32, FFF, u32, 2, A.u32[i] + B.u32[i]) \
    WITH_HALF(fpsub16, FFF, u16, 4, A.u16[i] - B.u16[i]) \
    WITH_HALF(fpsub32, FFF, u32, 2, A.u32[i] - B.u32[i]) \
    WITH_HALF(fpadds16, FFF, u16, 4, clip16(A.s16[i] + B.s16[i])) \
    WITH_HALF(fpadds32, FFF, u32, 2, clip32((int64_t)A.s32[i] + B.s32[i])) \
    WITH_HALF(fpsubs16, FFF, u16, 4, clip16(A.s16[i] - B.s16[i])) \
    WITH_HALF(fpsubs32, FFF, u32, 2, clip32((int64_t)A.s32[i] - B.s32[i])) \
    TEST(fpadd64, FFF, LANES(words, 1, A.words[0] + B.words[0])) \
    TEST(fpsub64, FFF, LANES(words, 1, A.words[0] - B.words[0])) \
    TEST(fmean16, FFF, LANES(u16, 4, (A.s16[i] + B.s16[i] + 1) >> 1)) \
    TEST(fchksm16, FFF, LANES(u16, 4, (A.u16[i] + B.u16[i] - 1) % 0xffff + 1)) \
    TEST(pdist, FFF, s->d.words[0] += distance(A, B)) \
    TEST(pdistn, FFR, s->z = distance(A, B)) \
    TEST(fmul8x16, FFF, LANES(u16, 4, (A.u8[i] * B.s16[i] + 128) >> 8)) \
    TEST(fmul8x16au, FFF, LANES(u16, 4, (A.u8[i] * B.s16[0] + 128) >> 8)) \
    TEST(fmul8x16al, FFF, LANES(u16, 4, (A.u8[i] * B.s16[1] + 128) >> 8)) \
    TEST(fmul8sux16, FFF, LANES(u16, 4, (A.s8[2 * i] * B.s16[i] + 128) >> 8)) \
    TEST(fmul8ulx16, FFF, LANES(u16, 4, (A.u8[2 * i + 1] * B.s16[i] + 32768) >> 16)) \
    TEST(fmuld8sux16, FFF, LANES(u32, 2, A.s8[2 * i] * B.s16[i] * 256)) \
    TEST(fmuld8ulx16, FFF, LANES(u32, 2, A.u8[2 * i + 1] * B.s16[i])) \
    LOGIC(fzero, ONLY_F, 0) LOGIC(fone, ONLY_F, ~0U) \
    LOGIC(fsrc1, FIRST_F, P) LOGIC(fsrc2, SECOND_F, Q) LOGIC(fnot1, FIRST_F, ~P) LOGIC(fnot2, SECOND_F, ~Q) \
    LOGIC(fand, FFF, P & Q) LOGIC(fnand, FFF, ~(P & Q)) LOGIC(fandnot1, FFF, ~P & Q) LOGIC(fandnot2, FFF, P & ~Q) \
    TEST(fors, FFF, LANES(u32, 1, P | Q)) TEST(ford, FFF, LANES(u32, 2, P | Q)) \
    LOGIC(fnor, FFF, ~(P | Q)) LOGIC(fornot1, FFF, ~P | Q) LOGIC(fornot2, FFF, P | ~Q) \
    LOGIC(fxor, FFF, P ^ Q) LOGIC(fxnor, FFF, ~(P ^ Q)) \
    TEST(movdtox, F_TO_R, s->z = B.words[0]) \
    TEST(movstouw, F_TO_R, s->z = B.u32[0]) \
    TEST(movstosw, F_TO_R, s->z = (int64_t)B.s32[0]) \
    TEST(movxtod, R_TO_F, s->d.words[0] = s->y) \
    TEST(movwtos, R_TO_F, s->d.u32[0] = s->y)
/* clang-format on */

#define TEST(op, operands, model)    \
    RUNNER(run_##op, #op operands)   \
    static void model_##op(State *s) \
    {                                \
        model;                       \
    }
TESTS
#undef TEST

static const struct {
    const char *name;
    void (*run)(State *), (*model)(State *);
} tests[] = {
#define TEST(op, ...) {#op, run_##op, model_##op},
    TESTS};

/* Bytes are often at a limit, and often the same as in `like`. */
static uint64_t random_operand(uint64_t like)
{
    static const uint8_t limits[] = {0, 0, 1, 0x7f, 0x80, 0x80, 0xff, 0xff};
    Value value = {.words = {random_word()}};
    Value choices = {.words = {random_word(), random_word()}};
    unsigned likeness = choices.words[1] & 0xff;

    for (int i = 0; i < 8; i++) {
        if (choices.u8[i] < likeness)
            value.u8[i] = like >> (56 - 8 * i);
        else if (choices.u8[i] & 8)
            value.u8[i] = limits[choices.u8[i] % 8];
    }
    return value.words[0];
}

static State random_state(void)
{
    State state = {.d.words = {random_word(), random_word()}, .z = random_word(), .ccr = random_word() & 0xff};

    state.a.words[0] = random_operand(random_word());
    state.b.words[0] = random_operand(state.a.words[0]);
    state.x = random_word();
    state.y = random_operand(state.x) ^ random_word() % 16;
    state.fsr = random_word() & 0x3fc0000fff;
    state.gsr = random_word() & 0xffffffff060000ff;
    return state;
}

int main(void)
{
    for (int round = 0; round < ROUNDS && !failed; round++) {
        const State start = random_state();

        for (unsigned i = 0; i < COUNT(tests); i++) {
            State got = start;
            State want = start;

            tests[i].run(&got);
            tests[i].model(&want);
            check_state(tests[i].name, &got, &want);
        }
    }
    return failed;
}
