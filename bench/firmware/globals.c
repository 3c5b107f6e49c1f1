/* A small image's usual shape: the variables that its hot loop writes are on the same page as that loop. */
#include "firmware.h"

volatile uint32_t state = 1, counts[16] = {1};

__attribute__((noipa, aligned(4096))) static uint32_t steps_to_one(uint32_t n)
{
    uint32_t steps = 0;
    for (; n > 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    counts[steps % 16]++;
    return steps;
}

static uint32_t work(void)
{
    for (uint32_t n = 1; n < 1000000; n++)
        state = state * 31 + steps_to_one(n % 100000);
    return state + counts[3];
}
