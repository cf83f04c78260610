#include "kube/cache.h"

#include "base/testing.h"

static void *prune(cJSON *object)
{
    cJSON_DeleteItemFromObjectCaseSensitive(object, "metadata");
    return xstrdup("decoded");
}

static void put(KubeCache *cache, const char *namespace, const char *name, const char *uid, const char *version)
{
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "metadata.namespace", namespace);
    json_set_string(json, "metadata.name", name);
    json_set_string(json, "metadata.uid", uid);
    json_set_string(json, "metadata.resourceVersion", version);
    AUTO(kube_object_releasep)
    const KubeObject *object = kube_object_new(json, &(KubeInformerOptions){.decode = prune, .free_value = free});
    kube_object_release(kube_cache_put(cache, object));
}

static void record(void *seen, const KubeObject *before, const KubeObject *after)
{
    buffer_printf(seen, "(%s>%s)", before ? before->uid : "", after ? after->uid : "");
}

TEST(a_relist_tells_only_what_changed)
{
    AUTO(kube_cache_done) KubeCache before = {0};
    AUTO(kube_cache_done) KubeCache after = {0};
    put(&before, "", "same", "s", "1");
    put(&before, "", "edited", "e", "2");
    put(&before, "", "deleted", "d", "3");
    put(&before, "", "replaced", "r1", "4");
    put(&after, "", "same", "s", "1");
    put(&after, "", "edited", "e", "5");
    put(&after, "", "replaced", "r2", "6");
    put(&after, "", "new", "n", "7");
    AUTO(buffer_done) Buffer seen = {0};
    kube_cache_compare(&before, &after, record, &seen);
    assert_string_equal(buffer_text(&seen), "(d>)(e>e)(r1>)(>r2)(>n)");
}

TEST(a_snapshot_is_sorted_and_outlives_the_cache)
{
    KubeCache cache = {0};
    put(&cache, "a-b", "x", "3", "1");
    put(&cache, "a", "y", "2", "1");
    put(&cache, "a", "x", "1", "1");
    AUTO(kube_objects_done) KubeObjects objects = kube_cache_snapshot(&cache);
    kube_cache_done(&cache);
    kube_objects_sort(&objects);
    assert_string_equal(objects.items[0]->uid, "1");
    assert_string_equal(objects.items[2]->uid, "3");
    assert_string_equal(objects.items[2]->value, "decoded");
    assert_ptr_equal(kube_objects_find(&objects, "a", "y"), objects.items[1]);
    assert_null(kube_objects_find(&objects, NULL, "y"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_relist_tells_only_what_changed),
        cmocka_unit_test(a_snapshot_is_sorted_and_outlives_the_cache),
    };
    return cmocka_run_group_tests_name("kube/cache", tests, NULL, NULL);
}
