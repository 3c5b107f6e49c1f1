/* Buffers and sub-buffers. */
#include <utlist.h>

#include "system/opencl/driver.h"

typedef void CL_CALLBACK BufferNotify(cl_mem buffer, void *user_data);

enum {
    KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    PLACEMENT = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

static void destroy_buffer(void *object)
{
    cl_mem buffer = object;
    MappedRange *mapping, *next_mapping;
    Callback *callback, *next_callback;

    LL_FOREACH_SAFE (buffer->mappings, mapping, next_mapping)
        free(mapping);
    LL_FOREACH_SAFE (buffer->destructors, callback, next_callback)
        driver_defer(callback);
    if (buffer->parent)
        handle_drop(buffer->parent);
    else
        gpu_free(buffer->handle.context->gpu, &buffer->memory);
}

const HandleKind buffer_kind = {CL_INVALID_MEM_OBJECT, destroy_buffer};

static bool are_valid(cl_mem_flags flags)
{
    return !(flags & ~(cl_mem_flags)(KERNEL_ACCESS | HOST_ACCESS | PLACEMENT)) &&
           __builtin_popcount(flags & KERNEL_ACCESS) <= 1 && __builtin_popcount(flags & HOST_ACCESS) <= 1 &&
           (!(flags & CL_MEM_USE_HOST_PTR) || (flags & PLACEMENT) == CL_MEM_USE_HOST_PTR);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr, cl_int *errcode_ret)
{
    LOCKED;
    GpuBuffer memory;

    if (!handle_is(context, &context_kind))
        return refuse(CL_INVALID_CONTEXT, errcode_ret);
    if (!are_valid(flags))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (!size || size > GPU_MAX_BUFFER_SIZE)
        return refuse(CL_INVALID_BUFFER_SIZE, errcode_ret);
    if (!host_ptr != !(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)))
        return refuse(CL_INVALID_HOST_PTR, errcode_ret);
    if (!gpu_allocate(context->gpu, size, &memory))
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, errcode_ret);

    cl_mem buffer = handle_create(&buffer_kind, sizeof *buffer, context);

    if (!buffer) {
        gpu_free(context->gpu, &memory);
        return refuse(CL_OUT_OF_HOST_MEMORY, errcode_ret);
    }
    buffer->flags = flags ? flags : CL_MEM_READ_WRITE;
    buffer->memory = memory;
    buffer->host = flags & CL_MEM_USE_HOST_PTR ? host_ptr : NULL;
    if (host_ptr)
        memcpy(memory.bytes, host_ptr, size);
    return deliver(buffer, errcode_ret);
}

/* A sub-buffer may allow less than its parent does, and no more. */
static bool inherit_flags(cl_mem_flags *flags, cl_mem_flags parent)
{
    cl_mem_flags kernel = *flags & KERNEL_ACCESS;
    cl_mem_flags host = *flags & HOST_ACCESS;

    if (!are_valid(*flags) || *flags & PLACEMENT)
        return false;
    if (kernel && parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY) & ~kernel)
        return false;
    if (host && host != CL_MEM_HOST_NO_ACCESS && parent & HOST_ACCESS & ~host)
        return false;
    *flags |= parent & (PLACEMENT | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    return true;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
                         const void *buffer_create_info, cl_int *errcode_ret)
{
    LOCKED;
    const cl_buffer_region *region = buffer_create_info;

    if (!handle_is(buffer, &buffer_kind) || buffer->parent)
        return refuse(CL_INVALID_MEM_OBJECT, errcode_ret);
    if (!inherit_flags(&flags, buffer->flags) || buffer_create_type != CL_BUFFER_CREATE_TYPE_REGION || !region ||
        region->origin > buffer->memory.size || region->size > buffer->memory.size - region->origin)
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if (!region->size)
        return refuse(CL_INVALID_BUFFER_SIZE, errcode_ret);
    if (region->origin % BUFFER_ALIGNMENT)
        return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, errcode_ret);

    cl_mem part = handle_create(&buffer_kind, sizeof *part, buffer->handle.context);

    if (part) {
        part->flags = flags;
        part->memory = (GpuBuffer){buffer->memory.address + region->origin, region->size,
                                   buffer->memory.bytes + region->origin, .slack = 0};
        part->host = buffer->host ? buffer->host + region->origin : NULL;
        part->parent = buffer;
        part->origin = region->origin;
        handle_hold(buffer);
    }
    return deliver(part, errcode_ret);
}

cl_int clRetainMemObject(cl_mem memobj)
{
    return handle_retain(memobj, &buffer_kind);
}

cl_int clReleaseMemObject(cl_mem memobj)
{
    return handle_release(memobj, &buffer_kind);
}

static void notify(const Callback *callback)
{
    ((BufferNotify *)callback->function)(callback->object, callback->user_data);
}

cl_int clSetMemObjectDestructorCallback(cl_mem memobj, BufferNotify *pfn_notify, void *user_data)
{
    LOCKED;
    Callback model = {notify, (void (*)(void))pfn_notify, memobj, user_data, .holds_object = false};

    if (!handle_is(memobj, &buffer_kind))
        return CL_INVALID_MEM_OBJECT;
    if (!pfn_notify)
        return CL_INVALID_VALUE;

    Callback *callback = duplicate(&model, sizeof model);

    if (!callback)
        return CL_OUT_OF_HOST_MEMORY;
    LL_PREPEND(memobj->destructors, callback);
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem memobj, cl_mem_info param_name, size_t param_value_size, void *param_value,
                          size_t *param_value_size_ret)
{
    LOCKED;
    const MappedRange *mapping;
    cl_uint map_count;

    if (!handle_is(memobj, &buffer_kind))
        return CL_INVALID_MEM_OBJECT;
    LL_COUNT(memobj->mappings, mapping, map_count);

    const Fact facts[] = {
        VALUE(CL_MEM_TYPE, cl_mem_object_type, CL_MEM_OBJECT_BUFFER),
        VALUE(CL_MEM_FLAGS, cl_mem_flags, memobj->flags),
        VALUE(CL_MEM_SIZE, size_t, memobj->memory.size),
        VALUE(CL_MEM_HOST_PTR, void *, memobj->host),
        VALUE(CL_MEM_MAP_COUNT, cl_uint, map_count),
        VALUE(CL_MEM_REFERENCE_COUNT, cl_uint, memobj->handle.references),
        VALUE(CL_MEM_CONTEXT, cl_context, memobj->handle.context),
        VALUE(CL_MEM_ASSOCIATED_MEMOBJECT, cl_mem, memobj->parent),
        VALUE(CL_MEM_OFFSET, size_t, memobj->origin),
        {0},
    };

    return answer(facts, param_name, param_value_size, param_value, param_value_size_ret);
}
