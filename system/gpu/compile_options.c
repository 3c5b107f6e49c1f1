/* OpenCL's build options. Only those of the standard reach clang, in forms that it cannot take for anything else. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "decode/basics.h"
#include "system/gpu/compile_command.h"

enum { COMPILING = 1, LINKING = 2, IGNORED = 4 };

static const struct {
    const char *name;
    unsigned use;
} flags[] = {
    {"-cl-std=CL1.0", COMPILING},
    {"-cl-std=CL1.1", COMPILING},
    {"-cl-std=CL1.2", COMPILING},
    {"-cl-single-precision-constant", COMPILING},
    {"-cl-mad-enable", COMPILING},
    {"-cl-strict-aliasing", COMPILING},
    {"-cl-kernel-arg-info", COMPILING},
    {"-w", COMPILING},
    {"-Werror", COMPILING},
    {"-cl-denorms-are-zero", COMPILING | LINKING},
    {"-cl-no-signed-zeros", COMPILING | LINKING},
    {"-cl-unsafe-math-optimizations", COMPILING | LINKING},
    {"-cl-finite-math-only", COMPILING | LINKING},
    {"-cl-fast-relaxed-math", COMPILING | LINKING},
    {"-create-library", LINKING | IGNORED},
    {"-enable-link-options", LINKING | IGNORED},
    {"-cl-opt-disable", COMPILING | IGNORED}, /* The back end has no calls and no stack, so it needs the optimiser. */
    {"-g", COMPILING | IGNORED},
};

/* Cuts the next word out of the text. Quotes and backslashes work as in a shell. Returns NULL at the end. */
static char *next_word(char **rest, bool *is_unclosed)
{
    char *in = *rest + strspn(*rest, " \t\n\v\f\r");
    char *word = *in ? in : NULL;
    char *out = in;
    char quote = '\0';

    for (; *in && (quote || !isspace((unsigned char)*in)); in++) {
        if (*in == '\\' && in[1] && (!quote || (quote == '"' && strchr("\"\\", in[1]))))
            *out++ = *++in;
        else if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '"' || *in == '\''))
            quote = *in;
        else
            *out++ = *in;
    }
    *rest = *in ? in + 1 : in;
    *out = '\0';
    *is_unclosed |= quote != '\0';
    return word;
}

static bool add_flag(CompileCommand *command, const char *word, bool links)
{
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (strcmp(word, flags[i].name) != 0 || !(flags[i].use & (links ? LINKING : COMPILING)))
            continue;
        if (!links && !(flags[i].use & IGNORED))
            compile_add(command, "%s", word);
        return true;
    }
    return false;
}

/* clang would read more options from a file if the value began with '@'. */
static bool add_value(CompileCommand *command, char letter, const char *value)
{
    if (!value || !*value || (letter != 'I' && !isalpha((unsigned char)*value) && *value != '_'))
        return false;
    compile_add(command, "-%c%s%s", letter, letter == 'I' && *value != '/' ? "./" : "", value);
    return true;
}

char *compile_add_options(CompileCommand *command, const char *options, bool links, bool *is_library)
{
    char *text = strdup(options ? options : "");
    char *rest = text;
    const char *invalid = NULL;
    const char *library_option = NULL;
    bool is_unclosed = false;

    if (!text) {
        command->error = ENOMEM;
        return NULL;
    }
    for (char *word; !invalid && (word = next_word(&rest, &is_unclosed));) {
        bool has_value = !links && word[0] == '-' && word[1] && strchr("DUI", word[1]);
        bool is_valid = has_value ? add_value(command, word[1], word[2] ? word + 2 : next_word(&rest, &is_unclosed))
                                  : add_flag(command, word, links);

        invalid = is_valid && !is_unclosed ? NULL : word;
        *is_library |= strcmp(word, "-create-library") == 0;
        if (strcmp(word, "-enable-link-options") == 0)
            library_option = word;
    }
    if (!invalid && !*is_library)
        invalid = library_option;
    if (invalid)
        return memmove(text, invalid, strlen(invalid) + 1);
    free(text);
    return NULL;
}
