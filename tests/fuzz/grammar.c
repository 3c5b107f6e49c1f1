#include "tests/fuzz/grammar.h"

#include <ctype.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>

#include "tests/fuzz/fuzz.h"

enum { DEEPEST = 4, LONG_ENOUGH = 12 << 10 };

typedef struct {
    const char *start, *end;
} Span;

/* One use of a rule. */
typedef struct {
    unsigned label;
    Span kept['z' - 'a' + 1];
} Use;

static void write_choice(Writer *writer, Span span, Use *use, uint64_t style);

uint64_t edge_value(Random *random)
{
    uint64_t power = 1ULL << (one_in(random, 2) ? below(random, 64) : 31 + 32 * below(random, 2));

    if (one_in(random, 4))
        return random_bits(random) >> 32 * below(random, 2);
    return one_in(random, 5) ? below(random, 40) : (one_in(random, 2) ? power : -power) + below(random, 3) - 1;
}

void writer_start(Writer *writer, const uint8_t *tape, size_t size)
{
    memset(writer->tape, 0, TAPE_SIZE);
    memcpy(writer->tape, tape, MIN(size, TAPE_SIZE));
    memcpy(&writer->random.state, writer->tape, TAPE_SEED_SIZE);
    writer->style = random_bits(&writer->random);
    writer->length = writer->depth = writer->labels = writer->function = 0;
}

static void append(Writer *writer, Span span)
{
    REQUIRE(writer->length + (span.end - span.start) < WRITER_CAPACITY, "the text is too long");
    while (span.start < span.end)
        writer->text[writer->length++] = *span.start++;
    writer->text[writer->length] = '\0';
}

void writer_print(Writer *writer, const char *format, ...)
{
    char text[256];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    append(writer, (Span){text, text + strlen(text)});
}

/* Finds a character outside all braces, or else the end. */
static const char *find(Span span, char wanted)
{
    for (int depth = 0; span.start < span.end && (depth || *span.start != wanted); span.start++) {
        depth += (*span.start == '{') - (*span.start == '}');
        span.start += *span.start == '\\';
    }
    return span.start;
}

static bool is_named(const Rule *rule, Span name)
{
    const char *c = rule->name;

    while (name.start < name.end && *c == *name.start)
        c++, name.start++;
    return !*c && name.start == name.end;
}

static const Rule *find_rule(const Rule *rule, Span name, unsigned variant)
{
    for (; rule && rule->name; rule++)
        if (is_named(rule, name) && (!rule->variants || rule->variants & variant))
            return rule;
    return NULL;
}

static void write_named(Writer *writer, Span name)
{
    const Rule *rule =
        find_rule(writer->rules, name, writer->variant) ?: find_rule(writer->common_rules, name, writer->variant);

    REQUIRE(rule, "there is no rule %.*s", (int)(name.end - name.start), name.start);
    if (rule->write)
        rule->write(writer);
    else
        write_choice(writer, (Span){rule->text, rule->text + strlen(rule->text)}, &(Use){0},
                     random_stream(writer->style, rule - writer->rules).state);
}

static void write_items(Writer *writer, Span name, unsigned most)
{
    writer->depth++;
    for (unsigned count = 1 + below(&writer->random, most); count; count--) {
        uint64_t seed = random_bits(&writer->random);
        uint8_t change = writer->tape[TAPE_SEED_SIZE + seed % (TAPE_SIZE - TAPE_SEED_SIZE)];
        Random outer = writer->random;

        if (change == TAPE_OMIT)
            continue;
        writer->random = random_stream(seed, change);
        write_named(writer, name);
        writer_print(writer, "\n");
        writer->random = outer;
    }
    writer->depth--;
}

static void write_number(Writer *writer, const char *range)
{
    char *end;
    long low = strtol(range, &end, 10), high = strtol(end + 2, &end, 10);
    long step = *end == '/' ? strtol(end + 1, NULL, 10) : 1;

    writer_print(writer, "%ld", low + step * below(&writer->random, (high - low) / step + 1));
}

/* `inside` is what stands between < and >. */
static void write_reference(Writer *writer, Span inside, Use *use)
{
    const char *star = find(inside, '*'), *equals = find(inside, '='), *start = writer->text + writer->length;

    if (inside.end == inside.start + 1)
        append(writer, use->kept[*inside.start - 'a']);
    else if (!isalpha(*inside.start))
        write_number(writer, inside.start);
    else if (star < inside.end)
        write_items(writer, (Span){inside.start, star}, strtoul(star + 1, NULL, 10));
    else
        write_named(writer, (Span){inside.start, equals});
    if (equals < inside.end)
        use->kept[equals[1] - 'a'] = (Span){start, writer->text + writer->length};
}

static void write_sequence(Writer *writer, Span span, Use *use)
{
    for (const char *c = span.start; c < span.end; c++) {
        if (*c == '{' || *c == '<') {
            Span inside = {c + 1, find((Span){c + 1, span.end}, *c == '{' ? '}' : '>')};

            if (*c == '{')
                write_choice(writer, inside, use, 0);
            else
                write_reference(writer, inside, use);
            c = inside.end;
        } else if (*c == '@') {
            use->label = use->label ?: ++writer->labels;
            writer_print(writer, "L%u_%c", use->label, *++c);
        } else {
            c += *c == '\\';
            append(writer, (Span){c, c + 1});
        }
    }
}

static Span choice_at(Span span, unsigned index)
{
    while (index--)
        span.start = find(span, '|') + 1;
    return (Span){span.start, find(span, '|')};
}

/* A choice whose bit is set in `style` is seldom taken. */
static void write_choice(Writer *writer, Span span, Use *use, uint64_t style)
{
    unsigned count = 0, chosen, tries = 0;

    for (Span rest = span; rest.start <= rest.end; rest.start = find(rest, '|') + 1)
        count++;
    do
        chosen = below(&writer->random, count);
    while (style >> chosen & 1 && ++tries < 4);

    Span choice = choice_at(span, chosen);
    if (style && memchr(choice.start, '*', choice.end - choice.start) &&
        (writer->depth >= DEEPEST || writer->length > LONG_ENOUGH))
        choice = choice_at(span, 0);
    write_sequence(writer, choice, use);
}

void writer_expand(Writer *writer, const char *text)
{
    write_choice(writer, (Span){text, text + strlen(text)}, &(Use){0}, 0);
}
