/* Single instructions, from bytes to fields and back. */
#include "decode/basics.h"
#include "decode/r600/table.h"

#include <endian.h>
#include <string.h>

typedef struct {
    uint8_t word, low, width;
} Place;

static const Place rat_opcode = {0, 4, 6}, lds_opcode = {1, 21, 6}, fetch_opcode = {0, 0, 5};

static Place cf_opcode(bool is_alu, R600Generation generation)
{
    if (is_alu)
        return (Place){1, 26, 4};
    return generation < R600_GEN_EVERGREEN ? (Place){1, 23, 7} : (Place){1, 22, 8};
}

static Place alu_opcode(bool is_op3, R600Generation generation)
{
    if (is_op3)
        return (Place){1, 13, 5};
    return generation == R600_GEN_R600 ? (Place){1, 8, 10} : (Place){1, 7, 11};
}

static inline uint32_t mask_of(Place place)
{
    return UINT32_MAX >> (32 - place.width) << place.low;
}

static inline uint32_t peek(const uint32_t *words, Place place)
{
    return (words[place.word] & mask_of(place)) >> place.low;
}

/* Clears the field, so that what is left in the end is stray. */
static inline uint32_t take(uint32_t *words, Place place)
{
    uint32_t value = peek(words, place);

    words[place.word] &= ~mask_of(place);
    return value;
}

static inline void put(uint32_t *words, Place place, uint32_t value)
{
    words[place.word] |= value << place.low & mask_of(place);
}

/* The bits of an opcode that is in no table stay, as strays. */
static inline unsigned take_op(uint32_t *words, Place place, const uint8_t *keys)
{
    unsigned op = keys[peek(words, place)];

    if (op)
        take(words, place);
    return op;
}

static void put_op(uint32_t *words, Place place, const R600Row *row, R600Generation generation)
{
    if (row->opcode[generation] != R600_NO_OPCODE)
        put(words, place, row->opcode[generation]);
}

static inline void load(uint32_t *words, const uint8_t *bytes, size_t size)
{
    memcpy(words, bytes, size);
    for (size_t i = 0; i < size / 4; i++)
        words[i] = le32toh(words[i]);
}

static void store(uint32_t *words, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size / 4; i++)
        words[i] = htole32(words[i]);
    memcpy(bytes, words, size);
}

#define HAS(forms, generations) (((forms) >> form & (generations) >> generation & 1) != 0)
#define FIELD(member, shift, word, low, width, forms, generations) \
    if (HAS(forms, generations))                                   \
        insn.member |= take(words, (Place){word, low, width}) << shift;

R600Cf r600_decode_cf(const uint8_t bytes[R600_SLOT_SIZE], R600Generation generation)
{
    R600Cf insn = {0};
    uint32_t words[2];

    load(words, bytes, sizeof words);
    bool is_alu = words[1] >> 29 & 1;
    insn.op = take_op(words, cf_opcode(is_alu, generation), r600_cf_keys[generation] + is_alu * R600_KEY_SHORT);
    R600Form form = r600_cf_form(&insn);
#include "decode/r600/cf_fields.def"
    if (form == R600_FORM_RAT)
        insn.rat_op = take_op(words, rat_opcode, r600_rat_keys[generation]);
    insn.count += form == R600_FORM_ALU || form == R600_FORM_CLAUSE;
    insn.burst += HAS(IN_OUTPUT, ALL);
    memcpy(insn.stray, words, sizeof words);
    return insn;
}

R600Alu r600_decode_alu(const uint8_t bytes[R600_SLOT_SIZE], R600Generation generation)
{
    R600Alu insn = {0};
    uint32_t words[2];

    load(words, bytes, sizeof words);
    bool is_op3 = (words[1] >> 15 & 7) != 0;
    insn.op = take_op(words, alu_opcode(is_op3, generation), r600_alu_keys[generation] + is_op3 * R600_KEY_SHORT);
    /* An unknown operation still has a place in its group. */
    R600Form form = insn.op == R600_ALU_LDS ? R600_FORM_LDS : is_op3 ? R600_FORM_OP3 : R600_FORM_OP2;
#include "decode/r600/alu_fields.def"
    insn.write |= form == R600_FORM_OP3;
    insn.sources = r600_alu_rows[insn.op].sources;
    if (form == R600_FORM_LDS) {
        insn.lds_op = take_op(words, lds_opcode, r600_lds_keys);
        insn.sources = r600_lds_rows[insn.lds_op].sources;
    }
    memcpy(insn.stray, words, sizeof words);
    return insn;
}

R600Fetch r600_decode_fetch(const uint8_t bytes[R600_FETCH_SIZE], R600Generation generation)
{
    R600Fetch insn = {0};
    uint32_t words[4];

    load(words, bytes, sizeof words);
    insn.op = take_op(words, fetch_opcode, r600_fetch_keys[generation]);
    R600Form form = r600_fetch_rows[insn.op].form;
#include "decode/r600/fetch_fields.def"
    insn.lod_bias = sign_extend(insn.lod_bias, 7);
    for (size_t i = 0; i < 3; i++)
        insn.texel_offset[i] = sign_extend(insn.texel_offset[i], 5);
    memcpy(insn.stray, words, sizeof words);
    return insn;
}

#undef FIELD
#define FIELD(member, shift, word, low, width, forms, generations) \
    if (HAS(forms, generations))                                   \
        put(words, (Place){word, low, width}, (uint32_t)insn.member >> shift);

void r600_encode_cf(const R600Cf *cf, R600Generation generation, uint8_t bytes[R600_SLOT_SIZE])
{
    R600Cf insn = *cf;
    R600Form form = r600_cf_form(cf);
    uint32_t *words = insn.stray;

    insn.count -= form == R600_FORM_ALU || form == R600_FORM_CLAUSE;
    insn.burst--;
#include "decode/r600/cf_fields.def"
    put_op(words, cf_opcode(HAS(IN_ALU | IN_EXT, ALL), generation), &r600_cf_rows[insn.op], generation);
    if (form == R600_FORM_RAT)
        put_op(words, rat_opcode, &r600_rat_rows[insn.rat_op], generation);
    store(words, bytes, R600_SLOT_SIZE);
}

void r600_encode_alu(const R600Alu *alu, R600Generation generation, uint8_t bytes[R600_SLOT_SIZE])
{
    R600Alu insn = *alu;
    R600Form form = r600_alu_rows[insn.op].form;
    uint32_t *words = insn.stray;

    if (insn.op == R600_ALU_INVALID)
        form = words[1] >> 15 & 7 ? R600_FORM_OP3 : R600_FORM_OP2;
#include "decode/r600/alu_fields.def"
    put_op(words, alu_opcode(form != R600_FORM_OP2, generation), &r600_alu_rows[insn.op], generation);
    if (form == R600_FORM_LDS)
        put_op(words, lds_opcode, &r600_lds_rows[insn.lds_op], generation);
    store(words, bytes, R600_SLOT_SIZE);
}

void r600_encode_fetch(const R600Fetch *fetch, R600Generation generation, uint8_t bytes[R600_FETCH_SIZE])
{
    R600Fetch insn = *fetch;
    R600Form form = r600_fetch_rows[insn.op].form;
    uint32_t *words = insn.stray;

#include "decode/r600/fetch_fields.def"
    put_op(words, fetch_opcode, &r600_fetch_rows[insn.op], generation);
    store(words, bytes, R600_FETCH_SIZE);
}
