#include "finance/budget/view.h"

#include "base/text.h"

bool budget_in_scope(const KubeObject *budget, const Scope *scope, const char *own_namespace)
{
    if (!scope->cluster)
        return true;
    if (!text_equal(budget->namespace, own_namespace))
        return !scope->namespaces || map_has(scope->namespaces, budget->namespace);
    const cJSON *clusters = json_get(budget->json, "spec.where.cluster");
    return !scope->namespaces && cJSON_GetArraySize(clusters) == 1 &&
           text_equal(cJSON_GetStringValue(json_first(clusters)), scope->cluster);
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
