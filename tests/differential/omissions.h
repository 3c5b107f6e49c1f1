/* The instructions that no test holds. */
#pragma once

#include "tests/differential/forms.h"

typedef struct {
    const char *name, *reason;
    const char *mnemonics;
    bool (*applies)(const Insn *insn); /* NULL if it always does */
} Omission;

/* A NULL name ends the table. */
extern const Omission omissions[];

const Omission *omission_of(const Insn *insn);
/* Whether all forms of the mnemonic are left out. */
bool mnemonic_is_omitted(ZydisMnemonic mnemonic);
/* Whether an encoding that Zydis refuses could be an instruction on some host. */
bool may_be_newer_instruction(const Fields *fields);
