#include "debugger/linux/copies.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BITS = 12, BRANCH_BITS = 6, BRANCHES = 1 << BRANCH_BITS, LEVELS = 5, CHUNK_SIZE = 8 << 20 };

/* At level 0 it is the head of a Copy, and otherwise of a Branch. */
struct Copies {
    size_t owners, pages;
};

typedef struct {
    Copies head;
    Copies *children[BRANCHES];
} Branch;

typedef struct Copy {
    Copies head;
    struct Copy *next_spare;
    _Alignas(64) uint8_t bytes[COPY_SIZE];
} Copy;

typedef struct Chunk {
    struct Chunk *next;
    size_t used;
    Copy copies[];
} Chunk;

/* The bytes that a node of this level covers. */
static uint64_t span(unsigned level)
{
    return UINT64_C(1) << (PAGE_BITS + level * BRANCH_BITS);
}

static Copies *child_of(const Copies *node, unsigned index)
{
    return node ? ((const Branch *)node)->children[index] : NULL;
}

static unsigned index_at(uint64_t address, unsigned level)
{
    return address / span(level - 1) % BRANCHES;
}

/* Huge pages spare a fault for each copy, and a guest's fork need not see them. */
static bool add_chunk(CopyPool *pool)
{
    Chunk *chunk = mmap(NULL, CHUNK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (chunk == MAP_FAILED)
        return false;
    madvise(chunk, CHUNK_SIZE, MADV_DONTFORK);
    if (pool->chunks)
        madvise(chunk, CHUNK_SIZE, MADV_HUGEPAGE);
    chunk->next = pool->chunks;
    pool->chunks = chunk;
    return true;
}

static Copies *create_copy(CopyPool *pool, const uint8_t *bytes)
{
    Copy *copy = pool->spare;

    if (copy)
        pool->spare = copy->next_spare;
    else if ((pool->chunks && pool->chunks->used < (CHUNK_SIZE - sizeof(Chunk)) / sizeof *copy) || add_chunk(pool))
        copy = &pool->chunks->copies[pool->chunks->used++];
    pool->has_failed |= !copy;
    if (!copy)
        return NULL;
    copy->head = (Copies){.owners = 1, .pages = 1};
    memcpy(copy->bytes, bytes, COPY_SIZE);
    pool->bytes += sizeof *copy;
    return &copy->head;
}

void copy_pool_destroy(CopyPool *pool)
{
    for (Chunk *chunk = pool->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        munmap(chunk, CHUNK_SIZE);
    }
}

Copies *copies_share(Copies *tree)
{
    if (tree)
        tree->owners++;
    return tree;
}

static void release(CopyPool *pool, Copies *node, unsigned level)
{
    if (!node || --node->owners)
        return;
    if (!level) {
        ((Copy *)node)->next_spare = pool->spare;
        pool->spare = (Copy *)node;
        pool->bytes -= sizeof(Copy);
        return;
    }
    for (unsigned i = 0; i < BRANCHES; i++)
        release(pool, child_of(node, i), level - 1);
    pool->bytes -= sizeof(Branch);
    free(node);
}

void copies_drop(CopyPool *pool, Copies *tree)
{
    release(pool, tree, LEVELS);
}

/* Gives a place a branch that nothing else shares. */
static Branch *own(CopyPool *pool, Copies **place)
{
    Copies *old = *place;

    if (old && old->owners == 1)
        return (Branch *)old;

    Branch *branch = malloc(sizeof *branch);

    pool->has_failed |= !branch;
    if (!branch)
        return NULL;
    branch->head = (Copies){.owners = 1, .pages = copies_count(old)};
    for (unsigned i = 0; i < BRANCHES; i++)
        branch->children[i] = copies_share(child_of(old, i));
    if (old)
        old->owners--;
    pool->bytes += sizeof *branch;
    *place = &branch->head;
    return branch;
}

const uint8_t *copies_find(const Copies *tree, uint64_t address)
{
    for (unsigned level = LEVELS; level; level--)
        tree = child_of(tree, index_at(address, level));
    return tree ? ((const Copy *)tree)->bytes : NULL;
}

void copies_set(CopyPool *pool, Copies **tree, uint64_t address, const uint8_t *bytes)
{
    bool is_new = !copies_find(*tree, address);

    for (unsigned level = LEVELS; level; level--) {
        Branch *branch = own(pool, tree);

        if (!branch)
            return;
        branch->head.pages += is_new;
        tree = &branch->children[index_at(address, level)];
    }
    release(pool, *tree, 0);
    *tree = create_copy(pool, bytes);
}

static void clear(CopyPool *pool, Copies **place, unsigned level, uint64_t base, uint64_t start, uint64_t end)
{
    if (!*place || end <= base || start >= base + span(level))
        return;
    if (!level || (start <= base && end >= base + span(level))) {
        release(pool, *place, level);
        *place = NULL;
        return;
    }

    Branch *branch = own(pool, place);

    for (unsigned i = 0; branch && i < BRANCHES; i++) {
        branch->head.pages -= copies_count(branch->children[i]);
        clear(pool, &branch->children[i], level - 1, base + i * span(level - 1), start, end);
        branch->head.pages += copies_count(branch->children[i]);
    }
}

void copies_clear(CopyPool *pool, Copies **tree, uint64_t start, uint64_t end)
{
    clear(pool, tree, LEVELS, 0, start, end);
}

size_t copies_count(const Copies *tree)
{
    return tree ? tree->pages : 0;
}

static void compare(const Copies *from, const Copies *to, unsigned level, uint64_t base, CopyVisitor *visit,
                    void *context)
{
    if (from == to)
        return;
    if (!level)
        visit(context, base, to ? ((const Copy *)to)->bytes : NULL);
    for (unsigned i = 0; level && i < BRANCHES; i++)
        compare(child_of(from, i), child_of(to, i), level - 1, base + i * span(level - 1), visit, context);
}

void copies_compare(const Copies *from, const Copies *to, CopyVisitor *visit, void *context)
{
    compare(from, to, LEVELS, 0, visit, context);
}
