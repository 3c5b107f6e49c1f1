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
    IrRef ref;   /* the operation in hand */
    IrRef each;  /* the start of the open loop, through which earlier values must last */
    IrRef fused; /* a comparison that the branch makes itself */
    struct Temporaries {
        unsigned count;
        IrRef holders[TEMPORARIES];
    } narrow, wide;
    struct Use {
        IrRef last, first_put;
        IrRef next_writer; /* the first later operation that may write a slot */
        uint16_t place;    /* 0 for a constant that no step has needed */
    } uses[MAX_OPS];
} Translator;

static void note_use(Translator *t, IrRef value, IrRef user)
{
    t->uses[value].last = t->uses[value].last > user ? t->uses[value].last : user;
}

/* Lists, last first, the operations that need steps. Returns the end of the list. */
static IrRef *find_uses(Translator *t, IrRef *list)
{
    const Ir *ir = t->ir;
    IrRef next_writer = (IrRef)ir->count, instruction_end = (IrRef)ir->count;

    memset(t->uses, 0, ir->count * sizeof *t->uses);
    for (IrRef ref = (IrRef)ir->count; --ref;) {
        const IrOp *op = &ir->ops[ref];

        if (op->code == IR_CONST || !(t->uses[ref].last || ir_properties[op->code] & IR_EFFECT))
            continue;
        *list++ = ref;
        t->uses[ref].next_writer = next_writer;
        if (op->code == IR_INSN) { /* a stop reads the pending target */
            note_use(t, op->args[0], instruction_end - 1);
            instruction_end = ref;
            continue;
        }
        note_use(t, op->args[0], ref);
        if (op->code == IR_PUT) {
            t->uses[op->args[0]].first_put = next_writer = ref;
            continue;
        }
        note_use(t, op->args[1], ref);
        note_use(t, op->args[2], ref);
        if (op->code == IR_HELPER || op->code == IR_SLIDE)
            next_writer = ref;
    }
    return list;
}

static uint16_t slot_offset(IrSlot slot)
{
    assert(slot & IR_BANKED || slot <= UINT16_MAX);
    return step_offset(slot);
}

/* Whether the slot of `access` is left alone by the operations strictly between two others. */
ALWAYS_INLINE bool slot_is_kept(const Translator *t, const IrOp *access, unsigned after, unsigned before)
{
    for (unsigned ref = t->uses[after].next_writer; ref < before; ref = t->uses[ref].next_writer) {
        const IrOp *op = &t->ir->ops[ref];

        if (op->code == IR_PUT ? ir_slots_overlap(op->aux, op->type, access->aux, access->type)
                               : op->code == IR_HELPER || access->aux & IR_BANKED)
            return false;
    }
    return true;
}

/* Takes the first temporary whose value has served. */
static uint16_t new_temporary(Translator *t, IrRef value)
{
    const bool is_wide = ir_is_wide(t->ir->ops[value].type);
    struct Temporaries *pool = is_wide ? &t->wide : &t->narrow;
    unsigned i = 0;

    while (i < pool->count && (pool->holders[i] <= t->each || t->uses[pool->holders[i]].last >= t->ref))
        i++;
    assert(i < (is_wide ? WIDE_TEMPORARIES : TEMPORARIES));
    pool->count += i == pool->count;
    pool->holders[i] = value;
    return t->uses[value].place = (uint16_t)(is_wide ? FIRST_WIDE + sizeof(IrWide) * i : FIRST_TEMPORARY + 8 * i);
}

/* A comparison just before the branch can have no other use. */
static IrRef find_fused(const Ir *ir, const IrRef *list, const IrRef *end)
{
    const IrOp *branch = end - list > 2 ? &ir->ops[list[1]] : NULL;

    return branch && branch->code == IR_BRANCH && branch->args[0] == list[2] && ir->ops[list[2]].code == IR_CMP
               ? list[2]
               : IR_NONE;
}

static bool is_held_in(const Translator *t, IrRef value, uint16_t offset, IrType type)
{
    return ir_slots_overlap(t->uses[value].place, ir_result_type(&t->ir->ops[value]), offset, type);
}

/* A value can be made in the slot where it will be put, if nothing could notice the early write. */
static bool can_write_early(const Translator *t, unsigned ref, unsigned put)
{
    const IrOp *ops = t->ir->ops;
    uint16_t offset = slot_offset(ops[put].aux);

    if (ops[put].type == IR_F32 || !slot_is_kept(t, &ops[put], ref, put) ||
        !slot_is_kept(t, &ops[put], put, t->uses[ref].last))
        return false;
    for (unsigned between = ref + 1; between < put; between++) {
        const IrOp *op = &ops[between];

        if (!t->uses[between].next_writer) /* it has no step */
            continue;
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
    unsigned put = t->uses[ref].first_put;

    if (put && can_write_early(t, ref, put))
        return t->uses[ref].place = slot_offset(t->ir->ops[put].aux);
    return new_temporary(t, (IrRef)ref);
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
static bool merge_increment(const Translator *t, Step *last, const Step *step)
{
    if (step->kind != (t->guest->address_bits == 32 ? STEP_ADD_I32_IMM : STEP_ADD_I64_IMM) || step->d != step->a ||
        (int64_t)step->imm != (int32_t)step->imm || !is_fast_access(last) || last->c != SINK)
        return false;
    last->c = step->d;
    last->aux = (uint32_t)step->imm;
    return true;
}

ALWAYS_INLINE Step *add_step(Translator *t, Step step)
{
    step.instruction = (uint8_t)(t->instructions - 1);
    *t->next = step;
    return t->next++;
}

/* For any step that only copies. */
ALWAYS_INLINE void add_move(Translator *t, Step step)
{
    Step *added = add_step(t, step);

    if (added != t->barrier && (step.kind == STEP_MOVE || is_small_constant(&step)) && merge_moves(added - 1, added))
        t->next--;
}

static uint16_t place_constant(Translator *t, IrRef ref)
{
    if (!ref || !t->ir->ops[ref].imm)
        return t->uses[ref].place = WORKSPACE(zero);
    add_move(t, (Step){STEP_CONST, .d = new_temporary(t, ref), .imm = t->ir->ops[ref].imm});
    return t->uses[ref].place;
}

ALWAYS_INLINE uint16_t operand(Translator *t, IrRef ref)
{
    return t->uses[ref].place ? t->uses[ref].place : place_constant(t, ref);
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
ALWAYS_INLINE Step binary_step(Translator *t, const IrOp *op, StepKind kind)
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
#define X(name, width) [IR_##name][IR_##width] = STEP_##name##_##width + 1,
    static const uint8_t fast_steps[IR_CODE_COUNT][IR_F80] = {FAST_OPERATIONS(X)};
#undef X
    const IrOp *op = &t->ir->ops[ref];

    if (fast_steps[op->code][op->type]) {
        Step step = binary_step(t, op, fast_steps[op->code][op->type] - 1);

        step.d = destination(t, ref);
        if (t->next == t->barrier || !merge_increment(t, t->next - 1, &step))
            add_step(t, step);
    } else if (op->code == IR_SEXT && op->aux == 32 && op->type == IR_I64) {
        add_general(t, ref, STEP_SEXT_32);
    } else {
        add_general(t, ref,
                    ir_is_wide(op->type)                          ? STEP_WIDE
                    : op->code == IR_SELECT && op->type != IR_I32 ? STEP_SELECT
                                                                  : STEP_PURE);
    }
}

static void add_access(Translator *t, unsigned ref)
{
#define LOADING(name, access) [access] = STEP_LOAD_##name,
#define STORING(name, access) [access] = STEP_STORE_##name,
    static const uint8_t fast_steps[2][IR_HALF_ALIGNED] = {{FAST_LOADS(LOADING)}, {FAST_STORES(STORING)}};
    const IrOp *op = &t->ir->ops[ref];
    const unsigned access = (op->aux & ~(unsigned)IR_HALVES) ^ (t->guest->address_bits == 32 ? IR_ADDRESS_32 : 0);
    const bool may_be_fast = op->code <= IR_STORE && access < IR_HALF_ALIGNED && !t->is_checked;
    const StepKind kind = may_be_fast ? fast_steps[op->code == IR_STORE][access] : 0;

    if (!kind || ir_is_wide(op->type)) {
        add_general(t, ref, ir_is_wide(op->type) ? STEP_WIDE_MEMORY : STEP_MEMORY);
        return;
    }

    const uint16_t address = operand(t, op->args[0]), value = operand(t, op->args[1]);
    const uint16_t result = op->code == IR_LOAD ? destination(t, ref) : 0;

    add_step(t, (Step){kind, op->code, op->type, .d = result, .a = address, .b = value, .c = SINK, .imm = op->imm});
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

    if (op->type != IR_F32 && slot_is_kept(t, op, ref, t->uses[ref].last))
        t->uses[ref].place = slot_offset(op->aux);
    else
        add_move(t, (Step){op->type == IR_F32 ? STEP_GET_32 : move_step(op->type), .d = destination(t, ref),
                           .a = slot_offset(op->aux)});
}

static void add_put(Translator *t, const IrOp *op, unsigned ref)
{
    IrRef value = op->args[0];
    uint16_t offset = slot_offset(op->aux);

    if (ir_is_const(t->ir, value) && t->ir->ops[value].imm)
        add_move(t, (Step){STEP_CONST, .d = offset, .imm = t->ir->ops[value].imm});
    else if (t->uses[value].first_put != ref || t->uses[value].place != offset)
        add_move(t,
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
        mark.pending = t->uses[pending].place;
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
    case IR_FENCE: add_access(t, ref); break;
    case IR_VCONST: add_wide_constant(t, ref); break;
    case IR_LOW_HALF:
    case IR_VECTOR:
    case IR_VECTOR_FLOAT: add_general(t, ref, STEP_WIDE); break;
    case IR_READ: add_general(t, ref, STEP_READ); break;
    case IR_WRITE: add_general(t, ref, STEP_WRITE); break;
    case IR_FORETELL:
    case IR_PREFETCH: break;
    case IR_EACH: add_general(t, t->each = (IrRef)ref, STEP_EACH); break;
    case IR_NEXT:
        add_general(t, ref, STEP_AGAIN);
        t->each = IR_NONE;
        break;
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

size_t interp_translate(const Ir *ir, const Cpu *cpu, Steps *space, size_t capacity)
{
    Translator t; /* too large to clear for every block */
    IrRef list[MAX_OPS];

    assert(ir->count <= MAX_OPS && cpu->guest->bank_slots <= MAX_BANK_SLOTS);
    /* Each operation makes at most three steps. */
    if (capacity < sizeof *space + 3 * sizeof(Step) * ir->count + sizeof(Tail) + sizeof t.marks)
        return 0;
    t.ir = ir;
    t.guest = cpu->guest;
    t.is_checked = cpu->checked;
    t.next = t.barrier = space->steps;
    t.narrow.count = t.wide.count = 0;
    t.pending = t.instructions = t.each = 0;

    const IrRef *next = find_uses(&t, list);

    t.uses[IR_NONE].place = WORKSPACE(zero);
    t.fused = find_fused(ir, list, next);
    while (next > list)
        if ((t.ref = *--next) != t.fused)
            add_operation(&t, t.ref);

    Tail *tail = (Tail *)t.next;
    memcpy(tail->exits, t.exits, sizeof t.exits);
    tail->pending = t.pending;
    memcpy(tail->marks, t.marks, t.instructions * sizeof(Mark));
    space->tail = tail;
    return (size_t)((char *)(tail->marks + t.instructions) - (char *)space);
}
