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

/* A component that holds the same piece of each of several registers. */
typedef struct {
    unsigned state;
    unsigned offset;        /* in a standard image */
    unsigned first, stride; /* of the pieces in X86Cpu */
    unsigned size;          /* of one piece */
    unsigned counts[2];     /* in 32-bit and in 64-bit mode; the image has room for the latter */
} Slice;

#define OF_VECTORS(number, byte) offsetof(X86Cpu, v[number].u8[byte]), sizeof(X86Vector)

static const Slice slices[] = {
    {X86_STATE_SSE, X87_FXSAVE_SIZE, OF_VECTORS(0, 0), 16, {8, 16}},
    {X86_STATE_AVX, X86_XSAVE_AVX, OF_VECTORS(0, 16), 16, {8, 16}},
    {X86_STATE_OPMASK, 1088, offsetof(X86Cpu, k), 64, 64, {1, 1}},
    {X86_STATE_ZMM_HI256, 1152, OF_VECTORS(0, 32), 32, {8, 16}},
    {X86_STATE_HI16_ZMM, 1664, OF_VECTORS(16, 0), 64, {0, 16}},
};

/* Unrolled, so that each piece is moved by a few instructions. */
#define FOR_EACH_SLICE(slice) \
    _Pragma("GCC unroll 8") for (const Slice *slice = slices; slice < slices + COUNT_OF(slices); slice++)

static unsigned piece_count(const X86Cpu *x86, const Slice *slice, uint64_t states)
{
    return states & slice->state ? slice->counts[x86_is_64(&x86->cpu)] : 0;
}

static uint8_t *piece_at(const X86Cpu *x86, const Slice *slice, size_t i)
{
    return (uint8_t *)x86 + slice->first + i * slice->stride;
}

/* `layout` is XCOMP_BV, which in the compact form lists the components that have room. */
static size_t offset_in(uint64_t layout, const Slice *slice)
{
    return layout && slice->state > X86_STATE_AVX ? x86_xsave_area_size(layout & (slice->state - 1), true)
                                                  : slice->offset;
}

uint32_t x86_xsave_area_size(uint64_t states, bool is_compact)
{
    uint32_t size = X86_XSAVE_AVX;

    FOR_EACH_SLICE (slice)
        if (states & slice->state & ~X86_STATE_SSE)
            size = (is_compact ? size : slice->offset) + slice->counts[1] * slice->size;
    return size;
}

/* Those of the components that differ from their initial state. */
ALWAYS_INLINE uint64_t in_use(const X86Cpu *x86, uint64_t states)
{
    typedef uint64_t Pair __attribute__((vector_size(16), aligned(8)));
    uint64_t used = states & X86_STATE_X87 && !x87_is_reset(x86) ? X86_STATE_X87 : 0;

    FOR_EACH_SLICE (slice) {
        Pair any = {0};

        for (unsigned i = piece_count(x86, slice, states); i--;)
            for (unsigned k = 0; k < slice->size / sizeof any; k++)
                any |= ((const Pair *)piece_at(x86, slice, i))[k];
        used |= any[0] | any[1] ? slice->state : 0;
    }
    return used;
}

void x86_note_vectors(X86Cpu *x86)
{
    x86->has_few_uppers = 0;
    x86->cpu.at.mode &= ~(uint64_t)X86_MODE_ZMM;
    x86->cpu.at.mode |= in_use(x86, X86_STATE_ZMM_HI256) ? X86_MODE_ZMM : 0;
}

static void save(const X86Cpu *x86, uint8_t *image, bool wide, uint64_t states, uint64_t layout, bool with_mxcsr)
{
    if (states & X86_STATE_X87)
        x87_fxsave(x86, image, wide);
    if (with_mxcsr)
        memcpy(image + MXCSR_OFFSET, (uint32_t[]){x86_mxcsr(x86), X86_MXCSR_DEFINED}, 2 * sizeof(uint32_t));
    FOR_EACH_SLICE (slice)
        for (size_t i = piece_count(x86, slice, states), start = offset_in(layout, slice); i--;)
            memcpy(image + start + i * slice->size, piece_at(x86, slice, i), slice->size);
}

static void load(X86Cpu *x86, const uint8_t *image, bool wide, uint64_t states, uint64_t layout)
{
    if (states & X86_STATE_X87)
        x87_fxrstor(x86, image, wide);
    FOR_EACH_SLICE (slice)
        for (size_t i = piece_count(x86, slice, states), start = offset_in(layout, slice); i--;)
            memcpy(piece_at(x86, slice, i), image + start + i * slice->size, slice->size);
    x86_note_vectors(x86);
}

static void initialise(X86Cpu *x86, uint64_t states)
{
    if (states & X86_STATE_X87)
        x87_reset(x86);
    FOR_EACH_SLICE (slice)
        for (unsigned i = piece_count(x86, slice, states); i--;)
            memset(piece_at(x86, slice, i), 0, slice->size);
    if (states & X86_STATE_ZMM_HI256)
        x86->cpu.at.mode &= ~(uint64_t)X86_MODE_ZMM;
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
    save(x86, image, wide, X86_STATE_X87 | X86_STATE_SSE, 0, true);
}

bool x86_fxrstor(X86Cpu *x86, const void *image, bool wide)
{
    if (!load_mxcsr(x86, image))
        return false;
    load(x86, image, wide, X86_STATE_X87 | X86_STATE_SSE, 0);
    return true;
}

/* In the standard form MXCSR goes with SSE and with AVX, used or not. In the compact form it is a part of SSE. */
void x86_xsave(const X86Cpu *x86, void *image, bool wide, uint64_t requested, X86XsaveForm form)
{
    Header header = header_of(image);
    bool is_compact = form == X86_XSAVE_COMPACT;
    uint64_t used = is_compact && x86_mxcsr(x86) != X86_MXCSR_INITIAL ? requested & X86_STATE_SSE : 0;

    requested &= x86_xcr0(x86->cpu.features);
    used |= in_use(x86, requested);
    save(x86, image, wide, form == X86_XSAVE_STANDARD ? requested : used, is_compact ? requested : 0,
         is_compact ? used & X86_STATE_SSE : requested & (X86_STATE_SSE | X86_STATE_AVX));
    header.xstate_bv = used | (is_compact ? 0 : header.xstate_bv & ~requested);
    header.xcomp_bv = requested | COMPACTED;
    memcpy((uint8_t *)image + X86_FXSAVE_SIZE, &header, (is_compact ? 2 : 1) * sizeof(uint64_t));
}

static size_t size_for(const X86Cpu *x86, uint64_t states, uint64_t layout)
{
    size_t size = X86_XSAVE_AVX;

    FOR_EACH_SLICE (slice) {
        size_t count = piece_count(x86, slice, states & ~X86_STATE_SSE);

        size = count ? offset_in(layout, slice) + count * slice->size : size;
    }
    return size;
}

size_t x86_xsave_size(const X86Cpu *x86, uint64_t requested, X86XsaveForm form)
{
    requested &= x86_xcr0(x86->cpu.features);
    return size_for(x86, form == X86_XSAVE_STANDARD ? requested : in_use(x86, requested),
                    form == X86_XSAVE_COMPACT ? requested : 0);
}

static bool is_valid(const X86Cpu *x86, const Header *header)
{
    uint64_t xcr0 = x86_xcr0(x86->cpu.features), reserved = 0;

    if (!(header->xcomp_bv & COMPACTED))
        return !(header->xstate_bv & ~xcr0) && !header->xcomp_bv && !header->reserved[0];
    for (size_t i = 0; i < COUNT_OF(header->reserved); i++)
        reserved |= header->reserved[i];
    return x86->cpu.features & X86_HAS(XSAVEC) && !reserved && !(header->xcomp_bv & ~(xcr0 | COMPACTED)) &&
           !(header->xstate_bv & ~(header->xcomp_bv & xcr0));
}

size_t x86_xrstor_size(const X86Cpu *x86, const void *image, uint64_t requested)
{
    Header header = header_of(image);

    return size_for(x86, is_valid(x86, &header) ? requested & header.xstate_bv : 0, header.xcomp_bv);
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
    load(x86, image, wide, loaded, header.xcomp_bv);
    initialise(x86, requested & ~loaded);
    return true;
}

void x86_reset_xstate(X86Cpu *x86)
{
    initialise(x86, UINT64_MAX);
    x86_set_mxcsr(x86, X86_MXCSR_INITIAL);
}
