/* A command line for clang, and the files that it gets. The files are in memory and have no names, so that nothing is
 * left behind however the process ends. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char **words;
    int *files; /* files[i] becomes the program's descriptor i */
    size_t word_count, file_count;
    int error; /* the errno of the first failure, after which nothing more is done */
} CompileCommand;

__attribute__((format(printf, 2, 3))) void compile_add(CompileCommand *command, const char *format, ...);
/* Returns the descriptor that the program will know it by. */
size_t compile_add_file(CompileCommand *command, const void *bytes, size_t size);

/* Adds a user's OpenCL options, which may be NULL. Returns NULL, or the first that is not valid, to be freed. */
char *compile_add_options(CompileCommand *command, const char *options, bool links, bool *is_library);

/* A host that ignores or handles SIGCHLD takes the status away. */
typedef enum { COMMAND_SUCCEEDED, COMMAND_FAILED, COMMAND_STATUS_LOST } CommandEnd;

CommandEnd compile_execute(CompileCommand *command);
/* What a file holds now, with a zero byte after it. */
char *compile_read_file(CompileCommand *command, size_t descriptor, size_t *size);
void compile_free(CompileCommand *command);
