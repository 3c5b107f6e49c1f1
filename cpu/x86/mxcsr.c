/* MXCSR, in C and as IR, and the exceptions that it unmasks. */
#include "cpu/x86/mxcsr.h"

#include <stdlib.h>

#include "cpu/x86/lift.h"
#include "cpu/x86/x87.h"

enum { ROUNDING_SHIFT = 8, FLUSH_SHIFT = 16 }; /* in the word of IR_GET_FENV */

typedef enum { IN_MXCSR, IN_ENV } Layout;

/* Where each bit is in the two layouts. The rounding modes are numbered differently: see `renumbered`. */
static const uint32_t places[][2] = {
    {X86_MXCSR_IE, FLOAT_INVALID},
    {X86_MXCSR_DE, FLOAT_DENORMAL},
    {X86_MXCSR_ZE, FLOAT_DIVIDE_BY_ZERO},
    {X86_MXCSR_OE, FLOAT_OVERFLOW},
    {X86_MXCSR_UE, FLOAT_UNDERFLOW},
    {X86_MXCSR_PE, FLOAT_INEXACT},
    {X86_MXCSR_DAZ, FLOAT_FLUSH_OPERANDS << FLUSH_SHIFT},
    {X86_MXCSR_FTZ, FLOAT_FLUSH_RESULTS << FLUSH_SHIFT},
    {X86_MXCSR_RC_LOW, 1 << ROUNDING_SHIFT},
    {X86_MXCSR_RC_HIGH, 2 << ROUNDING_SHIFT},
};

enum { PLACE_COUNT = COUNT_OF(places) };

/* "Down" and "toward zero" trade the numbers 1 and 3, so the low bit of the mode flips the high one. */
_Static_assert(FLOAT_TO_ZERO == 1 && FLOAT_UP == 2 && FLOAT_DOWN == 3, "MXCSR has down, up and toward zero");

static uint32_t renumbered(Layout layout)
{
    return layout == IN_MXCSR ? X86_MXCSR_RC_LOW : 1 << ROUNDING_SHIFT;
}

static uint32_t rearrange(uint32_t word, Layout to)
{
    uint32_t result = 0;

#pragma GCC unroll 16
    for (int i = 0; i < PLACE_COUNT; i++)
        result |= word & places[i][!to] ? places[i][to] : 0;
    return result ^ (result & renumbered(to)) << 1;
}

static IrRef lift_rearrange(Ir *ir, IrRef word, Layout to)
{
    IrRef result = ir_const(ir, 0);

    for (int i = 0; i < PLACE_COUNT; i++) {
        int distance = __builtin_ctz(places[i][to]) - __builtin_ctz(places[i][!to]);
        IrRef bit = ir_op_imm(ir, IR_AND, word, places[i][!to]);

        result = ir_op(ir, IR_OR, result, ir_op_imm(ir, distance < 0 ? IR_SHR : IR_SHL, bit, abs(distance)));
    }
    return ir_op(ir, IR_XOR, result, ir_op_imm(ir, IR_SHL, ir_op_imm(ir, IR_AND, result, renumbered(to)), 1));
}

uint32_t x86_mxcsr(const X86Cpu *x86)
{
    const FloatEnv *env = &x86->cpu.float_env;

    return rearrange(env->flags | env->rounding << ROUNDING_SHIFT | env->flush << FLUSH_SHIFT, IN_MXCSR) |
           (x86->simd_unmasked ^ X86_MXCSR_MASKS);
}

void x86_set_mxcsr(X86Cpu *x86, uint32_t mxcsr)
{
    Cpu *cpu = &x86->cpu;
    uint32_t word = rearrange(mxcsr, IN_ENV);

    cpu->float_env.flags = (uint8_t)word;
    cpu->float_env.rounding = (uint8_t)(word >> ROUNDING_SHIFT);
    cpu->float_env.flush = (uint8_t)(word >> FLUSH_SHIFT);
    x86->simd_unmasked = ~mxcsr & X86_MXCSR_MASKS;
    cpu->at.mode = (cpu->at.mode & ~X86_MODE_SSE_CARE) | (x86->simd_unmasked ? X86_MODE_SSE_CARE : 0);
}

uint64_t x86_check_simd(Cpu *cpu, uint64_t rehearsal, uint64_t unmasked, uint64_t is_mmx)
{
    enum {
        OF_OPERANDS = FLOAT_INVALID | FLOAT_DENORMAL | FLOAT_DIVIDE_BY_ZERO,
        OF_RANGE = FLOAT_OVERFLOW | FLOAT_UNDERFLOW,
    };
    unsigned traps = rearrange(unmasked >> X86_MXCSR_MASK_SHIFT, IN_ENV);
    unsigned if_masked = (uint8_t)rehearsal, if_unmasked = (uint8_t)(rehearsal >> 8);
    unsigned raised = if_masked & OF_OPERANDS;

    /* A trap for an operand comes before any lane is computed. A masked overflow or underflow is always inexact. */
    if (!(raised & traps)) {
        unsigned masked = if_masked & OF_RANGE & ~traps;

        raised |= (masked ? masked | FLOAT_INEXACT : 0) | (if_unmasked & ((OF_RANGE & traps) | FLOAT_INEXACT));
    }
    if (!(raised & traps))
        return 0;
    cpu->float_env.flags |= raised;
    if (is_mmx) {
        ((X86Cpu *)cpu)->x87.top = 0;
        ((X86Cpu *)cpu)->x87.valid = UINT8_MAX;
        x87_note_tags(cpu);
    }
    cpu_trap(cpu, X86_TRAP_SIMD, 0);
}

void x86_check_rehearsal(X86Lift *s, IrRef rehearsal)
{
    static const IrHelper check = {"check_simd", x86_check_simd};
    IrRef unmasked = ir_get(s->ir, IR_I64, X86_SLOT(simd_unmasked));
    bool is_mmx = x86_is_mmx(s, 0) || x86_is_mmx(s, 1);

    ir_call(s->ir, is_mmx ? IR_HELPER : IR_NOTIFY, &check, rehearsal, unmasked, ir_const(s->ir, is_mmx));
}

void x86_lift_stmxcsr(X86Lift *s)
{
    Ir *ir = s->ir;
    IrRef rest = lift_rearrange(ir, ir_emit(ir, (IrOp){.code = IR_GET_FENV}), IN_MXCSR);
    IrRef masks = ir_op_imm(ir, IR_XOR, ir_get(ir, IR_I64, X86_SLOT(simd_unmasked)), X86_MXCSR_MASKS);

    x86_write(s, 0, ir_op(ir, IR_OR, rest, masks));
}

void x86_lift_ldmxcsr(X86Lift *s)
{
    Ir *ir = s->ir;
    uint32_t mode = s->lifter->mode;
    IrRef mxcsr = x86_read_unsigned(s, 0);
    IrRef unmasked = ir_op_imm(ir, IR_XOR, ir_op_imm(ir, IR_AND, mxcsr, X86_MXCSR_MASKS), X86_MXCSR_MASKS);

    ir_trap_if(ir, ir_cmp_imm(ir, COND_GTU, mxcsr, X86_MXCSR_DEFINED), X86_TRAP_PROTECTION, ir_const(ir, 0));
    ir_unary(ir, IR_SET_FENV, IR_I64, lift_rearrange(ir, mxcsr, IN_ENV));
    ir_put(ir, IR_I64, X86_SLOT(simd_unmasked), unmasked);
    x86_branch(s, ir_cmp_imm(ir, mode & X86_MODE_SSE_CARE ? COND_EQ : COND_NE, unmasked, 0), s->next,
               mode ^ X86_MODE_SSE_CARE);
}
