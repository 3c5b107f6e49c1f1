/* The words of an expression, and its tree. */
#pragma once

#include "debugger/expression/variables.h"

enum { LONGEST_WORD = 1024, MOST_NODES = 2000, DEEPEST_PARENTHESES = 200 };

/* An operator is its character, or PAIR of its two. */
enum { TOKEN_END = 0, TOKEN_NAME = 1 << 16, TOKEN_DOLLAR, TOKEN_LITERAL, TOKEN_ASSIGN };

typedef struct {
    int kind;
    int op; /* of an assignment such as +=; 0 for = */
    const char *start;
    char word[LONGEST_WORD]; /* a name without its $, or a string */
    Datum literal;           /* a string's bytes are in `word` */
} Token;

typedef struct Node {
    enum {
        NODE_LITERAL,
        NODE_NAME,
        NODE_REGISTER,
        NODE_HISTORY,
        NODE_CONVENIENCE,
        NODE_UNARY,
        NODE_BINARY,
        NODE_AND,
        NODE_OR,
        NODE_CHOICE,
        NODE_COMMA,
        NODE_ASSIGN,
        NODE_POSTFIX, /* an assignment that gives the old value */
        NODE_CAST,
        NODE_SIZEOF,
        NODE_MEMBER,
    } kind;
    int op;
    int64_t number; /* of a register; in the history, from 1 or else back from 0 */
    struct Node *operands[3];
    DataType *type;
    Datum literal;
    Binding binding;
    Convenience *convenience;
    struct Node *next; /* of the same expression */
    char text[];       /* a member's name, or a long string */
} Node;

struct Expression {
    Evaluator *evaluator;
    Node *root, *nodes;
    unsigned node_count;
    DataType *type; /* in place of a root, if the text names a type */
};

typedef struct {
    Evaluator *e;
    Expression *expression;
    Scopes scopes;
    const char *rest;
    Token token;
    unsigned depth;
} Parser;

/* lexer.c */
void parser_advance(Parser *p);
bool parser_accept(Parser *p, int kind);
void parser_expect(Parser *p, int kind);
_Noreturn void parser_refuse(Parser *p);

/* parse_type.c. It gives NULL, and takes nothing, unless a type starts here. */
DataType *parse_type(Parser *p);

/* parser.c. Arguments become a chain of NODE_COMMA, each with one of them and then the rest or NULL. */
typedef enum { PARSE_VALUE, PARSE_VALUE_OR_TYPE, PARSE_ARGUMENTS } ParseGoal;
Expression *parse_in_frame(Evaluator *e, const char *text, const Subject *subject, const StackFrame *frame,
                           ParseGoal goal);

/* evaluate.c */
Datum node_value(Evaluator *e, Node *node);
