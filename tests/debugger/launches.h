/* A kernel and a shader under the debugger, for the tests of its core. */
#pragma once

#include <criterion/criterion.h>

#include "debugger/debugger.h"
#include "debugger/targets/launch.h"
#include "system/gpu/shader.h"
#include "tests/decode/r600_text.h"

enum { GROUP_SIZE = 128, GROUPS = 300, ITEMS = GROUP_SIZE * GROUPS, PICTURE_WIDTH = 50, PICTURE_HEIGHT = 60 };

typedef struct {
    GpuFunction function;
    GpuObject object;
    GpuArgument argument;
    GpuLaunch launch;
    GpuPicture picture;
    GpuVector pixels[PICTURE_WIDTH * PICTURE_HEIGHT];
    GpuReport report;
    int ends;
} Launched;

/* Through LDS and a barrier, each work-item stores the global id of the one opposite to it in its group. */
static const char reverser[] = "MULADD_UINT24 T2.X, T1.X, 128, T0.X; LSHL T3.X, T0.X, 2; LDS_WRITE T3.X, T2.X;"
                               "GROUP_BARRIER; SUB_INT T3.X, 508, T3.X; LDS_READ_RET T3.X; MOV T4.X, OQAP;"
                               "LSHR T5.X, KC0[2].Y, 2; ADD_INT T5.X, T5.X, T2.X;"
                               "MEM_RAT_CACHELESS STORE_RAW T4.X, T5.X";

static inline void count_end(void *launched)
{
    ((Launched *)launched)->ends++;
}

static inline Gpu *load(Launched *l, R600Generation generation, Engine engine, const char *text, GpuStage stage)
{
    TcAssembly assembly = assembled(generation, text);

    *l = (Launched){.function = {.name = "test", .size = assembly.size, .stage = stage, .gprs = 16, .lds_size = 512}};
    l->object = (GpuObject){.chip = r600_default_chip(generation), .text = assembly.bytes, .text_size = assembly.size};
    return gpu_create(l->object.chip, engine);
}

static inline Debugger *debug_kernel(Launched *l, R600Generation generation, Engine engine, const char *text)
{
    Gpu *gpu = load(l, generation, engine, text, GPU_COMPUTE);

    l->argument.kind = GPU_BUFFER;
    cr_assert(gpu_allocate(gpu, sizeof(uint32_t) * ITEMS, &l->argument.buffer));
    l->launch = (GpuLaunch){1, {ITEMS, 1, 1}, {GROUP_SIZE, 1, 1}, .arguments = &l->argument, .argument_count = 1};

    GpuWork *work = gpu_kernel_work(gpu_load(gpu, &l->object, &l->function), &l->launch, &l->report);
    return debugger_create(launch_target_create(work, count_end, NULL, l), NULL);
}

static inline Debugger *debug_shader(Launched *l, R600Generation generation, Engine engine)
{
    Gpu *gpu = load(l, generation, engine, "ADD T0.X, T0.X, T0.X; MUL T0.Y, T0.Y, T0.X; EXPORT_DONE PIXEL[0], T0.XYZW",
                    GPU_PIXEL);

    l->picture = (GpuPicture){.width = PICTURE_WIDTH, .height = PICTURE_HEIGHT, .pixels = l->pixels};

    GpuWork *work = gpu_pixel_work(gpu_load(gpu, &l->object, &l->function), &l->picture, &l->report);
    return debugger_create(launch_target_create(work, count_end, NULL, l), NULL);
}
