#include "cli/picture.h"

#include <png.h>
#include <stdlib.h>

#include "cli/run_fail.h"
#include "system/file.h"

void picture_save(const Picture *picture, const char *path)
{
    static const uint8_t formats[] = {[1] = PNG_FORMAT_GRAY, [3] = PNG_FORMAT_RGB, [4] = PNG_FORMAT_RGBA};
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = picture->width,
                       .height = picture->height,
                       .format = formats[picture->channels]};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *file = run_allocated(malloc(size));

    if (!png_image_write_to_memory(&image, file, &size, false, picture->bytes, 0, NULL))
        run_fail("%s: %s", path, image.message);
    if (!file_write(path, file, size))
        run_fail("%s: %m", path);
    free(file);
}
