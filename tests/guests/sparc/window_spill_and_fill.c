// targets: sparc32plus sparc64
// Locals and ins survive a call chain much deeper than the register file; SAVE and RESTORE add using the old window.
#include "check.h"

/* Each level fills its locals and ins from its depth, recurses, then adds them all to the callee's result. */
unsigned descend(unsigned depth);
__asm__(".text\n .align 4\n .global descend\n"
        "descend: save %sp, -192, %sp\n"
        " add %i0, 1, %l0\n add %l0, %i0, %l1\n add %l1, %i0, %l2\n add %l2, %i0, %l3\n"
        " add %l3, %i0, %l4\n add %l4, %i0, %l5\n add %l5, %i0, %l6\n add %l6, %i0, %l7\n"
        " add %l7, %i0, %i1\n add %i1, %i0, %i5\n"
        " cmp %i0, 0\n be 1f\n mov 0, %o0\n"
        " call descend\n sub %i0, 1, %o0\n"
        "1: sll %o0, 1, %o1\n add %o0, %o1, %o0\n"
        " add %o0, %l0, %o0\n add %o0, %l1, %o0\n add %o0, %l2, %o0\n add %o0, %l3, %o0\n"
        " add %o0, %l4, %o0\n add %o0, %l5, %o0\n add %o0, %l6, %o0\n add %o0, %l7, %o0\n"
        " add %o0, %i1, %o0\n srl %o0, 0, %o0\n"
        " ret\n restore %o0, %i5, %o0\n");

int main(void)
{
    uint32_t want = 0;
    char name[32];

    for (unsigned depth = 0; depth < 100 && !failed; depth++) {
        want = want * 3 + 55 * depth + 10;
        sprintf(name, "depth %u", depth);
        check(name, (uint32_t)descend(depth), want);
    }
    return failed;
}
