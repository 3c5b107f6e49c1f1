/* Two-dimensional textures, each with its sampler. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { R600_TEXTURES = 16, R600_MAX_TEXTURE_SIZE = 16384 };

typedef struct {
    const float (*texels)[4]; /* row by row, or NULL if no texture is bound */
    uint32_t width, height;
    bool is_linear; /* or else the nearest texel */
    bool repeats;   /* or else coordinates stop at the edge */
} R600Texture;
