#include "base/testing.h"
#include "base/timestamp.h"
#include "kube/status.h"

/* The status that a controller makes at `now`, when its cache shows `cached`. */
static cJSON *ready(const cJSON *cached, const char *value, int64_t now)
{
    AUTO(json_freep) cJSON *json = cJSON_CreateObject();
    if (cached)
        json_set(json, "status", cJSON_Duplicate(cached, true));
    cJSON *status = cJSON_CreateObject();
    kube_condition_set(status, &(KubeObject){.json = json}, (KubeCondition){"Ready", "Unknown", "Overruled", ""}, now);
    kube_condition_set(status, &(KubeObject){.json = json}, (KubeCondition){"Ready", value, "Reason", ""}, now);
    return status;
}

static void assert_since(const cJSON *status, int64_t moment)
{
    const cJSON *conditions = json_member(status, "conditions");
    assert_int_equal(cJSON_GetArraySize(conditions), 1);
    assert_string_equal(json_string(json_first(conditions), "lastTransitionTime"), timestamp_format(moment).text);
}

TEST(the_time_moves_only_with_the_status)
{
    AUTO(json_freep) cJSON *first = ready(NULL, "True", 10);
    AUTO(json_freep) cJSON *same = ready(first, "True", 20);
    AUTO(json_freep) cJSON *changed = ready(first, "False", 30);
    assert_since(same, 10);
    assert_since(changed, 30);
}

TEST(a_lagging_cache_moves_the_time_neither_on_nor_back)
{
    AUTO(json_freep) cJSON *cached = ready(NULL, "True", 10);
    AUTO(json_freep) cJSON *written = ready(cached, "False", 20);
    AUTO(json_freep) cJSON *repeated = ready(cached, "False", 30);
    AUTO(json_freep) cJSON *reverted = ready(cached, "True", 40);
    kube_conditions_follow(repeated, written, 30);
    kube_conditions_follow(reverted, written, 40);
    assert_since(repeated, 20);
    assert_since(reverted, 40);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_time_moves_only_with_the_status),
        cmocka_unit_test(a_lagging_cache_moves_the_time_neither_on_nor_back),
    };
    return cmocka_run_group_tests_name("kube/condition", tests, NULL, NULL);
}
