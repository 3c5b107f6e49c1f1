/* Unwinding. A frame's shape comes from a signal's trampoline, from the unwind tables, or else from the guest's reading
 * of the code. A register that nothing is known to have saved keeps its value, as in GDB. */
#include <dwarf.h>
#include <sys/param.h>

#include "debugger/symbols/location.h"
#include "decode/basics.h"

enum { DEEPEST_CALLS = 64 }; /* of a guest that has no stack in memory */

/* How to get from a frame to its caller. */
typedef struct {
    SiteFacts facts;
    LocationContext context;
    FrameShape shape; /* unless the facts say */
    uint64_t cfa;
    bool is_trap; /* its window was opened by one, which came from this pc */
    uint64_t trap_pc;
} Step;

bool subject_read_number(const Subject *subject, uint64_t address, unsigned size, uint64_t *number)
{
    uint8_t bytes[sizeof *number];

    *number = 0;
    if (!subject->read(subject->context, symbols_wrap(subject->symbols, address), bytes, size))
        return false;
    *number = number_from_bytes(bytes, size, subject->symbols->guest->big_endian);
    return true;
}

FrameRegister register_saved_at(const Subject *subject, uint64_t address)
{
    FrameRegister saved = {KEPT_IN_MEMORY, symbols_wrap(subject->symbols, address), 0};

    if (!subject_read_number(subject, address, symbols_word_size(subject->symbols), &saved.value))
        saved.kept = KEPT_NOWHERE;
    return saved;
}

static FrameRegister register_now(const Cpu *cpu, unsigned index)
{
    FrameRegister now = {KEPT_IN_REGISTER, index, 0};

    cpu->guest->read_register(cpu, index, &now.value);
    return now;
}

/* Code outside the modules may change, so nothing is remembered of it. */
static SiteFacts facts_of(const Subject *subject, const StackFrame *frame, const Module *module)
{
    Symbols *symbols = subject->symbols;
    SiteFacts *facts = &symbols->sites[frame->site % SITE_CACHE_SIZE];
    Scopes scopes;

    if (!module)
        return (SiteFacts){.signal_return = signal_return_at(subject, frame->pc)};
    if (facts->is_filled && facts->site == frame->site && facts->pc == frame->pc &&
        facts->is_interrupted == frame->is_interrupted)
        return *facts;
    free(facts->row);
    *facts = (SiteFacts){
        .is_filled = true,
        .is_interrupted = frame->is_interrupted,
        .site = frame->site,
        .pc = frame->pc,
        .row = file_unwind_row(module->file, frame->site - module->bias),
        .signal_return = signal_return_at(subject, frame->pc),
        .has_left_window = frame->is_interrupted && symbols->frames->has_left_window &&
                           symbols->frames->has_left_window(subject->cpu, frame->pc),
        .inlined = scopes_at(symbols, frame->site, 0, &scopes) ? scopes_inlined(&scopes) : 0,
    };
    return *facts;
}

static bool guess_shape(const Subject *subject, const StackFrame *frame, const Module *module, FrameShape *shape)
{
    Symbols *symbols = subject->symbols;
    uint64_t registers[FRAME_REGISTERS], bias = module ? module->bias : 0;
    const ImageSymbol *symbol =
        image_symbol_at(module ? module_names_at(module, frame->site) : symbols_labels(symbols), frame->site - bias);
    FramePoint point = {frame->pc, symbol && symbol->size ? symbol->address + bias : 0, !frame->is_interrupted,
                        registers};

    for (unsigned i = 0; i < FRAME_REGISTERS; i++)
        registers[i] = frame->registers[i].value;
    return symbols->frames->guess(subject->cpu, &point, shape);
}

static uint64_t slot_in(const StackFrame *frame, FrameSlot slot)
{
    return frame->registers[slot.base].value + slot.offset;
}

/* Compilers base the CFA on the frame pointer as they open a window. Only the guest knows where a window is kept. */
static bool has_window_in_row(const Symbols *symbols, const Dwarf_Op *ops, size_t length)
{
    return symbols->frames->read_live_window && length == 1 && ops->atom == DW_OP_bregx &&
           ops->number == symbols->frames->fp;
}

/* A leaf that a handler has called runs in the trap's window too, but then it has unwind tables. */
static bool is_trap_frame(const Subject *subject, const StackFrame *frame, Step *step)
{
    const GuestFrames *frames = subject->symbols->frames;

    return frames->find_trap && !(step->facts.row && frame->is_interrupted) &&
           frames->find_trap(subject->cpu, frame->window, frame->registers[frames->fp].value, &step->trap_pc);
}

/* Step.cfa is 0 if there is no way. */
static void plan_step(const Subject *subject, const StackFrame *frame, Step *step)
{
    const Symbols *symbols = subject->symbols;
    const Module *module = module_at(symbols, frame->site);
    const int64_t bias = symbols->guest->rules->stack_bias;
    Dwarf_Op *ops;
    size_t length;

    step->facts = facts_of(subject, frame, module);
    step->context = (LocationContext){.subject = subject, .frame = frame, .module = module};
    step->shape.has_window = false;
    step->cfa = 0;
    step->is_trap = is_trap_frame(subject, frame, step);
    if (step->is_trap) {
        step->cfa = frame->registers[symbols->frames->fp].value - 1; /* below that of a leaf which it interrupts */
    } else if (step->facts.signal_return) {
        step->cfa = frame->sp + bias + 1;
    } else if (dwarf_frame_cfa(step->facts.row, &ops, &length) || !length) {
        step->facts.row = NULL;
        if (guess_shape(subject, frame, module, &step->shape))
            step->cfa =
                slot_in(frame, step->shape.has_window ? (FrameSlot){true, symbols->frames->fp, bias} : step->shape.cfa);
    } else if (has_window_in_row(symbols, ops, length)) {
        bool has_window = !step->facts.has_left_window;

        step->facts.row = NULL;
        step->shape =
            (FrameShape){has_window, {true, has_window ? symbols->frames->fp : symbols->frames->sp, bias}, {{0}}};
        step->cfa = slot_in(frame, step->shape.cfa);
    } else if (!location_number(&step->context, ops, length, &step->cfa)) {
        step->cfa = 0;
    }
    step->cfa = symbols_wrap(symbols, step->cfa);
}

/* Fills in what follows from the pc and the registers. */
static void complete(const Subject *subject, StackFrame *frame)
{
    const Symbols *symbols = subject->symbols;
    Step step;

    frame->sp = symbols_wrap(symbols, frame->registers[symbols->frames->sp].value);
    frame->cfa = 0;
    plan_step(subject, frame, &step);
    frame->cfa = step.cfa;
    frame->is_signal = step.facts.signal_return;
    frame->inner_frames = 0;
    frame->is_inlined = !frame->is_signal && step.facts.inlined;
    if (frame->is_signal)
        frame->site = frame->pc;
}

static bool stackless_frame(const Cpu *cpu, unsigned level, StackFrame *frame)
{
    uint64_t pcs[DEEPEST_CALLS];
    size_t count = cpu->guest->backtrace(cpu, pcs, DEEPEST_CALLS);

    if (level >= count)
        return false;
    *frame = (StackFrame){.level = level, .pc = pcs[level], .site = pcs[level], .is_interrupted = !level};
    frame->cfa = DEEPEST_CALLS + 1 - count + level;
    return true;
}

void stack_innermost(const Subject *subject, StackFrame *frame)
{
    const Cpu *cpu = subject->cpu;
    const GuestFrames *frames = subject->symbols->frames;

    if (!frames) {
        stackless_frame(cpu, 0, frame);
        return;
    }
    *frame = (StackFrame){.pc = cpu->at.pc, .site = cpu->at.pc, .is_interrupted = true};
    for (unsigned i = 0; i < frames->general_count; i++)
        frame->registers[i] = register_now(cpu, i);
    complete(subject, frame);
}

static void load_window(const Subject *subject, StackFrame *frame, bool may_be_live)
{
    const Symbols *symbols = subject->symbols;
    FrameRegister *window = frame->registers + symbols->frames->first_in_window;
    uint64_t live[WINDOW_SIZE], area = frame->registers[symbols->frames->sp].value + symbols->guest->rules->stack_bias;
    bool is_live = may_be_live && symbols->frames->read_live_window(subject->cpu, frame->window, live);

    for (unsigned i = 0; i < WINDOW_SIZE; i++)
        window[i] = is_live ? (FrameRegister){KEPT_AS_VALUE, 0, live[i]}
                            : register_saved_at(subject, area + i * symbols_word_size(symbols));
}

static void leave_window(const Subject *subject, const StackFrame *frame, StackFrame *caller)
{
    const GuestFrames *frames = subject->symbols->frames;

    memcpy(caller->registers + frames->first_out, frame->registers + frames->first_in_window + WINDOW_SIZE / 2,
           WINDOW_SIZE / 2 * sizeof *frame->registers);
    caller->window++;
    load_window(subject, caller, true);
}

/* The rules that libdw starts from are not to be trusted, so "undefined" counts as "same". */
static FrameRegister apply_rule(const Step *step, unsigned column, FrameRegister same)
{
    const Subject *subject = step->context.subject;
    Dwarf_Op space[3], *ops;
    size_t length;
    Piece piece;

    if (dwarf_frame_register(step->facts.row, (int)column, space, &ops, &length) || !length)
        return same;
    location_evaluate(&step->context, ops, length, &piece);

    int index = piece.kind == PIECE_REGISTER ? subject->symbols->dwarf_registers[piece.number] : -1;

    if (index >= 0 && index < (int)subject->symbols->frames->general_count)
        return step->context.frame->registers[index];
    if (piece.kind == PIECE_MEMORY)
        return register_saved_at(subject, piece.number);
    return (FrameRegister){piece.kind == PIECE_NUMBER ? KEPT_AS_VALUE : KEPT_NOWHERE, 0, piece.number};
}

/* These two restore the caller's registers, and return the link. */
static FrameRegister follow_row(const Step *step, const StackFrame *frame, StackFrame *caller)
{
    const Symbols *symbols = step->context.subject->symbols;
    const GuestRules *rules = symbols->guest->rules;
    const FrameRegister lost = {.kept = KEPT_NOWHERE};
    const FrameRegister link = rules->link_size ? lost : frame->registers[rules->link_register];

    for (unsigned column = 0; column < symbols->frames->general_count; column++) {
        int index = symbols->dwarf_registers[column];

        caller->registers[index] = apply_rule(step, column, frame->registers[index]);
    }
    return apply_rule(step, dwarf_frame_info(step->facts.row, NULL, NULL, NULL), link);
}

static FrameRegister follow_shape(const Step *step, const StackFrame *frame, StackFrame *caller)
{
    const Subject *subject = step->context.subject;
    const GuestRules *rules = subject->symbols->guest->rules;

    if (step->shape.has_window)
        leave_window(subject, frame, caller);
    for (unsigned i = 0; i < FRAME_SLOTS; i++)
        if (step->shape.saved[i].is_known)
            caller->registers[i] = register_saved_at(subject, slot_in(frame, step->shape.saved[i]));
    return rules->link_size ? register_saved_at(subject, step->cfa - rules->link_size)
                            : caller->registers[rules->link_register];
}

/* A call to a function that returns a structure may be followed by a word that holds its size, and is no instruction.
 */
static uint64_t return_address(const Subject *subject, uint64_t link)
{
    enum { SIZE_BITS = 12 };
    const unsigned skip = subject->symbols->guest->rules->link_skip;
    uint64_t pc = link + subject->symbols->frames->link_distance, word;

    return skip && subject_read_number(subject, pc, skip, &word) && word && !(word >> SIZE_BITS) ? pc + skip : pc;
}

static bool leave_call(const Subject *subject, const Step *step, const StackFrame *frame, StackFrame *caller)
{
    const Symbols *symbols = subject->symbols;
    FrameRegister link = (step->facts.row ? follow_row : follow_shape)(step, frame, caller);
    uint64_t sp = symbols_wrap(symbols, step->cfa - symbols->guest->rules->stack_bias), byte;

    link.value = symbols_wrap(symbols, link.value);
    if (sp != symbols_wrap(symbols, caller->registers[symbols->frames->sp].value))
        caller->registers[symbols->frames->sp] = (FrameRegister){KEPT_AS_VALUE, 0, sp};
    caller->pc = return_address(subject, link.value);
    caller->site = symbols->frames->link_distance ? link.value : link.value - 1;
    caller->is_interrupted = false;

    /* Only a function that has made no call can do without stack, so there is an end to all this. */
    bool moves_out = sp > frame->sp || (sp == frame->sp && frame->is_interrupted);
    bool is_code = frame->is_interrupted || subject_read_number(subject, frame->site, 1, &byte);

    return link.kept != KEPT_NOWHERE && link.value && moves_out && is_code;
}

/* A handler may have come from any stack, so a damaged context can lead back to itself. Brent's method finds that. */
static bool is_going_round(StackFrame *caller, uint64_t cfa)
{
    if (caller->handlers && caller->marked_cfa == cfa && caller->marked_pc == caller->pc)
        return true;
    caller->handlers++;
    if (powerof2(caller->handlers)) {
        caller->marked_cfa = cfa;
        caller->marked_pc = caller->pc;
    }
    return false;
}

static bool leave_handler(const Subject *subject, const Step *step, const StackFrame *frame, StackFrame *caller)
{
    if (step->is_trap) {
        leave_window(subject, frame, caller);
        caller->pc = step->trap_pc;
    } else if (!signal_unwind(subject, step->facts.signal_return, frame, caller)) {
        return false;
    } else if (subject->symbols->frames->read_live_window) {
        load_window(subject, caller, false);
    }
    caller->site = caller->pc;
    caller->is_interrupted = true;
    return !is_going_round(caller, step->cfa);
}

bool stack_caller(const Subject *subject, const StackFrame *frame, StackFrame *caller)
{
    StackFrame next = *frame;
    Step step;

    if (!subject->symbols->frames)
        return stackless_frame(subject->cpu, frame->level + 1, caller);
    next.level++;
    plan_step(subject, frame, &step);
    if (frame->is_inlined)
        next.is_inlined = ++next.inner_frames < step.facts.inlined;
    else if (step.cfa &&
             (step.facts.signal_return || step.is_trap ? leave_handler : leave_call)(subject, &step, frame, &next))
        complete(subject, &next);
    else
        return false;
    *caller = next;
    return true;
}

bool stack_real_caller(const Subject *subject, const StackFrame *frame, StackFrame *caller)
{
    for (*caller = *frame; caller->is_inlined;)
        stack_caller(subject, caller, caller);
    return stack_caller(subject, caller, caller);
}

bool stack_caller_within_main(const Subject *subject, const StackFrame *frame, StackFrame *caller)
{
    return strcmp(stack_function(subject, frame) ?: "", "main") != 0 && stack_caller(subject, frame, caller);
}

const char *stack_function(const Subject *subject, const StackFrame *frame)
{
    Scopes scopes;
    Dwarf_Attribute attribute;

    if (!scopes_at(subject->symbols, frame->site, frame->inner_frames, &scopes) || !scopes.count)
        return symbols_place(subject->symbols, frame->site).symbol;

    Dwarf_Die *function = &scopes.dies[scopes.function];
    const char *linked = dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
    const char *readable = symbols_readable(subject->symbols, linked, false);

    return readable != linked ? readable : dwarf_diename(function);
}

bool stack_line(const Subject *subject, const StackFrame *frame, SourceLine *line)
{
    Scopes scopes;

    if (!symbols_line_at(subject->symbols, frame->site, line))
        return false;
    if (scopes_at(subject->symbols, frame->site, frame->inner_frames, &scopes) && scopes.has_callee)
        return symbols_line_of(subject->symbols, &scopes.dies[scopes.count], DW_AT_call_file, DW_AT_call_line, line);
    return true;
}

bool stack_read_register(const Subject *subject, const StackFrame *frame, unsigned number, void *value)
{
    const Symbols *symbols = subject->symbols;
    const GuestView *view = guest_view(symbols->guest, (int)number);
    const GuestRegister *is = guest_register(symbols->guest, (int)number);
    unsigned index = view ? view->first : number;

    if (symbols->frames && index < symbols->frames->general_count) {
        uint64_t bits = frame->registers[index].value >> (view ? view->shift : 0);

        memcpy(value, &bits, guest_register_size(is));
        return frame->registers[index].kept != KEPT_NOWHERE;
    }
    if (is->kind == REGISTER_PC && frame->level > frame->inner_frames) {
        uint64_t pc = frame->pc + (strcmp(is->name, "npc") == 0 ? 4 : 0);

        memcpy(value, &pc, guest_register_size(is));
    } else {
        cpu_read_register(subject->cpu, (int)number, value);
    }
    return true;
}
