#include "decode/r600/syntax.h"

#include "decode/basics.h"
#include "decode/r600/table.h"

#include <string.h>

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define MEMBER(type, member) offsetof(type, member), sizeof(((type *)0)->member)
#define CF(member) MEMBER(R600Cf, member)
#define ALU(member) MEMBER(R600Alu, member)
#define FETCH(member) MEMBER(R600Fetch, member)

const char *const r600_vector_swizzles[] = {"VEC_012", "VEC_021", "VEC_120", "VEC_102", "VEC_201", "VEC_210", NULL};
const char *const r600_trans_swizzles[] = {"SCL_210", "SCL_122", "SCL_212", "SCL_221", NULL};
const char *const r600_index_names[8] = {"AR.x", "AR.y", "AR.z", "AR.w", "AL", "GLOBAL", "GLOBAL_AR.x", "INDEX7"};
const char *const r600_export_names[4] = {"PIXEL", "POS", "PARAM", "TYPE3"};
static const char *const fetch_types[] = {"VERTEX", "INSTANCE", "NO_INDEX_OFFSET", NULL};
static const char *const coordinate_types[] = {"UUUU", "NUUU", "UNUU", "NNUU", "UUNU", "NUNU", "UNNU", "NNNU", "UUUN",
                                               "NUUN", "UNUN", "NNUN", "UUNN", "NUNN", "UNNN", "NNNN", NULL};

const R600Option r600_options[] = {
#define OPTION(name, forms, member, coding, values) {#name, forms, member, R600_##coding, values},
#include "decode/r600/options.def"
#undef OPTION
    {0},
};

const R600SourceName r600_source_names[] = {
    {"T", 0, R600_GPRS, ALL, true},
    {"KC0", R600_SRC_KCACHE0, R600_KCACHE_WINDOW, ALL, true},
    {"KC1", R600_SRC_KCACHE1, R600_KCACHE_WINDOW, ALL, true},
    {"KC2", R600_SRC_KCACHE2, R600_KCACHE_WINDOW, NEW, true},
    {"KC3", R600_SRC_KCACHE3, R600_KCACHE_WINDOW, NEW, true},
    {"PV", R600_SRC_PV, 1, ALL, true},
    {"PS", R600_SRC_PS, 1, ALL, false},
    {"literal", R600_SRC_LITERAL, 1, ALL, true},
    {"OQA", R600_SRC_LDS_OQ_A, 1, NEW, false},
    {"OQB", R600_SRC_LDS_OQ_B, 1, NEW, false},
    {"OQAP", R600_SRC_LDS_OQ_A_POP, 1, NEW, false},
    {"OQBP", R600_SRC_LDS_OQ_B_POP, 1, NEW, false},
    {"Param", R600_SRC_PARAM, R600_SRC_PARAM_END - R600_SRC_PARAM, NEW, true},
    {"C", R600_SRC_CFILE, 256, OLD, true},
    {"SRC", 0, 512, ALL, true},
    {0},
};

const struct R600Inline r600_inlines[R600_INLINE_COUNT] = {
    {"0.0", 0}, {"1.0", 0x3f800000}, {"1", 1}, {"-1", 0xffffffff}, {"0.5", 0x3f000000},
};

const struct R600Load r600_loads[R600_LOAD_COUNT] = {
    {"VTX_READ_8", 1, 1},   {"VTX_READ_16", 5, 2},    {"VTX_READ_32", 13, 4},
    {"VTX_READ_64", 29, 8}, {"VTX_READ_128", 34, 16},
};

int64_t r600_option_get(const R600Option *option, const void *insn)
{
    const void *member = (const char *)insn + option->offset;

    switch (option->size) {
    case 1: return option->coding == R600_SIGNED ? *(const int8_t *)member : *(const uint8_t *)member;
    case 2: return *(const uint16_t *)member;
    default: return *(const uint32_t *)member;
    }
}

void r600_option_set(const R600Option *option, void *insn, int64_t value)
{
    void *member = (char *)insn + option->offset;

    switch (option->size) {
    case 1: *(uint8_t *)member = value; break;
    case 2: *(uint16_t *)member = value; break;
    default: *(uint32_t *)member = value;
    }
}

static unsigned width_of(size_t offset, R600Form form, R600Generation generation)
{
    static const struct {
        uint32_t forms;
        uint8_t generations, offset, width;
    } fields[] = {
#define FIELD(member, shift, word, low, width, forms, generations) {forms, generations, offsetof(TYPE, member), width},
#define TYPE R600Cf
#include "decode/r600/cf_fields.def"
#undef TYPE
#define TYPE R600Alu
#include "decode/r600/alu_fields.def"
#undef TYPE
#define TYPE R600Fetch
#include "decode/r600/fetch_fields.def"
#undef TYPE
#undef FIELD
    };
    unsigned width = 0;

    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].offset == offset && fields[i].forms >> form & fields[i].generations >> generation & 1)
            width += fields[i].width;
    return width;
}

bool r600_option_range(const R600Option *option, R600Form form, R600Generation generation, int64_t *min, int64_t *max)
{
    unsigned width = option->coding == R600_BITS ? 32 : width_of(option->offset, form, generation);
    int64_t count = (int64_t)1 << width;

    *min = option->coding == R600_SIGNED ? -count / 2 : option->coding == R600_LENGTH;
    *max = *min + count - 1;
    return width > 0 && option->forms >> form & 1;
}

R600Cf r600_plain_cf(R600CfOp op)
{
    R600Form form = r600_cf_rows[op].form;

    return (R600Cf){
        .op = op,
        .barrier = true,
        .pop_count = op == R600_CF_POP,
        .burst = IN_OUTPUT >> form & 1,
        .type = form == R600_FORM_RAT,
        .elem_size = form == R600_FORM_EXPORT ? 3 : 0,
    };
}

R600Fetch r600_plain_fetch(R600FetchOp op, const struct R600Load *load, R600Generation generation)
{
    R600Fetch fetch = {.op = op, .normalized = r600_fetch_rows[op].form == R600_FORM_TEXTURE ? 15 : 0};

    if (load) {
        fetch.format = load->format;
        fetch.fetch_type = 2;
        fetch.num_format = 1;
        fetch.mega_fetch = generation != R600_GEN_CAYMAN;
        fetch.mega_fetch_count = fetch.mega_fetch ? load->size : 0;
    }
    return fetch;
}

int r600_place_literal(uint32_t literals[4], unsigned *count, uint32_t value)
{
    for (unsigned i = 0; i < *count; i++)
        if (literals[i] == value)
            return i;
    if (*count == 4)
        return -1;
    literals[*count] = value;
    return (*count)++;
}
