/* The bytes that come out, and their addresses. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <stdlib.h>

void *buffer_append(Job *job, Buffer *buffer, size_t size)
{
    if (buffer->size + size > buffer->capacity || !buffer->bytes) {
        size_t capacity = 2 * buffer->capacity + size + 32;
        uint8_t *bytes = realloc(buffer->bytes, capacity);

        if (!bytes)
            give_up_for_memory(job);
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

static uint8_t *reserve(Job *job, uint64_t size)
{
    if (size <= ASM_MAX_OUTPUT && job->out->size + size <= ASM_MAX_OUTPUT)
        return buffer_append(job, job->out, size);
    asm_error(&job->as, job->as.at, "the output would pass the limit of %d MiB", ASM_MAX_OUTPUT >> 20);
    return NULL;
}

uint8_t *emit_zeros(Job *job, uint64_t size)
{
    uint8_t *bytes = reserve(job, size);

    return bytes ? memset(bytes, 0, size) : NULL;
}

void emit_padding(Job *job, uint64_t size)
{
    uint8_t *bytes = emit_zeros(job, size);

    if (bytes && job->section == SECTION_CODE && job->back_end->pad)
        job->back_end->pad(job->as.arch, bytes, size);
}

void asm_emit(Asm *as, const void *bytes, size_t size)
{
    uint8_t *to = reserve(job_of(as), size);

    if (to)
        memcpy(to, bytes, size);
}

void asm_emit_number(Asm *as, uint64_t number, size_t size)
{
    uint8_t *to = reserve(job_of(as), size);

    if (to)
        number_to_bytes(to, size, as->arch->big_endian, number);
}

uint8_t *asm_output(Asm *as, size_t *size)
{
    *size = job_of(as)->out->size;
    return job_of(as)->out->bytes;
}

void *asm_scratch(Asm *as, unsigned which, size_t size)
{
    Buffer *scratch = &job_of(as)->scratches[which];

    if (size > scratch->size)
        buffer_append(job_of(as), scratch, size - scratch->size);
    return scratch->bytes;
}

bool address_is_final(const Job *job)
{
    return job->section == SECTION_CODE && job->sections[SECTION_CODE].items.size == 0;
}

uint64_t asm_address(const Asm *as)
{
    Job *job = job_of(as);

    job->provisional |= !job->back_end->sequential && !address_is_final(job);
    return job->base + job->out->size;
}

void select_section(Job *job, SectionId section)
{
    if (job->back_end->sequential)
        return;
    job->previous_section = job->section;
    job->section = section;
    job->out = &job->sections[section].bytes;
}
