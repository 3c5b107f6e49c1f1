/* Shares a launch among the host's cores. */
#include "system/gpu/work.h"

#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/float/host.h"

enum { WORTH_A_THREAD = 20000 /* instructions */, COST_ITEMS = 1000 };

static void blame_memory(const GpuProgram *program, GpuReport *report)
{
    snprintf(report->message, GPU_ERROR_SIZE, "%.200s: the host has run out of memory", program->function->name);
}

void *work_create(size_t size, GpuProgram *program, const GpuWatch *watch, GpuReport *report)
{
    GpuWork *work = calloc(1, size);

    *report = (GpuReport){0};
    if (!work) {
        blame_memory(program, report);
        return NULL;
    }
    work->program = program;
    work->watch = watch;
    work->report = report;
    work->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    work->failed_chunk = work->overrun_chunk = UINT64_MAX;
    return work;
}

GpuWork *work_refuse(GpuWork *work, const char *format, ...)
{
    char *message = work->report->message;
    int length = snprintf(message, GPU_ERROR_SIZE, "%.200s: ", work->program->function->name);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message + length, GPU_ERROR_SIZE - length, format, arguments);
    va_end(arguments);
    free(work);
    return NULL;
}

/* The earliest chunk's failure is the one to report, so earlier chunks run on and later ones stop. */
static void fail(Worker *worker, Stop stop)
{
    GpuWork *work = worker->work;

    pthread_mutex_lock(&work->lock);
    if (worker->chunk < work->failed_chunk) {
        work->failed_chunk = worker->chunk;
        work->outcome = stop == STOP_BUDGET ? GPU_LIMIT : GPU_FAULT;
        report_stop(worker, stop, work->report->message);
        for (Worker *other = work->workers; other < &work->workers[work->worker_count]; other++)
            if (other->chunk > worker->chunk)
                machine_interrupt(&other->unit->cpu);
    }
    pthread_mutex_unlock(&work->lock);
}

/* A stop is exact, so the instruction can be tried again. If its access is wilder than that, it stops again. */
static bool forgive_overrun(Worker *worker, Stop stop)
{
    GpuWork *work = worker->work;
    Cpu *cpu = &worker->unit->cpu;

    if (stop != STOP_TRAP || cpu->trap.kind != R600_TRAP_GLOBAL || !work->padded || cpu->device == work->padded)
        return false;
    pthread_mutex_lock(&work->lock);
    if (worker->chunk < work->overrun_chunk && work->failed_chunk == UINT64_MAX) {
        work->overrun_chunk = worker->chunk;
        work->outcome = GPU_OVERRUN;
        report_stop(worker, stop, work->report->message);
    }
    pthread_mutex_unlock(&work->lock);
    cpu->device = work->padded;
    return true;
}

/* Fails if the launch is to stop. */
static bool run_batch(Worker *worker)
{
    const GpuWatch *watch = worker->work->watch;
    Cpu *cpu = &worker->unit->cpu;
    uint64_t limit = watch->limit ? watch->limit : UINT64_MAX;
    Stop stop = STOP_BUDGET;

    while (stop == STOP_BUDGET && worker->instructions < limit) {
        uint64_t before = cpu->executed;

        stop = watch->trace ? report_step(worker) : machine_run(cpu, limit - worker->instructions);
        worker->instructions += cpu->executed - before;
        if (forgive_overrun(worker, stop))
            stop = STOP_BUDGET;
    }
    if (stop == STOP_TRAP && cpu->trap.kind == TRAP_END) {
        worker->instructions++;
        return true;
    }
    if (stop != STOP_INTERRUPT)
        fail(worker, stop);
    return false;
}

static void clear_unit(R600Cpu *unit, const GpuProgram *program)
{
    for (unsigned file = 0; file * R600_LANES < unit->dispatch.resident; file++) {
        memset(unit->files[file], 0, sizeof(R600Lanes) * 4 * program->gprs);
        memset(&unit->files[file][R600_ROW_AR], 0, sizeof(R600Lanes) * (R600_ROW_QUEUES - R600_ROW_AR));
    }
    memset(unit->lds, 0, unit->lds_size);
}

static bool take_chunk(Worker *worker)
{
    GpuWork *work = worker->work;

    pthread_mutex_lock(&work->lock);

    bool has_one = work->next_chunk < work->chunks && work->next_chunk < work->failed_chunk;
    worker->chunk = work->next_chunk++;
    pthread_mutex_unlock(&work->lock);
    return has_one;
}

static void start_chunk(Worker *worker)
{
    clear_unit(worker->unit, worker->work->program);
    worker->batch = 0;
    worker->work->start_batch(worker);
}

static bool start_next_batch(Worker *worker)
{
    worker->batch++;
    if (worker->work->start_batch(worker))
        return true;
    worker->batch--;
    return false;
}

static bool end_batch(Worker *worker)
{
    GpuWork *work = worker->work;

    if (!work->end_batch || work->end_batch(worker))
        return true;
    pthread_mutex_lock(&work->lock);
    work->failed_chunk = 0;
    work->outcome = GPU_IMPOSSIBLE;
    blame_memory(work->program, work->report);
    pthread_mutex_unlock(&work->lock);
    return false;
}

static void *run_chunks(void *context)
{
    Worker *worker = context;

    worker->work->prepare(worker);
    while (take_chunk(worker)) {
        start_chunk(worker);
        do {
            if (!run_batch(worker) || !end_batch(worker))
                return NULL;
        } while (start_next_batch(worker));
    }
    return NULL;
}

bool worker_go_on(Worker *worker)
{
    if (start_next_batch(worker))
        return true;
    if (worker->chunk + 1 == worker->work->chunks)
        return false;
    worker->chunk++;
    start_chunk(worker);
    return true;
}

static unsigned threads_for(const GpuWork *work)
{
    const GpuProgram *program = work->program;
    const Gpu *gpu = program->gpu;
    bool is_brief = program->cost && work->items < (uint64_t)WORTH_A_THREAD * COST_ITEMS / program->cost;

    if (is_brief || work->watch->limit || work->watch->trace || gpu->engine == ENGINE_LOCKSTEP)
        return 1;
    return work->chunks < gpu->unit_count ? (unsigned)work->chunks : gpu->unit_count;
}

static void hire(GpuWork *work, unsigned count)
{
    const GpuProgram *program = work->program;

    work->worker_count = 0;
    for (R600Cpu *unit; work->worker_count < count && (unit = gpu_unit(program->gpu, work->worker_count));) {
        work->workers[work->worker_count++] = (Worker){work, .unit = unit};
        unit->cpu.device = &work->device;
        unit->cpu.findings = program->is_checked ? program->findings : NULL;
        unit->cpu.features =
            program->gpu->chip->e_flags | R600_FEATURE_LAUNCHED | (program->counts ? R600_FEATURE_COUNTS : 0);
        unit->counts = (R600Counts){0};
        unit->lds_size = 0;
        unit->plan = NULL;
    }
}

/* The caller is the first worker. The others take none of its process's signals, and none has its float settings. */
static void run_workers(GpuWork *work)
{
    unsigned started = 1;
    sigset_t all, old;
    fenv_t environment = use_default_floats();

    if (work->worker_count > 1) {
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, &old);
        while (started < work->worker_count &&
               !pthread_create(&work->workers[started].thread, NULL, run_chunks, &work->workers[started]))
            started++;
        pthread_sigmask(SIG_SETMASK, &old, NULL);
    }
    run_chunks(work->workers);
    while (--started)
        pthread_join(work->workers[started].thread, NULL);
    fesetenv(&environment);
}

/* Between launches the chip's constants are zero. */
static void load_constants(const GpuWork *work, bool clears)
{
    for (size_t i = 0; i < R600_CONSTANT_BUFFERS; i++) {
        uint8_t *buffer = work->program->gpu->constants + i * R600_CONSTANT_BUFFER_SIZE;

        if (clears)
            memset(buffer, 0, work->constants[i].size);
        else if (work->constants[i].size)
            memcpy(buffer, work->constants[i].bytes, work->constants[i].size);
    }
}

/* Fails when memory runs out. */
static bool begin(GpuWork *work, Worker *workers, unsigned count)
{
    work->workers = workers;
    load_constants(work, false);
    hire(work, gpu_adapt(work->program, work->watch, work->planning, work->constants[0].bytes) ? count : 0);
    if (!work->worker_count)
        blame_memory(work->program, work->report);
    return work->worker_count;
}

bool work_start_alone(GpuWork *work, Worker *worker)
{
    work->planning = GPU_UNPLANNED; /* the caller sees the registers */
    if (!begin(work, worker, 1))
        return false;
    work->prepare(worker);
    start_chunk(worker);
    return true;
}

static GpuOutcome run(GpuWork *work)
{
    GpuCounts *counts = &work->report->counts;
    unsigned count = threads_for(work);
    Worker workers[count];

    if (!begin(work, workers, count))
        return GPU_IMPOSSIBLE;
    run_workers(work);
    for (const Worker *worker = workers; worker < &workers[work->worker_count]; worker++) {
        machine_cancel_interrupt(&worker->unit->cpu);
        counts->instructions += worker->instructions;
        counts->groups += worker->unit->counts.groups;
        counts->slots += worker->unit->counts.slots;
        counts->lanes += worker->unit->counts.lanes;
        counts->idle_lanes += worker->unit->counts.idle_lanes;
    }
    work->program->cost = counts->instructions * COST_ITEMS / work->items + 1;
    return work->outcome;
}

GpuOutcome gpu_run(GpuWork *work)
{
    if (!work)
        return GPU_IMPOSSIBLE;

    Gpu *gpu = work->program->gpu;
    pthread_mutex_lock(&gpu->lock);

    GpuOutcome outcome = run(work);
    load_constants(work, true);
    pthread_mutex_unlock(&gpu->lock);
    free(work);
    return outcome;
}
