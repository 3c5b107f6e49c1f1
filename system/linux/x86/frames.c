/* Signal frames, as the 64-bit kernel makes them for both ABIs. The floating-point state lies above each. */
#include <string.h>

#include "system/linux/x86/kernel.h"

enum {
    RED_ZONE = 128,
    FRAME_ALIGNMENT = 16,
    UC_FP_XSTATE = 1,
    UC_SIGCONTEXT_SS = 2,
    UC_STRICT_RESTORE_SS = 4,
    UNUSED_FPSTATE_SIZE = 624,
    X86_RF = 1 << 16,
    RESTORED_FLAGS = X86_STATUS_FLAGS | X86_TF | X86_DF | X86_AC,
};

/* By whether the handler takes a siginfo_t. Unwinders know a frame by these very bytes. */
static const uint8_t return_code[2][8] = {
    {0x58, 0xb8, 119, 0, 0, 0, 0xcd, 0x80}, /* pop eax; mov eax, __NR_sigreturn; int 0x80 */
    {0xb8, 173, 0, 0, 0, 0xcd, 0x80, 0},    /* mov eax, __NR_rt_sigreturn; int 0x80 */
};

typedef struct {
    bool is_64, has_info;
    uint64_t return_address, signal, context_flags;
    siginfo_t info;
    StackRecord stack;
    SignalSet mask;
    uint64_t r[16], selectors[X86_SEGMENTS], pc, eflags;
    uint64_t trap_number, error_code, fault_address;
    uint64_t old_mask;
    uint64_t info_at, context_at, fpu_at;
} Frame;

int i386_linux_map_return_page(Memory *memory)
{
    Mapping page = {
        .start = I386_RETURN_PAGE,
        .end = I386_RETURN_PAGE + X86_PAGE_SIZE,
        .access = MEMORY_READ | MEMORY_WRITE,
        .name = "[sigpage]",
    };
    int error = memory_map(memory, &page, -1);

    if (error)
        return error;
    memory_write(memory, page.start, return_code, sizeof return_code);
    return memory_protect(memory, page.start, page.end, MEMORY_READ | MEMORY_EXECUTE);
}

/* Each field costs a copy to or from the guest, so these are gathered first. */
static void record_gathered(Record *record, size_t size, uint64_t *const *fields, size_t count)
{
    uint64_t values[24];

    for (size_t i = 0; i < count; i++)
        values[i] = *fields[i];
    record_fields(record, size, values, count);
    for (size_t i = 0; record->mode == RECORD_READ && i < count; i++)
        *fields[i] = values[i];
}

#define RECORD_ALL(record, size, ...) \
    record_gathered(record, size, (uint64_t *[]){__VA_ARGS__}, COUNT_OF(((uint64_t *[]){__VA_ARGS__})))

static void record_sigcontext(Record *record, Frame *frame)
{
    uint64_t *r = frame->r, *s = frame->selectors, zero = 0, sp_at_signal = r[X86_RSP];

    if (frame->is_64) {
        record_fields(record, 8, r + X86_R8, 8);
        RECORD_ALL(record, 8, r + X86_RDI, r + X86_RSI, r + X86_RBP, r + X86_RBX, r + X86_RDX, r + X86_RAX, r + X86_RCX,
                   r + X86_RSP, &frame->pc, &frame->eflags);
        RECORD_ALL(record, 2, s + X86_CS, &zero, &zero, s + X86_SS);
        RECORD_ALL(record, 8, &frame->error_code, &frame->trap_number, &frame->old_mask, &frame->fault_address,
                   &frame->fpu_at);
        record->size += 8 * sizeof(uint64_t);
    } else {
        RECORD_ALL(record, 4, s + X86_GS, s + X86_FS, s + X86_ES, s + X86_DS, r + X86_RDI, r + X86_RSI, r + X86_RBP,
                   r + X86_RSP, r + X86_RBX, r + X86_RDX, r + X86_RCX, r + X86_RAX, &frame->trap_number,
                   &frame->error_code, &frame->pc, s + X86_CS, &frame->eflags, &sp_at_signal, s + X86_SS,
                   &frame->fpu_at, &frame->old_mask, &frame->fault_address);
    }
}

static void record_context(Record *record, Frame *frame)
{
    frame->context_at = record_position(record);
    record_word(record, &frame->context_flags);
    record_zeros(record, record->process->abi->word_size);
    record_signal_stack(record, &frame->stack);
    record_sigcontext(record, frame);
    record_signal_set(record, &frame->mask);
}

static void record_info(Record *record, Frame *frame)
{
    frame->info_at = record_position(record);
    if (frame->has_info && record->mode == RECORD_WRITE)
        record_signal_info(record, &frame->info);
    else
        record->size += SIGINFO_SIZE;
}

static void record_frame(Record *record, Frame *frame)
{
    uint64_t code, high_mask = frame->mask >> 32;

    record_word(record, &frame->return_address);
    if (frame->is_64) {
        record_context(record, frame);
        record_info(record, frame);
        return;
    }
    record_word(record, &frame->signal);
    if (frame->has_info) {
        record_constant(record, 4, record_position(record) + 8);
        record_constant(record, 4, record_position(record) + 4 + SIGINFO_SIZE);
        record_info(record, frame);
        record_context(record, frame);
    } else {
        record_sigcontext(record, frame);
        record->size += UNUSED_FPSTATE_SIZE;
        record_word(record, &high_mask);
        frame->mask = high_mask << 32 | (uint32_t)frame->old_mask;
    }
    memcpy(&code, return_code[frame->has_info], sizeof code);
    record_constant(record, sizeof code, code);
}

uint64_t x86_linux_frame_size(const Cpu *cpu)
{
    /* i386's frame without a siginfo_t is the largest. Its floating-point state has a header, and is aligned. */
    enum { LARGEST_FRAME = 732, FNSAVE_SIZE = 112, PADDING = 63 + FRAME_ALIGNMENT };
    uint64_t fpu = -x86_linux_place_fpu(cpu, 0) + (x86_is_64(cpu) ? FNSAVE_SIZE : 0);

    return (LARGEST_FRAME + fpu + PADDING) & -FRAME_ALIGNMENT;
}

static Frame describe_state(const Thread *thread, const Delivery *delivery)
{
    const X86Cpu *x86 = x86_of(thread);
    const SignalAction *action = &delivery->action;
    bool is_64 = x86_is_64(thread->cpu), has_info = action->flags & SA_SIGINFO;
    Frame frame = {
        .is_64 = is_64,
        .has_info = has_info,
        .return_address =
            action->flags & HAS_RESTORER ? action->restorer : I386_RETURN_PAGE + has_info * sizeof *return_code,
        .signal = delivery->info->si_signo,
        .context_flags = (thread->cpu->features & X86_HAS(XSAVE) ? UC_FP_XSTATE : 0) |
                         (is_64 ? UC_SIGCONTEXT_SS | UC_STRICT_RESTORE_SS : 0),
        .info = *delivery->info,
        .stack = signal_save_stack(thread),
        .mask = delivery->mask,
        .old_mask = delivery->mask,
        .pc = thread->cpu->at.pc,
        .eflags = x86_eflags(x86) | (thread->last_trap.will_retry ? X86_RF : 0),
        .trap_number = thread->last_trap.number,
        .error_code = thread->last_trap.code,
        .fault_address = thread->last_trap.address,
    };

    frame.stack.flags &= ~SS_ONSTACK; /* A frame shows the setting, and not the state. */
    memcpy(frame.r, x86->r, sizeof frame.r);
    for (X86SegmentName name = 0; name < X86_SEGMENTS; name++)
        frame.selectors[name] = x86->segments[name].selector;
    return frame;
}

/* Returns the frame's address, or 0. It is aligned as after a call. */
static uint64_t write_frame(const Thread *thread, const SignalAction *action, Frame *frame)
{
    const SignalStack *stack = &thread->signal_stack;
    uint64_t top = signal_frame_address(thread, action, 0);
    bool on_signal_stack = top > stack->base && top - stack->base <= stack->size;
    Record record = record_at(thread->process, RECORD_MEASURE, 0);

    record_frame(&record, frame);
    frame->fpu_at = x86_linux_place_fpu(thread->cpu, frame->is_64 && top == frame->r[X86_RSP] ? top - RED_ZONE : top);

    uint64_t end = frame->fpu_at - record.size;
    uint64_t address = frame->is_64 ? (end & -FRAME_ALIGNMENT) - 8 : ((end + 4) & -FRAME_ALIGNMENT) - 4;

    if (address > top || (on_signal_stack && address <= stack->base) ||
        !x86_linux_save_fpu(x86_of(thread), frame->fpu_at))
        return 0;
    record = record_at(thread->process, RECORD_WRITE, address);
    record_frame(&record, frame);
    return record.failed ? 0 : address;
}

bool x86_linux_enter_handler(Thread *thread, const Delivery *delivery)
{
    X86Cpu *x86 = x86_of(thread);
    Frame frame = describe_state(thread, delivery);
    bool can_return = !frame.is_64 || delivery->action.flags & HAS_RESTORER;
    uint64_t address = can_return ? write_frame(thread, &delivery->action, &frame) : 0;

    if (!address)
        return false;
    if (frame.is_64) {
        x86->r[X86_RAX] = 0;
        x86->r[X86_RDI] = frame.signal;
        x86->r[X86_RSI] = frame.info_at;
        x86->r[X86_RDX] = frame.context_at;
    } else {
        x86->r[X86_RAX] = frame.signal;
        x86->r[X86_RDX] = frame.info_at;
        x86->r[X86_RCX] = frame.context_at;
        x86_load_segment(x86, X86_DS, X86_DATA_SELECTOR);
        x86_load_segment(x86, X86_ES, X86_DATA_SELECTOR);
    }
    x86_load_segment(x86, X86_SS, X86_DATA_SELECTOR);
    x86->r[X86_RSP] = address;
    thread->cpu->at.pc = delivery->action.handler;
    x86_set_eflags(x86, frame.eflags & ~(X86_DF | X86_TF | X86_RF));
    return x86_linux_restore_fpu(x86, 0);
}

static bool restore_segments(X86Cpu *x86, const Frame *frame)
{
    for (X86SegmentName name = 0; !frame->is_64 && name < X86_SEGMENTS; name++) {
        uint16_t selector = frame->selectors[name];

        if (name != X86_CS && name != X86_SS)
            x86_linux_load_segment(x86, name, selector > X86_SELECTOR_LEVEL ? selector | X86_SELECTOR_LEVEL : selector);
    }
    return (uint16_t)(frame->selectors[X86_CS] | X86_SELECTOR_LEVEL) == x86->segments[X86_CS].selector &&
           (!x86_load_segment(x86, X86_SS, frame->selectors[X86_SS] | X86_SELECTOR_LEVEL) ||
            (frame->is_64 && !(frame->context_flags & UC_STRICT_RESTORE_SS)));
}

bool x86_linux_leave_handler(Thread *thread, bool has_info)
{
    X86Cpu *x86 = x86_of(thread);
    Frame frame = {.is_64 = x86_is_64(thread->cpu), .has_info = has_info};
    /* The return address has been popped, and from the old frame the signal too. */
    Record record = record_at(thread->process, RECORD_READ, x86->r[X86_RSP] - (frame.is_64 || !has_info ? 8 : 4));

    record_frame(&record, &frame);
    if (record.failed)
        return false;
    signal_set_mask(thread, frame.mask);
    memcpy(x86->r, frame.r, sizeof frame.r);
    thread->cpu->at.pc = frame.pc;
    x86_set_eflags(x86, (x86_eflags(x86) & ~RESTORED_FLAGS) | (frame.eflags & RESTORED_FLAGS));
    if (has_info)
        signal_change_stack(thread, &frame.stack);
    return restore_segments(x86, &frame) && x86_linux_restore_fpu(x86, frame.fpu_at);
}
