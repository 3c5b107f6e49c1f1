/* The x87's fields and images. Selectors are saved as zero, as on Intel's processors since Haswell. */
#include "cpu/x86/x87.h"

#include "cpu/ir/evaluate.h"

enum { INITIAL_CONTROL = 0x037f, ENVIRONMENT_FIELDS = 7 };

uint64_t x87_get(const X86Cpu *x86, X87Field field)
{
    switch (field) {
    case X87_CONTROL: return x86->x87.control;
    case X87_STATUS: return extended_status_word(&x86->x87);
    case X87_TAGS: return extended_tag_word(&x86->x87);
    case X87_ABRIDGED_TAGS: return x86->x87.valid;
    case X87_OPCODE: return x86->x87_instruction >> X87_POINTER_BITS;
    case X87_INSTRUCTION_POINTER: return sign_extend(x86->x87_instruction, X87_POINTER_BITS);
    default: return x86_wrap(&x86->cpu, x86->x87_operand);
    }
}

void x87_set(X86Cpu *x86, X87Field field, uint64_t value)
{
    switch (field) {
    case X87_CONTROL: extended_set_control_word(&x86->x87, (uint16_t)value); break;
    case X87_STATUS: extended_set_status_word(&x86->x87, (uint16_t)value); break;
    case X87_TAGS: extended_set_tag_word(&x86->x87, (uint16_t)value); break;
    case X87_ABRIDGED_TAGS: x86->x87.valid = (uint8_t)value; break;
    case X87_OPCODE: x86->x87_instruction = x87_instruction(x86->x87_instruction, value); break;
    case X87_INSTRUCTION_POINTER: x86->x87_instruction = x87_instruction(value, x87_get(x86, X87_OPCODE)); break;
    default: x86->x87_operand = value;
    }
    x87_note_tags(&x86->cpu);
    x86->cpu.at.mode = (x86->cpu.at.mode & ~(uint64_t)X86_MODE_X87) | x87_mode(x86);
}

void x87_initialise(X86Cpu *x86)
{
    x86->x87.top = x86->x87.valid = x86->x87.status = 0;
    x86->x87_instruction = x86->x87_operand = 0;
    x87_set(x86, X87_CONTROL, INITIAL_CONTROL);
}

void x87_reset(X86Cpu *x86)
{
    memset(x86->x87.registers, 0, sizeof x86->x87.registers);
    x87_initialise(x86);
}

bool x87_is_reset(const X86Cpu *x86)
{
    static const ExtendedUnit reset = {.control = INITIAL_CONTROL};

    return !x86->x87_instruction && !x86->x87_operand && memcmp(&x86->x87, &reset, sizeof reset) == 0;
}

/* An image is a list of these, which ends with a size of 0. */
typedef struct {
    uint8_t field, offset, size;
} Part;

static const Part fxsave_parts[2][7] = {
    {{X87_CONTROL, 0, 2},
     {X87_STATUS, 2, 2},
     {X87_ABRIDGED_TAGS, 4, 1},
     {X87_OPCODE, 6, 2},
     {X87_INSTRUCTION_POINTER, 8, 4},
     {X87_OPERAND_POINTER, 16, 4}},
    {{X87_CONTROL, 0, 2},
     {X87_STATUS, 2, 2},
     {X87_ABRIDGED_TAGS, 4, 1},
     {X87_OPCODE, 6, 2},
     {X87_INSTRUCTION_POINTER, 8, 8},
     {X87_OPERAND_POINTER, 16, 8}},
};

static const Part environment_parts[2][7] = {
    {{X87_CONTROL, 0, 2},
     {X87_STATUS, 2, 2},
     {X87_TAGS, 4, 2},
     {X87_INSTRUCTION_POINTER, 6, 2},
     {X87_OPERAND_POINTER, 10, 2}},
    {{X87_CONTROL, 0, 2},
     {X87_STATUS, 4, 2},
     {X87_TAGS, 8, 2},
     {X87_INSTRUCTION_POINTER, 12, 4},
     {X87_OPCODE, 18, 2},
     {X87_OPERAND_POINTER, 20, 4}},
};

static void save_parts(const X86Cpu *x86, uint8_t *image, const Part *parts)
{
    for (const Part *part = parts; part->size; part++)
        memcpy(image + part->offset, &(uint64_t){htole64(x87_get(x86, part->field))}, part->size);
}

static void restore_parts(X86Cpu *x86, const uint8_t *image, const Part *parts)
{
    x86->x87_instruction = 0;
    for (const Part *part = parts; part->size; part++) {
        uint64_t value = 0;

        for (unsigned i = part->size; i--;)
            value = value << 8 | image[part->offset + i];
        x87_set(x86, part->field, value);
    }
}

static void save_registers(const X86Cpu *x86, uint8_t *image, size_t stride)
{
    memset(image, 0, 8 * stride);
    for (unsigned i = 0; i < 8; i++)
        float80_write(image + i * stride, x87_get_st(x86, i));
}

static void restore_registers(X86Cpu *x86, const uint8_t *image, size_t stride)
{
    for (unsigned i = 0; i < 8; i++)
        x87_set_st(x86, i, float80_read(image + i * stride));
}

void x87_fxsave(const X86Cpu *x86, void *image, bool wide)
{
    memset(image, 0, 24);
    save_parts(x86, image, fxsave_parts[wide]);
    save_registers(x86, (uint8_t *)image + 32, 16);
}

void x87_fxrstor(X86Cpu *x86, const void *image, bool wide)
{
    restore_parts(x86, image, fxsave_parts[wide]);
    restore_registers(x86, (const uint8_t *)image + 32, 16);
}

size_t x87_image_size(unsigned bits, bool with_registers)
{
    return ENVIRONMENT_FIELDS * bits / 8 + (with_registers ? 8 * EXTENDED_SIZE : 0);
}

void x87_save(const X86Cpu *x86, void *image, unsigned bits, bool with_registers)
{
    static const uint8_t reserved[] = {2, 6, 10, 26};
    size_t size = x87_image_size(bits, false);

    memset(image, 0, size);
    for (size_t i = 0; i < sizeof reserved && bits == 32; i++)
        memset((uint8_t *)image + reserved[i], 0xff, 2);
    save_parts(x86, image, environment_parts[bits == 32]);
    if (with_registers)
        save_registers(x86, (uint8_t *)image + size, EXTENDED_SIZE);
}

void x87_restore(X86Cpu *x86, const void *image, unsigned bits, bool with_registers)
{
    restore_parts(x86, image, environment_parts[bits == 32]);
    if (with_registers)
        restore_registers(x86, (const uint8_t *)image + x87_image_size(bits, false), EXTENDED_SIZE);
}
