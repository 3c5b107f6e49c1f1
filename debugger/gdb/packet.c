#include "debugger/gdb/packet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "decode/basics.h"
#include "decode/hex.h"

enum { ESCAPE = '}', ESCAPE_FLIP = 0x20 };

bool request_skip(Request *request, const char *text)
{
    bool is_next = after_prefix(request->at, text);

    request->at += is_next ? strlen(text) : 0;
    return is_next;
}

void request_expect(Request *request, const char *text)
{
    request->is_bad |= !request_skip(request, text);
}

uint64_t request_number(Request *request, const char *then)
{
    uint64_t number = 0;

    request->is_bad |= digit_value(*request->at) == NOT_HEX;
    for (; digit_value(*request->at) != NOT_HEX; request->at++) {
        request->is_bad |= number >> 60 != 0;
        number = number << 4 | digit_value(*request->at);
    }
    request_expect(request, then);
    return number;
}

void request_hex(Request *request, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        request->is_bad |= digit_value(request->at[0]) == NOT_HEX || digit_value(request->at[1]) == NOT_HEX;
        if (request->is_bad)
            return;
        ((uint8_t *)bytes)[i] = (uint8_t)(digit_value(request->at[0]) << 4 | digit_value(request->at[1]));
        request->at += 2;
    }
}

void request_string(Request *request, char *text, size_t size)
{
    size_t length = strcspn(request->at, ",") / 2;

    request->is_bad |= length >= size;
    request_hex(request, text, length);
    text[request->is_bad ? 0 : length] = '\0';
}

void request_binary(Request *request, void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        bool is_escaped = *request->at == ESCAPE;

        request->is_bad |= request->end - request->at <= is_escaped;
        if (request->is_bad)
            return;
        request->at += is_escaped;
        ((uint8_t *)bytes)[i] = *request->at++ ^ (is_escaped ? ESCAPE_FLIP : 0);
    }
}

bool request_is_done(const Request *request)
{
    return !request->is_bad && request->at == request->end;
}

bool reply_add(Reply *reply, const char *format, ...)
{
    size_t room = sizeof reply->text - reply->length;
    va_list arguments;

    va_start(arguments, format);

    size_t length = (size_t)vsnprintf(reply->text + reply->length, room, format, arguments);

    va_end(arguments);
    reply->length += length < room ? length : 0;
    return true;
}

bool reply_hex(Reply *reply, const void *bytes, size_t size)
{
    size = MIN(size, (sizeof reply->text - reply->length) / 2);
    hex_write(reply->text + reply->length, bytes, size);
    reply->length += 2 * size;
    return true;
}

bool reply_binary(Reply *reply, const void *bytes, size_t size)
{
    for (const char *at = bytes; size-- && reply->length + 2 <= sizeof reply->text; at++) {
        bool is_special = *at == '#' || *at == '$' || *at == '*' || *at == ESCAPE;

        if (is_special)
            reply->text[reply->length++] = ESCAPE;
        reply->text[reply->length++] = (char)(*at ^ (is_special ? ESCAPE_FLIP : 0));
    }
    return true;
}
