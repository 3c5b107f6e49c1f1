/* Which of the core's hits the user is to see, and their report. */
#include "debugger/console/point.h"

static const Site *site_of(const Point *point, int id)
{
    for (size_t i = 0; i < point->site_count; i++)
        if (point->sites[i].id == id)
            return &point->sites[i];
    return NULL;
}

static void take_hit(Point *point, const DebuggerStop *hit)
{
    point->hits++;
    if (point->ignore) {
        point->ignore--;
        return;
    }
    point->is_hit = true;
    point->hit = *hit;
    point->console->hit = point->console->hit ?: point;
}

/* Other code may lie where a library once did. */
static bool is_in_its_library(Point *point, uint64_t address)
{
    if (!point->is_symbolic)
        return true;
    if (point->is_unmapped)
        check_modules(point->console);
    for (size_t i = 0; i < point->site_count && !point->is_unmapped; i++)
        if (point->sites[i].address == address)
            return true;
    return false;
}

static void offer_hits(Point *point)
{
    const DebuggerStop *hit;

    for (size_t i = 0; (hit = debugger_hit_at(point->console->debugger, i)); i++) {
        if (hit->breakpoint.id == point->scope_id) {
            point->has_left_scope = true;
            if (point->model.is_disabled)
                point_delete(point);
            else
                point->console->hit = point->console->hit ?: point;
            return;
        }
        if (site_of(point, hit->breakpoint.id)) {
            const DebuggerStop own = *hit;

            if (is_in_its_library(point, own.breakpoint.address))
                take_hit(point, &own);
            return;
        }
    }
}

bool points_take_hits(Console *console)
{
    for (Point *point = console->points, *next; point; point = next) {
        next = point->next;
        offer_hits(point);
    }
    return console->hit;
}

bool points_take_hits_here(Console *console)
{
    const Target *target = debugger_target(console->debugger);
    unsigned thread = debugger_thread(console->debugger), lane = 0;

    for (Point *point = console->points; point; point = point->next) {
        const Breakpoint *model = &point->model;
        unsigned wanted = model->thread ?: thread;

        if (model->kind != BREAK_CODE || model->is_disabled ||
            (model->has_item && !target->ops->find_item((Target *)target, model->item, &wanted, &lane)) ||
            wanted != thread || (model->has_item && !debugger_select_lane(console->debugger, lane)))
            continue;
        for (Site *site = point->sites; site < point->sites + point->site_count; site++)
            if (site->address == console->subject.cpu->at.pc && site_holds(site))
                take_hit(point, &(DebuggerStop){.breakpoint.id = site->id});
    }
    console->stop = (DebuggerStop){.reason = STOPPED_BREAKPOINT};
    return console->hit;
}

bool points_queue_actions(Console *console)
{
    bool has_news = false;

    for (Point *point = console->points, *next; point; point = next) {
        const bool is_silent = point->is_hit && actions_queue(point);

        next = point->next;
        point->is_hit &= !is_silent;
        has_news |= point->is_hit || point->has_left_scope;
        if (is_silent && point->is_temporary)
            point_delete(point);
    }
    return has_news;
}

static void report_condition(const Point *point)
{
    const Site *site = site_of(point, point->hit.breakpoint.id);
    bool is_true;

    if (point->is_hit && site && site->condition && !site_test(site, &is_true))
        SAY("The condition of %d cannot be tested: %s.\n", point->number, evaluator_error(point->console->evaluator));
}

static void report_on_own_lines(const Point *point)
{
    report_condition(point);
    if (point->has_left_scope) {
        printf("Watchpoint %d is deleted, because the frame of its variable is gone.\n", point->number);
    } else if (point->is_hit && point->model.kind != BREAK_CODE) {
        printf("%s %d: ", point_title(point), point->number);
        (point_watches(point) ? watch_report : catch_report)(point, &point->hit);
    }
}

bool points_report_hits(Console *console)
{
    bool is_line_open = false;

    for (const Point *point = console->points; point; point = point->next)
        report_on_own_lines(point);
    for (Point *point = console->points, *next; point; point = next) {
        const bool was_hit = point->is_hit;

        next = point->next;
        point->is_hit = false;
        if (was_hit && point->model.kind == BREAK_CODE) {
            printf("%s %d, ", point_title(point), point->number);
            is_line_open = true;
        }
        if (point->has_left_scope || (was_hit && point->is_temporary))
            point_delete(point);
    }
    return is_line_open;
}
