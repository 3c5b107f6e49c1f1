// targets: i386 x86_64
// Each exception gives the signal, code, address, trap number and error code that Linux gives.
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "linux/calls.h"

#ifdef __x86_64__
enum { REG_PC = REG_RIP };
#define ADDRESS_OF(label) "lea " label "(%%rip), %0\n"
#else
enum { REG_PC = REG_EIP };
#define ADDRESS_OF(label) "call 9f\n 9: pop %0\n add $" label " - 9b, %0\n"
#endif

enum { PAGE = 4096, TF = 1 << 8, RF = 1 << 16 };
enum { PRESENT = 1, WRITE = 2, USER = 4, FETCH = 16 };

static siginfo_t info;
static mcontext_t saved;
static uintptr_t start, end;

static void handler(int signal, siginfo_t *given, void *context)
{
    mcontext_t *registers = &((ucontext_t *)context)->uc_mcontext;

    info = *given;
    saved = *registers;
    registers->gregs[REG_PC] = (greg_t)end;
    registers->gregs[REG_EFL] &= ~TF;
}

/* The code gets `from` in esi or rsi, and `to` in edi or rdi. */
#define RUN(code, from, to)                                                                              \
    do {                                                                                                 \
        uintptr_t scratch, source = (uintptr_t)(from), target = (uintptr_t)(to);                         \
        info.si_signo = 0;                                                                               \
        __asm__ volatile(ADDRESS_OF("1f") "mov %0, %1\n" ADDRESS_OF("2f") "mov %0, %2\n 1:" code "\n 2:" \
                         : "=&a"(scratch), "=m"(start), "=m"(end), "+S"(source), "+D"(target)            \
                         :                                                                               \
                         : "edx", "memory", "cc");                                                       \
    } while (0)

static void expect(const char *what, int signal, int code, uintptr_t address, int trap, int error, uintptr_t pc)
{
    check(what, info.si_signo, signal);
    check(what, info.si_code, code);
    check(what, (uintptr_t)info.si_addr, address);
    check(what, saved.gregs[REG_TRAPNO], trap);
    check(what, saved.gregs[REG_ERR], error);
    check(what, (uintptr_t)saved.gregs[REG_PC], pc);
    check(what, saved.gregs[REG_EFL] & RF, pc == end ? 0 : RF);
}

static void expect_page_fault(const char *what, int code, const char *address, int error, uintptr_t pc)
{
    expect(what, SIGSEGV, code, (uintptr_t)address, 14, USER | error, pc);
#ifdef __x86_64__
    check(what, saved.gregs[REG_CR2], (uintptr_t)address);
#else
    check(what, saved.cr2, (uintptr_t)address);
#endif
}

static void exceptions(void)
{
    RUN("div %k3", 0, 0);
    expect("division by zero", SIGFPE, FPE_INTDIV, start, 0, 0, start);
    RUN("ud2", 0, 0);
    expect("ud2", SIGILL, ILL_ILLOPN, start, 6, 0, start);
    RUN("int3", 0, 0);
    expect("int3", SIGTRAP, SI_KERNEL, 0, 3, 0, end);
    RUN(".byte 0xf1", 0, 0);
    expect("int1", SIGTRAP, TRAP_BRKPT, end, 1, 0, end);
    RUN("hlt", 0, 0);
    expect("hlt", SIGSEGV, SI_KERNEL, 0, 13, 0, start);
    RUN("int $0x21", 0, 0);
    expect("int 0x21", SIGSEGV, SI_KERNEL, 0, 13, 0x21 << 3 | 2, start);
    RUN("movaps (%3), %%xmm0", (uintptr_t)&info | 1, 0);
    expect("misaligned movaps", SIGSEGV, SI_KERNEL, 0, 13, 0, start);
#ifdef __x86_64__
    RUN("mov (%3), %%edx", UINT64_C(1) << 60, 0);
    expect("non-canonical address", SIGSEGV, SI_KERNEL, 0, 13, 0, start);
    RUN("mov (%%rsp, %3), %%edx", UINT64_C(1) << 60, 0);
    expect("non-canonical stack address", SIGBUS, SI_KERNEL, 0, 12, 0, start);
    RUN("lea -128(%%rsp), %%rsp\n pushf\n orl $0x100, (%%rsp)\n popf\n lea 128(%%rsp), %%rsp", 0, 0);
#else
    static const int bounds[] = {1, 2};

    RUN("bound %3, (%4)", 3, bounds);
    expect("bound", SIGSEGV, SI_KERNEL, 0, 5, 0, start);
    RUN("add %3, %3\n into", 1 << 30, 0);
    expect("into", SIGSEGV, SI_KERNEL, 0, 4, 0, end);
    RUN("pushf\n orl $0x100, (%%esp)\n popf\n nop", 0, 0);
#endif
    expect("single step", SIGTRAP, TRAP_TRACE, end, 1, 0, end);
}

static void page_faults(void)
{
    char *data = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    char *read_only = data + PAGE, *absent = read_only + PAGE;

    mprotect(read_only, PAGE, PROT_READ);
    munmap(absent, PAGE);
    RUN("mov (%3), %%edx", absent + 5, 0);
    expect_page_fault("load", SEGV_MAPERR, absent + 5, 0, start);
    RUN("mov (%3), %%edx", absent - 2, 0);
    expect_page_fault("load across two pages", SEGV_MAPERR, absent, 0, start);
    RUN("mov %%edx, (%3)", absent, 0);
    expect_page_fault("store", SEGV_MAPERR, absent, WRITE, start);
    RUN("incl (%3)", read_only, 0);
    expect_page_fault("increment", SEGV_ACCERR, read_only, PRESENT | WRITE, start);
    RUN("movsb", absent, data);
    expect_page_fault("source of movs", SEGV_MAPERR, absent, 0, start);
    RUN("movsb", data, absent);
    expect_page_fault("target of movs", SEGV_MAPERR, absent, WRITE, start);
    RUN("push (%3)", absent, 0);
    expect_page_fault("source of push", SEGV_MAPERR, absent, 0, start);
    RUN("jmp *%3", data, 0);
    expect_page_fault("jump to data", SEGV_ACCERR, data, PRESENT | FETCH, (uintptr_t)data);
    RUN("jmp *%3", absent, 0);
    expect_page_fault("jump to nothing", SEGV_MAPERR, absent, FETCH, (uintptr_t)absent);
}

int main(void)
{
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};

    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaction(signals[i], &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO}, NULL);
    exceptions();
    page_faults();
    return failed;
}
