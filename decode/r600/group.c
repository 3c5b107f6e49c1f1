/* ALU groups: where one ends, which slot each instruction takes, and the literals that follow. */
#include "decode/r600/r600.h"

#include <endian.h>
#include <string.h>

R600Slot r600_choose_slot(const R600Alu *alu, unsigned filled, R600Generation generation)
{
    bool is_trans = r600_alu_rows[alu->op].unit[generation] == R600_UNIT_TRANS || filled >> alu->dst_chan & 1;

    return is_trans && generation != R600_GEN_CAYMAN ? R600_SLOT_T : alu->dst_chan;
}

unsigned r600_literals_needed(const R600Group *group)
{
    unsigned count = 0;

    FOR_EACH_ALU (alu, group)
        FOR_EACH_SOURCE (src, alu)
            if (src->sel == R600_SRC_LITERAL && src->chan >= count)
                count = (src->chan | 1) + 1;
    return count;
}

static bool fail(R600Group *group, R600GroupError error)
{
    if (group->error == R600_GROUP_OK)
        group->error = error;
    return false;
}

bool r600_decode_group(const uint8_t *bytes, size_t size, R600Generation generation, R600Group *group)
{
    unsigned slots = generation == R600_GEN_CAYMAN ? R600_SLOT_T : R600_SLOTS, filled = 0;
    R600Alu *alu;

    group->count = group->literal_count = group->size = 0;
    group->error = R600_GROUP_OK;
    memset(group->literals, 0, sizeof group->literals);
    memset(group->in_slot, -1, sizeof group->in_slot);
    do {
        if (group->count == slots)
            return fail(group, R600_GROUP_TOO_LONG);
        if (size - group->size < R600_SLOT_SIZE)
            return fail(group, R600_GROUP_CUT);
        alu = &group->alu[group->count];
        *alu = r600_decode_alu(bytes + group->size, generation);
        alu->slot = r600_choose_slot(alu, filled, generation);
        if (alu->op == R600_ALU_INVALID || (alu->op == R600_ALU_LDS && alu->lds_op == R600_LDS_INVALID))
            fail(group, R600_GROUP_BAD_OPCODE);
        if (filled >> alu->slot & 1)
            fail(group, R600_GROUP_SLOT_TAKEN);
        filled |= 1 << alu->slot;
        group->in_slot[alu->slot] = group->count++;
        group->size += R600_SLOT_SIZE;
    } while (!alu->last);

    unsigned literals = r600_literals_needed(group);
    if (size - group->size < literals * sizeof(uint32_t))
        return fail(group, R600_GROUP_CUT);
    memcpy(group->literals, bytes + group->size, literals * sizeof(uint32_t));
    for (unsigned i = 0; i < literals; i++)
        group->literals[i] = le32toh(group->literals[i]);
    group->literal_count = literals;
    group->size += literals * sizeof(uint32_t);
    return group->error == R600_GROUP_OK;
}

size_t r600_encode_group(const R600Group *group, R600Generation generation, uint8_t bytes[R600_MAX_GROUP_SIZE])
{
    size_t size = 0;

    for (unsigned i = 0; i < group->count; i++, size += R600_SLOT_SIZE)
        r600_encode_alu(&group->alu[i], generation, bytes + size);
    for (unsigned i = 0; i < group->literal_count; i++, size += sizeof(uint32_t))
        memcpy(bytes + size, &(uint32_t){htole32(group->literals[i])}, sizeof(uint32_t));
    return size;
}

const char *r600_group_error_text(R600GroupError error)
{
    static const char *const texts[] = {
        [R600_GROUP_OK] = "the group is well formed",
        [R600_GROUP_BAD_OPCODE] = "the group has an opcode that this generation lacks",
        [R600_GROUP_SLOT_TAKEN] = "two instructions of the group need the same slot",
        [R600_GROUP_TOO_LONG] = "the group has more instructions than there are slots",
        [R600_GROUP_CUT] = "the clause ends inside the group or its literals",
    };

    return texts[error];
}

bool r600_kcache_source(unsigned sel, R600Generation generation, unsigned *window, unsigned *index)
{
    if (sel >= R600_SRC_KCACHE0 && sel < R600_SRC_KCACHE1_END)
        *window = (sel - R600_SRC_KCACHE0) / R600_KCACHE_WINDOW;
    else if (sel >= R600_SRC_KCACHE2 && sel < R600_SRC_KCACHE3_END && generation >= R600_GEN_EVERGREEN)
        *window = 2 + (sel - R600_SRC_KCACHE2) / R600_KCACHE_WINDOW;
    else
        return false;
    *index = sel % R600_KCACHE_WINDOW;
    return true;
}
