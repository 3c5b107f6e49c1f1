// targets: sparc32plus sparc64
// A fault in a delay slot resumes with the pending branch, condition codes, Y, FP state and 64-bit outs intact.
#include "check.h"

#include <signal.h>
#include <sys/mman.h>

static char *page;
static volatile int faults;

static void handler(int sig)
{
    faults++;
    mprotect(page, 8192, PROT_READ | PROT_WRITE);
    __asm__ volatile("wr %%g0, 0, %%y\n wr %%g0, 0, %%ccr\n fsubs %%f4, %%f4, %%f4" : : : "cc", "f4");
}

int main(void)
{
    static uint32_t out[6] __attribute__((aligned(8))) = {0x40490000};

    page = mmap(0, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, handler);
    __asm__ volatile("ld [%0], %%f4\n wr %%g0, 0x5a5, %%y\n mov 0x77, %%o4\n sllx %%o4, 32, %%o4\n"
                     "mov 1, %%o5\n wr %%g0, 0x69, %%ccr\n"
                     "bneg 1f\n st %%o5, [%1]\n"
                     "mov 2, %%o5\n"
                     "1: st %%f4, [%0]\n st %%o5, [%0 + 4]\n rd %%ccr, %%o5\n st %%o5, [%0 + 8]\n"
                     "rd %%y, %%o5\n st %%o5, [%0 + 12]\n srlx %%o4, 32, %%o4\n st %%o4, [%0 + 16]"
                     :
                     : "r"(out), "r"(page)
                     : "o4", "o5", "f4", "cc", "memory");
    check("faults", faults, 1);
    check("retried store", *(uint32_t *)page, 1);
    check("%f4", out[0], 0x40490000);
    check("path after the slot", out[1], 1);
    check("icc", out[2] & 15, 9);
    check("xcc", out[2] >> 4, 6);
    check("Y", out[3], 0x5a5);
    check("upper half of %o4", out[4], 0x77);
    return failed;
}
