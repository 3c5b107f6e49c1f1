/* Accesses to guest memory. Each is one host access, made before any register in its site changes. */
#include "cpu/checked.h"
#include "jit/x86_64/emitter.h"

static bool swaps(const IrOp *op)
{
    return op->aux & IR_BIG_ENDIAN && ir_access_size(op->aux) > 1;
}

static X86Operand take_address(Emitter *e, const IrOp *op)
{
    X86Operand address = {ZYDIS_OPERAND_TYPE_MEMORY, (uint8_t)ir_access_size(op->aux),
                          .in_gs = e->cpu->layout.base != 0, .value = (int64_t)op->imm};
    const Sum base = program_sum(e->program, op->args[0]);
    const Sum index = program_sum(e->program, op->code == IR_CAS || ir_is_masked(op->code) ? IR_NONE : op->args[2]);
    const IrRef terms[] = {base.base, index.base};
    bool narrow = op->aux & IR_ADDRESS_32;

    address.value += (int64_t)(base.offset + index.offset);
    for (int i = 0; i < 2 && terms[i]; i++) {
        uint64_t sum = (uint64_t)address.value + e->ir->ops[terms[i]].imm;
        bool stands_alone = !address.reg && (i == 1 || !terms[1]);

        sum = narrow ? sign_extend(sum, 32) : sum;
        if (ir_is_const(e->ir, terms[i]) && fits_32(sum) && (!stands_alone || (int64_t)sum >= 0)) {
            address.value = (int64_t)sum;
        } else if (e->program->info[terms[i]].is_fused) {
            const IrOp *shift = &e->ir->ops[terms[i]];

            address.index = sized(alloc_use(&e->a, shift->args[0]), narrow ? 4 : 8).reg;
            address.scale = (uint8_t)(1 << e->ir->ops[shift->args[1]].imm);
        } else if (!address.reg) {
            address.reg = sized(alloc_use(&e->a, terms[i]), narrow ? 4 : 8).reg;
        } else {
            address.index = sized(alloc_use(&e->a, terms[i]), narrow ? 4 : 8).reg;
            address.scale = 1;
        }
    }
    return address;
}

static void emit_byte_swap(Emitter *e, const IrOp *op, int to, int from)
{
    ASM(&e->as, VPSHUFB, whole(to), whole(from), in_cache(e->routines.pool->byte_swap[op->type == IR_F64], 16));
}

ZydisMnemonic store_mnemonic(const IrOp *op)
{
    return swaps(op) ? ZYDIS_MNEMONIC_MOVBE : ZYDIS_MNEMONIC_MOV;
}

ZydisMnemonic move_of_size(unsigned size)
{
    return size == 4 ? ZYDIS_MNEMONIC_VMOVD : size == 8 ? ZYDIS_MNEMONIC_VMOVQ : ZYDIS_MNEMONIC_VMOVDQU;
}

/* Makes a whole register of a value that fills only its low bytes, or of one in memory. */
static void emit_widen(Emitter *e, const IrOp *op, int result, X86Operand from)
{
    unsigned size = ir_access_size(op->aux);

    if (op->aux & IR_SIGNED && size < 8)
        ASM_AS(&e->as, size == 4 ? ZYDIS_MNEMONIC_MOVSXD : ZYDIS_MNEMONIC_MOVSX, whole(result), from);
    else if (size < 4)
        ASM(&e->as, MOVZX, sized(result, 4), from);
    else if (from.type != ZYDIS_OPERAND_TYPE_REGISTER || from.reg != sized(result, size).reg)
        ASM(&e->as, MOV, sized(result, size), from);
}

static void emit_reverse(Emitter *e, const IrOp *op, int reg)
{
    if (swaps(op) && ir_access_size(op->aux) == 2)
        ASM(&e->as, ROL, sized(reg, 2), imm(8));
    else if (swaps(op))
        ASM(&e->as, BSWAP, sized(reg, ir_access_size(op->aux)));
}

void emit_integer_load(Emitter *e, const IrOp *op, int result, X86Operand address)
{
    if (!swaps(op)) {
        emit_widen(e, op, result, address);
    } else if (address.size == 2) {
        ASM(&e->as, MOVZX, sized(result, 4), address);
        emit_reverse(e, op, result);
        if (op->aux & IR_SIGNED)
            emit_widen(e, op, result, sized(result, 2));
    } else {
        ASM(&e->as, MOVBE, sized(result, address.size), address);
        emit_widen(e, op, result, sized(result, address.size));
    }
}

static void emit_load(Emitter *e, const IrOp *op)
{
    X86Operand address = take_address(e, op);
    JitSite site = before_instruction(e, SITE_RETRY, IR_NONE);
    int result = alloc_result(&e->a, IR_NONE);

    add_site(e, site);
    if (ir_is_float(op->type)) {
        const uint8_t *start = e->as.next;

        ASM_AS(&e->as, move_of_size(address.size), sized(result, address.size), address);
        e->last_load = (LastLoad){(IrRef)e->a.ref, address, start, e->as.next};
        if (swaps(op))
            emit_byte_swap(e, op, result, result);
    } else {
        emit_integer_load(e, op, result, address);
    }
}

static Place in_memory_order(const IrOp *op, Place constant)
{
    if (swaps(op))
        constant.constant = __builtin_bswap64(constant.constant) >> (64 - 8 * ir_access_size(op->aux));
    return constant;
}

static void emit_store(Emitter *e, const IrOp *op)
{
    X86Operand address = take_address(e, op);
    int value = ir_is_const(e->ir, op->args[1]) ? NO_REGISTER : alloc_use(&e->a, op->args[1]);

    add_site(e, before_instruction(e, SITE_RETRY, IR_NONE));
    if (value == NO_REGISTER) {
        ASM(&e->as, MOV, address, source_at(e, in_memory_order(op, alloc_peek(&e->a, op->args[1])), address.size));
    } else if (ir_is_float(op->type)) {
        if (swaps(op))
            emit_byte_swap(e, op, XMM15, value);
        ASM_AS(&e->as, move_of_size(address.size), address, sized(swaps(op) ? XMM15 : value, address.size));
    } else {
        ASM_AS(&e->as, store_mnemonic(op), address, sized(value, address.size));
    }
}

static void emit_exchange(Emitter *e, const IrOp *op)
{
    X86Operand address = take_address(e, op);
    Place value = alloc_use_any(&e->a, op->args[1]), expected = alloc_use_any(&e->a, op->args[2]);
    int result = alloc_fresh_result(&e->a), old = op->code == IR_CAS ? RAX : result;

    add_site(e, before_instruction(e, SITE_RETRY, IR_NONE));
    emit_move(e, result, value, 8);
    emit_reverse(e, op, result);
    if (op->code == IR_CAS) {
        emit_move(e, RAX, expected, 8);
        emit_reverse(e, op, RAX);
        assemble(&e->as, &(X86Insn){ZYDIS_MNEMONIC_CMPXCHG, true, {address, sized(result, address.size)}});
    } else {
        ASM(&e->as, XCHG, address, sized(result, address.size));
    }
    emit_reverse(e, op, old);
    emit_widen(e, op, result, sized(old, address.size));
}

static void emit_masked(Emitter *e, const IrOp *op)
{
    ZydisMnemonic move = ir_access_lane_size(op->aux) == 8 ? ZYDIS_MNEMONIC_VPMASKMOVQ : ZYDIS_MNEMONIC_VPMASKMOVD;
    X86Operand address = take_address(e, op), mask = sized(alloc_use(&e->a, op->args[2]), address.size);
    int value = op->code == IR_STORE_MASKED ? alloc_use(&e->a, op->args[1]) : alloc_fresh_result(&e->a);

    add_site(e, before_instruction(e, SITE_RETRY, IR_NONE));
    if (op->code == IR_STORE_MASKED)
        ASM_AS(&e->as, move, address, mask, sized(value, address.size));
    else
        ASM_AS(&e->as, move, sized(value, address.size), mask, address);
}

/* For the bytes that rdx counts, if they fill this width: two stores, which may overlap. Returns the jump onward. */
static const uint8_t *emit_store_ends(Emitter *e, X86Operand last, int value, unsigned width, JitSite site)
{
    Assembler *as = &e->as;
    ZydisMnemonic move = move_of_size(width);
    X86Operand first = last;

    first.size = last.size = (uint8_t)width;
    first.index = first.scale = 0;
    last.value -= width;
    ASM(as, CMP, sized(RDX, 4), imm(width));

    const uint8_t *if_fewer = assemble_jump(as, CC_B, NULL);
    add_site(e, site);
    ASM_AS(as, move, first, whole(value));
    ASM_AS(as, move, whole(XMM15), indexed(STATE, RDX, 1, FRAME_WORD(operands, 0, 1).value - width, width));
    ASM_AS(as, move, last, whole(XMM15));

    const uint8_t *onward = assemble_jump(as, CC_ALWAYS, NULL);
    assemble_patch(as, if_fewer, as->next);
    return onward;
}

/* Stores each byte whose bit is in eax, which has some. */
static void emit_store_each(Emitter *e, X86Operand address, JitSite site)
{
    Assembler *as = &e->as;
    const uint8_t *again = as->next;

    ASM(as, TZCNT, sized(RDX, 4), sized(RAX, 4));
    ASM(as, MOVZX, sized(RCX, 4), indexed(STATE, RDX, 1, FRAME_WORD(operands, 0, 1).value, 1));
    add_site(e, site);
    ASM(as, MOV, address, sized(RCX, 1));
    ASM(as, BLSR, sized(RAX, 4), sized(RAX, 4));
    assemble_jump(as, CC_NE, again);
}

/* The host masks no bytes, and the others must not be written back. Most masks have all from the first to some last.
 * They lie in one page, so only the first store can fault. */
static void emit_store_bytes(Emitter *e, const IrOp *op)
{
    Assembler *as = &e->as;
    X86Operand bits = sized(RAX, 4);
    const uint8_t *onward[4];

    alloc_clobber(&e->a, RCX);
    alloc_clobber(&e->a, RDX);

    X86Operand address = take_address(e, op);
    int value = alloc_use(&e->a, op->args[1]), mask = alloc_use(&e->a, op->args[2]);
    JitSite site = before_instruction(e, SITE_RETRY, IR_NONE);

    ASM(as, VMOVDQU, FRAME_WORD(operands, 0, address.size), sized(value, address.size));
    ASM(as, MOV, bits, sized(mask, 4));
    ASM(as, POPCNT, sized(RDX, 4), bits);
    onward[0] = assemble_jump(as, CC_E, NULL);
    ASM(as, LEA, sized(RCX, 4), mem(RAX, 1, 8));
    ASM(as, TEST, sized(RCX, 4), bits);
    address.index = sized(RDX, op->aux & IR_ADDRESS_32 ? 4 : 8).reg;
    address.size = address.scale = 1;

    const uint8_t *if_scattered = assemble_jump(as, CC_NE, NULL);
    for (unsigned i = 1; i < 4; i++)
        onward[i] = emit_store_ends(e, address, value, 32 >> i, site);
    assemble_patch(as, if_scattered, as->next);
    emit_store_each(e, address, site);
    for (unsigned i = 0; i < 4; i++)
        assemble_patch(as, onward[i], as->next);
}

static void emit_assume(Emitter *e, const IrOp *op)
{
    int value = alloc_use(&e->a, op->args[0]);
    JitSite site = before_instruction(e, op->code == IR_GUESS ? SITE_GUESS : SITE_RETRY, IR_NONE);

    if (op->aux) {
        ASM(&e->as, LEA, whole(RAX), mem(value, -(int64_t)op->aux, 8));
        value = RAX;
    }
    if (op->imm == ~(uint64_t)UINT32_MAX)
        ASM(&e->as, TEST, in_cache(&e->routines.pool->upper_half, 8), whole(value));
    else if (op->imm > UINT8_MAX)
        ASM(&e->as, TEST, FRAME_WORD(outside, __builtin_popcount(op->imm & 31), 8), whole(value));
    else
        ASM(&e->as, TEST, sized(value, 1), imm((int64_t)op->imm));
    stop_if(e, CC_NE, site);
}

static uint64_t fill_tlb(Cpu *cpu, uint64_t address, uint64_t size, uint64_t access)
{
    const uint8_t *bytes = tlb_fill(&cpu->checked->tlb, cpu->memory, address, size, (unsigned)access);

    if (!bytes)
        cpu_trap(cpu, TRAP_ALONE, 0);
    return (uintptr_t)bytes - address;
}

/* The entry of one of the TLB's arrays whose index is in rax. */
static X86Operand tlb_entry(size_t array)
{
    return indexed(STATE, RAX, 8, (int64_t)(offsetof(Checked, tlb) + array) - (int64_t)(CHECKED_SIZE + sizeof(Cpu)), 8);
}

static void emit_translate(Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"fill_tlb", fill_tlb};
    int address = alloc_use(&e->a, op->args[0]), result = alloc_fresh_result(&e->a);
    JitSite site = before_instruction(e, SITE_RETRY, IR_NONE);
    HostCall call = {&helper,
                     {register_place(address, IR_I64), constant_place(op->imm), constant_place(op->aux)},
                     alloc_occupied(&e->a) | 1ULL << address,
                     .may_stop = true};

    ASM(&e->as, RORX, sized(RAX, 4), sized(address, 4), imm(CHECKED_PAGE_BITS));
    ASM(&e->as, LEA, whole(result), mem(address, (int64_t)op->imm - 1, 8));
    ASM(&e->as, AND, sized(RAX, 4), imm(TLB_ENTRIES - 1));
    ASM(&e->as, OR, whole(result), imm(CHECKED_PAGE - 1));
    ASM(&e->as, CMP, whole(result),
        tlb_entry(op->aux == MEMORY_READ ? offsetof(Tlb, tags[0]) : offsetof(Tlb, tags[1])));

    Stub *stub = add_stub(e, STUB_CALL, assemble_jump(&e->as, CC_NE, NULL), site);
    ASM(&e->as, MOV, whole(RAX), tlb_entry(offsetof(Tlb, offsets)));
    stub->call = call;
    stub->back = e->as.next;
    ASM(&e->as, MOV, whole(result), whole(RAX));
}

static void emit_extended_memory(Emitter *e, const IrOp *op)
{
    emit_load_x87(e);

    X86Operand address = take_address(e, op);

    add_site(e, before_instruction(e, SITE_RETRY, IR_NONE));
    emit_extended_access(e, op, address);
}

void emit_memory(Emitter *e, const IrOp *op)
{
    switch (op->code) {
    case IR_LOAD: (op->type == IR_F80 ? emit_extended_memory : emit_load)(e, op); break;
    case IR_STORE: (op->type == IR_F80 ? emit_extended_memory : emit_store)(e, op); break;
    case IR_LOAD_MASKED:
    case IR_STORE_MASKED: (ir_access_lane_size(op->aux) < 4 ? emit_store_bytes : emit_masked)(e, op); break;
    case IR_FORETELL: ASM(&e->as, PREFETCHT0, take_address(e, op)); break;
    case IR_TRANSLATE: emit_translate(e, op); break;
    case IR_GUESS:
    case IR_ASSUME: emit_assume(e, op); break;
    case IR_FENCE: assemble(&e->as, &(X86Insn){ZYDIS_MNEMONIC_OR, true, {FRAME(mxcsr), imm(0)}}); break;
    default: emit_exchange(e, op);
    }
}
