/* Snippets under the debugger, for the tests of its core. */
#pragma once

#include <criterion/criterion.h>
#include <inttypes.h>

#include "cpu/registers.h"
#include "debugger/debugger.h"
#include "debugger/targets/snippet.h"

enum { CODE = 0x10000, DATA = 0x20000 };

/* It has a page of zeros at DATA. */
static inline Debugger *debug_snippet(const char *arch, const char *engine, const char *text, bool calls,
                                      const DebuggerOptions *options)
{
    char error[CASE_ERROR_SIZE] = "";
    Case c = {0};

    case_add(&c, KEY_ARCH, "", arch);
    case_add(&c, KEY_ENGINE, "", engine);
    case_add(&c, KEY_ASM, "", text);
    case_add(&c, KEY_MEMORY, "0x20000", "00");
    if (calls)
        case_add(&c, KEY_CALL, "", "true");

    Target *target = case_resolve(&c, error) ? snippet_target_create(&c, error) : NULL;
    cr_assert(target, "%s", error);
    case_free(&c);
    return debugger_create(target, options);
}

static inline uint64_t count_of(Debugger *d)
{
    return debugger_history(d).now;
}

static inline uint64_t value_of(Debugger *d, const char *name)
{
    const Cpu *cpu = debugger_cpu(d);
    uint64_t value[GUEST_REGISTER_SIZE / 8] = {0};

    cr_assert_geq(guest_find_register(cpu->guest, name), 0, "%s", name);
    cpu_read_register(cpu, guest_find_register(cpu->guest, name), value);
    return value[0];
}

#define EXPECT_STOP(move, wanted_reason, wanted_count)                                              \
    do {                                                                                            \
        const DebuggerStop *stopped = (move);                                                       \
                                                                                                    \
        cr_assert(stopped->reason == (wanted_reason) && stopped->count == (uint64_t)(wanted_count), \
                  "reason %d at count %" PRIu64, stopped->reason, stopped->count);                  \
    } while (0)

static inline uint64_t pc_of(Debugger *d)
{
    return debugger_cpu(d)->at.pc;
}
