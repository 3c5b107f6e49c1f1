/* Thread-local storage: the bases of fs and gs on x86-64, and three descriptors on i386. */
#include "cpu/x86/segments.h"
#include "system/linux/syscall.h"
#include "system/linux/x86/kernel.h"

enum { ARCH_SET_GS = 0x1001, ARCH_SET_FS, ARCH_GET_FS, ARCH_GET_GS };
enum { ARCH_GET_CPUID = 0x1011, ARCH_SET_CPUID, ARCH_GET_XCOMP_SUPP = 0x1021, ARCH_GET_XCOMP_PERM };

#define USER_SPACE_END UINT64_C(0x7ffffffff000)

static int64_t exchange_base(Thread *thread, uint32_t code, uint64_t address)
{
    X86Segment *segment = &x86_of(thread)->segments[code == ARCH_SET_FS || code == ARCH_GET_FS ? X86_FS : X86_GS];

    if (code == ARCH_GET_FS || code == ARCH_GET_GS)
        return guest_write(thread, address, LAYOUT_ULONG, &segment->base);
    if (address >= USER_SPACE_END)
        return -EPERM;
    *segment = (X86Segment){.base = address};
    return 0;
}

int64_t x86_arch_prctl(Thread *thread, const Arg *arg)
{
    uint64_t components = x86_xcr0(thread->cpu->features);
    uint32_t code = arg[0].u;

    switch (code) {
    case ARCH_SET_GS ... ARCH_GET_GS: return x86_is_64(thread->cpu) ? exchange_base(thread, code, arg[1].u) : -EINVAL;
    case ARCH_GET_CPUID: return 1;
    case ARCH_SET_CPUID: return -ENODEV;
    case ARCH_GET_XCOMP_SUPP:
    case ARCH_GET_XCOMP_PERM: return guest_write(thread, arg[1].u, LAYOUT_INT64, &components);
    default: return -EINVAL;
    }
}

typedef struct {
    int entry;
    uint32_t base, limit, flags;
} UserDesc;

enum {
    IS_32_BIT = 1 << 0,
    EXPANDS_DOWN = 1 << 1,
    IS_CODE = 1 << 2,
    READ_ONLY = 1 << 3,
    LIMIT_IN_PAGES = 1 << 4,
    NOT_PRESENT = 1 << 5,
    USEABLE = 1 << 6,
    KNOWN_FLAGS = 0x7f,
    EMPTY_FLAGS = READ_ONLY | NOT_PRESENT,
    ANY_ENTRY = -1,
};

/* Where a descriptor has each flag, once EMPTY_FLAGS are inverted. */
static const struct {
    uint8_t flag, bit;
} places[] = {{READ_ONLY, 41}, {EXPANDS_DOWN, 42}, {NOT_PRESENT, 47},
              {USEABLE, 52},   {IS_32_BIT, 54},    {LIMIT_IN_PAGES, X86_DESCRIPTOR_IN_PAGES}};

static uint64_t pack(const UserDesc *desc)
{
    enum { ACCESSED_USER_DATA = 0x71 };
    uint64_t base = desc->base, limit = desc->limit;
    uint64_t descriptor = (limit & 0xffff) | (base & 0xffffff) << 16 |
                          (uint64_t)ACCESSED_USER_DATA << X86_DESCRIPTOR_ACCESS_SHIFT | (limit >> 16 & 0xf) << 48 |
                          base >> 24 << 56;

    for (size_t i = 0; i < COUNT_OF(places); i++)
        if ((desc->flags ^ EMPTY_FLAGS) & places[i].flag)
            descriptor |= UINT64_C(1) << places[i].bit;
    return descriptor;
}

static void unpack(uint64_t descriptor, UserDesc *desc)
{
    desc->base = x86_descriptor_base(descriptor);
    desc->limit = x86_descriptor_limit(descriptor);
    desc->flags = EMPTY_FLAGS;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (descriptor >> places[i].bit & 1)
            desc->flags ^= places[i].flag;
}

static bool is_entry(int entry)
{
    return entry >= X86_TLS_FIRST && entry < X86_TLS_FIRST + X86_TLS_ENTRIES;
}

int x86_linux_read_tls(Thread *thread, uint64_t address, int *entry, uint64_t *descriptor)
{
    UserDesc desc;

    if (guest_read_bytes(thread, address, &desc, sizeof desc))
        return -EFAULT;

    uint32_t flags = desc.flags & KNOWN_FLAGS;
    bool is_empty = !desc.base && !desc.limit && (!flags || flags == EMPTY_FLAGS);

    if (!is_empty && (flags & (IS_32_BIT | IS_CODE | NOT_PRESENT)) != IS_32_BIT)
        return -EINVAL;
    *entry = desc.entry;
    *descriptor = is_empty ? 0 : pack(&desc);
    return desc.entry == ANY_ENTRY || is_entry(desc.entry) ? 0 : -EINVAL;
}

void x86_linux_load_segment(X86Cpu *x86, X86SegmentName name, uint16_t selector)
{
    if (x86_load_segment(x86, name, selector))
        x86_load_segment(x86, name, 0);
}

void x86_linux_set_tls(X86Cpu *x86, int entry, uint64_t descriptor)
{
    x86->tls[entry - X86_TLS_FIRST] = descriptor;
    for (X86SegmentName name = 0; name < X86_SEGMENTS; name++)
        if (x86->segments[name].selector >> 3 == (unsigned)entry)
            x86_linux_load_segment(x86, name, x86->segments[name].selector);
}

int64_t x86_set_thread_area(Thread *thread, const Arg *arg)
{
    X86Cpu *x86 = x86_of(thread);
    uint64_t descriptor;
    int entry;
    int error = x86_linux_read_tls(thread, arg[0].u, &entry, &descriptor);

    if (error)
        return error;
    if (entry == ANY_ENTRY) {
        for (entry = X86_TLS_FIRST; is_entry(entry) && x86->tls[entry - X86_TLS_FIRST];)
            entry++;
        if (!is_entry(entry))
            return -ESRCH;
        if (guest_write(thread, arg[0].u, LAYOUT_INT, &entry))
            return -EFAULT;
    }
    x86_linux_set_tls(x86, entry, descriptor);
    return 0;
}

int64_t x86_get_thread_area(Thread *thread, const Arg *arg)
{
    UserDesc desc;

    if (guest_read(thread, arg[0].u, LAYOUT_INT, &desc.entry))
        return -EFAULT;
    if (!is_entry(desc.entry))
        return -EINVAL;
    unpack(x86_of(thread)->tls[desc.entry - X86_TLS_FIRST], &desc);
    return guest_write_bytes(thread, arg[0].u, &desc, sizeof desc);
}
