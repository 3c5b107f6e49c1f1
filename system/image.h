/* An ELF file: its architecture, segments and symbols. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

typedef struct {
    uint64_t address, size;
    const char *name;
    uint16_t section;
    uint8_t rank; /* among symbols at one address, the highest names it best */
    bool is_data;
    bool is_resolver; /* it chooses the function that the name stands for */
} ImageSymbol;

typedef struct {
    Elf *elf;
    int file;
    uint64_t size;
    GElf_Ehdr header;
    const char *arch;    /* as --arch names it; NULL if Tercet has no such architecture */
    GElf_Phdr *segments; /* header.e_phnum of them; those that are loaded lie within the file */
    ImageSymbol *symbols;
    size_t symbol_count;
} Image;

enum { IMAGE_ERROR_SIZE = 160 };

/* These return NULL on failure, with errno set (ENOEXEC for a bad file) and the cause in `error`, without the path.
 * image_adopt takes over the descriptor, whatever the result. */
Image *image_open(const char *path, char error[IMAGE_ERROR_SIZE]);
Image *image_adopt(int file, char error[IMAGE_ERROR_SIZE]);
void image_close(Image *image);
/* Closes the descriptor. What has been read, symbols included, can still be used. */
void image_release_file(Image *image);

/* The first segment of a type, or NULL. */
const GElf_Phdr *image_segment(const Image *image, uint32_t type);
/* Finds the address at which a byte of the file is linked. */
bool image_address_of(const Image *image, uint64_t offset, uint64_t *address);

/* Fills Image.symbols, in order of address, from the symbol table or else the dynamic one. A damaged table gives fewer.
 */
void image_read_symbols(Image *image);
void image_sort_symbols(Image *image);
/* The symbol that an address lies in, or NULL. One that has no size reaches to the next. */
const ImageSymbol *image_symbol_at(const Image *image, uint64_t address);

/* An entry of either kind of table, which may be NULL. One of SHT_REL has its addend in the code, and here gets 0. */
bool image_read_relocation(Elf_Data *table, int index, GElf_Rela *entry);
