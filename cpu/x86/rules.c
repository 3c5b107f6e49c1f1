/* The x86's data registers, and the System V calling conventions. */
#include "cpu/x86/check.h"
#include "cpu/x86/frames.h"
#include "cpu/x86/mxcsr.h"
#include "cpu/x86/registers.h"
#include "cpu/x86/x87.h"

enum { MXCSR_MODES = X86_MXCSR_DEFINED & ~X86_MXCSR_FLAGS, MXCSR_PLACE = 16 };

/* An x87 register has a tag of its own, so only its use by MMX is followed. The MMX views come after the last
 * register. */
static RegisterPlace place(const Cpu *cpu, unsigned index)
{
    static const char mmx[][4] = {"mm0", "mm1", "mm2", "mm3", "mm4", "mm5", "mm6", "mm7"};
    const X86Firsts first = x86_firsts(cpu);
    const unsigned st0 = cpu->guest->register_count - 8;
    const char *name = index < st0 ? cpu->guest->registers[index].name : NULL;

    if (index < first.vector)
        return (RegisterPlace){x86_general_slot(index), cpu->guest->address_bits / 8, name};
    if (index < first.mask)
        return (RegisterPlace){x86_vector_slot(index - first.vector), sizeof(X86Vector), name};
    if (index < first.other)
        return (RegisterPlace){x86_opmask_slot(index - first.mask), 8, name};
    if (index == first.other + 1)
        return (RegisterPlace){X86_SLOT(flags), sizeof(FlagRecipe), name};
    if (index < st0)
        return (RegisterPlace){0};

    unsigned number = index - st0 < 8 ? extended_physical(extended_unit(cpu), index - st0) : index - st0 - 8;
    return (RegisterPlace){x86_mmx_slot(number), 8, mmx[number]};
}

static uint64_t link(const Cpu *cpu)
{
    uint64_t address;

    x86_read_word(cpu, ((const X86Cpu *)cpu)->r[X86_RSP], &address);
    return address;
}

static uint64_t controls(const Cpu *cpu)
{
    const X86Cpu *x86 = (const X86Cpu *)cpu;

    return x86->x87.control | (uint64_t)(x86_mxcsr(x86) & MXCSR_MODES) << MXCSR_PLACE;
}

static const char *control_name(uint64_t bits)
{
    return bits >> MXCSR_PLACE ? "mxcsr" : "fcw";
}

static void check_x87(const Boundary *boundary)
{
    const Cpu *cpu = boundary->cpu;
    const ExtendedUnit *unit = extended_unit(cpu);
    const char *where = boundary->is_return ? "return" : "call";
    unsigned values = (unsigned)__builtin_popcountll(unit->valid), results = 0;
    bool is_mmx = boundary->mode & X86_MODE_MMX;

    while (results < boundary->results.stacked && unit->valid >> extended_physical(unit, results) & 1)
        results++;

    uint64_t address = values > results && !(is_mmx && boundary->results.is_mmx) ? boundary_blame(boundary) : 0;
    if (address && is_mmx)
        cpu_report(cpu, FINDING_MISSING_EMMS, address,
                   "MMX still has the x87's registers at this %s; put emms before it", where);
    else if (address)
        cpu_report(cpu, FINDING_X87_STACK_LEAK, address, "the x87 stack holds %u value%s at this %s; pop %s", values,
                   plural(values), where,
                   results       ? "all but the result"
                   : values == 1 ? "it"
                                 : "them");
}

static void check_boundary(const Boundary *boundary)
{
    uint64_t address = boundary->mode & X86_MODE_DF ? boundary_blame(boundary) : 0;

    if (address)
        cpu_report(boundary->cpu, FINDING_CALLEE_SAVED, address,
                   "the direction flag is set at this %s; put cld before it", boundary->is_return ? "return" : "call");
    if (extended_unit(boundary->cpu)->valid)
        check_x87(boundary);
}

static const uint8_t preserved_32[] = {X86_RBX, X86_RBP, X86_RSI, X86_RDI, 0};
static const uint8_t preserved_64[] = {X86_RBX, X86_RBP, X86_R12, X86_R13, X86_R14, X86_R15, 0};
static const uint8_t arguments_32[] = {0}, arguments_64[] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9, 0};

#define COMMON_RULES                                                                                                   \
    .place = place, .slots_end = offsetof(X86Cpu, tls), .flags = X86_SLOT(flags), .flag_bits = X86_STATUS_FLAGS,       \
    .undefined_flags = X86_SLOT(undefined_flags), .sp = X86_SLOT(r[X86_RSP]), .kept_bits = UINT64_MAX,                 \
    .integer_result = X86_RAX, .stack_alignment = 16, .least_frame = 16, .link = link, .call_before = x86_call_before, \
    .controls = controls, .resume = x87_note_tags, .control_name = control_name, .check_boundary = check_boundary

const GuestRules x86_rules_32 = {
    COMMON_RULES,
    .frames = &x86_frames_32,
    .preserved = preserved_32,
    .arguments = arguments_32,
    .first_stacked = X86_REGISTER_COUNT_32 - 8,
    .float_result = X86_GENERALS_32,
    .stacked_results = 1,
    .link_size = 4,
    .callee_may_pop = true,
};
const GuestRules x86_rules_64 = {
    COMMON_RULES,
    .frames = &x86_frames_64,
    .preserved = preserved_64,
    .arguments = arguments_64,
    .first_stacked = X86_REGISTER_COUNT_64 - 8,
    .float_result = X86_GENERALS_64,
    .stacked_results = 2,
    .link_size = 8,
};
