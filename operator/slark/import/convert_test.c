#include "slark/import/convert.h"

#include "base/testing.h"
#include "slark/render/objects.h"

#define RULES(groups) "{kind: PrometheusRule, metadata: {name: r}, spec: {groups: [" groups "]}}\n---\n"
#define GROUP(interval, rules) "{name: g, interval: " interval ", rules: [" rules "]},"
#define CONFIG(label, entries) \
    "kind: ConfigMap\nmetadata: {name: c, labels: {" label ": 'true'}}\ndata:\n  config: |\n    [" entries "]\n---\n"
#define COLLECT(entries) CONFIG(COLLECTION_LABEL, entries)
#define DISPLAY(entries) CONFIG(DISPLAY_LABEL, entries)
#define ENTRY_OF(category, item, query, more)                                                        \
    "{category: " category ", item: " item ", period: Hourly, usage: {query: '" query "', step: 5m," \
    " mappers: {name: id, namespace: ns}}, " more "},"
#define ENTRY(category, item, query) ENTRY_OF(category, item, query, "kind: " category)
#define METHOD(name, item, divisor) "{name: " name ", item: " item ", unit: {en: h}, divisor: " divisor "},"
#define SHOW(category, item) "{name: " category ", methods: [" METHOD("Use", item, "1") "]},"
#define DISK(query) COLLECT(ENTRY("disk", "d", query)) DISPLAY(SHOW("disk", "d"))

typedef struct {
    cJSON *items;
    Buffer text;
    size_t losses;
} Result;

static void result_done(Result *result)
{
    cJSON_Delete(result->items);
    buffer_done(&result->text);
}

static Result convert(const char *text)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    Error error;
    assert_ok(yaml_read("f", text, strlen(text), &documents, &error), &error);
    const Placement placement = {.rule_namespace = "a", .collection_namespace = "b", .display_namespace = "c"};
    AUTO(handwritten_done) Handwritten input = {.placement = &placement};
    ARRAY_FOREACH (document, &documents)
        handwritten_add(&input, handwritten_place(&input, "f", document, document->root));
    Result result = {.items = import_convert(&input)};
    result.losses = input.notes.losses;
    import_print(result.items, &input.notes, &result.text);
    return result;
}

/* "name: record record / method method; ..." */
static void assert_outline(const Result *result, const char *expected)
{
    AUTO(buffer_done) Buffer outline = {0};
    JSON_FOREACH (item, result->items) {
        buffer_separate(&outline, "; ");
        buffer_printf(&outline, "%s:", json_string(item, "metadata.name"));
        JSON_FOREACH (record, json_get(item, "spec.rules.records"))
            buffer_printf(&outline, " %s", json_string(record, "record"));
        buffer_add(&outline, " /");
        JSON_FOREACH (method, json_get(item, "spec.methods"))
            buffer_printf(&outline, " %s", json_string(method, "name"));
    }
    assert_string_equal(buffer_text(&outline), expected);
}

TEST(defaults_are_left_out)
{
    AUTO(result_done) Result result = convert(DISK("q"));
    AUTO(arena_done) Arena arena = {0};
    assert_string_equal(json_print_to(json_get(json_first(result.items), "spec"), &arena),
                        "{\"methods\":[{\"name\":\"Use\",\"item\":\"d\",\"unit\":{\"en\":\"h\"},\"usage\":"
                        "{\"query\":\"q\",\"mappers\":{\"name\":\"id\",\"namespace\":\"ns\"}}}]}");
    assert_null(strchr(result.text.data, '#'));
}

TEST(records_go_to_their_users_and_none_is_lost)
{
    AUTO(result_done)
    Result result = convert(
        RULES(GROUP("1m", "{record: base, expr: raw}, {record: x, expr: 'rate(base[5m])'}, {record: z, expr: base + z},"
                          "{record: spare, expr: 1}"))
            COLLECT(ENTRY("A", "a", "x{spare=\"z\"}") ENTRY("B", "b", "{__name__=\"z\"}"))
                DISPLAY(SHOW("A", "a") SHOW("B", "b")));
    assert_outline(&result, "a: base x spare / Use; b: base z / Use");
    assert_contains(result.text.data, "no method uses record spare");
    assert_int_equal(result.losses, 0);
}

TEST(queries_and_mappers_decode_as_they_were_written)
{
    AUTO(result_done)
    Result result = convert(COLLECT(ENTRY_OF("disk", "d", "q{a=~\"x$(y)|$(dollar)(z)\"}",
                                             "labels: {query: l, mappers: {name: id}}")) DISPLAY(SHOW("disk", "d")));
    AUTO(billing_item_freep) BillingItem *item = billing_item_decode(json_first(result.items));
    assert_null(item->problem.message);
    assert_string_equal(item->methods.items->usage.query, "q{a=~\"x$(y)|$(dollar)(z)\"}");
    assert_string_equal(item->methods.items->labels.mappers.namespace, "");
}

TEST(every_category_gets_a_name_of_its_own)
{
    AUTO(result_done)
    Result result = convert(COLLECT(ENTRY("_Big disk", "a", "q") ENTRY("big.disk", "b", "q") ENTRY("磁盘", "c", "q"))
                                DISPLAY(SHOW("_Big disk", "a") SHOW("big.disk", "b") SHOW("磁盘", "c")));
    assert_contains(result.text.data, "name: big-disk\n");
    assert_contains(result.text.data, "name: big-disk-");
    assert_contains(result.text.data, "name: item-");
}

TEST(what_cannot_be_carried_over_is_named)
{
    static const struct {
        const char *input, *outline, *note;
    } cases[] = {
        {RULES(GROUP("1m", "{alert: \"Full\\nkind: x\", expr: q}")) DISK("q"), "disk: / Use",
         "# f:1: PrometheusRule r: not carried over: alert Full?kind: x"},
        {RULES(GROUP("1m", "{record: q, expr: a, labels: {k: v}}")) DISK("q"), "disk: / Use", "sets labels"},
        {RULES(GROUP("1m", "{record: q, expr: a}, {record: q, expr: b}")) DISK("q"), "disk: / Use", "differently"},
        {RULES(GROUP("1m", "{record: q, expr: 'a('}")) DISK("q"), "disk: / Use", "never closed"},
        {RULES(GROUP("soon", "{record: q, expr: a}")) DISK("q"), "disk: / Use", "\"soon\""},
        {RULES(GROUP("2m", "{record: a, expr: b}") GROUP("1m", "{record: q, expr: a}")) DISK("q"), "disk: a q / Use",
         "the interval 2m of record a: all records of disk run every 1m"},
        {RULES("{name: g, limit: 5}") DISK("q"), "disk: / Use", "field \"limit\" of a group"},
        {RULES(GROUP("1m", "{record: q, expr: a}")), "", "no item to hold it"},
        {COLLECT(ENTRY("disk", "d", "q")), "disk: / d", "enabled: false"},
        {DISPLAY(SHOW("disk", "d")), "", "no collection entry has its item \"d\""},
        {COLLECT(ENTRY("disk", "d", "q")) DISPLAY(SHOW("tape", "d")), "disk: / d", "collected under category disk"},
        {DISK("q") COLLECT(ENTRY("disk", "d", "other")), "disk: / Use", "a second, different entry for item d"},
        {DISK("q") COLLECT(ENTRY("disk", "e", "q")) DISPLAY(SHOW("disk", "e")), "disk: / Use", "item e: name:"},
        {COLLECT(ENTRY("Pod", "d", "q")) DISPLAY(SHOW("Pod", "d")), "", "Pod is reserved"},
        {COLLECT(ENTRY("disk", "d", "q")) DISPLAY("{name: disk, methods: [" METHOD("Use", "d", "0.5") "]}"), "",
         "f:10: ConfigMap c: data.config, line 1: not carried over: item d: divisor"},
        {COLLECT("{item: 'open"), "", "f:4: ConfigMap c: not carried over: data.config, line"},
        {COLLECT(ENTRY("disk", "1.10", "q")) DISPLAY(SHOW("disk", "1.10")), "disk: / Use",
         "the spelling of item, which is read as the number 1.1"},
        {COLLECT("text"), "", "an entry, which must be a map"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(result_done) Result result = convert(cases[i].input);
        assert_contains(result.text.data, cases[i].note);
        assert_outline(&result, cases[i].outline);
        assert_true(result.losses > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_are_left_out),
        cmocka_unit_test(records_go_to_their_users_and_none_is_lost),
        cmocka_unit_test(queries_and_mappers_decode_as_they_were_written),
        cmocka_unit_test(every_category_gets_a_name_of_its_own),
        cmocka_unit_test(what_cannot_be_carried_over_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
