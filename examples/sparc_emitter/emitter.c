#include "emitter.h"

#include <assert.h>

/* The op3 field, and the conditions of a branch. */
enum { ADD = 0x00, AND = 0x01, OR = 0x02, ADDX = 0x08, SMUL = 0x0b, ORCC = 0x12, SUBCC = 0x14, XOR = 0x03 };
enum { SLL = 0x25, SRL = 0x26, SRA = 0x27, RDY = 0x28, JMPL = 0x38 };
enum { EQUAL = 1, NOT_NEGATIVE = 14 };

static void emit(Code *code, uint32_t word)
{
    assert(code->size + 4 <= sizeof code->bytes);
    for (int shift = 24; shift >= 0; shift -= 8)
        code->bytes[code->size++] = (uint8_t)(word >> shift);
}

static void with_register(Code *code, uint32_t op3, Register to, Register a, Register b)
{
    emit(code, 2U << 30 | to << 25 | op3 << 19 | a << 14 | b);
}

static void with_immediate(Code *code, uint32_t op3, Register to, Register a, int32_t b)
{
    emit(code, 2U << 30 | to << 25 | op3 << 19 | a << 14 | 1 << 13 | (b & 0x1fff));
}

static void sethi(Code *code, Register to, uint32_t value)
{
    emit(code, to << 25 | 4 << 22 | value >> 10);
}

static void branch(Code *code, uint32_t condition, int32_t instructions)
{
    emit(code, condition << 25 | 2 << 22 | (instructions & 0x3fffff));
}

void emit_constant(Code *code, Register to, uint32_t value)
{
    if ((int32_t)value >= -4096 && (int32_t)value <= 4095) {
        with_immediate(code, OR, to, G0, (int32_t)value);
        return;
    }
    sethi(code, to, value);
    if (value & 0x3ff)
        with_immediate(code, OR, to, to, (int32_t)(value & 0x3ff));
}

size_t emit_patchable_constant(Code *code, Register to, uint32_t value)
{
    sethi(code, to, value);
    with_immediate(code, OR, to, to, (int32_t)(value & 0x3ff));
    return code->size - 8;
}

void patch_constant(Code *code, size_t place, uint32_t value)
{
    size_t size = code->size;

    code->size = place;
    emit_patchable_constant(code, code->bytes[place] >> 1 & 31, value);
    code->size = size;
}

void emit_extend(Code *code, Register to, Register from, unsigned bits, bool is_signed)
{
    if (bits == 8 && !is_signed) {
        with_immediate(code, AND, to, from, 0xff);
        return;
    }
    with_immediate(code, SLL, to, from, 32 - (int32_t)bits);
    with_immediate(code, is_signed ? SRA : SRL, to, to, 32 - (int32_t)bits);
}

/* The product fits if its upper half, in %y, is only copies of its sign. */
void emit_multiply(Code *code, Register to, Register overflow, Register a, Register b)
{
    with_register(code, SMUL, to, a, b);
    with_immediate(code, SRA, G1, to, 31);
    with_register(code, RDY, overflow, G0, G0);
    with_register(code, XOR, G1, G1, overflow);
    with_register(code, SUBCC, G0, G0, G1);
    with_immediate(code, ADDX, overflow, G0, 0);
}

/* Both branches have work in their delay slots. */
void emit_leading_zeros(Code *code, Register to, Register from)
{
    with_register(code, ORCC, G1, from, G0);
    branch(code, EQUAL, 7);
    with_immediate(code, OR, to, G0, 32);
    with_immediate(code, OR, to, G0, -1);
    with_register(code, ORCC, G0, G1, G0);
    with_immediate(code, SLL, G1, G1, 1);
    branch(code, NOT_NEGATIVE, -2);
    with_immediate(code, ADD, to, to, 1);
}

void emit_return(Code *code)
{
    with_immediate(code, JMPL, G0, O7, 8);
    sethi(code, G0, 0);
}
