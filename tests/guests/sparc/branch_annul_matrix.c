// targets: sparc32plus sparc64
// Every integer branch condition, with and without the annul bit, runs or skips its delay slot for every condition code
// value.
#include "check.h"

/* Bit 0 of the trace: the delay slot ran. Bit 1: execution fell through. */
#define TRY(op, slot_runs, taken)                                                       \
    do {                                                                                \
        unsigned long trace = 0;                                                        \
        __asm__ volatile("wr %1, 0, %%ccr\n" op " 1f\n or %0, 1, %0\n or %0, 2, %0\n1:" \
                         : "+&r"(trace)                                                 \
                         : "r"(ccr)                                                     \
                         : "cc");                                                       \
        sprintf(name, op " with icc %lx", icc);                                         \
        check(name, trace, ((slot_runs) ? 1 : 0) | ((taken) ? 0 : 2));                  \
    } while (0)
#define BOTH(op, taken)             \
    do {                            \
        TRY(op, 1, taken);          \
        TRY(op ",a", taken, taken); \
    } while (0)

int main(void)
{
    char name[40];

    for (unsigned long icc = 0; icc < 16; icc++) {
        unsigned long ccr = icc | (icc ^ 15) << 4; /* xcc is the opposite and must not matter */
        int n = icc >> 3 & 1, z = icc >> 2 & 1, v = icc >> 1 & 1, c = icc & 1;

        TRY("ba", 1, 1);
        TRY("ba,a", 0, 1);
        BOTH("bn", 0);
        BOTH("be", z);
        BOTH("bne", !z);
        BOTH("ble", z | (n ^ v));
        BOTH("bg", !(z | (n ^ v)));
        BOTH("bl", n ^ v);
        BOTH("bge", !(n ^ v));
        BOTH("bleu", c | z);
        BOTH("bgu", !(c | z));
        BOTH("bcs", c);
        BOTH("bcc", !c);
        BOTH("bneg", n);
        BOTH("bpos", !n);
        BOTH("bvs", v);
        BOTH("bvc", !v);
    }
    return failed;
}
