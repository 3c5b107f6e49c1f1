/* The commands that read, write, copy, fill, map and migrate buffers. Every copy is of a box: slices of rows. */
#include <sys/param.h>
#include <utlist.h>

#include "system/opencl/driver.h"

enum {
    HOST_CANNOT_READ = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_CANNOT_WRITE = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
};

/* One end of a copy, as the host gives it. */
typedef struct {
    bool is_host;
    const void *memory; /* a cl_mem, or the host's own */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} End;

typedef struct {
    uint8_t *start;
    size_t row_pitch, slice_pitch;
} Box;

typedef struct {
    Box to, from;
    size_t width, height, depth;
} Copy;

typedef struct {
    uint8_t *start;
    size_t size, pattern_size;
    uint8_t pattern[sizeof(cl_long16)];
} Fill;

static cl_int check_buffer(const Request *request, cl_mem buffer)
{
    if (!handle_is(buffer, &buffer_kind))
        return CL_INVALID_MEM_OBJECT;
    return buffer->handle.context == request->queue->handle.context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

static cl_int check_range(const Request *request, cl_mem buffer, size_t offset, size_t size)
{
    cl_int error = queue_check(request);

    if (error || (error = check_buffer(request, buffer)))
        return error;
    return offset > buffer->memory.size || size > buffer->memory.size - offset ? CL_INVALID_VALUE : CL_SUCCESS;
}

static uint8_t *row_of(const Copy *copy, const Box *box, size_t row)
{
    return box->start + row / copy->height * box->slice_pitch + row % copy->height * box->row_pitch;
}

static cl_int run_copy(void *data)
{
    const Copy *copy = data;

    for (size_t row = 0; row < copy->height * copy->depth; row++)
        memmove(row_of(copy, &copy->to, row), row_of(copy, &copy->from, row), copy->width);
    return CL_COMPLETE;
}

/* The rows of each box ascend, so one pass over both finds any two that meet. */
static bool overlaps(const Copy *copy)
{
    size_t rows = copy->height * copy->depth;

    for (size_t i = 0, j = 0; i < rows && j < rows;) {
        uintptr_t to = (uintptr_t)row_of(copy, &copy->to, i);
        uintptr_t from = (uintptr_t)row_of(copy, &copy->from, j);

        if (to + copy->width <= from)
            i++;
        else if (from + copy->width <= to)
            j++;
        else
            return true;
    }
    return false;
}

static bool add_offset(size_t *offset, const Box *box, size_t x, size_t y, size_t z)
{
    return !__builtin_mul_overflow(y, box->row_pitch, &y) && !__builtin_mul_overflow(z, box->slice_pitch, &z) &&
           !__builtin_add_overflow(*offset, x, offset) && !__builtin_add_overflow(*offset, y, offset) &&
           !__builtin_add_overflow(*offset, z, offset);
}

static cl_int find_box(const Request *request, const End *end, const size_t *region, Box *box)
{
    cl_mem buffer = end->is_host ? NULL : (cl_mem)end->memory;
    cl_int error = end->is_host ? CL_SUCCESS : check_buffer(request, buffer);
    size_t slice, first = 0;

    if (error)
        return error;
    if (!end->memory || !end->origin || !region || !region[0] || !region[1] || !region[2])
        return CL_INVALID_VALUE;
    box->row_pitch = end->row_pitch ? end->row_pitch : region[0];
    if (box->row_pitch < region[0] || __builtin_mul_overflow(box->row_pitch, region[1], &slice))
        return CL_INVALID_VALUE;
    box->slice_pitch = end->slice_pitch ? end->slice_pitch : slice;
    if (box->slice_pitch < slice || !add_offset(&first, box, end->origin[0], end->origin[1], end->origin[2]))
        return CL_INVALID_VALUE;

    size_t past = first;

    if (!add_offset(&past, box, region[0], region[1] - 1, region[2] - 1) || (buffer && past > buffer->memory.size))
        return CL_INVALID_VALUE;
    box->start = (buffer ? buffer->memory.bytes : (uint8_t *)end->memory) + first;
    return CL_SUCCESS;
}

static cl_int submit_copy(Request request, End to, End from, const size_t *region)
{
    LOCKED;
    Copy copy;
    cl_int error = queue_check(&request);

    if (error || (error = find_box(&request, &from, region, &copy.from)) ||
        (error = find_box(&request, &to, region, &copy.to)))
        return error;

    cl_mem target = to.is_host ? NULL : (cl_mem)to.memory;
    cl_mem source = from.is_host ? NULL : (cl_mem)from.memory;

    copy.width = region[0];
    copy.height = region[1];
    copy.depth = region[2];
    if ((source && !target && source->flags & HOST_CANNOT_READ) ||
        (target && !source && target->flags & HOST_CANNOT_WRITE))
        return CL_INVALID_OPERATION;
    if (target == source && copy.to.row_pitch != copy.from.row_pitch && copy.to.slice_pitch != copy.from.slice_pitch)
        return CL_INVALID_VALUE;
    if (target && source && overlaps(&copy))
        return CL_MEM_COPY_OVERLAP;
    return queue_submit(&request, (Work){run_copy, duplicate(&copy, sizeof copy), (void *[]){target, source}, 2});
}

#define LINE(is_host, memory, offset) ((End){is_host, memory, (size_t[]){offset, 0, 0}, 0, 0})

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read, size_t offset,
                           size_t size, void *ptr, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_READ_BUFFER, blocking_read), LINE(true, ptr, 0), LINE(false, buffer, offset),
                       (size_t[]){size, 1, 1});
}

cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write, size_t offset,
                            size_t size, const void *ptr, cl_uint num_events_in_wait_list,
                            const cl_event *event_wait_list, cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_WRITE_BUFFER, blocking_write), LINE(false, buffer, offset),
                       LINE(true, ptr, 0), (size_t[]){size, 1, 1});
}

cl_int clEnqueueCopyBuffer(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                           size_t dst_offset, size_t size, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_COPY_BUFFER, CL_FALSE), LINE(false, dst_buffer, dst_offset),
                       LINE(false, src_buffer, src_offset), (size_t[]){size, 1, 1});
}

cl_int clEnqueueReadBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                               const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                               size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                               size_t host_slice_pitch, void *ptr, cl_uint num_events_in_wait_list,
                               const cl_event *event_wait_list, cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_READ_BUFFER_RECT, blocking_read),
                       (End){true, ptr, host_origin, host_row_pitch, host_slice_pitch},
                       (End){false, buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_write,
                                const size_t *buffer_origin, const size_t *host_origin, const size_t *region,
                                size_t buffer_row_pitch, size_t buffer_slice_pitch, size_t host_row_pitch,
                                size_t host_slice_pitch, const void *ptr, cl_uint num_events_in_wait_list,
                                const cl_event *event_wait_list, cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_WRITE_BUFFER_RECT, blocking_write),
                       (End){false, buffer, buffer_origin, buffer_row_pitch, buffer_slice_pitch},
                       (End){true, ptr, host_origin, host_row_pitch, host_slice_pitch}, region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue command_queue, cl_mem src_buffer, cl_mem dst_buffer,
                               const size_t *src_origin, const size_t *dst_origin, const size_t *region,
                               size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch,
                               size_t dst_slice_pitch, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                               cl_event *event)
{
    return submit_copy(REQUEST(CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE),
                       (End){false, dst_buffer, dst_origin, dst_row_pitch, dst_slice_pitch},
                       (End){false, src_buffer, src_origin, src_row_pitch, src_slice_pitch}, region);
}

static cl_int run_fill(void *data)
{
    enum { CACHED = 1 << 14 };
    const Fill *fill = data;

    memcpy(fill->start, fill->pattern, MIN(fill->pattern_size, fill->size));
    for (size_t done = fill->pattern_size; done < fill->size; done += MIN(done, CACHED))
        memcpy(fill->start + done, fill->start, MIN(MIN(done, CACHED), fill->size - done));
    return CL_COMPLETE;
}

cl_int clEnqueueFillBuffer(cl_command_queue command_queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                           cl_event *event)
{
    LOCKED;
    Request request = REQUEST(CL_COMMAND_FILL_BUFFER, CL_FALSE);
    Fill fill = {.size = size, .pattern_size = pattern_size};
    cl_int error = check_range(&request, buffer, offset, size);

    if (error)
        return error;
    if (!pattern || !pattern_size || !powerof2(pattern_size) || pattern_size > sizeof fill.pattern ||
        (offset | size) % pattern_size)
        return CL_INVALID_VALUE;
    fill.start = buffer->memory.bytes + offset;
    memcpy(fill.pattern, pattern, pattern_size);
    return queue_submit(&request, (Work){run_fill, duplicate(&fill, sizeof fill), (void *[]){buffer}, 1});
}

static uint8_t *mapped_address(cl_mem buffer, const MappedRange *mapping)
{
    return (buffer->host ? buffer->host : buffer->memory.bytes) + mapping->offset;
}

/* A mapping is of the chip's own memory, and needs no copy, unless the host has given the buffer some. */
static cl_int submit_mapping(const Request *request, cl_mem buffer, const MappedRange *mapping, bool copies)
{
    Box host = {.start = mapped_address(buffer, mapping)};
    Box chip = {.start = buffer->memory.bytes + mapping->offset};
    bool maps = request->type == CL_COMMAND_MAP_BUFFER;
    Copy copy = {maps ? host : chip, maps ? chip : host, mapping->size, 1, copies && buffer->host};

    return queue_submit(request, (Work){run_copy, duplicate(&copy, sizeof copy), (void *[]){buffer}, 1});
}

void *clEnqueueMapBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_map, cl_map_flags map_flags,
                         size_t offset, size_t size, cl_uint num_events_in_wait_list, const cl_event *event_wait_list,
                         cl_event *event, cl_int *errcode_ret)
{
    LOCKED;
    Request request = REQUEST(CL_COMMAND_MAP_BUFFER, blocking_map);
    bool discards = map_flags == CL_MAP_WRITE_INVALIDATE_REGION;
    cl_int error = check_range(&request, buffer, offset, size);

    if (error)
        return refuse(error, errcode_ret);
    if (!size || (!discards && map_flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE)))
        return refuse(CL_INVALID_VALUE, errcode_ret);
    if ((map_flags & CL_MAP_READ && buffer->flags & HOST_CANNOT_READ) ||
        (map_flags & ~CL_MAP_READ && buffer->flags & HOST_CANNOT_WRITE))
        return refuse(CL_INVALID_OPERATION, errcode_ret);

    MappedRange *mapping = duplicate(&(MappedRange){offset, size, map_flags != CL_MAP_READ, NULL}, sizeof *mapping);
    void *address = NULL;

    handle_hold(buffer);
    error = mapping ? submit_mapping(&request, buffer, mapping, !discards) : CL_OUT_OF_HOST_MEMORY;
    if (error) {
        free(mapping);
    } else {
        LL_PREPEND(buffer->mappings, mapping);
        address = mapped_address(buffer, mapping);
    }
    handle_drop(buffer);
    return error ? refuse(error, errcode_ret) : deliver(address, errcode_ret);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue command_queue, cl_mem memobj, void *mapped_ptr,
                               cl_uint num_events_in_wait_list, const cl_event *event_wait_list, cl_event *event)
{
    LOCKED;
    Request request = REQUEST(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE);
    cl_int error = check_range(&request, memobj, 0, 0);

    if (error)
        return error;

    MappedRange **link = &memobj->mappings;

    while (*link && mapped_address(memobj, *link) != mapped_ptr)
        link = &(*link)->next;
    if (!*link)
        return CL_INVALID_VALUE;

    MappedRange mapping = **link;

    free(*link);
    *link = mapping.next;
    return submit_mapping(&request, memobj, &mapping, mapping.writes);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue command_queue, cl_uint num_mem_objects, const cl_mem *mem_objects,
                                  cl_mem_migration_flags flags, cl_uint num_events_in_wait_list,
                                  const cl_event *event_wait_list, cl_event *event)
{
    LOCKED;
    Request request = REQUEST(CL_COMMAND_MIGRATE_MEM_OBJECTS, CL_FALSE);
    cl_int error = queue_check(&request);

    if (error)
        return error;
    if (!num_mem_objects || !mem_objects ||
        flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < num_mem_objects && !error; i++)
        error = check_buffer(&request, mem_objects[i]);
    return error ? error : queue_submit(&request, (Work){0});
}
