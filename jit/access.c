/* Memory accesses as the host will make them. The host's pages catch what is unmapped or forbidden, which leaves
 * alignment and range. Both are checked on the base register, so one check serves every later access through it. */
#include "cpu/ir/fold.h"
#include "cpu/ir/vector.h"
#include "jit/program.h"

enum { LEAST_PAGE = 4096 };

static bool has_bits(const Ir *ir, IrRef value, uint64_t mask, uint64_t expected)
{
    return ((ir->bits[value].zeros & ~expected) | (ir->bits[value].ones & expected) | ~mask) == UINT64_MAX;
}

static void check(Ir *ir, IrCode code, IrRef value, uint64_t mask, uint64_t expected)
{
    if (has_bits(ir, value, mask, expected))
        return;
    ir_emit(ir, (IrOp){.code = code, .args = {value}, .aux = (uint32_t)expected, .imm = mask});
    if (!ir_is_const(ir, value)) {
        ir->bits[value].zeros = (ir->bits[value].zeros & ~mask) | (mask & ~expected);
        ir->bits[value].ones = (ir->bits[value].ones & ~mask) | expected;
    }
}

static void assume(Ir *ir, IrRef value, uint64_t mask, uint64_t expected)
{
    check(ir, IR_ASSUME, value, mask, expected);
}

static uint64_t note_store(Cpu *cpu, uint64_t address, uint64_t size, uint64_t unused)
{
    (void)unused;
    cpu_access_unwatched(cpu, address, size, MEMORY_WRITE);
    return 0;
}

static void journal_store(Ir *ir, const IrOp *op)
{
    static const IrHelper helper = {"note_store", note_store};
    IrRef address =
        ir_binary(ir, IR_ADD, op->aux & IR_ADDRESS_32 ? IR_I32 : IR_I64, op->args[0], ir_const(ir, op->imm));

    ir_call(ir, IR_NOTIFY, &helper, address, ir_const(ir, ir_access_size(op->aux)), IR_NONE);
}

/* Whether the host can add the two registers of the address itself. */
static bool is_indexed(const Ir *ir, const IrOp *op)
{
    const IrOp *sum = &ir->ops[op->args[0]];

    return (op->code == IR_LOAD || op->code == IR_STORE) && sum->code == IR_ADD &&
           (sum->type == IR_I64 || op->aux & IR_ADDRESS_32) && ir_can_bypass(ir, op->args[0], sum->args[0]) &&
           ir_can_bypass(ir, op->args[0], sum->args[1]);
}

/* A check of a sum serves one access, but one of a base or an index may serve a whole loop. So this guesses that each
 * is aligned and in range by itself, unless that was wrong here before. */
static void guess_terms(Program *program, const IrOp *op, bool needs_range)
{
    Ir *ir = &program->ir;
    const IrOp *sum = &ir->ops[op->args[0]];
    uint64_t alignment = ir_alignment_mask(op->aux), range = needs_range ? -program->graph.cpu->layout.size : 0;
    IrRef values[2];
    uint64_t masks[2];
    unsigned checks = 0;
    bool is_steady = false;

    if (program->graph.options->style != JIT_SPECULATIVE || *doubt_at(&program->graph, program->pc) ||
        op->imm & alignment || ir->holders[op->args[0]])
        return;
    for (int i = 0; i < 2; i++) {
        IrRef term = sum->args[i];
        bool is_index = ir_is_scaled(ir, term) && has_bits(ir, term, alignment, 0);

        values[i] = is_index ? ir->ops[term].args[0] : term;
        masks[i] = !is_index ? alignment | range : has_bits(ir, term, range, 0) ? 0 : ~(uint64_t)UINT32_MAX;
        if (ir->bits[values[i]].ones & masks[i])
            return;
        checks += !has_bits(ir, values[i], masks[i], 0);
        is_steady |= ir->ops[values[i]].code == IR_GET;
    }
    if (checks == 2 && !(is_steady && program->has_loops))
        return;
    for (int i = 0; i < 2; i++)
        check(ir, IR_GUESS, values[i], masks[i], 0);
    ir->bits[op->args[0]].zeros |= alignment | (needs_range ? -program->graph.cpu->layout.reach : 0);
}

/* The first term is the one to check for alignment. */
static bool split_sum(const Ir *ir, const IrOp *op, IrRef terms[2])
{
    const IrOp *sum = &ir->ops[op->args[0]];
    uint64_t mask = ir_alignment_mask(op->aux);

    unsigned index =
        has_bits(ir, sum->args[1], mask, 0) && !(ir_is_scaled(ir, sum->args[0]) && has_bits(ir, sum->args[0], mask, 0));
    terms[0] = sum->args[!index];
    terms[1] = sum->args[index];
    return has_bits(ir, terms[1], mask, 0);
}

/* Makes the access one to a host address. Whatever the TLB cannot serve goes to the interpreter, so no device is ever
 * met here, and no load is forwarded from a store to one. */
static IrOp translated(Ir *ir, IrOp op)
{
    IrType width = op.aux & IR_ADDRESS_32 ? IR_I32 : IR_I64;
    IrRef address = ir_binary(ir, IR_ADD, width, op.args[0], ir_const(ir, op.imm));
    bool only_reads = op.code == IR_LOAD || op.code == IR_LOAD_MASKED;
    IrRef offset = ir_emit(ir, (IrOp){.code = IR_TRANSLATE,
                                      .args = {address},
                                      .aux = only_reads ? MEMORY_READ : MEMORY_WRITE,
                                      .imm = ir_access_size(op.aux)});

    op.aux &= ~(unsigned)IR_ADDRESS_32;
    op.imm = 0;
    op.args[0] = offset;
    if (op.code == IR_LOAD || op.code == IR_STORE)
        op.args[2] = address;
    else
        op.args[0] = ir_op(ir, IR_ADD, offset, address);
    return op;
}

/* Appends a load that is known to be in reach. */
static IrRef load_in_pieces(Ir *ir, IrOp op, unsigned piece)
{
    const unsigned size = ir_access_size(op.aux);
    IrOp part = op;
    IrRef value = ir_const(ir, 0);

    part.aux = (op.aux & (IR_BIG_ENDIAN | IR_ADDRESS_32)) | (unsigned)__builtin_ctz(piece);
    for (unsigned offset = 0; offset < size; offset += piece, part.imm += piece) {
        const uint64_t below = op.aux & IR_BIG_ENDIAN ? size - piece - offset : offset;

        value = ir_op(ir, IR_OR, value, ir_op_imm(ir, IR_SHL, ir_append(ir, part), 8 * below));
    }
    return op.aux & IR_SIGNED && size < 8 ? ir_sext(ir, value, 8 * size) : value;
}

/* The host stalls on a load of what it has just stored in pieces, but only a whole load is atomic. */
static unsigned piece_size(const Program *program, const IrOp *op)
{
    if (op->code != IR_LOAD || op->type != IR_I64 || !program->graph.options->is_alone)
        return 0;
    return op->aux & IR_HALVES ? ir_access_size(op->aux) / 2 : forward_piece_size(program, op);
}

static IrRef lower_plainly(Program *program, IrOp op)
{
    Ir *ir = &program->ir;
    const MemoryLayout *layout = &program->graph.cpu->layout;
    bool journal = program->graph.options->journal, is_checked = program->graph.cpu->checked;

    if (op.code == IR_LOAD || op.code == IR_STORE)
        fold_address(ir, &op);

    uint64_t mask = ir_alignment_mask(op.aux), low_bits = -op.imm & mask;
    bool in_reach = is_checked || op.aux & IR_ADDRESS_32 || range_needs_no_test(program, op.args[0]);
    IrRef terms[2];

    if (!is_checked && is_indexed(ir, &op) && !(in_reach && split_sum(ir, &op, terms))) {
        guess_terms(program, &op, !in_reach);
        in_reach |= range_needs_no_test(program, op.args[0]);
    }

    bool is_split = !is_checked && in_reach && is_indexed(ir, &op) && split_sum(ir, &op, terms);

    if (!in_reach && has_bits(ir, op.args[0], mask, low_bits))
        mask = low_bits = 0;
    assume(ir, is_split ? terms[0] : op.args[0], mask | (in_reach ? 0 : -layout->size), low_bits);

    if ((op.code == IR_LOAD || op.code == IR_STORE) && !is_checked && !(op.aux & IR_ADDRESS_32))
        range_note_access(program, op.args[0]);

    IrRef forwarded = op.code == IR_LOAD ? forward_load(program, &op) : IR_NONE;
    if (forwarded)
        return forwarded;
    if (op.code == IR_STORE)
        forward_note(program, &op);
    else /* what this reads may be another thread's answer to those stores, and no later load may then see less */
        program->last_load = (IrRef)ir->count;
    if (journal && op.code == IR_STORE_MASKED)
        assume(ir, ir_const(ir, 1), 1, 0); /* only the interpreter can tell the journal which lanes are stored */
    else if (journal && op.code != IR_LOAD && op.code != IR_LOAD_MASKED)
        journal_store(ir, &op);
    if (is_split) {
        op.args[0] = terms[0];
        op.args[2] = terms[1];
    }

    const unsigned piece = piece_size(program, &op);

    program->has_split_loads |= piece;
    if (piece)
        return load_in_pieces(ir, op, piece);
    return ir_append(ir, is_checked ? translated(ir, op) : op);
}

static void assume_one_page(Ir *ir, const IrOp *op)
{
    IrRef offset = ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_ADD, op->args[0], op->imm), LEAST_PAGE - 1);
    IrRef end = ir_op_imm(ir, IR_ADD, offset, ir_access_size(op->aux) - 1);

    assume(ir, ir_op_imm(ir, IR_SHR, end, (unsigned)__builtin_ctz(LEAST_PAGE)), 1, 0);
}

/* Within one page, the stores themselves fault before any is made. If all lanes are stored, the last byte may as well
 * be stored twice, unless a journal would see that. */
static void lower_probe(Program *program, const IrOp *op)
{
    if (!has_bits(&program->ir, op->args[1], UINT64_MAX, UINT64_MAX) || program->graph.options->journal) {
        assume_one_page(&program->ir, op);
        return;
    }

    IrOp last = {IR_LOAD, .args = {op->args[0]}, .aux = op->aux & IR_ADDRESS_32, .imm = ir_access_size(op->aux) - 1};
    last.args[1] = lower_plainly(program, last);
    last.code = IR_STORE;
    lower_plainly(program, last);
}

/* The host masks no lanes narrower than 32 bits. If a load of the others faults, the interpreter leaves them out. */
IrRef lower_access(Program *program, IrOp op)
{
    bool is_narrow = ir_is_masked(op.code) && ir_access_lane_size(op.aux) < 4;

    if (op.code == IR_PROBE) {
        lower_probe(program, &op);
        return IR_NONE;
    }
    if (is_narrow && op.code == IR_LOAD_MASKED) {
        IrOp whole = {IR_LOAD, op.type, {op.args[0]}, .aux = op.aux & (IR_SIZE | IR_ADDRESS_32), .imm = op.imm};

        return ir_vector(&program->ir, VECTOR_AND, LANE_8, op.type, lower_plainly(program, whole), op.args[2]);
    }
    if (is_narrow) { /* the host takes this mask as a bit for each byte */
        op.args[2] = ir_vector_signs(&program->ir, LANE_8, op.type, op.args[2]);
        assume_one_page(&program->ir, &op);
    }
    return lower_plainly(program, op);
}
