#include "decode/nearest.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* Swapped letters are the likeliest slip, so of two names one edit away the one with the same letters wins. */
enum { EDIT = 4, SWAP = 3 };
/* A name that holds the whole word counts as a little further off than one edit. */
enum { PART = EDIT + 1, SHORTEST_PART = 5 };

static unsigned edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned cost[NEAREST_NAME_SIZE][NEAREST_NAME_SIZE];

    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = (i + j) * EDIT;
                continue;
            }
            unsigned best = MIN(cost[i - 1][j], cost[i][j - 1]) + EDIT;
            best = MIN(best, cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : EDIT));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + SWAP);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

static size_t copy_in_lower_case(char to[NEAREST_NAME_SIZE], const char *from, size_t length)
{
    length = MIN(length, NEAREST_NAME_SIZE - 1);
    for (size_t i = 0; i < length; i++)
        to[i] = (char)tolower((unsigned char)from[i]);
    return length;
}

Nearest nearest_to(const char *wrong, size_t length)
{
    Nearest nearest = {.distance = UINT_MAX};

    copy_in_lower_case(nearest.wrong, wrong, length);
    return nearest;
}

void nearest_offer(Nearest *nearest, const char *name)
{
    char lower[NEAREST_NAME_SIZE] = "";
    size_t length = copy_in_lower_case(lower, name, strlen(name));
    unsigned distance = edit_distance(nearest->wrong, strlen(nearest->wrong), lower, length);

    if (strlen(nearest->wrong) >= SHORTEST_PART && strstr(lower, nearest->wrong))
        distance = MIN(distance, PART);
    if (length > 0 && distance < nearest->distance) {
        nearest->distance = distance;
        snprintf(nearest->name, sizeof nearest->name, "%s", name);
    }
}

const char *nearest_hint(Nearest *nearest)
{
    if (nearest->distance > (strlen(nearest->wrong) + 1) / 3 * EDIT)
        return "";
    snprintf(nearest->hint, sizeof nearest->hint, "; did you mean '%s'?", nearest->name);
    return nearest->hint;
}

static int folded(char c)
{
    return c == '_' || c == ' ' ? '-' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool same_name(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}
