/* Singles and doubles under x86's policy, against the host's SSE and FMA instructions. */
#ifdef __x86_64__

#include "tests/cpu/float/operands.h"

static FloatEnv random_env(uint64_t *seed)
{
    return (FloatEnv){.rounding = random_below(seed, 4), .policy = {FLOAT_NAN_FIRST, false}};
}

static uint32_t to_mxcsr(const FloatEnv *env)
{
    static const uint32_t controls[] = {[FLOAT_NEAREST] = 0, [FLOAT_DOWN] = 1, [FLOAT_UP] = 2, [FLOAT_TO_ZERO] = 3};

    return 0x1f80 | controls[env->rounding] << 13;
}

static unsigned from_mxcsr(uint32_t mxcsr)
{
    return (mxcsr & 1 ? FLOAT_INVALID : 0) | (mxcsr & 4 ? FLOAT_DIVIDE_BY_ZERO : 0) | (mxcsr & 8 ? FLOAT_OVERFLOW : 0) |
           (mxcsr & 16 ? FLOAT_UNDERFLOW : 0) | (mxcsr & 32 ? FLOAT_INEXACT : 0);
}

typedef struct {
    uint64_t a, b, c, integer;
    uint32_t mxcsr;
} Host;

#define RUN(host, text)                                                                                            \
    __asm__ volatile("ldmxcsr %[mxcsr]\n" text "\nstmxcsr %[mxcsr]"                                                \
                     : [a] "+x"((host).a), [b] "+x"((host).b), [c] "+x"((host).c), [integer] "+q"((host).integer), \
                       [mxcsr] "+m"((host).mxcsr)                                                                  \
                     :                                                                                             \
                     : "cc")
#define RUN_EITHER(host, format, before, after) \
    if ((format) == FLOAT_32)                   \
        RUN(host, before "s" after);            \
    else                                        \
        RUN(host, before "d" after)

static Outcome outcome(FloatFormat format, uint64_t bits, const Host *host)
{
    return (Outcome){format == FLOAT_32 ? (uint32_t)bits : bits, from_mxcsr(host->mxcsr)};
}

static Outcome on_host(const FloatEnv *env, FloatFormat format, Operation operation, const FloatBits x[3])
{
    Host host = {x[0], x[1], x[2], 0, to_mxcsr(env)};

    switch (operation) {
    case ADD: RUN_EITHER(host, format, "adds", " %[b], %[a]"); break;
    case SUB: RUN_EITHER(host, format, "subs", " %[b], %[a]"); break;
    case MUL: RUN_EITHER(host, format, "muls", " %[b], %[a]"); break;
    case DIV: RUN_EITHER(host, format, "divs", " %[b], %[a]"); break;
    case SQRT: RUN_EITHER(host, format, "sqrts", " %[a], %[a]"); break;
    case FMA: RUN_EITHER(host, format, "vfmadd132s", " %[b], %[c], %[a]"); break;
    case FMS: RUN_EITHER(host, format, "vfmsub132s", " %[b], %[c], %[a]"); break;
    case FNMA: RUN_EITHER(host, format, "vfnmadd132s", " %[b], %[c], %[a]"); break;
    default: RUN_EITHER(host, format, "vfnmsub132s", " %[b], %[c], %[a]");
    }
    return outcome(format, host.a, &host);
}

static void expect_ieee(const char *what, int variant, const FloatEnv *env, const FloatBits x[3], FloatBits got,
                        Outcome want)
{
    expect_outcome(what, variant, env, x, (Outcome){got, env->flags & FLOAT_IEEE_FLAGS}, want);
}

static void compare_operations(Operation first, Operation last)
{
    uint64_t seed = 1;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        for (Operation operation = first; operation <= last; operation++) {
            FloatFormat format = round & 1;
            FloatEnv env = random_env(&seed);
            FloatBits x[3];

            random_operands(&seed, format, operation, x);
            expect_ieee("operation", operation, &env, x, apply(&env, format, operation, x),
                        on_host(&env, format, operation, x));
        }
    }
}

Test(float_hardware, arithmetic_agrees)
{
    compare_operations(ADD, SQRT);
}

Test(float_hardware, fused_multiply_add_agrees)
{
    if (!__builtin_cpu_supports("fma"))
        cr_skip_test("the host has no FMA");
    compare_operations(FMA, FNMS);
}

Test(float_hardware, comparisons_agree)
{
    uint64_t seed = 2;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat format = round & 1;
        bool signalling = round & 2;
        FloatEnv env = random_env(&seed);
        FloatBits x[3];

        random_operands(&seed, format, SUB, x);

        Host host = {x[0], x[1], 0, 0, to_mxcsr(&env)};

#define ORDER " %[b], %[a]\n mov $3, %[integer]\n jp 1f\n mov $2, %[integer]\n ja 1f\n setb %b[integer]\n 1:"
        if (signalling) {
            RUN_EITHER(host, format, "comis", ORDER);
        } else {
            RUN_EITHER(host, format, "ucomis", ORDER);
        }
        expect_ieee("comparison", signalling, &env, x, float_compare(&env, format, x[0], x[1], signalling),
                    outcome(format, host.integer, &host));
    }
}

Test(float_hardware, conversions_between_formats_agree)
{
    uint64_t seed = 3;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat from = round & 1;
        FloatFormat to = !from;
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {random_float(&seed, from)};
        Host host = {x[0], 0, 0, 0, to_mxcsr(&env)};

        if (from == FLOAT_32)
            RUN(host, "cvtss2sd %[a], %[a]");
        else
            RUN(host, "cvtsd2ss %[a], %[a]");
        expect_ieee("conversion to", to, &env, x, float_convert(&env, to, from, x[0]), outcome(to, host.a, &host));
    }
}

Test(float_hardware, conversions_from_integers_agree)
{
    uint64_t seed = 4;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat format = round & 1;
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {(uint64_t)random_integer(&seed)};
        Host host = {0, 0, 0, x[0], to_mxcsr(&env)};

        RUN_EITHER(host, format, "cvtsi2s", " %[integer], %[a]");
        expect_ieee("integer to", format, &env, x, float_from_int(&env, format, (int64_t)x[0]),
                    outcome(format, host.a, &host));
    }
}

Test(float_hardware, conversions_to_integers_agree)
{
    uint64_t seed = 5;

    for (int round = 0; round < 2 * ROUNDS; round++) {
        FloatFormat format = round & 1;
        int bits = round & 2 ? 64 : 32;
        FloatEnv env = random_env(&seed);
        FloatBits x[3] = {random_float(&seed, format)};
        Host host = {x[0], 0, 0, 0, to_mxcsr(&env)};

        if (bits == 64) {
            RUN_EITHER(host, format, "cvtts", "2si %[a], %[integer]");
        } else {
            RUN_EITHER(host, format, "cvtts", "2si %[a], %k[integer]\n movslq %k[integer], %[integer]");
        }
        expect_ieee("to integer", bits, &env, x, (uint64_t)float_to_int(&env, format, x[0], bits),
                    outcome(FLOAT_64, host.integer, &host));
    }
}

#endif
