/* SHA-256's rounds, and a CRC bit by bit: straight integer code, at which QEMU is at its best. */
#include "firmware.h"

#define ROTATE(x, n) ((x) >> (n) | (x) << (32 - (n)))

static uint32_t state[8] = {1, 2, 3, 4, 5, 6, 7, 8}, schedule[64];

static void compress(void)
{
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 16; i < 64; i++) {
        uint32_t x = schedule[i - 15], y = schedule[i - 2];
        schedule[i] = schedule[i - 16] + schedule[i - 7] + (ROTATE(x, 7) ^ ROTATE(x, 18) ^ x >> 3) +
                      (ROTATE(y, 17) ^ ROTATE(y, 19) ^ y >> 10);
    }
    for (int i = 0; i < 64; i++) {
        uint32_t first = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + (e & f ^ ~e & g) + schedule[i] + i;
        uint32_t second = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + (a & b ^ a & c ^ b & c);
        h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static uint32_t work(void)
{
    uint32_t crc = 1;
    for (int round = 0; round < 150000; round++) {
        schedule[round % 16] = crc;
        compress();
        for (int bit = 0; bit < 256; bit++)
            crc = (crc ^ (bit % 32 ? 0 : state[bit / 32])) >> 1 ^ (-(crc & 1) & 0xedb88320);
    }
    return crc;
}
