#include "decode/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t text_printable_length(const char *text)
{
    const uint8_t *c = (const uint8_t *)text;
    static const uint32_t least[] = {[2] = 0xa0, 0x800, 0x10000};
    size_t length = *c < 0x80 ? 1 : *c < 0xc0 || *c >= 0xf8 ? 0 : *c < 0xe0 ? 2 : *c < 0xf0 ? 3 : 4;
    uint32_t code = *c & 0x7f >> length;

    if (length < 2)
        return *c >= ' ' && *c < 0x7f;
    for (size_t i = 1; i < length; i++) {
        if ((c[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (c[i] & 0x3f);
    }
    return code < least[length] || code > 0x10ffff || code >> 11 == 0xd800 >> 11 || code >> 1 == 0xfffe >> 1 ? 0
                                                                                                             : length;
}

int text_vprint(FILE *out, const char *format, va_list arguments)
{
    char *text;
    int size = vasprintf(&text, format, arguments), written = 0;
    bool ends_line = *format && format[strlen(format) - 1] == '\n';

    if (size < 0)
        return 0;
    for (const char *c = text; c < text + size - ends_line;) {
        size_t length = text_printable_length(c);

        written += length ? (int)fwrite(c, 1, length, out) : fprintf(out, "\\x%02x", (uint8_t)*c);
        c += length ?: 1;
    }
    if (ends_line)
        fputc('\n', out);
    free(text);
    return written;
}

int text_print(FILE *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);

    int written = text_vprint(out, format, arguments);

    va_end(arguments);
    return written;
}
