/* Moves the extended unit into the host's x87 and out again. Outside generated code the x87 is as the program that
 * called the library left it. */
#include "jit/x86_64/emitter.h"

#ifdef __x86_64__

#include <ucontext.h>

/* What fnsave writes. */
typedef struct {
    uint32_t control, status, tags, pointers[4];
    uint8_t registers[8][EXTENDED_SIZE];
} Image;

void host_load_x87(Cpu *cpu)
{
    const ExtendedUnit *unit = extended_unit(cpu);
    Frame *frame = frame_of(cpu);
    Image image = {unit->control, extended_status_word(unit), .tags = extended_tag_word(unit)};

    for (unsigned i = 0; i < 8; i++)
        float80_write(image.registers[i], unit->registers[extended_physical(unit, i)]);
    __asm__ volatile("fnstcw %0; fnstsw %1; frstor %2"
                     : "=m"(frame->host_x87_control), "=m"(frame->host_x87_status)
                     : "m"(image));
    frame->holds_x87 = true;
}

/* The host's x87 has been emptied. */
static void take_back(Cpu *cpu, uint16_t status, const void *registers, size_t stride)
{
    ExtendedUnit *unit = extended_unit(cpu);
    Frame *frame = frame_of(cpu);

    extended_set_status_word(unit, status);
    for (unsigned i = 0; i < 8; i++)
        unit->registers[extended_physical(unit, i)] = float80_read((const char *)registers + i * stride);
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
    take_back(cpu, (uint16_t)image.status, image.registers, EXTENDED_SIZE);
}

void host_rescue_x87(Cpu *cpu, const void *context)
{
    const struct _libc_fpstate *saved = ((const ucontext_t *)context)->uc_mcontext.fpregs;

    extended_unit(cpu)->valid = (uint8_t)saved->ftw;
    take_back(cpu, saved->swd, saved->_st, sizeof *saved->_st);
}

#else

/* Neither is reached. */
void host_load_x87(Cpu *cpu)
{
    (void)cpu;
    __builtin_trap();
}

void host_store_x87(Cpu *cpu)
{
    host_load_x87(cpu);
}

#endif
