#include "cpu/check/check.h"

#include <stdlib.h>

#include "cpu/check/rewrites.h"
#include "cpu/check/unset.h"

Checks *checks_create(const Guest *guest, FindingHook *hook, void *context)
{
    Checks *checks = calloc(1, sizeof *checks);
    bool needs_flush = guest->rules && guest->rules->needs_flush;

    if (!checks)
        return NULL;
    checks->findings = findings_create(hook, context);
    checks->rewrites = needs_flush ? rewrites_create() : NULL;
    if (checks->findings && (checks->rewrites || !needs_flush))
        return checks;
    checks_destroy(checks);
    return NULL;
}

void checks_destroy(Checks *checks)
{
    if (!checks)
        return;
    findings_destroy(checks->findings);
    rewrites_destroy(checks->rewrites);
    free(checks);
}

static void on_kernel_write(void *rewrites, uint64_t start, uint64_t end)
{
    rewrites_forget(rewrites, start, end);
}

void checks_watch_program(Checks *checks, Memory *memory)
{
    checks->is_program = true;
    if (checks->rewrites)
        memory_listen_to_writes(memory, on_kernel_write, checks->rewrites);
}

void checks_before_fork(Checks *checks)
{
    if (checks && checks->rewrites)
        rewrites_lock(checks->rewrites);
}

void checks_after_fork(Checks *checks)
{
    if (checks && checks->rewrites)
        rewrites_unlock(checks->rewrites);
}

Checker *checker_create(Checks *checks, Cpu *cpu)
{
    Checker *checker = calloc(1, sizeof *checker);

    if (!checker)
        return NULL;
    checker->checks = checks;
    for (const uint8_t *index = cpu->guest->rules->preserved; *index; index++) {
        IrSlot slot = cpu->guest->rules->place(cpu, *index).slot;

        checker->preserved[checker->preserved_count++] = slot;
        checker->first_banked += !(slot & IR_BANKED);
    }
    checker->unset = checks->is_program ? NULL : unset_create(cpu);
    if (checker->unset || checks->is_program)
        return checker;
    free(checker);
    return NULL;
}

void checker_destroy(Checker *checker)
{
    if (checker)
        unset_destroy(checker->unset);
    free(checker);
}
