#include "prom/inputs.h"

#include "base/testing.h"

static const char *describe(PromqlInputs *inputs, Buffer *out)
{
    if (inputs->opaque)
        return "opaque";
    ARRAY_FOREACH (input, &inputs->list)
        buffer_printf(out, "%s%s %d; ", selector_text(&input->selector, input->selector.matchers.count, &inputs->arena),
                      input->selector.open ? " open" : "", (int)input->reach);
    buffer_add(out, inputs->clocked ? "clocked" : "timeless");
    return out->data;
}

TEST(a_query_depends_on_its_selectors_as_far_back_as_it_looks)
{
    static const struct {
        const char *query, *inputs;
    } cases[] = {
        {"sum by (a) (x{b=\"[9h]@\"}) # y[1d]", "x{b=\"[9h]@\"} 0; timeless"},
        {"rate(x[5m] offset 1h) / on (a) group_left y", "x 3900; y 0; timeless"},
        {"max_over_time((x + y offset 1m)[1h:5m] offset 2m)", "x 3720; y 3780; timeless"},
        {"x{a=\"1\"}[1m] or x{a=\"2\"} or x{b=\"3\", a=\"2\"}[2m]", "x{a=\"1\"} 60; x{a=\"2\"} 120; timeless"},
        {"x{a=\"1\"}[1m] or x{a=\"2\"} or x", "x 60; timeless"},
        {"{__name__=~\"x|y\", a=\"1\"}", "{__name__=\"x\", a=\"1\"} 0; {__name__=\"y\", a=\"1\"} 0; timeless"},
        {"{job=\"}\"}[1m] or {__name__=~\"x.*\"}", "{job=\"}\"} open 60; {__name__=~\"x.*\"} open 0; timeless"},
        {"sum_over_time(outer[1h])", "x 3900; inner 3600; outer 3600; timeless"},
        {"loop", "loop 60; y 0; timeless"},
        {"vector(1) or absent(x) or (timestamp(y))", "x 0; y 0; timeless"},
        {"timestamp(x or vector(1))", "x 0; clocked"},
        {"x or hour() < 8", "x 0; clocked"},
        {"x @ 100", "opaque"},
        {"x offset -1h", "opaque"},
        {"x offset (1h)", "opaque"},
        {"rate(x[300] offset 1500ms)", "x 302; timeless"},
        {"rate(x[1_000])", "opaque"},
        {"rate(x[5m * 20])", "opaque"},
        {"rate(x[5i])", "opaque"},
        {"x[900y]", "opaque"},
        {"info(x)", "opaque"},
        {"x{a=\"1\" or b=\"2\"}", "opaque"},
    };
    Pair written[] = {{"outer", "inner > 0"}, {"inner", "rate(x[5m])"}, {"loop", "loop offset 1m or y"}};
    const Pairs records = {.items = written, .count = COUNT_OF(written)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(promql_inputs_done) PromqlInputs inputs = {0};
        AUTO(buffer_done) Buffer out = {0};
        promql_inputs_add(&inputs, cases[i].query, &records);
        assert_string_equal(describe(&inputs, &out), cases[i].inputs);
    }
}

TEST(an_operand_leads_unless_one_before_it_gives_nothing_without_samples)
{
    static const struct {
        const char *query, *inputs;
    } cases[] = {
        {"2 * a * on (l) group_left (m) b > c unless (d or e)", "a 0; timeless"},
        {"a and b OR c and d", "a 0; c 0; timeless"},
        {"sum by (l) (a or b) / sum(c)", "a 0; b 0; timeless"},
        {"label_replace(a unless b, \"l\", \"\", \"\", \"\") and c", "a 0; timeless"},
        {"topk(scalar(a), b) and c", "a 0; b 0; c 0; timeless"},
        {"(a unless vector(1)) and b", "a 0; timeless"},
        {"vector(1) unless a unless b", "a 0; b 0; timeless"},
        {"(a or vector(0)) + b", "a 0; b 0; timeless"},
        {"(a or 0) + b", "a 0; b 0; timeless"},
        {"absent(a) and b", "a 0; b 0; timeless"},
        {"timestamp(a) - b", "a 0; timeless"},
        {"plain and b", "x 0; plain 0; timeless"},
        {"padded and b", "x 0; padded 0; b 0; timeless"},
        {"number unless b", "number 0; b 0; timeless"},
        {"a and plain", "a 0; timeless"},
        {"a and plain offset 1m", "a 0; x 60; plain 60; timeless"},
        {"a unless b default c", "opaque"},
    };
    Pair written[] = {{"plain", "x unless y"}, {"padded", "x or vector(0)"}, {"number", "1"}};
    const Pairs records = {.items = written, .count = COUNT_OF(written)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(promql_inputs_done) PromqlInputs inputs = {.only_leading = true};
        AUTO(buffer_done) Buffer out = {0};
        promql_inputs_add(&inputs, cases[i].query, &records);
        assert_string_equal(describe(&inputs, &out), cases[i].inputs);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_query_depends_on_its_selectors_as_far_back_as_it_looks),
        cmocka_unit_test(an_operand_leads_unless_one_before_it_gives_nothing_without_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
