/* A Linux program as a target of the debugger. */
#pragma once

#include "debugger/target.h"
#include "system/linux/process.h"

/* Loads a program, which then stands before its first instruction, or returns NULL with the cause in `error`.
 *
 * What the options point to must outlive the target. Any `on_finding` turns the checks on, but is not called; `end`,
 * `step`, `limit`, `on_code` and `context` are ignored. The program inherits what execve would pass on. From here on
 * SIGSEGV, SIGBUS and SIGFPE are the target's. Several targets may live at once. */
Target *linux_target_create(const ProcessOptions *options, char error[PROCESS_ERROR_SIZE]);
