#include "cpu/ir/wide.h"

void vector_evaluate(FloatEnv *env, IrType type, uint32_t aux, uint64_t imm, IrWide *result, const IrWide *a,
                     const IrWide *b, const IrWide *c)
{
    (void)env, (void)type, (void)aux, (void)imm, (void)result, (void)a, (void)b, (void)c;
    __builtin_trap(); /* no guest uses vectors yet */
}
