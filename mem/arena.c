#include "mem/arena.h"

#include <assert.h>
#include <sys/mman.h>

enum { STEP = 64 << 10, HUGE_PAGE = 2 << 20 };

bool arena_create(Arena *arena, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    *arena = start == MAP_FAILED ? (Arena){0} : (Arena){start, 0, 0, size};
    return arena->start;
}

void arena_destroy(Arena *arena)
{
    if (arena->start)
        munmap(arena->start, arena->size);
}

void arena_clear(Arena *arena)
{
    if (arena->used)
        madvise(arena->start, arena->size, MADV_DONTNEED);
    arena->used = arena->committed = 0;
}

void *arena_take_sparse(Arena *arena, size_t size)
{
    void *piece = arena_next(arena);

    size = (size + 7) & ~(size_t)7;
    assert(size <= arena_room(arena));
    arena->used += size;
    return piece;
}

void arena_stay_small(Arena *arena)
{
    arena->committed = (arena->used / HUGE_PAGE + 2) * HUGE_PAGE;
}

/* Committing pages ahead in one call is several times cheaper than faulting on each. */
void *arena_take(Arena *arena, size_t size)
{
    size_t from = arena->committed > arena->used ? arena->committed : arena->used / STEP * STEP;
    void *piece = arena_take_sparse(arena, size);
    size_t step = arena->used < HUGE_PAGE * 2 ? STEP : HUGE_PAGE;
    size_t to = (arena->used + STEP / 4 + step - 1) / step * step;

    if (to > from && to <= arena->size) {
        if (step == HUGE_PAGE) /* large programs wander over much of the arena, and would miss in the TLB */
            madvise(arena->start + from, arena->size - from, MADV_HUGEPAGE);
        madvise(arena->start + from, to - from, MADV_POPULATE_WRITE);
        arena->committed = to;
    }
    return piece;
}
