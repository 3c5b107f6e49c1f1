#include "decode/r600/bundle.h"

#include "decode/r600/operands.h"
#include "decode/r600/ports.h"

static void place_literals(Asm *as, R600Bundle *bundle, R600Statement *statement)
{
    for (unsigned i = 0; i < statement->alu.sources; i++) {
        if (statement->has_value[i]) {
            int chan = r600_place_literal(bundle->group.literals, &bundle->literal_count, statement->values[i]);

            if (chan < 0)
                asm_error(as, statement->at, "this needs a fifth literal, and a group has room for four");
            statement->alu.src[i].chan = chan & 3;
            bundle->has_values = true;
        } else if (statement->alu.src[i].sel == R600_SRC_LITERAL) {
            bundle->named = statement->at;
        }
    }
}

/* The one after those that are filled. */
static unsigned free_channel(unsigned filled)
{
    unsigned chan = 0;

    while (chan < R600_SLOT_W && (filled & 15) >> chan)
        chan++;
    return chan;
}

void r600_bundle_add(Asm *as, R600Bundle *bundle, R600Statement *statement)
{
    R600Group *group = &bundle->group;
    R600Alu *alu = &statement->alu;

    if (!statement->has_channel)
        alu->dst_chan = statement->slot < 0 ? free_channel(bundle->filled) : (unsigned)statement->slot % R600_SLOT_T;
    alu->slot = r600_choose_slot(alu, bundle->filled, generation_of(as));
    if (bundle->filled >> alu->slot & 1)
        asm_error(as, statement->at, "this needs slot %c, which is taken; start a new group, or use another channel",
                  R600_SLOT_LETTERS[alu->slot]);
    if (statement->slot >= 0 && statement->slot != alu->slot)
        asm_error(as, statement->at, "the chip will put this in slot %c, because of its %s",
                  R600_SLOT_LETTERS[alu->slot], alu->slot == R600_SLOT_T ? "operation or its group" : "channel");
    if (bundle->has_list)
        asm_error(as, statement->at, "LITERALS must come last in its group");
    place_literals(as, bundle, statement);
    if (as->failed)
        return;
    if (group->count == 0)
        bundle->at = statement->at;
    bundle->filled |= 1 << alu->slot;
    bundle->has_swizzle |= statement->has_swizzle << group->count;
    group->alu[group->count++] = *alu;
}

void r600_bundle_literals(Asm *as, R600Bundle *bundle, const char *at)
{
    unsigned needed = r600_literals_needed(&bundle->group), count = 0;

    if (bundle->has_values || bundle->has_list)
        asm_error(as, at, "this group has its literals already; give them all by value, or all in one LITERALS");
    do {
        if (count == needed)
            asm_error(as, as->at, "the group's sources leave room for %u literals", needed);
        bundle->group.literals[count++ % 4] = r600_parse_value(as);
    } while (!as->failed && asm_accept(as, ','));
    bundle->has_list = true;
}

void r600_bundle_complete(Asm *as, R600Bundle *bundle)
{
    R600Group *group = &bundle->group;

    if (bundle->named && !bundle->has_list)
        asm_error(as, bundle->named,
                  "write the literal's value here, or end the group with || LITERALS and the values");
    group->literal_count = r600_literals_needed(group);
    group->alu[group->count - 1].last = true;
    r600_choose_swizzles(group, bundle->has_swizzle, generation_of(as));
}
