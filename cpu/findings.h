/* A finding is code that runs but breaks a rule. This is the list in which they gather, each once for its address. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
#define FINDING(id, name) FINDING_##id,
#include "cpu/findings.def"
#undef FINDING
    FINDING_KINDS
} FindingKind;

enum { FINDING_TEXT_SIZE = 256, FINDINGS_LIMIT = 1000 };

typedef struct {
    FindingKind kind;
    uint64_t address;
    char text[FINDING_TEXT_SIZE];
} Finding;

typedef struct Findings Findings;
typedef struct Cpu Cpu;

/* Hears of each new finding, on the thread that made it and perhaps in the middle of an instruction. */
typedef void FindingHook(void *context, const Cpu *cpu, const Finding *finding);

const char *finding_name(FindingKind kind);

/* Returns NULL when memory runs out. The hook may be NULL. */
Findings *findings_create(FindingHook *hook, void *context);
void findings_destroy(Findings *findings);

/* The text says what is wrong and then what to change, with no capital and no full stop. Any thread may report. A
 * repeat costs a look-up, and those past FINDINGS_LIMIT are dropped. `findings` and `cpu` may be NULL. */
__attribute__((format(printf, 5, 6))) void findings_report(Findings *findings, const Cpu *cpu, FindingKind kind,
                                                           uint64_t address, const char *format, ...);
/* For a guest's C functions. It does nothing unless the processor is being checked. */
#define cpu_report(cpu, ...) findings_report((cpu)->findings, (cpu), __VA_ARGS__)

/* These are for when no other thread is reporting. The order is that of the reports. */
size_t findings_count(const Findings *findings);
const Finding *findings_at(const Findings *findings, size_t index);
void findings_clear(Findings *findings);
