/* The board keeps the log of its input itself, and its devices are part of each checkpoint. */
#include "debugger/targets/board.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "debugger/targets/solo.h"
#include "verify/support.h"

typedef struct {
    Solo solo;
    Board *board;
    uint64_t limit;
} BoardTarget;

Board *board_of_target(const Target *target)
{
    return ((const BoardTarget *)target)->board;
}

static void describe_error_mode(const LeonCpu *leon, TargetEvent *event)
{
    char first[GUEST_TEXT_SIZE], last[GUEST_TEXT_SIZE];
    Trap trap;

    event->name = "error mode";
    leon_describe_trap(leon->sparc.cpu.trap, last);
    snprintf(event->text, sizeof event->text, "%s", last);
    if (!leon_open_trap(leon, &trap))
        return;
    leon_describe_trap(trap, first);
    snprintf(event->text, sizeof event->text, "%.200s, in the handler of %.200s", last, first);
}

static void describe(const BoardTarget *t, BoardStop stop, TargetEvent *event)
{
    const char *text = "";

    switch (stop) {
    case BOARD_ERROR_MODE: describe_error_mode(board_cpu(t->board), event); return;
    case BOARD_HALTED:
        event->kind = TARGET_ENDED;
        text = "the processor has halted";
        break;
    case BOARD_REACHED: text = "it has reached the limit"; break;
    case BOARD_ASLEEP: text = "it is powered down, and nothing can wake it"; break;
    case BOARD_MISMATCH: text = machine_mismatch(t->solo.cpu); break;
    default: text = "the host is out of memory";
    }
    snprintf(event->text, sizeof event->text, "%s", text);
}

static void run(Target *target, uint64_t until, unsigned events, TargetEvent *event)
{
    const BoardTarget *t = (BoardTarget *)target;
    BoardStop stop;

    (void)events;
    do /* the window may close, and the debugger goes on without it */
        stop = board_run(t->board, MIN(until, t->limit));
    while (stop == BOARD_CLOSED);
    target->now = t->solo.cpu->executed;
    event->kind = target->now == until        ? TARGET_REACHED
                  : stop == BOARD_INTERRUPTED ? TARGET_INTERRUPTED
                                              : TARGET_TRAPPED;
    if (event->kind == TARGET_TRAPPED)
        describe(t, stop, event);
}

static bool read_memory(Target *target, uint64_t address, void *bytes, size_t size)
{
    return solo_read(target, address, bytes, size) || board_peek(board_of_target(target), address, bytes, size);
}

static size_t history_size(Target *target)
{
    return solo_history_size(target) + board_log_size(board_of_target(target));
}

static const char *forget_future(Target *target)
{
    board_forget_future(board_of_target(target));
    return NULL;
}

static void destroy(Target *target)
{
    solo_close((Solo *)target);
    board_destroy(board_of_target(target));
    free(target);
}

static const TargetOps ops = {.run = run,
                              .interrupt = solo_interrupt,
                              .thread_at = solo_thread_at,
                              .running = solo_running,
                              .read = read_memory,
                              .write = solo_write,
                              .save = solo_save,
                              .restore = solo_restore,
                              .drop = solo_drop,
                              .history_size = history_size,
                              .destroy = destroy,
                              .forget_future = forget_future};

Target *board_target_create(const BoardOptions *options, uint64_t limit, char error[BOARD_ERROR_SIZE])
{
    BoardOptions replaying = *options;

    replaying.can_replay = true;

    Board *board = board_create(&replaying, error);
    if (!board)
        return NULL;

    BoardTarget *t = surely(calloc(1, sizeof *t));
    size_t size;
    void *state = board_state(board, &size);

    *t = (BoardTarget){{.target = {&ops, .image = board_image(board) ? options->path : NULL}}, board, limit};
    if (solo_open(&t->solo, board_machine(board), &board_cpu(board)->sparc.cpu, state, size))
        return &t->solo.target;
    destroy(&t->solo.target);
    snprintf(error, BOARD_ERROR_SIZE, "the host is out of memory");
    return NULL;
}
