/* A timer interrupts a loop at every place, delay slots included, and never at an annulled instruction. */
#include "check.h"

enum { INTERRUPTS = 1500, TURNS = 1000, LENGTH = 20 };

/* Adds 1 + 2 + 4 + 8 + 16 for each turn. */
uint32_t tangle(uint32_t turns);
__asm__(".text; tangle: clr %o1; mov %o7, %o3; ba,a loop\n"
        "loop: cmp %g0, 0\n"      /* 0 */
        "   be 1f\n"              /* 1: taken */
        "    add %o1, 1, %o1\n"   /* 2 */
        "   unimp\n"              /* 3 */
        "1: bne,a 2f\n"           /* 4: not taken */
        "    add %o1, 100, %o1\n" /* 5: annulled */
        "   be,a 2f\n"            /* 6: taken */
        "    add %o1, 2, %o1\n"   /* 7 */
        "   unimp\n"              /* 8 */
        "2: ba,a 3f\n"            /* 9 */
        "    add %o1, 100, %o1\n" /* 10: annulled */
        "4: retl\n"               /* 11 */
        "    add %o1, 4, %o1\n"   /* 12 */
        "3: call 4b\n"            /* 13 */
        "    add %o1, 8, %o1\n"   /* 14 */
        "   bne loop\n"           /* 15: not taken */
        "    deccc %o0\n"         /* 16 */
        "   bnz loop\n"           /* 17 */
        "    add %o1, 16, %o1\n"  /* 18 */
        "   jmp %o3 + 8; mov %o1, %o0");
extern const uint32_t loop[];

/* For each instruction that runs, a bit for each that can come next. */
static const uint32_t successors[LENGTH] = {
    [0] = 1 << 1,   [1] = 1 << 2,   [2] = 1 << 4,   [4] = 1 << 5,   [6] = 1 << 7,
    [7] = 1 << 9,   [9] = 1 << 10,  [11] = 1 << 12, [12] = 1 << 15, [13] = 1 << 14,
    [14] = 1 << 11, [15] = 1 << 16, [16] = 1 << 17, [17] = 1 << 18, [18] = 1 << 0 | 1 << 19,
};

static uint32_t seen[LENGTH], places;
static volatile unsigned interrupts;

static void arm(void)
{
    gptimer->timers[0].reload = interrupts % 8 ? 40 + interrupts * 37 % 101 : 4000 + interrupts;
    gptimer->timers[0].control = TIMER_ENABLE | TIMER_LOAD | TIMER_IRQ;
}

static void note(unsigned type, TrapFrame *frame)
{
    const uint32_t at = (frame->pc - (uint32_t)loop) / 4, next = (frame->npc - (uint32_t)loop) / 4;

    (void)type;
    if (at < LENGTH - 1)
        seen[at] |= next < LENGTH ? 1U << next : 1U << 31;
    places = places * 31 + at;
    if (++interrupts < INTERRUPTS)
        arm();
}

static void test_every_place(void)
{
    gptimer->scaler_reload = 6;
    on_interrupt(6, note);
    arm();
    while (interrupts < INTERRUPTS)
        check("the loop's sum", tangle(TURNS), 31 * TURNS);
    seen[18] |= 1 << 19;             /* It comes only once in TURNS. */
    for (int i = 0; i < LENGTH; i++) /* QEMU takes interrupts only between its blocks. */
        check("the next pc", seen[i] | (is_qemu() ? successors[i] : 0), successors[i]);
    if (!is_qemu())
        print("places 0x%x\n", places); /* for the engines to agree on */
}

static TrapFrame forced;

static void keep_frame(unsigned type, TrapFrame *frame)
{
    (void)type;
    forced = *frame;
}

static void force_and_repair(unsigned type, TrapFrame *frame)
{
    (void)type;
    set_interrupt_level(15);
    irqmp->processor_force[0] = 1 << 4;
    frame->globals[1] = 3;
}

/* The return from a trap in a delay slot finds an interrupt waiting. */
static void test_return_into_slot(void)
{
    uint32_t slot, result;

    on_interrupt(4, keep_frame);
    trap_handlers[TRAP_DIVISION_BY_ZERO] = force_and_repair;
    __asm__ volatile("wr %%g0, %%y; clr %%g1; set 1f, %0; ba 2f\n"
                     "1: udiv %2, %%g1, %1; clr %1; clr %1; 2:"
                     : "=&r"(slot), "=r"(result)
                     : "r"(21)
                     : "g1", "memory");
    check("the slot has run", result, 7);
    check("the interrupt's pc", forced.pc, slot);
    check("its next pc", forced.npc, slot + 12);
}

int main(void)
{
    test_every_place();
    test_return_into_slot();
    return finish();
}
