#include "decode/number.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool number_parse(const char *text, uint64_t *number)
{
    char *end;

    text += strspn(text, " \t");
    errno = 0;
    *number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    return isdigit((unsigned char)text[*text == '+']) && !errno && !end[strspn(end, " \t\r\n")];
}
