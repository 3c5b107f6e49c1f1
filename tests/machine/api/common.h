/* These tests see Tercet only as its users do. */
#pragma once

#include <criterion/criterion.h>
#include <stdlib.h>
#include <tercet/tercet.h>

#include "verify/random.h"

enum { CODE = TC_SNIPPET_ADDRESS, DATA = 0x200000, DATA_SIZE = 0x4000, PLENTY = 10000000 };

#define EACH_ENGINE(engine) for (TcEngine engine = TC_ENGINE_AUTO; engine <= TC_ENGINE_LOCKSTEP; engine++)
#define OK(call) cr_assert_eq(call, TC_OK, "%s", tc_error(machine))

static inline void write_code(TcMachine *machine, uint64_t address, const char *text)
{
    TcAssembly code;

    cr_assert(tc_assemble(tc_machine_arch(machine), text, strlen(text), address, &code), "%u: %s", code.errors->column,
              code.errors->message);
    OK(address == CODE ? tc_load_snippet(machine, code.bytes, code.size)
                       : tc_write(machine, address, code.bytes, code.size));
    tc_free_assembly(&code);
}

/* With a snippet, and some memory at DATA. */
static inline TcMachine *machine_with(const char *arch, TcEngine engine, const char *text)
{
    TcMachine *machine = tc_create(tc_arch(arch), &(TcOptions){.engine = engine});

    cr_assert(machine);
    OK(tc_map(machine, DATA, DATA_SIZE, TC_READ | TC_WRITE));
    write_code(machine, CODE, text);
    return machine;
}

static inline uint64_t get(TcMachine *machine, const char *name)
{
    uint64_t value;

    OK(tc_get(machine, name, &value));
    return value;
}

#define EXPECT(name, wanted) \
    cr_expect_eq(get(machine, name), (uint64_t)(wanted), "%s is %#lx", name, (unsigned long)get(machine, name))

#define RUN(wanted)                                                                            \
    ({                                                                                         \
        TcStop ended = tc_run(machine, PLENTY);                                                \
        cr_assert_eq(ended.reason, wanted, "%s, at %#lx", tc_stop_message(machine), ended.pc); \
        ended;                                                                                 \
    })
