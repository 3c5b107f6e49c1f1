// targets: sparc sparc32plus sparc64
// A transfer in a delay slot lets one instruction run at the first target, and then goes to the second.
#include "check.h"

/* Each instruction that runs sets its own bit. The flags say "equal", and %g1 points at the label 3. */
#define TRY(first, second, wanted)                                                               \
    do {                                                                                         \
        unsigned long path = 0;                                                                  \
        __asm__ volatile("call 0f\n mov %%o7, %%g1\n"                                            \
                         "0: add %%g1, 3f - (0b - 8), %%g1\n cmp %0, 0\n" first "\n" second "\n" \
                         "or %0, 1, %0\n ba,a 9f\n"                                              \
                         "2: or %0, 2, %0\n or %0, 4, %0\n ba,a 9f\n"                            \
                         "3: or %0, 8, %0\n or %0, 16, %0\n 9:"                                  \
                         : "+&r"(path)                                                           \
                         :                                                                       \
                         : "g1", "o7", "cc");                                                    \
        check(first "; " second, path, wanted);                                                  \
    } while (0)

enum { AFTER = 1, AT_2 = 2, AFTER_2 = 4, AT_3 = 8, AFTER_3 = 16 };

int main(void)
{
    for (int round = 0; round < 1000 && !failed; round++) {
        TRY("ba 2f", "ba 3f", AT_2 | AT_3 | AFTER_3);
        TRY("ba 2f", "be 3f", AT_2 | AT_3 | AFTER_3);
        TRY("ba 2f", "be,a 3f", AT_2 | AT_3 | AFTER_3);
        TRY("ba 2f", "bne 3f", AT_2 | AFTER_2);
        TRY("ba 2f", "bne,a 3f", AFTER_2);
        TRY("ba 2f", "ba,a 3f", AT_3 | AFTER_3);
        TRY("ba 2f", "call 3f", AT_2 | AT_3 | AFTER_3);
        TRY("ba 2f", "jmp %%g1", AT_2 | AT_3 | AFTER_3);
        TRY("ba,a 2f", "ba 3f", AT_2 | AFTER_2);
        TRY("be 2f", "ba 3f", AT_2 | AT_3 | AFTER_3);
        TRY("bne 2f", "ba 3f", AFTER | AT_3 | AFTER_3);
        TRY("bne,a 2f", "ba 3f", AFTER);
        TRY("call 3f", "ba 2f", AT_3 | AT_2 | AFTER_2);
        TRY("jmp %%g1", "ba 2f", AT_3 | AT_2 | AFTER_2);
        TRY("jmp %%g1", "bne,a 2f", AFTER_3);
        TRY("jmp %%g1", "jmp %%g1 - 8", AT_3 | AFTER_2);
    }
    return failed;
}
