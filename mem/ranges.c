/* A treap: a search tree by address that is also a heap by random priority, and so is balanced. */
#include "mem/ranges.h"

#include <stdlib.h>
#include <sys/param.h>

struct RangeNode {
    Mapping mapping;
    RangeNode *left, *right;
    uint64_t priority;
    uint64_t first, last, widest_gap; /* of this subtree */
};

/* A change adds at most a mapping and the far end of one that it cuts in two. */
enum { SPARES = 4 };

Mapping mapping_part(const Mapping *mapping, uint64_t start, uint64_t end)
{
    Mapping part = *mapping;

    part.start = MAX(start, mapping->start);
    part.end = MIN(end, mapping->end);
    if (part.inode)
        part.offset += part.start - mapping->start;
    return part;
}

static RangeNode *summarise(RangeNode *node)
{
    const RangeNode *left = node->left;
    const RangeNode *right = node->right;
    uint64_t below = left ? MAX(left->widest_gap, node->mapping.start - left->last) : 0;
    uint64_t above = right ? MAX(right->widest_gap, right->first - node->mapping.end) : 0;

    node->first = left ? left->first : node->mapping.start;
    node->last = right ? right->last : node->mapping.end;
    node->widest_gap = MAX(below, above);
    return node;
}

static RangeNode *join(RangeNode *low, RangeNode *high)
{
    if (!low || !high)
        return low ? low : high;
    if (low->priority > high->priority) {
        low->right = join(low->right, high);
        return summarise(low);
    }
    high->left = join(low, high->left);
    return summarise(high);
}

/* Parts the mappings that start below `address` from the rest. */
static void split(RangeNode *node, uint64_t address, RangeNode **low, RangeNode **high)
{
    if (!node) {
        *low = *high = NULL;
    } else if (node->mapping.start < address) {
        split(node->right, address, &node->right, high);
        *low = summarise(node);
    } else {
        split(node->left, address, low, &node->left);
        *high = summarise(node);
    }
}

static void release(Ranges *ranges, RangeNode *node)
{
    if (!node)
        return;
    release(ranges, node->left);
    release(ranges, node->right);
    if (ranges->spare_count >= 2 * SPARES) {
        free(node);
        return;
    }
    node->left = ranges->spares;
    ranges->spares = node;
    ranges->spare_count++;
}

void ranges_destroy(Ranges *ranges)
{
    release(ranges, ranges->root);
    while (ranges->spares) {
        RangeNode *node = ranges->spares;

        ranges->spares = node->left;
        free(node);
    }
}

bool ranges_prepare(Ranges *ranges)
{
    while (ranges->spare_count < SPARES) {
        RangeNode *node = calloc(1, sizeof *node);

        if (!node)
            return false;
        release(ranges, node);
    }
    return true;
}

static void insert(Ranges *ranges, Mapping mapping)
{
    RangeNode *node = ranges->spares;
    RangeNode *low;
    RangeNode *high;

    ranges->spares = node->left;
    ranges->spare_count--;
    ranges->seed = ranges->seed * 6364136223846793005U + 1442695040888963407U;
    *node = (RangeNode){.mapping = mapping, .priority = ranges->seed};
    split(ranges->root, mapping.start, &low, &high);
    ranges->root = join(join(low, summarise(node)), high);
}

const Mapping *ranges_find(const Ranges *ranges, uint64_t address)
{
    const Mapping *found = NULL;

    for (const RangeNode *node = ranges->root; node;) {
        if (node->mapping.end > address) {
            found = &node->mapping;
            node = node->left;
        } else {
            node = node->right;
        }
    }
    return found;
}

void ranges_clear(Ranges *ranges, uint64_t start, uint64_t end)
{
    const Mapping *first = ranges_find(ranges, start);

    if (!first || first->start >= end)
        return;

    const Mapping *last = ranges_find(ranges, end);
    Mapping head = *first;
    Mapping tail = last && last->start < end ? *last : (Mapping){0};
    RangeNode *low;
    RangeNode *middle;
    RangeNode *high;

    split(ranges->root, head.start, &low, &middle);
    split(middle, end, &middle, &high);
    release(ranges, middle);
    ranges->root = join(low, high);
    if (head.start < start)
        insert(ranges, mapping_part(&head, 0, start));
    if (tail.end > end)
        insert(ranges, mapping_part(&tail, end, UINT64_MAX));
}

static bool continues(const Mapping *low, const Mapping *high)
{
    return low && high && low->end == high->start && low->access == high->access && low->shared == high->shared &&
           low->sparse == high->sparse && low->unforked == high->unforked && low->name == high->name &&
           low->backing == high->backing && low->device == high->device && low->inode == high->inode &&
           (!low->inode || low->offset + (low->end - low->start) == high->offset);
}

void ranges_set(Ranges *ranges, const Mapping *mapping)
{
    Mapping joined = *mapping;

    ranges_clear(ranges, joined.start, joined.end);

    const Mapping *below = ranges_find(ranges, joined.start - 1);
    const Mapping *above = ranges_find(ranges, joined.end);

    if (continues(&joined, above))
        joined.end = above->end;
    if (continues(below, &joined)) {
        joined.start = below->start;
        joined.offset = below->offset;
    }
    ranges_clear(ranges, joined.start, joined.end);
    insert(ranges, joined);
}

/* Searches [low, high), in which nothing lies but this subtree. */
static bool find_gap(const RangeNode *node, uint64_t low, uint64_t high, uint64_t size, uint64_t *start)
{
    if (high < low || high - low < size)
        return false;
    if (!node) {
        *start = high - size;
        return true;
    }
    if (node->widest_gap < size && node->first < low + size && node->last > high - size)
        return false;
    return find_gap(node->right, MAX(low, node->mapping.end), high, size, start) ||
           find_gap(node->left, low, MIN(high, node->mapping.start), size, start);
}

bool ranges_find_gap(const Ranges *ranges, uint64_t low, uint64_t high, uint64_t size, uint64_t *start)
{
    return find_gap(ranges->root, low, high, size, start);
}
