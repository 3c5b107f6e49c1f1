/* Draws on a small screen, as the first character from the UART says:
 *   1, 2, 4   a pattern with that many bytes a pixel
 *   s         blue, and then green after two seconds of sleep
 *   k         the colour of each key that is pressed, whose codes it prints */
#include "boot.h"

enum { WIDTH = 32, HEIGHT = 24 };

static union {
    uint8_t bytes[HEIGHT][WIDTH];
    uint16_t halves[HEIGHT][WIDTH];
    uint32_t words[HEIGHT][WIDTH];
} volatile screen __attribute__((aligned(1024)));

static Svgactrl *video;

static void draw_pattern(char size)
{
    for (uint32_t i = 0; i < 256; i++)
        video->palette = i << 24 | i << 16 | (255 - i) << 8 | 51;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            if (size == '1')
                screen.bytes[y][x] = 7 * x + y;
            else if (size == '2')
                screen.halves[y][x] = (x & 1) * 0xf800 | (y & 1) * 0x7e0 | (x > y) * 0x1f;
            else
                screen.words[y][x] = 0x55000000 | 8 * x << 16 | 10 * y << 8 | (x + y);
        }
    }
    video->status = SVGA_ENABLE | (size == '1' ? SVGA_8_BITS : size == '2' ? SVGA_16_BITS : SVGA_32_BITS);
}

__attribute__((noinline)) void filled(void)
{
    __asm__ volatile("");
}

static void fill(uint32_t colour)
{
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            screen.words[y][x] = colour;
    video->status = SVGA_ENABLE | SVGA_32_BITS;
    filled();
}

static void wake(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
}

static void sleep_between_colours(void)
{
    fill(0x0000ff);
    start_timer(0, 2000000, wake);
    power_down();
    fill(0x00ff00);
}

static Apbps2 *keyboard;

static void on_key(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    while (keyboard->status & PS2_DATA_READY) {
        const uint32_t code = keyboard->data;

        print("%02x\n", code);
        fill(code << 16);
    }
}

static void show_keys(void)
{
    const Device ps2 = find_device(APBPS2);

    fill(0x0000ff);
    keyboard = ps2.registers;
    on_interrupt(ps2.irq, on_key);
    keyboard->control = PS2_RECEIVE | PS2_RECEIVE_IRQ;
    for (;;)
        power_down();
}

volatile char job; /* The debugger may set it instead. */

int main(void)
{
    video = find_device(SVGACTRL).registers;
    video->video_length = (HEIGHT - 1) << 16 | (WIDTH - 1);
    video->frame_buffer = &screen;
    while (!job)
        job = uart->status & UART_DATA_READY ? (char)uart->data : 0;
    if (job == 'k')
        show_keys();
    else if (job == 's')
        sleep_between_colours();
    else
        draw_pattern(job);
    return 0;
}
