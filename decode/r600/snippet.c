#include "decode/r600/snippet.h"

#include "decode/r600/syntax.h"

#include <stdlib.h>
#include <string.h>

bool r600_is_sound_program(const uint8_t *bytes, size_t size, R600Generation generation)
{
    size_t slots = size / R600_SLOT_SIZE;
    bool is_sound = true, has_clause = false;

    for (size_t i = 0; i < slots; i++) {
        R600Cf cf = r600_decode_cf(bytes + i * R600_SLOT_SIZE, generation);
        size_t length = r600_clause_size(&cf) / R600_SLOT_SIZE;

        has_clause |= length > 0;
        is_sound &= cf.op != R600_CF_INVALID && !cf.stray[0] && cf.address + length <= slots;
        is_sound &= length == 0 || cf.address > i;
        is_sound &= cf.op != R600_CF_NOP || !(cf.address || cf.cf_const || cf.pop_count || cf.count);
        if (r600_cf_ends_program(&cf))
            return is_sound && (has_clause || (i + 1 == slots && cf.barrier));
    }
    return false;
}

bool r600_is_bare(const uint8_t *bytes, size_t size, R600Generation generation)
{
    R600Group group;
    size_t offset = 0;

    if (size == 0 || size % R600_SLOT_SIZE != 0 || r600_is_sound_program(bytes, size, generation))
        return false;
    while (offset < size && r600_decode_group(bytes + offset, size - offset, generation, &group))
        offset += group.size;
    if (offset == size)
        return true;

    /* A program's first word is an address, or has a small one in its low bits. */
    R600Cf first = r600_decode_cf(bytes, generation);
    return first.stray[0] || first.address > size / R600_SLOT_SIZE + R600_MAX_ALU_CLAUSE;
}

void r600_lock_used_windows(R600Cf *cf, const R600Group *group, R600Generation generation)
{
    unsigned window, index;

    FOR_EACH_ALU (alu, group)
        FOR_EACH_SOURCE (src, alu)
            if (r600_kcache_source(src->sel, generation, &window, &index) && window < 2)
                cf->kcache[window] = (R600Kcache){.bank = window, .mode = R600_KCACHE_LOCK_2};
}

R600Cf r600_end_of_program(R600Generation generation)
{
    R600Cf cf = r600_plain_cf(generation == R600_GEN_CAYMAN ? R600_CF_END : R600_CF_NOP);

    cf.end_of_program = generation != R600_GEN_CAYMAN;
    return cf;
}

/* The instruction for as many whole groups as one clause holds. */
static R600Cf next_clause(const uint8_t *bytes, size_t size, R600Generation generation)
{
    R600Cf cf = r600_plain_cf(R600_CF_ALU);
    R600Group group;

    for (size_t offset = 0; offset < size; offset += group.size) {
        r600_decode_group(bytes + offset, size - offset, generation, &group);
        if (cf.count + group.size / R600_SLOT_SIZE > R600_MAX_ALU_CLAUSE)
            break;
        cf.count += group.size / R600_SLOT_SIZE;
        r600_lock_used_windows(&cf, &group, generation);
    }
    return cf;
}

uint8_t *r600_wrap_groups(const uint8_t *bytes, size_t size, R600Generation generation, size_t *program_size)
{
    size_t clauses = 0;

    size -= size % R600_SLOT_SIZE;
    for (size_t offset = 0; offset < size; clauses++)
        offset += next_clause(bytes + offset, size - offset, generation).count * R600_SLOT_SIZE;

    size_t start = (clauses + 1) * R600_SLOT_SIZE;
    uint8_t *program = malloc(*program_size = start + size);
    if (!program)
        return NULL;
    for (size_t i = 0, offset = 0; i <= clauses; i++) {
        R600Cf cf = r600_end_of_program(generation);

        if (i < clauses) {
            cf = next_clause(bytes + offset, size - offset, generation);
            cf.address = (start + offset) / R600_SLOT_SIZE;
            offset += r600_clause_size(&cf);
        }
        r600_encode_cf(&cf, generation, program + i * R600_SLOT_SIZE);
    }
    memcpy(program + start, bytes, size);
    return program;
}
