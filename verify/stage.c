#include "verify/stage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <tercet/findings.h>

#include "decode/basics.h"

typedef struct Stage {
    const TcArch *arch;
    TcOptions options;
    StageRole role;
    TcMachine *machine;
    TcSnapshot *clean;
} Stage;

void stages_free(Stages *stages)
{
    for (size_t i = 0; i < stages->count; i++) {
        tc_free_snapshot(stages->stages[i].clean);
        tc_destroy(stages->stages[i].machine);
    }
    free(stages->stages);
}

static Stage *find_stage(Stages *stages, StageRole role, const Case *c)
{
    static const uint8_t no_code[8];

    for (Stage *stage = stages->stages; stage < stages->stages + stages->count; stage++)
        if (stage->arch == c->arch && stage->role == role && stage->options.model == c->options.model &&
            stage->options.engine == c->options.engine)
            return stage;

    Stage *stage = APPEND(stages->stages, stages->count);

    *stage = (Stage){c->arch, c->options, role, surely(tc_create(c->arch, &c->options)), NULL};
    tc_load_snippet(stage->machine, no_code, sizeof no_code); /* so that most cases change no mapping */
    stage->clean = surely(tc_snapshot(stage->machine));
    return stage;
}

bool stage_map(TcMachine *machine, uint64_t address, uint64_t size)
{
    for (uint64_t page = address / TC_PAGE_SIZE; page <= (address + size - 1) / TC_PAGE_SIZE; page++) {
        TcMapping mapping;

        if (tc_find_mapping(machine, page * TC_PAGE_SIZE, &mapping) && mapping.address <= page * TC_PAGE_SIZE)
            continue;
        if (tc_map(machine, page * TC_PAGE_SIZE, TC_PAGE_SIZE, TC_ALL) != TC_OK)
            return false;
    }
    return true;
}

static bool write_bytes(TcMachine *machine, uint64_t address, const uint8_t *bytes, size_t size)
{
    return stage_map(machine, address, size) && tc_write(machine, address, bytes, size) == TC_OK;
}

/* Under `same_as` every input counts as set. */
static void mark_inputs(TcMachine *machine)
{
    const TcArch *arch = tc_machine_arch(machine);
    uint8_t value[TC_REGISTER_SIZE];

    for (int i = 0; i < tc_register_count(arch); i++) {
        if (tc_register_roles(arch, i) & TC_ROLE_DATA && !tc_is_empty(machine, i)) {
            tc_read_register(machine, i, value);
            tc_write_register(machine, i, value);
        }
    }
}

TcMachine *stage_load(Stages *stages, StageRole role, const Case *c, const Program *program, bool has_findings)
{
    const Stage *stage = find_stage(stages, role, c);
    size_t code_size = program->code_size, data_size = program->size - code_size;
    bool is_loaded = tc_restore(stage->machine, stage->clean) == TC_OK &&
                     tc_load_snippet(stage->machine, program->bytes, code_size) == TC_OK &&
                     (!data_size || write_bytes(stage->machine, TC_SNIPPET_ADDRESS + code_size,
                                                program->bytes + code_size, data_size)) &&
                     tc_check(stage->machine, has_findings) == TC_OK;

    if (!is_loaded)
        out_of_memory();
    if (has_findings && program->is_object)
        tc_allow_private_calls(stage->machine);
    if (has_findings && c->reference.bytes)
        mark_inputs(stage->machine);
    return stage->machine;
}

uint64_t stage_address(TcMachine *machine, const Patch *patch)
{
    const TcArch *arch = tc_machine_arch(machine);
    uint64_t base = 0;

    if (patch->base >= 0)
        tc_read_register(machine, patch->base, &base);
    return (base + patch->offset) & low_mask(tc_address_bits(arch));
}

/* Memory that is only expected starts as zeros. */
static bool enter_memory(TcMachine *machine, const State *state, bool writes, char error[CASE_ERROR_SIZE])
{
    for (size_t i = 0; i < state->memory_count; i++) {
        const Patch *patch = &state->memory[i];
        uint64_t address = stage_address(machine, patch);

        if (address + patch->size - 1 < address || !(writes ? write_bytes(machine, address, patch->bytes, patch->size)
                                                            : stage_map(machine, address, patch->size)))
            return fail_with(error, "the %zu bytes at 0x%" PRIx64 " lie outside the address space", patch->size,
                             address);
    }
    return true;
}

/* The architecture's widest model may have more of these, or wider ones, than the one in use. */
static bool is_beyond_model(TcMachine *machine, const Assignment *assignment, TcRegister r)
{
    uint8_t kept[64];

    if ((r.kind != TC_REGISTER_VECTOR && r.kind != TC_REGISTER_MASK) || r.bits > 8 * sizeof kept)
        return false;
    tc_read_register(machine, assignment->number, kept);
    return memcmp(kept, assignment->value.bytes, r.bits / 8) != 0;
}

/* A wider status register has bits that the processor derives or fixes. A narrow one, such as cwp, has only a range. */
static bool set_register(TcMachine *machine, const Assignment *assignment, char error[CASE_ERROR_SIZE])
{
    TcRegister r = tc_register(tc_machine_arch(machine), assignment->number);
    uint8_t wanted = *assignment->value.bytes, kept = wanted;

    if (tc_write_register(machine, assignment->number, assignment->value.bytes) != TC_OK)
        return fail_with(error, "%s", tc_error(machine));
    if (is_beyond_model(machine, assignment, r))
        return fail_with(error, "%s cannot hold that value in this processor model; try max", r.name);
    if (r.kind == TC_REGISTER_STATUS && r.bits == 8)
        tc_read_register(machine, assignment->number, &kept);
    return kept == wanted || fail_with(error, "%s cannot hold 0x%x", r.name, wanted);
}

static bool set_registers(TcMachine *machine, const State *state, char error[CASE_ERROR_SIZE])
{
    for (size_t i = 0; i < state->register_count; i++)
        if (!set_register(machine, &state->registers[i], error))
            return false;
    return true;
}

/* A case may move the stack pointer, and the function then needs a stack there, with any link that the call pushed. */
static bool call(TcMachine *machine, const Case *c, const Program *program, char error[CASE_ERROR_SIZE])
{
    enum { BELOW = 64 << 10, ABOVE = TC_PAGE_SIZE };
    uint64_t pushed, sp, link;
    size_t size = tc_address_bits(c->arch) / 8;

    if (tc_call(machine, program->entry, NULL, 0) != TC_OK || tc_get(machine, "sp", &pushed) != TC_OK)
        return fail_with(error, "%s", tc_error(machine));
    if (!set_registers(machine, &c->set, error))
        return false;
    tc_get(machine, "sp", &sp);
    if (sp != pushed && sp >= BELOW && sp < -(uint64_t)ABOVE && stage_map(machine, sp - BELOW, BELOW + ABOVE)) {
        tc_read(machine, pushed, &link, size);
        tc_write(machine, sp, &link, size);
    }
    return true;
}

bool stage_set(TcMachine *machine, const Case *c, char error[CASE_ERROR_SIZE])
{
    return set_registers(machine, &c->set, error) && enter_memory(machine, &c->set, true, error) &&
           enter_memory(machine, &c->expected, false, error);
}

bool stage_enter(TcMachine *machine, const Case *c, const Program *program, char error[CASE_ERROR_SIZE])
{
    return (!c->calls || call(machine, c, program, error)) && stage_set(machine, c, error);
}

TcMachine *stage_again(Stages *stages, StageRole role, const Case *c)
{
    TcMachine *machine = stage_load(stages, role, c, &c->program, c->has_findings);
    char error[CASE_ERROR_SIZE];

    stage_enter(machine, c, &c->program, error);
    return machine;
}
