#include "tests/differential/model.h"

#include <assert.h>
#include <err.h>
#include <math.h>
#include <sys/param.h>
#include <xmmintrin.h>

#include "tests/simde/reference.h"

enum { MOST_REFERENCES = 6, MXCSR_ROUNDING_SHIFT = 13, MXCSR_MODES = 0xe040, MXCSR_MASKS = 0x1f80 };

typedef enum { OPEN, FAULTS, COMPLETES } Fate;

typedef struct {
    const Outcome *outcome;
    const Insn *insn;
    const Access *access; /* NULL if there is no memory operand */
    const Reference *row;
    const ZydisDecodedOperand *result, *sources[2];
    Operands in;
    unsigned lanes;
    uint64_t written; /* the lanes of the result */
} Model;

bool model_covers(const Insn *insn)
{
    return insn->in.mnemonic && x86_needed_features(&insn->in) >= X86_HAS(GFNI);
}

static bool is_evex(const Insn *insn)
{
    return insn->in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
}

static unsigned vector_length(const Insn *insn)
{
    return MAX(insn->in.avx.vector_length / 8, 16);
}

static bool suits(const Reference *row, const Insn *insn)
{
    unsigned widths = row->traits & (ONLY_128 | ONLY_256 | ONLY_512);

    return (!widths || widths & vector_length(insn) / 16) &&
           !(row->traits & (insn->in.raw.imm[0].size ? WITHOUT_IMM : WITH_IMM));
}

static const Reference *find_reference(const Insn *insn, unsigned index)
{
    static const Reference *rows[MNEMONICS][MOST_REFERENCES];
    const Reference *const tables[] = {simde_references, integer_references, float_references};
    const Reference **own = rows[insn->in.mnemonic];

    for (unsigned i = own[0] ? COUNT_OF(tables) : 0, count = 0; i < COUNT_OF(tables); i++)
        for (const Reference *row = tables[i]; row->mnemonic; row++)
            if (row->mnemonic == insn->in.mnemonic && count + 1 < MOST_REFERENCES)
                own[count++] = row;
    for (; *own; own++)
        if (suits(*own, insn) && !index--)
            return *own;
    return NULL;
}

/* Memory */

static Fate fate_of(uint64_t address, unsigned size, bool writes)
{
    if (address - (DATA_ADDRESS - PAGE) > DATA_SIZE + PAGE + PAGE / 2)
        return OPEN;
    return address >= DATA_ADDRESS && address + size <= DATA_ADDRESS + (writes ? WRITABLE_SIZE : DATA_SIZE) ? COMPLETES
                                                                                                            : FAULTS;
}

static void load(const Outcome *outcome, uint64_t address, uint8_t *bytes, size_t size)
{
    for (; size--; address++)
        *bytes++ = address - outcome->window.start < outcome->window.size
                       ? outcome->before->window[address - outcome->window.start]
                   : address - DATA_ADDRESS < DATA_SIZE ? outcome->data[address - DATA_ADDRESS]
                                                        : 0;
}

static void store(const Outcome *outcome, uint64_t address, const uint8_t *bytes, size_t size)
{
    for (; size--; address++, bytes++)
        if (address - outcome->window.start < outcome->window.size)
            outcome->want->window[address - outcome->window.start] = *bytes;
}

static bool is_memory(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
}

static bool suppresses_faults(const Insn *insn)
{
    switch (insn->in.meta.exception_class) {
    case ZYDIS_EXCEPTION_CLASS_E1NF:
    case ZYDIS_EXCEPTION_CLASS_E2NF:
    case ZYDIS_EXCEPTION_CLASS_E3NF:
    case ZYDIS_EXCEPTION_CLASS_E4NF:
    case ZYDIS_EXCEPTION_CLASS_E5NF:
    case ZYDIS_EXCEPTION_CLASS_E6NF:
    case ZYDIS_EXCEPTION_CLASS_E9NF:
    case ZYDIS_EXCEPTION_CLASS_E10NF:
    case ZYDIS_EXCEPTION_CLASS_E11NF: return false;
    default: return is_evex(insn) && insn->in.raw.evex.aaa;
    }
}

/* Memory that has fewer lanes than the result is repeated. */
static Fate fate_of_operand(const Model *m)
{
    const bool writes = m->result && is_memory(m->result), is_legacy = !m->insn->in.avx.vector_length;
    const unsigned size = m->access->size, element = MIN(writes ? m->in.to : m->in.from, size);
    const uint64_t address = access_address(m->access, &m->outcome->before->state);
    const uint64_t touched = m->row->traits & EXPANDS ? low_bits(__builtin_popcountll(m->in.mask)) : m->written;
    Fate fate = fate_of(address, size, writes);

    if (fate != OPEN && (m->row->traits & ALIGNED || is_legacy) && address % size)
        return touched ? FAULTS : OPEN;
    if (fate != FAULTS || !suppresses_faults(m->insn) || m->row->traits & READS_ALL)
        return fate;
    for (unsigned i = 0; i < m->lanes; i++)
        if (touched >> i & 1 && fate_of(address + i * element % size, element, writes) == FAULTS)
            return FAULTS;
    return COMPLETES;
}

/* Operands */

static ZydisRegisterClass class_of(const ZydisDecodedOperand *operand)
{
    return is_memory(operand) ? ZYDIS_REGCLASS_INVALID : ZydisRegisterGetClass(operand->reg.value);
}

static unsigned number_of_register(const ZydisDecodedOperand *operand)
{
    return (uint8_t)ZydisRegisterGetId(operand->reg.value);
}

static unsigned size_of(const ZydisDecodedOperand *operand)
{
    return (is_memory(operand) ? operand->size
                               : ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)) /
           8;
}

static Vector read_operand(const Model *m, const ZydisDecodedOperand *operand)
{
    const Sample *before = m->outcome->before;
    const unsigned size = size_of(operand);
    Vector value = {0};

    if (is_memory(operand)) {
        load(m->outcome, access_address(m->access, &before->state), value.u8, size);
        for (unsigned at = size; is_evex(m->insn) && m->insn->in.raw.evex.b && at < m->in.size; at += size)
            memcpy(value.u8 + at, value.u8, size);
    } else if (class_of(operand) == ZYDIS_REGCLASS_MASK) {
        value.u64[0] = before->wide.k[number_of_register(operand)];
    } else if (size >= 16) {
        sample_get_vector(before, number_of_register(operand), value.u8);
        memset(value.u8 + size, 0, sizeof value - size);
    } else {
        memcpy(&value, &before->state.r[number_of_register(operand)], size);
    }
    return value;
}

static void write_result(const Model *m, const Vector *value)
{
    Sample *want = m->outcome->want;
    const unsigned size = m->in.to;

    if (!m->result) {
        want->state.flags = (want->state.flags & ~X86_STATUS_FLAGS) | value->u64[0];
    } else if (is_memory(m->result)) {
        for (size_t i = 0; i < m->lanes; i++)
            if (m->written >> i & 1)
                store(m->outcome, access_address(m->access, &m->outcome->before->state) + i * size,
                      value->u8 + i * size, size);
    } else if (class_of(m->result) == ZYDIS_REGCLASS_MASK) {
        want->wide.k[number_of_register(m->result)] = value->u64[0];
    } else if (size_of(m->result) < 16) {
        want->state.r[number_of_register(m->result)] = value->u64[0];
    } else if (m->insn->in.avx.vector_length) {
        sample_set_vector(want, number_of_register(m->result), value->u8);
    } else {
        memcpy(want->state.image.xmm[number_of_register(m->result)], value, 16);
    }
}

static void find_operands(Model *m)
{
    const Insn *insn = m->insn;
    const bool is_legacy = !insn->in.avx.vector_length;
    unsigned count = 0;

    m->result = m->row->traits & SETS_EFLAGS ? NULL : insn->operands;
    for (unsigned i = m->result && !is_legacy; i < insn->in.operand_count_visible; i++)
        if (insn->operands[i].type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
            insn->operands[i].encoding != ZYDIS_OPERAND_ENCODING_MASK)
            m->sources[count++] = &insn->operands[i];
}

static uint64_t write_mask(const Outcome *outcome, const Insn *insn)
{
    return is_evex(insn) && insn->in.raw.evex.aaa ? outcome->before->wide.k[insn->in.raw.evex.aaa] : UINT64_MAX;
}

static void read_operands(Model *m)
{
    const Reference *row = m->row;
    Operands *in = &m->in;

    assert(m->sources[0] && (m->result || row->to));
    *in = (Operands){.size = vector_length(m->insn),
                     .a_size = size_of(m->sources[0]),
                     .b_size = m->sources[1] ? size_of(m->sources[1]) : 0,
                     .to = row->to ?: size_of(m->result),
                     .imm = (uint8_t)m->insn->in.raw.imm[0].value.u,
                     .variant = row->variant};
    in->from = row->from ?: in->b_size;
    in->a = read_operand(m, m->sources[0]);
    in->b = m->sources[1] ? read_operand(m, m->sources[1]) : in->b;
    in->old = m->result ? read_operand(m, m->result) : in->old;

    const unsigned widest = MAX(in->from, in->to);

    assert(in->to && widest);
    m->lanes = row->traits & SCALAR ? 1 : in->size / widest;
    if (m->result && class_of(m->result) != ZYDIS_REGCLASS_MASK)
        m->lanes = MIN(m->lanes, size_of(m->result) / in->to);
    in->mask = write_mask(m->outcome, m->insn) & low_bits(m->lanes);
    m->written = row->traits & COMPRESSES ? low_bits(__builtin_popcountll(in->mask)) : in->mask;
}

/* Results */

static bool gives_bits(const Model *m)
{
    return m->result && class_of(m->result) == ZYDIS_REGCLASS_MASK && is_evex(m->insn);
}

static uint32_t mxcsr_of(const Model *m)
{
    const ZydisRoundingMode rounding = m->insn->in.avx.rounding.mode;
    const uint32_t mxcsr = m->outcome->before->state.image.mxcsr;

    return rounding ? (mxcsr & ~(3U << MXCSR_ROUNDING_SHIFT)) | m->insn->in.raw.evex.L2 << (MXCSR_ROUNDING_SHIFT + 1) |
                          m->insn->in.raw.evex.L << MXCSR_ROUNDING_SHIFT
                    : mxcsr;
}

/* Returns the flags that the reference raises. */
static unsigned evaluate(const Model *m, Operands *in, Vector *computed)
{
    const Reference *row = m->row;
    const uint32_t own = _mm_getcsr();

    if (row->traits & UNARY && m->sources[1])
        in->a = in->b;
    assert(in->from || !(row->traits & FLOATS));
    for (unsigned i = 0; row->traits & FLOATS && i < sizeof *computed / in->from; i++) {
        if (!(in->mask >> i & 1)) {
            set_lane_of(&in->a, in->from, i, bits_of(1, in->from));
            set_lane_of(&in->b, in->from, i, bits_of(1, in->from));
        }
    }
    _mm_setcsr((mxcsr_of(m) & MXCSR_MODES) | MXCSR_MASKS);
    if (row->whole)
        row->whole(in, computed);
    for (unsigned i = 0; row->lane && i < m->lanes; i++) {
        if (m->written >> i & 1 && gives_bits(m))
            computed->u64[0] |= row->lane(in, i) << i;
        else if (m->written >> i & 1)
            set_lane_of(computed, in->to, i, row->lane(in, i));
    }

    unsigned flags = _mm_getcsr() & EXCEPTIONS;
    _mm_setcsr(own);
    return flags;
}

static bool is_tame(const Vector *vector, unsigned size, unsigned i)
{
    double x = fabs(number_of(lane_of(vector, size, i), size));

    return x > 0x1p-20 && x < 0x1p6;
}

/* Whether the reference allows `got` in a lane where it has `wanted`. */
static bool allows(const Model *m, const Operands *in, unsigned i, uint64_t wanted, uint64_t got)
{
    const unsigned traits = m->row->traits;
    const bool is_binary = m->sources[1] && !(traits & UNARY);

    if (traits & TAME &&
        (mxcsr_of(m) & MXCSR_MODES || !is_tame(&in->a, in->from, i) || (is_binary && !is_tame(&in->b, in->from, i))))
        return true;
    /* Between x and -x, SIMDe's vrange takes no notice of the sign, and the manual's does. */
    if (traits & TAME && is_binary &&
        number_of(lane_of(&in->a, in->from, i), in->from) == -number_of(lane_of(&in->b, in->from, i), in->from))
        return true;

    const double x = number_of(wanted, in->to), y = number_of(got, in->to);
    return (traits & ANY_NAN && isnan(x) && isnan(y)) || (traits & ESTIMATE && fabs(x - y) < fabs(x) * 0x1p-14);
}

static Vector merge(const Model *m, const Operands *in, const Vector *computed)
{
    const unsigned traits = m->row->traits, size = in->to;
    const bool zeroes = is_evex(m->insn) && m->insn->in.raw.evex.z;
    Vector result = {0}, got = {0};

    if (gives_bits(m))
        return (Vector){.u64 = {computed->u64[0] & m->written}};
    if (m->result && class_of(m->result) >= ZYDIS_REGCLASS_XMM && class_of(m->result) <= ZYDIS_REGCLASS_ZMM) {
        sample_get_vector(m->outcome->got, number_of_register(m->result), got.u8);
        if (traits & SCALAR && m->sources[1])
            memcpy(&result, traits & IN_PLACE ? &m->in.old : &m->in.a, 16);
    }
    for (unsigned i = 0; i < m->lanes; i++) {
        uint64_t value = lane_of(computed, size, i);

        if (!(m->written >> i & 1))
            value = zeroes ? 0 : lane_of(traits & BLENDS ? &m->in.a : &m->in.old, size, i);
        else if (traits & (ANY_NAN | TAME | ESTIMATE) && allows(m, in, i, value, lane_of(&got, size, i)))
            value = lane_of(&got, size, i);
        set_lane_of(&result, size, i, value);
    }
    return result;
}

static Fate complete(const Model *m)
{
    enum { UNDERFLOW = 1 << 4 };
    const unsigned traits = m->row->traits;
    State *want = &m->outcome->want->state;
    const State *got = &m->outcome->got->state;
    const unsigned unmasked = ~want->image.mxcsr >> MXCSR_MASKS_SHIFT & EXCEPTIONS;
    const bool is_silent = m->insn->in.avx.has_sae || traits & ESTIMATE;
    const bool is_open = !is_silent && traits & (ANY_FLAGS | TAME);
    Operands in = m->in;
    Vector computed = {0};
    unsigned flags = evaluate(m, &in, &computed) & (is_silent || is_open ? 0 : EXCEPTIONS);

    /* An underflow that is exact shows only when it traps. */
    if (!(traits & NEVER_TRAPS) && got->fault == FAULT_XM && !is_silent && (is_open || unmasked & (flags | UNDERFLOW)))
        return OPEN;
    want->fault = flags & unmasked && !(traits & NEVER_TRAPS) ? FAULT_XM : FAULT_NONE;
    want->image.mxcsr |= is_open ? got->image.mxcsr & EXCEPTIONS : flags;
    computed = merge(m, &in, &computed);
    write_result(m, &computed);
    return COMPLETES;
}

/* Lanes go from the lowest up, and each that is done clears its bit. After a fault, the rest is open. */
static Fate gather_or_scatter(Model *m)
{
    assert(m->access);

    const Insn *insn = m->insn;
    const bool writes = is_memory(insn->operands);
    const ZydisDecodedOperand *data = &insn->operands[writes ? 2 : 0];
    const unsigned size = insn->in.raw.evex.W ? 8 : 4, index_size = insn->in.opcode & 1 ? 8 : 4;
    const uint64_t mask = write_mask(m->outcome, insn);
    Vector indices, values = read_operand(m, data);
    Access lane = *m->access;

    m->lanes = vector_length(insn) / MAX(size, index_size);
    sample_get_vector(m->outcome->before, lane.vector_index, indices.u8);
    for (size_t i = 0; i < m->lanes; i++) {
        lane.offset = m->access->offset + (uint64_t)signed_lane_of(&indices, index_size, i) * lane.scale;

        uint64_t address = access_address(&lane, &m->outcome->before->state);
        if (!(mask >> i & 1))
            continue;
        if (fate_of(address, size, writes) != COMPLETES ||
            (!writes && address - m->outcome->window.start > WINDOW_CAPACITY))
            return OPEN;
        if (writes)
            store(m->outcome, address, values.u8 + i * size, size);
        else
            load(m->outcome, address, values.u8 + i * size, size);
    }
    memset(values.u8 + (size_t)m->lanes * size, 0, sizeof values - (size_t)m->lanes * size);
    if (!writes)
        sample_set_vector(m->outcome->want, number_of_register(data), values.u8);
    m->outcome->want->wide.k[insn->in.raw.evex.aaa] = 0;
    return COMPLETES;
}

static Fate run(Model *m)
{
    const Program *program = m->outcome->program;
    const bool is_cut_short = program->entry + m->insn->length + 16 > program->slot + SLOT_SIZE;

    /* In 32-bit mode cs cannot be written through, and short addresses wrap. */
    if (is_cut_short ||
        (m->access && (m->access->address_bits == 16 || m->insn->in.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_CS)))
        return OPEN;
    if (!m->row)
        return gather_or_scatter(m);
    find_operands(m);
    read_operands(m);

    Fate fate = m->access ? fate_of_operand(m) : COMPLETES;
    return fate == COMPLETES ? complete(m) : fate;
}

bool model_predict(const Outcome *outcome, unsigned index, bool *is_open)
{
    const Step *step = outcome->program->steps;
    const State *got = &outcome->got->state;
    State *want = &outcome->want->state;
    Model m = {outcome, &step->insn, step->access_count ? step->accesses : NULL,
               .row = find_reference(&step->insn, index)};

    if (!m.row && index)
        return false;
    if (!m.row && !(m.access && m.access->vector_index != NO_REGISTER))
        errx(1, "tests/simde has no reference for a form of %s", ZydisMnemonicGetString(step->insn.in.mnemonic));
    *outcome->want = *outcome->before;

    Fate fate = run(&m);
    if (fate == COMPLETES) {
        want->rip = EXIT_ADDRESS;
    } else if (fate == FAULTS) {
        want->fault = got->fault == FAULT_GP || got->fault == FAULT_SS ? got->fault : FAULT_PF;
        want->fault_address = fate_of(got->fault_address, 1, true) == COMPLETES ? 0 : got->fault_address;
    }
    *is_open = fate == OPEN && got->fault != FAULT_UD;
    return true;
}
