/* Loads, stores and atomics, in the address spaces that user code may name. */
#include "cpu/sparc/lift.h"

enum { OP3_SIGNED = 0x08, OP3_ALTERNATE = 0x10 };
enum { ASI_PRIMARY = 0x80, ASI_SECONDARY = 0x01, ASI_LITTLE = 0x08 };

typedef enum {
    SPACE_NONE = 0,
    SPACE_PLAIN = 1 << 0,
    SPACE_NO_FAULT = 1 << 1,
    SPACE_PARTIAL = 1 << 2,
    SPACE_SHORT = 1 << 3,
    SPACE_BLOCK = 1 << 4,
    SPACE_BLOCK_COMMIT = 1 << 5,
    SPACE_TWIN = 1 << 6, /* for a store, one that may skip reading its cache line */
} Space;

typedef struct {
    Space space;
    unsigned asi;
    unsigned access; /* all but the size and the alignment */
    IrRef address;
} Reference;

/* Linux gives a process the same primary and secondary space. */
static Space space_of(unsigned asi, uint32_t features)
{
    unsigned base = asi & ~(ASI_SECONDARY | ASI_LITTLE);

    if (base == 0x80 || base == 0x82)
        return base == 0x80 ? SPACE_PLAIN : SPACE_NO_FAULT;
    if (!(features & SPARC_VIS1))
        return SPACE_NONE;
    switch (base) {
    case 0xc0:
    case 0xc2:
    case 0xc4: return SPACE_PARTIAL;
    case 0xd0:
    case 0xd2: return SPACE_SHORT;
    case 0xe0: return asi & ASI_LITTLE ? SPACE_NONE : SPACE_BLOCK_COMMIT;
    case 0xe2: return SPACE_TWIN;
    case 0xf0: return SPACE_BLOCK;
    default: return SPACE_NONE;
    }
}

/* Finds what the instruction refers to, or ends the block with a trap if that is not in one of the `allowed` spaces. */
static bool resolve(SparcLift *s, unsigned allowed, Reference *to)
{
    const Cpu *cpu = s->lifter->cpu;
    bool alternate = sparc_op3(s) & OP3_ALTERNATE && !(cpu->features & SPARC_LEON); /* which has its own spaces */
    unsigned asi = !alternate ? ASI_PRIMARY : s->in.has_imm ? s->lifter->mode & SPARC_MODE_ASI : s->in.asi;
    Space space = space_of(asi, cpu->features);
    bool only_rs1 = s->in.op == SPARC_CASA || s->in.op == SPARC_CASXA || space == SPACE_PARTIAL;

    *to = (Reference){space, asi,
                      (asi & ASI_LITTLE ? 0 : IR_BIG_ENDIAN) | (cpu->guest->address_bits == 32 ? IR_ADDRESS_32 : 0) |
                          (space == SPACE_NO_FAULT ? IR_NO_FAULT : 0),
                      only_rs1 ? sparc_read(s, s->in.rs1) : sparc_sum(s)};
    if (alternate && !sparc_is_v9(s))
        lift_privileged(s);
    else if (asi < ASI_PRIMARY)
        lift_trap(s->lifter, SPARC_TRAP_PRIVILEGED_ACTION, ir_const(s->ir, asi));
    else if (!(space & (allowed | SPACE_PLAIN)))
        lift_trap(s->lifter, SPARC_TRAP_DATA_ACCESS, sparc_lift_wrap(s, to->address));
    return !s->lifter->ended;
}

static void require_alignment(SparcLift *s, const Reference *to, unsigned bytes)
{
    IrRef misaligned = ir_cmp_imm(s->ir, COND_NE, ir_op_imm(s->ir, IR_AND, to->address, bytes - 1), 0);

    ir_trap_if(s->ir, misaligned, TRAP_ALIGNMENT, sparc_lift_wrap(s, to->address));
}

static IrRef emit_access(SparcLift *s, IrOp access)
{
    return s->access ? s->access(s, access) : ir_emit(s->ir, access);
}

static IrRef load(SparcLift *s, const Reference *from, IrType type, unsigned access, unsigned offset)
{
    IrRef address = ir_op_imm(s->ir, IR_ADD, from->address, offset);

    return emit_access(s, (IrOp){.code = IR_LOAD, .type = type, .args = {address}, .aux = from->access | access});
}

static void store(SparcLift *s, const Reference *to, IrType type, unsigned access, unsigned offset, IrRef value)
{
    IrRef address = ir_op_imm(s->ir, IR_ADD, to->address, offset);

    emit_access(s, (IrOp){.code = IR_STORE, .type = type, .args = {address, value}, .aux = to->access | access});
}

static unsigned integer_size(const SparcLift *s)
{
    static const uint8_t sizes[] = {IR_32, IR_8, IR_16, IR_64};

    return s->in.op == SPARC_STX || s->in.op == SPARC_STXA ? IR_64 : sizes[sparc_op3(s) % 4];
}

void lift_load(SparcLift *s)
{
    unsigned size = integer_size(s);
    unsigned sign = sparc_op3(s) & OP3_SIGNED && size != IR_64 ? IR_SIGNED : 0;
    Reference from;

    if (resolve(s, SPACE_NO_FAULT, &from))
        sparc_write(s, s->in.rd, load(s, &from, IR_I64, size | sign | IR_ALIGNED, 0));
}

void lift_store(SparcLift *s)
{
    Reference to;

    if (resolve(s, SPACE_TWIN, &to))
        store(s, &to, IR_I64, integer_size(s) | IR_ALIGNED, 0, sparc_read(s, s->in.rd));
}

/* Of a register pair, the one that holds the upper half of the doubleword. Byte order never swaps the two words. */
static unsigned upper_register(const SparcLift *s, const Reference *reference)
{
    return s->in.rd + (reference->asi & ASI_LITTLE ? 1U : 0U);
}

void lift_ldd(SparcLift *s)
{
    Reference from;

    if (!resolve(s, SPACE_NO_FAULT | SPACE_TWIN, &from))
        return;
    if (from.space == SPACE_TWIN)
        require_alignment(s, &from, 16);

    IrRef first = load(s, &from, IR_I64, IR_64 | IR_ALIGNED | (from.space == SPACE_TWIN ? 0 : IR_HALVES), 0);
    if (from.space == SPACE_TWIN) {
        sparc_write(s, s->in.rd + 1U, load(s, &from, IR_I64, IR_64 | IR_ALIGNED, 8));
        sparc_write(s, s->in.rd, first);
    } else {
        sparc_write(s, upper_register(s, &from) ^ 1, ir_zext32(s->ir, first));
        sparc_write(s, upper_register(s, &from), ir_op_imm(s->ir, IR_SHR, first, 32));
    }
}

void lift_std(SparcLift *s)
{
    Reference to;

    if (!resolve(s, SPACE_TWIN, &to))
        return;

    IrRef upper = ir_op_imm(s->ir, IR_SHL, sparc_read(s, upper_register(s, &to)), 32);
    IrRef lower = ir_zext32(s->ir, sparc_read(s, upper_register(s, &to) ^ 1));
    store(s, &to, IR_I64, IR_64 | IR_ALIGNED, 0, ir_op(s->ir, IR_OR, upper, lower));
}

static IrRef exchange(SparcLift *s, IrCode code, const Reference *at, unsigned size, IrRef value, IrRef expected)
{
    return emit_access(
        s, (IrOp){.code = code, .args = {at->address, value, expected}, .aux = at->access | size | IR_ALIGNED});
}

void lift_swap(SparcLift *s)
{
    bool is_ldstub = s->in.op == SPARC_LDSTUB || s->in.op == SPARC_LDSTUBA;
    IrRef value = is_ldstub ? ir_const(s->ir, 0xff) : sparc_read(s, s->in.rd);
    Reference at;

    if (resolve(s, 0, &at))
        sparc_write(s, s->in.rd, exchange(s, IR_SWAP, &at, is_ldstub ? IR_8 : IR_32, value, IR_NONE));
}

void lift_cas(SparcLift *s)
{
    IrRef value = sparc_read(s, s->in.rd), expected = sparc_read(s, s->in.rs2);
    Reference at;

    if (resolve(s, 0, &at))
        sparc_write(s, s->in.rd, exchange(s, IR_CAS, &at, s->in.op == SPARC_CASA ? IR_32 : IR_64, value, expected));
}

void lift_prefetch(SparcLift *s)
{
    lift_prefetch_at(s->lifter, sparc_sum(s));
}

/* How a double, a quad or a block moves: as doublewords, with the offset of each being its index times 8, xor `swap`.
 */
typedef struct {
    unsigned count, swap, access;
} Doublewords;

static bool plan_doublewords(SparcLift *s, const Reference *reference, SparcRegisterKind kind, Doublewords *plan)
{
    bool is_block = reference->space & (SPACE_BLOCK | SPACE_BLOCK_COMMIT);
    /* Linux completes a V9 access that has only word alignment. */
    unsigned access = IR_64 | (sparc_is_v9(s) && !is_block ? IR_HALF_ALIGNED : IR_ALIGNED);

    *plan = (Doublewords){is_block ? 8 : 1, 0, access};
    if (kind == SPARC_KIND_QUAD)
        *plan = (Doublewords){2, reference->asi & ASI_LITTLE ? 8 : 0, access};
    if (sparc_trap_misaligned_quad(s))
        return false;
    if (s->in.rd % (2 * plan->count))
        lift_illegal(s);
    else if (is_block)
        require_alignment(s, reference, 64);
    return !s->lifter->ended;
}

static unsigned short_access(const Reference *reference)
{
    return (reference->asi & 2 ? IR_16 : IR_8) | IR_ALIGNED;
}

void lift_load_float(SparcLift *s)
{
    SparcRegisterKind kind = sparc_register_kind(s->in.op, SPARC_FIELD_RD);
    Reference from;
    Doublewords plan;
    IrRef values[8];

    if (!resolve(s, SPACE_NO_FAULT | (kind == SPARC_KIND_DOUBLE ? SPACE_SHORT | SPACE_BLOCK : 0), &from))
        return;
    if (kind == SPARC_KIND_SINGLE) {
        sparc_write_float(s, IR_F32, s->in.rd, load(s, &from, IR_F32, IR_32 | IR_ALIGNED, 0));
    } else if (from.space == SPACE_SHORT) {
        IrRef value = load(s, &from, IR_I64, short_access(&from), 0);
        sparc_write_float(s, IR_F64, s->in.rd, ir_unary(s->ir, IR_BITCAST, IR_F64, value));
    } else if (plan_doublewords(s, &from, kind, &plan)) {
        for (unsigned i = 0; i < plan.count; i++)
            values[i] = load(s, &from, IR_F64, plan.access, 8 * i ^ plan.swap);
        for (unsigned i = 0; i < plan.count; i++)
            sparc_write_float(s, IR_F64, s->in.rd + 2 * i, values[i]);
    }
}

/* `control` holds the mask, and from bit 8 the address space. Other bytes are left alone, even for an instant. */
static uint64_t store_partial(Cpu *cpu, uint64_t address, uint64_t value, uint64_t control)
{
    unsigned asi = (unsigned)(control >> 8), lane_size = 1U << (asi / 2 % 4);

    for (unsigned byte = 0; byte < 8; byte++)
        if (control >> byte / lane_size & 1)
            cpu_store(cpu, address + (asi & ASI_LITTLE ? byte : 7 - byte), &(uint8_t){(uint8_t)(value >> 8 * byte)}, 1);
    return 0;
}

static void lift_partial_store(SparcLift *s, const Reference *to, IrRef value)
{
    static const IrHelper helper = {"store_partial", store_partial};
    IrRef mask = ir_op_imm(s->ir, IR_AND, sparc_read(s, s->in.rs2), 0xff);

    if (s->in.has_imm) {
        lift_illegal(s);
        return;
    }
    require_alignment(s, to, 8);
    ir_call(s->ir, IR_NOTIFY, &helper, sparc_lift_wrap(s, to->address), value,
            ir_op_imm(s->ir, IR_OR, mask, to->asi << 8));
}

void lift_store_float(SparcLift *s)
{
    const unsigned for_doubles = SPACE_PARTIAL | SPACE_SHORT | SPACE_BLOCK | SPACE_BLOCK_COMMIT;
    SparcRegisterKind kind = sparc_register_kind(s->in.op, SPARC_FIELD_RD);
    Reference to;
    Doublewords plan;

    if (!resolve(s, kind == SPARC_KIND_DOUBLE ? for_doubles : 0, &to))
        return;
    if (kind == SPARC_KIND_SINGLE) {
        store(s, &to, IR_F32, IR_32 | IR_ALIGNED, 0, sparc_read_float(s, IR_F32, s->in.rd));
    } else if (to.space & (SPACE_SHORT | SPACE_PARTIAL)) {
        IrRef value = ir_unary(s->ir, IR_BITCAST, IR_I64, sparc_read_float(s, IR_F64, s->in.rd));
        if (to.space == SPACE_SHORT)
            store(s, &to, IR_I64, short_access(&to), 0, value);
        else
            lift_partial_store(s, &to, value);
    } else if (plan_doublewords(s, &to, kind, &plan)) {
        for (unsigned i = 0; i < plan.count; i++)
            store(s, &to, IR_F64, plan.access, 8 * i ^ plan.swap, sparc_read_float(s, IR_F64, s->in.rd + 2 * i));
    }
    if (!s->lifter->ended)
        sparc_use_fpu(s, 0);
}

void lift_load_fsr(SparcLift *s)
{
    bool wide = s->in.op != SPARC_LDFSR;
    Reference from;

    if (resolve(s, 0, &from))
        sparc_write_fsr(s, load(s, &from, IR_I64, (wide ? IR_64 : IR_32) | IR_ALIGNED, 0), wide);
}

void lift_store_fsr(SparcLift *s)
{
    Reference to;

    if (!resolve(s, 0, &to))
        return;

    IrRef fsr = sparc_read_fsr(s);
    store(s, &to, IR_I64, (s->in.op == SPARC_STFSR ? IR_32 : IR_64) | IR_ALIGNED, 0, fsr);
    sparc_stored_fsr(s, fsr);
}
