#include "cli/case_options.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "decode/text.h"

struct option case_option(CaseKey key)
{
    const KeyRow *row = &case_keys[key];

    return (struct option){row->option, row->shape == SHAPE_FLAG ? no_argument : required_argument, NULL,
                           CASE_OPTIONS + (int)key};
}

bool case_refuse(const char *error)
{
    cli_error("%s", error);
    return false;
}

bool case_take_option(Case *c, CaseKey key, const char *argument)
{
    const KeyRow *row = &case_keys[key];
    const char *equals = row->shape == SHAPE_PAIRS ? strchr(argument, '=') : NULL;

    if (row->shape == SHAPE_PAIRS && !equals) {
        cli_error("--%s needs %s, not '%.60s'", row->option,
                  key == KEY_SET || key == KEY_EXPECT ? "REGISTER=VALUE" : "ADDRESS=HEX", argument);
        return false;
    }
    if ((row->shape == SHAPE_TEXT || row->shape == SHAPE_NUMBER) && case_setting(c, key)) {
        cli_error("--%s is given twice", row->option);
        return false;
    }

    size_t length = equals ? equals - argument : 0;

    while (length && isspace((unsigned char)argument[length - 1]))
        length--;

    char *name = surely(strndup(argument ?: "", length));

    case_add(c, key, name, equals ? equals + 1 : argument ?: "");
    free(name);
    return true;
}

static bool is_printable(const char *text)
{
    for (size_t length; *text; text += length)
        if (!(length = text_printable_length(text)))
            return false;
    return true;
}

/* Only what cannot be shown needs $'...', which older shells lack. */
static void print_word(FILE *out, const char *word)
{
    bool is_bare = *word, needs_escapes = !is_printable(word);

    for (const char *c = word; *c; c++)
        is_bare &= isalnum((unsigned char)*c) || strchr("%+,-./:=@_", *c);
    fputs(is_bare ? " " : needs_escapes ? " $'" : " '", out);
    for (const char *c = word; *c; c++) {
        if (needs_escapes && (!isprint((unsigned char)*c) || *c == '\'' || *c == '\\'))
            fprintf(out, "\\x%02x", (unsigned char)*c);
        else if (*c == '\'')
            fputs("'\\''", out);
        else
            fputc_unlocked(*c, out);
    }
    if (!is_bare)
        fputc('\'', out);
}

/* In hex and values, a line break is only a space. Assembly that has one can mostly be given as its bytes. */
static void print_setting(FILE *out, const Case *c, const Setting *setting)
{
    const Program *program = &c->program;
    CaseKey key = setting->key;
    char *word;

    if (key == KEY_ASM && !is_printable(setting->text) && !program->symbol_count &&
        program->size == program->code_size) {
        key = KEY_HEX;
        word = value_bytes_text(program->bytes, program->size);
    } else if (asprintf(&word, "%s%s%s", setting->name, *setting->name ? "=" : "", setting->text) < 0) {
        abort();
    }
    for (char *at = word; *at && key != KEY_ASM && key != KEY_FILE && key != KEY_FUNCTION; at++)
        if (isspace((unsigned char)*at))
            *at = ' ';
    fprintf(out, " --%s", case_keys[key].option);
    if (case_keys[key].shape != SHAPE_FLAG)
        print_word(out, word);
    free(word);
}

void case_print_command(FILE *out, const Case *c)
{
    fputs("tercet debug", out);
    for (CaseKey key = KEY_ARCH; key < KEY_COUNT; key++)
        for (size_t i = 0; i < c->setting_count; i++)
            if (c->settings[i].key == key)
                print_setting(out, c, &c->settings[i]);
    fputc('\n', out);
}
