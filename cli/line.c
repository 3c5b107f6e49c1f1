#include "cli/line.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void line_add(Line *line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    line_vadd(line, format, arguments);
    va_end(arguments);
}

void line_vadd(Line *line, const char *format, va_list arguments)
{
    uint8_t text[sizeof line->text];

    vsnprintf((char *)text, sizeof text, format, arguments);
    for (const uint8_t *c = text; *c && line->length + sizeof "\\xff" < sizeof line->text;) {
        size_t length = text_printable_length((const char *)c);

        if (!length)
            line->length += sprintf(line->text + line->length, "\\x%02x", *c++);
        while (length--)
            line->text[line->length++] = (char)*c++;
    }
}

void line_add_place(Line *line, Place place, uint64_t address)
{
    if (!place.file)
        line_add(line, "%#" PRIx64, address);
    else if (place.symbol && !place.offset)
        line_add(line, "%s", place.symbol);
    else
        line_add(line, "%s+%#" PRIx64, place.symbol ? place.symbol : basename(place.file), place.offset);
}

void line_add_register(Line *line, const GuestRegister *description, const uint8_t *value, bool padded)
{
    char digits[2 * MOST_REGISTER_BYTES + 1];
    int count = (description->bits + 3) / 4;
    const char *first = digits;

    for (int i = 0; i < count; i++)
        digits[count - 1 - i] = "0123456789abcdef"[value[i / 2] >> i % 2 * 4 & 15];
    digits[count] = '\0';
    while (!padded && first[0] == '0' && first[1])
        first++;
    line_add(line, padded ? "%6s=0x%s" : "%s=0x%s", description->name, first);
}

bool line_write(Line *line, int file)
{
    const size_t size = line->length + 1;

    line->text[line->length] = '\n';
    line->length = 0;
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file, line->text + done, size - done);

        if (written >= 0)
            done += written;
        else if (errno == EAGAIN) /* a guest may have made the file non-blocking */
            poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

void line_print(Line *line, FILE *out)
{
    line->text[line->length] = '\n';
    fwrite(line->text, 1, line->length + 1, out);
    line->length = 0;
}
