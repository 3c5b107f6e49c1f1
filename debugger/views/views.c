/* The list of views, and those of code. */
#include <string.h>

#include "cpu/sparc/leon.h"
#include "debugger/views/family.h"
#include "decode/arch.h"
#include "decode/basics.h"

static const View common_views[] = {
    {"registers", "[REGISTER...]", "the main registers, or those named", view_registers},
    {"all-registers", "", "every register", view_all_registers},
    {"vector", "[REGISTER...] [TYPE...]", "registers as lanes of u8 to u64, i8 to i64, f16, f32 or f64", view_vector},
};

const ViewFamily *view_family(const Guest *guest)
{
    static const ViewFamily *const families[] = {
        [ARCH_SPARC] = &sparc_view_family, [ARCH_X86] = &x86_view_family, [ARCH_R600] = &r600_view_family};

    return guest == &leon3_guest ? &leon3_view_family : families[arch_named(guest->name)->family];
}

const View *view_at(const Guest *guest, size_t index)
{
    enum { COMMON = COUNT_OF(common_views) };
    const View *view = view_family(guest)->views;

    if (index < COMMON)
        return &common_views[index];
    while (view->name && index-- > COMMON)
        view++;
    return view->name ? view : NULL;
}

bool view_fail(ViewRequest *request, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(request->error, sizeof request->error, format, arguments);
    va_end(arguments);
    return false;
}

bool view_advance(const Cpu *cpu, Location *at, size_t size)
{
    const ViewFamily *family = view_family(cpu->guest);

    if (family->advance)
        return family->advance(cpu, at);
    *at = (Location){.pc = at->mode & MODE_PENDING ? at->pending : at->pc + size};
    return true;
}

void view_stop(const Subject *subject, FILE *out)
{
    view_family(subject->cpu->guest)->print_stop(subject, out);
}

Crossing view_crossing(const Cpu *cpu)
{
    const ViewFamily *family = view_family(cpu->guest);

    return family->crossing ? family->crossing(cpu) : CROSSING_NONE;
}

uint64_t view_trap_count(const Cpu *cpu)
{
    const ViewFamily *family = view_family(cpu->guest);

    return family->trap_count ? family->trap_count(cpu) : 0;
}

static int print_bytes(const Subject *subject, uint64_t address, size_t size, FILE *out)
{
    enum { WIDTH = 16 };
    int written = 0;
    uint8_t byte;

    for (size_t i = 0; i < size && subject->read(subject->context, address + i, &byte, 1); i++)
        written += fprintf(out, "%02x", byte);
    return written + fprintf(out, "%*s  ", written < WIDTH ? WIDTH - written : 0, "");
}

size_t view_instruction(const Subject *subject, uint64_t address, bool with_bytes, FILE *out)
{
    const Cpu *cpu = subject->cpu;
    const ViewFamily *family = view_family(cpu->guest);
    char text[GUEST_TEXT_SIZE], *rest = text;
    size_t size = cpu->guest->disassemble(cpu, address, text);
    uint64_t target;

    if (!size)
        return 0;

    int column = fprintf(out, "%s 0x%" PRIx64, address == cpu->at.pc ? "=>" : "  ", address);

    column += symbols_print_name(subject->symbols, address, out);
    column += fprintf(out, ":  ");
    if (with_bytes)
        column += print_bytes(subject, address, size, out);
    for (char *bar; (bar = strstr(rest + 1, " || ")); rest = bar)
        fprintf(out, "%.*s\n%*s", (int)(bar - rest), rest, column - (int)strlen(" || "), "");
    fputs(rest, out);
    if (family->target && family->target(cpu, address, &target))
        symbols_print_name(subject->symbols, target, out);
    fputc('\n', out);
    return size;
}
