/* IR to steps. A step reads and writes guest registers in place wherever that is safe, so most guest instructions
 * become a single step. */
#include <assert.h>
#include <string.h>

#include "cpu/interp/steps.h"
#include "cpu/ir/lifter.h"

enum {
    MAX_OPS = 2048,
    SINK = WORKSPACE(sink),
    FIRST_TEMPORARY = WORKSPACE(temporaries),
    FIRST_WIDE = WORKSPACE(wide_temporaries)
};

typedef struct {
    const Ir *ir;
    const Guest *guest;
    bool is_checked; /* the fast steps reach only direct memory */
    Location exits[2];
    uint64_t first_pc, pending;
    Step *next, *barrier; /* no step before the barrier may be merged with a later one */
    Mark marks[BLOCK_MAX_INSTRUCTIONS + 1];
    unsigned instructions;
    IrRef last_use[MAX_OPS], first_put[MAX_OPS];
    IrRef each;              /* the start of the open loop, through which earlier values must last */
    IrRef fused;             /* a comparison that the branch makes itself */
    uint16_t place[MAX_OPS]; /* 0 for a constant that no step has needed */
    struct Temporaries {
        uint16_t spare[TEMPORARIES];
        unsigned spare_count, count;
    } narrow, wide;
} Translator;

static void find_uses(Translator *t)
{
    const Ir *ir = t->ir;
    IrRef pending = IR_NONE;

    for (unsigned ref = 1; ref < ir->count; ref++) {
        const IrOp *op = &ir->ops[ref];

        t->last_use[ref] = t->first_put[ref] = t->place[ref] = 0;
        for (int i = 0; i < 3; i++)
            t->last_use[op->args[i]] = (IrRef)ref;
        if (op->code == IR_PUT && !t->first_put[op->args[0]])
            t->first_put[op->args[0]] = (IrRef)ref;
        if (op->code == IR_INSN)
            pending = op->args[0];
        /* A stop reads the pending target. */
        t->last_use[pending] = (IrRef)ref;
    }
}

static uint16_t slot_offset(IrSlot slot)
{
    assert(slot & IR_BANKED || slot <= UINT16_MAX);
    return step_offset(slot);
}

/* Whether the slot of `access` is left alone by the operations strictly between two others. */
static bool slot_is_kept(const Translator *t, const IrOp *access, unsigned after, unsigned before)
{
    for (unsigned ref = after + 1; ref < before; ref++) {
        const IrOp *op = &t->ir->ops[ref];

        if (op->code == IR_HELPER || (op->code == IR_SLIDE && access->aux & IR_BANKED) ||
            (op->code == IR_PUT && ir_slots_overlap(op->aux, op->type, access->aux, access->type)))
            return false;
    }
    return true;
}

static uint16_t new_temporary(Translator *t, bool is_wide)
{
    struct Temporaries *pool = is_wide ? &t->wide : &t->narrow;

    if (pool->spare_count)
        return pool->spare[--pool->spare_count];
    assert(pool->count < (is_wide ? WIDE_TEMPORARIES : TEMPORARIES));
    return (uint16_t)(is_wide ? FIRST_WIDE + sizeof(IrWide) * pool->count++ : FIRST_TEMPORARY + 8 * pool->count++);
}

/* A comparison just before the branch can have no other use. */
static IrRef find_fused(const Ir *ir)
{
    const IrOp *ops = ir->ops;
    IrRef condition = IR_NONE;

    for (unsigned ref = ir->count - 1; --ref;) {
        if (ops[ref].code == IR_BRANCH)
            condition = ops[ref].args[0];
        else if (ops[ref].code != IR_CONST && ops[ref].code != IR_NOP)
            return ref == condition && ops[ref].code == IR_CMP ? condition : IR_NONE;
    }
    return IR_NONE;
}

static bool is_held_in(const Translator *t, IrRef value, uint16_t offset, IrType type)
{
    return ir_slots_overlap(t->place[value], ir_result_type(&t->ir->ops[value]), offset, type);
}

/* A value can be made in the slot where it will be put, if nothing could notice the early write. */
static bool can_write_early(const Translator *t, unsigned ref, unsigned put)
{
    const IrOp *ops = t->ir->ops;
    uint16_t offset = slot_offset(ops[put].aux);

    if (ops[put].type == IR_F32 || !slot_is_kept(t, &ops[put], ref, put) ||
        !slot_is_kept(t, &ops[put], put, t->last_use[ref]))
        return false;
    for (unsigned between = ref + 1; between < put; between++) {
        const IrOp *op = &ops[between];

        if (ir_properties[op->code] & IR_MAY_STOP || op->code == IR_OBSERVE ||
            (op->code == IR_GET && ir_slots_overlap(op->aux, op->type, ops[put].aux, ops[put].type)))
            return false;
        for (int i = 0; i < 3; i++)
            if (op->args[i] && op->args[i] < ref && is_held_in(t, op->args[i], offset, ops[put].type))
                return false;
    }
    return true;
}

static uint16_t destination(Translator *t, unsigned ref)
{
    unsigned put = t->first_put[ref];

    return t->place[ref] = put && can_write_early(t, ref, put) ? slot_offset(t->ir->ops[put].aux)
                                                               : new_temporary(t, ir_is_wide(t->ir->ops[ref].type));
}

static bool is_small_constant(const Step *step)
{
    return step->kind == STEP_CONST && step->imm <= UINT32_MAX;
}

/* Adds a move or a small constant to a STEP_MOVES, if that has room and would do it in the right order. */
static bool add_to_moves(Step *moves, const Step *step)
{
    if (step->kind != STEP_MOVE) {
        if (moves->c != SINK)
            return false;
        *(moves->b == SINK ? &moves->aux : &moves->constant) = (uint32_t)step->imm;
        *(moves->b == SINK ? &moves->b : &moves->c) = step->d;
        return true;
    }
    if (moves->to != SINK || step->a == moves->b || step->a == moves->c || step->d == moves->b || step->d == moves->c)
        return false;
    *(moves->d == SINK ? &moves->a : &moves->from) = step->a;
    *(moves->d == SINK ? &moves->d : &moves->to) = step->d;
    return true;
}

/* Each step costs a jump that cold code mispredicts, and setting the flags alone would take three. */
static bool merge_moves(Step *last, const Step *step)
{
    Step moves = {STEP_MOVES, .d = SINK, .a = SINK, .b = SINK, .c = SINK, .to = SINK, .from = SINK};

    if (last->kind == STEP_MOVES)
        return add_to_moves(last, step);
    if ((last->kind != STEP_MOVE && !is_small_constant(last)) || !add_to_moves(&moves, last) ||
        !add_to_moves(&moves, step))
        return false;
    *last = moves;
    return true;
}

static bool is_fast_access(const Step *step)
{
    return step->kind >= STEP_LOAD_U8_BIG && step->kind <= STEP_STORE_U64_LITTLE;
}

/* Such an access ends by adding aux to c, as a push or a pop needs. */
static inline bool merge_increment(const Translator *t, Step *last, const Step *step)
{
    if (step->kind != (t->guest->address_bits == 32 ? STEP_ADD_I32_IMM : STEP_ADD_I64_IMM) || step->d != step->a ||
        (int64_t)step->imm != (int32_t)step->imm || !is_fast_access(last) || last->c != SINK)
        return false;
    last->c = step->d;
    last->aux = (uint32_t)step->imm;
    return true;
}

static inline __attribute__((always_inline)) void add_step(Translator *t, Step step)
{
    *t->next = step;
    t->next->instruction = (uint8_t)(t->instructions - 1);
    if (is_fast_access(&step)) {
        t->next->c = SINK;
        t->next->aux = 0;
    }
    if (t->next == t->barrier ||
        !(step.kind == STEP_MOVE || is_small_constant(&step) ? merge_moves(t->next - 1, t->next)
                                                             : merge_increment(t, t->next - 1, &step)))
        t->next++;
}

static uint16_t operand(Translator *t, IrRef ref)
{
    if (!ref || (ir_is_const(t->ir, ref) && !t->ir->ops[ref].imm))
        return WORKSPACE(zero);
    if (!t->place[ref]) {
        t->place[ref] = new_temporary(t, false);
        add_step(t, (Step){STEP_CONST, .d = t->place[ref], .imm = t->ir->ops[ref].imm});
    }
    return t->place[ref];
}

static void add_general(Translator *t, unsigned ref, StepKind kind)
{
    const IrOp *op = &t->ir->ops[ref];
    Step step = {kind, op->code, op->type, .aux = op->aux, .imm = op->imm};

    step.a = operand(t, op->args[0]);
    step.b = operand(t, op->args[1]);
    step.c = op->code == IR_SLIDE ? (uint16_t)bank_limit(t->guest, (int32_t)op->aux > 0) : operand(t, op->args[2]);
    if (op->code == IR_TO_INT)
        step.aux = t->ir->ops[op->args[0]].type;
    if (ir_properties[op->code] & IR_VALUE)
        step.d = destination(t, ref);
    add_step(t, step);
}

/* `kind` takes two operands, and the next kind takes one and a constant. */
static Step binary_step(Translator *t, const IrOp *op, StepKind kind)
{
    Step step = {kind, op->code, op->type, .aux = op->aux, .a = operand(t, op->args[0])};

    if (ir_is_const(t->ir, op->args[1])) {
        step.kind++;
        step.imm = t->ir->ops[op->args[1]].imm;
    } else {
        step.b = operand(t, op->args[1]);
    }
    return step;
}

static void add_pure(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];

#define X(name, width)                                         \
    if (op->code == IR_##name && op->type == IR_##width) {     \
        Step step = binary_step(t, op, STEP_##name##_##width); \
        step.d = destination(t, ref);                          \
        add_step(t, step);                                     \
        return;                                                \
    }
    FAST_OPERATIONS(X)
#undef X
    if (op->code == IR_SEXT && op->aux == 32 && op->type == IR_I64)
        add_general(t, ref, STEP_SEXT_32);
    else
        add_general(t, ref,
                    ir_is_wide(op->type)                          ? STEP_WIDE
                    : op->code == IR_SELECT && op->type != IR_I32 ? STEP_SELECT
                                                                  : STEP_PURE);
}

static StepKind memory_step(const Translator *t, const IrOp *op)
{
    unsigned usual = t->guest->address_bits == 32 ? IR_ADDRESS_32 : 0;

    if (ir_is_wide(op->type))
        return STEP_WIDE_MEMORY;
    if (t->is_checked)
        return STEP_MEMORY;

#define X(name, access)                                       \
    if (op->code == IR_LOAD && op->aux == (usual | (access))) \
        return STEP_LOAD_##name;
    FAST_LOADS(X)
#undef X
#define X(name, access)                                        \
    if (op->code == IR_STORE && op->aux == (usual | (access))) \
        return STEP_STORE_##name;
    FAST_STORES(X)
#undef X
    return STEP_MEMORY;
}

static StepKind move_step(IrType type)
{
    return !ir_is_wide(type) ? STEP_MOVE : type == IR_V256 ? STEP_MOVE_256 : STEP_MOVE_128;
}

/* Its bytes take the place of the next two steps. */
static void add_wide_constant(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];

    add_step(t, (Step){STEP_WIDE_CONST, .type = op->type, .d = destination(t, ref)});
    memset(t->next, 0, 2 * sizeof *t->next);
    *(IrWide *)t->next = ir_vector_constant(t->ir->ops, op);
    t->next += 2;
    t->barrier = t->next;
}

static void add_extended(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];
    Step step = {STEP_EXTENDED, .aux = op->aux, .a = operand(t, op->args[0]), .c = op->extended.bits, .imm = op->imm};

    step.d = destination(t, ref);
    add_step(t, step);
}

static void add_get(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];

    if (op->type != IR_F32 && slot_is_kept(t, op, ref, t->last_use[ref]))
        t->place[ref] = slot_offset(op->aux);
    else
        add_step(t, (Step){op->type == IR_F32 ? STEP_GET_32 : move_step(op->type), .d = destination(t, ref),
                           .a = slot_offset(op->aux)});
}

static void add_put(Translator *t, const IrOp *op, unsigned ref)
{
    IrRef value = op->args[0];
    uint16_t offset = slot_offset(op->aux);

    if (ir_is_const(t->ir, value) && t->ir->ops[value].imm)
        add_step(t, (Step){STEP_CONST, .d = offset, .imm = t->ir->ops[value].imm});
    else if (t->first_put[value] != ref || t->place[value] != offset)
        add_step(t,
                 (Step){op->type == IR_F32 ? STEP_PUT_32 : move_step(op->type), .d = offset, .a = operand(t, value)});
}

static void add_mark(Translator *t, const IrOp *op)
{
    IrRef pending = op->args[0];

    if (!t->instructions)
        t->first_pc = op->imm;

    Mark mark = {.offset = (uint16_t)(op->imm - t->first_pc), .mode = op->aux | (pending ? MODE_PENDING : 0)};

    if (ir_is_const(t->ir, pending))
        t->pending = t->ir->ops[pending].imm;
    else if (pending)
        mark.pending = t->place[pending];
    t->marks[t->instructions++] = mark;
}

static void add_branch(Translator *t, const IrOp *op)
{
    const IrOp *condition = &t->ir->ops[op->args[0]];

    t->exits[BLOCK_BRANCH] = ir_branch_target(t->ir->ops, op);
    if (op->args[0] == t->fused) {
        StepKind first = STEP_IF_EQ_I64 + condition->type * (STEP_IF_EQ_I32 - STEP_IF_EQ_I64);

        add_step(t, binary_step(t, condition, first + 2 * condition->aux));
    } else {
        add_step(t, (Step){STEP_BRANCH, .a = operand(t, op->args[0])});
    }
}

static void add_jump(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];

    if (op->code == IR_CALL && ir_is_const(t->ir, op->args[2])) {
        Location resume = {op->imm, 0, t->ir->ops[op->args[2]].imm};

        add_step(t, (Step){STEP_CALLING, .aux = block_hash(&resume), .c = (uint16_t)resume.mode, .imm = resume.pc});
    }
    if (ir_jump_target(t->ir->ops, op, &t->exits[BLOCK_ONWARD])) {
        add_step(t, (Step){.kind = STEP_ONWARD});
    } else {
        add_general(t, ref, STEP_JUMP);
        t->next[-1].aux = op->args[1] ? MODE_PENDING : 0;
    }
}

static void add_operation(Translator *t, unsigned ref)
{
    const IrOp *op = &t->ir->ops[ref];

    switch (op->type == IR_F80 ? IR_EXTENDED : op->code) {
    case IR_EXTENDED: add_extended(t, ref); break;
    case IR_GET: add_get(t, ref); break;
    case IR_PUT: add_put(t, op, ref); break;
    case IR_INSN: add_mark(t, op); break;
    case IR_COUNT: add_general(t, ref, STEP_COUNT); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_SWAP:
    case IR_CAS:
    case IR_LOAD_MASKED:
    case IR_STORE_MASKED:
    case IR_PROBE:
    case IR_FENCE: add_general(t, ref, memory_step(t, op)); break;
    case IR_VCONST: add_wide_constant(t, ref); break;
    case IR_LOW_HALF:
    case IR_VECTOR:
    case IR_VECTOR_FLOAT: add_general(t, ref, STEP_WIDE); break;
    case IR_READ: add_general(t, ref, STEP_READ); break;
    case IR_WRITE: add_general(t, ref, STEP_WRITE); break;
    case IR_PREFETCH: break;
    case IR_EACH: add_general(t, t->each = (IrRef)ref, STEP_EACH); break;
    case IR_NEXT: add_general(t, ref, STEP_AGAIN); break;
    case IR_COMPUTE: add_general(t, ref, STEP_COMPUTE); break;
    case IR_HELPER:
    case IR_NOTIFY: add_general(t, ref, STEP_HELPER); break;
    case IR_REMARK:
    case IR_OBSERVE: add_general(t, ref, STEP_REMARK); break;
    case IR_SLIDE: add_general(t, ref, STEP_SLIDE); break;
    case IR_TRAP_IF: add_general(t, ref, STEP_TRAP_IF); break;
    case IR_BRANCH: add_branch(t, op); break;
    case IR_JUMP:
    case IR_CALL:
    case IR_RETURN: add_jump(t, ref); break;
    default:
        if (ir_properties[op->code] & IR_SHARED)
            add_pure(t, ref);
        else
            add_general(t, ref, STEP_FLOAT);
    }
}

static void release(Translator *t, IrRef value, unsigned ref)
{
    if (value > t->each && t->last_use[value] <= ref && t->place[value] >= FIRST_TEMPORARY &&
        t->place[value] < sizeof(Cpu)) {
        struct Temporaries *pool = t->place[value] >= FIRST_WIDE ? &t->wide : &t->narrow;

        pool->spare[pool->spare_count++] = t->place[value];
        t->place[value] = 0;
    }
}

static void end_loop(Translator *t, unsigned ref)
{
    IrRef each = t->each;

    t->each = IR_NONE;
    for (IrRef value = 1; value <= each; value++)
        release(t, value, ref);
}

size_t interp_translate(const Ir *ir, const Cpu *cpu, Steps *space, size_t capacity)
{
    Translator t; /* too large to clear for every block */

    assert(ir->count <= MAX_OPS && cpu->guest->bank_slots <= MAX_BANK_SLOTS);
    /* Each operation makes at most three steps. */
    if (capacity < sizeof *space + 3 * sizeof(Step) * ir->count + sizeof(Tail) + sizeof t.marks)
        return 0;
    t.ir = ir;
    t.guest = cpu->guest;
    t.is_checked = cpu->checked;
    t.next = t.barrier = space->steps;
    t.narrow.spare_count = t.narrow.count = t.wide.spare_count = t.wide.count = 0;
    t.pending = t.instructions = t.each = t.first_put[IR_NONE] = 0;
    find_uses(&t);
    t.fused = find_fused(ir);
    for (unsigned ref = 1; ref < ir->count; ref++) {
        if (ir->ops[ref].code == IR_NOP || ir->ops[ref].code == IR_CONST || ref == t.fused)
            continue;
        add_operation(&t, ref);
        for (int i = 0; i < 3; i++)
            release(&t, ir->ops[ref].args[i], ref);
        release(&t, (IrRef)ref, ref);
        if (ir->ops[ref].code == IR_NEXT)
            end_loop(&t, ref);
    }

    Tail *tail = (Tail *)t.next;
    memcpy(tail->exits, t.exits, sizeof t.exits);
    tail->pending = t.pending;
    memcpy(tail->marks, t.marks, t.instructions * sizeof(Mark));
    space->tail = tail;
    return (size_t)((char *)(tail->marks + t.instructions) - (char *)space);
}
