/* SPARC: the ring of windows, delay slots and the FPU. */
#include "cpu/sparc/sparc.h"

#include <string.h>

#include "cpu/sparc/leon.h"
#include "debugger/views/family.h"

enum { MOST_SPILLED = 24, MOST_FRAMES = 256 };

/* The frames from the innermost on, as far as the picture needs them. */
typedef struct {
    const Subject *subject;
    StackFrame frame;
    bool has_frame;
} Walk;

static void print_owners(Walk *walk, unsigned window, FILE *out)
{
    bool is_first = true;

    for (StackFrame *frame = &walk->frame; walk->has_frame && frame->window <= window; is_first = false) {
        text_print(out, "%s#%u %s", is_first ? "  " : ", ", frame->level, stack_function(walk->subject, frame) ?: "??");
        walk->has_frame = stack_caller(walk->subject, frame, frame) && frame->level < MOST_FRAMES;
    }
    fputs(is_first ? "  no frame\n" : "\n", out);
}

static void print_spilled(Walk *walk, FILE *out)
{
    const Cpu *cpu = walk->subject->cpu;

    for (unsigned shown = 0; walk->has_frame; shown++) {
        if (shown == MOST_SPILLED) {
            fputs("        and more\n", out);
            return;
        }
        fprintf(out, "        spilled  sp=0x%" PRIx64, sparc_wrap(cpu, walk->frame.registers[SPARC_SP].value));
        print_owners(walk, walk->frame.window, out);
    }
}

typedef struct {
    unsigned size, cwp, live;
    uint32_t invalid;          /* a bit for each age */
    uint64_t sp[MOST_WINDOWS]; /* by age */
} Ring;

/* A save moves up the picture, and a restore down. */
static bool print_ring(ViewRequest *request, const Ring *ring)
{
    const Cpu *cpu = request->subject->cpu;
    Walk walk = {.subject = request->subject, .has_frame = true};
    FILE *out = request->out;

    stack_innermost(walk.subject, &walk.frame);
    for (unsigned row = 0; row < ring->size; row++) {
        unsigned age = (row + ring->live + 1) % ring->size;
        const char *edge = !row ? ".-" : row == ring->size - 1 ? "'-" : "| ";

        if (ring->live == ring->size)
            age = row;
        fprintf(out, "%s%sw%-2u ", edge, age ? "  " : "=>",
                (cpu->features & SPARC_V9 ? ring->cwp - age : ring->cwp + age) % ring->size);
        if (age >= ring->live) {
            fputs(ring->invalid >> age & 1 ? "invalid\n" : "free\n", out);
            continue;
        }
        fprintf(out, "%-7s  sp=0x%" PRIx64, age ? "live" : "current", sparc_wrap(cpu, ring->sp[age]));
        print_owners(&walk, age, out);
    }
    print_spilled(&walk, out);
    return true;
}

static bool print_windows(ViewRequest *request)
{
    const SparcCpu *sparc = (const SparcCpu *)request->subject->cpu;
    SparcWindow windows[SPARC_LIVE_WINDOWS];
    Ring ring = {SPARC_WINDOWS, sparc_cwp(sparc), .live = sparc_copy_windows(sparc, windows)};

    ring.invalid = 1U << ring.live;
    for (unsigned age = 0; age < ring.live; age++)
        ring.sp[age] = windows[ring.live - 1 - age].sp;
    fprintf(request->out, "CWP is %u. Saves before a spill: %u. Restores before a fill: %u.\n", ring.cwp,
            SPARC_LIVE_WINDOWS - ring.live, ring.live - 1);
    return print_ring(request, &ring);
}

static bool print_leon_windows(ViewRequest *request)
{
    const LeonCpu *leon = (const LeonCpu *)request->subject->cpu;
    Ring ring = {leon_windows(&leon->sparc.cpu), (unsigned)leon->cwp, .live = leon_live_windows(leon)};

    for (unsigned age = 0; age < ring.size; age++) {
        ring.invalid |= (uint32_t)(leon->wim >> (ring.cwp + age) % ring.size & 1) << age;
        ring.sp[age] = leon_window_register(leon, age, SPARC_SP);
    }
    fprintf(request->out, "CWP is %u, and WIM is 0x%" PRIx64 ".%s\n", ring.cwp, leon->wim,
            ring.invalid & 1 ? " The current window is invalid." : "");
    return print_ring(request, &ring);
}

static bool print_float(ViewRequest *request)
{
    const Cpu *cpu = request->subject->cpu;
    const uint64_t *pairs = ((const SparcCpu *)cpu)->f;
    char text[VALUE_TEXT_SIZE];

    for (unsigned n = 0; n < (cpu->features & SPARC_V9 ? 64 : 32); n += 2) {
        const uint8_t *bytes = (const uint8_t *)&pairs[n / 2];

        if (!pairs[n / 2])
            continue;
        fprintf(request->out, "d%-13u 0x%016" PRIx64 "  %s", n, pairs[n / 2], value_float_text(64, bytes, text));
        for (unsigned odd = 0; odd < 2 && n < 32; odd++)
            fprintf(request->out, "  f%u=%s", n + odd, value_lane_text(LANE_TYPE("f32"), bytes, !odd, text));
        fputc('\n', request->out);
    }
    view_register_named(request, "fsr");
    if (cpu->features & SPARC_V9) {
        view_register_named(request, "fprs");
        view_register_named(request, "gsr");
    }
    return true;
}

static void print_stop(const Subject *subject, FILE *out)
{
    if (!(subject->cpu->at.mode & MODE_PENDING))
        return;
    fputs("In a delay slot; control then goes to ", out);
    symbols_print_address(subject->symbols, subject->cpu->at.pending, out);
    fputs(".\n", out);
}

static bool target(const Cpu *cpu, uint64_t pc, uint64_t *address)
{
    SparcInsn insn;

    return sparc_read_insn(cpu, pc, &insn) && sparc_target(&insn, pc, cpu->features, address);
}

static Crossing crossing(const Cpu *cpu)
{
    SparcInsn insn;

    if (!(cpu->at.mode & MODE_PENDING) || !sparc_read_insn(cpu, cpu->at.pc - 4, &insn))
        return CROSSING_NONE;
    if (insn.op == SPARC_CALL || (insn.op == SPARC_JMPL && insn.rd == SPARC_O7))
        return CROSSING_CALL;
    if (insn.op == SPARC_RETURN || (insn.op == SPARC_JMPL && (insn.rs1 == SPARC_O7 || insn.rs1 == SPARC_I7)))
        return CROSSING_RETURN;
    return CROSSING_NONE;
}

static Crossing leon_crossing(const Cpu *cpu)
{
    SparcInsn insn;

    return sparc_read_insn(cpu, cpu->at.pc, &insn) && insn.op == SPARC_RETT ? CROSSING_TRAP_RETURN : crossing(cpu);
}

static uint64_t trap_count(const Cpu *cpu)
{
    return leon_trap_count((const LeonCpu *)cpu);
}

static const char *const roundings[] = {"nearest", "zero", "up", "down"};
static const char *const orders[] = {"equal", "less", "greater", "unordered"};
static const char *const trap_types[] = {"none",     "ieee-754", "unfinished",       "unimplemented",
                                         "sequence", "hardware", "invalid-register", "7"};

/* clang-format off */
#define BIT(owner, name, shift) {owner, name, shift, 1, NULL}
#define CODES(owner, prefix, shift) \
    BIT(owner, prefix "N", (shift) + 3), BIT(owner, prefix "Z", (shift) + 2), BIT(owner, prefix "V", (shift) + 1), \
    BIT(owner, prefix "C", shift)
#define EXCEPTIONS(suffix, shift) \
    BIT("fsr", "NV" suffix, (shift) + 4), BIT("fsr", "OF" suffix, (shift) + 3), BIT("fsr", "UF" suffix, (shift) + 2), \
    BIT("fsr", "DZ" suffix, (shift) + 1), BIT("fsr", "NX" suffix, shift)

static const StatusField fields[] = {
    CODES("icc", "", 0), CODES("xcc", "", 0), CODES("ccr", "xcc.", 4), CODES("ccr", "icc.", 0),
    {"fsr", "RD", 30, 2, roundings}, EXCEPTIONS("M", 23), BIT("fsr", "NS", 22), {"fsr", "ftt", 14, 3, trap_types},
    {"fsr", "fcc0", 10, 2, orders}, {"fsr", "fcc1", 32, 2, orders}, {"fsr", "fcc2", 34, 2, orders},
    {"fsr", "fcc3", 36, 2, orders}, EXCEPTIONS("A", 5), EXCEPTIONS("C", 0),
    CODES("psr", "", PSR_ICC_SHIFT), BIT("psr", "EF", 12), {"psr", "PIL", PSR_PIL_SHIFT, 4, NULL}, BIT("psr", "S", 7),
    BIT("psr", "PS", 6), BIT("psr", "ET", 5), {"psr", "CWP", 0, 5, NULL}, {"tbr", "tt", TBR_TT_SHIFT, 8, NULL},
    BIT("asr17", "DWT", 14), BIT("asr17", "SV", 13),
    BIT("fprs", "FEF", 2), BIT("fprs", "DU", 1), BIT("fprs", "DL", 0),
    {"gsr", "mask", 32, 32, NULL}, BIT("gsr", "IM", 27), {"gsr", "IRND", 25, 2, roundings},
    {"gsr", "scale", 3, 5, NULL}, {"gsr", "align", 0, 3, NULL},
    {0},
};
/* clang-format on */

static const char windows_help[] = "the ring of register windows, and whose frame each is";
static const char float_help[] = "the floating-point registers that are not 0, and the FSR";

static const View views[] = {{"windows", "", windows_help, print_windows}, {"float", "", float_help, print_float}, {0}};

static const View leon_views[] = {
    {"windows", "", windows_help, print_leon_windows},
    {"float", "", float_help, print_float},
    {"traps", "", "the trap that is being handled, and how often each has been taken", view_traps},
    {"devices", "", "the board's time, and each device's registers", view_devices},
    {0},
};

const ViewFamily sparc_view_family = {
    .views = views, .fields = fields, .print_stop = print_stop, .target = target, .crossing = crossing};
const ViewFamily leon3_view_family = {.views = leon_views,
                                      .fields = fields,
                                      .print_stop = print_stop,
                                      .target = target,
                                      .crossing = leon_crossing,
                                      .trap_count = trap_count};
