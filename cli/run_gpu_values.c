/* Typed values and files, into a kernel or a shader and out of it. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/run_gpu.h"
#include "decode/basics.h"
#include "system/file.h"

#define SPACES " \t\r\n"

static const struct {
    const char *name, *opencl_name;
} types[] = {
    {"u8", "uchar"},  {"i8", "char"},  {"u16", "ushort"}, {"i16", "short"}, {"u32", "uint"},   {"i32", "int"},
    {"u64", "ulong"}, {"i64", "long"}, {"f16", "half"},   {"f32", "float"}, {"f64", "double"},
};

const char *gpu_read_type(const char *text, GpuType *type)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const char *rest = after_prefix_in_any_case(text, types[i].name);
        char *end;

        *type = (GpuType){*LANE_TYPE(types[i].name), 1};
        if (rest)
            return rest;
        rest = after_prefix_in_any_case(text, types[i].opencl_name);
        if (!rest)
            continue;
        if (!isdigit((unsigned char)*rest))
            return rest;

        unsigned long lanes = strtoul(rest, &end, 10);

        type->lanes = lanes == 3 ? 4 : lanes;
        return (lanes >= 2 && lanes <= 4) || lanes == 8 || lanes == 16 ? end : NULL;
    }
    return NULL;
}

static _Noreturn void refuse_value(const char *where, const char *text, const char *value, const char *error)
{
    unsigned line = 1;

    if (!strchr(text, '\n'))
        run_fail("%s: %s", where, error);
    while (text < value)
        line += *text++ == '\n';
    run_fail("%s:%u: %s", where, line, error);
}

/* A spreadsheet may put each value in quotes, and a comma after the last. */
Bytes gpu_read_values(const char *where, const LaneType *lane, const char *text)
{
    const TcRegister one_lane = {.name = where, .bits = lane->bits, .kind = TC_REGISTER_VECTOR};
    Bytes values = {run_allocated(calloc(strlen(text) + 1, lane->bits / 8)), 0};
    char *typed = run_allocated(malloc(strlen(text) + sizeof "f32:")), error[VALUE_ERROR_SIZE];
    const char *at = text + strspn(text, SPACES);
    Value value;

    do {
        const int length = (int)strcspn(at, "," SPACES), quotes = length > 1 && *at == '"' && at[length - 1] == '"';

        sprintf(typed, "%s:%.*s", lane->name, length - 2 * quotes, at + quotes);
        if (!value_parse(typed, &one_lane, &value, error))
            refuse_value(where, text, at, error);
        memcpy(values.bytes + values.size, value.bytes, lane->bits / 8);
        values.size += lane->bits / 8;
        at += length + strspn(at + length, SPACES);
        at += *at == ',';
        at += strspn(at, SPACES);
    } while (*at);
    free(typed);
    return values;
}

Bytes gpu_read_file(const char *path, size_t most)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    struct stat status;
    Bytes contents = {NULL, 0};

    if (!file || fstat(fileno(file), &status) != 0)
        run_fail("%s: %m", path);
    if ((size_t)status.st_size <= most && !(contents.bytes = (uint8_t *)file_read(file, most, false, &contents.size)))
        run_fail("%s: %m", path);
    if (!contents.bytes || contents.size > most)
        run_fail("%s is larger than the limit of %zu MiB", path, most >> 20);
    if (file != stdin)
        fclose(file);
    return contents;
}

Bytes gpu_read_buffer(const char *path, const LaneType *lane)
{
    Bytes file = gpu_read_file(path, GPU_MAX_BUFFER_SIZE);

    if (!file_has_suffix(path, ".csv") || !file.size)
        return file;
    if (memchr(file.bytes, '\0', file.size))
        run_fail("%s is not plain text", path);

    Bytes values = gpu_read_values(path, lane, without_byte_order_mark((char *)file.bytes));

    free(file.bytes);
    return values;
}

static void print_values(FILE *out, const LaneType *lane, const void *bytes, size_t size, const char *before,
                         const char *after)
{
    for (size_t at = 0; at < size; at += lane->bits / 8) {
        const uint8_t *value = (const uint8_t *)bytes + at;
        char text[VALUE_TEXT_SIZE];
        uint64_t number = 0;

        memcpy(&number, value, lane->bits / 8);
        if (lane->kind == LANE_UNSIGNED)
            fprintf(out, "%s%" PRIu64 "%s", before, number, after);
        else
            fprintf(out, "%s%s%s", before, value_lane_text(lane, value, 0, text), after);
    }
}

void gpu_print_values(const LaneType *lane, const void *bytes, size_t size)
{
    print_values(stdout, lane, bytes, size, " ", "");
    putchar('\n');
}

void gpu_write_buffer(const char *path, const LaneType *lane, const void *bytes, size_t size)
{
    char *text = NULL;
    size_t length = size;

    if (file_has_suffix(path, ".csv")) {
        FILE *out = run_allocated(open_memstream(&text, &length));

        print_values(out, lane, bytes, size, "", "\n");
        bytes = run_allocated(ferror(out) | fclose(out) ? NULL : text);
    }
    if (!file_write(path, bytes, length))
        run_fail("%s: %m", path);
    free(text);
}
