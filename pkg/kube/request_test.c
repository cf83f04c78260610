#include "kube/request.h"

#include "base/testing.h"

TEST(paths_and_queries_are_escaped)
{
    AUTO(buffer_done) Buffer path = {0};
    Error error;
    KubeRequest request = {
        .target = {&(KubeResource){"a.io/v1", "Thing", "things"}, "team", "a b"},
        .subresource = "status",
        .query = {{"absent", NULL}, {"selector", "x=1&y"}, {"limit", "5"}},
    };
    assert_ok(kube_request_path(&request, &path, &error), &error);
    assert_string_equal(path.data, "/apis/a.io/v1/namespaces/team/things/a%20b/status?selector=x%3D1%26y&limit=5");
}

TEST(a_name_cannot_lead_elsewhere)
{
    AUTO(buffer_done) Buffer path = {0};
    Error error;
    KubeRequest request = {.method = "DELETE", .target = {&KUBE_PODS, "team", ""}};
    assert_fails(kube_request_path(&request, &path, &error), &error, "the Pod has no name");
    request.target.name = "..";
    assert_fails(kube_request_path(&request, &path, &error), &error, "cannot be the name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_and_queries_are_escaped),
        cmocka_unit_test(a_name_cannot_lead_elsewhere),
    };
    return cmocka_run_group_tests_name("kube/request", tests, NULL, NULL);
}
