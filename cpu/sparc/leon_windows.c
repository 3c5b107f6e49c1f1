/* LEON's ring of windows. It is stored unrolled, as windows.c describes, but the guest spills and fills it: here the
 * two limits are only the ends of the ring. */
#include <endian.h>
#include <string.h>

#include "cpu/sparc/frames.h"
#include "cpu/sparc/leon.h"
#include "cpu/sparc/windows.h"

static size_t ring_words(const SparcCpu *sparc)
{
    return (size_t)WINDOW * leon_windows(&sparc->cpu);
}

/* The index in the file of the outs that a value of Cpu.bank stands for. */
static size_t index_of(uint64_t bank)
{
    return (bank + sizeof(Cpu) - offsetof(SparcCpu, file)) / 8 - SPARC_BANK_SLOTS / 2;
}

static void move_limits(SparcCpu *sparc, uint64_t distance)
{
    sparc->save_limit += distance;
    sparc->restore_limit += distance;
}

static uint64_t distance_to_centre(const SparcCpu *sparc)
{
    return 8 * ((SPARC_FILE_WORDS - ring_words(sparc)) / WINDOW / 2 * WINDOW - index_of(sparc->save_limit));
}

void leon_reset_windows(LeonCpu *leon)
{
    SparcCpu *sparc = &leon->sparc;

    sparc_reset_windows(sparc);
    sparc->save_limit += distance_to_centre(sparc);
    sparc->cpu.bank = sparc->restore_limit = sparc->save_limit + 8 * (ring_words(sparc) - (size_t)2 * WINDOW);
}

/* What the ring leaves is cleared, so that equal processors have equal bytes. */
static void recentre(SparcCpu *sparc)
{
    const uint64_t distance = distance_to_centre(sparc);
    const size_t from = index_of(sparc->save_limit), to = index_of(sparc->save_limit + distance);
    const size_t words = ring_words(sparc);

    memmove(&sparc->file[to], &sparc->file[from], 8 * words);
    memset(&sparc->file[from < to ? 0 : to + words], 0, 8 * (from < to ? to : from - to));
    move_limits(sparc, distance);
    sparc->cpu.bank += distance;
}

static uint64_t turn_down(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    (void)a, (void)b, (void)c;
    if (!index_of(sparc->save_limit))
        recentre(sparc);

    uint64_t *ring = &sparc->file[index_of(sparc->save_limit)];
    memcpy(ring - WINDOW, ring + ring_words(sparc) - WINDOW, WINDOW_BYTES);
    move_limits(sparc, -(uint64_t)WINDOW_BYTES);
    return 0;
}

static uint64_t turn_up(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    (void)a, (void)b, (void)c;
    if (index_of(sparc->save_limit) + ring_words(sparc) == SPARC_FILE_WORDS)
        recentre(sparc);

    uint64_t *ring = &sparc->file[index_of(sparc->save_limit)];
    memcpy(ring + ring_words(sparc), ring, WINDOW_BYTES);
    move_limits(sparc, WINDOW_BYTES);
    return 0;
}

const IrHelper leon_turn_down = {"turn_down", turn_down}, leon_turn_up = {"turn_up", turn_up};

void leon_set_cwp(LeonCpu *leon, unsigned cwp)
{
    Cpu *cpu = &leon->sparc.cpu;

    for (; leon->cwp != cwp; leon->cwp = (leon->cwp ?: leon_windows(cpu)) - 1) {
        if (cpu->bank == leon->sparc.save_limit)
            turn_down(cpu, 0, 0, 0);
        cpu->bank -= WINDOW_BYTES;
    }
}

uint32_t leon_window_register(const LeonCpu *leon, unsigned age, unsigned number)
{
    const SparcCpu *sparc = &leon->sparc;
    size_t offset = (sparc->cpu.bank - sparc->save_limit) / 8 + (size_t)WINDOW * age + number - SPARC_O0;

    return (uint32_t)sparc->file[index_of(sparc->save_limit) + offset % ring_words(sparc)];
}

static unsigned live_windows_from(const LeonCpu *leon, unsigned age)
{
    const unsigned windows = leon_windows(&leon->sparc.cpu);
    unsigned count = 1;

    while (count < windows && !(leon->wim >> (leon->cwp + age + count) % windows & 1))
        count++;
    return count;
}

unsigned leon_live_windows(const LeonCpu *leon)
{
    return live_windows_from(leon, 0);
}

static void copy_window(const LeonCpu *leon, unsigned age, uint64_t registers[WINDOW])
{
    for (unsigned i = 0; i < WINDOW; i++)
        registers[i] = leon_window_register(leon, age, SPARC_L0 + i);
}

bool leon_read_live_window(const Cpu *cpu, unsigned age, uint64_t registers[WINDOW])
{
    copy_window((const LeonCpu *)cpu, age, registers);
    return age < leon_live_windows((const LeonCpu *)cpu);
}

/* A window that firmware has not used yet has no stack. */
unsigned leon_window_images(const Cpu *cpu, WindowImage images[MOST_WINDOWS])
{
    const LeonCpu *leon = (const LeonCpu *)cpu;
    unsigned count = 0;

    for (unsigned age = leon_live_windows(leon); age--;) {
        uint32_t sp = leon_window_register(leon, age, SPARC_SP), words[WINDOW];

        if (sp % 8 || !memory_covers(cpu->memory, sp, sp + sizeof words, MEMORY_WRITE))
            continue;
        for (unsigned i = 0; i < WINDOW; i++)
            words[i] = htobe32(leon_window_register(leon, age, SPARC_L0 + i));
        images[count] = (WindowImage){.address = sp, .size = sizeof words};
        memcpy(images[count++].words, words, sizeof words);
    }
    return count;
}

bool leon_find_trap(const Cpu *cpu, unsigned age, uint64_t fp, uint64_t *pc)
{
    const LeonCpu *leon = (const LeonCpu *)cpu;
    const uint64_t frame = leon->trap_frames[leon_trap_frame_index((uint32_t)fp)];
    const bool is_open = age < leon_windows(cpu) && (leon->cwp + age) % leon_windows(cpu) + 1 == leon->trap_window;

    *pc = is_open ? leon->trap_pc : (uint32_t)frame;
    return is_open || (frame && frame >> 32 == fp);
}

static bool read_spilled_window(const Cpu *cpu, uint64_t sp, uint64_t registers[WINDOW])
{
    uint32_t words[WINDOW];

    if (sp % 8 || !memory_read(cpu->memory, sp, words, sizeof words))
        return false;
    for (unsigned i = 0; i < WINDOW; i++)
        registers[i] = be32toh(words[i]);
    return true;
}

/* A handler that has traps disabled may have moved to any window, so the walk starts in the trap's. */
size_t leon_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity)
{
    const LeonCpu *leon = (const LeonCpu *)cpu;
    const unsigned windows = leon_windows(cpu);
    const unsigned first = leon->trap_window ? (leon->trap_window - 1 + windows - leon->cwp) % windows : 0;
    const unsigned end = first + live_windows_from(leon, first);
    uint64_t pc = cpu->at.pc, link = leon_window_register(leon, first, SPARC_O7), saved[WINDOW] = {0};
    bool may_be_leaf = !leon->trap_window;
    size_t count = 0;

    for (unsigned age = first; count < capacity; age++) {
        pcs[count++] = pc;
        if (may_be_leaf && count < capacity && sparc_is_call(cpu, link) && sparc_runs_in_leaf(cpu, pc, true))
            pcs[count++] = link;
        if (age < end)
            copy_window(leon, age, saved);
        else if (!read_spilled_window(cpu, saved[SPARC_FP - SPARC_L0], saved))
            break;
        link = saved[SPARC_I7 - SPARC_L0];
        may_be_leaf = leon_find_trap(cpu, age, saved[SPARC_FP - SPARC_L0], &pc);
        if (!may_be_leaf && !sparc_is_call(cpu, pc = link))
            break;
    }
    return count;
}
