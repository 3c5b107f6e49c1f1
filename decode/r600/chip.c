#include "decode/r600/r600.h"

#include <strings.h>

const R600Chip r600_chips[R600_CHIP_COUNT] = {
    {"r600", R600_GEN_R600, 1, 64, 0, false},
    {"r630", R600_GEN_R600, 2, 32, 0, false},
    {"rs880", R600_GEN_R600, 3, 16, 0, false},
    {"rv670", R600_GEN_R600, 4, 64, 0, false},
    {"rv710", R600_GEN_R700, 5, 32, 0, false},
    {"rv730", R600_GEN_R700, 6, 32, 0, false},
    {"rv770", R600_GEN_R700, 7, 64, 0, false},
    {"cedar", R600_GEN_EVERGREEN, 8, 32, 32768, false},
    {"cypress", R600_GEN_EVERGREEN, 9, 64, 32768, true},
    {"juniper", R600_GEN_EVERGREEN, 10, 64, 32768, false},
    {"redwood", R600_GEN_EVERGREEN, 11, 64, 32768, false},
    {"sumo", R600_GEN_EVERGREEN, 12, 64, 32768, false},
    {"barts", R600_GEN_EVERGREEN, 13, 64, 32768, false},
    {"caicos", R600_GEN_EVERGREEN, 14, 64, 32768, false},
    {"cayman", R600_GEN_CAYMAN, 15, 64, 32640, true},
    {"turks", R600_GEN_EVERGREEN, 16, 64, 32768, false},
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
