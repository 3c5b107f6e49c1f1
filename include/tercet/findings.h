/* A finding is code that runs but breaks a rule, such as a function that does not restore rbx. The manual's page on
 * findings has each rule.
 *
 *     tc_load_snippet(machine, code, size);
 *     tc_check(machine, true);
 *     tc_call(machine, TC_SNIPPET_ADDRESS, arguments, 2);
 *     tc_declare_result(machine, tc_result_register(arch), NULL);
 *     tc_run(machine, 1000);
 *     for (size_t i = 0; i < tc_finding_count(machine); i++)
 *         puts(tc_finding(machine, i).text);
 */
#pragma once

#include <tercet/tercet.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each name that a finding can have in turn, and then NULL. */
TC_API const char *tc_finding_name_at(unsigned index);

/* Turns checking on or off; a new machine has it off. Either way, this forgets all findings and declared results.
 * Turning it on is cheap if it was on, and starts a new test: every data register now counts as unset, until the code,
 * tc_write_register or tc_call sets it. Memory counts as set. After tc_restore, every register counts as set.
 * While it is on, tc_call has the calling convention checked, and fills the unset registers that a function must
 * preserve with values that no code would put there by chance. Not for use in a hook. */
TC_API TcStatus tc_check(TcMachine *machine, bool on);

/* Say, before the run, what will be looked at after TC_STOP_END or TC_STOP_RETURN. It is then an `unset-input` if that
 * depends on a register that was never set. `mask` is laid out as a value of the register, and NULL means all of it.
 * Until something is declared, whatever the code has computed and left in a register counts. Declaring st0, st1 or mm0
 * also lets a function return a value there, and declaring only another result register forbids that. */
TC_API TcStatus tc_declare_result(TcMachine *machine, int number, const void *mask);
TC_API TcStatus tc_declare_memory_result(TcMachine *machine, uint64_t address, uint64_t size);

/* Says that the function of tc_call is a compiler's, which may call its own with any stack, until the next tc_check. */
TC_API void tc_allow_private_calls(TcMachine *machine);

/* Gives the bits of a register that two right processors need not agree on: flags that the manual leaves undefined,
 * and whatever comes from an unset register. With checking off there are none. */
TC_API TcStatus tc_undefined_bits(TcMachine *machine, int number, void *mask);

typedef struct {
    const char *name; /* such as "callee-saved" */
    uint64_t address; /* of the instruction to look at */
    const char *text; /* what is wrong and what to change; it lasts until the findings are forgotten */
} TcFinding;

/* A name comes once for each address, in the order found, and at most 1000 are kept. */
TC_API size_t tc_finding_count(const TcMachine *machine);
/* The name is NULL if there is no such finding. */
TC_API TcFinding tc_finding(const TcMachine *machine, size_t index);
/* Forgets the findings, so that each can come again. Checking goes on as it was. */
TC_API void tc_clear_findings(TcMachine *machine);

/* Called for each new finding, just after the instruction that shows it or before its trap. It may do what other hooks
 * may, such as call tc_stop. */
typedef void TcFindingHook(TcMachine *machine, const TcFinding *finding, void *context);

/* A machine has one such hook, and NULL removes it. While it is set, checked code runs by single steps. */
TC_API void tc_hook_findings(TcMachine *machine, TcFindingHook *hook, void *context);

#ifdef __cplusplus
}
#endif
