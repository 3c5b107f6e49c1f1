/* A kernel's launch, from the options to its outputs. */
#include <stdlib.h>
#include <string.h>

#include "cli/run_gpu.h"
#include "decode/basics.h"
#include "system/gpu/choose.h"
#include "system/gpu/plausible.h"

typedef struct {
    const RunArgument *argument; /* NULL without --screenshot and --display */
    uint32_t size[2];
    unsigned channels;
} Screenshot;

typedef struct {
    GpuLaunch launch;
    Screenshot shot;
    RunArgument *given;
    GpuArgument arguments[];
} Plan;

static void read_range(const GpuRun *run, GpuLaunch *launch)
{
    const GpuSignature *signature = run->function->signature;
    const uint32_t *required = signature && signature->required_size[0] ? signature->required_size : NULL;

    launch->dimensions = gpu_option_sizes(run, OPTION_GLOBAL, 1, launch->global, 3);
    if (!launch->dimensions)
        run_fail("a kernel needs --global X[,Y,Z], the number of its work-items");
    gpu_option_sizes(run, OPTION_OFFSET, 0, launch->offset, launch->dimensions);
    for (int i = 0; i < 3; i++)
        if (launch->offset[i] > UINT32_MAX - launch->global[i])
            run_fail("--offset and --global together pass the largest id, %u", UINT32_MAX - 1);
    if (gpu_option_sizes(run, OPTION_LOCAL, 1, launch->local, 3)) {
        if (required && memcmp(required, launch->local, sizeof launch->local) != 0)
            run_fail("'%s' requires --local %u,%u,%u", run->function->name, required[0], required[1], required[2]);
    } else if (required) {
        memcpy(launch->local, required, sizeof launch->local);
    } else {
        gpu_choose_group_size(run->chip, launch->global, launch->local);
    }
}

static void check_count(const GpuSignature *signature, size_t count)
{
    Line list = {.length = 0};

    if (!signature || signature->parameter_count == count)
        return;
    for (size_t i = 0; i < signature->parameter_count; i++)
        line_add(&list, "%s%s %s", i ? ", " : "", signature->parameters[i].type, signature->parameters[i].name);
    run_fail("%s(%.*s) takes %zu argument%s, and --arg gives %zu", signature->name, (int)list.length, list.text,
             signature->parameter_count, plural(signature->parameter_count), count);
}

static size_t read_arguments(const GpuRun *run, RunArgument *arguments)
{
    const GpuSignature *signature = run->function->signature;
    size_t count = 0;

    for (size_t i = 0; i < run->option_count; i++)
        count += run->options[i].id == OPTION_ARG;
    check_count(signature, count);
    for (size_t i = 0, j = 0; j < count; i++) {
        if (run->options[i].id != OPTION_ARG)
            continue;
        arguments[j] = gpu_read_argument(run->gpu, run->options[i].value, signature ? &signature->parameters[j] : NULL);
        j++;
    }
    return count;
}

static Screenshot plan_screenshot(const GpuRun *run, const GpuLaunch *launch, const RunArgument *arguments)
{
    Screenshot shot = {.size = {launch->global[0], launch->global[1]}};
    const char *option = gpu_option(run, OPTION_SCREENSHOT) ? "--screenshot" : "--display";
    unsigned sizes = gpu_option_sizes(run, OPTION_SIZE, 1, shot.size, 2);

    if (sizes && (sizes != 2 || !gpu_wants_picture(run)))
        run_fail("--size takes WIDTH,HEIGHT, and goes with --screenshot or --display");
    if (!gpu_wants_picture(run))
        return shot;
    for (size_t i = launch->argument_count; i--;)
        if (arguments[i].is_output)
            shot.argument = &arguments[i];
    if (!shot.argument)
        run_fail("%s needs an out: buffer", option);

    uint64_t values = shot.argument->argument.buffer.size / (shot.argument->lane.bits / 8);
    uint64_t pixels = (uint64_t)shot.size[0] * shot.size[1];

    shot.channels = values / pixels;
    if (values % pixels || shot.channels == 2 || shot.channels > 4)
        run_fail("%s: the first out: buffer has %u values, which is not 1, 3 or 4 for each of %u by %u "
                 "pixels; see --size",
                 option, (unsigned)values, shot.size[0], shot.size[1]);
    return shot;
}

static Line name_of(const GpuRun *run, size_t index)
{
    Line name = {.length = 0};

    if (run->function->signature)
        line_add(&name, "%s", run->function->signature->parameters[index].name);
    else
        line_add(&name, "arg%zu", index);
    return name;
}

static void give_output(const GpuRun *run, const RunArgument *output, size_t index, bool is_pictured)
{
    const GpuBuffer *buffer = &output->argument.buffer;
    Line name = name_of(run, index);

    if (output->destination)
        gpu_write_buffer(output->destination, &output->lane, buffer->bytes, buffer->size);
    if (output->destination || is_pictured)
        return;
    printf("%.*s:", (int)name.length, name.text);
    gpu_print_values(&output->lane, buffer->bytes, buffer->size);
}

GpuWork *plan_kernel(GpuRun *run)
{
    Plan *plan = run->plan = run_allocated(malloc(sizeof *plan + run->option_count * sizeof *plan->arguments));
    GpuLaunch *launch = &plan->launch;

    *launch = (GpuLaunch){.global = {1, 1, 1}, .local = {1, 1, 1}, .arguments = plan->arguments, .watch = run->watch};
    plan->given = gpu_keep(run, run_allocated(calloc(run->option_count + 1, sizeof *plan->given)));
    read_range(run, launch);
    launch->argument_count = read_arguments(run, plan->given);
    for (size_t i = 0; i < launch->argument_count; i++) {
        plan->arguments[i] = plan->given[i].argument;
        gpu_keep(run, plan->arguments[i].value);
        gpu_keep(run, plan->given[i].destination);
    }
    if (!run->function->signature &&
        !gpu_arguments_are_plausible(run->object, run->function, launch, run->report.message))
        return NULL;
    plan->shot = plan_screenshot(run, launch, plan->given);
    return gpu_kernel_work(run->program, launch, &run->report);
}

void finish_kernel(const GpuRun *run)
{
    const Plan *plan = run->plan;

    for (size_t i = 0; i < plan->launch.argument_count; i++)
        if (plan->given[i].is_output)
            give_output(run, &plan->given[i], i, &plan->given[i] == plan->shot.argument);
}

Picture picture_of_kernel(const GpuRun *run, uint64_t items)
{
    const Screenshot *shot = &((const Plan *)run->plan)->shot;

    (void)items;
    return gpu_picture(shot->size[0], shot->size[1], shot->channels, &shot->argument->lane,
                       shot->argument->argument.buffer.bytes);
}

void label_buffers(const GpuRun *run, RunLabeller *label, void *context)
{
    const Plan *plan = run->plan;

    for (size_t i = 0; i < plan->launch.argument_count; i++) {
        const GpuArgument *argument = &plan->arguments[i];
        Line name = name_of(run, i);

        if (argument->kind == GPU_BUFFER && argument->buffer.bytes)
            label(context, strndupa(name.text, name.length), argument->buffer.address, argument->buffer.size);
    }
}
