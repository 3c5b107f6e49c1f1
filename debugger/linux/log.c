/* The list of events. */
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#include "debugger/linux/session.h"
#include "system/linux/thread.h"

static size_t size_of(const Session *session, const Event *event)
{
    const Guest *guest = session->target.guest;

    return sizeof *event + event->size + (event->signal ? sizeof *event->signal : 0) +
           (event->born ? cpu_state_size(guest) : 0) + (event->exits ? sizeof(Thread) + guest->cpu_size : 0);
}

static void *duplicate(const void *bytes, size_t size)
{
    void *copy = bytes ? malloc(size) : NULL;

    return copy ? memcpy(copy, bytes, size) : NULL;
}

Event *log_add(Session *session, const Event *like)
{
    Buffer *changes = &session->recorder.list;
    size_t size = like->is_switch ? 0 : changes->size;
    Event *event = malloc(sizeof *event + size);

    session->space.has_failed |= !event;
    if (!event)
        return NULL;
    *event = *like;
    event->count = session->target.now;
    event->size = size;
    if (size)
        memcpy(event->changes, changes->bytes, size);
    changes->size -= size;
    event->signal = duplicate(like->signal, sizeof *like->signal);
    if (like->born)
        event->born_state = duplicate(cpu_state(strand_cpu(like->born)), cpu_state_size(session->target.guest));
    session->space.has_failed |= (like->signal && !event->signal) || (like->born && !event->born_state);
    session->other_bytes += size_of(session, event);
    DL_APPEND(session->log, event);
    return event;
}

void strand_destroy(Strand *strand)
{
    thread_destroy(strand->agent.thread);
    free(strand);
}

static void forget(Session *session, Event *event)
{
    session->other_bytes -= size_of(session, event);
    DL_DELETE(session->log, event);
    if (event->exits)
        strand_destroy(event->strand);
    free(event->signal);
    free(event->born_state);
    free(event);
}

/* The last event before the count stays, since a checkpoint marks its place by that. */
void log_forget_before(Session *session, uint64_t count)
{
    while (session->log && session->log->next && session->log->next->count < count)
        forget(session, session->log);
}

void log_forget_rest(Session *session)
{
    for (Event *event; (event = session->next_event); forget(session, event))
        session->next_event = event->next;
}
