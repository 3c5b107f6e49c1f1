/* The extended unit against this machine's x87, from random states: any tags, precision, rounding and masks. */
#ifdef __x86_64__

#include <stdio.h>

#include "cpu/x86/x87.h"
#include "tests/cpu/float/operands80.h"

/* name, the instruction's bytes, operation, operand, pops, to_operand. An operand in memory is at rax. */
#define INSTRUCTIONS(X)                                          \
    X(fadd, "0xd8, 0xc1", ADD, 1, 0, 0)                          \
    X(faddp, "0xde, 0xc2", ADD, 2, 1, 1)                         \
    X(fadd_m32, "0xd8, 0x00", ADD, EXTENDED_F32, 0, 0)           \
    X(fsub, "0xd8, 0xe1", SUB, 1, 0, 0)                          \
    X(fsubr_m64, "0xdc, 0x28", SUB_REVERSED, EXTENDED_F64, 0, 0) \
    X(fisub_m16, "0xde, 0x20", SUB, EXTENDED_I16, 0, 0)          \
    X(fmul, "0xdc, 0xc9", MUL, 1, 0, 1)                          \
    X(fimul_m32, "0xda, 0x08", MUL, EXTENDED_I32, 0, 0)          \
    X(fdiv, "0xd8, 0xf1", DIV, 1, 0, 0)                          \
    X(fdivr_m32, "0xd8, 0x38", DIV_REVERSED, EXTENDED_F32, 0, 0) \
    X(fscale, "0xd9, 0xfd", SCALE, 1, 0, 0)                      \
    X(fsqrt, "0xd9, 0xfa", SQRT, 0, 0, 0)                        \
    X(frndint, "0xd9, 0xfc", ROUND, 0, 0, 0)                     \
    X(fxtract, "0xd9, 0xf4", EXTRACT, 0, 0, 0)                   \
    X(fchs, "0xd9, 0xe0", NEGATE, 0, 0, 0)                       \
    X(fabs, "0xd9, 0xe1", ABS, 0, 0, 0)                          \
    X(fld, "0xd9, 0xc1", LOAD, 1, 0, 0)                          \
    X(fld_m32, "0xd9, 0x00", LOAD, EXTENDED_F32, 0, 0)           \
    X(fld_m64, "0xdd, 0x00", LOAD, EXTENDED_F64, 0, 0)           \
    X(fld_m80, "0xdb, 0x28", LOAD, EXTENDED_F80, 0, 0)           \
    X(fild_m64, "0xdf, 0x28", LOAD, EXTENDED_I64, 0, 0)          \
    X(fbld, "0xdf, 0x20", LOAD, EXTENDED_DECIMAL, 0, 0)          \
    X(fld1, "0xd9, 0xe8", CONSTANT, FLOAT80_1, 0, 0)             \
    X(fldl2t, "0xd9, 0xe9", CONSTANT, FLOAT80_LOG2_10, 0, 0)     \
    X(fldl2e, "0xd9, 0xea", CONSTANT, FLOAT80_LOG2_E, 0, 0)      \
    X(fldpi, "0xd9, 0xeb", CONSTANT, FLOAT80_PI, 0, 0)           \
    X(fldlg2, "0xd9, 0xec", CONSTANT, FLOAT80_LOG10_2, 0, 0)     \
    X(fldln2, "0xd9, 0xed", CONSTANT, FLOAT80_LN_2, 0, 0)        \
    X(fldz, "0xd9, 0xee", CONSTANT, FLOAT80_0, 0, 0)             \
    X(fstp, "0xdd, 0xd9", STORE, 1, 1, 0)                        \
    X(fst_m32, "0xd9, 0x10", STORE, EXTENDED_F32, 0, 0)          \
    X(fstp_m64, "0xdd, 0x18", STORE, EXTENDED_F64, 1, 0)         \
    X(fstp_m80, "0xdb, 0x38", STORE, EXTENDED_F80, 1, 0)         \
    X(fist_m16, "0xdf, 0x10", STORE, EXTENDED_I16, 0, 0)         \
    X(fistp_m64, "0xdf, 0x38", STORE, EXTENDED_I64, 1, 0)        \
    X(fisttp_m32, "0xdb, 0x08", TRUNCATE, EXTENDED_I32, 1, 0)    \
    X(fbstp, "0xdf, 0x30", STORE, EXTENDED_DECIMAL, 1, 0)        \
    X(fxch, "0xd9, 0xc9", EXCHANGE, 1, 0, 0)                     \
    X(fcmove, "0xda, 0xc9", MOVE_IF, 1, 0, 0)                    \
    X(fcompp, "0xde, 0xd9", COMPARE, 1, 2, 0)                    \
    X(fcomp_m32, "0xd8, 0x18", COMPARE, EXTENDED_F32, 1, 0)      \
    X(fucom, "0xdd, 0xe1", COMPARE_QUIET, 1, 0, 0)               \
    X(ftst, "0xd9, 0xe4", TEST, 0, 0, 0)                         \
    X(fcomip, "0xdf, 0xf1", ORDER, 1, 1, 0)                      \
    X(fucomi, "0xdb, 0xe9", ORDER_QUIET, 1, 0, 0)                \
    X(fxam, "0xd9, 0xe5", EXAMINE, 0, 0, 0)                      \
    X(fnclex, "0xdb, 0xe2", CLEAR, 0, 0, 0)                      \
    X(fstpnce, "0xd9, 0xd9", STORE_UNCHECKED, 1, 1, 0)           \
    X(ffreep, "0xdf, 0xc1", FREE, 1, 1, 0)                       \
    X(fdecstp, "0xd9, 0xf6", ROTATE, 7, 0, 0)                    \
    X(fprem, "0xd9, 0xf8", REMAINDER, 1, 0, 0)                   \
    X(fprem1, "0xd9, 0xf5", REMAINDER_NEAREST, 1, 0, 0)          \
    X(fsin, "0xd9, 0xfe", SIN, 0, 0, 0)                          \
    X(fcos, "0xd9, 0xff", COS, 0, 0, 0)                          \
    X(fsincos, "0xd9, 0xfb", SINCOS, 0, 0, 0)                    \
    X(fptan, "0xd9, 0xf2", TAN, 0, 0, 0)                         \
    X(fpatan, "0xd9, 0xf3", ATAN2, 1, 1, 1)                      \
    X(f2xm1, "0xd9, 0xf0", EXP2M1, 0, 0, 0)                      \
    X(fyl2x, "0xd9, 0xf1", LOG2, 1, 1, 1)                        \
    X(fyl2xp1, "0xd9, 0xf9", LOG2P1, 1, 1, 1)

typedef struct {
    X86Cpu x86;
    uint8_t memory[16];
    uint64_t value; /* given to fcmov, and by fcomi */
} State;

typedef void Native(uint8_t (*image)[X87_FNSAVE_SIZE], State *state);

#define X(name, bytes, ...)                                                                 \
    static void native_##name(uint8_t(*image)[X87_FNSAVE_SIZE], State *state)               \
    {                                                                                       \
        bool below, above, unordered;                                                       \
                                                                                            \
        __asm__ volatile("frstor %0; cmpq $1, %5; .byte " bytes "; fnsave %0"               \
                         : "+m"(*image), "=@ccb"(below), "=@cca"(above), "=@ccp"(unordered) \
                         : "a"(state->memory), "m"(state->value)                            \
                         : "memory");                                                       \
        state->value = below + 2 * (above || unordered);                                    \
    }
INSTRUCTIONS(X)
#undef X

static void randomise(uint64_t *seed, State *state, ExtendedInsn insn)
{
    ExtendedUnit *unit = &state->x86.x87;
    FloatBits narrow[3];

    x87_set(&state->x86, X87_CONTROL, next_random(seed) | (random_below(seed, 3) ? EXTENDED_EXCEPTIONS : 0));
    x87_set(&state->x86, X87_STATUS, next_random(seed) & ~(random_below(seed, 4) ? 0x7fU : extended_unmasked(unit)));
    unit->valid = random_below(seed, 16) ? 0xff ^ 1U << extended_physical(unit, 7) : (uint8_t)next_random(seed);
    for (unsigned i = 0; i < 3; i++)
        x87_set_st(&state->x86, i, random_extended(seed));
    if (random_below(seed, 8) == 0)
        unit->registers[unit->top].significand = x87_get_st(&state->x86, 1).significand;
    float80_write(state->memory, random_extended(seed));
    if (insn.operand == EXTENDED_F32 || insn.operand == EXTENDED_F64) {
        random_operands(seed, insn.operand == EXTENDED_F32 ? FLOAT_32 : FLOAT_64, ADD, narrow);
        memcpy(state->memory, narrow, 8);
    }
    state->value = next_random(seed) & 1;
}

static void run_natively(State *state, Native *native)
{
    uint8_t image[X87_FNSAVE_SIZE];

    x87_save(&state->x86, image, 32, true);
    native(&image, state);
    x87_restore(&state->x86, image, 32, true);
}

static bool is_undefined(const State *state, ExtendedInsn insn)
{
    int exponent = (int)(x87_get_st(&state->x86, 0).sign_exponent & EXTENDED_EXPONENT) - EXTENDED_BIAS;

    return (insn.op == EXTENDED_EXP2M1 && exponent >= 0) || (insn.op == EXTENDED_LOG2P1 && exponent >= -2);
}

static bool agree(const State *got, const State *want, ExtendedInsn insn)
{
    const ExtendedUnit *a = &got->x86.x87, *b = &want->x86.x87;
    bool is_transcendental = insn.op >= EXTENDED_SIN;
    unsigned ignored =
        is_transcendental || insn.op == EXTENDED_FREE ? EXTENDED_C1 : 0; /* it depends on the processor */

    for (unsigned i = 0; i < 8; i++)
        if (is_transcendental ? ulps_apart(a->registers[i], b->registers[i]) > 1
                              : memcmp(&a->registers[i], &b->registers[i], sizeof(Extended)) != 0)
            return false;
    if ((insn.op == EXTENDED_ORDER || insn.op == EXTENDED_ORDER_QUIET) && got->value != want->value)
        return false;
    return a->top == b->top && a->valid == b->valid && !((a->status ^ b->status) & ~ignored) &&
           memcmp(got->memory, want->memory, sizeof got->memory) == 0;
}

static void show(const char *title, const State *state)
{
    const ExtendedUnit *unit = &state->x86.x87;
    Extended top = x87_get_st(&state->x86, 0), next = x87_get_st(&state->x86, 1), memory = float80_read(state->memory);

    fprintf(stderr, "%s cw %04x sw %04x valid %02lx st0 %04lx:%016lx st1 %04lx:%016lx memory %04lx:%016lx value %lu\n",
            title, unit->control, extended_status_word(unit), unit->valid, top.sign_exponent, top.significand,
            next.sign_exponent, next.significand, memory.sign_exponent, memory.significand, state->value);
}

static void compare(const char *name, Native *native, ExtendedInsn insn)
{
    static const Guest guest = {.address_bits = 64, .extended_unit = offsetof(X86Cpu, x87)};
    static State before, got, want;
    uint64_t seed = insn.bits;

    before.x86.cpu = (Cpu){.guest = &guest, .layout = {.base = (uintptr_t)got.memory, .size = sizeof got.memory}};
    for (int round = 0; round < ROUNDS / 5; round++) {
        randomise(&seed, &before, insn);
        if (is_undefined(&before, insn))
            continue;
        got = want = before;
        run_natively(&want, native);
        got.value = extended_execute(&got.x86.cpu, insn, extended_in_memory(insn) ? 0 : before.value);
        if (!agree(&got, &want, insn)) {
            show("before", &before);
            show("got   ", &got);
            show("wanted", &want);
            cr_assert_fail("%s differs in round %d", name, round);
        }
    }
}

Test(extended_unit, does_what_the_hardware_does)
{
#define X(name, bytes, op, ...) compare(#name, native_##name, (ExtendedInsn){{EXTENDED_##op, __VA_ARGS__}});
    INSTRUCTIONS(X)
#undef X
}

#endif
