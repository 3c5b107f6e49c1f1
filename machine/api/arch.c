/* What is known of an architecture without a machine. */
#include <string.h>

#include "cpu/float/host.h"
#include "cpu/r600/r600.h"
#include "cpu/sparc/sparc.h"
#include "cpu/x86/x86.h"
#include "decode/asm/asm.h"
#include "machine/api/internal.h"

/* In the order of arch_table. */
static const Guest *const guests[ARCH_COUNT] = {
    &sparc_guest,
    &sparc32plus_guest,
    &sparc64_guest,
    &i386_guest,
    &x86_64_guest,
    &r600_guests[R600_GEN_R600],
    &r600_guests[R600_GEN_R700],
    &r600_guests[R600_GEN_EVERGREEN],
    &r600_guests[R600_GEN_CAYMAN],
};

const Guest *guest_of(const TcArch *arch)
{
    return guests[arch_of(arch) - arch_table];
}

const char *tc_version(void)
{
    return TERCET_VERSION;
}

const TcArch *tc_arch_at(unsigned index)
{
    return index < ARCH_COUNT ? (const TcArch *)&arch_table[index] : NULL;
}

const TcArch *tc_arch(const char *name)
{
    return (const TcArch *)arch_named(name);
}

const char *tc_arch_name(const TcArch *arch)
{
    return arch_of(arch)->name;
}

unsigned tc_address_bits(const TcArch *arch)
{
    return arch_of(arch)->address_bits;
}

unsigned tc_code_unit(const TcArch *arch)
{
    return arch_of(arch)->unit;
}

bool tc_is_big_endian(const TcArch *arch)
{
    return arch_of(arch)->big_endian;
}

const char *tc_model_at(const TcArch *arch, unsigned index)
{
    const CpuModel *model = guest_of(arch)->models;

    while (model->name && index--)
        model++;
    return model->name;
}

/* Neighbouring traps may share a name. Only a file's mapping has bus errors. */
const char *tc_trap_at(const TcArch *arch, unsigned index)
{
    const char *previous = "";

    for (uint32_t kind = TRAP_FETCH;; kind++) {
        const char *name = cpu_trap_name(guest_of(arch), kind);

        if (!name && kind >= TRAP_GUEST)
            return NULL;
        if (name && kind != TRAP_BUS && strcmp(name, previous) != 0 && !index--)
            return name;
        previous = name ? name : previous;
    }
}

bool tc_assemble(const TcArch *arch, const char *text, size_t length, uint64_t origin, TcAssembly *assembly)
{
    fenv_t callers = use_default_floats();
    bool is_done = asm_assemble(arch_of(arch), text, length, origin, assembly);

    fesetenv(&callers);
    return is_done;
}

void tc_free_assembly(TcAssembly *assembly)
{
    asm_free(assembly);
}
