/* Instructions that hold the distance to a label, and may have a short and a long form. There are many of them, and
 * each pass may move them all, so once one is known to be just a label's distance its text is not read again. */
#include "decode/asm/job.h"
#include "decode/basics.h"

typedef struct {
    AsmReach reach;
    const Definition *label;
    int64_t addend;
    const char *at;
} Shortcut;

static int64_t distance_from(const AsmReach *reach, AsmValue target, uint64_t end)
{
    return target.known ? (int64_t)sign_extend(target.number - end, reach->wrap_bits) : 0;
}

static void emit_reach(Job *job, const AsmReach *reach, AsmValue target)
{
    Asm *as = &job->as;
    uint64_t address = asm_address(as);
    const AsmReachForm *form = &reach->forms[0];
    int64_t distance = distance_from(reach, target, address + form->length);

    /* One that has grown never shrinks, or the passes might not settle. */
    if (reach->forms[1].length && (distance != (int8_t)distance || job->previous_size > form->length || as->hurried))
        form++;
    if (as->arch->address_bits == 32)
        asm_in_range(as, target, INT32_MIN, UINT32_MAX, "the address");
    target.number = distance_from(reach, target, address + form->length);

    int64_t half = (int64_t)1 << (8 * form->field_size - 1);
    size_t rest = form->field + form->field_size;
    asm_emit(as, form->bytes, form->field);
    asm_emit_number(as, asm_in_range(as, target, -half, half - 1, "the distance"), form->field_size);
    asm_emit(as, form->bytes + rest, form->length - rest);
}

void asm_emit_reach(Asm *as, const AsmReach *reach, AsmValue target)
{
    Job *job = job_of(as);

    if (job->item && job->item->kind == ITEM_STATEMENT && job->uses == 1 && job->last_used && target.addresses == 1 &&
        !as->failed && job->out->size == job->item_offset) {
        *(Shortcut *)buffer_append(job, &job->shortcuts, sizeof(Shortcut)) = (Shortcut){
            *reach, job->last_used, (int64_t)((uint64_t)target.number - label_address(job, job->last_used)), target.at};
        job->item->shortcut = job->shortcuts.size / sizeof(Shortcut);
    }
    emit_reach(job, reach, target);
}

void take_shortcut(Job *job, const Item *item)
{
    const Shortcut *shortcut = (Shortcut *)job->shortcuts.bytes + item->shortcut - 1;
    uint64_t target = label_address(job, shortcut->label) + shortcut->addend;

    job->as.at = item->text;
    job->as.failed = false;
    emit_reach(job, &shortcut->reach, (AsmValue){(int64_t)target, shortcut->at, true, 1});
}
