/* From text to a tree in which every name has been looked up. */
#include <ctype.h>
#include <utlist.h>

#include "debugger/expression/syntax.h"
#include "decode/basics.h"
#include "decode/nearest.h"

static Node *new_node_with(Parser *p, Node model, const void *text, size_t size)
{
    if (++p->expression->node_count > MOST_NODES)
        evaluator_fail(p->e, "the expression has more than %d parts", MOST_NODES);

    Node *node = surely(malloc(sizeof *node + size));

    *node = model;
    memcpy(node->text, text, size);
    LL_PREPEND(p->expression->nodes, node);
    return node;
}

static Node *new_node(Parser *p, Node model)
{
    return new_node_with(p, model, "", 1);
}

static Node *new_integer(Parser *p, DataType *type, uint64_t value)
{
    return new_node(p, (Node){.kind = NODE_LITERAL, .literal = datum_of_integer(p->e, type, value)});
}

static Node *parse_list(Parser *p);
static Node *parse_unary(Parser *p);

/* A name with a dot, such as t1.x or icc.z, is one register if there is such a one. */
static int take_register(Parser *p)
{
    const Guest *guest = p->e->symbols->guest;
    char dotted[LONGEST_WORD + 8];
    int length = 0;

    while (*p->rest == '.' && length < 4 && isalnum((unsigned char)p->rest[length + 1]))
        length++;
    snprintf(dotted, sizeof dotted, "%s%.*s", p->token.word, length + 1, p->rest);

    int number = length ? guest_find_register(guest, dotted) : -1;

    if (number >= 0)
        p->rest += length + 1;
    else
        number = guest_find_register(guest, p->token.word);
    return number < 0 && p->e->symbols->frames && strcmp(p->token.word, "fp") == 0 ? p->e->symbols->frames->fp : number;
}

static Node *parse_dollar(Parser *p)
{
    const char *word = p->token.word, *digits = word + (*word == '$');

    if (strspn(digits, "0123456789") == strlen(digits)) {
        int64_t number = *digits ? strtoll(digits, NULL, 10) : digits != word;

        return new_node(p, (Node){.kind = NODE_HISTORY, .number = digits == word ? number : -number});
    }

    int number = take_register(p);

    if (number >= 0)
        return new_node(p, (Node){.kind = NODE_REGISTER, .number = number});
    return new_node(p, (Node){.kind = NODE_CONVENIENCE, .convenience = convenience_named(p->e, word)});
}

static Node *parse_percent(Parser *p)
{
    const Guest *guest = p->e->symbols->guest;

    parser_advance(p);
    if (p->token.kind != TOKEN_NAME)
        parser_refuse(p);

    int number = take_register(p);

    if (number >= 0)
        return new_node(p, (Node){.kind = NODE_REGISTER, .number = number});

    Nearest nearest = guest_nearest_register(guest, p->token.word);

    evaluator_fail(p->e, "%s has no register '%.40s'%s", guest->name, p->token.word, nearest_hint(&nearest));
}

static Node *parse_literal(Parser *p)
{
    const Datum *literal = &p->token.literal;
    Node *node = new_node_with(p, (Node){.kind = NODE_LITERAL, .literal = *literal}, p->token.word,
                               literal->large ? literal->type->size : 0);

    if (literal->large)
        node->literal.large = (uint8_t *)node->text;
    return node;
}

static bool is_member_of_this(Parser *p, const char *name, Binding *this)
{
    if (!binding_find_local(p->e, &p->scopes, "this", this) || type_plain(this->type)->kind != TYPE_POINTER)
        return false;

    Datum object = datum_at(p->e, type_plain(this->type)->target, 0), member;

    return datum_find_member(p->e, &object, name, 0, &member);
}

static Node *parse_name(Parser *p)
{
    const char *word = p->token.word;
    Node *node = new_node(p, (Node){.kind = NODE_NAME});

    if (binding_find_local(p->e, &p->scopes, word, &node->binding))
        return node;
    if (is_member_of_this(p, word, &node->binding))
        return new_node_with(p, (Node){.kind = NODE_MEMBER, .operands = {node}}, word, strlen(word) + 1);
    if (binding_find(p->e, &p->scopes, word, &node->binding))
        return node;
    if (strcmp(word, "true") != 0 && strcmp(word, "false") != 0)
        binding_refuse(p->e, &p->scopes, word);
    return new_integer(p, p->e->types.boolean, *word == 't');
}

static Node *parse_primary(Parser *p)
{
    Node *node;

    switch (p->token.kind) {
    case TOKEN_LITERAL: node = parse_literal(p); break;
    case TOKEN_NAME: node = parse_name(p); break;
    case TOKEN_DOLLAR: node = parse_dollar(p); break;
    case '%': node = parse_percent(p); break;
    default: parser_refuse(p);
    }
    parser_advance(p);
    return node;
}

static Node *new_step(Parser *p, int kind, int op, Node *target)
{
    Node *one = new_integer(p, type_integer(&p->e->types, 4, true), 1);

    return new_node(p, (Node){.kind = kind, .op = op & 0xff, .operands = {target, one}});
}

static Node *parse_postfix(Parser *p, Node *node)
{
    for (;;) {
        const int op = p->token.kind;

        if (parser_accept(p, '[')) {
            node = new_node(p, (Node){.kind = NODE_BINARY, .op = op, .operands = {node, parse_list(p)}});
            parser_expect(p, ']');
        } else if (parser_accept(p, '.') || parser_accept(p, PAIR('-', '>'))) {
            if (p->token.kind != TOKEN_NAME)
                parser_refuse(p);
            node = new_node_with(p, (Node){.kind = NODE_MEMBER, .operands = {node}}, p->token.word,
                                 strlen(p->token.word) + 1);
            parser_advance(p);
        } else if (parser_accept(p, PAIR('+', '+')) || parser_accept(p, PAIR('-', '-'))) {
            node = new_step(p, NODE_POSTFIX, op, node);
        } else if (op == '(') {
            evaluator_fail(p->e, "an expression cannot call a function");
        } else {
            return node;
        }
    }
}

static Node *new_cast(Parser *p, DataType *type)
{
    return new_node(p, (Node){.kind = NODE_CAST, .type = type, .operands = {parse_unary(p)}});
}

/* What follows an opening parenthesis that holds no type. */
static Node *parse_group(Parser *p)
{
    Node *node = parse_list(p);

    parser_expect(p, ')');
    return parse_postfix(p, node);
}

static DataType *parse_type_until(Parser *p, int closing)
{
    DataType *type = parse_type(p);

    if (type)
        parser_expect(p, closing);
    return type;
}

static Node *parse_sizeof(Parser *p)
{
    bool is_grouped = parser_accept(p, '(');
    DataType *type = is_grouped ? parse_type_until(p, ')') : NULL;

    if (type)
        return new_integer(p, p->e->types.long_types[false], type->size);
    return new_node(p, (Node){.kind = NODE_SIZEOF, .operands = {is_grouped ? parse_group(p) : parse_unary(p)}});
}

static Node *parse_prefixed(Parser *p)
{
    const int op = p->token.kind;
    DataType *type;

    if (op && op <= CHAR_MAX && strchr("+-*&!~", op) && parser_accept(p, op))
        return new_node(p, (Node){.kind = NODE_UNARY, .op = op, .operands = {parse_unary(p)}});
    if (parser_accept(p, PAIR('+', '+')) || parser_accept(p, PAIR('-', '-')))
        return new_step(p, NODE_ASSIGN, op, parse_unary(p));
    if (op == TOKEN_NAME && strcmp(p->token.word, "sizeof") == 0 && parser_accept(p, op))
        return parse_sizeof(p);
    if (parser_accept(p, '('))
        return (type = parse_type_until(p, ')')) ? new_cast(p, type) : parse_group(p);
    if (!parser_accept(p, '{'))
        return parse_postfix(p, parse_primary(p));
    if (!(type = parse_type_until(p, '}')))
        parser_refuse(p);
    return new_node(p,
                    (Node){.kind = NODE_UNARY, .op = '*', .operands = {new_cast(p, type_pointer(&p->e->types, type))}});
}

static Node *nested(Parser *p, Node *(*parse)(Parser *p))
{
    if (++p->depth > DEEPEST_PARENTHESES)
        evaluator_fail(p->e, "the expression is nested too deeply");

    Node *node = parse(p);

    p->depth--;
    return node;
}

static Node *parse_unary(Parser *p)
{
    return nested(p, parse_prefixed);
}

/* It is 0 for what is no binary operator. */
static unsigned precedence(int op)
{
    static const int levels[][4] = {
        {PAIR('|', '|')},
        {PAIR('&', '&')},
        {'|'},
        {'^'},
        {'&'},
        {PAIR('=', '='), PAIR('!', '=')},
        {'<', '>', PAIR('<', '='), PAIR('>', '=')},
        {PAIR('<', '<'), PAIR('>', '>')},
        {'@'},
        {'+', '-'},
        {'*', '/', '%'},
    };

    for (unsigned level = 0; op && level < COUNT_OF(levels); level++)
        for (unsigned i = 0; i < COUNT_OF(*levels); i++)
            if (levels[level][i] == op)
                return level + 1;
    return 0;
}

static Node *parse_binary(Parser *p, unsigned above)
{
    Node *node = parse_unary(p);

    for (int op; precedence(op = p->token.kind) > above;) {
        int kind = op == PAIR('&', '&') ? NODE_AND : op == PAIR('|', '|') ? NODE_OR : NODE_BINARY;

        parser_advance(p);
        node = new_node(p, (Node){.kind = kind, .op = op, .operands = {node, parse_binary(p, precedence(op))}});
    }
    return node;
}

static Node *parse_assignment(Parser *p)
{
    Node *node = parse_binary(p, 0);
    const int op = p->token.op;

    if (parser_accept(p, TOKEN_ASSIGN))
        return new_node(p, (Node){.kind = NODE_ASSIGN, .op = op, .operands = {node, nested(p, parse_assignment)}});
    if (!parser_accept(p, '?'))
        return node;

    Node *if_true = parse_list(p);

    parser_expect(p, ':');
    return new_node(p, (Node){.kind = NODE_CHOICE, .operands = {node, if_true, nested(p, parse_assignment)}});
}

static Node *parse_list(Parser *p)
{
    Node *node = nested(p, parse_assignment);

    while (parser_accept(p, ','))
        node = new_node(p, (Node){.kind = NODE_COMMA, .operands = {node, nested(p, parse_assignment)}});
    return node;
}

static Node *parse_arguments(Parser *p)
{
    Node *first = nested(p, parse_assignment), *rest = parser_accept(p, ',') ? nested(p, parse_arguments) : NULL;

    return new_node(p, (Node){.kind = NODE_COMMA, .operands = {first, rest}});
}

static bool try_parse(Parser *p, ParseGoal goal)
{
    if (_setjmp(p->e->on_error))
        return false;
    parser_advance(p);
    if (p->token.kind == TOKEN_END)
        evaluator_fail(p->e, "an expression is missing");
    if (goal != PARSE_VALUE_OR_TYPE || !(p->expression->type = parse_type(p)))
        p->expression->root = goal == PARSE_ARGUMENTS ? parse_arguments(p) : parse_list(p);
    parser_expect(p, TOKEN_END);
    return true;
}

static Expression *parse_text(Evaluator *e, const char *text, uint64_t address, unsigned inner_frames, ParseGoal goal)
{
    Parser p = {.e = e, .expression = surely(calloc(1, sizeof *p.expression)), .rest = text};

    p.expression->evaluator = e;
    scopes_at(e->symbols, address, inner_frames, &p.scopes);
    if (try_parse(&p, goal))
        return p.expression;
    expression_free(p.expression);
    return NULL;
}

Expression *expression_parse(Evaluator *evaluator, const char *text, uint64_t address, unsigned inner_frames)
{
    return parse_text(evaluator, text, address, inner_frames, PARSE_VALUE);
}

Expression *parse_in_frame(Evaluator *e, const char *text, const Subject *subject, const StackFrame *frame,
                           ParseGoal goal)
{
    if (frame)
        return parse_text(e, text, frame->site, frame->inner_frames, goal);
    return parse_text(e, text, subject->cpu ? subject->cpu->at.pc : 0, 0, goal);
}

void expression_free(Expression *expression)
{
    Node *node;
    Node *next;

    if (!expression)
        return;
    LL_FOREACH_SAFE (expression->nodes, node, next)
        free(node);
    free(expression);
}

bool expression_is_local(const Expression *expression)
{
    for (const Node *node = expression->nodes; node; node = node->next)
        if (node->kind == NODE_NAME && node->binding.is_local)
            return true;
    return false;
}
