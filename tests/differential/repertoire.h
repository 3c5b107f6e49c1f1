/* The forms that a run draws on. */
#pragma once

#include "tests/differential/forms.h"
#include "tests/differential/random.h"

typedef struct {
    const Catalogue *catalogue;
    unsigned longest; /* sequence */
    const Form **forms;
    unsigned form_count;
    struct {
        ZydisMnemonic mnemonics[MNEMONICS];
        unsigned count;
    } families[FAMILIES];
    bool chosen[MNEMONICS];
} Repertoire;

/* `only`, unless it is NULL, and `skip` are lists of mnemonics and families. */
void repertoire_create(Repertoire *repertoire, const Catalogue *catalogue, const char *only, const char *skip);
void repertoire_destroy(Repertoire *repertoire);

Family pick_family(const Repertoire *repertoire, Random *random);
const Form *pick_form(const Repertoire *repertoire, Random *random, Family family);
