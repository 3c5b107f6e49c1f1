/* qXfer: the objects that GDB reads piece by piece. */
#include <stdlib.h>
#include <sys/param.h>

#include "debugger/gdb/session.h"
#include "decode/basics.h"

/* All but plain ASCII becomes '?': one byte that is not UTF-8 would make GDB refuse the whole list. */
void gdb_put_xml(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '\'' || *text == '"')
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text < ' ' || *text > '~' ? '?' : *text, out);
    }
}

static const uint8_t *auxiliary_vector(const Session *s, size_t *size)
{
    *size = 0;
    return s->target->ops->auxiliary_vector ? s->target->ops->auxiliary_vector(s->target, size) : NULL;
}

bool gdb_find_auxiliary(const Session *s, uint64_t type, uint64_t *value)
{
    size_t size, word = s->guest->address_bits / 8;
    const uint8_t *entry = auxiliary_vector(s, &size);

    for (; size >= 2 * word; entry += 2 * word, size -= 2 * word) {
        *value = number_from_bytes(entry + word, word, s->guest->big_endian);
        if (number_from_bytes(entry, word, s->guest->big_endian) == type)
            return true;
    }
    return false;
}

static bool write_features(Session *s, FILE *out)
{
    layout_describe(&s->layout, s->guest, s->target->ops->auxiliary_vector, out);
    return true;
}

static bool write_auxiliary_vector(Session *s, FILE *out)
{
    size_t size;
    const uint8_t *bytes = auxiliary_vector(s, &size);

    return bytes && fwrite(bytes, 1, size, out) == size;
}

static bool write_program_path(Session *s, FILE *out)
{
    TargetModule program;

    return s->target->ops->module_at && s->target->ops->module_at(s->target, 0, &program) &&
           fputs(program.path, out) >= 0;
}

static const struct {
    const char *prefix;
    bool (*write)(Session *s, FILE *out);
} objects[] = {
    {"features:read:target.xml:", write_features},     {"auxv:read::", write_auxiliary_vector},
    {"exec-file:read:", write_program_path},           {"threads:read::", gdb_describe_threads},
    {"libraries-svr4:read::", gdb_describe_libraries},
};

static bool send_piece(Session *s, bool (*write)(Session *s, FILE *out))
{
    uint64_t offset = request_number(&s->request, ","), length = request_number(&s->request, "");
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = request_is_done(&s->request) ? open_memstream(&bytes, &size) : NULL;

    if (!out)
        return false;

    bool is_written = write(s, out);

    is_written &= fclose(out) == 0;
    if (is_written) {
        offset = MIN(offset, size);
        length = MIN(MIN(length, PACKET_DATA), size - offset);
        reply_add(&s->reply, offset + length < size ? "m" : "l");
        reply_binary(&s->reply, bytes + offset, length);
    }
    free(bytes);
    return is_written;
}

bool gdb_transfer(Session *s)
{
    for (size_t i = 0; i < COUNT_OF(objects); i++) {
        if (!request_skip(&s->request, objects[i].prefix))
            continue;
        if (objects[i].write == write_program_path && !request_skip(&s->request, ":"))
            request_number(&s->request, ":");
        return send_piece(s, objects[i].write);
    }
    return !request_skip(&s->request, "features:read:");
}
