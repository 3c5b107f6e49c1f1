/* Machines that are kept from case to case, and how a case is put on one. */
#pragma once

#include "verify/case.h"

/* A case can need two machines at once. */
typedef enum { STAGE_MAIN, STAGE_OTHER } StageRole;

/* A thread's machines. It starts zeroed. */
typedef struct {
    struct Stage *stages;
    size_t count;
} Stages;

void stages_free(Stages *stages);

/* Gives a machine that has nothing but the program and a stack. It is the caller's until the role is asked for again.
 */
TcMachine *stage_load(Stages *stages, StageRole role, const Case *c, const Program *program, bool has_findings);
/* Gives it the case's registers and memory, and calls the program if the case does. */
bool stage_enter(TcMachine *machine, const Case *c, const Program *program, char error[CASE_ERROR_SIZE]);
/* Only the registers and memory. */
bool stage_set(TcMachine *machine, const Case *c, char error[CASE_ERROR_SIZE]);
/* Loads and enters the case's own program, once that is known to work. */
TcMachine *stage_again(Stages *stages, StageRole role, const Case *c);

/* A function that runs off its end has lost its return. */
static inline bool stage_has_finished(const Case *c, const TcStop *stop)
{
    return stop->reason == (c->calls ? TC_STOP_RETURN : TC_STOP_END);
}

/* Where a patch lies, on a machine that has just been entered. */
uint64_t stage_address(TcMachine *machine, const Patch *patch);
/* Maps whatever pages of a range are missing. */
bool stage_map(TcMachine *machine, uint64_t address, uint64_t size);
