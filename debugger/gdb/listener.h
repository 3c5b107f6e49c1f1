/* The socket at which GDB connects. */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/un.h>

enum { LISTENER_ERROR_SIZE = 160 };

typedef struct {
    int file;
    char name[sizeof(struct sockaddr_un)]; /* as `target remote` takes it */
    bool has_node;                         /* `name` is a path, at which this was made */
    struct stat node;
} Listener;

/* Takes a port on loopback, of which 0 is any free one, or the path of a Unix socket. */
bool listener_open(Listener *listener, const char *where, char error[LISTENER_ERROR_SIZE]);
/* Waits for a connection. Returns -1 with the cause in errno if there can be none. */
int listener_accept(const Listener *listener);
/* It is safe in a signal handler, and may be repeated. */
void listener_close(Listener *listener);
