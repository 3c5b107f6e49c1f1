/* The resource limits against which the host would count Tercet's own memory, and the guest's whole reservation. What
 * the guest sets is kept for it to read back, and the host's limit is only ever raised. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

typedef struct {
    struct rlimit limits[RLIM_NLIMITS];
    bool is_set[RLIM_NLIMITS];
} KeptLimits;

bool limit_is_kept(int resource);
struct rlimit kept_limit(const KeptLimits *kept, int resource);
/* Gives 0 or a negated errno. */
int kept_limit_set(KeptLimits *kept, int resource, struct rlimit wanted);

/* As text, in which they reach the Tercet that an execve starts. */
enum { KEPT_LIMITS_TEXT_SIZE = 160 };
void kept_limits_print(const KeptLimits *kept, char text[KEPT_LIMITS_TEXT_SIZE]);
void kept_limits_parse(KeptLimits *kept, const char *text);
