/* A power-on self-test of the processor, the memory and the devices. It prints the same under QEMU. */
#include "boot.h"

static volatile unsigned last_trap, ticks;

static void note_and_skip(unsigned type, TrapFrame *frame)
{
    last_trap = type;
    skip_instruction(frame);
}

/* Runs some instructions, and says whether they took this trap. */
#define TRAPS(type, code)                                \
    ({                                                   \
        trap_handlers[type] = note_and_skip;             \
        __asm__ volatile(code ::: "g1", "cc", "memory"); \
        trap_handlers[type] = NULL;                      \
        last_trap == (type);                             \
    })

static bool test_traps(void)
{
    return TRAPS(TRAP_ILLEGAL_INSTRUCTION, "unimp") && TRAPS(TRAP_NOT_ALIGNED, "ld [%%sp + 2], %%g1") &&
           TRAPS(TRAP_TAG_OVERFLOW, "taddcctv %%g0, 1, %%g1") && TRAPS(TRAP_DIVISION_BY_ZERO, "udiv %%g1, 0, %%g1") &&
           TRAPS(TRAP_SOFTWARE + 42, "ta 42");
}

/* It recurses 500 deep, so nearly every call overflows the windows. */
__attribute__((noinline, optimize("O1"))) static unsigned ackermann(unsigned m, unsigned n)
{
    return m ? ackermann(m - 1, n ? ackermann(m, n - 1) : 1) : n + 1;
}

static bool test_windows(void)
{
    return ackermann(3, 6) == 509;
}

static bool test_integers(void)
{
    volatile uint32_t large = 0xfffffffb, word = 1;
    volatile int32_t negative = -1000;

    return (uint64_t)large * large == 0xfffffff600000019 && large / 10 == 429496729 && negative / 7 == -142 &&
           !__sync_bool_compare_and_swap(&word, 2, 3) && __sync_bool_compare_and_swap(&word, 1, 4) && word == 4;
}

static bool test_floats(void)
{
    volatile double two = 2, tenth = 0.1;

    return __builtin_sqrt(two) == 0x1.6a09e667f3bcdp0 && tenth + 0.2 == 0x1.3333333333334p-2 &&
           (float)tenth == 0x1.99999ap-4F && (int)(-7 / two) == -3;
}

static bool test_memory(void)
{
    enum { WORDS = 1 << 14 };
    static volatile uint32_t words[WORDS];

    for (int i = 0; i < WORDS; i++)
        words[i] = ~(uint32_t)&words[i];
    for (int i = 0; i < WORDS; i++)
        if (words[i] != ~(uint32_t)&words[i])
            return false;
    words[0] = 0x01020304;
    return *(volatile uint8_t *)words == 1;
}

static void note(unsigned type, TrapFrame *frame)
{
    (void)frame;
    last_trap = type;
    ticks++;
}

static bool test_interrupts(void)
{
    bool is_good = true;

    for (unsigned irq = 1; irq <= 14; irq++) {
        set_interrupt_level(irq);
        on_interrupt(irq, note);
        irqmp->processor_force[0] = 1U << irq;
        is_good &= last_trap != TRAP_INTERRUPT + irq;
        set_interrupt_level(irq - 1);
        is_good &= last_trap == TRAP_INTERRUPT + irq;
    }
    irqmp->mask[0] = 0;
    set_interrupt_level(0);
    return is_good;
}

static bool test_timer(void)
{
    ticks = 0;
    start_timer(1, 1000, note);
    while (ticks < 10)
        power_down();
    gptimer->timers[1].control = 0;
    return last_trap == TRAP_INTERRUPT + find_device(GPTIMER).irq + 1;
}

static void list(const char *name, unsigned id)
{
    Device device = find_device(id);

    print("%s at 0x%08x, IRQ %u\n", name, (uint32_t)device.registers, device.irq);
}

int main(void)
{
    static const struct {
        const char *name;
        bool (*run)(void);
    } tests[] = {
        {"integer unit", test_integers},      {"FPU", test_floats},  {"memory", test_memory},
        {"register windows", test_windows},   {"traps", test_traps}, {"interrupts", test_interrupts},
        {"timer and power-down", test_timer},
    };
    int failures = 0;

    print("LEON3 with %u windows\n", window_count());
    list("APBUART", APBUART);
    list("IRQMP  ", IRQMP);
    list("GPTIMER", GPTIMER);
    for (size_t i = 0; i < sizeof tests / sizeof *tests; i++) {
        const bool is_good = tests[i].run();

        print("%s %s\n", is_good ? "ok    " : "FAILED", tests[i].name);
        failures += !is_good;
    }
    return failures;
}
