/* The instructions that save and restore the whole floating-point state. */
#include <string.h>

#include "cpu/x86/lift.h"
#include "cpu/x86/x87.h"
#include "cpu/x86/xsave.h"

enum { FXSAVE_ALIGNMENT = 16, XSAVE_ALIGNMENT = 64 };
enum { CHANGING_MODES = X86_MODE_X87 | X86_MODE_SSE_CARE | X86_MODE_ZMM };

static void check_alignment(Cpu *cpu, uint64_t address, unsigned alignment)
{
    if (address % alignment)
        cpu_trap(cpu, TRAP_ALIGNMENT, address);
}

/* An image spans two pages at most, so once both its ends have been written nothing can fault half way. */
static void *writable_image(Cpu *cpu, uint64_t address, size_t size)
{
    volatile uint8_t *image = cpu_access(cpu, address, size, MEMORY_WRITE);

    image[0] = image[0];
    image[size - 1] = image[size - 1];
    return (void *)image;
}

/* The copy cannot fault, nor change between being checked and being used. */
static void copy_image(Cpu *cpu, uint8_t *copy, uint64_t address, size_t from, size_t to)
{
    memcpy(copy + from, cpu_access(cpu, address + from, to - from, MEMORY_READ), to - from);
}

static uint64_t requested_states(const X86Cpu *x86)
{
    return x86->r[X86_RDX] << 32 | (uint32_t)x86->r[X86_RAX];
}

static uint64_t mode_after(Cpu *cpu, bool is_restored)
{
    const X86Cpu *x86 = (X86Cpu *)cpu;

    if (!is_restored)
        cpu_trap(cpu, X86_TRAP_PROTECTION, 0);
    return x87_mode(x86) | (x86->simd_unmasked ? X86_MODE_SSE_CARE : 0) | (cpu->at.mode & X86_MODE_ZMM);
}

static uint64_t fxsave(Cpu *cpu, uint64_t address, uint64_t wide, uint64_t form)
{
    (void)form;
    check_alignment(cpu, address, FXSAVE_ALIGNMENT);
    x86_fxsave((X86Cpu *)cpu, writable_image(cpu, address, X86_FXSAVE_SIZE), wide);
    return 0;
}

static uint64_t xsave(Cpu *cpu, uint64_t address, uint64_t wide, uint64_t form)
{
    const X86Cpu *x86 = (X86Cpu *)cpu;
    uint64_t requested = requested_states(x86);

    check_alignment(cpu, address, XSAVE_ALIGNMENT);
    x86_xsave(x86, writable_image(cpu, address, x86_xsave_size(x86, requested, form)), wide, requested, form);
    return 0;
}

static uint64_t fxrstor(Cpu *cpu, uint64_t address, uint64_t wide, uint64_t form)
{
    uint8_t image[X86_FXSAVE_SIZE];

    (void)form;
    check_alignment(cpu, address, FXSAVE_ALIGNMENT);
    copy_image(cpu, image, address, 0, sizeof image);
    return mode_after(cpu, x86_fxrstor((X86Cpu *)cpu, image, wide));
}

static uint64_t xrstor(Cpu *cpu, uint64_t address, uint64_t wide, uint64_t form)
{
    X86Cpu *x86 = (X86Cpu *)cpu;
    uint64_t requested = requested_states(x86);
    uint8_t image[X86_XSAVE_SIZE];

    (void)form;
    check_alignment(cpu, address, XSAVE_ALIGNMENT);
    copy_image(cpu, image, address, 0, X86_XSAVE_AVX);
    copy_image(cpu, image, address, X86_XSAVE_AVX, x86_xrstor_size(x86, image, requested));
    return mode_after(cpu, x86_xrstor(x86, image, wide, requested));
}

static IrRef call(X86Lift *s, const IrHelper *helper)
{
    Ir *ir = s->ir;
    IrRef address = x86_in_64(s) ? x86_address(s, 0) : ir_zext32(ir, x86_address(s, 0));

    return ir_call(ir, IR_HELPER, helper, address, ir_const(ir, s->in->raw.rex.W), ir_const(ir, s->parameter));
}

static void lift_restore(X86Lift *s, const IrHelper *helper)
{
    s->next_mode = ir_op_imm(s->ir, IR_OR, call(s, helper), s->lifter->mode & ~CHANGING_MODES);
}

void x86_lift_fxsave(X86Lift *s)
{
    static const IrHelper helper = {"fxsave", fxsave};

    call(s, &helper);
}

void x86_lift_xsave(X86Lift *s)
{
    static const IrHelper helper = {"xsave", xsave};

    call(s, &helper);
}

void x86_lift_fxrstor(X86Lift *s)
{
    static const IrHelper helper = {"fxrstor", fxrstor};

    lift_restore(s, &helper);
}

void x86_lift_xrstor(X86Lift *s)
{
    static const IrHelper helper = {"xrstor", xrstor};

    lift_restore(s, &helper);
}
