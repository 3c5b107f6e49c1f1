/* C++ names, by the C++ runtime's demangler. */
#include "debugger/symbols/internal.h"
#include "decode/basics.h"

char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

typedef struct Demangled {
    UT_hash_handle hh;
    const char *mangled;
    char *whole, *bare;
} Demangled;

static char *demangle(const char *name)
{
    return after_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, &(int){0}) : NULL;
}

/* Cuts off the last pair of brackets, and what follows it. */
static char *without_parameters(char *name)
{
    char *end = strrchr(name, ')');

    if (!end || strstr(end, "::"))
        return name;
    for (int depth = 0; end > name; end--) {
        depth += (*end == ')') - (*end == '(');
        if (!depth) {
            *end = '\0';
            break;
        }
    }
    return name;
}

const char *symbols_readable(Symbols *symbols, const char *name, bool has_parameters)
{
    Demangled *entry;

    HASH_FIND_PTR(symbols->demangled, &name, entry);
    if (!entry) {
        char *whole = name ? demangle(name) : NULL;

        if (!whole)
            return name;
        entry = surely(malloc(sizeof *entry));
        *entry = (Demangled){.mangled = name, .whole = whole, .bare = without_parameters(surely(strdup(whole)))};
        HASH_ADD_PTR(symbols->demangled, mangled, entry);
    }
    return has_parameters ? entry->whole : entry->bare;
}

void demangled_free_all(Symbols *symbols)
{
    Demangled *entry = symbols->demangled;

    HASH_CLEAR(hh, symbols->demangled);
    for (Demangled *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry->whole);
        free(entry->bare);
        free(entry);
    }
}

/* A mangled name holds each plain word of the readable one, so most need no demangling. */
bool symbols_is_cxx_name(Symbols *symbols, const char *mangled, const char *name)
{
    char word[NAME_MAX];

    snprintf(word, sizeof word, "%.*s", (int)strcspn(name, ":(<~ "), name);
    if (!after_prefix(mangled, "_Z") || strchr(mangled, '.') ||
        (strcmp(word, "std") != 0 && !after_prefix(word, "operator") && !strstr(mangled, word)))
        return false;
    return ends_with_parts(symbols_readable(symbols, mangled, false), name, ": ") ||
           ends_with_parts(symbols_readable(symbols, mangled, true), name, ": ");
}
