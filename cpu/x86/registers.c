#include "cpu/x86/registers.h"

#include <string.h>

#include "cpu/x86/integer.h"
#include "cpu/x86/mxcsr.h"
#include "cpu/x86/x87.h"

uint32_t x86_eflags(const X86Cpu *x86)
{
    const FlagRecipe *recipe = &x86->flags;

    return flags_evaluate(flags_settle(recipe->kind, recipe->amendment), recipe->a, recipe->b, 64) |
           (uint32_t)x86->stored_flags | x86_mode_flags(x86->cpu.at.mode);
}

void x86_set_eflags(X86Cpu *x86, uint32_t eflags)
{
    x86->flags = (FlagRecipe){.kind = FLAGS_WORD, .a = eflags & X86_STATUS_FLAGS};
    x86->stored_flags = eflags & X86_STORED_FLAGS;
    x86->cpu.at.mode &= ~(uint64_t)(X86_MODE_DF | X86_MODE_TF | X86_MODE_PASSING);
    x86->cpu.at.mode |= (eflags & X86_DF ? X86_MODE_DF : 0) | (eflags & X86_TF ? X86_MODE_TF : 0);
}

enum { REG_PC, REG_EFLAGS, REG_ES, REG_FS_BASE = REG_ES + X86_SEGMENTS, REG_GS_BASE };
enum { REG_FCW = REG_GS_BASE + 1, REG_FSW, REG_FTW, REG_MXCSR, REG_ST0 };
_Static_assert(REG_ST0 + 8 == (int)X86_OTHER_REGISTERS, "all are numbered");

/* clang-format off */
#define FOUR(bits, kind, a, b, c, d) {a, bits, kind}, {b, bits, kind}, {c, bits, kind}, {d, bits, kind}
#define GENERAL(bits, prefix) \
    FOUR(bits, REGISTER_INTEGER, prefix "ax", prefix "cx", prefix "dx", prefix "bx"), \
    FOUR(bits, REGISTER_INTEGER, prefix "sp", prefix "bp", prefix "si", prefix "di")
#define FIRST_EIGHT(bits, prefix) \
    FOUR(bits, REGISTER_FLOAT, prefix "0", prefix "1", prefix "2", prefix "3"), \
    FOUR(bits, REGISTER_FLOAT, prefix "4", prefix "5", prefix "6", prefix "7")
#define SECOND_EIGHT(bits, kind, prefix) \
    FOUR(bits, kind, prefix "8", prefix "9", prefix "10", prefix "11"), \
    FOUR(bits, kind, prefix "12", prefix "13", prefix "14", prefix "15")
#define OTHERS(bits, pc) \
    {pc, bits, REGISTER_PC}, {"eflags", 32, REGISTER_STATUS}, \
    FOUR(16, REGISTER_STATUS, "es", "cs", "ss", "ds"), {"fs", 16, REGISTER_STATUS}, {"gs", 16, REGISTER_STATUS}, \
    {"fs_base", bits, REGISTER_STATUS}, {"gs_base", bits, REGISTER_STATUS}, \
    {"fcw", 16, REGISTER_STATUS}, {"fsw", 16, REGISTER_STATUS}, {"ftw", 16, REGISTER_STATUS}, \
    {"mxcsr", 32, REGISTER_STATUS}, FIRST_EIGHT(80, "st")

const GuestRegister x86_registers_32[] = {GENERAL(32, "e"), FIRST_EIGHT(256, "ymm"), OTHERS(32, "eip")};
const GuestRegister x86_registers_64[] = {
    GENERAL(64, "r"), SECOND_EIGHT(64, REGISTER_INTEGER, "r"),
    FIRST_EIGHT(256, "ymm"), SECOND_EIGHT(256, REGISTER_FLOAT, "ymm"), OTHERS(64, "rip")};
/* clang-format on */

static uint64_t other_register(const X86Cpu *x86, unsigned index)
{
    switch (index) {
    case REG_PC: return x86->cpu.at.pc;
    case REG_EFLAGS: return x86_eflags(x86);
    case REG_FS_BASE:
    case REG_GS_BASE: return x86->segments[X86_FS + index - REG_FS_BASE].base;
    case REG_FCW ... REG_FTW: return x87_get(x86, X87_CONTROL + index - REG_FCW);
    case REG_MXCSR: return x86_mxcsr(x86);
    default: return x86->segments[index - REG_ES].selector;
    }
}

/* A selector that the processor would refuse is not written. */
static void set_other_register(X86Cpu *x86, unsigned index, uint64_t value)
{
    switch (index) {
    case REG_PC: x86->cpu.at.pc = value; break;
    case REG_EFLAGS: x86_set_eflags(x86, (uint32_t)value); break;
    case REG_ES + X86_CS: break;
    case REG_FS_BASE:
    case REG_GS_BASE: x86->segments[X86_FS + index - REG_FS_BASE].base = value; break;
    case REG_FCW ... REG_FTW: x87_set(x86, X87_CONTROL + index - REG_FCW, value); break;
    case REG_MXCSR: x86_set_mxcsr(x86, (uint32_t)value); break;
    default: x86_load_segment(x86, index - REG_ES, (uint16_t)value);
    }
}

static unsigned file_size(const Cpu *cpu)
{
    return x86_is_64(cpu) ? 16 : 8;
}

void x86_read_register(const Cpu *cpu, unsigned index, void *value)
{
    const X86Cpu *x86 = (const X86Cpu *)cpu;
    unsigned count = file_size(cpu), other = index - 2 * count;
    size_t size = cpu->guest->registers[index].bits / 8;

    if (index < count) {
        memcpy(value, &x86->r[index], size);
    } else if (index < 2 * count) {
        memcpy(value, &x86->v[index - count], size);
    } else if (other < REG_ST0) {
        memcpy(value, &(uint64_t){other_register(x86, other)}, size);
    } else {
        Extended st = x87_get_st(x86, other - REG_ST0);

        memcpy(value, &st, size);
    }
}

void x86_write_register(Cpu *cpu, unsigned index, const void *value)
{
    X86Cpu *x86 = (X86Cpu *)cpu;
    unsigned count = file_size(cpu), other = index - 2 * count;
    size_t size = cpu->guest->registers[index].bits / 8;
    Extended wide = {0};

    cpu->at.mode &= ~(uint64_t)X86_MODE_PASSING;
    x86->has_few_uppers = 0;
    if (index < count)
        memcpy(&x86->r[index], value, size);
    else if (index < 2 * count)
        memcpy(&x86->v[index - count], value, size);
    else if (other < REG_ST0)
        set_other_register(x86, other, *(uint64_t *)memcpy(&wide, value, size));
    else
        x87_set_st(x86, other - REG_ST0, *(Extended *)memcpy(&wide, value, size));
}
