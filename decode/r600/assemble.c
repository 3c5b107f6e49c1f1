#include "decode/asm/backend.h"

static void assemble_statement(Asm *as)
{
    asm_error(as, as->at, "this architecture has no instructions yet");
}

const AsmBackEnd r600_assembler = {.comment = '#', .word_size = 4, .statement = assemble_statement};
