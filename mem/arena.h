/* Memory that is handed out in order and given back all at once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *start;
    size_t used, committed, size;
} Arena;

bool arena_create(Arena *arena, size_t size);
void arena_destroy(Arena *arena);
void arena_clear(Arena *arena);

static inline size_t arena_room(const Arena *arena)
{
    return arena->size - arena->used;
}

/* Where the next piece will be. */
static inline void *arena_next(const Arena *arena)
{
    return arena->start + arena->used;
}

/* The caller has made sure of the room. The piece is zeroed, unless the caller has written it in advance. */
void *arena_take(Arena *arena, size_t size);
/* The same, for a piece of which little may be touched. */
void *arena_take_sparse(Arena *arena, size_t size);
/* For an arena that may never hold much: the next few megabytes are committed only as they are touched. */
void arena_stay_small(Arena *arena);
