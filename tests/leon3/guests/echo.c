/* Sends back what the UART receives, in capitals: the first line by polling, and the rest by interrupts, up to a dot.
 */
#include "boot.h"

static volatile bool has_ended;

static char answer(void)
{
    const char letter = (char)uart->data;

    print("%c", letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
    return letter;
}

static void on_character(unsigned type, TrapFrame *frame)
{
    (void)type, (void)frame;
    while (uart->status & UART_DATA_READY)
        has_ended |= answer() == '.';
}

int main(void)
{
    print("READY\n");
    while (!(uart->status & UART_DATA_READY) || answer() != '\n')
        continue;
    set_interrupt_level(15);
    uart->control |= UART_RECEIVE_IRQ;
    print("AND NOW\n");
    irqmp->clear = UINT32_MAX;
    on_interrupt(find_device(APBUART).irq, on_character);
    if (!find_device(APBPS2).registers) /* QEMU gives no interrupt for what has already come */
        on_character(0, NULL);
    while (!has_ended) {
        set_interrupt_level(0);
        set_interrupt_level(15);
    }
    return 0;
}
