/* Two tasks that yield to each other, as a kernel's do: each switch stores the live windows and writes the PSR. */
#include "firmware.h"

typedef struct {
    uint32_t fp, i7;
} Task;

/* These keep off the code's page, where QEMU's stores would be a hundred times slower. */
static Task tasks[2] __attribute__((aligned(4096)));
static uint64_t stack[512];
static volatile uint32_t sum;

/* It is for 8 windows. */
void yield(Task *from, Task *to);
__asm__(".text; yield: save %sp, -96, %sp\n"
        "   st %fp, [%i0]; st %i7, [%i0 + 4]; ld [%i1], %g4; ld [%i1 + 4], %g5\n"
        "   rd %psr, %g1; wr %g1, 0x20, %psr; nop; nop; nop\n"
        "1: rd %psr, %g2; inc %g2; and %g2, 7, %g2; rd %wim, %g3; srl %g3, %g2, %g3; btst 1, %g3; bnz 2f; nop\n"
        "   restore; std %l0, [%sp]; std %l2, [%sp + 8]; std %l4, [%sp + 16]; std %l6, [%sp + 24]\n"
        "   std %i0, [%sp + 32]; std %i2, [%sp + 40]; std %i4, [%sp + 48]; ba 1b; std %i6, [%sp + 56]\n"
        "2: wr %g1, 0x20, %psr; add %g1, 1, %g2; and %g2, 7, %g2; mov 1, %g3; sll %g3, %g2, %g3; wr %g3, %wim\n"
        "   mov %g4, %fp; mov %g5, %i7; sub %fp, 96, %sp; wr %g1, %psr; nop; nop; nop; ret; restore");

static void other_task(void)
{
    for (;;) {
        for (int i = 0; i < 20; i++)
            sum = sum * 3 + i;
        yield(&tasks[1], &tasks[0]);
    }
}

static uint32_t work(void)
{
    tasks[1] = (Task){(uint32_t)&stack[480], (uint32_t)other_task - 8};
    for (int round = 0; round < 1000000; round++) {
        sum += round;
        yield(&tasks[0], &tasks[1]);
    }
    return sum;
}
