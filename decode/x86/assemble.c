/* The x86 assembler: a statement's prefixes and mnemonic, and its way through the other parts to bytes. */
#include "decode/basics.h"
#include "decode/x86/parse.h"

enum { REMEMBERED = 128 };

typedef struct {
    X86Name name;
    AsmReach branch;
} Remembered;

typedef struct {
    Remembered names[REMEMBERED];
    X86Sizes sizes;
    const char *relative_from; /* where the text has `default rel` */
} State;

/* Mnemonics and prefixes */

static Remembered *find_name(State *state, AsmWord word)
{
    char name[sizeof state->names->name.name];

    asm_lower_case(word, name, sizeof name);

    Remembered *found = &state->names[asm_hash(name) % REMEMBERED];
    if (*name && memcmp(found->name.name, name, sizeof name) == 0)
        return found;
    found->branch.wrap_bits = 0;
    return x86_find_name(name, &found->name) ? found : NULL;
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
static Remembered *parse_mnemonic(Asm *as, X86Statement *statement)
{
    const char *start = as->at;

    while (!as->failed) {
        if (asm_accept(as, '{')) {
            parse_encoding_prefix(as, statement);
            continue;
        }
        statement->word = asm_word(as);

        Remembered *found = find_name(as->state, statement->word);
        if (!found) {
            if (statement->word.text != start || !take_directive(as, statement->word))
                x86_report_unknown_mnemonic(as, statement->word);
            break;
        }
        take_name(as, statement, &found->name);
        if (statement->mnemonic)
            return found;
        if (!*as->at) {
            emit_lone_prefixes(as, statement);
            break;
        }
    }
    return NULL;
}

/* Emitting */

/* Puts the prefixes in front. */
static AsmReachForm finish(Asm *as, const X86Statement *statement, const X86Encoding *encoding)
{
    const ZydisDecodedInstructionRaw *raw = &encoding->decoded.in.raw;
    size_t count = statement->prefix_count;
    AsmReachForm form = {.length = count + encoding->length,
                         .field = count + (raw->disp.size ? raw->disp.offset : raw->imm[0].offset),
                         .field_size = (raw->disp.size ? raw->disp.size : raw->imm[0].size) / 8};
    X86Decoded decoded;

    if (form.length > X86_MAX_LENGTH) {
        asm_error(as, statement->word.text, "an instruction can have %d bytes at most", X86_MAX_LENGTH);
        return form;
    }
    memcpy(mempcpy(form.bytes, statement->prefixes, count), encoding->bytes, encoding->length);
    if (count && x86_decode(form.bytes, form.length, as->arch->variant, 0, &decoded) != X86_DECODED)
        asm_error(as, statement->word.text, "this instruction cannot have that prefix");
    return form;
}

static bool fit_branch(Asm *as, X86Statement statement, AsmReach *reach)
{
    ZydisBranchType wanted = statement.distance;
    X86Encoding encoding;
    int count = 0;

    *reach = (AsmReach){0};
    statement.arguments[0].to_target = true;
    for (ZydisBranchType type = ZYDIS_BRANCH_TYPE_SHORT; type <= ZYDIS_BRANCH_TYPE_NEAR; type++) {
        statement.distance = statement.mnemonic == ZYDIS_MNEMONIC_XBEGIN && type == ZYDIS_BRANCH_TYPE_NEAR
                                 ? ZYDIS_BRANCH_TYPE_NONE
                                 : type;
        if ((!wanted || wanted == type) && x86_fit(&statement, as->arch->variant, &encoding)) {
            reach->forms[count++] = finish(as, &statement, &encoding);
            reach->wrap_bits = encoding.decoded.in.operand_width == 16 ? 16 : as->arch->variant;
        }
    }
    return count > 0;
}

/* Most branches are plain, and all those of one name are alike. */
static bool emit_branch(Asm *as, const X86Statement *statement, AsmReach *plain)
{
    AsmReach other = {0}, *reach = plain ? plain : &other;

    if (!reach->wrap_bits && !fit_branch(as, *statement, reach))
        return false;
    if (!as->failed)
        asm_emit_reach(as, reach, statement->arguments[0].value);
    return true;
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
    number_to_bytes(encoding->bytes + encoding->length - 8, 8, false, number);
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

    refuse_bare_labels(as, statement);
    if (memory >= 0) {
        add_segment_prefix(statement, &statement->arguments[memory]);
        return x86_fit_memory(as, statement, &((State *)as->state)->sizes, encoding);
    }
    if (statement->wide && statement->count == 2 && statement->arguments[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return fit_wide_immediate(*statement, as->arch->variant, encoding);
    return x86_fit_any_form(statement, as->arch->variant, encoding);
}

static bool emit_instruction(Asm *as, X86Statement *statement)
{
    int memory = x86_memory_argument(statement);
    X86Encoding encoding;

    if (!fit_statement(as, statement, &encoding))
        return false;

    AsmReach reach = {{finish(as, statement, &encoding)},
                      statement->arguments[memory < 0 ? 0 : memory].reg == ZYDIS_REGISTER_EIP ? 32 : 64};
    if (as->failed)
        return true;
    if (memory >= 0 && statement->arguments[memory].to_target)
        asm_emit_reach(as, &reach, statement->arguments[memory].value);
    else
        asm_emit(as, reach.forms->bytes, reach.forms->length);
    return true;
}

static bool is_plain(const X86Statement *statement, const char *start)
{
    return statement->word.text == start && !statement->distance && !statement->mask && !statement->zeroing &&
           !statement->sae;
}

static void assemble_statement(Asm *as)
{
    const State *state = as->state;
    const char *start = as->at;
    X86Statement statement;

    memset(&statement, 0, offsetof(X86Statement, arguments[2]));

    Remembered *found = parse_mnemonic(as, &statement);
    if (!found)
        return;
    if (statement.mnemonic == ZYDIS_MNEMONIC_RET && asm_accept_word(as, "far"))
        statement.distance = ZYDIS_BRANCH_TYPE_FAR;
    x86_parse_operands(as, &statement,
                       as->arch->variant == 64 && state->relative_from && state->relative_from < as->at);
    if (found->name.has_immediate)
        x86_append_number(&statement, found->name.immediate);
    if (!as->failed)
        x86_normalise(as, &statement);
    if (as->failed)
        return;

    bool done = is_direct_branch(&statement)
                    ? emit_branch(as, &statement, is_plain(&statement, start) ? &found->branch : NULL)
                    : emit_instruction(as, &statement);
    if (!done && !as->failed)
        x86_report_misfit(as, &statement);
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

static void offer_registers(Nearest *nearest)
{
    for (ZydisRegister reg = ZYDIS_REGISTER_NONE + 1; reg <= ZYDIS_REGISTER_MAX_VALUE; reg++)
        if (is_register(asm_word_at(ZydisRegisterGetString(reg))))
            nearest_offer(nearest, ZydisRegisterGetString(reg));
}

const AsmBackEnd x86_assembler = {
    .comment = '#',
    .word_size = 2,
    .state_size = sizeof(State),
    .statement = assemble_statement,
    .pad = pad,
    .print = print,
    .is_register = is_register,
    .offer_registers = offer_registers,
};
