/* tercet run --board: the run, and how it ends. */
#include "cli/run_board.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/display.h"
#include "cli/display_board.h"
#include "system/linux/signals.h"
#include "verify/support.h"

enum { STATUS_ERROR_MODE = 1 };

/* For the signal handlers. */
static Cpu *running;
static volatile sig_atomic_t ending_signal;

static void on_fault(int number, siginfo_t *info, void *context)
{
    if (info->si_code > 0 && machine_recover(info, context))
        return;
    serial_close();
    host_signals_die(number);
}

static void on_request_to_end(int number)
{
    ending_signal = number;
    machine_interrupt(running);
}

/* A run that is asked to end still gives its output, its screenshot and its counts. */
static void take_signals(Cpu *cpu)
{
    const struct sigaction fault = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigset_t faults;

    running = cpu;
    sigaction(SIGSEGV, &fault, NULL);
    sigaction(SIGBUS, &fault, NULL);
    sigaction(SIGFPE, &fault, NULL);
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGFPE);
    sigprocmask(SIG_UNBLOCK, &faults, NULL);
    catch_signals((int[]){SIGHUP, SIGINT, SIGTERM, 0}, on_request_to_end, 0);
}

static BoardStop trace_tick(Board *board, int file)
{
    const LeonCpu *leon = board_cpu(board);
    const Cpu *cpu = &leon->sparc.cpu;
    const bool could_trap = leon->psr & PSR_ET;
    RegisterValue registers[cpu->guest->register_count];
    TraceStep step = {.registers = registers};
    char text[GUEST_TEXT_SIZE];
    Line line = {.length = 0};
    Trap trap;

    trace_begin(&step, cpu);

    const BoardStop stop = board_run(board, cpu->executed + 1);
    if (could_trap && leon_open_trap(leon, &trap)) {
        leon_describe_trap(trap, text);
        snprintf(step.text, sizeof step.text, "(trap: %.500s)", text);
    }
    serial_flush();
    trace_add(&line, &step, cpu);
    if (cpu->executed != step.executed)
        run_trace_write(&line, file);
    return stop;
}

static BoardStop trace(Board *board, const BoardRequest *request)
{
    const int file = run_trace_open(request->trace_path);
    BoardStop stop = BOARD_REACHED;

    while (stop == BOARD_REACHED && board_cpu(board)->sparc.cpu.executed < request->limit)
        stop = trace_tick(board, file);
    return stop;
}

static void report_trap(Report *report, Trap trap, uint64_t pc)
{
    char text[GUEST_TEXT_SIZE];

    leon_describe_trap(trap, text);
    line_add(&report->line, "%s", text);
    line_write(&report->line, report->file);
    report_instruction(report, pc);
}

static void report_error_mode(Report *report)
{
    const LeonCpu *leon = (const LeonCpu *)report->cpu;
    Trap first;

    line_add(&report->line, "entered error mode: ");
    if (leon_open_trap(leon, &first)) {
        report_trap(report, first, leon->trap_pc);
        line_add(&report->line, "Then, with traps disabled: ");
    }
    report_trap(report, report->cpu->trap, report->cpu->at.pc);
    report_state(report);
}

static int report_stop(Report *report, const BoardRequest *request, BoardStop stop)
{
    if (stop == BOARD_HALTED || stop == BOARD_CLOSED || stop == BOARD_INTERRUPTED)
        return 0;
    line_add(&report->line, "tercet: %s ", request->options.path);
    switch (stop) {
    case BOARD_ERROR_MODE: report_error_mode(report); return STATUS_ERROR_MODE;
    case BOARD_MISMATCH: report_mismatch(report); return STATUS_RUN_FAILED;
    case BOARD_REACHED: line_add(&report->line, "reached the limit of %" PRIu64 " instructions", request->limit); break;
    default: line_add(&report->line, "is powered down, and nothing can wake it");
    }
    line_write(&report->line, report->file);
    report_instruction(report, report->cpu->at.pc);
    return STATUS_RUN_FAILED;
}

static void report_time(Report *report, const Board *board)
{
    const uint64_t cycles = board_cycles(board), traps = leon_trap_count(board_cpu(board));

    line_add(&report->line, "  board: %" PRIu64 " traps, %.6f s, of which %.6f s powered down", traps,
             (double)cycles / BOARD_HERTZ, (double)(cycles - report->cpu->executed) / BOARD_HERTZ);
    line_write(&report->line, report->file);
}

/* A picture stays on a board that sleeps for good. */
static BoardStop wait_for_window(Board *board)
{
    enum { MICROSECONDS = 20000 };

    display_board_show(board);
    while (!display_is_closed() && !ending_signal)
        usleep(MICROSECONDS);
    return BOARD_CLOSED;
}

int run_board(const RunRequest *request, Run *run)
{
    const BoardRequest wanted = board_read_request(request);
    char error[BOARD_ERROR_SIZE];
    Board *board = board_create(&wanted.options, error);

    if (!board)
        run_fail("%s: %s", wanted.options.path, error);

    Cpu *cpu = &board_cpu(board)->sparc.cpu;
    Report report = {cpu, run, .file = STDERR_FILENO};
    run->locator = run_allocated(locator_create(cpu->memory));
    if (board_image(board))
        locator_fix(run->locator, wanted.options.path);
    if (wanted.screenshot)
        run_check_output(wanted.screenshot);
    if (wanted.has_window)
        display_open(wanted.options.path, true);
    cli_survive_size_limit();
    take_signals(cpu);
    serial_open(SERIAL_FOR_RUN);

    BoardStop stop = request->options->step ? trace(board, &wanted) : board_run(board, wanted.limit);
    serial_close();
    if (stop == BOARD_ASLEEP && wanted.has_window)
        stop = wait_for_window(board);

    const int status = report_stop(&report, &wanted, stop);
    if (run->stats) {
        report_stats(&report, board_machine(board));
        report_time(&report, board);
    }
    if (wanted.screenshot)
        display_board_save(board, wanted.screenshot);
    if (ending_signal)
        host_signals_die(ending_signal);
    return status;
}
