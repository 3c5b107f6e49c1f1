/* One instruction or group as text. Each operand puts the members that it shows back to their plain values, and
 * whatever then differs is shown as an option. */
#include "decode/basics.h"
#include "decode/r600/ports.h"
#include "decode/r600/syntax.h"
#include "decode/r600/table.h"

#include <ctype.h>
#include <endian.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *at, *end;
    R600Generation generation;
} Text;

__attribute__((format(printf, 2, 3))) static void put(Text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    int length = vsnprintf(text->at, text->end - text->at, format, arguments);
    va_end(arguments);
    text->at = length < text->end - text->at ? text->at + length : text->end - 1;
}

static void put_words(Text *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i += sizeof(uint32_t))
        put(text, "%s0x%08" PRIx64, i ? ", " : ".word ", number_from_bytes(bytes + i, sizeof(uint32_t), false));
}

static void put_option(Text *text, const R600Option *option, const char *const *names, int64_t value, bool is_flag)
{
    for (int64_t i = 0; names && i < value; i++)
        names = names[1] ? names + 1 : NULL;
    if (names)
        put(text, " %s=%s", option->name, *names);
    else if (is_flag && value)
        put(text, " %s", option->name);
    else
        put(text, option->coding == R600_BITS ? " %s=%#" PRIx64 : " %s=%" PRId64, option->name, value);
}

static void put_options(Text *text, R600Form form, const void *insn, const void *plain)
{
    bool is_trans = IN_SLOT >> form & 1 && ((const R600Alu *)insn)->slot == R600_SLOT_T;

    for (const R600Option *option = r600_options; option->name; option++) {
        int64_t min, max;

        if (!(option->forms >> form & 1) || r600_option_get(option, insn) == r600_option_get(option, plain) ||
            !r600_option_range(option, form, text->generation, &min, &max))
            continue;
        put_option(text, option,
                   is_trans && option->values == r600_vector_swizzles ? r600_trans_swizzles : option->values,
                   r600_option_get(option, insn), max == 1);
    }
}

/* T3, KC0[3], PV or T[3+AL]. `index` is NULL unless the address is relative. */
static const R600SourceName *put_register(Text *text, unsigned sel, const char *index)
{
    const R600SourceName *row = r600_source_names;

    while (sel - row->first >= row->count || !(row->generations >> text->generation & 1) || (index && row->count == 1))
        row++;
    if (index)
        put(text, "%s[%u+%s]", row->name, sel - row->first, index);
    else if (row->count == 1)
        put(text, "%s", row->name);
    else
        put(text, isdigit(row->name[strlen(row->name) - 1]) ? "%s[%u]" : "%s%u", row->name, sel - row->first);
    return row;
}

static void put_vector(Text *text, const char *before, unsigned gpr, bool rel, const uint8_t *select, size_t count)
{
    put(text, "%s", before);
    put_register(text, gpr, rel ? r600_index_names[R600_INDEX_LOOP] : NULL);
    put(text, ".");
    for (size_t i = 0; i < count; i++)
        put(text, "%c", R600_SELECT_LETTERS[select[i]]);
}

/* Control flow */

static void put_windows(Text *text, R600Cf *cf)
{
    for (unsigned i = 0; i < 2; i++) {
        R600Kcache *kcache = &cf->kcache[i];
        unsigned first = kcache->line * R600_KCACHE_LINE;

        if (kcache->mode == R600_KCACHE_OFF)
            continue;
        put(text, " KC%u[CB%u:%u-%u%s]", cf->op == R600_CF_ALU_EXT ? i + 2 : i, kcache->bank, first,
            first + (kcache->mode == R600_KCACHE_LOCK_1 ? R600_KCACHE_LINE : R600_KCACHE_WINDOW) - 1,
            kcache->mode == R600_KCACHE_LOCK_LOOP ? "+AL" : "");
        *kcache = (R600Kcache){0};
    }
}

static void put_stored(Text *text, const R600Cf *cf)
{
    uint8_t select[4] = {R600_SEL_MASK};
    size_t count = 0;

    for (unsigned i = 0; i < 4; i++)
        if (cf->comp_mask >> i & 1)
            select[count++] = i;
    put_vector(text, " ", cf->gpr, cf->gpr_rel, select, count ? count : 1);
}

void r600_print_cf_to(const R600Cf *cf, const char *target, bool counted, R600Generation generation, char *text)
{
    Text out = {text, text + R600_TEXT_SIZE, generation};
    R600Cf rest = *cf, plain = r600_plain_cf(cf->op);
    R600Form form = r600_cf_form(cf);

    if (cf->op == R600_CF_INVALID || (form == R600_FORM_RAT && cf->rat_op == R600_RAT_INVALID)) {
        uint8_t bytes[R600_SLOT_SIZE];

        r600_encode_cf(cf, generation, bytes);
        put_words(&out, bytes, sizeof bytes);
        return;
    }
    plain.end_of_program = cf->op == R600_CF_NOP && cf->end_of_program;
    plain.count = counted ? cf->count : 0;
    put(&out, "%s", cf->op == R600_CF_END || plain.end_of_program ? "CF_END" : r600_cf_rows[cf->op].name);
    if ((IN_BRANCH | IN_CLAUSE | IN_ALU) >> form & 1) {
        if (target)
            put(&out, " %s", target);
        else
            put(&out, " @%" PRIu32, cf->address);
    } else if (form == R600_FORM_EXPORT) {
        put(&out, " %s[%u]", r600_export_names[cf->type], cf->array_base);
        put_vector(&out, ", ", cf->gpr, cf->gpr_rel, cf->select, 4);
    } else if (form == R600_FORM_RAT) {
        put(&out, " %s", r600_rat_rows[cf->rat_op].name);
        put_stored(&out, cf);
        put(&out, ", T%u.X", cf->index_gpr);
    } else if (form == R600_FORM_BUFFER) {
        put_stored(&out, cf);
    }
    put_windows(&out, &rest);
    put_options(&out, form, &rest, &plain);
}

size_t r600_print_cf(const R600Cf *cf, R600Generation generation, char text[R600_TEXT_SIZE])
{
    r600_print_cf_to(cf, NULL, false, generation, text);
    return strlen(text);
}

/* Fetches */

size_t r600_print_fetch(const R600Fetch *fetch, R600Generation generation, char text[R600_TEXT_SIZE])
{
    Text out = {text, text + R600_TEXT_SIZE, generation};
    const R600Row *row = &r600_fetch_rows[fetch->op];
    const struct R600Load *load = NULL;

    if (fetch->op == R600_FETCH_INVALID) {
        uint8_t bytes[R600_FETCH_SIZE];

        r600_encode_fetch(fetch, generation, bytes);
        put_words(&out, bytes, sizeof bytes);
        return out.at - text;
    }
    for (size_t i = 0; i < R600_LOAD_COUNT; i++)
        if (fetch->op == R600_FETCH_VFETCH && fetch->format == r600_loads[i].format)
            load = &r600_loads[i];

    R600Fetch plain = r600_plain_fetch(fetch->op, load, generation);
    put(&out, "%s%s", row->form == R600_FORM_TEXTURE ? "TEX_" : "", load ? load->name : row->name);
    put_vector(&out, " ", fetch->dst_gpr, fetch->dst_rel, fetch->dst_select, 4);
    put_vector(&out, ", ", fetch->src_gpr, fetch->src_rel, fetch->src_select, row->form == R600_FORM_TEXTURE ? 4 : 1);
    put_options(&out, row->form, fetch, &plain);
    return out.at - text;
}

/* ALU groups */

static bool reads_integers(R600AluOp op)
{
    const char *name = r600_alu_rows[op].name;

    return op == R600_ALU_LDS || op == R600_ALU_ASHR || op == R600_ALU_LSHR || op == R600_ALU_LSHL ||
           (strstr(name, "INT") && !strstr(name, "FLT_TO") && !strstr(name, "INTERP"));
}

/* Writes a float of few digits and a modest size, or nothing. */
static bool put_float(Text *text, uint32_t bits)
{
    unsigned exponent = bits >> 23 & 0xff;
    float value;

    memcpy(&value, &bits, sizeof value);
    for (int places = 1, scale = 10; exponent >= 127 - 14 && exponent <= 127 + 24 && places <= 6; places++) {
        double size = value < 0 ? -value : value;
        int64_t digits = (int64_t)(size * scale + 0.5);

        /* By hand, since printf's decimal point depends on the caller's locale. */
        if (digits < 10000000 && (float)((double)digits / scale) == size) {
            put(text, "%s%" PRId64 ".%0*" PRId64, value < 0 ? "-" : "", digits / scale, places, digits % scale);
            return true;
        }
        scale *= 10;
    }
    return false;
}

/* Only hex keeps the value of an inline constant in a literal. */
static void put_literal(Text *text, uint32_t value, R600AluOp op)
{
    bool is_inline = false;

    for (size_t i = 0; i < R600_INLINE_COUNT; i++)
        is_inline |= value == r600_inlines[i].value;
    if (!is_inline && value + 1024 <= 2048)
        put(text, "%" PRId32, (int32_t)value);
    else if (is_inline || reads_integers(op) || !put_float(text, value))
        put(text, "0x%" PRIx32, value);
}

/* `literals` is NULL if they go by name. */
static void put_source(Text *text, const R600Alu *alu, const R600Source *src, const uint32_t *literals)
{
    bool is_literal = src->sel == R600_SRC_LITERAL && literals;
    bool is_inline = src->sel >= R600_SRC_ZERO && src->sel < R600_SRC_LITERAL && !src->rel && !src->chan;
    /* A minus before a number would be its sign. */
    bool spelled = src->neg && !src->abs && (is_literal || is_inline);

    put(text, "%s%s", spelled ? "NEG(" : src->neg ? "-" : "", src->abs ? "|" : "");
    if (is_literal)
        put_literal(text, literals[src->chan], alu->op);
    else if (is_inline)
        put(text, "%s", r600_inlines[src->sel - R600_SRC_ZERO].text);
    else if (put_register(text, src->sel, src->rel ? r600_index_names[alu->index_mode] : NULL)->has_channel ||
             src->chan)
        put(text, ".%c", src->sel == R600_SRC_LITERAL ? "xyzw"[src->chan] : "XYZW"[src->chan]);
    put(text, "%s", spelled ? ")" : src->abs ? "|" : "");
}

/* Moves the bits of sources that the operation does not read into `stray`. */
static void drop_unread_sources(R600Alu *alu, R600Generation generation)
{
    uint32_t before[2], after[2];

    r600_encode_alu(alu, generation, (uint8_t *)before);
    memset(alu->src + alu->sources, 0, (3 - alu->sources) * sizeof *alu->src);
    r600_encode_alu(alu, generation, (uint8_t *)after);
    for (size_t i = 0; i < 2; i++)
        alu->stray[i] |= le32toh(before[i] ^ after[i]);
}

static void put_alu(Text *text, R600Alu alu, const uint32_t *literals, bool with_swizzle)
{
    const R600Row *row = alu.op == R600_ALU_LDS ? &r600_lds_rows[alu.lds_op] : &r600_alu_rows[alu.op];
    bool has_result = alu.op != R600_ALU_LDS && (alu.sources || alu.write || alu.dst_gpr || alu.dst_rel);
    R600Alu plain = {.bank_swizzle = with_swizzle ? UINT8_MAX : 0};
    const char *before = " ";
    bool is_relative = alu.dst_rel;

    drop_unread_sources(&alu, text->generation);
    put(text, "%c %s", R600_SLOT_LETTERS[alu.slot], row->name);
    if (has_result) {
        put(text, " ");
        put_register(text, alu.dst_gpr, alu.dst_rel ? r600_index_names[alu.index_mode] : NULL);
        put(text, ".%c%s", "XYZW"[alu.dst_chan], alu.write ? "" : " (MASKED)");
        before = ", ";
    }
    for (unsigned i = 0; i < alu.sources; i++, before = ", ") {
        put(text, "%s", before);
        put_source(text, &alu, &alu.src[i], literals);
        is_relative |= alu.src[i].rel;
    }
    plain.dst_chan = has_result || alu.slot != R600_SLOT_T ? alu.dst_chan : 0;
    plain.index_mode = is_relative ? alu.index_mode : 0;
    put_options(text, row->form, &alu, &plain);
}

/* Whether the assembler, given only the values, would lay the literals out as they are. */
static bool literals_are_in_order(const R600Group *group)
{
    uint32_t literals[4] = {0};
    unsigned count = 0;

    FOR_EACH_ALU (alu, group)
        FOR_EACH_SOURCE (src, alu)
            if (src->sel == R600_SRC_LITERAL &&
                (src->rel || r600_place_literal(literals, &count, group->literals[src->chan]) != src->chan))
                return false;
    return memcmp(literals, group->literals, sizeof literals) == 0;
}

void r600_print_slots(const R600Group *group, R600Generation generation, char lines[R600_SLOTS + 1][R600_LINE_SIZE])
{
    bool in_order = group->error == R600_GROUP_OK && literals_are_in_order(group);
    /* The assembler would mend those that the text left open. */
    bool with_swizzles = r600_check_ports(group, generation).fault;

    for (unsigned i = 0; i < group->count; i++)
        put_alu(&(Text){lines[i], lines[i] + R600_LINE_SIZE, generation}, group->alu[i],
                in_order ? group->literals : NULL, with_swizzles);

    Text out = {lines[group->count], lines[group->count] + R600_LINE_SIZE, generation};
    *out.at = '\0';
    for (unsigned i = 0; !in_order && i < group->literal_count; i++)
        put(&out, "%s0x%" PRIx32, i ? ", " : "LITERALS ", group->literals[i]);
}

size_t r600_print_group(const R600Group *group, R600Generation generation, char text[R600_TEXT_SIZE])
{
    Text out = {text, text + R600_TEXT_SIZE, generation};
    char lines[R600_SLOTS + 1][R600_LINE_SIZE];
    uint8_t bytes[R600_MAX_GROUP_SIZE];

    *text = '\0';
    if (group->error) {
        put_words(&out, bytes, r600_encode_group(group, generation, bytes));
        return out.at - text;
    }
    r600_print_slots(group, generation, lines);
    for (unsigned i = 0; i <= group->count && *lines[i]; i++)
        put(&out, "%s%s", i ? " || " : "", lines[i]);
    return out.at - text;
}
