/* One connection to GDB: framing, checksums, acknowledgements and Ctrl-C. */
#pragma once

#include <pthread.h>

#include "debugger/debugger.h"
#include "debugger/gdb/packet.h"

typedef struct {
    int file;
    bool acknowledges;
    size_t next, filled; /* in `input` */
    size_t sent;         /* in `output`, which is kept in case GDB asks for it again */
    char input[4096], packet[PACKET_SIZE + 1], output[PACKET_SIZE + sizeof "$#00"];

    /* While the guest runs. */
    Debugger *debugger;
    pthread_t watcher;
    int wake;
} Link;

/* Waits for a packet. One that is too long, or is damaged and cannot be asked for again, comes empty and bad. Returns
 * false when the connection has ended. */
bool link_receive(Link *link, Request *request);
/* Sends the reply and empties it. */
void link_send(Link *link, Reply *reply);

/* Between these two, Ctrl-C or the connection's end interrupts the debugger. */
bool link_watch(Link *link, Debugger *debugger);
void link_unwatch(Link *link);
