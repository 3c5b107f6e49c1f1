/* What C lacks, and every folder needs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
/* For a function that its callers' constant arguments reduce to very little. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

/* These two take from 1 to 64 bits. */
static inline uint64_t low_mask(unsigned bits)
{
    return UINT64_MAX >> (64 - bits);
}

static inline uint64_t sign_extend(uint64_t value, unsigned bits)
{
    return (uint64_t)((int64_t)(value << (64 - bits)) >> (64 - bits));
}

/* As qsort wants it: -1, 0 or 1. */
static inline int three_way(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* A number of up to 8 bytes, in either byte order. */
static inline uint64_t number_from_bytes(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t number = 0;

    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

static inline void number_to_bytes(uint8_t *bytes, size_t size, bool big_endian, uint64_t number)
{
    for (size_t i = 0; i < size; i++, number >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)number;
}

/* These two give what follows the prefix, or NULL if the text does not start with it. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline const char *after_prefix_in_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static inline const char *without_byte_order_mark(const char *text)
{
    return after_prefix(text, BYTE_ORDER_MARK) ?: text;
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
