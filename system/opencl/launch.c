/* The commands that run kernels. */
#include <stdio.h>

#include "system/gpu/choose.h"
#include "system/gpu/plausible.h"
#include "system/opencl/driver.h"

/* The arguments are those of the moment when it was enqueued. Their values follow them. */
typedef struct {
    cl_kernel kernel;
    GpuLaunch launch;
    GpuArgument arguments[];
} Launch;

/* The chip is busy meanwhile, so the context's callback, which may want it, does not hear of these. */
static void print_finding(void *context, const char *line)
{
    (void)context;
    fprintf(stderr, "tercet: %s\n", line);
}

static cl_int run_launch(void *data)
{
    const Launch *launch = data;
    GpuReport report;
    GpuOutcome outcome = gpu_launch(launch->kernel->code, &launch->launch, &report);

    if (outcome == GPU_DONE)
        return CL_COMPLETE;
    fprintf(stderr, "tercet: %s\n", report.message);
    context_notify(launch->kernel->handle.context, report.message);
    return outcome == GPU_OVERRUN ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}

static cl_int set_range(GpuLaunch *launch, const size_t *offset, const size_t *global)
{
    if (launch->dimensions < 1 || launch->dimensions > 3)
        return CL_INVALID_WORK_DIMENSION;
    for (unsigned i = 0; i < launch->dimensions; i++) {
        if (!global || !global[i] || global[i] > UINT32_MAX)
            return CL_INVALID_GLOBAL_WORK_SIZE;
        if (offset && offset[i] > UINT32_MAX - global[i])
            return CL_INVALID_GLOBAL_OFFSET;
        launch->global[i] = global[i];
        launch->offset[i] = offset ? offset[i] : 0;
    }
    return CL_SUCCESS;
}

static cl_int set_groups(GpuLaunch *launch, const size_t *local, const uint32_t required[3])
{
    if (!local) {
        gpu_choose_group_size(the_device.chip, launch->global, launch->local);
        return required[0] ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
    }
    for (unsigned i = 0; i < launch->dimensions; i++) {
        if (local[i] > GPU_MAX_GROUP_SIZE)
            return CL_INVALID_WORK_ITEM_SIZE;
        if (!local[i] || launch->global[i] % local[i])
            return CL_INVALID_WORK_GROUP_SIZE;
        launch->local[i] = local[i];
    }
    if (launch->local[0] * launch->local[1] * launch->local[2] > GPU_MAX_GROUP_SIZE ||
        (required[0] && memcmp(launch->local, required, sizeof launch->local) != 0))
        return CL_INVALID_WORK_GROUP_SIZE;
    return CL_SUCCESS;
}

static cl_int check_arguments(cl_kernel kernel)
{
    GpuLayout layout = kernel_layout(kernel);

    for (cl_uint i = 0; i < kernel->argument_count; i++)
        if (!kernel->arguments[i].is_set || !kernel_can_use(kernel, kernel->arguments[i].buffer))
            return CL_INVALID_KERNEL_ARGS;
    if (layout.parameters > GPU_MAX_PARAMETER_SIZE || layout.lds > the_device.chip->lds_size)
        return CL_OUT_OF_RESOURCES;
    return CL_SUCCESS;
}

static cl_int submit(const Request *request, cl_kernel kernel, const GpuLaunch *shape)
{
    size_t count = kernel->argument_count;
    Launch *launch = malloc(sizeof *launch + count * sizeof *launch->arguments + GPU_MAX_PARAMETER_SIZE);
    void *objects[count + 1];
    char error[GPU_ERROR_SIZE];

    if (!launch)
        return CL_OUT_OF_HOST_MEMORY;

    uint8_t *values = (uint8_t *)&launch->arguments[count];

    *launch = (Launch){kernel, *shape};
    launch->launch.arguments = launch->arguments;
    launch->launch.argument_count = count;
    for (size_t i = 0; i < count; i++) {
        GpuArgument argument = kernel->arguments[i].argument;
        cl_mem buffer = kernel->arguments[i].buffer;

        if (buffer)
            argument.buffer = buffer->memory;
        if (argument.value) {
            argument.value = memcpy(values, argument.value, argument.size);
            values += argument.size;
        }
        launch->arguments[i] = argument;
        objects[i] = buffer;
    }
    objects[count] = kernel;
    if (!kernel->function->signature &&
        !gpu_arguments_are_plausible(kernel->program->object, kernel->function, &launch->launch, error)) {
        fprintf(stderr, "tercet: %s\n", error);
        free(launch);
        return CL_INVALID_KERNEL_ARGS;
    }
    return queue_submit(request, (Work){run_launch, launch, objects, count + 1});
}

static cl_int enqueue(Request request, cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
                      const size_t *local)
{
    LOCKED;
    GpuLaunch shape = {dimensions, .global = {1, 1, 1}, .local = {1, 1, 1},
                       .watch = {the_device.limit, .finding = the_device.checks ? print_finding : NULL},
                       .allows_overruns = true};
    cl_int error = queue_check(&request);

    if (error)
        return error;
    if (!handle_is(kernel, &kernel_kind))
        return CL_INVALID_KERNEL;
    if (kernel->handle.context != request.queue->handle.context)
        return CL_INVALID_CONTEXT;
    if ((error = set_range(&shape, offset, global)) ||
        (error = set_groups(&shape, local, kernel_required_size(kernel))) || (error = check_arguments(kernel)))
        return error;
    return submit(&request, kernel, &shape);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    return enqueue(REQUEST(CL_COMMAND_NDRANGE_KERNEL, CL_FALSE), kernel, work_dim, global_work_offset, global_work_size,
                   local_work_size);
}

cl_int clEnqueueTask(cl_command_queue command_queue, cl_kernel kernel, cl_uint num_events_in_wait_list,
                     const cl_event *event_wait_list, cl_event *event)
{
    const size_t one = 1;

    return enqueue(REQUEST(CL_COMMAND_TASK, CL_FALSE), kernel, 1, NULL, &one, &one);
}
