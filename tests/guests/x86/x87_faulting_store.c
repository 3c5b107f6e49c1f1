// targets: i386 x86_64
// A store that faults leaves the stack, C1 and the flags as they were, and goes through once the page is writable.
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "f80.h"

enum { PAGE = 4096, ROUNDS = 3000 };

static char *page;
static volatile uint16_t status_at_fault;

static void allow(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info;
#ifdef __x86_64__
    status_at_fault = ((ucontext_t *)context)->uc_mcontext.fpregs->swd;
#else
    status_at_fault = (uint16_t)((ucontext_t *)context)->uc_mcontext.fpregs->sw;
#endif
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
}

int main(void)
{
    static const int three = 3;

    page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = allow, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 1; round <= ROUNDS && !failed; round++) {
        int faults = round % 1000 == 0;
        F80 below;

        if (faults)
            mprotect(page, PAGE, PROT_NONE);
        __asm__ volatile("fldpi; fld1; fidivl %2; fstpl %0; fstpt %1"
                         : "=m"(*(double *)page), "=m"(below)
                         : "m"(three)
                         : "memory");
        check("the stored third", *(uint64_t *)page, 0x3fd5555555555555);
        check80("the value below it", below, f80(0x4000, 0xc90fdaa22168c235));
        if (faults)
            check("TOP is 6, and the quotient was rounded up", status_at_fault, 0x3220);
        status_at_fault = 0;
    }
    return failed;
}
