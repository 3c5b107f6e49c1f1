/* The SPEC of --arg. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/run_gpu.h"
#include "decode/basics.h"

typedef struct {
    char where[80]; /* for messages */
    char *rest;     /* what has not been read */
    const GpuParameter *parameter;
    RunArgument made;
} Spec;

static bool skip(Spec *spec, const char *word)
{
    bool is_there = after_prefix_in_any_case(spec->rest, word);

    spec->rest += is_there ? strlen(word) : 0;
    return is_there;
}

static bool skip_type(Spec *spec, GpuType *type)
{
    const char *end = gpu_read_type(spec->rest, type);

    if (!end || !strchr(":xX", *end))
        return false;
    spec->rest += end - spec->rest;
    return true;
}

/* The parameter's type, or the one that it points to, if OpenCL C has it built in. */
static bool find_declared_type(const Spec *spec, GpuType *type)
{
    const char *end = spec->parameter ? gpu_read_type(spec->parameter->type, type) : NULL;

    return end && (!*end || *end == '*');
}

/* Reads "xCOUNT" and gives the size in bytes, or 0 if there is no count. */
static size_t read_size(Spec *spec, const GpuType *type)
{
    size_t element = type->lanes * type->lane.bits / 8;

    if (!skip(spec, "x"))
        return 0;

    char *count = run_allocated(strndup(spec->rest, strcspn(spec->rest, ":")));
    size_t size = element * run_parse_number(spec->where, count, 1, GPU_MAX_BUFFER_SIZE / element);

    spec->rest += strlen(count);
    free(count);
    return size;
}

static void read_value(Spec *spec)
{
    const GpuParameter *parameter = spec->parameter;
    GpuType type, declared;
    bool is_declared = find_declared_type(spec, &declared);

    if (!strchr(spec->rest, ':') && is_declared)
        type = declared;
    else if (!parameter && strspn(spec->rest, "+-.0123456789"))
        run_fail("%s: the object does not say what type this has; write it as in i32:5 or f32:1.5", spec->where);
    else if (!skip_type(spec, &type) || !skip(spec, ":"))
        run_fail("%s: not a form such as i32:5, f32:1,2, in:f32:1,2, out:u8x64 or local:256; see 'tercet run --help'",
                 spec->where);

    Bytes values = gpu_read_values(spec->where, &type.lane, spec->rest);
    size_t lane = type.lane.bits / 8;
    size_t size = values.size == 3 * lane && (!parameter || is_declared) ? 4 * lane : values.size;

    if (type.lanes > 1 && size != type.lanes * lane)
        run_fail("%s: the wrong number of values for its type", spec->where);
    if (!parameter && (!powerof2(size) || size > 16 * lane))
        run_fail("%s: a vector has 2, 3, 4, 8 or 16 values", spec->where);
    if (parameter && size != parameter->size)
        run_fail("%s has %zu bytes, and '%s %s' has %u", spec->where, size, parameter->type, parameter->name,
                 parameter->size);
    if (is_declared && (declared.lane.kind == LANE_FLOAT) != (type.lane.kind == LANE_FLOAT))
        run_fail("%s: '%s %s' takes %s", spec->where, parameter->type, parameter->name, declared.lane.name);
    spec->made.argument =
        (GpuArgument){GPU_VALUE, size, parameter ? parameter->alignment : size, .value = values.bytes};
}

static void read_local(Spec *spec)
{
    GpuType type = {*LANE_TYPE("u8"), 1};
    GpuArgument *argument = &spec->made.argument;

    argument->kind = GPU_LOCAL;
    argument->alignment = spec->parameter ? spec->parameter->alignment : sizeof(GpuVector);
    if (!skip_type(spec, &type))
        argument->size = run_parse_number(spec->where, spec->rest, 1, UINT32_MAX);
    else if (!(argument->size = read_size(spec, &type)) || *spec->rest)
        run_fail("%s: give a size, as in local:256 or local:f32x64", spec->where);
}

/* The contents repeat to fill the size. */
static void fill_buffer(Spec *spec, Gpu *gpu, size_t size, Bytes contents)
{
    GpuBuffer *buffer = &spec->made.argument.buffer;

    if (!size)
        run_fail("%s: the buffer would be empty; give a count, as in f32x64, values, or from=FILE", spec->where);
    if (contents.size && size % contents.size)
        run_fail("%s: %zu bytes do not fill a buffer of %zu evenly", spec->where, contents.size, size);
    if (!gpu_allocate(gpu, size, buffer))
        run_fail("%s: no room for it in the chip's %d MiB, or in the host's memory", spec->where, GPU_MEMORY_SIZE_MIB);
    for (size_t at = 0; contents.size && at < size; at += contents.size)
        memcpy(buffer->bytes + at, contents.bytes, contents.size);
    free(contents.bytes);
}

static void cut_destination(Spec *spec)
{
    char *mark = strcasestr(spec->rest, ":to=");

    if (!mark)
        return;
    if (!spec->made.is_output)
        run_fail("%s: only an out: buffer is saved", spec->where);
    *mark = '\0';
    spec->made.destination = run_allocated(strdup(mark + strlen(":to=")));
    run_check_output(spec->made.destination);
}

static void read_buffer(Spec *spec, Gpu *gpu)
{
    Bytes contents = {NULL, 0};
    GpuType type;

    cut_destination(spec);
    if (!skip_type(spec, &type))
        run_fail("%s: a buffer starts with its type: u8 to u64, i8 to i64, f16, f32, f64, or one such as float4",
                 spec->where);

    size_t size = read_size(spec, &type);

    if (skip(spec, ":from=")) {
        contents = gpu_read_buffer(spec->rest, &type.lane);
        if (size && size != contents.size)
            run_fail("%s: the file gives %zu bytes, not %zu", spec->where, contents.size, size);
    } else if (skip(spec, ":")) {
        contents = gpu_read_values(spec->where, &type.lane, spec->rest);
    }
    if (!size && contents.size % (type.lanes * type.lane.bits / 8))
        run_fail("%s: %zu bytes are not a whole number of that type", spec->where, contents.size);
    spec->made.lane = type.lane;
    fill_buffer(spec, gpu, size ? size : contents.size, contents);
}

static void check_kind(const Spec *spec)
{
    static const struct {
        int kind;
        const char *remedy;
    } wanted[] = {
        [GPU_TAKES_VALUE] = {GPU_VALUE, "a value, as in i32:5"},
        [GPU_TAKES_GLOBAL] = {GPU_BUFFER, "a buffer, as in out:f32x64 or in:f32:1,2"},
        [GPU_TAKES_CONSTANT] = {GPU_BUFFER, "a buffer, as in in:f32:1,2"},
        [GPU_TAKES_LOCAL] = {GPU_LOCAL, "a size, as in local:256"},
        [GPU_TAKES_IMAGE] = {-1, "an image, which kernels cannot have here"},
        [GPU_TAKES_SAMPLER] = {-1, "a sampler, which kernels cannot have here"},
    };
    const GpuParameter *parameter = spec->parameter;

    if (parameter && wanted[parameter->kind].kind != (int)spec->made.argument.kind)
        run_fail("%s: '%s %s' takes %s", spec->where, parameter->type, parameter->name, wanted[parameter->kind].remedy);
}

RunArgument gpu_read_argument(Gpu *gpu, const char *text, const GpuParameter *parameter)
{
    char *copy = run_allocated(strdup(text));
    Spec spec = {.rest = copy, .parameter = parameter};
    bool is_null = strcasecmp(text, "null") == 0;

    snprintf(spec.where, sizeof spec.where, "--arg %.60s%s", text, strlen(text) > 60 ? "..." : "");
    spec.made.is_output = skip(&spec, "out:") || skip(&spec, "inout:");
    if (is_null || spec.made.is_output || skip(&spec, "in:"))
        spec.made.argument.kind = GPU_BUFFER;
    else
        spec.made.argument.kind = skip(&spec, "local:") ? GPU_LOCAL : GPU_VALUE;
    check_kind(&spec);
    if (spec.made.argument.kind == GPU_VALUE)
        read_value(&spec);
    else if (spec.made.argument.kind == GPU_LOCAL)
        read_local(&spec);
    else if (!is_null)
        read_buffer(&spec, gpu);
    free(copy);
    return spec.made;
}
