/* PNG encode and decode (stb): branchy integer code and byte accesses. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_PNG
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

static uint32_t work(void)
{
    unsigned char *pixels = make_picture();
    int size, width, height, channels;
    unsigned char *file = stbi_write_png_to_mem(pixels, 0, SIDE, SIDE, 3, &size);
    for (int round = 0; round < 3; round++)
        pixels = stbi_load_from_memory(file, size, &width, &height, &channels, 3);
    return checksum(pixels, SIDE * SIDE * 3);
}
