/* What happened when a case ran. */
#pragma once

#include "verify/case.h"

typedef struct {
    uint64_t address;
    char text[TC_TEXT_SIZE]; /* empty if there is no instruction there */
} Instruction;

typedef struct {
    enum { WRITER_NONE, WRITER_FOUND, WRITER_UNKNOWN } kind;
    Instruction instruction;
} Writer;

enum { FLAGS_TEXT_SIZE = 96 };

/* Two values of a register: before and after, or wanted and got. */
typedef struct {
    int number;
    TcRegister r;
    Value from; /* its lane type is the one to show, and it may cover only the first lanes */
    uint8_t to[TC_REGISTER_SIZE];
    bool from_empty, to_empty;
    char flags[FLAGS_TEXT_SIZE]; /* those of a status register that differ, as in "zf=1 cf=0" */
    Writer writer;               /* of a mismatch */
} RegisterPair;

typedef struct {
    uint64_t address;
    size_t size;
    uint8_t *from, *to;
    Writer writer;
} MemoryPair;

typedef struct {
    RegisterPair *registers;
    MemoryPair *memory;
    size_t register_count, memory_count;
} Differences;

typedef struct {
    const char *name;
    char *text;
    Instruction instruction;
    bool is_expected;
} ReportedFinding;

typedef struct {
    unsigned tried, compared;
    bool differs;
    size_t first_input, input_count; /* the settings that were added to the case, for the input that was judged */
} Comparison;

/* It starts zeroed, and ends with report_free. */
typedef struct {
    bool passed;
    TcStop stop;
    bool stopped_well;
    char stop_message[TC_TEXT_SIZE];
    Instruction stopped_at;
    bool is_in_delay_slot; /* it has ended with a transfer still to be made */
    uint64_t pending;
    Writer left_from; /* the last instruction that ran, if control then left the code */
    Differences changes, mismatches;
    ReportedFinding *findings;
    size_t finding_count;
    uint64_t missing_findings; /* as in Case.expected_findings */
    Comparison comparison;     /* with `same_as` */
} Report;

void report_free(Report *report);
