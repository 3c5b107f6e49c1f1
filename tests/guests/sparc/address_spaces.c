// targets: sparc32plus sparc64
// flags: -Wa,-Av9b
// Loads and stores in each address space that user code may name, by an immediate and through %asi.
#include <string.h>
#include <sys/mman.h>

#include "check.h"

static uint8_t bytes[128] __attribute__((aligned(64)));
static uint64_t words[8] __attribute__((aligned(64)));

/* %0 points at 00 01 02 ... with the top bit of byte 1 set, %1 at `words`, and %2 at a page that cannot be read. */
#define RUN(text)                                                                                                   \
    do {                                                                                                            \
        for (unsigned i = 0; i < sizeof bytes; i++)                                                                 \
            bytes[i] = i == 1 ? 0x81 : (uint8_t)i;                                                                  \
        memset(words, 0, sizeof words);                                                                             \
        __asm__ volatile(text "\n membar #Sync"                                                                     \
                         :                                                                                          \
                         : "r"(bytes), "r"(words), "r"(hole)                                                        \
                         : "memory", "o2", "o3", "f0", "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", \
                           "f11", "f12", "f13", "f14", "f15");                                                      \
    } while (0)
#define EXPECT(text, first, second)    \
    do {                               \
        RUN(text);                     \
        check(text, words[0], first);  \
        check(text, words[1], second); \
    } while (0)
#define LOADS(text, wanted) EXPECT(text ", %%o2\n stx %%o2, [%1]", wanted, 0)
#define PAIR(text, first, second) EXPECT(text ", %%o2\n stx %%o2, [%1]\n stx %%o3, [%1 + 8]", first, second)
#define STORES(text, wanted) EXPECT("ldx [%0], %%o2\n ldd [%0], %%f0\n" text, wanted, 0)

static void integers(const void *hole)
{
    LOADS("ldxa [%0] 0x80", 0x0081020304050607);
    LOADS("ldxa [%0] 0x89", 0x0706050403028100);
    LOADS("lduwa [%0] 0x88", 0x03028100);
    LOADS("ldsha [%0] 0x88", 0xffffffffffff8100);
    LOADS("wr %%g0, 0x88, %%asi\n lduha [%0 + 2] %%asi", 0x0302);
    LOADS("ldub [%0 + 1], %%o3\n wr %%o3, 9, %%asi\n lduha [%0 + 2] %%asi", 0x0302);
    LOADS("ldub [%0 + 1], %%o3\n wr %%o3, 0, %%asi\n ba 1f\n lduha [%0 + 2] %%asi, %%o2\n1: mov %%o2", 0x0203);
    LOADS("lduwa [%0] 0x82", 0x00810203);
    LOADS("mov 1, %%o2\n ldxa [%2] 0x82", 0);
    PAIR("ldd [%0]", 0x00810203, 0x04050607);
    PAIR("ldda [%0] 0x88", 0x03028100, 0x07060504);
    PAIR("ldda [%0] 0xe2", 0x0081020304050607, 0x08090a0b0c0d0e0f);
    STORES("stxa %%o2, [%1] 0x88", 0x0706050403028100);
    STORES("stha %%o2, [%1] 0x88", 0x0706000000000000);
    STORES("mov 1, %%o3\n stda %%o2, [%1] 0x88", 0x0706050401000000);
    STORES("casxa [%1] 0x88, %%g0, %%o2", 0x0706050403028100);
    STORES("swapa [%1] 0x88, %%o2", 0x0706050400000000);
}

static void floats(const void *hole)
{
    EXPECT("ldd [%0 + 4], %%f0\n std %%f0, [%1 + 4]", 0x04050607, 0x08090a0b00000000);
    EXPECT("ldda [%0] 0xda, %%f0\n std %%f0, [%1]", 0x8100, 0);
    EXPECT("ldqa [%0] 0x88, %%f0\n stq %%f0, [%1]", 0x0f0e0d0c0b0a0908, 0x0706050403028100);
    STORES("stda %%f0, [%1] 0xd0", 0x0700000000000000);
    STORES("stda %%f0, [%1] 0xd2", 0x0607000000000000);
    STORES("mov 0x45, %%o3\n stda %%f0, [%1 + %%o3] 0xc0", 0x0081000000050007);
    STORES("mov 6, %%o3\n stda %%f0, [%1 + %%o3] 0xc2", 0x0000020304050000);
    STORES("mov 1, %%o3\n stda %%f0, [%1 + %%o3] 0xcc", 0x0706050400000000);
    RUN("ldda [%0] 0xf0, %%f0\n stda %%f0, [%1] 0xe0");
    check("a block", memcmp(words, bytes, sizeof words), 0);
    RUN("ldda [%0] 0xf8, %%f0\n stda %%f0, [%1] 0xf0");
    check("the end of a little-endian block", words[7], 0x3f3e3d3c3b3a3938);
}

int main(void)
{
    const void *hole = mmap(NULL, 8192, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    for (int round = 0; round < 1000 && !failed; round++) {
        integers(hole);
        floats(hole);
    }
    return failed;
}
