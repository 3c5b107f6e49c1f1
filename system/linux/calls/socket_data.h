/* The typed data of sockets: options and control messages. */
#pragma once

#include "system/linux/arguments.h"

/* Room for the most descriptors that Linux passes at once, and much else. */
typedef struct {
    _Alignas(struct cmsghdr) uint8_t bytes[4096];
} ControlBuffer;

/* Converts the `size` bytes of control messages at `address`, and gives their size in the host or a negated errno. */
int64_t control_to_host(Thread *thread, uint64_t address, uint64_t size, ControlBuffer *host);
/* Stores what fits of the messages that `host` received, at most `room` bytes, and gives how many that took. Sets
 * MSG_CTRUNC if any was cut, and closes the descriptors that the guest will not learn of. */
uint64_t control_to_guest(Thread *thread, uint64_t address, uint64_t room, struct msghdr *host);
