/* What a host program starts with. Each test is a process of its own. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <criterion/criterion.h>

#define GIVES(wanted, call)                                                        \
    do {                                                                           \
        cl_int given = call;                                                       \
        cr_assert_eq(given, wanted, "%s gives %d, not %s", #call, given, #wanted); \
    } while (0)
#define OK(call) GIVES(CL_SUCCESS, call)
/* For a call that returns a handle, and is passed &status. */
#define MAKING(call) ((call), status)
#define NO_EVENTS 0, NULL, NULL

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_int status;
extern char notice[1024]; /* the last that the context's callback heard */

cl_int find_device(void);
void open_host(void);

cl_program from_source(const char *source);
cl_kernel kernel_of(cl_program program, const char *name);
/* The kernel "k". */
cl_kernel build_kernel(const char *source);
/* Zeroed if there are no contents. */
cl_mem buffer_of(const void *contents, size_t size);
void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer);
void expect_contents(cl_mem buffer, const void *wanted, size_t size);
cl_int status_of(cl_event event);
