// targets: i386
// A descriptor from set_thread_area gives its base to any data segment register, and far transfers stay flat.
#include <asm/ldt.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "check.h"

enum { GENERAL_PROTECTION = 13 };

static sigjmp_buf escape;
static volatile uint32_t trap, error_code, words[4] = {10, 11, 12, 13};

static void on_fault(int signal, siginfo_t *info, void *context)
{
    trap = ((ucontext_t *)context)->uc_mcontext.gregs[REG_TRAPNO];
    error_code = ((ucontext_t *)context)->uc_mcontext.gregs[REG_ERR];
    siglongjmp(escape, 1);
}

#define CHECK_REFUSED(what, code, wanted_error)                                          \
    do {                                                                                 \
        trap = 0;                                                                        \
        if (!sigsetjmp(escape, 1))                                                       \
            __asm__ volatile(code : : "d"(words) : "eax", "memory");                     \
        check(what, trap << 16 | error_code, GENERAL_PROTECTION << 16 | (wanted_error)); \
    } while (0)

int main(void)
{
    struct user_desc area = {-1, (uintptr_t)words, 0xfffff, .seg_32bit = 1, .limit_in_pages = 1, .useable = 1};
    uint32_t value, limit;

    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    require("set_thread_area", syscall(SYS_set_thread_area, &area), 0);

    uint32_t selector = area.entry_number * 8 + 3;
    __asm__ volatile("mov %1, %%fs; mov %%fs:4, %0" : "=r"(value) : "r"(selector));
    check("through fs", value, 11);
    __asm__ volatile("addr16 mov %%fs:10(%%bx), %0" : "=r"(value) : "b"(0x1234fffe));
    check("a 16-bit address wraps before the base is added", value, 12);
    __asm__ volatile("push %%ds; mov %1, %%ds; mov 12, %0; pop %%ds" : "=r"(value) : "r"(selector));
    check("through ds", value, 13);
    __asm__ volatile("lsl %1, %0" : "=r"(limit) : "r"(selector) : "cc");
    check("lsl", limit, UINT32_MAX);
    __asm__ volatile("push %%cs; call 1f; jmp 2f; 1: mov 4(%%esp), %0; lret; 2:" : "=r"(value));
    check("a far return", (uint16_t)value, 0x23);

    CHECK_REFUSED("a null fs", "xor %%eax, %%eax; mov %%eax, %%fs; mov %%fs:(%%edx), %%eax", 0);
    CHECK_REFUSED("a null es", "xor %%eax, %%eax; mov %%eax, %%es; mov %%es:(%%edx), %%eax", 0);
    CHECK_REFUSED("the kernel's selector", "mov $0x18, %%eax; mov %%eax, %%ds", 0x18);
    CHECK_REFUSED("a stack in the code segment", "mov $0x23, %%eax; mov %%eax, %%ss", 0x20);
    CHECK_REFUSED("a store through cs", "mov %%eax, %%cs:(%%edx)", 0);
    CHECK_REFUSED("a far jump to data", "ljmp $0x2b, $0", 0x28);
    return failed;
}
