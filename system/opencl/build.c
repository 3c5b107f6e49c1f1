/* Building, compiling and linking programs. Each is over, and its callback made, when the call returns. */
#include <stdio.h>

#include "system/gpu/compile.h"
#include "system/opencl/driver.h"

typedef void CL_CALLBACK ProgramNotify(cl_program program, void *user_data);

/* The error for each GpuBuildOutcome. */
typedef cl_int Errors[GPU_NOT_BUILT + 1];

static const Errors building = {CL_SUCCESS, CL_INVALID_BUILD_OPTIONS, CL_COMPILER_NOT_AVAILABLE,
                                CL_BUILD_PROGRAM_FAILURE};
static const Errors compiling = {CL_SUCCESS, CL_INVALID_COMPILER_OPTIONS, CL_COMPILER_NOT_AVAILABLE,
                                 CL_COMPILE_PROGRAM_FAILURE};
static const Errors linking = {CL_SUCCESS, CL_INVALID_LINKER_OPTIONS, CL_LINKER_NOT_AVAILABLE, CL_LINK_PROGRAM_FAILURE};

static void replace(char **text, char *by)
{
    free(*text);
    *text = by;
}

/* A program with no source keeps its binary when a build fails. */
static GpuBuildOutcome take_product(cl_program program, GpuBuildOutcome outcome, const GpuProduct *product)
{
    char error[GPU_ERROR_SIZE];

    replace(&program->log, product->log);
    if (outcome != GPU_BUILT) {
        free(product->bytes);
        if (program->source)
            program_set_binary(program, NULL, 0, error);
        return outcome;
    }
    if (!program_set_binary(program, product->bytes, product->size, error)) {
        replace(&program->log, strdup(error));
        return GPU_NOT_BUILT;
    }
    if (product->is_library)
        program->binary_type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    return GPU_BUILT;
}

/* With no job, the program's binary is ready as it is. */
static cl_int build(cl_program program, GpuJob *job, const char *options, const Errors errors)
{
    GpuBuildOutcome outcome = GPU_BUILT;
    GpuProduct product;

    replace(&program->options, options ? strdup(options) : NULL);
    if (job) {
        job->chip = the_device.chip;
        program->status = CL_BUILD_IN_PROGRESS;
        driver_unlock();
        outcome = gpu_compile(job, &product);
        if (outcome == GPU_NO_COMPILER && product.log)
            fprintf(stderr, "tercet: %s", product.log);
        driver_lock();
        outcome = take_product(program, outcome, &product);
    }
    program->status = outcome == GPU_BUILT ? CL_BUILD_SUCCESS : CL_BUILD_ERROR;
    return errors[outcome];
}

static void announce(cl_program program, ProgramNotify *notify, void *user_data)
{
    if (!notify)
        return;
    driver_unlock();
    notify(program, user_data);
    driver_lock();
}

static cl_int check_program(cl_program program, cl_uint device_count, const cl_device_id *devices, bool has_stray_data)
{
    if (!handle_is(program, &program_kind))
        return CL_INVALID_PROGRAM;

    cl_int error = has_stray_data ? CL_INVALID_VALUE : device_check_list(device_count, devices);

    if (!error && (program->status == CL_BUILD_IN_PROGRESS || program->kernel_count))
        return CL_INVALID_OPERATION;
    return error;
}

static GpuFile source_of(cl_program program, const char *name)
{
    return (GpuFile){name, program->source, strlen(program->source)};
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                      ProgramNotify *pfn_notify, void *user_data)
{
    LOCKED;
    cl_int error = check_program(program, num_devices, device_list, user_data && !pfn_notify);

    if (error)
        return error;
    if (!program->source && !program->binary)
        return CL_INVALID_OPERATION;

    bool links = !program->source;
    GpuFile input = links ? (GpuFile){NULL, program->binary, program->binary_size} : source_of(program, NULL);
    GpuJob job = {.inputs = &input, .input_count = 1, .options = links ? NULL : options, .links = links};

    handle_hold(program);
    error = build(program, links && program->object ? NULL : &job, options, building);
    announce(program, pfn_notify, user_data);
    handle_drop(program);
    return error;
}

/* Other threads may release or rebuild the programs while clang runs, so it gets copies. */
static cl_int copy_file(GpuFile *copy, GpuFile file)
{
    *copy = (GpuFile){file.name, duplicate(file.bytes, file.size), file.size};
    return copy->bytes ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static void free_files(GpuFile *files, size_t count)
{
    for (size_t i = 0; files && i < count; i++)
        free((void *)files[i].bytes);
    free(files);
}

static cl_int copy_header(GpuFile *copy, cl_program header, const char *name)
{
    if (!handle_is(header, &program_kind))
        return CL_INVALID_PROGRAM;
    if (!name || strchr(name, ';')) /* clang would take it for the name's end. */
        return CL_INVALID_VALUE;
    return header->source ? copy_file(copy, source_of(header, name)) : CL_INVALID_OPERATION;
}

cl_int clCompileProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                        cl_uint num_input_headers, const cl_program *input_headers, const char **header_include_names,
                        ProgramNotify *pfn_notify, void *user_data)
{
    LOCKED;
    cl_int error = check_program(program, num_devices, device_list, user_data && !pfn_notify);

    if (error)
        return error;
    if (!num_input_headers != !input_headers || !num_input_headers != !header_include_names)
        return CL_INVALID_VALUE;
    if (!program->source)
        return CL_INVALID_OPERATION;

    GpuFile source = source_of(program, NULL);
    GpuFile *headers = calloc(num_input_headers + (size_t)1, sizeof *headers);
    GpuJob job = {.inputs = &source,
                  .input_count = 1,
                  .headers = headers,
                  .header_count = num_input_headers,
                  .options = options,
                  .keeps_bitcode = true};

    error = headers ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < num_input_headers && !error; i++)
        error = copy_header(&headers[i], input_headers[i], header_include_names[i]);
    if (!error) {
        handle_hold(program);
        error = build(program, &job, options, compiling);
        announce(program, pfn_notify, user_data);
        handle_drop(program);
    }
    free_files(headers, num_input_headers);
    return error;
}

static cl_int copy_bitcode(GpuFile *copy, cl_program input)
{
    if (!handle_is(input, &program_kind))
        return CL_INVALID_PROGRAM;
    if (!input->binary || input->object || input->status == CL_BUILD_IN_PROGRESS)
        return CL_INVALID_OPERATION;
    return copy_file(copy, (GpuFile){NULL, input->binary, input->binary_size});
}

cl_program clLinkProgram(cl_context context, cl_uint num_devices, const cl_device_id *device_list, const char *options,
                         cl_uint num_input_programs, const cl_program *input_programs, ProgramNotify *pfn_notify,
                         void *user_data, cl_int *errcode_ret)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if (!num_input_programs || !input_programs || (user_data && !pfn_notify))
        return refuse(CL_INVALID_VALUE, errcode_ret);

    GpuFile *inputs = calloc(num_input_programs, sizeof *inputs);
    GpuJob job = {.inputs = inputs, .input_count = num_input_programs, .options = options, .links = true};
    cl_program program = inputs ? program_create(context) : NULL;
    cl_int error = program ? device_check_list(num_devices, device_list) : CL_OUT_OF_HOST_MEMORY;

    for (cl_uint i = 0; i < num_input_programs && !error; i++)
        error = copy_bitcode(&inputs[i], input_programs[i]);
    if (!error)
        error = build(program, &job, options, linking);
    free_files(inputs, num_input_programs);
    refuse(error, errcode_ret);
    /* After a failed link the host still gets the program, for its log. */
    if (!error || error == CL_LINK_PROGRAM_FAILURE) {
        announce(program, pfn_notify, user_data);
        return program;
    }
    if (program)
        handle_abandon(program);
    return NULL;
}
