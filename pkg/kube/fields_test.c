#include "kube/fields.h"

#include "base/testing.h"
#include "yaml/yaml.h"

static cJSON *tree(const char *text)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("test", text, strlen(text), &documents, &error), &error);
    return cJSON_Duplicate(documents.items[0].root, true);
}

static bool ask(bool (*question)(const cJSON *, const cJSON *), const char *left, const char *right)
{
    AUTO(json_freep) cJSON *first = tree(left);
    AUTO(json_freep) cJSON *second = tree(right);
    return question(first, second);
}

TEST(shared_lists_are_compared_by_key)
{
    const char *whole = "{x: 1, conditions: [{type: A, v: 1}, {type: B, v: 2}], methods: [{name: m, v: 1, w: 2}]}";
    assert_true(ask(kube_fields_shown, "{conditions: [{type: B, v: 2}], methods: [{name: m, w: 2}]}", whole));
    assert_false(ask(kube_fields_shown, "{conditions: [{type: B, v: 1}]}", whole));
    assert_false(ask(kube_fields_shown, "{conditions: [{type: C}]}", whole));
    assert_false(ask(kube_fields_shown, "{z: 1}", whole));
}

TEST(other_lists_match_whole)
{
    const char *whole = "{hours: [{a: 1, b: 2}, {a: 2}]}";
    assert_true(ask(kube_fields_shown, whole, whole));
    assert_false(ask(kube_fields_shown, "{hours: [{a: 1, b: 2}]}", whole));
    assert_false(ask(kube_fields_shown, "{hours: [{a: 1}, {a: 2}]}", whole));
    assert_false(ask(kube_fields_shown, "{hours: []}", whole));
}

TEST(a_field_that_was_applied_and_is_left_out_is_noticed)
{
    const char *owned = "{'f:x': {}, 'f:conditions': {'k:{\"type\":\"A\"}': {'.': {}, 'f:type': {}, 'f:v': {}}}}";
    assert_true(ask(kube_fields_kept, "{x: 1, z: 2, conditions: [{type: B}, {type: A, v: 1}]}", owned));
    assert_false(ask(kube_fields_kept, "{conditions: [{type: A, v: 1}]}", owned));
    assert_false(ask(kube_fields_kept, "{x: 1, conditions: [{type: B, v: 1}]}", owned));
    assert_false(ask(kube_fields_kept, "{x: 1, conditions: [{type: A}]}", owned));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shared_lists_are_compared_by_key),
        cmocka_unit_test(other_lists_match_whole),
        cmocka_unit_test(a_field_that_was_applied_and_is_left_out_is_noticed),
    };
    return cmocka_run_group_tests_name("kube/fields", tests, NULL, NULL);
}
