/* The two ABIs of Linux on SPARC. V8 and V8+ programs share the first. */
#pragma once

#include "system/linux/abi.h"

extern const LinuxAbi sparc32_linux_abi, sparc64_linux_abi;

/* Their parts. */
extern const FlagSet sparc_flag_sets[FLAG_SET_COUNT];
extern const Layout sparc32_layouts[LAYOUT_COUNT], sparc64_layouts[LAYOUT_COUNT];
