/* The little that the boot ROM has of a C library. GCC itself makes calls to memcpy and memset. */
#include <stdarg.h>

#include "boot.h"

void *memcpy(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((char *)to)[i] = (char)byte;
    return to;
}

static void put(char letter)
{
    while (!(uart->status & UART_HOLDER_EMPTY))
        continue;
    uart->data = (uint8_t)letter;
}

static void put_text(const char *text)
{
    while (*text)
        put(*text++);
}

static void put_number(uint32_t number, unsigned base, int width, char padding)
{
    if (number >= base)
        put_number(number / base, base, width - 1, padding);
    else
        while (--width > 0)
            put(padding);
    put("0123456789abcdef"[number % base]);
}

static void put_signed(int number, int width, char padding)
{
    if (number < 0)
        put('-');
    put_number(number < 0 ? -(uint32_t)number : (uint32_t)number, 10, width - (number < 0), padding);
}

void print(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (; *format; format++) {
        if (*format != '%') {
            put(*format);
            continue;
        }

        const char padding = *++format == '0' ? '0' : ' ';
        int width = 0;

        while (*format >= '0' && *format <= '9')
            width = width * 10 + *format++ - '0';
        switch (*format) {
        case 'c': put((char)va_arg(arguments, int)); break;
        case 's': put_text(va_arg(arguments, const char *)); break;
        case 'd': put_signed(va_arg(arguments, int), width, padding); break;
        case 'u': put_number(va_arg(arguments, uint32_t), 10, width, padding); break;
        case 'x': put_number(va_arg(arguments, uint32_t), 16, width, padding); break;
        default: put(*format);
        }
    }
    va_end(arguments);
}
