/* Linux on x86: the layout of a process, and the calling convention of its kernel. */
#include <elf.h>
#include <sched.h>

#include "system/linux/x86/abi.h"
#include "system/linux/x86/kernel.h"

static unsigned describe_cpu(const Cpu *cpu, uint64_t auxv[ARCH_AUXV_ENTRIES][2])
{
    enum { HWCAP2_FSGSBASE = 1 << 1 };
    uint32_t registers[4];

    x86_cpuid(cpu, 1, 0, registers);
    auxv[0][0] = AT_MINSIGSTKSZ;
    auxv[0][1] = x86_linux_frame_size(cpu);
    auxv[1][0] = AT_HWCAP;
    auxv[1][1] = registers[X86_RDX];
    auxv[2][0] = AT_HWCAP2;
    auxv[2][1] = cpu->features & X86_HAS(FSGSBASE) ? HWCAP2_FSGSBASE : 0;
    return 3;
}

static int start(Cpu *cpu, uint64_t entry, uint64_t stack)
{
    cpu->at.pc = entry;
    ((X86Cpu *)cpu)->r[X86_RSP] = stack;
    return x86_is_64(cpu) ? 0 : i386_linux_map_return_page(cpu->memory);
}

static uint64_t stack_pointer(const Cpu *cpu)
{
    return ((const X86Cpu *)cpu)->r[X86_RSP];
}

static void resume(Cpu *cpu, int64_t result, uint64_t next)
{
    ((X86Cpu *)cpu)->r[X86_RAX] = x86_wrap(cpu, result);
    cpu->at.pc = next;
    cpu->executed++;
}

static void finish_call(Cpu *cpu, int64_t result)
{
    resume(cpu, result, cpu->trap.value);
}

static int prepare_clone(Thread *thread, CloneRequest *request)
{
    request->next_pc = thread->cpu->trap.value;
    if (!(request->flags & CLONE_SETTLS) || x86_is_64(thread->cpu))
        return 0;

    int error = x86_linux_read_tls(thread, request->tls, &request->tls_entry, &request->tls);

    return !error && request->tls_entry < 0 ? -EINVAL : error;
}

static void start_child(Cpu *cpu, const CloneRequest *request)
{
    X86Cpu *x86 = (X86Cpu *)cpu;

    if (request->stack)
        x86->r[X86_RSP] = request->stack;
    if (request->flags & CLONE_SETTLS && x86_is_64(cpu))
        x86->segments[X86_FS] = (X86Segment){.base = request->tls};
    else if (request->flags & CLONE_SETTLS)
        x86_linux_set_tls(x86, request->tls_entry, request->tls);
    resume(cpu, 0, request->next_pc);
}

#define ANY_X86                                                                                                 \
    .is_native = true, .page_size = X86_PAGE_SIZE, .shm_alignment = X86_PAGE_SIZE, .least_signal_stack = 2048,  \
    .stack_fault_name = "STKFLT", .describe_cpu = describe_cpu, .start = start, .stack_pointer = stack_pointer, \
    .trap = x86_linux_trap, .read_call = x86_linux_read_call, .finish_call = finish_call,                       \
    .prepare_clone = prepare_clone, .start_child = start_child, .enter_handler = x86_linux_enter_handler,       \
    .leave_handler = x86_linux_leave_handler

const LinuxArch linux_i386 = {
    .name = "i386",
    .guest = &i386_guest,
    .abi = &i386_linux_abi,
    .sysroot = "/usr/i686-linux-gnu",
    .platform = "i686",
    .unmarked = UNMARKED_ALL_READABLE,
    .stack_top = I386_RETURN_PAGE,
    .pie_base = 0x56555000,
    ANY_X86,
};

const LinuxArch linux_x86_64 = {
    .name = "x86_64",
    .guest = &x86_64_guest,
    .abi = &x86_64_linux_abi,
    .sysroot = "/usr/x86_64-linux-gnu",
    .platform = "x86_64",
    .unmarked = UNMARKED_ONLY_CODE,
    .stack_top = 0x3ff00000000,
    .pie_base = 0x15555554000,
    ANY_X86,
};
