/* A structure in guest memory, visited field by field. One function that lists the fields can then measure, read and
 * write it. Each field is aligned as the guest's C aligns it, and the first failure sticks. */
#pragma once

#include <errno.h>

#include "system/linux/process.h"

typedef enum { RECORD_MEASURE, RECORD_READ, RECORD_WRITE } RecordMode;

typedef struct {
    const Process *process;
    RecordMode mode;
    uint64_t start, size;
    bool failed;
} Record;

static inline Record record_at(const Process *process, RecordMode mode, uint64_t address)
{
    return (Record){.process = process, .mode = mode, .start = address};
}

/* The address of what comes next. */
static inline uint64_t record_position(const Record *record)
{
    return record->start + record->size;
}

static inline int record_result(const Record *record)
{
    return record->failed ? -EFAULT : 0;
}

void record_align(Record *record, size_t alignment);
void record_fields(Record *record, size_t size, uint64_t *values, size_t count);
void record_field(Record *record, size_t size, uint64_t *value);
/* A long or a pointer. */
void record_word(Record *record, uint64_t *value);
void record_int(Record *record, int *value);
/* A field that is written but whose value does not matter when it is read. */
void record_constant(Record *record, size_t size, uint64_t value);
void record_zeros(Record *record, size_t size);
