/* A breakpoint, watchpoint or catch as the user sees it. The core has a Breakpoint for each of its sites. */
#pragma once

#include "debugger/console/session.h"

typedef struct Point Point;

typedef struct {
    Point *point;
    uint64_t address;
    int id;
    Expression *condition;
    bool uses_count;
} Site;

struct Point {
    Console *console;
    Point *next;
    int number;
    Breakpoint model;
    char *text, *condition;
    bool is_temporary;
    uint64_t hits, ignore;
    char *actions; /* its commands, or NULL */
    bool awaits_actions;
    Site *sites;
    size_t site_count;
    bool is_hit; /* it has yet to be reported */
    DebuggerStop hit;

    bool is_symbolic; /* its text is looked up again when the modules change */
    bool is_unmapped; /* its library has gone; it keeps its sites, for going back */
    const char *path; /* the file that a bare line number meant */

    StackFrame frame;  /* where a watchpoint was set */
    const Datum *kept; /* what it watches, if that is memory */
    RegisterBits bits; /* or else */
    int scope_id;      /* if it watches a local, the breakpoint where that frame returns */
    uint64_t scope_sp;
    bool has_left_scope;
};

static inline bool point_watches(const Point *point)
{
    return point->model.kind >= BREAK_CHANGE && point->model.kind <= BREAK_REGISTER;
}

/* Gives a point these sites in place of those that it has. If that fails, it has none. */
bool point_place(Point *point, const uint64_t *addresses, size_t count);
/* Cuts the clauses off the text, and makes a point of them that is not yet placed or listed; or returns NULL. */
Point *point_begin(Console *console, BreakKind kind, char *text);
/* Numbers it and lists it if it is good, and otherwise frees it. Returns `is_good`. */
bool point_end(Point *point, bool is_good);
void point_delete(Point *point);
/* As in "Read watchpoint", and as in the list's "read watchpoint". */
const char *point_title(const Point *point);
const char *point_type(const Point *point);
/* Visits those whose numbers the text has, with ranges such as 2-4, or else all. */
bool each_point(Console *console, char *text, void (*visit)(Point *point));
/* Whether a site's condition holds. Fails if it cannot be evaluated. */
bool site_test(const Site *site, bool *is_true);
/* A condition that cannot be evaluated stops the move. */
bool site_holds(const Site *site);
void watch_report(const Point *point, const DebuggerStop *stop);
void catch_report(const Point *point, const DebuggerStop *stop);
/* Makes its commands due, and returns whether they ask for silence. */
bool actions_queue(const Point *point);
