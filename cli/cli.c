#include "cli/cli.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/line.h"
#include "decode/arch.h"
#include "decode/nearest.h"

static void (*error_listener)(const char *message, size_t length);

void cli_listen_for_errors(void (*listener)(const char *message, size_t length))
{
    error_listener = listener;
}

void cli_verror(const char *format, va_list arguments)
{
    static const char lead[] = "tercet: ";
    Line line = {.length = 0};

    line_add(&line, lead);
    line_vadd(&line, format, arguments);
    if (error_listener)
        error_listener(line.text + strlen(lead), line.length - strlen(lead));
    line_write(&line, STDERR_FILENO);
}

void cli_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    cli_verror(format, arguments);
    va_end(arguments);
}

void cli_notify(void *context, const char *text)
{
    (void)context;
    cli_error("%s", text);
}

/* getopt_long also refuses the start of several names, and a value for an option that takes none. */
static void refuse_long_option(const char *command, const char *word, const struct option *options)
{
    const char *name = word + strlen("--");
    const int length = (int)strcspn(name, "=");
    Nearest nearest = nearest_to(name, length);
    unsigned matches = 0;

    for (const struct option *option = options; option->name; option++) {
        nearest_offer(&nearest, option->name);
        matches += strncmp(option->name, name, length) == 0;
    }
    if (optopt)
        cli_error("--%.*s takes no value", length, name);
    else if (matches < 2 && *nearest_hint(&nearest))
        cli_error("unknown option '%s'; did you mean '--%s'?", word, nearest.name);
    else
        cli_error("%s option '%s'; see 'tercet %s --help'", matches ? "ambiguous" : "unknown", word, command);
}

int cli_next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int before = optind;
    int option = getopt_long(argc, argv, letters, options, NULL);

    if (option != '?' && option != ':')
        return option;

    const char letter[] = {'-', (char)optopt, '\0'};
    const char *name = optind > before && strncmp(argv[optind - 1], "--", 2) == 0 ? argv[optind - 1] : letter;

    if (option == '?' && name != letter)
        refuse_long_option(argv[0], name, options);
    else
        cli_error("%s '%s'; see 'tercet %s --help'", option == ':' ? "no value for option" : "unknown option", name,
                  argv[0]);
    return '?';
}

bool cli_is_no_path(const char *word)
{
    return !strpbrk(word, "./") && strcmp(word, "-") != 0 && access(word, F_OK) != 0;
}

const TcArch *cli_arch(const char *name)
{
    const TcArch *arch = tc_arch(name);

    if (!arch)
        cli_error("unknown architecture '%s'; use " ARCH_NAMES, name);
    return arch;
}

void cli_survive_size_limit(void)
{
    signal(SIGXFSZ, SIG_IGN);
}

int cli_finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    cli_error("standard output: %m");
    return STATUS_BAD_INPUT;
}
