/* From a file to the guest program that runs it: through #! lines to an ELF image, and on to its dynamic loader. */
#pragma once

#include "system/image.h"
#include "system/linux/arch.h"

enum { SCRIPT_DEPTH = 5, SCRIPT_LINE_SIZE = 256 };

typedef struct {
    Image *image, *loader;
    const LinuxArch *arch; /* NULL if the file is no guest program */
    Sysroot sysroot;
    /* For a script, the interpreters and their arguments. They replace argv[0], followed by the script's path. */
    char *words[2 * SCRIPT_DEPTH];
    unsigned word_count;
    char lines[SCRIPT_DEPTH][SCRIPT_LINE_SIZE];
    char error[PATH_MAX + 2 * IMAGE_ERROR_SIZE];
} Executable;

/* Takes over `file`. `sysroot` may be NULL. Gives 0 or the negated errno that execve would, with the cause in `error`.
 * Close it whatever the result. */
int executable_open(Executable *executable, int file, const char *sysroot);
void executable_close(Executable *executable);

/* Maps the program, its loader and the stack, and points the first thread at the entry. */
bool executable_load(Executable *executable, Thread *thread, char *const *argv);
/* Makes the first thread's stack as large as a new RLIMIT_STACK, as far as there is room. */
void process_grow_stack(const Process *process, uint64_t limit);
