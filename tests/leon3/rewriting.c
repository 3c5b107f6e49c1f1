/* Hot code that shares its page with data is rewritten by each kind of store, and the new code runs at once. */
#include "check.h"

enum { MOVE_TO_O0 = 0x90102000, NOP = 0x01000000 };

/* Returns the operand of `target`, after some turns that each write to the word behind it. */
uint32_t hot(uint32_t turns);
/* The same, but it stores a word to `target` just before it gets there. */
uint32_t patch_and_run(uint32_t turns, uint32_t word);
extern uint32_t target[];
__asm__(".pushsection .text.mixed, \"ax\"; .balign 4096\n"
        "hot: set target, %o2; ld [%o2], %o1\n"
        "patch_and_run: set target, %o2\n"
        "1: deccc %o0; bnz 1b; st %o0, [%o2 + 1024]\n"
        "   ld [%o2], %o3; cmp %o1, %o3; bne,a 2f; st %o1, [%o2]\n"
        "2: flush %o2; nop; nop; " WAIT "\n"
        "   .balignl 8, 0x01000000; target: mov 0, %o0; nop; retl; nop\n"
        "   .balign 4096; .popsection");

#define EXPECT(wanted, code, value)                                                   \
    do {                                                                              \
        __asm__ volatile("mov %1, %%g2; set %2, %%g3; " code                          \
                         :                                                            \
                         : "r"(target), "r"(value), "i"(NOP), "r"(&(uint32_t){value}) \
                         : "g2", "g3", "g4", "f0", "memory");                         \
        for (int run = 0; run < 200; run++)                                           \
            check(code, hot(2), wanted);                                              \
    } while (0)

int main(void)
{
    for (int run = 0; run < 400; run++)
        check("at first", hot(3000), 0);
    EXPECT(1, "st %%g2, [%0]", MOVE_TO_O0 | 1);
    EXPECT(2, "sth %%g2, [%0 + 2]", 0x2002);
    EXPECT(3, "stb %%g2, [%0 + 3]", 3);
    EXPECT(4, "std %%g2, [%0]", MOVE_TO_O0 | 4);
    EXPECT(5, "swap [%0], %%g2", MOVE_TO_O0 | 5);
    EXPECT(6, "ld [%0], %%g4; casa [%0] 0xb, %%g4, %%g2", MOVE_TO_O0 | 6);
    EXPECT(7, "ld [%3], %%f0; st %%f0, [%0]", MOVE_TO_O0 | 7);
    EXPECT(8, "sta %%g2, [%0] 0x1c", MOVE_TO_O0 | 8);
    EXPECT(0xff, "ldstub [%0 + 3], %%g2", 0);

    /* So many stores to code make the board go back to comparing it. */
    for (uint32_t i = 0, end = is_qemu() ? 0 : 600; i < end; i++)
        check("by the code itself", patch_and_run(2, MOVE_TO_O0 | i), i);
    return finish();
}
