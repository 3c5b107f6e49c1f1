/* SVGACTRL, which shows a frame buffer that lies in memory. */
#include <string.h>

#include "system/leon3/devices.h"

enum { STATUS = 0x00, VIDEO_LENGTH = 0x04, FRONT_PORCH = 0x08, SYNC_LENGTH = 0x0c, LINE_LENGTH = 0x10 };
enum { FRAME_BUFFER = 0x14, FIRST_CLOCK = 0x18, LAST_CLOCK = 0x24, CLUT = 0x28 };
enum { EN = 1 << 0, RST = 1 << 1, VR = 1 << 3, BDSEL_SHIFT = 4, CLKSEL_SHIFT = 6, STATUS_BITS = 0x3f1 };
enum { DEPTH_8 = 1, DEPTH_16, DEPTH_32, MOST_PIXELS_ACROSS = 4096 };

/* In picoseconds: for 640 by 480, 800 by 600 at 60 and 72 Hz, and 1024 by 768. */
static const uint32_t pixel_clocks[] = {40000, 25000, 20000, 15385};

/* A timing register holds one less than a number of lines, above one less than a number of pixels. */
static uint32_t pixels_in(uint32_t timing)
{
    return (timing & UINT16_MAX) + 1;
}

static uint32_t lines_in(uint32_t timing)
{
    return (timing >> 16) + 1;
}

static bool is_in_vertical_refresh(const Svgactrl *svga, uint64_t now)
{
    const uint64_t picoseconds_a_cycle = 1000000000000 / BOARD_HERTZ;
    const uint64_t pixels =
        (now - svga->enabled_at) * picoseconds_a_cycle / pixel_clocks[svga->status >> CLKSEL_SHIFT & 3];

    return !(svga->status & EN) ||
           pixels / pixels_in(svga->line_length) % lines_in(svga->line_length) >= lines_in(svga->video_length);
}

static uint32_t read_register(const Devices *devices, unsigned offset, uint64_t now)
{
    const Svgactrl *svga = &devices->svga;

    switch (offset) {
    case STATUS: return svga->status | (is_in_vertical_refresh(svga, now) ? VR : 0);
    case VIDEO_LENGTH: return svga->video_length;
    case FRONT_PORCH: return svga->front_porch;
    case SYNC_LENGTH: return svga->sync_length;
    case LINE_LENGTH: return svga->line_length;
    case FRAME_BUFFER: return svga->frame_buffer;
    case FIRST_CLOCK ... LAST_CLOCK: return pixel_clocks[(offset - FIRST_CLOCK) / 4];
    default: return 0;
    }
}

static void write_status(Svgactrl *svga, uint32_t value, uint64_t now)
{
    if (value & ~svga->status & EN)
        svga->enabled_at = now;
    svga->status = value & STATUS_BITS;
    if (value & RST)
        memset(svga, 0, offsetof(Svgactrl, palette));
}

static void write_register(Board *board, unsigned offset, uint32_t value, uint64_t now)
{
    Svgactrl *svga = &board->devices.svga;

    switch (offset) {
    case STATUS: write_status(svga, value, now); break;
    case VIDEO_LENGTH: svga->video_length = value; break;
    case FRONT_PORCH: svga->front_porch = value; break;
    case SYNC_LENGTH: svga->sync_length = value; break;
    case LINE_LENGTH: svga->line_length = value; break;
    case FRAME_BUFFER: svga->frame_buffer = value; break;
    case CLUT: svga->palette[value >> 24] = value; break;
    default: break;
    }
}

static const char *const names[] = {"status", "video", "porch", "sync", "line", "buffer", NULL};

const ApbSlave svgactrl_slave = {{"SVGACTRL", 0x80000600, 0, names}, 0x01063000, read_register, write_register, NULL};

static unsigned depth_of(const Svgactrl *svga)
{
    return svga->status >> BDSEL_SHIFT & 3;
}

bool board_screen_size(const Board *board, uint32_t *width, uint32_t *height)
{
    const Svgactrl *svga = &board->devices.svga;

    *width = pixels_in(svga->video_length);
    *height = lines_in(svga->video_length);
    return svga->status & EN && depth_of(svga) && *width <= MOST_PIXELS_ACROSS && *height <= MOST_PIXELS_ACROSS;
}

/* Repeats a component's upper bits below it, so that full is 255. */
static uint32_t widen(uint32_t component, unsigned bits)
{
    return (component << (8 - bits) | component >> (2 * bits - 8)) & UINT8_MAX;
}

static uint32_t colour_at(const Svgactrl *svga, const uint8_t *pixel)
{
    switch (depth_of(svga)) {
    case DEPTH_8: return svga->palette[*pixel];
    case DEPTH_16:
        return widen(pixel[0] >> 3, 5) << 16 | widen((pixel[0] & 7) << 3 | pixel[1] >> 5, 6) << 8 |
               widen(pixel[1] & 31, 5);
    default: return pixel[1] << 16 | pixel[2] << 8 | pixel[3];
    }
}

/* A row that is not in memory reads as zeros. */
void board_read_screen(const Board *board, uint8_t *rgb)
{
    const Svgactrl *svga = &board->devices.svga;
    const size_t pixel_size = (1U << depth_of(svga)) / 2, row_size = pixel_size * pixels_in(svga->video_length);
    uint8_t row[4 * MOST_PIXELS_ACROSS];

    for (size_t y = 0; y < lines_in(svga->video_length); y++) {
        if (!memory_read(board->memory, svga->frame_buffer + y * row_size, row, row_size))
            memset(row, 0, row_size);
        for (const uint8_t *pixel = row; pixel < row + row_size; pixel += pixel_size) {
            const uint32_t colour = colour_at(svga, pixel);

            *rgb++ = (uint8_t)(colour >> 16);
            *rgb++ = (uint8_t)(colour >> 8);
            *rgb++ = (uint8_t)colour;
        }
    }
}
