/* Kernels, as LLVM expects to have them launched. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/r600/helpers.h"
#include "system/gpu/work.h"

/* Constant buffer 0 has the grid, the arguments, and then the dimensions and offsets. */
enum { GRID_SIZE = 36, IMPLICIT_SIZE = 16 };
_Static_assert(GRID_SIZE + GPU_MAX_PARAMETER_SIZE + IMPLICIT_SIZE <= R600_ARGUMENTS_SIZE, "a unit holds them all");
enum { FEWEST_CHUNKS = 128, LARGEST_CHUNK = 1 << 16 /* work-items */, MOST_BUFFERS = GPU_MAX_PARAMETER_SIZE / 4 };

typedef struct {
    GpuWork work;
    const GpuLaunch *launch;
    uint32_t groups[3];
    uint64_t group_count, chunk_groups;
    GpuLayout layout;
    size_t constants_size;
    uint8_t constants[R600_ARGUMENTS_SIZE];
    R600Range globals[MOST_BUFFERS], padded_globals[MOST_BUFFERS];
    R600Device padded;
} Kernel;

static void prepare(Worker *worker)
{
    const Kernel *kernel = (const Kernel *)worker->work;
    const GpuProgram *program = kernel->work.program;

    worker->unit->lds_size = (uint32_t)kernel->layout.lds;
    r600_prepare(worker->unit, program->code.address, kernel->groups, kernel->launch->local, program->has_barriers);
    if (program->plan)
        r600_adopt(worker->unit, program->plan, kernel->constants);
}

/* A chunk is one batch. */
static bool start_batch(Worker *worker)
{
    const Kernel *kernel = (const Kernel *)worker->work;
    uint64_t first = worker->chunk * kernel->chunk_groups;

    if (worker->batch == 0)
        r600_start(worker->unit, first, MIN(first + kernel->chunk_groups, kernel->group_count));
    return worker->batch == 0;
}

static void print_ids(FILE *out, const char *name, const uint32_t ids[3], unsigned dimensions)
{
    fprintf(out,
            dimensions == 1   ? "%s %u"
            : dimensions == 2 ? "%s (%u, %u)"
                              : "%s (%u, %u, %u)",
            name, ids[0], ids[1], ids[2]);
}

static void identify(const Worker *worker, const R600Wavefront *wavefront, unsigned lane, uint32_t id[3])
{
    const GpuLaunch *launch = ((const Kernel *)worker->work)->launch;
    const R600Dispatch *dispatch = &worker->unit->dispatch;
    uint64_t item = (uint64_t)(wavefront->first_item + lane) % R600_GROUP_SIZE;

    for (int c = 0; c < 3; c++)
        id[c] = launch->offset[c] + dispatch->group_id[c] * launch->local[c] + dispatch->local_id[c][item];
}

static void name_item(const Worker *worker, unsigned lane, FILE *out)
{
    unsigned dimensions = ((const Kernel *)worker->work)->launch->dimensions;
    uint32_t id[3];

    identify(worker, r600_wavefront(worker->unit), lane, id);
    print_ids(out, "work-item", id, dimensions);
    print_ids(out, " in group", worker->unit->dispatch.group_id, dimensions);
}

/* Relates a bad address to the nearest buffer. */
static void explain(const Worker *worker, FILE *out)
{
    const GpuLaunch *launch = ((const Kernel *)worker->work)->launch;
    const Trap *trap = &worker->unit->cpu.trap;
    int64_t address = (R600Fault){trap->value}.address, least = INT32_MAX;
    const GpuArgument *nearest = NULL;

    for (const GpuArgument *a = launch->arguments; a < launch->arguments + launch->argument_count; a++) {
        int64_t offset = address - a->buffer.address, distance = offset < 0 ? -offset : offset - a->buffer.size;

        if (trap->kind == R600_TRAP_GLOBAL && a->kind == GPU_BUFFER && a->buffer.bytes && distance < least) {
            least = distance;
            nearest = a;
        }
    }
    if (nearest)
        fprintf(out, " (offset %" PRId64 " from argument %td, which has %u bytes)", address - nearest->buffer.address,
                nearest - launch->arguments, nearest->buffer.size);
}

static uint64_t aligned(uint64_t offset, uint64_t alignment)
{
    return roundup(offset, MAX(alignment, 1));
}

static uint32_t parameter_size(const GpuArgument *argument)
{
    return argument->kind == GPU_VALUE ? argument->size : sizeof(uint32_t);
}

/* Alignment counts from the first argument. */
void gpu_add_argument(GpuLayout *layout, const GpuArgument *argument)
{
    uint32_t alignment = argument->kind == GPU_VALUE ? argument->alignment : sizeof(uint32_t);

    layout->parameters = aligned(layout->parameters, alignment) + parameter_size(argument);
    if (argument->kind == GPU_LOCAL)
        layout->lds = aligned(layout->lds, MAX(argument->alignment, sizeof(uint32_t))) + argument->size;
}

/* Fails if they are too large. */
static bool place_arguments(Kernel *kernel)
{
    const GpuLaunch *launch = kernel->launch;
    GpuLayout *layout = &kernel->layout;

    for (const GpuArgument *a = launch->arguments; a < launch->arguments + launch->argument_count; a++) {
        uint32_t word = a->buffer.address, size = parameter_size(a);

        gpu_add_argument(layout, a);
        if (layout->parameters > GPU_MAX_PARAMETER_SIZE)
            return false;
        if (a->kind == GPU_LOCAL) {
            word = (uint32_t)(layout->lds - a->size);
        } else if (a->kind == GPU_BUFFER && a->buffer.bytes) {
            size_t i = kernel->work.device.global_count++;

            kernel->globals[i] = kernel->padded_globals[i] = (R600Range){word, a->buffer.size, a->buffer.bytes};
            kernel->padded_globals[i].size += a->buffer.slack;
        }
        memcpy(kernel->constants + GRID_SIZE + layout->parameters - size, a->kind == GPU_VALUE ? a->value : &word,
               size);
    }

    uint32_t implicit[] = {launch->dimensions, launch->offset[0], launch->offset[1], launch->offset[2]};
    kernel->constants_size = GRID_SIZE + aligned(layout->parameters, sizeof *implicit) + sizeof implicit;
    memcpy(kernel->constants + kernel->constants_size - sizeof implicit, implicit, sizeof implicit);
    memcpy(kernel->constants, kernel->groups, sizeof kernel->groups);
    memcpy(kernel->constants + sizeof kernel->groups, launch->global, sizeof launch->global);
    memcpy(kernel->constants + 2 * sizeof kernel->groups, launch->local, sizeof launch->local);
    return true;
}

static GpuWork *lay_out(Kernel *kernel)
{
    const GpuLaunch *launch = kernel->launch;
    GpuWork *work = &kernel->work;
    const R600Chip *chip = work->program->gpu->chip;
    unsigned __int128 items = 1, group_size = 1;

    if (work->program->function->stage != GPU_COMPUTE || chip->generation < R600_GEN_EVERGREEN)
        return work_refuse(work, "it is not a kernel, or %s runs only shaders", chip->name);
    for (int c = 0; c < 3; c++) {
        if (!launch->global[c] || !launch->local[c] || launch->global[c] % launch->local[c])
            return work_refuse(work, "the global size %u is not a whole number of groups of %u", launch->global[c],
                               launch->local[c]);
        kernel->groups[c] = launch->global[c] / launch->local[c];
        items *= launch->global[c];
        group_size *= launch->local[c];
    }
    if (group_size > GPU_MAX_GROUP_SIZE)
        return work_refuse(work, "a work-group has at most %d work-items, not %u by %u by %u", GPU_MAX_GROUP_SIZE,
                           launch->local[0], launch->local[1], launch->local[2]);
    if (items > GPU_MAX_ITEMS)
        return work_refuse(work, "a launch has at most 2^40 work-items");
    if (!place_arguments(kernel))
        return work_refuse(work, "the arguments take more than %d bytes", GPU_MAX_PARAMETER_SIZE);
    if (kernel->layout.lds > chip->lds_size)
        return work_refuse(work, "it needs %" PRIu64 " bytes of local memory, and %s has %u", kernel->layout.lds,
                           chip->name, chip->lds_size);
    work->items = (uint64_t)items;
    work->planning =
        launch->local[0] % SLICE_LANES == 0 || launch->local[0] == group_size ? GPU_REGULAR_IDS : GPU_ANY_IDS;
    kernel->group_count = (uint64_t)(items / group_size);
    kernel->chunk_groups = MIN(howmany(kernel->group_count, FEWEST_CHUNKS), LARGEST_CHUNK / (uint64_t)group_size);
    work->chunks = howmany(kernel->group_count, kernel->chunk_groups);
    work->report->counts.work_groups = kernel->group_count;
    work->report->counts.wavefronts = kernel->group_count * howmany((uint64_t)group_size, chip->wavefront_size);
    return work;
}

GpuWork *gpu_kernel_work(GpuProgram *program, const GpuLaunch *launch, GpuReport *report)
{
    Kernel *kernel = work_create(sizeof *kernel, program, &launch->watch, report);

    if (!kernel)
        return NULL;
    kernel->launch = launch;
    kernel->layout.lds = program->function->lds_size;

    GpuWork *work = lay_out(kernel);
    if (!work)
        return NULL;
    work->prepare = prepare;
    work->start_batch = start_batch;
    work->identify = identify;
    work->name_item = name_item;
    work->explain = explain;
    work->constants[0] = (R600Range){0, (uint32_t)kernel->constants_size, kernel->constants};
    work->device.globals = kernel->globals;
    work->device.buffers[R600_BUFFER_TEXT] =
        (R600Buffer){{0, (uint32_t)program->object->text_size, program->object->text}, 1};
    work->device.buffers[R600_BUFFER_ARGUMENTS] = (R600Buffer){work->constants[0], 1};
    kernel->padded = work->device;
    kernel->padded.globals = kernel->padded_globals;
    work->padded = launch->allows_overruns ? &kernel->padded : NULL;
    return work;
}
