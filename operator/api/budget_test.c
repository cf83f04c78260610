#include "api/budget.h"

#include "api/testing.h"

TEST(a_problem_names_its_field)
{
    static const char *const cases[][2] = {
        {"amount: '0.01', period: Year, thresholds: []", NULL},
        {"amount: 1, from: 2026-11-01, to: '2027-01-01T05:00:00Z'", NULL},
        {"amount: 1, block: [requests.nvidia.com/mig-1g.5gb, requests.huawei.com/Ascend910, pods, limits.cpu, "
         "count/jobs.batch, gpu.nvidia.com.deviceclass.resource.k8s.io/devices]",
         NULL},
        {"amount: 0", "spec.amount: must be more than 0"},
        {"amount: -5", "spec.amount: must not be negative"},
        {"period: Month", "spec.amount: is required"},
        {"amount: 1, period: Week", "spec.period: \"Week\" is not one of Month, Quarter, Year"},
        {"amount: 1, from: 2026-11-01", "spec.to: is required"},
        {"amount: 1, from: 2026-11-01, to: 2026-11-01", "spec.to: must be after from"},
        {"amount: 1, period: Month, from: 2026-11-01, to: 2026-12-01", "spec.period: give period, or from and to"},
        {"amount: 1, thresholds: [0]", "spec.thresholds[0]: must be a whole number from 1 to 1000"},
        {"amount: 1, thresholds: [90, 50, 90]", "spec.thresholds: 90 is given twice"},
        {"amount: 1, where: {project: vision}", "spec.where.project: must be a list"},
        {"amount: 1, where: {project: []}", "spec.where.project: must not be empty"},
        {"amount: 1, block: [nvidia.com/gpu]",
         "spec.block[0]: a ResourceQuota counts nothing under \"nvidia.com/gpu\"; write requests.nvidia.com/gpu"},
        {"amount: 1, block: [pods, limits.nvidia.com/gpu]", "spec.block[1]: a ResourceQuota counts nothing under "
                                                            "\"limits.nvidia.com/gpu\"; write requests.nvidia.com/gpu"},
        {"amount: 1, block: [gpu]", "spec.block[0]: a ResourceQuota counts nothing under \"gpu\"; write a key such as"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(json_freep) cJSON *json = testing_yaml("{metadata: {name: b}, spec: {model: m, %s}}", cases[i][0]);
        assert_problem(budget_decode(json, "UTC", &arena)->problem, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_problem_names_its_field)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
