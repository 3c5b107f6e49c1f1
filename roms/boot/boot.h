/* What the boot ROM gives a program. `main` starts in supervisor mode, with traps and the FPU on, and with every
 * interrupt masked in the IRQMP. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "grlib.h"
#include "psr.h"

int main(void);
/* Stops the processor. Any status but 0 is error mode. */
_Noreturn void exit(int status);

/* To the UART. It knows %c, %s, %d, %u and %x, and a width for the numbers, as in %4u or %08x. */
__attribute__((format(printf, 1, 2))) void print(const char *format, ...);

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);

/* Devices */

typedef struct {
    volatile void *registers; /* NULL if there is no such device */
    unsigned irq;
} Device;

Device find_device(unsigned id);

extern Apbuart *uart;
extern Irqmp *irqmp;
extern Gptimer *gptimer; /* its scaler ticks once a microsecond */

/* Traps */

enum {
    TRAP_INSTRUCTION_ACCESS = 0x01,
    TRAP_ILLEGAL_INSTRUCTION = 0x02,
    TRAP_PRIVILEGED_INSTRUCTION = 0x03,
    TRAP_FP_DISABLED = 0x04,
    TRAP_WINDOW_OVERFLOW = 0x05,
    TRAP_WINDOW_UNDERFLOW = 0x06,
    TRAP_NOT_ALIGNED = 0x07,
    TRAP_FP_EXCEPTION = 0x08,
    TRAP_DATA_ACCESS = 0x09,
    TRAP_TAG_OVERFLOW = 0x0a,
    TRAP_INTERRUPT = 0x10, /* plus its level */
    TRAP_CP_DISABLED = 0x24,
    TRAP_DIVISION_BY_ZERO = 0x2a,
    TRAP_DATA_STORE = 0x2b,
    TRAP_SOFTWARE = 0x80, /* plus the number of `ta` */
};

/* The state that the trap returns to. The PSR is the one just after the trap. */
typedef struct {
    uint32_t psr, pc, npc, y, globals[8], outs[8];
} TrapFrame;

/* It runs on the stack of the code that trapped, and a higher interrupt may come in. The FPU's state is not saved. */
typedef void TrapHandler(unsigned type, TrapFrame *frame);

/* A trap that has none ends the program. `ta 3` starts with one that flushes the windows, as GCC expects. */
extern TrapHandler *volatile trap_handlers[256];

/* Sets an interrupt's handler, and unmasks it. */
void on_interrupt(unsigned irq, TrapHandler *handler);
/* Has a timer call the handler at this interval. */
void start_timer(unsigned index, uint32_t microseconds, TrapHandler *handler);

/* Without this, a handler returns to the instruction that trapped. */
static inline void skip_instruction(TrapFrame *frame)
{
    frame->pc = frame->npc;
    frame->npc += 4;
}

/* The processor */

static inline uint32_t read_psr(void)
{
    uint32_t psr;

    __asm__ volatile("rd %%psr, %0" : "=r"(psr));
    return psr;
}

static inline void change_psr(uint32_t field, uint32_t value)
{
    __asm__ volatile("rd %%psr, %%g1; andn %%g1, %0, %%g1; wr %%g1, %1, %%psr; nop; nop; nop"
                     :
                     : "r"(field), "r"(value)
                     : "g1", "memory");
}

/* Holds back the interrupts up to this level, but never 15. */
static inline void set_interrupt_level(unsigned level)
{
    change_psr(PSR_PIL, level << 8);
}

static inline unsigned window_count(void)
{
    uint32_t configuration;

    __asm__("rd %%asr17, %0" : "=r"(configuration));
    return (configuration & 31) + 1;
}

/* Sleeps until an interrupt. */
static inline void power_down(void)
{
    __asm__ volatile("wr %%g0, %%asr19" ::: "memory");
}

/* Stores every window to its stack frame. */
void flush_windows(void);
