/* The operations on values wider than a word. This function defines them: the interpreter calls it, and the JIT must
 * give the same bits. An operand points at as many bytes as its type has, and at 8 for an integer. */
#pragma once

#include "cpu/ir/ir.h"

/* `result` is zeroed and is no operand. `type` is the result's. */
void vector_evaluate(FloatEnv *env, IrType type, uint32_t aux, uint64_t imm, IrWide *result, const IrWide *a,
                     const IrWide *b, const IrWide *c);
