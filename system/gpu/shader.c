/* Each wavefront of a shader is set up, run and read out by itself. */
#include "system/gpu/shader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cpu/r600/helpers.h"
#include "system/gpu/work.h"

enum { CHUNK_ITEMS = 1024 };

_Static_assert(R600_OUTPUT_POSITION + GPU_VERTEX_OUTPUTS == R600_OUTPUTS, "a vertex shader has the rest");

typedef struct Shader {
    GpuWork work;
    const GpuPicture *picture; /* one of these two */
    GpuVertices *vertices;
    const GpuPlane *planes;
    size_t plane_count;
    void (*fill)(const struct Shader *shader, R600Lanes *file, uint64_t first, unsigned count);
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

/* A batch is one wavefront. */
static uint64_t first_item(const Worker *worker)
{
    return worker->chunk * CHUNK_ITEMS + worker->batch * worker->work->program->gpu->chip->wavefront_size;
}

static bool start_batch(Worker *worker)
{
    const Shader *shader = (const Shader *)worker->work;
    const GpuProgram *program = shader->work.program;
    R600Cpu *unit = worker->unit;
    uint64_t first = first_item(worker), end = MIN((worker->chunk + 1) * CHUNK_ITEMS, shader->work.items);

    if (first >= end)
        return false;

    unsigned count = (unsigned)MIN(program->gpu->chip->wavefront_size, end - first);
    r600_start_alone(unit, program->code.address, count);
    memset(unit->exported, 0, sizeof unit->exported);
    shader->fill(shader, unit->files[0], first, count);
    return true;
}

static void identify(const Worker *worker, const R600Wavefront *wavefront, unsigned lane, uint32_t id[3])
{
    const GpuPicture *picture = ((const Shader *)worker->work)->picture;
    uint32_t item = (uint32_t)first_item(worker) + lane;

    (void)wavefront;
    id[0] = picture ? item % picture->width : item;
    id[1] = picture ? item / picture->width : 0;
    id[2] = 0;
}

/* Copies the components that were exported, by lanes that have not been killed. */
static void copy_output(const R600Cpu *unit, unsigned output, GpuVector *to)
{
    for (unsigned c = 0; c < 4; c++)
        FOR_EACH_LANE (lane, unit->exported[4 * output + c] & unit->now.alive)
            to[lane].u[c] = unit->outputs[4 * output + c].lane[lane];
}

static GpuWork *lay_out(GpuWork *work, const GpuShading *shading, GpuStage stage)
{
    if (work->program->function->stage != stage)
        return work_refuse(work, "it is not a %s shader", stage == GPU_PIXEL ? "pixel" : "vertex");
    for (unsigned i = 0; i < GPU_CONSTANT_BUFFERS; i++) {
        if (shading->constants[i].count > GPU_MAX_CONSTANTS)
            return work_refuse(work, "a constant buffer holds at most %d vectors", GPU_MAX_CONSTANTS);
        work->constants[i] = (R600Range){0, (uint32_t)(shading->constants[i].count * sizeof(GpuVector)),
                                         (uint8_t *)shading->constants[i].values};
        work->device.buffers[i] = (R600Buffer){work->constants[i], sizeof(GpuVector)};
    }
    memcpy(work->device.textures, shading->textures, sizeof shading->textures);
    work->prepare = prepare;
    work->start_batch = start_batch;
    work->identify = identify;
    work->chunks = howmany(work->items, CHUNK_ITEMS);
    work->report->counts.wavefronts = howmany(work->items, work->program->gpu->chip->wavefront_size);
    return work;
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

static bool drain_pixels(Worker *worker)
{
    const GpuPicture *picture = ((const Shader *)worker->work)->picture;

    copy_output(worker->unit, R600_OUTPUT_COLOUR + picture->target, picture->pixels + first_item(worker));
    return true;
}

static void name_pixel(const Worker *worker, unsigned lane, FILE *out)
{
    uint32_t id[3];

    identify(worker, NULL, lane, id);
    fprintf(out, "pixel (%u, %u)", id[0], id[1]);
}

GpuWork *gpu_pixel_work(GpuProgram *program, const GpuPicture *picture, GpuReport *report)
{
    static const GpuPlane position = {{{0, 0, 0, 1}}, {{1, 0, 0, 0}}, {{0, 1, 0, 0}}};
    Shader *shader = work_create(sizeof *shader, program, &picture->shading.watch, report);
    GpuWork *work = (GpuWork *)shader;

    if (!shader)
        return NULL;
    shader->picture = picture;
    shader->planes = picture->input_count ? picture->inputs : &position;
    shader->plane_count = picture->input_count ? picture->input_count : 1;
    shader->fill = fill_pixels;
    work->items = (uint64_t)picture->width * picture->height;
    work->end_batch = drain_pixels;
    work->name_item = name_pixel;
    if (!work->items || picture->width > GPU_MAX_GRID || picture->height > GPU_MAX_GRID)
        return work_refuse(work, "a picture has from 1 to %d pixels each way", GPU_MAX_GRID);
    if (picture->input_count > GPU_MAX_INPUTS || picture->target >= R600_COLOURS)
        return work_refuse(work, "a pixel shader has at most %d inputs and %d colours", GPU_MAX_INPUTS, R600_COLOURS);
    return lay_out(work, &picture->shading, GPU_PIXEL);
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

static bool drain_vertices(Worker *worker)
{
    Shader *shader = (Shader *)worker->work;
    const R600Cpu *unit = worker->unit;

    for (unsigned i = 0; i < GPU_VERTEX_OUTPUTS; i++) {
        const uint64_t *exported = &unit->exported[4 * (R600_OUTPUT_POSITION + i)];
        GpuVector **output = &shader->vertices->outputs[i];

        if (!(exported[0] | exported[1] | exported[2] | exported[3]))
            continue;
        pthread_mutex_lock(&shader->work.lock);
        *output = *output ? *output : calloc(shader->vertices->count, sizeof **output);

        GpuVector *values = *output;
        pthread_mutex_unlock(&shader->work.lock);
        if (!values)
            return false;
        copy_output(unit, R600_OUTPUT_POSITION + i, values + first_item(worker));
    }
    return true;
}

static void name_vertex(const Worker *worker, unsigned lane, FILE *out)
{
    fprintf(out, "vertex %u", (uint32_t)first_item(worker) + lane);
}

GpuWork *gpu_vertex_work(GpuProgram *program, GpuVertices *vertices, GpuReport *report)
{
    Shader *shader = work_create(sizeof *shader, program, &vertices->shading.watch, report);
    GpuWork *work = (GpuWork *)shader;

    memset(vertices->outputs, 0, sizeof vertices->outputs);
    if (!shader)
        return NULL;
    shader->vertices = vertices;
    shader->fill = fill_vertices;
    work->items = vertices->count;
    work->end_batch = drain_vertices;
    work->name_item = name_vertex;
    if (!vertices->count || vertices->attribute_count > GPU_MAX_INPUTS)
        return work_refuse(work, "a vertex shader needs a vertex, and has at most %d attributes", GPU_MAX_INPUTS);
    return lay_out(work, &vertices->shading, GPU_VERTEX);
}
