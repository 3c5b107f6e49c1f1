/* Moves the extended unit into the host's x87 and out again. Outside generated code the x87 is as the program that
 * called the library left it. Moving takes longer than any function does, so those that run in C avoid it. */
#include "jit/x86_64/emitter.h"

#ifdef __x86_64__

#include <ucontext.h>

/* What fnsave writes. */
typedef struct {
    uint32_t control, status, tags, pointers[4];
    uint8_t registers[8][EXTENDED_SIZE];
} Image;

/* Of a tag, the host loads only whether it is empty. */
static Image environment_of(const ExtendedUnit *unit)
{
    Image image = {unit->control, extended_status_word(unit), .tags = 0};

    for (unsigned i = 0; i < 8; i++)
        image.tags |= (~unit->valid >> i & 1) * 3 << 2 * i;
    return image;
}

void host_load_x87(Cpu *cpu)
{
    const ExtendedUnit *unit = extended_unit(cpu);
    Frame *frame = frame_of(cpu);
    Image image = environment_of(unit);

    for (unsigned i = 0; i < 8; i++)
        float80_write(image.registers[i], unit->registers[extended_physical(unit, i)]);
    __asm__ volatile("fnstcw %0; fnstsw %1; frstor %2"
                     : "=m"(frame->host_x87_control), "=m"(frame->host_x87_status)
                     : "m"(image));
    frame->holds_x87 = true;
}

static void copy_out(ExtendedUnit *unit, uint16_t status, const void *registers, size_t stride)
{
    extended_set_status_word(unit, status);
    for (unsigned i = 0; i < 8; i++)
        unit->registers[extended_physical(unit, i)] = float80_read((const char *)registers + i * stride);
}

static void copy_out_of_fxsave(ExtendedUnit *unit, const struct _libc_fpstate *saved)
{
    unit->valid = (uint8_t)saved->ftw;
    copy_out(unit, saved->swd, saved->_st, sizeof *saved->_st);
}

/* The host's x87 has been emptied. */
static void give_back(Frame *frame)
{
    if (frame->host_x87_status & EXTENDED_EXCEPTIONS)
        __asm__ volatile("fldenv %0" : : "m"((Image){frame->host_x87_control, frame->host_x87_status, .tags = 0xffff}));
    else
        __asm__ volatile("fldcw %0" : : "m"(frame->host_x87_control));
    frame->holds_x87 = false;
}

void host_store_x87(Cpu *cpu)
{
    Image image;

    __asm__ volatile("fnsave %0" : "=m"(image));
    extended_set_tag_word(extended_unit(cpu), (uint16_t)image.tags);
    copy_out(extended_unit(cpu), (uint16_t)image.status, image.registers, EXTENDED_SIZE);
    give_back(frame_of(cpu));
}

void host_rescue_x87(Cpu *cpu, const void *context)
{
    copy_out_of_fxsave(extended_unit(cpu), ((const ucontext_t *)context)->uc_mcontext.fpregs);
    give_back(frame_of(cpu));
}

static void show(ExtendedUnit *unit)
{
    _Alignas(16) struct _libc_fpstate saved;

    __asm__ volatile("fxsave %0" : "=m"(saved));
    copy_out_of_fxsave(unit, &saved);
}

static void adopt_words(ExtendedUnit *unit)
{
    const Image image = environment_of(unit);

    __asm__ volatile("fldenv %0" : : "m"(image));
}

static uint16_t host_status(void)
{
    uint16_t word;

    __asm__ volatile("fnstsw %0" : "=a"(word));
    return word;
}

static Extended pop(void)
{
    uint8_t bytes[EXTENDED_SIZE];

    __asm__ volatile("fstpt %0" : "=m"(bytes));
    return float80_read(bytes);
}

static void push(Extended value)
{
    uint8_t bytes[EXTENDED_SIZE];

    float80_write(bytes, value);
    __asm__ volatile("fldt %0" : : "m"(bytes));
}

/* Whether the top, and perhaps the register below it, hold numbers. This may raise exceptions. */
static bool has_numbers(bool wants_two)
{
    bool is_unordered;

    if (wants_two)
        __asm__ volatile("fucomi %%st(1), %%st" : "=@ccp"(is_unordered));
    else
        __asm__ volatile("fucomi %%st(0), %%st" : "=@ccp"(is_unordered));
    return !is_unordered;
}

static int exponent_of(Extended a)
{
    return (int)(a.sign_exponent & EXTENDED_EXPONENT) - EXTENDED_BIAS;
}

/* Processors agree on a remainder unless it is partial. */
static bool take_remainder(ExtendedInsn insn)
{
    const Extended a = pop(), b = pop();

    push(b);
    push(a);
    if (float80_classify(a) != FLOAT_NORMAL || float80_classify(b) != FLOAT_NORMAL ||
        exponent_of(a) - exponent_of(b) >= 64)
        return false;
    if (insn.op == EXTENDED_REMAINDER)
        __asm__ volatile("fprem");
    else
        __asm__ volatile("fprem1");
    return true;
}

static bool host_has_status(uint32_t status)
{
    return (host_status() & EXTENDED_STATUS_BITS) == status;
}

/* A function's result is inexact, and C1 says whether it was rounded up. Adding a trifle to the result, which rounds
 * back to itself, tells the host both. Any other change needs the unit in memory. */
static void impose_status(Cpu *cpu, uint32_t status, Extended top)
{
    enum { MODES = 0xf00, NEAREST_64_BITS = 0x300 };
    static const double trifles[] = {0x1p-1000, -0x1p-1000};
    ExtendedUnit *unit = extended_unit(cpu);

    if (host_has_status(status))
        return;
    if ((unit->control & MODES) == NEAREST_64_BITS && exponent_of(top) > -900)
        __asm__ volatile("faddl %0" : : "m"(trifles[!(status & EXTENDED_C1) != !(top.sign_exponent & EXTENDED_SIGN)]));
    if (host_has_status(status))
        return;
    host_store_x87(cpu);
    unit->status = status;
    host_load_x87(cpu);
}

/* The unit in memory is stale, and so is free to hold just the operands. */
static void apply_function(Cpu *cpu, ExtendedInsn insn, uint16_t status)
{
    ExtendedUnit *unit = extended_unit(cpu);

    unit->status = status & EXTENDED_STATUS_BITS;
    unit->top = 0;
    unit->valid = 3;
    for (unsigned i = 0; i <= insn.pops; i++)
        unit->registers[i] = pop();
    extended_execute(cpu, insn, 0);
    push(unit->registers[unit->top]);
    impose_status(cpu, unit->status, unit->registers[unit->top]);
}

static void compute(Cpu *cpu, ExtendedInsn insn)
{
    const uint16_t status = host_status();
    const bool is_remainder = insn.op == EXTENDED_REMAINDER || insn.op == EXTENDED_REMAINDER_NEAREST;
    const bool has_one_result = insn.op >= EXTENDED_SIN && insn.op != EXTENDED_SINCOS && insn.op != EXTENDED_TAN;

    if (is_remainder && has_numbers(true) && take_remainder(insn))
        return;
    if (has_one_result && has_numbers(insn.pops)) {
        apply_function(cpu, insn, status);
        return;
    }
    host_store_x87(cpu);
    extended_set_status_word(extended_unit(cpu), status);
    extended_execute(cpu, insn, 0);
    host_load_x87(cpu);
}

uint64_t host_run_x87(Cpu *cpu, uint64_t bits, uint64_t unused, uint64_t also_unused)
{
    const ExtendedInsn insn = {.bits = (uint16_t)bits};

    (void)unused, (void)also_unused;
    if (insn.op >= EXTENDED_FIRST_IN_C)
        compute(cpu, insn);
    else if (frame_of(cpu)->holds_x87)
        (insn.op == EXTENDED_SHOW ? show : adopt_words)(extended_unit(cpu));
    return 0;
}

#else

/* None is reached. */
void host_load_x87(Cpu *cpu)
{
    (void)cpu;
    __builtin_trap();
}

void host_store_x87(Cpu *cpu)
{
    host_load_x87(cpu);
}

uint64_t host_run_x87(Cpu *cpu, uint64_t bits, uint64_t unused, uint64_t also_unused)
{
    (void)cpu, (void)bits, (void)unused, (void)also_unused;
    __builtin_trap();
}

#endif
