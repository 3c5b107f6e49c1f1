#include "tests/r600/chip.h"

#include <stdio.h>

const Chip *all_chips(void)
{
    static Chip chips[CHIP_COUNT];
    static char names[CHIP_COUNT][32];

    for (size_t i = 0; i < CHIP_COUNT && !chips[i].gpu; i++) {
        const R600Chip *model = r600_default_chip(i / 2);

        snprintf(names[i], sizeof names[i], "%s, %s", model->name, i % 2 ? "jit" : "interp");
        chips[i] = (Chip){model->generation, names[i], gpu_create(model, i % 2 ? ENGINE_JIT : ENGINE_INTERP)};
        cr_assert(chips[i].gpu);
    }
    return chips;
}

typedef struct {
    TcAssembly assembly;
    GpuFunction function;
    GpuObject object;
    GpuProgram *program;
    GpuReport report;
} Loaded;

static void load(Loaded *loaded, const Chip *chip, const char *text, GpuStage stage)
{
    loaded->assembly = assembled(chip->generation, text);
    loaded->function = (GpuFunction){.name = "test",
                                     .size = loaded->assembly.size,
                                     .stage = stage,
                                     .gprs = stage == GPU_COMPUTE ? R600_GPRS : 16,
                                     .stack_entries = 4,
                                     .lds_size = stage == GPU_COMPUTE ? 4096 : 0};
    loaded->object = (GpuObject){.chip = r600_default_chip(chip->generation),
                                 .text = loaded->assembly.bytes,
                                 .text_size = loaded->assembly.size,
                                 .functions = &loaded->function,
                                 .function_count = 1};
    loaded->program = gpu_load(chip->gpu, &loaded->object, &loaded->function);
    loaded->report = (GpuReport){0};
    cr_assert(loaded->program);
}

static GpuOutcome unload(Loaded *loaded, const Chip *chip, const char *text, GpuOutcome outcome, GpuReport *report)
{
    if (report)
        *report = loaded->report;
    else if (outcome != GPU_DONE)
        cr_expect_fail("%s: %s\nin: %s", chip->name, loaded->report.message, text);
    gpu_unload(loaded->program);
    asm_free(&loaded->assembly);
    return outcome;
}

GpuOutcome run_vertices(const Chip *chip, const char *text, GpuVertices *vertices, GpuReport *report)
{
    Loaded loaded;

    load(&loaded, chip, text, GPU_VERTEX);
    return unload(&loaded, chip, text, gpu_shade_vertices(loaded.program, vertices, &loaded.report), report);
}

void free_outputs(GpuVertices *vertices)
{
    for (size_t i = 0; i < GPU_VERTEX_OUTPUTS; i++) {
        free(vertices->outputs[i]);
        vertices->outputs[i] = NULL;
    }
}

GpuOutcome run_pixels(const Chip *chip, const char *text, const GpuPicture *picture, GpuReport *report)
{
    Loaded loaded;

    load(&loaded, chip, text, GPU_PIXEL);
    return unload(&loaded, chip, text, gpu_shade_pixels(loaded.program, picture, &loaded.report), report);
}

GpuOutcome run_launch(const Chip *chip, const char *text, GpuLaunch launch, uint32_t *words, size_t count,
                      GpuReport *report)
{
    GpuArgument argument = {.kind = GPU_BUFFER, .size = 4, .alignment = 4};
    Loaded loaded;

    launch.arguments = &argument;
    launch.argument_count = 1;
    cr_assert(gpu_allocate(chip->gpu, count * sizeof *words, &argument.buffer));
    memcpy(argument.buffer.bytes, words, count * sizeof *words);
    load(&loaded, chip, text, GPU_COMPUTE);

    GpuOutcome outcome = gpu_launch(loaded.program, &launch, &loaded.report);
    memcpy(words, argument.buffer.bytes, count * sizeof *words);
    gpu_free(chip->gpu, &argument.buffer);
    return unload(&loaded, chip, text, outcome, report);
}

GpuOutcome run_kernel(const Chip *chip, const char *text, unsigned items, uint32_t *words, size_t count,
                      GpuReport *report)
{
    GpuLaunch launch = {.dimensions = 1, .global = {items, 1, 1}, .local = {items, 1, 1}};
    char whole[TEXT_SIZE];

    snprintf(whole, sizeof whole, "MOV T8.X, KC0[2].Y; LSHR T9.X, KC0[2].Y, 2; %s", text);
    return run_launch(chip, whole, launch, words, count, report);
}
