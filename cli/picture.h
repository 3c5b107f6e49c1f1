/* What a frame buffer, a kernel or a shader has drawn. */
#pragma once

#include <stdint.h>

typedef struct {
    uint32_t width, height;
    unsigned channels; /* 1 is grey, 3 are RGB and 4 are RGBA */
    uint8_t *bytes;    /* row by row */
} Picture;

/* As PNG. A failure ends the process, with run_fail. */
void picture_save(const Picture *picture, const char *path);
