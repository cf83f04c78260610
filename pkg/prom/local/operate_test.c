#include "prom/local/operate.h"

#include "base/testing.h"

enum { STEPS = 3 };

/* "x=a 1 _ 3;x=b 2" is two series, of which the first has no point at the second step. */
static Matrix matrix_of(const char *text, Texts *texts)
{
    Matrix matrix = {.steps = STEPS};
    AUTO(arena_done) Arena arena = {0};
    for (char *rest = arena_strdup(&arena, text), *words; (words = strsep(&rest, ";")) && *words;) {
        AUTO(prom_series_done) PromSeries series = {0};
        int64_t time = 0;
        for (char *word; (word = strsep(&words, " "));) {
            const char *name = strsep(&word, "=");
            time += !word;
            if (word)
                *ARRAY_PUSH(&series.labels) = (Pair){name, word};
            else if (*name != '_')
                *ARRAY_PUSH(&series.points) = (PromPoint){time, name};
        }
        assert_true(matrix_add_series(&matrix, &series, 1, 1, texts));
    }
    assert_true(matrix_settle(&matrix));
    return matrix;
}

static void spell(const Matrix *matrix, Buffer *out)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(prom_series_done) PromSeries series = {0};
    ARRAY_FOREACH (row, &matrix->rows) {
        AUTO(buffer_done) Buffer words = {0};
        matrix_series(matrix, row, 1, 1, &arena, &series);
        ARRAY_FOREACH (label, &series.labels)
            buffer_printf(&words, " %s=%s", label->name, label->value);
        int64_t time = 0;
        ARRAY_FOREACH (point, &series.points) {
            while (++time < point->time)
                buffer_add(&words, " _");
            buffer_printf(&words, " %s", point->value);
        }
        buffer_separate(out, ";");
        buffer_add(out, words.data + 1);
    }
}

#define SERVER "left to the server"

TEST(each_step_is_as_prometheus_has_it)
{
    static const char *const cases[][4] = {
        /* query, a, b, result */
        {"a or on (x) b", "x=1 y=a 1 _ 1", "x=1 2 2 2;x=2 3", "x=1 _ 2;x=1 y=a 1 _ 1;x=2 3"},
        {"a or b", "x=1 1", "x=1 2 2", "x=1 1 2"},
        {"a and b", "__name__=a x=1 1 2 3;x=2 1", "__name__=b x=1 _ 0", "__name__=a x=1 _ 2"},
        {"a unless on () b", "x=1 1 2 3", "y=1 1;y=2 _ _ 1", "x=1 _ 2"},
        {"a unless b", "x=1 1", "", "x=1 1"},
        {"a - on (x) b", "__name__=a x=1 y=1 5 5", "x=1 z=1 _ 2 2", "x=1 _ 3"},
        {"a * ignoring (z) b", "__name__=a x=1 5", "x=1 z=1 2", "x=1 10"},
        {"a * on (x) group_left (m) b", "m=own x=1 2 2 2", "m=old x=1 1;x=1 _ 3", "m=old x=1 2;x=1 _ 6"},
        {"a / on (x) group_right () b", "x=1 y=1 1", "x=1 z=1 3", "x=1 z=1 0.3333333333333333"},
        {"a * on (x) b", "x=1 y=1 1;x=1 y=2 1", "x=1 1", SERVER},
        {"a * on (x) group_left () b", "x=2 1", "x=1 y=1 1;x=1 y=2 1", SERVER},
        {"a / on (x) b", "x=1 0", "x=1 0", SERVER},
        {"a / 0", "x=1 1", "", SERVER},
        {"clamp_max(a, 2)", "__name__=a x=1 1 _ 3", "", "x=1 1 _ 2"},
        {"(a or b) > 1", "__name__=a 1 2;x=1 1", "", "__name__=a _ 2"},
        {"sum by (x) (a)", "x=1 y=1 0.1 1;x=1 y=2 0.2 2;x=1 y=3 _ 3", "", "x=1 0.30000000000000004 6"},
        {"sum by (x) (a)", "y=1 0.1;y=2 0.2;y=3 0.3", "", SERVER},
        {"sum by (x) (a)", "y=1 9007199254740992;y=2 1;y=3 1", "", SERVER},
        {"max without (y) (a)", "__name__=a x=1 y=1 -1 5;x=1 y=2 -2 6 -7", "", "x=1 -1 6 -7"},
        {"min by (x) (a)", "y=1 1 5;y=2 2 4", "", "1 4"},
        {"count by (x) (a)", "y=1 0 5;y=2 7", "", "2 1"},
        {"group by (x) (a)", "y=1 0 5;y=2 7", "", "1 1"},
        {"topk by (x) (1, a)", "y=1 1 5;y=2 2 4 3", "", "y=1 _ 5;y=2 2 _ 3"},
        {"bottomk(1, a)", "y=1 1;y=2 1", "", SERVER},
        {"label_replace(a, 'x', '$1', 'y', '(.+)')", "x=1 1;x=2 y=3 2", "", "x=1 1;x=3 y=3 2"},
        {"label_replace(a, 'x', '', '', '')", "x=1 1;x=2 _ 2", "", "1 2"},
        {"label_replace(a, 'x', '', '', '')", "x=1 1;x=2 2", "", SERVER},
        {"label_join(a, 'j', '/', 'z', 'none', 'a')", "a=1 z=2 1", "", "a=1 j=2//1 z=2 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(texts_done) Texts texts = {0};
        AUTO(matrix_done) Matrix left = matrix_of(cases[i][1], &texts);
        AUTO(matrix_done) Matrix right = matrix_of(cases[i][2], &texts);
        AUTO(matrix_done) Matrix result = {.steps = STEPS};
        AUTO(buffer_done) Buffer text = {0};
        bool done = node_operate(expression_parse(cases[i][0], &arena), &left, &right, &texts, &result);
        spell(&result, &text);
        assert_case(cases[i][0], done ? buffer_text(&text) : SERVER, cases[i][3]);
    }
}

TEST(a_result_stops_growing_at_its_limit)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(texts_done) Texts texts = {0};
    AUTO(matrix_done) Matrix operand = matrix_of("x=1 1;x=2 2;x=3 3", &texts);
    AUTO(matrix_done) Matrix result = {.steps = STEPS, .limit = 1};
    assert_false(node_operate(expression_parse("a * 2", &arena), &operand, NULL, &texts, &result));
    assert_int_equal(result.rows.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_is_as_prometheus_has_it),
        cmocka_unit_test(a_result_stops_growing_at_its_limit),
    };
    return cmocka_run_group_tests_name("prom/local/operate", tests, NULL, NULL);
}
