/* IRQMP, for one processor and without extended interrupts. Its status register says so by reading as zero. */
#include "system/leon3/devices.h"

enum { LEVEL = 0x00, PENDING = 0x04, FORCE = 0x08, CLEAR = 0x0c, MASK = 0x40, PROCESSOR_FORCE = 0x80 };
enum { LINES = 0xfffe };

unsigned irqmp_request(const Irqmp *irqmp)
{
    const uint32_t lines = (irqmp->pending | irqmp->force) & irqmp->mask;

    return lines ? 31 - (unsigned)__builtin_clz(lines & irqmp->level ?: lines) : 0;
}

void irqmp_acknowledge(Irqmp *irqmp, unsigned level)
{
    *(irqmp->force >> level & 1 ? &irqmp->force : &irqmp->pending) &= ~(1U << level);
}

static uint32_t read_register(const Devices *devices, unsigned offset, uint64_t now)
{
    (void)now;
    switch (offset) {
    case LEVEL: return devices->irqmp.level;
    case PENDING: return devices->irqmp.pending;
    case FORCE:
    case PROCESSOR_FORCE: return devices->irqmp.force;
    case MASK: return devices->irqmp.mask;
    default: return 0;
    }
}

static void write_register(Board *board, unsigned offset, uint32_t value, uint64_t now)
{
    Irqmp *irqmp = &board->devices.irqmp;

    (void)now;
    switch (offset) {
    case LEVEL: irqmp->level = value & LINES; break;
    case PENDING: irqmp->pending = value & LINES; break;
    case FORCE: irqmp->force = value & LINES; break;
    case CLEAR: irqmp->pending &= ~value; break;
    case MASK: irqmp->mask = value & LINES; break;
    case PROCESSOR_FORCE: irqmp->force = (irqmp->force | value) & ~(value >> 16) & LINES; break;
    default: break;
    }
}

static const char *const names[] = {"level", "pending", "force", "", "", "", "", "",     "",
                                    "",      "",        "",      "", "", "", "", "mask", NULL};

const ApbSlave irqmp_slave = {{"IRQMP", 0x80000200, 0, names}, 0x0100d040, read_register, write_register, NULL};
