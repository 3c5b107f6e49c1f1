#include <pthread.h>

#include "tests/system/opencl/host.h"

TestSuite(opencl_events, .init = open_host, .timeout = 60);

Test(opencl_events, commands_wait_in_order_and_across_queues)
{
    cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem buffer = buffer_of("....", 4);
    cl_event gate = clCreateUserEvent(context, NULL), first, second;
    cl_ulong times[4];

    OK(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 3, "aaa", 0, NULL, &first));
    OK(clEnqueueWriteBuffer(other, buffer, CL_FALSE, 2, 2, "bb", 1, &first, &second));
    cr_assert(status_of(first) > CL_RUNNING && status_of(second) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &second));
    expect_contents(buffer, "aabb", 4);
    for (int i = 0; i < 4; i++) {
        OK(clGetEventProfilingInfo(first, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, &times[i], NULL));
        cr_assert_geq(times[i], i ? times[i - 1] : 1);
    }
    GIVES(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(second, CL_PROFILING_COMMAND_END, 8, times, NULL));
}

static void note_status(cl_event event, cl_int event_status, void *place)
{
    (void)event;
    *(cl_int *)place = event_status;
}

Test(opencl_events, a_failed_event_cancels_what_waits_for_it)
{
    cl_mem buffer = buffer_of("old", 4);
    cl_event gate = clCreateUserEvent(context, NULL), write;
    cl_int heard = CL_QUEUED;

    OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4, "new", 1, &gate, &write));
    OK(clSetEventCallback(write, CL_COMPLETE, note_status, &heard));
    OK(clSetUserEventStatus(gate, -77));
    GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(1, &write));
    cr_assert(heard < 0 && heard == status_of(write));
    expect_contents(buffer, "old", 4);
}

static void chain(cl_event event, cl_int event_status, void *left)
{
    (void)event_status;
    if (event)
        OK(clReleaseEvent(event));
    if (!--*(int *)left)
        return;
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, chain, left));
}

Test(opencl_events, callbacks_may_enqueue_without_end)
{
    int left = 100000;

    chain(NULL, CL_COMPLETE, &left);
    cr_assert_eq(left, 0);
}

static void finish(cl_event event, cl_int event_status, void *result)
{
    (void)event, (void)event_status;
    *(cl_int *)result = clFinish(queue);
}

Test(opencl_events, a_callback_may_wait_for_later_commands)
{
    cl_event gate = clCreateUserEvent(context, NULL), first;
    cl_int result = CL_INVALID_VALUE;

    OK(clEnqueueMarkerWithWaitList(queue, 1, &gate, &first));
    OK(clEnqueueMarkerWithWaitList(queue, NO_EVENTS));
    OK(clSetEventCallback(first, CL_COMPLETE, finish, &result));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(result);
}

enum { THREADS = 4, TURNS = 100 };

static cl_event start;

static void *launch_many(void *kernel)
{
    OK(clWaitForEvents(1, &start));
    for (int i = 0; i < TURNS; i++) {
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){2}, NULL, NO_EVENTS));
        OK(clReleaseMemObject(clCreateBuffer(context, 0, 64, NULL, NULL)));
    }
    OK(clFinish(queue));
    return NULL;
}

Test(opencl_events, threads_share_a_queue)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *n) { n[get_global_id(0)]++; }");
    cl_mem counts = buffer_of(NULL, 8);
    pthread_t threads[THREADS];

    set_buffer(kernel, 0, counts);
    start = clCreateUserEvent(context, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, launch_many, kernel);
    OK(clSetUserEventStatus(start, CL_COMPLETE));
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    expect_contents(counts, (cl_int[]){THREADS * TURNS, THREADS * TURNS}, 8);
}
