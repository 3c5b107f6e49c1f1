/* Labels, branches and the ways out of a region. The budget is paid on each way out and checked on each way in,
 * and both on each turn of a loop. */
#include "jit/x86_64/emitter.h"

static Standpoint standing_at(Location at, int debt)
{
    return (Standpoint){.pc = {IN_CONSTANT, IR_I64, 0, at.pc},
                        .pending = {at.mode & MODE_PENDING ? IN_CONSTANT : IN_NOTHING, IR_I64, 0, at.pending},
                        .mode = at.mode & MODE_GUEST,
                        .debt = debt};
}

static JitSite poll_site(Emitter *e, Location at)
{
    return site_describe(&e->output->sites, &e->a, SITE_POLL, standing_at(at, 0));
}

void emit_poll(Emitter *e, JitSite site, unsigned reach)
{
    const Polls *polls = &e->routines.polls[e->options->is_punctual];

    if (e->options->is_punctual)
        ASM(&e->as, MOV, sized(RAX, 4), imm(reach));
    add_site(e, site);
    assemble_call(&e->as, e->options->style == JIT_QUICK ? polls->sampling : polls->plain);
}

static void check_pc(Emitter *e, uint64_t pc, const uint8_t *otherwise)
{
    if (e->routines.guest->address_bits == 32 || fits_32(pc)) {
        ASM(&e->as, CMP, sized(RDX, e->routines.guest->address_bits / 8), imm((int32_t)pc));
    } else {
        ASM(&e->as, MOV, whole(RAX), imm((int64_t)pc));
        ASM(&e->as, CMP, whole(RDX), whole(RAX));
    }
    assemble_jump(&e->as, CC_NE, otherwise);
}

static void test_budget(Emitter *e)
{
    ASM(&e->as, TEST, whole(BUDGET), whole(BUDGET));
}

void emit_entry_check(Emitter *e, uint64_t pc)
{
    check_pc(e, pc, e->routines.look_again);
    test_budget(e);
}

static JitEntry *add_entry(Emitter *e, Location at)
{
    JitEntry *entry = &e->output->entries[e->output->entry_count++];

    *entry = (JitEntry){at, .code = e->as.next};
    return entry;
}

void emit_head(Emitter *e, Location at)
{
    const uint8_t *checked = at.mode & MODE_PENDING ? NULL : e->as.next;

    if (checked)
        emit_entry_check(e, at.pc);
    add_entry(e, at)->checked = checked;
}

static void emit_label(Emitter *e, const IrOp *op)
{
    const GraphNode *node = &e->program->graph.nodes[op->aux];

    if (op->aux == ENTRY_NODE)
        emit_head(e, node->at);
    /* Other code may come in where a call returns, unless that only leads out again. */
    if (node->kind == NODE_RESUME && !node->context && e->program->graph.nodes[node->next[0]].kind == NODE_BLOCK)
        add_stub(e, STUB_ENTRY, NULL, (JitSite){0})->entry = add_entry(e, node->at);
    if (node->heads_loop)
        assemble_align(&e->as, 16);
    e->label = op->aux;
    e->labels[op->aux].address = e->as.next;
    assemble_patch(&e->as, e->labels[op->aux].branch, e->as.next);
    edge_enter(&e->a, op->aux);
    if (op->aux == ENTRY_NODE || node->kind == NODE_RESUME)
        add_stub(e, STUB_POLL, assemble_jump(&e->as, CC_S, NULL), poll_site(e, node->at))->reach = node->reach;
}

static void jump_to_label(Emitter *e, HostCond cond, unsigned label)
{
    const HostLabel *own = &e->labels[e->label];
    bool is_empty = cond == CC_ALWAYS && own->branch && own->address == e->as.next;

    /* The branch to a run that does nothing else goes straight on. */
    e->fixups[e->fixup_count++] = (struct Fixup){is_empty ? own->branch : assemble_jump(&e->as, cond, NULL), label};
}

void emit_payment(Emitter *e, int instructions)
{
    ASM(&e->as, SUB, whole(BUDGET), imm(instructions));
}

static bool is_next_label(const Emitter *e, const IrOp *op, unsigned label)
{
    while (++op < &e->ir->ops[e->ir->count])
        if (op->code == IR_LABEL)
            return op->aux == label;
    return false;
}

static void emit_goto(Emitter *e, const IrOp *op)
{
    const bool polls = op->imm || polls_before(&e->program->graph, op->aux);
    int due = edge_arrange(&e->a, op->aux, op->imm);

    if (due || polls)
        emit_payment(e, due);
    if (polls) {
        const GraphNode *head = &e->program->graph.nodes[op->aux];

        jump_to_label(e, CC_NS, op->aux);
        emit_poll(e, poll_site(e, head->at), head->reach);
    }
    if (!is_next_label(e, op, op->aux))
        jump_to_label(e, CC_ALWAYS, op->aux);
}

static void emit_goto_if(Emitter *e, const IrOp *op)
{
    Condition condition = take_condition(e, op->args[0]);

    e->labels[op->aux].branch = assemble_jump(&e->as, emit_condition(e, &condition), NULL);
    edge_branch(&e->a, op->aux);
}

static bool is_sure_trap(const Emitter *e, const IrOp *op)
{
    const IrOp *next = op + 1;

    while (next->code == IR_NOP || next->code == IR_CONST)
        next++;
    return next->code == IR_LEAVE && ir_is_const(e->ir, op->args[0]) && ir_is_const(e->ir, op->args[1]) &&
           !e->instruction->args[0];
}

/* Most are system calls, for which the search for a site would be slow. */
static void emit_sure_trap(Emitter *e, const IrOp *op)
{
    edge_leave(&e->a, NULL, NULL, 0);
    ASM(&e->as, MOV, CPU_FIELD(trap.kind, 4), imm(op->aux));
    ASM(&e->as, MOV, CPU_FIELD(trap.value, 8), source_at(e, alloc_peek(&e->a, op->args[1]), 8));
    emit_move(e, RDX, constant_place(e->instruction->imm), 8);
    emit_move(e, RCX, constant_place(e->instruction->aux), 8);
    emit_payment(e, e->a.debt - 1);
    assemble_jump(&e->as, CC_ALWAYS, e->routines.miss);
}

static void emit_trap_if(Emitter *e, const IrOp *op)
{
    if (is_sure_trap(e, op)) {
        emit_sure_trap(e, op);
        return;
    }

    Condition condition = take_condition(e, op->args[0]);
    JitSite site = before_instruction(e, SITE_TRAP, op->args[1]);

    site.trap = op->aux;
    stop_if(e, emit_condition(e, &condition), site);
}

static void emit_leave(Emitter *e, const IrOp *op)
{
    Condition condition = op->code == IR_LEAVE_IF ? take_condition(e, op->args[0]) : (Condition){0};

    if (!ir_is_const(e->ir, op->args[1]))
        alloc_use(&e->a, op->args[1]);

    Standpoint standpoint = {alloc_peek(&e->a, op->args[1]), alloc_peek(&e->a, op->args[2]), .mode = op->aux,
                             .debt = e->a.debt};
    JitSite site = site_describe(&e->output->sites, &e->a, SITE_COLD, standpoint);
    if (op->code == IR_LEAVE_IF) {
        stop_if(e, emit_condition(e, &condition), site);
    } else {
        add_site(e, site);
        assemble_call(&e->as, e->routines.stop);
    }
}

void emit_link(Emitter *e, IrCode code, Location target)
{
    JitLink *link = &e->output->links[e->output->link_count++];

    assemble_make_patchable(&e->as);
    *link = (JitLink){target,
                      .jump = code == IR_CALL ? assemble_call(&e->as, NULL) : assemble_jump(&e->as, CC_ALWAYS, NULL)};
    add_stub(e, STUB_LINK, link->jump, (JitSite){0})->link = link;
}

void emit_pending(Emitter *e, X86Operand target)
{
    ASM(&e->as, MOV, CPU_FIELD(at.pending, 8), target);
    ASM(&e->as, OR, sized(RCX, 4), imm(MODE_PENDING));
}

void emit_transfer(Emitter *e, IrCode code, bool has_pending, const uint64_t *mode)
{
    if (has_pending) {
        assemble_jump(&e->as, CC_ALWAYS, e->routines.miss_pending);
    } else if (code == IR_RETURN) {
        ASM_BARE(&e->as, RET);
    } else {
        emit_look_up(&e->as, mode);
        ASM_AS(&e->as, code == IR_CALL ? ZYDIS_MNEMONIC_CALL : ZYDIS_MNEMONIC_JMP, whole(RAX));
    }
}

void emit_return_check(Emitter *e, Location resume)
{
    check_pc(e, resume.pc, e->routines.look_up);
    ASM(&e->as, CMP, sized(RCX, 4), imm((int64_t)resume.mode));
    assemble_jump(&e->as, CC_NE, e->routines.look_up);
    test_budget(e);
}

static void emit_computed(Emitter *e, const IrOp *op)
{
    Place mode = alloc_peek(&e->a, op->args[2]);

    edge_leave(&e->a, (const int[]){RDX, RSI, RCX}, op->args, 3);
    if (op->args[1])
        emit_pending(e, whole(RSI));
    emit_payment(e, e->a.debt);
    emit_transfer(e, op->code, op->args[1], mode.kind == IN_CONSTANT ? &mode.constant : NULL);
}

static void emit_exit(Emitter *e, const IrOp *op)
{
    Location target;

    if (op->code != IR_RETURN && ir_jump_target(e->ir->ops, op, &target)) {
        edge_leave(&e->a, NULL, NULL, 0);
        emit_payment(e, e->a.debt);
        emit_link(e, op->code, target);
    } else {
        emit_computed(e, op);
    }
    if (op->code != IR_CALL)
        return;
    emit_return_check(e, e->program->graph.nodes[op->aux].at);
    if (!is_next_label(e, op, op->aux))
        jump_to_label(e, CC_ALWAYS, op->aux);
}

void emit_control(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_LABEL: emit_label(e, op); break;
    case IR_GOTO: emit_goto(e, op); break;
    case IR_GOTO_IF: emit_goto_if(e, op); break;
    case IR_TRAP_IF: emit_trap_if(e, op); break;
    case IR_LEAVE_IF:
    case IR_LEAVE: emit_leave(e, op); break;
    default: emit_exit(e, op);
    }
}
