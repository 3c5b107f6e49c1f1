/* Finds the host instruction that has a given mask. */
#pragma once

#include "jit/x86_64/vector.h"

/* `op` is a VECTOR_SHUFFLE. The form has no mnemonic if no one instruction will do. */
VectorForm match_shuffle(const IrOp *op, const IrWide *mask, uint64_t *immediate);
