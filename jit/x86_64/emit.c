/* Walks a region's IR, and holds what every kind of operation needs: operands, copies, sites and stubs. */
#include <stdlib.h>

#include "jit/x86_64/emitter.h"

const int host_pinned[MAX_PINNED] = {RBX, R12, R13, R8, R9, R10, R11, RDI};
const int host_scratch[CLASSES] = {RAX, XMM15};

RegisterSet host_allocatable(const Guest *guest)
{
    RegisterSet reserved = 1ULL << RSP | 1ULL << STATE | 1ULL << BUDGET | (guest->bank_slots ? 1ULL << BANK : 0);

    for (int i = 0; i < CLASSES; i++)
        reserved |= 1ULL << host_scratch[i];
    return ((1ULL << HOST_REGISTERS) - 1) & ~reserved;
}

Emitter *host_create(const Guest *guest, bool traps_floats)
{
    Emitter *e = calloc(1, sizeof *e);

    if (!e)
        return NULL;
    e->routines.guest = guest;
    e->routines.traps_floats = traps_floats && guest->float_policy.nan_rule != FLOAT_NAN_FIRST && host_can_trap();
    return e;
}

void host_emit_routines(Emitter *e, CodeSpace *space)
{
    assemble_into(&e->as, space);
    emit_routines(&e->as, &e->routines, e->routines.guest);
    emit_mxcsr_routines(e);
    emit_baseline_routines(e);
    assemble_align(&e->as, 64);
    space->used = (size_t)(e->as.next - space->code);
}

X86Operand operand_at(const Emitter *e, Place place, unsigned size)
{
    switch (place.kind) {
    case IN_REGISTER: return sized(place.index, size);
    case IN_SPILL: return FRAME_WORD(spills, 4 * place.index, size);
    case IN_SLOT: return slot_operand(e->cpu->guest, e->program->slots[place.index].slot, size);
    default: return imm(size == 8 ? (int64_t)place.constant : (int64_t)sign_extend(place.constant, 8 * size));
    }
}

void emit_move(Emitter *e, int to, Place from, unsigned size)
{
    if (from.kind == IN_CONSTANT && from.constant <= UINT32_MAX)
        size = 4;
    if (from.kind == IN_SUM)
        ASM(&e->as, LEA, sized(to, ir_type_size(from.type)), mem(from.index, (int64_t)from.constant, 8));
    else if (from.kind != IN_REGISTER || from.index != to)
        ASM(&e->as, MOV, sized(to, size), operand_at(e, from, size));
}

X86Operand source_in(Emitter *e, int scratch, Place place, unsigned size)
{
    if (place.kind != IN_CONSTANT || size < 8 || fits_32(place.constant))
        return operand_at(e, place, size);
    emit_move(e, scratch, place, 8);
    return whole(scratch);
}

X86Operand source_at(Emitter *e, Place place, unsigned size)
{
    return source_in(e, RAX, place, size);
}

void host_copy(Emitter *e, Place to, Place from)
{
    unsigned size = ir_type_size(to.type);

    if (e->as.is_muted)
        return;
    if (to.kind != IN_REGISTER && from.kind >= IN_SUM) {
        Place scratch = register_place(host_scratch[class_of(to.type)], to.type);

        host_copy(e, scratch, from);
        from = scratch;
    }
    if (!ir_is_float(to.type) && to.kind == IN_REGISTER)
        emit_move(e, to.index, from, 8);
    else if (!ir_is_float(to.type))
        ASM(&e->as, MOV, operand_at(e, to, 8), source_at(e, from, 8));
    else if (to.kind != IN_REGISTER || from.kind != IN_REGISTER)
        ASM_AS(&e->as,
               size == 4   ? ZYDIS_MNEMONIC_VMOVSS
               : size == 8 ? ZYDIS_MNEMONIC_VMOVSD
                           : ZYDIS_MNEMONIC_VMOVDQU,
               operand_at(e, to, size), operand_at(e, from, size));
    else if (to.index != from.index)
        ASM(&e->as, VMOVAPS, sized(to.index, size), sized(from.index, size));
}

static Place in_register_or_constant(Emitter *e, IrRef value)
{
    return !value || ir_is_const(e->ir, value) ? alloc_peek(&e->a, value)
                                               : register_place(alloc_use(&e->a, value), IR_I64);
}

JitSite before_instruction(Emitter *e, SiteKind kind, IrRef trap_value)
{
    Standpoint standpoint = {.pc = constant_place(e->instruction->imm),
                             .pending = in_register_or_constant(e, e->instruction->args[0]),
                             .trap_value = in_register_or_constant(e, trap_value),
                             .mode = e->instruction->aux,
                             .debt = e->a.debt - 1};

    return site_describe(&e->output->sites, &e->a, kind, standpoint);
}

void add_site(Emitter *e, JitSite site)
{
    if (!e->as.is_muted)
        site_add(&e->output->sites, site, (size_t)(e->as.next - e->output->code));
}

Stub *add_stub(Emitter *e, StubKind kind, const uint8_t *jump, JitSite site)
{
    e->output->sites.overflowed |= e->stub_count == MAX_SITES - 1;

    Stub *stub = &e->stubs[e->stub_count];
    stub->kind = kind;
    stub->jump = jump;
    stub->back = e->as.next;
    stub->site = site;
    e->stub_count += !e->as.is_muted && !e->output->sites.overflowed;
    return stub;
}

void add_literal(Emitter *e, const IrWide *value)
{
    add_stub(e, STUB_LITERAL, e->as.next, (JitSite){0})->literal = *value;
}

void stop_if(Emitter *e, HostCond cond, JitSite site)
{
    add_stub(e, STUB_STOP, assemble_jump(&e->as, cond, NULL), site);
}

static void emit_stub(Emitter *e, const Stub *stub)
{
    Assembler *as = &e->as;

    if (stub->kind == STUB_LITERAL)
        assemble_align(as, sizeof stub->literal);
    assemble_patch(as, stub->jump, as->next);
    switch (stub->kind) {
    case STUB_LITERAL: assemble_data(as, &stub->literal, sizeof stub->literal); return;
    case STUB_STOP:
        add_site(e, stub->site);
        assemble_call(as, e->routines.stop);
        return;
    case STUB_LINK:
        stub->link->unlinked = as->next;
        assemble_call(as, e->routines.unlinked);
        assemble_data(as, &(uintptr_t){0}, sizeof(uintptr_t));
        return;
    case STUB_POLL: emit_poll(e, stub->site, stub->reach); break;
    case STUB_ROUTINE: assemble_call(as, stub->routine); break;
    case STUB_CALL: emit_host_call(e, &stub->call, stub->site); break;
    case STUB_EVALUATE: emit_evaluation(e, &stub->evaluation); break;
    case STUB_ENTRY:
        stub->entry->checked = as->next;
        emit_entry_check(e, stub->entry->at.pc);
        break;
    }
    assemble_jump(as, CC_ALWAYS, stub->back);
}

static void emit_operation(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_GET: alloc_get(&e->a); break;
    case IR_PUT: alloc_put(&e->a); break;
    case IR_INSN:
        e->instruction = op;
        e->a.debt++;
        break;
    case IR_COUNT ... IR_CMP: emit_integer(e, op); break;
    case IR_SELECT: (ir_is_float(op->type) ? emit_float : emit_integer)(e, op); break;
    case IR_BITCAST ... IR_SET_FENV: emit_float(e, op); break;
    case IR_VCONST: emit_vector_constant(e, op); break;
    case IR_LOW_HALF: emit_low_half(e, op); break;
    case IR_VECTOR:
    case IR_VECTOR_FLOAT: emit_vector(e, op); break;
    case IR_EXTENDED: emit_extended(e, op); break;
    case IR_READ ... IR_NEXT: emit_lanes(e, op); break;
    case IR_LOAD ... IR_FENCE:
    case IR_FORETELL:
    case IR_TRANSLATE:
    case IR_GUESS:
    case IR_ASSUME: emit_memory(e, op); break;
    case IR_FLAG:
    case IR_SETTLE:
    case IR_GLIDE:
    case IR_COMPUTE ... IR_SLIDE: emit_call(e, op); break;
    default: emit_control(e, op);
    }
}

void emit_begin(Emitter *e, const JitOptions *options, Output *output)
{
    e->options = options;
    e->output = output;
    assemble_into(&e->as, e->as.space);
    output->code = e->as.next;
    output->sites.overflowed = false;
    e->fixup_count = e->stub_count = output->entry_count = output->link_count = 0;
    output->sites.site_count = output->sites.word_count = 0;
}

EmitResult emit_end(Emitter *e)
{
    for (unsigned i = 0; i < e->stub_count; i++)
        emit_stub(e, &e->stubs[i]);
    e->output->size = (size_t)(e->as.next - e->output->code);
    return e->output->sites.overflowed ? EMIT_TOO_LARGE : e->as.is_full ? EMIT_NO_ROOM : EMIT_DONE;
}

static void emit_pass(Emitter *e, Output *output, bool is_rehearsal)
{
    emit_begin(e, e->program->graph.options, output);
    e->as.is_muted = is_rehearsal;
    e->last_load.value = IR_NONE;
    e->flags.end = e->silence.end = NULL;
    for (unsigned i = 0; i < e->program->graph.node_count; i++)
        e->labels[i] = (HostLabel){NULL, NULL};
    edges_start(&e->a, e->program, e, is_rehearsal);
    for (unsigned ref = 1; ref < e->ir->count && !e->a.overflowed; ref++) {
        const IrOp *op = &e->ir->ops[ref];

        if (op->code == IR_NOP || op->code == IR_CONST || e->program->info[ref].is_fused)
            continue;
        alloc_begin(&e->a, ref);
        emit_hold_mxcsr(e, op);
        emit_operation(e, op);
        alloc_end(&e->a);
    }
}

EmitResult host_emit(Emitter *e, const Program *program, Output *output)
{
    e->program = program;
    e->ir = &program->ir;
    e->cpu = program->graph.cpu;
    if (program->has_loops)
        emit_pass(e, output, true);
    emit_pass(e, output, false);
    if (e->a.overflowed)
        return EMIT_TOO_LARGE;
    for (unsigned i = 0; i < e->fixup_count; i++)
        assemble_patch(&e->as, e->fixups[i].jump, e->labels[e->fixups[i].label].address);
    return emit_end(e);
}
