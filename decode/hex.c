#include "decode/hex.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "decode/basics.h"

/* A colon is not one: it would turn the address in "1000: 01 00 00 00" into bytes. */
static const char separators[] = " \t\r\n,;[]{}()\"'";

/* What is wrong with a group of digits after its prefix ('0' for 0x, '\\' for \x, or none), or NULL. */
static const char *fault_of(char prefix, size_t digits, unsigned char next)
{
    if (next && next != '\\' && !strchr(separators, next))
        return "is not hex";
    if (digits == 0)
        return prefix ? "has no digits" : "is not hex";
    if (prefix == '\\' && digits != 2)
        return "needs two digits after \\x";
    if (digits % 2 != 0 && !(prefix == '0' && digits == 1))
        return "has an odd number of digits; write two for each byte";
    return NULL;
}

static void describe(const char *text, const char *group, const char *fault, char error[HEX_ERROR_SIZE])
{
    char shown[17] = "";
    size_t length = strcspn(group, separators);

    for (size_t i = 0; i < length && i < sizeof shown - 1; i++)
        shown[i] = isprint((unsigned char)group[i]) ? group[i] : '?';
    snprintf(error, HEX_ERROR_SIZE, "'%s%s' at character %td %s", shown, length < sizeof shown ? "" : "...",
             group - text + 1, fault);
}

bool hex_parse(const char *text, uint8_t *bytes, size_t *size, char error[HEX_ERROR_SIZE])
{
    text = without_byte_order_mark(text);
    *size = 0;
    for (const char *at = text; *(at += strspn(at, separators));) {
        const char *group = at;
        char prefix = 0;

        if (strncmp(at, "b'\\x", 4) == 0 || strncmp(at, "b\"\\x", 4) == 0) /* Python's bytes */
            at += 2;
        if (strncasecmp(at, "0x", 2) == 0 || strncasecmp(at, "\\x", 2) == 0) {
            prefix = *at;
            at += 2;
        }

        size_t digits = strspn(at, "0123456789abcdefABCDEF");
        const char *fault = fault_of(prefix, digits, at[digits]);
        if (fault) {
            describe(text, group, fault, error);
            return false;
        }
        if (digits == 1)
            bytes[(*size)++] = digit_value(*at++);
        for (; digits >= 2; digits -= 2, at += 2)
            bytes[(*size)++] = digit_value(at[0]) << 4 | digit_value(at[1]);
    }
    return true;
}

char *hex_write(char *text, const void *bytes, size_t size)
{
    static const char digits[] = "0123456789abcdef";

    for (const uint8_t *byte = bytes; size--; byte++) {
        *text++ = digits[*byte >> 4];
        *text++ = digits[*byte & 15];
    }
    return text;
}
