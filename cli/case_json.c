/* `exec --json`. Values and addresses are strings, since many readers keep numbers in doubles. */
#include <jansson.h>
#include <stdlib.h>
#include <tercet/findings.h>

#include "cli/case_report.h"

static json_t *text_json(const char *text)
{
    Line line = {.length = 0};

    line_add(&line, "%s", text);
    return json_stringn(line.text, line.length);
}

static json_t *hex_json(const void *bytes, size_t size)
{
    char text[VALUE_TEXT_SIZE];

    return json_string(value_hex(bytes, size, text));
}

static json_t *address_json(uint64_t address)
{
    return hex_json(&address, sizeof address);
}

static json_t *bytes_json(const uint8_t *bytes, size_t size)
{
    char *text = value_bytes_text(bytes, size);
    json_t *string = json_string(text);

    free(text);
    return string;
}

static json_t *instruction_json(const Instruction *instruction)
{
    return json_pack("{s:o, s:s?}", "address", address_json(instruction->address), "instruction",
                     *instruction->text ? instruction->text : NULL);
}

static json_t *writer_json(const Writer *writer)
{
    return writer->kind == WRITER_FOUND ? instruction_json(&writer->instruction) : json_null();
}

/* A vector is given by lanes, and any other register in hex. */
static json_t *value_json(const RegisterPair *pair, const uint8_t *bytes, bool is_empty)
{
    const LaneType *lane = pair->r.kind == TC_REGISTER_VECTOR ? pair->from.lane : NULL;
    char text[VALUE_TEXT_SIZE];

    return is_empty ? json_null() : json_string(value_text(&pair->r, lane, bytes, pair->from.bits, text));
}

static json_t *wrong_lanes_json(const RegisterPair *pair)
{
    const LaneType *type = pair->from.lane;
    json_t *lanes = json_array();
    char wanted[VALUE_TEXT_SIZE], got[VALUE_TEXT_SIZE];

    for (unsigned lane = 0; lane < pair->from.bits / type->bits; lane++)
        if (!value_lane_matches(&pair->from, pair->to, lane))
            json_array_append_new(lanes, json_pack("{s:i, s:s, s:s}", "lane", lane, "wanted",
                                                   value_lane_text(type, pair->from.bytes, lane, wanted), "got",
                                                   value_lane_text(type, pair->to, lane, got)));
    return lanes;
}

static json_t *differences_json(const Differences *differences, bool are_changes)
{
    const char *from = are_changes ? "before" : "wanted", *to = are_changes ? "after" : "got";
    json_t *list = json_array();

    for (size_t i = 0; i < differences->register_count; i++) {
        const RegisterPair *pair = &differences->registers[i];

        json_array_append_new(
            list, json_pack("{s:s, s:o, s:o, s:o*, s:o*}", "register", pair->r.name, from,
                            value_json(pair, pair->from.bytes, pair->from_empty), to,
                            value_json(pair, pair->to, pair->to_empty), "lanes",
                            !are_changes && pair->r.kind == TC_REGISTER_VECTOR ? wrong_lanes_json(pair) : NULL,
                            "writer", are_changes ? NULL : writer_json(&pair->writer)));
    }
    for (size_t i = 0; i < differences->memory_count; i++) {
        const MemoryPair *pair = &differences->memory[i];

        json_array_append_new(list, json_pack("{s:o, s:o, s:o, s:o*}", "address", address_json(pair->address), from,
                                              bytes_json(pair->from, pair->size), to, bytes_json(pair->to, pair->size),
                                              "writer", are_changes ? NULL : writer_json(&pair->writer)));
    }
    return list;
}

static json_t *findings_json(const Report *report)
{
    json_t *list = json_array();

    for (const ReportedFinding *f = report->findings; f < report->findings + report->finding_count; f++) {
        json_t *finding =
            json_pack("{s:s, s:o, s:b}", "name", f->name, "text", text_json(f->text), "expected", f->is_expected);

        json_object_update_new(finding, instruction_json(&f->instruction));
        json_array_append_new(list, finding);
    }
    return list;
}

static json_t *missing_json(const Report *report)
{
    json_t *list = json_array();

    for (unsigned i = 0; tc_finding_name_at(i); i++)
        if (report->missing_findings >> i & 1)
            json_array_append_new(list, json_string(tc_finding_name_at(i)));
    return list;
}

static json_t *stop_json(const Report *report)
{
    static const char *const reasons[] = {
        [TC_STOP_END] = "end",   [TC_STOP_RETURN] = "return",           [TC_STOP_LIMIT] = "limit",
        [TC_STOP_TRAP] = "trap", [TC_STOP_MISMATCH] = "engines-differ", [TC_STOP_ERROR] = "error"};
    const TcStop *stop = &report->stop;
    json_t *object = json_pack("{s:s, s:s?, s:o, s:b}", "reason", reasons[stop->reason], "trap", stop->trap, "text",
                               text_json(report->stop_message), "expected", report->stopped_well);

    json_object_update_new(object, instruction_json(&report->stopped_at));
    return object;
}

static json_t *comparison_json(const Case *c, const Comparison *comparison)
{
    json_t *set = json_object(), *memory = json_object();

    for (size_t i = 0; i < comparison->input_count; i++) {
        const Setting *input = &c->settings[comparison->first_input + i];

        json_object_set_new(input->key == KEY_SET ? set : memory, input->name, json_string(input->text));
    }
    return json_pack("{s:b, s:i, s:o, s:o}", "differs", comparison->differs, "compared", comparison->compared, "set",
                     set, "memory", memory);
}

static void print_json(FILE *out, json_t *root)
{
    json_dumpf(surely(root), out, 0);
    fputc('\n', out);
    json_decref(root);
}

void report_print_json(FILE *out, const Case *c, const Report *report)
{
    print_json(out, json_pack("{s:b, s:s, s:I, s:o, s:o, s:o, s:o, s:o, s:o*}", "passed", report->passed, "arch",
                              tc_arch_name(c->arch), "executed", (json_int_t)report->stop.executed, "stop",
                              stop_json(report), "changes", differences_json(&report->changes, true), "mismatches",
                              differences_json(&report->mismatches, false), "findings", findings_json(report),
                              "missing_findings", missing_json(report), "same_as",
                              report->comparison.tried ? comparison_json(c, &report->comparison) : NULL));
}

void report_print_json_error(const char *message, size_t length)
{
    print_json(stdout, json_pack("{s:b, s:s%}", "passed", false, "error", message, length));
}
