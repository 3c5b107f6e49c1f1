/* The list takes no lock, so a fork may come at any moment. */
#include "cpu/findings.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_BITS = 11, KEYS = 1 << KEY_BITS };

struct Findings {
    FindingHook *hook;
    void *context;
    atomic_size_t count;
    _Atomic uint64_t keys[KEYS];
    Finding list[FINDINGS_LIMIT];
};

const char *finding_name(FindingKind kind)
{
    static const char *const names[] = {
#define FINDING(id, name) name,
#include "cpu/findings.def"
#undef FINDING
    };

    return names[kind];
}

Findings *findings_create(FindingHook *hook, void *context)
{
    Findings *findings = malloc(sizeof *findings);

    if (!findings)
        return NULL;
    memset(findings, 0, offsetof(Findings, list));
    findings->hook = hook;
    findings->context = context;
    return findings;
}

void findings_destroy(Findings *findings)
{
    free(findings);
}

static bool is_new(Findings *findings, FindingKind kind, uint64_t address)
{
    uint64_t key = address * FINDING_KINDS + kind + 1, start = key * 0x9e3779b97f4a7c15 >> (64 - KEY_BITS);

    for (unsigned i = 0; i < KEYS; i++) {
        _Atomic uint64_t *place = &findings->keys[(start + i) % KEYS];
        uint64_t found = *place;

        if (!found && atomic_compare_exchange_strong(place, &found, key))
            return true;
        if (found == key)
            break;
    }
    return false;
}

void findings_report(Findings *findings, const Cpu *cpu, FindingKind kind, uint64_t address, const char *format, ...)
{
    va_list arguments;

    if (!findings || findings->count >= FINDINGS_LIMIT || !is_new(findings, kind, address))
        return;

    size_t index = findings->count++;
    if (index >= FINDINGS_LIMIT)
        return;

    Finding *finding = &findings->list[index];
    finding->kind = kind;
    finding->address = address;
    va_start(arguments, format);
    vsnprintf(finding->text, sizeof finding->text, format, arguments);
    va_end(arguments);
    if (findings->hook)
        findings->hook(findings->context, cpu, finding);
}

size_t findings_count(const Findings *findings)
{
    return findings->count < FINDINGS_LIMIT ? findings->count : FINDINGS_LIMIT;
}

const Finding *findings_at(const Findings *findings, size_t index)
{
    return &findings->list[index];
}

void findings_clear(Findings *findings)
{
    if (findings->count)
        memset(findings->keys, 0, sizeof findings->keys);
    findings->count = 0;
}
