#include "tests/fuzz/loaded.h"

#include "system/linux/process.h"

Loaded load_program(const char *path)
{
    static char *const words[] = {"program", NULL};
    char error[PROCESS_ERROR_SIZE];
    Process *process = process_create(&(ProcessOptions){path, -1, words, words + 1, .engine = ENGINE_INTERP}, error);

    return process ? (Loaded){process, path, process->threads->cpu, process->program->auxv,
                              process->program->auxv_words * sizeof(uint64_t)}
                   : (Loaded){0};
}

void unload_program(const Loaded *loaded)
{
    if (loaded->process)
        process_destroy(loaded->process);
}
