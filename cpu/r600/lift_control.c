/* Control flow: the mask stack, loops, calls, and the turns that wavefronts take. */
#include <string.h>

#include "cpu/r600/lift.h"
#include "cpu/r600/steps.h"

#define LOOP(field) (WAVEFRONT(loops) + offsetof(R600Loop, field))

static void jump(R600Lifter *l, uint64_t pc, uint32_t mode)
{
    l->lifter->pc = pc;
    l->lifter->mode = mode;
    lift_end(l->lifter, ir_const(l->ir, mode));
}

void r600_go_on(R600Lifter *l)
{
    l->lifter->pc = l->cf_address + (l->cf.end_of_program ? 0 : R600_SLOT_SIZE);
    l->lifter->mode = l->cf.end_of_program ? R600_MODE_ENDING : 0;
}

static IrRef choose(Ir *ir, IrRef condition, IrRef then, IrRef otherwise)
{
    return ir_select(ir, IR_I64, condition, then, otherwise);
}

static IrRef is_empty(Ir *ir, IrRef lanes)
{
    return ir_cmp_imm(ir, COND_EQ, lanes, 0);
}

/* Those of the lanes that pass the instruction's condition. */
static IrRef passing(R600Lifter *l, IrRef lanes)
{
    Ir *ir = l->ir;

    if (l->cf.cond < R600_COND_BOOL)
        return l->cf.cond == R600_COND_ACTIVE ? lanes : ir_const(ir, 0);

    IrRef bit =
        ir_op_imm(ir, IR_AND, ir_read(ir, IR_I32, IR_NONE, offsetof(R600Cpu, booleans)), 1ULL << l->cf.cf_const);
    return choose(ir, ir_cmp_imm(ir, l->cf.cond == R600_COND_BOOL ? COND_NE : COND_EQ, bit, 0), lanes, ir_const(ir, 0));
}

static IrRef entry_at(const R600Lifter *l, IrRef index, unsigned size, unsigned count)
{
    Ir *ir = l->ir;
    IrRef offset =
        ir_op_imm(ir, IR_SHL, count ? ir_op_imm(ir, IR_AND, index, count - 1) : index, (unsigned)__builtin_ctz(size));

    return ir_op(ir, IR_ADD, current_wavefront(l), offset);
}

static IrRef mask_at(const R600Lifter *l, IrRef depth)
{
    return ir_read(l->ir, IR_I64, entry_at(l, depth, sizeof(uint64_t), R600_STACK_DEPTH), WAVEFRONT(masks));
}

static void save_mask(const R600Lifter *l)
{
    Ir *ir = l->ir;

    ir_write(ir, IR_I64, entry_at(l, GET(ir, depth), sizeof(uint64_t), 0), WAVEFRONT(masks), GET(ir, active));
}

static IrRef loop_at(const R600Lifter *l, IrRef level)
{
    return entry_at(l, level, sizeof(R600Loop), 0);
}

IrRef r600_loop_index(const R600Lifter *l)
{
    return ir_read(l->ir, IR_I32, loop_at(l, GET(l->ir, loop)), LOOP(index));
}

static void need_room(Ir *ir, IrRef used, unsigned capacity)
{
    ir_trap_if(ir, ir_cmp_imm(ir, COND_GEU, used, capacity), R600_TRAP_OVERFLOW, ir_const(ir, 0));
}

static void need_entries(Ir *ir, IrRef used, IrRef wanted)
{
    ir_trap_if(ir, ir_cmp(ir, COND_LTU, IR_I64, used, wanted), R600_TRAP_UNDERFLOW, ir_const(ir, 0));
}

static void push(const R600Lifter *l)
{
    Ir *ir = l->ir;

    need_room(ir, GET(ir, depth), R600_STACK_DEPTH);
    save_mask(l);
    PUT(ir, depth, ir_op_imm(ir, IR_ADD, GET(ir, depth), 1));
}

/* The mask `count` entries down, less the lanes that have since left the loop or died. */
static IrRef saved_mask(const R600Lifter *l, unsigned count)
{
    Ir *ir = l->ir;

    return ir_op(ir, IR_AND, mask_at(l, ir_op_imm(ir, IR_SUB, GET(ir, depth), count)), GET(ir, running));
}

static void pop(const R600Lifter *l, unsigned count)
{
    Ir *ir = l->ir;

    if (!count)
        return;
    PUT(ir, active, saved_mask(l, count));
    PUT(ir, depth, ir_op_imm(ir, IR_SUB, GET(ir, depth), count));
}

/* Pops, if the jump is taken. */
static void lift_jump(R600Lifter *l, IrRef jumps, IrRef active)
{
    Ir *ir = l->ir;

    if (l->cf.pop_count) {
        IrRef popped = ir_op_imm(ir, IR_MUL, jumps, l->cf.pop_count);

        need_entries(ir, GET(ir, depth), popped);
        active = choose(ir, jumps, saved_mask(l, l->cf.pop_count), active);
        PUT(ir, depth, ir_op(ir, IR_SUB, GET(ir, depth), popped));
    }
    PUT(ir, active, active);
}

static IrRef active_after_else(R600Lifter *l)
{
    return ir_op(l->ir, IR_XOR, GET(l->ir, active), passing(l, saved_mask(l, 1)));
}

static IrRef loop_constant(R600Lifter *l)
{
    return ir_read(l->ir, IR_I32, IR_NONE, offsetof(R600Cpu, loop_constants) + 4 * (size_t)l->cf.cf_const);
}

static IrRef loop_turns(R600Lifter *l)
{
    return l->cf.op == R600_CF_LOOP_START_DX10 ? ir_const(l->ir, UINT64_MAX)
                                               : ir_op_imm(l->ir, IR_AND, loop_constant(l), 0xfff);
}

/* A plan's loops have no count, no index and no CONTINUE, and so need only the lanes that run outside them. */
static IrRef planned_loop_field(const R600Lifter *l, size_t field)
{
    const R600Step *start = l->step;

    while (start->loops == l->step->loops && start->scope)
        start = start->scope;
    return ir_const(l->ir, field == LOOP(depth) ? start->depth + 1 : 0);
}

static IrRef loop_field(const R600Lifter *l, size_t field)
{
    if (l->step && field != LOOP(running))
        return planned_loop_field(l, field);
    return ir_read(l->ir, IR_I64, loop_at(l, GET(l->ir, loop)), field);
}

static void set_loop_field(const R600Lifter *l, IrRef loop, size_t field, IrRef value)
{
    if (!l->step || field == LOOP(running))
        ir_write(l->ir, IR_I64, loop, field, value);
}

static IrRef loop_survivors(const R600Lifter *l)
{
    return ir_op(l->ir, IR_OR, GET(l->ir, active), loop_field(l, LOOP(continued)));
}

static void lift_loop_start(R600Lifter *l, IrRef skips)
{
    Ir *ir = l->ir;
    IrRef constant = loop_constant(l), enters = ir_op_imm(ir, IR_XOR, skips, 1);
    IrRef loop = loop_at(l, ir_op_imm(ir, IR_ADD, GET(ir, loop), 1));
    bool sets_index = l->cf.op == R600_CF_LOOP_START;

    need_room(ir, GET(ir, depth), R600_STACK_DEPTH);
    need_room(ir, GET(ir, loop), R600_LOOP_DEPTH);
    save_mask(l);
    set_loop_field(l, loop, LOOP(depth), ir_op_imm(ir, IR_ADD, GET(ir, depth), 1));
    set_loop_field(l, loop, LOOP(running), GET(ir, running));
    set_loop_field(l, loop, LOOP(continued), ir_const(ir, 0));
    set_loop_field(l, loop, LOOP(turns), loop_turns(l));
    set_loop_field(l, loop, LOOP(index),
                   sets_index ? ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, constant, 12), 0xfff) : r600_loop_index(l));
    set_loop_field(l, loop, LOOP(step),
                   sets_index ? ir_sext(ir, ir_op_imm(ir, IR_SHR, constant, 24), 8) : ir_const(ir, 0));
    PUT(ir, depth, ir_op(ir, IR_ADD, GET(ir, depth), enters));
    PUT(ir, loop, ir_op(ir, IR_ADD, GET(ir, loop), enters));
}

static void add_to_loop(const R600Lifter *l, size_t field, IrRef amount)
{
    Ir *ir = l->ir;

    set_loop_field(l, loop_at(l, GET(ir, loop)), field, ir_op(ir, IR_ADD, loop_field(l, field), amount));
}

static void lift_loop_end(const R600Lifter *l, IrRef repeats)
{
    Ir *ir = l->ir;

    need_entries(ir, GET(ir, loop), ir_const(ir, 1));

    IrRef ends = ir_op_imm(ir, IR_XOR, repeats, 1), depth = ir_op(ir, IR_SUB, loop_field(l, LOOP(depth)), ends);
    IrRef outside = ir_op(ir, IR_AND, loop_field(l, LOOP(running)), GET(ir, alive));

    PUT(ir, active, choose(ir, repeats, loop_survivors(l), ir_op(ir, IR_AND, mask_at(l, depth), outside)));
    PUT(ir, running, choose(ir, repeats, ir_op(ir, IR_OR, GET(ir, running), loop_field(l, LOOP(continued))), outside));
    PUT(ir, depth, depth);
    add_to_loop(l, LOOP(turns), ir_const(ir, UINT64_MAX));
    add_to_loop(l, LOOP(index), loop_field(l, LOOP(step)));
    set_loop_field(l, loop_at(l, GET(ir, loop)), LOOP(continued), ir_const(ir, 0));
    PUT(ir, loop, ir_op(ir, IR_SUB, GET(ir, loop), ends));
}

static void leave_turn(const R600Lifter *l, IrRef lanes, bool continues)
{
    Ir *ir = l->ir;

    if (continues)
        add_to_loop(l, LOOP(continued), lanes);
    PUT(ir, running, ir_and_not(ir, GET(ir, running), lanes));
    PUT(ir, active, ir_and_not(ir, GET(ir, active), lanes));
}

static void lift_loop_exit(R600Lifter *l, IrRef unwinds)
{
    Ir *ir = l->ir;

    need_entries(ir, GET(ir, loop), ir_const(ir, 1));
    leave_turn(l, passing(l, GET(ir, active)), l->cf.op == R600_CF_LOOP_CONTINUE);
    PUT(ir, depth, choose(ir, unwinds, loop_field(l, LOOP(depth)), GET(ir, depth)));
}

static void lift_call(R600Lifter *l, IrRef calls)
{
    Ir *ir = l->ir;
    IrRef depth = ir_read(ir, IR_I64, current_wavefront(l), WAVEFRONT(call_depth));

    need_room(ir, depth, R600_CALL_DEPTH);
    ir_write(ir, IR_I64, entry_at(l, depth, sizeof(uint64_t), 0), WAVEFRONT(returns),
             ir_const(ir, l->cf_address + R600_SLOT_SIZE));
    ir_write(ir, IR_I64, current_wavefront(l), WAVEFRONT(call_depth), ir_op(ir, IR_ADD, depth, calls));
}

static void jump_computed(R600Lifter *l, IrRef pc, IrRef mode)
{
    l->lifter->pending = pc;
    lift_transfer(l->lifter, mode);
}

static void lift_return(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef depth = ir_read(ir, IR_I64, current_wavefront(l), WAVEFRONT(call_depth));

    need_entries(ir, depth, ir_const(ir, 1));
    depth = ir_op_imm(ir, IR_SUB, depth, 1);
    ir_write(ir, IR_I64, current_wavefront(l), WAVEFRONT(call_depth), depth);
    jump_computed(l, ir_read(ir, IR_I64, entry_at(l, depth, sizeof(uint64_t), 0), WAVEFRONT(returns)), ir_const(ir, 0));
}

/* A plan has the rest of R600Control. */
static size_t saved_size(const R600Lifter *l)
{
    return l->step ? offsetof(R600Control, depth) : sizeof(R600Control);
}

static void resume(R600Lifter *l, IrRef wavefront)
{
    Ir *ir = l->ir;

    for (size_t field = 0; field < saved_size(l); field += sizeof(uint64_t))
        ir_put(ir, IR_I64, offsetof(R600Cpu, now) + field, ir_read(ir, IR_I64, wavefront, WAVEFRONT(control) + field));

    IrRef pc = ir_read(ir, IR_I64, wavefront, WAVEFRONT(pc));
    jump_computed(l, pc, ir_read(ir, IR_I64, wavefront, WAVEFRONT(mode)));
}

/* A barrier needs no count: when the ring comes round again, every other wavefront has reached one or ended. */
void r600_yield(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef wavefront = current_wavefront(l);

    for (size_t field = 0; field < saved_size(l); field += sizeof(uint64_t))
        ir_write(ir, IR_I64, wavefront, WAVEFRONT(control) + field, ir_get(ir, IR_I64, offsetof(R600Cpu, now) + field));
    ir_write(ir, IR_I64, wavefront, WAVEFRONT(pc), ir_const(ir, l->lifter->pc));
    ir_write(ir, IR_I64, wavefront, WAVEFRONT(mode), ir_const(ir, l->lifter->mode));

    IrRef next = ir_read(ir, IR_I64, wavefront, WAVEFRONT(next));
    ir_write(ir, IR_I64, IR_NONE, offsetof(R600Cpu, wavefront), next);
    ir_write(ir, IR_I64, IR_NONE, offsetof(R600Cpu, file), ir_read(ir, IR_I64, next, WAVEFRONT(file)));
    resume(l, next);
}

static void lift_end_of_program(R600Lifter *l)
{
    Ir *ir = l->ir;

    ir_call(ir, IR_NOTIFY, l->is_alone ? &r600_replace_wavefront : &r600_end_wavefront, IR_NONE, IR_NONE, IR_NONE);
    if (!l->is_alone) {
        resume(l, current_wavefront(l));
        return;
    }

    IrRef lanes = ir_read(ir, IR_I64, IR_NONE, WAVEFRONT(lanes));
    PUT(ir, active, lanes);
    PUT(ir, next_active, lanes);
    PUT(ir, running, lanes);
    PUT(ir, alive, lanes);
    PUT(ir, predicate, ir_const(ir, 0));
    jump(l, l->program, 0);
}

void r600_kill(Ir *ir, IrRef lanes)
{
    PUT(ir, alive, ir_and_not(ir, GET(ir, alive), lanes));
    PUT(ir, running, ir_and_not(ir, GET(ir, running), lanes));
    PUT(ir, next_active, ir_and_not(ir, GET(ir, next_active), lanes));
}

static unsigned pops_after(R600CfOp op)
{
    return op == R600_CF_ALU_POP_AFTER ? 1 : op == R600_CF_ALU_POP2_AFTER ? 2 : 0;
}

/* What follows the clause is checked here, since by then the last group will have written its results. */
void r600_open_clause(R600Lifter *l)
{
    Ir *ir = l->ir;
    R600CfOp op = l->cf.op;

    if (r600_cf_form(&l->cf) != R600_FORM_ALU)
        return;
    if (op == R600_CF_ALU_PUSH_BEFORE)
        push(l);
    else if (op == R600_CF_ALU_BREAK || op == R600_CF_ALU_CONTINUE)
        need_entries(ir, GET(ir, loop), ir_const(ir, 1));
    else if (op != R600_CF_ALU)
        need_entries(ir, GET(ir, depth), ir_const(ir, op == R600_CF_ALU_ELSE_AFTER ? 1 : pops_after(op)));
    PUT(ir, next_active, GET(ir, active));
}

static void enter_clause(R600Lifter *l)
{
    Ir *ir = l->ir;
    uint64_t clause = (l->cf_address - l->program) / R600_SLOT_SIZE + 1;

    if (clause > R600_MODE_CLAUSE) {
        r600_refuse(l, R600_ILLEGAL_PLACE);
        return;
    }
    r600_open_clause(l);
    if (r600_cf_form(&l->cf) == R600_FORM_ALU)
        r600_branch(l, ir_cmp_imm(ir, COND_EQ, GET(ir, active), UINT64_MAX), clause_start(l), clause | R600_MODE_FULL);
    jump(l, clause_start(l), (uint32_t)clause);
}

void r600_close_clause(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef switched_off = ir_op(ir, IR_AND, ir_and_not(ir, GET(ir, active), GET(ir, next_active)), GET(ir, running));

    PUT(ir, active, GET(ir, next_active));
    pop(l, pops_after(l->cf.op));
    if (l->cf.op == R600_CF_ALU_ELSE_AFTER)
        PUT(ir, active, ir_and_not(ir, saved_mask(l, 1), GET(ir, active)));
    if (l->cf.op == R600_CF_ALU_BREAK || l->cf.op == R600_CF_ALU_CONTINUE)
        leave_turn(l, switched_off, l->cf.op == R600_CF_ALU_CONTINUE);
    r600_go_on(l);
}

/* Those that neither jump nor end the block. */
static bool lift_straight(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef lanes = passing(l, GET(ir, active));

    switch (l->cf.op) {
    case R600_CF_PUSH:
        push(l);
        PUT(ir, active, lanes);
        return true;
    case R600_CF_POP:
        need_entries(ir, GET(ir, depth), ir_const(ir, l->cf.pop_count));
        pop(l, l->cf.pop_count);
        return true;
    case R600_CF_KILL:
        r600_kill(ir, lanes);
        PUT(ir, active, ir_and_not(ir, GET(ir, active), lanes));
        return true;
    case R600_CF_EMIT_VERTEX: r600_call(l, &r600_emit_vertex, lanes, 0, IR_NONE); return true;
    case R600_CF_ALU_EXT: return !memcmp(l->cf.kcache_index_mode, (uint8_t[4]){0}, 4); /* the clause reads the rest */
    case R600_CF_CALL_FS:  /* a launch has fetched the attributes */
    case R600_CF_WAIT_ACK: /* every store is complete at once */
    case R600_CF_NOP: return true;
    default: return false;
    }
}

/* Whether the instruction will go to its address, or IR_NONE if it is not one that may. */
static IrRef is_taken(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef lanes = passing(l, GET(ir, active)), left;

    switch (l->cf.op) {
    case R600_CF_JUMP: return is_empty(ir, lanes);
    case R600_CF_ELSE: return is_empty(ir, active_after_else(l));
    case R600_CF_CALL: return ir_cmp_imm(ir, COND_NE, lanes, 0);
    case R600_CF_LOOP_START:
    case R600_CF_LOOP_START_DX10:
    case R600_CF_LOOP_START_NO_AL: return ir_op(ir, IR_OR, is_empty(ir, lanes), is_empty(ir, loop_turns(l)));
    case R600_CF_LOOP_END:
        left = choose(ir, ir_cmp_imm(ir, COND_EQ, loop_field(l, LOOP(turns)), 1), ir_const(ir, 0), loop_survivors(l));
        return ir_cmp_imm(ir, COND_NE, passing(l, left), 0);
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE:
        left = mask_at(l, ir_op_imm(ir, IR_SUB, loop_field(l, LOOP(depth)), 1));
        return is_empty(ir, ir_op(ir, IR_AND, left, ir_and_not(ir, GET(ir, running), lanes)));
    default: return IR_NONE;
    }
}

/* What a branch does to the masks depends on whether it is taken. Testing that first, in a block of its own, lets the
 * host predict it and run ahead of the lanes that decide it. */
static void lift_branch(R600Lifter *l, IrRef taken)
{
    Lifter *lifter = l->lifter;
    Ir *ir = l->ir;

    if (!lifter->mode && lifter->may_fuse) {
        r600_branch(l, taken, lifter->pc, R600_MODE_TAKEN);
        jump(l, lifter->pc, R600_MODE_UNTAKEN);
        return;
    }
    r600_begin(l, R600_SLOT_SIZE);
    taken = lifter->mode ? ir_const(ir, lifter->mode == R600_MODE_TAKEN) : taken;
    switch (l->cf.op) {
    case R600_CF_JUMP: lift_jump(l, taken, GET(ir, active)); break;
    case R600_CF_ELSE:
        need_entries(ir, GET(ir, depth), ir_const(ir, 1));
        lift_jump(l, taken, active_after_else(l));
        break;
    case R600_CF_CALL: lift_call(l, taken); break;
    case R600_CF_LOOP_END: lift_loop_end(l, taken); break;
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE: lift_loop_exit(l, taken); break;
    default: lift_loop_start(l, taken);
    }
    if (!lifter->mode)
        r600_branch(l, taken, clause_start(l), 0);
    if (lifter->mode == R600_MODE_TAKEN) {
        jump(l, clause_start(l), 0);
    } else {
        r600_go_on(l);
        jump(l, lifter->pc, lifter->mode);
    }
}

void r600_lift_control(R600Lifter *l)
{
    const R600Cf *cf = &l->cf;
    bool ends =
        l->lifter->mode == R600_MODE_ENDING || cf->op == R600_CF_END || (cf->op == R600_CF_NOP && cf->end_of_program);
    IrRef taken = ends ? IR_NONE : is_taken(l);

    l->lifter->end = l->cf_address + R600_SLOT_SIZE;
    if (taken) {
        lift_branch(l, taken);
        return;
    }
    r600_begin(l, R600_SLOT_SIZE);
    if (ends)
        lift_end_of_program(l);
    else if (cf->op == R600_CF_RETURN)
        lift_return(l);
    else if (r600_clause_size(cf) && cf->op != R600_CF_GDS)
        enter_clause(l);
    else if (cf->burst)
        r600_lift_export(l);
    else if (lift_straight(l))
        r600_go_on(l);
    else
        r600_refuse(l, cf->op ? R600_ILLEGAL_MISSING : R600_ILLEGAL_OPCODE);
}
