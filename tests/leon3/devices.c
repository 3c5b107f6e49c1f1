/* Each device's registers. */
#include "check.h"

enum { UART_IRQ = 3, PS2_IRQ = 5, TIMER_0_IRQ = 6, TIMER_1_IRQ = 7 };

static uint32_t after_write(volatile uint32_t *place, uint32_t value)
{
    const uint32_t old = *place;

    *place = value;
    value = *place;
    *place = old;
    return value;
}

/* Nothing is unmasked, so an interrupt stays pending until this. */
static bool take_pending(unsigned irq)
{
    const bool is_pending = irqmp->pending >> irq & 1;

    irqmp->clear = 1U << irq;
    return is_pending;
}

static void test_irqmp(void)
{
    check("the level register", after_write(&irqmp->level, 0xffff) & 0xfffe, 0xfffe);
    check("the mask register", after_write(&irqmp->mask[0], 0xffff), 0xfffe);
    irqmp->processor_force[0] = 1 << 3;
    irqmp->processor_force[0] = 1 << 9;
    check("forcing adds up", irqmp->processor_force[0], 1 << 3 | 1 << 9);
    check("the first processor's has a second address", irqmp->force, 1 << 3 | 1 << 9);
    check("what is forced is not pending", irqmp->pending, 0);
    irqmp->force = 0;
    check("a write there replaces it", irqmp->processor_force[0], 0);
    check("the clear register", irqmp->clear, 0);
    if (is_qemu())
        return;
    irqmp->pending = 1 << 4 | 1 << 11;
    irqmp->clear = 1 << 4;
    check("pending is written and cleared", irqmp->pending, 1 << 11);
    irqmp->clear = UINT32_MAX;
}

static void start(Timer *timer, uint32_t reload, uint32_t control)
{
    timer->reload = reload;
    timer->control = TIMER_LOAD | control;
}

static void test_timer_flags(void)
{
    Timer *timer = &gptimer->timers[1];

    start(timer, 1234, 0);
    spin(100);
    if (!is_qemu()) {
        check("the load bit reads as 0", timer->control, 0);
        check("a timer that is off keeps what it loaded", timer->counter, 1234);
    }
    start(timer, 100, TIMER_ENABLE | TIMER_IRQ);
    while (!(timer->control & TIMER_PENDING))
        continue;
    check("an underflow interrupts", take_pending(TIMER_1_IRQ), true);
    check("but not for the other timer", take_pending(TIMER_0_IRQ), false);
    if (is_qemu())
        return;
    check("without restart it stops", timer->control, TIMER_IRQ | TIMER_PENDING);
    check("at -1", timer->counter, UINT32_MAX);
    timer->control = TIMER_PENDING;
    check("a 1 clears the pending bit", timer->control, 0);
    start(timer, 3, TIMER_ENABLE | TIMER_RESTART);
    spin(1000);
    check("with no interrupt, nothing is pending", timer->control, TIMER_ENABLE | TIMER_RESTART);
    check("in the controller either", take_pending(TIMER_1_IRQ), false);
    timer->control = 0;
}

/* An instruction takes a cycle, so 40 make a tick of the scaler. */
static void test_time(void)
{
    Timer *first = &gptimer->timers[0], *second = &gptimer->timers[1];

    check("the scaler has 16 bits", after_write(&gptimer->scaler_reload, UINT32_MAX), 0xffff);
    start(first, 10000, TIMER_ENABLE);
    spin(40000);
    check_range("3,000 ticks", first->counter, 6999, 7000);
    check_range("the scaler's value", gptimer->scaler, 0, 39);
    first->control = 0;

    const uint32_t held = first->counter;

    spin(1000);
    check("a timer that is off stands still", first->counter, held);
    first->counter = 500;
    first->control = TIMER_ENABLE;
    spin(4000);
    check_range("it goes on from a written value", first->counter, 199, 200);

    start(second, 1000, TIMER_ENABLE | TIMER_CHAIN);
    start(first, 9, TIMER_ENABLE | TIMER_RESTART);
    spin(40000 + 60);
    check("a chained timer counts underflows, which are reload + 1 ticks apart", second->counter, 700);
    start(second, 4, TIMER_ENABLE | TIMER_CHAIN | TIMER_IRQ);
    spin(1000);
    check("a chained timer interrupts", take_pending(TIMER_1_IRQ), true);
    first->control = second->control = 0;
}

/* At any rate of the UART's own, a character takes less than this. */
static void wait_for_line(void)
{
    spin(50000);
}

static void test_uart(void)
{
    const uint32_t on = UART_RECEIVE | UART_TRANSMIT;

    check("the UART is idle", uart->status & 0x7f, UART_HOLDER_EMPTY | UART_SHIFTER_EMPTY);
    check("its control register", uart->control & 0xff, on);
    uart->control = on | UART_TRANSMIT_IRQ;
    print("\n");
    wait_for_line();
    uart->control = on;
    check("a character that has gone interrupts", take_pending(UART_IRQ), true);
    if (is_qemu())
        return;
    uart->data = '\n';
    uart->control = on | UART_TRANSMIT_IRQ;
    wait_for_line();
    uart->control = on;
    check("also if the interrupt is enabled just after it", take_pending(UART_IRQ), true);
    uart->data = '\n';
    wait_for_line();
    uart->control = on | UART_TRANSMIT_IRQ;
    uart->control = on;
    check("but not if it has gone by then", take_pending(UART_IRQ), false);
    check("its scaler", after_write(&uart->scaler, 129), 129);

    uart->control = on | UART_LOOP_BACK | UART_RECEIVE_IRQ;
    uart->data = 0x1c3;
    wait_for_line();

    const uint32_t full = uart->status, byte = uart->data, empty = uart->status;

    uart->control = on;
    check("a character loops back", byte, 0xc3);
    check("it is ready until it is read", (full & 1) << 1 | (empty & 1), 2);
    check("a character that has come interrupts", take_pending(UART_IRQ), true);
}

static void test_keyboard(void)
{
    enum { RESET = 0xff, ACKNOWLEDGE = 0xfa, PASSED = 0xaa };
    Apbps2 *ps2 = find_device(APBPS2).registers;

    check("the APBPS2 is idle", ps2->status, 0);
    check("its control register", after_write(&ps2->control, UINT32_MAX), 15);
    check("its timer", after_write(&ps2->reload, 4000), 4000);
    ps2->control = PS2_RECEIVE | PS2_TRANSMIT | PS2_RECEIVE_IRQ;
    ps2->data = RESET;
    wait_for_line();
    check("the keyboard answers a reset with two bytes", ps2->status, 2 << 27 | PS2_DATA_READY);
    check("which interrupt", take_pending(PS2_IRQ), true);
    check("the first", ps2->data, ACKNOWLEDGE);
    check("the second", ps2->data, PASSED);
    check("and no more", ps2->status, 0);
}

static void test_video(void)
{
    enum { REFRESH = 8 };
    Svgactrl *video = find_device(SVGACTRL).registers;

    check("the SVGACTRL is off", video->status & SVGA_ENABLE, 0);
    check("its status register", after_write(&video->status, 0x3f4) & ~REFRESH, 0x3f0);
    check("its first clock, in picoseconds", after_write(&video->clocks[0], 0), 40000);
    for (volatile uint32_t *length = &video->video_length; length <= &video->line_length; length++) {
        *length = 0x01df027f;
        check("a length", *length, 0x01df027f);
    }
    video->frame_buffer = (void *)0x40100000;
    check("the frame buffer's address", (uint32_t)video->frame_buffer, 0x40100000);
    video->status = SVGA_ENABLE | SVGA_8_BITS;
    video->status = SVGA_ENABLE | SVGA_RESET;
    check("a reset clears them", (video->status & 3) | video->video_length | (uint32_t)video->frame_buffer, 0);
}

int main(void)
{
    test_irqmp();
    test_timer_flags();
    test_uart();
    if (!is_qemu()) {
        test_time();
        test_keyboard();
        test_video();
    }
    return finish();
}
