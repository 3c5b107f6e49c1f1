#include "verify/same_as.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "verify/differences.h"
#include "verify/trial.h"

enum {
    RANDOM_TRIALS = 1000,
    INPUT_BUDGET = 8 << 20, /* in bytes: a wavefront tries 64 inputs at once, and so needs fewer trials */
    SHRINK_BUDGET = 5000,   /* in runs */
    LONG_RUN = 20000,       /* so many instructions count as another run */
};

typedef struct {
    Trial *trial;
    TrialResult result; /* what the input must go on giving */
    unsigned runs;
} Shrinker;

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return !size || (!*bytes && memcmp(bytes, bytes + 1, size - 1) == 0);
}

static bool still_holds(Shrinker *shrinker)
{
    if (shrinker->runs >= SHRINK_BUDGET)
        return false;

    bool holds = trial_run(shrinker->trial) == shrinker->result;

    shrinker->runs += 1 + shrinker->trial->cost / LONG_RUN;
    return holds;
}

/* Keeps the new bytes if the result stays. */
static bool try_bytes(Shrinker *shrinker, uint8_t *bytes, const void *new_bytes, size_t size)
{
    uint8_t old[TC_PAGE_SIZE];

    memcpy(old, bytes, size);
    memcpy(bytes, new_bytes, size);
    if (still_holds(shrinker))
        return true;
    memcpy(bytes, old, size);
    return false;
}

static void clear_bytes(Shrinker *shrinker, uint8_t *bytes, size_t size)
{
    static const uint8_t zeros[TC_PAGE_SIZE];

    if (is_zero(bytes, size) || try_bytes(shrinker, bytes, zeros, size))
        return;
    if (size > 1) {
        clear_bytes(shrinker, bytes + size / 2, size - size / 2);
        clear_bytes(shrinker, bytes, size / 2);
        return;
    }
    for (unsigned bit = 0x80; bit; bit >>= 1)
        if (*bytes & bit && *bytes != bit)
            try_bytes(shrinker, bytes, &(uint8_t){*bytes ^ bit}, 1);
}

/* Clears whole cells, many at once where it can. */
static void clear_cells(Shrinker *shrinker, Cell *cells, size_t count)
{
    uint8_t **old = surely(calloc(count + 1, sizeof *old));
    bool were_zero = true;

    for (size_t i = 0; i < count; i++) {
        were_zero &= is_zero(cells[i].bytes, cells[i].size);
        old[i] = cells[i].bytes;
        cells[i].bytes = surely(calloc(cells[i].size, 1));
    }

    bool holds = were_zero || still_holds(shrinker);

    for (size_t i = 0; i < count; i++) {
        free(holds ? old[i] : cells[i].bytes);
        cells[i].bytes = holds ? cells[i].bytes : old[i];
    }
    free(old);
    if (!holds && count > 1) {
        clear_cells(shrinker, cells, count / 2);
        clear_cells(shrinker, cells + count / 2, count - count / 2);
    }
}

static void shrink_cell(Shrinker *shrinker, Cell *cell)
{
    enum { SMALL = 8 };
    uint64_t value = 0;

    /* Clearing some of an x87 number's bits would leave no valid number. */
    if (cell->size == EXTENDED_SIZE) {
        for (int small = 0; small <= 2 * SMALL; small++)
            if (try_bytes(shrinker, cell->bytes, &(long double){small <= SMALL ? small : SMALL - small}, cell->size))
                break;
        return;
    }
    if (cell->size <= sizeof value)
        memcpy(&value, cell->bytes, cell->size);
    for (uint64_t small = 1; small < value && small <= SMALL; small++)
        if (try_bytes(shrinker, cell->bytes, &small, cell->size))
            return;
    clear_bytes(shrinker, cell->bytes, cell->size);
}

static void shrink(Trial *trial, TrialResult result)
{
    Shrinker shrinker = {trial, result, 0};

    trial_keep_input(trial);
    for (int pass = 0; pass < 2; pass++) {
        clear_cells(&shrinker, trial->cells, trial->fixed_count);
        for (size_t i = 0; i < trial->kept_count; i++)
            shrink_cell(&shrinker, &trial->cells[i]);
    }
}

/* A register that is 0 is worth naming if the difference goes away with another value. */
static bool zero_matters(Trial *trial, Cell *cell)
{
    enum { TRIES = 3 };
    bool matters = false;

    for (unsigned i = 0; i < TRIES && !matters; i++) {
        inputs_begin_trial(&trial->inputs, inputs_edge_trials(&trial->inputs) + 1 + 2 * i);
        inputs_fill(&trial->inputs, cell->bytes, cell->size, cell->word_bits, false);
        *cell->bytes |= i == 0;
        matters = trial_run(trial) == TRIAL_SAME;
    }
    memset(cell->bytes, 0, cell->size);
    return matters;
}

static void extend_register(Case *c, CaseKey key, int number, const uint8_t *bytes)
{
    TcRegister r = tc_register(c->arch, number);
    const LaneType *lane = value_natural_lane(&r);
    char text[VALUE_TEXT_SIZE];
    unsigned bits = r.bits;

    while (key == KEY_SET && r.kind == TC_REGISTER_VECTOR && bits > 2 * lane->bits &&
           is_zero(bytes + (bits - lane->bits) / 8, lane->bits / 8))
        bits -= lane->bits;
    case_extend(c, key, r.name, value_text(&r, lane, bytes, bits, text));
}

static void extend_memory(Case *c, CaseKey key, uint64_t address, const uint8_t *bytes, size_t size)
{
    char name[VALUE_TEXT_SIZE], *text = value_bytes_text(bytes, size);

    case_extend(c, key, value_hex((const uint8_t *)&address, sizeof address, name), text);
    free(text);
}

/* A page that is all zeros needs one word, to be mapped. */
static void adopt_memory(Case *c, const Cell *cell)
{
    enum { WORD = 4 };

    if (cell->size == TC_PAGE_SIZE && is_zero(cell->bytes, cell->size))
        extend_memory(c, KEY_MEMORY, cell->address, cell->bytes, WORD);
    for (size_t start = 0, at = 0; start < cell->size; at += WORD) {
        if (at < cell->size && !is_zero(cell->bytes + at, WORD))
            continue;
        if (at > start)
            extend_memory(c, KEY_MEMORY, cell->address + start, cell->bytes + start, at - start);
        start = at + WORD;
    }
}

static bool is_worth_naming(Trial *trial, Cell *cell, bool differs)
{
    if (cell->is_needed || !is_zero(cell->bytes, cell->size))
        return true;
    return differs && cell->number >= 0 && cell->size <= sizeof(uint64_t) && zero_matters(trial, cell);
}

static void adopt_input(Trial *trial, Case *c, Comparison *comparison)
{
    bool *is_named = surely(calloc(trial->fixed_count + PAGE_CELLS, sizeof *is_named));

    for (size_t i = 0; i < trial->fixed_count; i++)
        is_named[i] = is_worth_naming(trial, &trial->cells[i], comparison->differs);
    trial_run(trial);
    for (size_t i = 0; i < trial->count; i++)
        if ((is_named[i] |= i >= trial->fixed_count && trial->cells[i].is_used))
            trial_settle_cell(trial, &trial->cells[i]);
    if (comparison->differs)
        case_forget_expectations(c);
    comparison->first_input = c->setting_count;
    for (size_t i = 0; i < trial->count; i++) {
        if (is_named[i] && trial->cells[i].number >= 0)
            extend_register(c, KEY_SET, trial->cells[i].number, trial->cells[i].bytes);
        else if (is_named[i])
            adopt_memory(c, &trial->cells[i]);
    }
    comparison->input_count = c->setting_count - comparison->first_input;
    free(is_named);
}

/* The trials ran with every input set, which the case no longer says, so findings would be wrong. */
static void expect_reference(const Trial *trial, Case *c)
{
    const Differences *differences = &trial->differences;

    if (c->has_findings)
        case_extend(c, KEY_NO_FINDINGS, "", "");
    if (trial->stop.trap)
        case_extend(c, KEY_EXPECT_TRAP, "", trial->stop.trap);
    for (size_t i = 0; i < differences->register_count; i++) {
        RegisterPair pair = differences->registers[i];

        differences_narrow(c->arch, &pair);
        if (!pair.from_empty)
            extend_register(c, KEY_EXPECT, pair.number, pair.from.bytes);
    }
    for (const MemoryPair *pair = differences->memory; pair < differences->memory + differences->memory_count; pair++)
        extend_memory(c, KEY_EXPECT_MEMORY, pair->address, pair->from, pair->size);
}

static bool tries_trial(const Trial *trial, unsigned number)
{
    size_t size = 0;
    unsigned edges = inputs_edge_trials(&trial->inputs);

    for (size_t i = 0; i < trial->fixed_count; i++)
        size += trial->cells[i].size;
    return number == 0 || size * (edges + RANDOM_TRIALS) <= INPUT_BUDGET ||
           (number >= edges && size * (number - edges) <= INPUT_BUDGET);
}

/* Gives the number of the trial that differed, or else of the first that was compared. */
static unsigned search(Trial *trial, Comparison *comparison)
{
    unsigned chosen = 0;

    trial->has_literals = true;
    for (unsigned number = 0; number < inputs_edge_trials(&trial->inputs) + RANDOM_TRIALS; number++) {
        if (!tries_trial(trial, number))
            continue;
        trial_choose_input(trial, number);

        TrialResult result = trial_run(trial);

        if (number == 0) /* no register points at the code yet */
            trial->has_literals = trial->touches_code;
        comparison->tried++;
        comparison->differs = result == TRIAL_DIFFERS;
        if (comparison->differs)
            return number;
        if (result == TRIAL_SAME && !comparison->compared++)
            chosen = number;
    }
    return chosen;
}

bool same_as_compare(Stages *stages, Case *c, Comparison *comparison, char error[CASE_ERROR_SIZE])
{
    Trial trial = {0};
    bool is_good = trial_open(&trial, stages, c, error);

    if (is_good) {
        trial_choose_input(&trial, search(&trial, comparison));
        shrink(&trial, trial_run(&trial));
        adopt_input(&trial, c, comparison);
        if (comparison->differs)
            expect_reference(&trial, c);
    }
    trial_close(&trial);
    return is_good;
}
