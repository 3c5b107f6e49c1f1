/* What a run has to say: findings, the crash report and --stats; and its exit. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "cli/run.h"
#include "cpu/registers.h"
#include "cpu/sparc/sparc.h"
#include "system/linux/signals.h"

enum { REPORT_WIDTH = 104, MOST_FRAMES = 32 };

static Report report_on(const Thread *thread)
{
    const Process *process = thread->process;

    return (Report){thread->cpu, process->options.context, .file = process->own_files[OWN_MESSAGES]};
}

static void end_line(Report *report)
{
    line_write(&report->line, report->file);
}

static void add_address(Report *report, uint64_t address)
{
    Place place = locator_find(report->run->locator, address);

    line_add(&report->line, "0x%08" PRIx64, address);
    if (!place.file)
        return;
    line_add(&report->line, " in ");
    line_add_place(&report->line, place, address);
    if (place.symbol)
        line_add(&report->line, " (%s)", basename(place.file));
}

void report_instruction(Report *report, uint64_t pc)
{
    const Cpu *cpu = report->cpu;
    char text[GUEST_TEXT_SIZE];

    line_add(&report->line, "  at ");
    add_address(report, pc);
    if (cpu->guest->disassemble(cpu, pc, text))
        line_add(&report->line, ": %s", text);
    end_line(report);
}

/* Floats, vectors and masks that hold 0 are left out, and so are the upper halves of vectors. */
static void print_registers(Report *report, RegisterKind kind)
{
    static const uint8_t zeros[MOST_REGISTER_BYTES];
    const Cpu *cpu = report->cpu;
    Line *line = &report->line;
    bool omits_zeros = kind == REGISTER_FLOAT || kind == REGISTER_VECTOR || kind == REGISTER_MASK;
    unsigned in_line = 0;

    for (unsigned i = 0; i < cpu->guest->register_count; i++) {
        const GuestRegister *description = &cpu->guest->registers[i];
        uint8_t value[MOST_REGISTER_BYTES] = {0};

        cpu->guest->read_register(cpu, i, value);
        if (description->kind != kind || (omits_zeros && !memcmp(value, zeros, sizeof value)))
            continue;
        description = guest_narrowest(cpu->guest, i, value, zeros);
        if (in_line == 4 || (in_line && line->length + description->bits / 4 > REPORT_WIDTH)) {
            end_line(report);
            in_line = 0;
        }
        line_add(line, "%s", in_line++ ? " " : "");
        line_add_register(line, description, value, true);
    }
    if (in_line)
        end_line(report);
}

static void print_backtrace(Report *report)
{
    const Cpu *cpu = report->cpu;
    uint64_t pcs[MOST_FRAMES + 1];
    size_t count = cpu->guest->backtrace(cpu, pcs, COUNT_OF(pcs));

    line_add(&report->line, "Backtrace:");
    end_line(report);
    for (size_t i = 0; i < count; i++) {
        if (i < MOST_FRAMES) {
            line_add(&report->line, "  #%-2zu ", i);
            add_address(report, pcs[i]);
        } else {
            line_add(&report->line, "  and more");
        }
        end_line(report);
    }
}

void report_state(Report *report)
{
    line_add(&report->line, "Registers:");
    end_line(report);
    print_registers(report, REGISTER_INTEGER);
    print_registers(report, REGISTER_PC);
    print_registers(report, REGISTER_STATUS);
    print_registers(report, REGISTER_VECTOR);
    print_registers(report, REGISTER_MASK);
    print_registers(report, REGISTER_FLOAT);
    print_backtrace(report);
}

static void begin_message(Report *report, const Thread *thread)
{
    line_add(&report->line, "tercet: %s ", thread->process->options.path);
    if (thread->tid != getpid())
        line_add(&report->line, "(thread %d) ", thread->tid);
}

static void print_crash(Report *report, const Thread *thread, const Ending *ending)
{
    const siginfo_t *info = &ending->info;
    Line *line = &report->line;
    char reason[GUEST_TEXT_SIZE];

    begin_message(report, thread);
    line_add(line, "died of SIG%s", signal_name(thread->process, info->si_signo));
    if (ending->trapped) {
        cpu_describe_trap(report->cpu, reason);
        line_add(line, ": %s", reason);
    } else if (info->si_code == SI_KERNEL && info->si_signo == SIGSEGV) {
        line_add(line, ": a signal frame or a context could not be saved or restored");
    } else if (info->si_code == SI_USER || info->si_code == SI_TKILL || info->si_code == SI_QUEUE) {
        line_add(line, info->si_pid == getpid() ? ", which it sent itself" : ", sent by process %d", info->si_pid);
    }
    end_line(report);
    report_instruction(report, report->cpu->at.pc);
    if (ending->trapped && report->cpu->guest == &sparc_guest &&
        report->cpu->trap.kind == SPARC_TRAP_PRIVILEGED_OPCODE) {
        line_add(line, "  if it is firmware, it needs --board leon3");
        end_line(report);
    }
    report_state(report);
}

void report_mismatch(Report *report)
{
    line_add(&report->line, "met a fault in Tercet: the engines disagree");
    end_line(report);
    for (const char *text = machine_mismatch(report->cpu); *text; text += *text == '\n') {
        int length = (int)strcspn(text, "\n");

        line_add(&report->line, "  %.*s", length, text);
        end_line(report);
        text += length;
    }
}

void report_stats(Report *report, Machine *machine)
{
    MachineStats stats = machine_stats(machine);
    double seconds = host_seconds_since(report->run->started);
    Line *line = &report->line;

    line_add(line, "tercet: %" PRIu64 " instructions in %.3f s, %.1f million a second", stats.executed, seconds,
             (double)stats.executed / seconds / 1e6);
    end_line(report);
    line_add(line, "  interpreted: %" PRIu64 " instructions, %" PRIu64 " blocks", stats.interpreted, stats.blocks);
    end_line(report);
    line_add(line, "  compiled: %" PRIu64 " regions, %" PRIu64 " bytes, in %.3f s", stats.regions, stats.code_bytes,
             (double)stats.compile_nanoseconds / 1e9);
    end_line(report);
    line_add(line, "  discarded: %" PRIu64 " invalidations, %" PRIu64 " flushes", stats.invalidations, stats.flushes);
    end_line(report);
}

void run_report_finding(const Thread *thread, const Finding *finding)
{
    Report report = report_on(thread);

    line_add(&report.line, "tercet: %s: %s", finding_name(finding->kind), finding->text);
    end_line(&report);
    report_instruction(&report, finding->address);
}

void run_end(Thread *thread, const Ending *ending)
{
    Report report = report_on(thread);

    run_trace_finish(thread);
    if (ending->kind == END_SIGNAL && signal_is_crash(ending->info.si_signo)) {
        print_crash(&report, thread, ending);
    } else if (ending->kind == END_MISMATCH) {
        begin_message(&report, thread);
        report_mismatch(&report);
    } else if (ending->kind == END_LIMIT) {
        begin_message(&report, thread);
        line_add(&report.line, "reached the limit of %" PRIu64 " instructions", thread->process->options.limit);
        end_line(&report);
        report_instruction(&report, thread->cpu->at.pc);
    }
    if (report.run->stats)
        report_stats(&report, thread->process->machine);
    if (ending->kind == END_SIGNAL)
        host_signals_die(ending->info.si_signo);
    _exit(ending->kind == END_EXIT ? ending->status : STATUS_RUN_FAILED);
}
