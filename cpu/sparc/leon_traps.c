/* The traps that LEON takes outside the engines, and their names. lift_leon.c takes the frequent ones in IR. */
#include <inttypes.h>
#include <stdio.h>

#include "cpu/sparc/fpu.h"
#include "cpu/sparc/leon.h"

unsigned leon_trap_type(Trap trap)
{
    switch (trap.kind) {
    case TRAP_FETCH: return TT_INSTRUCTION_ACCESS;
    case TRAP_ALIGNMENT: return TT_MISALIGNED;
    case SPARC_TRAP_ILLEGAL: return TT_ILLEGAL_INSTRUCTION;
    case SPARC_TRAP_PRIVILEGED_OPCODE: return TT_PRIVILEGED_INSTRUCTION;
    case SPARC_TRAP_DIVISION_BY_ZERO: return TT_DIVISION_BY_ZERO;
    case SPARC_TRAP_TAG_OVERFLOW: return TT_TAG_OVERFLOW;
    case SPARC_TRAP_FP_EXCEPTION:
    case LEON_TRAP_FPU: return TT_FP_EXCEPTION;
    case SPARC_TRAP_SOFTWARE: return TT_SOFTWARE + (unsigned)trap.value;
    case LEON_TRAP_TYPE: return (unsigned)trap.value;
    case LEON_TRAP_STORE: return TT_WRITE_ERROR;
    default: return TT_DATA_ACCESS;
    }
}

void leon_set_interrupt_level(LeonCpu *leon, unsigned level)
{
    leon->urgency = (uint64_t)(level + (level == LEON_NMI)) << PSR_PIL_SHIFT;
}

/* Each cache has two bits of state, and one that asks for it to be frozen at an interrupt. */
static void freeze_caches(LeonCpu *leon)
{
    enum { ENABLED = 3, FROZEN = 1, FREEZE_SHIFT = 4 };

    for (unsigned cache = 0; cache < 2; cache++)
        if (leon->cache_control >> (FREEZE_SHIFT + cache) & 1 && (leon->cache_control >> 2 * cache & 3) == ENABLED)
            leon->cache_control ^= (ENABLED ^ FROZEN) << 2 * cache;
}

bool leon_take_trap(LeonCpu *leon, Trap trap)
{
    SparcCpu *sparc = &leon->sparc;
    const unsigned type = leon_trap_type(trap);
    const uint64_t pc = sparc->cpu.at.pc, fp = (uint32_t)*sparc_register(sparc, SPARC_SP);

    if (!(leon->psr & PSR_ET))
        return false;
    if (trap.kind == LEON_TRAP_FPU)
        sparc->last_fpop = (sparc->last_fpop & ~(uint64_t)FSR_FTT) | trap.value << FSR_FTT_SHIFT;
    if (type / 16 == TT_INTERRUPT / 16)
        freeze_caches(leon);
    leon_set_cwp(leon, (unsigned)(leon->cwp ?: leon_windows(&sparc->cpu)) - 1);
    *sparc_register(sparc, SPARC_L0 + 1) = pc;
    *sparc_register(sparc, SPARC_L0 + 2) = sparc_npc(sparc);
    leon->psr = (leon->psr & PSR_PIL) | PSR_S | (leon->psr & PSR_S ? PSR_PS : 0);
    leon->tbr = (leon->tbr & TBR_TBA) | type << TBR_TT_SHIFT;

    const uint64_t handler = leon->asr17 & ASR17_SV ? leon->tbr & TBR_TBA : leon->tbr;
    sparc_set_pc(sparc, handler, handler + 4);
    sparc->cpu.executed++;
    leon->trap_pc = pc;
    leon->trap_window = leon->cwp + 1;
    leon->cause = trap;
    leon->traps_taken[type]++;
    leon->trap_frames[leon_trap_frame_index((uint32_t)fp)] = fp << 32 | pc;
    return true;
}

uint64_t leon_trap_count(const LeonCpu *leon)
{
    uint64_t count = 0;

    for (unsigned type = 0; type < TT_COUNT; type++)
        count += leon->traps_taken[type];
    return count;
}

bool leon_open_trap(const LeonCpu *leon, Trap *trap)
{
    const unsigned type = (leon->tbr & TBR_TT) >> TBR_TT_SHIFT;

    *trap = leon->cause.kind && leon_trap_type(leon->cause) == type ? leon->cause : (Trap){LEON_TRAP_TYPE, type};
    return leon->trap_window;
}

static int name_type(unsigned type, char text[GUEST_TEXT_SIZE])
{
    static const char *const names[TT_SOFTWARE] = {
        [TT_INSTRUCTION_ACCESS] = "instruction_access_exception",
        [TT_ILLEGAL_INSTRUCTION] = "illegal_instruction",
        [TT_PRIVILEGED_INSTRUCTION] = "privileged_instruction",
        [TT_FP_DISABLED] = "fp_disabled",
        [TT_WINDOW_OVERFLOW] = "window_overflow",
        [TT_WINDOW_UNDERFLOW] = "window_underflow",
        [TT_MISALIGNED] = "mem_address_not_aligned",
        [TT_FP_EXCEPTION] = "fp_exception",
        [TT_DATA_ACCESS] = "data_access_exception",
        [TT_TAG_OVERFLOW] = "tag_overflow",
        [TT_CP_DISABLED] = "cp_disabled",
        [TT_DIVISION_BY_ZERO] = "division_by_zero",
        [TT_WRITE_ERROR] = "write_error",
    };

    if (type >= TT_SOFTWARE)
        return snprintf(text, GUEST_TEXT_SIZE, "trap_instruction %u (0x%02x)", type - TT_SOFTWARE, type);
    if (!names[type])
        return snprintf(text, GUEST_TEXT_SIZE, "interrupt_level_%u (0x%02x)", type - TT_INTERRUPT, type);
    return snprintf(text, GUEST_TEXT_SIZE, "%s (0x%02x)", names[type], type);
}

static const char *detail_format(Trap trap)
{
    switch (trap.kind) {
    case TRAP_FETCH: return ": jump to 0x%08" PRIx64 ", where there is no memory";
    case TRAP_ALIGNMENT: return ": address 0x%08" PRIx64;
    case SPARC_TRAP_ILLEGAL: return ": word 0x%08" PRIx64;
    case LEON_TRAP_FPU: return ": ftt %" PRIu64;
    case LEON_TRAP_LOAD: return ": load from 0x%08" PRIx64 ", where there is nothing";
    case LEON_TRAP_STORE: return ": store to 0x%08" PRIx64 ", where there is nothing";
    default: return NULL;
    }
}

void leon_describe_trap(Trap trap, char text[GUEST_TEXT_SIZE])
{
    const int length = name_type(leon_trap_type(trap), text);

    if (detail_format(trap))
        snprintf(text + length, GUEST_TEXT_SIZE - length, detail_format(trap), trap.value);
}
