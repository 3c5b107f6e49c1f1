#include "cpu/sparc/registers.h"

#include <string.h>

/* clang-format off */
#define WHOLE(text, width, sort) {.name = (text), .bits = (width), .kind = REGISTER_##sort}
#define EIGHT(prefix, six, bits) \
    WHOLE(prefix "0", bits, INTEGER), WHOLE(prefix "1", bits, INTEGER), WHOLE(prefix "2", bits, INTEGER), \
    WHOLE(prefix "3", bits, INTEGER), WHOLE(prefix "4", bits, INTEGER), WHOLE(prefix "5", bits, INTEGER), \
    WHOLE(six, bits, INTEGER), WHOLE(prefix "7", bits, INTEGER)
#define TEN(X, tens) X(tens##0), X(tens##1), X(tens##2), X(tens##3), X(tens##4), X(tens##5), X(tens##6), X(tens##7), \
    X(tens##8), X(tens##9)
#define TO_31(X) TEN(X, ), TEN(X, 1), TEN(X, 2), X(30), X(31)
#define FOURS_TO_28(X) X(0), X(4), X(8), X(12), X(16), X(20), X(24), X(28)
#define EVENS_TO_30(X) X(0), X(2), X(4), X(6), X(8), X(10), X(12), X(14), X(16), X(18), X(20), X(22), X(24), X(26), \
    X(28), X(30)
#define FOURS_FROM_32(X) X(32), X(36), X(40), X(44), X(48), X(52), X(56), X(60)
#define EVENS_FROM_32(X) X(32), X(34), X(36), X(38), X(40), X(42), X(44), X(46), X(48), X(50), X(52), X(54), X(56), \
    X(58), X(60), X(62)
#define SINGLE(n) WHOLE("f" #n, 32, FLOAT)
#define UPPER(n) WHOLE("f" #n, 64, FLOAT)
#define FIRST_REGISTERS(bits) \
    EIGHT("g", "g6", bits), EIGHT("o", "sp", bits), EIGHT("l", "l6", bits), EIGHT("i", "fp", bits), TO_31(SINGLE), \
    WHOLE("pc", bits, PC), WHOLE("npc", bits, PC), WHOLE("y", 32, STATUS)
#define COMMON_REGISTERS(bits, codes) \
    FIRST_REGISTERS(bits), WHOLE(codes, 8, STATUS), WHOLE("cwp", 8, STATUS), WHOLE("fsr", bits, STATUS)

const GuestRegister sparc_registers_v8[] = {COMMON_REGISTERS(32, "icc")};
const GuestRegister sparc_registers_leon[] = {
    FIRST_REGISTERS(32), WHOLE("psr", 32, STATUS), WHOLE("wim", 32, STATUS), WHOLE("fsr", 32, STATUS),
    WHOLE("tbr", 32, STATUS), WHOLE("asr17", 32, STATUS), WHOLE("asr18", 32, STATUS)};
const GuestRegister sparc_registers_v9[] = {
    COMMON_REGISTERS(64, "ccr"), WHOLE("asi", 8, STATUS), WHOLE("fprs", 8, STATUS), WHOLE("gsr", 64, STATUS),
    EVENS_FROM_32(UPPER)};

#define FIELD(name, bits, index, shift) {WHOLE(name, bits, STATUS), index, 1, shift}
#define CODES(prefix, shift) \
    FIELD(prefix ".n", 1, REG_CCR, (shift) + 3), FIELD(prefix ".z", 1, REG_CCR, (shift) + 2), \
    FIELD(prefix ".v", 1, REG_CCR, (shift) + 1), FIELD(prefix ".c", 1, REG_CCR, shift)
#define NUMBERED(name, bits, index) {WHOLE(name, bits, INTEGER), index, 1, 0}
#define NUMBERED_32(n) NUMBERED("r" #n, 32, n)
#define NUMBERED_64(n) NUMBERED("r" #n, 64, n)
#define DOUBLE(n) {WHOLE("d" #n, 64, FLOAT), REG_F0 + (n), 2, 0}
#define QUAD(n) {WHOLE("q" #n, 128, FLOAT), REG_F0 + (n), 4, 0}
#define UPPER_DOUBLE(n) {WHOLE("d" #n, 64, FLOAT), REG_F32 + (n) / 2 - 16, 1, 0}
#define UPPER_QUAD(n) {WHOLE("q" #n, 128, FLOAT), REG_F32 + (n) / 2 - 16, 2, 0}
#define COMMON_VIEWS(bits, icc) \
    NUMBERED("o6", bits, SPARC_SP), NUMBERED("i6", bits, SPARC_FP), TO_31(NUMBERED_##bits), EVENS_TO_30(DOUBLE), \
    FOURS_TO_28(QUAD), CODES("icc", icc), FIELD("fcc0", 2, REG_FSR, 10)

const GuestView sparc_views_v8[] = {COMMON_VIEWS(32, 0), FIELD("fcc", 2, REG_FSR, 10)};
const GuestView sparc_views_leon[] = {
    COMMON_VIEWS(32, 20), FIELD("fcc", 2, REG_FSR, 10), FIELD("icc", 4, REG_PSR, 20), FIELD("pil", 4, REG_PSR, 8),
    FIELD("cwp", 5, REG_PSR, 0), FIELD("tt", 8, REG_TBR, 4)};
const GuestView sparc_views_v9[] = {
    COMMON_VIEWS(64, 0), EVENS_FROM_32(UPPER_DOUBLE), FOURS_FROM_32(UPPER_QUAD), FIELD("icc", 4, REG_CCR, 0),
    FIELD("xcc", 4, REG_CCR, 4), CODES("xcc", 4), FIELD("fcc1", 2, REG_FSR, 32), FIELD("fcc2", 2, REG_FSR, 34),
    FIELD("fcc3", 2, REG_FSR, 36)};
/* clang-format on */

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

void sparc_read_register(const Cpu *cpu, unsigned index, void *value)
{
    uint64_t whole = register_value((const SparcCpu *)cpu, index);

    memcpy(value, &whole, cpu->guest->registers[index].bits / 8);
}

void sparc_write_register(Cpu *cpu, unsigned index, const void *value)
{
    uint64_t whole = 0;

    if (index == REG_DROP_WINDOWS) {
        sparc_drop_windows((SparcCpu *)cpu);
        return;
    }
    memcpy(&whole, value, cpu->guest->registers[index].bits / 8);
    set_register((SparcCpu *)cpu, index, whole);
}
