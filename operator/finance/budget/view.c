#include "finance/budget/view.h"

#include "api/conditions.h"
#include "base/text.h"
#include "kube/status.h"
#include "report/rights.h"

/* Conditions that all it covers must meet; none if that is not sure. A tenant's `where` is passed over, or anyone could
 * put a Budget before anyone's eyes. */
static ReportQuery bounds_of(const KubeObject *budget, const char *own_namespace)
{
    ReportQuery query = {0};
    Error error;
    bool sure = true;
    if (!text_equal(budget->namespace, own_namespace)) {
        sure = report_query_select(&query, "namespace", budget->namespace, &error) == 0;
    } else {
        /* Figures from before an edit may be of other charges. */
        const cJSON *figures = kube_condition_find(budget, CONDITION_WITHIN_BUDGET);
        sure = json_integer(figures, "observedGeneration", 0) == budget->generation;
        JSON_FOREACH (column, json_get(budget->json, "spec.where"))
            JSON_FOREACH (value, column)
                sure = sure && cJSON_IsString(value) &&
                       report_query_select(&query, column->string, value->valuestring, &error) == 0;
    }
    if (sure)
        return query;
    report_query_done(&query);
    return (ReportQuery){0};
}

static const char *name_of(const Condition *condition, const char *value, Arena *arena)
{
    return column_grants(condition->column.kind) ? right_name(condition->column.title, value, arena) : NULL;
}

void budget_add_names(const KubeObject *budget, const char *own_namespace, Map *names)
{
    AUTO(report_query_done) ReportQuery bounds = bounds_of(budget, own_namespace);
    ARRAY_FOREACH (condition, &bounds.where)
        ARRAY_FOREACH (value, &condition->values) {
            const char *name = name_of(condition, *value, &bounds.arena);
            if (name)
                map_entry(names, name);
        }
}

static bool is_seen_whole(const Condition *condition, const Scope *scope, const Map *wholes, Arena *arena)
{
    ARRAY_FOREACH (value, &condition->values) {
        const char *name = name_of(condition, *value, arena);
        const bool own_cluster = condition->column.kind == COLUMN_CLUSTER && text_equal(*value, scope->cluster);
        if (!(name && map_has(wholes, name)) && !(own_cluster && !scope->namespaces))
            return false;
    }
    return true;
}

bool budget_in_scope(const KubeObject *budget, const Scope *scope, const Map *wholes, const char *own_namespace)
{
    if (!scope->cluster || (!text_equal(budget->namespace, own_namespace) &&
                            (!scope->namespaces || map_has(scope->namespaces, budget->namespace))))
        return true;
    AUTO(report_query_done) ReportQuery bounds = bounds_of(budget, own_namespace);
    ARRAY_FOREACH (condition, &bounds.where)
        if (is_seen_whole(condition, scope, wholes, &bounds.arena))
            return true;
    return false;
}

cJSON *budget_view(const KubeObject *budget)
{
    cJSON *view = cJSON_CreateObject();
    json_set_string(view, "namespace", budget->namespace);
    json_set_string(view, "name", budget->name);
    json_set_integer(view, "generation", budget->generation);
    json_set(view, "spec", cJSON_Duplicate(json_member(budget->json, "spec"), true));
    json_set(view, "status", cJSON_Duplicate(json_member(budget->json, "status"), true));
    return view;
}
