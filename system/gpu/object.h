/* An ELF object that LLVM's R600 back end made: its chip, its code and its functions. */
#pragma once

#include "decode/r600/r600.h"
#include "system/gpu/signature.h"

typedef enum { GPU_COMPUTE, GPU_PIXEL, GPU_VERTEX, GPU_GEOMETRY } GpuStage;

typedef struct {
    char *name;
    uint32_t offset, size; /* in GpuObject.text */
    GpuStage stage;
    unsigned gprs, stack_entries;  /* as declared */
    uint32_t lds_size;             /* the static part, in bytes */
    const GpuSignature *signature; /* NULL unless it is a kernel that Tercet had compiled */
} GpuFunction;

typedef struct {
    const R600Chip *chip;
    uint8_t *text; /* relocated */
    size_t text_size;
    GpuFunction *functions; /* by address */
    size_t function_count;
    bool has_signatures;
    GpuSignatures signatures;
} GpuObject;

enum { GPU_ERROR_SIZE = 1024 };

/* The section in which Tercet leaves the lines of IR that give the signatures. */
#define GPU_SIGNATURE_SECTION ".tercet.signatures"

/* Whether a file's first bytes are the header of an ELF file for these chips or their successors. */
bool gpu_is_object(const void *bytes, size_t size);
/* Keeps no pointer to the bytes. Returns NULL, with the cause in `error`, if they are not such an object. */
GpuObject *gpu_object_read(const void *bytes, size_t size, char error[GPU_ERROR_SIZE]);
void gpu_object_free(GpuObject *object);

/* Whether a function can be launched by itself. Only signatures tell a kernel from a function that it calls. */
bool gpu_is_entry(const GpuObject *object, const GpuFunction *function);
/* The entry of that name, or NULL. */
const GpuFunction *gpu_find_entry(const GpuObject *object, const char *name);
