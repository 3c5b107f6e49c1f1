#include "cpu/check/rewrites.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

enum { PAGE = 4096, DOUBLEWORD = 8 };

typedef struct {
    uint64_t start;
    UT_hash_handle hh;
    bool is_excused[PAGE / DOUBLEWORD];
    uint32_t words[PAGE / 4];
} Copy;

/* The memory's own lock comes first, so the memory is never asked anything while this one is held. */
struct Rewrites {
    pthread_mutex_t lock;
    Copy *copies;
};

Rewrites *rewrites_create(void)
{
    Rewrites *rewrites = malloc(sizeof *rewrites);

    if (rewrites)
        *rewrites = (Rewrites){.lock = PTHREAD_MUTEX_INITIALIZER};
    return rewrites;
}

void rewrites_destroy(Rewrites *rewrites)
{
    if (rewrites)
        rewrites_forget(rewrites, 0, UINT64_MAX);
    free(rewrites);
}

void rewrites_lock(Rewrites *rewrites)
{
    pthread_mutex_lock(&rewrites->lock);
}

void rewrites_unlock(Rewrites *rewrites)
{
    pthread_mutex_unlock(&rewrites->lock);
}

static Copy *copy_of(const Rewrites *rewrites, uint64_t address)
{
    uint64_t start = address & -(uint64_t)PAGE;
    Copy *copy;

    HASH_FIND(hh, rewrites->copies, &start, sizeof start, copy);
    return copy;
}

/* A shared page is left out, since it may be flushed by another address or another process. */
static void add_copy(Rewrites *rewrites, Memory *memory, uint64_t address)
{
    Copy *copy = malloc(sizeof *copy);
    Mapping mapping;

    if (!copy)
        return;
    copy->start = address & -(uint64_t)PAGE;
    copy->hh.tbl = NULL;
    memset(copy->is_excused, false, sizeof copy->is_excused);

    bool is_read = memory_find(memory, address, &mapping) && !mapping.shared &&
                   memory_read(memory, copy->start, copy->words, PAGE);
    rewrites_lock(rewrites);
    if (is_read && !copy_of(rewrites, address))
        HASH_ADD(hh, rewrites->copies, start, sizeof copy->start, copy);
    if (!copy->hh.tbl)
        free(copy);
    rewrites_unlock(rewrites);
}

bool rewrites_is_stale(Rewrites *rewrites, Memory *memory, uint64_t address, uint32_t word)
{
    rewrites_lock(rewrites);

    const Copy *copy = copy_of(rewrites, address);
    bool is_stale = copy && copy->words[address % PAGE / 4] != word && !copy->is_excused[address % PAGE / DOUBLEWORD];
    rewrites_unlock(rewrites);
    if (!copy)
        add_copy(rewrites, memory, address);
    return is_stale;
}

void rewrites_flush(Rewrites *rewrites, Memory *memory, uint64_t address, bool for_good)
{
    uint8_t bytes[DOUBLEWORD];

    address &= -(uint64_t)DOUBLEWORD;
    if (!memory_read(memory, address, bytes, sizeof bytes))
        return;
    rewrites_lock(rewrites);

    Copy *copy = copy_of(rewrites, address);
    if (copy) {
        memcpy(&copy->words[address % PAGE / 4], bytes, sizeof bytes);
        copy->is_excused[address % PAGE / DOUBLEWORD] = for_good;
    }
    rewrites_unlock(rewrites);
}

static void drop(Rewrites *rewrites, Copy *copy)
{
    if (!copy)
        return;
    assert((copy == rewrites->copies) == !copy->hh.prev); /* which the analyser cannot see */
    HASH_DEL(rewrites->copies, copy);
    free(copy);
}

void rewrites_forget(Rewrites *rewrites, uint64_t start, uint64_t end)
{
    Copy *copy, *next;

    start &= -(uint64_t)PAGE;
    rewrites_lock(rewrites);
    if ((end - start) / PAGE <= HASH_COUNT(rewrites->copies)) {
        for (uint64_t page = start; page - start < end - start; page += PAGE) /* it may wrap */
            drop(rewrites, copy_of(rewrites, page));
    } else {
        HASH_ITER (hh, rewrites->copies, copy, next)
            if (copy->start >= start && copy->start < end)
                drop(rewrites, copy);
    }
    rewrites_unlock(rewrites);
}
