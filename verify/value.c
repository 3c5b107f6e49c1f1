#include "verify/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cpu/float/float.h"
#include "decode/basics.h"
#include "decode/hex.h"
#include "verify/support.h"

/* A register takes the first of its width and kind. */
static const LaneType lane_types[] = {
    {"u8", 8, LANE_UNSIGNED},     {"u16", 16, LANE_UNSIGNED}, {"u32", 32, LANE_UNSIGNED}, {"u64", 64, LANE_UNSIGNED},
    {"u128", 128, LANE_UNSIGNED}, {"i8", 8, LANE_SIGNED},     {"i16", 16, LANE_SIGNED},   {"i32", 32, LANE_SIGNED},
    {"i64", 64, LANE_SIGNED},     {"s8", 8, LANE_SIGNED},     {"s16", 16, LANE_SIGNED},   {"s32", 32, LANE_SIGNED},
    {"s64", 64, LANE_SIGNED},     {"f16", 16, LANE_FLOAT},    {"f32", 32, LANE_FLOAT},    {"f64", 64, LANE_FLOAT},
    {"f80", 80, LANE_FLOAT},      {"f128", 128, LANE_FLOAT},  {NULL, 0, LANE_UNSIGNED},
};

static const LaneType *lane_type(unsigned bits, bool is_float)
{
    const LaneType *type = lane_types;

    while (type->name && (type->bits != bits || (type->kind == LANE_FLOAT) != is_float))
        type++;
    return type->name ? type : NULL;
}

const LaneType *value_lane_named(const char *name, size_t length)
{
    for (const LaneType *type = lane_types; type->name; type++)
        if (strlen(type->name) == length && strncasecmp(type->name, name, length) == 0)
            return type;
    return NULL;
}

const LaneType *value_natural_lane(const TcRegister *r)
{
    if (r->kind == TC_REGISTER_VECTOR)
        return lane_type(32, false);
    return r->kind == TC_REGISTER_FLOAT ? lane_type(r->bits, true) : NULL;
}

/* ---- Reading ---- */

typedef struct {
    const char *start, *end;
} Word;

typedef enum { NUMBER_GOOD, NUMBER_MALFORMED, NUMBER_TOO_LARGE } NumberVerdict;

static Word trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (Word){start, end};
}

__attribute__((format(printf, 3, 4))) static bool refuse(Word word, char error[VALUE_ERROR_SIZE], const char *format,
                                                         ...)
{
    enum { SHOWN = 40 };
    bool is_long = word.end - word.start > SHOWN;
    int length =
        sprintf(error, "'%.*s%s' ", is_long ? SHOWN : (int)(word.end - word.start), word.start, is_long ? "..." : "");
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error + length, VALUE_ERROR_SIZE - length, format, arguments);
    va_end(arguments);
    return false;
}

/* `bytes` starts as 0. */
static NumberVerdict read_magnitude(Word word, size_t size, uint8_t *bytes)
{
    bool is_hex = word.end - word.start > 2 && strncasecmp(word.start, "0x", 2) == 0;
    bool overflows = false;
    size_t used = 0;

    if (word.start == word.end)
        return NUMBER_MALFORMED;
    for (const char *c = word.start + 2 * is_hex; c < word.end; c++) {
        unsigned carry = digit_value(*c);

        if (carry >= (is_hex ? 16 : 10))
            return NUMBER_MALFORMED;
        for (size_t i = 0; i < used; i++, carry >>= 8)
            bytes[i] = carry += bytes[i] * (is_hex ? 16 : 10);
        if (carry && used < size)
            bytes[used++] = carry;
        else if (carry)
            overflows = true;
    }
    return overflows ? NUMBER_TOO_LARGE : NUMBER_GOOD;
}

/* Any number from -2^(bits - 1) to 2^bits - 1. */
static NumberVerdict read_integer(Word word, unsigned bits, uint8_t *bytes)
{
    bool negative = word.start < word.end && *word.start == '-';
    size_t size = (bits + 7) / 8;
    unsigned top_bit = 1U << (bits - 1) % 8, carry = 1;

    word.start += negative || (word.start < word.end && *word.start == '+');

    NumberVerdict verdict = read_magnitude(word, size, bytes);

    if (verdict != NUMBER_GOOD || bytes[size - 1] >= 2 * top_bit)
        return verdict == NUMBER_MALFORMED ? verdict : NUMBER_TOO_LARGE;
    if (!negative)
        return NUMBER_GOOD;
    for (size_t i = 0; i < size; i++, carry >>= 8)
        bytes[i] = carry += bytes[i] ^ 0xff;
    bytes[size - 1] &= 2 * top_bit - 1;
    return carry || bytes[size - 1] & top_bit ? NUMBER_GOOD : NUMBER_TOO_LARGE; /* only 0 carries out */
}

static bool parse_integer(Word word, unsigned bits, uint8_t *bytes, char error[VALUE_ERROR_SIZE])
{
    switch (read_integer(word, bits, bytes)) {
    case NUMBER_MALFORMED: return refuse(word, error, "is not a whole number, in decimal or with 0x");
    case NUMBER_TOO_LARGE: return refuse(word, error, "does not fit in %u bit%s", bits, plural(bits));
    default: return true;
    }
}

static bool is_integer(Word word)
{
    return read_integer(word, 8, &(uint8_t){0}) != NUMBER_MALFORMED;
}

static bool is_float(Word word)
{
    return word.start < word.end && value_read_float(word.start, 64, (uint8_t[8]){0}) == word.end;
}

/* Hex with neither a sign, a point nor an exponent gives the encoding. */
static bool parse_float(Word word, unsigned bits, uint8_t *bytes, char error[VALUE_ERROR_SIZE])
{
    if (strncasecmp(word.start, "0x", 2) == 0 && is_integer(word))
        return parse_integer(word, bits, bytes, error);
    if (!is_float(word))
        return refuse(word, error, "is not a number");
    value_read_float(word.start, bits, bytes);
    return !value_is_out_of_range(word.start, bits, bytes) ||
           refuse(word, error, "is too %s for a float of %u bits", value_widen(bits, bytes) == 0 ? "small" : "large",
                  bits);
}

static bool add_lane(Word word, Value *value, char error[VALUE_ERROR_SIZE])
{
    unsigned bits = value->lane->bits, lane = value->bits / bits;
    uint8_t *bytes = value->bytes + value->bits / 8;

    value->bits += bits;
    if (value->lane->kind != LANE_FLOAT)
        return parse_integer(word, bits, bytes, error);
    if (word.end - word.start == 3 && strncasecmp(word.start, "nan", 3) == 0 && lane < 64)
        value->any_nan |= 1ULL << lane;
    return parse_float(word, bits, bytes, error);
}

static bool parse_lanes(Word list, const TcRegister *r, Value *value, char error[VALUE_ERROR_SIZE])
{
    for (const char *start = list.start, *end; start <= list.end; start = end + 1) {
        end = memchr(start, ',', list.end - start) ?: list.end;
        if (value->bits + value->lane->bits > r->bits)
            return refuse(list, error, "has too many lanes: %s holds %u of %s", r->name, r->bits / value->lane->bits,
                          value->lane->name);
        if (!add_lane(trimmed(start, end), value, error))
            return false;
    }
    return true;
}

/* One work-item's value stands for all. */
static void broadcast(const TcRegister *r, Value *value)
{
    for (; value->bits < r->bits; value->bits += r->lane_bits)
        memcpy(value->bytes + value->bits / 8, value->bytes, r->lane_bits / 8);
    value->any_nan = value->any_nan && value->lane->bits == r->lane_bits ? UINT64_MAX : 0;
}

static bool parse_typed(Word name, Word list, const TcRegister *r, Value *value, char error[VALUE_ERROR_SIZE])
{
    if ((value->lane = value_lane_named(name.start, name.end - name.start)))
        return parse_lanes(list, r, value, error);
    return refuse(name, error, "is no type of lane; use u8 to u128, i8 to i64, f16, f32 or f64");
}

static bool parse_untyped(Word word, const TcRegister *r, Value *value, char error[VALUE_ERROR_SIZE])
{
    bool has_point = !is_integer(word) && is_float(word), is_list = memchr(word.start, ',', word.end - word.start);

    if (is_list && memchr(word.start, '=', word.end - word.start))
        return refuse(word, error, "is more than one value; give each register on its own");
    if (is_list || (has_point && r->kind == TC_REGISTER_VECTOR && !r->lane_bits))
        return refuse(word, error, "needs the type of its lanes, as in u32:1,2 or f64:1.5");
    if (r->kind == TC_REGISTER_FLOAT || r->lane_bits) {
        value->lane = r->lane_bits ? lane_type(r->lane_bits, has_point) : value_natural_lane(r);
        return add_lane(word, value, error);
    }
    value->bits = r->bits;
    return parse_integer(word, r->bits, value->bytes, error);
}

bool value_parse(const char *text, const TcRegister *r, Value *value, char error[VALUE_ERROR_SIZE])
{
    const char *end = text + strlen(text), *colon = strchr(text, ':');

    *value = (Value){0};
    if (colon ? !parse_typed(trimmed(text, colon), trimmed(colon + 1, end), r, value, error)
              : !parse_untyped(trimmed(text, end), r, value, error))
        return false;
    if (value->bits == r->lane_bits)
        broadcast(r, value);
    return true;
}

/* ---- Comparing and writing ---- */

bool value_lane_matches(const Value *wanted, const uint8_t *got, unsigned lane)
{
    size_t size = wanted->lane->bits / 8;

    if (lane < 64 && wanted->any_nan >> lane & 1)
        return __builtin_isnan(value_widen(wanted->lane->bits, got + lane * size));
    return memcmp(wanted->bytes + lane * size, got + lane * size, size) == 0;
}

bool value_matches(const Value *wanted, const uint8_t *got)
{
    if (!wanted->any_nan)
        return memcmp(wanted->bytes, got, (wanted->bits + 7) / 8) == 0;
    for (unsigned lane = 0; lane < wanted->bits / wanted->lane->bits; lane++)
        if (!value_lane_matches(wanted, got, lane))
            return false;
    return true;
}

char *value_hex(const uint8_t *bytes, size_t size, char text[VALUE_TEXT_SIZE])
{
    while (size > 1 && !bytes[size - 1])
        size--;

    char *end = text + sprintf(text, "0x%x", bytes[--size]);

    while (size)
        end += sprintf(end, "%02x", bytes[--size]);
    return text;
}

char *value_lane_text(const LaneType *type, const uint8_t *bytes, unsigned lane, char text[VALUE_TEXT_SIZE])
{
    enum { LARGEST_DECIMAL = 99999 };
    size_t size = type->bits / 8;
    FloatBits number = 0;

    bytes += lane * size;
    memcpy(&number, bytes, size);
    if (type->kind == LANE_FLOAT)
        return value_float_text(type->bits, bytes, text);
    if (type->kind == LANE_SIGNED)
        sprintf(text, "%" PRId64, (int64_t)sign_extend(number, type->bits));
    else if (number <= LARGEST_DECIMAL)
        sprintf(text, "%u", (unsigned)number);
    else
        value_hex(bytes, size, text);
    return text;
}

char *value_text(const TcRegister *r, const LaneType *type, const uint8_t *bytes, unsigned bits,
                 char text[VALUE_TEXT_SIZE])
{
    if (!type)
        return value_hex(bytes, register_size(r), text);
    if (r->kind == TC_REGISTER_FLOAT && type == value_natural_lane(r))
        return value_lane_text(type, bytes, 0, text);

    size_t size = type->bits / 8;
    bool is_uniform = type->bits == r->lane_bits && bits == r->bits && !memcmp(bytes, bytes + size, bits / 8 - size);
    char lane_text[VALUE_TEXT_SIZE], *end = stpcpy(text, type->name);

    for (unsigned lane = 0; lane < (is_uniform ? 1 : bits / type->bits); lane++) {
        *end++ = lane ? ',' : ':';
        end = stpcpy(end, value_lane_text(type, bytes, lane, lane_text));
    }
    return text;
}

char *value_bytes_text(const uint8_t *bytes, size_t size)
{
    char *text = surely(calloc(2 * size + 1, 1));

    hex_write(text, bytes, size);
    return text;
}
