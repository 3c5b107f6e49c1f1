/* The process that runs tests on the host's processor. It unmaps all but itself and the tests' pages, and gives up
 * every system call but its own read, write and exit. */
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/prctl.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "tests/differential/state.h"

#pragma GCC visibility push(hidden)
extern const uint8_t __executable_start[], _end[], exits_32[], exits_64[];
void run_test(const State *before, State *after, unsigned bits);
void load_wide(const Wide *wide), store_wide(Wide *wide);
void on_signal(void);
void note_fault(State *state, const siginfo_t *info, const ucontext_t *context);
_Noreturn void sandbox_main(void);
#pragma GCC visibility pop

static const uintptr_t user_space_end = 0x7ffffffff000;

static bool is_wide;

static long call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;

    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static _Noreturn void quit(int status)
{
    for (;;)
        call(SYS_exit, status, 0, 0, 0, 0, 0);
}

/* A failure becomes the exit status. */
static long must(long number, long a, long b, long c, long d, long e, long f)
{
    long result = call(number, a, b, c, d, e, f);

    if (result < 0)
        quit(-result);
    return result;
}

static void copy(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static void clear(void *to, size_t size)
{
    __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(0) : "memory");
}

static void map(uintptr_t address, size_t size, int protection, size_t offset)
{
    must(SYS_mmap, address, size, protection, MAP_SHARED | MAP_FIXED, SANDBOX_FILE, offset);
}

static Shared *arrange_memory(void)
{
    uintptr_t end = ((uintptr_t)_end + PAGE - 1) & -PAGE;
    Shared *shared = (Shared *)end;

    must(SYS_munmap, 0, (long)__executable_start, 0, 0, 0, 0);
    must(SYS_munmap, end, user_space_end - end, 0, 0, 0, 0);
    map(end, sizeof *shared, PROT_READ | PROT_WRITE, 0);
    map(CODE_ADDRESS, CODE_SIZE, PROT_READ | PROT_EXEC, offsetof(Shared, code));
    map(DATA_ADDRESS, DATA_SIZE, PROT_READ, offsetof(Shared, data));
    map(DATA_ADDRESS, WRITABLE_SIZE, PROT_READ | PROT_WRITE, offsetof(Shared, data));
    must(SYS_mmap, EXIT_ADDRESS, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    copy((void *)EXIT_ADDRESS, shared->bits == 32 ? exits_32 : exits_64, EXIT_COUNT * EXIT_STRIDE);
    must(SYS_mprotect, EXIT_ADDRESS, PAGE, PROT_READ | PROT_EXEC, 0, 0, 0);
    must(SYS_close, SANDBOX_FILE, 0, 0, 0, 0, 0);
    return shared;
}

static void catch_faults(void)
{
    enum { HAS_RESTORER = 0x04000000 };
    static uint8_t stack[16 * PAGE];
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    stack_t alternate = {.ss_sp = stack, .ss_size = sizeof stack};
    struct {
        void (*handler)(void);
        unsigned long flags, restorer, mask;
    } action = {on_signal, SA_SIGINFO | SA_ONSTACK | SA_NODEFER | HAS_RESTORER, 0, 0};

    must(SYS_sigaltstack, (long)&alternate, 0, 0, 0, 0, 0);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        must(SYS_rt_sigaction, signals[i], (long)&action, 0, sizeof action.mask, 0, 0);
}

static void give_up_system_calls(void)
{
    enum { LOAD = BPF_LD | BPF_W | BPF_ABS, IF_EQUAL = BPF_JMP | BPF_JEQ | BPF_K };
    struct sock_filter filter[] = {
        BPF_STMT(LOAD, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(IF_EQUAL, AUDIT_ARCH_X86_64, 0, 6),
        BPF_STMT(LOAD, offsetof(struct seccomp_data, instruction_pointer) + 4),
        BPF_JUMP(IF_EQUAL, (uintptr_t)__executable_start >> 32, 0, 4),
        BPF_STMT(LOAD, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(IF_EQUAL, SYS_read, 3, 0),
        BPF_JUMP(IF_EQUAL, SYS_write, 2, 0),
        BPF_JUMP(IF_EQUAL, SYS_exit, 1, 0),
        BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};

    must(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0, 0);
    must(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0);
    must(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, (long)&program, 0, 0, 0);
}

void note_fault(State *state, const siginfo_t *info, const ucontext_t *context)
{
    static const uint8_t places[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                       REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *saved = context->uc_mcontext.gregs;

    for (int i = 0; i < 16; i++)
        state->r[i] = saved[places[i]];
    state->rip = saved[REG_RIP];
    state->flags = saved[REG_EFL];
    state->selectors[2] = (uint64_t)saved[REG_CSGSFS] >> 48;
    state->fault = saved[REG_TRAPNO];
    state->fault_address = state->fault == FAULT_PF ? (uintptr_t)info->si_addr : 0;
    copy(&state->image, context->uc_mcontext.fpregs, sizeof state->image);
    clear(state->image.spare, sizeof state->image.spare);
    /* Vendors lay these components out differently, so they go back to the registers, and are read from there. */
    if (is_wide)
        __asm__ volatile("xrstor64 (%0)" : : "r"(context->uc_mcontext.fpregs), "a"(HAS_AVX512), "d"(0) : "memory");
}

/* XSAVE may leave out a component that is in its initial state. */
static void fill_in_absent(Image *image)
{
    if (!(image->present & HAS_X87)) {
        clear(image, offsetof(Image, mxcsr));
        clear(image->st, sizeof image->st);
        image->fcw = 0x37f;
    }
    if (!(image->present & HAS_SSE))
        clear(image->xmm, sizeof image->xmm);
    if (!(image->present & HAS_AVX))
        clear(image->ymm_high, sizeof image->ymm_high);
}

/* AMD's XSAVE gives the pointers only while an exception is pending. */
static void read_x87_pointers(Image *image)
{
    struct {
        uint32_t fcw, fsw, tags, fip;
        uint16_t fcs, fop;
        uint32_t fdp, fds;
    } environment;

    __asm__ volatile("fnstenv %0" : "=m"(environment));
    image->fip = environment.fip;
    image->fop = environment.fop;
    image->fdp = environment.fdp;
}

static void run_batch(Shared *shared)
{
    Window window = shared->window;

    for (unsigned i = 0; i < shared->count; i++) {
        const State *before = &shared->before[i].state;
        State *after = &shared->after[i].state;

        copy((void *)window.start, shared->before[i].window, window.size);
        after->fault = FAULT_NONE;
        after->fault_address = 0;
        after->selectors[1] = before->selectors[1];
        is_wide = shared->is_wide;
        if (is_wide)
            load_wide(&shared->before[i].wide);
        run_test(before, after, shared->bits);
        if (is_wide)
            store_wide(&shared->after[i].wide);
        fill_in_absent(&after->image);
        if (shared->uses_x87 && after->fault == FAULT_NONE && !(after->image.fsw & FSW_ES))
            read_x87_pointers(&after->image);
        state_normalise(after, shared->bits);
        copy(shared->after[i].window, (void *)window.start, window.size);
    }
}

void sandbox_main(void)
{
    Shared *shared = arrange_memory();
    char token;

    catch_faults();
    give_up_system_calls();
    while (must(SYS_read, SANDBOX_SOCKET, (long)&token, 1, 0, 0, 0)) {
        /* The other process has rewritten the code, so the manuals ask for a serialising instruction. */
        __asm__ volatile("mov %%rsp, %%rax; sub $128, %%rsp; push $0x2b; push %%rax; pushf; push $0x33;"
                         "lea 1f(%%rip), %%rax; push %%rax; iretq; 1:"
                         :
                         :
                         : "rax", "memory");
        run_batch(shared);
        must(SYS_write, SANDBOX_SOCKET, (long)&token, 1, 0, 0, 0);
    }
    quit(0);
}
