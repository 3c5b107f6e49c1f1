#include <fenv.h>
#include <signal.h>

#include "tests/system/opencl/host.h"

#include <CL/cl_icd.h>
#include <criterion/redirect.h>

TestSuite(opencl_kernels, .init = open_host);

Test(opencl_kernels, a_stride_may_change_between_launches)
{
    enum { ITEMS = 64, MOST = 4 };
    static const cl_int strides[] = {3, 3, 1, MOST, 0};
    cl_kernel kernel = build_kernel("kernel void k(global int *out, global int *in, int stride)\n"
                                    "{ out[get_global_id(0)] = in[get_global_id(0) * stride]; }");
    cl_int numbers[ITEMS * MOST], wanted[ITEMS];
    cl_mem out = buffer_of(NULL, sizeof wanted);

    for (int i = 0; i < ITEMS * MOST; i++)
        numbers[i] = i;
    set_buffer(kernel, 0, out);
    set_buffer(kernel, 1, buffer_of(numbers, sizeof numbers));
    for (size_t launch = 0; launch < sizeof strides / sizeof *strides; launch++) {
        OK(clSetKernelArg(kernel, 2, sizeof *strides, &strides[launch]));
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){ITEMS}, (size_t[]){ITEMS}, NO_EVENTS));
        for (int i = 0; i < ITEMS; i++)
            wanted[i] = i * strides[launch];
        expect_contents(out, wanted, sizeof wanted);
    }
}

Test(opencl_kernels, arguments_of_every_kind_arrive_as_they_were_when_enqueued)
{
    cl_kernel kernel = build_kernel(
        "typedef struct { char a; int b; } Pair;\n"
        "kernel void k(global int *out, char c, long l, Pair p, short s, int3 v, local int *shared, constant int *in,\n"
        "              global int *none)\n"
        "{\n"
        "    shared[get_local_id(0)] = in[get_local_id(0)];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    vstore8((int8)(c, l >> 32, p.a, p.b, s, v.z, shared[1], !none + 10 * get_global_offset(0)), 0, out);\n"
        "}");
    const struct {
        cl_char a;
        cl_int b;
    } pair = {3, 4};
    cl_mem out = buffer_of(NULL, 32);
    cl_event gate = clCreateUserEvent(context, NULL);
    char text[16];

    set_buffer(kernel, 0, out);
    OK(clSetKernelArg(kernel, 1, 1, &(cl_char){-1}));
    OK(clSetKernelArg(kernel, 2, 8, &(cl_long){2LL << 32}));
    OK(clSetKernelArg(kernel, 3, sizeof pair, &pair));
    OK(clSetKernelArg(kernel, 4, 2, &(cl_short){-5}));
    GIVES(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 5, 12, (cl_int[]){0, 0, 6}));
    OK(clSetKernelArg(kernel, 5, 16, (cl_int[]){0, 0, 6, 0}));
    set_buffer(kernel, 7, buffer_of((cl_int[]){0, 7}, 8));
    set_buffer(kernel, 8, NULL);
    GIVES(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clSetKernelArg(kernel, 6, 40000, NULL));
    GIVES(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clSetKernelArg(kernel, 6, 8, NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, (size_t[]){8}, (size_t[]){2}, (size_t[]){2}, 1, &gate, NULL));
    OK(clSetKernelArg(kernel, 1, 1, &(cl_char){9}));
    OK(clGetKernelArgInfo(kernel, 3, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    cr_assert_str_eq(text, "Pair");
    OK(clReleaseKernel(kernel));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    expect_contents(out, (cl_int[]){-1, 2, 3, 4, -5, 6, 7, 81}, 32);
}

Test(opencl_kernels, work_groups_are_chosen_to_fill_wavefronts)
{
    static const size_t cases[][2][2] = {
        {{1024, 1}, {256, 1}}, {{960, 1}, {192, 1}}, {{1000, 1}, {250, 1}}, {{24, 40}, {24, 8}}, {{257, 1}, {1, 1}}};
    cl_kernel kernel =
        build_kernel("kernel void k(global int2 *o) { *o = (int2)(get_local_size(0), get_local_size(1)); }");
    cl_mem out = buffer_of(NULL, 8);

    set_buffer(kernel, 0, out);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, cases[i][0], NULL, NO_EVENTS));
        expect_contents(out, (cl_int[]){cases[i][1][0], cases[i][1][1]}, 8);
    }
    GIVES(CL_INVALID_WORK_GROUP_SIZE,
          clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){10}, (size_t[]){4}, NO_EVENTS));
    GIVES(CL_INVALID_WORK_GROUP_SIZE,
          clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){32, 32}, (size_t[]){32, 32}, NO_EVENTS));
    GIVES(CL_INVALID_GLOBAL_WORK_SIZE,
          clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1ULL << 32}, NULL, NO_EVENTS));
}

Test(opencl_kernels, a_fault_is_reported_and_the_queue_goes_on)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out) { out[get_global_id(0)] = 1; }");
    cl_mem whole = buffer_of(NULL, 256);
    cl_event event;
    char line[1024] = "";

    cr_redirect_stderr();
    set_buffer(kernel, 0, clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 8}, NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){3}, NULL, 0, NULL, &event));
    cr_assert_eq(status_of(event), CL_OUT_OF_RESOURCES);
    fflush(stderr);
    cr_assert(fgets(line, sizeof line, cr_get_redirected_stderr()));
    cr_assert(strstr(notice, "work-item") && strncmp(line + strlen("tercet: "), notice, 20) == 0, "%s", line);
    OK(clFinish(queue));

    /* With no event, it would go unseen. */
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){3}, NULL, NO_EVENTS));
    GIVES(CL_OUT_OF_RESOURCES, clFinish(queue));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){2}, NULL, NO_EVENTS));
    OK(clFinish(queue));
    expect_contents(whole, (cl_int[]){1, 1, 0}, 12);
}

Test(opencl_kernels, an_overrun_is_reported_and_fails_only_past_the_last_page, .init = cr_redirect_stderr)
{
    cl_kernel kernel = build_kernel("kernel void k(global int *out) { out[get_global_id(0)]++; }");
    cl_mem out = buffer_of(NULL, 8);

    set_buffer(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1024}, NULL, NO_EVENTS));
    OK(clFinish(queue));
    cr_assert(strstr(notice, "work-item 2 "), "%s", notice);
    expect_contents(out, (cl_int[]){1, 1}, 8);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1025}, NULL, NO_EVENTS));
    GIVES(CL_OUT_OF_RESOURCES, clFinish(queue));
    cr_assert(strstr(notice, "work-item 1024 "), "%s", notice);
}

Test(opencl_kernels, the_host_keeps_its_rounding_and_its_signals)
{
    cl_kernel kernel = build_kernel("kernel void k(global float *x) { x[0] += x[1]; }");
    cl_mem numbers = buffer_of((float[]){1, 0x1p-30F}, 8);
    struct sigaction before, after;

    sigaction(SIGSEGV, NULL, &before);
    set_buffer(kernel, 0, numbers);
    fesetround(FE_UPWARD);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){1 << 14}, NULL, NO_EVENTS));
    expect_contents(numbers, (float[]){1}, 4);
    cr_assert_gt((volatile float){1} + 0x1p-30F, 1);
    sigaction(SIGSEGV, NULL, &after);
    cr_assert_eq(before.sa_handler, after.sa_handler);
}

static cl_program from_binary(const unsigned char *bytes, size_t size)
{
    return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status);
}

static void expect_multiple(cl_program program, cl_int factor)
{
    cl_kernel kernel = kernel_of(program, "k");
    cl_mem out = buffer_of(NULL, 4);

    set_buffer(kernel, 0, out);
    GIVES(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clSetKernelArg(kernel, 1, 4, &(cl_int){6}));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    expect_contents(out, &(cl_int){6 * factor}, 4);
}

Test(opencl_kernels, binaries_run_with_signatures_or_without, .init = cr_redirect_stderr)
{
    cl_program program = from_source("kernel void k(global int *out, int n) { out[get_global_id(0)] = 7 * n; }");
    static unsigned char bytes[1 << 14];
    size_t size;

    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(void *){bytes}, NULL));
    GIVES(CL_INVALID_BINARY, MAKING(from_binary(bytes, size / 2)));
    cr_assert(strstr(notice, "truncated"));
    for (int has_signatures = 1; has_signatures >= 0; has_signatures--) {
        *((char *)memmem(bytes, size, "tercet.signatures", 17) - 1) = has_signatures ? '.' : '_';
        program = from_binary(bytes, size);
        OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        expect_multiple(program, 7);
    }
}

Test(opencl_kernels, programs_link_with_headers_and_libraries)
{
    cl_program header = from_source("#define FACTOR 9");
    cl_program parts[] = {from_source("int scale(int); kernel void k(global int *out, int n) { *out = scale(n); }"),
                          from_source("#include \"sub/factor.h\"\nint scale(int n) { return mul24(n, FACTOR); }")};
    cl_program linked;
    char log[1024];

    OK(clCompileProgram(parts[0], 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    OK(clCompileProgram(parts[1], 0, NULL, NULL, 1, &header, &(const char *){"sub/factor.h"}, NULL, NULL));
    GIVES(CL_LINK_PROGRAM_FAILURE,
          MAKING(linked = clLinkProgram(context, 0, NULL, NULL, 1, parts, NULL, NULL, &status)));
    OK(clGetProgramBuildInfo(linked, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    cr_assert(strstr(log, "scale"), "%s", log);
    OK(MAKING(parts[1] = clLinkProgram(context, 0, NULL, "-create-library", 1, &parts[1], NULL, NULL, &status)));
    OK(MAKING(linked = clLinkProgram(context, 0, NULL, NULL, 2, parts, NULL, NULL, &status)));
    expect_multiple(linked, 9);
}

Test(opencl_kernels, what_is_lacking_gives_an_error)
{
    void *const *table = *(void *const *const *)device;
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};

    for (size_t i = 0; i < sizeof(cl_icd_dispatch) / sizeof *table; i++)
        cr_assert(table[i], "entry %zu", i);
    GIVES(CL_INVALID_OPERATION, MAKING(clCreateImage(context, 0, &format, &description, NULL, &status)));
    GIVES(CL_INVALID_OPERATION, MAKING(clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &status)));
    GIVES(CL_INVALID_VALUE, MAKING(clCreateProgramWithBuiltInKernels(context, 1, &device, "k", &status)));
    GIVES(CL_INVALID_OPERATION,
          MAKING(clEnqueueMapImage(queue, NULL, CL_TRUE, 0, NULL, NULL, NULL, NULL, NO_EVENTS, &status)));
}

Test(opencl_settings, a_limit_ends_an_endless_kernel, .init = cr_redirect_stderr, .timeout = 60)
{
    setenv("TERCET_LIMIT", "10000", 1);
    setenv("TERCET_GPU", "Cayman", 1);
    open_host();

    cl_kernel kernel = build_kernel("kernel void k(volatile global int *p) { while (!p[0]) p[1]++; }");

    set_buffer(kernel, 0, buffer_of(NULL, 8));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    GIVES(CL_OUT_OF_RESOURCES, clFinish(queue));
    cr_assert(strstr(notice, "limit"), "%s", notice);
}
