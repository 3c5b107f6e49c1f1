/* The images in which FXSAVE and XSAVE keep the x87 and vector state. An image needs no alignment here. What
 * changes the state keeps Cpu.at.mode right. */
#pragma once

#include "cpu/x86/x86.h"

/* The state components, as in XCR0. */
enum {
    X86_STATE_X87 = 1 << 0,
    X86_STATE_SSE = 1 << 1,
    X86_STATE_AVX = 1 << 2,
    X86_STATE_OPMASK = 1 << 5,
    X86_STATE_ZMM_HI256 = 1 << 6,
    X86_STATE_HI16_ZMM = 1 << 7,
    X86_STATE_AVX512 = X86_STATE_OPMASK | X86_STATE_ZMM_HI256 | X86_STATE_HI16_ZMM,
};

enum {
    X86_FXSAVE_SOFTWARE = 464, /* from here to the end of the FXSAVE image, nothing is read or written */
    X86_FXSAVE_SIZE = 512,     /* the XSAVE header follows, and starts with XSTATE_BV and XCOMP_BV */
    X86_XSAVE_AVX = 576,
    X86_XSAVE_SIZE = 2688, /* with every component */
};

typedef enum {
    X86_XSAVE_STANDARD,
    X86_XSAVE_OPTIMISED, /* leaves out the components that are in their initial state */
    X86_XSAVE_COMPACT,   /* the same, and writes XCOMP_BV */
} X86XsaveForm;

/* The size of an image that has room for these components. */
uint32_t x86_xsave_area_size(uint64_t states, bool is_compact);

/* `wide` is REX.W: the x87's last pointers have 64 bits and no selectors. */
void x86_fxsave(const X86Cpu *x86, void *image, bool wide);
/* Of the header this writes XSTATE_BV, and in the standard form only the requested bits of it. A component counts as in
 * use if it differs from its initial state. `requested` is cut to XCR0. */
void x86_xsave(const X86Cpu *x86, void *image, bool wide, uint64_t requested, X86XsaveForm form);
/* How far into the image that would write. */
size_t x86_xsave_size(const X86Cpu *x86, uint64_t requested, X86XsaveForm form);

/* Each of these fails, and changes nothing, where the instruction would raise #GP. */
bool x86_fxrstor(X86Cpu *x86, const void *image, bool wide);
bool x86_xrstor(X86Cpu *x86, const void *image, bool wide, uint64_t requested);
/* How many bytes x86_xrstor reads, given the first X86_XSAVE_AVX of them. */
size_t x86_xrstor_size(const X86Cpu *x86, const void *image, uint64_t requested);

/* Puts every component, and MXCSR, in its initial state. */
void x86_reset_xstate(X86Cpu *x86);
