/* Each workload runs with a timer that interrupts HERTZ times a second, and prints what `work` returns. */
#include <boot.h>

#ifndef HERTZ
#define HERTZ 1000
#endif

static uint32_t work(void);

static volatile uint32_t ticks;

static void tick(unsigned type, TrapFrame *frame)
{
    ticks++;
}

int main(void)
{
    start_timer(0, 1000000 / HERTZ, tick);
    set_interrupt_level(0);
    print("%08x\n", work());
    return !ticks;
}
