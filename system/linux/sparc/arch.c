/* Linux on SPARC: the layout of a process, and the calling convention of its kernel. */
#include <elf.h>
#include <sched.h>
#include <sys/param.h>

#include "system/linux/sparc/abi.h"
#include "system/linux/sparc/kernel.h"
#include "system/linux/syscall.h"

enum { CARRY_BITS = 0x11, ASI_PRIMARY_NO_FAULT = 0x82 };

/* SPARC has SIGEMT, 7, where the host has SIGSTKFLT. */
static const uint8_t signals[CLASSIC_SIGNALS] = {
    [SIGSTKFLT] = 7, [SIGBUS] = 10,  [SIGSYS] = 12, [SIGURG] = 16, [SIGSTOP] = 17, [SIGTSTP] = 18,
    [SIGCONT] = 19,  [SIGCHLD] = 20, [SIGIO] = 23,  [SIGPWR] = 29, [SIGUSR1] = 30, [SIGUSR2] = 31,
};

static unsigned describe_cpu(const Cpu *cpu, uint64_t auxv[ARCH_AUXV_ENTRIES][2])
{
    static const struct {
        uint32_t feature, capabilities;
    } table[] = {
        {SPARC_V8, 0xf},    /* flush, stbar, swap, muldiv */
        {SPARC_V9, 0x1f10}, /* v9, mul32, div32, fsmuld, v8plus, popc */
        {SPARC_VIS1, 0x2000}, {SPARC_VIS2, 0x4000}, {SPARC_FMAF, 0x10000}, {SPARC_VIS3, 0x20000},
    };

    auxv[0][0] = AT_HWCAP;
    auxv[0][1] = 0;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (cpu->features & table[i].feature)
            auxv[0][1] |= table[i].capabilities;
    return 1;
}

static uint64_t word_size(const Cpu *cpu)
{
    return cpu->guest->address_bits / 8;
}

static int start(Cpu *cpu, uint64_t entry, uint64_t stack)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    sparc_linux_jump(sparc, entry);
    *sparc_register(sparc, SPARC_SP) = stack - WINDOW_REGISTERS * word_size(cpu) - sparc_stack_bias(cpu);
    if (cpu->features & SPARC_V9)
        sparc_set_asi(sparc, ASI_PRIMARY_NO_FAULT);
    return 0;
}

static uint64_t stack_pointer(const Cpu *cpu)
{
    return register_word((const SparcCpu *)cpu, SPARC_SP) + sparc_stack_bias(cpu);
}

static void finish_call(Cpu *cpu, int64_t result)
{
    SparcCpu *sparc = (SparcCpu *)cpu;
    const LinuxAbi *abi = is_64_bit(cpu) ? &sparc64_linux_abi : &sparc32_linux_abi;
    bool failed = syscall_failed(result);

    *sparc_register(sparc, SPARC_O0) = failed ? abi_errno(abi, (int)-result) : result;
    sparc_set_ccr(sparc, failed ? sparc_ccr(sparc) | CARRY_BITS : sparc_ccr(sparc) & ~CARRY_BITS);
    sparc_linux_advance(sparc);
}

/* A child on a new stack starts in a copy of its parent's frame, so that it has locals, ins and somewhere to return. */
static int prepare_clone(Thread *thread, CloneRequest *request)
{
    SparcCpu *sparc = sparc_of(thread);
    Memory *memory = thread->process->memory;
    uint64_t bias = sparc_stack_bias(thread->cpu);
    uint64_t sp = register_word(sparc, SPARC_SP);
    uint64_t size = register_word(sparc, SPARC_FP) - sp;
    uint64_t top = (request->stack + bias) & ~UINT64_C(15);
    uint8_t bytes[256];

    if (!sparc_flush_windows(sparc))
        return -EFAULT;
    if (!request->stack || request->stack == sp) {
        request->stack = 0;
        return 0;
    }
    for (uint64_t done = 0; done < size; done += sizeof bytes) {
        size_t part = MIN(size - done, sizeof bytes);

        if (!memory_read(memory, sp + bias + done, bytes, part) ||
            !memory_write(memory, top - size + done, bytes, part))
            return -EFAULT;
    }

    Record fp = record_at(thread->process, RECORD_WRITE, top - size + (SPARC_FP - SPARC_L0) * word_size(thread->cpu));

    record_constant(&fp, word_size(thread->cpu), top - bias);
    request->stack = top - size - bias;
    return record_result(&fp);
}

/* As in SunOS, the child gets its parent's id, and 1 in %o1. */
static void start_child(Cpu *cpu, const CloneRequest *request)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    if (request->stack) {
        *sparc_register(sparc, SPARC_SP) = request->stack;
        sparc_reload_window(sparc);
    }
    if (request->flags & CLONE_SETTLS)
        *sparc_register(sparc, SPARC_G7) = request->tls;
    *sparc_register(sparc, SPARC_O1) = 1;
    finish_call(cpu, request->parent);
}

#define ANY_SPARC                                                                                                \
    .sysroot = "/usr/sparc64-linux-gnu", .shm_alignment = 16384, .least_signal_stack = 4096, .signals = signals, \
    .stack_fault_name = "EMT", .restorer_argument = true, .int_band = true, .negated_signal = true,              \
    .describe_cpu = describe_cpu, .start = start, .stack_pointer = stack_pointer, .trap = sparc_linux_trap,      \
    .read_call = sparc_linux_read_call, .finish_call = finish_call, .prepare_clone = prepare_clone,              \
    .start_child = start_child, .enter_handler = sparc_linux_enter_handler, .leave_handler = sparc_linux_leave_handler

const LinuxArch linux_sparc = {
    .name = "sparc",
    .guest = &sparc_guest,
    .abi = &sparc32_linux_abi,
    .superset = &linux_sparc32plus,
    .page_size = 4096,
    .stack_top = 0xeffff000,
    .pie_base = 0x50000000,
    ANY_SPARC,
};

const LinuxArch linux_sparc32plus = {
    .name = "sparc32plus",
    .guest = &sparc32plus_guest,
    .abi = &sparc32_linux_abi,
    .page_size = 8192,
    .stack_top = 0xffffe000,
    .pie_base = 0x70000000,
    ANY_SPARC,
};

const LinuxArch linux_sparc64 = {
    .name = "sparc64",
    .guest = &sparc64_guest,
    .abi = &sparc64_linux_abi,
    .page_size = 8192,
    .stack_top = 0x3ff00000000,
    .pie_base = 0x10000000000,
    ANY_SPARC,
};
