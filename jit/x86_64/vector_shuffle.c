#include "jit/x86_64/vector.h"

bool emit_vector_shuffle(Emitter *e, const IrOp *op)
{
    (void)e, (void)op;
    return false;
}
