/* A sieve, a heap sort and a CRC, on arrays that lie apart from the code. */
#include "firmware.h"

enum { SIEVE = 1 << 20, COUNT = 1 << 14 };

static uint8_t is_composite[SIEVE];
static uint32_t values[COUNT], table[256];

static uint32_t count_primes(void)
{
    uint32_t count = 0;
    memset(is_composite, 0, SIEVE);
    for (uint32_t n = 2; n < SIEVE; n++)
        if (!is_composite[n] && ++count)
            for (uint32_t multiple = 2 * n; multiple < SIEVE; multiple += n)
                is_composite[multiple] = 1;
    return count;
}

static void sift(uint32_t value, uint32_t at, uint32_t end)
{
    for (uint32_t child; (child = 2 * at + 1) < end; at = child) {
        child += child + 1 < end && values[child + 1] > values[child];
        if (values[child] <= value)
            break;
        values[at] = values[child];
    }
    values[at] = value;
}

static void sort(void)
{
    for (uint32_t at = COUNT / 2; at--;)
        sift(values[at], at, COUNT);
    for (uint32_t end = COUNT; --end;) {
        uint32_t last = values[end];
        values[end] = values[0];
        sift(last, 0, end);
    }
}

static uint32_t work(void)
{
    uint32_t crc = 1;
    for (uint32_t i = 0; i < 256 * 8; i++) {
        uint32_t entry = i % 8 ? table[i / 8] : i / 8;
        table[i / 8] = entry >> 1 ^ (entry & 1 ? 0xedb88320 : 0);
    }
    for (int round = 0; round < 40; round++) {
        uint32_t noise = crc + count_primes();
        for (int i = 0; i < COUNT; i++)
            values[i] = noise = noise * 1664525 + 1013904223;
        sort();
        for (size_t i = 0; i < sizeof values; i++)
            crc = table[(crc ^ ((uint8_t *)values)[i]) & 255] ^ crc >> 8;
    }
    return crc;
}
