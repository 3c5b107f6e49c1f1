/* What Linux does about each trap. */
#include "cpu/sparc/fpu.h"
#include "system/linux/sparc/kernel.h"
#include "system/linux/syscall.h"

enum {
    TA_BREAKPOINT = 1,
    TA_DIVISION_BY_ZERO = 2,
    TA_FLUSH_WINDOWS = 3,
    TA_CALL_32 = 0x10,
    TA_OLD_CALL_64 = 0x11,
    TA_GET_CC = 0x20,
    TA_SET_CC = 0x21,
    TA_GET_PSR = 0x22,
    TA_CALL_64 = 0x6d,
    TA_GET_CONTEXT = 0x6e,
    TA_SET_CONTEXT = 0x6f,
};

enum { ICC = 0xf, EMT_TAGOVF = 1 };

void sparc_linux_jump(SparcCpu *sparc, uint64_t pc)
{
    pc &= ~UINT64_C(3);
    sparc_set_pc(sparc, pc, pc + 4);
}

void sparc_linux_advance(SparcCpu *sparc)
{
    sparc_linux_jump(sparc, sparc_npc(sparc));
    sparc->cpu.executed++;
}

uint64_t sparc_linux_psr(const SparcCpu *sparc)
{
    uint64_t ccr = sparc_ccr(sparc);
    uint64_t v8plus = PSR_V8PLUS | (ccr >> 4) << 16; /* a made-up implementation, and xcc */

    return (sparc->cpu.features & SPARC_V9 ? v8plus : 0) | (ccr & ICC) << PSR_ICC_SHIFT | PSR_S | sparc_cwp(sparc);
}

uint64_t sparc_linux_tstate(const SparcCpu *sparc)
{
    return (uint64_t)sparc_ccr(sparc) << 32 | sparc->asi << 24 | (sparc->fprs & SPARC_FPRS_FEF ? TSTATE_PEF : 0) |
           TSTATE_IE | sparc_cwp(sparc);
}

void sparc_linux_set_tstate(SparcCpu *sparc, uint64_t tstate)
{
    sparc_set_ccr(sparc, (uint8_t)(tstate >> 32));
    sparc_set_asi(sparc, (uint8_t)(tstate >> 24));
}

static void raise_at_pc(Thread *thread, int signal, int code)
{
    signal_fault(thread, signal, code, thread->cpu->at.pc, 0);
}

static bool asks_for_call(const Cpu *cpu)
{
    uint64_t trap = cpu->trap.value;

    return cpu->trap.kind == SPARC_TRAP_SOFTWARE &&
           (is_64_bit(cpu) ? trap == TA_CALL_64 || trap == TA_OLD_CALL_64 : trap == TA_CALL_32);
}

bool sparc_linux_read_call(const Cpu *cpu, CallRequest *request)
{
    const SparcCpu *sparc = (const SparcCpu *)cpu;
    const uint64_t *outs = sparc_register(sparc, SPARC_O0), mask = sparc_wrap(cpu, UINT64_MAX);

    request->number = register_word(sparc, SPARC_G1);
    for (unsigned i = 0; i < SYSCALL_ARGS; i++)
        request->arguments[i] = outs[i] & mask;
    return asks_for_call(cpu);
}

static void software_trap(Thread *thread, unsigned number)
{
    SparcCpu *sparc = sparc_of(thread);
    uint64_t *g1 = sparc_register(sparc, SPARC_G1);
    bool wide = is_64_bit(thread->cpu);

    if (wide && (number == TA_GET_CONTEXT || number == TA_SET_CONTEXT)) {
        if (!(number == TA_GET_CONTEXT ? sparc_linux_get_context(thread) : sparc_linux_set_context(thread)))
            signal_bad_frame(thread);
        return;
    }
    switch (number) {
    case TA_BREAKPOINT: raise_at_pc(thread, SIGTRAP, TRAP_BRKPT); return;
    case TA_DIVISION_BY_ZERO: raise_at_pc(thread, SIGFPE, FPE_INTDIV); return;
    case TA_FLUSH_WINDOWS:
        if (sparc_flush_windows(sparc))
            break;
        sparc_linux_trap(thread); /* for the trap that the flush met */
        return;
    case TA_GET_CC: *g1 = sparc_ccr(sparc) & ICC; break;
    case TA_SET_CC: sparc_set_ccr(sparc, (sparc_ccr(sparc) & ~ICC) | (*g1 & ICC)); break;
    case TA_GET_PSR: *sparc_register(sparc, SPARC_O0) = sparc_linux_psr(sparc); break;
    default: signal_fault(thread, SIGILL, ILL_ILLTRP, thread->cpu->at.pc, (int)number); return;
    }
    sparc_linux_advance(sparc);
}

static int float_code(uint64_t fsr)
{
    static const int codes[] = {FPE_FLTRES, FPE_FLTDIV, FPE_FLTUND, FPE_FLTOVF, FPE_FLTINV}; /* by bit of cexc */

    for (int bit = COUNT_OF(codes) - 1; (fsr & FSR_FTT) == FTT_IEEE_754_EXCEPTION && bit >= 0; bit--)
        if (fsr >> bit & 1)
            return codes[bit];
    return FPE_FLTUNK;
}

void sparc_linux_trap(Thread *thread)
{
    Trap trap = thread->cpu->trap;

    switch (trap.kind) {
    case SPARC_TRAP_SOFTWARE:
        if (asks_for_call(thread->cpu))
            syscall_serve(thread);
        else
            software_trap(thread, trap.value);
        break;
    case SPARC_TRAP_ILLEGAL: raise_at_pc(thread, SIGILL, ILL_ILLOPC); break;
    case SPARC_TRAP_PRIVILEGED_OPCODE:
    case SPARC_TRAP_PRIVILEGED_ACTION: raise_at_pc(thread, SIGILL, ILL_PRVOPC); break;
    case SPARC_TRAP_DIVISION_BY_ZERO: raise_at_pc(thread, SIGFPE, FPE_INTDIV); break;
    case SPARC_TRAP_TAG_OVERFLOW: raise_at_pc(thread, SIGSTKFLT, EMT_TAGOVF); break;
    case SPARC_TRAP_FP_EXCEPTION: raise_at_pc(thread, SIGFPE, float_code(sparc_fsr(sparc_of(thread)))); break;
    case SPARC_TRAP_DATA_ACCESS: signal_fault(thread, SIGSEGV, SEGV_MAPERR, trap.value, 0); break;
    case SPARC_TRAP_WINDOW_ACCESS: signal_fault(thread, SIGBUS, BUS_ADRALN, trap.value, 0); break;
    default: signal_memory_fault(thread); break;
    }
}
