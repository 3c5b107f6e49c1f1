/* What the user wants to find the origin of, or to watch, for both fronts. */
#pragma once

#include "debugger/debugger.h"
#include "debugger/expression/expression.h"

/* Some bits of a whole register. */
typedef struct {
    unsigned index;
    uint8_t mask[DEBUGGER_VALUE_SIZE];
} RegisterBits;

typedef struct {
    uint64_t address, size;
    RegisterBits bits; /* if the size is 0 */
} Wanted;

/* These two return NULL, or else an escaped sentence. The number is that of a register or a view. */
const char *register_bits(const Subject *subject, int number, RegisterBits *bits);
/* A register needs no $, unless a variable has its name. An address stands for one byte. */
const char *wanted_parse(Evaluator *evaluator, const char *text, const Subject *subject, const StackFrame *frame,
                         Wanted *wanted);
const DebuggerStop *wanted_origin(Debugger *debugger, const Wanted *wanted);
