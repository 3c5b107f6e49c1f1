/* Threads, which GDB knows by the guest's own ids. */
#include <inttypes.h>

#include "debugger/gdb/session.h"

static uint64_t public_id(const TargetThread *thread)
{
    return thread->system_id ?: thread->id;
}

static uint64_t take_id(Request *request)
{
    return request_skip(request, "-1") ? 0 : request_number(request, "");
}

unsigned gdb_take_thread(Session *s)
{
    TargetThread thread;

    if (request_skip(&s->request, "p")) {
        uint64_t pid = take_id(&s->request);

        s->request.is_bad |= pid && pid != s->pid;
        if (!request_skip(&s->request, "."))
            return 0;
    }

    uint64_t id = take_id(&s->request);

    for (size_t i = 0; id && debugger_thread_at(s->debugger, i, &thread); i++)
        if (public_id(&thread) == id)
            return thread.id;
    s->request.is_bad |= id != 0;
    return 0;
}

enum { THREAD_NAME_SIZE = 40 };

static const char *name_thread(const Session *s, uint64_t id, char text[THREAD_NAME_SIZE])
{
    if (s->is_multiprocess)
        snprintf(text, THREAD_NAME_SIZE, "p%" PRIx64 ".%" PRIx64, s->pid, id);
    else
        snprintf(text, THREAD_NAME_SIZE, "%" PRIx64, id);
    return text;
}

void gdb_add_thread(Session *s, unsigned id)
{
    char text[THREAD_NAME_SIZE];
    TargetThread thread;

    reply_add(&s->reply, "%s",
              name_thread(s, debugger_find_thread(s->debugger, id, &thread) ? public_id(&thread) : s->pid, text));
}

bool gdb_current_thread(Session *s)
{
    reply_add(&s->reply, "QC");
    gdb_add_thread(s, debugger_thread(s->debugger));
    return true;
}

bool gdb_select_thread(Session *s)
{
    unsigned id = gdb_take_thread(s);

    return request_is_done(&s->request) && (!id || debugger_select_thread(s->debugger, id)) &&
           reply_add(&s->reply, "OK");
}

bool gdb_select_stepped_thread(Session *s)
{
    unsigned id = gdb_take_thread(s);

    if (!request_is_done(&s->request))
        return false;
    s->stepped_thread = id;
    return reply_add(&s->reply, "OK");
}

bool gdb_is_thread_alive(Session *s)
{
    gdb_take_thread(s);
    return request_is_done(&s->request) && reply_add(&s->reply, "OK");
}

bool gdb_list_threads(Session *s)
{
    TargetThread thread;

    for (size_t i = 0; debugger_thread_at(s->debugger, i, &thread); i++) {
        reply_add(&s->reply, i ? "," : "m");
        gdb_add_thread(s, thread.id);
    }
    return true;
}

bool gdb_describe_threads(Session *s, FILE *out)
{
    char text[THREAD_NAME_SIZE];
    TargetThread thread;

    fputs("<threads>\n", out);
    for (size_t i = 0; debugger_thread_at(s->debugger, i, &thread); i++) {
        fprintf(out, "<thread id='%s'", name_thread(s, public_id(&thread), text));
        if (*thread.name) {
            fputs(" name='", out);
            gdb_put_xml(out, thread.name);
            fputc('\'', out);
        }
        fprintf(out, ">%s</thread>\n", thread.is_blocked ? "blocked" : "");
    }
    return fputs("</threads>\n", out) >= 0;
}
