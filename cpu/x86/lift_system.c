/* What user code can ask of the processor, and the hints that it can give. */
#include "cpu/x86/integer.h"

void x86_lift_nop(X86Lift *s)
{
    (void)s;
}

void x86_lift_prefetch(X86Lift *s)
{
    if (x86_is_memory(s, 0))
        lift_prefetch_at(s->lifter, x86_effective_address(s, 0));
}

void x86_lift_mfence(X86Lift *s)
{
    ir_emit(s->ir, (IrOp){.code = IR_FENCE});
}

/* There is no cache to flush, but the address must be readable. */
void x86_lift_clflush(X86Lift *s)
{
    x86_load(s, IR_I64, IR_8, x86_address(s, 0));
}

static uint64_t cpuid(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    uint64_t *r = ((X86Cpu *)cpu)->r;
    uint32_t result[4];

    (void)a, (void)b, (void)c;
    x86_cpuid(cpu, (uint32_t)r[X86_RAX], (uint32_t)r[X86_RCX], result);
    for (unsigned number = X86_RAX; number <= X86_RBX; number++)
        r[number] = result[number];
    return 0;
}

void x86_lift_cpuid(X86Lift *s)
{
    static const IrHelper helper = {"cpuid", cpuid};

    x86_lift_mfence(s);
    ir_call(s->ir, IR_HELPER, &helper, IR_NONE, IR_NONE, IR_NONE);
}

static void put_halves(X86Lift *s, IrRef value)
{
    x86_put(s, X86_RAX, 32, value);
    x86_put(s, X86_RDX, 32, ir_op_imm(s->ir, IR_SHR, value, 32));
}

void x86_lift_xgetbv(X86Lift *s)
{
    x86_trap_if(s, ir_cmp(s->ir, COND_NE, IR_I32, x86_get(s, X86_RCX), ir_const(s->ir, 0)), X86_TRAP_PROTECTION);
    put_halves(s, ir_const(s->ir, x86_xcr0(s->lifter->cpu->features)));
}

/* The counter ticks once for each instruction, so that a run can be repeated. rdtscp says processor 0. */
void x86_lift_rdtsc(X86Lift *s)
{
    put_halves(s, ir_emit(s->ir, (IrOp){.code = IR_COUNT}));
    if (s->in->mnemonic == ZYDIS_MNEMONIC_RDTSCP)
        x86_put(s, X86_RCX, 32, ir_const(s->ir, 0));
}

/* smsw, sldt and str. Here and for the tables, the parameter is what Linux answers when UMIP hides the truth. */
void x86_lift_system_word(X86Lift *s)
{
    x86_write(s, 0, ir_const(s->ir, s->parameter));
}

/* sgdt and sidt. The limit is 0. */
void x86_lift_system_table(X86Lift *s)
{
    IrRef address = x86_address(s, 0);

    x86_store(s, IR_I64, x86_in_64(s) ? IR_64 : IR_32, ir_op_imm(s->ir, IR_ADD, address, 2),
              ir_const(s->ir, s->parameter));
    x86_store(s, IR_I64, IR_16, address, ir_const(s->ir, 0));
}
