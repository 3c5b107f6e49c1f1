/* Tercet's side: a machine that interprets and one that compiles, each with its own memory. */
#pragma once

#include "machine/machine.h"
#include "tests/differential/program.h"

typedef struct {
    Memory *memory;
    Machine *machine;
    X86Cpu *x86;
    bool is_wide; /* as the program that is loaded */
} Subject;

typedef struct {
    unsigned bits;
    Memory *memories[2]; /* the first has a base of 0, as a program that runs alone does */
    Subject interp, jit;
    Engine compiler;
    uint64_t jit_executed, jit_interpreted; /* by the compiling machines that have ended, less their warming up */
} Engines;

const Guest *guest_of(unsigned bits);
void engines_create(Engines *engines, unsigned bits);
void engines_destroy(Engines *engines);
/* Starts with new machines. Code is compiled differently by ENGINE_AUTO, and for the memory whose base is not 0. */
void engines_restart(Engines *engines, Engine compiler, bool jit_has_base);
/* Loads the code at Program.slot and the data pages, ready for the batch to run compiled. */
void engines_load(Engines *engines, const Program *program, const uint8_t *data, const Shared *batch);

/* Returns how many instructions it completed. */
uint64_t subject_run(Subject *subject, const Sample *before, Window window, Sample *after);
const uint8_t *subject_data(const Subject *subject);
