/* Starts and ends wavefronts. The unit goes from one work-group to the next without leaving generated code. */
#include "cpu/r600/steps.h"
#include "cpu/r600/transfer.h"

void r600_prepare(R600Cpu *r600, uint64_t entry, const uint32_t groups[3], const uint32_t local[3], bool has_barriers)
{
    R600Dispatch *dispatch = &r600->dispatch;

    dispatch->entry = entry;
    memcpy(dispatch->groups, groups, sizeof dispatch->groups);
    dispatch->items = local[0] * local[1] * local[2];
    dispatch->width = r600_chip(&r600->cpu)->wavefront_size;
    /* Wavefronts that take turns in one register file stay in the host's cache. */
    dispatch->resident = has_barriers ? dispatch->items : dispatch->width;
    for (uint32_t item = 0; item < dispatch->items; item++) {
        dispatch->local_id[0][item] = item % local[0];
        dispatch->local_id[1][item] = item / local[0] % local[1];
        dispatch->local_id[2][item] = item / local[0] / local[1];
        for (int c = 0; c < 3 && item % SLICE_LANES == 0; c++)
            dispatch->first_id[c][item / SLICE_LANES] = dispatch->local_id[c][item];
    }
}

void r600_adopt(R600Cpu *r600, const R600Plan *plan, const uint8_t arguments[R600_ARGUMENTS_SIZE])
{
    r600->plan = plan;
    memcpy(r600->arguments, arguments, sizeof r600->arguments);
    memset(r600->windows, 0, plan->window_count * sizeof *r600->windows);
}

/* `place` is where its lanes start, among those of all the files. */
WIDEST_INLINE void start_wavefront(const R600Dispatch *dispatch, R600Wavefront *wavefront, uint32_t place)
{
    uint64_t lanes = wavefront->lanes;

    wavefront->control = (R600Control){.active = lanes, .next_active = lanes, .running = lanes, .alive = lanes};
    wavefront->pc = dispatch->entry;
    wavefront->mode = wavefront->barriers = wavefront->call_depth = 0;
    wavefront->file = place / R600_LANES * R600_FILE_ROWS * sizeof(R600Lanes);
}

WIDEST_INLINE void give_ids(R600Cpu *r600, R600Lanes *file, size_t shift, uint32_t count)
{
    const R600Dispatch *dispatch = &r600->dispatch;
    uint64_t slices = FIRST_LANES & ALL_LANES >> (R600_LANES - count);
    uint64_t as_lanes = r600->plan ? r600->plan->steps[1].live.lanes.words[0] : UINT64_MAX;

#pragma GCC unroll 3
    for (unsigned c = 0; c < 3; c++) {
        const uint32_t *ids = &dispatch->local_id[c][dispatch->next_item];
        Slice group_id = SPLAT(dispatch->group_id[c]);

        SLICE_AT(r600_firsts(file, c)) = SLICE_AT(&dispatch->first_id[c][dispatch->next_item / SLICE_LANES]);
        SLICE_AT(r600_firsts(file, 4 + c)) = group_id;
        if (as_lanes >> c & 1)
            IN_SLICES(slices, SLICE_AT(&file[c].lane[shift + first]) = SLICE_AT(&ids[first]));
        if (as_lanes >> (4 + c) & 1)
            IN_SLICES(slices, SLICE_AT(&file[4 + c].lane[shift + first]) = group_id);
    }
}

/* Gives the wavefront the group's next work-items, and returns how many. */
WIDEST_INLINE uint32_t take_items(R600Cpu *r600, R600Wavefront *wavefront, uint32_t place)
{
    R600Dispatch *dispatch = &r600->dispatch;
    uint32_t left = dispatch->items - dispatch->next_item, count = left < dispatch->width ? left : dispatch->width;
    unsigned shift = place % R600_LANES;

    wavefront->lanes = ALL_LANES >> (R600_LANES - count) << shift;
    wavefront->first_item = (int64_t)dispatch->next_item - shift;
    if (count == R600_LANES) /* as constants, these save all the arithmetic */
        give_ids(r600, r600->files[place / R600_LANES], 0, R600_LANES);
    else
        give_ids(r600, r600->files[place / R600_LANES], shift, count);
    dispatch->next_item += count;
    return count;
}

FOR_WIDEST_HOST static void start_wavefronts(R600Cpu *r600)
{
    R600Dispatch *dispatch = &r600->dispatch;
    R600Wavefront *wavefront = r600->wavefronts;

    for (uint32_t place = 0; place < dispatch->resident && dispatch->next_item < dispatch->items; wavefront++) {
        uint32_t count = take_items(r600, wavefront, place);

        start_wavefront(dispatch, wavefront, place);
        wavefront->next = (size_t)(wavefront + 1 - r600->wavefronts) * sizeof *wavefront;
        place += count;
    }
    wavefront[-1].next = r600->wavefront = r600->file = 0;
    dispatch->ended = false;
}

void r600_start(R600Cpu *r600, uint64_t first, uint64_t end)
{
    R600Dispatch *dispatch = &r600->dispatch;

    dispatch->group = first;
    dispatch->end_group = end;
    dispatch->next_item = 0;
    for (int c = 0; c < 3; first /= dispatch->groups[c++])
        dispatch->group_id[c] = (uint32_t)(first % dispatch->groups[c]);
    start_wavefronts(r600);
    r600->now = r600->wavefronts[0].control;
    r600->cpu.at = (Location){.pc = dispatch->entry};
}

void r600_start_alone(R600Cpu *r600, uint64_t entry, unsigned count)
{
    R600Dispatch *dispatch = &r600->dispatch;

    memset(dispatch, 0, offsetof(R600Dispatch, local_id));
    dispatch->entry = entry;
    r600->wavefronts[0].lanes = ALL_LANES >> (R600_LANES - count);
    r600->wavefronts[0].first_item = 0;
    start_wavefront(dispatch, r600->wavefronts, 0);
    dispatch->items = dispatch->next_item = dispatch->resident = count;
    r600->wavefronts[0].next = r600->wavefront = r600->file = 0;
    r600->now = r600->wavefronts[0].control;
    r600->cpu.at = (Location){.pc = entry};
}

WIDEST_INLINE void next_group(R600Cpu *r600)
{
    R600Dispatch *dispatch = &r600->dispatch;

    if (dispatch->group + 1 >= dispatch->end_group)
        cpu_trap(&r600->cpu, TRAP_END, 0);
    dispatch->group++;
    dispatch->next_item = 0;
    for (int c = 0; c < 3 && ++dispatch->group_id[c] == dispatch->groups[c]; c++)
        dispatch->group_id[c] = 0;
}

static R600Wavefront *successor(R600Cpu *r600, const R600Wavefront *wavefront)
{
    return (R600Wavefront *)((char *)r600->wavefronts + wavefront->next);
}

static void report_divergence(R600Cpu *r600)
{
    const uint32_t *id = r600->dispatch.group_id;

    cpu_report(&r600->cpu, FINDING_BARRIER_DIVERGENCE, r600->dispatch.barrier,
               "only some work-items of group (%u, %u, %u) reach this barrier; move it out of the branch or loop "
               "in which they differ",
               id[0], id[1], id[2]);
}

static uint64_t end_wavefront(Cpu *cpu, uint64_t unused_a, uint64_t unused_b, uint64_t unused_c)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Wavefront *ending = r600_wavefront(r600), *before = ending;

    (void)unused_a, (void)unused_b, (void)unused_c;
    if (ending->next == r600->wavefront) {
        if (r600->dispatch.next_item == r600->dispatch.items)
            next_group(r600);
        start_wavefronts(r600);
        return 0;
    }
    while (before->next != r600->wavefront)
        before = successor(r600, before);
    if (before->barriers > ending->barriers)
        report_divergence(r600);
    r600->dispatch.ended = true;
    r600->wavefront = before->next = ending->next;
    r600->file = r600_wavefront(r600)->file;
    return 0;
}

/* A wavefront that is alone is never resumed, so generated code needs only its lanes. */
FOR_WIDEST_HOST static uint64_t replace_wavefront(Cpu *cpu, uint64_t unused_a, uint64_t unused_b, uint64_t unused_c)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Dispatch *dispatch = &r600->dispatch;

    (void)unused_a, (void)unused_b, (void)unused_c;
    if (dispatch->next_item == dispatch->items)
        next_group(r600);
    take_items(r600, r600->wavefronts, 0);
    return 0;
}

static uint64_t check_barrier(Cpu *cpu, uint64_t mask, uint64_t address, uint64_t unused)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Wavefront *wavefront = r600_wavefront(r600);

    (void)unused;
    if (!mask)
        return 0;
    wavefront->barriers++;
    r600->dispatch.barrier = address;
    if (mask != wavefront->lanes || r600->dispatch.ended)
        report_divergence(r600);
    return 0;
}

const IrHelper r600_end_wavefront = {"end_wavefront", end_wavefront};
const IrHelper r600_replace_wavefront = {"replace_wavefront", replace_wavefront};
const IrHelper r600_check_barrier = {"check_barrier", check_barrier};
