#include "system/linux/abi.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/param.h>

_Static_assert(sizeof(long) == 8 && BYTE_ORDER == LITTLE_ENDIAN, "the host must be 64-bit and little-endian");

int abi_errno(const LinuxAbi *abi, int error)
{
    return (unsigned)error < LINUX_ERRNO_COUNT && abi->errnos && abi->errnos[error] ? abi->errnos[error] : error;
}

/* Constant sizes let the compiler turn each copy into one move. */
static inline void copy_scalar(void *to, const void *from, size_t size)
{
    switch (size) {
    case 1: memcpy(to, from, 1); break;
    case 2: memcpy(to, from, 2); break;
    case 4: memcpy(to, from, 4); break;
    default: memcpy(to, from, 8); break;
    }
}

static uint64_t reorder(const LinuxAbi *abi, uint64_t value, size_t size)
{
    return abi->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

uint64_t abi_load(const LinuxAbi *abi, const void *bytes, size_t size)
{
    uint64_t value = 0;

    copy_scalar(&value, bytes, size);
    return reorder(abi, value, size);
}

void abi_store(const LinuxAbi *abi, void *bytes, size_t size, uint64_t value)
{
    value = reorder(abi, value, size);
    copy_scalar(bytes, &value, size);
}

/* Flags */

static bool is_empty(const FlagSet *set)
{
    return !set->count && !set->same;
}

const FlagSet *abi_flags(const LinuxAbi *abi, FlagSetId id)
{
    static const FlagSet unchanged = {.same = ~0U, .only_names = true};

    if (!is_empty(&abi->flag_sets[id]))
        return &abi->flag_sets[id];
    return is_empty(&shared_flag_sets[id]) ? &unchanged : &shared_flag_sets[id];
}

bool flags_to_host(const LinuxAbi *abi, FlagSetId id, uint32_t guest, uint32_t *host)
{
    const FlagSet *set = abi_flags(abi, id);
    uint32_t known = 0, fields = 0;

    *host = set->only_names ? guest : 0;
    if (set->only_names)
        return true;
    for (const Flag *flag = set->flags; flag != set->flags + set->count && ~known; flag++) {
        if (flag->guest != flag->guest_mask)
            fields |= flag->guest_mask;
        if ((guest & flag->guest_mask) == flag->guest && flag->guest_mask & ~known) {
            *host |= flag->host;
            known |= flag->guest_mask;
        }
    }
    *host |= guest & set->same & ~known;
    /* In a field even 0 is a value, and needs an entry. */
    return !((guest | fields) & ~(known | set->same | set->ignored));
}

uint32_t flags_to_guest(const LinuxAbi *abi, FlagSetId id, uint32_t host)
{
    const FlagSet *set = abi_flags(abi, id);
    uint32_t known = 0, guest = 0;

    for (const Flag *flag = set->flags; flag != set->flags + set->count; flag++) {
        if ((host & flag->host_mask) == flag->host && flag->host_mask & ~known) {
            guest |= flag->guest;
            known |= flag->host_mask;
        }
    }
    return guest | (host & set->same & ~known);
}

/* Structures */

typedef struct {
    size_t size, alignment;
} Shape;

const Layout *abi_layout(const LinuxAbi *abi, LayoutId id)
{
    const Layout *layout = abi->layouts[id].count ? &abi->layouts[id] : &shared_layouts[id];

    assert(layout->count);
    return layout;
}

static size_t align(size_t offset, size_t alignment)
{
    return (offset + alignment - 1) & -alignment;
}

static Shape layout_shape(const LinuxAbi *abi, LayoutId id);

/* Of one element. */
static inline Shape field_shape(const LinuxAbi *abi, const Field *field)
{
    static const uint8_t sizes[TYPE_STRUCT] = {
        [TYPE_U8] = 1, [TYPE_I16] = 2, [TYPE_U16] = 2, [TYPE_I32] = 4, [TYPE_U32] = 4, [TYPE_I64] = 8, [TYPE_U64] = 8};
    size_t size;

    if (field->type == TYPE_STRUCT)
        return layout_shape(abi, field->detail);
    size = sizes[field->type] ? sizes[field->type] : abi->word_size;
    return (Shape){size, size == 8 ? abi->int64_alignment : size};
}

static Shape layout_shape(const LinuxAbi *abi, LayoutId id)
{
    const Layout *layout = abi_layout(abi, id);
    Shape whole = {0, 1};

    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
        Shape shape = field_shape(abi, field);

        whole.size = align(whole.size, shape.alignment) + shape.size * field->count;
        whole.alignment = MAX(whole.alignment, shape.alignment);
    }
    whole.size = align(whole.size, whole.alignment);
    return whole;
}

size_t layout_size(const LinuxAbi *abi, LayoutId id)
{
    return layout_shape(abi, id).size;
}

/* Keeps `size` bytes of a value, and widens them as the field's type says. */
static uint64_t extend(const Field *field, uint64_t value, size_t size)
{
    bool is_signed = 1U << field->type & (1U << TYPE_I16 | 1U << TYPE_I32 | 1U << TYPE_I64 | 1U << TYPE_LONG);

    assert(size > 0);
    return is_signed ? sign_extend(value, 8 * size) : value & low_mask(8 * size);
}

static int scalar_to_host(const LinuxAbi *abi, const Field *field, size_t size, const void *guest, void *host)
{
    uint64_t value = extend(field, abi_load(abi, guest, size), size);
    uint32_t flags;

    switch ((FieldRule)field->rule) {
    case RULE_FLAGS:
        if (!flags_to_host(abi, field->detail, value, &flags))
            return -EINVAL;
        value = flags;
        break;
    case RULE_ID: value = id16_to_host(value); break;
    case RULE_LIMIT: value = value == abi->rlimit_infinity ? UINT64_MAX : value; break;
    case RULE_LOW_WORD: value = abi->word_size == 4 ? (uint32_t)value : value; break;
    case RULE_PLAIN:
    case RULE_ERRNO:
    case RULE_EXACT: break;
    }
    copy_scalar(host, &value, field->host_size);
    return 0;
}

static int scalar_to_guest(const LinuxAbi *abi, const Field *field, size_t size, const void *host, void *guest)
{
    uint64_t value = 0;

    copy_scalar(&value, host, field->host_size);
    value = extend(field, value, field->host_size);
    switch ((FieldRule)field->rule) {
    case RULE_FLAGS: value = flags_to_guest(abi, field->detail, value); break;
    case RULE_EXACT:
        if (extend(field, value, size) != value)
            return -EOVERFLOW;
        break;
    case RULE_ID: value = id16_to_guest(value); break;
    case RULE_ERRNO: value = abi_errno(abi, (int)value); break;
    case RULE_LIMIT: value = MIN(value, abi->rlimit_infinity); break;
    case RULE_PLAIN:
    case RULE_LOW_WORD: break;
    }
    abi_store(abi, guest, size, value);
    return 0;
}

ALWAYS_INLINE void copy_swapped(uint8_t *to, const uint8_t *from, size_t size, size_t count)
{
    for (size_t at = 0; at < size * count; at += size) {
        uint64_t value = 0;

        memcpy(&value, from + at, size);
        value = __builtin_bswap64(value) >> (64 - 8 * size);
        memcpy(to + at, &value, size);
    }
}

/* Most fields only change their byte order. */
static inline bool copy_plain(const LinuxAbi *abi, const Field *field, size_t size, const uint8_t *from, uint8_t *to)
{
    if (field->rule != RULE_PLAIN || field->host_size != size)
        return false;
    if (size == 1 || !abi->big_endian)
        memcpy(to, from, size * field->count);
    else if (size == 8)
        copy_swapped(to, from, 8, field->count);
    else if (size == 4)
        copy_swapped(to, from, 4, field->count);
    else
        copy_swapped(to, from, 2, field->count);
    return true;
}

static int convert(const LinuxAbi *abi, LayoutId id, const uint8_t *from, uint8_t *to, bool to_host)
{
    const Layout *layout = abi_layout(abi, id);
    size_t end = 0, alignment = 1;

    for (const Field *field = layout->fields; field < layout->fields + layout->count; field++) {
        Shape shape = field_shape(abi, field);
        size_t offset = align(end, shape.alignment);
        const uint8_t *source = from + (to_host ? offset : field->host_offset);
        uint8_t *target = to + (to_host ? field->host_offset : offset);
        int result = 0;

        end = offset + shape.size * field->count;
        alignment = MAX(alignment, shape.alignment);
        if (field->type == TYPE_STRUCT)
            result = convert(abi, field->detail, source, target, to_host);
        else if (!field->host_size || copy_plain(abi, field, shape.size, source, target))
            continue;
        else
            for (size_t i = 0; i < field->count && !result; i++)
                result = to_host ? scalar_to_host(abi, field, shape.size, source + i * shape.size,
                                                  target + i * field->host_size)
                                 : scalar_to_guest(abi, field, shape.size, source + i * field->host_size,
                                                   target + i * shape.size);
        if (result < 0)
            return result;
    }
    return (int)align(end, alignment);
}

int layout_to_host(const LinuxAbi *abi, LayoutId id, const void *guest, void *host)
{
    memset(host, 0, abi_layout(abi, id)->host_size);
    return convert(abi, id, guest, host, true);
}

int layout_to_guest(const LinuxAbi *abi, LayoutId id, const void *host, void *guest)
{
    return convert(abi, id, host, guest, false);
}
