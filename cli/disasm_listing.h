/* The lines that `tercet disasm` prints. */
#pragma once

#include "decode/arch.h"
#include "system/image.h"

/* Lists SPARC or x86 bytes that lie at `address`, and returns how many. If more will follow, it leaves the last few for
 * then. */
size_t list_bytes(const uint8_t *bytes, size_t size, uint64_t address, const Arch *arch, bool more);
/* These return what has gone wrong, or NULL. */
/* Lists an R600 program or bare ALU groups. */
const char *list_r600_bytes(const uint8_t *bytes, size_t size, const Arch *arch);
/* Lists an ELF file's code, with its symbols. */
const char *list_image(Image *image, const Arch *arch);
