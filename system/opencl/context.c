/* Contexts. Each has a simulated chip of its own. */
#include "system/opencl/driver.h"

typedef void CL_CALLBACK ContextNotify(const char *message, const void *info, size_t info_size, void *user_data);

static void destroy_context(void *object)
{
    cl_context context = object;

    if (context->gpu)
        gpu_destroy(context->gpu);
}

const HandleKind context_kind = {CL_INVALID_CONTEXT, destroy_context};

/* The count takes in the zero at the end. */
static cl_int check_properties(const cl_context_properties *properties, size_t *count)
{
    size_t i = 0;

    for (; properties && properties[i]; i += 2) {
        bool is_known = properties[i] == CL_CONTEXT_PLATFORM || properties[i] == CL_CONTEXT_INTEROP_USER_SYNC;

        if (!is_known || i > 2 || (i && properties[i] == properties[0]))
            return CL_INVALID_PROPERTY;
        if (properties[i] == CL_CONTEXT_PLATFORM && properties[i + 1] != (cl_context_properties)&the_platform)
            return CL_INVALID_PLATFORM;
    }
    *count = properties ? i + 1 : 0;
    return CL_SUCCESS;
}

static cl_context create(const cl_context_properties *properties, cl_int device_error, ContextNotify *notify,
                         void *user_data, cl_int *errcode_ret)
{
    LOCKED;
    size_t count = 0;
    cl_int error = check_properties(properties, &count);

    if (!error)
        error = user_data && !notify ? CL_INVALID_VALUE : device_error;
    if (error)
        return refuse(error, errcode_ret);

    cl_context context = handle_create(&context_kind, sizeof *context, NULL);

    if (!context)
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    for (; context->property_count < count; context->property_count++)
        context->properties[context->property_count] = properties[context->property_count];
    context->notify = notify;
    context->user_data = user_data;
    context->gpu = gpu_create(the_device.chip, the_device.engine);
    if (context->gpu)
        return deliver(context, errcode_ret);
    handle_abandon(context);
    return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
                           ContextNotify *pfn_notify, void *user_data, cl_int *errcode_ret)
{
    cl_int error = devices ? device_check_list(num_devices, devices) : CL_INVALID_VALUE;

    return create(properties, error, pfn_notify, user_data, errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type device_type,
                                   ContextNotify *pfn_notify, void *user_data, cl_int *errcode_ret)
{
    return create(properties, device_match(device_type), pfn_notify, user_data, errcode_ret);
}

cl_int clRetainContext(cl_context context)
{
    return handle_retain(context, &context_kind);
}

cl_int clReleaseContext(cl_context context)
{
    return handle_release(context, &context_kind);
}

cl_int clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size, void *param_value,
                        size_t *param_value_size_ret)
{
    LOCKED;

    if (!handle_is(context, &context_kind))
        return CL_INVALID_CONTEXT;

    const Fact facts[] = {
        VALUE(CL_CONTEXT_REFERENCE_COUNT, cl_uint, context->handle.references),
        VALUE(CL_CONTEXT_NUM_DEVICES, cl_uint, 1),
        VALUE(CL_CONTEXT_DEVICES, cl_device_id, &the_device),
        ARRAY(CL_CONTEXT_PROPERTIES, cl_context_properties, context->properties, context->property_count),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}

void context_notify(cl_context context, const char *message)
{
    if (context->notify)
        context->notify(message, NULL, 0, context->user_data);
}
