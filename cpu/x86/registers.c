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
    x86->undefined_flags = 0;
    x86->stored_flags = eflags & X86_STORED_FLAGS;
    x86->cpu.at.mode &= ~(uint64_t)(X86_MODE_DF | X86_MODE_TF | X86_MODE_PASSING);
    x86->cpu.at.mode |= (eflags & X86_DF ? X86_MODE_DF : 0) | (eflags & X86_TF ? X86_MODE_TF : 0);
}

enum { REG_PC, REG_EFLAGS, REG_ES, REG_FS_BASE = REG_ES + X86_SEGMENTS, REG_GS_BASE };
enum { REG_FCW = REG_GS_BASE + 1, REG_FSW, REG_FTW, REG_MXCSR, REG_ST0, REG_MM0 = REG_ST0 + 8 };
enum { REG_FOP = REG_MM0 + X86_MMX_REGISTERS, REG_FIP, REG_FDP };
_Static_assert(REG_MM0 == (int)X86_OTHER_REGISTERS, "all are numbered");

/* clang-format off */
#define WHOLE(text, width, sort) {.name = (text), .bits = (width), .kind = REGISTER_##sort}
#define FIRST_EIGHT(X) X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)
#define SECOND_EIGHT(X) X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15)
#define ALL_32(X) FIRST_EIGHT(X), SECOND_EIGHT(X), X(16), X(17), X(18), X(19), X(20), X(21), X(22), X(23), X(24), \
    X(25), X(26), X(27), X(28), X(29), X(30), X(31)
#define LETTERED(X) X("a", 0), X("c", 1), X("d", 2), X("b", 3)
#define POINTERS(X) X("bp", 5), X("si", 6), X("di", 7)
#define NAMED(X) X("ax", 0), X("cx", 1), X("dx", 2), X("bx", 3), X("sp", 4), POINTERS(X)
#define GENERAL_32(name, n) WHOLE("e" name, 32, INTEGER)
#define GENERAL_64(name, n) WHOLE("r" name, 64, INTEGER)
#define NUMBERED(n) WHOLE("r" #n, 64, INTEGER)
#define ZMM(n) WHOLE("zmm" #n, 512, VECTOR)
#define K(n) WHOLE("k" #n, 64, MASK)
#define ST(n) WHOLE("st" #n, 80, FLOAT)
#define OTHERS(bits, pc) \
    WHOLE(pc, bits, PC), WHOLE("eflags", 32, STATUS), WHOLE("es", 16, STATUS), WHOLE("cs", 16, STATUS), \
    WHOLE("ss", 16, STATUS), WHOLE("ds", 16, STATUS), WHOLE("fs", 16, STATUS), WHOLE("gs", 16, STATUS), \
    WHOLE("fs_base", bits, STATUS), WHOLE("gs_base", bits, STATUS), WHOLE("fcw", 16, STATUS), \
    WHOLE("fsw", 16, STATUS), WHOLE("ftw", 16, STATUS), WHOLE("mxcsr", 32, STATUS), FIRST_EIGHT(ST)

const GuestRegister x86_registers_32[] = {NAMED(GENERAL_32), FIRST_EIGHT(ZMM), FIRST_EIGHT(K), OTHERS(32, "eip")};
const GuestRegister x86_registers_64[] = {
    NAMED(GENERAL_64), SECOND_EIGHT(NUMBERED), ALL_32(ZMM), FIRST_EIGHT(K), OTHERS(64, "rip")};

/* The narrower views of a vector come first. As in GDB, "sp" is the whole stack pointer. */
#define PART(name, bits, n, shift) {WHOLE(name, bits, INTEGER), n, 1, shift}
#define LETTERED_PARTS(name, n) PART(name "x", 16, n, 0), PART(name "l", 8, n, 0), PART(name "h", 8, n, 8)
#define LOW_WORD(name, n) PART(name, 16, n, 0)
#define LOW_BYTE(name, n) PART(name "l", 8, n, 0)
#define LOW_HALF(name, n) PART("e" name, 32, n, 0)
#define NUMBERED_PARTS(n) PART("r" #n "d", 32, n, 0), PART("r" #n "w", 16, n, 0), PART("r" #n "b", 8, n, 0)
#define XMM(n) {WHOLE("xmm" #n, 128, VECTOR), FIRST_VECTOR + (n), 1, 0}
#define YMM(n) {WHOLE("ymm" #n, 256, VECTOR), FIRST_VECTOR + (n), 1, 0}
#define MM(n) {WHOLE("mm" #n, 64, VECTOR), FIRST_OTHER + REG_MM0 + (n), 0, 0}
#define FIELD(name, bits, index, shift) {WHOLE(name, bits, STATUS), FIRST_OTHER + (index), 1, shift}
#define FLAG(name, bit) FIELD(name, 1, REG_EFLAGS, __builtin_ctz(bit))
#define COMMON_VIEWS(bits) \
    {WHOLE("pc", bits, PC), FIRST_OTHER + REG_PC, 1, 0}, PART("sp", bits, X86_RSP, 0), LETTERED(LETTERED_PARTS), \
    POINTERS(LOW_WORD), FIRST_EIGHT(MM), FIELD("flags", 16, REG_EFLAGS, 0), FLAG("cf", X86_CF), \
    FLAG("pf", X86_PF), FLAG("af", X86_AF), FLAG("zf", X86_ZF), FLAG("sf", X86_SF), FLAG("tf", X86_TF), \
    FLAG("df", X86_DF), FLAG("of", X86_OF), FIELD("c0", 1, REG_FSW, 8), FIELD("c1", 1, REG_FSW, 9), \
    FIELD("c2", 1, REG_FSW, 10), FIELD("c3", 1, REG_FSW, 14), FIELD("top", 3, REG_FSW, 11)

#define FIRST_VECTOR X86_GENERALS_32
#define FIRST_OTHER (X86_REGISTER_COUNT_32 - X86_OTHER_REGISTERS)
const GuestView x86_views_32[] = {COMMON_VIEWS(32), FIRST_EIGHT(XMM), FIRST_EIGHT(YMM)};
#undef FIRST_VECTOR
#undef FIRST_OTHER
#define FIRST_VECTOR X86_GENERALS_64
#define FIRST_OTHER (X86_REGISTER_COUNT_64 - X86_OTHER_REGISTERS)
const GuestView x86_views_64[] = {
    COMMON_VIEWS(64), NAMED(LOW_HALF), LOW_BYTE("sp", 4), POINTERS(LOW_BYTE), SECOND_EIGHT(NUMBERED_PARTS),
    FIELD("rflags", 64, REG_EFLAGS, 0), ALL_32(XMM), ALL_32(YMM)};
/* clang-format on */

static uint64_t other_register(const X86Cpu *x86, unsigned index)
{
    switch (index) {
    case REG_PC: return x86->cpu.at.pc;
    case REG_EFLAGS: return x86_eflags(x86);
    case REG_FS_BASE:
    case REG_GS_BASE: return x86->segments[X86_FS + index - REG_FS_BASE].base;
    case REG_FCW ... REG_FTW: return x87_get(x86, X87_CONTROL + index - REG_FCW);
    case REG_FOP ... REG_FDP: return x87_get(x86, X87_OPCODE + index - REG_FOP);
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
    case REG_FOP ... REG_FDP: x87_set(x86, X87_OPCODE + index - REG_FOP, value); break;
    case REG_MXCSR: x86_set_mxcsr(x86, (uint32_t)value); break;
    default: x86_load_segment(x86, index - REG_ES, (uint16_t)value);
    }
}

static size_t register_size(const Cpu *cpu, unsigned index)
{
    return index < cpu->guest->register_count ? cpu->guest->registers[index].bits / 8 : sizeof(uint64_t);
}

bool x86_register_is_empty(const Cpu *cpu, unsigned index)
{
    const ExtendedUnit *unit = &((const X86Cpu *)cpu)->x87;
    unsigned depth = index - x86_firsts(cpu).other - REG_ST0;

    return depth < 8 && !(unit->valid >> extended_physical(unit, depth) & 1);
}

void x86_read_register(const Cpu *cpu, unsigned index, void *value)
{
    const X86Cpu *x86 = (const X86Cpu *)cpu;
    const X86Firsts first = x86_firsts(cpu);
    unsigned other = index - first.other;
    size_t size = register_size(cpu, index);

    if (index < first.vector) {
        memcpy(value, &x86->r[index], size);
    } else if (index < first.mask) {
        memcpy(value, &x86->v[index - first.vector], sizeof(X86Vector));
    } else if (index < first.other) {
        memcpy(value, &x86->k[index - first.mask], sizeof *x86->k);
    } else if (other < REG_ST0 || other >= REG_FOP) {
        memcpy(value, &(uint64_t){other_register(x86, other)}, size);
    } else {
        Extended st = other < REG_MM0 ? x87_get_st(x86, other - REG_ST0) : x86->x87.registers[other - REG_MM0];

        memcpy(value, &st, size);
    }
}

/* An MMX register gets the exponent that an instruction would give it, but the tags stay. */
static void set_x87_register(X86Cpu *x86, unsigned index, Extended value)
{
    if (index >= REG_MM0) {
        x86->x87.registers[index - REG_MM0] = (Extended){value.significand, UINT16_MAX};
        return;
    }
    x87_set_st(x86, index - REG_ST0, value);
    x87_set(x86, X87_ABRIDGED_TAGS, x86->x87.valid | 1U << extended_physical(&x86->x87, index - REG_ST0));
}

/* What only AVX-512 has stays zero in a model without it. */
static void set_vector(X86Cpu *x86, unsigned number, const uint8_t *value)
{
    enum { HALF = sizeof(X86Vector) / 2 };
    const bool is_wide = x86->cpu.features & X86_HAS(AVX512F);
    X86Vector *vector = &x86->v[number];

    x86->has_few_uppers = 0;
    if (is_wide || number < X86_VEX_VECTORS)
        memcpy(vector, value, HALF);
    if (is_wide && memcmp(vector->u8 + HALF, value + HALF, HALF) != 0) {
        memcpy(vector->u8 + HALF, value + HALF, HALF);
        x86_note_vectors(x86);
    }
}

void x86_write_register(Cpu *cpu, unsigned index, const void *value)
{
    X86Cpu *x86 = (X86Cpu *)cpu;
    const X86Firsts first = x86_firsts(cpu);
    unsigned other = index - first.other;
    size_t size = register_size(cpu, index);
    Extended wide = {0};

    cpu->at.mode &= ~(uint64_t)X86_MODE_PASSING;
    if (index < first.vector)
        memcpy(&x86->r[index], value, size);
    else if (index < first.mask)
        set_vector(x86, index - first.vector, value);
    else if (index < first.other)
        memcpy(&x86->k[index - first.mask], value, cpu->features & X86_HAS(AVX512F) ? size : 0);
    else if (other < REG_ST0 || other >= REG_FOP)
        set_other_register(x86, other, *(uint64_t *)memcpy(&wide, value, size));
    else
        set_x87_register(x86, other, *(Extended *)memcpy(&wide, value, size));
}
