/* Kernels and their arguments. */
#include <sys/param.h>

#include "system/opencl/driver.h"

static void destroy_kernel(void *object)
{
    cl_kernel kernel = object;

    for (cl_uint i = 0; i < kernel->argument_count; i++)
        free((void *)kernel->arguments[i].argument.value);
    free(kernel->arguments);
    kernel->program->kernel_count--;
    handle_drop(kernel->program);
}

const HandleKind kernel_kind = {CL_INVALID_KERNEL, destroy_kernel};

static size_t most_arguments(const GpuFunction *function)
{
    return function->signature ? function->signature->parameter_count : GPU_MAX_PARAMETER_SIZE;
}

static cl_kernel create(cl_program program, const GpuFunction *function)
{
    GpuProgram **code = &program->loaded[function - program->object->functions];

    if (!*code)
        *code = gpu_load(program->handle.context->gpu, program->object, function);

    KernelArgument *arguments = *code ? calloc(most_arguments(function) + 1, sizeof *arguments) : NULL;
    cl_kernel kernel = arguments ? handle_create(&kernel_kind, sizeof *kernel, program->handle.context) : NULL;

    if (!kernel) {
        free(arguments);
        return NULL;
    }
    kernel->program = program;
    kernel->function = function;
    kernel->code = *code;
    kernel->arguments = arguments;
    kernel->argument_count = function->signature ? most_arguments(function) : 0;
    program->kernel_count++;
    handle_hold(program);
    return kernel;
}

static cl_int check_program(cl_program program)
{
    if (!handle_is(program, &program_kind))
        return CL_INVALID_PROGRAM;
    return program_is_built(program) ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE;
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    LOCKED;
    cl_int error = check_program(program);

    if (error || !kernel_name)
        return refuse(error ? error : CL_INVALID_VALUE, errcode_ret);

    const GpuFunction *function = gpu_find_entry(program->object, kernel_name);

    if (!program_has_kernel(program, function))
        return refuse(CL_INVALID_KERNEL_NAME, errcode_ret);
    return deliver(create(program, function), errcode_ret);
}

static cl_int create_all(cl_program program, cl_kernel *kernels)
{
    size_t count = 0;

    for (size_t i = 0; i < program->object->function_count; i++) {
        const GpuFunction *function = &program->object->functions[i];

        if (program_has_kernel(program, function) && !(kernels[count++] = create(program, function))) {
            while (--count)
                handle_abandon(kernels[count - 1]);
            return CL_OUT_OF_HOST_MEMORY;
        }
    }
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels, cl_uint *num_kernels_ret)
{
    LOCKED;
    cl_int error = check_program(program);
    cl_uint count = 0;

    if (error)
        return error;
    for (size_t i = 0; i < program->object->function_count; i++)
        count += program_has_kernel(program, &program->object->functions[i]);
    if (kernels && num_kernels < count)
        return CL_INVALID_VALUE;
    if (num_kernels_ret)
        *num_kernels_ret = count;
    return kernels ? create_all(program, kernels) : CL_SUCCESS;
}

cl_int clRetainKernel(cl_kernel kernel)
{
    return handle_retain(kernel, &kernel_kind);
}

cl_int clReleaseKernel(cl_kernel kernel)
{
    return handle_release(kernel, &kernel_kind);
}

static cl_mem buffer_at(const void *value)
{
    cl_mem buffer = NULL;

    if (value)
        memcpy(&buffer, value, sizeof(cl_mem));
    return buffer;
}

/* Without a signature, the argument itself must tell what the kernel takes. */
static GpuParameter guess_parameter(size_t size, const void *value)
{
    if (!value)
        return (GpuParameter){.kind = GPU_TAKES_LOCAL, .alignment = sizeof(cl_int4)};
    if (size == sizeof(cl_mem) && handle_is(buffer_at(value), &buffer_kind))
        return (GpuParameter){.kind = GPU_TAKES_GLOBAL};
    return (GpuParameter){.kind = GPU_TAKES_VALUE,
                          .size = MIN(MAX(size, 1), GPU_MAX_PARAMETER_SIZE),
                          .alignment = MIN(size & -size, sizeof(cl_long16))};
}

static cl_int make_argument(cl_kernel kernel, const GpuParameter *parameter, size_t size, const void *value,
                            KernelArgument *made)
{
    switch (parameter->kind) {
    case GPU_TAKES_VALUE:
        if (!value)
            return CL_INVALID_ARG_VALUE;
        if (size != parameter->size)
            return CL_INVALID_ARG_SIZE;
        made->argument = (GpuArgument){GPU_VALUE, size, parameter->alignment, .value = duplicate(value, size)};
        return made->argument.value ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    case GPU_TAKES_LOCAL:
        if (value)
            return CL_INVALID_ARG_VALUE;
        made->argument = (GpuArgument){GPU_LOCAL, MIN(size, UINT32_MAX), parameter->alignment, .value = NULL};
        return size ? CL_SUCCESS : CL_INVALID_ARG_SIZE;
    case GPU_TAKES_GLOBAL:
    case GPU_TAKES_CONSTANT:
        if (size != sizeof(cl_mem))
            return CL_INVALID_ARG_SIZE;
        made->argument.kind = GPU_BUFFER;
        made->buffer = buffer_at(value);
        return kernel_can_use(kernel, made->buffer) ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
    case GPU_TAKES_SAMPLER: return size == sizeof(cl_sampler) ? CL_INVALID_SAMPLER : CL_INVALID_ARG_SIZE;
    default: return size == sizeof(cl_mem) ? CL_INVALID_MEM_OBJECT : CL_INVALID_ARG_SIZE;
    }
}

bool kernel_can_use(cl_kernel kernel, cl_mem buffer)
{
    return !buffer || (handle_is(buffer, &buffer_kind) && buffer->handle.context == kernel->handle.context);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    LOCKED;

    if (!handle_is(kernel, &kernel_kind))
        return CL_INVALID_KERNEL;
    if (arg_index >= most_arguments(kernel->function))
        return CL_INVALID_ARG_INDEX;

    const GpuSignature *signature = kernel->function->signature;
    GpuParameter parameter = signature ? signature->parameters[arg_index] : guess_parameter(arg_size, arg_value);
    KernelArgument made = {.is_set = true};
    cl_int error = make_argument(kernel, &parameter, arg_size, arg_value, &made);

    if (error)
        return error;
    free((void *)kernel->arguments[arg_index].argument.value);
    kernel->arguments[arg_index] = made;
    kernel->argument_count = MAX(kernel->argument_count, arg_index + 1);
    return CL_SUCCESS;
}

GpuLayout kernel_layout(cl_kernel kernel)
{
    GpuLayout layout = {.lds = kernel->function->lds_size};

    for (cl_uint i = 0; i < kernel->argument_count; i++)
        gpu_add_argument(&layout, &kernel->arguments[i].argument);
    return layout;
}

const uint32_t *kernel_required_size(cl_kernel kernel)
{
    static const uint32_t any[3];

    return kernel->function->signature ? kernel->function->signature->required_size : any;
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(kernel, &kernel_kind))
        return CL_INVALID_KERNEL;

    const char *attributes = kernel->function->signature ? kernel->function->signature->attributes : "";
    const Fact facts[] = {
        TEXT(CL_KERNEL_FUNCTION_NAME, kernel->function->name),
        VALUE(CL_KERNEL_NUM_ARGS, cl_uint, kernel->argument_count),
        VALUE(CL_KERNEL_REFERENCE_COUNT, cl_uint, kernel->handle.references),
        VALUE(CL_KERNEL_CONTEXT, cl_context, kernel->handle.context),
        VALUE(CL_KERNEL_PROGRAM, cl_program, kernel->program),
        TEXT(CL_KERNEL_ATTRIBUTES, attributes),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(kernel, &kernel_kind))
        return CL_INVALID_KERNEL;
    if (device && device != &the_device)
        return CL_INVALID_DEVICE;

    const uint32_t *required = kernel_required_size(kernel);
    const size_t sizes[] = {required[0], required[1], required[2]};
    const Fact facts[] = {
        VALUE(CL_KERNEL_WORK_GROUP_SIZE, size_t, GPU_MAX_GROUP_SIZE),
        ARRAY(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, size_t, sizes, 3),
        VALUE(CL_KERNEL_LOCAL_MEM_SIZE, cl_ulong, kernel_layout(kernel).lds),
        VALUE(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, the_device.chip->wavefront_size),
        VALUE(CL_KERNEL_PRIVATE_MEM_SIZE, cl_ulong, 0), /* It is all in registers. */
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

static cl_kernel_arg_access_qualifier access_of(const char *access)
{
    if (strcmp(access, "none") == 0)
        return CL_KERNEL_ARG_ACCESS_NONE;
    return strcmp(access, "read_only") == 0 ? CL_KERNEL_ARG_ACCESS_READ_ONLY : CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
}

static cl_kernel_arg_type_qualifier qualifiers_of(const char *qualifiers)
{
    return (strstr(qualifiers, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
           (strstr(qualifiers, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
           (strstr(qualifiers, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

/* The standard has a host ask for it when it builds. */
static bool has_argument_info(cl_kernel kernel)
{
    const char *options = kernel->program->options;

    return kernel->function->signature &&
           (!kernel->program->source || (options && strstr(options, "-cl-kernel-arg-info")));
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, size_t param_value_size,
                          void *param_value, size_t *param_value_size_ret)
{
    static const cl_kernel_arg_address_qualifier spaces[] = {
        [GPU_TAKES_VALUE] = CL_KERNEL_ARG_ADDRESS_PRIVATE,     [GPU_TAKES_GLOBAL] = CL_KERNEL_ARG_ADDRESS_GLOBAL,
        [GPU_TAKES_CONSTANT] = CL_KERNEL_ARG_ADDRESS_CONSTANT, [GPU_TAKES_LOCAL] = CL_KERNEL_ARG_ADDRESS_LOCAL,
        [GPU_TAKES_IMAGE] = CL_KERNEL_ARG_ADDRESS_GLOBAL,      [GPU_TAKES_SAMPLER] = CL_KERNEL_ARG_ADDRESS_PRIVATE,
    };
    LOCKED;

    if (!handle_is(kernel, &kernel_kind))
        return CL_INVALID_KERNEL;
    if (arg_indx >= most_arguments(kernel->function))
        return CL_INVALID_ARG_INDEX;
    if (!has_argument_info(kernel))
        return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;

    const GpuParameter *parameter = &kernel->function->signature->parameters[arg_indx];
    const Fact facts[] = {
        VALUE(CL_KERNEL_ARG_ADDRESS_QUALIFIER, cl_kernel_arg_address_qualifier, spaces[parameter->kind]),
        VALUE(CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_kernel_arg_access_qualifier, access_of(parameter->access)),
        TEXT(CL_KERNEL_ARG_TYPE_NAME, parameter->type),
        VALUE(CL_KERNEL_ARG_TYPE_QUALIFIER, cl_kernel_arg_type_qualifier, qualifiers_of(parameter->qualifiers)),
        TEXT(CL_KERNEL_ARG_NAME, parameter->name),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}
