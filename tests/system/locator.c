#include <criterion/criterion.h>
#include <dlfcn.h>
#include <sys/param.h>

#include "system/image.h"
#include "system/locator.h"

enum { PAGE = 4096, AT = 0x100000 };

static const char landmark[64] = "a symbol to find";

/* The test's own file serves as the guest's, mapped where it was never linked. */
Test(locator, names_an_address_by_the_file_mapped_there)
{
    char error[IMAGE_ERROR_SIZE];
    Image *image = image_open("/proc/self/exe", error);
    Memory *memory = memory_create(32, PAGE);
    Locator *locator = locator_create(memory);
    Dl_info loaded;

    cr_assert(image, "%s", error);
    cr_assert(dladdr(landmark, &loaded));

    Mapping mapping = {.start = AT, .end = AT + roundup(image->size, PAGE), .name = "/proc/self/exe"};
    uint64_t offset = landmark - (const char *)loaded.dli_fbase;

    cr_assert_eq(memory_map(memory, &mapping, image->file), 0);

    Place inside = locator_find(locator, AT + offset + 9);
    Place in_header = locator_find(locator, AT + 1);

    cr_expect_str_eq(inside.symbol, "landmark");
    cr_expect_eq(inside.offset, 9);
    cr_expect(in_header.file && !in_header.symbol && in_header.offset == 1);
    cr_expect_null(locator_find(locator, AT - 1).file);
    locator_destroy(locator);
    memory_destroy(memory);
    image_close(image);
}
