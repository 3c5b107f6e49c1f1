/* Finds the instruction at an address, for those who show it or step over it. */
#include "cpu/r600/code.h"

#include <stdio.h>

#include "cpu/r600/steps.h"
#include "decode/r600/print.h"

uint64_t r600_program_start(const Cpu *cpu, uint64_t address)
{
    Mapping mapping;

    for (uint64_t below = address; memory_find(cpu->memory, below, &mapping); below = address - 1) {
        if (mapping.start > below || !(mapping.access & MEMORY_EXECUTE))
            break;
        address = mapping.start;
    }
    return address;
}

/* Finds the CF instruction whose clause holds an address. The CF program ends where its first clause starts. */
static bool find_clause(const Cpu *cpu, uint64_t address, R600Cf *cf, uint64_t *end)
{
    uint64_t program = r600_program_start(cpu, address), at = program, limit = address + 1;
    const R600Step *step = r600_step_at(cpu, address);
    uint8_t bytes[R600_SLOT_SIZE];

    if (step) {
        *cf = step->cf;
        *end = program + (uint64_t)cf->address * R600_SLOT_SIZE + r600_clause_size(cf);
        return step->offset != step->cf_offset;
    }
    if (address == cpu->at.pc && !(cpu->at.mode & R600_MODE_CLAUSE))
        return false;
    if (address == cpu->at.pc)
        at += ((cpu->at.mode & R600_MODE_CLAUSE) - 1) * R600_SLOT_SIZE;
    for (; (at < limit || address == cpu->at.pc) && memory_peek(cpu->memory, at, bytes, sizeof bytes);
         at += R600_SLOT_SIZE) {
        *cf = r600_decode_cf(bytes, r600_chip(cpu)->generation);

        uint64_t start = program + (uint64_t)cf->address * R600_SLOT_SIZE;
        *end = start + r600_clause_size(cf);
        if (address >= start && address < *end)
            return true;
        if (address == cpu->at.pc)
            break;
        limit = *end > start && start < limit ? start : limit;
    }
    return false;
}

typedef struct {
    R600Form form; /* of its clause, which says which of these it is */
    R600Group group;
    R600Fetch fetch;
    R600Cf cf;
} Instruction;

/* Returns its length, or 0 if it cannot be read. */
static size_t decode(const Cpu *cpu, uint64_t pc, Instruction *in)
{
    R600Generation generation = r600_chip(cpu)->generation;
    uint8_t bytes[R600_MAX_GROUP_SIZE];
    uint64_t end;

    in->form = find_clause(cpu, pc, &in->cf, &end) ? r600_cf_form(&in->cf) : R600_FORM_NONE;

    size_t size = in->form == R600_FORM_CLAUSE ? R600_FETCH_SIZE : R600_SLOT_SIZE;
    if (in->form == R600_FORM_ALU)
        size = end - pc < sizeof bytes ? end - pc : sizeof bytes;
    if (!memory_peek(cpu->memory, pc, bytes, size))
        return 0;
    if (in->form == R600_FORM_ALU) {
        r600_decode_group(bytes, size, generation, &in->group);
        return in->group.size;
    }
    if (in->form == R600_FORM_CLAUSE)
        in->fetch = r600_decode_fetch(bytes, generation);
    else
        in->cf = r600_decode_cf(bytes, generation);
    return size;
}

size_t r600_disassemble(const Cpu *cpu, uint64_t pc, char text[GUEST_TEXT_SIZE])
{
    R600Generation generation = r600_chip(cpu)->generation;
    char line[R600_TEXT_SIZE];
    Instruction in;
    size_t size = decode(cpu, pc, &in);

    if (!size)
        return 0;
    if (in.form == R600_FORM_ALU)
        r600_print_group(&in.group, generation, line);
    else if (in.form == R600_FORM_CLAUSE)
        r600_print_fetch(&in.fetch, generation, line);
    else
        r600_print_cf(&in.cf, generation, line);
    snprintf(text, GUEST_TEXT_SIZE, "%.*s", GUEST_TEXT_SIZE - 1, line);
    return size;
}

/* Those of a row in which the next group or fetch writes, if it names the GPR outright. */
static uint64_t lanes_to_be_written(const Cpu *cpu, unsigned row)
{
    const R600Control *now = &((const R600Cpu *)cpu)->now;
    uint64_t lanes = 0;
    Instruction in;

    if (!decode(cpu, cpu->at.pc, &in))
        return 0;
    if (in.form == R600_FORM_CLAUSE && !in.fetch.dst_rel && in.fetch.dst_gpr == row / 4)
        return in.fetch.dst_select[row % 4] <= R600_SEL_ONE ? now->active : 0;
    for (unsigned i = 0; in.form == R600_FORM_ALU && i < in.group.count; i++) {
        const R600Alu *alu = &in.group.alu[i];

        if (alu->write && !alu->dst_rel && 4U * alu->dst_gpr + alu->dst_chan == row &&
            r600_alu_kind(alu->op, r600_chip(cpu)) != ALU_NOTHING)
            lanes |= alu->pred_sel == R600_PRED_ONE    ? now->predicate
                     : alu->pred_sel == R600_PRED_ZERO ? ~now->predicate
                                                       : UINT64_MAX;
    }
    return lanes & now->active;
}

bool r600_will_write(const Cpu *cpu, unsigned index, const void *mask)
{
    FOR_EACH_LANE (lane, lanes_to_be_written(cpu, index))
        if (((const uint32_t *)mask)[lane])
            return true;
    return false;
}

Location r600_location_after(const Cpu *cpu, Location at)
{
    unsigned clause = at.mode & R600_MODE_CLAUSE;
    uint64_t end = 0;
    Instruction in;
    size_t size = decode(cpu, at.pc, &in);
    R600Cf cf;

    if (clause && size && find_clause(cpu, at.pc, &cf, &end) && at.pc + size < end)
        return (Location){at.pc + size, .mode = at.mode & ~R600_MODE_IDLE};
    return (Location){.pc = clause ? r600_program_start(cpu, at.pc) + clause * R600_SLOT_SIZE : at.pc + R600_SLOT_SIZE};
}
