/* The programs that are loaded into a chip, and how each is translated. */
#include <stdlib.h>
#include <string.h>

#include "cpu/r600/plan.h"
#include "system/gpu/work.h"

/* Takes every slot for an ALU instruction, and so may find too much, which only costs time. */
static void survey(GpuProgram *program)
{
    for (size_t at = 0; at + R600_SLOT_SIZE <= program->code.size; at += R600_SLOT_SIZE) {
        R600AluOp op = r600_decode_alu(program->code.bytes + at, program->gpu->chip->generation).op;

        program->has_barriers |= op == R600_ALU_GROUP_BARRIER;
        if (op == R600_ALU_MOVA_INT || program->gprs > R600_GPRS) /* LLVM does not declare its arrays */
            program->gprs = R600_GPRS;
    }
}

GpuProgram *gpu_load(Gpu *gpu, const GpuObject *object, const GpuFunction *function)
{
    GpuProgram *program = malloc(sizeof *program);

    if (!program)
        return NULL;
    *program = (GpuProgram){gpu, object, function, .gprs = function->gprs};
    pthread_mutex_lock(&gpu->lock);

    bool is_mapped = gpu_map(gpu, function->size, MEMORY_READ | MEMORY_EXECUTE, &program->code);
    pthread_mutex_unlock(&gpu->lock);
    if (!is_mapped) {
        free(program);
        return NULL;
    }
    memcpy(program->code.bytes, object->text + function->offset, function->size);
    survey(program);
    return program;
}

void gpu_unload(GpuProgram *program)
{
    pthread_mutex_lock(&program->gpu->lock);
    gpu_unmap(program->gpu, &program->code);
    pthread_mutex_unlock(&program->gpu->lock);
    if (program->findings)
        findings_destroy(program->findings);
    free(program->plan);
    free(program);
}

static void forget_code(const GpuProgram *program)
{
    machine_forget_code(program->gpu->machine, program->code.address, program->code.address + program->code.size);
}

/* A plan that takes any ids or any strides is kept, so that launches of two shapes do not keep undoing each other's
 * translations. */
static void apply_planning(GpuProgram *program, GpuPlanning planning, const uint8_t *arguments)
{
    bool suits = !planning || !program->plan || r600_plan_suits(program->plan, arguments);

    program->has_varying_strides |= !suits;
    if (planning && program->planning == GPU_ANY_IDS)
        planning = GPU_ANY_IDS;
    if (planning == program->planning && suits)
        return;

    R600Kernel kernel = {program->code.bytes,         program->code.size,
                         program->gpu->chip,          program->has_barriers,
                         planning == GPU_REGULAR_IDS, program->has_varying_strides ? NULL : arguments};

    forget_code(program);
    free(program->plan);
    program->planning = planning;
    program->plan = planning ? r600_plan(&kernel) : NULL;
}

/* Counts and checks are part of the translation. A plan leaves out the state that some watchers look at. */
bool gpu_adapt(GpuProgram *program, const GpuWatch *watch, GpuPlanning planning, const uint8_t *arguments)
{
    bool needs_state = watch->trace || watch->counts || program->gpu->engine == ENGINE_LOCKSTEP;

    apply_planning(program, needs_state ? GPU_UNPLANNED : planning, arguments);
    program->watch = watch;
    if (watch->finding && !report_findings(program))
        return false;
    if (program->counts != watch->counts || program->is_checked != (watch->finding != NULL))
        forget_code(program);
    program->counts = watch->counts;
    program->is_checked = watch->finding;
    return true;
}
