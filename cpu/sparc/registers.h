/* The registers, as a Guest describes them. */
#pragma once

#include "cpu/sparc/sparc.h"

/* V8 has the registers before REG_V9. */
enum { REG_F0 = 32, REG_PC = 64, REG_NPC, REG_Y, REG_CCR, REG_CWP, REG_FSR, REG_V9 };
enum { REG_ASI = REG_V9, REG_FPRS, REG_GSR, REG_F32 };
/* LEON has icc and CWP within PSR. */
enum { REG_PSR = REG_CCR, REG_WIM, REG_TBR = REG_V9, REG_ASR17, REG_ASR18 };
/* Only a debugger writes this one. */
enum { REG_DROP_WINDOWS = REG_F32 + 16 };

enum { SPARC_REGISTER_COUNT_v8 = 70, SPARC_REGISTER_COUNT_v9 = 89, SPARC_VIEW_COUNT_v8 = 64, SPARC_VIEW_COUNT_v9 = 96 };
enum { SPARC_REGISTER_COUNT_leon = 73, SPARC_VIEW_COUNT_leon = 68 };

extern const GuestRegister sparc_registers_v8[SPARC_REGISTER_COUNT_v8], sparc_registers_v9[SPARC_REGISTER_COUNT_v9];
extern const GuestView sparc_views_v8[SPARC_VIEW_COUNT_v8], sparc_views_v9[SPARC_VIEW_COUNT_v9];
extern const GuestRegister sparc_registers_leon[SPARC_REGISTER_COUNT_leon];
extern const GuestView sparc_views_leon[SPARC_VIEW_COUNT_leon];
extern const struct GuestRemote leon3_remote, sparc_remote, sparc32plus_remote, sparc64_remote;

void sparc_read_register(const Cpu *cpu, unsigned index, void *value);
void sparc_write_register(Cpu *cpu, unsigned index, const void *value);
