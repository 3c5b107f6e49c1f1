#include "cpu/ir/wide.h"

void extended_evaluate(Cpu *cpu, IrType type, uint32_t aux, uint64_t imm, IrWide *result, const IrWide *a,
                       const IrWide *b)
{
    (void)cpu, (void)type, (void)aux, (void)imm, (void)result, (void)a, (void)b;
    __builtin_trap(); /* no guest uses 80-bit floats yet */
}
