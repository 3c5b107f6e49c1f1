/* An ELF object that LLVM's R600 back end made: its chip, its code and its functions. */
#pragma once

#include "decode/r600/r600.h"

typedef enum { GPU_COMPUTE, GPU_PIXEL, GPU_VERTEX, GPU_GEOMETRY } GpuStage;

typedef struct {
    char *name;
    uint32_t offset, size; /* in GpuObject.text */
    GpuStage stage;
    unsigned gprs, stack_entries; /* as declared */
    uint32_t lds_size;            /* the static part, in bytes */
} GpuFunction;

typedef struct {
    const R600Chip *chip;
    uint8_t *text; /* relocated */
    size_t text_size;
    GpuFunction *functions; /* by address */
    size_t function_count;
} GpuObject;

enum { GPU_ERROR_SIZE = 1024 };

/* Keeps no pointer to the bytes. Returns NULL, with the cause in `error`, if they are not such an object. */
GpuObject *gpu_object_read(const void *bytes, size_t size, char error[GPU_ERROR_SIZE]);
void gpu_object_free(GpuObject *object);
