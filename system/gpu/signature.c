/* Reads three kinds of line:
 *
 *     %struct.S = type { i8, [2 x <3 x float>] }
 *     define amdgpu_kernel void @k(ptr addrspace(1) align 4 %0, %struct.S %1) !kernel_arg_name !5 ... {
 *     !5 = !{!"out", !"s"}
 */
#include "system/gpu/signature.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "decode/basics.h"

enum { POINTER_SIZE = 4, MAX_TYPE_SIZE = 1 << 24, MAX_TYPE_DEPTH = 64, MAX_TYPE_STEPS = 1 << 16 };

static const char kernel_marker[] = " amdgpu_kernel void @";

typedef struct {
    const char **types, **nodes; /* the nodes by number, each from after its "!{" */
    size_t type_count, line_count;
    unsigned steps; /* bounds the work on a type whose members double at each level */
    bool failed;
} Reader;

typedef struct {
    uint64_t size, alignment;
} Layout;

static bool skip(const char **at, const char *word)
{
    size_t length = strlen(word);
    bool is_there = strncmp(*at, word, length) == 0;

    *at += is_there ? length : 0;
    return is_there;
}

static void expect(Reader *reader, const char **at, const char *word)
{
    reader->failed |= !skip(at, word);
}

static uint32_t read_number(Reader *reader, const char **at)
{
    char *end;
    unsigned long long number = strtoull(*at, &end, 10);

    reader->failed |= end == *at || number > UINT32_MAX;
    *at = end;
    return number;
}

/* Reads a name, or a quoted string with escapes such as \C3. */
static char *read_text(Reader *reader, const char **at)
{
    bool is_quoted = skip(at, "\"");
    const char *end = *at + strcspn(*at, is_quoted ? "\"" : "(");
    char *text = calloc(end - *at + 1, 1);

    for (char *out = text; text && *at < end; out++) {
        *out = *(*at)++;
        if (*out == '\\' && !skip(at, "\\") && end - *at >= 2) {
            *out = (char)strtol((char[]){(*at)[0], (*at)[1], '\0'}, NULL, 16);
            *at += 2;
        }
    }
    reader->failed |= !text || (is_quoted && !skip(at, "\""));
    return text;
}

static Layout read_type(Reader *reader, const char **at, unsigned depth);

static Layout read_named_type(Reader *reader, const char **at, unsigned depth)
{
    const char *name = *at;
    size_t length = name[1] == '"' ? 2 + strcspn(name + 2, "\"") : strcspn(name, " ,]");

    length += name[length] == '"';
    *at += length;
    for (size_t i = 0; i < reader->type_count; i++) {
        const char *definition = reader->types[i];

        if (strncmp(definition, name, length) != 0)
            continue;
        definition += length;
        if (skip(&definition, " = type "))
            return read_type(reader, &definition, depth);
    }
    reader->failed = true;
    return (Layout){0, 1};
}

static Layout read_members(Reader *reader, const char **at, bool is_packed, unsigned depth)
{
    Layout whole = {0, 1};

    while (!reader->failed && !skip(at, "}") && !skip(at, " }")) {
        skip(at, ",");
        skip(at, " ");

        Layout member = read_type(reader, at, depth);
        uint64_t alignment = is_packed ? 1 : member.alignment;

        whole = (Layout){roundup(whole.size, alignment) + member.size, MAX(whole.alignment, alignment)};
    }
    if (is_packed)
        expect(reader, at, ">");
    return (Layout){roundup(whole.size, whole.alignment), whole.alignment};
}

/* A vector fills a power of two, and is aligned to it. */
static Layout read_elements(Reader *reader, const char **at, bool is_vector, unsigned depth)
{
    uint64_t count = read_number(reader, at);

    expect(reader, at, " x ");

    Layout element = read_type(reader, at, depth);
    uint64_t power = 1;

    expect(reader, at, is_vector ? ">" : "]");
    while (power < count * element.size)
        power *= 2;
    return is_vector ? (Layout){power, power} : (Layout){count * element.size, element.alignment};
}

static Layout read_scalar(Reader *reader, const char **at)
{
    static const struct {
        const char *name;
        uint8_t size;
    } scalars[] = {{"i8", 1}, {"i16", 2},   {"half", 2},   {"i32", 4},           {"i64", 8},
                   {"i1", 1}, {"float", 4}, {"double", 8}, {"ptr", POINTER_SIZE}};

    for (size_t i = 0; i < COUNT_OF(scalars); i++) {
        if (!skip(at, scalars[i].name))
            continue;
        if (skip(at, " addrspace(")) {
            read_number(reader, at);
            expect(reader, at, ")");
        }
        reader->failed |= isdigit((uint8_t)(*at)[0]) != 0;
        return (Layout){scalars[i].size, scalars[i].size};
    }
    reader->failed = true;
    return (Layout){0, 1};
}

static Layout read_type(Reader *reader, const char **at, unsigned depth)
{
    Layout layout;

    if (reader->failed || depth > MAX_TYPE_DEPTH || ++reader->steps > MAX_TYPE_STEPS)
        reader->failed = true, layout = (Layout){0, 1};
    else if (**at == '%')
        layout = read_named_type(reader, at, depth + 1);
    else if (skip(at, "{"))
        layout = read_members(reader, at, false, depth + 1);
    else if (skip(at, "<{"))
        layout = read_members(reader, at, true, depth + 1);
    else if (skip(at, "<"))
        layout = read_elements(reader, at, true, depth + 1);
    else if (skip(at, "["))
        layout = read_elements(reader, at, false, depth + 1);
    else
        layout = read_scalar(reader, at);
    reader->failed |= layout.size > MAX_TYPE_SIZE;
    return reader->failed ? (Layout){0, 1} : layout;
}

/* Reads a parameter's type and attributes, up to the comma or bracket that ends them. */
static void read_parameter(Reader *reader, const char **at, GpuParameter *parameter)
{
    reader->steps = 0;

    Layout layout = read_type(reader, at, 0);

    parameter->size = layout.size;
    parameter->alignment = layout.alignment;
    while (skip(at, " ")) {
        if (skip(at, "align ") && parameter->kind == GPU_TAKES_LOCAL)
            parameter->alignment = read_number(reader, at);
        *at += strcspn(*at, " ,()");
        if (**at == '(') {
            *at += strcspn(*at, ")");
            skip(at, ")");
        }
    }
    reader->failed |= !parameter->alignment || !powerof2(parameter->alignment);
}

/* The items of the node that a kernel's line names after `key`, or NULL. */
static const char *find_node(Reader *reader, const char *line, const char *key)
{
    const char *at = strstr(line, key);

    if (!at)
        return NULL;
    at += strlen(key);

    uint32_t number = read_number(reader, &at);

    reader->failed |= number >= reader->line_count || !reader->nodes[number];
    return reader->failed ? NULL : reader->nodes[number];
}

static uint32_t next_number(Reader *reader, const char **at)
{
    skip(at, ", ");
    expect(reader, at, "i32 ");
    return read_number(reader, at);
}

static char *next_text(Reader *reader, const char **at)
{
    skip(at, ", ");
    expect(reader, at, "!");
    return read_text(reader, at);
}

static GpuParameterKind kind_of(uint32_t address_space, const char *access, const char *base_type)
{
    static const GpuParameterKind kinds[] = {GPU_TAKES_VALUE, GPU_TAKES_GLOBAL, GPU_TAKES_CONSTANT, GPU_TAKES_LOCAL};

    if (access && strcmp(access, "none") != 0)
        return GPU_TAKES_IMAGE;
    return base_type && strcmp(base_type, "sampler_t") == 0 ? GPU_TAKES_SAMPLER : kinds[address_space % 4];
}

static void read_parameters(Reader *reader, const char *at, GpuSignature *kernel)
{
    const char *spaces = find_node(reader, at, "!kernel_arg_addr_space !");
    const char *accesses = find_node(reader, at, "!kernel_arg_access_qual !");
    const char *types = find_node(reader, at, "!kernel_arg_type !");
    const char *base_types = find_node(reader, at, "!kernel_arg_base_type !");
    const char *qualifiers = find_node(reader, at, "!kernel_arg_type_qual !");
    const char *names = find_node(reader, at, "!kernel_arg_name !");

    if (!spaces || !accesses || !types || !base_types || !qualifiers || !names) {
        reader->failed = true;
        return;
    }
    kernel->parameters = calloc(strlen(spaces) / strlen("i32 ") + 1, sizeof *kernel->parameters);
    reader->failed |= !kernel->parameters;
    expect(reader, &at, "(");
    while (!reader->failed && !skip(&at, ")")) {
        GpuParameter *parameter = &kernel->parameters[kernel->parameter_count++];
        char *base_type = next_text(reader, &base_types);

        parameter->name = next_text(reader, &names);
        parameter->type = next_text(reader, &types);
        parameter->qualifiers = next_text(reader, &qualifiers);
        parameter->access = next_text(reader, &accesses);
        parameter->kind = kind_of(next_number(reader, &spaces), parameter->access, base_type);
        free(base_type);
        skip(&at, ", ");
        read_parameter(reader, &at, parameter);
    }
}

static char *next_attribute(GpuSignature *kernel)
{
    char *end = strchr(kernel->attributes, '\0');

    return end == kernel->attributes ? end : stpcpy(end, " ");
}

static void read_size(Reader *reader, const char *at, const char *name, GpuSignature *kernel, uint32_t size[3])
{
    if (!at)
        return;
    for (int i = 0; i < 3; i++)
        size[i] = next_number(reader, &at);
    sprintf(next_attribute(kernel), "%s(%u,%u,%u)", name, size[0], size[1], size[2]);
}

/* The node is as in "<4 x i32> undef, i32 0", where the last number tells whether the type is signed. */
static void read_type_hint(Reader *reader, const char *at, GpuSignature *kernel)
{
    static const char *const names[][2] = {{"i8", "char"},   {"i16", "short"},   {"i32", "int"},      {"i64", "long"},
                                           {"half", "half"}, {"float", "float"}, {"double", "double"}};

    if (!at)
        return;

    uint32_t lanes = skip(&at, "<") ? read_number(reader, &at) : 0;

    skip(&at, " x ");

    bool is_unsigned = *at == 'i' && strstr(at, "i32 0}");

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (skip(&at, names[i][0])) {
            sprintf(next_attribute(kernel), "vec_type_hint(%s%s%.0u)", is_unsigned ? "u" : "", names[i][1], lanes);
            return;
        }
    }
}

static void read_kernel(Reader *reader, const char *at, GpuSignature *kernel)
{
    uint32_t hint[3];

    kernel->name = read_text(reader, &at);
    read_parameters(reader, at, kernel);
    read_size(reader, find_node(reader, at, "!reqd_work_group_size !"), "reqd_work_group_size", kernel,
              kernel->required_size);
    read_size(reader, find_node(reader, at, "!work_group_size_hint !"), "work_group_size_hint", kernel, hint);
    read_type_hint(reader, find_node(reader, at, "!vec_type_hint !"), kernel);
}

/* Where the name starts, if the line defines a kernel. */
static const char *kernel_name(const char *line)
{
    if (!skip(&line, "define "))
        return NULL;

    const char *marker = memmem(line, strcspn(line, "\n"), kernel_marker, strlen(kernel_marker));

    return marker ? marker + strlen(kernel_marker) : NULL;
}

bool gpu_signatures_need(const char *line)
{
    return line[0] == '%' || (line[0] == '!' && isdigit((uint8_t)line[1])) || kernel_name(line);
}

static void index_line(Reader *reader, const char *line)
{
    if (line[0] == '%') {
        reader->types[reader->type_count++] = line;
    } else if (skip(&line, "!") && isdigit((uint8_t)line[0])) {
        uint32_t number = read_number(reader, &line);

        if (number < reader->line_count && skip(&line, " = !{"))
            reader->nodes[number] = line;
    }
}

bool gpu_signatures_read(const char *ir, GpuSignatures *signatures)
{
    Reader reader = {.line_count = 1};
    char *lines = strdup(ir);

    for (const char *c = ir; *c; c++)
        reader.line_count += *c == '\n';
    reader.types = calloc(reader.line_count, sizeof *reader.types);
    reader.nodes = calloc(reader.line_count, sizeof *reader.nodes);
    *signatures = (GpuSignatures){calloc(reader.line_count, sizeof *signatures->kernels), 0};
    reader.failed = !lines || !reader.types || !reader.nodes || !signatures->kernels;

    for (char *rest = lines; rest && !reader.failed;)
        index_line(&reader, strsep(&rest, "\n"));

    const char *line = lines;

    for (size_t i = 0; i < reader.line_count && !reader.failed; i++, line += strlen(line) + 1) {
        const char *name = kernel_name(line);

        if (name)
            read_kernel(&reader, name, &signatures->kernels[signatures->count++]);
    }
    free(reader.types);
    free(reader.nodes);
    free(lines);
    return !reader.failed;
}

void gpu_signatures_free(GpuSignatures *signatures)
{
    for (size_t i = 0; i < signatures->count; i++) {
        GpuSignature *kernel = &signatures->kernels[i];

        for (size_t j = 0; j < kernel->parameter_count; j++) {
            free(kernel->parameters[j].name);
            free(kernel->parameters[j].type);
            free(kernel->parameters[j].qualifiers);
            free(kernel->parameters[j].access);
        }
        free(kernel->parameters);
        free(kernel->name);
    }
    free(signatures->kernels);
}
