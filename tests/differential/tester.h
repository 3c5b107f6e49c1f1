/* Runs the cases of one mode, and keeps the score. A case is a program with a batch of states. */
#pragma once

#include "tests/differential/engines.h"
#include "tests/differential/host.h"
#include "tests/differential/latitude.h"

typedef struct {
    const char *command;
    uint64_t seed, count;
    uint64_t only_case; /* or ALL_CASES */
    unsigned states, longest, shown;
    const char *only, *skip;
    bool verbose, is_cautious;
} Options;

#define ALL_CASES UINT64_MAX

/* Differences in sequences count under this. */
enum { SEQUENCES = MNEMONICS };

typedef struct {
    uint64_t cases, compared, compared_x87, modelled, engines_only, faults, failed_cases;
    uint64_t latitude_uses[LATITUDE_CAPACITY];
    struct {
        bool compared, engines_only, completed;
        unsigned host_failures, jit_failures, shown;
    } mnemonics[MNEMONICS + 1];
} Score;

typedef struct {
    const Options *options;
    Catalogue catalogue;
    Repertoire repertoire;
    Host host;
    Engines engines;
    Score score;

    uint64_t number, group; /* of the case at hand */
    Program program;
    Pools pools;
    uint8_t data[DATA_SIZE];
    Sample interpreted[BATCH_CAPACITY], compiled, predicted;
} Tester;

void tester_start(Tester *tester, const Options *options, unsigned bits);
void tester_run_case(Tester *tester, uint64_t number);
void tester_stop(Tester *tester);
/* Prints a heading, the command that runs the case at hand again, and its program. */
void tester_print_case(const Tester *tester, const char *heading);
