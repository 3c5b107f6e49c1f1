/* Names guest addresses, by the symbols of the files that are mapped there. It may be used from any thread. */
#pragma once

#include "mem/memory.h"

typedef struct Locator Locator;

/* The names live as long as the Locator and the Memory. */
typedef struct {
    const char *file;   /* a path or a label such as "[stack]"; NULL if there is none */
    const char *symbol; /* NULL if there is none */
    uint64_t offset;    /* from the symbol; or else the address at which it is linked; or else the offset in the file */
} Place;

Locator *locator_create(Memory *memory);
void locator_destroy(Locator *locator);
Place locator_find(Locator *locator, uint64_t address);
