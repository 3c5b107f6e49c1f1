/* The assembler: text to bytes, for every architecture. docs/asm.md describes the text. */
#pragma once

#include "decode/arch.h"

#include <stddef.h>

enum {
    ASM_MAX_TEXT = 1 << 30,
    ASM_MAX_OUTPUT = 256 << 20,
    ASM_MAX_ERRORS = 20,
    ASM_MESSAGE_SIZE = 200,
};

typedef struct {
    size_t offset;         /* into the text */
    unsigned line, column; /* both from 1; the column counts bytes */
    char message[ASM_MESSAGE_SIZE];
} AsmError;

typedef struct {
    const char *name;
    uint64_t address;
} AsmLabel;

typedef struct {
    uint8_t *bytes;
    size_t size;
    size_t code_size; /* of .text, which comes first; any other sections follow it */
    uint64_t origin;  /* as it was given, unless the text is a listing with addresses of its own */
    AsmLabel *labels; /* the named ones, in the order of the text */
    size_t label_count;
    const AsmError *errors; /* in the order of the text; the assembler gives up at ASM_MAX_ERRORS */
    size_t error_count;
} Assembly;

/* Assembles `length` bytes of text for the address `origin`. Gives true and the bytes, or false and at least one error.
 * Either way the caller ends with asm_free. */
bool asm_assemble(const Arch *arch, const char *text, size_t length, uint64_t origin, Assembly *assembly);
void asm_free(Assembly *assembly);
