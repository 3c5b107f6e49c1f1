/* The part of a target that has one processor, and checked memory whose map does not change. A checkpoint is a copy
 * that shares its unchanged pages with the last one. */
#pragma once

#include "debugger/target.h"

typedef struct {
    Target target;
    Cpu *cpu;
    struct Area *areas;
    size_t area_count, page_count;
    Checkpoint *last; /* that was made or restored */
    size_t size;
} Solo;

/* `own` is whatever else a checkpoint must hold. Fails when memory runs out; solo_close must follow either way. */
bool solo_open(Solo *solo, Machine *machine, Cpu *cpu, void *own, size_t own_size);
void solo_close(Solo *solo);

void solo_interrupt(Target *target);
bool solo_thread_at(Target *target, size_t index, TargetThread *thread);
unsigned solo_running(Target *target);
bool solo_read(Target *target, uint64_t address, void *bytes, size_t size);
bool solo_write(Target *target, uint64_t address, const void *bytes, size_t size);
Checkpoint *solo_save(Target *target);
bool solo_restore(Target *target, const Checkpoint *checkpoint);
void solo_drop(Target *target, Checkpoint *checkpoint);
size_t solo_history_size(Target *target);
