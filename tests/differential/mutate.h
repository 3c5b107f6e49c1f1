/* Random encodings of a form, and of what lies near it. */
#pragma once

#include "tests/differential/forms.h"
#include "tests/differential/random.h"

typedef struct {
    Random *random;
    const Catalogue *catalogue;
    uint16_t favourites; /* the register numbers to prefer, so that instructions feed each other */
    bool near;           /* displacements from a base stay small and aligned, so that operands can share it */
} Mutator;

/* Each may fail, and can then be tried again. */
bool mutate_form(Mutator *mutator, const Form *form, Insn *insn);
/* Gives an encoding that is likely to be invalid. */
bool mutate_wildly(Mutator *mutator, const Form *form, Insn *insn);
/* Rewrites a field, of a size in bits, and decodes the instruction again. */
void insn_patch(Insn *insn, unsigned offset, unsigned size, uint64_t value);
