/* The console of `tercet debug`. It takes the terminal and SIGINT, so a process has only one. */
#pragma once

#include <stdio.h>

#include "debugger/symbols/symbols.h"
#include "debugger/target.h"

enum { CONSOLE_ERROR_SIZE = 1024 };

/* What is being debugged. */
typedef struct {
    /* Starts it afresh, or returns NULL and says why. With `checks`, it looks for findings. */
    Target *(*start)(void *context, bool checks, char error[CONSOLE_ERROR_SIZE]);
    /* The rest may be NULL. This gives its next start these arguments, up to a NULL. */
    void (*set_arguments)(void *context, char **words);
    void (*add_labels)(void *context, Symbols *symbols);
    /* It has ended or trapped, and the user has changed nothing in it. */
    void (*on_end)(void *context, FILE *out);
    void *context;
    bool has_no_checks;
    CodeRange code; /* of a snippet, whose listings stop at its end; otherwise empty */
} Debuggee;

typedef struct {
    const char *text;
    bool is_file;
} ConsoleScript;

/* Runs the scripts and then, unless it is a batch, what the user types. Returns false if the debuggee cannot start, or
 * if a command of a batch has failed. */
bool console_run(const Debuggee *debuggee, const ConsoleScript *scripts, size_t script_count, bool is_batch);
