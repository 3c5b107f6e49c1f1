#include "system/linux/kept_limits.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

bool limit_is_kept(int resource)
{
    return resource == RLIMIT_AS || resource == RLIMIT_DATA || resource == RLIMIT_STACK;
}

struct rlimit kept_limit(const KeptLimits *kept, int resource)
{
    struct rlimit limit = kept->limits[resource];

    if (!kept->is_set[resource])
        getrlimit(resource, &limit);
    return limit;
}

int kept_limit_set(KeptLimits *kept, int resource, struct rlimit wanted)
{
    struct rlimit host = {0};

    if (wanted.rlim_cur > wanted.rlim_max)
        return -EINVAL;
    if (wanted.rlim_max > kept_limit(kept, resource).rlim_max && geteuid() != 0)
        return -EPERM;
    getrlimit(resource, &host);
    host = (struct rlimit){MAX(host.rlim_cur, wanted.rlim_cur), MAX(host.rlim_max, wanted.rlim_max)};
    if (setrlimit(resource, &host))
        return -errno;
    kept->limits[resource] = wanted;
    kept->is_set[resource] = true;
    return 0;
}

/* Each limit that is set is three numbers: the resource, and its soft and hard values. */
void kept_limits_print(const KeptLimits *kept, char text[KEPT_LIMITS_TEXT_SIZE])
{
    size_t length = 0;

    text[0] = '\0';
    for (int resource = 0; resource < RLIM_NLIMITS; resource++)
        if (kept->is_set[resource])
            length += snprintf(text + length, KEPT_LIMITS_TEXT_SIZE - length, "%d %lu %lu ", resource,
                               kept->limits[resource].rlim_cur, kept->limits[resource].rlim_max);
}

void kept_limits_parse(KeptLimits *kept, const char *text)
{
    char *end;

    for (int resource; limit_is_kept(resource = (int)strtol(text, &end, 10)); text = end) {
        kept->limits[resource].rlim_cur = strtoul(end, &end, 10);
        kept->limits[resource].rlim_max = strtoul(end, &end, 10);
        kept->is_set[resource] = true;
    }
}
