/* R600 text for tests. */
#pragma once

#include "decode/asm/asm.h"
#include "decode/r600/r600.h"

#include <criterion/criterion.h>
#include <string.h>

#define EACH_GENERATION(each) for (R600Generation each = 0; each < R600_GEN_COUNT; each++)

static inline const Arch *arch_of(R600Generation generation)
{
    return arch_named(r600_architecture_name(generation));
}

/* The caller ends with asm_free. */
static inline TcAssembly assembled(R600Generation generation, const char *text)
{
    TcAssembly assembly;

    if (!asm_assemble(arch_of(generation), text, strlen(text), 0, &assembly))
        cr_assert_fail("%s: %s, at '%.40s' in:\n%s", r600_architecture_name(generation), assembly.errors->message,
                       text + assembly.errors->offset, text);
    return assembly;
}
