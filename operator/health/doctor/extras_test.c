#include "health/doctor/extras.h"

#include "base/testing.h"

typedef struct {
    const char *extra[2], *usage[2];
    const char *failure, *silence;
    Severity severity;
    const char *message;
} Case;

static void check(const Case *cases, size_t count, bool capacity)
{
    for (const Case *one = cases; one < cases + count; one++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(meeting_done) Meeting meeting = {.failure = one->failure, .silence = one->silence};
        for (size_t i = 0; i < COUNT_OF(one->extra); i++) {
            if (one->extra[i])
                map_entry(&meeting.extra, one->extra[i]);
            if (one->usage[i])
                map_entry(&meeting.usage, one->usage[i]);
        }
        Finding finding = capacity ? capacity_judge(&meeting, "card", &arena) : used_judge(&meeting, &arena);
        assert_contains(finding.message, one->message);
        assert_int_equal(finding.severity, one->severity);
    }
}

TEST(all_usage_needs_a_capacity)
{
    static const Case cases[] = {
        {{"a", "b"}, {"a"}, .severity = SEVERITY_OK, "all usage fills"},
        {{"a"}, .severity = SEVERITY_OK, "there is capacity"},
        {{"a"}, {"a", "b"}, .severity = SEVERITY_WARNING, "no idle line: \"b\"."},
        {{"a"}, {"a", ""}, .severity = SEVERITY_BROKEN, "usage series lack the label \"card\""},
        {{"a", ""}, {"a"}, .severity = SEVERITY_BROKEN, "capacity series lack the label \"card\""},
        {.silence = "no series of x", SEVERITY_BROKEN, "is billed: no series of x"},
        {.failure = "HTTP 400", .severity = SEVERITY_BROKEN, "fails: HTTP 400"},
    };
    check(cases, COUNT_OF(cases), true);
}

TEST(some_usage_needs_a_reading)
{
    static const Case cases[] = {
        {{"a"}, {"a", "b"}, .severity = SEVERITY_OK, "there are readings"},
        {{"c"}, {"a", "b"}, .severity = SEVERITY_WARNING, "usage.mappers"},
        {{"a", ""}, {"a"}, .severity = SEVERITY_WARNING, "usage.mappers"},
        {.silence = "no series of x", SEVERITY_WARNING, "left out: no series of x"},
        {.failure = "HTTP 400", .severity = SEVERITY_WARNING, "left out: HTTP 400"},
    };
    check(cases, COUNT_OF(cases), false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_usage_needs_a_capacity),
                                       cmocka_unit_test(some_usage_needs_a_reading)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
