/* The lines that `tercet disasm` prints. */
#pragma once

#include "system/image.h"

enum { WORD_SIZE = 4 };

/* Lists bytes that lie at `address`, for a processor with these SparcFeatures. */
void list_bytes(const uint8_t *bytes, size_t size, uint64_t address, uint32_t features);
/* Lists an ELF file's code, with its symbols. Returns what is wrong with the file, or NULL. */
const char *list_image(Image *image, uint32_t features);
