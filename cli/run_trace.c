/* --trace, --strace and --perf-map. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/run.h"
#include "cpu/registers.h"
#include "system/linux/signals.h"

int run_trace_open(const char *path)
{
    const int file = path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDERR_FILENO;

    if (file < 0)
        run_fail("--trace=%s: %m", path);
    return file;
}

void run_trace_write(Line *line, int file)
{
    if (file < 0 || line_write(line, file))
        return;
    if (errno == EPIPE)
        host_signals_die(SIGPIPE);
    run_fail("the trace cannot be written: %m");
}

static void read_register(const Cpu *cpu, unsigned index, RegisterValue value)
{
    memset(value, 0, sizeof(RegisterValue));
    cpu->guest->read_register(cpu, index, value);
}

static void note_instruction(TraceStep *step, const Cpu *cpu)
{
    step->pc = cpu->at.pc;
    step->executed = cpu->executed;
    *step->text = '\0';
    cpu->guest->disassemble(cpu, step->pc, step->text);
}

void trace_begin(TraceStep *step, const Cpu *cpu)
{
    note_instruction(step, cpu);
    for (unsigned i = 0; i < cpu->guest->register_count; i++)
        read_register(cpu, i, step->registers[i]);
}

bool trace_add(Line *line, const TraceStep *step, const Cpu *cpu)
{
    enum { CHANGES_COLUMN = 56 };
    bool changed = false;

    line_add(line, "0x%08" PRIx64 "  %s", step->pc, cpu->executed != step->executed ? step->text : "(signal)");
    for (unsigned i = 0; i < cpu->guest->register_count; i++) {
        RegisterValue value;

        read_register(cpu, i, value);
        if (cpu->guest->registers[i].kind == REGISTER_PC || !memcmp(value, step->registers[i], sizeof value))
            continue;
        line_add(line, "%*s", line->length < CHANGES_COLUMN ? CHANGES_COLUMN - (int)line->length : 1, "");
        line_add_register(line, guest_narrowest(cpu->guest, i, value, step->registers[i]), value, false);
        memcpy(step->registers[i], value, sizeof value);
        changed = true;
    }
    return changed;
}

static void write_step(const Thread *thread, const TraceStep *step)
{
    const Process *process = thread->process;
    const Run *run = process->options.context;
    bool ran = thread->cpu->executed != step->executed;
    Line line;

    line.length = 0;
    if (process->is_child || step->names_thread)
        line_add(&line, "[%d] ", thread->tid);
    if (trace_add(&line, step, thread->cpu) || ran)
        run_trace_write(&line, process->own_files[run->traces_to_file ? OWN_TRACE : OWN_MESSAGES]);
}

void run_trace_steps(Thread *thread)
{
    const Cpu *cpu = thread->cpu;
    RegisterValue registers[cpu->guest->register_count];
    TraceStep step = {.registers = registers, .names_thread = thread->tid != getpid()};

    for (trace_begin(&step, cpu); !thread->exited && !thread->process->ending; note_instruction(&step, cpu)) {
        thread->context = &step;
        thread_step(thread, 1);
        thread->context = NULL;
        write_step(thread, &step);
    }
}

void run_trace_finish(const Thread *thread)
{
    if (thread->context)
        write_step(thread, thread->context);
}

void run_trace_call(const Thread *thread, const char *text)
{
    Line line = {.length = 0};

    line_add(&line, "%s", text);
    run_trace_write(&line, thread->process->own_files[OWN_MESSAGES]);
}

/* The file is opened for each entry, so the guest has no descriptor to trip over and a child gets its own map. */
void run_map_code(void *context, const void *code, size_t size, uint64_t pc)
{
    Run *run = context;
    Line line = {.length = 0};
    char path[32];
    int fresh = run->perf_map_owner == getpid() ? 0 : O_TRUNC;

    run->perf_map_owner = getpid();
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    line_add(&line, "%" PRIxPTR " %zx ", (uintptr_t)code, size);
    line_add_place(&line, locator_find(run->locator, pc), pc);

    int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC | fresh, 0600);

    if (file >= 0) {
        line_write(&line, file);
        close(file);
    }
}
