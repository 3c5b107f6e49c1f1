/* An x86 processor at user level, in 32-bit or 64-bit mode. */
#pragma once

#include "cpu/cpu.h"
#include "cpu/ir/extended.h"
#include "cpu/ir/flags.h"
#include "decode/basics.h"
#include "decode/x86/memo.h"

extern const Guest i386_guest, x86_64_guest;

/* A misaligned vector operand is a TRAP_ALIGNMENT and a non-canonical address a TRAP_ACCESS; the hardware calls both
 * #GP. After the traps whose value is "next", the hardware stands at that address, and the caller moves there. */
typedef enum {
    X86_TRAP_DIVIDE = TRAP_GUEST, /* #DE */
    X86_TRAP_STEP,                /* #DB, because TF was set for the instruction before; value: next, which is the pc */
    X86_TRAP_DEBUG,               /* #DB, by int1; value: next */
    X86_TRAP_BREAKPOINT,          /* #BP; value: next */
    X86_TRAP_OVERFLOW,            /* #OF; value: next */
    X86_TRAP_BOUND,               /* #BR */
    X86_TRAP_UNDEFINED,           /* #UD */
    X86_TRAP_NOT_PRESENT,         /* #NP; value: the error code */
    X86_TRAP_STACK,               /* #SS; value: the error code */
    X86_TRAP_PROTECTION,          /* #GP; value: the error code */
    X86_TRAP_X87,                 /* #MF */
    X86_TRAP_SIMD,                /* #XM */
    X86_TRAP_SYSCALL,             /* syscall, which has yet to write rcx and r11; value: next */
    X86_TRAP_INT80,               /* value: next */
} X86Trap;

enum {
#define FEATURE(id, name, leaf, subleaf, reg, bit) X86_FEATURE_##id,
#include "cpu/x86/features.def"
#undef FEATURE
    X86_FEATURE_COUNT
};

/* A bit of Cpu.features, as in X86_HAS(AVX). */
#define X86_HAS(id) (1ULL << X86_FEATURE_##id)

enum { X86_RAX, X86_RCX, X86_RDX, X86_RBX, X86_RSP, X86_RBP, X86_RSI, X86_RDI };
enum { X86_R8 = 8, X86_R9, X86_R10, X86_R11, X86_R12, X86_R13, X86_R14, X86_R15 };
typedef enum { X86_ES, X86_CS, X86_SS, X86_DS, X86_FS, X86_GS, X86_SEGMENTS } X86SegmentName;

enum {
    X86_CF = 1 << 0,
    X86_PF = 1 << 2,
    X86_AF = 1 << 4,
    X86_ZF = 1 << 6,
    X86_SF = 1 << 7,
    X86_TF = 1 << 8,
    X86_IF = 1 << 9,
    X86_DF = 1 << 10,
    X86_OF = 1 << 11,
    X86_NT = 1 << 14,
    X86_AC = 1 << 18,
    X86_ID = 1 << 21,
    X86_STATUS_FLAGS = X86_CF | X86_PF | X86_AF | X86_ZF | X86_SF | X86_OF,
    X86_STORED_FLAGS = X86_NT | X86_AC | X86_ID, /* these can be written and read, and do nothing */
    X86_FIXED_FLAGS = 1 << 1 | X86_IF,
};

/* Location.mode */
enum {
    /* Before a repeated string instruction, one of these says whether its count is zero. Before vzeroupper, it says
     * whether X86Cpu.has_few_uppers is set. */
    X86_MODE_REPEATING = 1 << 0,
    X86_MODE_EXHAUSTED = 1 << 1,
    X86_MODE_SEGMENTED = 1 << 2, /* in 32-bit mode, ds, es or ss is not the flat data segment */
    /* One of the first 16 vector registers may have something above its ymm. Otherwise VEX has nothing to clear there.
     */
    X86_MODE_ZMM = 1 << 3,
    X86_MODE_MMX = 1 << 10,      /* the last instruction to use the x87's registers was an MMX one */
    X86_MODE_X87_CARE = 1 << 11, /* an x87 exception is unmasked */
    X86_MODE_X87 = X86_MODE_MMX | X86_MODE_X87_CARE,
    X86_MODE_SSE_CARE = 1 << 12, /* an SSE exception is unmasked */
    X86_MODE_DF = 1 << 13,
    X86_MODE_TF = 1 << 14,
    X86_MODE_STEPPED = 1 << 15,                                                    /* X86_TRAP_STEP is due */
    X86_MODE_PASSING = X86_MODE_REPEATING | X86_MODE_EXHAUSTED | X86_MODE_STEPPED, /* x86_set_eflags clears these */
};

/* The descriptor table is Linux's: flat segments, and three entries that each thread may fill. */
enum { X86_CODE32_SELECTOR = 0x23, X86_DATA_SELECTOR = 0x2b, X86_CODE64_SELECTOR = 0x33 };
enum { X86_SELECTOR_LEVEL = 3 }; /* the privilege bits, all of which user code has set */
enum { X86_TLS_FIRST = 12, X86_TLS_ENTRIES = 3 };

typedef struct {
    uint64_t selector, base;
} X86Segment;

typedef union {
    uint8_t u8[64];
    uint16_t u16[32];
    uint32_t u32[16];
    uint64_t u64[8];
} X86Vector;

enum { X86_FEW_VECTORS = 4, X86_VEX_VECTORS = 16 };

/* The most used fields come first, where the host reaches them with short offsets. In 32-bit mode the upper half of
 * each general register is zero. */
typedef struct {
    Cpu cpu;
    FlagRecipe flags;
    uint64_t r[16];
    X86Segment segments[X86_SEGMENTS];
    uint64_t stored_flags;    /* X86_STORED_FLAGS */
    uint64_t undefined_flags; /* kept only while the code is being checked */

    /* The x87: see x87.h. An MMX register is the significand of a physical one. */
    uint64_t x87_instruction, x87_operand;
    uint64_t x87_filled; /* a bit for each depth that is not empty; kept only while the code is being checked */
    ExtendedUnit x87;

    /* SSE and AVX. Cpu.float_env holds MXCSR's flags, rounding, FTZ and DAZ. */
    uint64_t simd_unmasked; /* the complement of its masks, in their places */
    /* 1 only if no register from X86_FEW_VECTORS up has anything above its xmm. Whatever may put something there clears
     * this, and vzeroupper, which ends most of the C library's string functions, then has less to do. */
    uint64_t has_few_uppers;
    _Alignas(CPU_ALIGNMENT) X86Vector v[32];
    uint64_t k[8];

    uint64_t tls[X86_TLS_ENTRIES]; /* descriptors, in the processor's format; 0 is an empty one */
} X86Cpu;

static inline bool x86_is_64(const Cpu *cpu)
{
    return cpu->guest->address_bits == 64;
}

/* An address, cut to the width that the processor uses. */
static inline uint64_t x86_wrap(const Cpu *cpu, uint64_t address)
{
    return x86_is_64(cpu) ? address : (uint32_t)address;
}

static inline bool x86_is_canonical(uint64_t address)
{
    return sign_extend(address, 48) == address;
}

uint32_t x86_eflags(const X86Cpu *x86);
/* Writes the flags that popf can. */
void x86_set_eflags(X86Cpu *x86, uint32_t eflags);
/* Loads a selector and its base, as `mov` does. Returns 0, or the X86Trap that refuses it, and then changes nothing. */
uint32_t x86_load_segment(X86Cpu *x86, X86SegmentName name, uint16_t selector);
/* Fills eax, ecx, edx and ebx, in the order of their numbers. */
void x86_cpuid(const Cpu *cpu, uint32_t leaf, uint32_t subleaf, uint32_t result[4]);
/* Call this after changing vector registers from C. It keeps X86_MODE_ZMM and X86Cpu.has_few_uppers right. */
void x86_note_vectors(X86Cpu *x86);
/* The state components that XSAVE manages. */
uint64_t x86_xcr0(uint64_t features);

typedef struct {
    bool writes;
    uint32_t refusal; /* the X86Trap of an access that is not canonical, or 0 for a page fault */
} X86Access;

/* What the hardware would say of a TRAP_FETCH, TRAP_ACCESS or TRAP_BUS. */
X86Access x86_faulting_access(const X86Cpu *x86);

/* Decodes as this processor does. */
X86DecodeResult x86_decode_for(const Cpu *cpu, const uint8_t *bytes, size_t size, X86Decoded *decoded);
/* Fails if the bytes cannot be read, or are no instruction. */
bool x86_read_insn(const Cpu *cpu, uint64_t pc, X86Decoded *decoded);
/* Whether any form of the mnemonic runs. */
bool x86_is_implemented(ZydisMnemonic mnemonic);
/* The features that an instruction needs. One that no model has needs X86_UNSUPPORTED. */
#define X86_UNSUPPORTED (1ULL << 63)
uint64_t x86_needed_features(const ZydisDecodedInstruction *in);
