#include "tests/differential/inputs.h"

#include <string.h>
#include <sys/param.h>

enum { FCW_FIXED = 0x40, FSW_SF = 0x40, MXCSR_DAZ = 1 << 6, MXCSR_FTZ = 1 << 15, CACHE_LINE = 64 };

/* A register that the program reads. */
typedef struct {
    enum { GENERAL, HIGH_BYTE, VECTOR, MASK, MMX, X87 } kind;
    unsigned number;
    Lane lane;
} Input;

typedef struct {
    const Program *program;
    const Pools *pools;
    Random *random;
    Window window;
    Input inputs[48];
    unsigned input_count;
    bool unmasks; /* whether exceptions may be unmasked */
    Sample *sample;
    unsigned kin;
} Maker;

Window program_window(const Program *program)
{
    uint64_t start = MAX(program->centre - program->radius, DATA_ADDRESS);
    uint64_t end = MIN(program->centre + program->radius, DATA_ADDRESS + WRITABLE_SIZE);

    return start < end ? (Window){start, end - start} : (Window){DATA_ADDRESS, 0};
}

static void add_input(Maker *maker, Input input)
{
    for (unsigned i = 0; i < maker->input_count; i++)
        if (maker->inputs[i].kind == input.kind && maker->inputs[i].number == input.number)
            return;
    if (maker->input_count < COUNT_OF(maker->inputs))
        maker->inputs[maker->input_count++] = input;
}

static void note_register(Maker *maker, ZydisRegister reg, Lane lane)
{
    unsigned id = (uint8_t)ZydisRegisterGetId(reg);

    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: add_input(maker, (Input){VECTOR, id, lane}); break;
    case ZYDIS_REGCLASS_MASK: add_input(maker, (Input){MASK, id, LANE_I64}); break;
    case ZYDIS_REGCLASS_MMX: add_input(maker, (Input){MMX, id, lane}); break;
    case ZYDIS_REGCLASS_X87: add_input(maker, (Input){X87, id, LANE_F80}); break;
    default:
        if (general_register(reg) != NO_REGISTER)
            add_input(maker, (Input){reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH ? HIGH_BYTE : GENERAL,
                                     general_register(reg), lane});
    }
}

static void note_inputs(Maker *maker, const Step *step)
{
    for (unsigned i = 0; i < step->insn.in.operand_count; i++) {
        const ZydisDecodedOperand *operand = &step->insn.operands[i];

        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
            note_register(maker, operand->reg.value, operand_lane(operand));
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            note_register(maker, operand->mem.base, LANE_I64);
            note_register(maker, operand->mem.index, LANE_I64);
        }
    }
    for (unsigned i = 0; step->family == FAMILY_X87 && i < (maker->program->count == 1 ? 2 : 6); i++)
        add_input(maker, (Input){X87, i, LANE_F80});
}

static const uint8_t *draw(Maker *maker, Lane lane)
{
    return pools_draw(maker->pools, maker->random, lane, maker->kin);
}

/* Zydis does not know the lanes of every integer operand, and some operands are counts or masks. */
static const uint8_t *draw_lanes(Maker *maker, Lane lane)
{
    return draw(maker, lane <= LANE_I64 && one_in(maker->random, 3) ? below(maker->random, LANE_I64 + 1) : lane);
}

/* Runs of lanes are what fault suppression is for. */
static uint64_t pick_mask(Random *random)
{
    uint64_t run = low_bits(below(random, 2U << below(random, 6)));

    return one_in(random, 2)   ? random_bits(random)
           : one_in(random, 3) ? ~run
           : one_in(random, 2) ? run
                               : edge_integer(random, 64);
}

static void set_input(Maker *maker, Input input)
{
    State *state = &maker->sample->state;
    Image *image = &state->image;

    switch (input.kind) {
    case GENERAL: memcpy(&state->r[input.number], draw(maker, input.lane), 8); break;
    case HIGH_BYTE: memcpy((uint8_t *)&state->r[input.number] + 1, draw(maker, LANE_I8), 1); break;
    case VECTOR: sample_set_vector(maker->sample, input.number, draw_lanes(maker, input.lane)); break;
    case MASK: maker->sample->wide.k[input.number] = pick_mask(maker->random); break;
    case MMX:
        memcpy(&image->st[(input.number - (image->fsw >> FSW_TOP_SHIFT)) % 8], draw_lanes(maker, input.lane), 8);
        break;
    case X87: memcpy(&image->st[input.number], draw(maker, LANE_F80), sizeof *image->st); break;
    }
}

static unsigned pick_masks(Maker *maker)
{
    if (!maker->unmasks)
        return EXCEPTIONS;
    return EXCEPTIONS & (one_in(maker->random, 2) ? ~(1U << below(maker->random, 6)) : random_bits(maker->random));
}

static uint16_t pick_fcw(Maker *maker)
{
    static const uint16_t precisions[] = {0x000, 0x200, 0x300, 0x300};
    uint64_t any = random_bits(maker->random);

    return FCW_FIXED | pick_masks(maker) | precisions[any & 3] | (any & 4 ? any & 0x1c00 : 0);
}

static uint32_t pick_mxcsr(Maker *maker)
{
    uint64_t any = random_bits(maker->random);

    return pick_masks(maker) << MXCSR_MASKS_SHIFT | (any >> 32 & 1 ? any & 0x6000 : 0) |
           (any >> 33 & 1 ? any & (MXCSR_DAZ | MXCSR_FTZ) : 0) | (any >> 34 & 7 ? 0 : any & EXCEPTIONS);
}

static void set_controls(Maker *maker)
{
    Image *image = &maker->sample->state.image;
    uint64_t any = random_bits(maker->random);

    image->mxcsr = pick_mxcsr(maker);
    image->fcw = pick_fcw(maker);
    image->fsw = (image->fsw & 7 << FSW_TOP_SHIFT) | (any & (FSW_C0 | FSW_C1 | FSW_C2 | FSW_C3)) |
                 (any >> 32 & 7 ? 0 : any & (EXCEPTIONS | FSW_SF));
    if (image->fsw & ~image->fcw & EXCEPTIONS) {
        /* Only now does every host keep the last pointers. */
        image->fsw |= FSW_ES | FSW_BUSY;
        image->fip = (uint32_t)random_bits(maker->random);
        image->fdp = (uint32_t)random_bits(maker->random);
        image->fop = below(maker->random, 1 << 11);
    }
    maker->sample->state.flags = (maker->sample->state.flags & ~X86_STATUS_FLAGS) | (any >> 40 & X86_STATUS_FLAGS);
}

/* Writes as much as lies in the window. */
static void store(Maker *maker, uint64_t address, const void *bytes, size_t size)
{
    Window window = maker->window;
    uint64_t start = MAX(address, window.start), end = MIN(address + size, window.start + window.size);

    if (start < end)
        memcpy(maker->sample->window + (start - window.start), (const uint8_t *)bytes + (start - address), end - start);
}

static uint64_t pick_address(Maker *maker, const Step *step, const Access *access)
{
    /* Of the host's and the guest's address spaces. */
    static const uint64_t ends[] = {
        0, UINT64_C(1) << 32, UINT64_C(1) << 42, UINT64_C(1) << 44, UINT64_C(1) << 47, -(UINT64_C(1) << 47)};
    Random *random = maker->random;
    const ZydisDecodedInstruction *in = &step->insn.in;
    bool is_alone = maker->program->count == 1;
    unsigned alignment = access->size > 32 ? 64 : access->size > 2 ? 2 << (31 - __builtin_clz(access->size - 1)) : 2;
    int offset = access->size > 32 ? between(random, -(int)access->size - 64, 64) : between(random, -48, 47);
    /* A locked access across cache lines stalls every processor of the host. */
    bool locks = in->attributes & ZYDIS_ATTRIB_HAS_LOCK || in->mnemonic == ZYDIS_MNEMONIC_XCHG;
    bool may_be_refused = (access->size >= 16 && step->family == FAMILY_SSE) || access->size > 108;

    if (is_alone && step->family == FAMILY_AVX512 && one_in(random, 2))
        return maker->program->centre - below(random, access->size + 1);
    if (is_alone && one_in(random, 200))
        return one_in(random, 4) ? PICK(random, ends) + between(random, -8, 0)
                                 : edge_integer(random, maker->program->bits);
    if (!is_alone)
        alignment = MAX(alignment, 16);
    if (one_in(random, !is_alone        ? 32
                       : may_be_refused ? 16
                                        : 4) &&
        !(locks && (offset & (CACHE_LINE - 1)) + access->size > CACHE_LINE && !one_in(random, 32)))
        alignment = 1 << below(random, 5);
    return maker->program->centre + (offset & -(int)alignment);
}

static void set_low_bits(uint64_t *reg, uint64_t value, unsigned bits)
{
    *reg = (*reg & ~low_bits(bits)) | (value & low_bits(bits));
}

static void set_vector_index(Maker *maker, const Step *step, const Access *access)
{
    bool is_wide = step->insn.in.opcode & 1, may_stray = one_in(maker->random, 16);
    X86Vector indices;

    for (unsigned i = 0; i < (is_wide ? 8 : 16); i++) {
        int64_t index = may_stray && one_in(maker->random, 4) ? (int64_t)edge_integer(maker->random, 64)
                                                              : between(maker->random, -6, 6);

        if (is_wide)
            indices.u64[i] = index;
        else
            indices.u32[i] = index;
    }
    sample_set_vector(maker->sample, access->vector_index, indices.u8);
}

/* Gives an operand's registers the values that make it lie near the centre. */
static void aim(Maker *maker, const Step *step, const Access *access)
{
    uint64_t *r = maker->sample->state.r;
    uint64_t sum = pick_address(maker, step, access) - access->segment_base - access->offset;
    unsigned bits = access->address_bits;

    if (access->vector_index != NO_REGISTER)
        set_vector_index(maker, step, access);
    if (access->base == NO_REGISTER) {
        if (access->index != NO_REGISTER)
            set_low_bits(&r[access->index], between(maker->random, -1, 1) * 32 / (int)access->scale, bits);
    } else if (access->base == access->index) {
        set_low_bits(&r[access->base], (sum & low_bits(bits)) / (access->scale + 1), bits);
    } else {
        set_low_bits(&r[access->base], sum - (access->index == NO_REGISTER ? 0 : r[access->index] * access->scale),
                     bits);
    }
}

/* Sets an operand, whether it is a general register or the step's first access. */
static void set_operand(Maker *maker, const Step *step, const ZydisDecodedOperand *operand, uint64_t value)
{
    State *state = &maker->sample->state;

    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        store(maker, access_address(step->accesses, state), &value, MIN(operand->size / 8, 8));
    else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && general_register(operand->reg.value) != NO_REGISTER)
        set_low_bits(&state->r[general_register(operand->reg.value)], value, operand->size);
}

/* Either the landing, or somewhere that holds no code. */
static uint64_t pick_destination(Maker *maker)
{
    static const uint64_t nowhere[] = {
        0, DATA_ADDRESS, CODE_ADDRESS + CODE_SIZE, UINT64_C(1) << 32, UINT64_C(1) << 47, UINT64_C(1) << 63, -PAGE};

    return one_in(maker->random, 16) ? PICK(maker->random, nowhere) : maker->program->landing;
}

static uint16_t pick_selector(Maker *maker)
{
    static const uint16_t selectors[] = {0, 3, 0x10, 0x18, 0x23, 0x28, 0x2b, 0x2b, 0x2b, 0x2f, 0x33, 0x63, 0x1003};

    return PICK(maker->random, selectors);
}

static void store_save_image(Maker *maker, uint64_t address)
{
    Random *random = maker->random;
    Image image;

    memcpy(&image, draw(maker, LANE_I32), sizeof image);
    memcpy(image.st, draw(maker, LANE_F80), sizeof image.st);
    image.fcw = one_in(random, 4) ? image.fcw : pick_fcw(maker);
    image.fip = (uint32_t)image.fip;
    image.fdp = (uint32_t)image.fdp;
    image.mxcsr = pick_mxcsr(maker) | (one_in(random, 32) ? 1U << between(random, 18, 31) : 0);
    image.present = below(random, 8) | (one_in(random, 32) ? UINT64_C(1) << between(random, 32, 63) : 0);
    image.compacted =
        one_in(random, 3) ? UINT64_C(1) << 63 | below(random, 8) | (one_in(random, 8) ? 0 : image.present) : 0;
    memset(image.reserved, 0, sizeof image.reserved);
    if (one_in(random, 32))
        image.reserved[below(random, COUNT_OF(image.reserved))] = 1;
    store(maker, address, &image, sizeof image);
}

static void store_environment(Maker *maker, const Access *access, uint64_t address)
{
    uint16_t fcw = pick_fcw(maker);

    if (one_in(maker->random, 2))
        store(maker, address, &fcw, sizeof fcw);
    for (unsigned i = 1; access->size > 80 && i <= 8; i++)
        store(maker, address + access->size - 10 * i, draw(maker, LANE_F80), 10);
}

static void shape_string(Maker *maker, const Step *step)
{
    State *state = &maker->sample->state;
    Random *random = maker->random;

    if (step->insn.in.attributes & REPEATS)
        set_low_bits(&state->r[X86_RCX],
                     one_in(random, 200) ? edge_integer(random, 64) : below(random, one_in(random, 4) ? 100 : 6),
                     step->insn.in.address_width);
    if (one_in(random, 2)) {
        /* A run of equal elements keeps a comparison going. */
        uint8_t run[128];

        memset(run, (uint8_t)state->r[X86_RAX], sizeof run);
        memcpy(&state->r[X86_RAX], run, sizeof state->r[X86_RAX]);
        store(maker, maker->program->centre - below(random, sizeof run), run, sizeof run);
    }
}

static void shape_dividend(Maker *maker, const Step *step)
{
    uint64_t *r = maker->sample->state.r;
    unsigned bits = step->insn.operands[0].size;
    uint64_t high = step->insn.in.mnemonic == ZYDIS_MNEMONIC_IDIV ? -(r[X86_RAX] >> (bits - 1) & 1) : 0;

    if (one_in(maker->random, 4))
        return;
    if (bits == 8)
        set_low_bits(&r[X86_RAX], high << 8 | (uint8_t)r[X86_RAX], 16);
    else
        set_low_bits(&r[X86_RDX], high, bits);
}

/* Replaces the inputs for which an arbitrary value would nearly always end the same way. */
static void shape(Maker *maker, const Step *step)
{
    const Insn *insn = &step->insn;
    const ZydisDecodedOperand *operands = insn->operands;
    State *state = &maker->sample->state;
    Random *random = maker->random;
    uint64_t address = step->access_count ? access_address(step->accesses, state) : 0, value;

    switch (insn->in.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_CALL: set_operand(maker, step, operands, pick_destination(maker)); break;
    case ZYDIS_MNEMONIC_RET:
        value = pick_destination(maker);
        store(maker, address, &value, sizeof value);
        break;
    case ZYDIS_MNEMONIC_DIV:
    case ZYDIS_MNEMONIC_IDIV: shape_dividend(maker, step); break;
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        if (step->access_count && !one_in(random, 32))
            set_operand(maker, step, &operands[1], between(random, -300, 300));
        break;
    case ZYDIS_MNEMONIC_CMPXCHG8B:
    case ZYDIS_MNEMONIC_CMPXCHG16B:
        for (unsigned half = 0, size = step->accesses->size / 2; half < 2; half++)
            if (!one_in(random, 4))
                store(maker, address + half * size, &state->r[half ? X86_RDX : X86_RAX], size);
        break;
    case ZYDIS_MNEMONIC_ENTER: state->r[X86_RBP] = pick_address(maker, step, step->accesses); break;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_POP:
        if (operands->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            ZydisRegisterGetClass(operands->reg.value) != ZYDIS_REGCLASS_SEGMENT)
            break;
        set_operand(maker, step, &operands[insn->in.mnemonic == ZYDIS_MNEMONIC_MOV ? 1 : 2], pick_selector(maker));
        break;
    case ZYDIS_MNEMONIC_LDS:
    case ZYDIS_MNEMONIC_LES:
    case ZYDIS_MNEMONIC_LFS:
    case ZYDIS_MNEMONIC_LGS:
    case ZYDIS_MNEMONIC_LSS:
        store(maker, address + step->accesses->size - 2, &(uint16_t){pick_selector(maker)}, 2);
        break;
    case ZYDIS_MNEMONIC_LAR:
    case ZYDIS_MNEMONIC_LSL: set_operand(maker, step, &operands[1], pick_selector(maker)); break;
    case ZYDIS_MNEMONIC_VERR:
    case ZYDIS_MNEMONIC_VERW: set_operand(maker, step, operands, pick_selector(maker)); break;
    case ZYDIS_MNEMONIC_FLDCW:
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FRSTOR: store_environment(maker, step->accesses, address); break;
    case ZYDIS_MNEMONIC_LDMXCSR:
    case ZYDIS_MNEMONIC_VLDMXCSR:
        if (!one_in(random, 32))
            set_operand(maker, step, operands, pick_mxcsr(maker));
        break;
    case ZYDIS_MNEMONIC_FXRSTOR:
    case ZYDIS_MNEMONIC_FXRSTOR64:
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64: store_save_image(maker, address); break;
    default:
        if (insn->in.mnemonic && insn->in.meta.category == ZYDIS_CATEGORY_STRINGOP)
            shape_string(maker, step);
    }
}

/* The host has more components than the guest, so this is done again after aiming, which may have undone it. */
static void limit_components(Maker *maker, const Insn *insn)
{
    State *state = &maker->sample->state;
    ZydisInstructionCategory category = insn->in.meta.category;

    if (!insn->in.mnemonic || (category != ZYDIS_CATEGORY_XSAVE && category != ZYDIS_CATEGORY_XSAVEOPT))
        return;
    if (insn->in.mnemonic == ZYDIS_MNEMONIC_XGETBV) {
        set_low_bits(&state->r[X86_RCX], one_in(maker->random, 8) ? 2 : 0, 32);
    } else {
        set_low_bits(&state->r[X86_RAX], below(maker->random, 8), 32);
        set_low_bits(&state->r[X86_RDX], 0, 32);
    }
}

static void vary(Maker *maker)
{
    const Program *program = maker->program;
    const Step *first = program->steps, *last = first + program->count - 1;
    State *state = &maker->sample->state;

    maker->kin = random_bits(maker->random) & -16;
    memcpy(maker->sample->window, draw(maker, below(maker->random, LANE_F80)), maker->window.size);
    set_controls(maker);
    for (unsigned i = 0; i < maker->input_count; i++)
        set_input(maker, maker->inputs[i]);
    limit_components(maker, &first->insn);
    /* Backwards, so that where steps compete, the one that is sure to run wins. */
    for (const Step *step = last; step >= first; step--)
        for (unsigned i = 0; i < step->access_count; i++)
            aim(maker, step, &step->accesses[i]);
    for (const Step *step = last; step >= first; step--) {
        for (const Access *access = step->accesses; access < step->accesses + step->access_count; access++)
            store(maker, access_address(access, state), draw(maker, access->lane), MIN(access->size, 64));
        shape(maker, step);
    }
    limit_components(maker, &first->insn);
    if (program->counter != NO_REGISTER)
        state->r[program->counter] = between(maker->random, 1, 4);
    state_normalise(state, program->bits);
}

static void set_x87_stack(Maker *maker, Image *image)
{
    Random *random = maker->random;
    unsigned top = below(random, 8);
    unsigned depth = one_in(random, 8) ? below(random, 9) : maker->program->count == 1 ? 7 : 4 + below(random, 3);
    unsigned tags = one_in(random, 12) ? below(random, 256) : one_in(random, 12) ? 0xff : low_bits(depth);

    image->fsw = top << FSW_TOP_SHIFT;
    image->tags = (uint8_t)(tags << top | tags >> (8 - top));
    memcpy(image->st, draw(maker, LANE_F80), sizeof image->st);
}

static void make_base(Maker *maker, Sample *base)
{
    State *state = &base->state;
    const Program *program = maker->program;
    Random *random = maker->random;
    uint16_t data = program->bits == 32 ? X86_DATA_SELECTOR : 0;
    uint16_t code = program->bits == 32 ? X86_CODE32_SELECTOR : X86_CODE64_SELECTOR;

    *state = (State){
        .rip = program->entry,
        .flags = X86_FIXED_FLAGS | (one_in(random, 3) ? X86_DF : 0) | (one_in(random, 4) ? X86_ID : 0),
        .fs_base = program->fs_base,
        .gs_base = program->gs_base,
        .selectors = {data, code, X86_DATA_SELECTOR, data, data, data},
        .fault = FAULT_NONE,
    };
    memset(&base->wide, 0, sizeof base->wide);
    for (unsigned i = 0; i < program->bits / 4; i++)
        state->r[i] = random_bits(random);
    for (unsigned i = 0; i < (program->bits == 32 ? 8 : 32); i++)
        sample_set_vector(base, i, draw(maker, below(random, LANE_F80)));
    for (unsigned i = 0; i < COUNT_OF(base->wide.k); i++)
        base->wide.k[i] = random_bits(random);
    /* Tercet has a mode for code that has yet to use these. */
    if (one_in(random, 4))
        memset(base->wide.zmm_high, 0, sizeof base->wide.zmm_high);
    set_x87_stack(maker, &state->image);
}

void inputs_generate(const Program *program, const Pools *pools, Random *random, Sample *samples, unsigned count)
{
    Maker maker = {program, pools, random, program_window(program),
                   .unmasks = one_in(random, program->count == 1 ? 4 : 8)};
    Sample base;

    for (unsigned i = 0; i < program->count; i++)
        note_inputs(&maker, &program->steps[i]);
    make_base(&maker, &base);
    for (maker.sample = samples; maker.sample < samples + count; maker.sample++) {
        maker.sample->state = base.state;
        if (program->is_wide)
            maker.sample->wide = base.wide;
        vary(&maker);
    }
}
