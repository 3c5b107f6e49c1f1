#include "tests/differential/program.h"

#include <string.h>

#include "tests/differential/model.h"

enum { HLT = 0xf4, JMP = 0xe9, JMP_SIZE = 5, ATTEMPTS = 64, ROOM_FOR_STEPS = SLOT_SIZE - 48 };

/* Here half of the operands fault. */
static const uint64_t brinks[] = {DATA_ADDRESS, DATA_ADDRESS + WRITABLE_SIZE, DATA_ADDRESS + WRITABLE_SIZE,
                                  DATA_ADDRESS + DATA_SIZE};

int general_register(ZydisRegister reg)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);

    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? (int)(whole - ZYDIS_REGISTER_RAX) : NO_REGISTER;
}

Lane operand_lane(const ZydisDecodedOperand *operand)
{
    switch (operand->element_type) {
    case ZYDIS_ELEMENT_TYPE_FLOAT16: return LANE_F16;
    case ZYDIS_ELEMENT_TYPE_FLOAT32: return LANE_F32;
    case ZYDIS_ELEMENT_TYPE_FLOAT64: return LANE_F64;
    case ZYDIS_ELEMENT_TYPE_FLOAT80: return LANE_F80;
    case ZYDIS_ELEMENT_TYPE_LONGBCD: return LANE_BCD;
    default: break;
    }
    switch (operand->element_size) {
    case 8: return LANE_I8;
    case 16: return LANE_I16;
    case 32: return LANE_I32;
    default: return LANE_I64;
    }
}

uint64_t access_address(const Access *access, const State *state)
{
    uint64_t base = access->base == NO_REGISTER ? 0 : state->r[access->base];
    uint64_t index = access->index == NO_REGISTER ? 0 : state->r[access->index];
    uint64_t address =
        access->segment_base + ((base + index * access->scale + access->offset) & low_bits(access->address_bits));

    return state->selectors[X86_CS] == X86_CODE64_SELECTOR ? address : (uint32_t)address;
}

const Step *program_step_at(const Program *program, uint64_t address)
{
    for (unsigned i = 0; i < program->count; i++)
        if (program->steps[i].address == address)
            return &program->steps[i];
    return NULL;
}

/* A sequence in the making. */
typedef struct {
    Program *program;
    const Repertoire *repertoire;
    Mutator mutator;
    uint64_t next;                      /* the address of the next step */
    uint16_t written, bases, exclusive; /* general registers: any; shareable pointers; other parts of addresses */
    Flags read;
    Step *branch; /* one that has yet to get its target */
} Builder;

static bool is_relative(ZydisRegister base)
{
    return base == ZYDIS_REGISTER_RIP || base == ZYDIS_REGISTER_EIP;
}

/* An operand with no base register is aimed here, through its displacement; the others through the state. */
static void add_access(Builder *builder, Step *step, const ZydisDecodedOperand *operand)
{
    const Program *program = builder->program;
    Random *random = builder->mutator.random;
    const ZydisDecodedOperandMem *mem = &operand->mem;
    bool is_vector = mem->type == ZYDIS_MEMOP_TYPE_VSIB;
    Access access = {
        .base = general_register(mem->base),
        .index = mem->index == ZYDIS_REGISTER_AL ? NO_REGISTER : general_register(mem->index),
        .vector_index = is_vector ? ZydisRegisterGetId(mem->index) : NO_REGISTER,
        .scale = mem->scale ? mem->scale : 1,
        .size = operand->size / 8,
        .address_bits = mem->base && !is_relative(mem->base)
                            ? ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, mem->base)
                            : step->insn.in.address_width,
        .offset = mem->disp.value,
        .segment_base = mem->segment == ZYDIS_REGISTER_FS   ? program->fs_base
                        : mem->segment == ZYDIS_REGISTER_GS ? program->gs_base
                                                            : 0,
        .lane = operand_lane(operand),
    };

    if (access.base == NO_REGISTER) {
        uint64_t origin = is_relative(mem->base) ? step->address + step->insn.length : 0;
        bool is_aligned = !one_in(random, 8) || step->insn.in.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                          step->insn.in.mnemonic == ZYDIS_MNEMONIC_XCHG;
        uint64_t target = program->centre + (between(random, -64, 63) & (is_aligned ? -64 : -1));

        insn_patch(&step->insn, step->insn.in.raw.disp.offset, step->insn.in.raw.disp.size,
                   target - access.segment_base - origin);
        access.offset = origin + mem->disp.value;
    }
    step->accesses[step->access_count++] = access;
}

static void describe(Builder *builder, Step *step)
{
    const Insn *insn = &step->insn;

    step->family = insn_family(insn);
    step->address = builder->next;
    step->access_count = 0;
    step->undefined = builder->program->undefined;
    for (unsigned i = 0; i < insn->in.operand_count; i++)
        if (insn->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            insn->operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN && step->access_count < COUNT_OF(step->accesses))
            add_access(builder, step, &insn->operands[i]);
}

/* The general registers that an instruction writes, but for the pointers that it only steps. */
static uint16_t written_registers(const Insn *insn)
{
    uint16_t written = 0;

    for (unsigned i = 0; i < insn->in.operand_count; i++) {
        const ZydisDecodedOperand *operand = &insn->operands[i];
        int number = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? general_register(operand->reg.value) : NO_REGISTER;

        if (number != NO_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            written |= 1 << number;
    }
    return written;
}

static bool only_steps_pointers(const Insn *insn)
{
    switch (insn->in.mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC: return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB: return insn->in.raw.imm[0].size == 8;
    default: return insn->in.meta.category == ZYDIS_CATEGORY_STRINGOP;
    }
}

static void require_of_host(Builder *builder, uint64_t features)
{
    builder->program->host_can_judge &= !((features | HOST_JUDGES) & ~builder->repertoire->catalogue->host_features);
}

static void append(Builder *builder, const Step *step)
{
    Program *program = builder->program;
    const Insn *insn = &step->insn;
    Flags read = flags_read(insn);

    builder->next += insn->length;
    builder->read = (Flags){builder->read.eflags | read.eflags, builder->read.fsw | read.fsw};
    program->undefined = flags_after(insn, program->undefined, NULL);
    program->uses_x87 |= step->family == FAMILY_X87 || step->family == FAMILY_MMX;
    program->is_wide |= step->family == FAMILY_AVX512 || model_covers(insn);
    require_of_host(builder, insn->in.mnemonic ? x86_needed_features(&insn->in) : 0);
    program->count++;
}

static void put_jump(Program *program, uint64_t address, unsigned exit)
{
    uint32_t distance = EXIT_ADDRESS + exit * EXIT_STRIDE - (address + JMP_SIZE);

    program->code[address - program->slot] = JMP;
    memcpy(&program->code[address - program->slot + 1], &distance, sizeof distance);
}

static void aim_branch(Step *step, uint64_t target)
{
    Insn *insn = &step->insn;

    insn_patch(insn, insn->in.raw.imm[0].offset, insn->in.raw.imm[0].size, target - (step->address + insn->length));
}

static bool is_direct_branch(const Insn *insn)
{
    return insn->in.mnemonic && insn->in.raw.imm[0].is_relative;
}

static void build_single(Builder *builder, const Form *form, bool may_be_wild)
{
    Program *program = builder->program;
    Random *random = builder->mutator.random;
    Step *step = program->steps;
    bool is_wild = may_be_wild && one_in(random, 8);

    /* Write masks suppress faults. */
    if (may_be_wild && form->family == FAMILY_AVX512 && one_in(random, 3))
        program->centre = PICK(random, brinks);
    for (unsigned attempt = 0;; attempt++) {
        bool wildly = is_wild && attempt < ATTEMPTS;

        if ((wildly ? mutate_wildly : mutate_form)(&builder->mutator, form, &step->insn) &&
            (!step->insn.in.mnemonic || builder->repertoire->chosen[step->insn.in.mnemonic]))
            break;
    }
    /* The code area ends with the last slot, so there the instruction may be cut short. */
    if (program->slot + SLOT_SIZE == CODE_ADDRESS + CODE_SIZE && step->insn.in.mnemonic &&
        !is_direct_branch(&step->insn))
        builder->next = program->entry = program->slot + SLOT_SIZE - between(random, 1, step->insn.length);
    describe(builder, step);
    append(builder, step);
    /* What is invalid in EVEX may be a later processor's instruction, and a form that the host lacks has no length. */
    if (!step->insn.in.mnemonic)
        require_of_host(builder, form->family == FAMILY_AVX512 ? X86_UNSUPPORTED : form->features);
    if (is_direct_branch(&step->insn)) {
        const uint64_t targets[] = {program->landing, builder->next + JMP_SIZE, EXIT_ADDRESS + EXIT_STRIDE,
                                    one_in(random, 2) ? DATA_ADDRESS : CODE_ADDRESS - 1};

        aim_branch(step, targets[below(random, step->insn.in.raw.imm[0].size == 32 ? 4 : 2)]);
    }
}

static bool overlap(Flags a, Flags b)
{
    return a.eflags & b.eflags || a.fsw & b.fsw;
}

static bool suits_sequence(const Builder *builder, const Insn *insn)
{
    const Program *program = builder->program;

    if (is_direct_branch(insn))
        return !builder->branch && insn->in.mnemonic != ZYDIS_MNEMONIC_CALL && insn->in.operand_width != 16;
    if (insn->in.meta.branch_type || insn->in.meta.category == ZYDIS_CATEGORY_INTERRUPT ||
        insn->in.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED || must_stand_alone(insn, program->host_can_judge))
        return false;
    for (unsigned i = 0; i < insn->in.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &insn->operands[i];

        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        if (ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_SEGMENT)
            return false;
        /* The deeper x87 registers are mostly empty. */
        if (operand->reg.value >= ZYDIS_REGISTER_ST4 && operand->reg.value <= ZYDIS_REGISTER_ST7 &&
            !one_in(builder->mutator.random, 8))
            return false;
    }
    return x86_is_implemented(insn->in.mnemonic);
}

/* Reserves the registers of a step's addresses, unless they have other values to hold. */
static bool claim_addresses(Builder *builder, const Step *step)
{
    uint16_t bases = 0, exclusive = 0;

    for (unsigned i = 0; i < step->access_count; i++) {
        const Access *access = &step->accesses[i];
        bool is_plain = access->index == NO_REGISTER && access->vector_index == NO_REGISTER && !access->segment_base &&
                        access->address_bits == builder->program->bits;

        if (access->base != NO_REGISTER)
            *(is_plain ? &bases : &exclusive) |= 1 << access->base;
        if (access->index != NO_REGISTER)
            exclusive |= 1 << access->index;
    }
    if (((bases | exclusive) & (builder->written | builder->exclusive) || exclusive & builder->bases) &&
        !one_in(builder->mutator.random, 64))
        return false;
    builder->bases |= bases;
    builder->exclusive |= exclusive;
    return true;
}

static bool try_step(Builder *builder, Family family)
{
    Program *program = builder->program;
    Step *step = &program->steps[program->count];
    const Insn *insn = &step->insn;

    if (!mutate_form(&builder->mutator, pick_form(builder->repertoire, builder->mutator.random, family), &step->insn) ||
        !suits_sequence(builder, insn) || (program->host_can_judge && overlap(flags_read(insn), program->undefined)))
        return false;
    describe(builder, step);
    if (!claim_addresses(builder, step))
        return false;
    if (!only_steps_pointers(insn))
        builder->written |= written_registers(insn);
    if (is_direct_branch(insn))
        builder->branch = step;
    append(builder, step);
    return true;
}

static void join_branch(Builder *builder)
{
    Flags *undefined = &builder->program->undefined;

    if (!builder->branch)
        return;
    aim_branch(builder->branch, builder->next);
    undefined->eflags |= builder->branch->undefined.eflags;
    undefined->fsw |= builder->branch->undefined.fsw;
    builder->branch = NULL;
}

static void append_bytes(Builder *builder, const uint8_t *bytes, size_t size)
{
    Step *step = &builder->program->steps[builder->program->count];

    memcpy(step->insn.bytes, bytes, size);
    insn_decode(&step->insn, builder->program->bits);
    describe(builder, step);
    append(builder, step);
}

/* Ends the sequence with `dec` and `jnz` to its start, if it leaves a register alone and stays defined. */
static void close_loop(Builder *builder)
{
    Program *program = builder->program;
    unsigned taken = builder->bases | builder->exclusive | 1 << X86_RSP;

    for (unsigned i = 0; i < program->count; i++)
        taken |= written_registers(&program->steps[i].insn);
    if (!(~taken & 0xff) || overlap(builder->read, program->undefined))
        return;
    program->counter = __builtin_ctz(~taken);
    append_bytes(builder, (uint8_t[]){0xff, 0xc8 + program->counter}, 2);
    append_bytes(builder, (uint8_t[]){0x0f, 0x85, 0, 0, 0, 0}, 6);
    aim_branch(&program->steps[program->count - 1], program->entry);
    for (unsigned i = 0; i < program->count; i++) {
        program->steps[i].undefined.eflags |= program->undefined.eflags;
        program->steps[i].undefined.fsw |= program->undefined.fsw;
    }
}

static void build_sequence(Builder *builder)
{
    Program *program = builder->program;
    const Repertoire *repertoire = builder->repertoire;
    Random *random = builder->mutator.random;
    Family theme = pick_family(repertoire, random);
    unsigned length = one_in(random, 6) ? between(random, 8, STEP_CAPACITY - 2) : between(random, 2, 7);

    builder->mutator.near = true;
    if (length < 8) {
        builder->mutator.favourites = 1 << below(random, 4);
        for (int i = 0; i < 3; i++)
            builder->mutator.favourites |= 1 << below(random, program->bits / 4);
    }
    /* Some may use undefined results, on which the engines must still agree. */
    program->host_can_judge = !one_in(random, 10);
    length = length < repertoire->longest ? length : repertoire->longest;
    for (unsigned attempt = 0; attempt < 4 * ATTEMPTS && program->count < length; attempt++) {
        if (builder->next - program->slot > ROOM_FOR_STEPS)
            break;
        if (!try_step(builder, one_in(random, 5) ? pick_family(repertoire, random) : theme) || !builder->branch)
            continue;

        unsigned skipped = &program->steps[program->count - 1] - builder->branch;
        if (skipped == 3 || (skipped && one_in(random, 2)))
            join_branch(builder);
    }
    join_branch(builder);
    if (program->count && one_in(random, 8) && repertoire->chosen[ZYDIS_MNEMONIC_JNZ])
        close_loop(builder);
}

static uint64_t pick_segment_base(Random *random, unsigned bits)
{
    if (one_in(random, 16))
        return bits == 32 ? (uint32_t)random_bits(random) & -64 : (uint64_t)((int64_t)random_bits(random) >> 17) & -64;
    return DATA_ADDRESS - between(random, 64, 400) * 64;
}

static void set_scene(Program *program, Random *random, unsigned bits, uint64_t number, bool is_single)
{
    program->bits = bits;
    program->count = 0;
    program->undefined = (Flags){0};
    program->counter = NO_REGISTER;
    program->host_can_judge = true;
    program->uses_x87 = false;
    program->is_wide = one_in(random, 8);
    program->fs_base = pick_segment_base(random, bits);
    program->gs_base = pick_segment_base(random, bits);
    program->centre = one_in(random, is_single ? 8 : 12) ? PICK(random, brinks) : DATA_ADDRESS + PAGE;
    program->slot = program->landing = CODE_ADDRESS + number % SLOTS * SLOT_SIZE;
    program->entry = program->slot + 8 + below(random, 8);
}

static bool reaches_far(const Step *step)
{
    const ZydisDecodedInstruction *in = &step->insn.in;

    return step->access_count && (step->accesses[0].size > 32 || in->meta.category == ZYDIS_CATEGORY_STRINGOP ||
                                  in->mnemonic == ZYDIS_MNEMONIC_ENTER);
}

static void lay_out(Program *program, uint64_t end)
{
    memset(program->code, HLT, SLOT_SIZE);
    program->radius = 128;
    for (const Step *step = program->steps; step < program->steps + program->count; step++) {
        size_t offset = step->address - program->slot, room = SLOT_SIZE - offset;

        memcpy(program->code + offset, step->insn.bytes, step->insn.length < room ? step->insn.length : room);
        if (reaches_far(step))
            program->radius = WINDOW_CAPACITY / 2;
    }
    put_jump(program, program->landing, 2);
    if (end + 2 * JMP_SIZE <= program->slot + SLOT_SIZE) {
        put_jump(program, end, 0);
        put_jump(program, end + JMP_SIZE, 1);
    }
}

/* No jump is aimed inside an instruction, but should one land there it finds no system call. */
static bool hides_system_call(const Program *program)
{
    static const char *const calls[] = {"\x0f\x05", "\x0f\x34", "\xcd\x80"};

    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (memmem(program->code, SLOT_SIZE, calls[i], 2))
            return true;
    return false;
}

void program_generate(Program *program, const Repertoire *repertoire, Random *random, uint64_t number)
{
    bool sweeps = number % SWEEP_PERIOD == 0, is_single = number % 2 == 0 || number % SLOTS == SLOTS - 1;

    for (;; is_single |= !program->count) {
        set_scene(program, random, repertoire->catalogue->bits, number, is_single);

        Builder builder = {
            program, repertoire, {random, repertoire->catalogue, UINT16_MAX, false}, .next = program->entry};
        if (sweeps) {
            program->centre = number / SWEEP_PERIOD < repertoire->form_count ? DATA_ADDRESS + PAGE : program->centre;
            build_single(&builder, repertoire->forms[number / SWEEP_PERIOD % repertoire->form_count], false);
        } else if (is_single || repertoire->longest == 1) {
            build_single(&builder, pick_form(repertoire, random, pick_family(repertoire, random)), true);
        } else {
            build_sequence(&builder);
        }
        lay_out(program, builder.next);
        if (program->count && !hides_system_call(program))
            return;
    }
}
