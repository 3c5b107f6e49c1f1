/* The R600 assembler: groups into clauses, and clauses into programs.
 *
 * A text has one of two layouts. If its clauses have no addresses, their instructions are written among the CF
 * instructions; they are then collected here, and emitted after them. Otherwise everything stays where it is written.
 */
#include "decode/basics.h"
#include "decode/r600/bundle.h"
#include "decode/r600/operands.h"
#include "decode/r600/snippet.h"

#include <stdlib.h>

/* The lists that the front end keeps for us. */
enum { COLLECTED_BYTES, REFERENCES, RUNS };

/* A CF instruction whose clause's address or length is not known yet. */
typedef struct {
    size_t offset;
    const char *at;
} Reference;

/* Instructions of one kind, with no label or data between them. */
typedef struct {
    size_t offset, size;
    R600Form form; /* of the CF instruction that would start them; NONE before the first */
} Run;

typedef struct {
    enum { UNDECIDED, COLLECTED, AS_WRITTEN } layout;
    size_t start; /* of the program, in the output */
    bool has_instruction, has_end, has_fetch;
    bool has_error; /* an instruction may be missing, so its lack is no news */
    size_t collected_size, reference_count, run_count;

    R600Bundle bundle;
    Run run;
    /* In the collected layout: the instruction that starts the run. It is the last of the references. */
    R600Cf cf;
    bool is_implied;
} State;

static size_t output_size(Asm *as)
{
    size_t size;

    asm_output(as, &size);
    return size;
}

static Reference *references(Asm *as, size_t count)
{
    return asm_scratch(as, REFERENCES, count * sizeof(Reference));
}

static uint8_t *referring_bytes(Asm *as, const Reference *reference)
{
    size_t size;
    uint8_t *output = asm_output(as, &size);

    return reference->offset + R600_SLOT_SIZE <= size ? output + reference->offset : NULL;
}

static void emit_cf(Asm *as, const R600Cf *cf)
{
    uint8_t bytes[R600_SLOT_SIZE];

    r600_encode_cf(cf, generation_of(as), bytes);
    asm_emit(as, bytes, sizeof bytes);
}

static void add_reference(Asm *as, const char *at)
{
    State *state = as->state;

    references(as, state->reference_count + 1)[state->reference_count] = (Reference){output_size(as), at};
    state->reference_count++;
}

/* In bytes. The hardware's limit on fetches is lower than the field's. */
static size_t clause_limit(const Asm *as, R600Form form, bool of_field)
{
    if (form == R600_FORM_ALU)
        return R600_MAX_ALU_CLAUSE * R600_SLOT_SIZE;
    return (of_field && generation_of(as) >= R600_GEN_EVERGREEN ? 64 : r600_max_fetches(generation_of(as))) *
           R600_FETCH_SIZE;
}

static void set_length(Asm *as, const char *at, R600Cf *cf, size_t size)
{
    R600Form form = r600_cf_form(cf);
    size_t unit = form == R600_FORM_ALU ? R600_SLOT_SIZE : R600_FETCH_SIZE, limit = clause_limit(as, form, true);

    if (size == 0 && !((State *)as->state)->has_error)
        asm_error(as, at, "this clause has no %s", form == R600_FORM_ALU ? "ALU instructions" : "fetches");
    else if (size > limit)
        asm_error(as, at, "this clause's length, %zu, does not fit; the range is 1 to %zu", size / unit, limit / unit);
    cf->count = size / unit;
}

static void end_run(Asm *as)
{
    State *state = as->state;

    if (state->run.form != R600_FORM_NONE && state->layout == AS_WRITTEN) {
        ((Run *)asm_scratch(as, RUNS, (state->run_count + 1) * sizeof(Run)))[state->run_count] = state->run;
        state->run_count++;
    } else if (state->run.form != R600_FORM_NONE) {
        const Reference *reference = &references(as, state->reference_count)[state->reference_count - 1];
        uint8_t *bytes = referring_bytes(as, reference);

        set_length(as, reference->at, &state->cf, state->run.size);
        if (bytes)
            r600_encode_cf(&state->cf, generation_of(as), bytes);
    }
    state->run = (Run){0};
}

static void collect(Asm *as, const void *bytes, size_t size)
{
    State *state = as->state;

    memcpy((uint8_t *)asm_scratch(as, COLLECTED_BYTES, state->collected_size + size) + state->collected_size, bytes,
           size);
    state->collected_size += size;
}

static void start_collecting(Asm *as, const char *at, R600Cf cf, bool is_implied)
{
    State *state = as->state;

    if (r600_cf_form(&cf) == R600_FORM_CLAUSE) {
        state->has_fetch = true;
        if (state->collected_size % R600_FETCH_SIZE)
            collect(as, (uint8_t[R600_SLOT_SIZE]){0}, R600_SLOT_SIZE);
    }
    cf.address = state->collected_size / R600_SLOT_SIZE;
    state->layout = COLLECTED;
    state->run = (Run){.form = r600_cf_form(&cf)};
    state->cf = cf;
    state->is_implied = is_implied;
    add_reference(as, at);
    emit_cf(as, &cf);
}

/* Adds a group or a fetch. `op` starts a clause for it, should it need one. */
static void add_to_clause(Asm *as, const char *at, R600CfOp op, const uint8_t *bytes, size_t size)
{
    State *state = as->state;
    R600Form form = r600_cf_rows[op].form;

    if (state->run.form != form || (state->is_implied && state->run.size + size > clause_limit(as, form, false))) {
        end_run(as);
        if (state->layout == AS_WRITTEN)
            state->run = (Run){output_size(as), 0, form};
        else
            start_collecting(as, at, r600_plain_cf(op), true);
    }
    state->run.size += size;
    if (state->layout == AS_WRITTEN)
        asm_emit(as, bytes, size);
    else
        collect(as, bytes, size);
}

/* This is about earlier statements, so its errors and the current statement's do not hide each other. */
static void end_group(Asm *as)
{
    State *state = as->state;
    R600Bundle *bundle = &state->bundle;
    uint8_t bytes[R600_MAX_GROUP_SIZE];
    bool failed = as->failed;

    if (bundle->group.count > 0) {
        as->failed = false;
        r600_bundle_complete(as, bundle);
        add_to_clause(as, bundle->at, R600_CF_ALU, bytes, r600_encode_group(&bundle->group, generation_of(as), bytes));
        if (state->is_implied)
            r600_lock_used_windows(&state->cf, &bundle->group, generation_of(as));
        as->failed = failed;
    }
    *bundle = (R600Bundle){0};
}

static void flush(Asm *as)
{
    end_group(as);
    end_run(as);
}

static void add_cf(Asm *as, R600Statement *statement)
{
    State *state = as->state;
    R600Cf *cf = &statement->cf;
    bool starts_clause = r600_cf_form(cf) == R600_FORM_ALU || r600_cf_form(cf) == R600_FORM_CLAUSE;

    end_run(as);
    state->has_end |= r600_cf_ends_program(cf);
    if (starts_clause && !statement->has_address) {
        if (state->layout != AS_WRITTEN && cf->count == 0) {
            start_collecting(as, statement->at, *cf, false);
            return;
        }
        asm_error(as, statement->at, "this needs the address of its clause, %s",
                  cf->count ? "since it has a COUNT" : "since this program is laid out as it is written");
    } else if (starts_clause && state->layout == COLLECTED) {
        asm_error(as, statement->at, "give every clause an address, or none: an earlier one has none");
    } else if (starts_clause) {
        state->layout = AS_WRITTEN;
        if (cf->count == 0 && statement->address_is_known && !as->failed)
            add_reference(as, statement->at);
    } else if (r600_cf_form(cf) == R600_FORM_BRANCH && !statement->has_address) {
        cf->address = (output_size(as) - state->start) / R600_SLOT_SIZE + 1;
    }
    emit_cf(as, cf);
}

static void instruction(Asm *as, bool in_group)
{
    State *state = as->state;
    R600Statement statement;
    uint8_t bytes[R600_FETCH_SIZE];

    /* A wrong instruction still takes its place, so that it causes no further errors. */
    r600_parse(as, asm_address(as) - output_size(as) + state->start, in_group, &statement);
    state->has_instruction = true;
    switch (statement.kind) {
    case R600_IS_CF: add_cf(as, &statement); break;
    case R600_IS_ALU: r600_bundle_add(as, &state->bundle, &statement); break;
    case R600_IS_FETCH:
        r600_encode_fetch(&statement.fetch, generation_of(as), bytes);
        add_to_clause(as, statement.at, R600_CF_TEX, bytes, sizeof bytes);
        break;
    default: break;
    }
    state->has_error |= as->failed;
}

static void statement(Asm *as)
{
    State *state = as->state;

    if (!at_instruction_end(as)) {
        end_group(as);
        instruction(as, false);
    }
    while (!as->failed && *as->at && at_instruction_end(as)) {
        const char *at = as->at;

        asm_skip(as, 2);
        if (state->bundle.group.count == 0 && !state->has_error)
            asm_error(as, at, "|| adds to an ALU group, but none comes before it");
        else if (asm_accept_word(as, "LITERALS"))
            r600_bundle_literals(as, &state->bundle, at);
        else
            instruction(as, true);
    }
}

static int compare_runs(const void *offset, const void *run)
{
    return three_way(*(const size_t *)offset, ((const Run *)run)->offset);
}

static void count_clause(Asm *as, const Reference *reference, R600Cf *cf)
{
    State *state = as->state;
    size_t offset = state->start + (size_t)cf->address * R600_SLOT_SIZE;
    const Run *runs = asm_scratch(as, RUNS, (state->run_count + 1) * sizeof(Run));
    const Run *run = bsearch(&offset, runs, state->run_count, sizeof *runs, compare_runs);

    if (run && run->form == r600_cf_form(cf))
        set_length(as, reference->at, cf, run->size);
    else if (!state->has_error)
        asm_error(as, reference->at, "no %s start at this address; correct it, or give the clause's COUNT",
                  r600_cf_form(cf) == R600_FORM_ALU ? "ALU instructions" : "fetches");
}

static void end_program(Asm *as)
{
    State *state = as->state;

    if (state->layout != AS_WRITTEN && state->has_instruction && !state->has_end) {
        R600Cf end = r600_end_of_program(generation_of(as));

        emit_cf(as, &end);
    }
    if (state->collected_size > 0)
        asm_emit(as, (uint8_t[R600_FETCH_SIZE]){0},
                 (state->start - output_size(as)) % (state->has_fetch ? R600_FETCH_SIZE : R600_SLOT_SIZE));
    for (size_t i = 0; i < state->reference_count; i++) {
        const Reference *reference = &references(as, state->reference_count)[i];
        uint8_t *bytes = referring_bytes(as, reference);

        if (!bytes)
            break;

        R600Cf cf = r600_decode_cf(bytes, generation_of(as));
        as->failed = false;
        if (state->layout == COLLECTED)
            cf.address += (output_size(as) - state->start) / R600_SLOT_SIZE;
        else
            count_clause(as, reference, &cf);
        r600_encode_cf(&cf, generation_of(as), bytes);
    }
    if (state->collected_size > 0)
        asm_emit(as, asm_scratch(as, COLLECTED_BYTES, state->collected_size), state->collected_size);
}

static bool directive(Asm *as, AsmWord name)
{
    if (!asm_word_is(name, ".program"))
        return false;
    flush(as);
    end_program(as);
    *(State *)as->state = (State){.layout = AS_WRITTEN, .start = output_size(as)};
    return true;
}

const AsmBackEnd r600_assembler = {
    .comment = '#',
    .word_size = 4,
    .state_size = sizeof(State),
    .sequential = true,
    .statement = statement,
    .directive = directive,
    .flush = flush,
    .finish = end_program,
};
