/* Judges the arguments of a kernel that has no signature, by the constants that its code reads. */
#pragma once

#include "system/gpu/gpu.h"

/* Returns false, with the cause in `error`, if the code shows that it takes more arguments or fewer. */
bool gpu_arguments_are_plausible(const GpuObject *object, const GpuFunction *function, const GpuLaunch *launch,
                                 char error[GPU_ERROR_SIZE]);
