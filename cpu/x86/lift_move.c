/* Moves and exchanges of general registers. */
#include <sys/param.h>

#include "cpu/x86/integer.h"

void x86_lift_mov(X86Lift *s)
{
    IrRef value = x86_is_selector(s, 1) ? x86_read_selector(s, s->operands[1].reg.value) : x86_read(s, 1);

    if (x86_is_selector(s, 0))
        x86_write_selector(s, s->operands[0].reg.value, value);
    else
        x86_write(s, 0, value);
}

void x86_lift_movzx(X86Lift *s)
{
    x86_write(s, 0, x86_read_unsigned(s, 1));
}

void x86_lift_movsx(X86Lift *s)
{
    x86_write(s, 0, x86_read_signed(s, 1));
}

void x86_lift_lea(X86Lift *s)
{
    unsigned bits = MIN(x86_width(s), s->in->address_width);

    x86_write(s, 0, x86_zero_extend(s, x86_address_sum(s, 1, x86_type(bits)), bits));
}

void x86_lift_cmov(X86Lift *s)
{
    IrRef old = x86_read(s, 0), value = x86_read(s, 1);

    x86_write(s, 0, ir_select(s->ir, x86_type(x86_width(s)), x86_condition(s, s->parameter), value, old));
}

void x86_lift_setcc(X86Lift *s)
{
    x86_write(s, 0, x86_condition(s, s->parameter));
}

void x86_lift_salc(X86Lift *s)
{
    x86_put(s, X86_RAX, 8, ir_op(s->ir, IR_SUB, ir_const(s->ir, 0), x86_condition(s, COND_LTU)));
}

/* cbw, cwde and cdqe. */
void x86_lift_widen(X86Lift *s)
{
    x86_put(s, X86_RAX, x86_width(s), ir_sext(s->ir, x86_get(s, X86_RAX), x86_width(s) / 2));
}

/* cwd, cdq and cqo. */
void x86_lift_spread_sign(X86Lift *s)
{
    unsigned bits = x86_width(s);
    IrRef a = bits == 16 ? ir_sext(s->ir, x86_get(s, X86_RAX), 16) : x86_get(s, X86_RAX);

    x86_put(s, X86_RDX, bits, ir_binary(s->ir, IR_SAR, x86_type(bits), a, ir_const(s->ir, bits - 1)));
}

void x86_lift_xlat(X86Lift *s)
{
    IrRef offset = ir_op(s->ir, IR_ADD, x86_get(s, X86_RBX), x86_zero_extend(s, x86_get(s, X86_RAX), 8));

    x86_put(s, X86_RAX, 8, x86_load(s, IR_I64, IR_8, x86_linear_address(s, x86_data_segment(s), offset)));
}

void x86_lift_xchg(X86Lift *s)
{
    IrRef b = x86_read(s, 1), a = x86_is_memory(s, 0) ? x86_exchange(s, IR_SWAP, 0, b, IR_NONE) : x86_read(s, 0);

    if (!x86_is_memory(s, 0))
        x86_write(s, 0, b);
    x86_write(s, 1, a);
}

void x86_lift_xadd(X86Lift *s)
{
    IrRef a = x86_read(s, 0), b = x86_read(s, 1), sum = x86_op(s, IR_ADD, a, b);

    /* If both operands are one register, it gets the sum. */
    if (x86_is_memory(s, 0))
        x86_update(s, a, sum);
    x86_write(s, 1, a);
    if (!x86_is_memory(s, 0))
        x86_write(s, 0, sum);
    x86_set_flags(s, FLAGS_SUM, sum, a);
}

/* Takes back a write to a register, which was `old`, if the condition holds. Its upper half then stays too. */
static void restore_if(X86Lift *s, IrRef condition, unsigned number, IrRef old)
{
    x86_put(s, number, 64, ir_select(s->ir, IR_I64, condition, old, x86_get(s, number)));
}

static void put_unless(X86Lift *s, IrRef condition, unsigned number, unsigned bits, IrRef value)
{
    IrRef old = x86_get(s, number);

    x86_put(s, number, bits, value);
    restore_if(s, condition, number, old);
}

/* Memory is always written, so the unlocked form may as well be atomic too. */
void x86_lift_cmpxchg(X86Lift *s)
{
    IrRef expected = x86_get(s, X86_RAX), value = x86_read(s, 1);
    IrRef found = x86_is_memory(s, 0) ? x86_exchange(s, IR_CAS, 0, value, expected) : x86_read(s, 0);

    if (!x86_is_memory(s, 0)) {
        unsigned number = x86_register_number(s->operands[0].reg.value);
        IrRef old = x86_get(s, number);

        x86_write(s, 0, value);
        restore_if(s, x86_compare(s, COND_NE, expected, found), number, old);
    }
    put_unless(s, x86_compare(s, COND_EQ, expected, found), X86_RAX, x86_bits(s, 0), found);
    x86_set_flags(s, FLAGS_SUB, expected, found);
}

static IrRef register_pair(X86Lift *s, unsigned high, unsigned low)
{
    return ir_op(s->ir, IR_OR, ir_op_imm(s->ir, IR_SHL, x86_get(s, high), 32), x86_zero_extend(s, x86_get(s, low), 32));
}

void x86_lift_cmpxchg8b(X86Lift *s)
{
    IrRef expected = register_pair(s, X86_RDX, X86_RAX);
    IrRef found = x86_exchange(s, IR_CAS, 0, register_pair(s, X86_RCX, X86_RBX), expected);
    IrRef equal = x86_compare(s, COND_EQ, expected, found);

    put_unless(s, equal, X86_RAX, 32, found);
    put_unless(s, equal, X86_RDX, 32, ir_op_imm(s->ir, IR_SHR, found, 32));
    x86_set_zero_flag(s, equal);
}

#ifdef __x86_64__
__attribute__((target("cx16")))
#endif
static uint64_t
exchange_16_bytes(Cpu *cpu, uint64_t address, uint64_t b, uint64_t c)
{
    uint64_t *r = ((X86Cpu *)cpu)->r;
    unsigned __int128 expected = (unsigned __int128)r[X86_RDX] << 64 | r[X86_RAX];

    (void)b, (void)c;
    if (address % sizeof expected)
        cpu_trap(cpu, TRAP_ALIGNMENT, address);

    unsigned __int128 *host = cpu_access(cpu, address, sizeof *host, MEMORY_READ | MEMORY_WRITE);
    unsigned __int128 found =
        __sync_val_compare_and_swap(host, expected, (unsigned __int128)r[X86_RCX] << 64 | r[X86_RBX]);
    r[X86_RAX] = (uint64_t)found;
    r[X86_RDX] = (uint64_t)(found >> 64);
    return found == expected;
}

void x86_lift_cmpxchg16b(X86Lift *s)
{
    static const IrHelper helper = {"exchange_16_bytes", exchange_16_bytes};

    x86_set_zero_flag(s, ir_call(s->ir, IR_HELPER, &helper, x86_address(s, 0), IR_NONE, IR_NONE));
}
