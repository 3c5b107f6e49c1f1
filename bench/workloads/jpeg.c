/* JPEG encode and decode (stb): a DCT in single precision, and one in integers. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include "picture.h"
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

static unsigned char file[SIDE * SIDE * 3];
static int file_size;

static void append(void *unused, void *bytes, int size)
{
    memcpy(file + file_size, bytes, size);
    file_size += size;
}

int main(void)
{
    unsigned char *pixels = make_picture();
    int width, height, channels;
    for (int round = 0; round < 6; round++) {
        file_size = 0;
        stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, 3, pixels, 85);
        free(pixels);
        pixels = stbi_load_from_memory(file, file_size, &width, &height, &channels, 3);
    }
    printf("%d %08x\n", file_size, checksum(pixels, SIDE * SIDE * 3));
    return 0;
}
