/* For unit tests: series of kube-state-metrics in short. */
#pragma once

#include "billing/attribute/listing.h"
#include "billing/meter/testing.h"

/* "pod=a label_team=x 0-30 50-60" has a point at each of those minutes after AT(0), or at all of them without any. */
static inline void testing_list(Listing *listing, const char *words)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(prom_series_done) PromSeries series = {0};
    for (char *rest = arena_strdup(&arena, words), *word; (word = strsep(&rest, " "));) {
        char *equals = strchr(word, '='), *dash;
        if (equals) {
            *ARRAY_PUSH(&series.labels) = (Pair){arena_strndup(&arena, word, (size_t)(equals - word)), equals + 1};
            continue;
        }
        for (long from = strtol(word, &dash, 10), to = strtol(dash + 1, NULL, 10); from < to; from++)
            *ARRAY_PUSH(&series.points) = (PromPoint){AT(0) + (from + 1) * MINUTE, "1"};
    }
    for (int64_t minute = 1, given = (int64_t)series.points.count; !given && minute <= 60; minute++)
        *ARRAY_PUSH(&series.points) = (PromPoint){AT(0) + minute * MINUTE, "1"};
    listing_add(listing, &series);
}
