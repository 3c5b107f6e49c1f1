#include "system/linux/record.h"

#include <sys/param.h>

#include "system/linux/abi.h"

void record_align(Record *record, size_t alignment)
{
    record->size = (record->size + alignment - 1) & -alignment;
}

void record_fields(Record *record, size_t size, uint64_t *values, size_t count)
{
    const LinuxAbi *abi = record->process->abi;
    Memory *memory = record->process->memory;
    uint8_t bytes[256];

    record_align(record, MIN(size, abi->int64_alignment));
    for (size_t done = 0; done < count;) {
        size_t batch = MIN(count - done, sizeof bytes / sizeof *values);

        if (record->mode == RECORD_WRITE) {
            for (size_t i = 0; i < batch; i++)
                abi_store(abi, bytes + i * size, size, values[done + i]);
            record->failed |= !memory_write(memory, record_position(record), bytes, batch * size);
        } else if (record->mode == RECORD_READ) {
            record->failed |= !memory_read(memory, record_position(record), bytes, batch * size);
            for (size_t i = 0; i < batch; i++)
                values[done + i] = record->failed ? 0 : abi_load(abi, bytes + i * size, size);
        }
        record->size += batch * size;
        done += batch;
    }
}

void record_field(Record *record, size_t size, uint64_t *value)
{
    record_fields(record, size, value, 1);
}

void record_word(Record *record, uint64_t *value)
{
    record_field(record, record->process->abi->word_size, value);
}

void record_int(Record *record, int *value)
{
    uint64_t wide = record->mode == RECORD_WRITE ? (unsigned)*value : 0;

    record_field(record, sizeof *value, &wide);
    if (record->mode == RECORD_READ)
        *value = (int)wide;
}

void record_constant(Record *record, size_t size, uint64_t value)
{
    record_field(record, size, &value);
}

void record_zeros(Record *record, size_t size)
{
    static const uint8_t zeros[256];

    for (size_t done = 0; record->mode == RECORD_WRITE && done < size; done += sizeof zeros)
        record->failed |= !memory_write(record->process->memory, record_position(record) + done, zeros,
                                        MIN(size - done, sizeof zeros));
    record->size += size;
}
