// targets: i386 x86_64
// flags: -mavx -fasynchronous-unwind-tables
// A signal's frame has Linux's layout and the whole floating-point state, and a handler can change that state.
#include <execinfo.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <x86gprintrin.h>

#include "linux/calls.h"

enum { IS_64 = sizeof(long) == 8, HEADER = IS_64 ? 0 : 112, DF = 1 << 10, CF = 1 };
/* In an XSAVE area. */
enum { MXCSR = 24, ST0 = 32, XMM0 = 160, DESCRIPTION = 464, YMM0_HIGH = 576 };

static char signal_stack[1 << 16] __attribute__((aligned(64)));

static uint32_t *word_at(void *base, size_t offset)
{
    return (uint32_t *)((char *)base + offset);
}

static void inspect_and_change(int signal, siginfo_t *info, void *argument)
{
    ucontext_t *context = argument;
    char *image = (char *)context->uc_mcontext.fpregs + HEADER, *top = signal_stack + sizeof signal_stack;
    char *frame = IS_64 ? (char *)context - 8 : (char *)info - 16;
    const struct _fpx_sw_bytes *description = (void *)(image + DESCRIPTION);

    EQUAL(__readeflags() & DF, 0);
    EQUAL(context->uc_mcontext.gregs[REG_EFL] & (DF | CF), DF | CF);
    EQUAL(context->uc_flags, IS_64 ? 7 : 1);
    HOLDS(context->uc_stack.ss_sp == signal_stack && !context->uc_stack.ss_flags);
    EQUAL((char *)info - (char *)context, IS_64 ? 304 : -128);
    EQUAL((uintptr_t)(frame + sizeof(long)) % 16, 0);
    HOLDS(frame > signal_stack && (size_t)(top - frame) <= getauxval(AT_MINSIGSTKSZ));
    EQUAL((uintptr_t)image, (uintptr_t)(top - description->xstate_size - 4) & -64);
    EQUAL(description->magic1, FP_XSTATE_MAGIC1);
    EQUAL(description->extended_size, HEADER + description->xstate_size + 4);
    EQUAL(*word_at(image, description->xstate_size), FP_XSTATE_MAGIC2);
    EQUAL(*word_at(image, MXCSR), 0x3f80);
    EQUAL(*word_at(image, ST0 + 4), 0x80000000);
    EQUAL(*word_at(image, XMM0), 1);
    EQUAL(*word_at(image, YMM0_HIGH), 5);
#ifdef __i386__
    EQUAL(context->uc_mcontext.fpregs->cw, 0xffff037f);
    EQUAL(context->uc_mcontext.fpregs->tag, 0xffff3fff);
    EQUAL(context->uc_mcontext.fpregs->status, 0x3800);
#endif
    context->uc_mcontext.fpregs->_st[0].exponent += 3;
    *word_at(image, XMM0) = 11;
    *word_at(image, YMM0_HIGH) = 55;
    context->uc_mcontext.gregs[REG_EFL] &= ~DF;
}

static void whole_state(void)
{
    uint32_t lanes[8] = {1, 2, 3, 4, 5, 6, 7, 8}, mxcsr = 0x3f80, top;
    uint8_t carry;

    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = inspect_and_change, .sa_flags = SA_SIGINFO | SA_ONSTACK},
              NULL);
    __asm__ volatile("fninit\n fld1\n vmovdqu %0, %%ymm0\n ldmxcsr %3\n std\n stc\n int3\n"
                     "setc %2\n vmovdqu %%ymm0, %0\n fistpl %1"
                     : "+m"(lanes), "=m"(top), "=m"(carry)
                     : "m"(mxcsr)
                     : "xmm0", "memory");
    EQUAL(carry, 1);
    EQUAL(top, 8);
    HOLDS(!memcmp(lanes, (uint32_t[]){11, 2, 3, 4, 55, 6, 7, 8}, sizeof lanes));
}

static void *return_address;
static volatile int unwound;

static void unwind(int signal)
{
    void *frames[16];

    for (int count = backtrace(frames, 16); count--;)
        unwound += frames[count] == return_address;
}

/* The C library always names a restorer, or the vDSO's. */
static __attribute__((noinline)) void without_restorer(unsigned long flags)
{
    struct {
        void (*handler)(int);
        unsigned long flags, restorer;
        uint64_t mask;
    } action = {unwind, flags, 0, 0};

    return_address = __builtin_return_address(0);
    EQUAL(syscall(SYS_rt_sigaction, SIGTRAP, &action, NULL, sizeof action.mask), 0);
    __asm__ volatile("int3" ::: "memory");
}

static void set_bad_mxcsr(int signal, siginfo_t *info, void *context)
{
    *word_at(((ucontext_t *)context)->uc_mcontext.fpregs, HEADER + MXCSR) = ~0U;
}

static void bad_state(unsigned long flags)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = set_bad_mxcsr, .sa_flags = (int)flags}, NULL);
    __asm__ volatile("int3");
}

static int status_of(void (*function)(unsigned long), unsigned long flags)
{
    int status;

    if (!fork()) {
        close(STDERR_FILENO);
        function(flags);
        _exit(unwound);
    }
    wait(&status);
    return status & ~WCOREFLAG;
}

#ifdef __i386__
static void old_handler(int signal, struct sigcontext context)
{
    EQUAL(context.cs, 0x23);
    EQUAL(context.ds, 0x2b);
    EQUAL(context.oldmask, 1 << (SIGUSR1 - 1));
    EQUAL(context.esp, context.esp_at_signal);
    *(volatile unsigned long *)&context.eax = context.ecx + signal;
}

static void own_abi(void)
{
    sigset_t set;
    int result;

    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigaddset(&set, SIGRTMAX);
    sigprocmask(SIG_SETMASK, &set, NULL);
    signal(SIGTRAP, (sighandler_t)old_handler);
    __asm__ volatile("int3" : "=a"(result) : "c"(100));
    EQUAL(result, 100 + SIGTRAP);
    sigprocmask(SIG_SETMASK, NULL, &set);
    HOLDS(sigismember(&set, SIGRTMAX) && !sigismember(&set, SIGTRAP));
}
#else
static void own_abi(void)
{
    long kept;

    signal(SIGTRAP, unwind);
    __asm__ volatile("movq $7, -128(%%rsp)\n int3\n mov -128(%%rsp), %0" : "=r"(kept));
    check("the red zone", kept, 7);
}
#endif

int main(void)
{
    whole_state();
    EQUAL(status_of(without_restorer, 0), IS_64 ? SIGSEGV : W_EXITCODE(1, 0));
    EQUAL(status_of(without_restorer, SA_SIGINFO), IS_64 ? SIGSEGV : W_EXITCODE(1, 0));
    EQUAL(status_of(bad_state, SA_SIGINFO), SIGSEGV);
    own_abi();
    return failed;
}
