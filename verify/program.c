#include "verify/program.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/arch.h"
#include "decode/hex.h"
#include "decode/nearest.h"
#include "decode/r600/snippet.h"
#include "system/file.h"
#include "system/gpu/object.h"
#include "verify/object.h"

void program_free(Program *program)
{
    for (size_t i = 0; i < program->symbol_count; i++)
        free(program->symbols[i].name);
    free(program->symbols);
    free(program->bytes);
}

void program_add_symbol(Program *program, const char *name, uint64_t address)
{
    *APPEND(program->symbols, program->symbol_count) = (Symbol){surely(strdup(name)), address};
}

const Symbol *program_symbol_named(const Program *program, const char *name)
{
    for (size_t i = 0; i < program->symbol_count; i++)
        if (strcmp(program->symbols[i].name, name) == 0 && program->symbols[i].address < UNDEFINED_SYMBOLS)
            return &program->symbols[i];
    return NULL;
}

const Symbol *program_symbol_at(const Program *program, uint64_t address)
{
    uint64_t reach = address < TC_SNIPPET_ADDRESS + program->size ? program->size
                     : address >= UNDEFINED_SYMBOLS               ? UNDEFINED_SYMBOL_SIZE
                                                                  : 0;
    const Symbol *best = NULL;

    for (size_t i = 0; i < program->symbol_count; i++) {
        if (address - program->symbols[i].address < reach) {
            best = &program->symbols[i];
            reach = address - best->address;
        }
    }
    return best;
}

bool program_enter_at(Program *program, const char *function, char error[CASE_ERROR_SIZE])
{
    const Symbol *symbol = program_symbol_named(program, function);
    Nearest nearest = nearest_to(function, strlen(function));

    if (symbol && symbol->address - TC_SNIPPET_ADDRESS < program->code_size) {
        program->entry = symbol->address;
        program->is_function = true;
        return true;
    }
    for (size_t i = 0; i < program->symbol_count; i++)
        if (program->symbols[i].address - TC_SNIPPET_ADDRESS < program->code_size)
            nearest_offer(&nearest, program->symbols[i].name);
    return fail_with(error, "no function '%s' is defined%s", function, nearest_hint(&nearest));
}

/* Bare ALU groups get the program that runs them. */
static void complete(Program *program, const Arch *arch)
{
    if (arch->family != ARCH_R600 || program->symbol_count ||
        !r600_is_bare(program->bytes, program->size, arch->variant))
        return;

    uint8_t *groups = program->bytes;

    program->bytes = surely(r600_wrap_groups(groups, program->size, arch->variant, &program->size));
    program->code_size = program->size;
    free(groups);
}

static bool finish(Program *program, char error[CASE_ERROR_SIZE])
{
    const Arch *arch = arch_named(tc_arch_name(program->arch));

    if (!program->code_size)
        return fail_with(error, "has no code");
    if (program->code_size % arch->unit)
        return fail_with(error, "has %zu bytes, but each instruction takes %u", program->code_size, arch->unit);
    complete(program, arch);
    return program->size <= TC_SNIPPET_LIMIT ||
           fail_with(error, "is larger than the limit of %d MiB", TC_SNIPPET_LIMIT >> 20);
}

bool program_from_hex(Program *program, const char *hex, char error[CASE_ERROR_SIZE])
{
    program->entry = TC_SNIPPET_ADDRESS;
    program->bytes = surely(malloc(strlen(hex) / 2 + 1));
    if (!hex_parse(hex, program->bytes, &program->size, error))
        return false;
    program->code_size = program->size;
    return finish(program, error);
}

static bool assemble(Program *program, const char *text, size_t length, const char *function,
                     char error[CASE_ERROR_SIZE])
{
    TcAssembly assembly;
    bool done = tc_assemble(program->arch, text, length, TC_SNIPPET_ADDRESS, &assembly);

    if (done) {
        program->entry = TC_SNIPPET_ADDRESS;
        program->bytes = surely(malloc(assembly.size + 1));
        program->size = assembly.size;
        program->code_size = assembly.code_size;
        if (assembly.size)
            memcpy(program->bytes, assembly.bytes, assembly.size);
        for (size_t i = 0; i < assembly.label_count; i++)
            program_add_symbol(program, assembly.labels[i].name,
                               assembly.labels[i].address - assembly.origin + TC_SNIPPET_ADDRESS);
    } else {
        fail_with(error, "line %u, column %u: %s", assembly.errors->line, assembly.errors->column,
                  assembly.errors->message);
    }
    tc_free_assembly(&assembly);
    return done && finish(program, error) && (!function || program_enter_at(program, function, error));
}

bool program_from_assembly(Program *program, const char *text, const char *function, char error[CASE_ERROR_SIZE])
{
    return assemble(program, text, strlen(text), function, error);
}

/* A GPU's program counts its addresses from its own start, so it can move. */
static bool take_gpu_function(Program *program, const GpuObject *object, const char *name, char error[CASE_ERROR_SIZE])
{
    Nearest nearest = nearest_to(name ?: "", name ? strlen(name) : 0);

    if (!name && object->function_count > 1)
        return fail_with(error, "has %zu functions, such as '%s'; name one with --function", object->function_count,
                         object->functions->name);
    for (const GpuFunction *f = object->functions; f < object->functions + object->function_count; f++) {
        nearest_offer(&nearest, f->name);
        if (name && strcmp(name, f->name) != 0)
            continue;
        program->entry = TC_SNIPPET_ADDRESS;
        program->size = program->code_size = f->size;
        program->bytes = memcpy(surely(malloc(f->size + 1)), object->text + f->offset, f->size);
        program_add_symbol(program, f->name, TC_SNIPPET_ADDRESS);
        return true;
    }
    return name ? fail_with(error, "no function '%s' is defined%s", name, nearest_hint(&nearest))
                : fail_with(error, "has no function");
}

static bool read_object(Program *program, const char *path, const char *bytes, size_t size, const char *function,
                        char error[CASE_ERROR_SIZE])
{
    if (!gpu_is_object(bytes, size))
        return object_link(program, path, function, error);

    GpuObject *object = gpu_object_read(bytes, size, error);

    if (!object)
        return false;

    bool done = program_adopt_arch(program, r600_architecture_name(object->chip->generation), error) &&
                take_gpu_function(program, object, function, error);

    gpu_object_free(object);
    return done;
}

bool program_adopt_arch(Program *program, const char *name, char error[CASE_ERROR_SIZE])
{
    const Arch *own = arch_named(name), *asked = program->arch ? arch_named(tc_arch_name(program->arch)) : own;
    bool may_differ = own->family == ARCH_SPARC; /* V8+ runs V8's objects */

    if (asked != own && !(may_differ && asked->family == own->family && asked->address_bits == own->address_bits))
        return fail_with(error, "is for %s, not %s", own->name, asked->name);
    program->arch = tc_arch(asked->name);
    return true;
}

static bool read_contents(Program *program, const char *path, const char *bytes, size_t size, const char *function,
                          char error[CASE_ERROR_SIZE])
{
    if (size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0)
        return read_object(program, path, bytes, size, function, error) && finish(program, error);
    if (!program->arch)
        return fail_with(error, "is not an object, so it needs --arch, which is " ARCH_NAMES);
    if (file_has_suffix(path, ".s") || file_has_suffix(path, ".asm"))
        return assemble(program, bytes, size, function, error);
    if (function)
        return fail_with(error, "has no symbols, so --function cannot name one");
    if (file_has_suffix(path, ".hex"))
        return strlen(bytes) == size ? program_from_hex(program, bytes, error) : fail_with(error, "is not plain text");
    program->entry = TC_SNIPPET_ADDRESS;
    program->size = program->code_size = size;
    program->bytes = memcpy(surely(malloc(size + 1)), bytes, size);
    return finish(program, error);
}

bool program_from_file(Program *program, const char *path, const char *function, char error[CASE_ERROR_SIZE])
{
    enum { LIMIT = 4 * TC_SNIPPET_LIMIT };
    FILE *file = fopen(path, "rb");
    size_t size;
    char *bytes = file ? file_read(file, LIMIT, false, &size) : NULL;
    bool done = !bytes         ? fail_with(error, "%m")
                : size > LIMIT ? fail_with(error, "is larger than the limit of %d MiB", LIMIT >> 20)
                               : read_contents(program, path, bytes, size, function, error);

    if (file)
        fclose(file);
    free(bytes);
    return done;
}
