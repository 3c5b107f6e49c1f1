#include "system/file.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_has_suffix(const char *path, const char *suffix)
{
    return strcasecmp(strrchr(path, '.') ?: "", suffix) == 0;
}

char *file_read(FILE *file, size_t most, bool is_text, size_t *size)
{
    char *bytes = NULL;

    *size = 0;
    for (size_t capacity = MIN(1 << 16, most + 1);; capacity = MIN(2 * capacity, most + 1)) {
        char *grown = realloc(bytes, capacity + 1);

        if (grown) {
            bytes = grown;
            *size += fread(bytes + *size, 1, capacity - *size, file);
            bytes[*size] = '\0';
        }
        if (!grown || ferror(file)) {
            free(bytes);
            return NULL;
        }
        if (*size < capacity || *size > most || (is_text && strlen(bytes) < *size))
            return bytes;
    }
}

static bool write_and_close(FILE *file, const void *bytes, size_t size)
{
    bool written = file && fwrite(bytes, 1, size, file) == size;

    return file && fclose(file) == 0 && written;
}

static bool replace(const char *path, mode_t mode, const void *bytes, size_t size)
{
    char real[PATH_MAX], temporary[PATH_MAX + 8];

    if (!realpath(path, real) || access(real, W_OK) != 0)
        return false;
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", real);

    int descriptor = mkstemp(temporary);

    if (descriptor < 0)
        return false;
    fchmod(descriptor, mode & ACCESSPERMS);
    if (write_and_close(fdopen(descriptor, "wb"), bytes, size) && rename(temporary, real) == 0)
        return true;
    unlink(temporary);
    return false;
}

bool file_write(const char *path, const void *bytes, size_t size)
{
    struct stat old;

    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return fwrite(bytes, 1, size, stdout) == size && fflush(stdout) == 0;
    if (stat(path, &old) == 0 && S_ISREG(old.st_mode))
        return replace(path, old.st_mode, bytes, size);

    FILE *fresh = fopen(path, "wbx");

    if (write_and_close(fresh ?: fopen(path, "wb"), bytes, size))
        return true;
    if (fresh)
        unlink(path);
    return false;
}
