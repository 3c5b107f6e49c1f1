/* The values that `same_as` tries: edges, the code's own constants, pointers and random bits, from a fixed seed. */
#pragma once

#include "verify/program.h"

enum { MOST_CONSTANTS = 32, MOST_ROVING = 8, EXTENDED_SIZE = 10 };

typedef struct {
    uint64_t state, last;
    uint64_t constants[MOST_CONSTANTS];
    unsigned constant_count;
    int roving[MOST_ROVING]; /* registers that lie in no fixed whole one, such as mm0 */
    unsigned roving_count;
    unsigned word_bits;
    enum { MOOD_ONE_EDGE, MOOD_MIXED, MOOD_ONE_KIND } mood;
    unsigned kind;
} Inputs;

/* Notes the numbers in the code of a machine, and the roving registers that it names. */
void inputs_learn(Inputs *inputs, TcMachine *machine, const Program *program);
/* The first trials give one edge to every word, and trial 0 gives 0. The rest are random. */
unsigned inputs_edge_trials(const Inputs *inputs);
void inputs_begin_trial(Inputs *inputs, unsigned trial);
/* Fills a register, or memory, with words of `bits` or, if that is 0, of a size that it picks. */
void inputs_fill(Inputs *inputs, uint8_t *bytes, size_t size, unsigned bits, bool big_endian);
/* Fills an x87 register with a double. Random bits would mostly be no number at all. */
void inputs_fill_extended(Inputs *inputs, uint8_t bytes[EXTENDED_SIZE]);
