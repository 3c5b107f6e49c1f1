/* SPARC as the rest of Tercet sees it. */
#include <endian.h>
#include <inttypes.h>
#include <stdio.h>

#include "cpu/sparc/check.h"
#include "cpu/sparc/guest.h"
#include "cpu/sparc/registers.h"
#include "cpu/sparc/windows.h"
#include "decode/basics.h"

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
                         (cpu->at.mode & (SPARC_MODE_SOFT_FLOAT | SPARC_MODE_FPU_ON)) | (pending ? MODE_PENDING : 0)};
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

/* Above the window's save area, the 32-bit ABI keeps a word for the address of a structure result. Then come a word for
 * each argument, of which the first six are in registers. */
static void enter(Cpu *cpu, const GuestEntry *entry)
{
    enum { IN_REGISTERS = 6 };
    SparcCpu *sparc = (SparcCpu *)cpu;
    const unsigned word = cpu->guest->address_bits / 8, first = word == 4 ? 17 : 16;

    sparc_drop_windows(sparc);
    sparc_set_pc(sparc, entry->pc, entry->pc + 4);
    *sparc_register(sparc, SPARC_SP) = entry->stack_top - sparc_stack_bias(cpu);
    if (entry->return_address)
        *sparc_register(sparc, SPARC_O7) = entry->return_address - 8;
    for (unsigned i = 0; i < entry->argument_count; i++) {
        uint64_t bytes = htobe64(entry->arguments[i] << (64 - 8 * word));

        if (i < IN_REGISTERS)
            *sparc_register(sparc, SPARC_O0 + i) = sparc_wrap(cpu, entry->arguments[i]);
        else
            memory_write(cpu->memory, entry->stack_top + (uint64_t)(first + i) * word, &bytes, word);
    }
}

static void skip(Cpu *cpu)
{
    uint64_t npc = sparc_npc((SparcCpu *)cpu);

    sparc_set_pc((SparcCpu *)cpu, npc, npc + 4);
}

bool sparc_read_insn(const Cpu *cpu, uint64_t pc, SparcInsn *insn)
{
    uint32_t word;

    if (!memory_read(cpu->memory, pc, &word, sizeof word))
        return false;
    *insn = sparc_decode(be32toh(word), cpu->features);
    return true;
}

size_t sparc_disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE])
{
    SparcInsn insn;

    if (!sparc_read_insn(cpu, pc, &insn))
        return 0;
    sparc_print(&insn, pc, cpu->features, text);
    return 4;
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

static const char *const trap_names[] = {
    "illegal-instruction", "privileged-instruction", "privileged-action", "data-access",   "division-by-zero",
    "tag-overflow",        "float-exception",        "window-misaligned", "software-trap", NULL};
_Static_assert(COUNT_OF(trap_names) == SPARC_TRAP_SOFTWARE - TRAP_GUEST + 2, "each trap has a name");

static const CpuModel v8_models[] = {{"max", SPARC_ALL_V8}, {"v8", SPARC_ALL_V8}, {NULL, 0}};
static const CpuModel v9_models[] = {
    {"max", SPARC_ALL_V9},
    {"v9", SPARC_V8 | SPARC_V9},
    {"ultrasparc", SPARC_V8 | SPARC_V9 | SPARC_VIS1},
    {"ultrasparc3", SPARC_V8 | SPARC_V9 | SPARC_VIS1 | SPARC_VIS2},
    {"niagara3", SPARC_ALL_V9},
    {NULL, 0},
};

const char *const sparc_results[] = {"o0", "o1", "f0", "f1", NULL};
static const char *const v8_conditions[] = {"y", "icc.n", "icc.z", "icc.v", "icc.c", "fcc0", NULL};
static const char *const v9_conditions[] = {"y", "ccr", "fcc0", "fcc1", "fcc2", "fcc3", NULL};

const uint32_t sparc_busiest_slots[] = {IR_BANKED + SPARC_SP - SPARC_O0, IR_BANKED, 0}; /* and %o0 */

#define SPARC_GUEST(id, bits, version)                                                                                 \
    {                                                                                                                  \
        .name = #id, .remote = &id##_remote, .cpu_size = sizeof(SparcCpu), .address_bits = (bits), .big_endian = true, \
        .bank_slots = SPARC_BANK_SLOTS, .float_policy = {FLOAT_NAN_SECOND, true, false}, .models = version##_models,   \
        .registers = sparc_registers_##version, .register_count = SPARC_REGISTER_COUNT_##version,                      \
        .views = sparc_views_##version, .view_count = SPARC_VIEW_COUNT_##version, .results = sparc_results,            \
        .conditions = version##_conditions, .trap_names = trap_names, .enter = enter, .skip = skip,                    \
        .bank_limits = offsetof(SparcCpu, save_limit), .bank_depth = SPARC_WINDOWS - 2,                                \
        .busiest_slots = sparc_busiest_slots, .reset = reset, .lift = sparc_lift,                                      \
        .read_register = sparc_read_register, .write_register = sparc_write_register,                                  \
        .disassemble = sparc_disassemble, .describe_trap = describe_trap, .backtrace = sparc_backtrace,                \
        .rules = &sparc_rules_##bits,                                                                                  \
    }

const Guest sparc_guest = SPARC_GUEST(sparc, 32, v8);
const Guest sparc32plus_guest = SPARC_GUEST(sparc32plus, 32, v9);
const Guest sparc64_guest = SPARC_GUEST(sparc64, 64, v9);
