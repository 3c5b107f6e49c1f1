/* OpenCL C to R600 objects, by running clang-19 with libclc. Any thread may call it, in any process. */
#pragma once

#include "system/gpu/object.h"

typedef struct {
    const char *name; /* a header's, as #include has it */
    const void *bytes;
    size_t size;
} GpuFile;

typedef struct {
    const R600Chip *chip;
    const char *path;      /* of the source, if there are no inputs */
    const GpuFile *inputs; /* one source, or the bitcode to link */
    size_t input_count;
    const GpuFile *headers;
    size_t header_count;
    const char *options; /* those of clBuildProgram, or NULL */
    bool links;          /* the inputs are bitcode; then the options are those of clLinkProgram */
    bool keeps_bitcode;  /* stops short of an object */
} GpuJob;

typedef enum { GPU_BUILT, GPU_BAD_OPTIONS, GPU_NO_COMPILER, GPU_NOT_BUILT } GpuBuildOutcome;

/* The caller frees both. */
typedef struct {
    uint8_t *bytes; /* bitcode, or an object with its kernels' signatures */
    size_t size;
    char *log;       /* clang's messages, or why it did not run; NULL when memory ran out */
    bool is_library; /* the options had -create-library, so it is bitcode */
} GpuProduct;

GpuBuildOutcome gpu_compile(const GpuJob *job, GpuProduct *product);
