#include "cli/run_fail.h"

#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "decode/number.h"
#include "verify/support.h"

static int failure_status = STATUS_RUN_FAILED;

void run_fail_as_bad_input(void)
{
    failure_status = STATUS_BAD_INPUT;
}

void run_fail(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    cli_verror(format, arguments);
    va_end(arguments);
    exit(failure_status);
}

void *run_allocated(void *pointer)
{
    if (!pointer)
        run_fail(OUT_OF_MEMORY);
    return pointer;
}

uint64_t run_parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
    uint64_t number;

    if (!number_parse(text, &number) || number < least || number > most)
        run_fail("%s needs a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", option, least, most, text);
    return number;
}

void run_check_output(const char *path)
{
    char *copy = run_allocated(strdup(path));
    struct stat status;
    bool exists = stat(path, &status) == 0;

    if (!*path)
        run_fail("an output file has no name");
    if (exists && S_ISDIR(status.st_mode))
        run_fail("%s: %s", path, strerror(EISDIR));
    if (strcmp(path, "-") != 0 && access(exists || errno != ENOENT ? path : dirname(copy), W_OK) != 0)
        run_fail("%s: %m", path);
    free(copy);
}

void run_flush_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        run_fail("standard output: %m");
}
