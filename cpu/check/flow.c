#include "cpu/check/flow.h"

#include <assert.h>
#include <limits.h>
#include <string.h>

#include "cpu/check/probe.h"
#include "cpu/ir/evaluate.h"
#include "cpu/ir/vector.h"

static IrWide value_of(Flow *flow, IrRef ref);

static uint64_t address_of(Flow *flow, const IrOp *op)
{
    uint64_t address = value_of(flow, op->args[0]).u64[0] + op->imm;

    return op->aux & IR_ADDRESS_32 ? (uint32_t)address : address;
}

/* From the order in memory to that of a value, or back. */
static void reorder(IrWide *bytes, unsigned access)
{
    if (access & IR_BIG_ENDIAN)
        bytes->u64[0] = __builtin_bswap64(bytes->u64[0]) >> (64 - 8 * ir_access_size(access));
}

static void finish_load(IrWide *bytes, unsigned access)
{
    reorder(bytes, access);
    if (access & IR_SIGNED)
        bytes->u64[0] = sign_extend(bytes->u64[0], 8 * ir_access_size(access));
}

static bool is_plain_load(const IrOp *op)
{
    return (op->code == IR_LOAD && op->type != IR_F80) || op->code == IR_SWAP || op->code == IR_CAS;
}

/* All ones in each lane whose sign is set. */
static IrWide selected_by(const IrOp *op, IrWide mask)
{
    unsigned last = ir_access_lane_size(op->aux) - 1;
    IrWide selected = {0};

    for (unsigned i = 0; i < ir_access_size(op->aux); i++)
        selected.u8[i] = (uint8_t)((int8_t)mask.u8[i | last] >> 7);
    return selected;
}

static void gather_operands(Flow *flow, const IrOp *op, Operand operands[3])
{
    for (int i = 0; i < 3; i++) {
        const FlowValue *operand = &flow->values[op->args[i]];

        operands[i] = (Operand){.value = value_of(flow, op->args[i])};
        if (operand->is_doubted)
            operands[i].doubt = operand->doubt.bits;
    }
}

/* Worked out only when it is wanted. What only running the instruction could tell is taken as 0. */
static IrWide value_of(Flow *flow, IrRef ref)
{
    const IrOp *op = &flow->ir->ops[ref];
    FlowValue *known = &flow->values[ref];
    Operand operands[3];

    if (known->has_value)
        return known->value;
    known->has_value = true;
    known->value = (IrWide){0};
    if (op->code == IR_GET) {
        memcpy(&known->value, slot_address(flow->cpu, op->aux), ir_type_size(op->type));
    } else if (is_plain_load(op)) {
        memory_read(flow->cpu->memory, address_of(flow, op), &known->value, ir_access_size(op->aux));
        finish_load(&known->value, op->aux);
    } else if (op->code == IR_LOAD_MASKED) {
        IrWide selected = selected_by(op, value_of(flow, op->args[2]));

        for (unsigned i = 0; i < sizeof selected; i++)
            if (selected.u8[i])
                memory_read(flow->cpu->memory, address_of(flow, op) + i, &known->value.u8[i], 1);
    } else if (probe_knows(op)) {
        gather_operands(flow, op, operands);
        known->value = probe_evaluate(flow->cpu, flow->ir->ops, op, operands);
    }
    return known->value;
}

static void decide_by(Flow *flow, IrRef ref, uint64_t mask, const char *decision)
{
    const FlowValue *value = &flow->values[ref];

    if (flow->decision || !value->is_doubted || !(value->doubt.bits.u64[0] & mask))
        return;
    flow->decision = decision;
    flow->decider = value->doubt.origin;
}

/* A register that was only saved and restored is blamed on its latest reader. */
static void get(Flow *flow, const IrOp *op, FlowValue *result)
{
    Origin *origin = &result->doubt.origin;

    result->is_doubted = shadow_get(flow->shadow, op->aux, ir_type_size(op->type), &result->doubt);
    if (!result->is_doubted || origin->history == COMPUTED || origin->is_undefined)
        return;
    if (origin->history == UNTOUCHED || flow->cpu->guest->rules->place(flow->cpu, origin->index).slot == op->aux) {
        origin->pc = flow->pc;
        origin->history = COPIED;
    }
}

static void add_effect(Flow *flow, IrCode code, uint64_t place, unsigned size, IrRef value)
{
    flow->effects[flow->effect_count++] =
        (FlowEffect){code, flow->values[value].is_doubted ? value : IR_NONE, size, place, flow->instructions};
}

/* An entry past those of the operations holds the doubt in the order of memory. */
static void add_store(Flow *flow, const IrOp *op, IrRef ref)
{
    FlowValue *stored = &flow->values[flow->ir->count + ref];

    if (stored->is_doubted && stored->doubt.origin.history != COMPUTED)
        stored->doubt.origin.history = STORED;
    if (stored->is_doubted || flow->shadow->has_lines)
        add_effect(flow, IR_STORE, address_of(flow, op), ir_access_size(op->aux), (IrRef)(flow->ir->count + ref));
}

static void store(Flow *flow, const IrOp *op, IrRef ref)
{
    const FlowValue *value = &flow->values[op->args[1]];
    bool is_plain = (op->code == IR_STORE || op->code == IR_SWAP) && op->type != IR_F80;
    FlowValue *stored = &flow->values[flow->ir->count + ref];

    stored->is_doubted = is_plain && value->is_doubted;
    if (stored->is_doubted) {
        stored->doubt = value->doubt;
        reorder(&stored->doubt.bits, op->aux);
    }
    add_store(flow, op, ref);
}

static void decide_by_address(Flow *flow, const IrOp *op)
{
    decide_by(flow, op->args[0], op->aux & IR_ADDRESS_32 ? UINT32_MAX : UINT64_MAX, "the address");
}

static void access(Flow *flow, const IrOp *op, IrRef ref)
{
    FlowValue *result = &flow->values[ref];

    decide_by_address(flow, op);
    if (is_plain_load(op) && flow->shadow->has_lines) {
        result->is_doubted = shadow_load(flow->shadow, address_of(flow, op), ir_access_size(op->aux), &result->doubt);
        finish_load(&result->doubt.bits, op->aux);
    }
    if (op->code != IR_LOAD)
        store(flow, op, ref);
    flow->uses_extended_unit |= op->type == IR_F80;
}

/* Gives the selected lanes the doubt of `from`. */
static void merge_doubt(FlowValue *into, const FlowValue *from, const IrWide *selected)
{
    bool takes_any = false;

    for (unsigned k = 0; k < 4; k++) {
        uint64_t taken = from->is_doubted ? from->doubt.bits.u64[k] & selected->u64[k] : 0;

        into->doubt.bits.u64[k] = taken | (into->is_doubted ? into->doubt.bits.u64[k] & ~selected->u64[k] : 0);
        takes_any |= taken != 0;
    }
    into->doubt.origin = takes_any ? from->doubt.origin : into->doubt.origin;
    into->is_doubted = !wide_is_zero(&into->doubt.bits);
}

/* A lane that may or may not be reached is in doubt. */
static void access_masked(Flow *flow, const IrOp *op, IrRef ref)
{
    const FlowValue *mask = &flow->values[op->args[2]];
    IrWide selected = selected_by(op, value_of(flow, op->args[2]));
    FlowValue in_memory = {0}, *stored = &flow->values[flow->ir->count + ref];
    FlowValue *result = op->code == IR_LOAD_MASKED ? &flow->values[ref] : stored;

    if (!wide_is_zero(&selected))
        decide_by_address(flow, op);
    in_memory.is_doubted = shadow_load(flow->shadow, address_of(flow, op), ir_access_size(op->aux), &in_memory.doubt);
    *stored = in_memory;
    merge_doubt(result, result == stored ? &flow->values[op->args[1]] : &in_memory, &selected);
    if (mask->is_doubted) {
        FlowValue unsure = {.doubt = {selected_by(op, mask->doubt.bits), mask->doubt.origin}, .is_doubted = true};

        merge_doubt(result, &unsure, &unsure.doubt.bits);
    }
    if (result == stored)
        add_store(flow, op, ref);
}

static bool is_whole_bytes(uint64_t mask)
{
    return mask == (mask & 0x0101010101010101) * 0xff;
}

/* Whether the operation only moves or merges bytes, as the write of part of a register does. */
static bool only_moves(const Flow *flow, const IrOp *op)
{
    const Ir *ir = flow->ir;

    switch (op->code) {
    case IR_AND: return ir_is_const(ir, op->args[1]) && is_whole_bytes(ir->ops[op->args[1]].imm);
    case IR_OR: return (ir->bits[op->args[0]].zeros | ir->bits[op->args[1]].zeros) == UINT64_MAX;
    case IR_SELECT: return !flow->values[op->args[0]].is_doubted;
    case IR_VECTOR: return vector_op(op->aux) > VECTOR_END_OF_INTEGER && vector_op(op->aux) < VECTOR_END_OF_SHUFFLE;
    default: return op->code == IR_SEXT || op->code == IR_BITCAST || op->code == IR_LOW_HALF;
    }
}

static unsigned lowest_bit(const IrWide *bits)
{
    for (unsigned k = 0; k < 4; k++)
        if (bits->u64[k])
            return 64 * k + (unsigned)__builtin_ctzll(bits->u64[k]);
    return UINT_MAX;
}

/* Where several operands are in doubt, the origin is that of the one which reaches lowest in the result. */
static Origin origin_of(const Flow *flow, const IrOp *op, const Operand operands[3], unsigned doubted)
{
    unsigned best = (unsigned)__builtin_ctz(doubted), lowest = UINT_MAX;

    for (unsigned i = best; i < 3 && doubted & (doubted - 1); i++) {
        Operand alone[3] = {{.value = operands[0].value}, {.value = operands[1].value}, {.value = operands[2].value}};

        alone[i] = operands[i];

        IrWide reached = doubted >> i & 1 ? probe_operation(flow->cpu, flow->ir->ops, op, alone) : (IrWide){0};
        if (lowest_bit(&reached) < lowest) {
            lowest = lowest_bit(&reached);
            best = i;
        }
    }
    return flow->values[op->args[best]].doubt.origin;
}

static bool is_complement(const Ir *ir, IrRef value, IrRef of)
{
    const IrOp *op = &ir->ops[value];

    return op->code == IR_XOR && op->args[0] == of && ir->bits[op->args[1]].ones == ir_type_mask(op->type);
}

/* The builder folds the other idioms, such as a value less itself. */
static bool cancels_out(const Ir *ir, const IrOp *op)
{
    return (op->code == IR_AND || op->code == IR_OR || op->code == IR_XOR) &&
           (is_complement(ir, op->args[0], op->args[1]) || is_complement(ir, op->args[1], op->args[0]));
}

static void compute(Flow *flow, const IrOp *op, FlowValue *result)
{
    unsigned doubted = 0;
    Operand operands[3];

    for (unsigned i = 0; i < 3; i++)
        doubted |= (unsigned)flow->values[op->args[i]].is_doubted << i;
    if (!doubted || cancels_out(flow->ir, op))
        return;
    gather_operands(flow, op, operands);
    result->doubt.bits = probe_operation(flow->cpu, flow->ir->ops, op, operands);
    result->is_doubted = !wide_is_zero(&result->doubt.bits);
    if (!result->is_doubted)
        return;
    result->doubt.origin = origin_of(flow, op, operands, doubted);
    if (!only_moves(flow, op))
        result->doubt.origin.history = COMPUTED;
}

static void add_undefined_flags(const Flow *flow, FlowValue *word)
{
    IrSlot slot = flow->cpu->guest->rules->undefined_flags;
    uint64_t undefined = slot ? *(const uint64_t *)slot_address(flow->cpu, slot) : 0;

    if (undefined && !word->is_doubted)
        word->doubt = (Doubt){.origin = {flow->pc, flow->flags_index, COPIED, .is_undefined = true}};
    word->doubt.bits.u64[0] |= undefined;
    word->is_doubted |= undefined != 0;
    if (word->doubt.origin.index == flow->flags_index)
        word->doubt.origin.history = COPIED;
}

/* A value less itself gives the same flags whatever it is, but the recipe's two operands would be varied apart. */
static void excuse_self_comparison(Flow *flow)
{
    IrSlot recipe = flow->cpu->guest->rules->flags;
    const IrKnown *kind = ir_known(flow->ir, recipe + offsetof(FlagRecipe, kind), IR_I64);
    const IrKnown *a = ir_known(flow->ir, recipe + offsetof(FlagRecipe, a), IR_I64);
    const IrKnown *b = ir_known(flow->ir, recipe + offsetof(FlagRecipe, b), IR_I64);

    if (!kind || !a || !b || a->value != b->value || !ir_is_const(flow->ir, kind->value) ||
        (flow->ir->ops[kind->value].imm & FLAGS_OPERATION) != FLAGS_SUB)
        return;
    add_effect(flow, IR_PUT, a->slot, 8, IR_NONE);
    add_effect(flow, IR_PUT, b->slot, 8, IR_NONE);
}

static void follow(Flow *flow, const IrOp *op, IrRef ref)
{
    const GuestRules *rules = flow->cpu->guest->rules;
    FlowValue *result = &flow->values[ref];

    switch (op->code) {
    case IR_INSN: flow->instructions++; break;
    case IR_GET: get(flow, op, result); break;
    case IR_PUT:
        if (op->aux - rules->notes >= rules->notes_size)
            add_effect(flow, IR_PUT, op->aux, ir_type_size(op->type), op->args[0]);
        break;
    case IR_SLIDE: add_effect(flow, IR_SLIDE, op->aux, 0, IR_NONE); break;
    case IR_LOAD ... IR_CAS: access(flow, op, ref); break;
    case IR_LOAD_MASKED:
    case IR_STORE_MASKED: access_masked(flow, op, ref); break;
    case IR_EXTENDED: flow->uses_extended_unit = true; break;
    case IR_HELPER:
    case IR_NOTIFY: flow->loses_track |= op->aux != IR_SPARES_DATA && !ir_calls_out(op); break;
    case IR_TRAP_IF:
        if (op->aux != TRAP_AGAIN && op->aux != TRAP_STALE_CODE && op->aux != TRAP_ALONE)
            decide_by(flow, op->args[0], 1, "the test for a trap");
        break;
    case IR_BRANCH: decide_by(flow, op->args[0], 1, "the branch"); break;
    case IR_JUMP ... IR_RETURN:
        for (int i = 0; i < 3; i++)
            decide_by(flow, op->args[i], UINT64_MAX, i < 2 ? "the jump" : "the mode that is set");
        break;
    default:
        if (probe_knows(op))
            compute(flow, op, result);
        if (op->code == IR_COMPUTE && op->helper == &ir_flags_word_helper)
            add_undefined_flags(flow, result);
    }
}

bool flow_is_clear(const Flow *flow, const Ir *ir)
{
    Doubt doubt;

    for (const IrOp *op = ir->ops; op < &ir->ops[ir->count]; op++)
        if ((op->code == IR_GET && shadow_get(flow->shadow, op->aux, ir_type_size(op->type), &doubt)) ||
            (op->code >= IR_LOAD && op->code <= IR_STORE_MASKED && flow->shadow->has_lines) || op->code == IR_SLIDE ||
            (op->code == IR_COMPUTE && op->helper == &ir_flags_word_helper))
            return false;
    return true;
}

void flow_through(Flow *flow, const Ir *ir)
{
    assert(2 * ir->count <= FLOW_OPS);
    flow->ir = ir;
    flow->pc = flow->cpu->at.pc;
    flow->decision = NULL;
    flow->instructions = flow->effect_count = 0;
    flow->loses_track = flow->uses_extended_unit = false;
    for (unsigned ref = 0; ref < ir->count; ref++) {
        flow->values[ref].has_value = flow->values[ref].is_doubted = false;
        follow(flow, &ir->ops[ref], (IrRef)ref);
    }
    excuse_self_comparison(flow);
}
