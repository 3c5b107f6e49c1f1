/* Where the guest's files are on the host. */
#pragma once

#include "system/linux/process.h"

/* Turns a guest's path into the host's, in place. An absolute path that exists in the sysroot is taken from there. If
 * the call follows a last symbolic link, /proc/self/exe becomes the guest's program. */
void process_host_path(const Process *process, char path[PATH_MAX], bool follow);
/* What readlink must give for a guest's path, or NULL to ask the host. */
const char *process_read_link(const Process *process, const char *path);
/* Opens a guest's path if it is one of the files in /proc that describe the guest, and stores the descriptor or a
 * negated errno. The flags are the host's. */
bool process_open_emulated(Process *process, const char *path, int flags, int *result);

/* Turns an absolute path that exists in the sysroot into the host's path for it. */
void sysroot_translate(const Sysroot *sysroot, char path[PATH_MAX], bool follow);
/* Finds what an open descriptor leads to. */
bool file_path(int file, char path[PATH_MAX]);
/* The rest of a path that leads into this process's own directory in /proc, or NULL. */
const char *own_proc_entry(const char *path);
