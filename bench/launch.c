/* launch FILE.cl KERNEL RESULT GLOBAL LOCAL ARGUMENT...
 *
 * Runs a kernel on the first OpenCL platform. Prints the least CPU time of a few launches, with all threads counted,
 * and writes the first argument's buffer to the file RESULT. A size is X or XxY. An argument is iN for an int, fN for a
 * float, FN for a buffer of N small whole floats, or UN for one of N uints. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { SOURCE = 1, KERNEL, RESULT, GLOBAL, LOCAL, ARGUMENTS };
enum { LAUNCHES = 3 };

typedef union {
    cl_uint whole;
    cl_float real;
} Item;

static void check(cl_int status, const char *what)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s: error %d\n", what, status);
    exit(1);
}

static cl_kernel build(cl_context context, const char *path, const char *name)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    cl_int status;

    check(!file || !fread(text, 1, sizeof text - 1, file) || fclose(file), path);

    cl_program program = clCreateProgramWithSource(context, 1, &(const char *){text}, NULL, NULL);

    check(clBuildProgram(program, 0, NULL, "", NULL, NULL), path);

    cl_kernel kernel = clCreateKernel(program, name, &status);

    check(status, name);
    return kernel;
}

static cl_mem make_buffer(cl_context context, char kind, size_t count)
{
    Item *items = malloc(count * sizeof *items);
    cl_int status;

    check(!items, "malloc");
    for (size_t i = 0; i < count; i++) {
        items[i].whole = (cl_uint)i * 2654435761U;
        if (kind == 'F')
            items[i].real = (float)(items[i].whole >> 29) - 3;
    }

    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof *items, items, &status);

    check(status, "clCreateBuffer");
    free(items);
    return buffer;
}

/* Returns the buffer, if the argument is one. */
static cl_mem set_argument(cl_context context, cl_kernel kernel, cl_uint index, const char *text)
{
    Item item = {strtol(text + 1, NULL, 10)};
    cl_mem buffer = *text == 'F' || *text == 'U' ? make_buffer(context, *text, item.whole) : NULL;

    if (*text == 'f')
        item.real = strtof(text + 1, NULL);
    check(buffer ? clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer)
                 : clSetKernelArg(kernel, index, sizeof item, &item),
          text);
    return buffer;
}

static cl_uint read_sizes(char *text, size_t sizes[2])
{
    sizes[0] = strtoul(text, &text, 10);
    sizes[1] = *text ? strtoul(text + 1, NULL, 10) : 1;
    return *text ? 2 : 1;
}

static void save(cl_command_queue queue, cl_mem buffer, const char *path)
{
    FILE *file = fopen(path, "wb");
    size_t size = 0;
    cl_int status;

    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);

    const void *bytes = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, size, 0, NULL, NULL, &status);

    check(status, "clEnqueueMapBuffer");
    check(!file || fwrite(bytes, 1, size, file) != size || fclose(file), path);
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    cl_device_id device;
    size_t global[2], local[2];
    double best = 1e9;

    check(argc <= ARGUMENTS, "too few arguments");
    check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel kernel = build(context, argv[SOURCE], argv[KERNEL]);
    cl_mem result = set_argument(context, kernel, 0, argv[ARGUMENTS]);
    cl_uint dimensions = read_sizes(argv[GLOBAL], global);

    read_sizes(argv[LOCAL], local);
    for (int i = ARGUMENTS + 1; i < argc; i++)
        set_argument(context, kernel, i - ARGUMENTS, argv[i]);
    for (int i = 0; i < LAUNCHES; i++) {
        clock_t start = clock();

        check(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL), "launch");
        check(clFinish(queue), "clFinish");

        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;

        best = seconds < best ? seconds : best;
    }
    save(queue, result, argv[RESULT]);
    printf("%.6f\n", best);
    return 0;
}
