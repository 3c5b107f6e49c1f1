// targets: x86_64 i386
// flags: -mmmx
// native: no
/* The one instruction of 3DNow! that runs. No processor of today has it, so its results are worked out by hand. */
#include <cpuid.h>

#include "check.h"

int main(void)
{
    uint64_t value = 0x1122334455667788;
    unsigned eax, ebx, ecx, edx = 0;

    __asm__("movq %0, %%mm1; pswapd %%mm1, %%mm0; movq %%mm0, %0; emms" : "+m"(value) : : "mm0", "mm1");
    check("from a register", value, 0x5566778811223344);
    __asm__("pswapd %0, %%mm0; movq %%mm0, %0; emms" : "+m"(value) : : "mm0");
    check("from memory", value, 0x1122334455667788);
    __get_cpuid(0x80000001, &eax, &ebx, &ecx, &edx);
    check("3DNow! in CPUID", edx & (bit_3DNOW | bit_3DNOWP), 0);
    return failed;
}
