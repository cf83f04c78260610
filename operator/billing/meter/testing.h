/* For unit tests of metering and what follows it: moments, decimals and series in short. */
#pragma once

#include "api/testing.h"
#include "base/timestamp.h"
#include "prom/series.h"

/* So many hours after 2026-12-01T00:00:00Z. */
#define AT(hours) (INT64_C(1796083200) + (int64_t)(hours)*HOUR)

#define assert_decimal(value, expected) assert_string_equal(decimal_format(value).text, expected)

static inline Decimal testing_decimal(const char *text)
{
    Decimal value = {0};
    Error error;
    assert_ok(decimal_parse(text, DECIMAL_PLACES, &value, &error), &error);
    return value;
}

/* "pod=a namespace=n 1 _ 3" has two labels, and points at the first and third quarter past AT(0). */
static inline PromSeries testing_series(const char *words, Arena *arena)
{
    PromSeries series = {0};
    int64_t time = AT(0);
    for (char *rest = arena_strdup(arena, words), *word; (word = strsep(&rest, " "));) {
        char *equals = strchr(word, '=');
        time += equals ? 0 : HOUR / 4;
        if (equals)
            *ARRAY_PUSH(&series.labels) = (Pair){arena_strndup(arena, word, (size_t)(equals - word)), equals + 1};
        else if (*word != '_')
            *ARRAY_PUSH(&series.points) = (PromPoint){time, word};
    }
    return series;
}

/* A valid model, created at 09:30 on the day of AT(0). `spec` is the inside of a flow mapping. */
static inline CostModel *testing_model(const char *name, const char *spec)
{
    AUTO(json_freep)
    cJSON *json = testing_yaml("{metadata: {name: %s, uid: u, creationTimestamp: '2026-12-01T09:30:00Z'}, "
                               "spec: {currency: USD, %s}}",
                               name, spec);
    CostModel *model = cost_model_decode(json);
    assert_problem(model->problem, NULL);
    return model;
}
