#include "system/gpu/choose.h"

#include <string.h>
#include <sys/param.h>

const R600Chip *gpu_chip_named(const char *name)
{
    const R600Chip *chip = r600_chip_named(name);

    return chip ? chip : r600_chip_of_architecture(name);
}

const char *gpu_list_chips(R600Generation first, char names[GPU_CHIP_LIST_SIZE])
{
    char *end = names;

    for (int i = 0; i < R600_CHIP_COUNT; i++)
        if (r600_chips[i].generation >= first)
            end = stpcpy(end == names ? end : stpcpy(end, ", "), r600_chips[i].name);
    return names;
}

static bool is_better(unsigned size, unsigned best, unsigned wavefront_size)
{
    unsigned use = size * howmany(best, wavefront_size);
    unsigned best_use = best * howmany(size, wavefront_size);

    return use != best_use ? use > best_use : size > best;
}

void gpu_choose_group_size(const R600Chip *chip, const uint32_t global[3], uint32_t local[3])
{
    local[0] = local[1] = local[2] = 1;
    for (unsigned x = MIN(global[0], GPU_MAX_GROUP_SIZE); x; x--) {
        for (unsigned y = global[0] % x ? 0 : MIN(global[1], GPU_MAX_GROUP_SIZE / x); y; y--) {
            for (unsigned z = global[1] % y ? 0 : MIN(global[2], GPU_MAX_GROUP_SIZE / x / y); z; z--)
                if (global[2] % z == 0 && is_better(x * y * z, local[0] * local[1] * local[2], chip->wavefront_size))
                    memcpy(local, (uint32_t[]){x, y, z}, 3 * sizeof *local);
        }
    }
}
