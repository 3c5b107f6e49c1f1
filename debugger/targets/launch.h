/* A kernel's or a shader's launch, as a Target. One compute unit runs the work-groups in order. The wavefronts of the
 * group at hand are the threads, numbered through the whole launch. */
#pragma once

#include "debugger/target.h"
#include "system/gpu/gpu.h"

/* Takes the launch, with its program and its chip. `on_end` is called when the outputs are ready, and again if the user
 * changes the past and runs to the end once more. `on_close`, which may be NULL, is the last use of
 * the context. Returns NULL when memory runs out. */
Target *launch_target_create(GpuWork *work, void (*on_end)(void *context), void (*on_close)(void *context),
                             void *context);
/* Where the function has been loaded. */
uint64_t launch_target_entry(const Target *target);
/* How many of a shader's pixels or vertices have been given out by now. */
uint64_t launch_target_items_done(const Target *target);
