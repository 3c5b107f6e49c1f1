/* Works through the lines of case files on many threads, in constant memory, and delivers the results in order. */
#pragma once

#include "verify/line_reader.h"
#include "verify/stage.h"

typedef struct {
    char *const *paths;
    size_t path_count;
    unsigned threads;
    uint64_t shard, shard_count; /* takes the lines whose place, from 1, is `shard` modulo the count */

    /* A batch is the caller's own record of some lines' results, and starts as `batch_size` zeros. */
    size_t batch_size;
    /* Called for each line that is not blank, on any thread. The ordinals count from 1. */
    void (*work)(void *context, void *batch, const FileLine *line, uint64_t ordinal, Stages *stages);
    /* Called for one batch at a time, in order, with the count of bytes that are now done. */
    void (*deliver)(void *context, void *batch, uint64_t bytes_done);
    void *context;
} StreamJob;

/* Returns how many lines there were, in all shards. */
uint64_t stream_run(const StreamJob *job);
