/* What check.c, which follows control flow, shares with check_alu.c. */
#pragma once

#include "decode/r600/check.h"

/* Drivers keep the last four GPRs as temporaries, which last for one ALU clause. */
enum { R600_FIRST_TEMPORARY = R600_GPRS - 4 };

typedef struct {
    R600Program program;
    R600Generation generation;
    R600RuleHook *hook;
    void *context;
} R600Checker;

__attribute__((format(printf, 4, 5))) void r600_report(const R600Checker *checker, R600Rule rule, size_t offset,
                                                       const char *format, ...);
void r600_check_strays(const R600Checker *checker, size_t offset, const uint32_t *strays, size_t count);
/* `may_be_temporary` is for a use in an ALU clause: a write, or a read after one. */
void r600_check_gpr(const R600Checker *checker, size_t offset, int64_t gpr, bool may_be_temporary);
/* The clause lies within the program. */
void r600_check_alu_clause(const R600Checker *checker, size_t offset, size_t size, const R600Kcache windows[4]);
