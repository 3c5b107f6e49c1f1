/* The lines that `tercet disasm` prints. */
#pragma once

#include "system/image.h"

typedef struct Code Code;

typedef struct {
    const char *name;
    uint32_t variant; /* SparcFeatures, or x86's mode in bits */
    uint8_t unit;     /* every instruction's length is a multiple of this */
    uint8_t longest;
    uint8_t column; /* the width of the bytes in a line */
    /* Prints the line of one instruction and returns its length, or returns 0 if it is cut short. */
    size_t (*print)(const Code *code, size_t offset);
} Architecture;

/* Gives NULL for a name that is no architecture's. */
const Architecture *architecture_named(const char *name);
/* Lists bytes that lie at `address`, and returns how many. If more will follow, it leaves the last few for then. */
size_t list_bytes(const uint8_t *bytes, size_t size, uint64_t address, const Architecture *arch, bool more);
/* Lists an ELF file's code, with its symbols. Returns what is wrong with the file, or NULL. */
const char *list_image(Image *image, const Architecture *arch);
