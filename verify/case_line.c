#include "verify/case_line.h"

#include <ctype.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "decode/nearest.h"

enum { PARSING = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY };

/* The end of the string or number that starts at `c`, or else of that character. */
static const char *token_end(const char *c, const char *end)
{
    if (*c == '"') {
        for (c++; c < end && *c != '"'; c++)
            c += *c == '\\' && c + 1 < end;
        return c + (c < end);
    }
    if (*c != '-' && !isdigit((unsigned char)*c))
        return c + 1;
    while (++c < end && (isdigit((unsigned char)*c) || (*c && strchr("+-.eE", *c))))
        ;
    return c;
}

static bool is_real(const char *start, const char *end)
{
    if (*start != '-' && !isdigit((unsigned char)*start))
        return false;
    for (const char *c = start; c < end; c++)
        if (*c == '.' || *c == 'e' || *c == 'E')
            return true;
    return end - start == 2 && memcmp(start, "-0", 2) == 0;
}

/* Jansson would round a real to a double, which has too few bits for st0, and rounds a second time on the way to a
 * single. So reals become strings first. Returns NULL if there is none. */
static char *with_reals_quoted(const char *line, size_t *length)
{
    const char *end = line + *length, *copied = line;
    char *quoted = NULL, *out = NULL;

    for (const char *c = line, *next; c < end; c = next) {
        next = token_end(c, end);
        if (!is_real(c, next))
            continue;
        if (!quoted)
            out = quoted = surely(malloc(2 * *length + 2));
        out = mempcpy(out, copied, c - copied);
        *out++ = '"';
        out = mempcpy(out, c, next - c);
        *out++ = '"';
        copied = next;
    }
    if (quoted)
        *length = (char *)mempcpy(out, copied, end - copied) - quoted;
    return quoted;
}

static json_t *parse(const char *line, size_t length, char error[CASE_ERROR_SIZE])
{
    size_t quoted_length = length;
    char *quoted = with_reals_quoted(line, &quoted_length);
    json_error_t fault;
    json_t *root = json_loadb(quoted ?: line, quoted_length, PARSING, &fault);

    free(quoted);
    if (root)
        return root;
    json_decref(json_loadb(line, length, PARSING, &fault)); /* for the column in the line as it was written */
    if (json_error_code(&fault) == json_error_numeric_overflow)
        fail_with(error, "column %d: %s; from 2^63 up, write a value as a string", fault.column, fault.text);
    else
        fail_with(error, "column %d: not valid JSON: %s", fault.column, fault.text);
    return NULL;
}

/* NULL for anything but a string or an integer. */
static const char *text_of(const json_t *value, char digits[static 24])
{
    if (!json_is_integer(value))
        return json_string_value(value);
    sprintf(digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return digits;
}

static bool read_pairs(Case *c, CaseKey key, json_t *object, char error[CASE_ERROR_SIZE])
{
    bool is_memory = key == KEY_MEMORY || key == KEY_EXPECT_MEMORY;
    const char *name;
    json_t *value;

    if (!json_is_object(object))
        return fail_with(error, "%s needs an object, as in %s", case_keys[key].key,
                         is_memory ? "{\"0x20000\": \"01 02\"}" : "{\"o0\": 1}");
    json_object_foreach(object, name, value)
    {
        char digits[24];
        const char *text = is_memory ? json_string_value(value) : text_of(value, digits);

        if (!text)
            return fail_with(error, "%s %.60s: needs %s", case_keys[key].key, name,
                             is_memory ? "a string of hex" : "a number, or a string such as \"0x10\" or \"u32:1,2\"");
        case_add(c, key, name, text);
    }
    return true;
}

static bool read_list(Case *c, CaseKey key, json_t *list, char error[CASE_ERROR_SIZE])
{
    bool is_array = json_is_array(list);

    for (size_t i = 0; i < (is_array ? json_array_size(list) : 1); i++) {
        const char *text = json_string_value(is_array ? json_array_get(list, i) : list);

        if (!text)
            return fail_with(error, "%s needs an array of names", case_keys[key].key);
        case_add(c, key, "", text);
    }
    return true;
}

static void add_file(Case *c, const char *file, const char *path)
{
    const char *slash = *file == '/' ? NULL : strrchr(path, '/');
    size_t folder = slash ? slash + 1 - path : 0;
    char *whole = surely(malloc(folder + strlen(file) + 1));

    memcpy(mempcpy(whole, path, folder), file, strlen(file) + 1);
    case_add(c, KEY_FILE, "", whole);
    free(whole);
}

static bool read_value(Case *c, CaseKey key, json_t *value, const char *path, char error[CASE_ERROR_SIZE])
{
    KeyShape shape = case_keys[key].shape;
    char digits[24];
    const char *text = shape == SHAPE_NUMBER || key == KEY_NAME ? text_of(value, digits) : json_string_value(value);

    if (json_is_null(value))
        return true;
    if (shape == SHAPE_PAIRS)
        return read_pairs(c, key, value, error);
    if (shape == SHAPE_LIST)
        return read_list(c, key, value, error);
    if ((shape == SHAPE_FLAG || key == KEY_EXPECT_TRAP) && json_is_boolean(value))
        text = json_is_false(value) ? NULL : shape == SHAPE_FLAG ? "" : ANY_TRAP;
    else if (shape == SHAPE_FLAG || !text)
        return fail_with(error, "%s needs %s", case_keys[key].key,
                         shape == SHAPE_FLAG     ? "true or false"
                         : shape == SHAPE_NUMBER ? "a number"
                                                 : "a string");
    if (text && key == KEY_FILE)
        add_file(c, text, path);
    else if (text)
        case_add(c, key, "", text);
    return true;
}

static bool read_member(Case *c, const char *name, json_t *value, const char *path, unsigned *seen,
                        char error[CASE_ERROR_SIZE])
{
    for (CaseKey key = 0; key < KEY_COUNT; key++) {
        if (!same_name(name, case_keys[key].key))
            continue;
        if (*seen & 1U << key)
            return fail_with(error, "the key %s is given twice", case_keys[key].key);
        *seen |= 1U << key;
        return read_value(c, key, value, path, error);
    }

    Nearest nearest = nearest_to(name, strlen(name));

    for (CaseKey key = 0; key < KEY_COUNT; key++)
        nearest_offer(&nearest, case_keys[key].key);
    return fail_with(error, "unknown key '%.60s'; the nearest is '%s'", name, nearest.name);
}

bool case_read_line(Case *c, const char *line, size_t length, const char *path, char error[CASE_ERROR_SIZE])
{
    json_t *root = parse(line, length, error), *value;
    bool good = root && (json_is_object(root) || fail_with(error, "a case is one JSON object, on a line of its own"));
    char later_error[CASE_ERROR_SIZE];
    unsigned seen = 0;
    const char *name;

    json_object_foreach(root, name, value) good &= read_member(c, name, value, path, &seen, good ? error : later_error);
    json_decref(root);
    return good;
}
