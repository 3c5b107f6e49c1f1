/* APBPS2, with a keyboard that sends scan code set 2 and acknowledges every command. */
#include <string.h>

#include "system/leon3/devices.h"

enum { DATA = 0x0, STATUS = 0x4, CONTROL = 0x8, RELOAD = 0xc };
enum { DR = 1 << 0, ERRORS = 7 << 1, RF = 1 << 4, RCNT_SHIFT = 27 };
enum { RE = 1 << 0, TE = 1 << 1, RI = 1 << 2, TI = 1 << 3, RELOAD_BITS = 0x1ffff };
enum { CYCLES_A_BYTE = BOARD_HERTZ / 1000 };

static bool is_listening(const Apbps2 *ps2)
{
    return ps2->control & RE && ps2->count < PS2_FIFO_SIZE;
}

uint64_t apbps2_advance(Devices *devices, uint64_t now)
{
    Apbps2 *ps2 = &devices->ps2;
    Wire *wire = &devices->wires[PORT_KEYBOARD];

    if (wire->count && is_listening(ps2) && now >= wire->due) {
        ps2->fifo[ps2->count++] = wire_take(devices, PORT_KEYBOARD, now);
        wire->due = now + CYCLES_A_BYTE;
        if (ps2->control & RI)
            irqmp_raise(&devices->irqmp, IRQ_KEYBOARD);
    }
    return wire->count && is_listening(ps2) ? wire->due : NEVER;
}

uint32_t apbps2_live_lines(const Devices *devices)
{
    const bool may_receive = is_listening(&devices->ps2) && wire_may_bring(&devices->wires[PORT_KEYBOARD]);

    return may_receive && devices->ps2.control & RI ? 1U << IRQ_KEYBOARD : 0;
}

static uint32_t read_register(const Devices *devices, unsigned offset, uint64_t now)
{
    const Apbps2 *ps2 = &devices->ps2;

    (void)now;
    switch (offset) {
    case DATA: return ps2->count ? ps2->fifo[0] : 0;
    case STATUS:
        return ps2->count << RCNT_SHIFT | (ps2->count == PS2_FIFO_SIZE ? RF : 0) | ps2->errors | (ps2->count ? DR : 0);
    case CONTROL: return ps2->control;
    case RELOAD: return ps2->reload;
    default: return 0;
    }
}

static void take(Devices *devices, uint64_t now)
{
    (void)now;
    if (devices->ps2.count)
        memmove(devices->ps2.fifo, devices->ps2.fifo + 1, --devices->ps2.count);
}

static const char *answer_to(uint8_t command)
{
    enum { ECHO = 0xee, IDENTIFY = 0xf2, RESET = 0xff };

    switch (command) {
    case ECHO: return "\xee";
    case IDENTIFY: return "\xfa\xab\x83";
    case RESET: return "\xfa\xaa";
    default: return "\xfa";
    }
}

static void transmit(Devices *devices, uint8_t command, uint64_t now)
{
    const char *answer = answer_to(command);

    if (!(devices->ps2.control & TE))
        return;
    wire_put(&devices->wires[PORT_KEYBOARD], (const uint8_t *)answer, strlen(answer));
    devices->wires[PORT_KEYBOARD].due = now + CYCLES_A_BYTE;
    if (devices->ps2.control & TI)
        irqmp_raise(&devices->irqmp, IRQ_KEYBOARD);
}

static void write_register(Board *board, unsigned offset, uint32_t value, uint64_t now)
{
    switch (offset) {
    case DATA: transmit(&board->devices, (uint8_t)value, now); break;
    case STATUS: board->devices.ps2.errors = value & ERRORS; break;
    case CONTROL: board->devices.ps2.control = value & (RE | TE | RI | TI); break;
    case RELOAD: board->devices.ps2.reload = value & RELOAD_BITS; break;
    default: break;
    }
}

static const char *const names[] = {"data", "status", "control", "reload", NULL};

const ApbSlave apbps2_slave = {
    {"APBPS2", 0x80000500, IRQ_KEYBOARD, names}, 0x01060040, read_register, write_register, take};
