/* A timer switches between tasks that are deep in their windows, each with its own floats and rounding. The FPU's state
 * moves at every switch, and then only when a task takes the trap for it. */
#include "check.h"

enum { TASKS = 4, SWITCHES = 400, DEPTH = 12 };

typedef struct {
    uint32_t psr, fp, i7; /* of switch_stacks */
    uint32_t fsr;
    double floats[16];
    volatile uint32_t wanted, rounds, errors;
    uint64_t stack[2048];
} Task;

static Task tasks[TASKS];
static Task *volatile current = tasks, *owner = tasks; /* of the FPU */
static volatile unsigned switches, float_traps;
static volatile bool is_lazy;

/* The other task goes on in the window that it had, with the next one invalid. */
void switch_stacks(Task *from, Task *to);
__asm__(".text; switch_stacks: save %sp, -96, %sp\n"
        "   call flush_windows; nop\n"
        "   rd %psr, %l0; st %l0, [%i0]; st %fp, [%i0 + 4]; st %i7, [%i0 + 8]\n"
        "   wr %l0, 0x20, %psr; ld [%i1], %g1; ld [%i1 + 4], %g2; ld [%i1 + 8], %g3\n"
        "   wr %g1, 0x20, %psr; wr %g0, %wim; " WAIT "\n"
        "   restore; rd %psr, %g4; save; mov 1, %l0; sll %l0, %g4, %l0; wr %l0, %wim\n"
        "   mov %g2, %fp; mov %g3, %i7; sub %fp, 96, %sp\n"
        "   wr %g1, %psr; " WAIT "ret; restore");

#define EACH_DOUBLE(code) ".irp n, 0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30\n" code "\n.endr\n"

static void take_fpu(void)
{
    change_psr(PSR_EF, PSR_EF);
    __asm__ volatile("st %%fsr, [%0];" EACH_DOUBLE("std %%f\\n, [%1 + 4 * \\n]")
                         EACH_DOUBLE("ldd [%3 + 4 * \\n], %%f\\n") "ld [%2], %%fsr; " WAIT
                     :
                     : "r"(&owner->fsr), "r"(owner->floats), "r"(&current->fsr), "r"(current->floats)
                     : "memory");
    owner = current;
}

static void on_fp_disabled(unsigned type, TrapFrame *frame)
{
    (void)type;
    set_interrupt_level(15);
    take_fpu();
    frame->psr |= PSR_EF;
    float_traps++;
}

static void on_tick(unsigned type, TrapFrame *frame)
{
    Task *from = current;

    (void)type;
    current = &tasks[++switches % TASKS];
    if (!is_lazy)
        take_fpu();
    gptimer->timers[0].reload = (window_count() > 8 ? 100 : 40) + switches * 7 % 211;
    gptimer->timers[0].control = TIMER_ENABLE | TIMER_LOAD | TIMER_IRQ;
    switch_stacks(from, current);
    frame->psr = owner == current ? frame->psr | PSR_EF : frame->psr & ~PSR_EF;
}

/* Keeps values in the windows, in Y, in both kinds of condition code and in many floats. */
__attribute__((noinline)) static uint32_t work(uint32_t seed, int depth)
{
    const uint32_t a = seed * 2654435761U, b = (uint64_t)a * seed >> 32, c = a / (seed | 1);
    double sums[8];

    if (depth)
        return (work(a + 1, depth - 1) ^ a) * b + c;
    for (int i = 0; i < 8; i++)
        sums[i] = (int)(a >> (i + 1));
    for (int turn = 1; turn < 40; turn++) {
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            sums[i] = sums[i] > sums[(i + 1) % 8] ? sums[i] / 3 + turn : sums[i] * 1.7;
    }

    union {
        double sum;
        uint32_t words[2];
    } total = {sums[0] / sums[1] + sums[2] / sums[3] + sums[4] / sums[5] + sums[6] / sums[7]};

    return total.words[0] ^ total.words[1];
}

static uint32_t job(const Task *task)
{
    uint32_t result = 0;

    for (int depth = 0; depth < DEPTH; depth++)
        result = result * 33 + work(12345 + (task - tasks), depth);
    return result;
}

static void do_round(Task *task)
{
    task->errors += job(task) != task->wanted;
    task->rounds++;
}

/* Every other one runs in user mode. */
static void run_task(void)
{
    Task *task = current;

    change_psr(PSR_EF | PSR_PIL | PSR_S, (owner == task ? PSR_EF : 0) | ((task - tasks) % 2 ? 0 : PSR_S));
    for (;;)
        do_round(task);
}

static void run_for_a_while(void)
{
    const unsigned end = switches + SWITCHES;
    bool all_have_run = false;

    for (Task *task = tasks; task < tasks + TASKS; task++)
        task->rounds = 0;
    while (switches < end || !all_have_run) {
        do_round(tasks);
        all_have_run = tasks[1].rounds > 1 && tasks[2].rounds > 1 && tasks[3].rounds > 1;
    }
    for (Task *task = tasks; task < tasks + TASKS; task++)
        check("a task's wrong results", task->errors, 0);
}

int main(void)
{
    for (unsigned i = TASKS; i--;) {
        Task *task = &tasks[i];

        task->psr = PSR_S | PSR_ET | PSR_PIL | 3 * i % window_count();
        task->fp = (uint32_t)(task->stack + COUNT(task->stack)) - 96;
        task->i7 = (uint32_t)run_task - 8;
        task->fsr = i << 30;
        __asm__ volatile("ld %0, %%fsr; " WAIT : : "m"(task->fsr) : "memory");
        task->wanted = job(task);
    }
    trap_handlers[TRAP_FP_DISABLED] = on_fp_disabled;
    start_timer(0, 100, on_tick);
    run_for_a_while();
    check("traps for the FPU, when it moves at every switch", float_traps, 0);
    is_lazy = true;
    run_for_a_while();
    set_interrupt_level(15);
    check_range("traps for the FPU, when it moves on demand", float_traps, SWITCHES / 8, switches);
    if (!is_qemu())
        print("%u traps in %u switches\n", float_traps, switches); /* for the engines to agree on */
    return finish();
}
