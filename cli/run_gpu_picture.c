/* Textures from PNG files, and pictures from a launch's values. */
#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/run_gpu.h"
#include "cpu/float/float.h"
#include "decode/basics.h"

enum { MAX_PNG_SIZE = 1 << 30 };

R600Texture gpu_read_texture(const char *path)
{
    Bytes file = gpu_read_file(path, MAX_PNG_SIZE);
    png_image image = {.version = PNG_IMAGE_VERSION};

    if (!file.size || !png_image_begin_read_from_memory(&image, file.bytes, file.size))
        run_fail("%s: %s", path, file.size ? image.message : "the file is empty");
    if (image.width > R600_MAX_TEXTURE_SIZE || image.height > R600_MAX_TEXTURE_SIZE)
        run_fail("%s: a texture is at most %d texels wide and high", path, R600_MAX_TEXTURE_SIZE);
    image.format = PNG_FORMAT_RGBA;
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB; /* Otherwise libpng would apply a gamma to 16-bit values. */

    size_t count = PNG_IMAGE_SIZE(image);
    uint8_t *bytes = run_allocated(malloc(count));
    float *texels = run_allocated(malloc(count * sizeof *texels));

    if (!png_image_finish_read(&image, NULL, bytes, 0, NULL))
        run_fail("%s: %s", path, image.message);
    for (size_t i = 0; i < count; i++)
        texels[i] = (float)bytes[i] / 255;
    free(bytes);
    free(file.bytes);
    return (R600Texture){.texels = (const float(*)[4])texels, .width = image.width, .height = image.height};
}

static double value_at(const LaneType *lane, const void *values, size_t index)
{
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value = {0};

    memcpy(&value, (const uint8_t *)values + index * (lane->bits / 8), lane->bits / 8);
    if (lane->kind == LANE_UNSIGNED)
        return (double)value.bits;
    if (lane->kind == LANE_SIGNED)
        return (double)(int64_t)sign_extend(value.bits, lane->bits);
    if (lane->bits == 16)
        value.bits = float_convert(&(FloatEnv){0}, FLOAT_32, FLOAT_16, value.bits);
    return lane->bits == 64 ? value.f64 : value.f32;
}

static uint8_t *to_bytes(const LaneType *lane, const void *values, size_t count)
{
    uint8_t *bytes = run_allocated(malloc(count));
    double black = 0, white = 1;

    if (lane->bits == 8)
        return memcpy(bytes, values, count);
    for (size_t i = 0; lane->kind != LANE_FLOAT && i < count; i++) {
        black = MIN(black, value_at(lane, values, i));
        white = MAX(white, value_at(lane, values, i));
    }
    for (size_t i = 0; i < count; i++) {
        double level = (value_at(lane, values, i) - black) * 255 / (white - black) + 0.5;

        bytes[i] = level >= 0 ? (uint8_t)MIN(level, 255) : 0; /* A NaN is black. */
    }
    return bytes;
}

Picture gpu_picture(uint32_t width, uint32_t height, unsigned channels, const LaneType *lane, const void *values)
{
    return (Picture){width, height, channels, to_bytes(lane, values, (size_t)width * height * channels)};
}
