/* The local data share. Lanes take their turns from the lowest up. */
#include "cpu/r600/reach.h"
#include "cpu/r600/transfer.h"

static uint32_t address_in(const R600Cpu *r600, R600LdsAccess access, uint64_t lane)
{
    return r600_file(r600)[access.address].lane[lane] + access.offset;
}

static void check(R600Cpu *r600, uint64_t mask, R600LdsAccess access)
{
    FOR_EACH_LANE (lane, mask)
        if ((uint64_t)address_in(r600, access, lane) + access.size > r600->lds_size)
            r600_fault(&r600->cpu, R600_TRAP_LDS, address_in(r600, access, lane), access.size, lane,
                       access.update != R600_UPDATE_KEEP);
}

static void update_lane(R600Cpu *r600, R600LdsAccess access, uint64_t lane)
{
    R600Lanes *file = r600_file(r600);
    uint8_t *bytes = &r600->lds[address_in(r600, access, lane)];
    uint32_t old = load_item(bytes, access.size), sign = access.is_signed ? 1U << (8 * access.size - 1) : 0;

    store_item(bytes, access.size,
               r600_update(access.update, old, file[access.value].lane[lane], file[access.other].lane[lane]));
    file[access.result].lane[lane] = (old ^ sign) - sign;
}

static uint64_t probe_lds(Cpu *cpu, uint64_t mask, uint64_t first, uint64_t second)
{
    check((R600Cpu *)cpu, mask, (R600LdsAccess){first});
    check((R600Cpu *)cpu, second ? mask : 0, (R600LdsAccess){second});
    return 0;
}

const IrHelper r600_probe_lds = {"probe_lds", probe_lds};

static __attribute__((noinline)) uint64_t access_lds(Cpu *cpu, uint64_t mask, uint64_t first, uint64_t second)
{
    R600Cpu *r600 = (R600Cpu *)cpu;

    probe_lds(cpu, mask, first, second);
    FOR_EACH_LANE (lane, mask) {
        update_lane(r600, (R600LdsAccess){first}, lane);
        if (second)
            update_lane(r600, (R600LdsAccess){second}, lane);
    }
    return 0;
}

WIDEST_INLINE uint32_t update_word(uint8_t *bytes, R600Update update, uint32_t value)
{
    uint32_t old = load_item(bytes, 4);

    store_item(bytes, 4, r600_update(update, old, value, 0));
    return old;
}

/* The commonest operations on one word. */
WIDEST_INLINE uint64_t access_words(Cpu *cpu, uint64_t mask, R600LdsAccess access, R600Update update)
{
    R600Cpu *r600 = (R600Cpu *)cpu;
    R600Lanes *file = r600_file(r600);
    uint32_t *values = file[access.value].lane, *results = file[access.result].lane;
    Transfer transfer = {file[access.address].lane, .mask = mask};

    if (r600->lds_size < 4 || !survey(&transfer, r600->lds_size - 4, 4))
        return access_lds(cpu, mask, access.word, 0);
    if (update == R600_UPDATE_KEEP)
        gather(results, r600->lds, &transfer, 4);
    else if (update == R600_UPDATE_WRITE)
        scatter(r600->lds, &transfer, 1, 4, values);
    else if (mask == ALL_LANES)
#pragma GCC unroll 8
        for (size_t lane = 0; lane < R600_LANES; lane++)
            results[lane] = update_word(&r600->lds[offset_in(&transfer, lane)], update, values[lane]);
    else
        FOR_EACH_LANE (lane, mask)
            results[lane] = update_word(&r600->lds[offset_in(&transfer, lane)], update, values[lane]);
    return 0;
}

LANE_HELPER(read_lds, access_words(cpu, mask, (R600LdsAccess){word}, R600_UPDATE_KEEP))
LANE_HELPER(write_lds, access_words(cpu, mask, (R600LdsAccess){word}, R600_UPDATE_WRITE))
LANE_HELPER(add_lds, access_words(cpu, mask, (R600LdsAccess){word}, R600_UPDATE_ADD))

const IrHelper *r600_lds_helper(R600LdsOp op)
{
    static const IrHelper general = {"access_lds", access_lds}, read = {"read_lds", read_lds};
    static const IrHelper write = {"write_lds", write_lds}, add = {"add_lds", add_lds};

    switch (op) {
    case R600_LDS_READ_RET: return &read;
    case R600_LDS_WRITE: return &write;
    case R600_LDS_ADD:
    case R600_LDS_ADD_RET: return &add;
    default: return &general;
    }
}

/* In a lane whose queue is empty, the first row holds zero. */
static R600Lanes *queue_of(Cpu *cpu, uint64_t queue)
{
    return &r600_file((R600Cpu *)cpu)[R600_ROW_QUEUES + queue * R600_QUEUE_DEPTH];
}

static uint32_t *lengths_of(Cpu *cpu, uint64_t queue)
{
    return r600_file((R600Cpu *)cpu)[R600_ROW_QUEUE_LENGTHS + queue].lane;
}

static uint64_t clear_queue(Cpu *cpu, uint64_t mask, uint64_t queue, uint64_t unused)
{
    (void)unused;
    FOR_EACH_LANE (lane, mask)
        lengths_of(cpu, queue)[lane] = queue_of(cpu, queue)->lane[lane] = 0;
    return 0;
}

static uint64_t pop_queue(Cpu *cpu, uint64_t mask, uint64_t queue, uint64_t unused)
{
    R600Lanes *rows = queue_of(cpu, queue);
    uint32_t *lengths = lengths_of(cpu, queue);

    (void)unused;
    FOR_EACH_LANE (lane, mask) {
        lengths[lane] -= lengths[lane] != 0;
        for (uint32_t i = 0; i < lengths[lane]; i++)
            rows[i].lane[lane] = rows[i + 1].lane[lane];
        rows[lengths[lane]].lane[lane] = 0;
    }
    return 0;
}

static uint64_t push_queue(Cpu *cpu, uint64_t mask, uint64_t queue, uint64_t row)
{
    uint32_t *lengths = lengths_of(cpu, queue);

    FOR_EACH_LANE (lane, mask) {
        lengths[lane] %= R600_QUEUE_DEPTH; /* a user may have changed the masks or the pc in mid-clause */
        queue_of(cpu, queue)[lengths[lane]++].lane[lane] = r600_file((R600Cpu *)cpu)[row].lane[lane];
    }
    return 0;
}

const IrHelper r600_clear_queue = {"clear_queue", clear_queue}, r600_pop_queue = {"pop_queue", pop_queue};
const IrHelper r600_push_queue = {"push_queue", push_queue};
