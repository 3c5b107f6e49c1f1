#include "cpu/r600/check.h"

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
