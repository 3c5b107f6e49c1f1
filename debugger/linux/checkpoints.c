/* Checkpoints, and the way from the present to the past and back. */
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "debugger/linux/session.h"

typedef struct {
    Strand *strand;
    bool is_blocked;
} SavedStrand;

struct Checkpoint {
    uint64_t count;
    Snapshot memory;
    Event *last_event; /* of the ticks before it, or NULL */
    Strand *current;
    bool has_ended;
    size_t size, strand_count;
    SavedStrand strands[]; /* and then the state of each */
};

static char *saved_state(const Target *target, const Checkpoint *checkpoint, size_t index)
{
    return (char *)&checkpoint->strands[checkpoint->strand_count] + index * cpu_state_size(target->guest);
}

void checkpoint_drop(Target *target, Checkpoint *checkpoint)
{
    Session *session = session_of(target);

    session->other_bytes -= checkpoint->size;
    space_drop(&session->space, &checkpoint->memory);
    free(checkpoint);
}

static Event *last_event(const Session *session)
{
    if (session->next_event == session->log)
        return NULL;
    return session->next_event ? session->next_event->prev : session->log->prev;
}

Checkpoint *checkpoint_save(Target *target)
{
    Session *session = session_of(target);
    Strand *strand;
    size_t count, index = 0;

    DL_COUNT(session->strands, strand, count);

    size_t size = sizeof(Checkpoint) + count * (sizeof(SavedStrand) + cpu_state_size(target->guest));
    Checkpoint *checkpoint = malloc(size);

    if (!checkpoint)
        return NULL;
    *checkpoint = (Checkpoint){.count = target->now,
                               .last_event = last_event(session),
                               .current = session->current,
                               .has_ended = session->has_ended,
                               .strand_count = count};
    DL_FOREACH (session->strands, strand) {
        checkpoint->strands[index] = (SavedStrand){strand, strand->is_blocked};
        memcpy(saved_state(target, checkpoint, index++), cpu_state(strand_cpu(strand)), cpu_state_size(target->guest));
    }

    bool is_saved = space_save(&session->space, &checkpoint->memory);

    checkpoint->size = size + checkpoint->memory.mapping_count * sizeof(Mapping);
    session->other_bytes += checkpoint->size;
    if (!is_saved)
        checkpoint_drop(target, checkpoint);
    return is_saved ? checkpoint : NULL;
}

static void leave_present(Session *session)
{
    Strand *strand;

    if (session->is_past)
        return;
    DL_FOREACH (session->strands, strand)
        host_pause(&session->host, &strand->agent, true);
    if (session->may_diverge)
        session->present = checkpoint_save(&session->target);
    space_leave_present(&session->space);
    session->is_past = true;
}

bool checkpoint_restore(Target *target, const Checkpoint *checkpoint)
{
    Session *session = session_of(target);

    leave_present(session);
    space_restore(&session->space, &checkpoint->memory);
    session->strands = NULL;
    for (size_t i = 0; i < checkpoint->strand_count; i++) {
        Strand *strand = checkpoint->strands[i].strand;

        strand->is_blocked = checkpoint->strands[i].is_blocked;
        memcpy(cpu_state(strand_cpu(strand)), saved_state(target, checkpoint, i), cpu_state_size(target->guest));
        strand_rewind(strand);
        DL_APPEND(session->strands, strand);
    }
    target->now = checkpoint->count;
    session->current = checkpoint->current;
    session->has_ended = checkpoint->has_ended;
    session->next_event = checkpoint->last_event ? checkpoint->last_event->next : session->log;
    session->modules.is_stale = true;
    replay_switches(session);
    return !session->space.has_failed && !session->space.pool.has_failed;
}

void session_enter_present(Session *session)
{
    Checkpoint *present = session->present;

    session->present = NULL;
    if (present && session->target.now == session->frontier)
        checkpoint_restore(&session->target, present);
    if (present)
        checkpoint_drop(&session->target, present);
    if (session->is_past)
        space_return(&session->space);
    session->is_past = false;
}
