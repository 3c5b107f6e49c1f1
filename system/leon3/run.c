/* The board's time. The processor runs from one event to the next, and between them no device needs attention. */
#include <sys/param.h>

#include "system/leon3/devices.h"

enum { NANOSECONDS_A_CYCLE = 1000000000 / BOARD_HERTZ, FRAME_CYCLES = BOARD_HERTZ / BOARD_FRAMES_A_SECOND };

/* Here it also means that nothing has stopped the board yet. */
#define GO_ON BOARD_REACHED

uint64_t board_cycles(const Board *board)
{
    return board->leon->sparc.cpu.executed + board->devices.idle;
}

static bool timers_may_wake(const Devices *devices)
{
    return devices->irqmp.mask & gptimer_live_lines(devices);
}

static bool input_may_wake(const Devices *devices)
{
    return devices->irqmp.mask & (apbuart_live_lines(devices) | apbps2_live_lines(devices));
}

static BoardStop meet_host(Board *board, uint64_t now)
{
    Devices *devices = &board->devices;
    const BoardHost *host = &board->options.host;

    if (!input_poll(board, now, board->leon->is_asleep && !timers_may_wake(devices)))
        return BOARD_OUT_OF_MEMORY;
    devices->next_poll = NEVER;
    if (now < devices->next_frame)
        return GO_ON;
    devices->next_frame += FRAME_CYCLES;
    mixed_sample(board);
    if (!host->on_frame || now < board->unshown)
        return GO_ON;
    board->unshown = now + 1;
    return host->on_frame(host->context, board, now * NANOSECONDS_A_CYCLE) ? GO_ON : BOARD_CLOSED;
}

/* Returns the time of the next event. */
static uint64_t advance_devices(Devices *devices, uint64_t now)
{
    const uint64_t timer = gptimer_advance(devices, now), uart = apbuart_advance(devices, now);
    const uint64_t keyboard = apbps2_advance(devices, now);

    return MIN(MIN(timer, uart), MIN(keyboard, MIN(devices->next_frame, devices->next_poll)));
}

static BoardStop take_trap(Board *board)
{
    const Trap trap = board->leon->sparc.cpu.trap;

    if (leon_take_trap(board->leon, trap))
        return GO_ON;
    return leon_trap_type(trap) == TT_SOFTWARE ? BOARD_HALTED : BOARD_ERROR_MODE;
}

static Stop run_settled(Board *board, uint64_t budget)
{
    Stop stop = machine_run(&board->leon->sparc.cpu, budget);

    leon_settle(board->leon);
    return stop;
}

static Stop run_alone(Board *board, Verdict verdict)
{
    leon_set_verdict(board->leon, verdict);
    return run_settled(board, 1);
}

/* An access that finds no memory is a fault of the host's, which is slow, so the instruction is lifted again. */
static void expect_device(Board *board, uint64_t pc)
{
    leon_expect_device(&board->bus, pc);
    machine_forget_code(board->machine, pc, pc + 4);
}

static BoardStop run_processor(Board *board, uint64_t budget)
{
    Cpu *cpu = &board->leon->sparc.cpu;
    Stop stop = run_settled(board, budget);
    const Trap trap = stop == STOP_TRAP ? cpu->trap : (Trap){0};

    if (trap.kind == TRAP_ACCESS && trap.value > INT32_MAX)
        expect_device(board, cpu->at.pc);
    if (trap.kind == TRAP_ACCESS || trap.kind == LEON_TRAP_ALONE) {
        stop = run_alone(board, VERDICT_ALONE);
    } else if (trap.kind == LEON_TRAP_REWRITE) {
        stop = run_alone(board, VERDICT_REWRITES);
        mixed_note_store(board, trap.value);
    }
    switch (stop) {
    case STOP_TRAP: return take_trap(board);
    case STOP_INTERRUPT: return BOARD_INTERRUPTED;
    case STOP_MISMATCH: return BOARD_MISMATCH;
    default: return GO_ON;
    }
}

/* Goes on by one trap, or else as far as the next event at most. */
static BoardStop go_on(Board *board, uint64_t now, uint64_t budget)
{
    LeonCpu *leon = board->leon;
    Devices *devices = &board->devices;
    const uint64_t wait = advance_devices(devices, now) - now;
    const unsigned level = irqmp_request(&devices->irqmp);

    leon_set_interrupt_level(leon, level);
    if (leon->is_asleep && !level) {
        if (!timers_may_wake(devices) && !input_may_wake(devices))
            return BOARD_ASLEEP;
        devices->idle += wait;
        return GO_ON;
    }
    leon->is_asleep = false;
    if (!leon_accepts_interrupt(leon))
        return run_processor(board, MIN(budget, wait));
    irqmp_acknowledge(&devices->irqmp, level);
    if (level == IRQ_UART)
        apbuart_acknowledge(&devices->uart);
    leon_take_trap(leon, (Trap){LEON_TRAP_TYPE, TT_INTERRUPT + level});
    return GO_ON;
}

BoardStop board_run(Board *board, uint64_t until)
{
    Cpu *cpu = &board->leon->sparc.cpu;
    BoardStop stop = GO_ON;

    while (stop == GO_ON && cpu->executed < until) {
        const uint64_t now = board_cycles(board);

        if (machine_cancel_interrupt(cpu))
            stop = BOARD_INTERRUPTED;
        else if (now >= MIN(board->devices.next_frame, board->devices.next_poll))
            stop = meet_host(board, now);
        else
            stop = go_on(board, now, until - cpu->executed);
    }
    board->frontier = MAX(board->frontier, cpu->executed);
    return stop;
}
