/* A turning planet, on the frame buffer. Its keys come from the PS/2 keyboard or from the UART. */
#include "boot.h"
#include "scene.h"

enum { FRAMES_A_SECOND = 20 };

static Apbps2 *keyboard;
static volatile char keys[16];
static volatile unsigned keys_in, keys_out, ticks;

static void on_scan_code(unsigned type, TrapFrame *frame)
{
    enum { RELEASE = 0xf0 };
    /* The arrows and Escape do as the letters do. */
    static const char letters[256] = {
        [0x1c] = 'a', [0x23] = 'd', [0x1d] = 'w', [0x1b] = 's', [0x15] = 'q', [0x29] = ' ',
        [0x6b] = 'a', [0x74] = 'd', [0x75] = 'w', [0x72] = 's', [0x76] = 'q'};
    static uint8_t last;

    (void)type, (void)frame;
    while (keyboard->status & PS2_DATA_READY) {
        const uint8_t code = keyboard->data;

        if (last != RELEASE && letters[code] && keys_in - keys_out < sizeof keys)
            keys[keys_in++ % sizeof keys] = letters[code];
        last = code;
    }
}

static char next_key(void)
{
    if (keys_out != keys_in)
        return keys[keys_out++ % sizeof keys];
    return uart->status & UART_DATA_READY ? (char)uart->data : 0;
}

static void on_tick(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    ticks++;
}

static bool start_devices(void)
{
    Svgactrl *video = find_device(SVGACTRL).registers;
    const Device ps2 = find_device(APBPS2);

    if (!video || !ps2.registers)
        return false;
    /* VGA's timing, at 60 Hz */
    video->video_length = (HEIGHT - 1) << 16 | (WIDTH - 1);
    video->front_porch = 10 << 16 | 16;
    video->sync_length = 2 << 16 | 96;
    video->line_length = (525 - 1) << 16 | (800 - 1);
    video->frame_buffer = screen;
    video->status = SVGA_32_BITS | SVGA_ENABLE;

    keyboard = ps2.registers;
    on_interrupt(ps2.irq, on_scan_code);
    keyboard->control = PS2_RECEIVE | PS2_RECEIVE_IRQ;
    start_timer(0, 1000000 / FRAMES_A_SECOND, on_tick);
    return true;
}

int main(void)
{
    int speed = 1;

    if (!start_devices()) {
        print("This board has no frame buffer, or no keyboard.\n");
        return 0;
    }
    print("A and D spin the planet, W and S move the sun, Space makes a new world, and Q quits.\n");
    set_scene();
    for (uint32_t turn = 0, frames = 0;; turn += speed, frames++) {
        const unsigned started = ticks;

        draw_globe(turn, turn + frames / 2);
        switch (next_key()) {
        case 'a': speed--; break;
        case 'd': speed++; break;
        case 'w': move_sun(1); break;
        case 's': move_sun(-1); break;
        case ' ': make_world(); break;
        case 'q': return 0;
        default: break;
        }
        while (ticks == started)
            power_down();
    }
}
