// targets: x86_64 i386
// What the XSAVE family writes, restores and refuses.
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

enum { X87 = 1, SSE = 2, AVX = 4, ALL = 7, PAGE = 4096, INITIAL = 0x1f80, UNTOUCHED = 0xa5 };

#define COMPACTED (1ULL << 63)

typedef struct {
    uint16_t fcw, x87[11];
    uint32_t mxcsr, mxcsr_mask;
    uint8_t st[8][16];
    uint64_t xmm[16][2];
    uint8_t reserved[48], software[48];
    uint64_t xstate_bv, xcomp_bv, header[6];
    uint64_t upper[16][2];
} __attribute__((aligned(64))) Image;

static Image source, initial = {.mxcsr = INITIAL}, seen;

/* Loads `source`, runs the instruction, saves all in `seen`, and leaves the initial state. */
#define RUN(instruction, image, states)                                                                          \
    __asm__ volatile("xor %%edx, %%edx\n mov $7, %%eax\n xrstor %[from]\n mov %[mask], %%eax\n" instruction      \
                     " (%[at])\n mov $7, %%eax\n xsave %[to]\n xrstor %[clean]"                                  \
                     : [to] "+m"(seen)                                                                           \
                     : [from] "m"(source), [clean] "m"(initial), [at] "r"(image), [mask] "r"((uint32_t)(states)) \
                     : "eax", "edx", "memory")

static sigjmp_buf escape;

static void on_fault(int number)
{
    siglongjmp(escape, number);
}

static int restore_faults(const void *image, uint32_t states)
{
    if (sigsetjmp(escape, 1))
        return 1;
    RUN("xrstor", image, states);
    return 0;
}

static void check_saves(void)
{
    Image image;

    memset(&image, UNTOUCHED, sizeof image);
    RUN("fxsave", &image, 0);
    check("fxsave's FCW", image.fcw, source.fcw);
    check("fxsave's MXCSR", image.mxcsr, source.mxcsr);
    check("fxsave's xmm7", image.xmm[7][1], source.xmm[7][1]);
    check("fxsave leaves software's bytes", image.software[47], UNTOUCHED);

    memset(&image, UNTOUCHED, sizeof image);
    RUN("xsave", &image, AVX);
    check("xsave of AVX leaves the x87", (uint8_t)image.fcw, UNTOUCHED);
    check("xsave of AVX leaves SSE", (uint8_t)image.xmm[7][1], UNTOUCHED);
    check("xsave of AVX writes MXCSR", image.mxcsr, source.mxcsr);
    check("xsave's ymm7", image.upper[7][1], source.upper[7][1]);
    check("xsave keeps other bits of XSTATE_BV", image.xstate_bv, 0xa5a5a5a5a5a5a5a5);

    memset(&image, UNTOUCHED, sizeof image);
    RUN("xsavec", &image, SSE | AVX);
    check("xsavec's XSTATE_BV", image.xstate_bv, SSE | AVX);
    check("xsavec's XCOMP_BV", image.xcomp_bv, COMPACTED | SSE | AVX);
    check("xsavec's ymm7", image.upper[7][1], source.upper[7][1]);
}

static void check_restores(void)
{
    Image image = {.mxcsr = 0x3f80};

    RUN("xrstor", &image, AVX);
    check("an absent component is cleared", seen.upper[7][1], 0);
    check("one that is not requested stays", seen.xmm[7][1], source.xmm[7][1]);
    check("the standard form loads MXCSR", seen.mxcsr, 0x3f80);

    image.xcomp_bv = COMPACTED | SSE;
    RUN("xrstor", &image, X87 | SSE);
    check("the compact form resets MXCSR with SSE", seen.mxcsr, INITIAL);
    check("the x87 is reset", seen.fcw, 0x037f);
    check("AVX stays", seen.upper[7][1], source.upper[7][1]);
}

static void check_refusals(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Image *cut = (Image *)(pages + PAGE - offsetof(Image, upper));

    check("a misaligned image", restore_faults(pages + 32, 0), 1);
    check("a reserved bit of MXCSR", restore_faults(&(Image){.mxcsr = 1 << 20}, SSE), 1);
    check("the same, not requested", restore_faults(&(Image){.mxcsr = 1 << 20}, X87), 0);
    check("an unknown component", restore_faults(&(Image){.xstate_bv = 1ULL << 40}, 0), 1);
    check("XCOMP_BV in the standard form", restore_faults(&(Image){.xcomp_bv = 1}, 0), 1);
    check("a component without room", restore_faults(&(Image){.xstate_bv = 1, .xcomp_bv = COMPACTED}, 0), 1);
    check("a dirty compact header", restore_faults(&(Image){.xcomp_bv = COMPACTED, .header[5] = 1}, 0), 1);

    mprotect(pages + PAGE, PAGE, PROT_NONE);
    cut->mxcsr = INITIAL;
    cut->xstate_bv = AVX;
    check("an unreadable component", restore_faults(cut, ALL), 1);
    check("the same, not requested", restore_faults(cut, SSE), 0);
}

int main(void)
{
    source = (Image){.fcw = 0x027f, .mxcsr = 0xdfe1, .xmm[7] = {1, 2}, .upper[7] = {3, 4}, .xstate_bv = ALL};
    signal(SIGSEGV, on_fault);
    check_saves();
    check_restores();
    check_refusals();
    return failed;
}
