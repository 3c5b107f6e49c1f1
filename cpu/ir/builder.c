/* Appends operations, and avoids appending those whose result it already has. */
#include <string.h>

#include "cpu/ir/fold.h"

/* Beyond this many operations, computing a value again is cheaper than keeping it in a register. */
enum { SHARING_DISTANCE = 24 };

const uint8_t ir_properties[IR_CODE_COUNT] = {
#define OP(id, name, properties) properties,
#include "cpu/ir/ops.def"
#undef OP
};

void ir_reset(Ir *ir, unsigned bank_slots)
{
    ir->ops[IR_NONE] = (IrOp){.code = IR_NOP};
    ir->bits[IR_NONE] = (IrBits){0, 0};
    ir->count = 1;
    ir->full = false;
    ir->bank_slots = bank_slots;
    ir_forget(ir);
}

void ir_forget(Ir *ir)
{
    ir->first = (IrRef)ir->count;
    ir->last_look = IR_NONE;
    ir->known_count = 0;
}

static inline __attribute__((always_inline)) IrRef append(Ir *ir, const IrOp *op, IrBits bits)
{
    if (ir->count == IR_CAPACITY) {
        ir->full = true;
        return IR_NONE;
    }

    volatile uint64_t *words = (uint64_t *)&ir->ops[ir->count];
    words[0] = ir_first_word(op);
    words[1] = ir_second_word(op);
    words[2] = op->imm;
    ir->bits[ir->count] = bits;
    ir->holders[ir->count] = 0;
    if (ir_properties[op->code] & IR_MAY_STOP || op->code == IR_GOTO_IF || op->code == IR_BRANCH ||
        op->code == IR_OBSERVE)
        ir->last_look = (IrRef)ir->count;
    return (IrRef)ir->count++;
}

IrRef ir_append(Ir *ir, IrOp op)
{
    return append(ir, &op, known_bits(ir, &op));
}

bool ir_can_bypass(const Ir *ir, IrRef value, IrRef operand)
{
    return !ir->holders[value] || ir->holders[operand];
}

/* The Cpu comes first, so no other slot has the key of a banked one. */
static unsigned slot_key(IrSlot slot)
{
    return slot & IR_BANKED ? slot - IR_BANKED : slot / 8;
}

const IrKnown *ir_known(const Ir *ir, IrSlot slot, IrType type)
{
    unsigned index = ir->known_index[slot_key(slot)];

    if (type == IR_I64)
        return index < ir->known_count && ir->known[index].slot == slot ? &ir->known[index] : NULL;
    for (index = 0; index < ir->known_count; index++)
        if (ir->known[index].slot == slot && ir->known[index].type == type)
            return &ir->known[index];
    return NULL;
}

static void place_known(Ir *ir, unsigned index)
{
    if (ir->known[index].type == IR_I64)
        ir->known_index[slot_key(ir->known[index].slot)] = (uint8_t)index;
}

static void add_known(Ir *ir, IrSlot slot, IrType type, IrRef value, IrRef put)
{
    if (ir->known_count == IR_KNOWN_SLOTS)
        return;
    ir->known[ir->known_count] = (IrKnown){slot, type, .value = value, .put = put};
    ir->holders[value]++;
    place_known(ir, ir->known_count++);
}

static void remove_known(Ir *ir, unsigned index)
{
    ir->holders[ir->known[index].value]--;
    if (index == --ir->known_count)
        return;
    ir->known[index] = ir->known[ir->known_count];
    place_known(ir, index);
}

void ir_know(Ir *ir, IrSlot slot, IrBits bits, unsigned group)
{
    add_known(ir, slot, IR_I64, ir_is_exact(bits) ? ir_const(ir, bits.ones) : IR_NONE, IR_NONE);
    ir->known[ir->known_count - 1].bits = bits;
    ir->known[ir->known_count - 1].group = (uint8_t)group;
}

static IrRef emit_get(Ir *ir, const IrOp *op)
{
    const IrKnown *known = ir_known(ir, op->aux, op->type);

    if (known && known->value)
        return known->value;

    IrRef value = append(ir, op, known ? known->bits : (IrBits){0, 0});
    if (!known)
        add_known(ir, op->aux, op->type, value, IR_NONE);
    for (IrKnown *other = ir->known; known && other < &ir->known[ir->known_count]; other++) {
        if (other == known || (known->group && other->group == known->group)) {
            other->value = value;
            ir->holders[value]++;
        }
    }
    return value;
}

/* A pointer that is stepped before an access, and written after it, is better stepped in place afterwards. */
static IrRef made_late(Ir *ir, IrRef value)
{
    const IrOp *op = &ir->ops[value];

    if (op->code != IR_ADD || value > ir->last_look || ir->holders[value] || !ir_is_const(ir, op->args[1]))
        return value;
    for (const IrOp *later = op + 1; later < &ir->ops[ir->count]; later++)
        if (later->args[0] == value || later->args[1] == value || later->args[2] == value || later->code == IR_INSN)
            return value;
    return append(ir, op, ir->bits[value]);
}

static IrRef emit_put(Ir *ir, const IrOp *op)
{
    IrKnown *known = (IrKnown *)ir_known(ir, op->aux, op->type);
    IrRef value = op->args[0];

    if (known && known->value == value)
        return IR_NONE;
    value = made_late(ir, value);
    if (known) {
        if (known->put > ir->last_look && op->type == IR_I64)
            ir->ops[known->put] = (IrOp){.code = IR_NOP};
        known->put = (IrRef)ir->count;
        ir->holders[known->value]--;
        ir->holders[value]++;
        known->value = value;
        known->group = 0;
    } else {
        add_known(ir, op->aux, op->type, value, (IrRef)ir->count);
    }
    for (unsigned i = op->type == IR_I64 ? 0 : ir->known_count; i--;)
        if (ir->known[i].type != op->type && ir_slots_overlap(ir->known[i].slot, ir->known[i].type, op->aux, op->type))
            remove_known(ir, i);
    return append(ir, &(IrOp){.code = IR_PUT, .type = op->type, .args = {value}, .aux = op->aux}, (IrBits){0, 0});
}

static void slide_known_slots(Ir *ir, uint32_t slots)
{
    for (unsigned i = ir->known_count; i--;) {
        IrKnown *known = &ir->known[i];

        if (!(known->slot & IR_BANKED))
            continue;
        known->slot -= slots;
        if (known->slot - IR_BANKED >= ir->bank_slots)
            remove_known(ir, i);
    }
    for (unsigned i = 0; i < ir->known_count; i++)
        place_known(ir, i);
}

static IrRef *bucket_for(Ir *ir, uint64_t key)
{
    return &ir->shared[(key * 0x9e3779b97f4a7c15 >> 40) % IR_SHARED_BUCKETS];
}

/* Buckets are never cleared, so one may name any operation, or none. */
static bool is_current(const Ir *ir, IrRef ref)
{
    return ref >= ir->first && ref < ir->count;
}

IrRef ir_const(Ir *ir, uint64_t value)
{
    IrRef *bucket = bucket_for(ir, value);

    if (is_current(ir, *bucket) && ir_is_const(ir, *bucket) && ir->ops[*bucket].imm == value)
        return *bucket;
    return *bucket = append(ir, &(IrOp){.code = IR_CONST, .imm = value}, (IrBits){~value, value});
}

static bool are_same(const IrOp *a, const IrOp *b)
{
    return *(const uint64_t *)a == ir_first_word(b) && ((const uint64_t *)a)[1] == ir_second_word(b) &&
           a->imm == b->imm;
}

static IrRef emit_shared(Ir *ir, const IrOp *op)
{
    uint64_t operands = op->args[0] | (uint32_t)op->args[1] << 12 | (uint64_t)op->args[2] << 24;
    IrRef *bucket = bucket_for(ir, (operands << 8 | op->code) + (op->imm + op->aux) * 0xd6e8feb86659fd93);

    if (is_current(ir, *bucket) && are_same(&ir->ops[*bucket], op) &&
        (ir->count - *bucket < SHARING_DISTANCE || ir->holders[*bucket]))
        return *bucket;

    IrBits bits = known_bits(ir, op);
    return ir_is_exact(bits) ? ir_const(ir, bits.ones) : (*bucket = append(ir, op, bits));
}

_Static_assert(sizeof(IrOp) == 24 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ir_emit knows the layout");

IrRef ir_emit_words(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    IrOp op;

    memcpy(&op, (uint64_t[]){first, second, third}, sizeof op);
    if (ir->full)
        return IR_NONE;
    switch (op.code) {
    case IR_CONST: return ir_const(ir, op.imm);
    case IR_INSN: return append(ir, &op, (IrBits){0, 0});
    case IR_GET: return emit_get(ir, &op);
    case IR_PUT: return emit_put(ir, &op);
    case IR_HELPER:
        while (ir->known_count)
            remove_known(ir, ir->known_count - 1);
        break;
    case IR_NEXT: ir->first = (IrRef)ir->count; break;
    case IR_GLIDE:
    case IR_SLIDE: slide_known_slots(ir, op.aux); break;
    case IR_READ ... IR_PREFETCH:
    case IR_LOAD:
    case IR_STORE: fold_address(ir, &op); break;
    case IR_REMARK:
    case IR_OBSERVE:
    case IR_TRAP_IF:
        if (ir_is_const(ir, op.args[0]) && !ir->ops[op.args[0]].imm)
            return IR_NONE;
        break;
    default: break;
    }
    if (!(ir_properties[op.code] & IR_SHARED))
        return append(ir, &op, known_bits(ir, &op));

    IrRef folded = fold(ir, &op);
    return folded ? folded : emit_shared(ir, &op);
}

void ir_remove_unused(Ir *ir)
{
    bool used[IR_CAPACITY];

    memset(used, 0, ir->count);
    for (unsigned i = ir->count; --i;) {
        IrOp *op = &ir->ops[i];

        if (!used[i] && !(ir_properties[op->code] & IR_EFFECT)) {
            *op = (IrOp){.code = IR_NOP};
            continue;
        }
        for (int k = 0; k < 3; k++)
            used[op->args[k]] = true;
    }
}
