/* The names of types, as in a cast. */
#include "debugger/expression/syntax.h"
#include "decode/basics.h"

enum { MOST_DERIVATIONS = 16 };

static bool accept_word(Parser *p, const char *word)
{
    return p->token.kind == TOKEN_NAME && strcmp(p->token.word, word) == 0 && parser_accept(p, TOKEN_NAME);
}

static bool accept_qualifiers(Parser *p)
{
    bool has_any = false;

    while (accept_word(p, "const") || accept_word(p, "volatile"))
        has_any = true;
    return has_any;
}

typedef enum { SIGNED, UNSIGNED, CHAR, SHORT, INT, LONG, INT128, FLOAT, DOUBLE, VOID, BOOL, SPECIFIERS } Specifier;

static DataType *parse_specifiers(Parser *p)
{
    static const char *const words[SPECIFIERS] = {"signed",   "unsigned", "char",   "short", "int",  "long",
                                                  "__int128", "float",    "double", "void",  "_Bool"};
    Types *types = &p->e->types;
    unsigned has[SPECIFIERS] = {0}, total = 0;

    for (unsigned i = 0; i < SPECIFIERS; i++)
        if (accept_word(p, words[i])) {
            has[i]++, total++;
            i = -1;
        }
    if (!total)
        return NULL;
    if (has[VOID] || has[BOOL])
        return has[VOID] ? types->void_type : types->boolean;
    if (has[FLOAT] || has[DOUBLE])
        return has[LONG] ? type_long_double(types) : type_float(types, has[FLOAT] ? 32 : 64);
    if (has[CHAR] && total == 1)
        return types->character;
    if (has[LONG] == 1)
        return types->long_types[!has[UNSIGNED]];
    return types->integers[!has[UNSIGNED]][has[CHAR] ? 0 : has[SHORT] ? 1 : has[LONG] ? 3 : has[INT128] ? 4 : 2];
}

/* These serve where no debug information defines them. */
static DataType *standard_typedef(Types *types, const char *name)
{
    static const char *const sized[] = {"int8_t", "int16_t", "int32_t", "int64_t"};
    bool is_unsigned = *name == 'u';

    for (unsigned i = 0; i < COUNT_OF(sized); i++)
        if (strcmp(name + is_unsigned, sized[i]) == 0)
            return type_integer(types, 1U << i, !is_unsigned);
    if (strcmp(name + is_unsigned, "intptr_t") == 0)
        return types->long_types[!is_unsigned];
    return strcmp(name, "size_t") == 0 ? types->long_types[false] : strcmp(name, "bool") == 0 ? types->boolean : NULL;
}

static DataType *parse_tagged(Parser *p, const char *keyword)
{
    if (p->token.kind != TOKEN_NAME)
        parser_refuse(p);

    DataType *type = type_named(&p->e->types, &p->scopes, keyword, p->token.word);

    if (!type)
        evaluator_fail(p->e, "there is no %s %.100s", keyword, p->token.word);
    parser_advance(p);
    return type;
}

/* A variable hides a type of the same name. A tag needs no keyword where nothing else has its name, as in C++. */
static DataType *parse_base(Parser *p)
{
    static const char *const keywords[] = {"struct", "union", "enum", "class"};
    enum { KEYWORDS = COUNT_OF(keywords) };
    Types *types = &p->e->types;
    DataType *type = parse_specifiers(p);
    Binding binding;

    if (type || p->token.kind != TOKEN_NAME || binding_find(p->e, &p->scopes, p->token.word, &binding))
        return type;
    for (size_t i = 0; i < KEYWORDS; i++)
        if (accept_word(p, keywords[i]))
            return parse_tagged(p, keywords[i]);
    type = type_named(types, &p->scopes, NULL, p->token.word) ?: standard_typedef(types, p->token.word);
    for (size_t i = 0; i < KEYWORDS && !type; i++)
        type = type_named(types, &p->scopes, keywords[i], p->token.word);
    if (type)
        parser_advance(p);
    return type;
}

static unsigned parse_stars(Parser *p)
{
    unsigned count = 0;

    for (accept_qualifiers(p); count < MOST_DERIVATIONS && parser_accept(p, '*'); accept_qualifiers(p))
        count++;
    return count;
}

static DataType *with_stars(Parser *p, DataType *type, unsigned count)
{
    while (count--)
        type = type_pointer(&p->e->types, type);
    return type;
}

static DataType *parse_bounds(Parser *p, DataType *element, unsigned depth)
{
    if (depth == MOST_DERIVATIONS || !parser_accept(p, '['))
        return element;
    if (p->token.kind != TOKEN_LITERAL || !type_is_integer(p->token.literal.type))
        parser_refuse(p);

    uint64_t count = (uint64_t)datum_integer(p->e, p->token.literal);

    parser_advance(p);
    parser_expect(p, ']');
    return type_array(&p->e->types, parse_bounds(p, element, depth + 1), count);
}

DataType *parse_type(Parser *p)
{
    bool is_qualified = accept_qualifiers(p);
    DataType *type = parse_base(p);
    unsigned inner_stars = 0;

    if (!type && is_qualified)
        parser_refuse(p);
    if (!type)
        return NULL;
    type = with_stars(p, type, parse_stars(p));
    if (parser_accept(p, '(')) {
        inner_stars = parse_stars(p);
        parser_expect(p, ')');
    }
    return with_stars(p, parse_bounds(p, type, 0), inner_stars);
}
