#include "verify/judge.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tercet/findings.h>

#include "decode/basics.h"
#include "verify/differences.h"
#include "verify/rewrites.h"
#include "verify/same_as.h"
#include "verify/writer.h"

void report_free(Report *report)
{
    differences_free(&report->changes);
    differences_free(&report->mismatches);
    for (size_t i = 0; i < report->finding_count; i++)
        free(report->findings[i].text);
    free(report->findings);
}

void judge_declare_results(TcMachine *machine, const Case *c)
{
    for (size_t i = 0; i < c->expected.register_count; i++) {
        const Assignment *wanted = &c->expected.registers[i];
        uint8_t mask[TC_REGISTER_SIZE] = {0};

        memset(mask, 0xff, (wanted->value.bits + 7) / 8);
        tc_declare_result(machine, wanted->number, mask);
    }
    for (size_t i = 0; i < c->expected.memory_count; i++)
        tc_declare_memory_result(machine, stage_address(machine, &c->expected.memory[i]), c->expected.memory[i].size);
}

/* A jump out of the code is a fine way to end for a case that says where it should lead. */
static bool has_jumped_out(const Case *c, const TcStop *stop)
{
    if (stop->pc - TC_SNIPPET_ADDRESS < c->program.code_size)
        return false;
    for (size_t i = 0; i < c->expected.register_count; i++)
        if (tc_register(c->arch, c->expected.registers[i].number).kind == TC_REGISTER_PC)
            return true;
    return false;
}

static bool has_stopped_well(const Case *c, const TcStop *stop)
{
    if (c->expected_trap)
        return stop->trap && (strcmp(c->expected_trap, ANY_TRAP) == 0 || strcmp(c->expected_trap, stop->trap) == 0);
    return stage_has_finished(c, stop) || (stop->trap && has_jumped_out(c, stop));
}

static Instruction instruction_at(TcMachine *machine, uint64_t address)
{
    Instruction instruction = {.address = address};

    tc_disassemble(machine, address, instruction.text);
    return instruction;
}

/* Returns whether they are those that the case expects. */
static bool gather_findings(TcMachine *machine, const Case *c, Report *report)
{
    uint64_t found = 0;

    for (size_t i = 0; i < tc_finding_count(machine); i++) {
        TcFinding finding = tc_finding(machine, i);
        unsigned index = 0;

        while (strcmp(tc_finding_name_at(index), finding.name) != 0)
            index++;
        found |= 1ULL << index;
        *APPEND(report->findings, report->finding_count) =
            (ReportedFinding){finding.name, surely(strdup(finding.text)), instruction_at(machine, finding.address),
                              c->expected_findings >> index & 1};
    }
    report->missing_findings = c->expected_findings & ~found;
    return found == c->expected_findings;
}

static void compare_register(TcMachine *machine, const Assignment *wanted, Differences *mismatches)
{
    uint8_t got[TC_REGISTER_SIZE];
    bool is_empty = tc_is_empty(machine, wanted->number);

    tc_read_register(machine, wanted->number, got);
    if (!is_empty && value_matches(&wanted->value, got))
        return;

    RegisterPair *pair = APPEND(mismatches->registers, mismatches->register_count);

    pair->number = wanted->number;
    pair->r = tc_register(tc_machine_arch(machine), wanted->number);
    pair->from = wanted->value;
    if (!pair->from.lane && pair->r.kind == TC_REGISTER_VECTOR)
        pair->from.lane = value_natural_lane(&pair->r);
    pair->to_empty = is_empty;
    memcpy(pair->to, got, register_size(&pair->r));
}

static void compare_memory(TcMachine *machine, const Patch *wanted, uint64_t address, Differences *mismatches)
{
    uint8_t *got = surely(calloc(wanted->size, 1));

    tc_read(machine, address, got, wanted->size);
    if (memcmp(got, wanted->bytes, wanted->size) != 0)
        differences_add_memory(mismatches, address, wanted->size, wanted->bytes, got);
    free(got);
}

/* Each search is a run of its own, so only the first few get one. */
static void explain_mismatches(Stages *stages, const Case *c, Report *report)
{
    enum { MOST_SEARCHES = 8 };
    Differences *mismatches = &report->mismatches;

    for (size_t i = 0; i < mismatches->register_count; i++) {
        RegisterPair *pair = &mismatches->registers[i];
        TcMachine *machine = stage_again(stages, STAGE_OTHER, c);

        pair->writer.kind = WRITER_UNKNOWN;
        if (pair->r.kind == TC_REGISTER_PC)
            pair->writer = writer_of_pc(machine, report->stop.executed);
        else if (i < MOST_SEARCHES && !pair->to_empty)
            pair->writer = writer_of_register(machine, pair, report->stop.executed);
        differences_name_flags(machine, pair);
    }
    for (size_t i = 0; i < mismatches->memory_count; i++) {
        MemoryPair *pair = &mismatches->memory[i];

        pair->writer.kind = WRITER_UNKNOWN;
        if (i < MOST_SEARCHES)
            pair->writer = writer_of_memory(stage_again(stages, STAGE_OTHER, c), pair, report->stop.executed);
    }
}

/* Not at the end, nor where nothing could be fetched. */
static bool is_at_instruction(const Case *c, const TcStop *stop)
{
    if (stop->reason == TC_STOP_END || stop->reason == TC_STOP_RETURN)
        return false;
    return !stop->trap || stop->value != stop->pc || stop->pc - TC_SNIPPET_ADDRESS < c->program.code_size;
}

/* Counting slows every store, so it begins only once the run has been long. */
static TcStop run_to_limit(TcMachine *machine, const Case *c)
{
    enum { UNCOUNTED = 50000 };
    TcStop stop = tc_run(machine, case_setting(c, KEY_LIMIT) ? c->limit : UNCOUNTED);
    Rewrites rewrites;

    if (stop.reason != TC_STOP_LIMIT || stop.executed == c->limit)
        return stop;
    rewrites_watch(&rewrites, machine, &c->program);
    stop = rewrites_run(&rewrites, c->limit - UNCOUNTED, DEFAULT_REWRITE_LIMIT);
    stop.executed += UNCOUNTED;
    rewrites_unwatch(&rewrites);
    return stop;
}

static void describe_stop(TcMachine *machine, const Case *c, Report *report)
{
    const TcStop *stop = &report->stop;

    if (stop->reason == TC_STOP_LIMIT && stop->executed < c->limit)
        snprintf(report->stop_message, TC_TEXT_SIZE,
                 "reached the limit of %d stores into its own code; --limit lifts it", DEFAULT_REWRITE_LIMIT);
    else if (stop->reason == TC_STOP_LIMIT)
        snprintf(report->stop_message, TC_TEXT_SIZE, "reached the limit of %" PRIu64 " instruction%s; --limit sets it",
                 stop->executed, plural(stop->executed));
    else
        snprintf(report->stop_message, TC_TEXT_SIZE, "%s", tc_stop_message(machine));
    report->stopped_at =
        is_at_instruction(c, stop) ? instruction_at(machine, stop->pc) : (Instruction){.address = stop->pc};
    report->is_in_delay_slot = stop->reason == TC_STOP_END && tc_find_register(c->arch, "npc") >= 0 &&
                               tc_get(machine, "npc", &report->pending) == TC_OK &&
                               report->pending != stop->pc + tc_code_unit(c->arch);
}

static void run(TcMachine *machine, const Case *c, Detail detail, Report *report)
{
    const State *expected = &c->expected;
    uint64_t *addresses = surely(malloc((expected->memory_count + 1) * sizeof *addresses));

    for (size_t i = 0; i < expected->memory_count; i++)
        addresses[i] = stage_address(machine, &expected->memory[i]);
    if (c->has_findings)
        judge_declare_results(machine, c);
    report->stop = run_to_limit(machine, c);
    report->stopped_well = has_stopped_well(c, &report->stop);
    if (!report->stopped_well || detail == DETAIL_ALL)
        describe_stop(machine, c, report);
    for (size_t i = 0; i < expected->register_count && report->stopped_well; i++)
        compare_register(machine, &expected->registers[i], &report->mismatches);
    for (size_t i = 0; i < expected->memory_count && report->stopped_well; i++)
        compare_memory(machine, &expected->memory[i], addresses[i], &report->mismatches);
    report->passed = gather_findings(machine, c, report) && report->stopped_well &&
                     !report->mismatches.register_count && !report->mismatches.memory_count;
    free(addresses);
}

bool judge(Stages *stages, Case *c, Detail detail, Report *report, char error[CASE_ERROR_SIZE])
{
    Comparison *comparison = &report->comparison;

    if (c->reference.bytes && !same_as_compare(stages, c, comparison, error))
        return false;

    TcMachine *machine = stage_load(stages, STAGE_MAIN, c, &c->program, c->has_findings);

    if (!stage_enter(machine, c, &c->program, error))
        return false;
    run(machine, c, detail, report);
    report->passed &= !comparison->differs && (comparison->compared || !comparison->tried);

    const Symbol *symbol = c->program.is_object && report->stop.trap && report->stop.value >= UNDEFINED_SYMBOLS
                               ? program_symbol_at(&c->program, report->stop.value)
                               : NULL;

    if (symbol)
        return fail_with(error, "%.300s: " UNDEFINED_SYMBOL_MESSAGE, case_setting(c, KEY_FILE), symbol->name);
    if (detail == DETAIL_ALL)
        differences_find_changes(stage_again(stages, STAGE_OTHER, c), machine, c, &report->changes);
    if (report->stop.trap && !report->stopped_well && !is_at_instruction(c, &report->stop))
        report->left_from = writer_of_pc(stage_again(stages, STAGE_OTHER, c), report->stop.executed);
    explain_mismatches(stages, c, report);
    return true;
}
