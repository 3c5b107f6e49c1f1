/* Which descriptors carry data that needs converting. One that was inherited or received is examined at its first
 * use. */
#pragma once

#include "system/linux/process.h"

FileKind file_kind(Process *process, int file);
/* The same, but FILE_UNKNOWN if it has not been examined. */
FileKind known_file_kind(const Process *process, int file);
/* FILE_UNKNOWN must be set before a descriptor is closed or replaced. */
void set_file_kind(Process *process, int file, FileKind kind);
