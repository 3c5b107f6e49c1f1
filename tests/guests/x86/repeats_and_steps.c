// targets: i386 x86_64
// A repeated string instruction stops between iterations, for a fault or for the trap flag, and goes on from there.
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "check.h"

#ifdef __x86_64__
enum { COUNT = REG_RCX, DESTINATION = REG_RDI };
#define SKIP_RED_ZONE(code) "lea -128(%%rsp), %%rsp;" code "; lea 128(%%rsp), %%rsp"
#define TOP "(%%rsp)"
#else
enum { COUNT = REG_ECX, DESTINATION = REG_EDI };
#define SKIP_RED_ZONE(code) code
#define TOP "(%%esp)"
#endif

enum { PAGE = 4096, DIRECTION_FLAG = 0x400 };

static char *pages;
static volatile uintptr_t count_at_fault, destination_at_fault, flags_at_fault, steps, counts;

static void on_fault(int signal, siginfo_t *info, void *context)
{
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    count_at_fault = registers[COUNT];
    destination_at_fault = registers[DESTINATION];
    flags_at_fault = registers[REG_EFL];
    mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
}

static void on_step(int signal, siginfo_t *info, void *context)
{
    steps++;
    counts = counts << 4 | ((ucontext_t *)context)->uc_mcontext.gregs[COUNT];
}

static void fault_midway(void)
{
    char *destination = pages + 2 * PAGE + 8;
    uintptr_t count = 10;

    memset(pages, 0, 3 * PAGE);
    mprotect(pages + PAGE, PAGE, PROT_NONE);
    __asm__ volatile("std; rep stosl; cld" : "+D"(destination), "+c"(count) : "a"(-1) : "memory");
    check("the count at the fault", count_at_fault, 7);
    check("the pointer at the fault", destination_at_fault, (uintptr_t)pages + 2 * PAGE - 4);
    check("DF at the fault", flags_at_fault & DIRECTION_FLAG, DIRECTION_FLAG);
    check("the count at the end", count, 0);
    check("bytes stored", strlen(destination + 4), 40);
    check("the byte below them", destination[3], 0);
}

static void zero_count_touches_nothing(void)
{
    uintptr_t count = 0, source = 8, destination = 16;
    _Bool carry;

    __asm__ volatile("rep movsb; stc; repe cmpsb" : "=@ccc"(carry), "+c"(count), "+S"(source), "+D"(destination));
    check("registers after a count of zero", count + source + destination, 24);
    check("the carry after a count of zero", carry, 1);
}

/* The first trap follows the instruction after the popf that sets the flag, and the last the popf that clears it. */
static void step_through(void)
{
    char *destination = pages;
    uintptr_t count = 3;

    steps = counts = 0;
    __asm__ volatile(SKIP_RED_ZONE("pushf; pushf; orl $0x100, " TOP "; popf; nop; rep stosb; rep stosb; popf")
                     : "+D"(destination), "+c"(count)
                     : "a"(0)
                     : "memory", "cc");
    check("steps", steps, 6);
    check("the counts that they saw", counts, 0x321000);
}

int main(void)
{
    pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, NULL);
    for (int round = 0; round < 200 && !failed; round++) {
        fault_midway();
        zero_count_touches_nothing();
        step_through();
    }
    return failed;
}
