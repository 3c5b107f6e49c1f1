#include "system/gpu/compile_command.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool succeeds(CompileCommand *command, bool condition)
{
    if (!condition && !command->error)
        command->error = errno ? errno : EIO;
    return condition;
}

void compile_add(CompileCommand *command, const char *format, ...)
{
    char **words = reallocarray(command->words, command->word_count + 2, sizeof *words);
    va_list arguments;

    if (!succeeds(command, words))
        return;
    command->words = words;
    va_start(arguments, format);
    command->word_count += succeeds(command, vasprintf(&words[command->word_count], format, arguments) >= 0);
    va_end(arguments);
    words[command->word_count] = NULL;
}

size_t compile_add_file(CompileCommand *command, const void *bytes, size_t size)
{
    int *files = reallocarray(command->files, command->file_count + 1, sizeof *files);

    if (!succeeds(command, files))
        return 0;
    command->files = files;

    int file = memfd_create("tercet", MFD_CLOEXEC);

    if (!succeeds(command, file >= 0))
        return 0;
    succeeds(command, pwrite(file, bytes, size, 0) == (ssize_t)size);
    files[command->file_count] = file;
    return command->file_count++;
}

/* Where the host has closed its standard descriptors, one file could be in the place that is meant for another. */
static void move_out_of_the_way(CompileCommand *command)
{
    for (size_t i = 0; i < command->file_count; i++) {
        int moved = fcntl(command->files[i], F_DUPFD_CLOEXEC, (int)command->file_count);

        if (!succeeds(command, moved >= 0))
            return;
        close(command->files[i]);
        command->files[i] = moved;
    }
}

/* The program inherits neither the host's descriptors nor its treatment of signals. */
static int spawn(const CompileCommand *command, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    int error = 0;

    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    for (size_t i = 0; i < command->file_count && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, command->files[i], (int)i);
    if (!error)
        error = posix_spawn_file_actions_addclosefrom_np(&actions, (int)command->file_count);
    if (!error)
        error = posix_spawnp(child, command->words[0], &actions, &attributes, command->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

CommandEnd compile_execute(CompileCommand *command)
{
    pid_t child = 0;
    int status;

    move_out_of_the_way(command);
    if (!command->error)
        command->error = spawn(command, &child);
    if (command->error)
        return COMMAND_FAILED;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return COMMAND_STATUS_LOST;
    return status ? COMMAND_FAILED : COMMAND_SUCCEEDED;
}

char *compile_read_file(CompileCommand *command, size_t descriptor, size_t *size)
{
    struct stat status;

    if (command->error || !succeeds(command, fstat(command->files[descriptor], &status) == 0))
        return NULL;

    char *bytes = calloc(status.st_size + 1, 1);

    *size = status.st_size;
    if (succeeds(command, bytes && pread(command->files[descriptor], bytes, *size, 0) == status.st_size))
        return bytes;
    free(bytes);
    return NULL;
}

void compile_free(CompileCommand *command)
{
    for (size_t i = 0; i < command->word_count; i++)
        free(command->words[i]);
    for (size_t i = 0; i < command->file_count; i++)
        close(command->files[i]);
    free(command->words);
    free(command->files);
}
