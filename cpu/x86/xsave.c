#include "cpu/x86/xsave.h"

#include <string.h>

#include "cpu/x86/mxcsr.h"
#include "cpu/x86/x87.h"

enum { MXCSR_OFFSET = 24 }; /* its mask follows */

#define COMPACTED (1ULL << 63)

typedef struct {
    uint64_t xstate_bv, xcomp_bv;
    uint64_t reserved[6];
} Header;

/* A component that holds the same 16 bytes of each vector register. None that is here moves in the compact form. */
typedef struct {
    unsigned state;
    unsigned offset;     /* in the image */
    unsigned first_word; /* in a register */
} Slice;

enum { SLICE_SIZE = 16 };

static const Slice slices[] = {{X86_STATE_SSE, X87_FXSAVE_SIZE, 0}, {X86_STATE_AVX, X86_XSAVE_AVX, 2}};

#define FOR_EACH_SLICE(slice) \
    for (const Slice *slice = slices; slice < slices + sizeof slices / sizeof *slices; slice++)

static unsigned register_count(const X86Cpu *x86)
{
    return x86_is_64(&x86->cpu) ? 16 : 8;
}

static uint64_t in_use(const X86Cpu *x86)
{
    uint64_t states = x87_is_reset(x86) ? 0 : X86_STATE_X87;

    FOR_EACH_SLICE (slice)
        for (unsigned i = 0; i < register_count(x86); i++)
            states |= x86->v[i].u64[slice->first_word] | x86->v[i].u64[slice->first_word + 1] ? slice->state : 0;
    return states;
}

static void save(const X86Cpu *x86, uint8_t *image, bool wide, uint64_t states, bool with_mxcsr)
{
    if (states & X86_STATE_X87)
        x87_fxsave(x86, image, wide);
    if (with_mxcsr)
        memcpy(image + MXCSR_OFFSET, (uint32_t[]){x86_mxcsr(x86), X86_MXCSR_DEFINED}, 2 * sizeof(uint32_t));
    FOR_EACH_SLICE (slice)
        for (unsigned i = 0; states & slice->state && i < register_count(x86); i++)
            memcpy(image + slice->offset + i * SLICE_SIZE, &x86->v[i].u64[slice->first_word], SLICE_SIZE);
}

static void load(X86Cpu *x86, const uint8_t *image, bool wide, uint64_t states)
{
    if (states & X86_STATE_X87)
        x87_fxrstor(x86, image, wide);
    x86->has_few_uppers = 0;
    FOR_EACH_SLICE (slice)
        for (unsigned i = 0; states & slice->state && i < register_count(x86); i++)
            memcpy(&x86->v[i].u64[slice->first_word], image + slice->offset + i * SLICE_SIZE, SLICE_SIZE);
}

static void initialise(X86Cpu *x86, uint64_t states)
{
    if (states & X86_STATE_X87)
        x87_reset(x86);
    FOR_EACH_SLICE (slice)
        for (unsigned i = 0; states & slice->state && i < register_count(x86); i++)
            memset(&x86->v[i].u64[slice->first_word], 0, SLICE_SIZE);
}

static bool load_mxcsr(X86Cpu *x86, const uint8_t *image)
{
    uint32_t mxcsr;

    memcpy(&mxcsr, image + MXCSR_OFFSET, sizeof mxcsr);
    if (mxcsr & ~X86_MXCSR_DEFINED)
        return false;
    x86_set_mxcsr(x86, mxcsr);
    return true;
}

static Header header_of(const uint8_t *image)
{
    Header header;

    memcpy(&header, image + X86_FXSAVE_SIZE, sizeof header);
    return header;
}

void x86_fxsave(const X86Cpu *x86, void *image, bool wide)
{
    save(x86, image, wide, X86_STATE_X87 | X86_STATE_SSE, true);
}

bool x86_fxrstor(X86Cpu *x86, const void *image, bool wide)
{
    if (!load_mxcsr(x86, image))
        return false;
    load(x86, image, wide, X86_STATE_X87 | X86_STATE_SSE);
    return true;
}

/* In the standard form MXCSR goes with SSE and with AVX, used or not. In the compact form it is a part of SSE. */
void x86_xsave(const X86Cpu *x86, void *image, bool wide, uint64_t requested, X86XsaveForm form)
{
    Header header = header_of(image);
    bool is_compact = form == X86_XSAVE_COMPACT;
    uint64_t used = in_use(x86) | (is_compact && x86_mxcsr(x86) != X86_MXCSR_INITIAL ? X86_STATE_SSE : 0);

    requested &= x86_xcr0(x86->cpu.features);
    used &= requested;
    save(x86, image, wide, form == X86_XSAVE_STANDARD ? requested : used,
         is_compact ? used & X86_STATE_SSE : requested & (X86_STATE_SSE | X86_STATE_AVX));
    header.xstate_bv = used | (is_compact ? 0 : header.xstate_bv & ~requested);
    header.xcomp_bv = requested | COMPACTED;
    memcpy((uint8_t *)image + X86_FXSAVE_SIZE, &header, (is_compact ? 2 : 1) * sizeof(uint64_t));
}

static size_t size_for(const X86Cpu *x86, uint64_t states)
{
    bool has_avx = states & x86_xcr0(x86->cpu.features) & X86_STATE_AVX;

    return X86_XSAVE_AVX + (has_avx ? register_count(x86) * SLICE_SIZE : 0);
}

size_t x86_xsave_size(const X86Cpu *x86, uint64_t requested, X86XsaveForm form)
{
    return size_for(x86, form == X86_XSAVE_STANDARD ? requested : requested & in_use(x86));
}

static bool is_valid(const X86Cpu *x86, const Header *header)
{
    uint64_t xcr0 = x86_xcr0(x86->cpu.features), reserved = 0;

    if (!(header->xcomp_bv & COMPACTED))
        return !(header->xstate_bv & ~xcr0) && !header->xcomp_bv && !header->reserved[0];
    for (size_t i = 0; i < sizeof header->reserved / sizeof *header->reserved; i++)
        reserved |= header->reserved[i];
    return x86->cpu.features & X86_HAS(XSAVEC) && !reserved && !(header->xcomp_bv & ~(xcr0 | COMPACTED)) &&
           !(header->xstate_bv & ~(header->xcomp_bv & xcr0));
}

size_t x86_xrstor_size(const X86Cpu *x86, const void *image, uint64_t requested)
{
    Header header = header_of(image);

    return size_for(x86, is_valid(x86, &header) ? requested & header.xstate_bv : 0);
}

bool x86_xrstor(X86Cpu *x86, const void *image, bool wide, uint64_t requested)
{
    Header header = header_of(image);

    requested &= x86_xcr0(x86->cpu.features);

    uint64_t loaded = requested & header.xstate_bv;
    bool has_mxcsr = header.xcomp_bv ? loaded & X86_STATE_SSE : requested & (X86_STATE_SSE | X86_STATE_AVX);
    if (!is_valid(x86, &header) || (has_mxcsr && !load_mxcsr(x86, image)))
        return false;
    if (!has_mxcsr && requested & X86_STATE_SSE)
        x86_set_mxcsr(x86, X86_MXCSR_INITIAL);
    load(x86, image, wide, loaded);
    initialise(x86, requested & ~loaded);
    return true;
}

void x86_reset_xstate(X86Cpu *x86)
{
    initialise(x86, UINT64_MAX);
    x86_set_mxcsr(x86, X86_MXCSR_INITIAL);
}
