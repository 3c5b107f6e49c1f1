/* Scans the buses as a real-time kernel does: every record and every bank, with no address known but the first. */
#include "check.h"

enum { MASTERS = 64, SLAVES = 64, APB_SLAVES = 16 };
enum { APB_IO = 1, AHB_MEMORY = 2, AHB_IO = 3 };

typedef struct {
    unsigned vendor, id, version, irq;
    uint32_t start, size;
} Core;

static Core cores[MASTERS + 4 * SLAVES];
static unsigned core_count;

static Core *add(uint32_t word)
{
    cores[core_count] = (Core){word >> 24, word >> 12 & 0xfff, word >> 5 & 31, word & 31, 0, 0};
    return &cores[core_count++];
}

/* `shift` places the bank's twelve bits of address and of mask. */
static void place(Core *core, uint32_t base, uint32_t bank, unsigned shift)
{
    const uint32_t mask = bank >> 4 & 0xfff;

    core->start = base | (bank >> 20 & mask) << shift;
    core->size = ((~mask & 0xfff) + 1) << shift;
}

static void scan_apb(uint32_t bridge)
{
    const volatile uint32_t *record = (uint32_t *)(bridge | 0xff000);

    for (int i = 0; i < APB_SLAVES; i++, record += 2) {
        if (!record[0])
            continue;
        check("an APB bank's type", record[1] & 15, APB_IO);
        place(add(record[0]), bridge, record[1], 8);
    }
}

static void scan_ahb(void)
{
    const volatile uint32_t *record = (uint32_t *)0xfffff000;

    for (int i = 0; i < MASTERS + SLAVES; i++, record += 8) {
        if (record[0] && i < MASTERS)
            add(record[0]);
        for (int bank = 4; record[0] && i >= MASTERS && bank < 8; bank++) {
            if (!record[bank])
                continue;

            Core *core = add(record[0]);
            const bool is_io = (record[bank] & 15) == AHB_IO;

            check_range("an AHB bank's type", record[bank] & 15, AHB_MEMORY, AHB_IO);
            place(core, is_io ? 0xfff00000 : 0, record[bank], is_io ? 8 : 20);
            if (core->vendor == VENDOR_GAISLER && core->id == APBCTRL)
                scan_apb(core->start);
        }
    }
}

static void expect(const char *name, unsigned id, uint32_t start, uint32_t size, unsigned irq)
{
    unsigned found = 0;

    for (const Core *core = cores; core < cores + core_count; core++) {
        if (core->vendor != VENDOR_GAISLER || core->id != id || core->size != size)
            continue;
        check(name, core->start, start);
        check(name, core->irq, irq);
        found++;
    }
    check(name, found, 1);
}

int main(void)
{
    scan_ahb();
    expect("LEON3", LEON3, 0, 0, 0);
    expect("APBCTRL", APBCTRL, 0x80000000, 1 << 20, 0);
    expect("APBUART", APBUART, 0x80000100, 256, 3);
    expect("IRQMP", IRQMP, 0x80000200, 256, 0);
    expect("GPTIMER", GPTIMER, 0x80000300, 256, 6);
    check("the processors", irqmp->status >> 28, 0);
    check("the timers, their IRQ and that each has its own", gptimer->configuration & 0x1ff, 0x132);
    check("a record by bytes", *(volatile uint8_t *)0xfffff000 << 8 | *(volatile uint8_t *)0xfffff002, 0x0130);
    check("a record by halves", *(volatile uint16_t *)0xfffff802, 0x6000);
    if (!is_qemu()) {
        expect("APBPS2", APBPS2, 0x80000500, 256, 5);
        expect("SVGACTRL", SVGACTRL, 0x80000600, 256, 0);
    }
    return finish();
}
