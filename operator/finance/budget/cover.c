#include "finance/budget/cover.h"

#include <inttypes.h>

#include "base/month.h"
#include "base/text.h"
#include "json/json.h"

static HourRange period_at(const Budget *budget, const char *zone, int64_t now)
{
    if (!budget->months)
        return (HourRange){budget->from, budget->to};
    /* An hour belongs to the month in which it starts, also where midnight falls within one. */
    const YearMonth first = budget_first_month(budget, month_at(zone, hour_of(now)));
    return (HourRange){month_first_hour(zone, first), month_first_hour(zone, first + budget->months)};
}

static void refuse(Cover *cover, const char *title, const char *cause)
{
    const char *field = arena_printf(&cover->query.arena, "spec.where.%s", title);
    if (!cover->problem.message)
        cover->problem = (Problem){field, arena_printf(&cover->query.arena, "%s: %s", field, cause)};
}

static void select_value(Cover *cover, const char *title, const char *value)
{
    Error error;
    if (report_query_select(&cover->query, title, value, &error) < 0)
        refuse(cover, title, error.message);
}

static bool has_dimension(const CostModel *model, const char *name)
{
    ARRAY_FOREACH (dimension, &model->dimensions)
        if (text_equal(dimension->name, name))
            return true;
    return false;
}

/* Values of one column add up, so whatever else it was given must go. */
static void confine(Cover *cover, ColumnKind kind, const char *title, const char *value)
{
    const bool admitted = report_query_admits(&cover->query, kind, value);
    select_value(cover, title, value);
    ARRAY_FOREACH (condition, &cover->query.where) {
        if (condition->column.kind != kind)
            continue;
        condition->values.items[0] = condition->values.items[condition->values.count - 1];
        condition->values.count = admitted;
    }
}

Cover cover_make(const Budget *budget, const CostModel *model, const Resident *tenant, int64_t now)
{
    Cover cover = {.period = period_at(budget, model ? model->time_zone : NULL, now)};
    Arena *arena = &cover.query.arena;
    cover.currency = arena_strdup(arena, model ? model->currency : "");
    ARRAY_FOREACH (match, &budget->where)
        ARRAY_FOREACH (value, &match->values)
            select_value(&cover, match->name, *value);
    ARRAY_FOREACH (condition, &cover.query.where)
        if (model && condition->column.kind == COLUMN_DIMENSION &&
            !has_dimension(model, column_key(&condition->column)))
            refuse(&cover, condition->column.title,
                   arena_printf(arena, "CostModel %s has no such dimension", model->name));
    confine(&cover, COLUMN_MODEL, "model", budget->model);
    if (tenant) {
        cover.tenant = arena_strdup(arena, budget->namespace);
        cover.resident = *tenant;
        confine(&cover, COLUMN_NAMESPACE, "namespace", cover.tenant);
    }
    return cover;
}

void cover_spell(const Cover *cover, Buffer *out)
{
    buffer_printf(out, "%" PRId64 " %" PRId64 " %s %s %s %s", cover->period.from, cover->period.to, cover->currency,
                  text_or(cover->tenant, ""), cover->resident.uid, cover->resident.project);
    ARRAY_FOREACH (condition, &cover->query.where) {
        buffer_add_char(out, '\n');
        json_print_string(condition->column.title, out);
        ARRAY_FOREACH (value, &condition->values)
            json_print_string(*value, out);
    }
}

bool cover_names(const Cover *cover, const char *cluster, const char *namespace, const Resident *resident)
{
    const ReportQuery *query = &cover->query;
    const bool named = report_query_condition(query, COLUMN_NAMESPACE) ||
                       (report_query_condition(query, COLUMN_PROJECT) && *resident->project);
    return named && report_query_admits(query, COLUMN_CLUSTER, cluster) &&
           report_query_admits(query, COLUMN_NAMESPACE, namespace) &&
           report_query_admits(query, COLUMN_PROJECT, resident->project);
}

static bool is_billed(const CostModel *model, const Strings *clusters, ColumnKind kind, const char *value)
{
    ARRAY_FOREACH (price, &model->prices)
        if (text_equal(kind == COLUMN_ITEM ? price->item : price->method, value))
            return true;
    return kind == COLUMN_CLUSTER && strings_contain(clusters, value);
}

void cover_remark(const Cover *cover, const CostModel *model, const Strings *clusters, Buffer *out)
{
    ARRAY_FOREACH (condition, &cover->query.where) {
        const Column *column = &condition->column;
        if (!condition->values.count) {
            buffer_printf(out, "spec.where.%s leaves out the only %s that this Budget can cover", column->title,
                          column->title);
            return;
        }
        ARRAY_FOREACH (value, &condition->values) {
            if (column->kind < COLUMN_CLUSTER || column->kind > COLUMN_METHOD ||
                is_billed(model, clusters, column->kind, *value))
                continue;
            buffer_printf(out, "spec.where.%s: CostModel %s does not bill \"%s\"", column->title, model->name, *value);
            return;
        }
    }
}

void cover_done(Cover *cover)
{
    report_query_done(&cover->query);
}
