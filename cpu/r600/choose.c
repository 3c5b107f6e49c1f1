/* Chooses the helper for a fetch or an export, and packs the fields that it needs. */
#include "cpu/r600/helpers.h"

enum { FORMAT_32_32_32_32_FLOAT = 35 };

static unsigned pack_selects(const uint8_t selects[4])
{
    return selects[0] | selects[1] << 3 | selects[2] << 6 | selects[3] << 9;
}

/* A bit for each component that the first `count` selects name. */
static unsigned selected(unsigned selects, unsigned count)
{
    unsigned components = 0;

    for (unsigned c = 0; c < count; c++)
        components |= 1U << r600_select(selects, c);
    return components & 0xf;
}

static const IrHelper *describe_vertex_fetch(const R600Fetch *fetch, uint64_t *word)
{
    R600VertexFetch packed = {0};

    packed.buffer = fetch->resource;
    packed.component = fetch->src_select[0];
    packed.selects = pack_selects(fetch->dst_select);
    packed.no_stride = fetch->no_stride;
    packed.format = FORMAT_32_32_32_32_FLOAT; /* which every buffer has, for a fetch that asks */
    if (!fetch->use_const_fields) {
        packed.format = fetch->format;
        packed.num_format = fetch->num_format;
        packed.is_signed = fetch->is_signed;
        packed.has_no_zero = fetch->srf_mode;
        packed.endian = fetch->endian;
    }
    *word = packed.word;
    return fetch->lds_req || fetch->structured_read ? NULL : r600_vertex_helper(packed);
}

static const IrHelper *describe_texture_fetch(const R600Fetch *fetch, uint64_t *word)
{
    R600TextureFetch packed = {0};

    switch (fetch->op) {
    case R600_FETCH_SAMPLE ... R600_FETCH_SAMPLE_LZ: packed.op = R600_TEXTURE_SAMPLE; break;
    case R600_FETCH_SAMPLE_C ... R600_FETCH_SAMPLE_C_LZ: packed.op = R600_TEXTURE_COMPARE; break;
    case R600_FETCH_LD: packed.op = R600_TEXTURE_LOAD; break;
    case R600_FETCH_GET_TEXTURE_RESINFO: packed.op = R600_TEXTURE_SIZE; break;
    default: return NULL;
    }
    packed.resource = fetch->resource;
    packed.normalized = fetch->normalized;
    packed.selects = pack_selects(fetch->dst_select);
    packed.source_selects = pack_selects(fetch->src_select);
    packed.offset_x = (int)fetch->texel_offset[0];
    packed.offset_y = (int)fetch->texel_offset[1];
    *word = packed.word;
    return &r600_fetch_texture;
}

const IrHelper *r600_fetch_helper(const R600Fetch *fetch, uint64_t *word)
{
    if (fetch->resource_index_mode || fetch->sampler_index_mode)
        return NULL;
    return (fetch->op == R600_FETCH_VFETCH ? describe_vertex_fetch : describe_texture_fetch)(fetch, word);
}

unsigned r600_address_components(const R600Fetch *fetch)
{
    unsigned sources = fetch->op == R600_FETCH_VFETCH                ? !fetch->no_stride
                       : fetch->op == R600_FETCH_GET_TEXTURE_RESINFO ? 0
                                                                     : 2;

    return selected(pack_selects(fetch->src_select), sources);
}

static const IrHelper *describe_rat(const R600Cf *cf, R600Export *export)
{
#define BOTH(op, update) [R600_RAT_##op] = R600_UPDATE_##update, [R600_RAT_##op##_RTN] = R600_UPDATE_##update
    static const uint8_t updates[R600_RAT_OP_COUNT] = {
        BOTH(NOP, KEEP),
        BOTH(CMPXCHG_INT, CMPXCHG),
        BOTH(ADD, ADD),
        BOTH(SUB, SUB),
        BOTH(RSUB, RSUB),
        BOTH(MIN_INT, MIN_INT),
        BOTH(MIN_UINT, MIN_UINT),
        BOTH(MAX_INT, MAX_INT),
        BOTH(MAX_UINT, MAX_UINT),
        BOTH(AND, AND),
        BOTH(OR, OR),
        BOTH(XOR, XOR),
        BOTH(MSKOR, MSKOR),
        BOTH(INC_UINT, INC),
        BOTH(DEC_UINT, DEC),
        [R600_RAT_XCHG_RTN] = R600_UPDATE_WRITE,
    };
#undef BOTH

    if (cf->rat_index_mode)
        return NULL;
    if (cf->rat_op == R600_RAT_STORE_TYPED) /* global memory's type is one word */
        export->components &= 1;
    if (cf->rat_op == R600_RAT_STORE_TYPED || cf->rat_op == R600_RAT_STORE_RAW || cf->rat_op == R600_RAT_STORE_DWORD)
        return &r600_store;
    export->update = updates[cf->rat_op];
    export->returns = cf->rat_op >= R600_RAT_NOP_RTN;
    if (!export->update || cf->burst > 1)
        return NULL;
    return cf->rat_op == R600_RAT_MSKOR ? &r600_store_masked : &r600_atomic;
}

/* `rows` from `first` make up the kind of output, and the export starts at `offset` in them. */
static const IrHelper *describe_output(const R600Cf *cf, R600Export *export, unsigned first, unsigned rows,
                                       unsigned offset)
{
    unsigned used = 4U * cf->burst;

    while (used > 4U * cf->burst - 4 && r600_select(export->selects, (used - 1) % 4) > R600_SEL_ONE)
        used--;
    export->base = 4 * first + offset;
    return offset < rows && offset + used <= rows ? &r600_export : NULL;
}

static const IrHelper *describe_export(const R600Cf *cf, R600Export *export)
{
    enum { POSITION_BASE = 60, DEPTH_BASE = 61 };
    unsigned base = cf->array_base;

    export->selects = pack_selects(cf->select);
    switch (cf->type) {
    case R600_EXPORT_PIXEL:
        return base == DEPTH_BASE ? describe_output(cf, export, R600_OUTPUT_DEPTH, 4, 0)
                                  : describe_output(cf, export, R600_OUTPUT_COLOUR, 4 * R600_COLOURS, 4 * base);
    case R600_EXPORT_POSITION:
        return describe_output(cf, export, R600_OUTPUT_POSITION, 4 * R600_POSITIONS, 4 * (base - POSITION_BASE));
    case R600_EXPORT_PARAMETER:
        return describe_output(cf, export, R600_OUTPUT_PARAMETER, 4 * R600_PARAMETERS, 4 * base);
    default: return NULL;
    }
}

static const IrHelper *describe_stream(const R600Cf *cf, R600Export *export, unsigned buffer)
{
    for (unsigned c = 0; c < 4; c++)
        export->selects |= (cf->comp_mask >> c & 1 ? c : R600_SEL_MASK) << 3 * c;
    return export->is_indexed ? NULL
                              : describe_output(cf, export, R600_OUTPUT_STREAM + buffer * R600_STREAM_VECTORS,
                                                4 * R600_STREAM_VECTORS, cf->array_base);
}

const IrHelper *r600_export_helper(const R600Chip *chip, const R600Cf *cf, R600Export *export)
{
    enum { TYPE_INDEXED = 1 << 0, TYPE_READ = 1 << 1 /* from Evergreen on, a write that is acknowledged */ };

    export->burst = cf->burst;
    export->components = cf->comp_mask;
    export->element_size = cf->elem_size + 1;
    export->is_indexed = cf->type & TYPE_INDEXED;
    switch (cf->op) {
    case R600_CF_EXPORT:
    case R600_CF_EXPORT_DONE: return describe_export(cf, export);
    case R600_CF_MEM_RAT:
    case R600_CF_MEM_RAT_CACHELESS: return describe_rat(cf, export);
    case R600_CF_MEM_STREAM0 ... R600_CF_MEM_STREAM3_BUF3:
        return describe_stream(cf, export, (cf->op - R600_CF_MEM_STREAM0) % R600_STREAMS);
    case R600_CF_MEM_SCRATCH:
        export->base = cf->array_base;
        export->returns = cf->type & TYPE_READ && chip->generation < R600_GEN_EVERGREEN;
        return &r600_scratch;
    default: return NULL;
    }
}

unsigned r600_exported_components(const IrHelper *helper, R600Export export)
{
    bool has_other = export.update == R600_UPDATE_MSKOR || export.update == R600_UPDATE_CMPXCHG;

    return helper == &r600_export ? selected(export.selects, 4)
           : export.update        ? (unsigned)(export.update != R600_UPDATE_KEEP) | (unsigned)has_other << 3
                                  : export.components;
}
