#include "debugger/gdb/link.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "decode/hex.h"

enum { CONTROL_C = 3 };

/* A failure is left for the next read to find. */
static void put(const Link *link, const char *bytes, size_t size)
{
    for (ssize_t count = 0; size && count >= 0; bytes += count, size -= count)
        count = TEMP_FAILURE_RETRY(send(link->file, bytes, size, MSG_NOSIGNAL));
}

/* Returns false at the end. Input that has filled the buffer unread is dropped: GDB sends nothing ahead. */
static bool fill(Link *link)
{
    if (link->next == link->filled || link->filled == sizeof link->input)
        link->next = link->filled = 0;

    ssize_t count = TEMP_FAILURE_RETRY(read(link->file, link->input + link->filled, sizeof link->input - link->filled));

    link->filled += MAX(count, 0);
    return count > 0;
}

static int get(Link *link)
{
    return link->next < link->filled || fill(link) ? (uint8_t)link->input[link->next++] : EOF;
}

static bool find_start(Link *link)
{
    for (int c; (c = get(link)) != '$';) {
        if (c == EOF)
            return false;
        if (c == '-' && link->acknowledges)
            put(link, link->output, link->sent);
    }
    return true;
}

/* Reads on to the checksum, and says whether that is right. A `$` starts the packet afresh. */
static bool get_body(Link *link, size_t *length)
{
    uint8_t sum = 0;

    *length = 0;
    for (int c; (c = get(link)) != '#' && c != EOF;) {
        if (*length < PACKET_SIZE)
            link->packet[*length] = (char)c;
        *length = c == '$' ? 0 : *length + 1;
        sum = c == '$' ? 0 : sum + c;
    }

    unsigned high = digit_value((char)get(link)), low = digit_value((char)get(link));

    return high == sum >> 4U && low == (sum & 15U);
}

bool link_receive(Link *link, Request *request)
{
    while (find_start(link)) {
        size_t length;
        bool is_whole = get_body(link, &length), is_bad = !is_whole || length > PACKET_SIZE;

        if (link->acknowledges)
            put(link, is_whole ? "+" : "-", 1);
        if (link->acknowledges && !is_whole)
            continue;
        length = is_bad ? 0 : length;
        link->packet[length] = '\0';
        *request = (Request){link->packet, link->packet + length, is_bad};
        return true;
    }
    return false;
}

void link_send(Link *link, Reply *reply)
{
    uint8_t sum = 0;

    for (size_t i = 0; i < reply->length; i++)
        sum += reply->text[i];
    link->output[0] = '$';
    memcpy(link->output + 1, reply->text, reply->length);
    link->sent = 1 + reply->length + snprintf(link->output + 1 + reply->length, sizeof "#00", "#%02x", sum);
    reply->length = 0;
    put(link, link->output, link->sent);
}

/* Takes it out, so that it stops only one move. */
static bool take_control_c(Link *link)
{
    char *found = memchr(link->input + link->next, CONTROL_C, link->filled - link->next);

    if (found)
        *found = '+';
    return found;
}

static void *watch(void *context)
{
    Link *link = context;
    struct pollfd files[] = {{link->wake, POLLIN, 0}, {link->file, POLLIN, 0}};

    while (!take_control_c(link)) {
        poll(files, 2, -1);
        if (files[0].revents)
            return NULL;
        if (files[1].revents && !fill(link))
            break;
    }
    debugger_interrupt(link->debugger);
    return NULL;
}

bool link_watch(Link *link, Debugger *debugger)
{
    link->debugger = debugger;
    link->wake = eventfd(0, EFD_CLOEXEC);
    if (link->wake < 0)
        return false;
    if (pthread_create(&link->watcher, NULL, watch, link) == 0)
        return true;
    close(link->wake);
    return false;
}

void link_unwatch(Link *link)
{
    eventfd_write(link->wake, 1);
    pthread_join(link->watcher, NULL);
    close(link->wake);
    debugger_clear_interrupt(link->debugger);
}
