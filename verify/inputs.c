#include "verify/inputs.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "verify/random.h"

enum { CORNER, POWER, SMALL, FLOAT, CONSTANT, NEAR_LAST, POINTER, SHORT_RANDOM, RANDOM, KIND_COUNT };
enum { EDGES_PER_BIT = 3, EDGES_PER_CONSTANT = 6, POINTERS = 0x40000000 };

static void learn_constant(Inputs *inputs, uint64_t constant)
{
    for (unsigned i = 0; i < inputs->constant_count; i++)
        if (inputs->constants[i] == constant)
            return;
    if (inputs->constant_count < MOST_CONSTANTS)
        inputs->constants[inputs->constant_count++] = constant;
}

static void learn_registers(Inputs *inputs, const TcArch *arch, char *text)
{
    for (char *word; (word = strtok_r(text, " ,", &text));) {
        int number = tc_find_register(arch, word);
        bool is_new = number >= 0 && tc_register(arch, number).whole < 0;

        for (unsigned i = 0; i < inputs->roving_count; i++)
            is_new &= inputs->roving[i] != number;
        if (is_new && inputs->roving_count < MOST_ROVING)
            inputs->roving[inputs->roving_count++] = number;
    }
}

void inputs_learn(Inputs *inputs, TcMachine *machine, const Program *program)
{
    enum { MOST_BYTES = 4096 };
    char text[TC_TEXT_SIZE];

    inputs->word_bits = tc_address_bits(program->arch);
    for (size_t offset = 0, length = 1; length && offset < program->code_size && offset < MOST_BYTES;
         offset += length) {
        length = tc_disassemble(machine, TC_SNIPPET_ADDRESS + offset, text);
        for (char *c = text; length && *c && c[1]; c++)
            if (!isalnum((unsigned char)*c) && isdigit((unsigned char)c[1]))
                learn_constant(inputs, strtoull(c + 1, NULL, 0));
        if (length)
            learn_registers(inputs, program->arch, text);
    }
}

unsigned inputs_edge_trials(const Inputs *inputs)
{
    return EDGES_PER_BIT * inputs->word_bits + EDGES_PER_CONSTANT * inputs->constant_count;
}

static uint64_t edge(const Inputs *inputs, unsigned index)
{
    unsigned powers = EDGES_PER_BIT * inputs->word_bits;

    if (index < powers) {
        uint64_t power = 1ULL << index / EDGES_PER_BIT;

        return (uint64_t[]){power - 1, power, -power}[index % EDGES_PER_BIT];
    }
    index -= powers;

    uint64_t constant = inputs->constants[index / EDGES_PER_CONSTANT];

    return (index % 2 ? -constant : constant) + index / 2 % 3 - 1;
}

void inputs_begin_trial(Inputs *inputs, unsigned trial)
{
    inputs->state = trial;
    inputs->state = next_random(&inputs->state);
    inputs->mood = trial < inputs_edge_trials(inputs) ? MOOD_ONE_EDGE : trial % 2 ? MOOD_MIXED : MOOD_ONE_KIND;
    inputs->last = inputs->mood == MOOD_ONE_EDGE ? edge(inputs, trial) : 0;
    inputs->kind = trial % 4 ? trial / 4 % KIND_COUNT : CORNER;
}

/* Zeros, denormals, numbers near 1 and near the integers' limits, the largest, infinities and NaNs. */
static uint64_t float_edge(uint64_t random, unsigned bits)
{
    unsigned fraction_bits = bits == 64 ? 52 : 23;
    uint64_t top = bits == 64 ? 0x7ff : 0xff, bias = top / 2, one = 1ULL << fraction_bits;
    uint64_t exponent = (uint64_t[]){0, 1, bias - 1, bias, bias + 1, bias + 31, top - 1, top}[random % 8];
    uint64_t fraction = (uint64_t[]){0, 0, 1, one / 2, one / 4, one - 1, random >> 12, random >> 12}[random / 8 % 8];

    return (random >> 6 & 1) << (bits - 1) | exponent << fraction_bits | (fraction & (one - 1));
}

static uint64_t random_word(Inputs *inputs, unsigned bits)
{
    uint64_t random = next_random(&inputs->state), half = 1ULL << (bits - 1), nudge = (random >> 40) % 3 - 1;

    switch (inputs->mood == MOOD_MIXED ? (random >> 48) % KIND_COUNT : inputs->kind) {
    case CORNER: return (uint64_t[]){0, 1, -1, half, half - 1, INT32_MIN, INT32_MAX, UINT32_MAX}[random % 8];
    case POWER: return (random & 64 ? -(1ULL << random % bits) : 1ULL << random % bits) + nudge;
    case SMALL: return random % 80 - 8;
    case FLOAT: return float_edge(random, bits == 64 ? 64 : 32);
    case CONSTANT:
        return edge(inputs,
                    inputs_edge_trials(inputs) - 1 - random % (EDGES_PER_CONSTANT * inputs->constant_count + 1));
    case NEAR_LAST: return (inputs->last ?: random) + nudge;
    case POINTER: return POINTERS + random % 16 * 16;
    case SHORT_RANDOM: return next_random(&inputs->state) >> (64 - bits) >> random % bits;
    default: return next_random(&inputs->state);
    }
}

void inputs_fill(Inputs *inputs, uint8_t *bytes, size_t size, unsigned bits, bool big_endian)
{
    if (!bits && inputs->mood == MOOD_ONE_EDGE)
        bits = inputs->word_bits;
    else if (!bits)
        bits = (unsigned[]){8, 16, 32, 32, 32, 64, 64, 64}[next_random(&inputs->state) % 8];
    for (size_t at = 0, word = (bits + 7) / 8; at < size; at += word) {
        if (inputs->mood != MOOD_ONE_EDGE)
            inputs->last = random_word(inputs, bits);

        uint64_t ordered = big_endian ? __builtin_bswap64(inputs->last << (64 - bits)) : inputs->last;

        /* The next word overwrites what is too much. */
        if (at + sizeof ordered <= size)
            memcpy(bytes + at, &ordered, sizeof ordered);
        else
            memcpy(bytes + at, &ordered, size - at);
    }
    if (bits < 8)
        *bytes &= (1U << bits) - 1;
}

void inputs_fill_extended(Inputs *inputs, uint8_t bytes[EXTENDED_SIZE])
{
    double number;

    inputs_fill(inputs, (uint8_t *)&number, sizeof number, 64, false);
    memcpy(bytes, &(long double){number}, EXTENDED_SIZE);
}
