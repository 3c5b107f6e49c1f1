/* Control flow: the mask stack, loops, calls, and the turns that wavefronts take. */
#include "cpu/r600/lift.h"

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

static void branch(R600Lifter *l, IrRef condition, uint32_t mode)
{
    ir_emit(l->ir, (IrOp){.code = IR_BRANCH, .args = {condition, ir_const(l->ir, clause_start(l))}, .aux = mode});
}

/* To the instruction's address, or else on. */
static void branch_or_go_on(R600Lifter *l, IrRef condition)
{
    branch(l, condition, 0);
    r600_go_on(l);
    jump(l, l->lifter->pc, l->lifter->mode);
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

static IrRef entry_at(Ir *ir, IrRef index, unsigned size, unsigned count)
{
    IrRef offset =
        ir_op_imm(ir, IR_SHL, count ? ir_op_imm(ir, IR_AND, index, count - 1) : index, (unsigned)__builtin_ctz(size));

    return ir_op(ir, IR_ADD, current_wavefront(ir), offset);
}

static IrRef mask_at(Ir *ir, IrRef depth)
{
    return ir_read(ir, IR_I64, entry_at(ir, depth, sizeof(uint64_t), R600_STACK_DEPTH), WAVEFRONT(masks));
}

static void save_mask(Ir *ir)
{
    ir_write(ir, IR_I64, entry_at(ir, GET(ir, depth), sizeof(uint64_t), 0), WAVEFRONT(masks), GET(ir, active));
}

static IrRef loop_at(Ir *ir, IrRef level)
{
    return entry_at(ir, level, sizeof(R600Loop), 0);
}

IrRef r600_loop_index(Ir *ir)
{
    return ir_read(ir, IR_I32, loop_at(ir, GET(ir, loop)), LOOP(index));
}

static void need_room(Ir *ir, IrRef used, unsigned capacity)
{
    ir_trap_if(ir, ir_cmp_imm(ir, COND_GEU, used, capacity), R600_TRAP_OVERFLOW, ir_const(ir, 0));
}

static void need_entries(Ir *ir, IrRef used, IrRef wanted)
{
    ir_trap_if(ir, ir_cmp(ir, COND_LTU, IR_I64, used, wanted), R600_TRAP_UNDERFLOW, ir_const(ir, 0));
}

static void push(Ir *ir)
{
    need_room(ir, GET(ir, depth), R600_STACK_DEPTH);
    save_mask(ir);
    PUT(ir, depth, ir_op_imm(ir, IR_ADD, GET(ir, depth), 1));
}

/* The mask `count` entries down, less the lanes that have since left the loop or died. */
static IrRef saved_mask(Ir *ir, unsigned count)
{
    return ir_op(ir, IR_AND, mask_at(ir, ir_op_imm(ir, IR_SUB, GET(ir, depth), count)), GET(ir, running));
}

static void pop(Ir *ir, unsigned count)
{
    if (!count)
        return;
    PUT(ir, active, saved_mask(ir, count));
    PUT(ir, depth, ir_op_imm(ir, IR_SUB, GET(ir, depth), count));
}

/* Makes these the active lanes, but pops and jumps if none of `wanted` is left. */
static void jump_if_none(R600Lifter *l, IrRef active, IrRef wanted)
{
    Ir *ir = l->ir;
    IrRef jumps = is_empty(ir, wanted);

    if (l->cf.pop_count) {
        IrRef popped = ir_op_imm(ir, IR_MUL, jumps, l->cf.pop_count);

        need_entries(ir, GET(ir, depth), popped);
        active = choose(ir, jumps, saved_mask(ir, l->cf.pop_count), active);
        PUT(ir, depth, ir_op(ir, IR_SUB, GET(ir, depth), popped));
    }
    PUT(ir, active, active);
    branch_or_go_on(l, jumps);
}

static void lift_else(R600Lifter *l)
{
    Ir *ir = l->ir;

    need_entries(ir, GET(ir, depth), ir_const(ir, 1));

    IrRef active = ir_op(ir, IR_XOR, GET(ir, active), passing(l, saved_mask(ir, 1)));
    jump_if_none(l, active, active);
}

static void lift_loop_start(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef constant = ir_read(ir, IR_I32, IR_NONE, offsetof(R600Cpu, loop_constants) + 4 * (size_t)l->cf.cf_const);
    IrRef turns =
        l->cf.op == R600_CF_LOOP_START_DX10 ? ir_const(ir, UINT64_MAX) : ir_op_imm(ir, IR_AND, constant, 0xfff);
    IrRef skips = ir_op(ir, IR_OR, is_empty(ir, passing(l, GET(ir, active))), is_empty(ir, turns));
    IrRef enters = ir_op_imm(ir, IR_XOR, skips, 1), loop = loop_at(ir, ir_op_imm(ir, IR_ADD, GET(ir, loop), 1));
    bool sets_index = l->cf.op == R600_CF_LOOP_START;

    need_room(ir, GET(ir, depth), R600_STACK_DEPTH);
    need_room(ir, GET(ir, loop), R600_LOOP_DEPTH);
    save_mask(ir);
    ir_write(ir, IR_I64, loop, LOOP(depth), ir_op_imm(ir, IR_ADD, GET(ir, depth), 1));
    ir_write(ir, IR_I64, loop, LOOP(running), GET(ir, running));
    ir_write(ir, IR_I64, loop, LOOP(continued), ir_const(ir, 0));
    ir_write(ir, IR_I64, loop, LOOP(turns), turns);
    ir_write(ir, IR_I64, loop, LOOP(index),
             sets_index ? ir_op_imm(ir, IR_AND, ir_op_imm(ir, IR_SHR, constant, 12), 0xfff) : r600_loop_index(ir));
    ir_write(ir, IR_I64, loop, LOOP(step),
             sets_index ? ir_sext(ir, ir_op_imm(ir, IR_SHR, constant, 24), 8) : ir_const(ir, 0));
    PUT(ir, depth, ir_op(ir, IR_ADD, GET(ir, depth), enters));
    PUT(ir, loop, ir_op(ir, IR_ADD, GET(ir, loop), enters));
    branch_or_go_on(l, skips);
}

static IrRef add_to_loop(Ir *ir, IrRef loop, size_t field, IrRef amount)
{
    IrRef sum = ir_op(ir, IR_ADD, ir_read(ir, IR_I64, loop, field), amount);

    ir_write(ir, IR_I64, loop, field, sum);
    return sum;
}

static void lift_loop_end(R600Lifter *l)
{
    Ir *ir = l->ir;

    need_entries(ir, GET(ir, loop), ir_const(ir, 1));

    IrRef loop = loop_at(ir, GET(ir, loop)), continued = ir_read(ir, IR_I64, loop, LOOP(continued));
    IrRef survivors = ir_op(ir, IR_OR, GET(ir, active), continued);
    IrRef turns = add_to_loop(ir, loop, LOOP(turns), ir_const(ir, UINT64_MAX));
    IrRef ends = is_empty(ir, choose(ir, is_empty(ir, turns), turns, passing(l, survivors)));
    IrRef depth = ir_op(ir, IR_SUB, ir_read(ir, IR_I64, loop, LOOP(depth)), ends);
    IrRef outside = ir_op(ir, IR_AND, ir_read(ir, IR_I64, loop, LOOP(running)), GET(ir, alive));

    add_to_loop(ir, loop, LOOP(index), ir_read(ir, IR_I64, loop, LOOP(step)));
    ir_write(ir, IR_I64, loop, LOOP(continued), ir_const(ir, 0));
    PUT(ir, active, choose(ir, ends, ir_op(ir, IR_AND, mask_at(ir, depth), outside), survivors));
    PUT(ir, running, choose(ir, ends, outside, ir_op(ir, IR_OR, GET(ir, running), continued)));
    PUT(ir, depth, depth);
    PUT(ir, loop, ir_op(ir, IR_SUB, GET(ir, loop), ends));
    branch_or_go_on(l, ir_cmp_imm(ir, COND_EQ, ends, 0));
}

static void leave_turn(Ir *ir, IrRef lanes, bool continues)
{
    if (continues)
        add_to_loop(ir, loop_at(ir, GET(ir, loop)), LOOP(continued), lanes);
    PUT(ir, running, ir_and_not(ir, GET(ir, running), lanes));
    PUT(ir, active, ir_and_not(ir, GET(ir, active), lanes));
}

static void lift_loop_exit(R600Lifter *l)
{
    Ir *ir = l->ir;

    need_entries(ir, GET(ir, loop), ir_const(ir, 1));
    leave_turn(ir, passing(l, GET(ir, active)), l->cf.op == R600_CF_LOOP_CONTINUE);

    IrRef depth = ir_read(ir, IR_I64, loop_at(ir, GET(ir, loop)), LOOP(depth));
    IrRef unwinds = is_empty(ir, ir_op(ir, IR_AND, mask_at(ir, ir_op_imm(ir, IR_SUB, depth, 1)), GET(ir, running)));
    PUT(ir, depth, choose(ir, unwinds, depth, GET(ir, depth)));
    branch_or_go_on(l, unwinds);
}

static void lift_call(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef depth = ir_read(ir, IR_I64, current_wavefront(ir), WAVEFRONT(call_depth));
    IrRef calls = ir_cmp_imm(ir, COND_NE, passing(l, GET(ir, active)), 0);

    need_room(ir, depth, R600_CALL_DEPTH);
    ir_write(ir, IR_I64, entry_at(ir, depth, sizeof(uint64_t), 0), WAVEFRONT(returns),
             ir_const(ir, l->cf_address + R600_SLOT_SIZE));
    ir_write(ir, IR_I64, current_wavefront(ir), WAVEFRONT(call_depth), ir_op(ir, IR_ADD, depth, calls));
    branch_or_go_on(l, calls);
}

static void jump_computed(R600Lifter *l, IrRef pc, IrRef mode)
{
    l->lifter->pending = pc;
    lift_transfer(l->lifter, mode);
}

static void lift_return(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef depth = ir_read(ir, IR_I64, current_wavefront(ir), WAVEFRONT(call_depth));

    need_entries(ir, depth, ir_const(ir, 1));
    depth = ir_op_imm(ir, IR_SUB, depth, 1);
    ir_write(ir, IR_I64, current_wavefront(ir), WAVEFRONT(call_depth), depth);
    jump_computed(l, ir_read(ir, IR_I64, entry_at(ir, depth, sizeof(uint64_t), 0), WAVEFRONT(returns)),
                  ir_const(ir, 0));
}

static void resume(R600Lifter *l, IrRef wavefront)
{
    Ir *ir = l->ir;

    for (size_t field = 0; field < sizeof(R600Control); field += sizeof(uint64_t))
        ir_put(ir, IR_I64, offsetof(R600Cpu, now) + field, ir_read(ir, IR_I64, wavefront, WAVEFRONT(control) + field));

    IrRef pc = ir_read(ir, IR_I64, wavefront, WAVEFRONT(pc));
    jump_computed(l, pc, ir_read(ir, IR_I64, wavefront, WAVEFRONT(mode)));
}

/* A barrier needs no count: when the ring comes round again, every other wavefront has reached one or ended. */
void r600_yield(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef wavefront = current_wavefront(ir);

    for (size_t field = 0; field < sizeof(R600Control); field += sizeof(uint64_t))
        ir_write(ir, IR_I64, wavefront, WAVEFRONT(control) + field, ir_get(ir, IR_I64, offsetof(R600Cpu, now) + field));
    ir_write(ir, IR_I64, wavefront, WAVEFRONT(pc), ir_const(ir, l->lifter->pc));
    ir_write(ir, IR_I64, wavefront, WAVEFRONT(mode), ir_const(ir, l->lifter->mode));

    IrRef next = ir_read(ir, IR_I64, wavefront, WAVEFRONT(next));
    ir_write(ir, IR_I64, IR_NONE, offsetof(R600Cpu, wavefront), next);
    ir_write(ir, IR_I64, IR_NONE, offsetof(R600Cpu, file), ir_read(ir, IR_I64, next, WAVEFRONT(file)));
    resume(l, next);
}

void r600_lift_end(R600Lifter *l)
{
    ir_call(l->ir, IR_NOTIFY, &r600_end_wavefront, IR_NONE, IR_NONE, IR_NONE);
    resume(l, current_wavefront(l->ir));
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
static void open_clause(R600Lifter *l)
{
    Ir *ir = l->ir;
    uint64_t clause = (l->cf_address - l->program) / R600_SLOT_SIZE + 1;
    R600CfOp op = l->cf.op;

    if (clause > R600_MODE_CLAUSE) {
        r600_refuse(l, R600_ILLEGAL_PLACE);
        return;
    }
    if (r600_cf_form(&l->cf) == R600_FORM_CLAUSE) {
        jump(l, clause_start(l), (uint32_t)clause);
        return;
    }
    if (op == R600_CF_ALU_PUSH_BEFORE)
        push(ir);
    else if (op == R600_CF_ALU_BREAK || op == R600_CF_ALU_CONTINUE)
        need_entries(ir, GET(ir, loop), ir_const(ir, 1));
    else if (op != R600_CF_ALU)
        need_entries(ir, GET(ir, depth), ir_const(ir, op == R600_CF_ALU_ELSE_AFTER ? 1 : pops_after(op)));

    IrRef active = GET(ir, active), firsts = ir_op_imm(ir, IR_AND, active, UINT64_MAX / 0xff);
    IrRef if_whole = ir_op(ir, IR_SUB, ir_op_imm(ir, IR_SHL, firsts, 8), firsts);
    PUT(ir, next_active, active);
    branch(l, ir_cmp(ir, COND_EQ, IR_I64, ir_op(ir, IR_OR, if_whole, is_empty(ir, active)), active),
           clause | R600_MODE_WHOLE);
    jump(l, clause_start(l), (uint32_t)clause);
}

void r600_close_clause(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef switched_off = ir_op(ir, IR_AND, ir_and_not(ir, GET(ir, active), GET(ir, next_active)), GET(ir, running));

    PUT(ir, active, GET(ir, next_active));
    pop(ir, pops_after(l->cf.op));
    if (l->cf.op == R600_CF_ALU_ELSE_AFTER)
        PUT(ir, active, ir_and_not(ir, saved_mask(ir, 1), GET(ir, active)));
    if (l->cf.op == R600_CF_ALU_BREAK || l->cf.op == R600_CF_ALU_CONTINUE)
        leave_turn(ir, switched_off, l->cf.op == R600_CF_ALU_CONTINUE);
    r600_go_on(l);
}

/* Those that neither jump nor end the block. */
static bool lift_straight(R600Lifter *l)
{
    Ir *ir = l->ir;
    IrRef lanes = passing(l, GET(ir, active));

    switch (l->cf.op) {
    case R600_CF_PUSH:
        push(ir);
        PUT(ir, active, lanes);
        return true;
    case R600_CF_POP:
        need_entries(ir, GET(ir, depth), ir_const(ir, l->cf.pop_count));
        pop(ir, l->cf.pop_count);
        return true;
    case R600_CF_KILL:
        r600_kill(ir, lanes);
        PUT(ir, active, ir_and_not(ir, GET(ir, active), lanes));
        return true;
    case R600_CF_EMIT_VERTEX: r600_call(l, &r600_emit_vertex, lanes, 0, IR_NONE); return true;
    case R600_CF_ALU_EXT: return !*(const uint32_t *)l->cf.kcache_index_mode; /* the clause reads the rest */
    case R600_CF_CALL_FS:                                                     /* a launch has fetched the attributes */
    case R600_CF_WAIT_ACK:                                                    /* every store is complete at once */
    case R600_CF_NOP: return true;
    default: return false;
    }
}

void r600_lift_control(R600Lifter *l)
{
    Ir *ir = l->ir;

    if (l->cf.op == R600_CF_END || (l->cf.op == R600_CF_NOP && l->cf.end_of_program)) {
        r600_lift_end(l);
        return;
    }
    switch (l->cf.op) {
    case R600_CF_INVALID: r600_refuse(l, R600_ILLEGAL_OPCODE); break;
    case R600_CF_JUMP: jump_if_none(l, GET(ir, active), passing(l, GET(ir, active))); break;
    case R600_CF_ELSE: lift_else(l); break;
    case R600_CF_LOOP_START:
    case R600_CF_LOOP_START_DX10:
    case R600_CF_LOOP_START_NO_AL: lift_loop_start(l); break;
    case R600_CF_LOOP_END: lift_loop_end(l); break;
    case R600_CF_LOOP_BREAK:
    case R600_CF_LOOP_CONTINUE: lift_loop_exit(l); break;
    case R600_CF_CALL: lift_call(l); break;
    case R600_CF_RETURN: lift_return(l); break;
    default:
        if (r600_clause_size(&l->cf) && l->cf.op != R600_CF_GDS)
            open_clause(l);
        else if (l->cf.burst)
            r600_lift_export(l);
        else if (lift_straight(l))
            r600_go_on(l);
        else
            r600_refuse(l, R600_ILLEGAL_MISSING);
    }
}
