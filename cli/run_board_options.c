/* A board as the command line describes it. */
#include <stdio.h>
#include <strings.h>

#include "cli/display.h"
#include "cli/display_board.h"
#include "cli/run_board.h"
#include "debugger/targets/board.h"

_Static_assert((int)BOARD_ERROR_SIZE <= PROCESS_ERROR_SIZE, "one buffer serves both");

static void transmit(void *context, uint8_t byte)
{
    (void)context;
    serial_write(byte);
}

static int receive(void *context, BoardPort port, uint8_t *bytes, size_t most, bool is_idle)
{
    (void)context;
    return port == PORT_UART ? serial_read(bytes, most, is_idle) : -1;
}

static bool flush_output(void *context, Board *board, uint64_t nanoseconds)
{
    (void)context, (void)board, (void)nanoseconds;
    serial_flush();
    return true;
}

/* Here it is the frames that wait. */
static int receive_with_window(void *context, BoardPort port, uint8_t *bytes, size_t most, bool is_idle)
{
    (void)context, (void)is_idle;
    return port == PORT_UART ? serial_read(bytes, most, false) : (int)display_take_keys(bytes, most);
}

static bool show_frame(void *context, Board *board, uint64_t nanoseconds)
{
    return flush_output(context, board, nanoseconds) && display_board_frame(board, nanoseconds);
}

static void check_name(const char *what, const char *name, bool may_be_max)
{
    if (strcasecmp(name, "leon3") != 0 && !(may_be_max && strcasecmp(name, "max") == 0))
        run_fail("unknown %s '%s'; choose leon3", what, name);
}

static void apply_option(BoardRequest *request, RunOption option)
{
    BoardOptions *options = &request->options;

    switch (option.id) {
    case OPTION_BOARD: check_name("board", option.value, false); break;
    case OPTION_CPU: check_name("processor for this board", option.value, true); break;
    case OPTION_WINDOWS:
        options->windows = (unsigned)run_parse_number("--windows", option.value, LEON_LEAST_WINDOWS, LEON_MOST_WINDOWS);
        break;
    case OPTION_RAM: options->ram_mib = (unsigned)run_parse_number("--ram", option.value, 1, MOST_RAM_MIB); break;
    case OPTION_LOAD:
        options->load_address = (uint32_t)run_parse_number("--load", option.value, 0, UINT32_MAX);
        options->has_load_address = true;
        if (options->load_address % 4)
            run_fail("--load needs a multiple of 4, not '%s'", option.value);
        break;
    case OPTION_SCREENSHOT: request->screenshot = option.value; break;
    case OPTION_DISPLAY: request->has_window = true; break;
    case OPTION_TRACE: request->trace_path = option.value; break;
    case OPTION_ENGINE:
    case OPTION_STATS:
    case OPTION_LIMIT:
    case OPTION_PERF_MAP:
    case OPTION_GDB: break;
    default: run_fail("%s is not for a board", run_option_name(option.id));
    }
}

BoardRequest board_read_request(const RunRequest *request)
{
    const ProcessOptions *common = request->options;
    BoardRequest board = {.options = {common->path, .windows = SPARC_WINDOWS, .ram_mib = USUAL_RAM_MIB,
                                      .engine = common->engine, .on_code = common->on_code},
                          .limit = common->limit ?: UINT64_MAX};

    for (size_t i = 0; i < request->given_count; i++)
        apply_option(&board, request->given[i]);
    board.options.host = (BoardHost){transmit, board.has_window ? receive_with_window : receive,
                                     board.has_window ? show_frame : flush_output, common->context};
    return board;
}

static const char *screenshot;

static void save_screenshot(void *board)
{
    display_board_save(board, screenshot);
}

Target *run_board_target(const RunRequest *request, SerialUse use, char error[PROCESS_ERROR_SIZE])
{
    const BoardRequest board = board_read_request(request);

    screenshot = board.screenshot;
    if (screenshot)
        run_check_output(screenshot);

    Target *target = board_target_create(&board.options, board.limit, error);
    serial_open(use);
    if (!target)
        return NULL;
    if (board.has_window)
        display_open(board.options.path, true);
    target->show = board.has_window ? display_board_show : NULL;
    target->on_leave = screenshot ? save_screenshot : NULL;
    target->viewer = board_of_target(target);
    return target;
}
