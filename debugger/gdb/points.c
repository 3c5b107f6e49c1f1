/* Breakpoints and watchpoints. GDB removes them all at each stop and inserts them again, which would throw away their
 * compiled code each time. So a removal takes effect only when the guest next moves. */
#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <uthash.h>

#include "debugger/gdb/session.h"

enum { POINT_SOFTWARE, POINT_HARDWARE, POINT_WRITE, POINT_READ, POINT_ACCESS, POINT_TYPES };

/* GDB would pass over a write that changes nothing, so it is spared those. */
static const struct {
    BreakKind kind;
    const char *reason;
} types[POINT_TYPES] = {
    {BREAK_CODE, "swbreak"}, {BREAK_CODE, "hwbreak"},  {BREAK_CHANGE, "watch"},
    {BREAK_READ, "rwatch"},  {BREAK_ACCESS, "awatch"},
};

typedef struct {
    uint64_t type, address, size;
} PointKey;

typedef struct Point {
    PointKey key;
    Session *session;
    int id;
    bool is_inserted;
    uint8_t *conditions; /* for agent_holds */
    size_t conditions_size;
    UT_hash_handle hh;
} Point;

bool gdb_is_resumed(const Session *s, unsigned thread)
{
    TargetThread only;

    return !s->only_thread || thread == s->only_thread || !debugger_find_thread(s->debugger, s->only_thread, &only);
}

static bool condition_holds(const Point *point)
{
    return !point->conditions_size || agent_holds(point->session, point->conditions, point->conditions_size);
}

static bool counts(Debugger *debugger, const DebuggerStop *hit, void *context)
{
    const Point *point = context;

    (void)debugger;
    return gdb_is_resumed(point->session, hit->thread) && condition_holds(point);
}

static unsigned hash(const PointKey *key)
{
    return (unsigned)(key->address * 0x9e3779b97f4a7c15 >> 32);
}

static Point *find_point(const Session *s, const PointKey *key)
{
    Point *point;

    HASH_FIND_BYHASHVALUE(hh, s->points, key, sizeof *key, hash(key), point);
    return point;
}

static PointKey take_key(Request *request)
{
    uint64_t type = request_number(request, ","), address = request_number(request, ",");
    uint64_t size = request_number(request, "");

    return (PointKey){type, address, type < POINT_WRITE ? 0 : size};
}

/* Leaves them in Session.data, and returns their size. That is less than their text's, so they fit. */
static size_t take_conditions(Session *s)
{
    size_t size = 0;

    while (!s->request.is_bad && (request_skip(&s->request, ";X") || request_skip(&s->request, "X"))) {
        uint64_t length = request_number(&s->request, ",");

        s->request.is_bad |= length > UINT16_MAX;
        memcpy(s->data + size, &(uint16_t){length}, sizeof(uint16_t));
        request_hex(&s->request, s->data + size + sizeof(uint16_t), length);
        size += sizeof(uint16_t) + length;
    }
    return size;
}

static Point *make_point(Session *s, const PointKey *key)
{
    Point *point = calloc(1, sizeof *point);

    if (!point)
        return NULL;
    point->key = *key;
    point->session = s;
    point->id = debugger_add_breakpoint(s->debugger, &(Breakpoint){.kind = types[key->type].kind,
                                                                   .address = key->address,
                                                                   .size = key->size,
                                                                   .condition = counts,
                                                                   .context = point});
    if (point->id)
        HASH_ADD_BYHASHVALUE(hh, s->points, key, sizeof *key, hash(key), point);
    if (point->hh.tbl)
        return point;
    debugger_remove_breakpoint(s->debugger, point->id);
    free(point);
    return NULL;
}

/* The answer for an unknown type is empty. */
bool gdb_insert_point(Session *s)
{
    PointKey key = take_key(&s->request);
    size_t size = take_conditions(s);

    if (!request_is_done(&s->request) || key.type >= POINT_TYPES)
        return request_is_done(&s->request);

    Point *point = find_point(s, &key) ?: make_point(s, &key);
    uint8_t *conditions = point ? malloc(size + 1) : NULL;

    if (!conditions)
        return false;
    free(point->conditions);
    point->conditions = memcpy(conditions, s->data, size);
    point->conditions_size = size;
    point->is_inserted = true;
    return reply_add(&s->reply, "OK");
}

bool gdb_remove_point(Session *s)
{
    PointKey key = take_key(&s->request);
    Point *point = find_point(s, &key);

    if (!request_is_done(&s->request) || key.type >= POINT_TYPES)
        return request_is_done(&s->request);
    if (point)
        point->is_inserted = false;
    return reply_add(&s->reply, "OK");
}

void gdb_prune_points(Session *s, bool all)
{
    for (Point *point = s->points, *next; point; point = next) {
        next = point->hh.next;
        if (point->is_inserted && !all)
            continue;
        assert((point == s->points) == !point->hh.prev);
        HASH_DEL(s->points, point);
        debugger_remove_breakpoint(s->debugger, point->id);
        free(point->conditions);
        free(point);
    }
}

const Breakpoint *gdb_point_at_pc(Session *s)
{
    for (uint64_t type = POINT_SOFTWARE; type <= POINT_HARDWARE; type++) {
        const Point *point = find_point(s, &(PointKey){type, debugger_cpu(s->debugger)->at.pc, 0});

        if (point && condition_holds(point))
            return debugger_find_breakpoint(s->debugger, point->id);
    }
    return NULL;
}

void gdb_add_point(Session *s, const DebuggerStop *stop)
{
    uint64_t type = ((const Point *)stop->breakpoint.context)->key.type;

    if (type >= POINT_WRITE)
        reply_add(&s->reply, "%s:%" PRIx64 ";", types[type].reason, stop->address);
    else if (type == POINT_SOFTWARE ? s->knows_swbreak : s->knows_hwbreak)
        reply_add(&s->reply, "%s:;", types[type].reason);
}
