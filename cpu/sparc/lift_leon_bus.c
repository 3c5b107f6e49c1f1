/* LEON's accesses to what is not plain memory: guarded code, devices, and the address spaces that control its caches.
 * Rewritten code takes effect at once, so the caches hold nothing, and flushing them does nothing. */
#include "cpu/sparc/lift_leon.h"

enum { ASI_CONTROL = 2 };
enum { CACHE_CONTROL = 0x00, ICACHE_CONFIGURATION = 0x08, DCACHE_CONFIGURATION = 0x0c };
/* Snooping, burst fetch, and each cache's state and freezing. */
enum { CACHE_CONTROL_BITS = 0x0081003f };
/* Each cache has one way of 4 KiB, with lines of four words. The data cache snoops. */
enum { CACHE_SHAPE = 0x10220000, CACHE_SNOOPS = 1 << 27 };

/* A request holds the size, this bit, and above them the count. */
enum { REQUEST_SIZE = 15, REQUEST_ALONE = 1 << 4, REQUEST_COUNT_SHIFT = 5 };

static bool names_control_space(const SparcLift *s)
{
    /* Those that force a cache miss, those of V8, and the one that bypasses the MMU. */
    const uint32_t memory_spaces = 1U << 1 | 1U << 3 | 1U << 4 | 1U << 7 | 15U << 8 | 1U << 0x1c;
    const bool is_alternate = s->word >> 30 == 3 && sparc_op3(s) & 0x10;

    return is_alternate && s->in.asi < 32 && s->in.asi && !(memory_spaces >> s->in.asi & 1);
}

static void check_result(Cpu *cpu, BusResult result, uint32_t trap, uint64_t address)
{
    if (result != BUS_DONE)
        cpu_trap(cpu, result == BUS_ERROR ? trap : LEON_TRAP_ALONE, address);
}

/* The bus has 32 bits. */
static uint64_t read_bus(Cpu *cpu, uint64_t address, uint64_t request, uint64_t unused)
{
    LeonBus *bus = (LeonBus *)cpu->device;
    const unsigned size = request & REQUEST_SIZE;
    uint64_t value = 0;
    uint32_t word;

    (void)unused;
    for (unsigned done = 0; done < size; done += 4) {
        BusResult result = bus->read(bus, (uint32_t)address + done, size < 4 ? size : 4, request >> REQUEST_COUNT_SHIFT,
                                     request & REQUEST_ALONE, &word);

        check_result(cpu, result, LEON_TRAP_LOAD, address);
        value = value << 32 | word;
    }
    return value;
}

static uint64_t write_bus(Cpu *cpu, uint64_t address, uint64_t request, uint64_t value)
{
    LeonBus *bus = (LeonBus *)cpu->device;
    const unsigned size = request & REQUEST_SIZE;

    for (unsigned done = 0; done < size; done += 4) {
        BusResult result =
            bus->write(bus, (uint32_t)address + done, size < 4 ? size : 4, request >> REQUEST_COUNT_SHIFT,
                       (uint32_t)(size - done > 4 ? value >> 32 : value));

        check_result(cpu, result, LEON_TRAP_STORE, address);
    }
    return 0;
}

static IrRef access_device(SparcLift *s, const IrOp *access, IrRef address, IrRef value)
{
    static const IrHelper reader = {"read_bus", read_bus}, writer = {"write_bus", write_bus};
    Ir *ir = s->ir;
    IrRef count = ir_op_imm(ir, IR_SHL, ir_emit(ir, (IrOp){.code = IR_COUNT}), REQUEST_COUNT_SHIFT);
    IrRef request = ir_op_imm(ir, IR_OR, count, ir_access_size(access->aux) | (leon_is_alone(s) ? REQUEST_ALONE : 0));
    IrRef old = IR_NONE;

    if (access->code != IR_LOAD)
        leon_need_alone(s, ir_const(ir, 1));
    if (access->code != IR_STORE)
        old = ir_call(ir, IR_HELPER, &reader, address, request, IR_NONE);
    if (access->code == IR_CAS)
        value = ir_select(ir, IR_I64, ir_cmp(ir, COND_EQ, IR_I32, old, access->args[2]), value, old);
    if (access->code != IR_LOAD)
        ir_call(ir, IR_HELPER, &writer, address, request, value);
    return old;
}

static IrRef choose(Ir *ir, IrRef address, uint64_t wanted, IrRef then, IrRef otherwise)
{
    return ir_select(ir, IR_I64, ir_cmp_imm(ir, COND_EQ, ir_op_imm(ir, IR_AND, address, 0xff), wanted), then,
                     otherwise);
}

static IrRef access_control_space(SparcLift *s, const IrOp *access, IrRef address, IrRef value)
{
    Ir *ir = s->ir;
    IrRef control = LEON_GET(s, cache_control), read = ir_const(ir, 0);

    if (s->in.asi != ASI_CONTROL || ir_access_size(access->aux) != 4)
        return read;
    if (access->code != IR_LOAD)
        LEON_PUT(s, cache_control,
                 choose(ir, address, CACHE_CONTROL, ir_op_imm(ir, IR_AND, value, CACHE_CONTROL_BITS), control));
    read = choose(ir, address, ICACHE_CONFIGURATION, ir_const(ir, CACHE_SHAPE), read);
    read = choose(ir, address, DCACHE_CONFIGURATION, ir_const(ir, CACHE_SHAPE | CACHE_SNOOPS), read);
    return choose(ir, address, CACHE_CONTROL, control, read);
}

static IrRef access_bus(SparcLift *s, IrOp access)
{
    Ir *ir = s->ir;
    const unsigned size = ir_access_size(access.aux);
    IrRef address = ir_zext32(ir, access.args[0]), value = access.args[1];

    if (value && ir_is_float(access.type))
        value = ir_unary(ir, IR_BITCAST, ir_integer_type(8 * size), value);
    ir_trap_if(ir, leon_has_bits(ir, address, size - 1), TRAP_ALIGNMENT, address);
    value = (names_control_space(s) ? access_control_space : access_device)(s, &access, address, value);
    if (access.code == IR_STORE)
        return IR_NONE;
    if (ir_is_float(access.type))
        return ir_unary(ir, IR_BITCAST, access.type, value);
    return access.aux & IR_SIGNED ? ir_sext(ir, value, 8 * size) : value;
}

static IrRef access_memory(SparcLift *s, IrOp access)
{
    const CodeRange code = s->lifter->guarded;
    Ir *ir = s->ir;

    if (access.code != IR_LOAD && code.end) {
        IrRef offset = ir_binary(ir, IR_ADD, IR_I32, access.args[0], ir_const(ir, -code.start));

        ir_trap_if(ir, ir_cmp(ir, COND_LTU, IR_I32, offset, ir_const(ir, code.end - code.start)), LEON_TRAP_REWRITE,
                   offset);
    }
    return ir_emit(ir, access);
}

void leon_choose_access(LeonLift *l)
{
    if (l->verdict == VERDICT_DEVICE || l->verdict == VERDICT_ALONE || names_control_space(&l->s))
        l->s.access = access_bus;
    else if (l->verdict != VERDICT_REWRITES)
        l->s.access = access_memory;
}
