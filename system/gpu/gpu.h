/* A simulated chip: its memory, the programs loaded into it, and their launches. Any thread may call any function;
 * launches on one chip take turns. */
#pragma once

#include "machine/machine.h"
#include "system/gpu/object.h"

typedef struct Gpu Gpu;
typedef struct GpuProgram GpuProgram;

enum {
    GPU_MAX_GROUP_SIZE = 256,
    GPU_MAX_PARAMETER_SIZE = 1024, /* of all arguments together */
    GPU_MAX_BUFFER_SIZE = 1 << 30,
    GPU_MEMORY_SIZE_MIB = 3072,
};

#define GPU_MAX_ITEMS (1ULL << 40) /* in one launch */

/* Returns NULL when memory runs out. */
Gpu *gpu_create(const R600Chip *chip, Engine engine);
void gpu_destroy(Gpu *gpu);
/* How many work-groups run at once. */
unsigned gpu_compute_units(void);

/* Part of one is a buffer too. The host may use the bytes whenever no launch does. */
typedef struct {
    uint32_t address, size;
    uint8_t *bytes;
    uint32_t slack; /* the bytes after it that belong to nothing else */
} GpuBuffer;

/* The buffer is zeroed, and starts on a page. */
bool gpu_allocate(Gpu *gpu, size_t size, GpuBuffer *buffer);
void gpu_free(Gpu *gpu, const GpuBuffer *buffer);

/* The object must be for the chip's generation, and outlive the program. Returns NULL when memory runs out. */
GpuProgram *gpu_load(Gpu *gpu, const GpuObject *object, const GpuFunction *function);
void gpu_unload(GpuProgram *program);

typedef struct {
    enum { GPU_VALUE, GPU_BUFFER, GPU_LOCAL } kind;
    uint32_t size, alignment; /* of a value, or of what a local pointer points to */
    const void *value;
    GpuBuffer buffer; /* all zero for a null pointer */
} GpuArgument;

/* How much the arguments so far take, in bytes. LDS starts with the kernel's own. */
typedef struct {
    uint64_t parameters, lds;
} GpuLayout;

/* Adds an argument at the end of each. */
void gpu_add_argument(GpuLayout *layout, const GpuArgument *argument);

/* Gets a line of text, with no newline. */
typedef void GpuLineHook(void *context, const char *line);

/* With a limit or a trace, work-groups run one at a time, in order. */
typedef struct {
    uint64_t limit;       /* in instructions, over all wavefronts; 0 for none */
    bool counts;          /* fills in GpuReport.counts */
    GpuLineHook *trace;   /* hears of each instruction */
    GpuLineHook *finding; /* turns checking on; any thread may call it, once for each place in a loaded program */
    void *context;
} GpuWatch;

typedef struct {
    unsigned dimensions;
    uint32_t global[3], local[3], offset[3]; /* past the dimensions, sizes are 1 and offsets 0 */
    const GpuArgument *arguments;
    size_t argument_count;
    GpuWatch watch;
    bool allows_overruns; /* into a buffer's slack, as the hardware does */
} GpuLaunch;

typedef enum {
    GPU_DONE,
    GPU_OVERRUN,    /* done, where that is allowed; the message tells of the first */
    GPU_IMPOSSIBLE, /* nothing ran */
    GPU_FAULT,      /* a bad access or instruction, or a difference between the engines */
    GPU_LIMIT,
} GpuOutcome;

/* An instruction is a control-flow instruction, a fetch or an ALU group, run by one wavefront. */
typedef struct {
    uint64_t work_groups, wavefronts, instructions;
    uint64_t groups, slots;     /* ALU groups, and the slots that they filled */
    uint64_t lanes, idle_lanes; /* over those groups: the wavefronts' work-items, and those that were switched off */
} GpuCounts;

typedef struct {
    char message[GPU_ERROR_SIZE]; /* unless it is done: the cause, with the kernel, address and work-item */
    GpuCounts counts;
} GpuReport;

/* A launch that is ready to run. It keeps the pointers that it was made from. */
typedef struct GpuWork GpuWork;

/* A kernel may reach only the buffers that are its arguments. Returns NULL if the launch is impossible. */
GpuWork *gpu_kernel_work(GpuProgram *program, const GpuLaunch *launch, GpuReport *report);
/* Runs a launch to its end, and frees it. It takes NULL. */
GpuOutcome gpu_run(GpuWork *work);

static inline GpuOutcome gpu_launch(GpuProgram *program, const GpuLaunch *launch, GpuReport *report)
{
    return gpu_run(gpu_kernel_work(program, launch, report));
}
