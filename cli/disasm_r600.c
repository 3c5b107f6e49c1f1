/* The lines that `tercet disasm` prints for R600 code. */
#include "cli/disasm_code.h"
#include "decode/asm/backend.h"
#include "decode/hex.h"
#include "decode/r600/print.h"
#include "decode/r600/snippet.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <sys/param.h>

/* A long run of data shows only its start. */
static void print_line(void *context, size_t offset, size_t size, const char *text)
{
    const Code *code = context;
    const int shown = 2 * (int)MIN(size, size > R600_FETCH_SIZE ? R600_SLOT_SIZE : R600_FETCH_SIZE);
    const int first = MIN(shown, 2 * R600_SLOT_SIZE);
    char hex[2 * R600_FETCH_SIZE + 1];

    *hex_write(hex, code->bytes + offset, shown / 2) = '\0';
    if (size > 0)
        printf("%8zx:\t%.*s%s%s\t", offset, first, hex, shown > first ? " " : "", hex + first);
    fputs_unlocked(text, stdout);
    print_relocations(code, offset, size, "\t# refers to ");
    putchar_unlocked('\n');
}

static R600Listing listing_of(const Code *code)
{
    return (R600Listing){code->bytes, code->arch->variant, print_line, (void *)code};
}

const char *list_r600_bytes(const uint8_t *bytes, size_t size, const Arch *arch)
{
    const Code code = {.bytes = bytes, .size = size, .arch = arch};
    const R600Listing listing = listing_of(&code);

    if (!r600_is_bare(bytes, size, listing.generation))
        return r600_list_program(&listing, 0, size) ? NULL : strerror(ENOMEM);
    r600_list_groups(&listing, 0, size);
    return NULL;
}

/* A name that the assembler would not take as a label becomes a comment. */
static void print_heading(const char *name)
{
    bool is_label = name[asm_word_at(name).length] == '\0' && !isdigit((uint8_t)*name) && strncmp(name, ".L", 2) != 0;

    print_reference(is_label ? "\n" : "\n# ", name, 0, ":\n");
}

const char *list_r600_section(const Code *code)
{
    const R600Listing listing = listing_of(code);
    const ImageSymbol *end = code->symbols->symbols + code->symbols->symbol_count;
    size_t offset = 0;

    if (code->symbols->symbol_count == 0)
        return list_r600_bytes(code->bytes, code->size, code->arch);
    for (const ImageSymbol *symbol = code->symbols->symbols; symbol < end; symbol++) {
        size_t start = symbol->address - code->address;

        if (start < offset || start >= code->size || (symbol + 1 < end && symbol[1].address == symbol->address))
            continue;
        r600_list_data(&listing, offset, start);
        print_heading(symbol->name);

        size_t room = MIN(code->size - start, symbol + 1 < end ? symbol[1].address - symbol->address : SIZE_MAX);
        offset = start + (symbol->size ? MIN(symbol->size, room) : room);
        if (symbol->is_data)
            r600_list_data(&listing, start, offset);
        else if (!r600_list_program(&listing, start, offset))
            return strerror(ENOMEM);
    }
    r600_list_data(&listing, offset, code->size);
    return NULL;
}
