/* A Linux program as the loader leaves it. Nothing here can run it. */
#pragma once

#include "cpu/cpu.h"

typedef struct {
    struct Process *process; /* NULL if the loader has refused the file */
    const char *path;
    const Cpu *cpu;
    const void *auxiliary_vector;
    size_t auxiliary_size;
} Loaded;

Loaded load_program(const char *path);
void unload_program(const Loaded *loaded);
