/* Random text from a grammar. A rule's text is a list of choices, of which the first must not recurse:
 *
 *     a|b  {a|b}    a choice                      <rule>        that rule's text
 *     <1..8>        a number                      <rule*4>      one to four items of it, each ending a line
 *     <0..64/8>     a multiple of 8               <rule=a> <a>  keeps the text under a letter, and repeats it
 *     @1            a label of this use's own     \|            the character itself
 *
 * Each text shuns some choices of each rule, since an even mix never does one thing for long. */
#pragma once

#include <stddef.h>

#include "tests/differential/random.h"

typedef struct Writer Writer;

/* Of the rules with one name, the first that fits the variant serves. */
typedef struct {
    const char *name, *text;
    unsigned variants;             /* a set of bits, or 0 for all */
    void (*write)(Writer *writer); /* in place of a text */
} Rule;

/* A tape is a seed and then a byte for each item, which changes that item and no other. It may be cut short. */
enum { TAPE_SEED_SIZE = 8, TAPE_SIZE = TAPE_SEED_SIZE + 1024, TAPE_OMIT = 0xff };

enum { WRITER_CAPACITY = 1 << 18 };

struct Writer {
    const Rule *rules, *common_rules; /* the last of each has no name */
    unsigned variant;
    const void *context;
    Random random;
    uint64_t style;
    uint8_t tape[TAPE_SIZE];
    unsigned depth, labels;
    unsigned function; /* the number of the one that is being written */
    size_t length;
    char text[WRITER_CAPACITY];
};

/* Empties the text, and seeds Writer.random. */
void writer_start(Writer *writer, const uint8_t *tape, size_t size);
void writer_expand(Writer *writer, const char *text);
__attribute__((format(printf, 2, 3))) void writer_print(Writer *writer, const char *format, ...);

/* Often near a power of two, or its negative. */
uint64_t edge_value(Random *random);
