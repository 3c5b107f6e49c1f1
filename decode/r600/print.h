/* R600 instructions and programs as text, in the syntax of docs/r600-syntax.md. All of it assembles to the same bytes.
 */
#pragma once

#include "decode/r600/r600.h"

enum { R600_TEXT_SIZE = 1536 };

/* Each writes one line and returns its length. What has no other text, a malformed group too, comes out as .word. */
size_t r600_print_cf(const R600Cf *cf, R600Generation generation, char text[R600_TEXT_SIZE]);
size_t r600_print_fetch(const R600Fetch *fetch, R600Generation generation, char text[R600_TEXT_SIZE]);
size_t r600_print_group(const R600Group *group, R600Generation generation, char text[R600_TEXT_SIZE]);

/* Hears of one line of a listing, and of the bytes that it stands for. A label or a heading has none. */
typedef void R600LineHook(void *context, size_t offset, size_t size, const char *text);

typedef struct {
    const uint8_t *bytes;
    R600Generation generation;
    R600LineHook *line;
    void *context;
} R600Listing;

/* These list the bytes from `start` to `end`. */
/* A CF program with its clauses, and the rest as data. Gives false when memory runs out. */
bool r600_list_program(const R600Listing *listing, size_t start, size_t end);
/* ALU groups with no CF program. */
void r600_list_groups(const R600Listing *listing, size_t start, size_t end);
void r600_list_data(const R600Listing *listing, size_t start, size_t end);
