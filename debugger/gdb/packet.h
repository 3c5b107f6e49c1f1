/* The text of packets: taking one apart, and putting one together. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The longest packet in either direction, and the most bytes that one is sure to hold in hex or escaped. */
enum { PACKET_SIZE = 1 << 17, PACKET_DATA = PACKET_SIZE / 2 - 32 };

/* What is left of a packet, which a zero follows. The first fault sticks, so a caller checks once before it acts. */
typedef struct {
    const char *at, *end;
    bool is_bad;
} Request;

/* Steps over the text if it comes next. */
bool request_skip(Request *request, const char *text);
void request_expect(Request *request, const char *text);
/* A number in hex, and then the text. */
uint64_t request_number(Request *request, const char *then);
void request_hex(Request *request, void *bytes, size_t size);
/* Hex up to a comma or the end, as a string. */
void request_string(Request *request, char *text, size_t size);
void request_binary(Request *request, void *bytes, size_t size);
/* Whether all of it has been read, with no fault. */
bool request_is_done(const Request *request);

/* What does not fit is left out. */
typedef struct {
    size_t length;
    char text[PACKET_SIZE];
} Reply;

/* These return true, so that a handler can end with one. */
__attribute__((format(printf, 2, 3))) bool reply_add(Reply *reply, const char *format, ...);
bool reply_hex(Reply *reply, const void *bytes, size_t size);
bool reply_binary(Reply *reply, const void *bytes, size_t size);
