#include "debugger/symbols/location.h"

#include <dwarf.h>

enum { STACK_SIZE = 32, MOST_STEPS = 1024 };

typedef struct {
    const LocationContext *context;
    const Symbols *symbols;
    uint64_t stack[STACK_SIZE];
    unsigned depth;
    bool has_failed; /* it sticks, so that no operation need check */
} StackMachine;

static uint64_t fail(StackMachine *m)
{
    m->has_failed = true;
    return 0;
}

static void push(StackMachine *m, uint64_t value)
{
    if (m->depth < STACK_SIZE)
        m->stack[m->depth++] = symbols_wrap(m->symbols, value);
    else
        fail(m);
}

static uint64_t pop(StackMachine *m)
{
    return m->depth ? m->stack[--m->depth] : fail(m);
}

static uint64_t peek(StackMachine *m, uint64_t below)
{
    return below < m->depth ? m->stack[m->depth - 1 - below] : fail(m);
}

static int64_t as_signed(const StackMachine *m, uint64_t value)
{
    return symbols_word_size(m->symbols) == 4 ? (int32_t)value : (int64_t)value;
}

static uint64_t load(StackMachine *m, uint64_t address, uint64_t size)
{
    uint64_t value;

    return size <= sizeof value && subject_read_number(m->context->subject, address, size, &value) ? value : fail(m);
}

static bool read_register(const LocationContext *context, int number, uint64_t *value)
{
    uint8_t bytes[GUEST_REGISTER_SIZE];

    memset(bytes, 0, sizeof *value);
    if (number < 0 || !context->frame || !stack_read_register(context->subject, context->frame, number, bytes))
        return false;
    memcpy(value, bytes, sizeof *value);
    return true;
}

static uint64_t register_value(StackMachine *m, uint64_t dwarf_number)
{
    int number = dwarf_number < MOST_DWARF_REGISTERS ? m->symbols->dwarf_registers[dwarf_number] : -1;
    uint64_t value;

    return read_register(m->context, number, &value) ? value : fail(m);
}

static uint64_t frame_base(StackMachine *m)
{
    LocationContext inner = *m->context;
    uint64_t base;

    inner.frame_base_length = 0;
    return location_number(&inner, m->context->frame_base, m->context->frame_base_length, &base) ? base : fail(m);
}

static uint64_t thread_block(StackMachine *m)
{
    uint64_t address;

    return module_thread_block(m->context->subject, m->context->module, &address) ? address : fail(m);
}

static uint64_t entry_value(StackMachine *m, const Dwarf_Op *op)
{
    uint64_t value;

    return location_entry_value(m->context, op, &value) ? value : fail(m);
}

static uint64_t indexed(StackMachine *m, const Dwarf_Op *op)
{
    Dwarf_Attribute entry;
    uint64_t value;

    if (dwarf_getlocation_attr(m->context->attribute, op, &entry))
        return fail(m);
    if (op->atom == DW_OP_addrx)
        return dwarf_formaddr(&entry, &value) ? fail(m) : value + m->context->module->bias;
    return dwarf_formudata(&entry, &value) ? fail(m) : value;
}

static uint64_t binary(StackMachine *m, unsigned atom)
{
    uint64_t b = pop(m), a = pop(m);
    int64_t x = as_signed(m, a), y = as_signed(m, b);

    switch (atom) {
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_xor: return a ^ b;
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return a * b;
    case DW_OP_div: return !y ? fail(m) : y == -1 ? -a : (uint64_t)(x / y);
    case DW_OP_mod: return b ? a % b : fail(m);
    case DW_OP_shl: return b < 64 ? a << b : 0;
    case DW_OP_shr: return b < 64 ? a >> b : 0;
    case DW_OP_shra: return x >> (b < 64 ? b : 63);
    case DW_OP_eq: return x == y;
    case DW_OP_ne: return x != y;
    case DW_OP_lt: return x < y;
    case DW_OP_le: return x <= y;
    case DW_OP_gt: return x > y;
    case DW_OP_ge: return x >= y;
    default: return fail(m);
    }
}

/* For an operation that pushes one value. */
static uint64_t result(StackMachine *m, const Dwarf_Op *op)
{
    const StackFrame *frame = m->context->frame;

    switch (op->atom) {
    case DW_OP_addr: return op->number + m->context->module->bias;
    case DW_OP_addrx:
    case DW_OP_constx: return indexed(m, op);
    case DW_OP_const1u ... DW_OP_consts: return op->number;
    case DW_OP_lit0 ... DW_OP_lit31: return op->atom - DW_OP_lit0;
    case DW_OP_breg0 ... DW_OP_breg31: return register_value(m, op->atom - DW_OP_breg0) + op->number;
    case DW_OP_bregx: return register_value(m, op->number) + op->number2;
    case DW_OP_fbreg: return frame_base(m) + op->number;
    case DW_OP_call_frame_cfa: return frame && frame->cfa ? frame->cfa : fail(m);
    case DW_OP_form_tls_address:
    case DW_OP_GNU_push_tls_address: return pop(m) + thread_block(m);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value: return entry_value(m, op);
    case DW_OP_deref: return load(m, pop(m), symbols_word_size(m->symbols));
    case DW_OP_deref_size: return load(m, pop(m), op->number);
    case DW_OP_dup: return peek(m, 0);
    case DW_OP_over: return peek(m, 1);
    case DW_OP_pick: return peek(m, op->number);
    case DW_OP_plus_uconst: return pop(m) + op->number;
    case DW_OP_neg: return -pop(m);
    case DW_OP_not: return ~pop(m);
    case DW_OP_abs: return as_signed(m, peek(m, 0)) < 0 ? -pop(m) : pop(m);
    default: return binary(m, op->atom);
    }
}

/* Moves the top of the stack below the next `count - 1`. */
static void rotate(StackMachine *m, unsigned count)
{
    uint64_t top = peek(m, 0);

    if (m->depth < count) {
        fail(m);
        return;
    }

    uint64_t *first = m->stack + m->depth - count;

    memmove(first + 1, first, (count - 1) * sizeof *first);
    *first = top;
}

static size_t branch_target(const Dwarf_Op *ops, size_t length, const Dwarf_Op *op)
{
    enum { BRANCH_SIZE = 3 };
    size_t index = 0;

    while (index < length && ops[index].offset != op->offset + BRANCH_SIZE + (int16_t)op->number)
        index++;
    return index;
}

static Piece implicit_value(StackMachine *m, const Dwarf_Op *op)
{
    Dwarf_Block block;

    if (dwarf_getlocation_implicit_value(m->context->attribute, op, &block))
        return (Piece){.number = fail(m)};
    return (Piece){.kind = PIECE_BYTES, .number = block.length, .bytes = block.data};
}

size_t location_evaluate(const LocationContext *context, const Dwarf_Op *ops, size_t length, Piece *piece)
{
    StackMachine m;
    size_t next = 0;

    m.context = context;
    m.symbols = context->subject->symbols;
    m.depth = 0;
    m.has_failed = false;
    *piece = (Piece){0};
    for (unsigned steps = 0; next < length && !piece->size; steps++) {
        const Dwarf_Op *op = &ops[next++];

        switch (op->atom) {
        case DW_OP_reg0 ... DW_OP_reg31:
            *piece = (Piece){.kind = PIECE_REGISTER, .number = op->atom - DW_OP_reg0};
            break;
        case DW_OP_regx: *piece = (Piece){.kind = PIECE_REGISTER, .number = op->number}; break;
        case DW_OP_stack_value: *piece = (Piece){.kind = PIECE_NUMBER, .number = pop(&m)}; break;
        case DW_OP_implicit_value: *piece = implicit_value(&m, op); break;
        case DW_OP_piece: piece->size = op->number; break;
        case DW_OP_drop: pop(&m); break;
        case DW_OP_swap: rotate(&m, 2); break;
        case DW_OP_rot: rotate(&m, 3); break;
        case DW_OP_bra:
        case DW_OP_skip:
            m.has_failed |= steps > MOST_STEPS;
            if ((op->atom == DW_OP_skip || pop(&m)) && !m.has_failed)
                next = branch_target(ops, length, op);
            break;
        case DW_OP_nop:
        case DW_OP_GNU_uninit: break;
        default: push(&m, result(&m, op));
        }
    }
    if (piece->kind == PIECE_LOST && m.depth)
        *piece = (Piece){.kind = PIECE_MEMORY, .number = pop(&m), .size = piece->size};
    if (m.has_failed || (piece->kind == PIECE_REGISTER &&
                         (piece->number >= MOST_DWARF_REGISTERS || m.symbols->dwarf_registers[piece->number] < 0)))
        piece->kind = PIECE_LOST;
    return next;
}

bool location_number(const LocationContext *context, const Dwarf_Op *ops, size_t length, uint64_t *number)
{
    Piece piece;

    location_evaluate(context, ops, length, &piece);
    *number = piece.number;
    if (piece.kind == PIECE_REGISTER)
        return read_register(context, context->subject->symbols->dwarf_registers[piece.number], number);
    return piece.kind == PIECE_MEMORY || piece.kind == PIECE_NUMBER;
}
