/* Command queues, which run in order, and the commands that only wait. */
#include <utlist.h>

#include "system/opencl/driver.h"

static void destroy_queue(void *object)
{
    cl_command_queue queue = object;

    DL_DELETE(queue->handle.context->queues, queue);
}

const HandleKind queue_kind = {CL_INVALID_COMMAND_QUEUE, destroy_queue};

static cl_int check_properties(cl_command_queue_properties properties)
{
    if (properties & ~(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE))
        return CL_INVALID_VALUE;
    return properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE ? CL_INVALID_QUEUE_PROPERTIES : CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int *errcode_ret)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);

    cl_int error = device == &the_device ? check_properties(properties) : CL_INVALID_DEVICE;

    if (error)
        return refuse(error, errcode_ret);

    cl_command_queue queue = handle_create(&queue_kind, sizeof *queue, context);

    if (queue) {
        queue->properties = properties;
        DL_APPEND(context->queues, queue);
    }
    return deliver(queue, errcode_ret);
}

/* It is from OpenCL 2.0, but today's headers steer every program to it. */
cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties *properties, cl_int *errcode_ret)
{
    bool has_any = properties && properties[0];

    if (has_any && (properties[0] != CL_QUEUE_PROPERTIES || properties[2]))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    return clCreateCommandQueue(context, device, has_any ? properties[1] : 0, errcode_ret);
}

cl_int clRetainCommandQueue(cl_command_queue command_queue)
{
    return handle_retain(command_queue, &queue_kind);
}

cl_int clReleaseCommandQueue(cl_command_queue command_queue)
{
    return handle_release(command_queue, &queue_kind);
}

cl_int clGetCommandQueueInfo(cl_command_queue command_queue, cl_command_queue_info param_name, size_t param_value_size,
                             void *param_value, size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(command_queue, &queue_kind))
        return CL_INVALID_COMMAND_QUEUE;

    const Fact facts[] = {
        VALUE(CL_QUEUE_CONTEXT, cl_context, command_queue->handle.context),
        VALUE(CL_QUEUE_DEVICE, cl_device_id, &the_device),
        VALUE(CL_QUEUE_REFERENCE_COUNT, cl_uint, command_queue->handle.references),
        VALUE(CL_QUEUE_PROPERTIES, cl_command_queue_properties, command_queue->properties),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int queue_check(const Request *request)
{
    if (!handle_is(request->queue, &queue_kind))
        return CL_INVALID_COMMAND_QUEUE;
    if (!request->wait_count != !request->waits)
        return CL_INVALID_EVENT_WAIT_LIST;
    for (cl_uint i = 0; i < request->wait_count; i++) {
        if (!handle_is(request->waits[i], &event_kind))
            return CL_INVALID_EVENT_WAIT_LIST;
        if (request->waits[i]->handle.context != request->queue->handle.context)
            return CL_INVALID_CONTEXT;
    }
    return CL_SUCCESS;
}

/* CL_COMPLETE if all that a command waits for is complete; otherwise an error, or a status above it. */
static cl_int status_of_waits(cl_event command)
{
    cl_int status = CL_COMPLETE;

    for (size_t i = 0; i < command->wait_count; i++) {
        cl_event event = command->held[i];

        if (event->status < 0)
            return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        if (event->status != CL_COMPLETE)
            status = event->status;
    }
    return status;
}

static cl_event find_ready(cl_context context)
{
    for (cl_command_queue queue = context->queues; queue; queue = queue->next)
        if (queue->commands && queue->commands->status == CL_SUBMITTED && status_of_waits(queue->commands) <= 0)
            return queue->commands;
    return NULL;
}

static void run_command(cl_event command)
{
    cl_int status = status_of_waits(command);

    if (status == CL_COMPLETE)
        event_set_status(command, CL_RUNNING);
    if (status == CL_COMPLETE && command->work.run) {
        driver_unlock();
        status = command->work.run(command->work.data);
        driver_lock();
        if (status && command->is_unseen)
            command->queue->unseen_error = status;
    }
    DL_DELETE(command->queue->commands, command);
    event_set_status(command, status);
    for (size_t i = 0; i < command->wait_count + command->work.object_count; i++)
        handle_drop(command->held[i]);
    free(command->held);
    free(command->work.data);
    handle_drop(command);
}

void queue_advance(cl_context context)
{
    handle_hold(context);
    for (cl_event command; (command = find_ready(context));) {
        run_command(command);
        driver_make_callbacks();
    }
    handle_drop(context);
}

static cl_event add_command(const Request *request, Work work)
{
    size_t count = request->wait_count + work.object_count;
    void **held = work.run && !work.data ? NULL : calloc(count + 1, sizeof *held);
    cl_event command = held ? event_create(request->queue->handle.context, request->queue, request->type) : NULL;

    if (!command) {
        free(held);
        free(work.data);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        held[i] = i < request->wait_count ? request->waits[i] : work.objects[i - request->wait_count];
        handle_hold(held[i]);
    }
    command->work = work;
    command->held = held;
    command->wait_count = request->wait_count;
    command->is_unseen = !request->event;
    handle_hold(command);
    DL_APPEND(request->queue->commands, command);
    return command;
}

cl_int queue_submit(const Request *request, Work work)
{
    cl_event command = add_command(request, work);

    if (!command)
        return CL_OUT_OF_HOST_MEMORY;
    queue_advance(command->handle.context);

    cl_int error = request->blocks ? event_await(command) : CL_SUCCESS;

    if (request->event && !error)
        *request->event = command;
    else
        handle_abandon(command);
    return error;
}

cl_int clFlush(cl_command_queue command_queue)
{
    LOCKED;

    return queue_check(&(Request){.queue = command_queue});
}

cl_int clFinish(cl_command_queue command_queue)
{
    LOCKED;

    if (!handle_is(command_queue, &queue_kind))
        return CL_INVALID_COMMAND_QUEUE;
    handle_hold(command_queue);
    if (command_queue->commands)
        event_await(command_queue->commands->prev);

    cl_int error = command_queue->unseen_error;

    command_queue->unseen_error = CL_SUCCESS;
    handle_drop(command_queue);
    return error;
}

static cl_int submit_wait(Request request)
{
    LOCKED;
    cl_int error = queue_check(&request);

    return error ? error : queue_submit(&request, (Work){0});
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    return submit_wait(REQUEST(CL_COMMAND_MARKER, CL_FALSE));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    return submit_wait(REQUEST(CL_COMMAND_BARRIER, CL_FALSE));
}

cl_int clEnqueueMarker(cl_command_queue command_queue, cl_event *event)
{
    return event ? clEnqueueMarkerWithWaitList(command_queue, 0, NULL, event) : CL_INVALID_VALUE;
}

cl_int clEnqueueBarrier(cl_command_queue command_queue)
{
    return clEnqueueBarrierWithWaitList(command_queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue command_queue, cl_uint num_events, const cl_event *event_list)
{
    if (!num_events || !event_list)
        return CL_INVALID_VALUE;

    cl_int error = clEnqueueBarrierWithWaitList(command_queue, num_events, event_list, NULL);

    return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
