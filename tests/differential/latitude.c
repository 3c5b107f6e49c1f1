#include "tests/differential/latitude.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define ADOPT(outcome, field) ((outcome)->want->state.field = (outcome)->got->state.field)
#define ADOPT_BITS(outcome, field, mask) \
    ((outcome)->want->state.field ^= ((outcome)->want->state.field ^ (outcome)->got->state.field) & (mask))

static void adopt_memory(const Outcome *outcome, uint64_t address, size_t size)
{
    Window window = outcome->window;
    uint64_t start = MAX(address, window.start), end = MIN(address + size, window.start + window.size);

    if (start < end)
        memcpy(outcome->want->window + (start - window.start), outcome->got->window + (start - window.start),
               end - start);
}

static void adopt_vector(const Outcome *outcome, ZydisRegister reg)
{
    unsigned number = (uint8_t)ZydisRegisterGetId(reg);
    uint8_t bytes[64];

    sample_get_vector(outcome->got, number, bytes);
    sample_set_vector(outcome->want, number, bytes);
}

/* For a step that stands alone. */
static uint64_t operand_address(const Outcome *outcome, const Step *step)
{
    return access_address(step->accesses, &outcome->before->state);
}

static bool both_raise(const Outcome *outcome, Fault fault)
{
    return outcome->want->state.fault == fault && outcome->got->state.fault == fault;
}

static void undefined_flags(const Outcome *outcome, const Step *step)
{
    const Program *program = outcome->program;
    const Step *stop = program_step_at(program, outcome->want->state.rip);
    Flags flags = stop                  ? stop->undefined
                  : program->count == 1 ? flags_after(&step->insn, (Flags){0}, &outcome->before->state)
                                        : program->undefined;

    ADOPT_BITS(outcome, flags, flags.eflags);
    ADOPT_BITS(outcome, image.fsw, flags.fsw);
}

static bool has_mnemonic(const Program *program, ZydisMnemonic mnemonic)
{
    for (unsigned i = 0; i < program->count; i++)
        if (program->steps[i].insn.in.mnemonic == mnemonic)
            return true;
    return false;
}

static void x87_pointers(const Outcome *outcome, const Step *step)
{
    const Image *host = &outcome->want->state.image;
    const Step *last = program_step_at(outcome->program, outcome->got->state.image.fip);

    (void)step;
    if (last && !last->access_count)
        ADOPT(outcome, image.fdp);
    /* fldcw can make an exception pending long after the instruction that raised it. */
    if (host->fsw & FSW_ES && !has_mnemonic(outcome->program, ZYDIS_MNEMONIC_FLDCW))
        return;
    ADOPT(outcome, image.fop);
    ADOPT(outcome, image.fdp);
    if (!host->fip)
        ADOPT(outcome, image.fip);
}

static void null_selector(const Outcome *outcome, const Step *step)
{
    const State *want = &outcome->want->state, *got = &outcome->got->state;

    (void)step;
    for (int i = 0; i < X86_SEGMENTS; i++)
        if (!want->selectors[i] && got->selectors[i] <= 3)
            ADOPT(outcome, selectors[i]);
}

static void pointer_width(const Outcome *outcome, const Step *step)
{
    (void)step;
    ADOPT_BITS(outcome, image.fip, ~low_bits(48));
    ADOPT_BITS(outcome, image.fdp, ~low_bits(48));
}

static void wild_branch(const Outcome *outcome, const Step *step)
{
    if (outcome->want->state.fault != FAULT_GP || x86_is_canonical(outcome->got->state.rip))
        return;
    ADOPT(outcome, rip);
    ADOPT(outcome, r[X86_RSP]);
    if (step->insn.in.mnemonic == ZYDIS_MNEMONIC_CALL)
        adopt_memory(outcome, outcome->got->state.r[X86_RSP], 8);
}

static bool passes_end(uint64_t address, unsigned size, unsigned bits)
{
    return size && low_bits(bits) - (address & low_bits(bits)) < size - 1;
}

static void wrapping_access(const Outcome *outcome, const Step *step)
{
    const State *want = &outcome->want->state, *got = &outcome->got->state;

    if ((want->fault != FAULT_GP && want->fault != FAULT_SS && want->fault != FAULT_PF) || got->fault != FAULT_PF)
        return;
    for (const Access *access = step->accesses; access < step->accesses + step->access_count; access++) {
        uint64_t offset = access_address(access, got) - access->segment_base;
        bool wraps = passes_end(offset, access->size, access->address_bits) ||
                     passes_end(got->fault_address - access->segment_base, access->size, access->address_bits) ||
                     passes_end(got->fault_address, access->size, outcome->program->bits);

        if (wraps) {
            ADOPT(outcome, fault);
            ADOPT(outcome, fault_address);
        }
    }
}

/* Whether one of the step's operands accounts for the state's fault. */
static bool faults_in_operand(const State *state, const Step *step)
{
    for (const Access *access = step->accesses; access < step->accesses + step->access_count; access++) {
        uint64_t address = access_address(access, state);

        if (state->fault == FAULT_PF ? (uint32_t)(state->fault_address - address) < access->size &&
                                           state->fault_address - DATA_ADDRESS >= WRITABLE_SIZE
                                     : (state->fault == FAULT_GP || state->fault == FAULT_SS) &&
                                           !(x86_is_canonical(address) && x86_is_canonical(address + access->size - 1)))
            return state->rip == step->address;
    }
    return false;
}

static void either_fault(const Outcome *outcome, const Step *step)
{
    if (!faults_in_operand(&outcome->want->state, step) || !faults_in_operand(&outcome->got->state, step))
        return;
    ADOPT(outcome, fault_address);
    if (!both_raise(outcome, FAULT_PF) &&
        (outcome->want->state.fault == FAULT_PF || outcome->got->state.fault == FAULT_PF))
        ADOPT(outcome, fault);
}

static void two_faults(const Outcome *outcome, const Step *step)
{
    const uint64_t unmapped = DATA_ADDRESS + DATA_SIZE;

    if (!step->access_count)
        return;

    bool is_in_parts = step->insn.in.meta.category == ZYDIS_CATEGORY_SEGOP || step->accesses->size > 32 ||
                       step->accesses->size & (step->accesses->size - 1);
    if (step->access_count > 1 || (is_in_parts && !both_raise(outcome, FAULT_PF)))
        either_fault(outcome, step);
    /* A misaligned operand that is not canonical either. */
    if (outcome->want->state.fault == FAULT_SS && outcome->got->state.fault == FAULT_GP && step->accesses->size >= 16 &&
        access_address(step->accesses, &outcome->got->state) % 16)
        ADOPT(outcome, fault);
    /* A store that straddles the read-only page and the unmapped one. */
    if (outcome->got->state.fault_address == unmapped &&
        unmapped - outcome->want->state.fault_address < step->accesses->size)
        ADOPT(outcome, fault_address);
}

static void undefined_length(const Outcome *outcome, const Step *step)
{
    (void)step;
    if (outcome->want->state.fault != FAULT_UD || outcome->got->state.fault_address != CODE_ADDRESS + CODE_SIZE)
        return;
    ADOPT(outcome, fault);
    ADOPT(outcome, fault_address);
}

static void host_values(const Outcome *outcome, const Step *step)
{
    for (unsigned i = 0; i < step->insn.in.operand_count; i++) {
        const ZydisDecodedOperand *operand = &step->insn.operands[i];
        int number = general_register(operand->reg.value);

        if (number != NO_REGISTER && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            ADOPT_BITS(outcome, r[number], UINT32_MAX);
    }
}

static bool is_16_bit(const Insn *insn)
{
    return insn->in.operand_width == 16;
}

static void narrow_result(const Outcome *outcome, const Step *step)
{
    const Insn *insn = &step->insn;
    const ZydisDecodedOperand *count = &insn->operands[2];

    if (insn->in.mnemonic != ZYDIS_MNEMONIC_BSWAP &&
        (count->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? count->imm.value.u : outcome->before->state.r[X86_RCX]) % 32 <=
            16)
        return;
    if (step->access_count)
        adopt_memory(outcome, operand_address(outcome, step), 2);
    else
        ADOPT_BITS(outcome, r[general_register(insn->operands[0].reg.value)], UINT16_MAX);
}

static bool pushes_selector(const Insn *insn)
{
    return insn->operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           ZydisRegisterGetClass(insn->operands[0].reg.value) == ZYDIS_REGCLASS_SEGMENT;
}

static void pushed_selector(const Outcome *outcome, const Step *step)
{
    if (outcome->got->state.rip != step->address)
        adopt_memory(outcome, outcome->got->state.r[X86_RSP] + 2, step->insn.in.operand_width / 8 - 2);
}

static void access_rights(const Outcome *outcome, const Step *step)
{
    if (step->insn.in.operand_width > 16 && outcome->want->state.flags & X86_ZF)
        ADOPT_BITS(outcome, r[general_register(step->insn.operands[0].reg.value)], 0xf0000);
}

static bool repeats_with_short_addresses(const Insn *insn)
{
    return insn->in.attributes & REPEATS && insn->in.stack_width == 64 && insn->in.address_width == 32;
}

static void idle_repeat(const Outcome *outcome, const Step *step)
{
    const uint64_t upper_half = ~(uint64_t)UINT32_MAX;

    (void)step;
    if ((uint32_t)outcome->want->state.r[X86_RCX] != (uint32_t)outcome->before->state.r[X86_RCX])
        return;
    ADOPT_BITS(outcome, r[X86_RCX], upper_half);
    ADOPT_BITS(outcome, r[X86_RSI], upper_half);
    ADOPT_BITS(outcome, r[X86_RDI], upper_half);
}

static int destination_vector(const Step *step)
{
    return (uint8_t)ZydisRegisterGetId(step->insn.operands[0].reg.value);
}

static void bit_field(const Outcome *outcome, const Step *step)
{
    const Insn *insn = &step->insn;
    int number = destination_vector(step);
    unsigned length = insn->in.raw.imm[0].value.u, index = insn->in.raw.imm[1].value.u;

    if (!insn->in.raw.imm[0].size) {
        const uint8_t *control =
            outcome->before->state.image.xmm[(uint8_t)ZydisRegisterGetId(insn->operands[1].reg.value)] +
            (insn->in.mnemonic == ZYDIS_MNEMONIC_INSERTQ ? 8 : 0);

        length = control[0];
        index = control[1];
    }

    size_t defined = (length - 1) % 64 + index % 64 < 64 ? 8 : 0;
    memcpy(outcome->want->state.image.xmm[number] + defined, outcome->got->state.image.xmm[number] + defined,
           16 - defined);
}

static void dot_product(const Outcome *outcome, const Step *step)
{
    int number = destination_vector(step);
    size_t size = step->insn.operands[0].element_size / 8;

    for (size_t at = 0; at < 32; at += size) {
        uint8_t *a = (at < 16 ? outcome->want->state.image.xmm : outcome->want->state.image.ymm_high)[number] + at % 16;
        const uint8_t *b =
            (at < 16 ? outcome->got->state.image.xmm : outcome->got->state.image.ymm_high)[number] + at % 16;

        if (size == 4 ? isnan(*(float *)a) && isnan(*(const float *)b)
                      : isnan(*(double *)a) && isnan(*(const double *)b))
            memcpy(a, b, size);
    }
}

/* Each is within 1.5 * 2^-12 of the true value, and at the bottom of the range either may be flushed to zero. */
static bool are_close_reciprocals(float a, float b)
{
    if (signbit(a) != signbit(b) || !isfinite(a) || !isfinite(b))
        return false;
    if (a == 0 || b == 0)
        return fabsf(a + b) <= 0x1.003p-126F;
    return fabs((double)a - b) <= 0x1.801p-11 * fabsf(a);
}

static void reciprocals(const Outcome *outcome, const Step *step)
{
    int number = destination_vector(step);
    bool is_scalar = step->insn.operands[step->insn.in.operand_count_visible - 1].size == 32;

    for (int lane = 0; lane < (is_scalar ? 1 : 8); lane++) {
        Image *want = &outcome->want->state.image;
        const Image *got = &outcome->got->state.image;
        float *a = (float *)(lane < 4 ? want->xmm : want->ymm_high)[number] + lane % 4;
        const float *b = (const float *)(lane < 4 ? got->xmm : got->ymm_high)[number] + lane % 4;

        if (are_close_reciprocals(*a, *b))
            *a = *b;
    }
}

/* Counts the finite values upwards from zero. */
static __int128 rank(X87Register value)
{
    unsigned exponent = value.sign_exponent & 0x7fff;

    return ((__int128)(exponent ? exponent - 1 : 0) << 63) + value.significand;
}

static void transcendentals(const Outcome *outcome, const Step *step)
{
    enum { INEXACT = 0x20 };

    if (outcome->got->state.rip == step->address ||
        !((outcome->want->state.image.fsw | outcome->got->state.image.fsw) & INEXACT))
        return;
    for (int i = 0; i < 2; i++) {
        X87Register a = outcome->want->state.image.st[i], b = outcome->got->state.image.st[i];
        __int128 distance = rank(a) - rank(b);

        if (!((a.sign_exponent ^ b.sign_exponent) & 0x8000) && distance >= -1 && distance <= 1)
            ADOPT(outcome, image.st[i]);
    }
    ADOPT_BITS(outcome, image.fsw, FSW_C1);
}

static void saved_environment(const Outcome *outcome, const Step *step)
{
    unsigned word = step->insn.in.operand_width == 16 ? 2 : 4;
    uint64_t address = operand_address(outcome, step);

    adopt_memory(outcome, address + 4 * word, 2);
    adopt_memory(outcome, address + 6 * word, 2);
}

static void saved_image(const Outcome *outcome, const Step *step)
{
    adopt_memory(outcome, operand_address(outcome, step) + offsetof(Image, mxcsr_mask) + 2, 1);
}

static void partial_access(const Outcome *outcome, const Step *step)
{
    const State *want = &outcome->want->state, *got = &outcome->got->state;

    (void)step;
    if ((want->fault != FAULT_PF && want->fault != FAULT_SS) || (got->fault != FAULT_PF && got->fault != FAULT_SS))
        return;
    ADOPT(outcome, fault);
    ADOPT(outcome, fault_address);
    adopt_memory(outcome, outcome->window.start, outcome->window.size);
}

static void partial_pop(const Outcome *outcome, const Step *step)
{
    (void)step;
    for (int i = 0; i < 8; i++)
        if (i != X86_RSP)
            ADOPT(outcome, r[i]);
}

static void faulting_gather(const Outcome *outcome, const Step *step)
{
    const ZydisDecodedOperand *operands = step->insn.operands;

    if (operands->type == ZYDIS_OPERAND_TYPE_REGISTER)
        adopt_vector(outcome, operands->reg.value);
    else
        adopt_memory(outcome, outcome->window.start, outcome->window.size);
    if (step->family == FAMILY_AVX512)
        outcome->want->wide.k[step->insn.in.raw.evex.aaa] = outcome->got->wide.k[step->insn.in.raw.evex.aaa];
    else
        adopt_vector(outcome, operands[2].reg.value);
}

static bool is_masked(const Insn *insn)
{
    return insn->in.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && insn->in.raw.evex.aaa;
}

static void trapping_fix_up(const Outcome *outcome, const Step *step)
{
    if (outcome->want->state.fault == FAULT_XM && outcome->want->state.rip == step->address)
        *outcome->want = *outcome->got;
}

static void faulting_comparison(const Outcome *outcome, const Step *step)
{
    if (step->insn.in.attributes & REPEATS)
        ADOPT_BITS(outcome, flags, X86_STATUS_FLAGS);
}

static void misaligned_sha(const Outcome *outcome, const Step *step)
{
    const State *got = &outcome->got->state;

    if (got->fault == FAULT_GP && step->access_count && access_address(step->accesses, got) % 16)
        *outcome->want = *outcome->got;
}

static void unselected_bytes(const Outcome *outcome, const Step *step)
{
    const State *want = &outcome->want->state;

    if (want->rip == step->address && (faults_in_operand(want, step) || want->fault == FAULT_GP))
        *outcome->want = *outcome->got;
}

static uint8_t byte_at(const Outcome *outcome, uint64_t address)
{
    if (address - outcome->window.start < outcome->window.size)
        return outcome->got->window[address - outcome->window.start];
    return address - DATA_ADDRESS < DATA_SIZE ? outcome->data[address - DATA_ADDRESS] : 0;
}

static void misaligned_mode(const Outcome *outcome, const Step *step)
{
    enum { MXCSR_MM = 1 << 17 };
    const State *got = &outcome->got->state;
    uint64_t address = access_address(step->accesses, got) + (step->accesses->size > 4 ? offsetof(Image, mxcsr) : 0);

    if (got->fault == FAULT_GP && got->rip == step->address && byte_at(outcome, address + 2) == MXCSR_MM >> 16 &&
        !byte_at(outcome, address + 3))
        *outcome->want = *outcome->got;
}

static void wild_offset(const Outcome *outcome, const Step *step)
{
    const State *want = &outcome->want->state, *got = &outcome->got->state;

    if (want->fault != FAULT_GP || want->rip != step->address)
        return;
    for (const Access *access = step->accesses; access < step->accesses + step->access_count; access++) {
        uint64_t address =
            got->fault == FAULT_PF && got->rip == step->address ? got->fault_address : access_address(access, want);

        if (x86_is_canonical(address) && !x86_is_canonical(address - access->segment_base))
            *outcome->want = *outcome->got;
    }
}

#define SAVES "fxsave fxsave64 xsave xsave64 xsaveopt xsaveopt64 xsavec xsavec64"
#define RESTORES "fxrstor fxrstor64 xrstor xrstor64"

const Latitude latitudes[] = {
    {"undefined-flags", "the manuals leave these flags and condition codes undefined", NULL, ALWAYS, undefined_flags,
     NULL},
    {"x87-pointers",
     "with no exception pending, Intel does not update the last opcode and operand, and AMD loses the last "
     "instruction at any context switch",
     NULL, ALWAYS, x87_pointers, NULL},
    {"null-selector", "a return from any interrupt clears the low bits of a null selector", "mov pop lds les lfs lgs",
     ALWAYS, null_selector, NULL},
    {"pointer-width", "how many bits of the x87's last pointers are kept depends on the processor",
     "fxrstor64 xrstor64", ALONE, pointer_width, NULL},
    {"wild-branch", "Tercet faults at a non-canonical target, where the hardware faults at the branch", "call jmp ret",
     ALWAYS, wild_branch, NULL},
    {"wild-offset", "AMD refuses a non-canonical offset even if the segment's base makes the address canonical", NULL,
     ON_FAULT, wild_offset, NULL},
    {"wrapping-access", "the fault of an access that wraps around the address space depends on the processor", NULL,
     ON_FAULT, wrapping_access, NULL},
    {"two-faults", "when an instruction's operands fault in two places, either may be reported", NULL, ON_FAULT,
     two_faults, NULL},
    {"undefined-length", "Intel fetches a ModRM byte after these, and AMD does not", "ud0 ud1", ON_FAULT,
     undefined_length, NULL},
    {"host-values", "the result describes the processor", "cpuid xgetbv", ALONE, host_values, NULL},
    {"time", "the result is a clock", "rdtsc rdtscp", VARIES, host_values, NULL},
    {"narrow-result", "a 16-bit bswap, or double shift by more than 16, is undefined", "bswap shld shrd", ALONE,
     narrow_result, is_16_bit},
    {"pushed-selector", "the rest of a selector's place on the stack may be zeroed or kept", "push", ALONE,
     pushed_selector, pushes_selector},
    {"access-rights", "bits 16 to 19 are undefined", "lar", ALONE, access_rights, NULL},
    {"idle-repeat",
     "with 32-bit addresses and no repetition, vendors differ on which registers lose their upper halves", NULL, ALONE,
     idle_repeat, repeats_with_short_addresses},
    {"bit-field", "the upper half is undefined, and so is a field that passes bit 63", "extrq insertq", ALONE,
     bit_field, NULL},
    {"dot-product", "which of several NaNs comes out depends on the processor", "dpps dppd vdpps vdppd", ALONE,
     dot_product, NULL},
    {"reciprocals", "the manual only bounds the relative error, by 1.5 * 2^-12",
     "rcpps rcpss rsqrtps rsqrtss vrcpps vrcpss vrsqrtps vrsqrtss", ALONE, reciprocals, NULL},
    {"transcendentals", "an inexact result may be 1 ulp away, and so rounded the other way",
     "f2xm1 fcos fpatan fptan fsin fsincos fyl2x fyl2xp1", ALONE, transcendentals, NULL},
    {"saved-selectors", "Intel saves the x87's last selectors as zero, and AMD does not", "fnstenv fnsave", ALONE,
     saved_environment, NULL},
    {"mxcsr-mask", "AMD's MXCSR has a bit more", SAVES, ALONE, saved_image, NULL},
    {"misaligned-mode", "AMD lets that bit be set", "ldmxcsr vldmxcsr " RESTORES, ALWAYS, misaligned_mode, NULL},
    {"partial-access", "the order of an instruction's many accesses is not defined, and so nor is the first to fault",
     SAVES " " RESTORES " fnstenv fnsave fldenv frstor enter pusha pushad popa popad", ON_FAULT, partial_access, NULL},
    {"partial-pop", "registers may have been loaded before the fault", "popa popad", ON_FAULT, partial_pop, NULL},
    {"misaligned-sha", "Intel refuses a misaligned operand, and AMD does not",
     "sha1msg1 sha1msg2 sha1nexte sha1rnds4 sha256msg1 sha256msg2 sha256rnds2", ON_FAULT, misaligned_sha, NULL},
    {"unselected-bytes", "whether bytes that the mask leaves out can fault depends on the processor",
     "maskmovq maskmovdqu vmaskmovdqu", ON_FAULT, unselected_bytes, NULL},
    {"masked-fault", "which of the selected lanes is reported is not defined",
     "vmaskmovps vmaskmovpd vpmaskmovd vpmaskmovq", ON_FAULT, either_fault, NULL},
    {"masked-lane", "the same, under a write mask", NULL, ON_FAULT, either_fault, is_masked},
    {"trapping-fix-up", "Intel's manual has these ignore MXCSR's masks, and AMD obeys them",
     "vfixupimmps vfixupimmpd vfixupimmss vfixupimmsd", ON_FAULT, trapping_fix_up, NULL},
    {"faulting-gather", "lanes above the one that faults may or may not be done",
     "vgatherdps vgatherdpd vgatherqps vgatherqpd vpgatherdd vpgatherdq vpgatherqd vpgatherqq "
     "vscatterdps vscatterdpd vscatterqps vscatterqpd vpscatterdd vpscatterdq vpscatterqd vpscatterqq",
     ON_FAULT, faulting_gather, NULL},
    {"faulting-comparison", "at a fault, Intel restores the flags from before the first repetition",
     "cmpsb cmpsw cmpsd cmpsq scasb scasw scasd scasq", ON_FAULT, faulting_comparison, NULL},
    {NULL, NULL, NULL, ALWAYS, NULL, NULL},
};

/* The rows that name a mnemonic, as bits. */
static uint64_t rows_of(ZydisMnemonic mnemonic)
{
    static uint64_t rows[MNEMONICS];

    if (!rows[mnemonic])
        for (unsigned i = 0; latitudes[i].name; i++)
            if (!latitudes[i].mnemonics || list_has(latitudes[i].mnemonics, ZydisMnemonicGetString(mnemonic)))
                rows[mnemonic] |= UINT64_C(1) << i;
    return rows[mnemonic];
}

bool must_stand_alone(const Insn *insn, bool host_judges)
{
    /* These change what the later steps mean, or need inputs that earlier ones would disturb. */
    static const char *const disruptive =
        "popf popfd popfq wrfsbase wrgsbase lds les lfs lgs lss lar lsl verr verw "
        "xgetbv ud0 ud1 ud2 in out insb insw insd outsb outsw outsd cli sti " RESTORES " " SAVES;

    for (uint64_t left = rows_of(insn->in.mnemonic); left; left &= left - 1) {
        const Latitude *row = &latitudes[__builtin_ctzll(left)];

        if (row->applies && !row->applies(insn))
            continue;
        if (row->scope == VARIES || (row->scope == ALONE && host_judges))
            return true;
    }
    return list_has(disruptive, ZydisMnemonicGetString(insn->in.mnemonic));
}

bool may_store_differently(const Outcome *outcome)
{
    const Step *stop = program_step_at(outcome->program, outcome->got->state.rip);

    for (uint64_t left = stop ? rows_of(stop->insn.in.mnemonic) : 0; left; left &= left - 1)
        if (latitudes[__builtin_ctzll(left)].grant == partial_access ||
            latitudes[__builtin_ctzll(left)].grant == unselected_bytes ||
            stop->insn.in.meta.category == ZYDIS_CATEGORY_SCATTER)
            return true;
    return outcome->want->state.rip != outcome->got->state.rip;
}

bool outcome_agrees(const Outcome *outcome)
{
    const Sample *a = outcome->want, *b = outcome->got;

    return memcmp(a, b, sizeof a->state + outcome->window.size) == 0 &&
           (!outcome->program->is_wide || memcmp(&a->wide, &b->wide, sizeof a->wide) == 0);
}

static bool apply_rows(const Outcome *outcome, const Step *stop, bool between_engines, uint64_t *uses)
{
    const Step *step = stop ? stop : outcome->program->steps;

    for (uint64_t left = rows_of(step->insn.in.mnemonic); left; left &= left - 1) {
        unsigned i = __builtin_ctzll(left);

        if ((between_engines && latitudes[i].scope != VARIES) || (latitudes[i].scope == ON_FAULT && !stop) ||
            (latitudes[i].scope == ALONE && outcome->program->count > 1) ||
            (latitudes[i].applies && !latitudes[i].applies(&step->insn)))
            continue;
        latitudes[i].grant(outcome, step);
        if (outcome_agrees(outcome)) {
            uses[i]++;
            return true;
        }
    }
    return false;
}

bool latitude_reconcile(const Outcome *outcome, bool between_engines, uint64_t uses[LATITUDE_CAPACITY])
{
    if (outcome_agrees(outcome))
        return true;

    const Step *wanted_stop = program_step_at(outcome->program, outcome->want->state.rip);
    const Step *got_stop = program_step_at(outcome->program, outcome->got->state.rip);
    return (wanted_stop != got_stop && apply_rows(outcome, wanted_stop, between_engines, uses)) ||
           apply_rows(outcome, got_stop, between_engines, uses);
}
