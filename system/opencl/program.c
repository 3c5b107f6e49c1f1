/* Programs: their creation, and queries. */
#include <stdio.h>

#include "system/opencl/driver.h"

static void unload(cl_program program)
{
    for (size_t i = 0; program->loaded && i < program->object->function_count; i++)
        if (program->loaded[i])
            gpu_unload(program->loaded[i]);
    gpu_object_free(program->object);
    free(program->loaded);
    free(program->binary);
    program->object = NULL;
    program->loaded = NULL;
    program->binary = NULL;
    program->binary_size = 0;
    program->binary_type = CL_PROGRAM_BINARY_TYPE_NONE;
}

static void destroy_program(void *object)
{
    cl_program program = object;

    unload(program);
    free(program->source);
    free(program->options);
    free(program->log);
}

const HandleKind program_kind = {CL_INVALID_PROGRAM, destroy_program};

cl_program program_create(cl_context context)
{
    cl_program program = handle_create(&program_kind, sizeof *program, context);

    if (program)
        program->status = CL_BUILD_NONE;
    return program;
}

static bool load(cl_program program, const uint8_t *bytes, size_t size, char error[GPU_ERROR_SIZE])
{
    program->object = gpu_object_read(bytes, size, error);
    if (!program->object)
        return false;
    if (program->object->chip->generation != the_device.chip->generation) {
        snprintf(error, GPU_ERROR_SIZE, "it is for %s, and the device is %s; see TERCET_GPU",
                 program->object->chip->name, the_device.chip->name);
        return false;
    }
    program->loaded = calloc(program->object->function_count + 1, sizeof(GpuProgram *));
    strcpy(error, "out of memory");
    return program->loaded;
}

bool program_set_binary(cl_program program, uint8_t *bytes, size_t size, char error[GPU_ERROR_SIZE])
{
    bool is_bitcode = size >= 4 && memcmp(bytes, "BC\xc0\xde", 4) == 0;

    unload(program);
    program->binary = bytes;
    program->binary_size = size;
    program->binary_type = is_bitcode ? CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT : CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    if (bytes && (is_bitcode || load(program, bytes, size, error)))
        return true;
    unload(program);
    return false;
}

bool program_is_built(cl_program program)
{
    return program->object && program->status != CL_BUILD_IN_PROGRESS;
}

bool program_has_kernel(cl_program program, const GpuFunction *function)
{
    return function && function->stage == GPU_COMPUTE && gpu_is_entry(program->object, function);
}

static char *join(cl_uint count, const char **strings, const size_t *lengths)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);

    if (!stream)
        return NULL;
    /* Hosts often count the zero at the end. */
    for (cl_uint i = 0; i < count; i++)
        fwrite(strings[i], 1, lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]), stream);
    fclose(stream);
    return text;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
                                     cl_int *errcode_ret)
{
    LOCKED;
    bool is_valid = count && strings;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    for (cl_uint i = 0; is_valid && i < count; i++)
        is_valid = strings[i];
    if (!is_valid)
        return refuse(CL_INVALID_VALUE, errcode_ret);

    char *source = join(count, strings, lengths);
    cl_program program = source ? program_create(context) : NULL;

    if (program)
        program->source = source;
    else
        free(source);
    return deliver(program, errcode_ret);
}

static cl_int adopt_binary(cl_program program, const uint8_t *bytes, size_t size)
{
    char error[GPU_ERROR_SIZE];

    if (!size || !bytes)
        return CL_INVALID_VALUE;

    uint8_t *copy = duplicate(bytes, size);

    if (!copy)
        return CL_OUT_OF_HOST_MEMORY;
    if (program_set_binary(program, copy, size, error))
        return CL_SUCCESS;
    /* There will be no build log to tell why. */
    driver_unlock();
    context_notify(program->handle.context, error);
    driver_lock();
    return CL_INVALID_BINARY;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries, cl_int *binary_status,
                                     cl_int *errcode_ret)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);

    cl_int error = device_list && lengths && binaries ? device_check_list(num_devices, device_list) : CL_INVALID_VALUE;
    cl_program program = error ? NULL : program_create(context);

    if (!program)
        return refuse(error ? error : CL_OUT_OF_HOST_MEMORY, errcode_ret);
    for (cl_uint i = 0; i < num_devices; i++) {
        cl_int status = adopt_binary(program, binaries[i], lengths[i]);

        if (binary_status)
            binary_status[i] = status;
        error = error ? error : status;
    }
    if (!error)
        return deliver(program, errcode_ret);
    handle_abandon(program);
    return refuse(error, errcode_ret);
}

cl_int clRetainProgram(cl_program program)
{
    return handle_retain(program, &program_kind);
}

cl_int clReleaseProgram(cl_program program)
{
    return handle_release(program, &program_kind);
}

static cl_int describe_kernels(cl_program program, cl_program_info name, size_t size, void *value, size_t *size_ret)
{
    char *names = NULL;
    size_t names_size, count = 0;

    if (!program_is_built(program))
        return CL_INVALID_PROGRAM_EXECUTABLE;

    FILE *stream = open_memstream(&names, &names_size);

    for (size_t i = 0; stream && i < program->object->function_count; i++)
        if (program_has_kernel(program, &program->object->functions[i]))
            fprintf(stream, "%s%s", count++ ? ";" : "", program->object->functions[i].name);
    if (!stream || fclose(stream) || !names)
        return CL_OUT_OF_HOST_MEMORY;

    const Fact facts[] = {VALUE(CL_PROGRAM_NUM_KERNELS, size_t, count), TEXT(CL_PROGRAM_KERNEL_NAMES, names), {0}};
    cl_int error = answer(facts, name, size, value, size_ret);

    free(names);
    return error;
}

/* The host passes a list of places for the binaries to go. */
static cl_int give_binaries(cl_program program, size_t size, uint8_t *const *places, size_t *size_ret)
{
    if (places && size < sizeof *places)
        return CL_INVALID_VALUE;
    if (places && places[0] && program->binary)
        memcpy(places[0], program->binary, program->binary_size);
    if (size_ret)
        *size_ret = sizeof *places;
    return CL_SUCCESS;
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(program, &program_kind))
        return CL_INVALID_PROGRAM;
    if (param_name == CL_PROGRAM_NUM_KERNELS || param_name == CL_PROGRAM_KERNEL_NAMES)
        return describe_kernels(program, param_name, param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_PROGRAM_BINARIES)
        return give_binaries(program, param_value_size, param_value, param_value_size_ret);

    const Fact facts[] = {
        VALUE(CL_PROGRAM_REFERENCE_COUNT, cl_uint, program->handle.references),
        VALUE(CL_PROGRAM_CONTEXT, cl_context, program->handle.context),
        VALUE(CL_PROGRAM_NUM_DEVICES, cl_uint, 1),
        VALUE(CL_PROGRAM_DEVICES, cl_device_id, &the_device),
        TEXT(CL_PROGRAM_SOURCE, or_empty(program->source)),
        VALUE(CL_PROGRAM_BINARY_SIZES, size_t, program->binary_size),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info param_name,
                             size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(program, &program_kind))
        return CL_INVALID_PROGRAM;
    if (device != &the_device)
        return CL_INVALID_DEVICE;

    const Fact facts[] = {
        VALUE(CL_PROGRAM_BUILD_STATUS, cl_build_status, program->status),
        TEXT(CL_PROGRAM_BUILD_OPTIONS, or_empty(program->options)),
        TEXT(CL_PROGRAM_BUILD_LOG, or_empty(program->log)),
        VALUE(CL_PROGRAM_BINARY_TYPE, cl_program_binary_type, program->binary_type),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}
