/* Judges single instructions of AVX-512 and its kin, which few hosts have, by the references in tests/simde. */
#pragma once

#include "tests/differential/latitude.h"

/* Whether the instruction is of those extensions. */
bool model_covers(const Insn *insn);
/* Fills Outcome.want by the `index`th reference for the program's one instruction, and fails if there are no more. What
 * a reference leaves open is taken from Outcome.got, and `is_open` says whether that is everything. */
bool model_predict(const Outcome *outcome, unsigned index, bool *is_open);
