#include "mem/arena.h"

#include <assert.h>
#include <sys/mman.h>

bool arena_create(Arena *arena, size_t size)
{
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    *arena = start == MAP_FAILED ? (Arena){0} : (Arena){start, 0, size};
    return arena->start;
}

void arena_destroy(Arena *arena)
{
    if (arena->start)
        munmap(arena->start, arena->size);
}

void arena_clear(Arena *arena)
{
    madvise(arena->start, arena->size, MADV_DONTNEED);
    arena->used = 0;
}

void *arena_take(Arena *arena, size_t size)
{
    void *piece = arena_next(arena);

    size = (size + 7) & ~(size_t)7;
    assert(size <= arena_room(arena));
    arena->used += size;
    return piece;
}
