/* The ring of register windows, spilled and filled as Linux does it.
 *
 * The ring is stored unrolled, oldest window highest, so the current outs, locals and ins are always adjacent:
 *
 *     ring                  bank                                    ring + SPARC_RING_WORDS
 *     | outs | locals | ... | outs | locals | ins | locals | ins | ... | ins | locals |
 *
 * A save or restore then only moves the bank. When the bank reaches an end, the ring turns: the window at the far end
 * moves across. That is also the only time at which a save can overflow, so each needs just one comparison. */
#include "cpu/sparc/windows.h"

#include <endian.h>
#include <string.h>

#include "cpu/sparc/check.h"
#include "cpu/sparc/frames.h"
#include "cpu/widest.h"

enum { LOCALS = 8, HOME = (SPARC_FILE_WORDS - SPARC_RING_WORDS) / 2 };
/* Seven windows fit, since the outs of an eighth would be the ins of the first. */
enum { SPAN_BYTES = (SPARC_WINDOWS - 2) * WINDOW_BYTES };

typedef uint64_t Quad __attribute__((vector_size(32), aligned(8)));

/* The value of Cpu.bank for a window at this index of the file. */
static uint64_t bank_at(uint64_t index)
{
    return offsetof(SparcCpu, file) - sizeof(Cpu) + 8 * (index + SPARC_BANK_SLOTS / 2);
}

static uint64_t *window_at(const SparcCpu *sparc, uint64_t bank)
{
    return (uint64_t *)((char *)sparc->file + (bank - bank_at(0)));
}

void sparc_reset_windows(SparcCpu *sparc)
{
    sparc->save_limit = bank_at(HOME);
    sparc->cpu.bank = sparc->restore_limit = sparc->save_limit + SPAN_BYTES;
}

unsigned sparc_cwp(const SparcCpu *sparc)
{
    uint64_t saves = sparc->ring_turns + (sparc->save_limit + SPAN_BYTES - sparc->cpu.bank) / WINDOW_BYTES;

    return (sparc->cpu.features & SPARC_V9 ? saves : -saves) % SPARC_WINDOWS;
}

WIDEST_INLINE void copy_window(uint64_t *to, const uint64_t *from)
{
#pragma GCC unroll 4
    for (int i = 0; i < WINDOW / 4; i++)
        ((Quad *)to)[i] = ((const Quad *)from)[i];
}

/* Gives the ring room to turn. What it leaves is cleared, so that equal processors have equal bytes. */
WIDEST_INLINE void recentre(SparcCpu *sparc)
{
    uint64_t *ring = window_at(sparc, sparc->save_limit);
    uint64_t distance = bank_at(HOME) - sparc->save_limit;

    for (int i = 0; i < SPARC_RING_WORDS; i += WINDOW) {
        copy_window(&sparc->file[HOME + i], &ring[i]);
        copy_window(&ring[i], (uint64_t[WINDOW]){0});
    }
    sparc->save_limit += distance;
    sparc->restore_limit += distance;
    sparc->cpu.bank += distance;
}

WIDEST_INLINE void turn_down(SparcCpu *sparc)
{
    if (sparc->save_limit == bank_at(0))
        recentre(sparc);

    uint64_t *ring = window_at(sparc, sparc->save_limit);
    copy_window(ring - WINDOW, ring + SPARC_RING_WORDS - WINDOW);
    sparc->save_limit -= WINDOW_BYTES;
    sparc->ring_turns++;
}

WIDEST_INLINE void turn_up(SparcCpu *sparc)
{
    if (sparc->save_limit == bank_at(SPARC_FILE_WORDS - SPARC_RING_WORDS))
        recentre(sparc);

    uint64_t *ring = window_at(sparc, sparc->save_limit);
    copy_window(ring + SPARC_RING_WORDS, ring);
    sparc->save_limit += WINDOW_BYTES;
    sparc->ring_turns--;
}

/* Where a window's locals and ins are kept on the stack. */
typedef struct {
    uint64_t address;
    unsigned word_size;
} Frame;

WIDEST_INLINE Frame frame_at(const Cpu *cpu, uint64_t sp)
{
    /* An odd stack pointer is how a 32-bit process asks V9 Linux to keep whole registers. */
    if (cpu->guest->address_bits == 64 || (sp % 2 && cpu->features & SPARC_V9))
        return (Frame){sparc_wrap(cpu, sp + SPARC_STACK_BIAS), 8};
    return (Frame){(uint32_t)sp, 4};
}

static bool is_aligned(Frame frame)
{
    return (frame.address & (frame.word_size - 1)) == 0;
}

WIDEST_INLINE void write_frame(Frame frame, void *restrict bytes, const uint64_t *restrict registers)
{
    if (frame.word_size == 8)
#pragma GCC unroll 16
        for (int i = 0; i < WINDOW; i++)
            ((uint64_t *)bytes)[i] = htobe64(registers[i]);
    else
#pragma GCC unroll 16
        for (int i = 0; i < WINDOW; i++)
            ((uint32_t *)bytes)[i] = htobe32((uint32_t)registers[i]);
}

WIDEST_INLINE void read_frame(Frame frame, const void *restrict bytes, uint64_t *restrict registers)
{
    /* Both ends are touched first, so that a fault finds the registers unchanged. */
    (void)((const volatile uint8_t *)bytes)[0];
    (void)((const volatile uint8_t *)bytes)[WINDOW * frame.word_size - 1];
    atomic_signal_fence(memory_order_seq_cst);
    if (frame.word_size == 8)
#pragma GCC unroll 16
        for (int i = 0; i < WINDOW; i++)
            registers[i] = be64toh(((const uint64_t *)bytes)[i]);
    else
#pragma GCC unroll 16
        for (int i = 0; i < WINDOW; i++)
            registers[i] = be32toh(((const uint32_t *)bytes)[i]);
}

WIDEST_INLINE void *access_frame(Cpu *cpu, Frame frame, uint64_t sp, unsigned access)
{
    if (!is_aligned(frame))
        cpu_trap(cpu, SPARC_TRAP_WINDOW_ACCESS, sp);
    return cpu_access(cpu, frame.address, (size_t)WINDOW * frame.word_size, access);
}

WIDEST_INLINE void spill_oldest(SparcCpu *sparc)
{
    const uint64_t *window = window_at(sparc, sparc->restore_limit);
    uint64_t sp = window[SPARC_SP - SPARC_O0];
    Frame frame = frame_at(&sparc->cpu, sp);

    write_frame(frame, access_frame(&sparc->cpu, frame, sp, MEMORY_WRITE), window + LOCALS);
    atomic_signal_fence(memory_order_seq_cst);
    sparc->restore_limit -= WINDOW_BYTES;
}

FOR_WIDEST_HOST static uint64_t prepare_save(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    (void)a, (void)b, (void)c;
    if (sparc->restore_limit == sparc->save_limit + SPAN_BYTES)
        spill_oldest(sparc);
    turn_down(sparc);
    return 0;
}

FOR_WIDEST_HOST static uint64_t prepare_restore(Cpu *cpu, uint64_t fp, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;
    Frame frame = frame_at(cpu, fp);
    const void *bytes = access_frame(cpu, frame, fp, MEMORY_READ);

    (void)b, (void)c;
    if (cpu->bank == sparc->save_limit + SPAN_BYTES)
        turn_up(sparc);
    read_frame(frame, bytes, window_at(sparc, cpu->bank + WINDOW_BYTES) + LOCALS);
    sparc->restore_limit += WINDOW_BYTES;
    return 0;
}

static uint64_t spill_others(Cpu *cpu, uint64_t a, uint64_t b, uint64_t c)
{
    SparcCpu *sparc = (SparcCpu *)cpu;

    (void)a, (void)b, (void)c;
    while (sparc->restore_limit != cpu->bank)
        spill_oldest(sparc);
    return 0;
}

static void lift_save(SparcLift *s)
{
    static const IrHelper helper = {"prepare_save", prepare_save};

    ir_slide(s->ir, -WINDOW, &helper, IR_NONE);
}

void sparc_lift_restore(SparcLift *s)
{
    static const IrHelper helper = {"prepare_restore", prepare_restore};

    ir_slide(s->ir, WINDOW, &helper, sparc_read(s, SPARC_FP));
}

void lift_window(SparcLift *s)
{
    IrRef sum = sparc_sum(s);

    if (s->in.op == SPARC_SAVE)
        lift_save(s);
    else
        sparc_lift_restore(s);
    sparc_write(s, s->in.rd, sum);
    if (s->lifter->cpu->checker)
        sparc_check_save(s, sum);
}

void lift_flushw(SparcLift *s)
{
    static const IrHelper helper = {"spill_others", spill_others};

    ir_call_sparing(s->ir, &helper, IR_NONE);
}

/* Outside the run loop nothing may fault, so a frame moves through a buffer. */
static bool transfer_frame(const Cpu *cpu, uint64_t sp, uint64_t *registers, unsigned access, Trap *trap)
{
    Frame frame = frame_at(cpu, sp);
    size_t size = (size_t)WINDOW * frame.word_size;
    uint64_t buffer[WINDOW];

    if (access == MEMORY_WRITE)
        write_frame(frame, buffer, registers);
    if (!is_aligned(frame)) {
        *trap = (Trap){SPARC_TRAP_WINDOW_ACCESS, sp};
        return false;
    }
    if (access == MEMORY_WRITE ? !memory_write(cpu->memory, frame.address, buffer, size)
                               : !memory_read(cpu->memory, frame.address, buffer, size)) {
        *trap = (Trap){TRAP_ACCESS, frame.address};
        return false;
    }
    if (access == MEMORY_READ)
        read_frame(frame, buffer, registers);
    return true;
}

static bool transfer_window(SparcCpu *sparc, uint64_t bank, unsigned access)
{
    uint64_t *window = window_at(sparc, bank);

    return transfer_frame(&sparc->cpu, window[SPARC_SP - SPARC_O0], window + LOCALS, access, &sparc->cpu.trap);
}

bool sparc_flush_windows(SparcCpu *sparc)
{
    for (; sparc->restore_limit != sparc->cpu.bank; sparc->restore_limit -= WINDOW_BYTES)
        if (!transfer_window(sparc, sparc->restore_limit, MEMORY_WRITE))
            return false;
    return transfer_window(sparc, sparc->cpu.bank, MEMORY_WRITE);
}

bool sparc_reload_window(SparcCpu *sparc)
{
    return transfer_window(sparc, sparc->cpu.bank, MEMORY_READ);
}

unsigned sparc_copy_windows(const SparcCpu *sparc, SparcWindow windows[SPARC_LIVE_WINDOWS])
{
    unsigned count = 0;

    for (uint64_t bank = sparc->restore_limit; bank >= sparc->cpu.bank; bank -= WINDOW_BYTES, count++) {
        windows[count].sp = window_at(sparc, bank)[SPARC_SP - SPARC_O0];
        memcpy(windows[count].registers, window_at(sparc, bank) + LOCALS, WINDOW_BYTES);
    }
    return count;
}

unsigned sparc_window_images(const Cpu *cpu, WindowImage images[MOST_WINDOWS])
{
    SparcWindow windows[SPARC_LIVE_WINDOWS];
    unsigned count = sparc_copy_windows((const SparcCpu *)cpu, windows);

    for (unsigned i = 0; i < count; i++) {
        Frame frame = frame_at(cpu, windows[i].sp);

        images[i] = (WindowImage){.address = frame.address, .size = WINDOW * frame.word_size};
        write_frame(frame, images[i].words, windows[i].registers);
    }
    return count;
}

void sparc_drop_windows(SparcCpu *sparc)
{
    sparc->restore_limit = sparc->cpu.bank;
}

bool sparc_store_window(SparcCpu *sparc, SparcWindow *window)
{
    return transfer_frame(&sparc->cpu, window->sp, window->registers, MEMORY_WRITE, &sparc->cpu.trap);
}

size_t sparc_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity)
{
    const SparcCpu *sparc = (const SparcCpu *)cpu;
    uint64_t saved[WINDOW] = {0}, link = sparc_wrap(cpu, *sparc_register(sparc, SPARC_O7));
    size_t count = 0;
    Trap unused;

    if (capacity)
        pcs[count++] = cpu->at.pc;
    if (count < capacity && sparc_is_call(cpu, link) &&
        sparc_runs_in_leaf(cpu, cpu->at.pc, cpu->at.mode & MODE_PENDING))
        pcs[count++] = link;
    for (uint64_t bank = cpu->bank; count < capacity; bank += WINDOW_BYTES) {
        if (bank <= sparc->restore_limit)
            memcpy(saved, window_at(sparc, bank) + LOCALS, sizeof saved);
        else if (!transfer_frame(cpu, saved[SPARC_FP - SPARC_L0], saved, MEMORY_READ, &unused))
            break;
        link = sparc_wrap(cpu, saved[SPARC_I7 - SPARC_L0]);
        if (!link || !sparc_wrap(cpu, saved[SPARC_FP - SPARC_L0]))
            break;
        pcs[count++] = link;
    }
    return count;
}
