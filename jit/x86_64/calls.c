/* Calls to C. They keep every register, so that a rare call costs the code around it nothing. */
#include "jit/x86_64/emitter.h"

static const RegisterSet callee_saved = 1ULL << RBX | 1ULL << R12 | 1ULL << R13;

static void transfer_registers(Emitter *e, RegisterSet registers, bool saving)
{
    int reg;

    FOR_EACH_BIT (reg, registers)
        emit_keep(&e->as, reg, saving);
}

/* Leaves the result in rax. */
void emit_host_call(Emitter *e, const HostCall *call, JitSite site)
{
    static const int argument_registers[] = {RSI, RDX, RCX};
    RegisterSet overwritten = 0;

    transfer_registers(e, call->occupied & (call->may_stop ? ~0ULL : ~callee_saved), true);
    for (int i = 0; i < 3; i++) {
        Place argument = call->arguments[i];

        if (argument.kind == IN_REGISTER && overwritten >> argument.index & 1)
            ASM(&e->as, MOV, whole(argument_registers[i]), FRAME_WORD(registers, argument.index, 8));
        else if (argument.kind != IN_NOTHING)
            emit_move(e, argument_registers[i], argument, 8);
        overwritten |= 1ULL << argument_registers[i];
    }
    ASM(&e->as, MOV, whole(RAX), imm((int64_t)(uintptr_t)call->helper->function));
    if (call->may_stop)
        add_site(e, site);
    assemble_call(&e->as, e->routines.call_c);
    transfer_registers(e, call->occupied & ~callee_saved, false);
}

void emit_evaluation(Emitter *e, const Evaluation *evaluation)
{
    for (int i = 0; i < 3; i++)
        if (evaluation->operands[i].kind != IN_NOTHING)
            host_copy(e, (Place){IN_SPILL, evaluation->operands[i].type, OPERAND_SPILL + i, 0},
                      evaluation->operands[i]);
    emit_host_call(e, &evaluation->call, (JitSite){0});
    host_copy(e, evaluation->result, (Place){IN_SPILL, evaluation->result.type, OPERAND_SPILL + 3, 0});
}

static HostCall describe_call(const Emitter *e, const IrOp *op, const IrHelper *helper)
{
    HostCall call = {helper, .occupied = alloc_occupied(&e->a), .may_stop = ir_properties[op->code] & IR_MAY_STOP};

    for (int i = 0; i < 3; i++)
        call.arguments[i] = alloc_peek(&e->a, op->args[i]);
    return call;
}

static void make_room(Emitter *e, const IrOp *op)
{
    /* The pending target is taken first: that may evict a value into a slot that is about to leave. */
    before_instruction(e, SITE_RETRY, IR_NONE);
    alloc_release(&e->a, alloc_leaving(&e->a, op->aux));

    JitSite site = before_instruction(e, SITE_RETRY, IR_NONE);
    ASM(&e->as, CMP, whole(BANK), FRAME_WORD(bank_limits, (int32_t)op->aux > 0, 8));
    add_stub(e, STUB_CALL, assemble_jump(&e->as, CC_E, NULL), site)->call = describe_call(e, op, op->helper);
}

static void emit_slide(Emitter *e, const IrOp *op)
{
    if (op->code == IR_SLIDE)
        make_room(e, op);
    else
        alloc_release(&e->a, alloc_leaving(&e->a, op->aux));
    ASM(&e->as, ADD, whole(BANK), imm(8L * (int32_t)op->aux));
    alloc_slide(&e->a, op->aux);
}

/* Above the kind, its operand carries the condition and then the type. */
enum { CONDITION_PLACE = FLAGS_KIND_BITS, TYPE_PLACE = CONDITION_PLACE + 4 };

static uint64_t test_flags(Cpu *cpu, uint64_t kind, uint64_t a, uint64_t b)
{
    (void)cpu;
    return flags_satisfy(flags_evaluate(kind, a, b, 8 * ir_type_size(kind >> TYPE_PLACE)),
                         (kind >> CONDITION_PLACE) % 16);
}

/* Flags of an unknown kind nearly always come from a subtraction. Narrow operands are compared at the top of the word,
 * where only their parity is lost. */
static void emit_flag(Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"test_flags", test_flags};
    bool may_be_narrow = op->type == IR_I64 && op->aux < COND_PARITY;
    unsigned size = ir_type_size(op->type);

    if (may_be_narrow)
        alloc_clobber(&e->a, RDX);

    int kind = alloc_use(&e->a, op->args[0]), a = alloc_use(&e->a, op->args[1]), b = alloc_use(&e->a, op->args[2]);
    HostCall call = describe_call(e, op, &helper);
    int32_t request = (int32_t)(op->aux << CONDITION_PLACE | op->type << TYPE_PLACE);

    call.arguments[0] = register_place(RAX, IR_I64);
    ASM(&e->as, LEA, sized(RAX, 4), mem(kind, -FLAGS_SUB, 8));
    ASM(&e->as, CMP, sized(RAX, 4), imm(may_be_narrow ? FLAGS_NARROWING : 0));
    ASM(&e->as, LEA, sized(RAX, 4), mem(kind, request, 8));

    Stub *stub = add_stub(e, STUB_CALL, assemble_jump(&e->as, CC_A, NULL), (JitSite){0});
    if (may_be_narrow) {
        ASM(&e->as, SHLX, whole(RAX), whole(a), whole(kind));
        ASM(&e->as, SHLX, whole(RDX), whole(b), whole(kind));
        a = RAX;
        b = RDX;
    }
    ASM(&e->as, CMP, sized(a, size), sized(b, size));
    ASM_AS(&e->as, set_mnemonic(host_condition(op->aux)), sized(RAX, 1));
    stub->call = call;
    stub->back = e->as.next;
}

static uint64_t settle(Cpu *cpu, uint64_t kind, uint64_t amendment, uint64_t unused)
{
    (void)cpu, (void)unused;
    return flags_settle(kind, amendment);
}

static void emit_settle(Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"settle", settle};
    Place kind = alloc_use_any(&e->a, op->args[0]);
    HostCall call = describe_call(e, op, &helper);

    emit_move(e, RAX, kind, 4);
    ASM(&e->as, TEST, sized(RAX, 4), imm(FLAGS_AMENDED));

    Stub *stub = add_stub(e, STUB_CALL, assemble_jump(&e->as, CC_NE, NULL), (JitSite){0});
    stub->call = call;
    stub->back = e->as.next;
}

/* Returns with the result in rax. */
static void emit_helper(Emitter *e, const IrOp *op)
{
    JitSite site = {0};

    if (ir_properties[op->code] & IR_MAY_STOP)
        site = before_instruction(e, SITE_RETRY, IR_NONE);
    if (op->code == IR_HELPER || ir_calls_out(op)) {
        if (op->aux != IR_BORROWS_UNIT)
            emit_store_x87(e);
        alloc_release(&e->a, ALL_SLOTS);
        site = before_instruction(e, SITE_RETRY, IR_NONE);
    }
    if (op->code == IR_HELPER)
        emit_store_float_env(e);

    HostCall call = describe_call(e, op, op->helper);
    emit_host_call(e, &call, site);
}

static void emit_remark(Emitter *e, const IrOp *op)
{
    Condition condition = take_condition(e, op->args[0]);
    HostCall call = {op->helper,
                     {constant_place(op->aux), alloc_peek(&e->a, op->args[1]), alloc_peek(&e->a, op->args[2])},
                     .occupied = alloc_occupied(&e->a)};

    if (op->code == IR_REMARK) {
        add_stub(e, STUB_CALL, assemble_jump(&e->as, emit_condition(e, &condition), NULL), (JitSite){0})->call = call;
        return;
    }
    alloc_write_back(&e->a, ALL_SLOTS);

    const uint8_t *skip = assemble_jump(&e->as, emit_condition(e, &condition) ^ 1, NULL);
    emit_store_x87(e);
    emit_host_call(e, &call, (JitSite){0});
    emit_reload_x87(e);
    assemble_patch(&e->as, skip, e->as.next);
}

void emit_call(Emitter *e, const IrOp *op)
{
    if (op->code == IR_REMARK || op->code == IR_OBSERVE) {
        emit_remark(e, op);
        return;
    }
    if (ir_moves_bank(op)) {
        emit_slide(e, op);
        return;
    }
    /* Taking the result may write slots back, and a sum would go by way of rax. */
    if (op->code != IR_NOTIFY)
        alloc_write_back(&e->a, e->a.now.displaced);
    if (op->code == IR_NOTIFY && op->aux == IR_CALLS_HOOK)
        emit_hook(e, op);
    else if (op->code == IR_FLAG)
        emit_flag(e, op);
    else if (op->code == IR_SETTLE)
        emit_settle(e, op);
    else
        emit_helper(e, op);
    if (op->code == IR_FLAG)
        ASM(&e->as, MOVZX, sized(alloc_result(&e->a, IR_NONE), 4), sized(RAX, 1));
    else if (op->code != IR_NOTIFY)
        ASM(&e->as, MOV, whole(alloc_result(&e->a, IR_NONE)), whole(RAX));
    if (op->code == IR_HELPER)
        emit_load_float_env(e);
}
