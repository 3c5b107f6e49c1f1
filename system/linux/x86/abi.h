/* The two ABIs of Linux on x86. */
#pragma once

#include "system/linux/abi.h"

extern const LinuxAbi i386_linux_abi, x86_64_linux_abi;

/* Their parts. */
extern const FlagSet x86_flag_sets[FLAG_SET_COUNT];
extern const Layout i386_layouts[LAYOUT_COUNT], x86_64_layouts[LAYOUT_COUNT];
