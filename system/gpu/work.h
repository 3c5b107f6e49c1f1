/* What the files of the simulated chip share. */
#pragma once

#include <pthread.h>
#include <stdio.h>

#include "cpu/r600/r600.h"
#include "system/gpu/gpu.h"

struct Gpu {
    const R600Chip *chip;
    Engine engine;
    pthread_mutex_t lock; /* held through a launch, and for any change to the memory */
    Memory *memory;
    Machine *machine;
    uint8_t *constants; /* all of the buffers, which are zero between launches */
    size_t allocated;
    unsigned unit_count;
    R600Cpu *units[]; /* each is made when it is first needed */
};

/* What a kernel's plan may rely on: see cpu/r600/plan.h. */
typedef enum { GPU_UNPLANNED, GPU_ANY_IDS, GPU_REGULAR_IDS } GpuPlanning;

struct GpuProgram {
    Gpu *gpu;
    const GpuObject *object;
    const GpuFunction *function;
    GpuBuffer code;
    bool has_barriers;
    unsigned gprs; /* that it may use */
    /* How it has been translated. */
    bool counts, is_checked;
    R600Plan *plan; /* NULL if the kernel runs with its whole state */
    GpuPlanning planning;
    bool has_varying_strides; /* arguments that a plan relied on have changed */
    Findings *findings;
    FindingHook *on_finding; /* if set, it takes the place of GpuWatch.finding */
    const GpuWatch *watch;   /* of the launch that is running */
    uint64_t cost;           /* the instructions for each thousand work-items, last time */
};

/* gpu.c. With the lock. */
R600Cpu *gpu_unit(Gpu *gpu, unsigned index);
bool gpu_map(Gpu *gpu, size_t size, unsigned access, GpuBuffer *buffer);
void gpu_unmap(Gpu *gpu, const GpuBuffer *buffer);

/* program.c. Before a launch, with the lock. Fails when memory runs out. */
bool gpu_adapt(GpuProgram *program, const GpuWatch *watch, GpuPlanning planning, const uint8_t *arguments);

typedef struct {
    GpuWork *work;
    R600Cpu *unit;
    pthread_t thread;
    uint64_t chunk;
    uint64_t batch; /* within the chunk: what the unit runs without help */
    uint64_t instructions;
} Worker;

/* A launch, cut into chunks. Each starts from zeroed registers and LDS, and where the cuts fall does not depend on the
 * number of cores, so even a program that reads what it never wrote gives the same results every time. */
struct GpuWork {
    GpuProgram *program;
    const GpuWatch *watch;
    GpuReport *report;
    R600Device device;
    R600Range constants[R600_CONSTANT_BUFFERS];
    const R600Device *padded; /* if not NULL, what a worker goes on with after its first overrun */
    uint64_t items, chunks;
    GpuPlanning planning;            /* the most that this launch allows */
    void (*prepare)(Worker *worker); /* once, before its first chunk */
    /* The first fails past the chunk's last batch. The second may be NULL, and fails when memory runs out. */
    bool (*start_batch)(Worker *worker);
    bool (*end_batch)(Worker *worker);
    /* A kernel's global id, a pixel's place or a vertex's index. */
    void (*identify)(const Worker *worker, const R600Wavefront *wavefront, unsigned lane, uint32_t id[3]);
    /* Names the work-item in a lane and, if there is a fault to explain, says more of that. */
    void (*name_item)(const Worker *worker, unsigned lane, FILE *out);
    void (*explain)(const Worker *worker, FILE *out);

    /* The rest is work.c's. */
    pthread_mutex_t lock;
    Worker *workers;
    unsigned worker_count;
    uint64_t next_chunk, failed_chunk, overrun_chunk;
    GpuOutcome outcome;
};

/* work.c */
/* Returns zeroed memory for a structure that starts with a GpuWork, or refuses. */
void *work_create(size_t size, GpuProgram *program, const GpuWatch *watch, GpuReport *report);
/* Says why a launch is impossible, frees it, and returns NULL. */
__attribute__((format(printf, 2, 3))) GpuWork *work_refuse(GpuWork *work, const char *format, ...);
/* For a caller that has the chip to itself, and runs the unit of one worker. The first starts the first batch, and
 * fails when memory runs out. The second starts the next, or else fails and changes nothing. */
bool work_start_alone(GpuWork *work, Worker *worker);
bool worker_go_on(Worker *worker);

/* report.c */
void report_stop(const Worker *worker, Stop stop, char message[GPU_ERROR_SIZE]);
/* Runs one instruction, and tells the launch's trace of it. */
Stop report_step(Worker *worker);
/* Has the launch's findings, those of the code alone first, go to its hook. Fails when memory runs out. */
bool report_findings(GpuProgram *program);
