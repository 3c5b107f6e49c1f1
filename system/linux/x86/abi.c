#include "system/linux/x86/abi.h"

#include "system/linux/syscall.h"

#define NUMBER(number, call) [number] = CALL_##call,

static const uint16_t calls32[] = {
#include "system/linux/x86/numbers32.def"
};

static const uint16_t calls64[] = {
#include "system/linux/x86/numbers64.def"
};

const LinuxAbi i386_linux_abi = {
    .machine = "i686",
    .word_size = 4,
    .int64_alignment = 4,
    .rlimit_infinity = UINT32_MAX,
    .calls = calls32,
    .call_count = COUNT_OF(calls32),
    .flag_sets = x86_flag_sets,
    .layouts = i386_layouts,
};

const LinuxAbi x86_64_linux_abi = {
    .machine = "x86_64",
    .narrow = &i386_linux_abi,
    .word_size = 8,
    .int64_alignment = 8,
    .rlimit_infinity = UINT64_MAX,
    .calls = calls64,
    .call_count = COUNT_OF(calls64),
    .flag_sets = x86_flag_sets,
    .layouts = x86_64_layouts,
};
