#include "debugger/gdb/layout.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "decode/basics.h"

enum { HIDDEN_BITS = 64 };

static int word_length(const char *word)
{
    return (int)strcspn(word, " ");
}

/* Gives NULL past the last. */
static const char *word_at(const char *words, unsigned index)
{
    for (; words && index; index--)
        words = strchr(words, ' ') ? strchr(words, ' ') + 1 : NULL;
    return words;
}

static void add_part(LayoutRegister *r, const Guest *guest, const RemotePart *part, const char *word)
{
    const GuestRemote *remote = guest->remote;
    char name[16];

    snprintf(name, sizeof name, "%.*s", word_length(word), word);

    LayoutPart made = {.number = guest_find_register(guest, name), .shift = part->shift, .at = part->at};

    for (unsigned i = 0; (word = word_at(remote->hidden, i)); i++) {
        if (word_length(word) == (int)strlen(name) && after_prefix(word, name)) {
            made.number = (int)(remote->first_hidden + i);
            made.is_hidden = true;
        }
    }
    if (made.number < 0)
        return;
    made.bits = made.is_hidden ? HIDDEN_BITS : guest_register(guest, made.number)->bits;
    made.bits = MIN(made.bits - made.shift, r->row->bits - made.at);
    r->parts[r->part_count++] = made;
}

static void add_row(Layout *layout, const Guest *guest, const RemoteFeature *feature, const RemoteRegisters *row)
{
    const char *name;

    for (unsigned i = 0; (name = word_at(row->names, i)); i++) {
        assert(layout->count < LAYOUT_REGISTERS && row->bits <= 8 * LAYOUT_REGISTER_SIZE);

        LayoutRegister *r = &layout->registers[layout->count++];

        *r = (LayoutRegister){
            .feature = feature, .row = row, .name = name, .offset = layout->size, .size = row->bits / 8U};
        layout->size += r->size;
        if (!row->parts[0].from)
            add_part(r, guest, &row->parts[0], name);
        for (unsigned j = 0; j < REMOTE_PARTS && row->parts[j].from; j++)
            add_part(r, guest, &row->parts[j], word_at(row->parts[j].from, i));
    }
}

void layout_build(Layout *layout, const Cpu *cpu)
{
    layout->count = layout->size = 0;
    for (const RemoteFeature *feature = cpu->guest->remote->features; feature->name; feature++)
        for (const RemoteRegisters *row = feature->rows; row->names && !(feature->needs & ~cpu->features); row++)
            add_row(layout, cpu->guest, feature, row);
}

void layout_describe(const Layout *layout, const Guest *guest, bool is_linux, FILE *out)
{
    fprintf(out, "<?xml version='1.0'?>\n<target>\n<architecture>%s</architecture>\n<osabi>%s</osabi>\n",
            guest->remote->architecture, is_linux ? "GNU/Linux" : "none");
    for (const LayoutRegister *r = layout->registers, *end = r + layout->count; r < end; r++) {
        if (r == layout->registers || r[-1].feature != r->feature)
            fprintf(out, "<feature name='%s'>%s\n", r->feature->name, r->feature->types ?: "");
        fprintf(out, "<reg name='%.*s' bitsize='%u' type='%s'", word_length(r->name), r->name, r->row->bits,
                r->row->type);
        if (r->row->group)
            fprintf(out, " group='%s'", r->row->group);
        fputs(r->row->is_not_restored ? " save-restore='no'/>\n" : "/>\n", out);
        if (r + 1 == end || r[1].feature != r->feature)
            fputs("</feature>\n", out);
    }
    fputs("</target>\n", out);
}

static void read_source(const LayoutPart *part, const Cpu *cpu, uint8_t source[GUEST_REGISTER_SIZE])
{
    if (part->is_hidden)
        cpu->guest->read_register(cpu, part->number, source);
    else
        cpu_read_register(cpu, part->number, source);
}

/* In the host's byte order. */
static void read_value(const LayoutRegister *r, const Cpu *cpu, uint8_t value[LAYOUT_REGISTER_SIZE])
{
    uint8_t source[GUEST_REGISTER_SIZE];

    memset(value, 0, LAYOUT_REGISTER_SIZE);
    memcpy(value, &r->row->ones, MIN(r->size, sizeof r->row->ones));
    for (const LayoutPart *part = r->parts; part < r->parts + r->part_count; part++) {
        read_source(part, cpu, source);
        copy_bits(value, part->at, source, part->shift, part->bits);
    }
}

uint64_t layout_value(const LayoutRegister *r, const Cpu *cpu)
{
    uint64_t value[LAYOUT_REGISTER_SIZE / sizeof(uint64_t)];

    read_value(r, cpu, (uint8_t *)value);
    return value[0];
}

static void reorder(const Guest *guest, uint8_t *to, const uint8_t *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[guest->big_endian ? size - 1 - i : i];
}

void layout_read(const Layout *layout, const Cpu *cpu, uint8_t *image)
{
    uint8_t value[LAYOUT_REGISTER_SIZE];

    for (const LayoutRegister *r = layout->registers; r < layout->registers + layout->count; r++) {
        read_value(r, cpu, value);
        reorder(cpu->guest, image + r->offset, value, r->size);
    }
}

static bool write_part(const LayoutPart *part, const Cpu *cpu, const uint8_t *value, RegisterWriter *write,
                       void *context)
{
    uint8_t old[GUEST_REGISTER_SIZE] = {0}, changed[GUEST_REGISTER_SIZE];

    read_source(part, cpu, old);
    memcpy(changed, old, sizeof old);
    copy_bits(changed, part->shift, value, part->at, part->bits);
    if (memcmp(changed, old, sizeof old) == 0)
        return true;
    return part->is_hidden ? write(context, part->number, changed)
                           : cpu_write_register(cpu, part->number, changed, write, context);
}

/* To GDB no register moves another, but here the pc moves the next pc, and the x87's TOP its whole stack. So a second
 * pass puts back what the first has disturbed. */
bool layout_write(const Layout *layout, const Cpu *cpu, const uint8_t *image, RegisterWriter *write, void *context)
{
    uint8_t value[LAYOUT_REGISTER_SIZE];

    for (unsigned i = 0; i < 2 * layout->count; i++) {
        const LayoutRegister *r = &layout->registers[i % layout->count];

        reorder(cpu->guest, value, image + r->offset, r->size);
        for (unsigned j = 0; j < r->part_count; j++)
            if (!write_part(&r->parts[j], cpu, value, write, context))
                return false;
    }
    return true;
}
