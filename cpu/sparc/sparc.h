/* A SPARC processor at user level. */
#pragma once

#include "cpu/cpu.h"
#include "cpu/ir/flags.h"
#include "decode/sparc/sparc.h"

/* V8, V9 with 32-bit addresses, and V9. */
extern const Guest sparc_guest, sparc32plus_guest, sparc64_guest;

typedef enum {
    SPARC_TRAP_ILLEGAL = TRAP_GUEST, /* value: the instruction */
    SPARC_TRAP_PRIVILEGED_OPCODE,    /* value: the instruction */
    SPARC_TRAP_PRIVILEGED_ACTION,    /* value: the address space */
    SPARC_TRAP_DATA_ACCESS,          /* the address space does not allow the access; value: the address */
    SPARC_TRAP_DIVISION_BY_ZERO,
    SPARC_TRAP_TAG_OVERFLOW,
    SPARC_TRAP_FP_EXCEPTION,  /* FSR.ftt and FSR.cexc say which */
    SPARC_TRAP_WINDOW_ACCESS, /* a spill or fill met a misaligned stack; value: the stack pointer */
    SPARC_TRAP_SOFTWARE,      /* value: the trap number */
} SparcTrap;

enum {
    SPARC_G1 = 1,
    SPARC_G7 = 7,
    SPARC_O0 = 8,
    SPARC_SP = 14,
    SPARC_O7,
    SPARC_L0,
    SPARC_I0 = 24,
    SPARC_FP = 30,
    SPARC_I7
};
enum { SPARC_WINDOWS = 8, SPARC_STACK_BIAS = 2047 };
enum { SPARC_FPRS_DL = 1 << 0, SPARC_FPRS_DU = 1 << 1, SPARC_FPRS_FEF = 1 << 2 };

/* V8's PSR and V9's TSTATE. At user level they only show in signal frames and to debuggers. */
enum { PSR_PIL_SHIFT = 8, PSR_ICC_SHIFT = 20 };
enum { PSR_CWP = 0x1f, PSR_ET = 1 << 5, PSR_PS = 1 << 6, PSR_S = 1 << 7, PSR_PIL = 15 << 8, PSR_EF = 1 << 12 };
enum { TSTATE_IE = 1 << 9, TSTATE_PEF = 1 << 12 };
#define PSR_V8PLUS 0xff000000U /* the implementation that Linux makes up */

/* Location.mode */
enum {
    SPARC_MODE_ASI = 0xff, /* a copy of %asi, while SPARC_MODE_ASI_KNOWN is set */
    SPARC_MODE_ASI_KNOWN = 1 << 8,
    SPARC_MODE_SOFT_FLOAT = 1 << 9, /* FSR.TEM or GSR.IM is set, so each FPop runs in C */
    SPARC_MODE_FPU_ON = 1 << 10,    /* LEON's PSR.EF; leon.h has the bits above */
};

/* The ring of windows is stored unrolled in a longer array: see windows.c. */
enum { SPARC_RING_WORDS = 16 * SPARC_WINDOWS, SPARC_FILE_WORDS = 8 * SPARC_RING_WORDS };

typedef union {
    uint32_t singles[3];
    uint64_t doubles[3];
} SparcOperands;

/* The most used fields come first, where the host reaches them with short offsets. A V8 processor ignores the upper
 * half of each integer register. */
typedef struct {
    Cpu cpu;
    uint64_t g[8];
    FlagRecipe cc;
    uint64_t save_limit, restore_limit; /* the values of Cpu.bank at which save and restore need help */
    uint64_t y, fprs, asi, gsr;
    uint64_t fcc[4];
    uint64_t tem;       /* FSR.TEM in its place; Cpu.float_env holds RD and aexc */
    uint64_t last_fpop; /* FSR.ftt, and FSR.cexc or how to work it out: see fpu.h */
    SparcOperands last_operands;
    uint64_t f[32];      /* f[n] is %f(2n) as a double, so the even single is its upper half */
    uint64_t ring_turns; /* how far the ring has turned, from which CWP follows */
    _Alignas(32) uint64_t file[SPARC_FILE_WORDS];
} SparcCpu;

/* A register of the current window. %g0 must be left 0. */
static inline uint64_t *sparc_register(const SparcCpu *sparc, unsigned number)
{
    return number < SPARC_O0 ? (uint64_t *)&sparc->g[number] : &cpu_bank(&sparc->cpu)[number - SPARC_O0];
}

/* An address, cut to the width that the processor uses. */
static inline uint64_t sparc_wrap(const Cpu *cpu, uint64_t address)
{
    return cpu->guest->address_bits == 32 ? (uint32_t)address : address;
}

static inline unsigned sparc_stack_bias(const Cpu *cpu)
{
    return cpu->guest->address_bits == 64 ? SPARC_STACK_BIAS : 0;
}

/* Fails if the word cannot be read. */
bool sparc_read_insn(const Cpu *cpu, uint64_t pc, SparcInsn *insn);

uint64_t sparc_npc(const SparcCpu *sparc);
void sparc_set_pc(SparcCpu *sparc, uint64_t pc, uint64_t npc);
/* xcc in bits 7 to 4 and icc in bits 3 to 0, each as NZVC. */
unsigned sparc_ccr(const SparcCpu *sparc);
void sparc_set_ccr(SparcCpu *sparc, unsigned ccr);
void sparc_set_asi(SparcCpu *sparc, unsigned asi);
void sparc_set_gsr(SparcCpu *sparc, uint64_t gsr);
uint64_t sparc_fsr(const SparcCpu *sparc);
/* Writes the fields that `ldx %fsr` does, and clears ftt, as a kernel's `stx %fsr` will have done before. */
void sparc_set_fsr(SparcCpu *sparc, uint64_t fsr);
unsigned sparc_cwp(const SparcCpu *sparc);

/* What a kernel does with the windows, for use outside machine_run. On failure Cpu.trap says why.
 * Flushing stores every live window, the current one too, at its stack pointer; the current one alone stays live.
 * Reloading reads the current locals and ins from there, as a return from the kernel does after a flush. */
bool sparc_flush_windows(SparcCpu *sparc);
bool sparc_reload_window(SparcCpu *sparc);

/* After a flush has failed, a kernel keeps the live windows elsewhere until the stack has been mended. */
typedef struct {
    uint64_t sp, registers[16]; /* the locals and ins */
} SparcWindow;

enum { SPARC_LIVE_WINDOWS = SPARC_WINDOWS - 1 };

/* Copies them, oldest first and the current one last, and returns their number. */
unsigned sparc_copy_windows(const SparcCpu *sparc, SparcWindow windows[SPARC_LIVE_WINDOWS]);
/* Leaves only the current one live. */
void sparc_drop_windows(SparcCpu *sparc);
bool sparc_store_window(SparcCpu *sparc, SparcWindow *window);
