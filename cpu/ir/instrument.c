/* Builds a block again with the calls in it. A call changes no register unless it leaves the block, so all that the
 * builder knew still holds after it. */
#include "cpu/ir/instrument.h"

#include <assert.h>
#include <string.h>

enum { MAX_OPS = 2048 };

static void call_out(Ir *ir, unsigned kind, const IrHelper *helper, IrRef a, IrRef b, IrRef c)
{
    ir_emit(ir, (IrOp){.code = IR_NOTIFY, .args = {a, b, c}, .aux = kind, .helper = helper});
}

static IrRef count(Ir *ir)
{
    return ir_emit(ir, (IrOp){.code = IR_COUNT});
}

static void announce(Ir *ir, const Instrument *instrument, uint64_t pc, unsigned size)
{
    CodeHook sole = {0};

    if (instrument->wants(instrument, pc, &sole))
        call_out(ir, sole.function ? IR_CALLS_HOOK : IR_CALLS_OUT, instrument->on_code, count(ir), ir_const(ir, pc),
                 ir_const(ir, size));
}

static bool has_wanted_op(const Instrument *instrument, const IrOp *op, const IrOp *end)
{
    for (; instrument->wants_op && op < end && op->code != IR_INSN; op++)
        if (instrument->wants_op(instrument, op))
            return true;
    return !instrument->wants_op;
}

static uint64_t run_alone(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    (void)a, (void)b, (void)c;
    if (!cpu->alone)
        cpu_trap(cpu, TRAP_ALONE, 0);
    return 0;
}

static unsigned kind_of_access(const IrOp *op)
{
    switch (op->code) {
    case IR_LOAD:
    case IR_LOAD_MASKED: return MEMORY_READ;
    case IR_STORE:
    case IR_STORE_MASKED: return MEMORY_WRITE;
    case IR_SWAP:
    case IR_CAS: return MEMORY_READ | MEMORY_WRITE;
    default: return 0;
    }
}

/* What a store of at most 8 bytes writes, as an integer, if that is known before it is made. */
static IrRef stored_value(Ir *ir, const IrOp *op)
{
    unsigned size = ir_access_size(op->aux);
    IrRef value = op->args[1];

    if (op->code != IR_STORE || ir_is_wide(op->type) || size > 8)
        return IR_NONE;
    if (ir_is_float(op->type))
        value = ir_unary(ir, IR_BITCAST, op->type == IR_F32 ? IR_I32 : IR_I64, value);
    return ir_op_imm(ir, IR_AND, value, UINT64_MAX >> (64 - 8 * size));
}

static void test_watches(Ir *ir, unsigned count, IrRef address, unsigned size)
{
    IrRef last = ir_op_imm(ir, IR_ADD, address, size - 1);

    for (size_t at = offsetof(Cpu, watches); count--; at += sizeof(Watch)) {
        IrRef offset = ir_op(ir, IR_SUB, last, ir_read(ir, IR_I64, IR_NONE, at + offsetof(Watch, address)));
        IrRef reach = ir_op_imm(ir, IR_ADD, ir_read(ir, IR_I64, IR_NONE, at + offsetof(Watch, size)), size - 1);

        ir_trap_if(ir, ir_cmp(ir, COND_LTU, IR_I64, offset, reach), TRAP_ALONE, ir_const(ir, 0));
    }
}

static void watch(Ir *ir, const Instrument *instrument, const IrOp *op, unsigned order, bool single)
{
    static const IrHelper alone = {"run_alone", run_alone};

    if (ir_is_masked(op->code)) { /* the interpreter reports each lane */
        ir_call(ir, IR_NOTIFY, &alone, IR_NONE, IR_NONE, IR_NONE);
        return;
    }

    IrRef address =
        ir_binary(ir, IR_ADD, op->aux & IR_ADDRESS_32 ? IR_I32 : IR_I64, op->args[0], ir_const(ir, op->imm));
    if (instrument->watch_count && !single) {
        test_watches(ir, instrument->watch_count, address, ir_access_size(op->aux));
        return;
    }

    IrRef value = stored_value(ir, op);
    unsigned event = ir_access_size(op->aux) | kind_of_access(op) << EVENT_ACCESS_SHIFT |
                     (value ? EVENT_HAS_VALUE : 0) | order << EVENT_ORDER_SHIFT;

    call_out(ir, IR_CALLS_OUT, instrument->on_access,
             ir_op_imm(ir, IR_OR, ir_op_imm(ir, IR_SHL, count(ir), EVENT_COUNT_SHIFT), event), address, value);
}

static bool may_report(const IrOp *op)
{
    return op->code == IR_REMARK || op->code == IR_OBSERVE || op->code == IR_NOTIFY || op->code == IR_HELPER;
}

void instrument_block(const Lifter *lifter, bool single)
{
    const Instrument *instrument = lifter->cpu->instrument;
    Ir *ir = lifter->ir;
    const unsigned op_count = ir->count;
    const struct Begun *next = lifter->begun;
    struct Begun begun = {0};
    IrOp ops[MAX_OPS];
    IrRef values[MAX_OPS];
    uint64_t pc = 0;
    unsigned order = 0;

    assert(op_count <= MAX_OPS);
    memcpy(ops, ir->ops, op_count * sizeof *ops);
    ir_reset(ir, ir->bank_slots);
    values[IR_NONE] = IR_NONE;
    for (unsigned ref = 1; ref < op_count; ref++) {
        IrOp op = ops[ref];

        for (int i = 0; i < 3; i++)
            op.args[i] = values[op.args[i]];
        if (ref == begun.body && begun.size && instrument->wants &&
            has_wanted_op(instrument, &ops[ref], &ops[op_count]))
            announce(ir, instrument, pc, begun.size);
        if (ref >= begun.body && begun.size && kind_of_access(&op) & instrument->watched)
            watch(ir, instrument, &op, order++, single);
        if (instrument->dates_checks && may_report(&op))
            ir_write(ir, IR_I64, IR_NONE, offsetof(Cpu, heard), ir_op_imm(ir, IR_ADD, count(ir), 1));
        if (op.code == IR_INSN) {
            begun = *next++;
            pc = op.imm;
            order = 0;
        }
        values[ref] = op.code == IR_NOP ? IR_NONE : ir_emit(ir, op);
    }
}
