/* Gives a load the value that this run has just stored. Total store order allows that, and it avoids the long stall of
 * a host that loads a word which it stored in halves, as guests do to move values between kinds of register. */
#include "cpu/ir/evaluate.h"
#include "jit/program.h"

enum { NEARBY = 24 };     /* operations, over which a value is cheaper to keep than to load */
enum { IN_FLIGHT = 256 }; /* operations, after which a store has probably reached the cache */
enum { LEAST_PAGE = 4096 };

/* The access as a constant offset from some value. */
static Stored locate(const Ir *ir, const IrOp *op)
{
    bool narrow = op->aux & IR_ADDRESS_32;
    Stored at = {op->args[0], op->args[1], (IrRef)ir->count, op->aux, op->imm};

    for (const IrOp *sum = &ir->ops[at.root];
         sum->code == IR_ADD && (narrow || sum->type == IR_I64) && ir_is_const(ir, sum->args[1]);
         sum = &ir->ops[at.root]) {
        at.offset += ir->ops[sum->args[1]].imm;
        at.root = sum->args[0];
    }
    at.offset = narrow ? sign_extend(at.offset, 32) : at.offset;
    return at;
}

static bool share_root(const Stored *a, const Stored *b)
{
    /* Farther apart, they might reach the same bytes through two mappings. */
    return a->root == b->root && !((a->access ^ b->access) & (IR_ADDRESS_32 | IR_BIG_ENDIAN)) &&
           a->offset - b->offset + LEAST_PAGE / 2 < LEAST_PAGE;
}

void forward_note(Program *program, const IrOp *op)
{
    Stored store = locate(&program->ir, op);
    unsigned kept = 0;

    for (unsigned i = program->stored_count == MAX_STORED; i < program->stored_count; i++) {
        const Stored *old = &program->stored[i];
        uint64_t distance = old->offset - store.offset;

        if (share_root(old, &store) && distance >= ir_access_size(store.access) &&
            -distance >= ir_access_size(old->access))
            program->stored[kept++] = *old;
    }
    program->stored[kept] = store;
    program->stored_count = kept + (op->type != IR_F80); /* which stores no value */
}

static const Stored *covering(const Program *program, const Stored *load, uint64_t start, unsigned size)
{
    for (const Stored *store = program->stored; store < &program->stored[program->stored_count]; store++)
        if (store->when > program->last_load && share_root(store, load) && size <= ir_access_size(store->access) &&
            load->offset + start - store->offset <= ir_access_size(store->access) - size)
            return store;
    return NULL;
}

static IrType stored_type(const Ir *ir, const Stored *store)
{
    return ir_result_type(&ir->ops[store->value]);
}

/* Those bytes of an integer or scalar store, as an unsigned number. */
static IrRef piece(Ir *ir, const Stored *store, uint64_t offset, unsigned size)
{
    IrType type = stored_type(ir, store);
    IrRef bits =
        type == IR_I64 ? store->value : ir_unary(ir, IR_BITCAST, type == IR_F32 ? IR_I32 : IR_I64, store->value);
    uint64_t below = offset - store->offset;

    if (store->access & IR_BIG_ENDIAN)
        below = ir_access_size(store->access) - size - below;
    return ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, bits, 8 * below),
                     size < 8 ? (1ULL << 8 * size) - 1 : UINT64_MAX);
}

/* The load's bytes from `start` on, out of one store or else out of their halves. */
static IrRef gather(Program *program, const Stored *load, uint64_t start, unsigned size)
{
    Ir *ir = &program->ir;
    const Stored *store = covering(program, load, start, size);
    unsigned half = size / 2, upper = load->access & IR_BIG_ENDIAN ? 0 : half;

    if (store)
        return ir_is_wide(stored_type(ir, store)) ? IR_NONE : piece(ir, store, load->offset + start, size);

    IrRef high = half ? gather(program, load, start + upper, half) : IR_NONE;
    IrRef low = high ? gather(program, load, start + half - upper, half) : IR_NONE;
    return low ? ir_op(ir, IR_OR, ir_op_imm(ir, IR_SHL, high, 8ULL * half), low) : IR_NONE;
}

IrRef forward_load(Program *program, const IrOp *op)
{
    Ir *ir = &program->ir;
    Stored load = locate(ir, op);
    unsigned size = ir_access_size(op->aux);
    const Stored *store = covering(program, &load, 0, size);

    if (store && ir->count - store->when > NEARBY && !ir->holders[store->value] && !ir_is_const(ir, store->value))
        return IR_NONE;
    if (store && ir_is_float(op->type) && stored_type(ir, store) == op->type && ir_access_size(store->access) == size &&
        size == ir_type_size(op->type))
        return store->value;
    if (ir_is_wide(op->type))
        return IR_NONE;

    IrRef bits = gather(program, &load, 0, size);
    if (bits && ir_is_float(op->type))
        return ir_unary(ir, IR_BITCAST, op->type, bits);
    return bits && op->aux & IR_SIGNED && size < 8 ? ir_sext(ir, bits, 8 * size) : bits;
}

/* Where a load must be aligned, a word that may not be is first copied by its bytes or halves. */
unsigned forward_piece_size(const Program *program, const IrOp *op)
{
    if (!program->stored_count || !(op->aux & IR_ALIGNED))
        return 0;

    const Stored *latest = &program->stored[program->stored_count - 1];
    const unsigned size = ir_access_size(op->aux), piece = ir_access_size(latest->access);

    if (piece > 2 || piece >= size || size / piece > program->stored_count ||
        program->ir.count - latest->when > IN_FLIGHT)
        return 0;
    for (const Stored *store = latest + 1 - size / piece; store < latest; store++)
        if (ir_access_size(store->access) != piece || store->offset - latest->offset + size - 1 >= 2 * size - 1)
            return 0;
    return piece;
}
