/* Pixel shaders over a grid, and vertex shaders over a list. There is no rasteriser between them. */
#pragma once

#include "cpu/r600/texture.h"
#include "system/gpu/gpu.h"

typedef union {
    float f[4];
    uint32_t u[4];
} GpuVector;

/* Its value at a pixel is p0 + i * p10 + j * p20. At the centre of pixel (x, y), counted from the top left, i is
 * (x + 0.5) / width and j is (y + 0.5) / height. */
typedef struct {
    GpuVector p0, p10, p20;
} GpuPlane;

enum { GPU_CONSTANT_BUFFERS = 16, GPU_MAX_CONSTANTS = 4096, GPU_MAX_INPUTS = 32, GPU_MAX_GRID = 16384 };

typedef struct {
    struct {
        const GpuVector *values;
        size_t count;
    } constants[GPU_CONSTANT_BUFFERS];
    R600Texture textures[R600_TEXTURES];
    GpuWatch watch;
} GpuShading;

/* The inputs arrive interpolated in T0, T1 and so on, and are also the parameters of INTERP_XY and its kin. With none,
 * there is the one input (i, j, 0, 1). */
typedef struct {
    GpuShading shading;
    uint32_t width, height;
    const GpuPlane *inputs;
    size_t input_count;
    unsigned target;   /* which colour export makes the picture */
    GpuVector *pixels; /* row by row; those that are killed or never exported stay as they are */
} GpuPicture;

GpuWork *gpu_pixel_work(GpuProgram *program, const GpuPicture *picture, GpuReport *report);

static inline GpuOutcome gpu_shade_pixels(GpuProgram *program, const GpuPicture *picture, GpuReport *report)
{
    return gpu_run(gpu_pixel_work(program, picture, report));
}

enum { GPU_POSITIONS = 4, GPU_PARAMETERS = 32, GPU_STREAMS = 4, GPU_STREAM_VECTORS = 16 };
enum { GPU_VERTEX_OUTPUTS = GPU_POSITIONS + GPU_PARAMETERS + GPU_STREAMS * GPU_STREAM_VECTORS };

/* T0.x is the vertex's index, and its attributes arrive in T1, T2 and so on, as a fetch shader would leave them. */
typedef struct {
    GpuShading shading;
    uint32_t count;
    const GpuVector *attributes[GPU_MAX_INPUTS]; /* `count` each */
    size_t attribute_count;
    /* The positions, the parameters, and then what goes to each stream buffer.
     * Each that the shader exports is set to `count` values, to be freed. */
    GpuVector *outputs[GPU_VERTEX_OUTPUTS];
} GpuVertices;

GpuWork *gpu_vertex_work(GpuProgram *program, GpuVertices *vertices, GpuReport *report);

static inline GpuOutcome gpu_shade_vertices(GpuProgram *program, GpuVertices *vertices, GpuReport *report)
{
    return gpu_run(gpu_vertex_work(program, vertices, report));
}
