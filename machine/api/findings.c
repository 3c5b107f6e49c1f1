/* Findings: turning the checks on, what the caller counts as a result, and what has been found. */
#include <stdlib.h>
#include <string.h>
#include <tercet/findings.h>

#include "cpu/check/check.h"
#include "cpu/check/rewrites.h"
#include "cpu/check/unset.h"
#include "machine/api/internal.h"

/* Some bits of one whole register. */
typedef struct {
    unsigned index;
    const char *name; /* by which the caller knows it */
    uint8_t mask[LARGEST_PLACE];
} Part;

enum { MOST_PARTS = 4 };

/* A part of a register, or else a range of memory. */
typedef struct {
    Part part;
    uint64_t address, size;
} Declared;

struct Checking {
    Checks *checks;
    Declared *declared;
    size_t declared_count, declared_capacity;
    size_t heard;     /* by the hook */
    bool is_entering; /* tc_call's function has yet to start */
};

const char *tc_finding_name_at(unsigned index)
{
    return index < FINDING_KINDS ? finding_name(index) : NULL;
}

static Unset *unset_of(const TcMachine *machine)
{
    return machine->cpu->checker ? machine->cpu->checker->unset : NULL;
}

static const GuestChecks *own_checks(const TcMachine *machine)
{
    return machine->checking ? machine->cpu->guest->checks : NULL;
}

void api_stop_checking(TcMachine *machine)
{
    if (!machine->checking)
        return;
    machine_check(machine->cpu, NULL);
    checks_destroy(machine->checking->checks);
    free(machine->checking->declared);
    free(machine->checking);
    machine->checking = NULL;
}

static void pass_report(void *context, const Cpu *cpu, const Finding *finding)
{
    const TcMachine *machine = context;

    if (machine->on_report)
        machine->on_report(machine->report_context, cpu, finding);
}

static bool start_checking(TcMachine *machine)
{
    Cpu *cpu = machine->cpu;

    machine->checking = calloc(1, sizeof *machine->checking);
    if (!machine->checking)
        return false;
    machine->checking->checks = checks_create(cpu->guest, pass_report, machine);
    if (machine->checking->checks && machine_check(cpu, machine->checking->checks))
        return true;
    api_stop_checking(machine);
    return false;
}

TcStatus tc_check(TcMachine *machine, bool on)
{
    if (api_require_idle(machine, "turn checking on or off"))
        return TC_ERROR_RUNNING;
    if (on != (machine->checking != NULL))
        machine_forget_code(machine->core, 0, UINT64_MAX);
    if (!on) {
        api_stop_checking(machine);
        return TC_OK;
    }
    if (!machine->checking && !start_checking(machine))
        return api_out_of_memory(machine);
    tc_clear_findings(machine);
    api_forget_past(machine);
    machine->checking->declared_count = 0;
    if (unset_of(machine)) {
        machine->cpu->checker->has_private_calls = false;
        unset_start(unset_of(machine));
    }
    if (own_checks(machine))
        own_checks(machine)->begin(machine->cpu);
    return TC_OK;
}

void api_forget_past(TcMachine *machine)
{
    if (!unset_of(machine))
        return;
    machine->checking->is_entering = machine->cpu->checker->is_called = false;
    unset_stop(unset_of(machine));
    api_note_memory(machine, 0, UINT64_MAX);
}

void tc_allow_private_calls(TcMachine *machine)
{
    if (machine->cpu->checker)
        machine->cpu->checker->has_private_calls = true;
}

/* Splits a register or a view, with a mask of its bits or NULL, and returns the number of parts. */
static unsigned parts_of(const Guest *guest, int number, const uint8_t *mask, Part parts[MOST_PARTS])
{
    const GuestView *view = guest_view(guest, number);
    const GuestRegister *is = view ? &view->is : &guest->registers[number];
    const unsigned span = view && view->span ? view->span : 1, first = view ? view->first : (unsigned)number;
    const unsigned size = span > 1 ? guest->registers[first].bits / 8 : LARGEST_PLACE;
    uint8_t ones[LARGEST_PLACE], whole[LARGEST_PLACE] = {0};

    copy_bits(whole, view ? view->shift : 0, mask ? mask : memset(ones, UINT8_MAX, sizeof ones), 0, is->bits);
    for (unsigned i = 0; i < span; i++) {
        parts[i] = (Part){first + i, is->name, .mask = {0}};
        memcpy(parts[i].mask, whole + (size_t)(span - 1 - i) * size, size);
    }
    return span;
}

void api_note_register(TcMachine *machine, int number)
{
    const Guest *guest = machine->cpu->guest;
    const GuestView *view = guest_view(guest, number);
    Unset *unset = unset_of(machine);
    Part parts[MOST_PARTS];

    /* A hook may write what the instruction at hand is about to read, when that has been followed already. */
    if (unset && machine->is_inside)
        unset_stop(unset);
    if (!unset || !unset_is_following(unset))
        return;
    /* An instruction that writes eax gives all of rax a value. */
    if (view && view->is.kind == REGISTER_INTEGER && view->is.bits == 32)
        number = view->first;
    for (unsigned i = parts_of(guest, number, NULL, parts); i--;)
        unset_set_register(unset, parts[i].index, parts[i].mask);
}

void api_note_memory(TcMachine *machine, uint64_t address, uint64_t size)
{
    if (!unset_of(machine))
        return;
    unset_set_memory(unset_of(machine), address, size);
    if (machine->checking->checks->rewrites)
        rewrites_forget(machine->checking->checks->rewrites, address, address + size ? address + size : UINT64_MAX);
}

void api_note_call(TcMachine *machine, size_t argument_count)
{
    if (!unset_of(machine))
        return;
    machine->checking->is_entering = true;
    unset_prepare_call(unset_of(machine), argument_count);
}

static TcStatus declare(TcMachine *machine, const Declared *declared)
{
    struct Checking *checking = machine->checking;

    if (checking->declared_count == checking->declared_capacity) {
        size_t capacity = 2 * checking->declared_capacity + MOST_PARTS;
        Declared *grown = reallocarray(checking->declared, capacity, sizeof *grown);

        if (!grown)
            return api_out_of_memory(machine);
        checking->declared = grown;
        checking->declared_capacity = capacity;
    }
    checking->declared[checking->declared_count++] = *declared;
    return TC_OK;
}

TcStatus tc_declare_result(TcMachine *machine, int number, const void *mask)
{
    TcStatus status = api_require_register(machine, number);
    Part parts[MOST_PARTS];

    if (!status && own_checks(machine))
        return declare(machine, &(Declared){.part.index = (unsigned)number});
    if (status || !unset_of(machine))
        return status;
    for (unsigned i = parts_of(machine->cpu->guest, number, mask, parts); i-- && !status;)
        status = declare(machine, &(Declared){.part = parts[i]});
    return status;
}

TcStatus tc_declare_memory_result(TcMachine *machine, uint64_t address, uint64_t size)
{
    return unset_of(machine) ? declare(machine, &(Declared){.address = address, .size = size}) : TC_OK;
}

TcStatus tc_undefined_bits(TcMachine *machine, int number, void *mask)
{
    const Guest *guest = exact_cpu(machine)->guest;
    const GuestView *view = guest_view(guest, number);
    TcStatus status = api_require_register(machine, number);
    uint8_t whole[LARGEST_PLACE] = {0};

    if (status)
        return status;

    const unsigned bits = tc_register(machine->arch, number).bits, span = view && view->span ? view->span : 1;
    memset(mask, 0, (bits + 7) / 8);
    if (!unset_of(machine))
        return TC_OK;
    for (unsigned i = 0; i < span; i++)
        unset_find_doubt(unset_of(machine), view ? view->first + i : (unsigned)number,
                         whole + (span - 1 - i) * bits / span / 8);
    copy_bits(mask, 0, whole, view ? view->shift : 0, bits);
    return TC_OK;
}

/* With no hint, a function may return one value in the extended unit. */
static Results results_of(const TcMachine *machine)
{
    const struct Checking *checking = machine->checking;
    const Cpu *cpu = machine->cpu;
    const GuestRules *rules = cpu->guest->rules;
    Results results = {0};
    bool has_other = false;

    for (size_t i = 0; i < checking->declared_count; i++) {
        const Part *part = &checking->declared[i].part;
        unsigned depth = part->index - rules->first_stacked;

        has_other |= part->name && (part->index == rules->integer_result || part->index == rules->float_result);
        results.is_mmx |= part->index >= cpu->guest->register_count;
        if (rules->first_stacked && depth < 8 && depth >= results.stacked)
            results.stacked = depth + 1;
    }
    results.stacked += !results.stacked && !has_other;
    return results;
}

void api_check_start(TcMachine *machine)
{
    if (own_checks(machine))
        own_checks(machine)->before_run(machine->cpu);
    if (!unset_of(machine))
        return;
    if (machine->cpu->guest->rules->resume)
        machine->cpu->guest->rules->resume(machine->cpu);
    machine->cpu->checker->results = results_of(machine);
    if (machine->checking->is_entering)
        checker_enter(machine->cpu);
    machine->cpu->checker->is_called &= machine->goal.returns;
    machine->checking->is_entering = false;
}

static void check_results(TcMachine *machine, bool has_returned)
{
    const struct Checking *checking = machine->checking;
    Unset *unset = unset_of(machine);

    if (!checking->declared_count)
        unset_check_likely_results(unset, has_returned);
    for (size_t i = 0; i < checking->declared_count; i++) {
        const Declared *declared = &checking->declared[i];

        if (declared->part.name)
            unset_check_register(unset, declared->part.index, declared->part.mask, declared->part.name);
        else
            unset_check_memory(unset, declared->address, declared->size);
    }
}

static void check_own_results(TcMachine *machine)
{
    const struct Checking *checking = machine->checking;
    size_t count = checking->declared_count;

    for (unsigned i = 0; i < (count ? count : machine->cpu->guest->register_count); i++)
        own_checks(machine)->result(machine->cpu, count ? checking->declared[i].part.index : i, count);
}

void api_check_stop(TcMachine *machine)
{
    TcStopReason reason = machine->stop.reason;
    bool has_ended = reason == TC_STOP_END || reason == TC_STOP_RETURN;

    if (unset_of(machine) && has_ended)
        check_results(machine, reason == TC_STOP_RETURN);
    else if (own_checks(machine) && has_ended)
        check_own_results(machine);
    else if (own_checks(machine) && reason == TC_STOP_TRAP)
        own_checks(machine)->after_trap(machine->cpu);
    while (machine->checking->heard < tc_finding_count(machine)) {
        TcFinding finding = tc_finding(machine, machine->checking->heard++);

        if (machine->on_finding)
            machine->on_finding(machine, &finding, machine->finding_context);
    }
}

size_t tc_finding_count(const TcMachine *machine)
{
    return machine->checking ? findings_count(machine->checking->checks->findings) : 0;
}

TcFinding tc_finding(const TcMachine *machine, size_t index)
{
    if (index >= tc_finding_count(machine))
        return (TcFinding){0};

    const Finding *finding = findings_at(machine->checking->checks->findings, index);
    return (TcFinding){finding_name(finding->kind), finding->address, finding->text};
}

void tc_clear_findings(TcMachine *machine)
{
    if (!machine->checking)
        return;
    findings_clear(machine->checking->checks->findings);
    machine->checking->heard = 0;
}

void tc_hook_findings(TcMachine *machine, TcFindingHook *hook, void *context)
{
    machine->on_finding = hook;
    machine->finding_context = context;
}
