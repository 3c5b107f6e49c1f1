/* tercet run for a kernel or a shader: its options, its launch and its report. */
#include "cli/run_gpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/display.h"
#include "debugger/targets/launch.h"
#include "decode/basics.h"
#include "verify/support.h"

enum {
    KERNELS = 1 << GPU_COMPUTE,
    PIXELS = 1 << GPU_PIXEL,
    VERTICES = 1 << GPU_VERTEX,
    SHADERS = PIXELS | VERTICES,
    ALL = KERNELS | SHADERS,
};

/* Where each option applies. */
static const uint8_t scopes[OPTION_END] = {
    [OPTION_ENGINE] = ALL,
    [OPTION_CPU] = ALL,
    [OPTION_TRACE] = ALL,
    [OPTION_STATS] = ALL,
    [OPTION_CHECK] = ALL,
    [OPTION_LIMIT] = ALL,
    [OPTION_KERNEL] = ALL,
    [OPTION_GLOBAL] = ALL,
    [OPTION_LOCAL] = KERNELS,
    [OPTION_OFFSET] = KERNELS,
    [OPTION_ARG] = KERNELS,
    [OPTION_BUILD] = KERNELS,
    [OPTION_SCREENSHOT] = KERNELS | PIXELS,
    [OPTION_DISPLAY] = KERNELS | PIXELS,
    [OPTION_SIZE] = KERNELS,
    [OPTION_INPUT] = SHADERS,
    [OPTION_CONSTANT] = SHADERS,
    [OPTION_TEXTURE] = SHADERS,
    [OPTION_TARGET] = PIXELS,
};

static const struct {
    const char *name;
    GpuWork *(*plan)(GpuRun *run);
    void (*finish)(const GpuRun *run);
    Picture (*picture)(const GpuRun *run, uint64_t items);
} stages[] = {
    [GPU_COMPUTE] = {"kernel", plan_kernel, finish_kernel, picture_of_kernel},
    [GPU_PIXEL] = {"pixel shader", plan_pixel_shader, finish_pixel_shader, picture_of_pixel_shader},
    [GPU_VERTEX] = {"vertex shader", plan_vertex_shader, finish_vertex_shader, NULL},
    [GPU_GEOMETRY] = {"geometry shader", NULL, NULL, NULL},
};

void *gpu_keep(GpuRun *run, const void *allocation)
{
    return *APPEND(run->kept, run->kept_count) = (void *)allocation;
}

const char *gpu_option(const GpuRun *run, int id)
{
    for (size_t i = run->option_count; i--;)
        if (run->options[i].id == id)
            return run->options[i].value ? run->options[i].value : "";
    return NULL;
}

bool gpu_wants_picture(const GpuRun *run)
{
    return gpu_option(run, OPTION_SCREENSHOT) || gpu_option(run, OPTION_DISPLAY);
}

unsigned gpu_option_sizes(const GpuRun *run, int id, uint32_t least, uint32_t *sizes, unsigned most)
{
    const char *text = gpu_option(run, id);
    char *copy = text ? run_allocated(strdup(text)) : NULL;
    unsigned count = 0;

    for (char *rest = copy; rest; count++) {
        if (count == most)
            run_fail("%s takes at most %u number%s here, not '%s'", run_option_name(id), most, plural(most), text);
        sizes[count] = run_parse_number(run_option_name(id), strsep(&rest, ","), least, UINT32_MAX);
    }
    free(copy);
    return count;
}

static void check_options(const GpuRun *run)
{
    GpuStage stage = run->function->stage;

    if (!stages[stage].plan)
        run_fail("%s: '%s' is a %s, which Tercet does not run", run->path, run->function->name, stages[stage].name);
    for (size_t i = 0; i < run->option_count; i++)
        if (!(scopes[run->options[i].id] >> stage & 1))
            run_fail("%s does not apply to '%s', which is a %s", run_option_name(run->options[i].id),
                     run->function->name, stages[stage].name);
}

static void trace(void *context, const char *text)
{
    const GpuRun *run = context;
    Line line;

    line.length = 0;
    line_add(&line, "%s", text);
    run_trace_write(&line, run->trace_file);
}

static void begin(GpuRun *run)
{
    const char *path = gpu_option(run, OPTION_TRACE);

    run->trace_file = run_trace_open(path && *path ? path : NULL);
    run->started = host_nanoseconds();
}

static double percentage(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

static void print_stats(const GpuRun *run, const GpuCounts *counts)
{
    unsigned width = run->object->chip->generation == R600_GEN_CAYMAN ? R600_SLOT_T : R600_SLOTS;

    fprintf(stderr, "tercet: %" PRIu64 " instructions in %.3f s\n", counts->instructions,
            host_seconds_since(run->started));
    fprintf(stderr, "  launched: %" PRIu64 " work-groups, %" PRIu64 " wavefronts\n", counts->work_groups,
            counts->wavefronts);
    fprintf(stderr, "  ALU groups: %" PRIu64 "\n", counts->groups);
    fprintf(stderr, "  slot occupancy: %.1f%%, %.2f of %u slots a group\n",
            percentage(counts->slots, counts->groups * width), percentage(counts->slots, counts->groups) / 100, width);
    fprintf(stderr, "  divergence: %.1f%% of lanes switched off\n", percentage(counts->idle_lanes, counts->lanes));
}

static GpuWork *plan(GpuRun *run, const ProcessOptions *common)
{
    gpu_find_function(run);
    check_options(run);
    if (gpu_option(run, OPTION_SCREENSHOT))
        run_check_output(gpu_option(run, OPTION_SCREENSHOT));
    run->watch = (GpuWatch){.limit = common->limit,
                            .counts = gpu_option(run, OPTION_STATS),
                            .trace = gpu_option(run, OPTION_TRACE) ? trace : NULL,
                            .finding = gpu_option(run, OPTION_CHECK) || common->on_finding ? cli_notify : NULL,
                            .context = run};
    run->gpu = run_allocated(gpu_create(run->chip, common->engine));
    run->program = run_allocated(gpu_load(run->gpu, run->object, run->function));

    GpuWork *work = stages[run->function->stage].plan(run);
    if (!work)
        run_fail("%s", run->report.message);
    if (gpu_option(run, OPTION_DISPLAY))
        display_open(run->function->name, false);
    return work;
}

static void show(void *context)
{
    const GpuRun *run = context;
    Picture picture =
        stages[run->function->stage].picture(run, run->target ? launch_target_items_done(run->target) : UINT64_MAX);

    display_show(&picture);
    free(picture.bytes);
}

static void finish(void *context)
{
    const GpuRun *run = context;

    if (gpu_option(run, OPTION_SCREENSHOT)) {
        Picture picture = stages[run->function->stage].picture(run, UINT64_MAX);

        picture_save(&picture, gpu_option(run, OPTION_SCREENSHOT));
        free(picture.bytes);
    }
    stages[run->function->stage].finish(run);
    run_flush_output();
}

int run_gpu(const char *path, const RunOption *options, size_t option_count, const ProcessOptions *common)
{
    GpuRun run = {.path = path, .options = options, .option_count = option_count};
    GpuWork *work = plan(&run, common);

    cli_survive_size_limit();
    begin(&run);

    GpuOutcome outcome = gpu_run(work);
    if (run.watch.counts && outcome != GPU_IMPOSSIBLE)
        print_stats(&run, &run.report.counts);
    if (outcome != GPU_DONE)
        run_fail("%s", run.report.message);
    finish(&run);
    if (gpu_option(&run, OPTION_DISPLAY)) {
        show(&run);
        display_wait_until_closed();
    }
    return 0;
}

static void discard(void *context)
{
    GpuRun *run = context;

    if (run->function->stage == GPU_VERTEX)
        free_vertex_outputs(run);
    while (run->kept_count)
        free(run->kept[--run->kept_count]);
    free(run->kept);
    free(run->plan);
    gpu_object_free(run->object);
    free(run);
}

Target *run_gpu_target(const char *path, const RunOption *options, size_t option_count, const ProcessOptions *common,
                       RunLabeller *label, void *context)
{
    GpuRun *run = run_allocated(malloc(sizeof *run));

    *run = (GpuRun){.path = path, .options = options, .option_count = option_count};

    Target *target = run->target = run_allocated(launch_target_create(plan(run, common), finish, discard, run));
    if (gpu_option(run, OPTION_DISPLAY)) {
        target->show = show;
        target->viewer = run;
    }
    label(context, run->function->name, launch_target_entry(target), run->function->size);
    if (run->function->stage == GPU_COMPUTE)
        label_buffers(run, label, context);
    return target;
}
