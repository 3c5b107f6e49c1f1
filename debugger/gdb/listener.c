#include "debugger/gdb/listener.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BACKLOG = 4 };

static bool is_loopback(const char *host, size_t length)
{
    return !length ||
           (length == strlen("localhost:") &&
            (!strncasecmp(host, "localhost:", length) || !strncmp(host, "127.0.0.1:", length))) ||
           (length == 1 && *host == ':');
}

/* This and the next return NULL, or else what is wrong. */
static const char *open_port(Listener *listener, const char *where, const char *digits)
{
    unsigned long port = strtoul(digits, NULL, 10);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int on = 1;

    if (!is_loopback(where, digits - where))
        return "the server listens on loopback only; give just the port";
    if (port > UINT16_MAX)
        return "a port is at most 65535";
    listener->file = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener->file < 0 || setsockopt(listener->file, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) ||
        setsockopt(listener->file, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) ||
        bind(listener->file, (struct sockaddr *)&address, size) || listen(listener->file, BACKLOG) ||
        getsockname(listener->file, (struct sockaddr *)&address, &size))
        return strerror(errno);
    snprintf(listener->name, sizeof listener->name, "127.0.0.1:%u", ntohs(address.sin_port));
    return NULL;
}

static bool is_stale(const struct sockaddr_un *address)
{
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (probe < 0)
        return false;

    bool is_refused = connect(probe, (const struct sockaddr *)address, sizeof *address) && errno == ECONNREFUSED;

    close(probe);
    return is_refused;
}

static const char *open_path(Listener *listener, const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat old;

    if (!*path)
        return "give a port or a path";
    if (strlen(path) >= sizeof address.sun_path)
        return "a socket's path has at most 107 bytes";
    memcpy(address.sun_path, path, strlen(path));
    memcpy(listener->name, address.sun_path, sizeof address.sun_path);
    if (lstat(path, &old) == 0) {
        if (!S_ISSOCK(old.st_mode))
            return "it exists and is not a socket; choose another path";
        if (!is_stale(&address))
            return "the socket is in use; choose another path";
        unlink(path);
    }
    /* The file takes the socket's mode as it is made, so there is no moment at which others could connect. */
    listener->file = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener->file < 0 || fchmod(listener->file, S_IRUSR | S_IWUSR) ||
        bind(listener->file, (struct sockaddr *)&address, sizeof address))
        return strerror(errno);
    listener->has_node = lstat(path, &listener->node) == 0;
    return listen(listener->file, BACKLOG) ? strerror(errno) : NULL;
}

bool listener_open(Listener *listener, const char *where, char error[LISTENER_ERROR_SIZE])
{
    const char *colon = strrchr(where, ':'), *digits = colon ? colon + 1 : where;
    bool is_port = *digits && !digits[strspn(digits, "0123456789")] && !strchr(where, '/');

    *listener = (Listener){.file = -1};

    const char *problem = is_port ? open_port(listener, where, digits) : open_path(listener, where);

    if (problem) {
        snprintf(error, LISTENER_ERROR_SIZE, "%s", problem);
        listener_close(listener);
    }
    return !problem;
}

int listener_accept(const Listener *listener)
{
    int file;

    do
        file = accept4(listener->file, NULL, NULL, SOCK_CLOEXEC);
    while (file < 0 && (errno == EINTR || errno == ECONNABORTED));
    return file;
}

void listener_close(Listener *listener)
{
    struct stat now;

    /* Something else may have taken the path since. */
    if (listener->has_node && lstat(listener->name, &now) == 0 && now.st_dev == listener->node.st_dev &&
        now.st_ino == listener->node.st_ino)
        unlink(listener->name);
    if (listener->file >= 0)
        close(listener->file);
    listener->has_node = false;
    listener->file = -1;
}
