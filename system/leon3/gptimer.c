/* GPTIMER: a prescaler, and timers that count its underflows or those of the timer before. */
#include <sys/param.h>

#include "system/leon3/devices.h"

enum { SCALER = 0x00, SCALER_RELOAD = 0x04, CONFIGURATION = 0x08, FIRST_TIMER = 0x10, TIMER_SIZE = 0x10 };
enum { COUNTER = 0x0, RELOAD = 0x4, CONTROL = 0x8 };
enum { EN = 1 << 0, RS = 1 << 1, LD = 1 << 2, IE = 1 << 3, IP = 1 << 4, CH = 1 << 5 };
enum { SCALER_BITS = 0xffff, SEPARATE_INTERRUPTS = 1 << 8, NO_FREEZE = 1 << 9 };

/* Returns how often it underflows. */
static uint64_t count_down(uint32_t *counter, uint32_t reload, uint64_t steps)
{
    if (steps <= *counter) {
        *counter -= (uint32_t)steps;
        return 0;
    }

    const uint64_t rest = steps - *counter - 1, period = reload + 1ULL;
    *counter = reload - (uint32_t)(rest % period);
    return 1 + rest / period;
}

static uint64_t run_timer(struct Timer *timer, uint64_t steps)
{
    uint64_t underflows = timer->control & EN ? count_down(&timer->counter, timer->reload, steps) : 0;

    if (!underflows || timer->control & RS)
        return underflows;
    timer->counter = UINT32_MAX;
    timer->control &= ~EN;
    return 1;
}

/* Returns the lines that it raises on the way. */
static uint32_t run_unit(Gptimer *unit, uint64_t now)
{
    const uint64_t ticks = count_down(&unit->scaler, unit->scaler_reload, now - unit->time);
    uint64_t underflows = 0;
    uint32_t lines = 0;

    unit->time = now;
    for (unsigned i = 0; i < TIMERS; i++) {
        struct Timer *timer = &unit->timers[i];

        underflows = run_timer(timer, timer->control & CH ? underflows : ticks);
        if (underflows && timer->control & IE) {
            timer->control |= IP;
            lines |= 1U << (IRQ_TIMER + i);
        }
    }
    return lines;
}

/* How many steps make a counter underflow this often, or NEVER. */
static uint64_t steps_for(uint32_t counter, uint32_t reload, uint64_t underflows)
{
    unsigned __int128 steps = (unsigned __int128)(underflows - 1) * (reload + 1ULL) + counter + 1;

    return underflows != NEVER && steps < INT64_MAX ? (uint64_t)steps : NEVER;
}

static uint64_t cycles_to_underflow(const Gptimer *unit, unsigned index)
{
    for (uint64_t steps = 1;; index--) {
        const struct Timer *timer = &unit->timers[index];

        if (!(timer->control & EN) || (steps > 1 && !(timer->control & RS)) || (timer->control & CH && !index))
            return NEVER;
        steps = steps_for(timer->counter, timer->reload, steps);
        if (!(timer->control & CH))
            return steps_for(unit->scaler, unit->scaler_reload, steps);
    }
}

/* Raising a line that is pending changes nothing, so that needs no call. */
uint64_t gptimer_advance(Devices *devices, uint64_t now)
{
    Gptimer *unit = &devices->gptimer;
    uint64_t wait = NEVER;

    devices->irqmp.pending |= run_unit(unit, now);
    for (unsigned i = 0; i < TIMERS; i++)
        if (unit->timers[i].control & IE && !(devices->irqmp.pending >> (IRQ_TIMER + i) & 1))
            wait = MIN(wait, cycles_to_underflow(unit, i));
    return wait == NEVER ? NEVER : now + wait;
}

uint32_t gptimer_live_lines(const Devices *devices)
{
    uint32_t lines = 0;

    for (unsigned i = 0; i < TIMERS; i++)
        if (devices->gptimer.timers[i].control & IE && cycles_to_underflow(&devices->gptimer, i) != NEVER)
            lines |= 1U << (IRQ_TIMER + i);
    return lines;
}

static unsigned timer_at(unsigned offset)
{
    return (offset - FIRST_TIMER) / TIMER_SIZE % TIMERS;
}

/* Gives a timer's register as that of the first. */
static unsigned register_at(unsigned offset)
{
    return offset - FIRST_TIMER < TIMERS * TIMER_SIZE ? FIRST_TIMER + offset % TIMER_SIZE : offset;
}

static uint32_t read_register(const Devices *devices, unsigned offset, uint64_t now)
{
    Gptimer unit = devices->gptimer;
    const struct Timer *timer = &unit.timers[timer_at(offset)];

    run_unit(&unit, now);
    switch (register_at(offset)) {
    case SCALER: return unit.scaler;
    case SCALER_RELOAD: return unit.scaler_reload;
    case CONFIGURATION: return NO_FREEZE | SEPARATE_INTERRUPTS | IRQ_TIMER << 3 | TIMERS;
    case FIRST_TIMER + COUNTER: return timer->counter;
    case FIRST_TIMER + RELOAD: return timer->reload;
    case FIRST_TIMER + CONTROL: return timer->control;
    default: return 0;
    }
}

/* A one clears IP. */
static void write_control(struct Timer *timer, uint32_t value)
{
    timer->control = (value & (EN | RS | IE | CH)) | (timer->control & ~value & IP);
    if (value & LD)
        timer->counter = timer->reload;
}

static void write_register(Board *board, unsigned offset, uint32_t value, uint64_t now)
{
    Gptimer *unit = &board->devices.gptimer;
    struct Timer *timer = &unit->timers[timer_at(offset)];

    (void)now;
    switch (register_at(offset)) {
    case SCALER: unit->scaler = value & SCALER_BITS; break;
    case SCALER_RELOAD: unit->scaler = unit->scaler_reload = value & SCALER_BITS; break;
    case FIRST_TIMER + COUNTER: timer->counter = value; break;
    case FIRST_TIMER + RELOAD: timer->reload = value; break;
    case FIRST_TIMER + CONTROL: write_control(timer, value); break;
    default: break;
    }
}

static const char *const names[] = {"scaler",   "reload", "config",   "",        "counter1", "reload1",
                                    "control1", "",       "counter2", "reload2", "control2", NULL};

const ApbSlave gptimer_slave = {
    {"GPTIMER", 0x80000300, IRQ_TIMER, names}, 0x01011000, read_register, write_register, NULL};
