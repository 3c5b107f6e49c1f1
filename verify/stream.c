/* Each thread in turn reads a batch of lines, and then works on it. Whoever finishes the oldest batch delivers. */
#include "verify/stream.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "machine/clock.h"

enum {
    SLOTS_PER_THREAD = 4, /* how far the others may get ahead of a slow batch */
    MOST_LINES = 256,
    BATCH_NANOSECONDS = 1000000, /* batches grow to about this, so that slow cases still spread over the threads */
};

typedef struct {
    void *batch; /* NULL until it is done */
    uint64_t bytes_done;
} Slot;

typedef struct {
    const StreamJob *job;

    pthread_mutex_t reading;
    LineReader reader;
    uint64_t seen, taken, started;

    pthread_mutex_t delivering;
    pthread_cond_t has_room;
    Slot *slots;
    uint64_t slot_count, delivered;
} Stream;

typedef struct {
    FileLine lines[MOST_LINES]; /* with copies of their text */
    unsigned count;
    uint64_t first_ordinal, ticket, bytes_done;
} Share;

static bool take_share(Stream *stream, unsigned most, Share *share)
{
    const StreamJob *job = stream->job;
    FileLine line;

    pthread_mutex_lock(&stream->reading);
    share->count = 0;
    share->first_ordinal = stream->taken + 1;
    while (share->count < most && line_reader_next(&stream->reader, !share->count, &line)) {
        if (line.number && ++stream->seen % job->shard_count != job->shard % job->shard_count)
            continue;
        if (line.text)
            line.text = memcpy(surely(malloc(line.length)), line.text, line.length);
        share->lines[share->count++] = line;
    }
    stream->taken += share->count;
    share->ticket = share->count ? stream->started++ : 0;
    share->bytes_done = stream->reader.bytes_done;
    pthread_mutex_unlock(&stream->reading);
    return share->count;
}

static void hand_in(Stream *stream, const Share *share, void *batch)
{
    pthread_mutex_lock(&stream->delivering);
    while (share->ticket - stream->delivered >= stream->slot_count)
        pthread_cond_wait(&stream->has_room, &stream->delivering);
    stream->slots[share->ticket % stream->slot_count] = (Slot){batch, share->bytes_done};
    for (Slot *slot; (slot = &stream->slots[stream->delivered % stream->slot_count])->batch; stream->delivered++) {
        stream->job->deliver(stream->job->context, slot->batch, slot->bytes_done);
        free(slot->batch);
        slot->batch = NULL;
    }
    pthread_cond_broadcast(&stream->has_room);
    pthread_mutex_unlock(&stream->delivering);
}

static void *work(void *context)
{
    Stream *stream = context;
    const StreamJob *job = stream->job;
    Stages stages = {0};
    Share share;

    for (unsigned most = 1; take_share(stream, most, &share);) {
        void *batch = surely(calloc(1, job->batch_size));
        uint64_t start = host_nanoseconds();

        for (unsigned i = 0; i < share.count; i++) {
            job->work(job->context, batch, &share.lines[i], share.first_ordinal + i, &stages);
            free((char *)share.lines[i].text);
        }

        uint64_t spent = host_nanoseconds() - start;

        if (spent < BATCH_NANOSECONDS)
            most = most < MOST_LINES ? 2 * most : most;
        else if (spent > 4 * BATCH_NANOSECONDS)
            most = most > 4 ? most / 4 : 1;
        hand_in(stream, &share, batch);
    }
    stages_free(&stages);
    return NULL;
}

uint64_t stream_run(const StreamJob *job)
{
    Stream stream = {.job = job,
                     .reading = PTHREAD_MUTEX_INITIALIZER,
                     .reader = line_reader_open(job->paths, job->path_count),
                     .delivering = PTHREAD_MUTEX_INITIALIZER,
                     .has_room = PTHREAD_COND_INITIALIZER,
                     .slot_count = SLOTS_PER_THREAD * job->threads};
    pthread_t *helpers = surely(calloc(job->threads, sizeof *helpers));
    unsigned count = 0;

    stream.slots = surely(calloc(stream.slot_count, sizeof *stream.slots));
    while (count + 1 < job->threads && pthread_create(&helpers[count], NULL, work, &stream) == 0)
        count++;
    work(&stream);
    while (count)
        pthread_join(helpers[--count], NULL);
    line_reader_close(&stream.reader);
    free(stream.slots);
    free(helpers);
    return stream.seen;
}
