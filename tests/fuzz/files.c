/* ELF files, given to everything that reads one: the disassembler, the linker of objects, the loaders of kernels,
 * boards and Linux programs, and the debugger's symbols. */
#include <unistd.h>

#include "cli/disasm_listing.h"
#include "system/file.h"
#include "system/gpu/plausible.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/patient.h"

#define PATH "input.o"

/* A group has a full wavefront and part of another, for which a plan makes different code. */
enum { MOST_ARGUMENTS = 8, GROUP = 68, LIMIT = 1000 };

static const char tour[] = "break area\ncontinue\nnext\nstep\nbacktrace full\nprint *shape\nptype Shape\nprint half\n"
                           "info symbol $pc\ninfo line\ninfo functions\nlist\ndisassemble /s $pc,+32\n"
                           "break program.c:34\ncontinue\ndelete\nup\ninfo frame\ninfo locals\nfinish\nreverse-step";
static const char board_tour[] = "continue\nbacktrace\ninfo traps\ninfo devices\nreverse-stepi";

static void disassemble(void)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open(PATH, error);

    if (image)
        list_image(image, arch_named(image->arch ?: "evergreen"));
    image_close(image);
}

static void link_object(const char *function)
{
    char error[CASE_ERROR_SIZE];
    Program program = {0};

    program_from_file(&program, PATH, function, error);
    program_free(&program);
}

static void ignore(void *context, const char *line)
{
    (void)context, (void)line;
}

static GpuArgument argument_for(const GpuParameter *parameter, GpuBuffer buffer)
{
    static const uint8_t zeros[GPU_MAX_PARAMETER_SIZE];

    if (parameter && parameter->kind == GPU_TAKES_LOCAL)
        return (GpuArgument){.kind = GPU_LOCAL, .size = 4 * GROUP, .alignment = parameter->alignment};
    if (parameter && parameter->kind == GPU_TAKES_VALUE && parameter->size <= sizeof zeros)
        return (GpuArgument){
            .kind = GPU_VALUE, .size = parameter->size, .alignment = parameter->alignment, .value = zeros};
    return (GpuArgument){.kind = GPU_BUFFER, .buffer = buffer};
}

static void launch(const GpuObject *object, const GpuFunction *function)
{
    const GpuSignature *signature = function->signature;
    GpuArgument arguments[MOST_ARGUMENTS];
    GpuLaunch launch = {
        1, {2 * GROUP, 1, 1}, {GROUP, 1, 1}, .arguments = arguments, .watch = {.limit = LIMIT, .finding = ignore}};
    Gpu *gpu = surely(gpu_create(object->chip, ENGINE_INTERP));
    GpuProgram *program = gpu_load(gpu, object, function);
    GpuBuffer buffer;
    GpuReport report;

    REQUIRE(gpu_allocate(gpu, 512, &buffer), "no memory for a buffer");
    for (size_t i = 0; i < MOST_ARGUMENTS && i < (signature ? signature->parameter_count : 3); i++)
        arguments[launch.argument_count++] = argument_for(signature ? &signature->parameters[i] : NULL, buffer);
    gpu_arguments_are_plausible(object, function, &launch, report.message);
    if (program) {
        gpu_launch(program, &launch, &report);
        gpu_unload(program);
    }
    gpu_free(gpu, &buffer);
    gpu_destroy(gpu);
}

static void boot(void)
{
    Patient patient = {0};

    patient_of_board(&patient, PATH);
    patient_examine(&patient, board_tour);
    patient_free(&patient);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char error[GPU_ERROR_SIZE];
    GpuObject *object = gpu_object_read(data, size, error);
    Patient patient = {0};

    if (object && object->function_count && object->functions->stage == GPU_COMPUTE)
        launch(object, object->functions);
    gpu_object_free(object);

    unlink(PATH);
    REQUIRE(file_write(PATH, data, size), PATH ": %m");
    disassemble();
    boot();
    link_object(size % 2 ? NULL : "area");
    if (patient_of_program(&patient, PATH))
        patient_examine(&patient, tour);
    patient_free(&patient);
    return 0;
}
