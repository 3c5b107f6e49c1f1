// targets: sparc32plus sparc64 i386 x86_64
// A load sees the latest store, even one made through a second mapping at a constant distance, as in a ring buffer.
#include "check.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SIZE = 8192, WORDS = SIZE / 4, TURNS = 100000 };

int main(void)
{
    int file = memfd_create("ring", 0);
    char *ring = mmap(NULL, 2 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    volatile uint32_t *words = (uint32_t *)ring;
    unsigned stale = 0;

    require("ftruncate", ftruncate(file, SIZE), 0);
    for (char *view = ring; view < ring + 2 * SIZE; view += SIZE)
        require("mmap", mmap(view, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == view, 1);
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        volatile uint32_t *word = words + turn % WORDS, *alias;

        /* Two steps, each short enough to be an immediate. */
        alias = word + WORDS / 2;
        __asm__("" : "+r"(alias));
        alias += WORDS / 2;
        __asm__("" : "+r"(alias));
        *word = turn;
        *alias = ~turn;
        stale += *word != ~turn;
    }
    check("loads that missed the second store", stale, 0);
    return failed;
}
