/* A shader's run, from the options to its outputs. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/run_gpu.h"
#include "decode/basics.h"

static const LaneType floats = {"f32", 32, LANE_FLOAT};

typedef struct {
    GpuVector *values;
    size_t count;
} Vectors;

/* [TYPE:]X[,Y[,Z[,W]]], where what is left out is 0. */
static GpuVector read_vector(const char *where, const char *text)
{
    GpuType type = {floats, 1};
    const char *values = strchr(text, ':');
    GpuVector vector = {0};

    if (values && (gpu_read_type(text, &type) != values || type.lane.bits != 32))
        run_fail("%s: the type in '%s' is not f32, i32 or u32", where, text);

    Bytes bytes = gpu_read_values(where, &type.lane, values ? values + 1 : text);

    if (bytes.size > sizeof vector)
        run_fail("%s: '%s' has more than four values; put a '/' between vectors", where, text);
    memcpy(&vector, bytes.bytes, bytes.size);
    free(bytes.bytes);
    return vector;
}

/* VECTOR/VECTOR... or from=FILE */
static Vectors read_vectors(const char *where, const char *text)
{
    const char *path = after_prefix_in_any_case(text, "from=");

    if (path) {
        Bytes file = gpu_read_buffer(path, &floats);

        if (!file.size || file.size % sizeof(GpuVector))
            run_fail("%s %s: the file gives %zu bytes, and each vector has 16", where, text, file.size);
        return (Vectors){(GpuVector *)file.bytes, file.size / sizeof(GpuVector)};
    }

    Vectors vectors = {run_allocated(calloc(strlen(text) + 1, sizeof(GpuVector))), 0};
    char *copy = run_allocated(strdup(text));

    for (char *rest = copy; rest;)
        vectors.values[vectors.count++] = read_vector(where, strsep(&rest, "/"));
    free(copy);
    return vectors;
}

/* Reads the number that the text starts with, if `mark` follows it. */
static unsigned read_prefix(const char *where, char **text, const char *mark, unsigned count, unsigned otherwise)
{
    size_t length = strspn(*text, "0123456789");

    if (!length || (*text)[length] != *mark)
        return otherwise;
    return run_parse_number(where, strsep(text, mark), 0, count - 1);
}

/* [BUFFER:][INDEX=]VECTORS */
static void add_constants(GpuShading *shading, char *text)
{
    unsigned buffer = read_prefix("--constant's buffer", &text, ":", GPU_CONSTANT_BUFFERS, 0);
    size_t count = shading->constants[buffer].count;
    size_t first = read_prefix("--constant's index", &text, "=", GPU_MAX_CONSTANTS, count);
    Vectors vectors = read_vectors("--constant", text);
    GpuVector *values = (GpuVector *)shading->constants[buffer].values;

    if (first + vectors.count > GPU_MAX_CONSTANTS)
        run_fail("--constant: a buffer holds %d vectors", GPU_MAX_CONSTANTS);
    if (!values)
        values = run_allocated(calloc(GPU_MAX_CONSTANTS, sizeof *values));
    memcpy(values + first, vectors.values, vectors.count * sizeof *values);
    shading->constants[buffer].values = values;
    shading->constants[buffer].count = MAX(count, first + vectors.count);
    free(vectors.values);
}

static bool cut_suffix(char *text, const char *word)
{
    char *comma = strrchr(text, ',');

    if (!comma || strcasecmp(comma + 1, word) != 0)
        return false;
    *comma = '\0';
    return true;
}

/* [UNIT=]FILE[,nearest|,linear][,clamp|,repeat] */
static void add_texture(GpuShading *shading, char *text)
{
    unsigned unused = 0;
    bool is_linear = false, repeats = false;

    while (unused < R600_TEXTURES && shading->textures[unused].texels)
        unused++;

    unsigned unit = read_prefix("--texture's unit", &text, "=", R600_TEXTURES, unused);

    if (unit == R600_TEXTURES)
        run_fail("--texture: there are only %d units", R600_TEXTURES);
    for (int pass = 0; pass < 2; pass++) {
        is_linear |= !cut_suffix(text, "nearest") && cut_suffix(text, "linear");
        repeats |= !cut_suffix(text, "clamp") && cut_suffix(text, "repeat");
    }
    shading->textures[unit] = gpu_read_texture(text);
    shading->textures[unit].is_linear = is_linear;
    shading->textures[unit].repeats = repeats;
}

/* Returns how many inputs there are. */
static size_t read_shading(GpuRun *run, GpuShading *shading, Vectors inputs[GPU_MAX_INPUTS])
{
    size_t count = 0;

    shading->watch = run->watch;
    for (const RunOption *option = run->options; option < run->options + run->option_count; option++) {
        char *text = run_allocated(strdup(option->value ? option->value : ""));

        if (option->id == OPTION_CONSTANT)
            add_constants(shading, text);
        else if (option->id == OPTION_TEXTURE)
            add_texture(shading, text);
        else if (option->id == OPTION_INPUT && count == GPU_MAX_INPUTS)
            run_fail("--input: a shader has at most %d", GPU_MAX_INPUTS);
        else if (option->id == OPTION_INPUT)
            inputs[count++] = read_vectors("--input", text);
        free(text);
    }
    for (size_t i = 0; i < count; i++)
        gpu_keep(run, inputs[i].values);
    for (int i = 0; i < GPU_CONSTANT_BUFFERS; i++)
        gpu_keep(run, shading->constants[i].values);
    for (int i = 0; i < R600_TEXTURES; i++)
        gpu_keep(run, shading->textures[i].texels);
    return count;
}

static GpuPlane plane_of(Vectors input)
{
    GpuPlane plane = {0};

    if (input.count * sizeof *input.values > sizeof plane)
        run_fail("--input: a pixel shader's is VALUE[/CHANGE ACROSS[/CHANGE DOWN]], not %zu vectors", input.count);
    memcpy(&plane, input.values, input.count * sizeof *input.values);
    return plane;
}

GpuWork *plan_pixel_shader(GpuRun *run)
{
    const char *target = gpu_option(run, OPTION_TARGET);
    Vectors inputs[GPU_MAX_INPUTS] = {0};
    GpuPlane *planes = gpu_keep(run, run_allocated(calloc(GPU_MAX_INPUTS, sizeof *planes)));
    uint32_t size[2] = {1, 1};
    GpuPicture *picture = run->plan = run_allocated(malloc(sizeof *picture));

    *picture = (GpuPicture){.inputs = planes, .target = target ? run_parse_number("--target", target, 0, 7) : 0};
    if (!gpu_option_sizes(run, OPTION_GLOBAL, 1, size, 2) || size[0] > GPU_MAX_GRID || size[1] > GPU_MAX_GRID)
        run_fail("a pixel shader needs --global WIDTH,HEIGHT, each at most %d", GPU_MAX_GRID);
    picture->width = size[0];
    picture->height = size[1];
    picture->input_count = read_shading(run, &picture->shading, inputs);
    for (size_t i = 0; i < picture->input_count; i++)
        planes[i] = plane_of(inputs[i]);
    picture->pixels = gpu_keep(run, run_allocated(calloc((size_t)size[0] * size[1], sizeof *picture->pixels)));
    return gpu_pixel_work(run->program, picture, &run->report);
}

void finish_pixel_shader(const GpuRun *run)
{
    const GpuPicture *picture = run->plan;

    if (gpu_wants_picture(run))
        return;
    for (uint32_t i = 0; i < picture->width * picture->height; i++) {
        printf("%u,%u:", i % picture->width, i / picture->width);
        gpu_print_values(&floats, &picture->pixels[i], sizeof *picture->pixels);
    }
}

/* The debugger's checkpoints do not hold the pixels, so those of the future are left out here. */
Picture picture_of_pixel_shader(const GpuRun *run, uint64_t items)
{
    const GpuPicture *shaded = run->plan;
    const uint64_t all = (uint64_t)shaded->width * shaded->height;
    Picture picture = gpu_picture(shaded->width, shaded->height, 4, &floats, shaded->pixels);

    if (items < all)
        memset(picture.bytes + items * picture.channels, 0, (all - items) * picture.channels);
    return picture;
}

static void print_vertex(const GpuVertices *vertices, uint32_t vertex)
{
    enum { FIRST_STREAM = GPU_POSITIONS + GPU_PARAMETERS };

    for (int i = 0; i < GPU_VERTEX_OUTPUTS; i++) {
        if (!vertices->outputs[i])
            continue;
        if (i < GPU_POSITIONS)
            printf("%u position%d:", vertex, i);
        else if (i < FIRST_STREAM)
            printf("%u parameter%d:", vertex, i - GPU_POSITIONS);
        else
            printf("%u stream%d[%d]:", vertex, (i - FIRST_STREAM) / GPU_STREAM_VECTORS,
                   (i - FIRST_STREAM) % GPU_STREAM_VECTORS);
        gpu_print_values(&floats, &vertices->outputs[i][vertex], sizeof(GpuVector));
    }
}

GpuWork *plan_vertex_shader(GpuRun *run)
{
    Vectors inputs[GPU_MAX_INPUTS] = {0};
    GpuVertices *vertices = run->plan = run_allocated(calloc(1, sizeof *vertices));

    vertices->attribute_count = read_shading(run, &vertices->shading, inputs);
    if (!gpu_option_sizes(run, OPTION_GLOBAL, 1, &vertices->count, 1) && vertices->attribute_count)
        vertices->count = inputs[0].count;
    if (!vertices->count)
        run_fail("a vertex shader needs --input, or --global with the number of vertices");
    for (size_t i = 0; i < vertices->attribute_count; i++) {
        if (inputs[i].count != vertices->count)
            run_fail("--input: number %zu has %zu vectors for %u vertices", i + 1, inputs[i].count, vertices->count);
        vertices->attributes[i] = inputs[i].values;
    }
    return gpu_vertex_work(run->program, vertices, &run->report);
}

void free_vertex_outputs(const GpuRun *run)
{
    for (int i = 0; i < GPU_VERTEX_OUTPUTS; i++)
        free(((GpuVertices *)run->plan)->outputs[i]);
}

void finish_vertex_shader(const GpuRun *run)
{
    const GpuVertices *vertices = run->plan;

    for (uint32_t i = 0; i < vertices->count; i++)
        print_vertex(vertices, i);
}
