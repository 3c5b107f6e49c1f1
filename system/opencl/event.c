/* Events, the host's own among them. */
#include <time.h>
#include <utlist.h>

#include "machine/clock.h"
#include "system/opencl/driver.h"

typedef void CL_CALLBACK EventNotify(cl_event event, cl_int status, void *user_data);

static void destroy_event(void *object)
{
    cl_event event = object;
    Callback *callback, *next;

    DL_FOREACH_SAFE (event->callbacks, callback, next)
        free(callback);
    handle_drop(event->queue);
}

const HandleKind event_kind = {CL_INVALID_EVENT, destroy_event};

cl_event event_create(cl_context context, cl_command_queue queue, cl_command_type type)
{
    cl_event event = handle_create(&event_kind, sizeof *event, context);

    if (!event)
        return NULL;
    event->queue = queue;
    event->type = type;
    handle_hold(queue);
    event_set_status(event, CL_QUEUED);
    event_set_status(event, CL_SUBMITTED);
    return event;
}

static void defer_callbacks(cl_event event)
{
    Callback *callback, *next;

    DL_FOREACH_SAFE (event->callbacks, callback, next) {
        if (event->status > callback->status)
            continue;
        DL_DELETE(event->callbacks, callback);
        if (event->status < 0)
            callback->status = event->status;
        handle_hold(event);
        driver_defer(callback);
    }
}

void event_set_status(cl_event event, cl_int status)
{
    event->times[status < 0 ? CL_COMPLETE : status] = host_nanoseconds();
    event->status = status;
    defer_callbacks(event);
    if (status <= CL_COMPLETE)
        driver_wake();
}

cl_int event_await(cl_event event)
{
    handle_hold(event);
    queue_advance(event->handle.context); /* In a callback, this thread may have left commands ready. */
    while (event->status > CL_COMPLETE)
        driver_sleep();

    cl_int status = event->status;

    handle_drop(event);
    return status;
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list)
{
    LOCKED;
    bool has_failed = false;

    if (!num_events || !event_list)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < num_events; i++) {
        if (!handle_is(event_list[i], &event_kind))
            return CL_INVALID_EVENT;
        if (event_list[i]->handle.context != event_list[0]->handle.context)
            return CL_INVALID_CONTEXT;
    }
    /* A callback may release any of them meanwhile. */
    for (cl_uint i = 0; i < num_events; i++)
        handle_hold(event_list[i]);
    for (cl_uint i = 0; i < num_events; i++) {
        has_failed |= event_await(event_list[i]) != CL_COMPLETE;
        handle_drop(event_list[i]);
    }
    return has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    return deliver(event_create(context, NULL, CL_COMMAND_USER), errcode_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int execution_status)
{
    LOCKED;

    if (!handle_is(event, &event_kind) || event->queue)
        return CL_INVALID_EVENT;
    if (execution_status > CL_COMPLETE)
        return CL_INVALID_VALUE;
    if (event->status <= CL_COMPLETE)
        return CL_INVALID_OPERATION;
    event_set_status(event, execution_status);
    queue_advance(event->handle.context);
    return CL_SUCCESS;
}

static void notify(const Callback *callback)
{
    ((EventNotify *)callback->function)(callback->object, callback->status, callback->user_data);
}

cl_int clSetEventCallback(cl_event event, cl_int command_exec_callback_type, EventNotify *pfn_notify, void *user_data)
{
    LOCKED;
    Callback model = {notify,    (void (*)(void))pfn_notify, event,
                      user_data, command_exec_callback_type, .holds_object = true};

    if (!handle_is(event, &event_kind))
        return CL_INVALID_EVENT;
    if (!pfn_notify || model.status < CL_COMPLETE || model.status > CL_SUBMITTED)
        return CL_INVALID_VALUE;

    Callback *callback = duplicate(&model, sizeof model);

    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    DL_APPEND(event->callbacks, callback);
    defer_callbacks(event);
    return CL_SUCCESS;
}

cl_int clRetainEvent(cl_event event)
{
    return handle_retain(event, &event_kind);
}

cl_int clReleaseEvent(cl_event event)
{
    return handle_release(event, &event_kind);
}

cl_int clGetEventInfo(cl_event event, cl_event_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(event, &event_kind))
        return CL_INVALID_EVENT;

    const Fact facts[] = {
        VALUE(CL_EVENT_COMMAND_QUEUE, cl_command_queue, event->queue),
        VALUE(CL_EVENT_CONTEXT, cl_context, event->handle.context),
        VALUE(CL_EVENT_COMMAND_TYPE, cl_command_type, event->type),
        VALUE(CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, event->status),
        VALUE(CL_EVENT_REFERENCE_COUNT, cl_uint, event->handle.references),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(event, &event_kind))
        return CL_INVALID_EVENT;
    if (!event->queue || !(event->queue->properties & CL_QUEUE_PROFILING_ENABLE) || event->status != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;

    const Fact facts[] = {
        VALUE(CL_PROFILING_COMMAND_QUEUED, cl_ulong, event->times[CL_QUEUED]),
        VALUE(CL_PROFILING_COMMAND_SUBMIT, cl_ulong, event->times[CL_SUBMITTED]),
        VALUE(CL_PROFILING_COMMAND_START, cl_ulong, event->times[CL_RUNNING]),
        VALUE(CL_PROFILING_COMMAND_END, cl_ulong, event->times[CL_COMPLETE]),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}
