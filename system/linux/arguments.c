#include "system/linux/arguments.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

int guest_read_bytes(Thread *thread, uint64_t address, void *bytes, size_t size)
{
    return memory_read(thread->process->memory, address, bytes, size) ? 0 : -EFAULT;
}

int guest_write_bytes(Thread *thread, uint64_t address, const void *bytes, size_t size)
{
    return memory_write(thread->process->memory, address, bytes, size) ? 0 : -EFAULT;
}

int64_t guest_read_string(Thread *thread, uint64_t address, char *text, size_t capacity)
{
    enum { STEP = 256 }; /* An aligned step never reaches a page that the string does not. */

    for (size_t done = 0, size; done < capacity; done += size) {
        const char *end;

        size = MIN(capacity - done, STEP - (address + done) % STEP);
        if (guest_read_bytes(thread, address + done, text + done, size))
            return -EFAULT;
        end = memchr(text + done, 0, size);
        if (end)
            return end - text;
    }
    return -ENAMETOOLONG;
}

int guest_read_array(Thread *thread, uint64_t address, LayoutId layout, void *host, size_t count)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t size = layout_size(abi, layout), host_size = abi_layout(abi, layout)->host_size;
    uint8_t bytes[8 * LAYOUT_MAX_SIZE];
    int error = 0;

    for (size_t done = 0, step; done < count && !error; done += step) {
        step = MIN(count - done, sizeof bytes / size);
        error = guest_read_bytes(thread, address + done * size, bytes, step * size);
        for (size_t i = 0; i < step && error >= 0; i++)
            error = layout_to_host(abi, layout, bytes + i * size, (char *)host + (done + i) * host_size);
        error = MIN(error, 0);
    }
    return error;
}

int guest_read_extensible(Thread *thread, uint64_t address, uint64_t size, LayoutId layout, void *host)
{
    enum { LARGEST_PAGE = 8192 };
    const LinuxAbi *abi = thread->process->abi;
    uint8_t bytes[LARGEST_PAGE] = {0};

    if (size > memory_layout(thread->process->memory)->page_size)
        return -E2BIG;
    if (guest_read_bytes(thread, address, bytes, size))
        return -EFAULT;
    for (size_t i = layout_to_host(abi, layout, bytes, host); i < size; i++)
        if (bytes[i])
            return -E2BIG;
    return 0;
}

int guest_write_array(Thread *thread, uint64_t address, LayoutId layout, const void *host, size_t count)
{
    const LinuxAbi *abi = thread->process->abi;
    size_t host_size = abi_layout(abi, layout)->host_size;
    uint8_t bytes[LAYOUT_MAX_SIZE] = {0};

    for (size_t i = 0; i < count; i++) {
        int size = layout_to_guest(abi, layout, (const char *)host + i * host_size, bytes);

        if (size < 0)
            return size;
        if (guest_write_bytes(thread, address + i * size, bytes, size))
            return -EFAULT;
    }
    return 0;
}

int guest_read(Thread *thread, uint64_t address, LayoutId layout, void *host)
{
    return guest_read_array(thread, address, layout, host, 1);
}

int guest_write(Thread *thread, uint64_t address, LayoutId layout, const void *host)
{
    return guest_write_array(thread, address, layout, host, 1);
}

/* Turns an integer from the host's byte order to the guest's, or back. */
static void reorder(const LinuxAbi *abi, void *bytes, size_t size)
{
    uint64_t value = abi_load(abi, bytes, size);

    memcpy(bytes, &value, size);
}

/* On a little-endian host a bit's place does not depend on the size of the words. */
static void reorder_bitmap(const LinuxAbi *abi, uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += abi->word_size)
        reorder(abi, bytes + at, abi->word_size);
}

int guest_read_bitmap(Thread *thread, uint64_t address, void *host, size_t size)
{
    int error = guest_read_bytes(thread, address, host, size);

    if (!error)
        reorder_bitmap(thread->process->abi, host, size);
    return error;
}

int guest_write_bitmap(Thread *thread, uint64_t address, void *host, size_t size)
{
    reorder_bitmap(thread->process->abi, host, size);
    return guest_write_bytes(thread, address, host, size);
}

uint64_t guest_writable(Thread *thread, uint64_t address, uint64_t size)
{
    uint64_t end = address;
    Mapping mapping;

    while (end - address < size && memory_find(thread->process->memory, end, &mapping) && mapping.start <= end &&
           mapping.access & MEMORY_WRITE)
        end = mapping.end;
    return MIN(end - address, size);
}

void *guest_buffer(Thread *thread, uint64_t address, uint64_t size, unsigned access)
{
    void *pointer;

    if (!address)
        return NULL;
    return memory_pointer(thread->process->memory, address, size, access, &pointer) ? pointer : (void *)INTPTR_MIN;
}

uint64_t guest_buffer_address(const Thread *thread, const void *buffer)
{
    return (uintptr_t)buffer - memory_layout(thread->process->memory)->base;
}

void guest_buffer_filled(const Thread *thread, const void *buffer, uint64_t size)
{
    memory_written(thread->process->memory, guest_buffer_address(thread, buffer), size);
}

int guest_read_iovec(Thread *thread, uint64_t address, uint64_t count, unsigned access, struct iovec *host)
{
    int error = count > IOV_MAX ? -EINVAL : guest_read_array(thread, address, LAYOUT_IOVEC, host, count);

    for (size_t i = 0; i < count && !error; i++)
        host[i].iov_base = guest_buffer(thread, (uintptr_t)host[i].iov_base, host[i].iov_len, access);
    return error;
}

int guest_file(const Thread *thread, int file)
{
    return file >= 0 && process_own_file(thread->process, file) == file ? -1 : file;
}

/* Ports and network addresses are big-endian everywhere, which leaves the family and IPv6's scope. */
static void reorder_scope(const LinuxAbi *abi, struct sockaddr_storage *address)
{
    if (address->ss_family == AF_INET6)
        reorder(abi, &((struct sockaddr_in6 *)address)->sin6_scope_id, sizeof(uint32_t));
}

int guest_read_sockaddr(Thread *thread, uint64_t address, int64_t size, struct sockaddr_storage *host)
{
    if ((uint64_t)size > sizeof *host)
        return -EINVAL;
    memset(host, 0, sizeof *host);
    if (guest_read_bytes(thread, address, host, size))
        return -EFAULT;
    reorder(thread->process->abi, &host->ss_family, sizeof host->ss_family);
    reorder_scope(thread->process->abi, host);
    return 0;
}

int guest_write_sockaddr(Thread *thread, uint64_t address, uint64_t size_address, struct sockaddr_storage *host,
                         socklen_t size)
{
    int room;

    if (guest_read(thread, size_address, LAYOUT_INT, &room))
        return -EFAULT;
    if (room < 0)
        return -EINVAL;
    reorder_scope(thread->process->abi, host);
    reorder(thread->process->abi, &host->ss_family, sizeof host->ss_family);
    if (guest_write_bytes(thread, address, host, MIN(MIN((size_t)room, size), sizeof *host)))
        return -EFAULT;
    return guest_write(thread, size_address, LAYOUT_INT, &size);
}
