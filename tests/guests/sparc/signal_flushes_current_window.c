// targets: sparc32plus sparc64
// Signal delivery writes the interrupted function's own window to its stack frame, which siglongjmp back into it relies
// on.
#include "check.h"

#include <signal.h>
#include <sys/mman.h>

static char *page;
static unsigned long *volatile frame;
static volatile unsigned long seen_l0, seen_l7;

static void handler(int sig)
{
    seen_l0 = frame[0];
    seen_l7 = frame[7];
    mprotect(page, 8192, PROT_READ);
}

/* Sets two locals in a fresh window, then loads from the given address. */
void touch(char *at);
__asm__(".text\n .align 4\n .global touch\n"
        "touch: save %sp, -192, %sp\n mov 0x321, %l0\n mov 0x654, %l7\n ldub [%i0], %o0\n ret\n restore\n");

int main(void)
{
    unsigned long sp;

    page = mmap(0, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, handler);
    __asm__ volatile("mov %%sp, %0" : "=r"(sp));
    frame = (unsigned long *)(sp - 192 + STACK_BIAS);
    touch(page);
    check("saved %l0", seen_l0, 0x321);
    check("saved %l7", seen_l7, 0x654);
    return failed;
}
