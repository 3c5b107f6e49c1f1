/* Registers, from any guest's description. */
#include <string.h>
#include <sys/param.h>

#include "debugger/views/family.h"
#include "decode/basics.h"
#include "decode/nearest.h"

enum { WIDTH = 100, WORD_SIZE = 32, MOST_WORDS = 64 };

/* A register's value or, if it has a lane for each work-item, the chosen lane's. */
typedef struct {
    const GuestRegister *is;
    size_t size;
    bool is_empty;
    uint8_t bytes[GUEST_REGISTER_SIZE];
} Reading;

static void keep_lane(Reading *reading, unsigned lane)
{
    reading->size = reading->is->lane_bits ? reading->is->lane_bits / 8 : guest_register_size(reading->is);
    if (reading->is->lane_bits)
        memmove(reading->bytes, reading->bytes + lane * reading->size, reading->size);
}

static Reading read_whole(const Cpu *cpu, int number)
{
    const Guest *guest = cpu->guest;
    Reading reading = {.is = guest_register(guest, number)};

    reading.size = guest_register_size(reading.is);
    reading.is_empty = guest->is_empty && (unsigned)number < guest->register_count && guest->is_empty(cpu, number);
    cpu_read_register(cpu, number, reading.bytes);
    return reading;
}

/* Leaves out the upper halves of a vector that are as in `other`. */
static void narrow(Reading *reading, const Guest *guest, unsigned index, const uint8_t *other)
{
    if (reading->is->lane_bits)
        return;
    reading->is = guest_narrowest(guest, index, reading->bytes, other);
    reading->size = guest_register_size(reading->is);
}

static uint64_t low_word(const Reading *reading)
{
    uint64_t word = 0;

    memcpy(&word, reading->bytes, MIN(reading->size, sizeof word));
    return word;
}

static bool is_zero(const Reading *reading)
{
    return !reading->bytes[0] && !memcmp(reading->bytes, reading->bytes + 1, reading->size - 1);
}

uint64_t view_register_value(const Cpu *cpu, const char *name)
{
    int number = guest_find_register(cpu->guest, name);

    if (number < 0)
        return 0;

    Reading reading = read_whole(cpu, number);

    return low_word(&reading);
}

static const char *float_text(const Reading *reading, char text[VALUE_TEXT_SIZE])
{
    return reading->is_empty ? "empty" : value_float_text(8 * reading->size, reading->bytes, text);
}

static bool print_fields(const Guest *guest, const Reading *reading, FILE *out)
{
    bool has_fields = false;

    for (const StatusField *field = view_family(guest)->fields; field && field->name; field++) {
        if (strcmp(field->owner, reading->is->name) != 0 || field->shift >= reading->is->bits)
            continue;

        uint64_t value = low_word(reading) >> field->shift & low_mask(field->bits);

        fputs(has_fields ? "" : "[", out);
        has_fields = true;
        if (field->values)
            fprintf(out, " %s=%s", field->name, field->values[value]);
        else if (field->bits > 1)
            fprintf(out, field->bits > 8 ? " %s=%#" PRIx64 : " %s=%" PRIu64, field->name, value);
        else if (value)
            fprintf(out, " %s", field->name);
    }
    fputs(has_fields ? " ]" : "", out);
    return has_fields;
}

/* As in "lanes 0-3,7". */
static void print_set_lanes(uint64_t mask, FILE *out)
{
    const char *lead = "lanes ";

    fputs(mask ? "" : "no lanes", out);
    for (; mask; lead = ",") {
        uint64_t rest = mask & (mask + (mask & -mask));
        int first = __builtin_ctzll(mask), count = __builtin_popcountll(mask ^ rest);

        fprintf(out, count > 1 ? "%s%d-%d" : "%s%d", lead, first, first + count - 1);
        mask = rest;
    }
}

static void print_meaning(const Subject *subject, const Reading *reading, FILE *out)
{
    const GuestRegister *is = reading->is;
    unsigned bits = is->lane_bits ?: is->bits;
    uint64_t word = low_word(reading);
    char text[VALUE_TEXT_SIZE];

    if (is->kind == REGISTER_FLOAT) {
        fputs(float_text(reading, text), out);
    } else if (is->kind == REGISTER_STATUS) {
        if (!print_fields(subject->cpu->guest, reading, out))
            fprintf(out, "%" PRIu64, word);
    } else if (is->kind == REGISTER_MASK) {
        print_set_lanes(word, out);
    } else if (is->lane_bits) {
        fprintf(out, "%-12" PRId64 " %s", (int64_t)sign_extend(word, bits), float_text(reading, text));
    } else if (is->kind == REGISTER_PC || subject->read(subject->context, word, text, 1)) {
        symbols_print_address(subject->symbols, word, out);
    } else {
        fprintf(out, "%" PRId64, (int64_t)sign_extend(word, bits));
    }
}

static void print_register(const ViewRequest *request, int number)
{
    const Subject *subject = request->subject;
    Reading reading = read_whole(subject->cpu, number);
    char text[VALUE_TEXT_SIZE];

    if (request->frame && !stack_read_register(subject, request->frame, number, reading.bytes)) {
        fprintf(request->out, "%-14s <not saved>\n", reading.is->name);
        return;
    }
    keep_lane(&reading, subject->lane);
    if (reading.is->kind == REGISTER_VECTOR && !reading.is->lane_bits) {
        view_lanes(reading.is->name, LANE_TYPE("u32"), reading.bytes, reading.size, request->out);
        return;
    }
    fprintf(request->out, "%-14s %-19s ", reading.is->name, value_hex(reading.bytes, reading.size, text));
    print_meaning(subject, &reading, request->out);
    fputc('\n', request->out);
}

void view_register_named(const ViewRequest *request, const char *name)
{
    print_register(request, guest_find_register(request->subject->cpu->guest, name));
}

/* What a view's arguments name. */
typedef struct {
    int numbers[MOST_WORDS];
    const LaneType *types[MOST_WORDS];
    size_t count, type_count;
} Choice;

/* "t0" stands for t0.x to t0.w. */
static bool choose_registers(const Guest *guest, const char *word, Choice *choice)
{
    int number = guest_find_register(guest, word);
    size_t before = choice->count, length = strlen(word);

    if (number >= 0 && choice->count < MOST_WORDS)
        choice->numbers[choice->count++] = number;
    for (unsigned i = 0; number < 0 && i < guest->register_count && choice->count < MOST_WORDS; i++)
        if (strncasecmp(guest->registers[i].name, word, length) == 0 && guest->registers[i].name[length] == '.')
            choice->numbers[choice->count++] = (int)i;
    return choice->count > before;
}

/* SPARC's f32 is a register, unless it follows one. */
static bool choose(ViewRequest *request, bool takes_types, Choice *choice)
{
    const Guest *guest = request->subject->cpu->guest;
    char word[WORD_SIZE];
    int length;

    for (const char *rest = request->arguments;
         sscanf(rest += strspn(rest, " \t,$%"), "%31[^ \t,]%n", word, &length) > 0; rest += length) {
        const LaneType *type = takes_types ? LANE_TYPE(word) : NULL;

        if (choice->count == MOST_WORDS || choice->type_count == MOST_WORDS)
            return view_fail(request, "at most %d registers can be named at once", MOST_WORDS);
        if (type && (choice->count || guest_find_register(guest, word) < 0)) {
            choice->types[choice->type_count++] = type;
        } else if (!choose_registers(guest, word, choice)) {
            Nearest nearest = guest_nearest_register(guest, word);

            return view_fail(request, "%s has no register '%s'%s", guest->name, word, nearest_hint(&nearest));
        }
    }
    return true;
}

static bool is_main(const Cpu *cpu, unsigned index)
{
    const ViewFamily *family = view_family(cpu->guest);
    RegisterKind kind = cpu->guest->registers[index].kind;

    return family->is_main_register ? family->is_main_register(cpu, index)
                                    : kind != REGISTER_FLOAT && kind != REGISTER_VECTOR && kind != REGISTER_MASK;
}

bool view_registers(ViewRequest *request)
{
    const Cpu *cpu = request->subject->cpu;
    Choice choice = {0};

    if (!choose(request, false, &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++)
        print_register(request, choice.numbers[i]);
    for (unsigned i = 0; !choice.count && i < cpu->guest->register_count; i++)
        if (is_main(cpu, i))
            print_register(request, (int)i);
    return true;
}

bool view_all_registers(ViewRequest *request)
{
    if (*request->arguments)
        return view_registers(request);
    for (unsigned i = 0; i < request->subject->cpu->guest->register_count; i++)
        print_register(request, (int)i);
    return true;
}

void view_lanes(const char *title, const LaneType *type, const uint8_t *bytes, size_t size, FILE *out)
{
    enum { MOST_UNNUMBERED = 32, PER_ROW = 8 };
    unsigned count = size * 8 / type->bits;
    char text[VALUE_TEXT_SIZE];

    for (unsigned lane = 0; lane < count; lane++) {
        if (count > MOST_UNNUMBERED && lane % PER_ROW == 0)
            fprintf(out, "%s%-10s %-3s [%2u]", lane ? "\n" : "", lane ? "" : title, lane ? "" : type->name, lane);
        else if (!lane)
            fprintf(out, "%-10s %-3s", title, type->name);
        fprintf(out, " %s", value_lane_text(type, bytes, lane, text));
    }
    fputc('\n', out);
}

static void print_vector(const Reading *reading, const Choice *choice, FILE *out)
{
    static const char *const names[] = {"u8", "u16", "u32", "u64", "f32", "f64"};

    for (size_t i = 0; i < (choice->type_count ?: COUNT_OF(names)); i++) {
        const LaneType *type = choice->type_count ? choice->types[i] : LANE_TYPE(names[i]);
        bool is_usual =
            reading->is->lane_bits ? type->bits == reading->is->lane_bits : choice->count || type->bits == 32;

        if (type->bits <= 8 * reading->size && (choice->type_count || is_usual))
            view_lanes(reading->is->name, type, reading->bytes, reading->size, out);
    }
}

bool view_vector(ViewRequest *request)
{
    const Cpu *cpu = request->subject->cpu;
    Choice choice = {0};
    unsigned shown = 0;

    if (!choose(request, true, &choice))
        return false;
    for (size_t i = 0; i < choice.count; i++) {
        Reading reading = read_whole(cpu, choice.numbers[i]);

        for (size_t j = 0; j < choice.type_count; j++)
            if (choice.types[j]->bits > 8 * reading.size)
                return view_fail(request, "%s is narrower than %s", reading.is->name, choice.types[j]->name);
        print_vector(&reading, &choice, request->out);
    }
    for (unsigned i = 0; !choice.count && i < cpu->guest->register_count; i++) {
        Reading reading = read_whole(cpu, (int)i);

        narrow(&reading, cpu->guest, i, (uint8_t[GUEST_REGISTER_SIZE]){0});
        if (reading.is->kind == REGISTER_VECTOR && !is_zero(&reading) && ++shown)
            print_vector(&reading, &choice, request->out);
        else if (reading.is->kind == REGISTER_MASK && !is_zero(&reading))
            print_register(request, (int)i);
    }
    if (!choice.count && !shown)
        fputs("No vector register holds anything but zeros. Any register can be named.\n", request->out);
    return true;
}

void view_changes(const Subject *subject, const Cpu *before, int column, FILE *out)
{
    enum { MOST_LINES = 3 };
    const Guest *guest = subject->cpu->guest;
    unsigned shown = 0, more = 0, lines = 1;
    char text[VALUE_TEXT_SIZE];

    for (unsigned i = 0; i < guest->register_count; i++) {
        Reading old = read_whole(before, (int)i), new = read_whole(subject->cpu, (int)i);

        keep_lane(&old, subject->lane);
        keep_lane(&new, subject->lane);
        if (new.is->kind == REGISTER_PC ||
            (old.is_empty == new.is_empty && (new.is_empty || !memcmp(old.bytes, new.bytes, new.size))))
            continue;
        narrow(&new, guest, i, old.bytes);

        const char *value =
            new.is->kind == REGISTER_FLOAT ? float_text(&new, text) : value_hex(new.bytes, new.size, text);
        bool fits = column + strlen(new.is->name) + strlen(value) < WIDTH;

        if (more || (!fits && lines++ == MOST_LINES)) {
            more++;
            continue;
        }
        column += fprintf(out, "%s", shown++ ? "" : " Changed:");
        if (!fits)
            column = fprintf(out, "\n ");
        column += fprintf(out, " %s=%s", new.is->name, value);
    }
    if (more)
        fprintf(out, " and %u more", more);
    fputc('\n', out);
}
