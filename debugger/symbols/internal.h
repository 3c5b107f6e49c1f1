/* What the files of debugger/symbols share, and debugger/expression with them. */
#pragma once

#include <elfutils/libdw.h>
#include <limits.h>
#include <stdio.h>
#include <uthash.h>

#include "cpu/check/check.h"
#include "cpu/frames.h"
#include "debugger/symbols/stack.h"
#include "verify/support.h"

/* A name at the top level of a compilation unit. */
typedef struct {
    UT_hash_handle hh; /* its key is the name */
    Dwarf_Die *dies;
    size_t count;
} GlobalName;

typedef struct {
    uint64_t start, end;
    Dwarf_Die die;
} UnitRange;

/* An ELF file, wherever and whenever it is mapped. Its addresses are those at which it is linked. */
typedef struct ModuleFile {
    struct ModuleFile *next;
    char *path;
    const Image *image;
    Elf *elf;
    enum { FILE_PROGRAM, FILE_LIBRARY, FILE_LOADER } role; /* in the order in which names are looked up */
    char *debug_path;                                      /* of a separate debug file */
    bool has_own_dwarf;

    /* Each of the rest is made on first use. */
    bool tried_debug_image, tried_dwarf, tried_frames, tried_names, tried_stubs;
    Image *debug_image;
    Image stubs;
    Elf *debug_elf;
    Dwarf *dwarf;
    Dwarf_CFI *eh_frame;
    UnitRange *units;
    size_t unit_count;
    GlobalName *names;
} ModuleFile;

typedef struct {
    ModuleFile *file;
    uint64_t start, end, bias;
} Module;

typedef struct SignalReturn SignalReturn;

/* What unwinding has found out about one site in a module. */
typedef struct {
    bool is_filled, is_interrupted;
    uint64_t site, pc;
    Dwarf_Frame *row;
    const SignalReturn *signal_return;
    bool has_left_window;
    unsigned inlined;
} SiteFacts;

enum { SITE_CACHE_SIZE = 251, MOST_DWARF_REGISTERS = 128 };

struct Symbols {
    const Guest *guest;
    const GuestFrames *frames;                 /* NULL if the guest has no stack */
    int dwarf_registers[MOST_DWARF_REGISTERS]; /* as cpu/registers.h numbers them, or -1 */
    Memory *memory;
    Locator *locator;
    ModuleFile *files;
    Module *modules;
    size_t module_count;
    Module fixed;
    unsigned generation; /* it grows when the modules change */
    Image labels;
    bool labels_are_sorted;
    struct SourceFile *sources;
    struct Demangled *demangled;
    SiteFacts sites[SITE_CACHE_SIZE];
};

static inline unsigned symbols_word_size(const Symbols *symbols)
{
    return symbols->guest->address_bits / 8;
}

static inline uint64_t symbols_wrap(const Symbols *symbols, uint64_t address)
{
    return symbols->guest->address_bits == 32 ? (uint32_t)address : address;
}

/* The separate debug files of libraries are large and compressed, so they are searched only for what others lack. */
static inline bool file_is_quick(const ModuleFile *file)
{
    return file->has_own_dwarf || file->role == FILE_PROGRAM;
}

/* modules.c. A Module lasts until the next symbols_refresh, and its file as long as the Symbols. */
const Module *module_at(const Symbols *symbols, uint64_t address);
const Module *module_of(const Symbols *symbols, const ModuleFile *file);

/* files.c */
ModuleFile *file_open(const char *path, const Image *image);
void file_close(ModuleFile *file);
/* The fullest table of symbols. */
const Image *file_symbols(ModuleFile *file);
/* The entries of its linkage tables, as in "puts@plt". In stubs.c. */
const Image *file_stubs(ModuleFile *file);
bool file_has_stub_at(ModuleFile *file, uint64_t address);
/* These may give NULL. */
Dwarf *file_dwarf(ModuleFile *file);
Elf_Scn *file_section(const ModuleFile *file, const char *name, GElf_Shdr *header);
Elf_Data *file_relocations(const ModuleFile *file, const char *suffix);
/* The row of the unwind tables for an address, to be freed. */
Dwarf_Frame *file_unwind_row(ModuleFile *file, uint64_t address);

/* names.c */
/* Whether a name ends with a tail, which is all of it or comes after one of the separators. */
bool ends_with_parts(const char *name, const char *tail, const char *separators);
/* The table that names an address in the module. */
const Image *module_names_at(const Module *module, uint64_t address);
const ImageSymbol *image_symbol_named(const Image *image, const char *name, const ImageSymbol *after);
const Image *symbols_labels(Symbols *symbols);
/* For an image whose names are its own. */
void image_add_symbol(Image *image, char *name, uint64_t address, uint64_t size);
void image_free_symbols(Image *image);

/* demangle.c. The name, which may be NULL, must last as long as the Symbols. One that is not mangled stays as it is. */
const char *symbols_readable(Symbols *symbols, const char *name, bool has_parameters);
/* Whether a user's name means this one. It may leave out the parameters, and classes and namespaces from the left. */
bool symbols_is_cxx_name(Symbols *symbols, const char *mangled, const char *name);
void demangled_free_all(Symbols *symbols);

/* threads.c. A thread-local symbol's address is its offset in the block. */
bool module_thread_block(const Subject *subject, const Module *module, uint64_t *address);
bool file_thread_symbol(const ModuleFile *file, const char *name, ImageSymbol *found);

/* units.c */
enum { MOST_SCOPES = 48 };

/* The function around an address, and the blocks and inlined functions in it, outermost first. */
typedef struct {
    const Module *module;
    Dwarf_Die unit;
    Dwarf_Die dies[MOST_SCOPES];
    unsigned count;
    unsigned function; /* the innermost of them that is a function */
    bool has_callee;   /* if so, dies[count] is a function that is inlined here */
} Scopes;

#define EACH_CHILD(child, parent) \
    for (bool more = !dwarf_child(parent, &(child)); more; more = !dwarf_siblingof(&(child), &(child)))

/* Gives the next compilation unit. The cursor starts as NULL. */
bool file_next_unit(ModuleFile *file, Dwarf_CU **cursor, Dwarf_Die *unit);
bool file_unit_at(ModuleFile *file, uint64_t address, Dwarf_Die *unit);
const GlobalName *file_find_name(ModuleFile *file, const char *name);
/* Leaves out `inner_frames` inlined functions. It fails if no unit holds the address; `count` may be 0 even so. */
bool scopes_at(const Symbols *symbols, uint64_t address, unsigned inner_frames, Scopes *scopes);
unsigned scopes_inlined(Scopes *scopes);
/* These follow a DIE to its origin or specification. */
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);
bool die_reference(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);
bool die_entry(Dwarf_Die *function, uint64_t *address);

/* lines.c */
typedef struct {
    uint64_t address;
    const char *name;
    unsigned line;
    bool is_statement, ends_sequence, ends_prologue;
} LineRow;

LineRow line_row(Dwarf_Lines *lines, size_t index);
/* The address after the prologue of a function with this entry. */
uint64_t symbols_skip_prologue(Symbols *symbols, uint64_t entry, uint64_t end);
/* Takes a file and a line from two attributes of a DIE. */
bool symbols_line_of(Symbols *symbols, Dwarf_Die *die, unsigned file_attribute, unsigned line_attribute,
                     SourceLine *line);

/* resolve.c. A SymbolVisitor whose context is a Nearest. */
void symbols_offer_name(void *nearest, const char *name, uint64_t address);

/* source.c */
/* Sets SourceLine.file and path, from a name in a unit's table. */
void source_name(Symbols *symbols, Dwarf_Die *unit, const char *name, SourceLine *line);
void source_free_all(Symbols *symbols);

/* signal_frames.c */
const SignalReturn *signal_return_at(const Subject *subject, uint64_t pc);
/* Takes the pc and the saved registers from the signal's frame. */
bool signal_unwind(const Subject *subject, const SignalReturn *code, const StackFrame *frame, StackFrame *caller);

/* stack.c */
bool subject_read_number(const Subject *subject, uint64_t address, unsigned size, uint64_t *number);
FrameRegister register_saved_at(const Subject *subject, uint64_t address);
