/* The x86 assembler: prefixes, the size of a memory operand, the reach of a branch, and what to say when none fits. */
#include "decode/x86/parse.h"

#include <inttypes.h>
#include <stdio.h>

enum { REMEMBERED = 128 };

typedef struct {
    X86Name names[REMEMBERED];
    const char *relative_from; /* where the text has `default rel` */
} State;

/* Mnemonics and prefixes */

static const X86Name *find_name(State *state, AsmWord word)
{
    char name[sizeof state->names->name];
    uint64_t start;

    asm_lower_case(word, name, sizeof name);
    memcpy(&start, name, sizeof start);

    X86Name *found = &state->names[(start * 0x9e3779b97f4a7c15 >> 48) % REMEMBERED];
    return *name && (memcmp(found->name, name, sizeof name) == 0 || x86_find_name(name, found)) ? found : NULL;
}

static void parse_encoding_prefix(Asm *as, X86Statement *statement)
{
    if (asm_accept_word(as, "evex"))
        statement->encodings = ZYDIS_ENCODABLE_ENCODING_EVEX;
    else if (asm_accept_word(as, "vex"))
        statement->encodings = ZYDIS_ENCODABLE_ENCODING_VEX;
    else if (asm_accept_word(as, "disp32"))
        statement->distance = ZYDIS_BRANCH_TYPE_NEAR;
    else
        asm_expected(as, "vex, evex or disp32");
    asm_expect(as, '}');
}

static void take_name(Asm *as, X86Statement *statement, const X86Name *name)
{
    if (as->arch->variant == 32 ? name->operand_bits == 64 : name->address_bits == 16)
        asm_error(as, statement->word.text, "%s has no '%s'", as->arch->name, name->name);
    statement->mnemonic = name->mnemonic;
    statement->wide = name->wide;
    statement->needs_size = name->needs_size;
    if (name->prefix && name->mnemonic)
        asm_emit_number(as, name->prefix, 1);
    else if (name->prefix)
        x86_add_prefix(statement, name->prefix);
    if (name->operand_bits)
        statement->operand_bits = name->operand_bits;
    if (name->address_bits)
        statement->address_bits = name->address_bits;
    if (name->far)
        statement->distance = ZYDIS_BRANCH_TYPE_FAR;
}

/* What NASM writes as if it were an instruction. */
static bool take_directive(Asm *as, AsmWord word)
{
    State *state = as->state;

    if (!asm_word_is(word, "default") || !asm_accept_word(as, "rel"))
        return asm_directive(as, word);
    state->relative_from = state->relative_from ? state->relative_from : word.text;
    return true;
}

/* As in `lock; inc dword ptr [rax]`. */
static void emit_lone_prefixes(Asm *as, const X86Statement *statement)
{
    asm_emit(as, statement->prefixes, statement->prefix_count);
    if (statement->address_bits && statement->address_bits != as->arch->variant)
        asm_emit_number(as, 0x67, 1);
    if (statement->operand_bits)
        asm_emit_number(as, statement->operand_bits == 16 ? 0x66 : 0x48, 1);
}

/* Reads up to the operands. Gives NULL if there is no instruction. */
static const X86Name *parse_mnemonic(Asm *as, X86Statement *statement)
{
    const char *start = as->at;

    while (!as->failed) {
        if (asm_accept(as, '{')) {
            parse_encoding_prefix(as, statement);
            continue;
        }
        statement->word = asm_word(as);

        const X86Name *name = find_name(as->state, statement->word);
        if (!name) {
            if (statement->word.text != start || !take_directive(as, statement->word))
                x86_report_unknown_mnemonic(as, statement->word);
            break;
        }
        take_name(as, statement, name);
        if (name->mnemonic)
            return name;
        if (!*as->at) {
            emit_lone_prefixes(as, statement);
            break;
        }
    }
    return NULL;
}

/* Sizes */

static bool fit_any_form(const X86Statement *statement, unsigned bits, X86Encoding *encoding)
{
    if (x86_fit(statement, bits, encoding))
        return true;
    for (int attempt = 0; attempt < X86_EXPANSIONS; attempt++) {
        X86Statement expanded = *statement;

        if (x86_expand(&expanded, attempt) && x86_fit(&expanded, bits, encoding))
            return true;
    }
    return false;
}

static const uint16_t memory_sizes[] = {1, 2, 4, 8, 16, 32, 64, 6, 10, 0, 14, 28, 48, 94, 108, 512, 576};

enum { SIZE_COUNT = sizeof memory_sizes / sizeof *memory_sizes };

/* The size that assemblers assume where several are possible, or 0. */
static unsigned usual_size(const X86Statement *statement, unsigned bits)
{
    bool narrow = statement->operand_bits == 16;

    switch (statement->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
    case ZYDIS_MNEMONIC_JMP:
        if (statement->distance == ZYDIS_BRANCH_TYPE_FAR)
            return narrow ? 4 : 6;
        /* fall through */
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP: return narrow ? 2 : bits / 8;
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_NOP: return narrow ? 2 : 4;
    case ZYDIS_MNEMONIC_FLDENV:
    case ZYDIS_MNEMONIC_FNSTENV: return narrow ? 14 : 28;
    case ZYDIS_MNEMONIC_FRSTOR:
    case ZYDIS_MNEMONIC_FNSAVE: return narrow ? 94 : 108;
    default: return 0;
    }
}

/* Gives a bit for each of memory_sizes that the memory operand could have, and the encoding for one of them. */
static uint32_t find_sizes(X86Statement statement, int memory, unsigned bits, X86Encoding *encoding)
{
    uint32_t found = 0;
    X86Encoding other;

    for (int i = 0; i < SIZE_COUNT; i++) {
        statement.arguments[memory].size = memory_sizes[i];
        if (fit_any_form(&statement, bits, found ? &other : encoding))
            found |= 1U << i;
    }
    return found;
}

static void report_sizes(Asm *as, const X86Argument *memory, uint32_t sizes)
{
    char list[ASM_MESSAGE_SIZE] = "", *end = list;

    for (; sizes; sizes &= sizes - 1) {
        const char *name = x86_size_name(memory_sizes[__builtin_ctz(sizes)]);
        const char *separator = end == list ? "" : sizes & (sizes - 1) ? ", " : " or ";

        end += name ? sprintf(end, "%s'%s ptr'", separator, name) : sprintf(end, "%snone", separator);
    }
    asm_error(as, memory->at, "this operand's size is %s; write %s", memory->size ? "wrong" : "ambiguous", list);
}

/* Failures */

static bool fits_somehow(const X86Statement *statement, unsigned bits)
{
    X86Encoding encoding;
    int memory = x86_memory_argument(statement);

    if (memory >= 0 && !statement->arguments[memory].size)
        return find_sizes(*statement, memory, bits, &encoding) != 0;
    return fit_any_form(statement, bits, &encoding);
}

static bool fits_with(X86Statement statement, int index, int64_t number, unsigned bits)
{
    statement.arguments[index].value.number = number;
    return fits_somehow(&statement, bits);
}

/* Finds the range of an immediate or a displacement by trying its likely ends. */
static void report_range(Asm *as, const X86Statement *statement, int index)
{
    const X86Argument *argument = &statement->arguments[index];
    unsigned bits = as->arch->variant;

    for (int width = 32; width >= 4 && argument->type != ZYDIS_OPERAND_TYPE_REGISTER; width /= 2) {
        int64_t half = (int64_t)1 << (width - 1);

        if (fits_with(*statement, index, half - 1, bits)) {
            asm_in_range(as, argument->value, fits_with(*statement, index, -half, bits) ? -half : 0,
                         fits_with(*statement, index, 2 * half - 1, bits) ? 2 * half - 1 : half - 1,
                         argument->type == ZYDIS_OPERAND_TYPE_MEMORY ? "the displacement" : "the immediate");
            return;
        }
    }
}

static void report_misfit(Asm *as, const X86Statement *statement)
{
    unsigned bits = as->arch->variant;
    int memory = x86_memory_argument(statement);
    X86Statement plain = *statement;
    X86Encoding encoding;

    for (int i = 0; i < statement->count; i++)
        report_range(as, statement, i);
    if (memory >= 0) {
        X86Argument *address = &plain.arguments[memory];
        uint32_t sizes = find_sizes(plain, memory, bits, &encoding);

        if (sizes)
            report_sizes(as, address, sizes);
        address->reg = bits == 64 ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX;
        address->index = address->scale = address->value.number = 0;
        if (fits_somehow(&plain, bits))
            asm_error(as, address->at, "these registers cannot make an address here");
    }
    if (fits_somehow(statement, bits == 64 ? 32 : 64))
        asm_error(as, statement->word.text, "only %s has this instruction", bits == 64 ? "i386" : "x86_64");
    asm_error(as, statement->word.text, "'%.*s' has no form with %s", (int)statement->word.length, statement->word.text,
              statement->count ? "these operands" : "no operands");
}

/* Emitting */

/* The length of the statement so far. */
static size_t whole_length(const X86Statement *statement, const X86Encoding *encoding)
{
    return statement->prefix_count + encoding->length;
}

static AsmValue distance_to(Asm *as, AsmValue target, size_t length)
{
    target.number = target.known ? (int64_t)(target.number - asm_address(as) - length) : 0;
    if (as->arch->variant == 32)
        target.number = (int32_t)target.number;
    return target;
}

static void patch_distance(Asm *as, const X86Statement *statement, AsmValue target, X86Encoding *encoding)
{
    const ZydisDecodedInstructionRaw *raw = &encoding->decoded.in.raw;
    unsigned bits = raw->disp.size ? raw->disp.size : raw->imm[0].size;
    int64_t half = (int64_t)1 << (bits - 1);
    AsmValue distance = distance_to(as, target, whole_length(statement, encoding));

    if (as->arch->variant == 32)
        asm_in_range(as, target, INT32_MIN, UINT32_MAX, "the address");
    if (encoding->decoded.in.operand_width == 16 && !raw->disp.size)
        distance.number = (int16_t)distance.number;
    x86_patch(encoding, raw->disp.size ? raw->disp.offset : raw->imm[0].offset, bits / 8,
              asm_in_range(as, distance, -half, half - 1, "the distance"));
}

static bool fit_branch(Asm *as, X86Statement *statement, X86Encoding *encoding)
{
    AsmValue target = statement->arguments[0].value;
    unsigned bits = as->arch->variant;
    bool chosen = statement->distance != ZYDIS_BRANCH_TYPE_NONE;

    if (!chosen)
        statement->distance = ZYDIS_BRANCH_TYPE_SHORT;

    bool found = statement->mnemonic != ZYDIS_MNEMONIC_CALL || chosen ? x86_fit(statement, bits, encoding) : false;
    if (found && !chosen) {
        size_t length = whole_length(statement, encoding);
        int64_t distance = distance_to(as, target, length).number;

        chosen = distance == (int8_t)distance && as->previous_size <= length && !as->hurried;
    }
    if (!chosen) {
        X86Encoding longer;

        statement->distance =
            statement->mnemonic == ZYDIS_MNEMONIC_XBEGIN ? ZYDIS_BRANCH_TYPE_NONE : ZYDIS_BRANCH_TYPE_NEAR;
        if (x86_fit(statement, bits, &longer)) {
            *encoding = longer;
            found = true;
        }
    }
    if (found)
        patch_distance(as, statement, target, encoding);
    return found;
}

static bool is_direct_branch(const X86Statement *statement)
{
    ZydisMnemonic mnemonic = statement->mnemonic;

    return statement->count == 1 && statement->arguments[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           (x86_is_branch(mnemonic) || (mnemonic >= ZYDIS_MNEMONIC_LOOP && mnemonic <= ZYDIS_MNEMONIC_LOOPNE) ||
            mnemonic == ZYDIS_MNEMONIC_XBEGIN);
}

/* movabs: a number that needs the long form stands in for the real one. */
static bool fit_wide_immediate(X86Statement statement, unsigned bits, X86Encoding *encoding)
{
    int64_t number = statement.arguments[1].value.number;

    statement.arguments[1].value.number = INT64_MAX;
    if (!x86_fit(&statement, bits, encoding))
        return false;
    x86_patch(encoding, encoding->length - 8, 8, number);
    return true;
}

static void choose_broadcast(Asm *as, X86Statement *statement, const X86Argument *memory)
{
    X86Statement other = *statement;

    for (other.broadcast = ZYDIS_BROADCAST_MODE_1_TO_2; other.broadcast <= ZYDIS_BROADCAST_MODE_1_TO_32; other.broadcast++) {
        if (!fits_somehow(&other, as->arch->variant))
            continue;
        if (statement->broadcast)
            asm_error(as, memory->at, "this broadcast is ambiguous; add its count, such as {1to4}");
        statement->broadcast = other.broadcast;
    }
    if (!statement->broadcast)
        asm_error(as, memory->at, "this operand cannot be broadcast");
}

static bool fit_memory(Asm *as, X86Statement *statement, int index, X86Encoding *encoding)
{
    X86Argument *memory = &statement->arguments[index];
    unsigned bits = as->arch->variant;

    if (statement->any_broadcast && !statement->broadcast)
        choose_broadcast(as, statement, memory);
    if (!memory->size)
        memory->size = usual_size(statement, bits);
    if (memory->size) {
        if (!fit_any_form(statement, bits, encoding))
            return false;
    } else {
        uint32_t sizes = find_sizes(*statement, index, bits, encoding);

        if (sizes == 0 || (sizes & (sizes - 1)))
            return false;
    }
    if (memory->to_target)
        patch_distance(as, statement, memory->value, encoding);
    return true;
}

static void add_segment_prefix(X86Statement *statement, const X86Argument *memory)
{
    int base = memory->reg <= ZYDIS_REGISTER_R15 ? ZydisRegisterGetId(memory->reg) : 0;
    ZydisRegister usual = base == 4 || base == 5 ? ZYDIS_REGISTER_SS : ZYDIS_REGISTER_DS;

    if (memory->segment && memory->segment != usual) {
        x86_add_prefix(statement, 0);
        memmove(statement->prefixes + 1, statement->prefixes, statement->prefix_count - 1);
        statement->prefixes[0] = x86_segment_prefix(memory->segment);
    }
}

/* GNU as would load from the label, and NASM would take its address. */
static void refuse_bare_labels(Asm *as, const X86Statement *statement)
{
    for (const X86Argument *argument = statement->arguments; argument < statement->arguments + statement->count;
         argument++)
        if (argument->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && argument->value.addresses == 1 && !argument->is_offset)
            asm_error(as, argument->at,
                      "a bare label is ambiguous; write 'offset label' for its address, or '[label]'");
}

static bool fit_statement(Asm *as, X86Statement *statement, X86Encoding *encoding)
{
    int memory = x86_memory_argument(statement);

    if (is_direct_branch(statement)) {
        statement->arguments[0].to_target = true;
        return fit_branch(as, statement, encoding);
    }
    refuse_bare_labels(as, statement);
    if (memory >= 0) {
        add_segment_prefix(statement, &statement->arguments[memory]);
        return fit_memory(as, statement, memory, encoding);
    }
    if (statement->wide && statement->count == 2 && statement->arguments[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return fit_wide_immediate(*statement, as->arch->variant, encoding);
    return fit_any_form(statement, as->arch->variant, encoding);
}

static void emit(Asm *as, const X86Statement *statement, const X86Encoding *encoding)
{
    uint8_t bytes[sizeof statement->prefixes + sizeof encoding->bytes];
    size_t length = whole_length(statement, encoding);
    X86Decoded decoded;

    memcpy(mempcpy(bytes, statement->prefixes, statement->prefix_count), encoding->bytes, encoding->length);
    if (statement->prefix_count && x86_decode(bytes, length, as->arch->variant, 0, &decoded) != X86_DECODED)
        asm_error(as, statement->word.text, "this instruction cannot have %s",
                  length > X86_MAX_LENGTH ? "more than 15 bytes" : "that prefix");
    asm_emit(as, bytes, length);
}

static void assemble_statement(Asm *as)
{
    const State *state = as->state;
    X86Statement statement;
    X86Encoding encoding;

    memset(&statement, 0, offsetof(X86Statement, arguments[2]));

    const X86Name *name = parse_mnemonic(as, &statement);
    if (!name)
        return;
    if (name->mnemonic == ZYDIS_MNEMONIC_RET && asm_accept_word(as, "far"))
        statement.distance = ZYDIS_BRANCH_TYPE_FAR;
    x86_parse_operands(as, &statement,
                       as->arch->variant == 64 && state->relative_from && state->relative_from < as->at);
    if (name->has_immediate)
        x86_append_number(&statement, name->immediate);
    if (!as->failed)
        x86_normalise(as, &statement);
    if (as->failed)
        return;
    if (fit_statement(as, &statement, &encoding))
        emit(as, &statement, &encoding);
    else if (!as->failed)
        report_misfit(as, &statement);
}

/* The no-operations that Intel's manual recommends, by length. */
static void pad(const Arch *arch, uint8_t *bytes, size_t size)
{
    static const char nops[][10] = {
        "\x90",
        "\x66\x90",
        "\x0f\x1f\x00",
        "\x0f\x1f\x40\x00",
        "\x0f\x1f\x44\x00\x00",
        "\x66\x0f\x1f\x44\x00\x00",
        "\x0f\x1f\x80\x00\x00\x00\x00",
        "\x0f\x1f\x84\x00\x00\x00\x00\x00",
        "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00",
    };

    (void)arch;
    for (size_t length; size > 0; size -= length) {
        length = size < 9 ? size : 9;
        bytes = mempcpy(bytes, nops[length - 1], length);
    }
}

static bool print(const Arch *arch, const uint8_t *bytes, size_t size, uint64_t pc, char *text)
{
    X86Decoded decoded;

    if (x86_decode(bytes, size, arch->variant, 0, &decoded) != X86_DECODED) {
        strcpy(text, "unknown");
        return size == 1;
    }
    x86_print(&decoded, pc, text);

    char *comment = strstr(text, "  #");
    if (comment)
        *comment = '\0';
    return decoded.in.length == size;
}

static bool is_register(AsmWord name)
{
    return x86_register_named(name) != ZYDIS_REGISTER_NONE;
}

const AsmBackEnd x86_assembler = {
    .comment = '#',
    .word_size = 2,
    .state_size = sizeof(State),
    .statement = assemble_statement,
    .pad = pad,
    .print = print,
    .is_register = is_register,
};
