#include "jit/jit.h"
#pragma GCC diagnostic ignored "-Wunused-parameter"
bool jit_is_available(void) { return false; }
Jit *jit_create(size_t cache_size) { return 0; }
void jit_destroy(Jit *jit, bool is_inherited) {}
JitRegion *jit_compile(Jit *jit, const Cpu *cpu, Location at, const JitOptions *options) { return 0; }
void jit_link(Jit *jit, JitLink *link, JitEntry *to) {}
void jit_retire(Jit *jit, JitRegion *region) {}
void jit_publish(Jit *jit, const JitEntry *entry) {}
bool jit_is_published(const Jit *jit, const JitEntry *entry) { return false; }
JitExit jit_run(const Jit *jit, Cpu *cpu, const JitEntry *entry, uint64_t limit) { return (JitExit){0}; }
JitExit jit_recover(const Jit *jit, Cpu *cpu) { return (JitExit){0}; }
bool jit_catch_fault(const Jit *jit, Cpu *cpu, void *context) { return false; }
