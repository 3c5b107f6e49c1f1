/* The smallest use of the boot ROM: a timer's interrupts wake the processor. */
#include "boot.h"

static volatile unsigned ticks;

static void tick(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    ticks++;
}

int main(void)
{
    print("Hello from a LEON3 with %u windows\n", window_count());
    start_timer(0, 100000, tick);
    for (unsigned i = 1; i <= 3; i++) {
        while (ticks < i)
            power_down();
        print("tick %u\n", i);
    }
    return 0;
}
