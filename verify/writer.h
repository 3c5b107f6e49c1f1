/* Finds the instruction that last wrote a wrong value, by running the case again. */
#pragma once

#include "verify/report.h"

/* The machine stands at the start of a run of `executed` instructions. */
Writer writer_of_register(TcMachine *machine, const RegisterPair *mismatch, uint64_t executed);
Writer writer_of_pc(TcMachine *machine, uint64_t executed);
Writer writer_of_memory(TcMachine *machine, const MemoryPair *mismatch, uint64_t executed);
