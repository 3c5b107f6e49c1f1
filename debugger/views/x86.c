/* x86: the x87's stack, and shuffles. */
#include <string.h>

#include "cpu/x86/x87.h"
#include "debugger/views/family.h"
#include "decode/basics.h"

static const char *class_of(Extended value)
{
    bool has_integer_bit = value.significand >> 63;

    if ((value.sign_exponent & 0x7fff) == 0)
        return !value.significand ? "" : has_integer_bit ? "pseudo-denormal" : "denormal";
    if (!has_integer_bit)
        return "unsupported";
    if ((value.sign_exponent & 0x7fff) != 0x7fff || !(value.significand << 1))
        return "";
    if (value.sign_exponent >> 15 && value.significand == 3ULL << 62)
        return "indefinite NaN";
    return value.significand >> 62 & 1 ? "quiet NaN" : "signalling NaN";
}

static void print_stack_register(const X86Cpu *x86, unsigned depth, FILE *out)
{
    enum { EMPTY = 3 };
    static const char *const tags[] = {"valid", "zero", "special", "empty"};
    unsigned physical = extended_physical(&x86->x87, depth), tag = x87_get(x86, X87_TAGS) >> 2 * physical & 3;
    Extended value = x87_get_st(x86, depth);
    const char *class = class_of(value);
    char text[VALUE_TEXT_SIZE];

    fprintf(out, "st%u  R%u  %-7s  0x%04" PRIx64 "%016" PRIx64, depth, physical, tags[tag], value.sign_exponent,
            value.significand);
    if (tag != EMPTY && (!*class || strstr(class, "denormal")))
        fprintf(out, "  %s", value_float_text(80, (const uint8_t *)&value, text));
    fprintf(out, "%s%s\n", tag != EMPTY && *class ? "  " : "", tag != EMPTY ? class : "");
}

static bool print_float(ViewRequest *request)
{
    const X86Cpu *x86 = (const X86Cpu *)request->subject->cpu;

    for (unsigned depth = 0; depth < 8; depth++)
        print_stack_register(x86, depth, request->out);
    view_register_named(request, "fcw");
    view_register_named(request, "fsw");
    fprintf(request->out, "%-14s 0x%04" PRIx64 "\n%-14s ", "ftw", x87_get(x86, X87_TAGS), "instruction");
    symbols_print_address(request->subject->symbols, x87_get(x86, X87_INSTRUCTION_POINTER), request->out);
    fprintf(request->out, ", opcode 0x%" PRIx64 ", operand 0x%" PRIx64 "\n", x87_get(x86, X87_OPCODE),
            x87_get(x86, X87_OPERAND_POINTER));
    view_register_named(request, "mxcsr");
    return true;
}

static uint64_t address_of(const Cpu *cpu, const X86Decoded *decoded, const ZydisDecodedOperandMem *memory)
{
    uint64_t offset = view_register_value(cpu, ZydisRegisterGetString(memory->base)) + memory->disp.value +
                      view_register_value(cpu, ZydisRegisterGetString(memory->index)) * memory->scale;

    if (memory->base == ZYDIS_REGISTER_RIP)
        offset += decoded->in.length;
    return x86_wrap(cpu, ((const X86Cpu *)cpu)->segments[memory->segment - ZYDIS_REGISTER_ES].base +
                             (offset & low_mask(decoded->in.address_width)));
}

static const char *name_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? "mem" : ZydisRegisterGetString(operand->reg.value);
}

/* Returns its size, or 0 if it cannot be read. */
static size_t read_operand(const Subject *subject, const X86Decoded *decoded, const ZydisDecodedOperand *operand,
                           uint8_t bytes[GUEST_REGISTER_SIZE])
{
    const Cpu *cpu = subject->cpu;
    int number = guest_find_register(cpu->guest, name_of(operand));
    size_t size = operand->size / 8;

    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return subject->read(subject->context, address_of(cpu, decoded, &operand->mem), bytes, size) ? size : 0;
    if (number < 0)
        return 0;
    cpu_read_register(cpu, number, bytes);
    return guest_register_size(guest_register(cpu->guest, number));
}

static const LaneType *shuffled_type(const X86Decoded *decoded, const X86Shuffle *shuffle)
{
    ZydisElementType element = decoded->operands[0].element_type;
    bool is_float = element == ZYDIS_ELEMENT_TYPE_FLOAT32 || element == ZYDIS_ELEMENT_TYPE_FLOAT64;
    char name[16];

    snprintf(name, sizeof name, "%c%u", is_float ? 'f' : 'u',
             is_float                  ? decoded->operands[0].element_size
             : shuffle->lane_size < 16 ? 8 * shuffle->lane_size
                                       : 64);
    return LANE_TYPE(name);
}

/* `old` is the destination's value. */
static void apply_write_mask(const Cpu *cpu, const X86Decoded *decoded, const X86Shuffle *shuffle, const uint8_t *old,
                             uint8_t *result, FILE *out)
{
    const char *name = ZydisRegisterGetString(decoded->in.avx.mask.reg);
    const uint64_t mask = view_register_value(cpu, name);
    const unsigned size = shuffle->lanes * shuffle->lane_size, element = x86_shuffle_element_size(shuffle);

    fprintf(out, "%-10s bit", name);
    for (unsigned lane = 0; lane < size / element; lane++)
        fprintf(out, " %d", (int)(mask >> lane & 1));
    fputc('\n', out);
    for (unsigned i = 0; i < size; i++)
        if (!(mask >> i / element & 1))
            result[i] = decoded->in.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING ? 0 : old[i];
}

static void show_operands(const ZydisDecodedOperand *const *operands, int count, const LaneType *type,
                          uint8_t (*values)[GUEST_REGISTER_SIZE], const size_t *sizes, FILE *out)
{
    for (int i = 0; i < count; i++) {
        bool is_new = true;

        for (int j = 0; j < i; j++)
            is_new &= strcmp(name_of(operands[i]), name_of(operands[j])) != 0;
        if (is_new)
            view_lanes(name_of(operands[i]), type, values[i], sizes[i], out);
    }
}

static bool show_shuffle(const Subject *subject, FILE *out)
{
    uint8_t values[3][GUEST_REGISTER_SIZE] = {0}, result[X86_LANE_SECOND];
    char comment[X86_SHUFFLE_COMMENT_SIZE];
    X86Decoded decoded;
    const ZydisDecodedOperand *inputs[3] = {[2] = decoded.operands}; /* merging reads the destination too */
    X86Shuffle shuffle;
    size_t sizes[3];

    if (!x86_read_insn(subject->cpu, subject->cpu->at.pc, &decoded) ||
        !x86_shuffle_comment(&decoded.in, decoded.operands, comment) ||
        !x86_decode_shuffle(&decoded.in, decoded.operands, &shuffle, inputs))
        return false;

    const int count = decoded.in.avx.mask.mode == ZYDIS_MASK_MODE_MERGING ? 3 : 2;
    for (int i = 0; i < count; i++)
        if (!(sizes[i] = read_operand(subject, &decoded, inputs[i], values[i])))
            return false;

    const LaneType *type = shuffled_type(&decoded, &shuffle);
    unsigned size = x86_shuffle_bytes(&shuffle, X86_LANE_SECOND, result, sizeof result);

    /* The remainder repeats the one lane of an embedded broadcast. */
    for (unsigned i = 0; i < size; i++) {
        unsigned source = result[i] / X86_LANE_SECOND;

        result[i] = result[i] >= X86_LANE_ZERO ? 0 : values[source][result[i] % X86_LANE_SECOND % sizes[source]];
    }
    fprintf(out, "Next, %s:\n", comment);
    show_operands(inputs, count, type, values, sizes, out);
    if (x86_has_write_mask(&decoded.in))
        apply_write_mask(subject->cpu, &decoded, &shuffle, values[2], result, out);
    view_lanes("result", type, result, size, out);
    return true;
}

static bool print_shuffle(ViewRequest *request)
{
    return show_shuffle(request->subject, request->out) ||
           view_fail(request, "the next instruction is no constant shuffle, or its source cannot be read");
}

static void print_stop(const Subject *subject, FILE *out)
{
    show_shuffle(subject, out);
}

static bool target(const Cpu *cpu, uint64_t pc, uint64_t *address)
{
    X86Decoded decoded;

    return x86_read_insn(cpu, pc, &decoded) && x86_target(&decoded, pc, address);
}

static Crossing crossing(const Cpu *cpu)
{
    X86Decoded decoded;

    if (!x86_read_insn(cpu, cpu->at.pc, &decoded))
        return CROSSING_NONE;
    if (decoded.in.mnemonic == ZYDIS_MNEMONIC_CALL)
        return CROSSING_CALL;
    return decoded.in.mnemonic == ZYDIS_MNEMONIC_RET ? CROSSING_RETURN : CROSSING_NONE;
}

static const char *const roundings[] = {"nearest", "down", "up", "zero"};
static const char *const precisions[] = {"24", "reserved", "53", "64"};

/* clang-format off */
#define BIT(owner, name, shift) {owner, name, shift, 1, NULL}
#define EXCEPTIONS(owner, suffix, shift) \
    BIT(owner, "I" suffix, shift), BIT(owner, "D" suffix, (shift) + 1), BIT(owner, "Z" suffix, (shift) + 2), \
    BIT(owner, "O" suffix, (shift) + 3), BIT(owner, "U" suffix, (shift) + 4), BIT(owner, "P" suffix, (shift) + 5)
#define FLAG(name) BIT("eflags", #name, __builtin_ctz(X86_##name))

static const StatusField fields[] = {
    FLAG(CF), FLAG(PF), FLAG(AF), FLAG(ZF), FLAG(SF), FLAG(TF), FLAG(IF), FLAG(DF), FLAG(OF), FLAG(NT), FLAG(AC),
    FLAG(ID),
    EXCEPTIONS("fcw", "M", 0), {"fcw", "PC", 8, 2, precisions}, {"fcw", "RC", 10, 2, roundings},
    EXCEPTIONS("fsw", "E", 0), BIT("fsw", "SF", 6), BIT("fsw", "ES", 7), BIT("fsw", "C0", 8), BIT("fsw", "C1", 9),
    BIT("fsw", "C2", 10), BIT("fsw", "C3", 14), BIT("fsw", "B", 15), {"fsw", "TOP", 11, 3, NULL},
    EXCEPTIONS("mxcsr", "E", 0), BIT("mxcsr", "DAZ", 6), EXCEPTIONS("mxcsr", "M", 7), {"mxcsr", "RC", 13, 2, roundings},
    BIT("mxcsr", "FTZ", 15),
    {0},
};
/* clang-format on */

static const View views[] = {
    {"float", "", "the x87's stack and words, and MXCSR", print_float},
    {"shuffle", "", "the lanes that the next instruction shuffles, and its result", print_shuffle},
    {0},
};

const ViewFamily x86_view_family = {
    .views = views, .fields = fields, .print_stop = print_stop, .target = target, .crossing = crossing};
