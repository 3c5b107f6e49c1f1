/* Where the guest's files are on the host. */
#pragma once

#include "system/linux/process.h"

/* Turns an absolute path that exists in the sysroot into the host's path for it. */
void sysroot_translate(const Sysroot *sysroot, char path[PATH_MAX], bool follow);
/* Finds what an open descriptor leads to. */
bool file_path(int file, char path[PATH_MAX]);
/* The rest of a path that leads into this process's own directory in /proc, or NULL. */
const char *own_proc_entry(const char *path);
