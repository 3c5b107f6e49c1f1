#include "cli/case_report.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <tercet/findings.h>

#include "decode/basics.h"

enum { ROW_BYTES = 16, MOST_ROWS = 64, MOST_LANES = 16 };

typedef struct {
    FILE *out;
    const Case *c;
    const Report *report;
    Line line;
} Printer;

static void end_line(Printer *p)
{
    line_print(&p->line, p->out);
}

void line_add_value(Line *line, const RegisterPair *pair, const uint8_t *bytes, bool is_empty)
{
    char text[VALUE_TEXT_SIZE];

    line_add(line, "%s", is_empty ? "empty" : value_text(&pair->r, pair->from.lane, bytes, pair->from.bits, text));
}

/* With the number in decimal too, or a float's encoding. */
static void add_value(Printer *p, const RegisterPair *pair, const uint8_t *bytes, bool is_empty)
{
    const TcRegister *r = &pair->r;
    size_t start = p->line.length;
    char hex[VALUE_TEXT_SIZE];
    uint64_t number = 0;

    line_add_value(&p->line, pair, bytes, is_empty);
    if (r->kind == TC_REGISTER_FLOAT && !is_empty) {
        bool is_hex = memcmp(p->line.text + start, "0x", 2) == 0;

        line_add(&p->line, " (%s)", is_hex ? "nan" : value_hex(bytes, register_size(r), hex));
    } else if (r->kind == TC_REGISTER_INTEGER && !pair->from.lane && r->bits <= 64) {
        memcpy(&number, bytes, register_size(r));
        if (number > 9 && TC_STACK_TOP - number > TC_STACK_SIZE)
            line_add(&p->line, " (%" PRId64 ")", (int64_t)sign_extend(number, r->bits));
    }
}

static void add_address(Printer *p, uint64_t address)
{
    const Symbol *symbol = program_symbol_at(&p->c->program, address);

    line_add(&p->line, "0x%" PRIx64, address);
    if (symbol && address == symbol->address)
        line_add(&p->line, " <%.200s>", symbol->name);
    else if (symbol)
        line_add(&p->line, " <%.200s+0x%" PRIx64 ">", symbol->name, address - symbol->address);
}

static void print_instruction(Printer *p, const char *lead, const Instruction *instruction)
{
    line_add(&p->line, "%s", lead);
    add_address(p, instruction->address);
    if (*instruction->text)
        line_add(&p->line, ": %s", instruction->text);
    end_line(p);
}

static void add_bytes(Printer *p, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size && i < ROW_BYTES; i++)
        line_add(&p->line, " %02x", bytes[i]);
}

/* Prints the rows that differ, as long as `rows` stays below the most. */
static void print_memory(Printer *p, const MemoryPair *pair, bool is_change, size_t *rows)
{
    for (size_t at = 0; at < pair->size; at += ROW_BYTES) {
        size_t size = MIN(pair->size - at, ROW_BYTES);

        if (memcmp(pair->from + at, pair->to + at, size) == 0 || (*rows)++ >= MOST_ROWS)
            continue;
        line_add(&p->line, "memory ");
        add_address(p, pair->address + at);
        line_add(&p->line, is_change ? ":" : ": wanted");
        add_bytes(p, pair->from + at, size);
        line_add(&p->line, is_change ? " ->" : ", got");
        add_bytes(p, pair->to + at, size);
        end_line(p);
    }
}

static void print_rest(Printer *p, size_t count, size_t shown, const char *what)
{
    if (count <= shown)
        return;
    line_add(&p->line, "  and %zu more %s%s", count - shown, what, plural(count - shown));
    end_line(p);
}

static void print_changes(Printer *p, const Differences *changes)
{
    size_t rows = 0;

    for (size_t i = 0; i < changes->register_count; i++) {
        const RegisterPair *pair = &changes->registers[i];

        line_add(&p->line, "%s: ", pair->r.name);
        add_value(p, pair, pair->from.bytes, pair->from_empty);
        line_add(&p->line, " -> ");
        add_value(p, pair, pair->to, pair->to_empty);
        if (*pair->flags)
            line_add(&p->line, " (%s)", pair->flags);
        end_line(p);
    }
    for (size_t i = 0; i < changes->memory_count; i++)
        print_memory(p, &changes->memory[i], true, &rows);
    print_rest(p, rows, MOST_ROWS, "row");
}

static void print_writer(Printer *p, const Writer *writer)
{
    if (writer->kind == WRITER_FOUND) {
        print_instruction(p, "  last written at ", &writer->instruction);
    } else if (writer->kind == WRITER_NONE) {
        line_add(&p->line, "  no instruction changed it");
        end_line(p);
    }
}

static bool is_uniform(const uint8_t *bytes, unsigned count, const LaneType *type)
{
    return memcmp(bytes, bytes + type->bits / 8, (count - 1) * type->bits / 8) == 0;
}

/* Of many lanes, only the wrong ones are shown, and those that are all alike only once. */
static void print_lanes(Printer *p, const RegisterPair *pair)
{
    const LaneType *type = pair->from.lane;
    unsigned count = pair->from.bits / type->bits, wrong = 0, shown = 0;
    char wanted[VALUE_TEXT_SIZE], got[VALUE_TEXT_SIZE];

    for (unsigned lane = 0; lane < count; lane++)
        wrong += !value_lane_matches(&pair->from, pair->to, lane);
    line_add(&p->line, "%s: %u of %u %s lane%s wrong", pair->r.name, wrong, count, type->name, plural(count));
    end_line(p);
    if (count > MOST_LANES && is_uniform(pair->from.bytes, count, type) && is_uniform(pair->to, count, type)) {
        line_add(&p->line, "  each lane: wanted %s, got %s", value_lane_text(type, pair->from.bytes, 0, wanted),
                 value_lane_text(type, pair->to, 0, got));
        end_line(p);
        return;
    }
    for (unsigned lane = 0; lane < count && shown < MOST_LANES; lane++) {
        bool matches = value_lane_matches(&pair->from, pair->to, lane);

        if (matches && count > MOST_LANES)
            continue;
        value_lane_text(type, pair->to, lane, got);
        if (matches)
            line_add(&p->line, "  lane %u: %s", lane, got);
        else
            line_add(&p->line, "  lane %u: wanted %s, got %s", lane,
                     value_lane_text(type, pair->from.bytes, lane, wanted), got);
        end_line(p);
        shown++;
    }
    print_rest(p, wrong, MOST_LANES, "lane");
}

static void print_register_mismatch(Printer *p, const RegisterPair *pair)
{
    if (pair->r.kind == TC_REGISTER_VECTOR) {
        print_lanes(p, pair);
    } else {
        line_add(&p->line, "%s: wanted ", pair->r.name);
        if (pair->from.any_nan)
            line_add(&p->line, "nan");
        else
            add_value(p, pair, pair->from.bytes, false);
        line_add(&p->line, ", got ");
        add_value(p, pair, pair->to, pair->to_empty);
        if (*pair->flags)
            line_add(&p->line, " (%s)", pair->flags);
        end_line(p);
    }
    print_writer(p, &pair->writer);
}

static void print_mismatches(Printer *p, const Differences *mismatches)
{
    size_t rows = 0;

    for (size_t i = 0; i < mismatches->register_count; i++)
        print_register_mismatch(p, &mismatches->registers[i]);
    for (size_t i = 0; i < mismatches->memory_count; i++) {
        print_memory(p, &mismatches->memory[i], false, &rows);
        if (rows <= MOST_ROWS)
            print_writer(p, &mismatches->memory[i].writer);
    }
    print_rest(p, rows, MOST_ROWS, "row");
}

static void print_stop(Printer *p)
{
    const Report *report = p->report;
    const TcStop *stop = &report->stop;

    if (stop->trap)
        line_add(&p->line, "trap %s: %s", stop->trap, report->stop_message);
    else if (stop->reason == TC_STOP_END && p->c->calls)
        line_add(&p->line, "the function ran off its end without returning");
    else if (stop->reason == TC_STOP_END || stop->reason == TC_STOP_RETURN)
        line_add(&p->line, "%s after %" PRIu64 " instruction%s", p->c->calls ? "returned" : "ended", stop->executed,
                 plural(stop->executed));
    else
        line_add(&p->line, "%s%s",
                 stop->reason == TC_STOP_MISMATCH ? "the engines disagree, which is a fault in Tercet: " : "",
                 report->stop_message);
    end_line(p);
    if (stop->reason != TC_STOP_END && stop->reason != TC_STOP_RETURN)
        print_instruction(p, "  at ", &report->stopped_at);
    if (report->is_in_delay_slot) {
        line_add(&p->line, "  the last transfer has no delay slot, and has yet to go to 0x%" PRIx64, report->pending);
        end_line(p);
    }
    if (report->left_from.kind == WRITER_FOUND) {
        print_instruction(p, "  after ", &report->left_from.instruction);
        if (!p->c->calls && !report->stopped_well) {
            line_add(&p->line, "  control left the code; a function needs --call, and a jump out an expected pc");
            end_line(p);
        }
    }
    if (p->c->expected_trap && !report->stopped_well) {
        line_add(&p->line, "wanted a trap: %s", p->c->expected_trap);
        end_line(p);
    }
}

static void print_findings(Printer *p, bool is_full)
{
    const Report *report = p->report;

    for (const ReportedFinding *f = report->findings; f < report->findings + report->finding_count; f++) {
        if (f->is_expected && !is_full)
            continue;
        line_add(&p->line, "%sfinding %s: %s", f->is_expected ? "expected " : "", f->name, f->text);
        end_line(p);
        print_instruction(p, "  at ", &f->instruction);
    }
    for (unsigned i = 0; tc_finding_name_at(i); i++) {
        if (report->missing_findings >> i & 1) {
            line_add(&p->line, "wanted the finding %s, which did not come", tc_finding_name_at(i));
            end_line(p);
        }
    }
}

static void print_comparison(Printer *p, bool is_full)
{
    const Comparison *comparison = &p->report->comparison;
    const Setting *inputs = p->c->settings + comparison->first_input;

    if (!comparison->differs && !comparison->compared) {
        line_add(&p->line, "nothing was compared: on each of %u inputs, the reference trapped or did not end",
                 comparison->tried);
    } else if (comparison->differs || is_full) {
        if (comparison->differs)
            line_add(&p->line, "differs from the reference with");
        else
            line_add(&p->line, "same as the reference on %u inputs; here with", comparison->compared);
        for (size_t i = 0; i < comparison->input_count; i++)
            line_add(&p->line, " %s%s=%s", inputs[i].key == KEY_MEMORY ? "memory " : "", inputs[i].name,
                     inputs[i].text);
        line_add(&p->line, comparison->input_count ? ", and other inputs 0" : " every input 0");
    } else {
        return;
    }
    end_line(p);
}

/* The reference may have used a second result register only as scratch. */
static void print_scratch_hint(Printer *p)
{
    const Differences *mismatches = &p->report->mismatches;
    const TcArch *arch = p->c->arch;

    for (size_t i = 0; i < mismatches->register_count; i++) {
        int number = mismatches->registers[i].number;
        const char *name = mismatches->registers[i].r.name;

        if (number != tc_result_register(arch) && tc_register_roles(arch, number) & TC_ROLE_RESULT) {
            line_add(&p->line, "if the function returns nothing in %s, add --ignore %s", name, name);
            end_line(p);
        }
    }
}

void report_print(FILE *out, const Case *c, const Report *report, bool is_full)
{
    Printer p = {out, c, report, {.length = 0}};

    if (report->comparison.tried)
        print_comparison(&p, is_full);
    if (is_full)
        print_changes(&p, &report->changes);
    if (is_full || !report->stopped_well)
        print_stop(&p);
    print_mismatches(&p, &report->mismatches);
    if (report->comparison.differs && c->calls)
        print_scratch_hint(&p);
    print_findings(&p, is_full);
}
