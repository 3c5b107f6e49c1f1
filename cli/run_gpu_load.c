/* From a file to the kernel or shader that is to run. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "cli/run_gpu.h"
#include "decode/nearest.h"
#include "system/file.h"
#include "system/gpu/choose.h"
#include "system/gpu/compile.h"

enum { MAX_OBJECT_SIZE = 1 << 28 };

bool run_is_for_gpu(const char *path)
{
    char start[32] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t size = pread(file, start, sizeof start, 0);

    close(file);
    return gpu_is_object(start, MAX(size, 0)) ||
           (file_has_suffix(path, ".cl") && strncmp(start, "\177ELF", 4) != 0 && strncmp(start, "#!", 2) != 0);
}

static const R600Chip *chosen_chip(const GpuRun *run)
{
    const char *name = gpu_option(run, OPTION_CPU);
    const R600Chip *chip = name ? gpu_chip_named(name) : NULL;
    char choices[GPU_CHIP_LIST_SIZE];

    if (name && !chip && strcasecmp(name, "max") != 0)
        run_fail("unknown chip '%s'; choose from %s", name, gpu_list_chips(R600_GEN_R600, choices));
    return chip;
}

static Bytes compile(const GpuRun *run, const R600Chip *chip)
{
    GpuJob job = {chip, run->path, .options = gpu_option(run, OPTION_BUILD)};
    GpuProduct product;

    if (access(run->path, R_OK) != 0)
        run_fail("%s: %m", run->path);

    GpuBuildOutcome outcome = gpu_compile(&job, &product);
    char *log = run_allocated(product.log);

    if (outcome != GPU_BUILT && strchr(log, '\n') == log + strlen(log) - 1)
        run_fail("%s: %s", run->path, strsep(&log, "\n"));
    for (Line line = {.length = 0}; log && *log; line_write(&line, STDERR_FILENO))
        line_add(&line, "%s", strsep(&log, "\n"));
    if (outcome != GPU_BUILT)
        run_fail("%s does not compile", run->path);
    free(product.log);
    return (Bytes){product.bytes, product.size};
}

static const R600Chip *read_object(GpuRun *run)
{
    const R600Chip *chip = chosen_chip(run);
    char error[GPU_ERROR_SIZE];
    Bytes bytes;

    if (file_has_suffix(run->path, ".cl"))
        bytes = compile(run, chip ? chip : r600_default_chip(R600_GEN_EVERGREEN));
    else if (gpu_option(run, OPTION_BUILD))
        run_fail("%s applies only to a .cl file", run_option_name(OPTION_BUILD));
    else
        bytes = gpu_read_file(run->path, MAX_OBJECT_SIZE);
    run->object = gpu_object_read(bytes.bytes, bytes.size, error);
    free(bytes.bytes);
    if (!run->object)
        run_fail("%s: %s", run->path, error);
    if (chip && chip->generation != run->object->chip->generation)
        run_fail("%s is for %s, whose code %s cannot run", run->path, run->object->chip->name, chip->name);
    return chip ? chip : run->object->chip;
}

static const GpuFunction *choose_function(const GpuRun *run)
{
    const GpuObject *object = run->object;
    const char *name = gpu_option(run, OPTION_KERNEL);
    const GpuFunction *named = name ? gpu_find_entry(object, name) : NULL;
    const GpuFunction *last = NULL;
    Nearest nearest = nearest_to(name ? name : "", name ? strlen(name) : 0);
    Line names = {.length = 0};
    size_t count = 0;

    if (named)
        return named;
    for (size_t i = 0; i < object->function_count; i++) {
        if (!gpu_is_entry(object, &object->functions[i]))
            continue;
        last = &object->functions[i];
        nearest_offer(&nearest, last->name);
        line_add(&names, "%s%s", count++ ? ", " : "", last->name);
    }
    if (!count)
        run_fail("%s has no kernel or shader", run->path);
    if (name && *nearest_hint(&nearest))
        run_fail("%s has no kernel '%s'%s", run->path, name, nearest_hint(&nearest));
    if (name)
        run_fail("%s has no kernel '%s'; it has %.*s", run->path, name, (int)names.length, names.text);
    if (count > 1)
        run_fail("%s has %zu functions; choose one with --kernel: %.*s", run->path, count, (int)names.length,
                 names.text);
    return last;
}

void gpu_find_function(GpuRun *run)
{
    run->chip = read_object(run);
    run->function = choose_function(run);
}
