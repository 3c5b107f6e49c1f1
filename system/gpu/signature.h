/* What a kernel takes. LLVM's objects do not say, so it comes from the kernel's LLVM IR. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    GPU_TAKES_VALUE,
    GPU_TAKES_GLOBAL,
    GPU_TAKES_CONSTANT,
    GPU_TAKES_LOCAL,
    GPU_TAKES_IMAGE,
    GPU_TAKES_SAMPLER,
} GpuParameterKind;

typedef struct {
    GpuParameterKind kind;
    uint32_t size;
    uint32_t alignment;                      /* for a local pointer, of what it points to */
    char *name, *type, *qualifiers, *access; /* as in "in", "float4*", "restrict const" and "none" */
} GpuParameter;

typedef struct {
    char *name;
    GpuParameter *parameters;
    size_t parameter_count;
    uint32_t required_size[3]; /* of a work-group; zeros if any will do */
    char attributes[160];      /* as OpenCL C spells them */
} GpuSignature;

typedef struct {
    GpuSignature *kernels;
    size_t count;
} GpuSignatures;

/* Whether gpu_signatures_read has any use for the line of IR that starts here. */
bool gpu_signatures_need(const char *line);
/* Returns false if the text is malformed. Free the signatures either way. */
bool gpu_signatures_read(const char *ir, GpuSignatures *signatures);
void gpu_signatures_free(GpuSignatures *signatures);
