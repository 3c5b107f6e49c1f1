/* The values of registers, as people write them and read them. */
#pragma once

#include <string.h>
#include <tercet/tercet.h>

typedef struct {
    const char *name;
    unsigned bits;
    enum { LANE_UNSIGNED, LANE_SIGNED, LANE_FLOAT } kind;
} LaneType;

typedef struct {
    const LaneType *lane; /* as it was written; NULL for a plain integer */
    unsigned bits;        /* how many of the low bits it gives; the rest are 0 */
    uint64_t any_nan;     /* the lanes that were written as "nan" */
    uint8_t bytes[TC_REGISTER_SIZE];
} Value;

enum { VALUE_ERROR_SIZE = 200, VALUE_TEXT_SIZE = 8 * TC_REGISTER_SIZE };

static inline size_t register_size(const TcRegister *r)
{
    return (r->bits + 7) / 8;
}

bool value_parse(const char *text, const TcRegister *r, Value *value, char error[VALUE_ERROR_SIZE]);

/* A "nan" matches any NaN, and lanes that were not given match anything. */
bool value_matches(const Value *wanted, const uint8_t *got);
bool value_lane_matches(const Value *wanted, const uint8_t *got, unsigned lane);

/* value_float.c: floats of 16, 32, 64, 80 and 128 bits, in the host's byte order. */
__float128 value_widen(unsigned bits, const uint8_t *bytes);
void value_narrow(unsigned bits, __float128 wide, uint8_t *bytes);
/* Rounds once, to nearest, and returns where the number ends. */
const char *value_read_float(const char *text, unsigned bits, uint8_t *bytes);
/* Whether that has made zero or infinity of a number that is neither. */
bool value_is_out_of_range(const char *text, unsigned bits, const uint8_t *bytes);
/* As %g writes it. */
char *value_digits(__float128 number, int digits, char text[VALUE_TEXT_SIZE]);
/* The fewest digits that give the same bits, with a point or an exponent. NaNs have only their hex. */
char *value_float_text(unsigned bits, const uint8_t *bytes, char text[VALUE_TEXT_SIZE]);

/* As in "u32" or "F64"; otherwise NULL. */
const LaneType *value_lane_named(const char *name, size_t length);
#define LANE_TYPE(name) value_lane_named(name, strlen(name))
/* The type that a register is shown in, unless it is written otherwise; NULL for an integer register. */
const LaneType *value_natural_lane(const TcRegister *r);
/* These write text that value_parse reads back, and return it. */
char *value_hex(const uint8_t *bytes, size_t size, char text[VALUE_TEXT_SIZE]);
char *value_lane_text(const LaneType *type, const uint8_t *bytes, unsigned lane, char text[VALUE_TEXT_SIZE]);
/* The low `bits` of a register, as lanes of that type if there is one. */
char *value_text(const TcRegister *r, const LaneType *type, const uint8_t *bytes, unsigned bits,
                 char text[VALUE_TEXT_SIZE]);
/* Bytes in memory order, for the caller to free. */
char *value_bytes_text(const uint8_t *bytes, size_t size);
