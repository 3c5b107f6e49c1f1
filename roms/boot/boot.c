/* The boot ROM's C: it finds the devices, calls main, and hands traps to their handlers. */
#include "boot.h"

enum { CLOCK_MHZ = 40, AHB_SLAVES = 64, APB_SLAVES = 16 };

typedef struct {
    uint32_t id, user[3], banks[4];
} AhbRecord;

typedef struct {
    uint32_t id, bank;
} ApbRecord;

Apbuart *uart;
Irqmp *irqmp;
Gptimer *gptimer;

static bool is_device(uint32_t word, unsigned id)
{
    return word >> 12 == (VENDOR_GAISLER << 12 | id);
}

static Device find_behind(uint32_t bridge, unsigned id)
{
    const volatile ApbRecord *records = (ApbRecord *)(bridge + 0xff000);

    for (int i = 0; i < APB_SLAVES; i++)
        if (is_device(records[i].id, id))
            return (Device){(void *)(bridge + (records[i].bank >> 20 << 8)), records[i].id & 31};
    return (Device){0};
}

Device find_device(unsigned id)
{
    const volatile AhbRecord *slaves = (AhbRecord *)0xfffff800;
    Device device = {0};

    for (int i = 0; i < AHB_SLAVES && !device.registers; i++)
        if (is_device(slaves[i].id, APBCTRL))
            device = find_behind(slaves[i].banks[0] & 0xfff00000, id);
    return device;
}

static void flush_for_gcc(unsigned type, TrapFrame *frame)
{
    (void)type;
    flush_windows();
    skip_instruction(frame);
}

TrapHandler *volatile trap_handlers[256] = {[TRAP_SOFTWARE + 3] = flush_for_gcc};

void dispatch_trap(unsigned type, TrapFrame *frame)
{
    TrapHandler *handler = trap_handlers[type];

    if (!handler) {
        print("boot: no handler for trap 0x%02x at 0x%08x\n", type, frame->pc);
        exit(1);
    }
    handler(type, frame);
}

void on_interrupt(unsigned irq, TrapHandler *handler)
{
    trap_handlers[TRAP_INTERRUPT + irq] = handler;
    irqmp->mask[0] |= 1U << irq;
}

void start_timer(unsigned index, uint32_t microseconds, TrapHandler *handler)
{
    on_interrupt((gptimer->configuration >> 3 & 31) + index, handler);
    gptimer->timers[index].reload = microseconds - 1;
    gptimer->timers[index].control = TIMER_ENABLE | TIMER_RESTART | TIMER_LOAD | TIMER_IRQ;
}

void boot(void)
{
    uart = find_device(APBUART).registers;
    irqmp = find_device(IRQMP).registers;
    gptimer = find_device(GPTIMER).registers;
    uart->control = UART_RECEIVE | UART_TRANSMIT;
    irqmp->mask[0] = 0;
    gptimer->scaler_reload = CLOCK_MHZ - 1;
    exit(main());
}
