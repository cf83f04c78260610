#include "health/doctor/windows.h"

#include "base/testing.h"

TEST(an_interval_is_the_usual_distance_between_the_last_samples)
{
    static struct {
        int64_t samples[12];
        size_t count;
        int64_t interval;
    } cases[] = {
        {{0}, 0, 0},
        {{0, 600}, 2, 0},
        {{0, 180, 360}, 3, 180},
        {{0, 60, 900}, 3, 60},                                /* an outage */
        {{0, 60, 180, 240, 360, 420}, 6, 60},                 /* two lost scrapes */
        {{0, 60, 67, 127, 187, 247}, 6, 60},                  /* a restart */
        {{0, 180, 360, 540, 720, 900, 930, 960, 990}, 9, 30}, /* a new interval */
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(interval_of(&(Moments){.items = cases[i].samples, .count = cases[i].count}),
                         cases[i].interval);
}

TEST(a_window_is_held_against_the_interval)
{
    static struct {
        Window windows[2];
        Severity severity;
        const char *message;
        int64_t bridge;
    } cases[] = {
        {{{"x", "", 15, 90, .usage = true}, {"x", "", 15, 3600, .usage = true}},
         SEVERITY_OK,
         .message = "often enough"},
        {{{"x", "", 65, 90, .usage = true}, {"x", "", 150, 0, .usage = true}}, SEVERITY_OK, .message = "often enough"},
        {{{"x", "", 60, 300, .rate = true}, {"x", "", 180, 450, .usage = true}},
         SEVERITY_OK,
         .message = "often enough"},
        {{{"x", "npu", 180, 90, .usage = true}},
         SEVERITY_BROKEN,
         .message = "x: scraped every 3m by job npu, too seldom for the window of 1m30s. Set the scrape interval to 1m "
                    "or less, or parameter window to 7m30s"},
        {{{"y", "", 180, 90, .usage = false}, {"x", "", 180, 90, .usage = false}},
         SEVERITY_WARNING,
         .message = ". x, y: scraped"},
        {{{"x", "slow", 180, 90, .usage = true}, {"x", "fast", 30, 90, .usage = true}},
         SEVERITY_WARNING,
         .message = "job slow"},
        {{{"x", "", 60, 60, .usage = true}}, SEVERITY_WARNING, .message = "one late sample outlasts the window of 1m"},
        {{{"x", "", 60, 45, .usage = true}}, SEVERITY_BROKEN, .message = "30s or less, or that range to 2m30s"},
        {{{"x", "", 60, 100, .rate = true, .usage = true}},
         SEVERITY_BROKEN,
         .message = "must hold two. Set the scrape interval to 40s or less, or parameter span to 3m30s"},
        {{{"x", "", 180, 300, .usage = true}},
         SEVERITY_WARNING,
         .message = "one lost sample outlasts the window of 5m"},
        {{{"x", "", 180, 0, .usage = true}},
         SEVERITY_WARNING,
         .message = "one lost sample outlasts the lookback of 5m. Set the scrape interval to 2m or less, or "
                    "rules.bridge to 7m30s"},
        {{{"x", "", 180, 0, .usage = true}}, SEVERITY_OK, .message = "often enough", .bridge = 450},
        {{{"x", "", 600, 0, .usage = true}}, SEVERITY_BROKEN, .message = "every 10m, too seldom for the lookback"},
        {{{"x", "", 600, 0, .usage = true, .lenient = true}}, SEVERITY_WARNING, .message = "every 10m"},
        {{{"a:b", "j", 120, 60, .usage = true, .recorded = true}},
         SEVERITY_BROKEN,
         .message = "Set rules.interval to 40s"},
    };
    Pair values[] = {{"grace", "90s"}, {"key", "a|b"}, {"span", "100s"}, {"window", "1m30s"}};
    const Pairs parameters = {.items = values, .count = COUNT_OF(values)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        const Windows windows = {.items = cases[i].windows, .count = cases[i].windows[1].metric ? 2 : 1};
        Finding finding = windows_judge(&windows, &parameters, cases[i].bridge, true, &arena);
        assert_contains(finding.message, cases[i].message);
        assert_int_equal(finding.severity, cases[i].severity);
        assert_int_equal(windows_judge(&windows, &parameters, cases[i].bridge, false, &arena).severity,
                         cases[i].severity ? SEVERITY_WARNING : SEVERITY_OK);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_interval_is_the_usual_distance_between_the_last_samples),
                                       cmocka_unit_test(a_window_is_held_against_the_interval)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
