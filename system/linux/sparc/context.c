/* getcontext and setcontext, which are traps on 64-bit SPARC. */
#include <string.h>

#include "system/linux/sparc/kernel.h"

typedef struct {
    SignalSet mask;
    uint64_t tstate, pc, npc, y;
    uint64_t registers[SPARC_L0]; /* the globals and the outs */
    uint64_t fp, i7;
    uint64_t f[32], fsr, fprs, gsr, has_fpu;
} Context;

enum { CONTEXT_SIZE = 512 };

/* struct ucontext */
static void record_context(Record *record, Context *context)
{
    record->size = 16; /* uc_link, uc_flags */
    record_signal_set(record, &context->mask);
    record_align(record, 16);
    record_word(record, &context->tstate);
    record_word(record, &context->pc);
    record_word(record, &context->npc);
    record_word(record, &context->y);
    record_fields(record, 8, &context->registers[SPARC_G1], SPARC_L0 - SPARC_G1);
    record_word(record, &context->fp);
    record_word(record, &context->i7);
    record_align(record, 16);
    record_fields(record, 8, context->f, COUNT_OF(context->f));
    record_word(record, &context->fsr);
    record_word(record, &context->fprs);
    record_word(record, &context->gsr);
    record_zeros(record, 10); /* the queue */
    record_field(record, 1, &context->has_fpu);
}

/* Like any system call, it does not keep the floating-point registers. */
bool sparc_linux_get_context(Thread *thread)
{
    SparcCpu *sparc = sparc_of(thread);
    Record record = record_at(thread->process, RECORD_WRITE, register_word(sparc, SPARC_O0));

    record_zeros(&record, CONTEXT_SIZE);
    if (record.failed || !sparc_flush_windows(sparc))
        return false;
    sparc_linux_advance(sparc);

    Context context = {
        .mask = thread->mask,
        .tstate = sparc_linux_tstate(sparc),
        .pc = sparc->cpu.at.pc,
        .npc = sparc_npc(sparc),
        .y = sparc->y,
        .fp = *sparc_register(sparc, SPARC_FP),
        .i7 = *sparc_register(sparc, SPARC_I7),
    };

    for (unsigned i = SPARC_G1; i < SPARC_L0; i++)
        context.registers[i] = *sparc_register(sparc, i);
    record_context(&record, &context);
    return !record.failed;
}

static void set_fpu(SparcCpu *sparc, const Context *context)
{
    enum { HALF = COUNT_OF(context->f) / 2 };

    if (context->fprs & SPARC_FPRS_DL)
        memcpy(sparc->f, context->f, sizeof sparc->f / 2);
    if (context->fprs & SPARC_FPRS_DU)
        memcpy(sparc->f + HALF, context->f + HALF, sizeof sparc->f / 2);
    sparc_set_fsr(sparc, context->fsr);
    sparc_set_gsr(sparc, context->gsr);
}

bool sparc_linux_set_context(Thread *thread)
{
    SparcCpu *sparc = sparc_of(thread);
    Record record = record_at(thread->process, RECORD_READ, register_word(sparc, SPARC_O0));
    Context context = {0};

    record_context(&record, &context);
    if (record.failed || record.start % 8 || (context.pc | context.npc) % 4 || !sparc_flush_windows(sparc))
        return false;
    /* If a signal has come first, the trap is taken again after it. */
    if (register_word(sparc, SPARC_O1) && signal_try_mask(thread, context.mask))
        return true;
    for (unsigned i = SPARC_G1; i < SPARC_L0; i++)
        if (i != SPARC_G7) /* It belongs to the thread. */
            *sparc_register(sparc, i) = context.registers[i];
    sparc_set_pc(sparc, context.pc, context.npc);
    sparc_linux_set_tstate(sparc, context.tstate);
    sparc->y = (uint32_t)context.y;
    if (context.has_fpu)
        set_fpu(sparc, &context);
    sparc->cpu.executed++;

    uint64_t window = context.registers[SPARC_SP] + SPARC_STACK_BIAS;
    Record ins = record_at(thread->process, RECORD_WRITE, window + 8 * (SPARC_FP - SPARC_L0));

    record_word(&ins, &context.fp);
    record_word(&ins, &context.i7);
    return !ins.failed && sparc_reload_window(sparc);
}
