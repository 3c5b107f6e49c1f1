/* Floats of each format, to and from text. Every format's numbers are exact in the widest. */
#include <errno.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "cpu/float/float.h"
#include "verify/value.h"

_Static_assert(LDBL_MANT_DIG == 64, "long double is the x87's format");

#if !__HAVE_FLOAT128 /* glibc declares these only for GCC */
__float128 strtof128(const char *text, char **end);
int strfromf128(char *text, size_t size, const char *format, __float128 number);
#endif

typedef union {
    uint16_t f16;
    float f32;
    double f64;
    long double f80;
    __float128 f128;
    FloatBits bits;
} AnyFloat;

__float128 value_widen(unsigned bits, const uint8_t *bytes)
{
    AnyFloat number = {.bits = 0};

    memcpy(&number, bytes, bits / 8);
    switch (bits) {
    case 16: return (AnyFloat){.bits = float_convert(&(FloatEnv){0}, FLOAT_32, FLOAT_16, number.f16)}.f32;
    case 32: return number.f32;
    case 64: return number.f64;
    case 80: return number.f80;
    default: return number.f128;
    }
}

void value_narrow(unsigned bits, __float128 wide, uint8_t *bytes)
{
    AnyFloat number = {.f128 = wide};

    switch (bits) {
    case 16: number.bits = float_convert(&(FloatEnv){0}, FLOAT_16, FLOAT_128, number.bits); break;
    case 32: number.f32 = (float)wide; break;
    case 64: number.f64 = (double)wide; break;
    case 80: number.f80 = (long double)wide; break;
    default: break;
    }
    memcpy(bytes, &number, bits / 8);
}

const char *value_read_float(const char *text, unsigned bits, uint8_t *bytes)
{
    AnyFloat number = {.bits = 0};
    char *end;

    switch (bits) {
    case 32: number.f32 = strtof(text, &end); break;
    case 64: number.f64 = strtod(text, &end); break;
    case 80: number.f80 = strtold(text, &end); break;
    default: number.f128 = strtof128(text, &end);
    }
    if (bits == 16)
        value_narrow(bits, number.f128, (uint8_t *)&number);
    memcpy(bytes, &number, bits / 8);
    return end;
}

bool value_is_out_of_range(const char *text, unsigned bits, const uint8_t *bytes)
{
    errno = 0;

    const __float128 exact = strtof128(text, NULL), rounded = value_widen(bits, bytes);

    return (rounded == 0 || __builtin_isinf(rounded)) && (rounded != exact || errno == ERANGE);
}

char *value_digits(__float128 number, int digits, char text[VALUE_TEXT_SIZE])
{
    char format[16];

    sprintf(format, "%%.%dg", digits);
    strfromf128(text, VALUE_TEXT_SIZE, format, number);
    return text;
}

char *value_float_text(unsigned bits, const uint8_t *bytes, char text[VALUE_TEXT_SIZE])
{
    enum { MOST_DIGITS = 36, PLAIN_DIGITS = 6 };

    for (int digits = PLAIN_DIGITS; digits <= MOST_DIGITS && !__builtin_isnan(value_widen(bits, bytes)); digits++) {
        uint8_t again[sizeof(AnyFloat)];
        size_t length = strlen(value_digits(value_widen(bits, bytes), digits, text));

        value_read_float(text, bits, again);
        if (memcmp(again, bytes, bits / 8) != 0)
            continue;
        if (!strpbrk(text, ".en"))
            memcpy(text + length, ".0", sizeof ".0");
        return text;
    }
    return value_hex(bytes, bits / 8, text);
}
