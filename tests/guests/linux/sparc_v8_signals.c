// targets: sparc
// A V8 program has 4 KiB pages and the 32-bit kernel's signal frames, and V9 instructions trap in it.
// flags: -Wl,-z,execstack
#include <asm/unistd.h>

#include "check.h"

enum { SIGILL = 4, SA_SIGINFO = 0x200, PSR_EF = 0x1000 };

typedef struct {
    uint32_t psr, pc, npc, y, registers[16];
} Registers;

static volatile int traps, has_info;

static long system_call(long number, long a, long b, long c, long d, long e)
{
    register long g1 __asm__("g1") = number;
    register long o0 __asm__("o0") = a;
    register long o1 __asm__("o1") = b;
    register long o2 __asm__("o2") = c;
    register long o3 __asm__("o3") = d;
    register long o4 __asm__("o4") = e;

    __asm__ volatile("ta 0x10" : "+r"(o0) : "r"(g1), "r"(o1), "r"(o2), "r"(o3), "r"(o4) : "cc", "memory");
    return o0;
}

static void skip(int signal, const uint32_t *info, Registers *registers)
{
    /* After the registers come one word of the mask in the old frame, or two in the new, and then this pointer. */
    const uint32_t *fpu = ((const uint32_t **)(registers + 1))[1 + has_info];

    check("signal", signal, SIGILL);
    check("second argument", has_info ? info[3] : info[1], registers->pc);
    check("implementation in the PSR", registers->psr >> 24 != 0xff, 1);
    check("PSR.EF", registers->psr & PSR_EF, PSR_EF);
    check("%f3 in the frame", fpu[3], 0x40490000);
    __asm__ volatile("fsubs %%f3, %%f3, %%f3\n cmp %%g0, 1" ::: "f3", "cc");
    registers->pc = registers->npc;
    registers->npc += 4;
    traps++;
}

int main(void)
{
    check("page size", system_call(__NR_getpagesize, 0, 0, 0, 0, 0), 4096);
    for (has_info = 0; has_info < 2; has_info++) {
        /* With no restorer, the handler returns through code in its frame. */
        uint32_t action[5] = {(uint32_t)skip, has_info ? SA_SIGINFO : 0};
        uint32_t value = 0x40490000, carry;

        require("rt_sigaction", system_call(__NR_rt_sigaction, SIGILL, (long)action, 0, 0, 8), 0);
        __asm__ volatile("ld %0, %%f3\n cmp %%g0, 0\n"
                         ".word 0x82484001\n" /* mulx %g1, %g1, %g1 */
                         "addx %%g0, 0, %1\n st %%f3, %0"
                         : "+m"(value), "=r"(carry)::"f3", "cc", "memory");
        check("traps", traps, has_info + 1);
        check("%f3 after the handler", value, 0x40490000);
        check("carry after the handler", carry, 0);
    }
    return failed;
}
