/* What a launch says: why it stopped, what each instruction did, and what rules it broke. Places are given as offsets
 * in the object's text, as in its listing. */
#include <inttypes.h>
#include <string.h>

#include "cpu/r600/check.h"
#include "system/gpu/work.h"

enum { LINE_SIZE = 2048 };

static uint64_t text_offset(const GpuProgram *program, uint64_t address)
{
    return address - program->code.address + program->function->offset;
}

/* The first that is active, or else the first. */
static unsigned leading_lane(const R600Cpu *unit)
{
    return (unsigned)__builtin_ctzll(unit->now.active ? unit->now.active : r600_wavefront(unit)->lanes);
}

static void print_instruction(const Worker *worker, FILE *out)
{
    const Cpu *cpu = &worker->unit->cpu;
    char text[GUEST_TEXT_SIZE] = "(end of program)";

    if (cpu->at.mode != R600_MODE_ENDING && !cpu->guest->disassemble(cpu, cpu->at.pc, text))
        strcpy(text, "(outside the program)");
    fprintf(out, "0x%" PRIx64 ": %s", text_offset(worker->work->program, cpu->at.pc), text);
}

static void print_trap(const Worker *worker, FILE *out)
{
    const Cpu *cpu = &worker->unit->cpu;
    char text[GUEST_TEXT_SIZE] = "control has left the program, which may lack an end";

    if (cpu->trap.kind != TRAP_FETCH)
        cpu_describe_trap(cpu, text);
    fputs(text, out);
    if (worker->work->explain)
        worker->work->explain(worker, out);
    r600_check_stop(cpu);
}

void report_stop(const Worker *worker, Stop stop, char message[GPU_ERROR_SIZE])
{
    const GpuWork *work = worker->work;
    const Cpu *cpu = &worker->unit->cpu;
    bool has_lane = stop == STOP_TRAP && r600_trap_has_lane(cpu);
    FILE *out = fmemopen(message, GPU_ERROR_SIZE - 1, "w");

    if (!out)
        return;
    fprintf(out, "%.200s: ", work->program->function->name);
    if (stop == STOP_TRAP)
        print_trap(worker, out);
    else if (stop == STOP_MISMATCH)
        fputs(machine_mismatch(cpu), out);
    else
        fprintf(out, "stopped at the limit of %" PRIu64 " instructions", work->watch->limit);
    fputs("; ", out);
    work->name_item(worker, has_lane ? (R600Fault){cpu->trap.value}.lane : leading_lane(worker->unit), out);
    fputs(", at ", out);
    print_instruction(worker, out);
    fclose(out);
}

/* The line shows the registers that changed in the leading lane. */
Stop report_step(Worker *worker)
{
    const GpuWatch *watch = worker->work->watch;
    R600Cpu *unit = worker->unit;
    const R600Lanes *file = r600_file(unit);
    unsigned lane = leading_lane(unit);
    uint64_t group = unit->dispatch.group, item = unit->dispatch.next_item;
    uint32_t before[R600_ROW_FORWARD];
    char line[LINE_SIZE] = "";
    FILE *out = fmemopen(line, sizeof line - 1, "w");

    if (!out)
        return machine_run(&unit->cpu, 1);
    for (unsigned row = 0; row < R600_ROW_FORWARD; row++)
        before[row] = file[row].lane[lane];
    worker->work->name_item(worker, lane, out);
    fprintf(out, " exec=0x%016" PRIx64 " ", unit->now.active);
    print_instruction(worker, out);

    Stop stop = machine_run(&unit->cpu, 1);
    bool is_same_work = group == unit->dispatch.group && item == unit->dispatch.next_item;
    for (unsigned row = 0; is_same_work && row < R600_ROW_FORWARD; row++)
        if (before[row] != file[row].lane[lane])
            fprintf(out, "  %s=0x%x", unit->cpu.guest->registers[row].name, file[row].lane[lane]);
    fclose(out);
    watch->trace(watch->context, line);
    return stop;
}

static void pass_finding(void *context, const Cpu *cpu, const Finding *finding)
{
    const GpuProgram *program = context;
    char line[LINE_SIZE];

    if (program->on_finding) {
        program->on_finding(program->watch->context, cpu, finding);
        return;
    }
    snprintf(line, sizeof line, "%.200s: %s at 0x%" PRIx64 ": %s", program->function->name, finding_name(finding->kind),
             text_offset(program, finding->address), finding->text);
    program->watch->finding(program->watch->context, line);
}

bool report_findings(GpuProgram *program)
{
    const GpuFunction *function = program->function;

    if (program->findings)
        return true;
    program->findings = findings_create(pass_finding, program);
    if (program->findings)
        r600_check_program(program->findings, program->code.address,
                           &(R600Program){program->code.bytes, program->code.size, program->gpu->chip, function->gprs,
                                          function->stack_entries});
    return program->findings;
}
