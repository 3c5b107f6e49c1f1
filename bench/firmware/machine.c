/* An interpreter of telecommand scripts: a jump table, and calls through pointers. */
#include "firmware.h"

enum { LENGTH = 199 };

static uint32_t registers[8];
static uint8_t script[LENGTH];

static uint32_t scale(uint32_t x)
{
    return x * 41 + 7;
}

static uint32_t limit(uint32_t x)
{
    return x % 1000003;
}

static uint32_t (*volatile filters[])(uint32_t) = {scale, limit};

static uint32_t work(void)
{
    uint32_t sum = 1;
    for (int i = 0; i < LENGTH; i++)
        script[i] = (sum = sum * 1103515245 + 12345) >> 16;
    for (int round = 0; round < 200000; round++)
        for (const uint8_t *code = script; code < script + LENGTH; code++) {
            uint32_t *operand = &registers[*code >> 5];
            switch (*code & 7) {
            case 0: sum += *operand; break;
            case 1: sum ^= *operand >> 3; break;
            case 2: *operand = sum; break;
            case 3: *operand += round; break;
            case 4: sum = sum << 5 | sum >> 27; break;
            case 5: code += round & 1; break;
            case 6: sum = filters[*code >> 3 & 1](sum); break;
            case 7: sum -= *operand * 3; break;
            }
        }
    return sum;
}
