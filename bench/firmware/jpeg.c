/* JPEG encode and decode (stb), for a larger body of code. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_WRITE_NO_STDIO
#define NDEBUG
#include "../workloads/picture.h"
#include "firmware.h"
#include "heap.h"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

static uint8_t file[SIDE * SIDE];
static int file_size;

static void append(void *unused, void *bytes, int size)
{
    memcpy(file + file_size, bytes, size);
    file_size += size;
}

static uint32_t work(void)
{
    unsigned char *pixels = make_picture();
    int width, height, channels;
    for (int round = 0; round < 3; round++) {
        file_size = 0;
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 3, pixels, 85);
        pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, 3);
    }
    return checksum(pixels, SIDE * SIDE * 3);
}
