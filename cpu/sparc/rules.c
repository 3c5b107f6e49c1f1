/* SPARC's data registers, and the System V calling conventions. */
#include "cpu/sparc/check.h"
#include "cpu/sparc/frames.h"
#include "cpu/sparc/registers.h"

static RegisterPlace place(const Cpu *cpu, unsigned index)
{
    const char *name = cpu->guest->registers[index].name;

    if (index < REG_F0)
        return (RegisterPlace){sparc_register_slot(index), index ? 8 : 0, name};
    if (index < REG_PC)
        return (RegisterPlace){SLOT(f) + 4 * ((index - REG_F0) ^ 1), 4, name};
    if (index >= REG_F32)
        return (RegisterPlace){SLOT(f) + 8 * (16 + index - REG_F32), 8, name};
    if (index == REG_Y)
        return (RegisterPlace){SLOT(y), 4, name};
    return index == REG_CCR ? (RegisterPlace){SLOT(cc), sizeof(FlagRecipe), name} : (RegisterPlace){0};
}

static uint64_t link(const Cpu *cpu)
{
    return sparc_wrap(cpu, *sparc_register((const SparcCpu *)cpu, SPARC_O7) + 8);
}

static uint64_t call_before(const Cpu *cpu, uint64_t address)
{
    return sparc_is_call(cpu, address - 8) ? address - 8 : 0;
}

static unsigned window(const Cpu *cpu)
{
    unsigned cwp = sparc_cwp((const SparcCpu *)cpu);

    return cpu->features & SPARC_V9 ? cwp : -cwp % SPARC_WINDOWS;
}

#define EIGHT_FROM(n) n, (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7

/* %g7 is the thread pointer. */
static const uint8_t preserved[] = {SPARC_G7, EIGHT_FROM(SPARC_L0), EIGHT_FROM(SPARC_I0), 0};
static const uint8_t arguments[] = {SPARC_O0, SPARC_O0 + 1, SPARC_O0 + 2, SPARC_O0 + 3, SPARC_O0 + 4, SPARC_O0 + 5, 0};

#define COMMON_RULES                                                                                                  \
    .place = place, .slots_end = offsetof(SparcCpu, file), .notes = SLOT(last_operands),                              \
    .notes_size = sizeof(SparcOperands), .flags = SLOT(cc), .flag_bits = 0xff, .needs_flush = true,                   \
    .sp = IR_BANKED + SPARC_SP - SPARC_O0, .preserved = preserved, .arguments = arguments, .link_register = SPARC_O7, \
    .frame_pointer = SPARC_FP, .integer_result = SPARC_O0, .float_result = REG_F0, .link = link,                      \
    .call_before = call_before, .window = window

/* A 32-bit function that returns a structure skips the word that holds its size. */
const GuestRules sparc_rules_32 = {
    COMMON_RULES,   .kept_bits = UINT32_MAX, .stack_alignment = 8,
    .link_skip = 4, .least_frame = 96,       .frames = &sparc_frames_32,
};
const GuestRules leon3_rules = {
    COMMON_RULES,   .kept_bits = UINT32_MAX, .stack_alignment = 8,
    .link_skip = 4, .least_frame = 96,       .frames = &leon3_frames,
};
const GuestRules sparc_rules_64 = {
    COMMON_RULES,          .kept_bits = UINT64_MAX, .stack_bias = SPARC_STACK_BIAS,
    .stack_alignment = 16, .least_frame = 176,      .frames = &sparc_frames_64,
};
