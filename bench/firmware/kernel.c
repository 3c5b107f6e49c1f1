/* What a kernel does around its work: critical sections, system calls and reads of the clock. */
#include "firmware.h"

static volatile uint32_t queue[64];

static void system_call(unsigned type, TrapFrame *frame)
{
    frame->outs[0] = frame->outs[0] * 33 + type;
    skip_instruction(frame);
}

static uint32_t work(void)
{
    uint32_t sum = 1;
    trap_handlers[TRAP_SOFTWARE + 16] = system_call;
    for (uint32_t round = 0; round < 1000000; round++) {
        for (uint32_t i = 0; i < 8; i++) {
            set_interrupt_level(15);
            sum += queue[sum % 64] += i;
            set_interrupt_level(0);
        }
        queue[63] += gptimer->timers[0].counter >> 31;
        queue[63] = 0;

        register uint32_t argument __asm__("o0") = sum;
        __asm__ volatile("ta 16" : "+r"(argument) : : "memory");
        sum = argument;
    }
    return sum;
}
