#include "cli/display_board.h"

#include <stdlib.h>

#include "cli/display.h"
#include "cli/run_fail.h"

/* It has no bytes while the controller is off. */
static Picture picture_of(const Board *board)
{
    Picture picture = {.channels = 3};

    if (board_screen_size(board, &picture.width, &picture.height)) {
        picture.bytes = run_allocated(calloc((size_t)picture.width * picture.height, picture.channels));
        board_read_screen(board, picture.bytes);
    }
    return picture;
}

void display_board_show(void *board)
{
    Picture picture = picture_of(board);

    display_show(picture.bytes ? &picture : NULL);
    free(picture.bytes);
}

bool display_board_frame(Board *board, uint64_t nanoseconds)
{
    display_pace(nanoseconds);
    if (display_is_closed())
        return false;
    display_board_show(board);
    return true;
}

void display_board_save(Board *board, const char *path)
{
    Picture picture = picture_of(board);

    if (!picture.bytes)
        run_fail("--screenshot: there is no picture, since the guest has not enabled the SVGACTRL");
    picture_save(&picture, path);
    free(picture.bytes);
}
