/* Fetches what a guest's arguments point to, and stores results there. Functions that return int give 0 or a negated
 * errno. */
#pragma once

#include <sys/socket.h>
#include <sys/uio.h>

#include "system/linux/abi.h"
#include "system/linux/process.h"

int guest_read_bytes(Thread *thread, uint64_t address, void *bytes, size_t size);
int guest_write_bytes(Thread *thread, uint64_t address, const void *bytes, size_t size);
/* Gives the string's length, -EFAULT or -ENAMETOOLONG. */
int64_t guest_read_string(Thread *thread, uint64_t address, char *text, size_t capacity);

/* Between the guest's structures and the host's. */
int guest_read(Thread *thread, uint64_t address, LayoutId layout, void *host);
int guest_write(Thread *thread, uint64_t address, LayoutId layout, const void *host);
int guest_read_array(Thread *thread, uint64_t address, LayoutId layout, void *host, size_t count);
int guest_write_array(Thread *thread, uint64_t address, LayoutId layout, const void *host, size_t count);
/* For a structure that has grown, of which the guest knows `size` bytes. The rest is zeros. It gives -E2BIG if the
 * guest has set any that Tercet does not know, or has more than a page. */
int guest_read_extensible(Thread *thread, uint64_t address, uint64_t size, LayoutId layout, void *host);

/* A bitmap is an array of longs. It takes `size` bytes in the guest, a multiple of the word size, and in the host. */
int guest_read_bitmap(Thread *thread, uint64_t address, void *host, size_t size);
/* This leaves `host` in the guest's byte order. */
int guest_write_bitmap(Thread *thread, uint64_t address, void *host, size_t size);

/* How many of `size` bytes the guest may write: for calls that must not take what they cannot deliver. */
uint64_t guest_writable(Thread *thread, uint64_t address, uint64_t size);

/* A buffer for the host's kernel alone. For a wild one it gets an address that it refuses, so that EFAULT comes in its
 * usual turn among the other errors. */
void *guest_buffer(Thread *thread, uint64_t address, uint64_t size, unsigned access);
/* The guest's address of a buffer that the host's kernel has accepted. */
uint64_t guest_buffer_address(const Thread *thread, const void *buffer);
/* Says that bytes have been stored through such a pointer. */
void guest_buffer_filled(const Thread *thread, const void *buffer, uint64_t size);
int guest_read_iovec(Thread *thread, uint64_t address, uint64_t count, unsigned access, struct iovec *host);

/* The host's descriptor: the same number, or -1 for one of Tercet's own. */
int guest_file(const Thread *thread, int file);

int guest_read_sockaddr(Thread *thread, uint64_t address, int64_t size, struct sockaddr_storage *host);
/* Stores at most as many bytes as the int at `size_address` says, and then the address's whole size there. */
int guest_write_sockaddr(Thread *thread, uint64_t address, uint64_t size_address, struct sockaddr_storage *host,
                         socklen_t size);
