#include "cli/cli.h"
#include "decode/basics.h"
#include "decode/nearest.h"
#include "verify/support.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"run", "run a Linux program, firmware, a kernel or a shader", command_run},
    {"debug", "step through what run or exec takes, in both directions", command_debug},
    {"exec", "run a snippet, and check what it does", command_exec},
    {"verify", "run files of such cases", command_verify},
    {"asm", "assemble text to bytes", command_asm},
    {"disasm", "disassemble an ELF file, raw bytes or hex", command_disasm},
};

enum { COMMAND_COUNT = COUNT_OF(commands) };

static void print_usage(FILE *out)
{
    fputs("Usage: tercet COMMAND [ARGUMENT...]\n"
          "       tercet --help | --version\n\n"
          "Commands:\n",
          out);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(out, "  %-8s %s\n", commands[i].name, commands[i].summary);
    fputs("\n'tercet COMMAND --help' lists a command's options.\n", out);
}

/* binfmt_misc passes the program's path, and then the program's own argv. */
static int run_for_binfmt(int argc, char **argv)
{
    static char **words;

    words = surely(calloc(argc + 3, sizeof *words));
    memcpy(words, (char *[]){"run", "-0", argv[2], "--", argv[1]}, 5 * sizeof *words);
    memcpy(words + 5, argv + 3, (argc - 2) * sizeof *words);
    return command_run(argc + 2, words);
}

/* Jansson would blame the text for a lack of memory, or leave a member out. */
static void *allocate_for_json(size_t size)
{
    return surely(malloc(size));
}

static void refuse_command(const char *name)
{
    Nearest nearest = nearest_to(name, strlen(name));

    if (strchr(name, '/')) {
        cli_error("a command comes first, as in 'tercet run %s'", name);
        return;
    }
    for (int i = 0; i < COMMAND_COUNT; i++)
        nearest_offer(&nearest, commands[i].name);
    cli_error("unknown %s '%s'%s", name[0] == '-' ? "option" : "command", name,
              *nearest_hint(&nearest) ? nearest.hint : "; see 'tercet --help'");
}

int main(int argc, char **argv)
{
    if (argc >= 3 && strcmp(basename(argv[0]), "tercet-binfmt") == 0)
        return run_for_binfmt(argc, argv);
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }

    const bool wants_help = strcmp(argv[1], "help") == 0;
    const char *name = !wants_help ? argv[1] : argv[2] && strcmp(argv[2], "help") != 0 ? argv[2] : "--help";

    json_set_alloc_funcs(allocate_for_json, free);
    if (strcmp(name, "run") != 0 && strcmp(name, "debug") != 0)
        cli_survive_size_limit();
    for (int i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0)
            return wants_help ? commands[i].run(2, (char *[]){argv[2], "--help", NULL})
                              : commands[i].run(argc - 1, argv + 1);
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_usage(stdout);
        return cli_finish(0);
    }
    if (strcmp(name, "--version") == 0) {
        printf("tercet %s\n", tc_version());
        return cli_finish(0);
    }
    refuse_command(name);
    return STATUS_BAD_INPUT;
}
