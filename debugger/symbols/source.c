/* The paths and the text of source files. */
#include <dwarf.h>
#include <sys/stat.h>

#include "debugger/symbols/internal.h"
#include "decode/basics.h"

enum { LARGEST_SOURCE = 256 << 20 };

typedef struct SourceFile {
    UT_hash_handle hh;
    char *path;
    bool is_read;
    char **lines;
    size_t line_count;
} SourceFile;

static SourceFile *source_at(Symbols *symbols, const char *path)
{
    SourceFile *source;

    HASH_FIND_STR(symbols->sources, path, source);
    if (!source) {
        source = surely(calloc(1, sizeof *source));
        source->path = surely(strdup(path));
        HASH_ADD_STR(symbols->sources, path, source);
    }
    return source;
}

void source_free_all(Symbols *symbols)
{
    SourceFile *source = symbols->sources;

    HASH_CLEAR(hh, symbols->sources);
    for (SourceFile *next; source; source = next) {
        next = source->hh.next;
        while (source->line_count)
            free(source->lines[--source->line_count]);
        free(source->lines);
        free(source->path);
        free(source);
    }
}

static const char *within(const char *folder, const char *path)
{
    size_t length = strlen(folder);

    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

void source_name(Symbols *symbols, Dwarf_Die *unit, const char *name, SourceLine *line)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)) ?: "";
    const char *relative = within(folder, name);
    bool is_whole = *name == '/' || relative || !*folder;
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s%s%s", is_whole ? "" : folder, is_whole ? "" : "/", name);
    line->path = source_at(symbols, path)->path;
    line->file = relative && *(dwarf_diename(unit) ?: "") != '/' ? relative : name;
}

static FILE *open_source(const char *path)
{
    struct stat status;

    return !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size <= LARGEST_SOURCE ? fopen(path, "re")
                                                                                               : NULL;
}

/* As in GDB, a file that has moved is looked for in the current folder. */
static const SourceFile *read_source(Symbols *symbols, const char *path)
{
    SourceFile *source = source_at(symbols, path);
    FILE *file = source->is_read ? NULL : open_source(path) ?: open_source(basename(path));
    char *text = NULL;
    size_t capacity = 0;

    source->is_read = true;
    if (!file)
        return source;
    for (ssize_t length; (length = getline(&text, &capacity, file)) > 0;) {
        while (length && (text[length - 1] == '\n' || text[length - 1] == '\r'))
            text[--length] = '\0';
        *APPEND(source->lines, source->line_count) = surely(strdup(without_byte_order_mark(text)));
    }
    free(text);
    fclose(file);
    return source;
}

const char *symbols_source_text(Symbols *symbols, const char *path, unsigned line)
{
    const SourceFile *source = read_source(symbols, path);

    return line && line <= source->line_count ? source->lines[line - 1] : NULL;
}

unsigned symbols_source_length(Symbols *symbols, const char *path)
{
    return (unsigned)read_source(symbols, path)->line_count;
}
