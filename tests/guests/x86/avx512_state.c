// targets: x86_64 i386
// native: AuthenticAMD avx512f
// AVX-512's registers in XSAVE's images and in signal frames, and what clears them.
#include <cpuid.h>
#include <signal.h>
#include <ucontext.h>

#include "avx512.h"

enum { AVX = 2, OPMASK = 5, ZMM_HIGH = 6, ZMM_MORE = 7, COMPONENTS, ALL = 0xe7, AVX512 = 0xe0 };
enum { XMM_AT = 160, HEADER_AT = 512, FIRST_EXTENDED = 576, UNTOUCHED = 0xa5 };

#ifdef __x86_64__
enum { VECTORS = 32, FXSAVE_IN_FRAME = 0 };
#define NUMBERS "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
#else
enum { VECTORS = 8, FXSAVE_IN_FRAME = 112 };
#define NUMBERS "0,1,2,3,4,5,6,7"
#endif

typedef struct {
    uint8_t zmm[32][64];
    uint64_t k[8];
} Registers;

static Registers given, seen, in_handler;
static _Alignas(64) uint8_t image[4096];
static unsigned sizes[COMPONENTS], standard[COMPONENTS], compacted[COMPONENTS];

#define LOAD(at)                                                        \
    ".irp n," NUMBERS "\n vmovdqu64 64*\\n(" at "), %%zmm\\n\n .endr\n" \
    ".irp n,0,1,2,3,4,5,6,7\n kmovq 2048+8*\\n(" at "), %%k\\n\n .endr\n"
#define STORE(at)                                                         \
    "\n.irp n," NUMBERS "\n vmovdqu64 %%zmm\\n, 64*\\n(" at ")\n .endr\n" \
    ".irp n,0,1,2,3,4,5,6,7\n kmovq %%k\\n, 2048+8*\\n(" at ")\n .endr\n"
/* From `given` to `seen`. The compiler keeps nothing in vector registers here. */
#define RUN(text, states)                                                       \
    __asm__ volatile(LOAD("%0") text STORE("%1")                                \
                     :                                                          \
                     : "r"(&given), "r"(&seen), "r"(image), "a"(states), "d"(0) \
                     : "memory")

static void check_same(const char *what, const Registers *got, const Registers *want)
{
    for (size_t i = 0; i < sizeof *got; i++)
        require(what, i << 8 | ((const uint8_t *)got)[i], i << 8 | ((const uint8_t *)want)[i]);
}

static Registers unpack(const uint8_t *bytes, const unsigned *offsets)
{
    Registers registers = {0};

    for (size_t i = 0; i < (VECTORS < 16 ? VECTORS : 16); i++) {
        memcpy(registers.zmm[i], bytes + XMM_AT + 16 * i, 16);
        memcpy(registers.zmm[i] + 16, bytes + offsets[AVX] + 16 * i, 16);
        memcpy(registers.zmm[i] + 32, bytes + offsets[ZMM_HIGH] + 32 * i, 32);
    }
    memcpy(registers.zmm[16], bytes + offsets[ZMM_MORE], VECTORS > 16 ? sizes[ZMM_MORE] : 0);
    memcpy(registers.k, bytes + offsets[OPMASK], sizeof registers.k);
    return registers;
}

static void check_image(const char *what, const uint8_t *bytes, const unsigned *offsets)
{
    Registers registers = unpack(bytes, offsets);

    check_same(what, &registers, &given);
    check(what, bytes[HEADER_AT] & ~1, (VECTORS > 16 ? ALL : ALL & ~(1 << ZMM_MORE)) & ~1);
}

static void read_layout(void)
{
    unsigned a, b, c, d, enabled, end = FIRST_EXTENDED;

    for (int i = AVX; i < COMPONENTS; i++) {
        __cpuid_count(13, i, sizes[i], standard[i], c, d);
        compacted[i] = end;
        end += sizes[i];
        check("a component's size", sizes[i], (unsigned[]){[AVX] = 256, [OPMASK] = 64, 512, 1024}[i]);
    }
    __cpuid_count(13, 0, a, b, c, d);
    __asm__("xgetbv" : "=a"(enabled), "=d"(d) : "c"(0));
    check("the components", a & enabled & UINT8_MAX, ALL);
    /* A real processor may have more, and the compacted size also counts the kernel's own. */
    if (enabled != ALL)
        return;
    check("the image's size", b, standard[ZMM_MORE] + sizes[ZMM_MORE]);
    __cpuid_count(13, 1, a, b, c, d);
    if (!(a & bit_XSAVES))
        check("the compacted size", b, end);
}

/* `given`, with zeros from byte `from` of the first 16 vectors. */
static Registers cleared_from(size_t from)
{
    Registers registers = given;

    for (int i = 0; i < 16; i++)
        memset(registers.zmm[i] + from, 0, sizeof *registers.zmm - from);
    return registers;
}

static void images(void)
{
    Registers want = cleared_from(32);

    memset(image, 0, sizeof image);
    RUN("xsave (%2)\n vzeroall\n kxorq %%k7, %%k7, %%k7\n xrstor (%2)", ALL);
    check_image("xsave", image, standard);
    check_same("xrstor", &seen, &given);
    RUN("xsavec (%2)\n vzeroall\n xrstor (%2)", ALL);
    check_image("xsavec", image, compacted);
    check_same("xrstor of a compacted image", &seen, &given);

    image[HEADER_AT] = 0;
    RUN("xrstor (%2)", 1 << ZMM_HIGH);
    check_same("the initial state of one component", &seen, &want);

    memset(image + FIRST_EXTENDED, UNTOUCHED, sizeof image - FIRST_EXTENDED);
    RUN("xsavec (%2)", 1 << OPMASK);
    check("the masks alone", memcmp(image + FIRST_EXTENDED, given.k, sizeof given.k), 0);
    check("what follows them", image[FIRST_EXTENDED + sizeof given.k], UNTOUCHED);

    RUN("xsavec (%2)\n xrstor (%2)", ALL & ~AVX512);
    check_same("xrstor without AVX-512's components", &seen, &given);
}

static void clearing(void)
{
    Registers want = cleared_from(16);

    RUN("vzeroupper", 0);
    check_same("vzeroupper", &seen, &want);
    want = cleared_from(0);
    RUN("vzeroall", 0);
    check_same("vzeroall", &seen, &want);
    want = given;
    memset(want.zmm[2] + 32, 0, 32);
    memset(want.zmm[3] + 16, 0, 48);
    RUN("por %%xmm1, %%xmm1\n vpor %%ymm2, %%ymm2, %%ymm2\n vpord %%xmm3, %%xmm3, %%xmm3", 0);
    check_same("SSE, VEX and EVEX", &seen, &want);
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    __asm__ volatile(STORE("%0") : : "r"(&in_handler) : "memory");

    uint8_t *saved = (uint8_t *)((ucontext_t *)context)->uc_mcontext.fpregs + FXSAVE_IN_FRAME;

    (void)number, (void)info;
    check_image("a signal's frame", saved, standard);
    saved[standard[OPMASK] + 8] ^= 1;
    saved[standard[ZMM_HIGH] + 32] ^= 1;
    __asm__ volatile("kxnorq %k3, %k3, %k3\n vpternlogd $255, %zmm7, %zmm7, %zmm7");
}

static void signals(void)
{
    Registers want = given;

    want.k[1] ^= 1;
    want.zmm[1][32] ^= 1;
    RUN("int3", 0);
    check_same("a handler's registers", &in_handler, &(Registers){0});
    check_same("after a handler that changes its frame", &seen, &want);
}

int main(void)
{
    for (size_t i = 0; i < sizeof given; i++)
        ((uint8_t *)&given)[i] = i / 64 < VECTORS || i >= sizeof given.zmm ? i % 251 + 1 : 0;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    read_layout();
    for (int turn = 0; turn < 3; turn++) {
        images();
        clearing();
        signals();
    }
    return failed;
}
