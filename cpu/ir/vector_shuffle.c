#include "cpu/ir/vector.h"

void vector_shuffle_evaluate(const VectorCall *call, IrWide *result)
{
    (void)call, (void)result;
    __builtin_trap(); /* no guest uses these yet */
}
