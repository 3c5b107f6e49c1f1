/* The operands of Intel's syntax, as Zydis, GNU as and NASM write them. */
#include "decode/x86/parse.h"

#include "decode/basics.h"

/* Registers */

static const struct {
    char prefix[4];
    uint8_t count;
    ZydisRegister first;
} banks[] = {
    {"xmm", 32, ZYDIS_REGISTER_XMM0}, {"ymm", 32, ZYDIS_REGISTER_YMM0}, {"zmm", 32, ZYDIS_REGISTER_ZMM0},
    {"mm", 8, ZYDIS_REGISTER_MM0},    {"k", 8, ZYDIS_REGISTER_K0},      {"st", 8, ZYDIS_REGISTER_ST0},
    {"cr", 16, ZYDIS_REGISTER_CR0},   {"dr", 16, ZYDIS_REGISTER_DR0},   {"tmm", 8, ZYDIS_REGISTER_TMM0},
};

static int index_among(const char *pairs, const char *two)
{
    for (const char *pair = pairs; *pair; pair += 2)
        if (pair[0] == two[0] && pair[1] == two[1])
            return (int)(pair - pairs) / 2;
    return -1;
}

/* The first eight general registers, the segments and the instruction pointer. */
static ZydisRegister lettered_register(const char *name, size_t length)
{
    static const char words[] = "axcxdxbxspbpsidi";
    int i;

    if (length == 2 && (i = index_among(words, name)) >= 0)
        return ZYDIS_REGISTER_AX + i;
    if (length == 2 && (i = index_among("alcldlblahchdhbh", name)) >= 0)
        return ZYDIS_REGISTER_AL + i;
    if (length == 2 && (i = index_among("escsssdsfsgs", name)) >= 0)
        return ZYDIS_REGISTER_ES + i;
    if (length == 3 && (name[0] == 'e' || name[0] == 'r') && (i = index_among(words, name + 1)) >= 0)
        return (name[0] == 'e' ? ZYDIS_REGISTER_EAX : ZYDIS_REGISTER_RAX) + i;
    if (length == 3 && name[2] == 'l' && (i = index_among("spbpsidi", name)) >= 0)
        return ZYDIS_REGISTER_SPL + i;
    if (strcmp(name, "rip") == 0 || strcmp(name, "eip") == 0)
        return name[0] == 'e' ? ZYDIS_REGISTER_EIP : ZYDIS_REGISTER_RIP;
    return strcmp(name, "st") == 0 ? ZYDIS_REGISTER_ST0 : ZYDIS_REGISTER_NONE;
}

static ZydisRegister extended_register(AsmWord name, char last)
{
    static const char suffixes[] = "blwd";
    static const ZydisRegister firsts[] = {ZYDIS_REGISTER_R8B, ZYDIS_REGISTER_R8B, ZYDIS_REGISTER_R8W,
                                           ZYDIS_REGISTER_R8D};
    const char *suffix = strchr(suffixes, last);
    int number = asm_numbered_name((AsmWord){name.text, name.length - (suffix != NULL)}, "r", 16);

    if (number < 8)
        return ZYDIS_REGISTER_NONE;
    return (suffix ? firsts[suffix - suffixes] : ZYDIS_REGISTER_R8) + number - 8;
}

ZydisRegister x86_register_named(AsmWord name)
{
    char lower[8];

    if (name.length < 2 || name.length > 5 || *name.text < 'A')
        return ZYDIS_REGISTER_NONE;
    asm_lower_case(name, lower, sizeof lower);
    if (lower[0] == 'r' && lower[1] <= '9')
        return extended_register(name, lower[name.length - 1]);
    if (lower[name.length - 1] > '9')
        return lettered_register(lower, name.length);
    for (size_t i = 0; i < COUNT_OF(banks); i++) {
        int number = lower[0] == banks[i].prefix[0] ? asm_numbered_name(name, banks[i].prefix, banks[i].count) : -1;

        if (number >= 0)
            return banks[i].first + number;
    }
    return ZYDIS_REGISTER_NONE;
}

static bool needs_64_bit_mode(ZydisRegister reg)
{
    ZydisRegisterClass class = ZydisRegisterGetClass(reg);

    if (class == ZYDIS_REGCLASS_GPR8)
        return reg >= ZYDIS_REGISTER_SPL;
    return class == ZYDIS_REGCLASS_GPR64 || class == ZYDIS_REGCLASS_IP || ZydisRegisterGetId(reg) >= 8;
}

static ZydisRegister accept_register(Asm *as)
{
    AsmWord name = asm_word_at(as->at);
    ZydisRegister reg = x86_register_named(name);

    if (!reg)
        return reg;
    if (as->arch->variant == 32 && needs_64_bit_mode(reg))
        asm_error(as, name.text, "only x86_64 has the register '%.*s'", (int)name.length, name.text);
    asm_skip(as, name.length);
    if (reg == ZYDIS_REGISTER_ST0 && name.length == 2 && asm_accept(as, '(')) {
        reg += asm_in_range(as, asm_expression(as), 0, 7, "the register number");
        asm_expect(as, ')');
    }
    return reg;
}

/* Keywords */

static const struct {
    char name[8];
    uint8_t size;
} sizes[] = {
    {"byte", 1},  {"word", 2},   {"dword", 4},  {"qword", 8},  {"xmmword", 16}, {"ymmword", 32}, {"zmmword", 64},
    {"fword", 6}, {"tbyte", 10}, {"tword", 10}, {"oword", 16}, {"yword", 32},   {"zword", 64},   {"mmword", 8},
};

const char *x86_size_name(unsigned size)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i].size == size)
            return sizes[i].name;
    return NULL;
}

typedef struct {
    Asm *as;
    X86Statement *statement;
    X86Argument *argument;
    bool relative, absolute, has_ptr, has_brackets;
} Parser;

static bool take_keyword(Parser *parser, const char name[8])
{
    X86Argument *argument = parser->argument;

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (memcmp(name, sizes[i].name, sizeof sizes->name) == 0) {
            argument->size = sizes[i].size;
            return true;
        }
    }
    if (strcmp(name, "ptr") == 0)
        parser->has_ptr = true;
    else if (strcmp(name, "bcst") == 0)
        parser->statement->any_broadcast = true;
    else if (strcmp(name, "offset") == 0)
        argument->is_offset = true;
    else if (strcmp(name, "rel") == 0)
        argument->to_target = true;
    else if (strcmp(name, "abs") == 0)
        parser->absolute = true;
    else if (strcmp(name, "short") == 0)
        parser->statement->distance = ZYDIS_BRANCH_TYPE_SHORT;
    else if (strcmp(name, "near") == 0)
        parser->statement->distance = ZYDIS_BRANCH_TYPE_NEAR;
    else if (strcmp(name, "far") == 0)
        parser->statement->distance = ZYDIS_BRANCH_TYPE_FAR;
    else
        return false;
    return true;
}

/* Reads keywords and a segment. A keyword with nothing after it is a label. */
static void parse_qualifiers(Parser *parser)
{
    Asm *as = parser->as;

    while (*as->at >= 'A' && *as->at != '[') {
        AsmWord word = asm_word_at(as->at);
        char next = *asm_after(word), name[8];

        if (next == '\0' || next == ',' || next == ']' || word.length == 0)
            return;
        asm_lower_case(word, name, sizeof name);
        if (next == ':' && ZydisRegisterGetClass(x86_register_named(word)) == ZYDIS_REGCLASS_SEGMENT)
            parser->argument->segment = x86_register_named(word);
        else if (next == ':' ? strcmp(name, "flat") != 0 : !take_keyword(parser, name))
            return;
        asm_skip(as, word.length);
        asm_accept(as, ':');
    }
}

/* Addresses */

static void add_register(Parser *parser, ZydisRegister reg, int64_t scale, const char *at)
{
    X86Argument *argument = parser->argument;
    bool is_vector = reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31;

    if (!scale && !is_vector && !argument->reg) {
        argument->reg = reg;
    } else if (argument->index) {
        asm_error(parser->as, at, "an address has one base and one index at most");
    } else {
        argument->index = reg;
        argument->scale = scale ? scale : 1;
    }
}

static int64_t check_scale(Asm *as, AsmValue scale)
{
    int64_t number = scale.known ? scale.number : 1;

    if (number == 1 || number == 2 || number == 4 || number == 8)
        return number;
    asm_error(as, scale.at, "the scale must be 1, 2, 4 or 8");
    return 1;
}

static bool is_scale_before_index(const char *at)
{
    at = asm_after(asm_word_at(at));
    return *at == '*' && x86_register_named(asm_word_at(asm_after((AsmWord){at, 1})));
}

static void parse_term(Parser *parser, bool subtracted, bool in_brackets)
{
    Asm *as = parser->as;
    const char *at = as->at;
    int64_t scale = 0;

    if (in_brackets && is_scale_before_index(at)) {
        scale = check_scale(as, asm_term(as));
        asm_accept(as, '*');
    }

    ZydisRegister reg = in_brackets ? accept_register(as) : ZYDIS_REGISTER_NONE;
    if (!reg) {
        asm_add(&parser->argument->value, asm_product(as), subtracted);
        return;
    }
    if (subtracted)
        asm_error(as, at, "a register cannot be subtracted");
    if (!scale && asm_accept(as, '*'))
        scale = check_scale(as, asm_product(as));
    add_register(parser, reg, scale, at);
}

/* Brackets add, as in 8[rbp] and [rax][rbx*2]. GCC nests them once, in `call [qword ptr [rax]]`. */
static void parse_sum(Parser *parser, int depth)
{
    Asm *as = parser->as;

    for (bool subtracted = false; !as->failed;) {
        if (depth < 2 && !subtracted && asm_accept(as, '[')) {
            parser->has_brackets = true;
            parse_qualifiers(parser);
            parse_sum(parser, depth + 1);
            asm_expect(as, ']');
        } else {
            parse_term(parser, subtracted, depth > 0);
        }
        subtracted = *as->at == '-';
        if (*as->at != '[' && !asm_accept(as, '+') && !asm_accept(as, '-'))
            return;
    }
}

static bool is_one_of(ZydisRegister reg, ZydisRegister a, ZydisRegister b)
{
    return reg == a || reg == b;
}

static void finish_memory(Parser *parser)
{
    X86Argument *argument = parser->argument;
    bool is_label = argument->value.addresses == 1, is_bare = !argument->reg && !argument->index;

    argument->type = ZYDIS_OPERAND_TYPE_MEMORY;
    if (parser->relative && is_label && is_bare && !parser->absolute && !argument->segment)
        argument->to_target = true;
    if (argument->to_target && (!is_bare || parser->as->arch->variant == 32))
        asm_error(parser->as, argument->at, "'rel' needs x86_64, and an address with no register");
    if (argument->to_target)
        argument->reg = ZYDIS_REGISTER_RIP;
    argument->to_target |= is_label && is_one_of(argument->reg, ZYDIS_REGISTER_RIP, ZYDIS_REGISTER_EIP);

    /* These can only be a base. */
    if (argument->scale == 1 && argument->reg &&
        (is_one_of(argument->index, ZYDIS_REGISTER_RSP, ZYDIS_REGISTER_ESP) ||
         is_one_of(argument->index, ZYDIS_REGISTER_BX, ZYDIS_REGISTER_BP))) {
        ZydisRegister base = argument->index;

        argument->index = argument->reg;
        argument->reg = base;
    }
}

static void parse_argument(Parser *parser)
{
    Asm *as = parser->as;
    X86Argument *argument = parser->argument;

    *argument = (X86Argument){as->at, ZYDIS_OPERAND_TYPE_IMMEDIATE, .value = {.known = true}};
    if (*as->at == '%' || (*as->at == '$' && asm_word_at(as->at).length > 1))
        asm_error(as, as->at, X86_ATT_MESSAGE);
    parse_qualifiers(parser);
    argument->reg = accept_register(as);
    if (argument->reg) {
        argument->type = ZYDIS_OPERAND_TYPE_REGISTER;
        if (argument->segment || parser->has_ptr || argument->to_target ||
            (argument->size && argument->size * 8 != ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, argument->reg)))
            asm_error(as, argument->at, "an address needs brackets");
        return;
    }
    parse_sum(parser, 0);
    if (!parser->has_brackets && asm_accept(as, ':')) {
        argument->type = ZYDIS_OPERAND_TYPE_POINTER;
        argument->selector = asm_in_range(as, argument->value, 0, UINT16_MAX, "the selector");
        argument->value = asm_expression(as);
        asm_in_range(as, argument->value, 0, UINT32_MAX, "the offset");
    } else if (parser->has_brackets || argument->segment || argument->to_target ||
               (parser->has_ptr && argument->size && argument->value.addresses && !argument->is_offset)) {
        finish_memory(parser);
    }
}

/* {k1}, {z}, {1to16}, {sae} or {rn-sae} */
static void parse_decoration(Asm *as, X86Statement *statement)
{
    static const char broadcasts[][6] = {"1to2", "1to4", "1to8", "1to16", "1to32"};
    static const char roundings[][3] = {"rn", "rd", "ru", "rz"};
    ZydisRegister reg = x86_register_named(asm_word_at(as->at));

    if (reg >= ZYDIS_REGISTER_K1 && reg <= ZYDIS_REGISTER_K7 && statement->count == 1 && !statement->mask) {
        statement->mask = accept_register(as);
        return;
    }
    for (int i = 0; i < 5; i++) {
        if (statement->count > 0 && statement->arguments[statement->count - 1].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            asm_accept_word(as, broadcasts[i])) {
            statement->broadcast = ZYDIS_BROADCAST_MODE_1_TO_2 + i;
            return;
        }
    }
    for (int i = 0; i < 4; i++)
        if (!statement->rounding && asm_accept_word(as, roundings[i]) && asm_expect(as, '-'))
            statement->rounding = ZYDIS_ROUNDING_MODE_RN + i;
    if (asm_accept_word(as, "sae"))
        statement->sae = true;
    else if (asm_accept_word(as, "z"))
        statement->zeroing = true;
    else
        asm_expected(as,
                     "k1 to k7 or z after the destination, 1toN after an address, sae, or a rounding such as rn-sae");
}

void x86_parse_operands(Asm *as, X86Statement *statement, bool relative)
{
    for (bool more = *as->at; more && !as->failed; more = asm_accept(as, ',')) {
        if (*as->at != '{' && statement->count == X86_MAX_ARGUMENTS)
            asm_error(as, as->at, "too many operands");
        else if (*as->at != '{')
            parse_argument(&(Parser){as, statement, &statement->arguments[statement->count++], .relative = relative});
        while (!as->failed && asm_accept(as, '{')) {
            parse_decoration(as, statement);
            asm_expect(as, '}');
        }
    }
    if (*as->at)
        asm_expected(as, "',' or the end of the statement");
}
