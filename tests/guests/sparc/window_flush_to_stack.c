// targets: sparc sparc32plus sparc64
// Flushing the windows stores each caller's registers at its own stack pointer, and edits made there are loaded on
// return.
#include "check.h"

#ifdef __arch64__
#define FLUSH "flushw"
#else
#define FLUSH "ta 3"
#endif
enum { DEPTH = 12 };

/* Each level keeps its depth in %l2 and returns the sum of %l2 over the chain. */
unsigned long chain(unsigned long depth, void (*visit)(unsigned long));
__asm__(".text\n .align 4\n .global chain\n"
        "chain: save %sp, -192, %sp\n"
        " mov %i0, %l2\n cmp %i0, 0\n be 1f\n mov %i1, %o1\n"
        " call chain\n sub %i0, 1, %o0\n"
        " ret\n restore %o0, %l2, %o0\n"
        "1: " FLUSH "\n call %i1\n mov %fp, %o0\n"
        " ret\n restore %g0, 0, %o0\n");

static void visit(unsigned long sp)
{
    for (unsigned long level = 1; level <= DEPTH && !failed; level++) {
        volatile unsigned long *saved = (unsigned long *)(sp + STACK_BIAS);

        check("saved %l2", saved[2], level);
        check("saved %i0", saved[8], level);
        saved[2] += 100;
        sp = saved[14];
    }
}

int main(void)
{
    check("sum of edited locals", chain(DEPTH, visit), DEPTH * (DEPTH + 1) / 2 + 100 * DEPTH);
    return failed;
}
