/* Small recursive calls, of which a few in a hundred take a window trap. */
#include "firmware.h"

__attribute__((noipa, optimize("no-optimize-sibling-calls"))) static uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static uint32_t work(void)
{
    return fibonacci(37);
}
