/* R600: ALU groups, the mask stack and LDS. */
#include "cpu/r600/r600.h"

#include <string.h>
#include <sys/param.h>

#include "debugger/views/family.h"
#include "decode/basics.h"
#include "decode/number.h"
#include "decode/r600/syntax.h"

static bool read_group(const Subject *subject, R600Group *group)
{
    const Cpu *cpu = subject->cpu;
    R600Generation generation = r600_chip(cpu)->generation;
    uint64_t clause = cpu->at.mode & R600_MODE_CLAUSE;
    uint8_t bytes[R600_MAX_GROUP_SIZE];
    char text[GUEST_TEXT_SIZE];
    size_t size = cpu->guest->disassemble(cpu, cpu->at.pc, text);

    if (!clause || !subject->read(subject->context, r600_program_start(cpu, cpu->at.pc) + (clause - 1) * R600_SLOT_SIZE,
                                  bytes, R600_SLOT_SIZE))
        return false;

    R600Cf cf = r600_decode_cf(bytes, generation);

    return r600_cf_form(&cf) == R600_FORM_ALU && size <= sizeof bytes &&
           subject->read(subject->context, cpu->at.pc, bytes, size) &&
           r600_decode_group(bytes, size, generation, group);
}

static bool print_group(ViewRequest *request)
{
    static const char *const forwards[] = {"pv.x", "pv.y", "pv.z", "pv.w", "ps"};
    const R600Cpu *r600 = (const R600Cpu *)request->subject->cpu;
    R600Generation generation = r600_chip(&r600->cpu)->generation;
    unsigned width = generation == R600_GEN_CAYMAN ? R600_SLOT_T : R600_SLOTS;
    char lines[R600_SLOTS + 1][R600_LINE_SIZE];
    R600Group group;

    if (!read_group(request->subject, &group))
        return view_fail(request, "the next instruction is no ALU group");
    r600_print_slots(&group, generation, lines);
    for (unsigned slot = 0; slot < width; slot++) {
        if (group.in_slot[slot] < 0)
            fprintf(request->out, "%c -\n", "xyzwt"[slot]);
        else
            fprintf(request->out, "%s\n", lines[group.in_slot[slot]]);
    }
    for (unsigned slot = 0; slot < width; slot++) {
        if (r600->now.forwarded >> slot & r600->now.active >> request->subject->lane & 1)
            view_register_named(request, forwards[slot]);
        else
            fprintf(request->out, "%-14s -\n", forwards[slot]);
    }
    return true;
}

static void print_mask(const char *title, uint64_t mask, uint64_t lanes, FILE *out)
{
    fprintf(out, "%-10s", title);
    for (unsigned lane = 0; lane < R600_LANES; lane++)
        if (lanes >> lane & 1)
            fprintf(out, "%s%c", lane % 8 ? "" : " ", mask >> lane & 1 ? '#' : '.');
    fprintf(out, "  %d\n", __builtin_popcountll(mask & lanes));
}

static bool print_masks(ViewRequest *request)
{
    const R600Cpu *r600 = (const R600Cpu *)request->subject->cpu;
    const R600Wavefront *wavefront = r600_wavefront(r600);
    char title[32];

    print_mask("exec", r600->now.active, wavefront->lanes, request->out);
    print_mask("pred", r600->now.predicate, wavefront->lanes, request->out);
    print_mask("alive", r600->now.alive, wavefront->lanes, request->out);
    for (uint64_t depth = r600->now.depth; depth; depth--) {
        snprintf(title, sizeof title, "stack %" PRIu64, depth - 1);
        print_mask(title, wavefront->masks[depth - 1], wavefront->lanes, request->out);
    }
    for (uint64_t loop = r600->now.loop; loop; loop--)
        fprintf(request->out, "loop %-5" PRIu64 " its mask is stack %" PRIu64 "; aL is %" PRId32 "\n", loop - 1,
                wavefront->loops[loop].depth - 1, (int32_t)wavefront->loops[loop].index);
    return true;
}

/* Rows of zeros are left out, unless a range is asked for. */
static bool print_lds(ViewRequest *request)
{
    enum { ROW = 32 };
    static const uint8_t zeros[ROW];
    const R600Cpu *r600 = (const R600Cpu *)request->subject->cpu;
    const LaneType *type = LANE_TYPE("u32");
    uint64_t range[] = {0, ROW};
    unsigned given = 0;
    char word[32];
    int length;

    for (const char *rest = request->arguments; sscanf(rest, "%31s%n", word, &length) > 0; rest += length) {
        if (LANE_TYPE(word) && LANE_TYPE(word)->bits <= 64)
            type = LANE_TYPE(word);
        else if (given == 2 || !number_parse(word, &range[given++]))
            return view_fail(request, "'%s' is not a start, a size in bytes or a type such as f32", word);
    }
    if (given && range[0] >= r600->lds_size)
        return view_fail(request, "LDS has only %u bytes", r600->lds_size);

    uint64_t end = given && range[1] < r600->lds_size - range[0] ? range[0] + range[1] : r600->lds_size;

    fprintf(request->out, "LDS has %u bytes.\n", r600->lds_size);
    for (uint64_t at = range[0]; at < end; at += ROW) {
        size_t size = MIN(end - at, ROW);

        snprintf(word, sizeof word, "0x%04" PRIx64, at);
        if (8 * size >= type->bits && (given || memcmp(r600->lds + at, zeros, size) != 0))
            view_lanes(word, type, r600->lds + at, size, request->out);
    }
    return true;
}

static void print_stop(const Subject *subject, FILE *out)
{
    const R600Cpu *r600 = (const R600Cpu *)subject->cpu;
    uint64_t lanes = r600_wavefront(r600)->lanes;

    if (r600->now.active != lanes)
        fprintf(out, "Lanes on: %d of %d. Lane %u is %s.\n", __builtin_popcountll(r600->now.active),
                __builtin_popcountll(lanes), subject->lane, r600->now.active >> subject->lane & 1 ? "on" : "off");
}

/* Of the rows, those that any lane has used. */
static bool is_main_register(const Cpu *cpu, unsigned index)
{
    static const R600Lanes zeros;
    const GuestRegister *is = &cpu->guest->registers[index];
    R600Lanes row;

    if (!is->lane_bits)
        return is->kind != REGISTER_VECTOR && !after_prefix(is->name, "loop");
    cpu->guest->read_register(cpu, index, &row);
    return memcmp(&row, &zeros, sizeof row) != 0;
}

/* What lies after a clause or after the program's end is other clauses, or padding. */
static bool advance(const Cpu *cpu, Location *at)
{
    uint8_t bytes[R600_SLOT_SIZE];

    if (!(at->mode & R600_MODE_CLAUSE) && memory_peek(cpu->memory, at->pc, bytes, sizeof bytes)) {
        R600Cf cf = r600_decode_cf(bytes, r600_chip(cpu)->generation);

        if (cf.end_of_program || cf.op == R600_CF_END || cf.op == R600_CF_RETURN)
            return false;
    }
    *at = r600_location_after(cpu, *at);
    return true;
}

static const View views[] = {
    {"group", "", "the slots of the next ALU group, and the PV and PS that it can read", print_group},
    {"masks", "", "the lanes that are on, and the stack of masks", print_masks},
    {"lds", "[START [SIZE]] [TYPE]", "the work-group's local memory", print_lds},
    {0},
};

const ViewFamily r600_view_family = {
    .views = views, .print_stop = print_stop, .is_main_register = is_main_register, .advance = advance};
