/* Decimal adjustments, which only 32-bit mode has. Each function returns ax, and above it the new status flags. */
#include "cpu/x86/integer.h"

enum { STATUS_PLACE = 16 };

static uint64_t outcome(unsigned ah, unsigned al, unsigned carries)
{
    unsigned status = flags_evaluate(FLAGS_SUB, al, 0, 8) | carries;

    return (uint64_t)status << STATUS_PLACE | (uint8_t)ah << 8 | (uint8_t)al;
}

static bool low_digit_carried(uint64_t ax, uint64_t status)
{
    return (ax & 15) > 9 || status & X86_AF;
}

/* daa and das. `direction` is 1 or -1. */
static uint64_t adjust_packed(Cpu *cpu, uint64_t ax, uint64_t status, uint64_t direction)
{
    unsigned al = (uint8_t)ax, carries = 0;

    (void)cpu;
    if (low_digit_carried(ax, status)) {
        al += 6 * direction;
        carries = X86_AF | (al > UINT8_MAX ? X86_CF : 0);
    }
    if ((uint8_t)ax > 0x99 || status & X86_CF) {
        al += 0x60 * direction;
        carries |= X86_CF;
    }
    return outcome(ax >> 8, al, carries);
}

/* aaa and aas. */
static uint64_t adjust_unpacked(Cpu *cpu, uint64_t ax, uint64_t status, uint64_t direction)
{
    bool carried = low_digit_carried(ax, status);

    (void)cpu;
    if (carried)
        ax += 0x106 * direction;
    return outcome(ax >> 8, ax & 15, carried ? X86_AF | X86_CF : 0);
}

static uint64_t split_digits(Cpu *cpu, uint64_t ax, uint64_t unused, uint64_t base)
{
    (void)cpu, (void)unused;
    return outcome((uint8_t)ax / base, (uint8_t)ax % base, 0);
}

static uint64_t join_digits(Cpu *cpu, uint64_t ax, uint64_t unused, uint64_t base)
{
    (void)cpu, (void)unused;
    return outcome(0, (ax >> 8) * base + ax, 0);
}

static void adjust(X86Lift *s, const IrHelper *helper, IrRef status, uint64_t argument)
{
    IrRef both = ir_call(s->ir, IR_COMPUTE, helper, x86_get(s, X86_RAX), status, ir_const(s->ir, argument));

    x86_put(s, X86_RAX, 16, both);
    x86_set_status(s, ir_op_imm(s->ir, IR_SHR, both, STATUS_PLACE));
}

void x86_lift_adjust_packed(X86Lift *s)
{
    static const IrHelper helper = {"adjust_packed", adjust_packed};

    adjust(s, &helper, x86_status(s), s->parameter);
}

void x86_lift_adjust_unpacked(X86Lift *s)
{
    static const IrHelper helper = {"adjust_unpacked", adjust_unpacked};

    adjust(s, &helper, x86_status(s), s->parameter);
}

void x86_lift_aam(X86Lift *s)
{
    static const IrHelper helper = {"split_digits", split_digits};

    if (x86_imm8(s))
        adjust(s, &helper, IR_NONE, x86_imm8(s));
    else
        x86_trap(s, X86_TRAP_DIVIDE, 0);
}

void x86_lift_aad(X86Lift *s)
{
    static const IrHelper helper = {"join_digits", join_digits};

    adjust(s, &helper, IR_NONE, x86_imm8(s));
}
