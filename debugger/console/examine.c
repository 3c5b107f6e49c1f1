/* Memory, as `x` shows it. */
#include <ctype.h>

#include "debugger/console/session.h"

bool take_format(Console *console, char **text, Format *format)
{
    static const char sizes[] = "bhwg";
    char *at = *text;

    *format = (Format){0};
    if (*at != '/')
        return true;
    format->count = strtoll(at + 1, &at, 10);
    for (; isalpha((unsigned char)*at); at++) {
        if (strchr(sizes, *at))
            format->size = 1U << (strchr(sizes, *at) - sizes);
        else if (strchr("xzotducafsi", *at))
            format->letter = *at;
        else
            return fail(console, "'%c' is no format (x z o t d u c a f s i) and no size (b h w g)", *at);
    }
    *text = trim(at);
    return true;
}

Format complete_format(const Console *console, Format format)
{
    const Format *last = &console->examined;

    format.count = format.count ?: 1;
    format.letter = format.letter ?: format.size && last->letter == 'i' ? 'x' : last->letter ?: 'x';
    if (format.letter == 'a')
        format.size = console->guest->address_bits / 8;
    else if (!format.size && strchr("cs", format.letter))
        format.size = 1;
    else if (!format.size && format.letter == 'f')
        format.size = last->size == 4 ? 4 : 8;
    else if (!format.size)
        format.size = last->letter == 's' ? 4 : last->size ?: 4;
    return format;
}

static size_t print_one(Console *console, uint64_t address, const Format *format, bool starts_row)
{
    uint8_t byte;

    if (format->letter == 'i')
        return view_instruction(&console->subject, address, false, stdout);
    if (!debugger_read(console->debugger, address, &byte, 1))
        return 0;
    if (starts_row) {
        symbols_print_address(console->symbols, address, stdout);
        putchar(':');
    }
    putchar('\t');
    return print_unit(console->evaluator, &console->subject, address, format->letter, format->size, stdout);
}

bool examine(Console *console, uint64_t address, const Format *format)
{
    unsigned per_row = strchr("si", format->letter) ? 1 : format->size == 8 ? 2 : format->size == 4 ? 4 : 8;
    size_t size = 1;

    for (int64_t i = 0; i < format->count && size && !debugger_is_interrupted(console->debugger);
         i++, address += size) {
        size = print_one(console, address, format, i % per_row == 0);
        if (format->letter != 'i' && (size ? (i + 1) % per_row == 0 || i + 1 == format->count : i % per_row != 0))
            putchar('\n');
    }
    console->examine_next = address;
    return size || fail(console, "cannot read memory at 0x%" PRIx64, address);
}

bool do_examine(Console *console, char *text)
{
    uint64_t address = console->examine_next;
    Format format = console->examined;

    if (*text && !take_format(console, &text, &format))
        return false;
    if (*text ? !number_of(console, text, &address) : !console->examined.count)
        return *text ? false : fail(console, "x needs an address");
    format = complete_format(console, format);
    if (format.count < 0 && (strchr("si", format.letter) || format.count < INT32_MIN))
        return fail(console, "only units of a fixed size can be counted backwards");
    if (format.count < 0) {
        format.count = -format.count;
        address -= format.count * format.size;
    }
    console->examined = format;
    return examine(console, address, &format);
}
