/* SPARC as the rest of Tercet sees it. */
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "cpu/sparc/lift.h"
#include "cpu/sparc/windows.h"

uint64_t sparc_npc(const SparcCpu *sparc)
{
    const Location *at = &sparc->cpu.at;

    return at->mode & MODE_PENDING ? at->pending : sparc_wrap(&sparc->cpu, at->pc + 4);
}

void sparc_set_pc(SparcCpu *sparc, uint64_t pc, uint64_t npc)
{
    Cpu *cpu = &sparc->cpu;
    bool pending = sparc_wrap(cpu, npc - pc) != 4;

    cpu->at = (Location){sparc_wrap(cpu, pc), pending ? sparc_wrap(cpu, npc) : 0,
                         (cpu->at.mode & SPARC_MODE_SOFT_FLOAT) | (pending ? MODE_PENDING : 0)};
}

void sparc_set_ccr(SparcCpu *sparc, unsigned ccr)
{
    sparc->cc = (FlagRecipe){.kind = FLAGS_BITS, .a = ccr};
}

void sparc_set_asi(SparcCpu *sparc, unsigned asi)
{
    sparc->asi = asi & SPARC_MODE_ASI;
    sparc->cpu.at.mode &= ~(uint64_t)(SPARC_MODE_ASI_KNOWN | SPARC_MODE_ASI);
}

static void reset(Cpu *cpu)
{
    sparc_reset_windows((SparcCpu *)cpu);
}

/* V8 has the registers before REG_V9. */
enum { REG_F0 = 32, REG_PC = 64, REG_NPC, REG_Y, REG_CCR, REG_CWP, REG_FSR, REG_V9 };
enum { REG_ASI = REG_V9, REG_FPRS, REG_GSR, REG_F32 };

#define EIGHT(prefix, six, bits, kind)                                                                      \
    {prefix "0", bits, kind}, {prefix "1", bits, kind}, {prefix "2", bits, kind}, {prefix "3", bits, kind}, \
        {prefix "4", bits, kind}, {prefix "5", bits, kind}, {six, bits, kind},                              \
    {                                                                                                       \
        prefix "7", bits, kind                                                                              \
    }
#define SINGLE(n)                  \
    {                              \
        "f" #n, 32, REGISTER_FLOAT \
    }
#define TEN_SINGLES(n)                                                                                              \
    SINGLE(n##0), SINGLE(n##1), SINGLE(n##2), SINGLE(n##3), SINGLE(n##4), SINGLE(n##5), SINGLE(n##6), SINGLE(n##7), \
        SINGLE(n##8), SINGLE(n##9)
#define DOUBLE(n)                  \
    {                              \
        "f" #n, 64, REGISTER_FLOAT \
    }
#define FIVE_DOUBLES(n) DOUBLE(n##0), DOUBLE(n##2), DOUBLE(n##4), DOUBLE(n##6), DOUBLE(n##8)
#define COMMON_REGISTERS(bits, codes, code_bits)                                                                       \
    EIGHT("g", "g6", bits, REGISTER_INTEGER), EIGHT("o", "sp", bits, REGISTER_INTEGER),                                \
        EIGHT("l", "l6", bits, REGISTER_INTEGER), EIGHT("i", "fp", bits, REGISTER_INTEGER), TEN_SINGLES(),             \
        TEN_SINGLES(1), TEN_SINGLES(2), SINGLE(30), SINGLE(31), {"pc", bits, REGISTER_PC}, {"npc", bits, REGISTER_PC}, \
        {"y", 32, REGISTER_STATUS}, {codes, code_bits, REGISTER_STATUS}, {"cwp", 8, REGISTER_STATUS},                  \
    {                                                                                                                  \
        "fsr", bits, REGISTER_STATUS                                                                                   \
    }

static const GuestRegister v8_registers[] = {COMMON_REGISTERS(32, "icc", 8)};
static const GuestRegister v9_registers[] = {COMMON_REGISTERS(64, "ccr", 8),
                                             {"asi", 8, REGISTER_STATUS},
                                             {"fprs", 8, REGISTER_STATUS},
                                             {"gsr", 64, REGISTER_STATUS},
                                             DOUBLE(32),
                                             DOUBLE(34),
                                             DOUBLE(36),
                                             DOUBLE(38),
                                             FIVE_DOUBLES(4),
                                             FIVE_DOUBLES(5),
                                             DOUBLE(60),
                                             DOUBLE(62)};

static unsigned single_shift(unsigned index)
{
    return index % 2 ? 0 : 32;
}

static uint64_t register_value(const SparcCpu *sparc, unsigned index)
{
    if (index < REG_F0)
        return *sparc_register(sparc, index);
    if (index < REG_PC)
        return sparc->f[(index - REG_F0) / 2] >> single_shift(index);
    switch (index) {
    case REG_PC: return sparc->cpu.at.pc;
    case REG_NPC: return sparc_npc(sparc);
    case REG_Y: return sparc->y;
    case REG_CCR: return sparc_ccr(sparc) & (sparc->cpu.features & SPARC_V9 ? 0xff : 0x0f);
    case REG_CWP: return sparc_cwp(sparc);
    case REG_FSR: return sparc_fsr(sparc);
    case REG_ASI: return sparc->asi;
    case REG_FPRS: return sparc->fprs;
    case REG_GSR: return sparc->gsr;
    default: return sparc->f[16 + index - REG_F32];
    }
}

static void set_register(SparcCpu *sparc, unsigned index, uint64_t value)
{
    if (index < REG_F0) {
        *sparc_register(sparc, index) = index ? value : 0;
    } else if (index < REG_PC) {
        uint64_t *pair = &sparc->f[(index - REG_F0) / 2];
        *pair = (*pair & ~((uint64_t)UINT32_MAX << single_shift(index))) | value << single_shift(index);
    } else {
        switch (index) {
        case REG_PC: sparc_set_pc(sparc, value, value + 4); break;
        case REG_NPC: sparc_set_pc(sparc, sparc->cpu.at.pc, value); break;
        case REG_Y: sparc->y = value; break;
        case REG_CCR: sparc_set_ccr(sparc, (unsigned)value); break;
        case REG_CWP: /* renumbers the windows, and keeps their contents */
            sparc->ring_turns += sparc->cpu.features & SPARC_V9 ? value - sparc_cwp(sparc) : sparc_cwp(sparc) - value;
            break;
        case REG_FSR: sparc_set_fsr(sparc, value); break;
        case REG_ASI: sparc_set_asi(sparc, (unsigned)value); break;
        case REG_FPRS: sparc->fprs = value & 7; break;
        case REG_GSR: sparc_set_gsr(sparc, value); break;
        default: sparc->f[16 + index - REG_F32] = value;
        }
    }
}

static void read_register(const Cpu *cpu, unsigned index, void *value)
{
    uint64_t whole = register_value((const SparcCpu *)cpu, index);

    memcpy(value, &whole, cpu->guest->registers[index].bits / 8);
}

static void write_register(Cpu *cpu, unsigned index, const void *value)
{
    uint64_t whole = 0;

    memcpy(&whole, value, cpu->guest->registers[index].bits / 8);
    set_register((SparcCpu *)cpu, index, whole);
}

static bool read_insn(const Cpu *cpu, uint64_t pc, SparcInsn *insn)
{
    uint32_t word;

    if (!memory_read(cpu->memory, pc, &word, sizeof word))
        return false;
    *insn = sparc_decode(be32toh(word), cpu->features);
    return true;
}

static size_t disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE])
{
    SparcInsn insn;

    if (!read_insn(cpu, pc, &insn))
        return 0;
    sparc_print(&insn, pc, cpu->features, text);
    return 4;
}

/* Reads on to the function's return, whose register says where the link is. A save on the way means that the function
 * has yet to open its window. */
bool sparc_is_in_leaf(const SparcCpu *sparc, uint64_t link)
{
    enum { FARTHEST = 4096 };
    SparcInsn insn;

    if (!read_insn(&sparc->cpu, link, &insn) || (insn.op != SPARC_CALL && insn.op != SPARC_JMPL))
        return false;
    if (sparc->cpu.at.mode & MODE_PENDING && read_insn(&sparc->cpu, sparc->cpu.at.pc - 4, &insn) &&
        (insn.op == SPARC_RETURN || (insn.op == SPARC_JMPL && !insn.rd)))
        return insn.op == SPARC_RETURN || insn.rs1 != SPARC_I7;
    for (uint64_t offset = 0; offset < FARTHEST && read_insn(&sparc->cpu, sparc->cpu.at.pc + offset, &insn);
         offset += 4) {
        if (insn.op == SPARC_SAVE || (insn.op == SPARC_JMPL && insn.rs1 == SPARC_O7))
            return true;
        if (insn.op == SPARC_RESTORE || insn.op == SPARC_RETURN || insn.op == SPARC_CALL)
            return false;
    }
    return true;
}

static void describe_illegal(const Cpu *cpu, uint32_t word, char text[GUEST_TEXT_SIZE])
{
    static const char names[][20] = {"V8", "V8", "V9", "VIS 1", "VIS 2", "VIS 3", "fused multiply-add"};
    SparcOp op = sparc_decode(word, SPARC_ALL_V9).op;

    if (op != SPARC_INVALID && !(cpu->features & sparc_feature(op)))
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction 0x%08" PRIx32 ": it needs %s, which this processor lacks",
                 word, names[__builtin_ctz(sparc_feature(op))]);
    else
        snprintf(text, GUEST_TEXT_SIZE, "illegal instruction 0x%08" PRIx32, word);
}

static void describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    const char *format = "software trap 0x%" PRIx64;

    switch ((SparcTrap)cpu->trap.kind) {
    case SPARC_TRAP_ILLEGAL: describe_illegal(cpu, (uint32_t)cpu->trap.value, text); return;
    case SPARC_TRAP_PRIVILEGED_OPCODE: format = "privileged instruction 0x%08" PRIx64; break;
    case SPARC_TRAP_PRIVILEGED_ACTION: format = "privileged address space 0x%02" PRIx64; break;
    case SPARC_TRAP_DATA_ACCESS: format = "access to 0x%" PRIx64 " in an address space that does not allow it"; break;
    case SPARC_TRAP_DIVISION_BY_ZERO: format = "integer division by zero"; break;
    case SPARC_TRAP_TAG_OVERFLOW: format = "tag overflow"; break;
    case SPARC_TRAP_FP_EXCEPTION: format = "floating-point exception"; break;
    case SPARC_TRAP_WINDOW_ACCESS: format = "window spill or fill at the misaligned stack pointer 0x%" PRIx64; break;
    case SPARC_TRAP_SOFTWARE: break;
    }
    snprintf(text, GUEST_TEXT_SIZE, format, cpu->trap.value);
}

static const CpuModel v8_models[] = {{"max", SPARC_ALL_V8}, {"v8", SPARC_ALL_V8}, {NULL, 0}};
static const CpuModel v9_models[] = {
    {"max", SPARC_ALL_V9},
    {"v9", SPARC_V8 | SPARC_V9},
    {"ultrasparc", SPARC_V8 | SPARC_V9 | SPARC_VIS1},
    {"ultrasparc3", SPARC_V8 | SPARC_V9 | SPARC_VIS1 | SPARC_VIS2},
    {"niagara3", SPARC_ALL_V9},
    {NULL, 0},
};

static const uint32_t busiest_slots[] = {IR_BANKED + SPARC_SP - SPARC_O0, IR_BANKED, 0}; /* and %o0 */

#define SPARC_GUEST(guest_name, bits, version)                                                                       \
    {                                                                                                                \
        .name = (guest_name), .cpu_size = sizeof(SparcCpu), .address_bits = (bits), .big_endian = true,              \
        .bank_slots = SPARC_BANK_SLOTS, .float_policy = {FLOAT_NAN_SECOND, true, false}, .models = version##_models, \
        .registers = version##_registers, .register_count = sizeof version##_registers / sizeof(GuestRegister),      \
        .busiest_slots = busiest_slots, .reset = reset, .lift = sparc_lift, .read_register = read_register,          \
        .write_register = write_register, .disassemble = disassemble, .describe_trap = describe_trap,                \
        .backtrace = sparc_backtrace,                                                                                \
    }

const Guest sparc_guest = SPARC_GUEST("sparc", 32, v8);
const Guest sparc32plus_guest = SPARC_GUEST("sparc32plus", 32, v9);
const Guest sparc64_guest = SPARC_GUEST("sparc64", 64, v9);
