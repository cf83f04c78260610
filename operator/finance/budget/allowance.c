#include "finance/budget/allowance.h"

#include <string.h>

#include "base/text.h"

static int compare_by_age(const void *left_pointer, const void *right_pointer)
{
    const KubeObject *left = *(const KubeObject *const *)left_pointer,
                     *right = *(const KubeObject *const *)right_pointer;
    int order = strcmp(left->namespace, right->namespace);
    order = order ? order : (left->created > right->created) - (left->created < right->created);
    return order ? order : strcmp(left->name, right->name);
}

Map budgets_past_allowance(const KubeObjects *budgets)
{
    AUTO(array_done) KubeObjects by_age = {0};
    ARRAY_FOREACH (budget, budgets)
        *ARRAY_PUSH(&by_age) = *budget;
    ARRAY_SORT(&by_age, compare_by_age);

    Map past = {0};
    int64_t count = 0, keys = 0;
    ARRAY_FOREACH (budget, &by_age) {
        if (budget > by_age.items && !text_equal(budget[-1]->namespace, (*budget)->namespace))
            count = keys = 0;
        const int own_keys = cJSON_GetArraySize(json_get((*budget)->json, "spec.block"));
        keys += own_keys;
        if (++count > TENANT_BUDGET_LIMIT || (own_keys && keys > TENANT_KEY_LIMIT))
            map_entry(&past, (*budget)->uid);
    }
    return past;
}
