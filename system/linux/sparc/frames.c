/* Signal frames. V8 programs get those of the 32-bit kernel, and V8+ and V9 programs those of the 64-bit one.
 *
 * A frame starts with an ordinary stack frame, which holds the interrupted window. The floating-point state follows it
 * if the unit is in use, and then any windows that the stack had no room for. */
#include <string.h>

#include "system/linux/sparc/kernel.h"

enum {
    STACK_FRAME_WORDS = 24,
    FRAME_ALIGNMENT = 16,
    SI_NOINFO = 32767,
    PT_REGS_MAGIC = 0x57ac6c00,
    V8PLUS_MAGIC = 0x130e269,
    V8PLUS_SIZE = 68,
    MOV_TO_G1 = 0x82102000,
    TA_0X10 = 0x91d02010,
    NR_RT_SIGRETURN = 101,
    NR_SIGRETURN = 216,
};

typedef struct {
    bool has_info, is_v9;
    siginfo_t info;
    SignalSet mask;
    StackRecord stack;
    uint64_t registers[SPARC_L0]; /* the globals and the outs */
    uint64_t uppers[SPARC_L0];    /* their upper halves on V8+, with V8PLUS_MAGIC for %g0 */
    uint64_t state;               /* PSR or TSTATE */
    uint64_t pc, npc, y, asi;
    uint64_t fpu_at, windows_at; /* 0 where there is none */
    uint64_t f[32], fsr, gsr, fprs;
    int window_count;
    SparcWindow windows[SPARC_LIVE_WINDOWS];
    uint64_t info_at, registers_at, code_at; /* found while the frame is visited */
} Frame;

static void record_frame_64(Record *record, Frame *frame)
{
    frame->info_at = frame->registers_at = record_position(record); /* struct sigcontext starts with the siginfo */
    record_signal_info(record, &frame->info);
    record_fields(record, 8, frame->registers, SPARC_L0);
    record_word(record, &frame->state);
    record_word(record, &frame->pc);
    record_word(record, &frame->npc);
    record_field(record, 4, &frame->y);
    record_constant(record, 4, PT_REGS_MAGIC);
    record_word(record, &frame->fpu_at);
    record_signal_stack(record, &frame->stack);
    record_signal_set(record, &frame->mask);
    record_word(record, &frame->windows_at);
}

static void record_registers_32(Record *record, Frame *frame)
{
    frame->registers_at = record_position(record);
    record_word(record, &frame->state);
    record_word(record, &frame->pc);
    record_word(record, &frame->npc);
    record_word(record, &frame->y);
    record_fields(record, 4, frame->registers, SPARC_L0);
}

/* A handler without a restorer returns to these two instructions. */
static void record_code(Record *record, Frame *frame)
{
    frame->code_at = record_position(record);
    record_constant(record, 4, (uint32_t)MOV_TO_G1 | (frame->has_info ? NR_RT_SIGRETURN : NR_SIGRETURN));
    record_constant(record, 4, (uint32_t)TA_0X10);
}

static void record_frame_32(Record *record, Frame *frame)
{
    frame->info_at = record_position(record);
    if (frame->has_info) {
        record_signal_info(record, &frame->info);
        record_registers_32(record, frame);
        record_signal_set(record, &frame->mask);
        record_word(record, &frame->fpu_at);
        record_code(record, frame);
        record_signal_stack(record, &frame->stack);
    } else {
        uint64_t low = signal_set_to_guest(record->process, frame->mask);
        uint64_t high = low >> 32;

        record_registers_32(record, frame);
        record_word(record, &low);
        record_word(record, &frame->fpu_at);
        record_code(record, frame);
        record_word(record, &high);
        frame->mask = signal_set_to_host(record->process, low | high << 32);
    }
    record_constant(record, 4, frame->is_v9 ? V8PLUS_SIZE : 0);
    if (frame->is_v9) {
        record_fields(record, 4, frame->uppers, SPARC_L0);
        record_word(record, &frame->asi);
    }
    record_word(record, &frame->windows_at);
}

static void record_frame(Record *record, Frame *frame)
{
    size_t word = record->process->abi->word_size;

    record->size = STACK_FRAME_WORDS * word;
    (word == 8 ? record_frame_64 : record_frame_32)(record, frame);
    record_align(record, 8);
}

static void record_fpu(Record *record, Frame *frame)
{
    enum { V8_QUEUE_SIZE = 4 + 16 * 8 };

    record_fields(record, 8, frame->f, frame->is_v9 ? 32 : 16);
    record_field(record, frame->is_v9 ? 8 : 4, &frame->fsr);
    if (frame->is_v9) {
        record_field(record, 8, &frame->gsr);
        record_field(record, 8, &frame->fprs);
    } else {
        record_zeros(record, V8_QUEUE_SIZE);
    }
}

static void record_windows(Record *record, Frame *frame)
{
    size_t size = frame->is_v9 ? 8 : 4;

    record_int(record, &frame->window_count);
    for (int i = 0; i < SPARC_LIVE_WINDOWS; i++)
        record_fields(record, size, frame->windows[i].registers, WINDOW_REGISTERS);
    for (int i = 0; i < SPARC_LIVE_WINDOWS; i++)
        record_field(record, size, &frame->windows[i].sp);
}

static void save_state(const SparcCpu *sparc, Frame *frame)
{
    for (unsigned i = 0; i < SPARC_L0; i++) {
        frame->registers[i] = *sparc_register(sparc, i);
        frame->uppers[i] = i ? frame->registers[i] >> 32 : V8PLUS_MAGIC;
    }
    frame->fprs = frame->is_v9 ? sparc->fprs : SPARC_FPRS_FEF; /* V8 keeps no record of whether the unit is in use. */
    frame->state = is_64_bit(&sparc->cpu) ? sparc_linux_tstate(sparc)
                                          : sparc_linux_psr(sparc) | (frame->fprs & SPARC_FPRS_FEF ? PSR_EF : 0);
    frame->pc = sparc->cpu.at.pc;
    frame->npc = sparc_npc(sparc);
    frame->y = sparc->y;
    frame->asi = sparc->asi;
    memcpy(frame->f, sparc->f, sizeof frame->f);
    frame->fsr = sparc_fsr(sparc);
    frame->gsr = sparc->gsr;
}

/* Visits the frame and what follows it, and notes where those parts lie. */
static void record_all(Record *record, Frame *frame)
{
    record_frame(record, frame);
    if (frame->fprs & SPARC_FPRS_FEF) {
        frame->fpu_at = record_position(record);
        record_fpu(record, frame);
    }
    if (frame->window_count) {
        frame->windows_at = record_position(record);
        record_windows(record, frame);
    }
}

/* Returns the frame's address, or 0. */
static uint64_t write_frame(const Thread *thread, const SignalAction *action, Frame *frame)
{
    Record record = record_at(thread->process, RECORD_MEASURE, 0);

    record_all(&record, frame);

    uint64_t address = signal_frame_address(thread, action, record.size) & -FRAME_ALIGNMENT;

    frame->fpu_at += frame->fpu_at ? address : 0;
    frame->windows_at += frame->windows_at ? address : 0;
    record = record_at(thread->process, RECORD_WRITE, address);
    if (address)
        record_all(&record, frame);
    return record.failed ? 0 : address;
}

bool sparc_linux_enter_handler(Thread *thread, const Delivery *delivery)
{
    SparcCpu *sparc = sparc_of(thread);
    const SignalAction *action = &delivery->action;
    Trap cause = thread->cpu->trap;
    Frame frame = {
        .has_info = action->flags & SA_SIGINFO,
        .is_v9 = thread->cpu->features & SPARC_V9,
        .info = *delivery->info,
        .mask = delivery->mask,
        .stack = signal_save_stack(thread),
    };

    if (!frame.has_info)
        frame.info = (siginfo_t){.si_signo = delivery->info->si_signo, .si_code = SI_NOINFO};
    if (!sparc_flush_windows(sparc))
        frame.window_count = (int)sparc_copy_windows(sparc, frame.windows);
    thread->cpu->trap = cause;
    save_state(sparc, &frame);
    sparc_set_fsr(sparc, frame.fsr); /* only the frame has ftt */

    uint64_t address = write_frame(thread, action, &frame);
    bool has_restorer = action->return_address || is_64_bit(thread->cpu);

    if (!address)
        return false;
    sparc_drop_windows(sparc);
    *sparc_register(sparc, SPARC_SP) = address - sparc_stack_bias(thread->cpu);
    *sparc_register(sparc, SPARC_O0) = signal_to_guest(thread->process, frame.info.si_signo);
    *sparc_register(sparc, SPARC_O1) = frame.info_at;
    *sparc_register(sparc, SPARC_O2) = frame.registers_at;
    *sparc_register(sparc, SPARC_O7) = has_restorer ? action->return_address : frame.code_at - 8;
    sparc_linux_jump(sparc, action->handler);
    return sparc_flush_windows(sparc);
}

static bool read_frame(const Thread *thread, Frame *frame)
{
    Record record = record_at(thread->process, RECORD_READ, thread->process->arch->stack_pointer(thread->cpu));

    record_frame(&record, frame);

    Record fpu = record_at(thread->process, RECORD_READ, frame->fpu_at);
    Record windows = record_at(thread->process, RECORD_READ, frame->windows_at);
    uint64_t sp = frame->registers[SPARC_SP] + sparc_stack_bias(thread->cpu);

    if (frame->fpu_at)
        record_fpu(&fpu, frame);
    if (frame->windows_at)
        record_windows(&windows, frame);
    return !record.failed && !fpu.failed && !windows.failed && record.start % FRAME_ALIGNMENT == 0 &&
           (sp | fpu.start | windows.start) % 8 == 0 && (frame->pc | frame->npc) % 4 == 0 &&
           (unsigned)frame->window_count <= SPARC_LIVE_WINDOWS;
}

static void restore_state(SparcCpu *sparc, const Frame *frame)
{
    bool is_v8plus = frame->is_v9 && !is_64_bit(&sparc->cpu) && (frame->state & PSR_V8PLUS) == PSR_V8PLUS;
    bool has_uppers = is_v8plus && frame->uppers[0] == V8PLUS_MAGIC;

    for (unsigned i = SPARC_G1; i < SPARC_L0; i++)
        *sparc_register(sparc, i) = frame->registers[i] | (has_uppers ? frame->uppers[i] << 32 : 0);
    sparc_set_pc(sparc, frame->pc, frame->npc);
    sparc->y = frame->y;
    if (is_64_bit(&sparc->cpu))
        sparc_linux_set_tstate(sparc, frame->state);
    else
        sparc_set_ccr(sparc, (frame->state >> PSR_ICC_SHIFT & 0xf) | (is_v8plus ? frame->state >> 12 & 0xf0 : 0));
    if (has_uppers)
        sparc_set_asi(sparc, (uint8_t)frame->asi);
    if (!frame->fpu_at)
        return;
    memcpy(sparc->f, frame->f, sizeof frame->f);
    sparc_set_fsr(sparc, frame->fsr);
    if (frame->is_v9) {
        sparc_set_gsr(sparc, frame->gsr);
        sparc->fprs |= frame->fprs & (SPARC_FPRS_DL | SPARC_FPRS_DU | SPARC_FPRS_FEF);
    }
}

bool sparc_linux_leave_handler(Thread *thread, bool has_info)
{
    SparcCpu *sparc = sparc_of(thread);
    Frame frame = {.has_info = has_info, .is_v9 = thread->cpu->features & SPARC_V9};

    if (!sparc_flush_windows(sparc) || !read_frame(thread, &frame))
        return false;
    for (int i = 0; i < frame.window_count; i++)
        if (!sparc_store_window(sparc, &frame.windows[i]))
            return false;
    restore_state(sparc, &frame);
    if (has_info)
        signal_change_stack(thread, &frame.stack);
    signal_set_mask(thread, frame.mask);
    return sparc_reload_window(sparc);
}
