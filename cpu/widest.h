/* For the few C functions whose speed rests on the host's vectors. */
#pragma once

#include "decode/basics.h"

#ifdef __x86_64__
#define FOR_WIDEST_HOST __attribute__((target_clones("avx2", "default")))
#else
#define FOR_WIDEST_HOST
#endif

/* What such a function calls must become part of it. */
#define WIDEST_INLINE ALWAYS_INLINE
