// targets: sparc32plus sparc64
// flags: -fasynchronous-unwind-tables
// Each trap raises the signal that Linux gives it, with a frame that a handler can read and change.
#include <signal.h>
#include <unwind.h>

#include "check.h"

#ifdef __arch64__
#define PC(registers) (registers)->sigc_regs.tpc
#define NPC(registers) (registers)->sigc_regs.tnpc
#define G1(registers) (registers)->sigc_regs.u_regs[1]
#else
#define PC(registers) (registers)->si_regs.pc
#define NPC(registers) (registers)->si_regs.npc
#define G1(registers) (registers)->si_regs.u_regs[1]
#endif

static siginfo_t last;
static uintptr_t pc_in_frame;
static int unwound_to_main;

int main(void);

static _Unwind_Reason_Code look_for_main(struct _Unwind_Context *context, void *unused)
{
    unwound_to_main |= _Unwind_GetRegionStart(context) == (uintptr_t)main;
    return _URC_NO_REASON;
}

static void skip(int signal, siginfo_t *info, void *context)
{
    struct sigcontext *registers = context;

    last = *info;
    pc_in_frame = PC(registers);
    PC(registers) = NPC(registers);
    NPC(registers) += 4;
    G1(registers) = 77;
    _Unwind_Backtrace(look_for_main, NULL);
}

static void check_trap(const char *what, int signal, int code, uintptr_t address, uintptr_t pc, long g1)
{
    check(what, last.si_signo, signal);
    check(what, last.si_code, code);
    check(what, (uintptr_t)last.si_addr, address);
    check(what, pc_in_frame, pc);
    check(what, g1, 77);
    last.si_signo = 0;
}

/* %g1 holds 1 when the instruction runs. An address of 0 stands for the instruction's own. */
#define TRAP(text, signal, code, address)                                           \
    do {                                                                            \
        uintptr_t pc, g1;                                                           \
        __asm__ volatile("rd %%pc, %0\n mov 1, %%g1\n" text "\n mov %%g1, %1"       \
                         : "=&r"(pc), "=r"(g1)::"g1", "cc", "memory");              \
        check_trap(text, signal, code, (address) ? (address) : pc + 8, pc + 8, g1); \
    } while (0)

static void condition_codes(void)
{
    unsigned long icc, psr, ccr;

    __asm__ volatile("wr %%g0, 0x5a, %%ccr\n ta 0x20\n mov %%g1, %0\n ta 0x22\n mov %%o0, %1\n"
                     "mov 3, %%g1\n ta 0x21\n rd %%ccr, %2"
                     : "=&r"(icc), "=&r"(psr), "=r"(ccr)::"g1", "o0", "cc");
    check("getcc", icc, 0xa);
    check("getpsr", psr & ~0x1f, 0xffa50080);
    check("setcc", ccr, 0x53);
}

int main(void)
{
    static const int signals[] = {SIGILL, SIGTRAP, SIGEMT, SIGFPE, SIGBUS, SIGSEGV};

    for (unsigned i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_sigaction = skip, .sa_flags = SA_SIGINFO}, NULL);
    TRAP("ta 1", SIGTRAP, TRAP_BRKPT, 0);
    TRAP("ta 2", SIGFPE, FPE_INTDIV, 0);
    TRAP("ta 5", SIGILL, ILL_ILLTRP, 0);
    check("si_trapno", *(int *)(&last.si_addr + 1), 5);
    TRAP("unimp 0", SIGILL, ILL_ILLOPC, 0);
    TRAP("rdpr %%pstate, %%g1", SIGILL, ILL_PRVOPC, 0);
    TRAP("lduba [%%g1] 4, %%g1", SIGILL, ILL_PRVOPC, 0);
    TRAP("taddcctv %%g1, 4, %%g1", SIGEMT, 1, 0);
    TRAP("ld [%%g1], %%g1", SIGBUS, BUS_ADRALN, 1);
    TRAP("stb %%g0, [%%g1 + 8]", SIGSEGV, SEGV_MAPERR, 9);
    check("unwinding through a signal frame", unwound_to_main, 1);
    condition_codes();
    return failed;
}
