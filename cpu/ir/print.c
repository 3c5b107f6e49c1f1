#include <inttypes.h>
#include <stdio.h>

#include "cpu/ir/vector.h"

static const char names[][16] = {
#define OP(id, name, properties) name,
#include "cpu/ir/ops.def"
#undef OP
};
static const char type_names[][6] = {"", ".i32", ".i16", ".i8", ".f32", ".f64", ".v128", ".v256", ".f80"};
static const char lane_names[][4] = {"i8", "i16", "i32", "i64", "f32", "f64"};
static const char cond_names[][4] = {"eq", "ne", "ltu", "geu", "leu", "gtu", "lt", "ge",
                                     "le", "gt", "neg", "pos", "vs",  "vc",  "pe", "po"};

static const char extended_names[][20] = {
#define EXTENDED(id, kind, function) #id,
#include "cpu/ir/extended.def"
#undef EXTENDED
};

static void print_details(FILE *out, const IrOp *op)
{
    if (op->code == IR_EXTENDED || op->type == IR_F80)
        fprintf(out, " %s #%u pop %u", extended_names[op->extended.op], op->extended.operand, op->extended.pops);
    switch (op->code) {
    case IR_GET:
    case IR_PUT: fprintf(out, op->aux & IR_BANKED ? " bank[%u]" : " [%u]", op->aux & ~IR_BANKED); break;
    case IR_CMP:
    case IR_FLAG: fprintf(out, " %s", cond_names[op->aux]); break;
    case IR_LOAD:
    case IR_STORE:
    case IR_SWAP:
    case IR_CAS:
        fprintf(out, " %c%u%s %+" PRId64, op->aux & IR_SIGNED ? 's' : 'u', 8 * ir_access_size(op->aux),
                op->aux & IR_BIG_ENDIAN ? "be" : "", (int64_t)op->imm);
        break;
    case IR_VECTOR:
    case IR_VECTOR_FLOAT:
        fprintf(out, " %s %ux%s", vector_name(vector_op(op->aux)),
                vector_size(op->aux) / lane_size(vector_lane(op->aux)), lane_names[vector_lane(op->aux)]);
        if (op->imm)
            fprintf(out, " #%#" PRIx64, op->imm);
        break;
    case IR_COMPUTE:
    case IR_HELPER:
    case IR_REMARK:
    case IR_OBSERVE:
    case IR_NOTIFY: fprintf(out, " %s", op->helper->name); break;
    case IR_SLIDE: fprintf(out, " %d %s", (int)op->aux, op->helper->name); break;
    case IR_GLIDE: fprintf(out, " %d", (int)op->aux); break;
    case IR_LABEL:
    case IR_GOTO_IF:
    case IR_GOTO: fprintf(out, " L%u", op->aux); break;
    default:
        if (op->imm || op->code == IR_CONST)
            fprintf(out, " %#" PRIx64, op->imm);
        if (op->aux)
            fprintf(out, " #%u", op->aux);
    }
}

void ir_print(const Ir *ir, IrRef ref, char text[GUEST_TEXT_SIZE])
{
    const IrOp *op = &ir->ops[ref];
    FILE *out = fmemopen(text, GUEST_TEXT_SIZE, "w");

    text[0] = '\0';
    if (!out)
        return;
    if (ir_properties[op->code] & IR_VALUE)
        fprintf(out, "v%u = ", ref);
    fprintf(out, "%s%s", names[op->code], type_names[op->type]);
    print_details(out, op);
    for (int i = 0; i < 3; i++) {
        if (ir_is_const(ir, op->args[i]))
            fprintf(out, " %#" PRIx64, ir->ops[op->args[i]].imm);
        else if (op->args[i])
            fprintf(out, " v%u", op->args[i]);
    }
    fclose(out);
}
