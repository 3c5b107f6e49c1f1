/* The host's processor, reached through the sandbox. */
#pragma once

#include <sys/types.h>

#include "tests/differential/state.h"

typedef struct {
    Shared *shared;
    pid_t pid;
    int socket;
} Host;

/* Whether the sandbox can set and read a whole State here. */
bool host_can_test(void);
/* The X86_HAS bits of what this processor may judge, and HOST_JUDGES unless that is nothing. The cautious answer has
 * only what latitude.c has been checked against: AMD's processors, without AVX-512 and GFNI. */
uint64_t host_features(bool is_cautious);

void host_start(Host *host, unsigned bits);
void host_stop(Host *host);
/* The batch in Host.shared runs between these two. The second returns NULL, or what became of the sandbox. */
void host_begin_batch(Host *host);
const char *host_end_batch(Host *host);
