/* What Linux does about each trap. */
#include "cpu/x86/mxcsr.h"
#include "cpu/x86/x87.h"
#include "system/linux/syscall.h"
#include "system/linux/x86/abi.h"
#include "system/linux/x86/kernel.h"

/* System calls */

/* A 64-bit program may make i386's calls too. Those that mean the same in both ABIs become its own. */
static uint32_t own_number(uint32_t i386_number)
{
    static const CallId alike[] = {CALL_exit,  CALL_exit_group, CALL_fork,   CALL_read,    CALL_write, CALL_open,
                                   CALL_creat, CALL_close,      CALL_unlink, CALL_dup,     CALL_dup2,  CALL_pipe,
                                   CALL_brk,   CALL_getpid,     CALL_gettid, CALL_getppid, CALL_kill};
    CallId id = i386_number < i386_linux_abi.call_count ? i386_linux_abi.calls[i386_number] : CALL_UNKNOWN;

    for (size_t i = 0; i < COUNT_OF(alike); i++)
        for (uint32_t number = 0; id == alike[i] && number < x86_64_linux_abi.call_count; number++)
            if (x86_64_linux_abi.calls[number] == id)
                return number;
    return UINT32_MAX;
}

bool x86_linux_read_call(const Cpu *cpu, CallRequest *request)
{
    static const uint8_t by_syscall[] = {X86_RDI, X86_RSI, X86_RDX, X86_R10, X86_R8, X86_R9};
    static const uint8_t by_int80[] = {X86_RBX, X86_RCX, X86_RDX, X86_RSI, X86_RDI, X86_RBP};
    const uint64_t *r = ((const X86Cpu *)cpu)->r;
    bool is_int80 = cpu->trap.kind == X86_TRAP_INT80;

    request->number = is_int80 && x86_is_64(cpu) ? own_number(r[X86_RAX]) : (uint32_t)r[X86_RAX];
#pragma GCC unroll 6
    for (unsigned i = 0; i < SYSCALL_ARGS; i++)
        request->arguments[i] = is_int80 ? (uint32_t)r[by_int80[i]] : r[by_syscall[i]];
    return is_int80 || cpu->trap.kind == X86_TRAP_SYSCALL;
}

static void system_call(Thread *thread)
{
    X86Cpu *x86 = x86_of(thread);

    if (thread->cpu->trap.kind == X86_TRAP_SYSCALL) {
        x86->r[X86_RCX] = thread->cpu->trap.value;
        x86->r[X86_R11] = x86_eflags(x86);
    }
    syscall_serve(thread);
}

/* Exceptions */

enum { PAGE_FAULT = 14 };
enum { PF_PRESENT = 1 << 0, PF_WRITE = 1 << 1, PF_USER = 1 << 2, PF_FETCH = 1 << 4 };

static const struct {
    uint8_t vector, signal, code;
    bool is_done; /* the trap's value is the next instruction; otherwise it is any error code */
} exceptions[] = {
    [X86_TRAP_DIVIDE] = {0, SIGFPE, FPE_INTDIV, false},
    [X86_TRAP_STEP] = {1, SIGTRAP, TRAP_TRACE, true},
    [X86_TRAP_DEBUG] = {1, SIGTRAP, TRAP_BRKPT, true},
    [X86_TRAP_BREAKPOINT] = {3, SIGTRAP, SI_KERNEL, true},
    [X86_TRAP_OVERFLOW] = {4, SIGSEGV, SI_KERNEL, true},
    [X86_TRAP_BOUND] = {5, SIGSEGV, SI_KERNEL, false},
    [X86_TRAP_UNDEFINED] = {6, SIGILL, ILL_ILLOPN, false},
    [X86_TRAP_NOT_PRESENT] = {11, SIGBUS, SI_KERNEL, false},
    [X86_TRAP_STACK] = {12, SIGBUS, SI_KERNEL, false},
    [X86_TRAP_PROTECTION] = {13, SIGSEGV, SI_KERNEL, false},
    [X86_TRAP_X87] = {16, SIGFPE, 0, false},
    [X86_TRAP_SIMD] = {19, SIGFPE, 0, false},
};

static int float_code(const X86Cpu *x86, X86Trap kind)
{
    /* In order of priority, with the bits that the x87's status word and MXCSR have for them. */
    static const struct {
        uint8_t bits, code;
    } causes[] = {{X86_MXCSR_IE, FPE_FLTINV},
                  {X86_MXCSR_ZE, FPE_FLTDIV},
                  {X86_MXCSR_OE, FPE_FLTOVF},
                  {X86_MXCSR_UE | X86_MXCSR_DE, FPE_FLTUND},
                  {X86_MXCSR_PE, FPE_FLTRES}};
    uint64_t unmasked = kind == X86_TRAP_X87 ? x87_get(x86, X87_STATUS) & ~x87_get(x86, X87_CONTROL)
                                             : x86_mxcsr(x86) & ~(x86_mxcsr(x86) >> X86_MXCSR_MASK_SHIFT);

    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (unmasked & causes[i].bits)
            return causes[i].code;
    return FPE_FLTUNK;
}

static void raise_exception(Thread *thread, X86Trap kind, uint64_t value)
{
    Cpu *cpu = thread->cpu;
    int code = exceptions[kind].code ? exceptions[kind].code : float_code(x86_of(thread), kind);

    if (exceptions[kind].is_done) {
        cpu->at.pc = value;
        cpu->executed += kind != X86_TRAP_STEP;
    }
    thread->last_trap.number = exceptions[kind].vector;
    thread->last_trap.code = kind >= X86_TRAP_NOT_PRESENT && kind <= X86_TRAP_PROTECTION ? value : 0;
    thread->last_trap.will_retry = !exceptions[kind].is_done;
    signal_fault(thread, exceptions[kind].signal, code, code == SI_KERNEL ? 0 : cpu->at.pc, 0);
}

static void memory_fault(Thread *thread, Trap trap)
{
    X86Access access = x86_faulting_access(x86_of(thread));

    if (access.refusal) {
        raise_exception(thread, access.refusal, 0);
        return;
    }

    /* Linux does not let on which of its own pages are present. */
    bool present =
        (int64_t)trap.value < 0 ||
        (trap.kind != TRAP_BUS && memory_covers(thread->process->memory, trap.value, trap.value + 1, MEMORY_READ));

    thread->last_trap.number = PAGE_FAULT;
    thread->last_trap.code = PF_USER | (present ? PF_PRESENT : 0) | (access.writes ? PF_WRITE : 0) |
                             (trap.kind == TRAP_FETCH ? PF_FETCH : 0);
    thread->last_trap.address = trap.value;
    thread->last_trap.will_retry = true;
    signal_memory_fault(thread);
}

void x86_linux_trap(Thread *thread)
{
    Trap trap = thread->cpu->trap;

    switch (trap.kind) {
    case X86_TRAP_SYSCALL:
    case X86_TRAP_INT80: system_call(thread); return;
    case TRAP_ALIGNMENT: raise_exception(thread, X86_TRAP_PROTECTION, 0); break;
    case TRAP_FETCH:
    case TRAP_ACCESS:
    case TRAP_BUS: memory_fault(thread, trap); break;
    default: raise_exception(thread, trap.kind, trap.value); break;
    }
    thread->last_trap.will_retry = false;
}
