/* The platform, and its one device, which the environment sets up. */
#include <pthread.h>
#include <stdio.h>

#include "decode/number.h"
#include "system/gpu/choose.h"
#include "system/opencl/driver.h"

#define VERSION "OpenCL 1.2 Tercet " TERCET_VERSION

struct _cl_platform_id the_platform = {&driver_dispatch};
struct _cl_device_id the_device = {.dispatch = &driver_dispatch};

static const char *setting(const char *name, const char *otherwise)
{
    const char *value = getenv(name);

    return value && *value ? value : otherwise;
}

static const R600Chip *read_chip(void)
{
    const char *name = setting("TERCET_GPU", "cypress");
    const R600Chip *chip = gpu_chip_named(name);
    char choices[GPU_CHIP_LIST_SIZE];

    if (chip && chip->generation >= R600_GEN_EVERGREEN)
        return chip;
    fprintf(stderr, "tercet: TERCET_GPU: %s '%s'; choose from %s\n", chip ? "only shaders run on" : "unknown chip",
            name, gpu_list_chips(R600_GEN_EVERGREEN, choices));
    return NULL;
}

static void read_settings(void)
{
    const char *engine = setting("TERCET_ENGINE", "auto");
    const char *limit = setting("TERCET_LIMIT", "0");
    const char *check = setting("TERCET_CHECK", "0");

    the_device.checks = strcmp(check, "1") == 0;
    if (!engine_named(engine, &the_device.engine))
        fprintf(stderr, "tercet: TERCET_ENGINE: unknown engine '%s'; choose from " ENGINE_NAMES "\n", engine);
    else if (!number_parse(limit, &the_device.limit))
        fprintf(stderr, "tercet: TERCET_LIMIT needs a whole number of instructions, not '%s'\n", limit);
    else if (!the_device.checks && strcmp(check, "0") != 0)
        fprintf(stderr, "tercet: TERCET_CHECK is 0 or 1, not '%s'\n", check);
    else
        the_device.chip = read_chip();
}

cl_int device_match(cl_device_type type)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const cl_device_type ours = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_GPU;
    const cl_device_type known = ours | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;

    if (type != CL_DEVICE_TYPE_ALL && (!type || type & ~known))
        return CL_INVALID_DEVICE_TYPE;
    pthread_once(&once, read_settings);
    return type & ours && the_device.chip ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int device_check_list(cl_uint count, const cl_device_id *devices)
{
    if (!count != !devices)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != &the_device)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    if (platforms ? !num_entries : !num_platforms)
        return CL_INVALID_VALUE;
    if (platforms)
        *platforms = &the_platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret)
{
    const Fact facts[] = {
        TEXT(CL_PLATFORM_PROFILE, "FULL_PROFILE"),
        TEXT(CL_PLATFORM_VERSION, VERSION),
        TEXT(CL_PLATFORM_NAME, "Tercet"),
        TEXT(CL_PLATFORM_VENDOR, "Tercet"),
        TEXT(CL_PLATFORM_EXTENSIONS, "cl_khr_icd"),
        TEXT(CL_PLATFORM_ICD_SUFFIX_KHR, "TERCET"),
        {0},
    };

    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id *devices,
                      cl_uint *num_devices)
{
    if (platform && platform != &the_platform)
        return CL_INVALID_PLATFORM;
    if (devices ? !num_entries : !num_devices)
        return CL_INVALID_VALUE;

    cl_int error = device_match(device_type);

    if (devices && !error)
        *devices = &the_device;
    if (num_devices)
        *num_devices = !error;
    return error;
}

#define VECTOR_WIDTH(type, lanes)                                   \
    VALUE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_##type, cl_uint, lanes), \
        VALUE(CL_DEVICE_NATIVE_VECTOR_WIDTH_##type, cl_uint, lanes)

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void *param_value,
                       size_t *param_value_size_ret)
{
    if (device != &the_device)
        return CL_INVALID_DEVICE;

    static const size_t item_sizes[] = {GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE, GPU_MAX_GROUP_SIZE};
    const R600Chip *chip = device->chip;
    char name[64];

    snprintf(name, sizeof name, "Tercet %s", chip->name);

    const Fact facts[] = {
        VALUE(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU),
        VALUE(CL_DEVICE_PLATFORM, cl_platform_id, &the_platform),
        TEXT(CL_DEVICE_NAME, name),
        TEXT(CL_DEVICE_VENDOR, "Tercet"),
        VALUE(CL_DEVICE_VENDOR_ID, cl_uint, 0),
        TEXT(CL_DEVICE_PROFILE, "FULL_PROFILE"),
        TEXT(CL_DEVICE_VERSION, VERSION),
        TEXT(CL_DRIVER_VERSION, TERCET_VERSION),
        TEXT(CL_DEVICE_OPENCL_C_VERSION, "OpenCL C 1.2 "),
        /* LLVM gets the global atomics wrong. */
        TEXT(CL_DEVICE_EXTENSIONS, "cl_khr_icd cl_khr_byte_addressable_store cl_khr_local_int32_base_atomics "
                                   "cl_khr_local_int32_extended_atomics"),
        TEXT(CL_DEVICE_BUILT_IN_KERNELS, ""),
        VALUE(CL_DEVICE_AVAILABLE, cl_bool, CL_TRUE),
        VALUE(CL_DEVICE_COMPILER_AVAILABLE, cl_bool, CL_TRUE),
        VALUE(CL_DEVICE_LINKER_AVAILABLE, cl_bool, CL_TRUE),
        VALUE(CL_DEVICE_REFERENCE_COUNT, cl_uint, 1),

        VALUE(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, gpu_compute_units()),
        VALUE(CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint, 1000), /* There is no clock, but hosts divide by it. */
        VALUE(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
        ARRAY(CL_DEVICE_MAX_WORK_ITEM_SIZES, size_t, item_sizes, 3),
        VALUE(CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t, GPU_MAX_GROUP_SIZE),
        VALUE(CL_DEVICE_EXECUTION_CAPABILITIES, cl_device_exec_capabilities, CL_EXEC_KERNEL),
        VALUE(CL_DEVICE_QUEUE_PROPERTIES, cl_command_queue_properties, CL_QUEUE_PROFILING_ENABLE),
        VALUE(CL_DEVICE_PROFILING_TIMER_RESOLUTION, size_t, 1),
        VALUE(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, cl_bool, CL_TRUE),
        VALUE(CL_DEVICE_PRINTF_BUFFER_SIZE, size_t, 0),

        VECTOR_WIDTH(CHAR, 4),
        VECTOR_WIDTH(SHORT, 4),
        VECTOR_WIDTH(INT, 4),
        VECTOR_WIDTH(LONG, 2),
        VECTOR_WIDTH(FLOAT, 4),
        VECTOR_WIDTH(DOUBLE, 0),
        VECTOR_WIDTH(HALF, 0),
        VALUE(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config,
              CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | (chip->has_fma ? CL_FP_FMA : 0)),
        VALUE(CL_DEVICE_DOUBLE_FP_CONFIG, cl_device_fp_config, 0),
        VALUE(CL_DEVICE_HALF_FP_CONFIG, cl_device_fp_config, 0),

        VALUE(CL_DEVICE_ADDRESS_BITS, cl_uint, 32),
        VALUE(CL_DEVICE_ENDIAN_LITTLE, cl_bool, CL_TRUE),
        VALUE(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong, (cl_ulong)GPU_MEMORY_SIZE_MIB << 20),
        VALUE(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong, GPU_MAX_BUFFER_SIZE),
        VALUE(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong, GPU_MAX_BUFFER_SIZE),
        VALUE(CL_DEVICE_MAX_CONSTANT_ARGS, cl_uint, GPU_MAX_PARAMETER_SIZE / sizeof(cl_uint)),
        VALUE(CL_DEVICE_MAX_PARAMETER_SIZE, size_t, GPU_MAX_PARAMETER_SIZE),
        VALUE(CL_DEVICE_MEM_BASE_ADDR_ALIGN, cl_uint, BUFFER_ALIGNMENT * 8),
        VALUE(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, BUFFER_ALIGNMENT),
        VALUE(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type, CL_NONE),
        VALUE(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint, 0),
        VALUE(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, cl_ulong, 0),
        VALUE(CL_DEVICE_LOCAL_MEM_TYPE, cl_device_local_mem_type, CL_LOCAL),
        VALUE(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong, chip->lds_size),
        VALUE(CL_DEVICE_ERROR_CORRECTION_SUPPORT, cl_bool, CL_FALSE),
        VALUE(CL_DEVICE_HOST_UNIFIED_MEMORY, cl_bool, CL_FALSE),

        VALUE(CL_DEVICE_IMAGE_SUPPORT, cl_bool, CL_FALSE),
        VALUE(CL_DEVICE_MAX_READ_IMAGE_ARGS, cl_uint, 0),
        VALUE(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, cl_uint, 0),
        VALUE(CL_DEVICE_MAX_SAMPLERS, cl_uint, 0),
        VALUE(CL_DEVICE_IMAGE2D_MAX_WIDTH, size_t, 0),
        VALUE(CL_DEVICE_IMAGE2D_MAX_HEIGHT, size_t, 0),
        VALUE(CL_DEVICE_IMAGE3D_MAX_WIDTH, size_t, 0),
        VALUE(CL_DEVICE_IMAGE3D_MAX_HEIGHT, size_t, 0),
        VALUE(CL_DEVICE_IMAGE3D_MAX_DEPTH, size_t, 0),
        VALUE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t, 0),
        VALUE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, size_t, 0),

        VALUE(CL_DEVICE_PARENT_DEVICE, cl_device_id, NULL),
        VALUE(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, cl_uint, 0),
        VALUE(CL_DEVICE_PARTITION_PROPERTIES, cl_device_partition_property, 0),
        VALUE(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain, 0),
        VALUE(CL_DEVICE_PARTITION_TYPE, cl_device_partition_property, 0),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clRetainDevice(cl_device_id device)
{
    return device_check_list(1, &device);
}

cl_int clUnloadCompiler(void)
{
    return CL_SUCCESS;
}

cl_int clUnloadPlatformCompiler(cl_platform_id platform)
{
    return platform == &the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}
