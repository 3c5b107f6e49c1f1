/* The number of dimensions and the global offsets follow the arguments, so a wrong count shifts them too. The kernel
 * shows where it expects them: get_global_id reads both the local size and the offset of its dimension. */
#include "system/gpu/plausible.h"

#include <stdio.h>
#include <sys/param.h>

#include "decode/basics.h"

/* In words of constant buffer 0. The last two count from the end of the arguments. */
enum { LOCAL_SIZES = 6, ARGUMENTS = 9, OFFSETS = 1, IMPLICIT_WORDS = 4 };
enum { WORDS = ARGUMENTS + GPU_MAX_PARAMETER_SIZE / 4 + IMPLICIT_WORDS };

typedef struct {
    R600Generation generation;
    bool is_read[WORDS];
    uint64_t end; /* the word after the last that is read */
} Reads;

static void note(Reads *reads, unsigned word)
{
    if (word < WORDS)
        reads->is_read[word] = true;
    reads->end = MAX(reads->end, word + 1);
}

static void scan_alu(Reads *reads, const R600Cf *cf, const R600Alu *alu)
{
    FOR_EACH_SOURCE (source, alu) {
        unsigned window, index;

        if (r600_kcache_source(source->sel, reads->generation, &window, &index) && window < 2 &&
            !cf->kcache[window].bank)
            note(reads, (cf->kcache[window].line * R600_KCACHE_LINE + index) * 4 + source->chan);
    }
}

static void scan_clause(Reads *reads, const R600Cf *cf, const uint8_t *bytes, size_t size)
{
    R600Group group;

    if (r600_cf_form(cf) == R600_FORM_ALU) {
        for (size_t at = 0; at < size && r600_decode_group(bytes + at, size - at, reads->generation, &group);
             at += group.size)
            FOR_EACH_ALU (alu, &group)
                scan_alu(reads, cf, alu);
        return;
    }
    for (size_t at = 0; at < size; at += R600_FETCH_SIZE) {
        R600Fetch fetch = r600_decode_fetch(bytes + at, reads->generation);

        if (r600_fetch_rows[fetch.op].form == R600_FORM_VERTEX && fetch.resource == R600_BUFFER_ARGUMENTS &&
            fetch.offset / 4 >= ARGUMENTS)
            note(reads, fetch.offset / 4);
    }
}

/* The CF program ends where its first clause starts. */
static void scan(Reads *reads, const uint8_t *code, size_t size)
{
    for (size_t at = 0, end = size; at + R600_SLOT_SIZE <= end; at += R600_SLOT_SIZE) {
        R600Cf cf = r600_decode_cf(code + at, reads->generation);
        size_t start = (size_t)cf.address * R600_SLOT_SIZE;

        if (r600_clause_size(&cf) && start + r600_clause_size(&cf) <= size) {
            scan_clause(reads, &cf, code + start, r600_clause_size(&cf));
            end = MIN(end, start);
        }
    }
}

static bool wants_more(const Reads *reads, uint64_t end, unsigned dimensions)
{
    for (unsigned i = dimensions; i < 3; i++)
        if (reads->is_read[end + OFFSETS + i] && !reads->is_read[LOCAL_SIZES + i])
            return true;
    return reads->end > end + IMPLICIT_WORDS;
}

/* With one argument too many, that one is not read, and each offset is expected a word before its place. */
static bool wants_fewer(const Reads *reads, uint64_t end)
{
    for (unsigned i = 0; i < 3; i++)
        if (reads->is_read[end + i] != reads->is_read[LOCAL_SIZES + i])
            return false;
    return end > ARGUMENTS && !reads->is_read[end - 1] && reads->is_read[end] && reads->end < end + IMPLICIT_WORDS;
}

bool gpu_arguments_are_plausible(const GpuObject *object, const GpuFunction *function, const GpuLaunch *launch,
                                 char error[GPU_ERROR_SIZE])
{
    Reads reads = {.generation = object->chip->generation};
    GpuLayout layout = {0};

    for (size_t i = 0; i < launch->argument_count; i++)
        gpu_add_argument(&layout, &launch->arguments[i]);
    if (layout.parameters > GPU_MAX_PARAMETER_SIZE)
        return true; /* The launch will say so. */
    scan(&reads, object->text + function->offset, function->size);

    uint64_t end = ARGUMENTS + howmany(layout.parameters, 4);
    bool more = wants_more(&reads, end, launch->dimensions);

    if (!more && !wants_fewer(&reads, end))
        return true;
    snprintf(error, GPU_ERROR_SIZE, "the code of '%s' shows that it takes %s than the %zu argument%s given (%u bytes)",
             function->name, more ? "more" : "fewer", launch->argument_count, plural(launch->argument_count),
             (unsigned)layout.parameters);
    return false;
}
