/* A program that forks again and again, as a shell does, has each child translate the same code, which the parent never
 * runs. So children tell what they have had to translate, in a ring that the whole family shares. It holds only advice:
 * each process lifts from its own memory. */
#include <sys/mman.h>

#include "machine/internal.h"

enum { RING_SIZE = 1 << 15, MODE_BITS = 16 };

_Static_assert(MODE_GUEST >> MODE_BITS == 0, "a hint holds any mode");

/* A hint is one word, so that none is ever seen half written. */
typedef struct HintRing {
    _Atomic uint64_t count;
    _Atomic uint64_t hints[RING_SIZE];
} HintRing;

void hints_open(Hints *hints)
{
    if (hints->ring)
        return;

    HintRing *ring = mmap(NULL, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    hints->ring = ring == MAP_FAILED ? NULL : ring;
}

void hints_close(const Hints *hints)
{
    if (hints->ring)
        munmap(hints->ring, sizeof *hints->ring);
}

void hints_give(const Hints *hints, Location at)
{
    if (hints->ring && hints->is_child && at.mode <= MODE_GUEST && at.pc >> (64 - MODE_BITS) == 0)
        atomic_store_explicit(&hints->ring->hints[hints->ring->count++ % RING_SIZE], at.pc << MODE_BITS | at.mode,
                              memory_order_relaxed);
}

bool hints_take(Hints *hints, Location *at)
{
    if (!hints->ring)
        return false;

    const uint64_t count = hints->ring->count;

    if (count - hints->taken > RING_SIZE)
        hints->taken = count - RING_SIZE;
    if (hints->taken == count)
        return false;

    const uint64_t hint = hints->ring->hints[hints->taken++ % RING_SIZE];
    *at = (Location){hint >> MODE_BITS, 0, hint & MODE_GUEST};
    return hint; /* 0 has yet to be written */
}
