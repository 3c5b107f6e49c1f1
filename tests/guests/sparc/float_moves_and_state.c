// targets: sparc32plus sparc64
// flags: -Wa,-Av9m
// Conditional moves, FLCMP, the fields of FSR, GSR and FPRS, and the trap for a misaligned quad register.
#include "fpu.h"

#include <setjmp.h>
#include <signal.h>
#include <string.h>

RUNNER(on_icc, "fmovsl %icc, %f0, %f12")
RUNNER(on_xcc, "fmovdgu %xcc, %f0, %f12")
RUNNER(on_fcc0, "fmovsue %fcc0, %f0, %f12")
RUNNER(on_fcc3, "fmovqg %fcc3, %f0, %f12")
RUNNER(on_zero, "fmovrsz %o3, %f0, %f12")
RUNNER(on_negative, "fmovrdlz %o3, %f0, %f12")
RUNNER(on_positive, "fmovrqgz %o3, %f0, %f12")

static State random_state(void)
{
    State state = {.a.words = {random_word(), random_word()}, .d.words = {random_word(), random_word()}};

    state.fsr = random_word() & 0x3fc0000fff;
    state.ccr = random_word() & 0xff;
    state.x = (random_word() % 3 - 1) << 40;
    return state;
}

static void check_move(const char *name, void (*run)(State *), State state, int moves, size_t size)
{
    State want = state;

    want.fsr &= ~31ULL;
    memcpy(&want.d, &want.a, moves ? size : 0);
    run(&state);
    check_state(name, &state, &want);
}

static void conditional_moves(void)
{
    State s = random_state();
    int fcc0 = s.fsr >> fcc_shift(0) & 3;

    check_move("fmovsl", on_icc, s, (s.ccr >> 3 ^ s.ccr >> 1) & 1, 4);
    check_move("fmovdgu", on_xcc, s, !(s.ccr & 0x50), 8);
    check_move("fmovsue", on_fcc0, s, fcc0 == 0 || fcc0 == 3, 4);
    check_move("fmovqg", on_fcc3, s, (s.fsr >> fcc_shift(3) & 3) == 2, 16);
    check_move("fmovrsz", on_zero, s, s.x == 0, 4);
    check_move("fmovrdlz", on_negative, s, (int64_t)s.x < 0, 8);
    check_move("fmovrqgz", on_positive, s, (int64_t)s.x > 0, 16);
}

RUNNER(flcmps, "flcmps %fcc1, %f0, %f4")
RUNNER(flcmpd, "flcmpd %fcc1, %f0, %f4")

static void lexicographic_comparisons(void)
{
    static const Value singles[] = {{.s = -1}, {.s = -0.0F}, {.s = 0}, {.s = 2}, {.s = __builtin_nansf("")}};
    static const Value doubles[] = {{.d = -1}, {.d = -0.0}, {.d = 0}, {.d = 2}, {.d = __builtin_nans("")}};
    const Value *values = random_word() % 2 ? singles : doubles;
    unsigned first = random_word() % 5;
    unsigned second = random_word() % 5;
    uint64_t order = second == 4 ? 3 : first == 4 ? 2 : first < second;
    State state = random_state();
    State want = state;

    state.a = values[first];
    state.b = values[second];
    want.fsr = (want.fsr & ~(3ULL << fcc_shift(1))) | order << fcc_shift(1);
    (values == singles ? flcmps : flcmpd)(&state);
    check_state("flcmp", &state, &want);
}

RUNNER(nothing, "")
RUNNER(load_word, "ld [%o0 + 76], %fsr")
RUNNER(load_extended, "ldx [%o0 + 72], %efsr\n stx %fsr, [%o0 + 80]\n ldx [%o0 + 80], %o5")
RUNNER(siam_up, "siam 6\n fdivs %f0, %f4, %f12\n siam 3\n fdivs %f0, %f4, %f13")
RUNNER(not_fpops, "fdivs %f0, %f4, %f12\n ld [%o0], %f4\n fzeros %f0\n fsrc2s %f12, %f13")

static void control_registers(void)
{
    const uint64_t writable = 0x3fcf800fff;
    const uint64_t ftt = 7 << 14;
    const uint64_t first = random_word();
    const uint64_t second = random_word();
    State state = {.fsr = first, .gsr = second};

    nothing(&state);
    check("the fields of FSR", state.fsr, first & writable);
    check("the fields of GSR", state.gsr, second & 0xffffffff0e0000ff);

    state = (State){.fsr = first, .y = second};
    load_word(&state);
    check("ld %fsr keeps the upper half", state.fsr, (first >> 32 << 32 | (uint32_t)second) & writable);

    state = (State){.y = second};
    load_extended(&state);
    check("ldx %efsr writes ftt", state.z, second & (writable | ftt));
    check("stx %fsr clears ftt", state.fsr, second & writable);

    state = (State){.a.s = 1, .b.s = 3, .fsr = TO_ZERO << RD_SHIFT};
    siam_up(&state);
    check("siam chooses the rounding, and gives it back", state.d.words[0], 0x3eaaaaab3eaaaaaa);
    check("siam writes GSR", state.gsr, 3 << IRND_SHIFT);

    state = (State){.a.s = 1, .b.s = 0};
    not_fpops(&state);
    check("cexc outlives its operands", state.fsr, DZ << AEXC_SHIFT | DZ);
}

RUNNER(double_to_single, "movdtox %f0, %o5\n movwtos %o5, %f13\n fmovs %f13, %f12")
RUNNER(single_to_double, "movstouw %f0, %o5\n movxtod %o5, %f12")

static void moves_between_sizes(void)
{
    State state = random_state();

    double_to_single(&state);
    check("the low half of a double, by way of an integer", state.d.words[0], state.a.u32[1] * 0x100000001ULL);
    single_to_double(&state);
    check("a single's bits in a double, by way of an integer", state.d.words[0], state.a.u32[0]);
}

RUNNER(write_lower, "faddd %f32, %f34, %f30")
RUNNER(write_upper, "fitoq %f0, %f32")
RUNNER(enable, "wr %g0, 0, %fprs\n fzero %f62")

static uint64_t fprs_after(void (*run)(State *))
{
    State state = {0};

    run(&state);
    return state.fprs;
}

/* A kernel may set the dirty bits at any time, by restoring the registers, so only their presence is certain. */
static void dirty_bits(void)
{
    check("a write below %f32", fprs_after(write_lower) & (FEF | DL), FEF | DL);
    check("a write from %f32 up", fprs_after(write_upper) & (FEF | DU), FEF | DU);
    check("a use of the disabled FPU", fprs_after(enable) & (FEF | DU), FEF | DU);
}

/* faddq %f0, %f6, %f12, fmovq %f0, %f14 and ldq [%o0], %f14, which the assembler refuses. */
RUNNER(misaligned_source, ".word 0x99a00866")
RUNNER(misaligned_result, ".word 0x9da00060")
RUNNER(misaligned_load, ".word 0xdd120000")
RUNNER(power_down, "shutdown")

static sigjmp_buf escape;

static void leave(int number, siginfo_t *info, void *context)
{
    siglongjmp(escape, info->si_code);
}

static int signal_code_of(void (*run)(State *))
{
    int code = sigsetjmp(escape, 1);

    if (!code)
        run(&(State){0});
    return code;
}

int main(void)
{
    sigaction(SIGFPE, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, NULL);
    check("shutdown is privileged", signal_code_of(power_down), ILL_PRVOPC);
    for (int round = 0; round < ROUNDS && !failed; round++) {
        conditional_moves();
        lexicographic_comparisons();
        control_registers();
        moves_between_sizes();
        dirty_bits();
        check("a misaligned source", signal_code_of(misaligned_source), FPE_FLTUNK);
        check("a misaligned load", signal_code_of(misaligned_load), FPE_FLTUNK);
        check("a misaligned result", signal_code_of(misaligned_result), FPE_FLTUNK);
    }
    return failed;
}
