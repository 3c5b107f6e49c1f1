#include "cpu/r600/check.h"

#include <stdlib.h>

#include "cpu/ir/instrument.h"
#include "cpu/r600/unset.h"

enum { LARGEST_PROGRAM = R600_SLOT_SIZE << 22 /* that a clause's address can reach */ };

typedef struct {
    Findings *findings;
    uint64_t address;
} Destination;

static void pass_on(void *context, R600Rule rule, size_t offset, const char *text)
{
    const Destination *to = context;
    FindingKind kind = rule == RULE_R600_RESERVED_BITS ? FINDING_RESERVED_BITS : FINDING_R600_SLOT_ORDER + rule;

    findings_report(to->findings, NULL, kind, to->address + offset, "%s", text);
}

void r600_check_program(Findings *findings, uint64_t address, const R600Program *program)
{
    r600_check(program, pass_on, &(Destination){findings, address});
}

void r600_check_stop(const Cpu *cpu)
{
    char text[GUEST_TEXT_SIZE];

    if (!cpu->findings || !r600_trap_has_lane(cpu))
        return;
    cpu_describe_trap(cpu, text);
    cpu_report(cpu, FINDING_OUT_OF_BOUNDS, cpu->at.pc, "%s; test the index, or make room for it", text);
}

/* A run that starts at the start of a program has all of that checked. */
static void check_code(Cpu *cpu)
{
    uint64_t start = cpu->at.pc, end = start;
    Mapping mapping;

    while (memory_find(cpu->memory, end, &mapping) && mapping.start <= end && mapping.access & MEMORY_EXECUTE)
        end = mapping.end;
    if (cpu->at.mode || r600_program_start(cpu, start) != start)
        return;

    size_t size =
        instrument_allows(cpu->instrument, start, end - start < LARGEST_PROGRAM ? end - start : LARGEST_PROGRAM);
    uint8_t *bytes = malloc(size);
    if (bytes && memory_peek(cpu->memory, start, bytes, size))
        r600_check_program(cpu->findings, start,
                           &(R600Program){bytes, size, r600_chip(cpu), R600_UNDECLARED, R600_UNDECLARED});
    free(bytes);
}

const GuestChecks r600_checks = {r600_start_following, check_code, r600_check_stop, r600_check_result};
