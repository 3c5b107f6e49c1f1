/* The assembler: text to bytes, for every architecture. docs/asm.md describes the text. */
#pragma once

#include "decode/arch.h"

#include <tercet/tercet.h>

enum { ASM_MAX_OUTPUT = 256 << 20, ASM_MESSAGE_SIZE = 200 };

/* As tc_assemble and tc_free_assembly, in the default float environment. `arch` may be NULL. */
bool asm_assemble(const Arch *arch, const char *text, size_t length, uint64_t origin, TcAssembly *assembly);
void asm_free(TcAssembly *assembly);
