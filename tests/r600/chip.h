/* Runs assembly text on a simulated chip. */
#pragma once

#include "system/gpu/shader.h"
#include "tests/decode/r600_text.h"
#include "tests/differential/random.h"

/* Sets of generations. */
enum { R6 = 1, R7 = 2, EG = 4, CM = 8, OLD = R6 | R7, NEW = EG | CM, VLIW5 = OLD | EG, ALL = OLD | NEW };

typedef struct {
    R600Generation generation;
    const char *name; /* with the engine */
    Gpu *gpu;
} Chip;

enum { CHIP_COUNT = 2 * R600_GEN_COUNT, TEXT_SIZE = 2048 };

/* Each generation under the interpreter, and under the JIT. */
const Chip *all_chips(void);
#define EACH_CHIP(chip, generations)                                              \
    for (const Chip *chip = all_chips(); chip < all_chips() + CHIP_COUNT; chip++) \
        if ((generations) >> chip->generation & 1)

/* A run that does not end as GPU_DONE fails the test, unless it has somewhere to put its report. */
GpuOutcome run_vertices(const Chip *chip, const char *text, GpuVertices *vertices, GpuReport *report);
void free_outputs(GpuVertices *vertices);
GpuOutcome run_pixels(const Chip *chip, const char *text, const GpuPicture *picture, GpuReport *report);

/* A kernel with 4 KiB of LDS, whose argument is a buffer that starts as `words` and is copied back. */
GpuOutcome run_launch(const Chip *chip, const char *text, GpuLaunch launch, uint32_t *words, size_t count,
                      GpuReport *report);
/* The same, with one work-group. The text follows a
 * clause that puts the buffer's byte address in T8.X and its dword index in T9.X. T0.X is the work-item. */
GpuOutcome run_kernel(const Chip *chip, const char *text, unsigned items, uint32_t *words, size_t count,
                      GpuReport *report);

static inline float float_of(uint32_t bits)
{
    return (GpuVector){.u = {bits}}.f[0];
}

static inline uint32_t bits_of(float value)
{
    return (GpuVector){.f = {value}}.u[0];
}

/* The operations that the cases of all files use, on one generation. */
typedef struct {
    R600Generation generation;
    bool cf[R600_CF_OP_COUNT], alu[R600_ALU_OP_COUNT], lds[R600_LDS_OP_COUNT], rat[R600_RAT_OP_COUNT];
    bool fetch[R600_FETCH_OP_COUNT];
} Coverage;

/* Notes the operations of a case's text, if the case is for this generation. */
void cover(Coverage *coverage, unsigned generations, const char *text);
void cover_arithmetic(Coverage *coverage), cover_programs(Coverage *coverage), cover_memory(Coverage *coverage),
    cover_pixels(Coverage *coverage), cover_state(Coverage *coverage);
