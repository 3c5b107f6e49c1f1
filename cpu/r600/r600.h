/* An R600 compute unit, which runs the wavefronts of one work-group in turn.
 *
 * An instruction is a control-flow (CF) instruction, a fetch or an ALU group, and acts on all lanes of a wavefront.
 * A program is a run of executable memory, and CF addresses count from its start. */
#pragma once

#include "cpu/cpu.h"
#include "cpu/r600/texture.h"
#include "decode/r600/r600.h"

enum {
    R600_LANES = 64,
    R600_GROUP_SIZE = 256,
    R600_FILES = R600_GROUP_SIZE / R600_LANES, /* narrow wavefronts share one */
    R600_WAVEFRONTS = 8,
    R600_LDS_SIZE = 32768,
    R600_STACK_DEPTH = 256,
    R600_LOOP_DEPTH = 64,
    R600_CALL_DEPTH = 32,
    R600_QUEUE_DEPTH = 32,
    R600_LOOP_CONSTANTS = 32,
    R600_PARAMETERS = 32,
};

/* In Location.mode. Within a clause the low bits are one more than the address of its CF instruction. */
enum {
    R600_MODE_CLAUSE = 0x3fff,
    R600_MODE_FULL = 0x4000, /* within one: all 64 lanes are active */
    R600_MODE_IDLE = 0x8000, /* within one: no lane passes the predicate of the group at the pc */
    /* Outside one. The first two are a branch whose condition has been tested, and which has yet to do anything. */
    R600_MODE_TAKEN = 0x4000,
    R600_MODE_UNTAKEN = 0x8000,
    R600_MODE_ENDING = 0xc000, /* the instruction at the pc ends the program, and has done all else */
};

/* In Cpu.features. */
enum {
    R600_FEATURE_CHIP = 0xff /* its e_flags */,
    R600_FEATURE_COUNTS = 1 << 8,
    R600_FEATURE_LAUNCHED = 1 << 9 /* so its registers are set */
};

/* One component of one register, in every lane. */
typedef struct {
    _Alignas(CPU_ALIGNMENT) uint32_t lane[R600_LANES];
} R600Lanes;

/* What a slot leaves for, or gets from, a C function. */
enum { R600_STAGE_RESULT = 3, R600_STAGE_INDEX, R600_STAGES };

/* The rows of a register file. Component c of GPR n is row 4n + c. */
enum {
    R600_ROW_FORWARD = 4 * R600_GPRS, /* PV and PS, by slot */
    R600_ROW_AR = R600_ROW_FORWARD + R600_SLOTS,
    R600_ROW_RETURNED = R600_ROW_AR + 4, /* by a RAT operation */
    R600_ROW_EMITTED,                    /* a count of vertices */
    R600_ROW_QUEUES,
    R600_ROW_QUEUE_LENGTHS = R600_ROW_QUEUES + 2 * R600_QUEUE_DEPTH, /* see ClauseGroup.is_uneven */
    R600_ROW_STAGE = R600_ROW_QUEUE_LENGTHS + 2,
    R600_ROWS = R600_ROW_STAGE + R600_SLOTS * R600_STAGES,
};

/* After its rows, a file has a vector of firsts for each of them, and some to spare: see plan.h. */
enum { R600_SPARE_FIRSTS = 224, R600_FILE_ROWS = R600_ROWS + (R600_ROWS + R600_SPARE_FIRSTS) / 8 + 1 };

/* What a shader has exported, in vectors of four rows. */
enum {
    R600_COLOURS = 8,
    R600_POSITIONS = 4,
    R600_STREAMS = 4,
    R600_STREAM_VECTORS = 16,
    R600_OUTPUT_COLOUR = 0,
    R600_OUTPUT_DEPTH = R600_OUTPUT_COLOUR + R600_COLOURS,
    R600_OUTPUT_POSITION,
    R600_OUTPUT_PARAMETER = R600_OUTPUT_POSITION + R600_POSITIONS,
    R600_OUTPUT_STREAM = R600_OUTPUT_PARAMETER + R600_PARAMETERS,
    R600_OUTPUTS = R600_OUTPUT_STREAM + R600_STREAMS * R600_STREAM_VECTORS,
};

/* The first five are masks of lanes. */
typedef struct {
    uint64_t active;
    uint64_t next_active; /* once the clause ends */
    uint64_t predicate;
    uint64_t running;   /* those that a pop may switch on: alive, and still in this turn of the loop */
    uint64_t alive;     /* not killed */
    uint64_t depth;     /* of the mask stack */
    uint64_t loop;      /* how many are open */
    uint64_t forwarded; /* a bit for each slot whose PV or PS can be shown */
} R600Control;

typedef struct {
    _Alignas(64) uint64_t depth; /* of the mask stack, with the loop's own mask on top */
    uint64_t running;            /* outside the loop */
    uint64_t continued;
    uint64_t turns;
    uint64_t index, step; /* aL */
} R600Loop;

typedef struct {
    /* These hold while another wavefront runs. */
    R600Control control;
    uint64_t pc, mode;
    uint64_t file, next; /* as offsets in R600Cpu.files and R600Cpu.wavefronts; those that have not ended form a ring */

    uint64_t lanes;
    int64_t first_item; /* the work-item, within its group, that lane 0 has or would have */
    uint64_t barriers;  /* how many it has reached, when that is checked */
    uint64_t masks[R600_STACK_DEPTH];
    R600Loop loops[1 + R600_LOOP_DEPTH];
    uint64_t call_depth, returns[R600_CALL_DEPTH];
} R600Wavefront;

/* The work-groups that the unit is to run. Groups are numbered with x fastest. */
typedef struct {
    uint64_t entry;
    uint64_t group, end_group;
    uint32_t groups[3], group_id[3];
    uint32_t items, next_item; /* in a group */
    uint32_t width;            /* of a wavefront */
    uint32_t resident;         /* how many work-items start together: all if they can meet at a barrier */
    uint32_t ended;            /* whether any of those has */
    uint64_t barrier;          /* the address of the last one that was reached, when that is checked */
    _Alignas(CPU_ALIGNMENT) uint32_t local_id[3][R600_GROUP_SIZE];
    uint32_t first_id[3][(R600_GROUP_SIZE + R600_LANES) / 8]; /* that of every eighth work-item */
} R600Dispatch;

typedef struct {
    uint64_t groups, slots, lanes, idle_lanes;
} R600Counts;

/* The lanes of a row that come from a register that was never set: see unset.h. */
typedef struct {
    uint64_t lanes;
    uint32_t origin, pc; /* that register's row, and the instruction that read it, or 0 if none has */
} R600Unset;

typedef struct R600Plan R600Plan;

/* The addresses at which a load or store needs no call: see direct.h. */
typedef struct {
    uint32_t start, count;
    uint64_t origin; /* where address 0 would be, from the R600Cpu */
} R600Window;

enum { R600_WINDOWS = 1024, R600_ARGUMENTS_SIZE = 1088 };

typedef struct {
    Cpu cpu;
    /* The only slots. */
    R600Control now;
    R600Counts counts; /* with R600_FEATURE_COUNTS */

    uint64_t file, wavefront; /* of the one that is running, as in R600Wavefront */
    uint32_t lds_size, scratch;
    uint32_t watched_lane; /* whose access to a launch's buffer the Instrument is hearing of */
    uint32_t booleans, loop_constants[R600_LOOP_CONSTANTS];
    uint32_t parameters[R600_PARAMETERS][3][4]; /* P0, P10 and P20 */
    R600Dispatch dispatch;
    R600Wavefront wavefronts[R600_WAVEFRONTS];
    R600Unset unset[R600_ROWS + 1];      /* the last stands for no row */
    uint64_t exported[4 * R600_OUTPUTS]; /* the lanes of each row */
    _Alignas(CPU_ALIGNMENT) uint8_t lds[R600_LDS_SIZE];
    R600Lanes files[R600_FILES][R600_FILE_ROWS];
    R600Lanes outputs[4 * R600_OUTPUTS];

    const R600Plan *plan;                   /* if not NULL, the kernel runs by it, and the rest is in use */
    uint8_t arguments[R600_ARGUMENTS_SIZE]; /* the start of constant buffer 0; all other constants are zero */
    R600Window windows[R600_WINDOWS];
} R600Cpu;

/* In guest memory. A constant that is not mapped reads as zero. */
enum { R600_CONSTANT_BUFFERS = 16, R600_CONSTANT_BUFFER_SIZE = 1 << 16, R600_SCRATCH_PER_ITEM = 1 << 14 };
#define R600_CONSTANTS 0xf0000000U
#define R600_DEFAULT_SCRATCH 0xf1000000U

typedef struct {
    uint32_t address, size;
    uint8_t *bytes;
} R600Range;

typedef struct {
    R600Range range; /* at address 0 */
    uint32_t stride;
} R600Buffer;

/* Cpu.device: what a launch has bound. Without one, a kernel may reach all that is mapped, and there is no texture. */
typedef struct {
    const R600Range *globals; /* all of global memory that may be reached */
    size_t global_count;
    R600Buffer
        buffers[R600_CONSTANT_BUFFERS]; /* for vertex fetches; R600_BUFFER_GLOBAL counts only if `globals` is NULL */
    R600Texture textures[R600_TEXTURES];
} R600Device;

typedef enum {
    R600_TRAP_ILLEGAL = TRAP_GUEST, /* value: an R600Illegal */
    R600_TRAP_OVERFLOW,             /* of the stack */
    R600_TRAP_UNDERFLOW,
    R600_TRAP_UNBOUND, /* value: the number of a buffer, RAT or texture */
    /* The value of these is an R600Fault. */
    R600_TRAP_GLOBAL,
    R600_TRAP_BUFFER,
    R600_TRAP_LDS,
    R600_TRAP_SCRATCH,
    R600_TRAP_REGISTER,
} R600Trap;

typedef enum {
    R600_ILLEGAL_OPCODE,
    R600_ILLEGAL_MISSING,
    R600_ILLEGAL_OPERAND,
    R600_ILLEGAL_LONE_SLOT,
    R600_ILLEGAL_QUEUE,
    R600_ILLEGAL_PLACE,
    R600_ILLEGAL_GROUP, /* plus an R600GroupError */
} R600Illegal;

typedef union {
    uint64_t value;
    struct {
        uint64_t address : 40, size : 8, lane : 6, is_store : 1;
    };
} R600Fault;

extern const Guest r600_guests[R600_GEN_COUNT];

static inline const R600Chip *r600_chip(const Cpu *cpu)
{
    return r600_chip_of_flags(cpu->features & R600_FEATURE_CHIP);
}

static inline R600Lanes *r600_file(const R600Cpu *r600)
{
    return (R600Lanes *)((char *)r600->files + r600->file);
}

static inline R600Wavefront *r600_wavefront(const R600Cpu *r600)
{
    return (R600Wavefront *)((char *)r600->wavefronts + r600->wavefront);
}

/* The firsts of a row. */
static inline uint32_t *r600_firsts(R600Lanes *file, unsigned row)
{
    return (uint32_t *)((char *)&file[R600_ROWS] + row * sizeof(uint32_t[8]));
}

/* Whether the instruction at the pc has only its end of program left to do. */
static inline bool r600_is_midway(const Cpu *cpu)
{
    return cpu->at.mode == R600_MODE_ENDING;
}

/* Whether Cpu.trap has an R600Fault. */
static inline bool r600_trap_has_lane(const Cpu *cpu)
{
    return cpu->trap.kind >= R600_TRAP_GLOBAL;
}

/* code.c. Where the program that holds an address starts. */
uint64_t r600_program_start(const Cpu *cpu, uint64_t address);
/* Where control goes if an instruction does nothing. After a clause's last, that is back to the CF program. */
Location r600_location_after(const Cpu *cpu, Location at);

/* dispatch.c. Readies the unit for groups of this size, which start at `entry`. */
void r600_prepare(R600Cpu *r600, uint64_t entry, const uint32_t groups[3], const uint32_t local[3], bool has_barriers);
/* After that: has the kernel run by a plan, until R600Cpu.plan is cleared. */
void r600_adopt(R600Cpu *r600, const R600Plan *plan, const uint8_t arguments[R600_ARGUMENTS_SIZE]);
/* Starts the first of the groups from `first` to before `end`. The unit runs them all, and then raises TRAP_END. */
void r600_start(R600Cpu *r600, uint64_t first, uint64_t end);
/* Starts one wavefront of `count` lanes, with whatever its registers hold. */
void r600_start_alone(R600Cpu *r600, uint64_t entry, unsigned count);
