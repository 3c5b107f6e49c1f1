/* Deep recursion, in which nearly every call overflows and every return underflows. */
#include "firmware.h"

__attribute__((noipa)) static uint32_t descend(uint32_t depth, uint32_t seed)
{
    return depth ? descend(depth - 1, seed * 5 + depth) * 3 ^ seed : seed;
}

static uint32_t work(void)
{
    uint32_t sum = 0;
    for (int round = 0; round < 40000; round++)
        sum += descend(200, sum);
    return sum;
}
