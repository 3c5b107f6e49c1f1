#include "verify/trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <tercet/findings.h>

#include "verify/differences.h"

enum {
    REFERENCE_LIMIT = 20000, /* a random count may keep a loop going for hours */
    REFERENCE_REWRITES = 100,
    OWN_LIMIT = 50 * REFERENCE_LIMIT, /* these two while an input is made smaller */
    OWN_REWRITES = 50 * REFERENCE_REWRITES,
    STACK_INPUT = 64,
    STACK_BOTTOM = TC_STACK_TOP - TC_STACK_SIZE,
};

static uint64_t stack_pointer(TcMachine *machine)
{
    uint64_t sp = TC_STACK_TOP;

    tc_get(machine, "sp", &sp);
    return sp;
}

static uint64_t code_end(const Case *c)
{
    return TC_SNIPPET_ADDRESS + MAX(c->program.size, c->reference.size);
}

static void fill(Trial *trial, Cell *cell)
{
    if (cell->size == EXTENDED_SIZE)
        inputs_fill_extended(&trial->inputs, cell->bytes);
    else
        inputs_fill(&trial->inputs, cell->bytes, cell->size, cell->word_bits,
                    cell->number < 0 && tc_is_big_endian(trial->c->arch));
}

/* A page that the reference touches becomes an input, so any value may serve as a pointer. */
static TcTrapAction supply_page(TcMachine *machine, const TcStop *trap, void *context)
{
    Trial *trial = context;
    uint64_t page = trap->value / TC_PAGE_SIZE * TC_PAGE_SIZE;
    Cell *cell = trial->cells + trial->fixed_count, *end = trial->cells + trial->count;

    if (strcmp(trap->trap, "access-fault") != 0 || trap->value == trap->pc ||
        tc_map(machine, page, TC_PAGE_SIZE, TC_ALL) != TC_OK)
        return TC_TRAP_STOP;
    while (cell < end && cell->address != page)
        cell++;
    if (cell == end && trial->count == trial->kept_count + MOST_PAGES) {
        trial->lacks_pages = true;
        return TC_TRAP_STOP;
    }
    if (cell == end) {
        trial->count++;
        cell->address = page;
        if (trial->is_shrinking)
            memset(cell->bytes, 0, cell->size);
        else
            fill(trial, cell);
    }
    cell->is_used = true;
    tc_write(machine, page, cell->bytes, cell->size);
    return TC_TRAP_RESUME;
}

static void note_code_access(TcMachine *machine, const TcAccess *access, void *context)
{
    (void)machine, (void)access;
    ((Trial *)context)->touches_code = true;
}

static void add_cell(Trial *trial, Cell cell)
{
    cell.bytes = surely(calloc(cell.size, 1));
    *APPEND(trial->cells, trial->count) = cell;
}

/* What entering has filled, such as the stack pointer and the link, is no input. Nor is an empty register. */
static bool is_free(const Trial *trial, int number)
{
    static const uint8_t zeros[TC_REGISTER_SIZE];
    const State *set = &trial->c->set;
    uint8_t value[TC_REGISTER_SIZE] = {0};
    TcRegister r = tc_register(trial->c->arch, number);
    bool has_given_part = false;

    for (size_t i = 0; i < set->register_count; i++) {
        TcRegister given = tc_register(trial->c->arch, set->registers[i].number);

        if (set->registers[i].number == number)
            return false;
        has_given_part |= given.whole == r.whole && given.is_view;
    }
    tc_read_register(trial->own, number, value);
    return has_given_part || (!tc_is_empty(trial->own, number) && memcmp(value, zeros, sizeof value) == 0);
}

static void add_register(Trial *trial, int number, bool is_needed)
{
    TcRegister r = tc_register(trial->c->arch, number);
    unsigned word_bits = r.kind == TC_REGISTER_VECTOR || r.bits > 64 ? r.lane_bits : r.bits;

    add_cell(trial, (Cell){number, word_bits, 0, register_size(&r), NULL, true, is_needed});
}

/* The stack's input is where a caller leaves arguments, just above any return address. */
static void list_cells(Trial *trial, unsigned x87_depth)
{
    const Case *c = trial->c;
    uint64_t arguments = stack_pointer(trial->reference) + (c->calls ? tc_address_bits(c->arch) / 8 : 0);

    for (unsigned i = 0; i < trial->inputs.roving_count; i++)
        if (is_free(trial, trial->inputs.roving[i]))
            add_register(trial, trial->inputs.roving[i], true);
    for (int i = 0; i < tc_register_count(c->arch); i++) {
        if (tc_register_roles(c->arch, i) & TC_ROLE_DATA && is_free(trial, i)) {
            add_register(trial, i, false);
        } else if (x87_depth && tc_is_empty(trial->own, i)) {
            add_register(trial, i, true);
            x87_depth--;
        }
    }
    if (arguments - STACK_BOTTOM <= TC_STACK_SIZE - STACK_INPUT)
        add_cell(trial, (Cell){-1, tc_address_bits(c->arch), arguments, STACK_INPUT, NULL, true, false});
    trial->fixed_count = trial->count;
    for (int i = 0; i < PAGE_CELLS; i++)
        add_cell(trial, (Cell){.number = -1, .size = TC_PAGE_SIZE});
    trial->count = trial->fixed_count;
}

static void list_compared(Trial *trial)
{
    const Case *c = trial->c;

    for (int i = 0; i < tc_register_count(c->arch); i++) {
        TcRegister r = tc_register(c->arch, i);

        if (c->calls ? tc_register_roles(c->arch, i) & (TC_ROLE_RESULT | TC_ROLE_PRESERVED)
                     : !r.is_view && r.kind != TC_REGISTER_PC)
            *APPEND(trial->compared, trial->compared_count) = i;
    }
    for (unsigned i = 0; i < trial->inputs.roving_count && !c->calls; i++)
        *APPEND(trial->compared, trial->compared_count) = trial->inputs.roving[i];
    trial->start = surely(calloc(trial->compared_count + 1, TC_REGISTER_SIZE));
}

static void free_cells(Trial *trial)
{
    for (size_t i = 0; trial->cells && i < trial->fixed_count + PAGE_CELLS; i++)
        free(trial->cells[i].bytes);
    free(trial->cells);
    trial->cells = NULL;
    trial->count = 0;
}

static bool run_reference(Trial *trial);

static bool has_x87_fault(Trial *trial)
{
    bool has_fault = false;

    tc_clear_findings(trial->reference);
    trial_choose_input(trial, 0);
    run_reference(trial);
    for (size_t i = 0; i < tc_finding_count(trial->reference); i++)
        has_fault |= strcmp(tc_finding(trial->reference, i).name, "x87-stack-fault") == 0;
    return has_fault;
}

/* The x87's stack gets as many inputs as the reference needs. A function gets none, by the ABI. */
static void choose_cells(Trial *trial)
{
    enum { X87_REGISTERS = 8 };

    for (unsigned depth = 0; depth <= X87_REGISTERS && !trial->c->calls; depth++) {
        list_cells(trial, depth);
        if (!has_x87_fault(trial))
            return;
        free_cells(trial);
    }
    list_cells(trial, 0);
}

bool trial_open(Trial *trial, Stages *stages, const Case *c, char error[CASE_ERROR_SIZE])
{
    trial->c = c;
    trial->reference = stage_load(stages, STAGE_OTHER, c, &c->reference, true);
    trial->own = stage_load(stages, STAGE_MAIN, c, &c->program, false);
    if (!stage_enter(trial->own, c, &c->program, error) || !stage_enter(trial->reference, c, &c->reference, error))
        return false;
    trial->reference_start = surely(tc_snapshot(trial->reference));
    trial->own_start = surely(tc_snapshot(trial->own));
    trial->hooks[0] = surely(tc_hook_traps(trial->reference, supply_page, trial));
    trial->hooks[1] = surely(tc_hook_memory(trial->reference, TC_SNIPPET_ADDRESS, code_end(c) - 1, TC_READ | TC_WRITE,
                                            note_code_access, trial));
    rewrites_watch(&trial->reference_rewrites, trial->reference, &c->reference);
    rewrites_watch(&trial->own_rewrites, trial->own, &c->program);
    inputs_learn(&trial->inputs, trial->reference, &c->reference);
    inputs_learn(&trial->inputs, trial->own, &c->program);
    list_compared(trial);
    choose_cells(trial);
    return true;
}

void trial_close(Trial *trial)
{
    free_cells(trial);
    for (size_t i = 0; i < 2 && trial->hooks[i]; i++)
        tc_unhook(trial->reference, trial->hooks[i]);
    rewrites_unwatch(&trial->reference_rewrites);
    rewrites_unwatch(&trial->own_rewrites);
    tc_free_snapshot(trial->reference_start);
    tc_free_snapshot(trial->own_start);
    differences_free(&trial->differences);
    free(trial->compared);
    free(trial->start);
}

void trial_choose_input(Trial *trial, unsigned number)
{
    inputs_begin_trial(&trial->inputs, number);
    trial->count = trial->kept_count = trial->fixed_count;
    for (size_t i = 0; i < trial->count; i++)
        fill(trial, &trial->cells[i]);
}

void trial_keep_input(Trial *trial)
{
    trial->kept_count = trial->count;
    trial->is_shrinking = true;
}

/* What the case sets comes last, since it may be part of a cell. */
static void enter(const Trial *trial, TcMachine *machine, const TcSnapshot *start)
{
    char error[CASE_ERROR_SIZE];

    tc_restore(machine, start);
    for (const Cell *cell = trial->cells; cell < trial->cells + trial->count; cell++) {
        if (cell->number >= 0)
            tc_write_register(machine, cell->number, cell->bytes);
        else if (cell->is_used && stage_map(machine, cell->address, cell->size))
            tc_write(machine, cell->address, cell->bytes, cell->size);
    }
    stage_set(machine, trial->c, error);
}

void trial_settle_cell(const Trial *trial, Cell *cell)
{
    enter(trial, trial->own, trial->own_start);
    if (cell->number >= 0)
        tc_read_register(trial->own, cell->number, cell->bytes);
    else
        tc_read(trial->own, cell->address, cell->bytes, cell->size);
}

/* A function need not leave anything in a result register that the reference leaves alone, but for the usual one. */
static bool is_no_result(const Trial *trial, size_t index, const RegisterPair *pair)
{
    return trial->c->calls && tc_register_roles(trial->c->arch, pair->number) & TC_ROLE_RESULT &&
           pair->number != tc_result_register(trial->c->arch) &&
           (pair->from_empty || value_matches(&pair->from, trial->start + index * TC_REGISTER_SIZE));
}

static void compare_register(Trial *trial, size_t index)
{
    int number = trial->compared[index];
    RegisterPair pair;

    if (!differences_read_pair(trial->reference, trial->own, number, &pair) || is_no_result(trial, index, &pair))
        return;

    uint8_t undefined[TC_REGISTER_SIZE] = {0};

    if (pair.r.kind == TC_REGISTER_STATUS)
        tc_undefined_bits(trial->reference, number, undefined);
    /* V8+ has registers of 64 bits, but a function's results have 32. */
    if (trial->c->calls && pair.r.kind == TC_REGISTER_INTEGER)
        memset(undefined + tc_address_bits(trial->c->arch) / 8, 0xff, sizeof(uint32_t));
    for (size_t i = 0; i < register_size(&pair.r); i++)
        pair.from.bytes[i] ^= (pair.from.bytes[i] ^ pair.to[i]) & undefined[i];
    if (pair.from_empty != pair.to_empty || !value_matches(&pair.from, pair.to))
        *APPEND(trial->differences.registers, trial->differences.register_count) = pair;
}

/* The two codes differ, and so may the stack below its pointer. A function owns its arguments too. */
static void compare_states(Trial *trial)
{
    const Case *c = trial->c;
    uint64_t sp = stack_pointer(trial->reference);
    uint64_t live = c->calls || sp - STACK_BOTTOM > TC_STACK_SIZE ? TC_STACK_TOP : sp;
    uint8_t value[TC_REGISTER_SIZE];

    for (size_t i = 0; i < c->ignored_count; i++) {
        tc_read_register(trial->own, c->ignored[i], value);
        tc_write_register(trial->reference, c->ignored[i], value);
    }
    for (size_t i = 0; i < trial->compared_count; i++)
        compare_register(trial, i);
    differences_find_memory(trial->reference, trial->own, 0, TC_SNIPPET_ADDRESS - 1, &trial->differences);
    differences_find_memory(trial->reference, trial->own, code_end(c), STACK_BOTTOM - 1, &trial->differences);
    differences_find_memory(trial->reference, trial->own, live, UINT64_MAX, &trial->differences);
}

static bool run_reference(Trial *trial)
{
    const Case *c = trial->c;

    trial->count = trial->kept_count;
    for (size_t i = trial->fixed_count; i < trial->count; i++)
        trial->cells[i].is_used = false;
    trial->touches_code = trial->lacks_pages = false;
    enter(trial, trial->reference, trial->reference_start);
    for (size_t i = 0; i < trial->compared_count && c->calls; i++)
        tc_read_register(trial->reference, trial->compared[i], trial->start + i * TC_REGISTER_SIZE);
    trial->stop = case_setting(c, KEY_LIMIT)
                      ? rewrites_run(&trial->reference_rewrites, c->limit, UINT64_MAX)
                      : rewrites_run(&trial->reference_rewrites, REFERENCE_LIMIT, REFERENCE_REWRITES);
    trial->cost = trial->stop.executed + REWRITE_COST * trial->reference_rewrites.count;
    return !trial->lacks_pages && (trial->stop.trap || stage_has_finished(c, &trial->stop)) &&
           (!trial->touches_code || trial->has_literals);
}

TrialResult trial_run(Trial *trial)
{
    const Case *c = trial->c;

    differences_free(&trial->differences);
    if (!run_reference(trial))
        return TRIAL_VOID;
    enter(trial, trial->own, trial->own_start);

    uint64_t most = case_setting(c, KEY_LIMIT) ? UINT64_MAX
                    : trial->is_shrinking      ? OWN_REWRITES
                                               : DEFAULT_REWRITE_LIMIT;
    TcStop stop = rewrites_run(&trial->own_rewrites, trial->is_shrinking ? MIN(c->limit, OWN_LIMIT) : c->limit, most);

    trial->cost += stop.executed + REWRITE_COST * trial->own_rewrites.count;
    if (trial->stop.trap)
        return stop.trap && strcmp(stop.trap, trial->stop.trap) == 0 ? (c->expected_trap ? TRIAL_SAME : TRIAL_VOID)
                                                                     : TRIAL_DIFFERS;
    if (!stage_has_finished(c, &stop))
        return TRIAL_DIFFERS;
    compare_states(trial);
    return trial->differences.register_count || trial->differences.memory_count ? TRIAL_DIFFERS : TRIAL_SAME;
}
