/* Reading directories, and positions in files.
 *
 * ext4 gives a 64-bit process positions that are 63-bit hashes, and a 32-bit one only their upper halves, because its C
 * library refuses any that does not fit a long. Tercet is a 64-bit process, so it halves them itself. */
#include <dirent.h>
#include <string.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system/linux/calls/file_kinds.h"
#include "system/linux/syscall.h"

ALWAYS_INLINE int64_t seek(Thread *thread, int file, int64_t offset, int whence)
{
    bool hashed = known_file_kind(thread->process, file) == FILE_HASHED_DIRECTORY;
    int64_t result;

    if (hashed)
        offset = offset == INT32_MAX ? INT64_MAX : (int64_t)((uint64_t)offset << 32);
    result = host_result(lseek(file, offset, whence));
    return hashed && result > 0 ? result >> 32 : result;
}

int64_t sys_lseek(Thread *thread, const Arg *arg)
{
    int64_t result = seek(thread, (int)arg[0].i, arg[1].i, (int)arg[2].i);

    return thread->process->abi->word_size == 4 && result > INT32_MAX ? -EOVERFLOW : result;
}

int64_t sys_llseek(Thread *thread, const Arg *arg)
{
    int64_t result = seek(thread, (int)arg[0].i, (int64_t)(arg[1].u << 32 | arg[2].u), (int)arg[4].i);

    if (syscall_failed(result))
        return result;
    if (!arg[3].p)
        return -EFAULT;
    *(int64_t *)arg[3].p = result;
    return 0;
}

/* Rewrites an entry at `to`, which lies at or before it, and gives its size there or -EOVERFLOW. */
typedef int EntryWriter(const LinuxAbi *abi, const struct dirent64 *entry, uint8_t *to);

static int write_entry64(const LinuxAbi *abi, const struct dirent64 *entry, uint8_t *to)
{
    int size = entry->d_reclen;

    abi_store(abi, to + offsetof(struct dirent64, d_ino), 8, entry->d_ino);
    abi_store(abi, to + offsetof(struct dirent64, d_off), 8, entry->d_off);
    abi_store(abi, to + offsetof(struct dirent64, d_reclen), 2, size);
    return size;
}

/* Two longs, the size and the name, with the type in the last byte. */
static int write_old_entry(const LinuxAbi *abi, const struct dirent64 *entry, uint8_t *to)
{
    size_t word = abi->word_size, name = 2 * word + 2;
    size_t length = strnlen(entry->d_name, entry->d_reclen - offsetof(struct dirent64, d_name) - 1);
    size_t size = roundup(name + length + 2, word);
    uint8_t type = entry->d_type;

    if (word == 4 && entry->d_ino > UINT32_MAX)
        return -EOVERFLOW;
    abi_store(abi, to, word, entry->d_ino);
    abi_store(abi, to + word, word, entry->d_off);
    abi_store(abi, to + 2 * word, 2, size);
    memmove(to + name, entry->d_name, length);
    memset(to + name + length, 0, size - name - length);
    to[size - 1] = type;
    return (int)size;
}

static int64_t read_directory(Thread *thread, const Arg *arg, EntryWriter *write_entry)
{
    Process *process = thread->process;
    _Alignas(struct dirent64) uint8_t entries[1 << 15];
    int file = (int)arg[0].i;
    size_t room = MIN(arg[2].u, sizeof entries), written = 0;
    /* Ask only for what can be delivered: the rest stays for the next call. */
    size_t writable = guest_writable(thread, arg[1].u, room);
    int64_t size = host_result(getdents64(file, entries, writable));

    if (size < 0)
        return size == -EINVAL && writable < room ? -EFAULT : size;
    for (int64_t done = 0; done < size;) {
        struct dirent64 *entry = (struct dirent64 *)(entries + done);
        int entry_size;

        done += entry->d_reclen;
        if (process->abi->word_size == 4 && (uint64_t)entry->d_off > INT32_MAX) {
            set_file_kind(process, file, FILE_HASHED_DIRECTORY);
            entry->d_off = entry->d_off >> 32 & INT32_MAX;
        }
        entry_size = write_entry(process->abi, entry, entries + written);
        if (entry_size < 0)
            return entry_size;
        written += entry_size;
    }
    return guest_write_bytes(thread, arg[1].u, entries, written) ? -EFAULT : (int64_t)written;
}

int64_t sys_getdents(Thread *thread, const Arg *arg)
{
    return read_directory(thread, arg, write_old_entry);
}

int64_t sys_getdents64(Thread *thread, const Arg *arg)
{
    return read_directory(thread, arg, write_entry64);
}
