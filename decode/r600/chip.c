#include "decode/r600/r600.h"

#include <strings.h>

const R600Chip r600_chips[R600_CHIP_COUNT] = {
    {"r600", R600_GEN_R600, 1, 64, .lds_size = 0, .has_late_relative_write = true},
    {"r630", R600_GEN_R600, 2, 32, .lds_size = 0, .has_late_relative_write = true},
    {"rs880", R600_GEN_R600, 3, 16, .lds_size = 0},
    {"rv670", R600_GEN_R600, 4, 64, .lds_size = 0},
    {"rv710", R600_GEN_R700, 5, 32, .lds_size = 0},
    {"rv730", R600_GEN_R700, 6, 32, .lds_size = 0},
    {"rv770", R600_GEN_R700, 7, 64, .lds_size = 0, .has_late_relative_write = true},
    {"cedar", R600_GEN_EVERGREEN, 8, 32, .lds_size = 32768, .has_push_fault = true},
    {"cypress", R600_GEN_EVERGREEN, 9, 64, .lds_size = 32768, .has_fma = true},
    {"juniper", R600_GEN_EVERGREEN, 10, 64, .lds_size = 32768},
    {"redwood", R600_GEN_EVERGREEN, 11, 64, .lds_size = 32768, .has_push_fault = true},
    {"sumo", R600_GEN_EVERGREEN, 12, 64, .lds_size = 32768, .has_push_fault = true},
    {"barts", R600_GEN_EVERGREEN, 13, 64, .lds_size = 32768, .has_push_fault = true},
    {"caicos", R600_GEN_EVERGREEN, 14, 64, .lds_size = 32768, .has_push_fault = true},
    {"cayman", R600_GEN_CAYMAN, 15, 64, .lds_size = 32640, .has_fma = true},
    {"turks", R600_GEN_EVERGREEN, 16, 64, .lds_size = 32768, .has_push_fault = true},
};

static const struct {
    const char *name, *chip;
} architectures[R600_GEN_COUNT] = {{"r600", "r600"}, {"r700", "rv770"}, {"evergreen", "cypress"}, {"cayman", "cayman"}};

const R600Chip *r600_chip_named(const char *name)
{
    for (size_t i = 0; i < R600_CHIP_COUNT; i++)
        if (strcasecmp(name, r600_chips[i].name) == 0)
            return &r600_chips[i];
    return NULL;
}

const R600Chip *r600_chip_of_flags(uint32_t e_flags)
{
    for (size_t i = 0; i < R600_CHIP_COUNT; i++)
        if (r600_chips[i].e_flags == e_flags)
            return &r600_chips[i];
    return NULL;
}

const R600Chip *r600_chip_of_architecture(const char *name)
{
    for (R600Generation generation = 0; generation < R600_GEN_COUNT; generation++)
        if (strcasecmp(name, architectures[generation].name) == 0)
            return r600_default_chip(generation);
    return NULL;
}

const R600Chip *r600_default_chip(R600Generation generation)
{
    return r600_chip_named(architectures[generation].chip);
}

const char *r600_architecture_name(R600Generation generation)
{
    return architectures[generation].name;
}
