#include "decode/r600/r600.h"

#include <strings.h>

#include "decode/r600/chips.def"

#define CHIP(name, generation, ...) {#name, R600_GEN_##generation, __VA_ARGS__},
const R600Chip r600_chips[R600_CHIP_COUNT] = {R600_CHIPS(CHIP) R700_CHIPS(CHIP) EVERGREEN_CHIPS(CHIP)
                                                  CAYMAN_CHIPS(CHIP)};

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
