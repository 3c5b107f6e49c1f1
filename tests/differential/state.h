/* All that a test can see of a processor, in one form for the host and the guest, and how it reaches the sandbox. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tests/differential/layout.h"

typedef struct {
    uint64_t significand, sign_exponent;
} X87Register;

/* XSAVE's standard image of the x87, SSE and AVX. */
typedef struct {
    uint16_t fcw, fsw, tags, fop;
    uint64_t fip, fdp;
    uint32_t mxcsr, mxcsr_mask;
    X87Register st[8];
    uint8_t xmm[16][16];
    uint8_t spare[96];
    uint64_t present, compacted, reserved[6];
    uint8_t ymm_high[16][16];
} Image;

enum { HAS_X87 = 1, HAS_SSE = 2, HAS_AVX = 4, HAS_ALL = 7, HAS_AVX512 = 0xe0 };
enum { FSW_C0 = 1 << 8, FSW_C1 = 1 << 9, FSW_C2 = 1 << 10, FSW_C3 = 1 << 14, FSW_ES = 1 << 7, FSW_BUSY = 1 << 15 };
enum { FSW_TOP_SHIFT = 11, EXCEPTIONS = 0x3f, MXCSR_MASKS_SHIFT = 7 };

/* The processor's exception vectors. */
typedef enum {
    FAULT_DE = 0,
    FAULT_DB = 1,
    FAULT_BP = 3,
    FAULT_OF = 4,
    FAULT_BR = 5,
    FAULT_UD = 6,
    FAULT_NP = 11,
    FAULT_SS = 12,
    FAULT_GP = 13,
    FAULT_PF = 14,
    FAULT_MF = 16,
    FAULT_AC = 17,
    FAULT_XM = 19,
    FAULT_NONE = 32,
    FAULT_OTHER,
} Fault;

typedef struct {
    _Alignas(64) Image image;
    uint64_t r[16], rip, flags, fs_base, gs_base;
    uint16_t selectors[6];
    uint32_t fault;
    uint64_t fault_address; /* of a page fault */
    uint64_t unused;
} State;

_Static_assert(offsetof(State, r) == STATE_R && offsetof(State, rip) == STATE_RIP &&
                   offsetof(State, flags) == STATE_FLAGS && offsetof(State, fs_base) == STATE_FS_BASE &&
                   offsetof(State, gs_base) == STATE_GS_BASE && offsetof(State, selectors) == STATE_SELECTORS,
               "layout.h describes State");

/* What AVX-512 adds. Only a program that is wide sets and compares it. */
typedef struct {
    uint64_t k[8];
    uint8_t zmm_high[16][32], zmm_more[16][64];
} Wide;

_Static_assert(offsetof(Wide, zmm_high) == WIDE_HIGH && offsetof(Wide, zmm_more) == WIDE_MORE, "and Wide");

enum { WINDOW_CAPACITY = 2048, BATCH_CAPACITY = 128 };

/* The part of the writable pages that is set before each run and read after it. */
typedef struct {
    uint64_t start, size;
} Window;

typedef struct {
    State state;
    uint8_t window[WINDOW_CAPACITY];
    Wide wide;
} Sample;

static inline void sample_get_vector(const Sample *sample, unsigned number, uint8_t bytes[64])
{
    if (number >= 16) {
        __builtin_memcpy(bytes, sample->wide.zmm_more[number - 16], 64);
        return;
    }
    __builtin_memcpy(bytes, sample->state.image.xmm[number], 16);
    __builtin_memcpy(bytes + 16, sample->state.image.ymm_high[number], 16);
    __builtin_memcpy(bytes + 32, sample->wide.zmm_high[number], 32);
}

static inline void sample_set_vector(Sample *sample, unsigned number, const uint8_t bytes[64])
{
    if (number >= 16) {
        __builtin_memcpy(sample->wide.zmm_more[number - 16], bytes, 64);
        return;
    }
    __builtin_memcpy(sample->state.image.xmm[number], bytes, 16);
    __builtin_memcpy(sample->state.image.ymm_high[number], bytes + 16, 16);
    __builtin_memcpy(sample->wide.zmm_high[number], bytes + 32, 32);
}

/* The file that the tester and the sandbox share. */
typedef struct {
    uint8_t code[CODE_SIZE];
    uint8_t data[DATA_SIZE];
    uint32_t count, bits;
    bool uses_x87, is_wide;
    Window window;
    Sample before[BATCH_CAPACITY], after[BATCH_CAPACITY];
} Shared;

/* The sandbox's descriptors: a socket that carries a byte each way for each batch, and the file. */
enum { SANDBOX_SOCKET = 0, SANDBOX_FILE = 1 };

/* Gives one value to the bits that mean nothing, so that states compare as bytes. */
static inline void state_normalise(State *state, unsigned bits)
{
    enum { FLAGS_RF = 1 << 16 };
    Image *image = &state->image;

    image->mxcsr_mask = 0;
    image->present = HAS_ALL;
    state->flags &= ~(uint64_t)FLAGS_RF;
    if (bits == 64)
        return;
    for (int i = 0; i < 16; i++)
        state->r[i] = i < 8 ? (uint32_t)state->r[i] : 0;
}
