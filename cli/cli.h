/* The commands of `tercet`, and what they share. */
#pragma once

#include <getopt.h>
#include <stdarg.h>
#include <tercet/tercet.h>

/* Every command but `run`, which ends as its guest does, gives these for a mismatch or finding, and for bad input. */
enum { STATUS_FAILED = 1, STATUS_BAD_INPUT = 2 };

/* Each takes its own name as argv[0], and returns the exit status. */
int command_run(int argc, char **argv);
int command_debug(int argc, char **argv);
int command_exec(int argc, char **argv);
int command_verify(int argc, char **argv);
int command_asm(int argc, char **argv);
int command_disasm(int argc, char **argv);

/* Prints "tercet: ", the message and a newline on standard error. Control characters become escapes. */
__attribute__((format(printf, 1, 2))) void cli_error(const char *format, ...);
__attribute__((format(printf, 1, 0))) void cli_verror(const char *format, va_list arguments);
/* The same, as a callback. */
void cli_notify(void *context, const char *text);
/* Has each such message passed on too, once it has been escaped. */
void cli_listen_for_errors(void (*listener)(const char *message, size_t length));

/* getopt_long, which gives '?' after it has reported an unknown option or a missing value with cli_error.
 * `letters` must have ':' first, or next after a '+'. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);
/* Whether a word where a file belongs is rather code or bytes: there is no such file, and it has no dot or slash. */
bool cli_is_no_path(const char *word);
/* Gives NULL after it has reported an unknown name. */
const TcArch *cli_arch(const char *name);
/* Gives the status, or STATUS_BAD_INPUT after it has reported that standard output could not be written. */
int cli_finish(int status);
/* Has a write past `ulimit -f` fail as on a full disk. Not for a process that runs a Linux program, which would inherit
 * it. */
void cli_survive_size_limit(void);
