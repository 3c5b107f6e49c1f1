/* GDB's agent expressions, the bytecode in which it sends a breakpoint's condition. One that fails here stops the
 * guest, and GDB then judges it. */
#include <string.h>

#include "debugger/gdb/session.h"
#include "decode/basics.h"

/* clang-format off */
/*    name           code  operand bytes, values taken, values left */
#define AGENT_OPS(X) \
    X(ADD,           0x02, 0, 2, 1) X(SUB,          0x03, 0, 2, 1) X(MUL,        0x04, 0, 2, 1) \
    X(DIV_SIGNED,    0x05, 0, 2, 1) X(DIV_UNSIGNED, 0x06, 0, 2, 1) X(REM_SIGNED, 0x07, 0, 2, 1) \
    X(REM_UNSIGNED,  0x08, 0, 2, 1) X(LSH,          0x09, 0, 2, 1) X(RSH_SIGNED, 0x0a, 0, 2, 1) \
    X(RSH_UNSIGNED,  0x0b, 0, 2, 1) X(LOG_NOT,      0x0e, 0, 1, 1) X(BIT_AND,    0x0f, 0, 2, 1) \
    X(BIT_OR,        0x10, 0, 2, 1) X(BIT_XOR,      0x11, 0, 2, 1) X(BIT_NOT,    0x12, 0, 1, 1) \
    X(EQUAL,         0x13, 0, 2, 1) X(LESS_SIGNED,  0x14, 0, 2, 1) X(LESS_UNSIGNED, 0x15, 0, 2, 1) \
    X(EXT,           0x16, 1, 1, 1) X(REF8,         0x17, 0, 1, 1) X(REF16,      0x18, 0, 1, 1) \
    X(REF32,         0x19, 0, 1, 1) X(REF64,        0x1a, 0, 1, 1) X(IF_GOTO,    0x20, 2, 1, 0) \
    X(GOTO,          0x21, 2, 0, 0) X(CONST8,       0x22, 1, 0, 1) X(CONST16,    0x23, 2, 0, 1) \
    X(CONST32,       0x24, 4, 0, 1) X(CONST64,      0x25, 8, 0, 1) X(REG,        0x26, 2, 0, 1) \
    X(END,           0x27, 0, 1, 1) X(DUP,          0x28, 0, 1, 2) X(POP,        0x29, 0, 1, 0) \
    X(ZERO_EXT,      0x2a, 1, 1, 1) X(SWAP,         0x2b, 0, 2, 2) X(PICK,       0x32, 1, 0, 1) \
    X(ROT,           0x33, 0, 3, 3)
/* clang-format on */

#define CODE(name, code, operand, taken, left) AGENT_##name = (code),
enum { AGENT_OPS(CODE) };

typedef struct {
    uint8_t operand, taken, left;
} Shape;

#define SHAPE(name, code, operand, taken, left) [code] = {operand, taken, left},
static const Shape shapes[UINT8_MAX + 1] = {AGENT_OPS(SHAPE)};

enum { STACK_DEPTH = 64, MOST_STEPS = 1 << 16 };

static bool divide(uint8_t op, uint64_t *a, uint64_t b)
{
    if (!b)
        return false;
    if (op == AGENT_DIV_UNSIGNED || op == AGENT_REM_UNSIGNED)
        *a = op == AGENT_DIV_UNSIGNED ? *a / b : *a % b;
    else if (b == UINT64_MAX) /* the least number would overflow */
        *a = op == AGENT_DIV_SIGNED ? -*a : 0;
    else
        *a = op == AGENT_DIV_SIGNED ? (int64_t)*a / (int64_t)b : (int64_t)*a % (int64_t)b;
    return true;
}

static bool extend(uint8_t op, uint64_t *value, uint64_t bits)
{
    uint64_t unused = bits && bits < 64 ? 64 - bits : 0, high = *value << unused;

    *value = op == AGENT_EXT ? (uint64_t)((int64_t)high >> unused) : high >> unused;
    return bits != 0;
}

/* The operation's values start at `v`, and there are `below` more under them. */
static bool apply(const Session *s, uint8_t op, uint64_t operand, uint64_t *v, size_t below)
{
    uint64_t a = v[0], b = v[1], c = v[2];

    switch (op) {
    case AGENT_ADD: *v = a + b; return true;
    case AGENT_SUB: *v = a - b; return true;
    case AGENT_MUL: *v = a * b; return true;
    case AGENT_DIV_SIGNED ... AGENT_REM_UNSIGNED: return divide(op, v, b);
    case AGENT_LSH: *v = a << b % 64; return b < 64;
    case AGENT_RSH_SIGNED: *v = (int64_t)a >> b % 64; return b < 64;
    case AGENT_RSH_UNSIGNED: *v = a >> b % 64; return b < 64;
    case AGENT_LOG_NOT: *v = !a; return true;
    case AGENT_BIT_AND: *v = a & b; return true;
    case AGENT_BIT_OR: *v = a | b; return true;
    case AGENT_BIT_XOR: *v = a ^ b; return true;
    case AGENT_BIT_NOT: *v = ~a; return true;
    case AGENT_EQUAL: *v = a == b; return true;
    case AGENT_LESS_SIGNED: *v = (int64_t)a < (int64_t)b; return true;
    case AGENT_LESS_UNSIGNED: *v = a < b; return true;
    case AGENT_EXT:
    case AGENT_ZERO_EXT: return extend(op, v, operand);
    case AGENT_REF8 ... AGENT_REF64: /* GDB extends the sign of a 32-bit frame pointer */
        return gdb_read_word(s, a & low_mask(s->guest->address_bits), 1U << (op - AGENT_REF8), v);
    case AGENT_CONST8 ... AGENT_CONST64: *v = operand; return true;
    case AGENT_REG:
        *v = operand < s->layout.count ? layout_value(&s->layout.registers[operand], debugger_cpu(s->debugger)) : 0;
        return operand < s->layout.count;
    case AGENT_DUP: v[1] = a; return true;
    case AGENT_SWAP: v[0] = b, v[1] = a; return true;
    case AGENT_PICK: *v = operand < below ? *(v - 1 - operand) : 0; return operand < below;
    case AGENT_ROT: v[0] = c, v[1] = a, v[2] = b; return true;
    default: return op == AGENT_IF_GOTO || op == AGENT_GOTO || op == AGENT_POP;
    }
}

static bool is_false(const Session *s, const uint8_t *code, size_t size)
{
    uint64_t stack[STACK_DEPTH + 3] = {0};
    size_t depth = 0;

    for (size_t at = 0, steps = 0; at < size && steps < MOST_STEPS; steps++) {
        uint8_t op = code[at++];
        Shape shape = shapes[op];

        if (shape.operand > size - at || shape.taken > depth || depth - shape.taken + shape.left > STACK_DEPTH)
            return false;

        const uint64_t operand = number_from_bytes(code + at, shape.operand, true);

        at += shape.operand;
        depth -= shape.taken;
        if (op == AGENT_END)
            return !stack[depth];
        if (op == AGENT_GOTO || (op == AGENT_IF_GOTO && stack[depth]))
            at = operand;
        if (!apply(s, op, operand, stack + depth, depth))
            return false;
        depth += shape.left;
    }
    return false;
}

bool agent_holds(const Session *s, const uint8_t *expressions, size_t size)
{
    uint16_t length;

    for (size_t at = 0; at < size; at += sizeof length + length) {
        memcpy(&length, expressions + at, sizeof length);
        if (!is_false(s, expressions + at + sizeof length, length))
            return true;
    }
    return false;
}
