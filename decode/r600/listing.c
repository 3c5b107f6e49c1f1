/* A program as lines of text: which bytes are control flow, which are clauses, and which are neither. */
#include "decode/basics.h"
#include "decode/r600/snippet.h"
#include "decode/r600/syntax.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { DATA, CONTROL, GROUPS, FETCHES } Kind;

typedef struct {
    uint8_t kind;   /* of the instruction or clause that starts here */
    uint8_t length; /* of that clause, in slots */
    bool is_taken;  /* by a CF instruction or a clause */
    bool is_target; /* of a branch */
    bool is_plain;  /* the clause is all instructions, so the assembler can count them */
} Slot;

typedef struct {
    const R600Listing *listing;
    size_t start, slot_count;
    Slot *slots;
} Program;

static void line(const R600Listing *listing, size_t offset, size_t size, const char *text)
{
    listing->line(listing->context, offset, size, text);
}

static uint32_t word_at(const R600Listing *listing, size_t offset)
{
    return (uint32_t)number_from_bytes(listing->bytes + offset, sizeof(uint32_t), false);
}

static void list_slot_as_words(const R600Listing *listing, size_t offset, const char *comment)
{
    char text[R600_TEXT_SIZE];

    snprintf(text, sizeof text, ".word 0x%08" PRIx32 ", 0x%08" PRIx32 "%s%s", word_at(listing, offset),
             word_at(listing, offset + 4), *comment ? "\t# " : "", comment);
    line(listing, offset, R600_SLOT_SIZE, text);
}

void r600_list_data(const R600Listing *listing, size_t start, size_t end)
{
    char text[R600_LINE_SIZE];

    for (size_t size; start < end; start += size) {
        size = 0;
        while (end - start - size >= 4 && word_at(listing, start + size) == word_at(listing, start))
            size += 4;
        if (size > R600_SLOT_SIZE) {
            snprintf(text, sizeof text, ".fill %zu, 4, 0x%08" PRIx32, size / 4, word_at(listing, start));
        } else if (end - start >= R600_SLOT_SIZE) {
            list_slot_as_words(listing, start, "");
            size = R600_SLOT_SIZE;
            continue;
        } else if (size) {
            snprintf(text, sizeof text, ".word 0x%08" PRIx32, word_at(listing, start));
        } else {
            snprintf(text, sizeof text, ".byte 0x%02x", listing->bytes[start]);
            size = 1;
        }
        line(listing, start, size, text);
    }
}

static void list_malformed_group(const R600Listing *listing, size_t offset, const R600Group *group)
{
    char lines[R600_SLOTS + 1][R600_LINE_SIZE], text[R600_LINE_SIZE];

    snprintf(text, sizeof text, "# %s", r600_group_error_text(group->error));
    line(listing, offset, 0, text);
    r600_print_slots(group, listing->generation, lines);
    for (unsigned i = 0; i < group->size / R600_SLOT_SIZE; i++)
        list_slot_as_words(listing, offset + i * R600_SLOT_SIZE, i < group->count ? lines[i] : "literals");
}

static void list_group(const R600Listing *listing, size_t offset, const R600Group *group)
{
    char lines[R600_SLOTS + 1][R600_LINE_SIZE], text[R600_TEXT_SIZE];

    r600_print_slots(group, listing->generation, lines);
    for (unsigned i = 0; i < group->count; i++, offset += R600_SLOT_SIZE) {
        stpcpy(stpcpy(text, i ? "|| " : "   "), lines[i]);
        line(listing, offset, R600_SLOT_SIZE, text);
    }
    if (group->literal_count) {
        stpcpy(stpcpy(text, *lines[group->count] ? "|| " : "   # literals"), lines[group->count]);
        line(listing, offset, group->literal_count * sizeof(uint32_t), text);
    }
}

static void list_clause_of_groups(const R600Listing *listing, size_t start, size_t end)
{
    for (R600Group group; end - start >= R600_SLOT_SIZE; start += group.size) {
        if (r600_decode_group(listing->bytes + start, end - start, listing->generation, &group))
            list_group(listing, start, &group);
        else
            list_malformed_group(listing, start, &group);
    }
    r600_list_data(listing, start, end);
}

void r600_list_groups(const R600Listing *listing, size_t start, size_t end)
{
    line(listing, start, 0, ".program");
    list_clause_of_groups(listing, start, end);
}

static void list_clause_of_fetches(const R600Listing *listing, size_t start, size_t end)
{
    char text[R600_TEXT_SIZE];

    for (; start < end; start += R600_FETCH_SIZE) {
        R600Fetch fetch = r600_decode_fetch(listing->bytes + start, listing->generation);

        r600_print_fetch(&fetch, listing->generation, text);
        line(listing, start, R600_FETCH_SIZE, text);
    }
}

static size_t offset_of(const Program *program, size_t slot)
{
    return program->start + slot * R600_SLOT_SIZE;
}

static R600Cf cf_at(const Program *program, size_t slot)
{
    return r600_decode_cf(program->listing->bytes + offset_of(program, slot), program->listing->generation);
}

static Kind clause_kind(const R600Cf *cf)
{
    return r600_cf_form(cf) == R600_FORM_ALU ? GROUPS : r600_cf_form(cf) == R600_FORM_CLAUSE ? FETCHES : DATA;
}

static bool is_plain(const Program *program, size_t slot)
{
    const R600Listing *listing = program->listing;
    const uint8_t *at = listing->bytes + offset_of(program, slot);
    const uint8_t *end = at + program->slots[slot].length * R600_SLOT_SIZE;
    R600Group group;

    if (program->slots[slot].kind == FETCHES)
        while (at < end && r600_decode_fetch(at, listing->generation).op != R600_FETCH_INVALID)
            at += R600_FETCH_SIZE;
    else
        while (at < end && r600_decode_group(at, end - at, listing->generation, &group))
            at += group.size;
    return at == end;
}

/* Where clauses overlap, the first keeps the bytes. */
static bool claim_clause(Program *program, const R600Cf *cf, size_t first)
{
    size_t length = r600_clause_size(cf) / R600_SLOT_SIZE;

    if (length == 0 || first + length > program->slot_count)
        return false;

    Slot *slots = program->slots + first;
    for (size_t i = 0; i < length; i++)
        if (slots[i].is_taken)
            return false;
    for (size_t i = 0; i < length; i++)
        slots[i].is_taken = true;
    slots->kind = clause_kind(cf);
    slots->length = length;
    slots->is_plain = is_plain(program, first);
    return true;
}

/* Control flow runs from the start, and from each branch's target, to an end or a clause. So does the padding that LLVM
 * puts after the end. */
static void map_program(Program *program)
{
    size_t first_clause = 0;
    bool is_live = true;

    for (size_t i = 0; i < program->slot_count; i++) {
        Slot *slot = &program->slots[i];

        is_live = !slot->is_taken && (is_live || slot->is_target);
        if (slot->is_taken || (!is_live && (first_clause ? i >= first_clause : i + 1 < program->slot_count)))
            continue;

        R600Cf cf = cf_at(program, i);
        if (!is_live && cf.op != R600_CF_NOP && cf.op != R600_CF_END)
            continue;
        slot->kind = CONTROL;
        slot->is_taken = true;
        if (claim_clause(program, &cf, cf.address) && (first_clause == 0 || cf.address < first_clause))
            first_clause = cf.address;
        if (r600_cf_form(&cf) == R600_FORM_BRANCH && cf.address < program->slot_count)
            program->slots[cf.address].is_target = true;
        is_live &= !r600_cf_ends_program(&cf) && cf.op != R600_CF_RETURN;
    }
}

/* LLVM leaves a function that is no kernel unfinished: it has no end, and each clause follows its CF instruction,
 * whatever the address says. Gives false, and maps nothing, for any other program. */
static bool map_unfinished(Program *program)
{
    bool fits = true, has_clause = false;

    for (size_t i = 0; fits && i < program->slot_count; i += 1 + program->slots[i + 1].length) {
        R600Cf cf = cf_at(program, i);

        program->slots[i] = (Slot){.kind = CONTROL, .is_taken = true};
        fits = cf.op != R600_CF_INVALID && !cf.stray[0] && !r600_cf_ends_program(&cf) && cf.op != R600_CF_RETURN;
        if (fits && r600_clause_size(&cf))
            has_clause = fits = claim_clause(program, &cf, i + 1) && program->slots[i + 1].is_plain;
    }
    if (!fits || !has_clause)
        memset(program->slots, 0, program->slot_count * sizeof *program->slots);
    return fits && has_clause;
}

static bool has_label(const Slot *slot)
{
    return slot->kind == GROUPS || slot->kind == FETCHES || (slot->kind == CONTROL && slot->is_target);
}

static void list_cf(const Program *program, size_t slot)
{
    R600Cf cf = cf_at(program, slot);
    const Slot *target = cf.address < program->slot_count ? &program->slots[cf.address] : &(Slot){0};
    bool counted = target->is_plain && target->kind == clause_kind(&cf) &&
                   target->length * R600_SLOT_SIZE == r600_clause_size(&cf);
    char label[32], text[R600_TEXT_SIZE];

    snprintf(label, sizeof label, ".L%zx", offset_of(program, cf.address));
    r600_print_cf_to(&cf, has_label(target) ? label : NULL, counted, program->listing->generation, text);
    line(program->listing, offset_of(program, slot), R600_SLOT_SIZE, text);
}

/* Lists what starts at the slot, and returns the slot after it. */
static size_t list_part(const Program *program, size_t first)
{
    const R600Listing *listing = program->listing;
    const Slot *slot = &program->slots[first];
    size_t start = offset_of(program, first), end = first + (slot->length ? slot->length : 1);
    char label[32];

    snprintf(label, sizeof label, ".L%zx:", start);
    if (has_label(slot))
        line(listing, start, 0, label);
    switch (slot->kind) {
    case CONTROL: list_cf(program, first); break;
    case GROUPS: list_clause_of_groups(listing, start, offset_of(program, end)); break;
    case FETCHES: list_clause_of_fetches(listing, start, offset_of(program, end)); break;
    default:
        while (end < program->slot_count && !program->slots[end].is_taken)
            end++;
        line(listing, start, 0, "# in no clause");
        r600_list_data(listing, start, offset_of(program, end));
    }
    return end;
}

bool r600_list_program(const R600Listing *listing, size_t start, size_t end)
{
    Program program = {listing, start, (end - start) / R600_SLOT_SIZE, NULL};

    program.slots = calloc(program.slot_count + 1, sizeof *program.slots);
    if (!program.slots)
        return false;
    line(listing, start, 0, ".program");
    if (!r600_is_sound_program(listing->bytes + start, end - start, listing->generation) && map_unfinished(&program))
        line(listing, start, 0, "# this has no end, and cannot run");
    else
        map_program(&program);
    for (size_t slot = 0; slot < program.slot_count;)
        slot = list_part(&program, slot);
    r600_list_data(listing, offset_of(&program, program.slot_count), end);
    free(program.slots);
    return true;
}
