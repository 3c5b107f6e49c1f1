#include "cli/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void cli_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("tercet: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int before = optind;
    int option = getopt_long(argc, argv, letters, options, NULL);

    if (option != '?' && option != ':')
        return option;

    const char letter[] = {'-', (char)optopt, '\0'};
    const char *name = optind > before && strncmp(argv[optind - 1], "--", 2) == 0 ? argv[optind - 1] : letter;
    cli_error("%s '%s'; see 'tercet %s --help'", option == ':' ? "no value for option" : "unknown option", name,
              argv[0]);
    return '?';
}
