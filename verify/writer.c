/* What an instruction writes is found by experiment, so no guest need describe it. Each instruction is tried with the
 * wrong bits flipped, which shows a write of the same value. It is also tried with the register's peers scrambled,
 * which shows a window or a stack that shifts: the value is then followed to its new name. */
#include "verify/writer.h"

#include <string.h>
#include <sys/param.h>

enum {
    TRIED_STEPS = 2000,      /* the last instructions, which get the experiments */
    WATCHED_STEPS = 1000000, /* before those, only a change is noticed */
    MOST_PEERS = 32,
    LEAST_SHIFTED = 3, /* an exchange moves two registers */
    MOST_HIDDEN = 64,
};

typedef uint8_t Bytes[TC_REGISTER_SIZE];

/* Who last wrote a register: an address, or one of these. */
#define NOBODY UINT64_MAX
#define UNKNOWN (UINT64_MAX - 1)

typedef struct {
    uint64_t writers[MOST_PEERS], values[MOST_PEERS]; /* the low bits of each */
    bool shifted_up;
} Frame;

typedef struct {
    TcMachine *machine;
    size_t size;
    Bytes wrong; /* the bits to ask about */
    int peers[MOST_PEERS];
    unsigned count; /* the register itself is the first */
    Frame now;
    Frame hidden[MOST_HIDDEN]; /* as it was before each shift that has not been undone */
    unsigned depth;
} Search;

typedef struct {
    Bytes before[MOST_PEERS], after[MOST_PEERS];
} Step;

static uint64_t pc_of(TcMachine *machine)
{
    uint64_t pc = 0;

    tc_get(machine, "pc", &pc);
    return pc;
}

static Writer writer_at(TcMachine *machine, uint64_t address)
{
    Writer writer = {address == NOBODY    ? WRITER_NONE
                     : address == UNKNOWN ? WRITER_UNKNOWN
                                          : WRITER_FOUND,
                     {address, ""}};

    if (writer.kind == WRITER_FOUND)
        tc_disassemble(machine, address, writer.instruction.text);
    return writer;
}

static uint64_t low_bits(const Search *search, const Bytes value)
{
    uint64_t bits = 0;

    memcpy(&bits, value, MIN(search->size, sizeof bits));
    return bits;
}

static bool has_changed(const Search *search, const Step *step, unsigned peer)
{
    for (size_t i = 0; i < search->size; i++)
        if ((step->before[peer][i] ^ step->after[peer][i]) & (peer ? 0xff : search->wrong[i]))
            return true;
    return false;
}

static void take_step(const Search *search, unsigned count, Step *step)
{
    for (unsigned i = 0; i < count; i++)
        tc_read_register(search->machine, search->peers[i], step->before[i]);
    tc_step(search->machine);
    for (unsigned i = 0; i < count; i++)
        tc_read_register(search->machine, search->peers[i], step->after[i]);
}

static void flip(const Search *search)
{
    Bytes value;

    tc_read_register(search->machine, search->peers[0], value);
    for (size_t i = 0; i < search->size; i++)
        value[i] ^= search->wrong[i];
    tc_write_register(search->machine, search->peers[0], value);
}

/* Pointers stay, so that the instruction does not fault. */
static void scramble(const Search *search)
{
    for (unsigned i = 0; i < search->count; i++) {
        Bytes value;
        TcMapping mapping;

        tc_read_register(search->machine, search->peers[i], value);

        uint64_t address = low_bits(search, value);

        if (tc_is_empty(search->machine, search->peers[i]) ||
            (tc_find_mapping(search->machine, address, &mapping) && mapping.address <= address))
            continue;
        for (size_t byte = 0; byte < search->size && byte < sizeof(uint64_t) - 1; byte++)
            value[byte] ^= (uint8_t)(0x35 + 37 * i + 16 * byte);
        tc_write_register(search->machine, search->peers[i], value);
    }
}

/* The other peer whose value this one has taken, or -1. */
static int source_of(const Search *search, const Step *step, unsigned peer)
{
    if (!low_bits(search, step->after[peer]) && search->size <= sizeof(uint64_t))
        return -1; /* a zero may come from anywhere */
    for (unsigned i = 0; i < search->count && has_changed(search, step, peer); i++)
        if (i != peer && memcmp(step->before[i], step->after[peer], search->size) == 0)
            return (int)i;
    return -1;
}

/* A shift brings back what the last one in the other direction hid. Any other new value is the instruction's own. */
static void follow_shift(Search *search, const Step *real, const Step *scrambled, const int *sources, bool is_up,
                         uint64_t pc)
{
    const Frame *top = search->depth && search->depth <= MOST_HIDDEN ? &search->hidden[search->depth - 1] : NULL;
    bool undoes = search->depth && search->hidden[0].shifted_up != is_up;
    Frame old = search->now;

    old.shifted_up = is_up;
    for (unsigned i = 0; i < search->count; i++) {
        old.values[i] = low_bits(search, real->before[i]);
        if (sources[i] >= 0)
            search->now.writers[i] = old.writers[sources[i]];
        else if (undoes && top && top->values[i] == low_bits(search, real->after[i]) &&
                 has_changed(search, scrambled, i))
            search->now.writers[i] = top->writers[i];
        else if (has_changed(search, real, i) || has_changed(search, scrambled, i))
            search->now.writers[i] = pc;
    }
    if (!undoes && search->depth < MOST_HIDDEN)
        search->hidden[search->depth] = old;
    search->depth += undoes ? -1 : 1;
}

static void try_instruction(Search *search)
{
    TcMachine *machine = search->machine;
    TcSnapshot *snapshot = surely(tc_snapshot(machine));
    uint64_t pc = pc_of(machine);
    Step flipped, scrambled, real;
    int sources[MOST_PEERS], shifted = 0, rise = 0;

    flip(search);
    take_step(search, 1, &flipped);
    tc_restore(machine, snapshot);
    scramble(search);
    take_step(search, search->count, &scrambled);
    tc_restore(machine, snapshot);
    tc_free_snapshot(snapshot);
    take_step(search, search->count, &real);
    for (unsigned i = 0; i < search->count; i++) {
        sources[i] = source_of(search, &scrambled, i);
        shifted += sources[i] >= 0;
        rise += sources[i] < 0 ? 0 : search->peers[i] > search->peers[sources[i]] ? 1 : -1;
    }
    if (shifted >= LEAST_SHIFTED) {
        follow_shift(search, &real, &scrambled, sources, rise > 0, pc);
        return;
    }
    for (unsigned i = 0; i < search->count; i++)
        if (has_changed(search, &real, i) || has_changed(search, &scrambled, i) ||
            (i == 0 && has_changed(search, &flipped, 0)))
            search->now.writers[i] = pc;
}

/* Of lanes, only the first wrong one is asked about. */
static void choose_bits(Search *search, const RegisterPair *mismatch)
{
    const Value *wanted = &mismatch->from;
    size_t size = wanted->lane ? wanted->lane->bits / 8 : search->size;
    unsigned lane = 0;

    while (size < search->size && value_lane_matches(wanted, mismatch->to, lane))
        lane++;
    for (size_t i = lane * size; i < (lane + 1) * size; i++)
        search->wrong[i] = mismatch->r.kind == TC_REGISTER_STATUS ? wanted->bytes[i] ^ mismatch->to[i] : 0xff;
}

static void choose_peers(Search *search, const RegisterPair *mismatch)
{
    const TcArch *arch = tc_machine_arch(search->machine);
    const TcRegister *r = &mismatch->r;

    search->peers[search->count++] = mismatch->number;
    for (int i = 0; r->kind != TC_REGISTER_STATUS && r->kind != TC_REGISTER_PC && i < tc_register_count(arch); i++) {
        TcRegister peer = tc_register(arch, i);

        if (peer.kind == r->kind && peer.bits == r->bits && peer.is_view == r->is_view && i != mismatch->number &&
            (!r->is_view || peer.whole != r->whole) && search->count < MOST_PEERS)
            search->peers[search->count++] = i;
    }
}

Writer writer_of_register(TcMachine *machine, const RegisterPair *mismatch, uint64_t executed)
{
    Search search = {.machine = machine, .size = register_size(&mismatch->r)};
    uint64_t skipped = executed > WATCHED_STEPS ? executed - WATCHED_STEPS : 0;

    choose_bits(&search, mismatch);
    choose_peers(&search, mismatch);
    for (unsigned i = 0; i < search.count; i++)
        search.now.writers[i] = skipped || (i && executed > TRIED_STEPS) ? UNKNOWN : NOBODY;
    if (skipped)
        tc_run(machine, skipped);
    for (uint64_t left = executed - skipped; left > TRIED_STEPS; left--) {
        uint64_t pc = pc_of(machine);
        Step step;

        take_step(&search, 1, &step);
        if (has_changed(&search, &step, 0))
            search.now.writers[0] = pc;
    }
    for (uint64_t left = MIN(executed, TRIED_STEPS); left; left--)
        try_instruction(&search);
    return writer_at(machine, search.now.writers[0]);
}

/* A transfer's delay slot runs after it, so where the guest has an npc that is the one to watch. */
Writer writer_of_pc(TcMachine *machine, uint64_t executed)
{
    uint64_t npc = 0;

    if (!executed)
        return writer_at(machine, NOBODY);
    if (executed > 1)
        tc_run(machine, executed - 2);

    uint64_t earlier = pc_of(machine);

    if (executed > 1)
        tc_step(machine);

    uint64_t last = pc_of(machine);
    bool is_delayed = tc_get(machine, "npc", &npc) == TC_OK;
    char text[TC_TEXT_SIZE];

    return writer_at(machine, is_delayed && npc != last + tc_disassemble(machine, last, text) ? earlier : last);
}

static void note_store(TcMachine *machine, const TcAccess *access, void *writer)
{
    (void)access;
    *(uint64_t *)writer = pc_of(machine);
}

Writer writer_of_memory(TcMachine *machine, const MemoryPair *mismatch, uint64_t executed)
{
    uint64_t writer = NOBODY, offset = 0;

    while (mismatch->from[offset] == mismatch->to[offset])
        offset++;

    TcHook *hook = surely(
        tc_hook_memory(machine, mismatch->address + offset, mismatch->address + offset, TC_WRITE, note_store, &writer));

    tc_run(machine, executed);
    tc_unhook(machine, hook);
    return writer_at(machine, writer);
}
