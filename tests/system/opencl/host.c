#include "tests/system/opencl/host.h"

#include <stdio.h>

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_int status;
char notice[1024];

static void hear(const char *message, const void *info, size_t info_size, void *user_data)
{
    (void)info, (void)info_size;
    snprintf(user_data, sizeof notice, "%s", message);
}

cl_int find_device(void)
{
    cl_platform_id platform = NULL;

    setenv("OCL_ICD_VENDORS", TERCET_ICD, 1);
    OK(clGetPlatformIDs(1, &platform, NULL));
    return clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
}

void open_host(void)
{
    OK(find_device());
    OK(MAKING(context = clCreateContext(NULL, 1, &device, hear, notice, &status)));
    OK(MAKING(queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status)));
}

cl_program from_source(const char *source)
{
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

cl_kernel kernel_of(cl_program program, const char *name)
{
    cl_kernel kernel = clCreateKernel(program, name, &status);

    OK(status);
    return kernel;
}

cl_kernel build_kernel(const char *source)
{
    cl_program program = from_source(source);

    OK(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));

    cl_kernel kernel = kernel_of(program, "k");

    OK(clReleaseProgram(program));
    return kernel;
}

cl_mem buffer_of(const void *contents, size_t size)
{
    cl_mem buffer = clCreateBuffer(context, contents ? CL_MEM_COPY_HOST_PTR : 0, size, (void *)contents, &status);

    OK(status);
    return buffer;
}

void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer)
{
    OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer));
}

void expect_contents(cl_mem buffer, const void *wanted, size_t size)
{
    unsigned char *got = malloc(size);

    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, got, NO_EVENTS));
    for (size_t i = 0; i < size; i++)
        cr_assert_eq(got[i], ((const unsigned char *)wanted)[i], "byte %zu is %#x", i, got[i]);
    free(got);
}

cl_int status_of(cl_event event)
{
    cl_int value = 0;

    OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof value, &value, NULL));
    return value;
}
