/* The floating-point unit: the fields of FSR and GSR, and what an FPop is to both the lifter and the C that runs one.
 */
#pragma once

#include "cpu/ir/ir.h"
#include "cpu/sparc/sparc.h"

/* cexc, aexc and TEM each hold the FLOAT_IEEE_FLAGS, and RD holds a FloatRounding. */
enum { FSR_AEXC_SHIFT = 5, FSR_FTT_SHIFT = 14, FSR_TEM_SHIFT = 23, FSR_RD_SHIFT = 30 };
enum {
    FSR_CEXC = FLOAT_IEEE_FLAGS,
    FSR_FTT = 7 << FSR_FTT_SHIFT,
    FSR_TEM = FLOAT_IEEE_FLAGS << FSR_TEM_SHIFT,
    FTT_IEEE_754_EXCEPTION = 1 << FSR_FTT_SHIFT,
    FTT_INVALID_FP_REGISTER = 6 << FSR_FTT_SHIFT,
};

static inline unsigned fsr_fcc_shift(unsigned number)
{
    return number ? 30 + 2 * number : 10;
}

/* FSR.ver, in its place. LEON's is the one that QEMU gives. */
static inline uint64_t fsr_version(uint64_t features)
{
    return features & SPARC_LEON ? 4 << 17 : 0;
}

enum { GSR_SCALE_SHIFT = 3, GSR_IRND_SHIFT = 25, GSR_MASK_SHIFT = 32 };
enum { GSR_ALIGN = 7, GSR_SCALE = 31 << GSR_SCALE_SHIFT, GSR_IRND = 3 << GSR_IRND_SHIFT, GSR_IM = 1 << 27 };
#define GSR_MASK (UINT64_MAX << GSR_MASK_SHIFT)

/* The bits of GSR that a processor has. Before VIS 2 there were only align and four bits of scale. */
static inline uint64_t gsr_bits(uint32_t features)
{
    return features & SPARC_VIS2 ? GSR_MASK | GSR_IM | GSR_IRND | GSR_SCALE | GSR_ALIGN : 0x7f;
}

typedef enum {
    FPOP_NONE,
    FPOP_ADD,
    FPOP_SUB,
    FPOP_MUL,
    FPOP_DIV,
    FPOP_HALF_SUM,
    FPOP_COMPARE,
    FPOP_COMPARE_SIGNALLING,
    FPOP_FMA,
    /* These read rs2 alone. */
    FPOP_SQRT,
    FPOP_CONVERT,
    FPOP_FROM_INT,
    FPOP_TO_INT,
} FpopKind;

enum { FPOP_NEGATE_FIRST = FLOAT_NEGATE_PRODUCT, FPOP_NEGATE_LAST = FLOAT_NEGATE_ADDEND };

/* An FPop without its registers, small enough to pass as a constant. */
typedef union {
    struct {
        uint16_t kind : 4;
        uint16_t source : 2, result : 2; /* FloatFormats, which for an integer give its width */
        uint16_t negate : 2;             /* which operands change sign first, unless they are NaNs */
    };
    uint16_t word;
} Fpop;

static inline bool fpop_compares(Fpop fpop)
{
    return fpop.kind == FPOP_COMPARE || fpop.kind == FPOP_COMPARE_SIGNALLING;
}

static inline unsigned fpop_operand_count(Fpop fpop)
{
    return fpop.kind < FPOP_FMA ? 2 : fpop.kind == FPOP_FMA ? 3 : 1;
}

/* The registers of an FPop. A comparison's rd is its fcc. */
typedef union {
    struct {
        uint8_t rd, sources[3];
    };
    uint32_t word;
} FpopRegisters;

/* SparcCpu.last_fpop has ftt and cexc where FSR has them. Above them may be an Fpop, and then cexc is zero and stands
 * for what that raises on last_operands. A fused operation on doubles has a bit of its own instead: see fpu.c. */
enum { LAST_FPOP_SHIFT = 17, LAST_FPOP_BITS = 10, LAST_FPOP_FUSED = 1 << (LAST_FPOP_SHIFT + LAST_FPOP_BITS) };

/* An IR_HELPER that runs the Fpop a on the FpopRegisters b, and one that traps for a misaligned quad register. */
extern const IrHelper sparc_run_fpop, sparc_invalid_fp_register;

/* An IR_COMPUTE that repeats the last FPop, and gives cexc under each FloatRounding as one byte. a and b are the first
 * words of last_operands. c is REPEAT_TAG with last_fpop and FSR.RD, or else, after a fused operation on doubles, the
 * third word. Every such tag is a quiet NaN, so an addend that looks like one is passed as REPEAT_TAG - 1. */
extern const IrHelper sparc_repeat_fpop;
#define REPEAT_TAG (UINT64_MAX << 32)

/* An IR_COMPUTE for FLCMP of a and b, whose FloatFormat is c. */
extern const IrHelper sparc_compare_lexicographically;

/* The IR_COMPUTE of a VIS instruction that has one: a function of rs1, rs2 and GSR. */
const IrHelper *sparc_vis_function(SparcOp op);
