#include "cpu/x86/segments.h"

enum { SELECTOR_LOCAL = 1 << 2, PROCESSOR_NUMBER_SELECTOR = 0x7b };

uint64_t x86_descriptor(const X86Cpu *x86, uint16_t selector)
{
    unsigned entry = selector / 8 - X86_TLS_FIRST;

    switch (selector | X86_SELECTOR_LEVEL) {
    case X86_CODE32_SELECTOR: return 0x00cffb000000ffff;
    case X86_DATA_SELECTOR: return 0x00cff3000000ffff;
    case X86_CODE64_SELECTOR: return 0x00affb000000ffff;
    case PROCESSOR_NUMBER_SELECTOR: return 0x0040f50000000000; /* the limit is the number */
    default: return !(selector & SELECTOR_LOCAL) && entry < X86_TLS_ENTRIES ? x86->tls[entry] : 0;
    }
}

static uint32_t refusal(X86SegmentName name, uint16_t selector, uint64_t descriptor)
{
    bool is_present = descriptor >> X86_DESCRIPTOR_ACCESS_SHIFT & X86_SEGMENT_PRESENT;

    if (name == X86_SS) {
        if (!x86_is_writable(descriptor) || (selector & X86_SELECTOR_LEVEL) != X86_SELECTOR_LEVEL)
            return X86_TRAP_PROTECTION;
        return is_present ? 0 : X86_TRAP_STACK;
    }
    if (selector <= X86_SELECTOR_LEVEL)
        return 0;
    return !x86_is_readable(descriptor) ? X86_TRAP_PROTECTION : is_present ? 0 : X86_TRAP_NOT_PRESENT;
}

static bool is_flat(const X86Cpu *x86, X86SegmentName name)
{
    return x86_is_64(&x86->cpu) || x86->segments[name].selector == X86_DATA_SELECTOR;
}

uint32_t x86_load_segment(X86Cpu *x86, X86SegmentName name, uint16_t selector)
{
    uint64_t descriptor = x86_descriptor(x86, selector);
    uint32_t trap = refusal(name, selector, descriptor);

    if (trap)
        return trap;
    x86->segments[name] = (X86Segment){selector, x86_descriptor_base(descriptor)};
    x86->cpu.at.mode &= ~(uint64_t)X86_MODE_SEGMENTED;
    if (!is_flat(x86, X86_DS) || !is_flat(x86, X86_ES) || !is_flat(x86, X86_SS))
        x86->cpu.at.mode |= X86_MODE_SEGMENTED;
    return 0;
}
