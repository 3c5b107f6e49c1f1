/* Copies of pages, in trees by address that share all that they have in common. NULL is the empty tree. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { COPY_SIZE = 4096 };

typedef struct Copies Copies;

/* Where trees get their memory. It starts as zeros. */
typedef struct {
    size_t bytes; /* in use */
    struct Copy *spare;
    struct Chunk *chunks;
    bool has_failed; /* memory ran out, so some tree is wrong */
} CopyPool;

/* Its trees must have been dropped. */
void copy_pool_destroy(CopyPool *pool);

/* Gives a second tree, which changes to the first do not reach. */
Copies *copies_share(Copies *tree);
void copies_drop(CopyPool *pool, Copies *tree);

/* NULL if the tree has no such page. */
const uint8_t *copies_find(const Copies *tree, uint64_t address);
void copies_set(CopyPool *pool, Copies **tree, uint64_t address, const uint8_t *bytes);
void copies_clear(CopyPool *pool, Copies **tree, uint64_t start, uint64_t end);
size_t copies_count(const Copies *tree);

/* Visits the pages that two trees do not share. `bytes` are those of `to`, or NULL. */
typedef void CopyVisitor(void *context, uint64_t address, const uint8_t *bytes);
void copies_compare(const Copies *from, const Copies *to, CopyVisitor *visit, void *context);
