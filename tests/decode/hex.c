#include "decode/hex.h"

#include <criterion/criterion.h>

Test(hex, reads_what_tools_print)
{
    static const char *const spellings[] = {
        "9002200a",
        "90 02 20 0A",
        "0x9002200a",
        "0X90,0x02,0x20,0xa",
        "[0x90, 0x2, 0x20, 0x0a]",
        "[0x90,0x02,0x20,0x0a]",
        "'90', '02', '20', '0a'",
        "{ 0x9002, 0x200a, };",
        "\"\\x90\\x02\" \"\\x20\\x0a\"",
        "b'\\x90\\x02\\x20\\x0a'",
        "\ufeff9002\r\n\r\n\t200a\r\n",
    };

    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        uint8_t bytes[32];
        size_t size;
        char error[HEX_ERROR_SIZE];

        cr_assert(hex_parse(spellings[i], bytes, &size, error), "%s: %s", spellings[i], error);
        cr_expect(size == 4 && memcmp(bytes, "\x90\x02\x20\x0a", 4) == 0, "%s", spellings[i]);
    }
}

Test(hex, names_the_group_that_is_wrong_or_ambiguous)
{
    static const char *const cases[][2] = {
        {"90 0g", "'0g' at character 4 is not hex"},
        {"1000: 01", "'1000:' at character 1 is not hex"},
        {"90\\", "'\\' at character 3 is not hex"},
        {"90 \033[m", "'?' at character 4 is not hex"},
        {"0x", "'0x' at character 1 has no digits"},
        {"\\x9002", "'\\x9002' at character 1 needs two digits after \\x"},
        {"0x1000000", "'0x1000000' at character 1 has an odd number of digits; write two for each byte"},
        {"[32, 5]", "'5' at character 6 has an odd number of digits; write two for each byte"},
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        uint8_t bytes[32];
        size_t size;
        char error[HEX_ERROR_SIZE];

        cr_assert_not(hex_parse(cases[i][0], bytes, &size, error), "%s", cases[i][0]);
        cr_expect_str_eq(error, cases[i][1]);
    }
}
