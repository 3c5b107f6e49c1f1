/* LEON3 as the rest of Tercet sees it. */
#include "cpu/sparc/leon.h"

#include <string.h>

#include "cpu/sparc/check.h"
#include "cpu/sparc/guest.h"
#include "cpu/sparc/registers.h"
#include "cpu/sparc/windows.h"
#include "decode/basics.h"

static void reset(Cpu *cpu)
{
    LeonCpu *leon = (LeonCpu *)cpu;

    leon_reset_windows(leon);
    leon->psr = PSR_S | PSR_PS;
    leon->wim = 1;
    leon->asr17 = ASR17_V8 | (leon_windows(cpu) - 1);
}

void leon_settle(LeonCpu *leon)
{
    SparcCpu *sparc = &leon->sparc;

    sparc_set_pc(sparc, sparc->cpu.at.pc, sparc->cpu.at.mode & LEON_MODE_NPC ? leon->npc : sparc_npc(sparc));
    leon->npc = 0;
}

void leon_set_verdict(LeonCpu *leon, Verdict verdict)
{
    leon->sparc.cpu.at.mode |= verdict << LEON_MODE_VERDICT_SHIFT;
}

static void normalise(Cpu *cpu)
{
    leon_settle((LeonCpu *)cpu);
}

uint32_t leon_psr(const LeonCpu *leon)
{
    return (uint32_t)(PSR_VERSION | (sparc_ccr(&leon->sparc) & 15) << PSR_ICC_SHIFT |
                      (leon->sparc.cpu.at.mode & SPARC_MODE_FPU_ON ? PSR_EF : 0) | leon->psr | leon->cwp);
}

static void set_psr(LeonCpu *leon, uint32_t psr)
{
    Cpu *cpu = &leon->sparc.cpu;

    sparc_set_ccr(&leon->sparc, psr >> PSR_ICC_SHIFT & 15);
    leon_set_cwp(leon, (psr & PSR_CWP) % leon_windows(cpu));
    cpu->at.mode = (cpu->at.mode & ~(uint64_t)SPARC_MODE_FPU_ON) | (psr & PSR_EF ? SPARC_MODE_FPU_ON : 0);
    leon->psr = psr & PSR_CONTROL;
    leon->trap_window = psr & PSR_ET ? 0 : leon->trap_window;
}

static void read_register(const Cpu *cpu, unsigned index, void *value)
{
    const LeonCpu *leon = (const LeonCpu *)cpu;
    uint64_t word;

    switch (index) {
    case REG_NPC: word = cpu->at.mode & LEON_MODE_NPC ? leon->npc : sparc_npc(&leon->sparc); break;
    case REG_PSR: word = leon_psr(leon); break;
    case REG_WIM: word = leon->wim; break;
    case REG_TBR: word = leon->tbr; break;
    case REG_ASR17: word = leon->asr17; break;
    case REG_ASR18: word = leon->asr18; break;
    default: sparc_read_register(cpu, index, value); return;
    }
    memcpy(value, &word, sizeof(uint32_t));
}

static void write_register(Cpu *cpu, unsigned index, const void *value)
{
    LeonCpu *leon = (LeonCpu *)cpu;
    uint32_t word;

    memcpy(&word, value, sizeof word);
    switch (index) {
    case REG_PSR: set_psr(leon, word); break;
    case REG_WIM: leon->wim = word & low_mask(leon_windows(cpu)); break;
    case REG_TBR: leon->tbr = word & (TBR_TBA | TBR_TT); break;
    case REG_ASR17: leon->asr17 ^= (leon->asr17 ^ word) & (ASR17_SV | ASR17_DWT); break;
    case REG_ASR18: leon->asr18 = word; break;
    case REG_DROP_WINDOWS: leon->wim = 1ULL << (leon->cwp + 1) % leon_windows(cpu); break;
    default: sparc_write_register(cpu, index, value);
    }
}

static void describe_trap(const Cpu *cpu, char text[GUEST_TEXT_SIZE])
{
    leon_describe_trap(cpu->trap, text);
}

const Guest leon3_guest = {
    .name = "sparc",
    .cpu_size = sizeof(LeonCpu),
    .address_bits = 32,
    .big_endian = true,
    .bank_slots = SPARC_BANK_SLOTS,
    .bank_limits = offsetof(SparcCpu, save_limit),
    .busiest_slots = sparc_busiest_slots,
    .float_policy = {FLOAT_NAN_SECOND, true, false},
    .registers = sparc_registers_leon,
    .register_count = SPARC_REGISTER_COUNT_leon,
    .views = sparc_views_leon,
    .view_count = SPARC_VIEW_COUNT_leon,
    .rules = &leon3_rules,
    .remote = &leon3_remote,
    .results = sparc_results,
    .reset = reset,
    .lift = leon_lift,
    .read_register = read_register,
    .write_register = write_register,
    .normalise = normalise,
    .disassemble = sparc_disassemble,
    .describe_trap = describe_trap,
    .backtrace = leon_backtrace,
};
