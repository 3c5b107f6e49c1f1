// targets: sparc32plus sparc64
// flags: -Wa,-Av9m
// Every arithmetic FPop gives its result, cexc and aexc: plainly, under GSR's rounding, and with traps enabled, when an
// exception becomes SIGFPE and changes nothing else. The compiler works out the constants.
#include "fpu.h"

#include <signal.h>
#include <string.h>

#define UNARY(op) RUNNER(op, #op " %f0, %f12")
#define BINARY(op) RUNNER(op, #op " %f0, %f4, %f12")
#define FUSED(op) RUNNER(op, #op " %f0, %f4, %f8, %f12")
#define COMPARISON(op) RUNNER(op, #op " %fcc2, %f0, %f4")
#define TWO_SIZES(SHAPE, op) SHAPE(op##s) SHAPE(op##d)
#define THREE_SIZES(SHAPE, op) TWO_SIZES(SHAPE, op) SHAPE(op##q)

/* clang-format off */
THREE_SIZES(UNARY, fmov) THREE_SIZES(UNARY, fneg) THREE_SIZES(UNARY, fabs) THREE_SIZES(UNARY, fsqrt)
THREE_SIZES(BINARY, fadd) THREE_SIZES(BINARY, fsub) THREE_SIZES(BINARY, fmul) THREE_SIZES(BINARY, fdiv)
THREE_SIZES(COMPARISON, fcmp) THREE_SIZES(COMPARISON, fcmpe) THREE_SIZES(UNARY, fito) THREE_SIZES(UNARY, fxto)
UNARY(fstoi) UNARY(fdtoi) UNARY(fqtoi) UNARY(fstox) UNARY(fdtox) UNARY(fqtox)
UNARY(fstod) UNARY(fstoq) UNARY(fdtos) UNARY(fdtoq) UNARY(fqtos) UNARY(fqtod)
BINARY(fsmuld) BINARY(fdmulq) BINARY(fnsmuld)
TWO_SIZES(FUSED, fmadd) TWO_SIZES(FUSED, fmsub) TWO_SIZES(FUSED, fnmadd) TWO_SIZES(FUSED, fnmsub)
TWO_SIZES(BINARY, fnadd) TWO_SIZES(BINARY, fnmul) TWO_SIZES(BINARY, fhadd) TWO_SIZES(BINARY, fhsub)
TWO_SIZES(BINARY, fnhadd)

/* TINY marks an exact result that only an enabled underflow trap minds. */
enum { TINY = 32 };
enum { EQUAL, LESS, GREATER, UNORDERED };

typedef struct {
    const char *text;
    void (*run)(State *);
    int rounding;
    Value a, b, c, result;
    int size; /* of the result, or 0 if it goes to %fcc2 */
    int raised;
} Case;

#define ROW(op, rounding, from, a, b, c, to, result, size, raised) \
    {#op " " #a ", " #b ", " #c, op, rounding, {.from = (a)}, {.from = (b)}, {.from = (c)}, {.to = (result)}, size, raised},
#define MIXED(op, rounding, from, a, b, to, result, raised) \
    ROW(op, rounding, from, a, b, 0, to, result, sizeof((Value *)0)->to, raised)
#define THREE(op, t, rounding, a, b, c, result, raised) \
    ROW(op##t, rounding, t, a, b, c, t, result, sizeof((Value *)0)->t, raised)
#define TWO(op, t, rounding, a, b, result, raised) THREE(op, t, rounding, a, b, 0, result, raised)
#define ONE(op, t, rounding, a, result, raised) THREE(op, t, rounding, a, 0, 0, result, raised)
#define ORDER(op, t, a, b, order, raised) ROW(op##t, NEAREST, t, a, b, 0, i, order, 0, raised)

/* Each format's limits, and its NaNs with a payload. */
#define EPS(t) CONSTANT_##t(EPSILON)
#define MAX(t) CONSTANT_##t(MAX)
#define MIN(t) CONSTANT_##t(MIN)
#define LEAST(t) CONSTANT_##t(DENORM_MIN)
#define CONSTANT_s(name) __FLT_##name##__
#define CONSTANT_d(name) __DBL_##name##__
#define CONSTANT_q(name) __LDBL_##name##__
#define QUIET(t, payload) BUILTIN_##t(nan)(#payload)
#define LOUD(t, payload) BUILTIN_##t(nans)(#payload)
#define DEFAULT(t) QUIET(t, 0xffffffffffffffffffffffffffff)
#define BUILTIN_s(name) __builtin_##name##f
#define BUILTIN_d(name) __builtin_##name
#define BUILTIN_q(name) __builtin_##name##l
#define INF __builtin_inff()

#define NAN_CHOICES(op, t) \
    TWO(op, t, NEAREST, -QUIET(t, 1), 2, -QUIET(t, 1), 0) \
    TWO(op, t, NEAREST, QUIET(t, 2), -QUIET(t, 1), -QUIET(t, 1), 0) \
    TWO(op, t, NEAREST, LOUD(t, 1), QUIET(t, 2), QUIET(t, 1), NV) \
    TWO(op, t, NEAREST, LOUD(t, 2), LOUD(t, 1), QUIET(t, 1), NV)

#define EVERY_SIZE(t) \
    ONE(fmov, t, NEAREST, LOUD(t, 5), LOUD(t, 5), 0) \
    ONE(fneg, t, NEAREST, LOUD(t, 5), -LOUD(t, 5), 0) \
    ONE(fneg, t, NEAREST, -LEAST(t), LEAST(t), 0) \
    ONE(fabs, t, NEAREST, -LOUD(t, 5), LOUD(t, 5), 0) \
    ONE(fabs, t, NEAREST, MAX(t), MAX(t), 0) \
    TWO(fadd, t, NEAREST, 1.5, 2, 3.5, 0) \
    TWO(fadd, t, NEAREST, 1, EPS(t) / 2, 1, NX) \
    TWO(fadd, t, NEAREST, 1 + EPS(t), EPS(t) / 2, 1 + 2 * EPS(t), NX) \
    TWO(fadd, t, UP, 1, LEAST(t), 1 + EPS(t), NX) \
    TWO(fadd, t, DOWN, -1, -LEAST(t), -1 - EPS(t), NX) \
    TWO(fadd, t, TO_ZERO, -1, LEAST(t), -1 + EPS(t) / 2, NX) \
    TWO(fadd, t, NEAREST, MAX(t), MAX(t), INF, OF | NX) \
    TWO(fadd, t, TO_ZERO, MAX(t), MAX(t), MAX(t), OF | NX) \
    TWO(fadd, t, NEAREST, MAX(t), 1, MAX(t), NX) \
    TWO(fadd, t, UP, MAX(t), 1, INF, OF | NX) \
    TWO(fadd, t, NEAREST, LEAST(t), 0, LEAST(t), TINY) \
    TWO(fadd, t, NEAREST, INF, -INF, DEFAULT(t), NV) \
    TWO(fsub, t, NEAREST, 3, 3, 0.0, 0) \
    TWO(fsub, t, DOWN, 3, 3, -0.0, 0) \
    TWO(fsub, t, NEAREST, MIN(t), LEAST(t), MIN(t) - LEAST(t), TINY) \
    TWO(fmul, t, NEAREST, -3, 5, -15, 0) \
    TWO(fmul, t, NEAREST, 0, INF, DEFAULT(t), NV) \
    TWO(fmul, t, UP, MAX(t), -2, -MAX(t), OF | NX) \
    TWO(fmul, t, NEAREST, LEAST(t), 0.5, 0, UF | NX) \
    TWO(fmul, t, NEAREST, 2 * MIN(t), 0.5, MIN(t), 0) \
    /* These round up to the smallest normal number, and are tiny only before rounding. */ \
    TWO(fmul, t, NEAREST, MIN(t) - LEAST(t), 1 + EPS(t), MIN(t), UF | NX) \
    TWO(fmul, t, DOWN, MIN(t) - LEAST(t), -1 - EPS(t), -MIN(t), UF | NX) \
    TWO(fdiv, t, NEAREST, 1, 3, 1.0L / 3, NX) \
    TWO(fdiv, t, NEAREST, -1, 0, -INF, DZ) \
    TWO(fdiv, t, NEAREST, INF, 0, INF, 0) \
    TWO(fdiv, t, NEAREST, 0, 0, DEFAULT(t), NV) \
    TWO(fdiv, t, UP, MIN(t), 1 + EPS(t), MIN(t), UF | NX) \
    ONE(fsqrt, t, NEAREST, 6.25, 2.5, 0) \
    ONE(fsqrt, t, NEAREST, 2, 1.41421356237309504880168872420969807857L, NX) \
    ONE(fsqrt, t, UP, 1 + EPS(t), 1 + EPS(t), NX) \
    ONE(fsqrt, t, NEAREST, -0.0, -0.0, 0) \
    ONE(fsqrt, t, NEAREST, -1, DEFAULT(t), NV) \
    ONE(fsqrt, t, NEAREST, -LOUD(t, 3), -QUIET(t, 3), NV) \
    NAN_CHOICES(fadd, t) NAN_CHOICES(fsub, t) NAN_CHOICES(fmul, t) NAN_CHOICES(fdiv, t) \
    ORDER(fcmp, t, 0.0, -0.0, EQUAL, 0) \
    ORDER(fcmp, t, -2, -1, LESS, 0) \
    ORDER(fcmp, t, 1 + EPS(t), 1, GREATER, 0) \
    ORDER(fcmp, t, QUIET(t, 1), 1, UNORDERED, 0) \
    ORDER(fcmp, t, 1, LOUD(t, 1), UNORDERED, NV) \
    ORDER(fcmpe, t, LEAST(t), INF, LESS, 0) \
    ORDER(fcmpe, t, 1, QUIET(t, 1), UNORDERED, NV) \
    MIXED(fito##t, DOWN, i, 0, 0, t, 0.0, 0) \
    MIXED(fito##t, NEAREST, i, INT32_MIN, 0, t, -0x1p31, 0) \
    MIXED(fxto##t, NEAREST, x, INT64_MIN, 0, t, -0x1p63, 0) \
    MIXED(f##t##toi, DOWN, t, -2.75, 0, i, -2, NX) \
    MIXED(f##t##toi, NEAREST, t, -0x1p31, 0, i, INT32_MIN, 0) \
    MIXED(f##t##toi, NEAREST, t, 0x1p31, 0, i, INT32_MAX, NV) \
    MIXED(f##t##toi, NEAREST, t, QUIET(t, 1), 0, i, INT32_MAX, NV) \
    MIXED(f##t##toi, NEAREST, t, -QUIET(t, 1), 0, i, INT32_MIN, NV) \
    MIXED(f##t##tox, UP, t, LEAST(t), 0, x, 0, NX) \
    MIXED(f##t##tox, NEAREST, t, -0x3p40, 0, x, -(3LL << 40), 0) \
    MIXED(f##t##tox, NEAREST, t, -0x1p63, 0, x, INT64_MIN, 0) \
    MIXED(f##t##tox, NEAREST, t, 0x1p63, 0, x, INT64_MAX, NV) \
    MIXED(f##t##tox, NEAREST, t, -INF, 0, x, INT64_MIN, NV)

#define FUSED_NANS(op, t) \
    THREE(op, t, NEAREST, QUIET(t, 1), QUIET(t, 2), 1, QUIET(t, 2), 0) \
    THREE(op, t, NEAREST, QUIET(t, 1), 1, -DEFAULT(t), -DEFAULT(t), 0) \
    THREE(op, t, NEAREST, LOUD(t, 1), 1, QUIET(t, 3), QUIET(t, 1), NV) \
    THREE(op, t, NEAREST, 0, INF, DEFAULT(t), DEFAULT(t), NV)

#define SINGLE_AND_DOUBLE(t) \
    THREE(fmadd, t, NEAREST, 2, 3, 1, 7, 0) \
    THREE(fmsub, t, NEAREST, 2, 3, 1, 5, 0) \
    THREE(fnmadd, t, NEAREST, 2, 3, 1, -7, 0) \
    THREE(fnmsub, t, NEAREST, 2, 3, 1, -5, 0) \
    THREE(fmadd, t, NEAREST, 1 + EPS(t), 1 - EPS(t), -1, -EPS(t) * EPS(t), 0) \
    THREE(fmsub, t, NEAREST, MAX(t), 2, MAX(t), MAX(t), 0) \
    THREE(fnmsub, t, NEAREST, MAX(t), 2, MAX(t), -MAX(t), 0) \
    THREE(fnmadd, t, NEAREST, MAX(t), 1, MAX(t), -INF, OF | NX) \
    THREE(fmadd, t, UP, MAX(t), 1, 1, INF, OF | NX) \
    THREE(fmadd, t, DOWN, MAX(t), 1, 1, MAX(t), NX) \
    THREE(fnmadd, t, DOWN, MAX(t), 1, 1, -INF, OF | NX) \
    THREE(fmadd, t, NEAREST, LEAST(t), -LEAST(t), MIN(t), MIN(t), UF | NX) \
    THREE(fmsub, t, NEAREST, INF, 1, INF, DEFAULT(t), NV) \
    FUSED_NANS(fmadd, t) FUSED_NANS(fmsub, t) FUSED_NANS(fnmadd, t) FUSED_NANS(fnmsub, t) \
    TWO(fnadd, t, NEAREST, 1, 2, -3, 0) \
    TWO(fnadd, t, NEAREST, 1, -1, 0.0, 0) \
    TWO(fnmul, t, NEAREST, 2, 3, -6, 0) \
    TWO(fnmul, t, NEAREST, 0, 3, -0.0, 0) \
    TWO(fnmul, t, NEAREST, 0, INF, DEFAULT(t), NV) \
    TWO(fhadd, t, NEAREST, MAX(t), MAX(t), MAX(t), 0) \
    TWO(fhadd, t, NEAREST, 3 * LEAST(t), 0, 2 * LEAST(t), UF | NX) \
    TWO(fhsub, t, NEAREST, 1, 4, -1.5, 0) \
    TWO(fnhadd, t, NEAREST, 1, 4, -2.5, 0) \
    NAN_CHOICES(fnadd, t) NAN_CHOICES(fnmul, t) NAN_CHOICES(fhadd, t) NAN_CHOICES(fhsub, t) NAN_CHOICES(fnhadd, t)

/* `payload` is what a narrow payload of 1 becomes. */
#define WIDEN_AND_NARROW(narrow, wide, payload) \
    MIXED(f##narrow##to##wide, NEAREST, narrow, -LEAST(narrow), 0, wide, -LEAST(narrow), 0) \
    MIXED(f##narrow##to##wide, NEAREST, narrow, -LOUD(narrow, 1), 0, wide, -QUIET(wide, payload), NV) \
    MIXED(f##wide##to##narrow, NEAREST, wide, QUIET(wide, payload), 0, narrow, QUIET(narrow, 1), 0) \
    MIXED(f##wide##to##narrow, UP, wide, 1 + EPS(wide), 0, narrow, 1 + EPS(narrow), NX) \
    MIXED(f##wide##to##narrow, NEAREST, wide, MAX(wide), 0, narrow, INF, OF | NX) \
    MIXED(f##wide##to##narrow, NEAREST, wide, LEAST(narrow), 0, narrow, LEAST(narrow), TINY) \
    MIXED(f##wide##to##narrow, NEAREST, wide, MIN(narrow) * (1 - EPS(wide)), 0, narrow, MIN(narrow), UF | NX)

#define WIDE_PRODUCT(op, narrow, wide, sign, payload) \
    MIXED(op, NEAREST, narrow, MAX(narrow), MAX(narrow), wide, sign 1.0L * MAX(narrow) * MAX(narrow), 0) \
    MIXED(op, NEAREST, narrow, 0, INF, wide, DEFAULT(wide), NV) \
    MIXED(op, NEAREST, narrow, LOUD(narrow, 1), QUIET(narrow, 2), wide, QUIET(wide, payload), NV) \
    MIXED(op, NEAREST, narrow, LOUD(narrow, 2), LOUD(narrow, 1), wide, QUIET(wide, payload), NV) \
    MIXED(op, NEAREST, narrow, QUIET(narrow, 2), QUIET(narrow, 1), wide, QUIET(wide, payload), 0)

static const Case cases[] = {
    EVERY_SIZE(s) EVERY_SIZE(d) EVERY_SIZE(q)
    SINGLE_AND_DOUBLE(s) SINGLE_AND_DOUBLE(d)
    WIDEN_AND_NARROW(s, d, 0x20000000)
    WIDEN_AND_NARROW(s, q, 0x20000000000000000000000)
    WIDEN_AND_NARROW(d, q, 0x1000000000000000)
    WIDE_PRODUCT(fsmuld, s, d, +, 0x20000000)
    WIDE_PRODUCT(fnsmuld, s, d, -, 0x20000000)
    WIDE_PRODUCT(fdmulq, d, q, +, 0x1000000000000000)
    MIXED(fitos, TO_ZERO, i, INT32_MAX, 0, s, 0x1p31 - 128, NX)
    MIXED(fxtos, UP, x, (1LL << 60) + 1, 0, s, 0x1p60 + 0x1p37, NX)
    MIXED(fxtod, NEAREST, x, INT64_MAX, 0, d, 0x1p63, NX)
    MIXED(fxtoq, NEAREST, x, INT64_MAX, 0, q, 0x1p63L - 1, 0)
    MIXED(fdtoi, NEAREST, d, -0x1p31 - 0.5, 0, i, INT32_MIN, NX)
};
/* clang-format on */

static volatile int signal_code;

/* The context is Linux's own, and not a ucontext_t. */
static void skip_instruction(int number, siginfo_t *info, void *context)
{
#ifdef __arch64__
    unsigned long *pc = &((struct sigcontext *)context)->sigc_regs.tpc;
#else
    unsigned long *pc = (unsigned long *)context + 1;
#endif

    signal_code = (unsigned long)info->si_addr == pc[0] ? info->si_code : -1;
    pc[0] = pc[1];
    pc[1] += 4;
}

/* The one exception that a trap reports, or 0. */
static int trapped(int raised, int enabled)
{
    for (int exception = NV; exception; exception >>= 1)
        if (enabled & exception && (raised & exception || (exception == UF && raised & TINY)))
            return exception;
    return 0;
}

static int try(const Case *test, int enabled, int by_gsr)
{
    static const int codes[] = {
        [NX] = FPE_FLTRES, [DZ] = FPE_FLTDIV, [UF] = FPE_FLTUND, [OF] = FPE_FLTOVF, [NV] = FPE_FLTINV};
    uint64_t noise = random_word();
    uint64_t rounding = by_gsr ? (test->rounding + 1) % 4 : test->rounding;
    State state = {test->a, test->b, test->c, {.words = {noise, ~noise}}};

    /* The condition codes, aexc and cexc start as anything. */
    state.fsr = (noise & 0x3f00000fff) | rounding << RD_SHIFT | enabled << TEM_SHIFT;
    state.gsr = by_gsr ? GSR_IM | test->rounding << IRND_SHIFT : noise & 3 << IRND_SHIFT;

    State want = state;
    int trap = trapped(test->raised, enabled);
    int raised = test->raised & ~TINY;

    want.fsr = (want.fsr & ~31ULL) | (trap ? trap : raised | raised << AEXC_SHIFT);
    if (!trap && test->size)
        memcpy(&want.d, &test->result, test->size);
    else if (!trap)
        want.fsr = (want.fsr & ~(3ULL << fcc_shift(2))) | (uint64_t)test->result.i << fcc_shift(2);
    signal_code = 0;
    test->run(&state);
    check_part(test->text, "signal code", signal_code, codes[trap]);
    return check_state(test->text, &state, &want);
}

int main(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = skip_instruction, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 0; round < ROUNDS / 3 && !failed; round++) {
        for (const Case *test = cases; test < cases + COUNT(cases); test++) {
            int enabled = round % 32;

            if (!try(test, 0, 0) || !try(test, round % 3 ? 0 : enabled, round % 3 == 1))
                printf("in round %d of case %d\n", round, (int)(test - cases));
        }
    }
    return failed;
}
