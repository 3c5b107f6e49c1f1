/* How the states of two machines differ. */
#pragma once

#include "verify/report.h"

/* Returns whether the register differs, and only then fills in the pair. */
bool differences_read_pair(TcMachine *from, TcMachine *to, int number, RegisterPair *pair);
/* Makes a whole vector's pair that of the narrowest view, such as xmm0 for zmm0, that has all of the difference. */
void differences_narrow(const TcArch *arch, RegisterPair *pair);
/* Everything but the pc. This overwrites the registers of `before`. */
void differences_find_changes(TcMachine *before, TcMachine *after, const Case *c, Differences *changes);
/* Adds the runs of words that differ from `first` to `last`, where both machines have memory. */
void differences_find_memory(TcMachine *from, TcMachine *to, uint64_t first, uint64_t last, Differences *differences);
/* Copies the bytes. */
void differences_add_memory(Differences *differences, uint64_t address, size_t size, const uint8_t *from,
                            const uint8_t *to);
/* Fills in RegisterPair.flags, on a machine whose registers it may overwrite. */
void differences_name_flags(TcMachine *scratch, RegisterPair *pair);
void differences_free(Differences *differences);
