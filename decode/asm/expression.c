/* Numbers, and expressions with GNU as's operators and their precedence. */
#include "decode/asm/job.h"
#include "decode/basics.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_DEPTH = 200 };
typedef enum { NO_OPERATOR, ADDITIVE, BITWISE, MULTIPLICATIVE } Precedence;

static AsmValue parse_binary(Job *job, Precedence lowest);

static bool all_digits(AsmWord word, unsigned base)
{
    for (size_t i = 0; i < word.length; i++)
        if (digit_value(word.text[i]) >= base)
            return false;
    return word.length > 0;
}

/* Takes the prefix or suffix off, and gives the base that it stands for. */
static unsigned take_base(AsmWord *digits)
{
    if ((digits->text[digits->length - 1] | 0x20) == 'h') {
        digits->length--;
        return 16;
    }
    if (digits->text[0] != '0' || digits->length == 1)
        return 10;

    char letter = (char)(digits->text[1] | 0x20);
    if (letter != 'x' && letter != 'b')
        return 8;
    *digits = (AsmWord){digits->text + 2, digits->length - 2};
    return letter == 'x' ? 16 : 2;
}

static AsmValue parse_number(Job *job, AsmWord word)
{
    AsmWord digits = word, label = {word.text, word.length - 1};
    char last = (char)(word.text[label.length] | 0x20);
    uint64_t number = 0;

    if ((last == 'b' || last == 'f') && all_digits(label, 10))
        return local_label_value(job, label, last == 'f');

    unsigned base = take_base(&digits);
    if (!all_digits(digits, base))
        asm_error(&job->as, word.text, "'%.*s' is not an integer%s", (int)word.length, word.text,
                  base == 8 && all_digits(digits, 10) ? ": a leading 0 means octal" : "");
    for (size_t i = 0; i < digits.length; i++)
        if (__builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit_value(digits.text[i]), &number))
            asm_error(&job->as, word.text, "this number does not fit in 64 bits");
    return (AsmValue){.number = (int64_t)number, .known = true};
}

static AsmValue parse_word(Job *job)
{
    Asm *as = &job->as;
    AsmWord word = asm_word(as);

    if (word.length == 0) {
        asm_expected(as, "a number or a label");
        return (AsmValue){0};
    }
    if (digit_value(*word.text) < 10)
        return parse_number(job, word);
    if (word.length == 1 && (*word.text == '.' || *word.text == '$')) {
        job->uses++;
        return (AsmValue){.number = (int64_t)asm_address(as), .known = true, .addresses = 1};
    }
    if (job->back_end->is_register && job->back_end->is_register(word))
        asm_error(as, word.text, "expected a number or a label, not a register");
    if (asm_word_is(word, "_GLOBAL_OFFSET_TABLE_") || after_prefix_in_any_case(as->at, "@got"))
        asm_error(as, word.text, "flat code has no offset table; compile with -fno-pic, or give exec the object");
    if (*as->at == '@' && asm_word_is(asm_word_at(as->at + 1), "plt"))
        asm_skip(as, strlen("@plt"));
    return symbol_value(job, word);
}

static AsmValue parse_term(Job *job)
{
    Asm *as = &job->as;
    AsmValue value = {.at = as->at};
    const char *start = as->at;

    if (++job->depth > MAX_DEPTH) {
        asm_error(as, start, "an expression may nest %d deep at most", MAX_DEPTH);
    } else if (asm_accept(as, '(')) {
        value = parse_binary(job, ADDITIVE);
        asm_expect(as, ')');
    } else if (asm_accept(as, '+')) {
        value = parse_term(job);
    } else if (asm_accept(as, '-') || asm_accept(as, '~')) {
        value = parse_term(job);
        value.number = (int64_t)(~(uint64_t)value.number + (*start == '-'));
        value.addresses = -value.addresses;
    } else if (*as->at == '\'') {
        as->at++;
        value = (AsmValue){.number = read_character(as), .known = true};
        asm_skip(as, *as->at == '\'');
    } else if (!job->back_end->term || !job->back_end->term(as, &value)) {
        value = parse_word(job);
    }
    job->depth--;
    value.number = value.known ? value.number : 0;
    value.at = start;
    return value;
}

static Precedence precedence_at(const Job *job, const char *at)
{
    switch (*at) {
    case '+':
    case '-': return ADDITIVE;
    case '|':
    case '&':
    case '^': return BITWISE;
    case '*':
    case '/': return MULTIPLICATIVE;
    case '%': return job->as.arch->family == ARCH_SPARC && at[1] >= 'A' ? NO_OPERATOR : MULTIPLICATIVE;
    case '<':
    case '>': return at[1] == at[0] ? MULTIPLICATIVE : NO_OPERATOR;
    default: return NO_OPERATOR;
    }
}

static uint64_t calculate(Asm *as, char sign, uint64_t a, AsmValue right)
{
    uint64_t b = right.number;

    switch (sign) {
    case '|': return a | b;
    case '&': return a & b;
    case '^': return a ^ b;
    case '*': return a * b;
    case '<': return a << asm_in_range(as, right, 0, 63, "the shift count");
    case '>': return a >> asm_in_range(as, right, 0, 63, "the shift count");
    default: break;
    }
    if (b == 0)
        return asm_error(as, right.at, "division by zero");
    if (right.number == -1)
        return sign == '/' ? -a : 0;
    return sign == '/' ? (int64_t)a / right.number : (int64_t)a % right.number;
}

void asm_add(AsmValue *sum, AsmValue term, bool subtract)
{
    uint64_t number = subtract ? -(uint64_t)term.number : (uint64_t)term.number;

    sum->known &= term.known;
    sum->number = sum->known ? (int64_t)(sum->number + number) : 0;
    sum->addresses += subtract ? -term.addresses : term.addresses;
    sum->at = sum->at ? sum->at : term.at;
}

static AsmValue parse_binary(Job *job, Precedence lowest)
{
    Asm *as = &job->as;
    AsmValue left = parse_term(job);

    for (Precedence precedence; (precedence = precedence_at(job, as->at)) >= lowest;) {
        char sign = *as->at;

        asm_skip(as, sign == '<' || sign == '>' ? 2 : 1);

        AsmValue right = parse_binary(job, precedence + 1);
        if (precedence == ADDITIVE)
            asm_add(&left, right, sign == '-');
        else if (left.known && right.known)
            left = (AsmValue){(int64_t)calculate(as, sign, left.number, right), left.at, .known = true};
        else
            left = (AsmValue){.at = left.at};
    }
    return left;
}

AsmValue asm_expression(Asm *as)
{
    return parse_binary(job_of(as), ADDITIVE);
}

AsmValue asm_product(Asm *as)
{
    return parse_binary(job_of(as), BITWISE);
}

AsmValue asm_term(Asm *as)
{
    return parse_term(job_of(as));
}

uint64_t asm_float(Asm *as, size_t size)
{
    /* GNU as allows a prefix such as 0r. */
    const char *start = as->at[0] == '0' && as->at[1] && strchr("rRfFdD", as->at[1]) ? as->at + 2 : as->at;
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    char *end;
    union {
        float single;
        double wide;
        uint32_t single_bits;
        uint64_t wide_bits;
    } number;

    if (!plain)
        give_up_for_memory(job_of(as));
    errno = 0;
    if (size == sizeof(float))
        number.single = strtof_l(start, &end, plain);
    else
        number.wide = strtod_l(start, &end, plain);
    if (errno == ERANGE && (size == sizeof(float) ? isinf(number.single) : isinf(number.wide)))
        asm_error(as, start, "this number is too large for a float of %zu bits", 8 * size);
    freelocale(plain);
    if (end == start)
        return asm_expected(as, "a floating-point number");
    asm_skip(as, end - as->at);
    return size == sizeof(float) ? number.single_bits : number.wide_bits;
}
