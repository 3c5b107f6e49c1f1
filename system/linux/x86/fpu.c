/* The floating-point state in a signal frame: an XSAVE or else an FXSAVE image, and on i386 an FNSAVE image below it.
 */
#include <string.h>

#include "cpu/x86/x87.h"
#include "cpu/x86/xsave.h"
#include "system/linux/x86/kernel.h"

enum { MAGIC1 = 0x46505853, MAGIC2 = 0x46505845, IMAGE_ALIGNMENT = 64, LEGACY_STATE = X86_STATE_X87 | X86_STATE_SSE };

typedef struct {
    uint32_t control, status, tags, instruction, code_selector, operand, data_selector;
    uint8_t registers[80];
    uint16_t status_again, magic; /* 0 says that an FXSAVE image follows */
} Header;

/* Linux describes the XSAVE area in the bytes that FXSAVE leaves to software. */
typedef struct {
    uint32_t magic1, extended_size;
    uint64_t components;
    uint32_t size, padding[7];
} Description;

typedef union {
    struct {
        uint8_t fxsave[X86_FXSAVE_SOFTWARE];
        Description description;
        uint64_t components_in_use;
    };
    uint8_t bytes[X86_XSAVE_SIZE + sizeof(uint32_t)];
} Image;

static bool has_xsave(const Cpu *cpu)
{
    return cpu->features & X86_HAS(XSAVE);
}

static uint32_t header_size(const Cpu *cpu)
{
    return x86_is_64(cpu) ? 0 : sizeof(Header);
}

static uint32_t state_size(const Cpu *cpu)
{
    uint32_t registers[4];

    if (!has_xsave(cpu))
        return X86_FXSAVE_SIZE;
    x86_cpuid(cpu, 13, 0, registers);
    return registers[X86_RBX];
}

/* MAGIC2 follows an XSAVE area. */
static uint32_t image_size(const Cpu *cpu)
{
    return state_size(cpu) + (has_xsave(cpu) ? sizeof(uint32_t) : 0);
}

uint64_t x86_linux_place_fpu(const Cpu *cpu, uint64_t top)
{
    return ((top - image_size(cpu)) & -IMAGE_ALIGNMENT) - header_size(cpu);
}

static bool save_header(const X86Cpu *x86, uint64_t address)
{
    Header header = {.status_again = x87_get(x86, X87_STATUS)};

    x87_save(x86, &header, 32, true);
    header.code_selector = x86->segments[X86_CS].selector;
    header.data_selector = x86->segments[X86_DS].selector | 0xffff0000;
    return memory_write(x86->cpu.memory, address, &header, sizeof header);
}

bool x86_linux_save_fpu(const X86Cpu *x86, uint64_t address)
{
    const Cpu *cpu = &x86->cpu;
    uint64_t components = has_xsave(cpu) ? x86_xcr0(cpu->features) : LEGACY_STATE;
    uint32_t size = state_size(cpu), magic2 = MAGIC2;
    Image image = {.bytes = {0}};

    if (has_xsave(cpu))
        x86_xsave(x86, &image, true, components, X86_XSAVE_STANDARD);
    else
        x86_fxsave(x86, &image, true);
    /* A handler that knows only FXSAVE's part must be able to change it. */
    image.components_in_use |= LEGACY_STATE;
    image.description = (Description){MAGIC1, header_size(cpu) + size + sizeof magic2, components, size, {0}};
    memcpy(image.bytes + size, &magic2, sizeof magic2);
    return memory_write(cpu->memory, address + header_size(cpu), &image, image_size(cpu)) &&
           (!header_size(cpu) || save_header(x86, address));
}

static bool has_xsave_area(const Cpu *cpu, uint64_t address, const Description *description)
{
    uint32_t size = description->size, magic2;

    return description->magic1 == MAGIC1 && size >= X86_XSAVE_AVX && size <= state_size(cpu) &&
           size <= description->extended_size && memory_read(cpu->memory, address + size, &magic2, sizeof magic2) &&
           magic2 == MAGIC2;
}

/* The 64-bit ABI hands the guest's own image to the processor, which wants it aligned. */
static bool restore_image(X86Cpu *x86, uint64_t address)
{
    const Cpu *cpu = &x86->cpu;
    Image image = {.bytes = {0}};

    if (!memory_read(cpu->memory, address, &image, X86_FXSAVE_SIZE))
        return false;
    if (!has_xsave_area(cpu, address, &image.description))
        return (!x86_is_64(cpu) || address % 16 == 0) && x86_fxrstor(x86, &image, true);
    return (!x86_is_64(cpu) || address % IMAGE_ALIGNMENT == 0) &&
           memory_read(cpu->memory, address, &image, image.description.size) &&
           x86_xrstor(x86, &image, true, image.description.components);
}

bool x86_linux_restore_fpu(X86Cpu *x86, uint64_t address)
{
    uint32_t size = header_size(&x86->cpu);
    Header header;

    x86_reset_xstate(x86);
    if (!address)
        return true;
    if ((size && !memory_read(x86->cpu.memory, address, &header, size)) || !restore_image(x86, address + size))
        return false;
    if (size) /* Where the two images differ, the header counts. */
        x87_restore(x86, &header, 32, true);
    return true;
}
