#include "decode/r600/operands.h"

#include <errno.h>
#include <stdlib.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

int r600_letter_index(const char *letters, char c)
{
    for (int i = 0; c && letters[i]; i++)
        if (asm_word_is((AsmWord){&c, 1}, (char[]){letters[i], '\0'}))
            return i;
    return -1;
}

bool r600_accept_prefix(Asm *as, const char *name)
{
    size_t length = strlen(name);

    if (strnlen(as->at, length) < length || !asm_word_is((AsmWord){as->at, length}, name))
        return false;
    as->at += length;
    return true;
}

static const char *after_sign(const char *at)
{
    return at + (*at == '-' || *at == '+');
}

static bool is_hex(const char *at)
{
    at = after_sign(at);
    return at[0] == '0' && r600_letter_index("x", at[1]) == 0;
}

static bool is_float(const char *at)
{
    const char *digits = after_sign(at);
    AsmWord word = asm_word_at(digits);

    if (asm_word_is(word, "inf") || asm_word_is(word, "nan"))
        return true;
    if (is_hex(at))
        return memchr(word.text, 'p', word.length) != NULL;
    return is_digit(digits[*digits == '.']) && r600_letter_index(".e", digits[strspn(digits, "0123456789")]) >= 0;
}

int64_t r600_parse_integer(Asm *as, int64_t min, int64_t max, const char *what)
{
    AsmValue value = {.at = as->at, .known = true};
    char *end;

    if (asm_accept(as, '(')) {
        value = asm_expression(as);
        asm_expect(as, ')');
    } else if (is_digit(*after_sign(as->at))) {
        errno = 0;
        value.number = strtoll(as->at, &end, is_hex(as->at) ? 16 : 10);
        if (errno == ERANGE)
            asm_error(as, as->at, "%s has too many digits", what);
        asm_skip(as, end - as->at);
    } else {
        asm_expected(as, "a number, or an expression in brackets");
    }
    return asm_in_range(as, value, min, max, what);
}

uint32_t r600_parse_value(Asm *as)
{
    if (is_float(as->at))
        return asm_float(as, sizeof(float));
    return r600_parse_integer(as, INT32_MIN, UINT32_MAX, "the literal");
}

typedef struct {
    unsigned sel;
    int index_mode; /* -1 unless the address is relative */
    bool needs_channel;
} Register;

static int parse_index_mode(Asm *as)
{
    for (int i = 0; i < 8; i++)
        if (asm_accept_word(as, r600_index_names[i]))
            return i;
    if (!asm_accept_word(as, "AR"))
        asm_expected(as, "AR.x or AL");
    return R600_INDEX_AR_X;
}

static bool starts_register(const R600SourceName *row, const char *after)
{
    if (row->count == 1)
        return *after == '.' || asm_word_at(after).length == 0;
    return *after == '[' || (is_digit(*after) && !is_digit(after[-1]));
}

static const R600SourceName *accept_register_name(Asm *as)
{
    const char *at = as->at;

    for (const R600SourceName *row = r600_source_names; row->name; row++, as->at = at) {
        if (!r600_accept_prefix(as, row->name) || !starts_register(row, as->at))
            continue;
        if (!(row->generations >> generation_of(as) & 1))
            asm_error(as, at, "%s has no %s", as->arch->name, row->name);
        return row;
    }
    asm_expected(as, "a register such as T0.X, KC0[1].Y or PV.Z, a number, or an expression in brackets");
    return NULL;
}

static Register parse_register(Asm *as, bool only_gpr)
{
    Register reg = {.index_mode = -1};

    if (only_gpr && (r600_letter_index("t", *as->at) < 0 || !starts_register(r600_source_names, as->at + 1)))
        asm_expected(as, "a register from T0 to T127");

    const R600SourceName *row = as->failed ? NULL : accept_register_name(as);
    if (!row)
        return reg;
    reg.sel = row->first;
    reg.needs_channel = row->has_channel;
    if (row->count == 1)
        return reg;

    bool bracketed = asm_accept(as, '[');
    reg.sel += r600_parse_integer(as, 0, row->count - 1, "the register number");
    if (bracketed && asm_accept(as, '+'))
        reg.index_mode = parse_index_mode(as);
    if (bracketed)
        asm_expect(as, ']');
    return reg;
}

static uint8_t parse_channel(Asm *as, bool is_needed)
{
    AsmWord word = asm_word_at(as->at);
    int chan = word.length == 2 && *word.text == '.' ? r600_letter_index("xyzw", word.text[1]) : -1;

    if (chan >= 0)
        asm_word(as);
    else if (is_needed || *as->at == '.')
        asm_expected(as, "a channel: .X, .Y, .Z or .W");
    asm_skip(as, 0);
    return chan < 0 ? 0 : chan;
}

R600Vector r600_parse_vector(Asm *as)
{
    const char *at = as->at;
    Register reg = parse_register(as, true);
    R600Vector vector = {reg.sel, reg.index_mode >= 0, {R600_SEL_X, R600_SEL_Y, R600_SEL_Z, R600_SEL_W}, 0};

    if (vector.rel && reg.index_mode != R600_INDEX_LOOP)
        asm_error(as, at, "outside an ALU clause only AL can index a register");
    if (*as->at != '.')
        return vector;
    memset(vector.select, R600_SEL_MASK, sizeof vector.select);
    for (as->at++; vector.count < 4 && r600_letter_index(R600_SELECT_LETTERS, *as->at) >= 0;)
        vector.select[vector.count++] = r600_letter_index(R600_SELECT_LETTERS, *as->at++);
    if (vector.count == 0 || asm_word_at(as->at).length > 0)
        asm_error(as, as->at, "expected one to four of X, Y, Z, W, 0, 1 and _ after the dot");
    asm_skip(as, 0);
    return vector;
}

static bool take_index_mode(Asm *as, const char *at, R600Alu *alu, Register reg)
{
    if (reg.index_mode < 0)
        return false;
    if ((alu->dst_rel || alu->src[0].rel || alu->src[1].rel) && alu->index_mode != reg.index_mode)
        asm_error(as, at, "an instruction has one index, and this one's is %s", r600_index_names[alu->index_mode]);
    alu->index_mode = reg.index_mode;
    return true;
}

void r600_parse_result(Asm *as, R600Statement *statement)
{
    R600Alu *alu = &statement->alu;
    const char *at = as->at;

    if (asm_accept(as, '_')) {
        statement->has_channel = *as->at == '.';
        alu->dst_chan = parse_channel(as, false);
    } else {
        Register reg = parse_register(as, true);

        alu->dst_gpr = reg.sel;
        alu->dst_rel = take_index_mode(as, at, alu, reg);
        alu->dst_chan = parse_channel(as, true);
        alu->write = !r600_accept_prefix(as, "(MASKED)");
        statement->has_channel = true;
        asm_skip(as, 0);
    }
    if (!alu->write && r600_alu_rows[alu->op].form == R600_FORM_OP3)
        asm_error(as, at, "an operation with three sources always writes its result");
}

/* Hex and expressions are always literals, so that the writer can have one with any value. */
static void parse_constant(Asm *as, R600Statement *statement, unsigned index)
{
    bool may_be_inline = *as->at != '(' && !is_hex(as->at);

    statement->values[index] = r600_parse_value(as);
    statement->alu.src[index].sel = R600_SRC_LITERAL;
    for (unsigned i = 0; may_be_inline && i < R600_INLINE_COUNT; i++)
        if (statement->values[index] == r600_inlines[i].value)
            statement->alu.src[index].sel = R600_SRC_ZERO + i;
    statement->has_value[index] = statement->alu.src[index].sel == R600_SRC_LITERAL;
}

static bool starts_constant(const char *at)
{
    return *at == '(' || is_digit(*after_sign(at)) || is_float(at);
}

void r600_parse_source(Asm *as, R600Statement *statement, unsigned index)
{
    R600Alu *alu = &statement->alu;
    R600Source *src = &alu->src[index];
    R600Form form = r600_alu_rows[alu->op].form;
    const char *at = as->at;
    bool spelled = asm_accept_word(as, "NEG") && asm_expect(as, '(');

    src->neg = spelled || (!starts_constant(as->at) && asm_accept(as, '-'));
    src->abs = asm_accept(as, '|');
    if (!starts_constant(as->at)) {
        Register reg = parse_register(as, false);

        src->sel = reg.sel;
        src->rel = take_index_mode(as, at, alu, reg);
        src->chan = parse_channel(as, reg.needs_channel);
    } else if (src->neg && !spelled && !src->abs) {
        asm_error(as, at, "put the minus next to the digits or inside the brackets, or write NEG() for the modifier");
    } else {
        parse_constant(as, statement, index);
    }
    if (src->abs)
        asm_expect(as, '|');
    if (spelled)
        asm_expect(as, ')');
    if (form == R600_FORM_LDS && (src->neg || src->abs))
        asm_error(as, at, "the sources of an LDS operation have no modifiers");
    if (form == R600_FORM_OP3 && src->abs)
        asm_error(as, at, "an operation with three sources cannot take an absolute value");
}
