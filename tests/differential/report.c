#include "tests/differential/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { TEXT_SIZE = 160 };

/* The parts of a State, numbered. */
enum { FIELD_R = 0, FIELD_ZMM = 16, FIELD_K = 48, FIELD_ST = 56, FIELD_FAULT = 64, FIELD_SCALARS };

typedef unsigned __int128 FieldSet;

#define SCALAR(name, member, shown_for)                                        \
    {                                                                          \
        name, offsetof(State, member), sizeof(((State *)0)->member), shown_for \
    }
enum { NEVER = 0, INTEGERS = 1 << FAMILY_INTEGER, X87 = 1 << FAMILY_X87 | 1 << FAMILY_MMX };
enum { VECTORS = 1 << FAMILY_SSE | 1 << FAMILY_AVX | 1 << FAMILY_AVX512 | 1 << FAMILY_MMX };

static const struct {
    const char *name;
    size_t offset, size;
    unsigned shown_for; /* the families whose input it is */
} scalars[] = {
    SCALAR("rip", rip, NEVER),
    SCALAR("eflags", flags, INTEGERS | X87),
    SCALAR("mxcsr", image.mxcsr, VECTORS),
    SCALAR("fcw", image.fcw, X87),
    SCALAR("fsw", image.fsw, X87),
    SCALAR("tags", image.tags, X87),
    SCALAR("fop", image.fop, NEVER),
    SCALAR("fip", image.fip, NEVER),
    SCALAR("fdp", image.fdp, NEVER),
    SCALAR("fs.base", fs_base, NEVER),
    SCALAR("gs.base", gs_base, NEVER),
    SCALAR("es", selectors[X86_ES], NEVER),
    SCALAR("cs", selectors[X86_CS], NEVER),
    SCALAR("ss", selectors[X86_SS], NEVER),
    SCALAR("ds", selectors[X86_DS], NEVER),
    SCALAR("fs", selectors[X86_FS], NEVER),
    SCALAR("gs", selectors[X86_GS], NEVER),
};

enum { FIELDS = FIELD_SCALARS + COUNT_OF(scalars) };

static const char *field_name(unsigned field)
{
    if (field < FIELD_ZMM)
        return ZydisRegisterGetString(ZYDIS_REGISTER_RAX + field);
    if (field < FIELD_K)
        return ZydisRegisterGetString(ZYDIS_REGISTER_ZMM0 + field - FIELD_ZMM);
    if (field < FIELD_ST)
        return ZydisRegisterGetString(ZYDIS_REGISTER_K0 + field - FIELD_K);
    if (field < FIELD_FAULT)
        return ZydisRegisterGetString(ZYDIS_REGISTER_ST0 + field - FIELD_ST);
    return field == FIELD_FAULT ? "fault" : scalars[field - FIELD_SCALARS].name;
}

static void format_fault(const State *state, char text[TEXT_SIZE])
{
    static const char *const names[FAULT_OTHER + 1] = {
        [FAULT_DE] = "#DE", [FAULT_DB] = "#DB", [FAULT_BP] = "#BP",   [FAULT_OF] = "#OF", [FAULT_BR] = "#BR",
        [FAULT_UD] = "#UD", [FAULT_NP] = "#NP", [FAULT_SS] = "#SS",   [FAULT_GP] = "#GP", [FAULT_MF] = "#MF",
        [FAULT_AC] = "#AC", [FAULT_XM] = "#XM", [FAULT_NONE] = "none"};

    if (state->fault == FAULT_PF)
        snprintf(text, TEXT_SIZE, "#PF at %" PRIx64, state->fault_address);
    else if (state->fault <= FAULT_OTHER && names[state->fault])
        snprintf(text, TEXT_SIZE, "%s", names[state->fault]);
    else
        snprintf(text, TEXT_SIZE, "unknown (%u)", state->fault);
}

/* What a program that is not wide leaves alone is blank. */
static void format_field(const Sample *sample, bool is_wide, unsigned field, char text[TEXT_SIZE])
{
    const State *state = &sample->state;
    uint64_t value = 0;
    X86Vector vector;

    *text = '\0';
    if (!is_wide && field >= FIELD_ZMM + 16 && field < FIELD_ST)
        return;
    if (field < FIELD_ZMM) {
        snprintf(text, TEXT_SIZE, "%016" PRIx64, state->r[field]);
    } else if (field < FIELD_K) {
        sample_get_vector(sample, field - FIELD_ZMM, vector.u8);
        for (int i = is_wide ? 15 : 7; i >= 0; i--)
            text += sprintf(text, i ? "%08x_" : "%08x", vector.u32[i]);
    } else if (field < FIELD_ST) {
        snprintf(text, TEXT_SIZE, "%016" PRIx64, sample->wide.k[field - FIELD_K]);
    } else if (field < FIELD_FAULT) {
        X87Register reg = state->image.st[field - FIELD_ST];

        snprintf(text, TEXT_SIZE, "%04" PRIx64 ":%016" PRIx64, reg.sign_exponent, reg.significand);
    } else if (field == FIELD_FAULT) {
        format_fault(state, text);
    } else {
        memcpy(&value, (const char *)state + scalars[field - FIELD_SCALARS].offset,
               scalars[field - FIELD_SCALARS].size);
        snprintf(text, TEXT_SIZE, "%04" PRIx64, value);
    }
}

void report_program(const Program *program)
{
    for (const Step *step = program->steps; step < program->steps + program->count; step++) {
        char text[X86_TEXT_SIZE] = "(invalid)", hex[2 * INSN_CAPACITY + 1] = "";
        X86Decoded decoded;

        if (x86_decode(step->insn.bytes, step->insn.length, program->bits, 0, &decoded) == X86_DECODED)
            x86_print(&decoded, step->address, text);
        for (size_t i = 0; i < step->insn.length; i++)
            sprintf(hex + 2 * i, "%02x", step->insn.bytes[i]);
        printf("  %" PRIx64 "  %-24s %s\n", step->address, hex, text);
    }
}

static FieldSet field_of(ZydisRegister reg, const State *state)
{
    unsigned id = (uint8_t)ZydisRegisterGetId(reg);

    switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM: return UINT64_C(1) << (FIELD_ZMM + id);
    case ZYDIS_REGCLASS_MASK: return UINT64_C(1) << (FIELD_K + id);
    case ZYDIS_REGCLASS_MMX: return UINT64_C(1) << (FIELD_ST + (id - (state->image.fsw >> FSW_TOP_SHIFT)) % 8);
    case ZYDIS_REGCLASS_X87: return UINT64_C(1) << (FIELD_ST + id);
    default: return general_register(reg) == NO_REGISTER ? 0 : UINT64_C(1) << general_register(reg);
    }
}

static FieldSet input_fields(const Step *step, const State *state)
{
    FieldSet fields = 0;

    for (const ZydisDecodedOperand *operand = step->insn.operands;
         operand < step->insn.operands + step->insn.in.operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            fields |= field_of(operand->reg.value, state);
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            fields |= field_of(operand->mem.base, state) | field_of(operand->mem.index, state);
    }
    for (size_t i = 0; i < COUNT_OF(scalars); i++)
        fields |= (FieldSet)(scalars[i].shown_for >> step->family & 1) << (FIELD_SCALARS + i);
    return fields;
}

static void print_bytes(const char *label, uint64_t address, const uint8_t *bytes, size_t size)
{
    printf("  %-7s [%" PRIx64 "]", label, address);
    for (size_t i = 0; i < size; i++)
        printf(" %02x", bytes[i]);
    putchar('\n');
}

static void print_inputs(const Outcome *outcome)
{
    const Program *program = outcome->program;
    const State *state = &outcome->before->state;
    FieldSet fields = 0;
    char text[TEXT_SIZE];

    for (const Step *step = program->steps; step < program->steps + program->count; step++) {
        fields |= input_fields(step, state);
        for (const Access *access = step->accesses; access < step->accesses + step->access_count; access++) {
            uint64_t address = access_address(access, state), offset = address - outcome->window.start;
            size_t size = offset < outcome->window.size ? MIN(MIN(access->size, 64), outcome->window.size - offset) : 0;

            print_bytes("input", address, outcome->before->window + (size ? offset : 0), size);
        }
    }
    for (unsigned field = 0; field < FIELDS; field++) {
        format_field(outcome->before, program->is_wide, field, text);
        if (fields >> field & 1)
            printf("  input   %-7s %s\n", field_name(field), text);
    }
}

void report_bytes(uint64_t address, const uint8_t *want, const uint8_t *got, size_t size, const char *wanted_by,
                  const char *got_by)
{
    enum { ROW = 16, MOST_ROWS = 6 };

    for (size_t at = 0, rows = 0; at < size && rows < MOST_ROWS; at += ROW) {
        if (memcmp(want + at, got + at, ROW) == 0)
            continue;
        print_bytes(wanted_by, address + at, want + at, ROW);
        print_bytes(got_by, address + at, got + at, ROW);
        rows++;
    }
}

void report_outcome(const Outcome *outcome, const char *wanted_by, const char *got_by)
{
    char want[TEXT_SIZE], got[TEXT_SIZE];

    print_inputs(outcome);
    for (unsigned field = 0; field < FIELDS; field++) {
        format_field(outcome->want, outcome->program->is_wide, field, want);
        format_field(outcome->got, outcome->program->is_wide, field, got);
        if (strcmp(want, got) != 0)
            printf("  %-7s %-7s %s\n  %-7s %-7s %s\n", wanted_by, field_name(field), want, got_by, field_name(field),
                   got);
        else if (field == FIELD_FAULT && outcome->got->state.fault != FAULT_NONE)
            printf("  both    %-7s %s, rip %" PRIx64 "\n", field_name(field), want, outcome->got->state.rip);
    }
    report_bytes(outcome->window.start, outcome->want->window, outcome->got->window, outcome->window.size, wanted_by,
                 got_by);
}
