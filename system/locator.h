/* Names guest addresses, by the symbols of the files that are mapped there. It may be used from any thread. */
#pragma once

#include "mem/memory.h"
#include "system/image.h"

typedef struct Locator Locator;

/* The names live as long as the Locator and the Memory. */
typedef struct {
    const char *file;   /* a path or a label such as "[stack]"; NULL if there is none */
    const char *symbol; /* NULL if there is none */
    uint64_t offset;    /* from the symbol; or else the address at which it is linked; or else the offset in the file */
} Place;

Locator *locator_create(Memory *memory);
void locator_destroy(Locator *locator);
/* Turns to another memory, and keeps the files that it has read. */
void locator_follow(Locator *locator, Memory *memory);
/* Tells it of an ELF file that is not mapped, but has been copied to where it was linked. The path must outlive it.
 * Returns NULL if that cannot be read. */
const Image *locator_fix(Locator *locator, const char *path);
Place locator_find(Locator *locator, uint64_t address);

/* Its two steps. The first gives NULL if no ELF file is mapped there. */
const Image *locator_image(Locator *locator, const Mapping *mapping);
Place locator_place(const Image *image, const char *file, uint64_t linked_address);
