// targets: i386 x86_64
// flags: -mavx2 -mxsave
/* vzeroupper clears a register's upper half however it was filled, and however recently the last one ran. */
#include <stdint.h>

#include "check.h"

static _Alignas(64) uint8_t image[4096];
static const int64_t all_ones[] = {-1};

#define UPPER_HALF_AFTER(fill)                                                                        \
    ({                                                                                                \
        uint64_t upper[2];                                                                            \
        __asm__ volatile("vzeroupper\n" fill "\nvzeroupper\nvextracti128 $1, %%ymm7, %0"              \
                         : "=m"(upper)                                                                \
                         : "S"(image), "D"(all_ones), "a"(6), "d"(0)                                  \
                         : "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "memory"); \
        upper[0] | upper[1];                                                                          \
    })

#ifdef __x86_64__
#define IMAGE "(%%rsi)"
#define ONES "(%%rdi,%%ymm1)"
#else
#define IMAGE "(%%esi)"
#define ONES "(%%edi,%%ymm1)"
#endif

int main(void)
{
    for (int turn = 0; turn < 2000 && !failed; turn++) {
        check("after arithmetic", UPPER_HALF_AFTER("vpcmpeqd %%ymm7, %%ymm7, %%ymm7"), 0);
        check("after a gather",
              UPPER_HALF_AFTER("vpxor %%xmm1, %%xmm1, %%xmm1\nvpcmpeqd %%ymm0, %%ymm0, %%ymm0\n"
                               "vpgatherqq %%ymm0, " ONES ", %%ymm7"),
              0);
        check("after xrstor",
              UPPER_HALF_AFTER("vpcmpeqd %%ymm7, %%ymm7, %%ymm7\nxsave " IMAGE "\nvzeroupper\nxrstor " IMAGE), 0);
    }
    return failed;
}
