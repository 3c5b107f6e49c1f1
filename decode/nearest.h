/* Finds the valid name that is nearest to a wrong one, for a message to suggest:
 *
 *     Nearest nearest = nearest_to(word, strlen(word));
 *     for (...)
 *         nearest_offer(&nearest, names[i]);
 *     printf("unknown key '%s'%s", word, nearest_hint(&nearest));
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { NEAREST_NAME_SIZE = 48 };

typedef struct {
    char name[NEAREST_NAME_SIZE]; /* the best so far, however far off; empty before the first offer */
    char wrong[NEAREST_NAME_SIZE];
    char hint[NEAREST_NAME_SIZE + 20];
    unsigned distance;
} Nearest;

Nearest nearest_to(const char *wrong, size_t length);
/* Copies the name if it is nearer than all before it. Letter case does not count. */
void nearest_offer(Nearest *nearest, const char *name);
/* Gives "; did you mean 'NAME'?", or "" if no name is near enough to have been meant. */
const char *nearest_hint(Nearest *nearest);

/* Names are the same in any letter case, and with '-', '_' or ' ' between their words. */
bool same_name(const char *a, const char *b);
