#include "tests/differential/tester.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/differential/inputs.h"
#include "tests/differential/model.h"
#include "tests/differential/report.h"

typedef enum { BY_HOST, BY_MODEL, BY_INTERPRETER } Judge;

static const struct {
    const char *name, *judged, *heading;
} judges[] = {
    {"host", "interp", "The interpreter differs from the host:"},
    {"model", "interp", "The interpreter differs from a reference in tests/simde:"},
    {"interp", "jit", "The JIT differs from the interpreter:"},
};

void tester_start(Tester *tester, const Options *options, unsigned bits)
{
    memset(tester, 0, sizeof *tester);
    tester->options = options;
    tester->group = UINT64_MAX;
    catalogue_create(&tester->catalogue, bits, guest_of(bits)->models->features, host_features(options->is_cautious));
    repertoire_create(&tester->repertoire, &tester->catalogue, options->only, options->skip);
    tester->repertoire.longest = options->longest;
    engines_create(&tester->engines, bits);
    host_start(&tester->host, bits);
}

void tester_stop(Tester *tester)
{
    host_stop(&tester->host);
    engines_destroy(&tester->engines);
}

void tester_print_case(const Tester *tester, const char *heading)
{
    const Options *options = tester->options;

    printf("\n%s\n  %s --mode %u --seed %" PRIu64 " --case %" PRIu64, heading, options->command, tester->catalogue.bits,
           options->seed, tester->number);
    if (options->only)
        printf(" --only '%s'", options->only);
    if (*options->skip)
        printf(" --skip '%s'", options->skip);
    if (options->longest != STEP_CAPACITY)
        printf(" --length %u", options->longest);
    printf(" --states %u%s\n", options->states, options->is_cautious ? " --cautious" : "");
    report_program(&tester->program);
}

/* A group of cases shares its machines and pools. All follows from the seed and the number, so any case can run alone.
 */
static void enter_group(Tester *tester, uint64_t group)
{
    Random random = random_stream(~tester->options->seed, group);

    tester->group = group;
    pools_fill(&tester->pools, &random);
    memcpy(tester->data, tester->pools.values[LANE_I32], DATA_SIZE);
    engines_restart(&tester->engines, group % 5 == 1 ? ENGINE_AUTO : ENGINE_JIT, group % 4 == 3);
}

static unsigned key_of(const Program *program)
{
    return program->count == 1 ? program->steps[0].insn.in.mnemonic : SEQUENCES;
}

/* Counts a failed case, and says whether it is news. A sequence is not, if one of its instructions fails by itself. */
static bool note_failure(Tester *tester, Judge judge)
{
    const bool between_engines = judge == BY_INTERPRETER;
    const Program *program = &tester->program;
    Score *score = &tester->score;
    unsigned key = key_of(program);

    score->failed_cases++;
    score->mnemonics[key].host_failures += !between_engines;
    score->mnemonics[key].jit_failures += between_engines;
    for (unsigned i = 0; key == SEQUENCES && i < program->count; i++)
        if (score->mnemonics[program->steps[i].insn.in.mnemonic].shown)
            return false;
    if (score->mnemonics[key].shown++ >= tester->options->shown * (key == SEQUENCES ? 4 : 1))
        return false;
    tester_print_case(tester, judges[judge].heading);
    return true;
}

static bool compare(Tester *tester, const Outcome *outcome, Judge judge)
{
    if (judge == BY_MODEL ? outcome_agrees(outcome)
                          : latitude_reconcile(outcome, judge == BY_INTERPRETER, tester->score.latitude_uses))
        return true;
    if (note_failure(tester, judge))
        report_outcome(outcome, judges[judge].name, judges[judge].judged);
    return false;
}

/* What was stored outside the window shows only here, after the whole batch. */
static void compare_pages(Tester *tester, Window window, const uint8_t *want, const uint8_t *got, Judge judge)
{
    size_t start = window.start - DATA_ADDRESS, end = start + window.size;

    if ((memcmp(want, got, start) != 0 || memcmp(want + end, got + end, WRITABLE_SIZE - end) != 0) &&
        note_failure(tester, judge))
        report_bytes(DATA_ADDRESS, want, got, WRITABLE_SIZE, judges[judge].name, judges[judge].judged);
}

/* A step counts once, however often it repeats, and the jump to the exit not at all. */
static void count_run(Tester *tester, const State *after, uint64_t executed)
{
    const Program *program = &tester->program;
    Score *score = &tester->score;
    const Step *stop = program_step_at(program, after->rip);
    unsigned reached =
        stop ? MIN(executed + 1, (uint64_t)(stop - program->steps) + 1) : MIN(MAX(executed, 2) - 1, program->count);

    score->faults += after->fault != FAULT_NONE;
    if (program->count == 1) {
        unsigned key = key_of(program);

        score->mnemonics[key].compared |= program->host_can_judge;
        score->mnemonics[key].engines_only |= !program->host_can_judge;
        score->mnemonics[key].completed |= !stop;
    }
    if (!program->host_can_judge) {
        score->engines_only += reached;
        return;
    }
    score->compared += reached;
    for (unsigned i = 0; i < reached; i++)
        score->compared_x87 += program->steps[i].family == FAMILY_X87;
}

static void run_engines(Tester *tester, const Shared *shared)
{
    Engines *engines = &tester->engines;
    bool agree = true;

    for (unsigned i = 0; i < shared->count; i++) {
        Sample *interpreted = &tester->interpreted[i];
        uint64_t executed = subject_run(&engines->interp, &shared->before[i], shared->window, interpreted);

        count_run(tester, &interpreted->state, executed);
        if (!agree)
            continue;

        uint64_t jit_executed = subject_run(&engines->jit, &shared->before[i], shared->window, &tester->compiled);
        agree = compare(tester,
                        &(Outcome){&tester->program, shared->window, &shared->before[i], &tester->compiled, interpreted,
                                   tester->data},
                        BY_INTERPRETER);
        if (agree && executed != jit_executed) {
            agree = false;
            if (note_failure(tester, BY_INTERPRETER))
                printf("  interp  count   %" PRIu64 "\n  jit     count   %" PRIu64 "\n", executed, jit_executed);
        }
    }
    if (agree)
        compare_pages(tester, shared->window, subject_data(&engines->interp), subject_data(&engines->jit),
                      BY_INTERPRETER);
}

static void start_host(Tester *tester, Shared *shared)
{
    memcpy(shared->data, tester->data, DATA_SIZE);
    host_begin_batch(&tester->host);
}

/* A context switch can change what the x87 remembers, so a difference counts only if a second run has one too. */
static void judge_by_host(Tester *tester, Shared *shared, bool is_second_run)
{
    const char *problem = host_end_batch(&tester->host);
    bool same_stores = true;

    if (problem) {
        tester_print_case(tester, "The sandbox failed:");
        printf("  %s\n", problem);
        exit(2);
    }
    for (unsigned i = 0; i < shared->count; i++) {
        Outcome outcome = {&tester->program,        shared->window,    &shared->before[i],
                           &tester->interpreted[i], &shared->after[i], tester->data};

        if (tester->program.is_wide && !shared->is_wide)
            shared->after[i].wide = tester->interpreted[i].wide;
        same_stores &= !may_store_differently(&outcome);
        if (!is_second_run && !latitude_reconcile(&outcome, false, tester->score.latitude_uses)) {
            start_host(tester, shared);
            judge_by_host(tester, shared, true);
            return;
        }
        if (is_second_run && !compare(tester, &outcome, BY_HOST))
            return;
    }
    if (same_stores)
        compare_pages(tester, shared->window, shared->data, subject_data(&tester->engines.interp), BY_HOST);
}

static void judge_by_model(Tester *tester, const Shared *shared)
{
    for (unsigned i = 0; i < shared->count; i++) {
        Outcome outcome = {&tester->program,        shared->window,     &shared->before[i],
                           &tester->interpreted[i], &tester->predicted, tester->data};
        bool is_open;

        for (unsigned index = 0; model_predict(&outcome, index, &is_open); index++) {
            if (!is_open && !compare(tester, &outcome, BY_MODEL))
                return;
            tester->score.modelled += !is_open && !index;
            tester->score.mnemonics[key_of(&tester->program)].compared |= !is_open;
        }
    }
}

void tester_run_case(Tester *tester, uint64_t number)
{
    Random random = random_stream(tester->options->seed, number << 8 | tester->catalogue.bits);
    Program *program = &tester->program;
    Shared *shared = tester->host.shared;

    if (tester->group != number / SLOTS)
        enter_group(tester, number / SLOTS);
    tester->number = number;
    tester->score.cases++;
    program_generate(program, &tester->repertoire, &random, number);
    if (tester->options->verbose)
        tester_print_case(tester, "Running:");

    shared->count = tester->options->states;
    shared->uses_x87 = program->uses_x87;
    shared->is_wide = program->is_wide && tester->catalogue.host_features & X86_HAS(AVX512BW);
    shared->window = program_window(program);
    inputs_generate(program, &tester->pools, &random, shared->before, shared->count);
    memcpy(shared->code + (program->slot - CODE_ADDRESS), program->code, SLOT_SIZE);
    if (program->host_can_judge)
        start_host(tester, shared);
    engines_load(&tester->engines, program, tester->data, shared);
    run_engines(tester, shared);
    if (program->host_can_judge)
        judge_by_host(tester, shared, false);
    if (program->count == 1 && model_covers(&program->steps->insn))
        judge_by_model(tester, shared);
}
