/* What the files of `tercet run` for kernels and shaders share. Any of these functions may end the process with
 * run_fail. */
#pragma once

#include <stdio.h>

#include "cli/picture.h"
#include "cli/run.h"
#include "system/gpu/shader.h"
#include "verify/value.h"

typedef struct {
    const char *path;
    const RunOption *options;
    size_t option_count;

    GpuObject *object;
    const GpuFunction *function;
    const R600Chip *chip;
    Gpu *gpu;
    GpuProgram *program;
    GpuWatch watch;
    int trace_file;
    uint64_t started;
    GpuReport report;
    struct Target *target; /* in the debugger */
    void *plan;            /* the stage's own */
    void **kept;
    size_t kept_count;
} GpuRun;

/* Has an allocation, or NULL, freed with the run. */
void *gpu_keep(GpuRun *run, const void *allocation);
/* The value of the last such option, or NULL. */
const char *gpu_option(const GpuRun *run, int id);
/* Reads up to `most` numbers, such as X,Y,Z, from an option, and returns how many there are: 0 without the option. */
unsigned gpu_option_sizes(const GpuRun *run, int id, uint32_t least, uint32_t *sizes, unsigned most);

/* Reads or compiles the file, and sets the object, the chip and the function. */
void gpu_find_function(GpuRun *run);

/* Each stage plans its launch from the options, and afterwards gives its outputs. */
GpuWork *plan_kernel(GpuRun *run), *plan_pixel_shader(GpuRun *run), *plan_vertex_shader(GpuRun *run);
void finish_kernel(const GpuRun *run), finish_pixel_shader(const GpuRun *run), finish_vertex_shader(const GpuRun *run);
void free_vertex_outputs(const GpuRun *run);
/* For --screenshot and --display. The bytes are to be freed. Only the first `items` of a shader have run. */
bool gpu_wants_picture(const GpuRun *run);
Picture picture_of_kernel(const GpuRun *run, uint64_t items),
    picture_of_pixel_shader(const GpuRun *run, uint64_t items);
/* Names each of a kernel's buffers, as its output would be named. */
void label_buffers(const GpuRun *run, RunLabeller *label, void *context);

/* Values. `where` names the option in messages. */

/* As in "f32", "uint" or "float4". */
typedef struct {
    LaneType lane;
    unsigned lanes; /* with the fourth that a vector of three has */
} GpuType;

typedef struct {
    uint8_t *bytes;
    size_t size;
} Bytes;

/* Reads the type that the text starts with, and returns what follows it, or NULL. */
const char *gpu_read_type(const char *text, GpuType *type);
/* Values with commas or spaces between them. */
Bytes gpu_read_values(const char *where, const LaneType *lane, const char *text);
Bytes gpu_read_file(const char *path, size_t most);
/* Prints each value after a space, and ends the line. */
void gpu_print_values(const LaneType *lane, const void *bytes, size_t size);
/* A .csv file holds values as text, and any other their bytes. */
Bytes gpu_read_buffer(const char *path, const LaneType *lane);
void gpu_write_buffer(const char *path, const LaneType *lane, const void *bytes, size_t size);

/* An argument of a kernel, as --arg gives it. */
typedef struct {
    GpuArgument argument;
    LaneType lane;
    bool is_output;
    const char *destination; /* NULL to print it */
} RunArgument;

/* The parameter is NULL if the kernel has no signature. */
RunArgument gpu_read_argument(Gpu *gpu, const char *text, const GpuParameter *parameter);

/* Pictures */

R600Texture gpu_read_texture(const char *path);
/* There are 1, 3 or 4 channels. Floats run from 0 to 1, bytes to 255, and other integers over the range they have. */
Picture gpu_picture(uint32_t width, uint32_t height, unsigned channels, const LaneType *lane, const void *values);
