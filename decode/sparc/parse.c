#include "decode/sparc/parse.h"

#include "decode/basics.h"
#include "decode/sparc/names.h"

#include <stdio.h>

/* The parts of a constant: (x >> shift & mask), of x or of its complement. */
static const struct {
    char name[4];
    uint8_t shift;
    bool of_complement;
    uint32_t mask;
    int32_t ones;
} parts[] = {
    {"hi", 10, false, 0x3fffff, 0},   {"lo", 0, false, 0x3ff, 0},      {"hh", 42, false, 0x3fffff, 0},
    {"hm", 32, false, 0x3ff, 0},      {"lm", 10, false, 0x3fffff, 0},  {"uhi", 42, false, 0x3fffff, 0},
    {"ulo", 32, false, 0x3ff, 0},     {"h44", 22, false, 0x3fffff, 0}, {"m44", 12, false, 0x3ff, 0},
    {"l44", 0, false, 0xfff, 0},      {"h34", 12, false, 0x3fffff, 0}, {"hix", 10, true, 0x3fffff, 0},
    {"lox", 0, false, 0x3ff, -0x400},
};

/* The manual's long names for address spaces. */
static const struct {
    char name[28];
    uint8_t asi;
} long_asi_names[] = {
    {"NUCLEUS", 0x04},
    {"NUCLEUS_LITTLE", 0x0c},
    {"AS_IF_USER_PRIMARY", 0x10},
    {"AS_IF_USER_SECONDARY", 0x11},
    {"AS_IF_USER_PRIMARY_LITTLE", 0x18},
    {"AS_IF_USER_SECONDARY_LITTLE", 0x19},
    {"PRIMARY", 0x80},
    {"SECONDARY", 0x81},
    {"PRIMARY_NOFAULT", 0x82},
    {"SECONDARY_NOFAULT", 0x83},
    {"PRIMARY_LITTLE", 0x88},
    {"SECONDARY_LITTLE", 0x89},
    {"PRIMARY_NOFAULT_LITTLE", 0x8a},
    {"SECONDARY_NOFAULT_LITTLE", 0x8b},
};

/* Looks for a name while it offers each to `nearest`, if there is one. */
static bool is_named(AsmWord word, const char *prefix, const char *name, Nearest *nearest)
{
    size_t skipped = strlen(prefix);
    char whole[NEAREST_NAME_SIZE];

    if (nearest && *name) {
        snprintf(whole, sizeof whole, "%s%s", prefix, name);
        nearest_offer(nearest, whole);
    }
    return *name && word.length > skipped && asm_word_is((AsmWord){word.text + skipped, word.length - skipped}, name) &&
           asm_word_is((AsmWord){word.text, skipped}, prefix);
}

static int named_constant(AsmWord word, Nearest *nearest)
{
    for (int bit = 0; bit < 7; bit++)
        if (is_named(word, "", sparc_membar_names[bit], nearest))
            return 1 << bit;
    for (int function = 0; function < 32; function++)
        if (is_named(word, "", sparc_prefetch_names[function], nearest))
            return function;
    for (int asi = 0; asi < 256; asi++)
        if (is_named(word, "#ASI_", sparc_asi_names[asi], nearest))
            return asi;
    for (size_t i = 0; i < COUNT_OF(long_asi_names); i++)
        if (is_named(word, "#ASI_", long_asi_names[i].name, nearest))
            return long_asi_names[i].asi;
    return -1;
}

static AsmValue parse_named_constant(Asm *as)
{
    AsmWord word = {as->at, 1 + asm_word_at(as->at + 1).length};
    int number = named_constant(word, NULL);

    if (number < 0 && !as->failed) {
        Nearest nearest = nearest_to(word.text, word.length);

        named_constant(word, &nearest);
        asm_unknown(as, word, "name", &nearest);
    }
    asm_skip(as, word.length);
    return (AsmValue){.number = number, .known = true};
}

static bool is_part(const char *at)
{
    return *at == '%' && *asm_after(asm_word_at(at + 1)) == '(';
}

static AsmValue parse_part(Asm *as)
{
    AsmWord name = asm_word_at(as->at + 1);

    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (asm_word_is(name, parts[i].name)) {
            asm_skip(as, 1 + name.length);
            asm_expect(as, '(');

            AsmValue value = asm_expression(as);
            uint64_t bits = parts[i].of_complement ? ~value.number : value.number;
            asm_expect(as, ')');
            return (AsmValue){(int64_t)(bits >> parts[i].shift & parts[i].mask) | parts[i].ones, .known = value.known};
        }
    }
    asm_expected(as, "%hi, %lo, %hh, %hm, %lm, %hix, %lox, %h44, %m44 or %l44");
    return (AsmValue){0};
}

bool sparc_parse_term(Asm *as, AsmValue *value)
{
    if (*as->at == '#')
        *value = parse_named_constant(as);
    else if (is_part(as->at))
        *value = parse_part(as);
    else
        return false;
    return true;
}

static int integer_register(AsmWord name)
{
    static const char groups[] = "goli";
    const char *group = name.length == 2 ? strchr(groups, name.text[0] | 0x20) : NULL;

    if (group && name.text[1] >= '0' && name.text[1] <= '7')
        return (int)(group - groups) * 8 + name.text[1] - '0';
    if (asm_word_is(name, "sp"))
        return 14;
    return asm_word_is(name, "fp") ? 30 : asm_numbered_name(name, "r", 32);
}

static void add_register(Asm *as, SparcArgument *argument, bool subtracted)
{
    AsmWord name = asm_word_at(as->at + 1);
    int number = integer_register(name);

    if (subtracted)
        asm_error(as, as->at, "a register cannot be subtracted");
    else if (number < 0 && as->at == argument->at && name.length > 0)
        argument->name = name;
    else if (number < 0)
        asm_expected(as, "an integer register");
    else if (argument->register_count == 2)
        asm_error(as, as->at, "an address has two registers at most");
    else
        argument->registers[argument->register_count++] = number;
    asm_skip(as, 1 + name.length);
}

static void parse_sum(Asm *as, SparcArgument *argument)
{
    for (bool subtracted = false;;) {
        if (*as->at == '%' && !is_part(as->at)) {
            add_register(as, argument, subtracted);
        } else {
            asm_add(&argument->value, asm_product(as), subtracted);
            argument->has_value = true;
        }
        subtracted = *as->at == '-';
        if (argument->name.length > 0 || !(asm_accept(as, '+') || asm_accept(as, '-')))
            return;
    }
}

static void parse_argument(Asm *as, SparcArgument *argument)
{
    *argument = (SparcArgument){.at = as->at, .value = {.known = true}};
    argument->in_brackets = asm_accept(as, '[');
    parse_sum(as, argument);
    if (argument->in_brackets)
        asm_expect(as, ']');
    if (argument->register_count == 2 && argument->has_value)
        asm_error(as, argument->at, "an address has a second register or a number, but not both");
}

static void parse_flags(Asm *as, SparcStatement *statement)
{
    while (!as->failed && asm_accept(as, ',')) {
        if (asm_accept_word(as, "a")) {
            statement->annul = true;
        } else if (!statement->has_prediction &&
                   (asm_word_is(asm_word_at(as->at), "pt") || asm_word_is(asm_word_at(as->at), "pn"))) {
            statement->has_prediction = true;
            statement->predict = asm_word_is(asm_word(as), "pt");
        } else {
            asm_expected(as, "'a', or one of 'pt' and 'pn'");
        }
    }
}

void sparc_parse_operands(Asm *as, SparcStatement *statement)
{
    statement->annul = statement->has_prediction = false;
    statement->predict = true;
    statement->count = 0;
    parse_flags(as, statement);
    for (bool more = *as->at; more && !as->failed;) {
        if (statement->count == MAX_OPERANDS) {
            asm_error(as, as->at, "too many operands");
            return;
        }

        SparcArgument *argument = &statement->arguments[statement->count++];
        parse_argument(as, argument);
        /* An address space follows its address with no comma. */
        more = asm_accept(as, ',') || (argument->in_brackets && *as->at && !strchr("%[", *as->at)) ||
               (argument->in_brackets && after_prefix_in_any_case(as->at, "%asi"));
        if (!more && *as->at)
            asm_expected(as, "',' or the end of the statement");
    }
}
