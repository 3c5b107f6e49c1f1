/* The AMBA buses: what answers at each address, and the plug-and-play records that say so. */
#include <endian.h>

#include "system/leon3/devices.h"

#define APB_START 0x80000000U
#define APB_RECORDS 0x800ff000U
#define AHB_RECORDS 0xfffff000U
#define AHB_SLAVE_RECORDS 0xfffff800U

enum { APB_SIZE = 1 << 20, SLAVE_SIZE = 256, APB_RECORD_SIZE = 8, FIRST_BAR = 0x10 };
enum { LEON3 = 0x01003000, APBCTRL = 0x01006000 };
/* The low half of a bank address register: the mask of the smallest bank, and its type. */
enum { APB_IO_BANK = 0xfff1, AHB_MEMORY_BANK = 0xfff2 };

static const ApbSlave *const slaves[] = {&irqmp_slave, &gptimer_slave, &apbuart_slave, &apbps2_slave, &svgactrl_slave};

enum { SLAVES = sizeof slaves / sizeof(const ApbSlave *) };

const BoardDevice *board_device_at(size_t index)
{
    return index < SLAVES ? &slaves[index]->is : NULL;
}

static const ApbSlave *slave_at(uint32_t address)
{
    for (size_t i = 0; i < SLAVES; i++)
        if (address - slaves[i]->is.address < SLAVE_SIZE)
            return slaves[i];
    return NULL;
}

/* The bridge answers for all of its range, as the controller does for its records. */
static bool is_answered(uint64_t address)
{
    return address - APB_START < APB_SIZE || (address >= AHB_RECORDS && address <= UINT32_MAX);
}

static uint32_t read_record(uint32_t address)
{
    const uint32_t index = (address - APB_RECORDS) / APB_RECORD_SIZE;

    if (index < SLAVES && address % APB_RECORD_SIZE)
        return (slaves[index]->is.address - APB_START) << 12 | APB_IO_BANK;
    if (index < SLAVES)
        return slaves[index]->identification | slaves[index]->is.interrupt;
    switch (address) {
    case AHB_RECORDS: return LEON3;
    case AHB_SLAVE_RECORDS: return APBCTRL;
    case AHB_SLAVE_RECORDS + FIRST_BAR: return APB_START | AHB_MEMORY_BANK;
    default: return 0;
    }
}

static uint32_t read_word(const Board *board, uint32_t address, uint64_t now)
{
    const ApbSlave *slave = slave_at(address);

    return slave ? slave->read(&board->devices, address % SLAVE_SIZE & ~3U, now) : read_record(address & ~3U);
}

static uint32_t size_mask(unsigned size)
{
    return UINT32_MAX >> (32 - 8 * size);
}

static BusResult read_memory(Board *board, uint32_t address, unsigned size, uint32_t *value)
{
    uint32_t bytes = 0;
    const bool is_read = memory_read(board->memory, address, &bytes, size);

    *value = be32toh(bytes) >> (32 - 8 * size);
    return is_read ? BUS_DONE : BUS_ERROR;
}

/* Firmware that was written for QEMU reads the UART's low byte at a register's own address. */
static BusResult read_bus(LeonBus *bus, uint32_t address, unsigned size, uint64_t count, bool is_alone, uint32_t *value)
{
    Board *board = (Board *)bus;
    const ApbSlave *slave = slave_at(address);
    const uint64_t now = count + board->devices.idle;
    const bool takes = slave && slave->take && address % SLAVE_SIZE < 4;
    const unsigned shift = slave == &apbuart_slave && address % 4 == 0 ? 0 : 8 * (4 - size - address % 4);

    if (!is_answered(address))
        return read_memory(board, address, size, value);
    if (takes && !is_alone)
        return BUS_NEEDS_ALONE;
    *value = read_word(board, address, now) >> shift & size_mask(size);
    if (takes)
        slave->take(&board->devices, now);
    return BUS_DONE;
}

/* The APB has only words, and the processor repeats a narrower value all across one. The PROM ignores stores. */
static BusResult write_bus(LeonBus *bus, uint32_t address, unsigned size, uint64_t count, uint32_t value)
{
    Board *board = (Board *)bus;
    const ApbSlave *slave = slave_at(address);
    const uint32_t word = (value & size_mask(size)) * (UINT32_MAX / size_mask(size)), bytes = htobe32(word);
    const uint64_t now = count + board->devices.idle;

    if (slave) {
        gptimer_advance(&board->devices, now);
        slave->write(board, address % SLAVE_SIZE & ~3U, word, now);
    }
    if (is_answered(address) || address - PROM_START < PROM_SIZE)
        return BUS_DONE;
    return memory_write(board->memory, address, &bytes, size) ? BUS_DONE : BUS_ERROR;
}

void bus_connect(Board *board)
{
    board->bus.read = read_bus;
    board->bus.write = write_bus;
    board->leon->sparc.cpu.device = &board->bus;
}

bool board_peek(const Board *board, uint64_t address, void *bytes, size_t size)
{
    for (uint64_t at = address; at - address < size; at++) {
        if (!is_answered(at))
            return false;
        ((uint8_t *)bytes)[at - address] =
            (uint8_t)(read_word(board, (uint32_t)at, board_cycles(board)) >> 8 * (3 - at % 4));
    }
    return true;
}
