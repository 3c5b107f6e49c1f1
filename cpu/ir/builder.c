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

_Static_assert(sizeof(IrOp) == 24 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ir_emit knows the layout");

ALWAYS_INLINE IrOp op_of(uint64_t first, uint64_t second, uint64_t third)
{
    IrOp op;

    memcpy(&op, (uint64_t[]){first, second, third}, sizeof op);
    return op;
}

ALWAYS_INLINE IrRef append(Ir *ir, const IrOp *op)
{
    const unsigned ref = ir->count;

    if (__builtin_expect(ref == IR_CAPACITY, false)) {
        ir->full = true;
        return IR_NONE;
    }

    volatile uint64_t *words = (uint64_t *)&ir->ops[ref];
    uint64_t parts[3];

    memcpy(parts, op, sizeof parts);
    words[0] = parts[0];
    words[1] = parts[1];
    words[2] = parts[2];
    ir->count = ref + 1;
    return (IrRef)ref;
}

ALWAYS_INLINE IrRef append_value(Ir *ir, const IrOp *op, IrBits bits)
{
    const IrRef ref = append(ir, op);

    if (ref) {
        ir->bits[ref] = bits;
        ir->holders[ref] = 0;
    }
    return ref;
}

IrRef ir_append_words(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    const IrOp op = op_of(first, second, third);
    const IrRef ref = append(ir, &op);

    if (ir_properties[op.code] & IR_LOOKS)
        ir->last_look = ref;
    if (ir_properties[op.code] & IR_VALUE) {
        ir->holders[ref] = 0;
        ir->bits[ref] = known_bits(ir, &ir->ops[ref]);
    }
    return ref;
}

/* The Cpu comes first, so no other slot has the key of a banked one. */
static unsigned slot_key(IrSlot slot)
{
    return slot & IR_BANKED ? slot - IR_BANKED : slot / 8;
}

ALWAYS_INLINE IrKnown *find_known(Ir *ir, IrSlot slot, IrType type)
{
    unsigned index = ir->known_index[slot_key(slot)];

    if (type == IR_I64)
        return index < ir->known_count && ir->known[index].slot == slot ? &ir->known[index] : NULL;
    for (index = 0; index < ir->known_count; index++)
        if (ir->known[index].slot == slot && ir->known[index].type == type)
            return &ir->known[index];
    return NULL;
}

const IrKnown *ir_known(const Ir *ir, IrSlot slot, IrType type)
{
    return find_known((Ir *)ir, slot, type);
}

ALWAYS_INLINE void place_known(Ir *ir, unsigned index)
{
    if (ir->known[index].type == IR_I64)
        ir->known_index[slot_key(ir->known[index].slot)] = (uint8_t)index;
}

ALWAYS_INLINE void add_known(Ir *ir, IrSlot slot, IrType type, IrRef value, IrRef put)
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

/* The first read of a slot about which there are facts also reads those that equal it. */
static IrRef get_known(Ir *ir, IrKnown *known)
{
    const IrRef value = append_value(ir, &(IrOp){.code = IR_GET, .aux = known->slot}, known->bits);

    known->value = value;
    ir->holders[value]++;
    for (IrKnown *other = ir->known; known->group && other < &ir->known[ir->known_count]; other++) {
        if (other != known && other->group == known->group) {
            other->value = value;
            ir->holders[value]++;
        }
    }
    return value;
}

IrRef ir_get(Ir *ir, IrType type, IrSlot slot)
{
    IrKnown *known = find_known(ir, slot, type);

    if (known)
        return known->value ? known->value : get_known(ir, known);

    const IrRef value = append_value(ir, &(IrOp){.code = IR_GET, .type = type, .aux = slot}, (IrBits){0, 0});

    add_known(ir, slot, type, value, IR_NONE);
    return value;
}

/* A pointer that is stepped before an access, and written after it, is better stepped in place afterwards. */
ALWAYS_INLINE IrRef made_late(Ir *ir, IrRef value)
{
    const IrOp *op = &ir->ops[value];

    if (op->code != IR_ADD || value > ir->last_look || ir->holders[value] || !ir_is_const(ir, op->args[1]))
        return value;
    for (const IrOp *later = op + 1; later < &ir->ops[ir->count]; later++)
        if (later->args[0] == value || later->args[1] == value || later->args[2] == value || later->code == IR_INSN)
            return value;
    return append_value(ir, op, ir->bits[value]);
}

static void forget_overlaps(Ir *ir, IrType type, IrSlot slot)
{
    for (unsigned i = ir->known_count; i--;)
        if (ir->known[i].type != type && ir_slots_overlap(ir->known[i].slot, ir->known[i].type, slot, type))
            remove_known(ir, i);
}

void ir_put(Ir *ir, IrType type, IrSlot slot, IrRef value)
{
    IrKnown *known = find_known(ir, slot, type);

    if (known && known->value == value)
        return;
    value = made_late(ir, value);

    const IrRef put = append(ir, &(IrOp){.code = IR_PUT, .type = type, .args = {value}, .aux = slot});

    if (known) {
        if (known->put > ir->last_look && type == IR_I64)
            ir->ops[known->put] = (IrOp){.code = IR_NOP};
        known->put = put;
        ir->holders[known->value]--;
        ir->holders[value]++;
        known->value = value;
        known->group = 0;
    } else {
        add_known(ir, slot, type, value, put);
    }
    if (type != IR_I64)
        forget_overlaps(ir, type, slot);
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
    return ref < ir->count && ref >= ir->first;
}

IrRef ir_const(Ir *ir, uint64_t value)
{
    IrRef *bucket = bucket_for(ir, value);

    if (is_current(ir, *bucket) && ir_is_const(ir, *bucket) && ir->ops[*bucket].imm == value)
        return *bucket;
    return *bucket = append_value(ir, &(IrOp){.code = IR_CONST, .imm = value}, (IrBits){~value, value});
}

ALWAYS_INLINE bool are_same(const IrOp *a, const IrOp *b)
{
    return *(const uint64_t *)a == ir_first_word(b) && ((const uint64_t *)a)[1] == ir_second_word(b) &&
           a->imm == b->imm;
}

ALWAYS_INLINE IrRef *bucket_of(Ir *ir, const IrOp *op)
{
    return bucket_for(ir, ir_first_word(op) + (op->imm + op->aux) * 0xd6e8feb86659fd93);
}

ALWAYS_INLINE bool can_share(const Ir *ir, IrRef ref, const IrOp *op)
{
    return is_current(ir, ref) && are_same(&ir->ops[ref], op) &&
           (ir->count - ref < SHARING_DISTANCE || ir->holders[ref]);
}

static __attribute__((noinline)) IrRef emit_folded(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    IrOp op = op_of(first, second, third);
    const IrRef folded = ir->full ? IR_NONE : fold(ir, &op);

    if (folded || ir->full)
        return folded;

    IrRef *bucket = bucket_of(ir, &op);

    if (can_share(ir, *bucket, &op))
        return *bucket;

    const IrBits bits = known_bits(ir, &op);

    return ir_is_exact(bits) ? ir_const(ir, bits.ones) : (*bucket = append_value(ir, &op, bits));
}

/* Half of all arithmetic adds a constant to a pointer, and no rule would change that. */
IrRef ir_emit_pure(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    const IrOp op = op_of(first, second, third);
    const IrOp *a = &ir->ops[op.args[0]], *b = &ir->ops[op.args[1]];

    if (op.code != IR_ADD || op.type != IR_I64 || b->code != IR_CONST || !b->imm || a->code == IR_CONST)
        return emit_folded(ir, first, second, third);

    IrRef *bucket = bucket_of(ir, &op);

    if (!can_share(ir, *bucket, &op))
        *bucket = append_value(ir, &op, sum_bits(ir->bits[op.args[0]], ir->bits[op.args[1]], 0));
    return *bucket;
}

IrRef ir_emit_access(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    IrOp op = op_of(first, second, third);

    fold_address(ir, &op);
    return ir->last_look = append_value(ir, &op, op.type == IR_I64 ? loaded_bits(op.aux) : (IrBits){0, 0});
}

IrRef ir_emit_other(Ir *ir, uint64_t first, uint64_t second, uint64_t third)
{
    IrOp op = op_of(first, second, third);

    switch (op.code) {
    case IR_HELPER:
        while (ir->known_count)
            remove_known(ir, ir->known_count - 1);
        break;
    case IR_FORETELL ... IR_PREFETCH: fold_address(ir, &op); return ir_append(ir, op);
    case IR_NEXT: ir->first = (IrRef)ir->count; break;
    case IR_GLIDE:
    case IR_SLIDE: slide_known_slots(ir, op.aux); break;
    case IR_REMARK:
    case IR_OBSERVE:
    case IR_TRAP_IF:
        if (ir_is_const(ir, op.args[0]) && !ir->ops[op.args[0]].imm)
            return IR_NONE;
        break;
    default: break;
    }
    return (ir_properties[op.code] & IR_SHARED ? emit_folded : ir_append_words)(ir, first, second, third);
}

void ir_remove_unused(Ir *ir)
{
    bool used[IR_CAPACITY];

    memset(used, 0, ir->count);
    for (unsigned i = ir->count; --i;) {
        IrOp *op = &ir->ops[i];

        if (used[i] || ir_properties[op->code] & IR_EFFECT)
            used[op->args[0]] = used[op->args[1]] = used[op->args[2]] = true;
        else
            *op = (IrOp){.code = IR_NOP};
    }
}
