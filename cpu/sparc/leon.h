/* A LEON3: SPARC V8 with its privileged state, which takes its own traps. */
#pragma once

#include "cpu/ir/ir.h"
#include "cpu/remote.h"
#include "cpu/sparc/sparc.h"

/* It has no model: leon_features makes one, and Cpu.device must point to a LeonBus. */
extern const Guest leon3_guest;

enum { LEON_LEAST_WINDOWS = 2, LEON_MOST_WINDOWS = 32, LEON_WINDOWS_SHIFT = 32 };

static inline uint64_t leon_features(unsigned windows)
{
    return SPARC_ALL_LEON | (uint64_t)windows << LEON_WINDOWS_SHIFT;
}

static inline unsigned leon_windows(const Cpu *cpu)
{
    return (unsigned)(cpu->features >> LEON_WINDOWS_SHIFT);
}

enum { TBR_TT_SHIFT = 4 };
enum { PSR_CONTROL = PSR_PIL | PSR_S | PSR_PS | PSR_ET, TBR_TT = 0xff << TBR_TT_SHIFT };
enum { ASR17_SV = 1 << 13, ASR17_DWT = 1 << 14, ASR17_V8 = 1 << 8 };
#define PSR_VERSION 0xf3000000U
#define TBR_TBA 0xfffff000U

/* Trap types */
enum {
    TT_INSTRUCTION_ACCESS = 1,
    TT_ILLEGAL_INSTRUCTION,
    TT_PRIVILEGED_INSTRUCTION,
    TT_FP_DISABLED,
    TT_WINDOW_OVERFLOW,
    TT_WINDOW_UNDERFLOW,
    TT_MISALIGNED,
    TT_FP_EXCEPTION,
    TT_DATA_ACCESS,
    TT_TAG_OVERFLOW,
    TT_INTERRUPT = 0x10, /* plus the level */
    TT_CP_DISABLED = 0x24,
    TT_DIVISION_BY_ZERO = 0x2a,
    TT_WRITE_ERROR,
    TT_SOFTWARE = 0x80, /* plus the number */
    TT_COUNT = 0x100,
};

enum {
    LEON_TRAP_TYPE = SPARC_TRAP_SOFTWARE + 1, /* value: the trap type, which says all */
    LEON_TRAP_FPU,                            /* value: FSR.ftt */
    LEON_TRAP_LOAD,                           /* value: an address where nothing answers */
    LEON_TRAP_STORE,                          /* the same */
    /* These are no traps of the guest's: the instruction must run with the Verdict of the same name. */
    LEON_TRAP_ALONE,
    LEON_TRAP_REWRITE, /* value: its address's offset in LeonBus.guarded */
};

/* Location.mode. These bits are set only within machine_run, and leon_settle clears them. */
enum {
    LEON_MODE_NPC = 1 << 11, /* the pending target is not in the Location, but in LeonCpu.npc */
    LEON_MODE_VERDICT_SHIFT = 12,
    LEON_MODE_VERDICT = 15 << LEON_MODE_VERDICT_SHIFT,
};

/* What is known of the next instruction before it runs: see lift_leon.c. */
typedef enum {
    VERDICT_NONE,
    VERDICT_SAVES,
    VERDICT_OVERFLOWS,
    VERDICT_RESTORES,
    VERDICT_UNDERFLOWS,
    VERDICT_MEMORY,
    VERDICT_DEVICE,
    VERDICT_STAYS,
    VERDICT_SWITCHES, /* a write to the PSR changes CWP or EF */
    /* With these two it is all that its run does. */
    VERDICT_ALONE,    /* it may change devices and let interrupts in */
    VERDICT_REWRITES, /* it may store to LeonBus.guarded */
} Verdict;

enum { LEON_TRAP_FRAMES = 256, LEON_NMI = 15 };

typedef struct {
    SparcCpu sparc;
    uint64_t psr; /* only PSR_CONTROL */
    uint64_t cwp, wim, tbr, asr17, asr18;
    uint64_t npc;
    uint64_t urgency; /* an interrupt is taken while PIL is below this, which is in PIL's place */
    uint64_t cache_control;
    uint64_t is_asleep;

    /* The rest is for reports and backtraces. While a trap has traps disabled, these say where it came from, and which
     * window it gave its handler. That is one more than the CWP, and otherwise 0. */
    uint64_t trap_pc, trap_window;
    Trap cause; /* of the last trap that leon_take_trap took */
    uint64_t traps_taken[TT_COUNT];
    /* For traps that have yet to return, but for those of windows: the handler's %fp, and below it the trap's pc. */
    uint64_t trap_frames[LEON_TRAP_FRAMES];
} LeonCpu;

static inline size_t leon_trap_frame_index(uint32_t fp)
{
    return (fp >> 3 ^ fp >> 11) % LEON_TRAP_FRAMES;
}

typedef enum { BUS_DONE, BUS_ERROR, BUS_NEEDS_ALONE } BusResult;

enum { LEON_SITE_BITS = 1 << 16 };

/* What the processor reaches where it finds no memory. Devices lie in the upper half of the address space. */
typedef struct LeonBus {
    /* A size is 1, 2 or 4, and `count` is that of the instruction. Unless it runs alone, a read changes nothing. */
    BusResult (*read)(struct LeonBus *bus, uint32_t address, unsigned size, uint64_t count, bool is_alone,
                      uint32_t *value);
    BusResult (*write)(struct LeonBus *bus, uint32_t address, unsigned size, uint64_t count, uint32_t value);
    /* A hint: the instructions that have met a device, by a hash of the pc. They are lifted to expect one. */
    uint8_t device_sites[LEON_SITE_BITS / 8];
    /* Code that every store is tested against, so that it need not compare its own bytes. It starts on a doubleword. */
    CodeRange guarded;
} LeonBus;

static inline bool leon_expects_device(const LeonBus *bus, uint64_t pc)
{
    return bus->device_sites[pc / 4 % LEON_SITE_BITS / 8] >> pc / 4 % 8 & 1;
}

static inline void leon_expect_device(LeonBus *bus, uint64_t pc)
{
    bus->device_sites[pc / 4 % LEON_SITE_BITS / 8] |= 1 << pc / 4 % 8;
}

/* Guest.lift */
void leon_lift(Lifter *lifter);

/* The rest is for use outside machine_run. This comes after each run. */
void leon_settle(LeonCpu *leon);
void leon_set_verdict(LeonCpu *leon, Verdict verdict);

uint32_t leon_psr(const LeonCpu *leon);
void leon_set_interrupt_level(LeonCpu *leon, unsigned level);

static inline bool leon_accepts_interrupt(const LeonCpu *leon)
{
    return leon->psr & PSR_ET && (leon->psr & PSR_PIL) < leon->urgency;
}

unsigned leon_trap_type(Trap trap);
/* Enters the handler, which counts as an instruction. With traps disabled it fails, and changes nothing. */
bool leon_take_trap(LeonCpu *leon, Trap trap);
uint64_t leon_trap_count(const LeonCpu *leon);
/* The trap whose handler is running with traps disabled. Fails if there is none. */
bool leon_open_trap(const LeonCpu *leon, Trap *trap);
/* As in "data_access_exception (0x09): load from 0x20000000, where there is nothing". */
void leon_describe_trap(Trap trap, char text[GUEST_TEXT_SIZE]);

/* leon_windows.c */
void leon_reset_windows(LeonCpu *leon);
void leon_set_cwp(LeonCpu *leon, unsigned cwp);
/* The helpers of IR_SLIDE. */
extern const IrHelper leon_turn_down, leon_turn_up;
/* A register from %o0 on, in the window that `age` restores would reach. */
uint32_t leon_window_register(const LeonCpu *leon, unsigned age, unsigned number);
/* How many windows there are from the current one to the next invalid one. */
unsigned leon_live_windows(const LeonCpu *leon);
/* GuestRemote.windows, and the two of GuestFrames that differ from user level. */
unsigned leon_window_images(const Cpu *cpu, WindowImage images[MOST_WINDOWS]);
bool leon_read_live_window(const Cpu *cpu, unsigned age, uint64_t registers[WINDOW_REGISTERS]);
bool leon_find_trap(const Cpu *cpu, unsigned age, uint64_t fp, uint64_t *pc);
/* Guest.backtrace */
size_t leon_backtrace(const Cpu *cpu, uint64_t *pcs, size_t capacity);
