/* Where a processor may differ from Tercet: what the manuals leave undefined or bound, and what vendors differ on. */
#pragma once

#include "tests/differential/program.h"

/* One run that differs. */
typedef struct {
    const Program *program;
    Window window;
    const Sample *before, *got;
    Sample *want;        /* a row grants its latitude by copying into this from `got` */
    const uint8_t *data; /* the data pages, as they were before the batch */
} Outcome;

typedef struct {
    const char *name, *reason;
    const char *mnemonics; /* NULL for all */
    enum {
        ALWAYS,
        ON_FAULT, /* of the step that faulted */
        ALONE,    /* later steps would spread the difference, so the host judges no sequence with the instruction */
        VARIES,   /* the same, and the engines may differ too */
    } scope;
    void (*grant)(const Outcome *outcome, const Step *step);
    bool (*applies)(const Insn *insn); /* NULL if to every form */
} Latitude;

/* A NULL name ends the table. */
enum { LATITUDE_CAPACITY = 64 };
extern const Latitude latitudes[];

/* Applies rows until the samples are the same, and says whether they are. It counts the row that settled it. */
bool latitude_reconcile(const Outcome *outcome, bool between_engines, uint64_t uses[LATITUDE_CAPACITY]);
/* Whether the two may differ outside the window too: one ran on where the other faulted, or stored a part. */
bool may_store_differently(const Outcome *outcome);
bool outcome_agrees(const Outcome *outcome);
/* Whether an instruction must be kept out of sequences. */
bool must_stand_alone(const Insn *insn, bool host_judges);

Flags flags_read(const Insn *insn);
/* Which flags are undefined after an instruction, given those before it. Without a state, which may be. */
Flags flags_after(const Insn *insn, Flags undefined, const State *before);
