/* Each wavefront of a shader is set up, run and read out by itself. */
#include "system/gpu/shader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "system/gpu/work.h"

enum { CHUNK_ITEMS = 1024 };

_Static_assert(R600_OUTPUT_POSITION + GPU_VERTEX_OUTPUTS == R600_OUTPUTS, "a vertex shader has the rest");

typedef struct Shader {
    Work work;
    const GpuShading *shading;
    const GpuPicture *picture; /* one of these two */
    GpuVertices *vertices;
    const GpuPlane *planes;
    size_t plane_count;
    void (*fill)(const struct Shader *shader, R600Lanes *file, uint64_t first, unsigned count);
    bool (*drain)(struct Shader *shader, const R600Cpu *unit, uint64_t first);
    bool lacks_memory;
} Shader;

static void prepare(Worker *worker)
{
    const Shader *shader = (const Shader *)worker->work;
    R600Cpu *unit = worker->unit;

    memset(unit->parameters, 0, sizeof unit->parameters);
    if (shader->plane_count)
        memcpy(unit->parameters, shader->planes, shader->plane_count * sizeof *shader->planes);
    r600_start_alone(unit, shader->work.program->code.address, 1);
}

static bool run_chunk(Worker *worker)
{
    Shader *shader = (Shader *)worker->work;
    const GpuProgram *program = shader->work.program;
    R600Cpu *unit = worker->unit;
    uint64_t width = program->gpu->chip->wavefront_size,
             end = MIN((worker->chunk + 1) * CHUNK_ITEMS, shader->work.items);

    for (worker->first_item = worker->chunk * CHUNK_ITEMS; worker->first_item < end; worker->first_item += width) {
        unsigned count = (unsigned)MIN(width, end - worker->first_item);

        r600_start_alone(unit, program->code.address, count);
        memset(unit->exported, 0, sizeof unit->exported);
        shader->fill(shader, unit->files[0], worker->first_item, count);
        if (!worker_run(worker) || !shader->drain(shader, unit, worker->first_item))
            return false;
    }
    return true;
}

/* Copies the components that were exported, by lanes that have not been killed. */
static void copy_output(const R600Cpu *unit, unsigned output, GpuVector *to)
{
    for (unsigned c = 0; c < 4; c++)
        for (uint64_t lanes = unit->exported[4 * output + c] & unit->now.alive; lanes; lanes &= lanes - 1)
            to[__builtin_ctzll(lanes)].u[c] = unit->outputs[4 * output + c].lane[__builtin_ctzll(lanes)];
}

static GpuOutcome shade(Shader *shader, GpuStage stage)
{
    Work *work = &shader->work;
    Gpu *gpu = work->program->gpu;
    const GpuShading *shading = shader->shading;

    if (work->program->function->stage != stage)
        return gpu_refuse(work->program, work->report, "it is not a %s shader",
                          stage == GPU_PIXEL ? "pixel" : "vertex");
    for (unsigned i = 0; i < GPU_CONSTANT_BUFFERS; i++) {
        if (shading->constants[i].count > GPU_MAX_CONSTANTS)
            return gpu_refuse(work->program, work->report, "a constant buffer holds at most %d vectors",
                              GPU_MAX_CONSTANTS);
        work->device.buffers[i] = (R600Buffer){
            {0, (uint32_t)(shading->constants[i].count * sizeof(GpuVector)), (uint8_t *)shading->constants[i].values},
            sizeof(GpuVector)};
    }
    memcpy(work->device.textures, shading->textures, sizeof shading->textures);
    work->watch = &shading->watch;
    work->prepare = prepare;
    work->run_chunk = run_chunk;
    work->chunks = howmany(work->items, CHUNK_ITEMS);
    work->report->counts.wavefronts = howmany(work->items, gpu->chip->wavefront_size);
    pthread_mutex_lock(&gpu->lock);
    for (size_t i = 0; i < GPU_CONSTANT_BUFFERS; i++)
        if (work->device.buffers[i].range.size)
            memcpy(gpu->constants + i * R600_CONSTANT_BUFFER_SIZE, shading->constants[i].values,
                   work->device.buffers[i].range.size);

    GpuOutcome outcome = work_run(work);
    for (size_t i = 0; i < GPU_CONSTANT_BUFFERS; i++)
        memset(gpu->constants + i * R600_CONSTANT_BUFFER_SIZE, 0, work->device.buffers[i].range.size);
    pthread_mutex_unlock(&gpu->lock);
    return shader->lacks_memory ? gpu_refuse(work->program, work->report, "the host has run out of memory") : outcome;
}

/* Rounds as INTERP_XY does. */
static void fill_pixels(const Shader *shader, R600Lanes *file, uint64_t first, unsigned count)
{
    const GpuPicture *picture = shader->picture;
    uint32_t x = (uint32_t)(first % picture->width), y = (uint32_t)(first / picture->width);
    float i[R600_LANES] = {0}, j[R600_LANES] = {0};

    for (unsigned lane = 0; lane < count; lane++) {
        i[lane] = ((float)x + 0.5F) / (float)picture->width;
        j[lane] = ((float)y + 0.5F) / (float)picture->height;
        y += ++x == picture->width;
        x = x == picture->width ? 0 : x;
    }
    for (size_t row = 0; row < 4 * shader->plane_count; row++) {
        const GpuPlane *plane = &shader->planes[row / 4];
        float p0 = plane->p0.f[row % 4], p10 = plane->p10.f[row % 4], p20 = plane->p20.f[row % 4], values[R600_LANES];

        for (unsigned lane = 0; lane < R600_LANES; lane++)
            values[lane] = p10 == 0 && p20 == 0 ? p0 : p0 + i[lane] * p10 + j[lane] * p20;
        memcpy(&file[row], values, sizeof values);
    }
}

static bool drain_pixels(Shader *shader, const R600Cpu *unit, uint64_t first)
{
    copy_output(unit, R600_OUTPUT_COLOUR + shader->picture->target, shader->picture->pixels + first);
    return true;
}

static void name_pixel(const Worker *worker, unsigned lane, FILE *out)
{
    uint32_t width = ((const Shader *)worker->work)->picture->width, pixel = (uint32_t)worker->first_item + lane;

    fprintf(out, "pixel (%u, %u)", pixel % width, pixel / width);
}

GpuOutcome gpu_shade_pixels(GpuProgram *program, const GpuPicture *picture, GpuReport *report)
{
    static const GpuPlane position = {{{0, 0, 0, 1}}, {{1, 0, 0, 0}}, {{0, 1, 0, 0}}};
    Shader shader = {
        {program, .report = report, .items = (uint64_t)picture->width * picture->height, .name_item = name_pixel},
        &picture->shading,
        picture,
        .planes = picture->input_count ? picture->inputs : &position,
        .plane_count = picture->input_count ? picture->input_count : 1,
        .fill = fill_pixels,
        .drain = drain_pixels};

    *report = (GpuReport){0};
    if (!shader.work.items || picture->width > GPU_MAX_GRID || picture->height > GPU_MAX_GRID)
        return gpu_refuse(program, report, "a picture has from 1 to %d pixels each way", GPU_MAX_GRID);
    if (picture->input_count > GPU_MAX_INPUTS || picture->target >= R600_COLOURS)
        return gpu_refuse(program, report, "a pixel shader has at most %d inputs and %d colours", GPU_MAX_INPUTS,
                          R600_COLOURS);
    return shade(&shader, GPU_PIXEL);
}

static void fill_vertices(const Shader *shader, R600Lanes *file, uint64_t first, unsigned count)
{
    for (unsigned lane = 0; lane < count; lane++) {
        file[0].lane[lane] = (uint32_t)(first + lane);
        file[1].lane[lane] = file[2].lane[lane] = file[3].lane[lane] = 0;
        for (size_t row = 0; row < 4 * shader->vertices->attribute_count; row++)
            file[4 + row].lane[lane] = shader->vertices->attributes[row / 4][first + lane].u[row % 4];
    }
}

static bool drain_vertices(Shader *shader, const R600Cpu *unit, uint64_t first)
{
    for (unsigned i = 0; i < GPU_VERTEX_OUTPUTS; i++) {
        const uint64_t *exported = &unit->exported[4 * (R600_OUTPUT_POSITION + i)];
        GpuVector **output = &shader->vertices->outputs[i];

        if (!(exported[0] | exported[1] | exported[2] | exported[3]))
            continue;
        pthread_mutex_lock(&shader->work.lock);
        *output = *output ? *output : calloc(shader->vertices->count, sizeof **output);

        GpuVector *values = *output;
        shader->lacks_memory |= !values;
        pthread_mutex_unlock(&shader->work.lock);
        if (!values)
            return false;
        copy_output(unit, R600_OUTPUT_POSITION + i, values + first);
    }
    return true;
}

static void name_vertex(const Worker *worker, unsigned lane, FILE *out)
{
    fprintf(out, "vertex %u", (uint32_t)worker->first_item + lane);
}

GpuOutcome gpu_shade_vertices(GpuProgram *program, GpuVertices *vertices, GpuReport *report)
{
    Shader shader = {{program, .report = report, .items = vertices->count, .name_item = name_vertex},
                     &vertices->shading,
                     .vertices = vertices,
                     .fill = fill_vertices,
                     .drain = drain_vertices};

    *report = (GpuReport){0};
    memset(vertices->outputs, 0, sizeof vertices->outputs);
    if (!vertices->count || vertices->attribute_count > GPU_MAX_INPUTS)
        return gpu_refuse(program, report, "a vertex shader needs a vertex, and has at most %d attributes",
                          GPU_MAX_INPUTS);
    return shade(&shader, GPU_VERTEX);
}
