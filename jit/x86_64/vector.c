/* Vector operations. */
#include "jit/x86_64/vector.h"

#ifdef __x86_64__
#include <sys/platform/x86.h>
/* For this bit, the C library's macro shifts an int into its sign. */
#define AVX512VL_ACTIVE (__x86_get_cpuid_feature_leaf(CPUID_INDEX_7)->active_array[cpuid_register_index_ebx] >> 31)
#else
#define CPU_FEATURE_ACTIVE(name) false
#define AVX512VL_ACTIVE false
#endif

#include "cpu/ir/wide.h"

bool host_has(HostFeature feature)
{
    switch (feature) {
    case HOST_AES: return CPU_FEATURE_ACTIVE(AES);
    case HOST_PCLMUL: return CPU_FEATURE_ACTIVE(PCLMULQDQ);
    case HOST_VAES: return CPU_FEATURE_ACTIVE(VAES);
    case HOST_VPCLMUL: return CPU_FEATURE_ACTIVE(VPCLMULQDQ);
    case HOST_SHA: return CPU_FEATURE_ACTIVE(SHA);
    case HOST_F16C: return CPU_FEATURE_ACTIVE(F16C);
    case HOST_AVX512:
        return AVX512VL_ACTIVE && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
               CPU_FEATURE_ACTIVE(AVX512CD);
    case HOST_AVX512_BITS:
        return host_has(HOST_AVX512) && CPU_FEATURE_ACTIVE(AVX512_VBMI) && CPU_FEATURE_ACTIVE(AVX512_BITALG) &&
               CPU_FEATURE_ACTIVE(AVX512_VPOPCNTDQ);
    default: return true;
    }
}

void emit_vector_constant(Emitter *e, const IrOp *op)
{
    IrWide value = ir_vector_constant(e->ir->ops, op);
    int result = alloc_result(&e->a, IR_NONE);

    if (!(value.u64[0] | value.u64[1] | value.u64[2] | value.u64[3])) {
        ASM(&e->as, VPXOR, whole(result), whole(result), whole(result));
        return;
    }
    if ((value.u64[0] & value.u64[1]) == UINT64_MAX &&
        (op->type == IR_V128 || (value.u64[2] & value.u64[3]) == UINT64_MAX)) {
        X86Operand all = sized(result, ir_type_size(op->type));

        ASM(&e->as, VPCMPEQD, all, all, all);
        return;
    }
    ASM(&e->as, VMOVDQU, sized(result, ir_type_size(op->type)), in_cache(NULL, ir_type_size(op->type)));
    add_literal(e, &value);
}

/* An IR_V128 in a register always has a clear upper half. */
void emit_low_half(Emitter *e, const IrOp *op)
{
    Place source = alloc_use_any(&e->a, op->args[0]);
    int result = alloc_result(&e->a, op->args[0]);

    if (source.kind != IN_REGISTER || source.index != result || source.type != IR_V128)
        ASM(&e->as, VMOVDQU, whole(result), operand_at(e, source, 16));
}

static uint64_t evaluate_in_frame(Cpu *cpu, uint64_t aux, uint64_t imm, uint64_t type)
{
    IrWide *values = frame_of(cpu)->operands;

    values[3] = (IrWide){0};
    vector_evaluate(&cpu->float_env, type, (uint32_t)aux, imm, &values[3], &values[0], &values[1], &values[2]);
    return values[3].u64[0];
}

static HostCall describe_evaluation(const Emitter *e, const IrOp *op)
{
    static const IrHelper helper = {"evaluate_in_frame", evaluate_in_frame};

    return (HostCall){&helper,
                      {constant_place(op->aux), constant_place(op->imm), constant_place(op->type)},
                      .occupied = alloc_occupied(&e->a)};
}

/* For an operation that the host has no instruction for. */
static void emit_in_c(Emitter *e, const IrOp *op)
{
    const HostCall call = describe_evaluation(e, op);

    for (int i = 0; i < 3 && op->args[i]; i++) {
        Place operand = alloc_peek(&e->a, op->args[i]);

        host_copy(e, (Place){IN_SPILL, operand.type, OPERAND_SPILL + i, 0}, operand);
    }
    emit_host_call(e, &call, (JitSite){0});

    Place result = register_place(alloc_result(&e->a, IR_NONE), op->type);
    host_copy(e, result, (Place){IN_SPILL, result.type, OPERAND_SPILL + 3, 0});
}

static void emit_guessed(Emitter *e, const IrOp *op)
{
    const X86Operand guess = sized(alloc_use(&e->a, op->args[2]), ir_type_size(op->type));
    const X86Operand doubts = sized(XMM15, ir_type_size(op->type));
    const Place a = alloc_use_any(&e->a, op->args[0]), b = alloc_use_any(&e->a, op->args[op->args[1] != IR_NONE]);
    const int result = alloc_result(&e->a, op->args[2]);
    enum { UNORDERED = 3 };

    ASM_AS(&e->as, vector_lane(op->aux) == LANE_F64 ? ZYDIS_MNEMONIC_VCMPPD : ZYDIS_MNEMONIC_VCMPPS, doubts, guess,
           guess, imm(UNORDERED));
    ASM(&e->as, VTESTPS, doubts, doubts);

    Stub *stub = add_stub(e, STUB_EVALUATE, assemble_jump(&e->as, CC_NE, NULL), (JitSite){0});
    stub->evaluation = (Evaluation){describe_evaluation(e, op), {a, b}, register_place(result, op->type)};
    ASM(&e->as, VMOVAPS, sized(result, ir_type_size(op->type)), guess);
    stub->back = e->as.next;
}

/* Takes a result that starts as the first operand. Any other operand that was in its register moves to xmm15. */
static int take_destroyed(Emitter *e, IrType type, IrRef first, Place *places, int count, bool is_vex)
{
    int result = alloc_result(&e->a, first);
    bool holds_first = places[0].index == result && (is_vex || places[0].type <= type); /* VEX clears the rest */

    for (int i = 1; i < count && !holds_first; i++) {
        if (places[i].kind == IN_REGISTER && places[i].index == result) {
            host_copy(e, register_place(XMM15, places[i].type), places[i]);
            places[i].index = XMM15;
        }
    }
    if (!holds_first)
        ASM(&e->as, VMOVAPS, sized(result, ir_type_size(type)), sized(places[0].index, ir_type_size(type)));
    return result;
}

bool is_sole_use_of_load(const Emitter *e, IrRef value)
{
    const IrOp *op = &e->ir->ops[e->a.ref];

    return value == e->last_load.value &&
           (op->args[0] == value) + (op->args[1] == value) + (op->args[2] == value) == 1 &&
           alloc_is_last_use(&e->a, value) && !e->a.slots_in[alloc_peek(&e->a, value).index];
}

/* The new instruction starts where the load did, and so inherits its site. */
bool absorb_load(Emitter *e, X86Operand *operand, unsigned size)
{
    if (e->as.next != e->last_load.end || size != e->last_load.address.size)
        return false;
    e->as.next = e->last_load.start;
    *operand = e->last_load.address;
    return true;
}

static bool is_best_in_memory(const Emitter *e, IrRef value, IrRef other)
{
    return alloc_peek(&e->a, value).kind != IN_REGISTER ||
           (is_sole_use_of_load(e, value) && alloc_peek(&e->a, other).kind == IN_REGISTER);
}

bool emit_vector_form(Emitter *e, const IrOp *op, VectorForm form)
{
    if (!host_has_form(form))
        return false;

    IrRef args[] = {op->args[0], op->args[1], op->args[2]};
    int count = args[2] ? 3 : args[1] ? 2 : 1;
    bool destroys = form.shape & FORM_DESTRUCTIVE;
    if (form.shape & FORM_SWAPPED || (form.shape & FORM_COMMUTES && is_best_in_memory(e, args[0], args[1]))) {
        args[0] = op->args[1];
        args[1] = op->args[0];
    }
    if (form.shape & FORM_DOUBLED)
        args[count++] = args[0];

    int source = destroys || count == 1 ? count - 1 : 1;
    Place places[3];
    for (int i = 0; i < count; i++) {
        bool may_stay = i == source && !(form.shape & FORM_NO_MEMORY) && !ir_is_const(e->ir, args[i]);

        places[i] = may_stay ? alloc_use_any(&e->a, args[i])
                             : register_place(alloc_use(&e->a, args[i]), ir_result_type(&e->ir->ops[args[i]]));
    }

    bool absorbs = !(form.shape & (FORM_NO_MEMORY | FORM_DOUBLED)) && is_sole_use_of_load(e, args[source]);
    unsigned source_size = form.source_size ? form.source_size : vector_size(op->aux);
    int result = destroys ? take_destroyed(e, op->type, args[0], places, count, form.feature != HOST_SHA)
                          : alloc_result(&e->a, args[0]);
    X86Insn insn = {.mnemonic = form.mnemonic, .operands = {sized(result, ir_type_size(op->type))}};
    X86Operand *next = &insn.operands[1];
    for (int i = destroys; i < count; i++)
        *next++ = operand_at(e, places[i], i == source ? source_size : vector_size(op->aux));
    if (absorbs)
        absorb_load(e, &insn.operands[1 + source - destroys], source_size);
    if (form.shape & FORM_IMMEDIATE)
        *next = imm((uint8_t)op->imm);
    if (form.feature >= HOST_AVX512)
        emit_evex(e, op, insn, form.shape);
    else
        assemble(&e->as, &insn);
    return true;
}

void emit_vector(Emitter *e, const IrOp *op)
{
    VectorOp which = vector_op(op->aux);

    if (op->code == IR_VECTOR_FLOAT && op->imm & VECTOR_GUESSED) {
        emit_guessed(e, op);
        return;
    }

    bool is_done = which < VECTOR_END_OF_INTEGER   ? emit_vector_integer(e, op)
                   : which < VECTOR_END_OF_SHUFFLE ? emit_vector_shuffle(e, op)
                                                   : emit_vector_float(e, op);

    if (!is_done)
        emit_in_c(e, op);
}
