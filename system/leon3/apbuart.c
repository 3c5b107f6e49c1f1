/* APBUART, with holding registers and no FIFOs. A byte leaves at once, and bytes come in at the scaler's rate. */
#include "system/leon3/devices.h"

enum { DATA = 0x0, STATUS = 0x4, CONTROL = 0x8, SCALER = 0xc };
enum { DR = 1 << 0, TS = 1 << 1, THE = 1 << 2, OV = 1 << 4, ERRORS = 15 << 3 };
enum { RE = 1 << 0, TE = 1 << 1, RI = 1 << 2, TI = 1 << 3, LB = 1 << 7, SI = 1 << 14, CONTROL_BITS = 0x7fff };
enum { SCALER_BITS = 0xfff, TICKS_A_BIT = 8, BITS_A_BYTE = 10, USUAL_BAUD = 115200 };

static void receive(Devices *devices, uint8_t byte)
{
    devices->uart.errors |= devices->uart.has_received ? OV : 0;
    devices->uart.received = byte;
    devices->uart.has_received = true;
    devices->uart.is_announced = false;
    if (devices->uart.control & RI)
        irqmp_raise(&devices->irqmp, IRQ_UART);
}

static bool is_listening(const Apbuart *uart)
{
    return (uart->control & (RE | LB)) == RE && !uart->has_received;
}

/* Input from a file is there before the firmware is ready for it, so a byte asks for its interrupt until it has had
 * it. */
uint64_t apbuart_advance(Devices *devices, uint64_t now)
{
    const Apbuart *uart = &devices->uart;
    const Wire *wire = &devices->wires[PORT_UART];

    if (uart->has_received && !uart->is_announced && uart->control & RI && devices->irqmp.mask >> IRQ_UART & 1)
        irqmp_raise(&devices->irqmp, IRQ_UART);
    if (!wire->count || !is_listening(uart))
        return NEVER;
    if (now < wire->due)
        return wire->due;
    receive(devices, wire_take(devices, PORT_UART, now));
    return NEVER;
}

void apbuart_acknowledge(Apbuart *uart)
{
    uart->is_announced |= uart->control & RI;
}

uint32_t apbuart_live_lines(const Devices *devices)
{
    const bool may_receive = is_listening(&devices->uart) && wire_may_bring(&devices->wires[PORT_UART]);

    return may_receive && devices->uart.control & RI ? 1U << IRQ_UART : 0;
}

static uint32_t read_register(const Devices *devices, unsigned offset, uint64_t now)
{
    const Apbuart *uart = &devices->uart;

    (void)now;
    switch (offset) {
    case DATA: return uart->received;
    case STATUS: return TS | THE | uart->errors | (uart->has_received ? DR : 0);
    case CONTROL: return uart->control;
    case SCALER: return uart->scaler;
    default: return 0;
    }
}

static uint64_t cycles_a_bit(const Apbuart *uart)
{
    return (uart->scaler + 1ULL) * TICKS_A_BIT;
}

/* Firmware may leave the scaler to its boot loader. Its handler then gets a usual rate, which its buffer can bear. */
static uint64_t cycles_a_byte(const Apbuart *uart)
{
    return BITS_A_BYTE * (!uart->scaler && uart->control & RI ? BOARD_HERTZ / USUAL_BAUD : cycles_a_bit(uart));
}

static void take(Devices *devices, uint64_t now)
{
    if (devices->uart.has_received)
        devices->wires[PORT_UART].due = now + cycles_a_byte(&devices->uart);
    devices->uart.has_received = false;
}

static void transmit(Board *board, uint8_t byte, uint64_t now)
{
    Devices *devices = &board->devices;
    const BoardHost *host = &board->options.host;

    if (!(devices->uart.control & TE))
        return;
    if ((devices->uart.control & (LB | RE)) == (LB | RE))
        receive(devices, byte);
    if (!(devices->uart.control & LB) && host->transmit && now - devices->idle >= board->frontier)
        host->transmit(host->context, byte);
    if (devices->uart.control & (TI | SI))
        irqmp_raise(&devices->irqmp, IRQ_UART);
    devices->uart.held_until = devices->uart.control & (TI | SI) ? 0 : now + cycles_a_bit(&devices->uart);
}

/* The hardware holds a byte until the next bit begins, so a driver may write it first and enable its interrupt then. */
static void write_control(Devices *devices, uint32_t value, uint64_t now)
{
    if (value & ~devices->uart.control & (TI | SI) && now < devices->uart.held_until)
        irqmp_raise(&devices->irqmp, IRQ_UART);
    devices->uart.control = value & CONTROL_BITS;
}

static void write_register(Board *board, unsigned offset, uint32_t value, uint64_t now)
{
    switch (offset) {
    case DATA: transmit(board, (uint8_t)value, now); break;
    case STATUS: board->devices.uart.errors = value & ERRORS; break;
    case CONTROL: write_control(&board->devices, value, now); break;
    case SCALER: board->devices.uart.scaler = value & SCALER_BITS; break;
    default: break;
    }
}

static const char *const names[] = {"data", "status", "control", "scaler", NULL};

const ApbSlave apbuart_slave = {
    {"APBUART", 0x80000100, IRQ_UART, names}, 0x0100c020, read_register, write_register, take};
