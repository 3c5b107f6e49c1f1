/* GDB's `monitor`: the console's views, and moves through history that GDB has no packet for. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "debugger/gdb/session.h"
#include "debugger/views/views.h"
#include "debugger/wanted.h"
#include "decode/basics.h"
#include "decode/number.h"
#include "decode/text.h"

enum { LONGEST_COMMAND = 1024 };

typedef struct {
    Session *session;
    Subject subject;
    const char *arguments;
    FILE *out;
} Call;

static void show_history(Call *call)
{
    HistoryExtent history = debugger_history(call->session->debugger);

    fprintf(call->out, "At count %" PRIu64 ". History runs from %" PRIu64 " to %" PRIu64 ", in %zu MiB of %zu.\n",
            history.now, history.oldest, history.frontier, history.bytes >> 20, history.limit >> 20);
}

static void report_move(Call *call, const DebuggerStop *stop)
{
    Session *s = call->session;

    link_unwatch(&s->link);
    *s->last_stop = '\0';
    s->has_jumped = false;
    s->stopped_thread = stop->thread;
    call->subject.cpu = debugger_cpu(s->debugger);
    gdb_current_symbols(s);
    if (stop->reason == STOPPED_ERROR)
        text_print(call->out, "It has failed: %s.\n", debugger_error(s->debugger));
    else if (stop->reason == STOPPED_HISTORY)
        fputs("History does not reach back that far.\n", call->out);
    else if (stop->reason == STOPPED_END)
        fputs("The program has ended.\n", call->out);
    else if (stop->reason != STOPPED_DONE)
        fputs("It has stopped on the way.\n", call->out);
    fprintf(call->out, "At count %" PRIu64 ":\n", stop->count);
    view_instruction(&call->subject, call->subject.cpu->at.pc, false, call->out);
    fputs("GDB will see the move after `maintenance flush register-cache` and `maintenance flush dcache`.\n",
          call->out);
}

static void go_to(Call *call)
{
    Session *s = call->session;
    uint64_t count = debugger_history(s->debugger).frontier;

    if (strcmp(call->arguments, "end") != 0 && !number_parse(call->arguments, &count))
        fputs("goto needs a count of instructions, or `end`.\n", call->out);
    else if (link_watch(&s->link, s->debugger))
        report_move(call, debugger_goto(s->debugger, count));
}

static void go_to_origin(Call *call)
{
    Session *s = call->session;
    Evaluator *evaluator = evaluator_create(s->symbols);
    Wanted wanted;
    const char *problem = wanted_parse(evaluator, call->arguments, &call->subject, NULL, &wanted);

    if (problem)
        fprintf(call->out, "origin: %s\n", problem);
    else if (link_watch(&s->link, s->debugger))
        report_move(call, wanted_origin(s->debugger, &wanted));
    evaluator_destroy(evaluator);
}

static void show_help(Call *call);

static const struct {
    const char *name, *usage, *help;
    void (*run)(Call *call);
} commands[] = {
    {"history", "", "the count of instructions, and how far back history reaches", show_history},
    {"goto", "COUNT|end", "go to a count of instructions, or to the latest", go_to},
    {"origin", "REGISTER|VARIABLE|ADDRESS", "go back to the instruction that last wrote it", go_to_origin},
    {"help", "", "this list", show_help},
};

static void show_help(Call *call)
{
    const View *view;

    for (size_t i = 0; (view = view_at(call->session->guest, i)); i++)
        fprintf(call->out, "monitor %s %s\n    %s\n", view->name, view->usage, view->help);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(call->out, "monitor %s %s\n    %s\n", commands[i].name, commands[i].usage, commands[i].help);
}

/* The console's `info` may come first. */
static void run_line(Call *call, char *line)
{
    char *rest, *name = strtok_r(line, " \t", &rest);
    const View *view;

    if (name && strcmp(name, "info") == 0)
        name = strtok_r(NULL, " \t", &rest);
    name = name ?: "help";
    call->arguments = rest + strspn(rest, " \t");
    for (size_t i = 0; (view = view_at(call->session->guest, i)); i++) {
        ViewRequest request = {.subject = &call->subject, .arguments = call->arguments, .out = call->out};

        if (strcmp(name, view->name) != 0)
            continue;
        if (!view->print(&request))
            text_print(call->out, "%s\n", request.error);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run(call);
            return;
        }
    }
    text_print(call->out, "There is no command '%s'; see `monitor help`.\n", name);
}

static bool read_subject(void *context, uint64_t address, void *bytes, size_t size)
{
    return debugger_read(context, address, bytes, size);
}

bool gdb_monitor(Session *s)
{
    char line[LONGEST_COMMAND], *text = NULL;
    size_t length = 0;

    request_string(&s->request, line, sizeof line);
    if (!request_is_done(&s->request))
        return false;

    Call call = {
        .session = s,
        .subject = {.symbols = gdb_current_symbols(s),
                    .cpu = debugger_cpu(s->debugger),
                    .context = s->debugger,
                    .read = read_subject},
        .out = open_memstream(&text, &length),
    };

    if (!call.out)
        return false;
    run_line(&call, line);
    fclose(call.out);
    gdb_send_output(s, text, length);
    free(text);
    return reply_add(&s->reply, "OK");
}
