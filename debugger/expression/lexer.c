#include <ctype.h>
#include <errno.h>

#include "debugger/expression/syntax.h"
#include "decode/basics.h"
#include "verify/value.h"

void parser_refuse(Parser *p)
{
    if (p->token.kind == TOKEN_END)
        evaluator_fail(p->e, "the expression ends too soon");
    evaluator_fail(p->e, "syntax error near '%.40s'", p->token.start);
}

static bool is_word_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

static void add_character(Parser *p, size_t *length, char c)
{
    if (*length + 1 == LONGEST_WORD)
        evaluator_fail(p->e, "a name or a string is longer than %d characters", LONGEST_WORD - 1);
    p->token.word[(*length)++] = c;
    p->token.word[*length] = '\0';
}

static void read_word(Parser *p)
{
    size_t length = 0;

    for (;;) {
        if (p->rest[0] == ':' && p->rest[1] == ':')
            add_character(p, &length, *p->rest++);
        else if (!is_word_character(*p->rest))
            return;
        add_character(p, &length, *p->rest++);
    }
}

static _Noreturn void refuse_number(Parser *p, const char *complaint)
{
    int length = 0;

    while (length < 40 && (is_word_character(p->token.start[length]) || p->token.start[length] == '.'))
        length++;
    evaluator_fail(p->e, "'%.*s' is %s", length, p->token.start, complaint);
}

static void read_float(Parser *p, const char *end)
{
    Types *types = &p->e->types;
    int suffix = tolower((unsigned char)*end);
    DataType *type = suffix == 'l' ? type_long_double(types) : type_float(types, suffix == 'f' ? 32 : 64);

    p->token.literal = (Datum){.type = type};
    value_read_float(p->rest, type->float_bits, p->token.literal.small);
    swap_order(p->e, p->token.literal.small, type->float_bits / 8);
    p->rest = end + (suffix == 'l' || suffix == 'f');
}

/* The type is the first that holds the number, as in C. */
static void read_integer(Parser *p, uint64_t number, const char *end)
{
    Types *types = &p->e->types;
    bool is_decimal = *p->rest != '0', is_unsigned = false;
    unsigned longs = 0;

    for (p->rest = end; *p->rest && strchr("uUlL", *p->rest); p->rest++) {
        is_unsigned |= tolower(*p->rest) == 'u';
        longs += tolower(*p->rest) == 'l';
    }

    unsigned size = longs > 1 ? 8 : longs ? symbols_word_size(p->e->symbols) : 4;

    if (number > (is_decimal && !is_unsigned ? INT32_MAX : UINT32_MAX))
        size = 8;
    p->token.literal =
        datum_of_integer(p->e, type_integer(types, size, !is_unsigned && !(number >> (8 * size - 1))), number);
}

static void read_number(Parser *p)
{
    bool is_binary = strncasecmp(p->rest, "0b", 2) == 0 && isdigit((unsigned char)p->rest[2]);
    const char *float_end = value_read_float(p->rest, 64, (uint8_t[8]){0});
    char *end;

    errno = 0;

    uint64_t number = strtoull(p->rest + 2 * is_binary, &end, is_binary ? 2 : 0);

    if (float_end > end && strspn(p->rest, "0123456789") < (size_t)(float_end - p->rest))
        read_float(p, float_end);
    else if (errno == ERANGE)
        refuse_number(p, "too large");
    else
        read_integer(p, number, end);
    if (is_word_character(*p->rest) || *p->rest == '.')
        refuse_number(p, "not a number");
}

static char read_escape(Parser *p)
{
    static const char letters[] = "abefnrtv", codes[] = "\a\b\033\f\n\r\t\v";
    const char *letter = strchr(letters, *p->rest);
    bool is_hex = *p->rest == 'x';
    char digits[4] = "", *end;

    if (!is_hex && (*p->rest < '0' || *p->rest > '7'))
        return p->rest++, letter ? codes[letter - letters] : p->rest[-1];
    p->rest += is_hex;
    snprintf(digits, is_hex ? 3 : 4, "%s", p->rest);

    char code = (char)strtoul(digits, &end, is_hex ? 16 : 8);

    p->rest += end - digits;
    return code;
}

/* Several characters between single quotes are a name, which may then hold any. */
static void read_quoted(Parser *p)
{
    Types *types = &p->e->types;
    const char quote = *p->rest++;
    size_t length = 0;

    while (*p->rest != quote) {
        if (!*p->rest || (*p->rest == '\\' && !p->rest[1]))
            evaluator_fail(p->e, "a closing %c is missing", quote);
        add_character(p, &length, *p->rest++ == '\\' ? read_escape(p) : p->rest[-1]);
    }
    p->rest++;
    if (quote == '"')
        p->token.literal =
            (Datum){.type = type_array(types, types->character, length + 1), .large = (uint8_t *)p->token.word};
    else if (length == 1)
        p->token.literal = datum_of_integer(p->e, types->character, *p->token.word);
    else
        p->token.kind = TOKEN_NAME;
}

static void read_operator(Parser *p)
{
    static const char pairs[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "++", "--"};
    int op = (unsigned char)*p->rest++;

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (op == pairs[i][0] && *p->rest == pairs[i][1])
            op = PAIR(op, *p->rest++);

    bool is_compound =
        *p->rest == '=' && (op == PAIR('<', '<') || op == PAIR('>', '>') || (op <= CHAR_MAX && strchr("+-*/%&|^", op)));

    p->rest += is_compound;
    p->token.kind = is_compound || op == '=' ? TOKEN_ASSIGN : op;
    p->token.op = is_compound ? op : 0;
}

void parser_advance(Parser *p)
{
    Token *token = &p->token;

    while (isspace((unsigned char)*p->rest))
        p->rest++;

    const unsigned char first = *p->rest;

    token->start = p->rest;
    token->kind = TOKEN_LITERAL;
    *token->word = '\0';
    if (!first) {
        token->kind = TOKEN_END;
    } else if (isdigit(first) || (first == '.' && isdigit((unsigned char)p->rest[1]))) {
        read_number(p);
    } else if (first == '\'' || first == '"') {
        read_quoted(p);
    } else if (is_word_character(first) || (first == ':' && p->rest[1] == ':')) {
        token->kind = first == '$' ? TOKEN_DOLLAR : TOKEN_NAME;
        p->rest += first == '$';
        read_word(p);
    } else {
        read_operator(p);
    }
}

bool parser_accept(Parser *p, int kind)
{
    if (p->token.kind != kind)
        return false;
    parser_advance(p);
    return true;
}

void parser_expect(Parser *p, int kind)
{
    if (p->token.kind == TOKEN_END && kind != TOKEN_END)
        evaluator_fail(p->e, "a '%c' is missing", kind);
    if (!parser_accept(p, kind))
        parser_refuse(p);
}
