/* The files and shared memory behind a guest's mappings, and how to map them again as they were. A file that is older
 * than the run is taken not to change, and is kept open. All else is *volatile*: history holds a copy of each page. */
#pragma once

#include <time.h>

#include "mem/memory.h"

typedef struct {
    struct Object *table;
    struct timespec since;
    unsigned open_count;
} Objects;

void objects_start(Objects *objects);
void objects_destroy(Objects *objects);
/* Must first be called soon after the mapping is made, while its name still leads to its file. */
bool objects_is_volatile(Objects *objects, const Mapping *mapping);
/* Makes a mapping through which nothing outside can be changed. If it is volatile, its contents are undefined. */
bool objects_map(Objects *objects, Memory *memory, const Mapping *mapping);
