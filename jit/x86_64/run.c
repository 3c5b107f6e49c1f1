/* Entering and leaving generated code. This alone needs to be on an x86-64 host. */
#include "jit/x86_64/emitter.h"

const void *host_register(Cpu *cpu, unsigned reg)
{
    const Frame *frame = frame_of(cpu);

    return reg >= XMM0 ? (const void *)&frame->vectors[reg - XMM0] : &frame->registers[reg];
}

#ifdef __x86_64__

#include <asm/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { CALL_STACK_SIZE = 256 << 10 };

bool host_is_capable(void)
{
    /* Every processor with these also has movbe and lzcnt. */
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
}

bool host_can_trap(void)
{
    const unsigned mask = MXCSR_INVALID << MXCSR_MASK_SHIFT, callers = _mm_getcsr();
    unsigned before = callers & ~mask, after;
    float zero = 0;

    __asm__ volatile("ldmxcsr %0; stmxcsr %0; divss %2, %2; stmxcsr %1" : "+m"(before), "=m"(after), "+x"(zero));
    _mm_setcsr(callers);
    return after & ~before & mask;
}

void host_pass_trap(void *context)
{
    ((ucontext_t *)context)->uc_mcontext.fpregs->mxcsr |= MXCSR_INVALID << MXCSR_MASK_SHIFT;
}

/* Guest memory that does not start at host address 0 is reached through gs. */
static void set_base(uintptr_t base)
{
    static _Thread_local uintptr_t in_gs;

    if (base && base != in_gs && syscall(SYS_arch_prctl, ARCH_SET_GS, base) == 0)
        in_gs = base;
}

static void gather_flags(const Emitter *emitter, Cpu *cpu, unsigned mxcsr)
{
    if (frame_of(cpu)->holds_mxcsr)
        cpu->float_env.flags |= emitter->routines.pool->flags[mxcsr & _MM_EXCEPT_MASK];
}

HostStop host_recover(const Emitter *emitter, Cpu *cpu)
{
    const Frame *frame = frame_of(cpu);
    unsigned mxcsr = _mm_getcsr();

    gather_flags(emitter, cpu, mxcsr);
    if (frame->holds_x87)
        host_store_x87(cpu);
    if (frame->holds_mxcsr && mxcsr != frame->host_mxcsr)
        _mm_setcsr(frame->host_mxcsr);
    cpu->executed = frame->horizon - frame->registers[BUDGET];
    return (HostStop){frame->stop_address ? frame->stop_address - 1 : NULL, frame->link, frame->is_sample};
}

HostStop host_run(const Emitter *emitter, Cpu *cpu, const uint8_t *code, uint64_t limit, unsigned margin)
{
    Frame *frame = frame_of(cpu);
    const int64_t slice = (int64_t)(SLICE - cpu->executed % SLICE), left = (int64_t)(limit - margin - cpu->executed);
    const int64_t budget = left < slice ? left : slice;
    unsigned mxcsr = emitter->routines.pool->mxcsr[cpu->float_env.flush][cpu->float_env.rounding];

    frame->link = NULL;
    frame->is_sample = false;
    frame->horizon = cpu->executed + budget;
    frame->reserve = left - budget;
    frame->margin = margin;
    frame->stack_limit = (uintptr_t)__builtin_frame_address(0) - CALL_STACK_SIZE;
    for (int i = 0; i < 6; i++)
        frame->outside[i] = -cpu->layout.size | ((1U << i) - 1);
    set_base(cpu->layout.base);
    frame->holds_x87 = false;
    frame->holds_mxcsr = true;
    frame->host_mxcsr = _mm_getcsr();
    if (mxcsr != frame->host_mxcsr)
        _mm_setcsr(mxcsr);
    ((void (*)(Cpu *, const uint8_t *, uint64_t))emitter->routines.enter)(cpu, code, budget);
    return host_recover(emitter, cpu);
}

bool host_catch_fault(const Emitter *emitter, Cpu *cpu, void *context)
{
    mcontext_t *machine = &((ucontext_t *)context)->uc_mcontext;
    const uint8_t *address = (const uint8_t *)machine->gregs[REG_RIP];
    const CodeSpace *space = emitter->as.space;

    if ((uintptr_t)address - (uintptr_t)space->code >= space->size) {
        /* In a C function, which will be left by a jump from the handler. That loses the flags. */
        gather_flags(emitter, cpu, machine->fpregs->mxcsr);
        if (frame_of(cpu)->holds_x87)
            host_rescue_x87(cpu, context);
        return false;
    }
    frame_of(cpu)->stop_address = address + 1;
    machine->gregs[REG_RIP] = (greg_t)emitter->routines.stop_at_fault;
    return true;
}

#else

bool host_is_capable(void)
{
    return false;
}

/* None of these is reached. */
bool host_can_trap(void)
{
    return false;
}

void host_pass_trap(void *context)
{
    (void)context;
}

HostStop host_recover(const Emitter *emitter, Cpu *cpu)
{
    (void)emitter, (void)cpu;
    __builtin_trap();
}

HostStop host_run(const Emitter *emitter, Cpu *cpu, const uint8_t *code, uint64_t limit, unsigned margin)
{
    (void)code, (void)limit, (void)margin;
    return host_recover(emitter, cpu);
}

bool host_catch_fault(const Emitter *emitter, Cpu *cpu, void *context)
{
    (void)context;
    return host_recover(emitter, cpu).address;
}

#endif
