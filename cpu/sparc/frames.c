/* SPARC's stack frames. All that there is to know of one is whether it has a window of its own. */
#include "cpu/sparc/frames.h"

#include <string.h>

#include "cpu/sparc/leon.h"
#include "decode/basics.h"

static SparcOp op_at(const Cpu *cpu, uint64_t pc)
{
    SparcInsn insn;

    return sparc_read_insn(cpu, pc, &insn) ? insn.op : SPARC_INVALID;
}

bool sparc_is_call(const Cpu *cpu, uint64_t pc)
{
    SparcOp op = pc % 4 ? SPARC_INVALID : op_at(cpu, pc);

    return op == SPARC_CALL || op == SPARC_JMPL;
}

static bool leaves_for_good(SparcOp op)
{
    return op == SPARC_CALL || op == SPARC_JMPL || op == SPARC_RETURN;
}

static bool has_left_window(const Cpu *cpu, uint64_t pc)
{
    enum { FARTHEST = 32 };

    for (uint64_t back = 4; back <= FARTHEST; back += 4) {
        SparcOp op = op_at(cpu, pc - back);

        if (op == SPARC_RETURN)
            return back == 4;
        if (op == SPARC_SAVE || leaves_for_good(op_at(cpu, pc - back - 4)))
            return false;
        if (op == SPARC_RESTORE)
            return true;
    }
    return false;
}

/* A save on the way means that the function has yet to open its window. */
bool sparc_runs_in_leaf(const Cpu *cpu, uint64_t pc, bool is_in_delay_slot)
{
    enum { FARTHEST = 4096 };
    SparcInsn insn;

    if (is_in_delay_slot && sparc_read_insn(cpu, pc - 4, &insn) &&
        (insn.op == SPARC_RETURN || (insn.op == SPARC_JMPL && !insn.rd)))
        return insn.op == SPARC_RETURN || insn.rs1 != SPARC_I7;
    for (uint64_t offset = 0; offset < FARTHEST && sparc_read_insn(cpu, pc + offset, &insn); offset += 4) {
        if (insn.op == SPARC_SAVE || (insn.op == SPARC_JMPL && insn.rs1 == SPARC_O7))
            return true;
        if (insn.op == SPARC_RESTORE || insn.op == SPARC_RETURN || insn.op == SPARC_CALL ||
            (insn.op == SPARC_JMPL && insn.rs1 == SPARC_I7))
            return false;
    }
    return true;
}

static bool has_saved(const Cpu *cpu, uint64_t function, uint64_t pc)
{
    enum { LONGEST_PROLOGUE = 256 };

    for (uint64_t at = function; at < pc && at - function < LONGEST_PROLOGUE; at += 4)
        if (op_at(cpu, at) == SPARC_SAVE)
            return true;
    return false;
}

static bool guess(const Cpu *cpu, const FramePoint *point, FrameShape *shape)
{
    *shape = (FrameShape){.cfa = {true, SPARC_SP, sparc_stack_bias(cpu)}};
    if (point->is_in_call)
        shape->has_window = true;
    else if (point->function)
        shape->has_window = has_saved(cpu, point->function, point->pc) && !has_left_window(cpu, point->pc);
    else
        shape->has_window = !sparc_runs_in_leaf(cpu, point->pc, true);
    return true;
}

static bool read_live_window(const Cpu *cpu, unsigned age, uint64_t registers[WINDOW_SIZE])
{
    SparcWindow windows[SPARC_LIVE_WINDOWS];
    unsigned count = sparc_copy_windows((const SparcCpu *)cpu, windows);

    if (age < count)
        memcpy(registers, windows[count - 1 - age].registers, sizeof windows->registers);
    return age < count;
}

/* clang-format off */
#define EIGHT(prefix) prefix "0", prefix "1", prefix "2", prefix "3", prefix "4", prefix "5", prefix "6", prefix "7"
#define TEN(prefix) EIGHT(prefix), prefix "8", prefix "9"
#define UPPER(n) [32 + (n)] = "f" #n

/* GCC numbers V9's upper registers as if they too had halves. */
static const char *const dwarf_names[] = {
    EIGHT("g"), EIGHT("o"), EIGHT("l"), EIGHT("i"), TEN("f"), TEN("f1"), TEN("f2"), "f30", "f31",
    UPPER(32), UPPER(34), UPPER(36), UPPER(38), UPPER(40), UPPER(42), UPPER(44), UPPER(46),
    UPPER(48), UPPER(50), UPPER(52), UPPER(54), UPPER(56), UPPER(58), UPPER(60), UPPER(62)};
/* clang-format on */

#define COMMON_FRAMES                                                                                         \
    .dwarf_names = dwarf_names, .dwarf_count = COUNT_OF(dwarf_names), .general_count = 32, .sp = SPARC_SP,    \
    .fp = SPARC_FP, .thread_pointer = "g7", .link_distance = 8, .pair_results = {"o0", "o1"}, .guess = guess, \
    .first_out = SPARC_O0, .first_in_window = SPARC_L0, .has_left_window = has_left_window

const GuestFrames sparc_frames_32 = {COMMON_FRAMES, .float_results = {"f0", "d0"},
                                     .read_live_window = read_live_window};
const GuestFrames sparc_frames_64 = {COMMON_FRAMES, .float_results = {"f0", "d0", "q0"},
                                     .read_live_window = read_live_window};
const GuestFrames leon3_frames = {COMMON_FRAMES, .float_results = {"f0", "d0"},
                                  .read_live_window = leon_read_live_window, .find_trap = leon_find_trap};
