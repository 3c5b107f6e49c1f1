/* C's conversions and operators. */
#include <inttypes.h>
#include <sys/param.h>

#include "debugger/expression/datum.h"
#include "decode/nearest.h"

enum { DEEPEST_MEMBER = 16 };

static _Noreturn void refuse_type(Evaluator *e, DataType *type, const char *complaint)
{
    char name[TYPE_NAME_SIZE];

    evaluator_fail(e, "a value of type '%s' %s", type_name(&e->types, type, name), complaint);
}

static DataType *int_type(Evaluator *e)
{
    return type_integer(&e->types, 4, true);
}

Datum datum_referent(Evaluator *e, Datum datum)
{
    const DataType *plain = type_plain(datum.type);

    if (plain->kind != TYPE_REFERENCE || datum.is_lost)
        return datum;
    return datum_at(e, plain->target, (uint64_t)integer_from(e, plain, datum_fetch(e, &datum)));
}

static Datum address_of(Evaluator *e, const Datum *datum, DataType *type)
{
    if (datum->home == HOME_REGISTER)
        evaluator_fail(e, "the value is in $%s, and has no address",
                       guest_register(e->symbols->guest, datum->number)->name);
    if (datum->home != HOME_MEMORY)
        evaluator_fail(e, datum->is_lost ? "the value has been optimized out" : "the value is not in memory");
    return datum_of_integer(e, type_pointer(&e->types, type), datum->address);
}

/* Makes an operand a scalar that has been read, and returns its plain type. */
static DataType *decay(Evaluator *e, Datum *datum)
{
    DataType *plain = type_plain(datum->type);

    if (plain->kind == TYPE_ARRAY || plain->kind == TYPE_FUNCTION) {
        *datum = address_of(e, datum, plain->kind == TYPE_ARRAY ? plain->target : datum->type);
        return datum->type;
    }
    if (datum->home == HOME_CONVENIENCE && plain->kind == TYPE_VOID)
        evaluator_fail(e, "$%s is no register, and has not been set", datum->convenience->name);
    if (!type_is_scalar(plain))
        refuse_type(e, datum->type, "is not a number");
    datum_fetch(e, datum);
    return plain;
}

static __float128 as_float(const Evaluator *e, const DataType *plain, const Datum *datum)
{
    if (plain->kind == TYPE_FLOAT)
        return float_from(e, plain, datum->small);

    Wide value = integer_from(e, plain, datum->small);

    return plain->is_signed ? (__float128)(__int128)value : (__float128)value;
}

Wide datum_integer(Evaluator *e, Datum datum)
{
    const DataType *plain = decay(e, &datum);

    if (plain->kind != TYPE_FLOAT)
        return integer_from(e, plain, datum.small);

    __float128 value = as_float(e, plain, &datum);

    if (!(value > -0x1p127 && value < 0x1p127))
        evaluator_fail(e, "the float has no value as an integer");
    return (Wide)(__int128)value;
}

bool datum_is_true(Evaluator *e, Datum datum)
{
    const DataType *plain = decay(e, &datum);

    return plain->kind == TYPE_FLOAT ? as_float(e, plain, &datum) != 0 : integer_from(e, plain, datum.small) != 0;
}

/* As in GDB, a cast of a symbol that has no debug information says what its type is. */
Datum datum_cast(Evaluator *e, Datum datum, DataType *type)
{
    const DataType *to = type_plain(type), *from = type_plain(datum.type);

    if (datum.is_lazy && (datum.type->is_guessed || (!type_is_scalar(to) && to->kind != TYPE_VOID)))
        return datum_at(e, type, datum.address);
    if (to->kind == TYPE_VOID)
        return (Datum){.type = e->types.void_type};
    if (to->kind == TYPE_BOOLEAN)
        return datum_of_integer(e, type, datum_is_true(e, datum));
    if (to->kind == TYPE_FLOAT && (from->kind != TYPE_FLOAT || from->float_bits != to->float_bits))
        return datum_of_float(e, type, as_float(e, decay(e, &datum), &datum));
    if (type_is_scalar(to) && to->kind != TYPE_FLOAT)
        return datum_of_integer(e, type, datum_integer(e, datum));
    if (from->size != to->size)
        refuse_type(e, datum.type, "cannot be converted to a type of another size");
    datum_fetch(e, &datum);
    datum.type = type;
    datum.home = HOME_NONE;
    return datum;
}

static DataType *promoted(Evaluator *e, const DataType *a, const DataType *b)
{
    uint64_t size = MAX(a->size, b->size);
    bool is_unsigned = (!a->is_signed && a->size == size) || (!b->is_signed && b->size == size);

    return size < 4 ? int_type(e) : type_integer(&e->types, size, !is_unsigned);
}

/* An integer is taken to point to an int, as in GDB. */
static Datum dereference(Evaluator *e, Datum datum)
{
    DataType *plain = decay(e, &datum);

    if (plain->kind == TYPE_FLOAT)
        refuse_type(e, datum.type, "is not a pointer");
    if (plain->kind == TYPE_POINTER && type_plain(plain->target)->kind == TYPE_VOID)
        evaluator_fail(e, "a 'void *' points to no value; cast it, as in *(int *)");
    return datum_at(e, plain->kind == TYPE_POINTER ? plain->target : int_type(e), (uint64_t)datum_integer(e, datum));
}

Datum datum_unary(Evaluator *e, int op, Datum datum)
{
    if (op == '&')
        return address_of(e, &datum, datum.type);
    if (op == '*')
        return dereference(e, datum);
    if (op == '!')
        return datum_of_integer(e, int_type(e), !datum_is_true(e, datum));

    DataType *plain = decay(e, &datum);

    if (plain->kind == TYPE_FLOAT && op == '~')
        refuse_type(e, datum.type, "is not an integer");
    if (plain->kind == TYPE_FLOAT)
        return datum_of_float(e, plain, op == '-' ? -as_float(e, plain, &datum) : as_float(e, plain, &datum));

    Wide value = integer_from(e, plain, datum.small);

    return datum_of_integer(e, promoted(e, plain, plain), op == '-' ? -value : op == '~' ? ~value : value);
}

static bool is_comparison(int op)
{
    return op == '<' || op == '>' || (op >> 8 && (op & 0xff) == '=');
}

static Datum compared(Evaluator *e, int op, bool is_less, bool is_equal, bool is_greater)
{
    bool holds = op == PAIR('!', '=') ? !is_equal
                                      : (op >> 8 && is_equal) || ((op == '<' || op >> 8 == '<') && is_less) ||
                                            ((op == '>' || op >> 8 == '>') && is_greater);

    return datum_of_integer(e, int_type(e), holds);
}

static Datum float_binary(Evaluator *e, int op, DataType *type, __float128 a, __float128 b)
{
    switch (op) {
    case '+': return datum_of_float(e, type, a + b);
    case '-': return datum_of_float(e, type, a - b);
    case '*': return datum_of_float(e, type, a * b);
    case '/': return datum_of_float(e, type, a / b);
    default:
        if (!is_comparison(op))
            refuse_type(e, type, "is not an integer");
        return compared(e, op, (a < b), a == b, (a > b));
    }
}

static Wide divide(Evaluator *e, int op, bool is_signed, Wide a, Wide b)
{
    if (!b && !e->is_dry)
        evaluator_fail(e, "division by zero");
    if (!b || (is_signed && b == (Wide)-1))
        return op == '/' ? -a : 0;
    if (is_signed)
        return op == '/' ? (__int128)a / (__int128)b : (__int128)a % (__int128)b;
    return op == '/' ? a / b : a % b;
}

static Wide integer_binary(Evaluator *e, int op, const DataType *type, Wide a, Wide b)
{
    switch (op) {
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '&': return a & b;
    case '|': return a | b;
    case '^': return a ^ b;
    case PAIR('<', '<'): return b < 128 ? a << b : 0;
    case PAIR('>', '>'): return type->is_signed ? (Wide)((__int128)a >> (b < 128 ? b : 127)) : b < 128 ? a >> b : 0;
    default: return divide(e, op, type->is_signed, a, b);
    }
}

static uint64_t stride_of(const DataType *pointer)
{
    return pointer->target->size ?: 1;
}

static Wide converted(const DataType *type, Wide value)
{
    return type->is_signed || type->size == sizeof value ? value : value & (((Wide)1 << 8 * type->size) - 1);
}

static Datum element(Evaluator *e, Datum array, Datum index)
{
    DataType *plain = type_plain(array.type);

    if (plain->kind != TYPE_ARRAY && plain->kind != TYPE_POINTER)
        refuse_type(e, array.type, "has no elements");
    if (plain->kind == TYPE_POINTER || array.is_lazy)
        return dereference(e, datum_binary(e, '+', array, index));

    Wide number = datum_integer(e, index);

    if (number < plain->count)
        return datum_part(e, &array, plain->target, (uint64_t)number * plain->target->size);
    if (array.home != HOME_MEMORY)
        evaluator_fail(e, "there is no element %" PRId64 " among %" PRIu64, (int64_t)number, plain->count);
    return dereference(e, datum_binary(e, '+', array, index));
}

static Datum repeated(Evaluator *e, Datum first, Datum count)
{
    Wide number = e->is_dry ? datum_integer(e, count) ?: 1 : datum_integer(e, count);

    if (first.home != HOME_MEMORY)
        evaluator_fail(e, "only a value in memory can be extended with '@'");
    if (!number || number > INT64_MAX)
        evaluator_fail(e, "the count after '@' must be positive");
    return datum_at(e, type_array(&e->types, first.type, (uint64_t)number), first.address);
}

Datum datum_binary(Evaluator *e, int op, Datum left, Datum right)
{
    if (op == '[')
        return element(e, left, right);
    if (op == '@')
        return repeated(e, left, right);

    DataType *s = decay(e, &left), *t = decay(e, &right);

    if (s->kind == TYPE_FLOAT || t->kind == TYPE_FLOAT)
        return float_binary(e, op, s->float_bits > t->float_bits ? s : t, as_float(e, s, &left),
                            as_float(e, t, &right));

    Wide a = integer_from(e, s, left.small), b = integer_from(e, t, right.small);
    bool is_shift = op == PAIR('<', '<') || op == PAIR('>', '>');
    DataType *type = promoted(e, s, is_shift ? s : t);

    if (op == '-' && s->kind == TYPE_POINTER && t->kind == TYPE_POINTER)
        return datum_of_integer(e, e->types.long_types[true], (__int128)(a - b) / stride_of(s));
    if ((op == '+' || op == '-') && s->kind == TYPE_POINTER && t->kind != TYPE_POINTER)
        return datum_of_integer(e, left.type, a + (op == '+' ? b : -b) * stride_of(s));
    if (op == '+' && t->kind == TYPE_POINTER && s->kind != TYPE_POINTER)
        return datum_of_integer(e, right.type, b + a * stride_of(t));
    a = converted(type, a);
    b = is_shift ? b : converted(type, b);
    if (!is_comparison(op))
        return datum_of_integer(e, type, integer_binary(e, op, type, a, b));

    bool is_less = type->is_signed ? (__int128)a < (__int128)b : a < b;

    return compared(e, op, is_less, a == b, !is_less && a != b);
}

/* Members of base classes and of unnamed members count as the structure's own. */
bool datum_find_member(Evaluator *e, Datum *whole, const char *name, unsigned depth, Datum *found)
{
    DataType *plain = type_plain(whole->type);
    const Member *members = plain->kind == TYPE_STRUCT ? type_members(&e->types, plain) : NULL;

    for (size_t i = 0; members && i < plain->member_count; i++)
        if (members[i].name && strcmp(members[i].name, name) == 0) {
            *found = datum_member(e, whole, &members[i]);
            return true;
        }
    for (size_t i = 0; members && i < plain->member_count && depth < DEEPEST_MEMBER; i++) {
        Datum inner = members[i].name ? (Datum){.type = e->types.void_type} : datum_member(e, whole, &members[i]);

        if (datum_find_member(e, &inner, name, depth + 1, found))
            return true;
    }
    return false;
}

/* As in GDB, `.` and `->` are the same. */
Datum datum_select(Evaluator *e, Datum whole, const char *name)
{
    Datum member;

    if (type_plain(whole.type)->kind != TYPE_POINTER && !whole.is_variable && register_lanes(e, &whole, name, &member))
        return member;
    if (type_plain(whole.type)->kind == TYPE_POINTER || type_plain(whole.type)->kind == TYPE_ARRAY)
        whole = dereference(e, whole);
    if (datum_find_member(e, &whole, name, 0, &member))
        return datum_referent(e, member);

    DataType *plain = type_plain(whole.type);
    Nearest nearest = nearest_to(name, strlen(name));

    if (plain->kind != TYPE_STRUCT)
        refuse_type(e, whole.type, "has no members");
    for (size_t i = 0; i < plain->member_count; i++)
        nearest_offer(&nearest, plain->members[i].name ?: "");
    evaluator_fail(e, "there is no member named '%s'%s", name, nearest_hint(&nearest));
}
