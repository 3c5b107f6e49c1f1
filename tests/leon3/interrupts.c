/* The IRQMP and the processor together: masks, priorities, nesting and power-down. */
#include "check.h"

/* A hex digit for each handler that has begun, and a 0 for each that has ended. */
static volatile uint32_t order;
static uint32_t raises[16];               /* what each handler forces */
static volatile unsigned level_under[16]; /* the PIL that each last interrupted */

static void force(uint32_t lines)
{
    irqmp->processor_force[0] = lines;
    spin(10);
}

static void note(unsigned type, TrapFrame *frame)
{
    level_under[type & 15] = (frame->psr & PSR_PIL) >> 8;
    order = order << 4 | (type & 15);
    force(raises[type & 15]);
    order <<= 4;
}

static void expect(const char *name, uint32_t wanted)
{
    spin(10);
    check(name, order, wanted);
    order = 0;
}

static void test_levels(void)
{
    for (unsigned level = 0; level <= 15; level++) {
        for (unsigned irq = 1; irq <= 15; irq++) {
            const bool passes = irq > level || irq == 15;

            set_interrupt_level(level);
            force(1U << irq);
            expect("against PIL", passes ? irq << 4 : 0);
            set_interrupt_level(0);
            expect("once PIL is 0", passes ? 0 : irq << 4);
        }
    }
    check("taking one clears its force bit", irqmp->processor_force[0], 0);
}

static void test_holding_back(void)
{
    change_psr(PSR_ET, 0);
    irqmp->processor_force[0] = 1 << 15;
    spin(10);

    const uint32_t early = order;

    change_psr(PSR_ET, PSR_ET);
    check("with traps off", early, 0);
    expect("once traps are on", 0xf0);

    irqmp->mask[0] = 0xfffe & ~(1 << 9);
    force(1 << 9);
    expect("masked", 0);
    irqmp->mask[0] = 0xfffe;
    expect("unmasked", 0x90);

    set_interrupt_level(15);
    force(1 << 9 | 1 << 4);
    force(1 << 9 << 16);
    set_interrupt_level(0);
    expect("withdrawn", 0x40);
}

static void test_priorities(void)
{
    set_interrupt_level(15);
    force(1 << 2 | 1 << 13 | 1 << 8);
    set_interrupt_level(0);
    expect("the highest first", 0xd08020);

    /* The processor sees only the one that the controller prefers. */
    irqmp->level = 1 << 2;
    set_interrupt_level(15);
    force(1 << 2 | 1 << 13);
    set_interrupt_level(2);
    expect("behind a preferred one", 0);
    set_interrupt_level(0);
    expect("both", 0xd020);
    check("the other comes in as soon as the preferred one enables traps", level_under[13], 2);
    irqmp->level = 0;
}

static void test_nesting(void)
{
    raises[3] = 1 << 8;
    raises[8] = 1 << 12 | 1 << 5;
    force(1 << 3);
    expect("higher ones nest, and a lower one waits", 0x38c00500);
    raises[3] = raises[8] = 0;
}

static volatile unsigned depth, deepest;

static void climb(unsigned type, TrapFrame *frame)
{
    volatile unsigned mine = type;

    deepest = ++depth;
    if (type < TRAP_INTERRUPT + 15)
        force(2U << (type & 15));
    check("a nested handler's level", (read_psr() & PSR_PIL) >> 8, mine & 15);
    check("the level that it interrupted", (frame->psr & PSR_PIL) >> 8, (mine & 15) - 1);
    depth--;
}

static void test_fifteen_deep(void)
{
    for (unsigned irq = 1; irq <= 15; irq++)
        on_interrupt(irq, climb);
    force(1 << 1);
    check("fifteen deep", deepest << 8 | depth, 15 << 8);
}

static volatile unsigned fast_ticks, slow_ticks;

static void fast_tick(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    fast_ticks++;
}

static void slow_tick(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    for (unsigned start = fast_ticks; fast_ticks - start < 3;)
        continue;
    if (++slow_ticks == 5)
        gptimer->timers[0].control = gptimer->timers[1].control = 0;
}

static void test_timers_nest(void)
{
    start_timer(1, 200, fast_tick);
    start_timer(0, 2000, slow_tick);
    while (slow_ticks < 5)
        continue;
    check_range("one timer within the other's handler", fast_ticks, 15, is_qemu() ? UINT32_MAX : 54);
}

/* An idle loop may sleep with interrupts held back, so that none is lost before it does. */
static void test_power_down(void)
{
    Timer *clock = &gptimer->timers[0];

    clock->reload = UINT32_MAX;
    clock->control = TIMER_ENABLE | TIMER_LOAD;
    set_interrupt_level(15);
    start_timer(1, 3600000000, note);
    power_down();
    check_range("an hour's sleep", UINT32_MAX - clock->counter, 3600000000, 3600000005);
    expect("woken, but not interrupted", 0);
    set_interrupt_level(0);
    expect("interrupted afterwards", 0x70);
}

int main(void)
{
    for (unsigned irq = 1; irq <= 15; irq++)
        on_interrupt(irq, note);
    test_levels();
    test_holding_back();
    test_priorities();
    test_nesting();
    test_fifteen_deep();
    test_timers_nest();
    if (!is_qemu())
        test_power_down();
    return finish();
}
