#include "jit/x86_64/vector.h"

bool emit_vector_float(Emitter *e, const IrOp *op)
{
    (void)e, (void)op;
    return false;
}
