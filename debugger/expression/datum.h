/* Values, and the evaluator that works on them. An error leaves by evaluator_fail, so all that is allocated on the way
 * belongs to the evaluator or to an expression. */
#pragma once

#include <setjmp.h>

#include "debugger/expression/types.h"

typedef unsigned __int128 Wide;

enum { LARGEST_DATUM = 1 << 20, EVALUATOR_ERROR_SIZE = 512 };

typedef struct Convenience Convenience;

struct Datum {
    DataType *type;
    enum { HOME_NONE, HOME_MEMORY, HOME_REGISTER, HOME_CONVENIENCE } home;
    int number;       /* of the register */
    uint64_t address; /* or the offset in the register, were that stored in memory */
    Convenience *convenience;
    uint8_t bit_offset, bit_size; /* of a bit-field */
    bool is_lazy;                 /* it is in memory, and has not been read */
    bool is_lost;                 /* optimised away */
    bool is_variable;             /* it has the register to itself, so a store extends it */
    bool is_foreign;              /* the register is another frame's than the one that is asked about */
    uint8_t *lost;                /* if only some bytes are lost, a flag for each */
    uint8_t *large;               /* the bytes, in the guest's order, unless they fit in `small` */
    uint8_t small[sizeof(Wide)];
};

struct Convenience {
    UT_hash_handle hh;
    Datum value;
    char name[];
};

struct Evaluator {
    Symbols *symbols;
    Types types;
    void **kept, **history; /* of Datum */
    size_t kept_count, history_count;
    Convenience *conveniences;
    char error[EVALUATOR_ERROR_SIZE];
    jmp_buf on_error;

    /* Of the last evaluation. */
    Subject subject;
    const StackFrame *frame;
    StackFrame innermost;
    bool is_dry; /* only types are wanted, so nothing is read or written */
    void **scratch;
    size_t scratch_count;
    Datum result;
};

/* evaluator.c */
__attribute__((format(printf, 2, 3))) _Noreturn void evaluator_fail(Evaluator *e, const char *format, ...);
/* Starts an evaluation, and frees what the last has left. */
void evaluator_begin(Evaluator *e, const Subject *subject, const StackFrame *frame);
/* Zeroed bytes that last until then. */
uint8_t *evaluator_scratch(Evaluator *e, uint64_t size);
const StackFrame *evaluator_frame(Evaluator *e);
bool evaluator_read(Evaluator *e, uint64_t address, void *bytes, size_t size);
Convenience *convenience_named(Evaluator *e, const char *name);
Datum convenience_get(Evaluator *e, Convenience *convenience);
void convenience_set(Evaluator *e, Convenience *convenience, Datum *value);

/* datum.c */
static inline uint8_t *datum_bytes(Datum *datum)
{
    return datum->large ?: datum->small;
}

/* Turns the guest's byte order into the host's, or back. */
void swap_order(const Evaluator *e, uint8_t *bytes, size_t size);
/* Of a plain scalar type. An integer is extended by its sign. */
Wide integer_from(const Evaluator *e, const DataType *plain, const uint8_t *bytes);
__float128 float_from(const Evaluator *e, const DataType *plain, const uint8_t *bytes);

Datum datum_blank(Evaluator *e, DataType *type);
Datum datum_at(Evaluator *e, DataType *type, uint64_t address);
Datum datum_of_integer(Evaluator *e, DataType *type, Wide value);
Datum datum_of_float(Evaluator *e, DataType *type, __float128 value);
/* Reads it if it is lazy, and fails if it is lost. */
uint8_t *datum_fetch(Evaluator *e, Datum *datum);
/* Sets its value from those bytes. */
void datum_load(Evaluator *e, Datum *datum, const uint8_t *span);
/* An element or a member, which must lie within the whole unless that is lazy. */
Datum datum_part(Evaluator *e, Datum *whole, DataType *type, uint64_t offset);
Datum datum_member(Evaluator *e, Datum *whole, const Member *member);
/* The value has the target's type. */
void datum_store(Evaluator *e, Datum *target, Datum *value);

/* registers.c */
/* As `$name` gives it. */
Datum register_datum(Evaluator *e, int number);
/* A variable of this type that is kept in the register. */
Datum register_holding(Evaluator *e, const StackFrame *frame, int number, DataType *type);
/* Reads a register as lanes such as "f32", if it is one and that is such a name. */
bool register_lanes(Evaluator *e, Datum *whole, const char *name, Datum *lanes);
void register_store(Evaluator *e, const Datum *target, const uint8_t *bytes, size_t size);

/* operators.c. One of two characters is PAIR of them. */
#define PAIR(a, b) ((a) << 8 | (b))

bool datum_is_true(Evaluator *e, Datum datum);
/* An integer, or an address. */
Wide datum_integer(Evaluator *e, Datum datum);
Datum datum_cast(Evaluator *e, Datum datum, DataType *type);
/* Follows a C++ reference. */
Datum datum_referent(Evaluator *e, Datum datum);
Datum datum_unary(Evaluator *e, int op, Datum datum);
Datum datum_binary(Evaluator *e, int op, Datum left, Datum right);
bool datum_find_member(Evaluator *e, Datum *whole, const char *name, unsigned depth, Datum *found);
Datum datum_select(Evaluator *e, Datum whole, const char *name);

/* print.c. The datum has been fetched, and this cannot fail. */
void print_nested(Evaluator *e, Datum *datum, FILE *out);

/* print_text.c */
void print_character(FILE *out, unsigned code, char quote);
void print_characters(FILE *out, const uint8_t *text, size_t length);
/* Returns how many bytes it has read, the terminator among them. */
size_t print_string_at(Evaluator *e, uint64_t address, unsigned width, FILE *out);

enum { MOST_ELEMENTS = 200, MOST_REPEATS = 10 };
