#include "tests/system/opencl/host.h"

TestSuite(opencl_buffers, .init = open_host);

Test(opencl_buffers, boxes_are_copied_with_their_pitches)
{
    cl_mem buffer = buffer_of("........................", 24);
    char back[] = "------";

    OK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, (size_t[]){1, 1, 0}, (size_t[]){0, 0, 0}, (size_t[]){2, 2, 2},
                                4, 12, 0, 0, "abcdefgh", NO_EVENTS));
    expect_contents(buffer, ".....ab..cd......ef..gh.", 24);
    OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){2, 1, 1}, (size_t[]){1, 0, 0}, (size_t[]){1, 2, 1}, 4,
                               12, 3, 0, back, NO_EVENTS));
    cr_assert_str_eq(back, "-f--h-");

    /* Rows that interleave do not overlap. */
    OK(clEnqueueCopyBufferRect(queue, buffer, buffer, (size_t[]){1, 1, 0}, (size_t[]){0, 1, 0}, (size_t[]){1, 2, 1}, 4,
                               0, 4, 0, NO_EVENTS));
    expect_contents(buffer, "....aab.ccd.", 12);
    GIVES(CL_MEM_COPY_OVERLAP, clEnqueueCopyBufferRect(queue, buffer, buffer, (size_t[]){1, 1, 0}, (size_t[]){0, 0, 0},
                                                       (size_t[]){2, 2, 1}, 4, 0, 4, 0, NO_EVENTS));
}

Test(opencl_buffers, ranges_that_leave_or_wrap_are_refused)
{
    cl_mem buffer = buffer_of(NULL, 16);
    char bytes[32];

    GIVES(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, 1, 16, bytes, NO_EVENTS));
    GIVES(CL_INVALID_VALUE, clEnqueueReadBuffer(queue, buffer, CL_TRUE, SIZE_MAX, 2, bytes, NO_EVENTS));
    GIVES(CL_INVALID_VALUE, clEnqueueFillBuffer(queue, buffer, "a", 1, 8, SIZE_MAX, NO_EVENTS));
    GIVES(CL_INVALID_VALUE,
          clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){0, 0, SIZE_MAX / 4 + 1}, (size_t[]){0, 0, 0},
                                  (size_t[]){4, 1, 1}, 0, 0, 0, 0, bytes, NO_EVENTS));
    GIVES(CL_INVALID_VALUE, MAKING(clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                                     &(cl_buffer_region){SIZE_MAX - 127, 128}, &status)));
}

Test(opencl_buffers, a_pattern_fills_only_its_range)
{
    enum { SIZE = 100000 };
    static char wanted[SIZE];
    cl_mem buffer = buffer_of(NULL, SIZE);

    for (int i = 4; i < SIZE - 8; i++)
        wanted[i] = "wxyz"[i % 4];
    OK(clEnqueueFillBuffer(queue, buffer, "wxyz", 4, 4, SIZE - 12, NO_EVENTS));
    expect_contents(buffer, wanted, SIZE);
}

Test(opencl_buffers, mapping_keeps_the_hosts_memory_in_step)
{
    char host[256] = {0};
    cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){128, 8}, NULL);

    OK(clEnqueueWriteBuffer(queue, whole, CL_FALSE, 128, 4, "abcd", NO_EVENTS));
    OK(clReleaseMemObject(whole));

    char *mapped = clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 2, 4, NO_EVENTS, NULL);

    cr_assert_eq(mapped, host + 130);
    cr_assert_str_eq(mapped, "cd");
    mapped[2] = 'e';
    OK(clEnqueueUnmapMemObject(queue, part, mapped, NO_EVENTS));
    GIVES(CL_INVALID_VALUE, clEnqueueUnmapMemObject(queue, part, mapped, NO_EVENTS));
    expect_contents(part, "abcde", 6);
}

static void note_end(cl_mem buffer, void *letter)
{
    (void)buffer;
    strncat(notice, letter, 1);
}

Test(opencl_buffers, a_waiting_command_keeps_its_buffer)
{
    cl_mem buffer = buffer_of("abc", 4);
    cl_event gate = clCreateUserEvent(context, NULL);
    char text[4] = "";

    OK(clSetMemObjectDestructorCallback(buffer, note_end, "1"));
    OK(clSetMemObjectDestructorCallback(buffer, note_end, "2"));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 4, text, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    GIVES(CL_INVALID_MEM_OBJECT, clReleaseMemObject(buffer));
    OK(clReleaseCommandQueue(queue));
    OK(clReleaseContext(context));
    cr_assert(!*notice && !*text);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    cr_assert_str_eq(text, "abc");
    cr_assert_str_eq(notice, "21");
    OK(clReleaseEvent(gate));
}

Test(opencl_buffers, handles_that_are_dead_foreign_or_of_another_kind_are_refused)
{
    cl_mem foreign = clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, 4, NULL, NULL);
    cl_mem dead = buffer_of(NULL, 4);
    char bytes[4];

    OK(clReleaseMemObject(dead));
    GIVES(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, dead, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    GIVES(CL_INVALID_MEM_OBJECT, clEnqueueReadBuffer(queue, (cl_mem)queue, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    GIVES(CL_INVALID_CONTEXT, clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, bytes, NO_EVENTS));
    GIVES(CL_INVALID_COMMAND_QUEUE, clFinish((cl_command_queue)context));
}
