/* The text as statements, words and characters. */
#include "decode/asm/job.h"

/* The C library's classes would depend on the caller's locale. */
static const bool in_word[256] = {
    ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true, ['.'] = true, ['$'] = true};

/* What cut_statement has to look at. */
static const bool is_special[256] = {[0 ... '\r'] = true, [';'] = true, ['"'] = true, ['\''] = true, ['/'] = true,
                                     ['!'] = true,        ['#'] = true, ['<'] = true, [0xc2] = true};

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static bool ends_a_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static char *blank(char *at, size_t length)
{
    return (char *)memset(at, ' ', length) + length;
}

static char *skip_character(char *at)
{
    at += *at == '\\';
    return at + !ends_a_line(*at);
}

static char *skip_string(char *at)
{
    for (at++; *at != '"' && !ends_a_line(*at);)
        at = skip_character(at);
    return at + (*at == '"');
}

/* 'a' or, as GNU as also has it, 'a */
static char *skip_character_constant(char *at)
{
    at = skip_character(at + 1);
    return at + (*at == '\'');
}

static char *blank_block_comment(Job *job, char *at)
{
    const char *end = memmem(at + 2, job->end - at - 2, "*/", 2);

    if (!end)
        asm_error(&job->as, at, "this comment has no end");
    return blank(at, (end ? end + 2 : job->end) - at);
}

/* A listing names a target so: call 0x1040 <puts> */
static char *blank_target_name(char *at)
{
    if (at[1] == '<')
        return at + 2;

    size_t length = strcspn(at + 1, "<>\r\n") + 1;
    return at[length] == '>' && at[length + 1] != '>' && at[1] != ' ' ? blank(at, length + 1) : at + 1;
}

static char *skip_special(Job *job, const char *start, char *at)
{
    if (*at == job->back_end->comment || (at[0] == '/' && at[1] == '/') || (*at == '#' && at == start))
        return blank(at, strcspn(at, "\r\n"));
    switch ((uint8_t)*at) {
    case '\t':
    case '\v':
    case '\f': return blank(at, 1);
    case 0xc2: return (uint8_t)at[1] == 0xa0 ? blank(at, 2) : at + 1; /* the no-break space of web pages */
    case '"': return skip_string(at);
    case '\'': return skip_character_constant(at);
    case '/': return at[1] == '*' ? blank_block_comment(job, at) : at + 1;
    case '<': return blank_target_name(at);
    default: return at + 1;
    }
}

char *cut_statement(Job *job, char *at, bool *ends_line)
{
    while (*at == ' ' || *at == '\t')
        *at++ = ' ';
    for (const char *start = at;; at = skip_special(job, start, at)) {
        while (!is_special[(uint8_t)*at] && *at != job->back_end->comment)
            at++;
        if (ends_a_line(*at) || *at == ';')
            break;
    }
    *ends_line = *at != ';';
    *at = '\0';
    return at + 1;
}

AsmWord asm_word_at(const char *text)
{
    const char *end = text;

    while (in_word[(uint8_t)*end])
        end++;
    return (AsmWord){text, end - text};
}

AsmWord asm_word(Asm *as)
{
    AsmWord word = asm_word_at(as->at);

    asm_skip(as, word.length);
    return word;
}

bool asm_word_is(AsmWord word, const char *name)
{
    for (size_t i = 0; i < word.length; i++)
        if (lower(word.text[i]) != lower(name[i]))
            return false;
    return name[word.length] == '\0';
}

bool asm_accept_word(Asm *as, const char *name)
{
    if (lower(*as->at) != lower(*name) || !asm_word_is(asm_word_at(as->at), name))
        return false;
    asm_word(as);
    return true;
}

void asm_lower_case(AsmWord word, char *name, size_t size)
{
    memset(name, 0, size);
    for (size_t i = 0; word.length < size && i < word.length; i++)
        name[i] = lower(word.text[i]);
}

int asm_numbered_name(AsmWord name, const char *prefix, int limit)
{
    size_t start = strlen(prefix);
    int number = 0;

    if (name.length <= start || name.length > start + 2 || !asm_word_is((AsmWord){name.text, start}, prefix))
        return -1;
    for (size_t i = start; i < name.length; i++) {
        if (name.text[i] < '0' || name.text[i] > '9')
            return -1;
        number = number * 10 + name.text[i] - '0';
    }
    return number < limit ? number : -1;
}

bool asm_expect(Asm *as, char c)
{
    return asm_accept(as, c) || asm_expected(as, (char[]){'\'', c, '\'', '\0'});
}

static uint8_t read_character_code(Asm *as, unsigned base, int most_digits)
{
    unsigned code = 0;

    for (; most_digits > 0 && digit_value(*as->at) < base; most_digits--)
        code = code * base + digit_value(*as->at++);
    return code;
}

uint8_t read_character(Asm *as)
{
    static const char letters[] = "abfnrtv\\\"'", meanings[] = "\a\b\f\n\r\t\v\\\"'";

    if (!*as->at)
        return asm_expected(as, "a character");
    if (*as->at++ != '\\')
        return as->at[-1];
    if (digit_value(*as->at) < 8)
        return read_character_code(as, 8, 3);
    if (lower(*as->at) == 'x' && digit_value(as->at[1]) < 16) {
        as->at++;
        return read_character_code(as, 16, 2);
    }

    const char *letter = *as->at ? strchr(letters, *as->at++) : NULL;
    return letter ? meanings[letter - letters] : asm_error(as, as->at - 1, "unknown escape; write a backslash as \\\\");
}
