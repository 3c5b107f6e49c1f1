#pragma once

#include "system/linux/process.h"

/* Stores two new descriptors for the guest, or closes them and gives -EFAULT. */
int deliver_file_pair(Thread *thread, uint64_t address, const int ends[2]);
