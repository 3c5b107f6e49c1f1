#include "tests/differential/mutate.h"

#include <string.h>

#include "tests/differential/omissions.h"
#include "tests/differential/values.h"

enum { LOCK = 0xf0, ADDRESS_SIZE = 0x67, SEGMENT_DS = 0x3e, SEGMENT_FS = 0x64, HLT = 0xf4 };

static const uint8_t segment_prefixes[] = {0x26, 0x2e, 0x36, 0x3e, 0x64, 0x65, 0x64, 0x65};
static const uint8_t other_prefixes[] = {0x66, 0xf2, 0xf3};

void insn_patch(Insn *insn, unsigned offset, unsigned size, uint64_t value)
{
    memcpy(insn->bytes + offset, &value, size / 8);
    insn_decode(insn, insn->in.stack_width);
}

static void add_prefix(Random *random, Fields *fields, uint8_t prefix)
{
    unsigned place = below(random, fields->prefix_count + 1);

    memmove(fields->prefixes + place + 1, fields->prefixes + place, fields->prefix_count++ - place);
    fields->prefixes[place] = prefix;
}

static unsigned pick_register(Mutator *mutator)
{
    for (;;) {
        unsigned number = below(mutator->random, mutator->catalogue->bits == 64 ? 16 : 8);

        if (mutator->favourites >> number & 1 || one_in(mutator->random, 24))
            return number;
    }
}

/* Returns the low three bits of a register's number, and puts the fourth in REX. */
static unsigned split(Fields *fields, unsigned number, unsigned rex_bit)
{
    fields->rex |= number & 8 ? rex_bit : 0;
    return number & 7;
}

static void choose_modrm(Mutator *mutator, const Form *form, Fields *fields)
{
    enum { SIB = 4, NO_BASE = 5 };
    Random *random = mutator->random;
    unsigned reg = split(fields, pick_register(mutator), REX_R);
    unsigned rm =
        split(fields, form->has_memory ? below(random, mutator->catalogue->bits / 4) : pick_register(mutator), REX_B);
    unsigned bits = reg << 3 | (form->has_memory ? SIB : rm);

    while (!(form->modrms >> bits & 1))
        bits = one_in(random, 2) ? below(random, 8) << 3 | (bits & 7) : below(random, 64);
    if (!form->has_memory) {
        fields->tail[0] = 0xc0 | bits;
        return;
    }

    unsigned mod = below(random, 3);
    if (one_in(random, 12)) {
        mod = 0;
        rm = NO_BASE;
    }
    if (one_in(random, 3) || rm == SIB) {
        fields->tail[1] =
            below(random, 4) << 6 | split(fields, below(random, mutator->catalogue->bits / 4), REX_X) << 3 | rm;
        rm = SIB;
    }
    fields->tail[0] = mod << 6 | (bits & 0x38) | rm;
}

static void choose_prefixes(Mutator *mutator, const Form *form, Fields *fields)
{
    Random *random = mutator->random;
    bool is_64 = mutator->catalogue->bits == 64;

    if (form->accepts_lock && form->has_memory && one_in(random, 4))
        add_prefix(random, fields, LOCK);
    if (one_in(random, 12))
        add_prefix(random, fields, ADDRESS_SIZE);
    /* A 16-bit address reaches the test's pages only from a segment's base. */
    if (!is_64 && memchr(fields->prefixes, ADDRESS_SIZE, fields->prefix_count) && !one_in(random, 16))
        add_prefix(random, fields, SEGMENT_FS + below(random, 2));
    else
        for (int i = 0; i < 2 && one_in(random, 10); i++)
            add_prefix(random, fields, PICK(random, segment_prefixes));
    if (!fields->vex_size && one_in(random, 16))
        add_prefix(random, fields, PICK(random, other_prefixes));
    if (is_64 && !fields->vex_size && one_in(random, 8))
        fields->rex |= REX | (one_in(random, 2) ? below(random, 16) : 0);
    /* A REX that another prefix follows counts for nothing. */
    if (is_64 && fields->prefix_count && one_in(random, 32)) {
        memmove(fields->prefixes + 1, fields->prefixes, fields->prefix_count++);
        fields->prefixes[0] = REX | below(random, 16);
    }
}

/* Many choices are invalid for the form at hand, and the caller then tries again. */
static void choose_evex(Mutator *mutator, const Form *form, Fields *fields)
{
    Random *random = mutator->random;

    fields->aaa = one_in(random, 3) ? 0 : between(random, 1, mutator->near ? 2 : 7);
    fields->z = fields->aaa && one_in(random, 2);
    fields->b = one_in(random, 4) && (form->has_memory || fields->l == 2);
    if (fields->b && !form->has_memory)
        fields->l = below(random, 4); /* the rounding */
    if (mutator->catalogue->bits == 32 || (mutator->near && !one_in(random, 4)))
        return;
    fields->high_reg = one_in(random, 3);
    fields->vvvv |= one_in(random, 3) << 4;
    fields->rex |= !form->has_memory && one_in(random, 3) ? REX_X : 0;
}

static Fields choose_fields(Mutator *mutator, const Form *form)
{
    Random *random = mutator->random;
    Fields fields = form->fields;

    if (form->modrms)
        choose_modrm(mutator, form, &fields);
    else if (mutator->catalogue->bits == 64 && one_in(random, 3))
        fields.rex |= REX_B;
    if (form->has_vvvv)
        fields.vvvv = pick_register(mutator);
    if (fields.vex_size == EVEX_SIZE)
        choose_evex(mutator, form, &fields);
    if (fields.vex_size == 3 && fields.map == 1 && !(fields.rex & ~REX_R) && one_in(random, 2))
        fields.vex_size = 2;
    /* Outside 64-bit mode these bits name no register. */
    if (fields.vex_size >= 3 && mutator->catalogue->bits == 32 && one_in(random, 8)) {
        fields.rex |= below(random, 2) * REX_B;
        fields.vvvv |= form->has_vvvv ? below(random, 2) * 8 : 0;
    }
    choose_prefixes(mutator, form, &fields);
    return fields;
}

static void choose_constants(Mutator *mutator, Insn *insn)
{
    Random *random = mutator->random;
    const ZydisDecodedInstructionRaw *raw = &insn->in.raw;

    if (raw->disp.size) {
        bool is_scaled = insn->in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && raw->disp.size == 8;
        uint64_t value = mutator->near ? (uint64_t)between(random, -1, 1) * (is_scaled ? 1 : 32)
                                       : edge_integer(random, raw->disp.size);

        memcpy(insn->bytes + raw->disp.offset, &value, raw->disp.size / 8);
    }
    for (int i = 0; i < 2 && raw->imm[i].size; i++) {
        bool is_selector =
            raw->imm[i].size == 8 && insn->in.opcode_map != ZYDIS_OPCODE_MAP_DEFAULT && !one_in(random, 3);
        uint64_t value = is_selector ? random_bits(random) : edge_integer(random, raw->imm[i].size);

        memcpy(insn->bytes + raw->imm[i].offset, &value, raw->imm[i].size / 8);
    }
    insn_decode(insn, mutator->catalogue->bits);
}

bool mutate_form(Mutator *mutator, const Form *form, Insn *insn)
{
    Fields fields = choose_fields(mutator, form);

    if (!insn_assemble(insn, &fields, mutator->catalogue->bits))
        return false;
    choose_constants(mutator, insn);
    return insn->in.mnemonic == form->mnemonic && insn_is_testable(insn, mutator->catalogue);
}

/* Pads a valid instruction to the longest length, or one byte beyond. */
static bool lengthen(Mutator *mutator, const Form *form, Insn *insn)
{
    /* Vendors differ on the length of ud0 and ud1. */
    if (form->mnemonic == ZYDIS_MNEMONIC_UD0 || form->mnemonic == ZYDIS_MNEMONIC_UD1 ||
        !mutate_form(mutator, form, insn))
        return false;

    unsigned padding = ZYDIS_MAX_INSTRUCTION_LENGTH + below(mutator->random, 2) - insn->length;
    memmove(insn->bytes + padding, insn->bytes, insn->length);
    memset(insn->bytes, SEGMENT_DS, padding);
    insn->length += padding;
    insn_decode(insn, mutator->catalogue->bits);
    return true;
}

bool mutate_wildly(Mutator *mutator, const Form *form, Insn *insn)
{
    Random *random = mutator->random;
    Fields fields = choose_fields(mutator, form);

    switch (below(random, 8)) {
    case 0: return lengthen(mutator, form, insn);
    case 1: add_prefix(random, &fields, LOCK); break;
    case 2: add_prefix(random, &fields, PICK(random, other_prefixes)); break;
    case 3: fields.tail[0] ^= form->has_memory ? ~fields.tail[0] & 0xc0 : 0xc0; break;
    case 4: fields.tail[0] ^= below(random, 8) << 3; break;
    case 5: fields.vvvv = below(random, 8); break;
    case 6:
        fields.l ^= 1;
        fields.rex ^= fields.vex_size >= 3 && one_in(random, 2) ? REX_W : 0;
        break;
    default: fields.opcode = fields.vex_size ? fields.opcode : below(random, 256);
    }
    /* Should the host find an instruction here after all, it stops right after it. */
    memset(fields.tail + 2, HLT, sizeof fields.tail - 2);
    if (!insn_assemble(insn, &fields, mutator->catalogue->bits))
        return fields.prefix_count < 4 && !may_be_newer_instruction(&fields);
    return insn_is_testable(insn, mutator->catalogue);
}
