/* Walks an expression's tree. */
#include <inttypes.h>

#include "debugger/expression/syntax.h"
#include "decode/basics.h"
#include "decode/text.h"

/* The result may outlive the expression. */
static Datum literal(Evaluator *e, Node *node)
{
    if (!node->literal.large)
        return node->literal;

    Datum string = datum_blank(e, node->literal.type);

    memcpy(datum_bytes(&string), node->text, string.type->size);
    return string;
}

static Datum from_history(Evaluator *e, int64_t number)
{
    int64_t count = (int64_t)e->history_count, index = number > 0 ? number : count + number;

    if (!count && number >= -1 && number <= 0)
        return (Datum){.type = e->types.void_type};
    if (index < 1 || index > count)
        evaluator_fail(e, "the history has only %" PRId64 " value%s", count, plural(count));
    return *(Datum *)e->history[index - 1];
}

/* A string fills an array as an initialiser does. */
static Datum fitted(Evaluator *e, Datum value, DataType *type)
{
    const DataType *from = type_plain(value.type), *to = type_plain(type);

    if (type_is_scalar(to) && value.type->is_guessed)
        datum_fetch(e, &value);
    if (type_is_scalar(to))
        return datum_cast(e, value, type);
    if (from->kind != to->kind ||
        (to->kind == TYPE_ARRAY ? from->size > to->size || from->target->size != to->target->size
                                : from->size != to->size))
        evaluator_fail(e, "the two sides of the assignment have different types");

    Datum whole = datum_blank(e, type);

    memcpy(datum_bytes(&whole), datum_fetch(e, &value), from->size);
    return whole;
}

static Datum assign(Evaluator *e, Node *node)
{
    Datum target = node_value(e, node->operands[0]), value = node_value(e, node->operands[1]), old = target;

    if (node->op) {
        datum_fetch(e, &old);
        value = datum_binary(e, node->op, old, value);
    }
    if (target.home != HOME_CONVENIENCE)
        value = fitted(e, value, target.type);
    else if (type_plain(value.type)->kind == TYPE_FUNCTION)
        value = datum_unary(e, '&', value);
    datum_store(e, &target, &value);
    if (e->frame == &e->innermost)
        e->frame = NULL;
    old.home = value.home = HOME_NONE;
    return node->kind == NODE_POSTFIX ? old : value;
}

static DataType *type_of(Evaluator *e, Node *node)
{
    bool was_dry = e->is_dry;

    e->is_dry = true;

    DataType *type = node_value(e, node).type;

    e->is_dry = was_dry;
    return type;
}

static bool holds(Evaluator *e, Node *node)
{
    return datum_is_true(e, node_value(e, node));
}

static Datum truth(Evaluator *e, bool is_true)
{
    return datum_of_integer(e, type_integer(&e->types, 4, true), is_true);
}

static Datum binary(Evaluator *e, Node *node)
{
    Datum left = node_value(e, node->operands[0]);

    if (node->kind == NODE_COMMA)
        return node_value(e, node->operands[1]);
    return datum_binary(e, node->op, left, node_value(e, node->operands[1]));
}

Datum node_value(Evaluator *e, Node *node)
{
    Node **operands = node->operands;

    switch (node->kind) {
    case NODE_LITERAL: return literal(e, node);
    case NODE_NAME: return datum_referent(e, binding_read(e, &node->binding));
    case NODE_REGISTER: return register_datum(e, (int)node->number);
    case NODE_HISTORY: return from_history(e, node->number);
    case NODE_CONVENIENCE: return convenience_get(e, node->convenience);
    case NODE_UNARY: return datum_unary(e, node->op, node_value(e, operands[0]));
    case NODE_AND: return truth(e, holds(e, operands[0]) && holds(e, operands[1]));
    case NODE_OR: return truth(e, holds(e, operands[0]) || holds(e, operands[1]));
    case NODE_CHOICE: return node_value(e, operands[holds(e, operands[0]) ? 1 : 2]);
    case NODE_ASSIGN:
    case NODE_POSTFIX: return assign(e, node);
    case NODE_CAST: return datum_cast(e, node_value(e, operands[0]), node->type);
    case NODE_SIZEOF: return datum_of_integer(e, e->types.long_types[false], type_of(e, operands[0])->size);
    case NODE_MEMBER: return datum_select(e, node_value(e, operands[0]), node->text);
    default: return binary(e, node);
    }
}

static const Datum *expression_evaluate(Expression *expression, const Subject *subject, const StackFrame *frame)
{
    Evaluator *e = expression->evaluator;

    evaluator_begin(e, subject, frame);
    if (_setjmp(e->on_error))
        return NULL;
    e->result = node_value(e, expression->root);
    return &e->result;
}

bool expression_test(Expression *expression, const Subject *subject, const StackFrame *frame, bool *is_true)
{
    Evaluator *e = expression->evaluator;

    evaluator_begin(e, subject, frame);
    if (_setjmp(e->on_error))
        return false;
    *is_true = holds(e, expression->root);
    return true;
}

const Datum *evaluate(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame)
{
    Expression *expression = parse_in_frame(evaluator, text, subject, frame, PARSE_VALUE);
    const Datum *datum = expression ? expression_evaluate(expression, subject, frame) : NULL;

    expression_free(expression);
    return datum;
}

static DataType *try_type_of(Evaluator *e, Node *node)
{
    if (_setjmp(e->on_error)) {
        e->is_dry = false;
        return NULL;
    }
    return type_of(e, node);
}

/* As in GDB, `whatis` takes one level off a typedef that it is given by name. */
bool print_type_of(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame,
                   bool is_expanded, FILE *out)
{
    Expression *expression = parse_in_frame(evaluator, text, subject, frame, PARSE_VALUE_OR_TYPE);
    DataType *type = expression ? expression->type : NULL;
    char name[TYPE_NAME_SIZE];

    evaluator_begin(evaluator, subject, frame);
    if (type && type->kind == TYPE_TYPEDEF)
        type = type->target;
    else if (expression && !type)
        type = try_type_of(evaluator, expression->root);
    expression_free(expression);
    if (type && is_expanded)
        type_print_expanded(&evaluator->types, type, out);
    else if (type)
        text_print(out, "%s", type_name(&evaluator->types, type, name));
    return type;
}
