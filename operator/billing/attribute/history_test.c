#include "billing/attribute/history.h"

#include "base/text.h"
#include "billing/meter/testing.h"

#define HALF_PAST(hour) (AT(hour) + HOUR / 2)
#define SEEN(hour, uid, project)                                          \
    {                                                                     \
        {uid, project}, "label", HALF_PAST(hour), .seen = HALF_PAST(hour) \
    }
#define GONE(hour)              \
    {                           \
        .seen = HALF_PAST(hour) \
    }
#define RELEASED(name)                                    \
    {                                                     \
        .uid = "", .project_label = "", .project = (name) \
    }
#define REBUILT                                   \
    {                                             \
        1, 0, "old", true, "label", .project = "" \
    }

typedef struct {
    const char *name;
    NamespaceSpan stored;
    Sighting sightings[4];
    /* A character for each hour from 00:00: its project or -, and whether the last resident sees it. */
    const char *projects, *seen;
} Case;

TEST(an_hour_takes_what_held_at_its_end)
{
    static const Case cases[] = {
        {"never seen", .projects = "------", .seen = "yyyyyy"},
        {"before the first sighting", .sightings = {SEEN(3, "u", "a")}, "aaaaaa", "yyyyyy"},
        {"a move", .sightings = {SEEN(0, "u", "a"), SEEN(2, "u", "b"), SEEN(4, "u", "")}, "aabb--", "yyyyyy"},
        {"a move as the hour ends", .sightings = {SEEN(0, "u", "a"), {{"u", "b"}, "label", .seen = AT(2)}}, "aabbbb",
         "yyyyyy"},
        {"made again", .sightings = {SEEN(0, "u", "a"), GONE(1), SEEN(3, "v", "b")}, "aaabbb", "nnnyyy"},
        {"with no project", .sightings = {SEEN(0, "u", ""), GONE(1), SEEN(3, "v", "")}, "------", "nnnyyy"},
        {"in the same project", .sightings = {SEEN(0, "u", "a"), SEEN(1, "u", "b"), GONE(2), SEEN(3, "v", "b")},
         "abbbbb", "yyyyyy"},
        {"in one that it had left", .sightings = {SEEN(0, "u", "a"), SEEN(1, "u", "b"), SEEN(3, "v", "a")}, "abbaaa",
         "nnnnyy"},
        {"while the operator was down",
         .sightings = {SEEN(0, "u", "a"), {{"v", "b"}, "label", HALF_PAST(2), .seen = AT(9)}}, "aabbbb", "nnnyyy"},
        {"by a clock that is ahead",
         .sightings = {SEEN(0, "u", "a"), {{"v", "b"}, "label", AT(99), .seen = HALF_PAST(2)}}, "aabbbb", "nnnyyy"},
        {"a mended --project-label", .sightings = {{{"u", ""}, "typo", AT(0), .seen = AT(0)}, SEEN(2, "u", "a")},
         "aaaaaa", "yyyyyy"},
        {"after an upgrade", RELEASED("a"), {SEEN(2, "u", "b")}, "aabbbb", "yyyyyy"},
        {"deleted before it", RELEASED("a"), {GONE(1), SEEN(2, "u", "b")}, "aabbbb", "nnyyyy"},
        {"a rebuilt cluster", REBUILT, {GONE(1), SEEN(2, "u", "")}, "------", "yyyyyy"},
        {"and then made again", REBUILT, {SEEN(1, "u", ""), SEEN(4, "v", "")}, "------", "nnnnny"},
    };
    for (const Case *row = cases; row < cases + COUNT_OF(cases); row++) {
        AUTO(array_done) NamespaceHistory history = {0};
        if (row->stored.uid)
            *ARRAY_PUSH(&history) = row->stored;
        const Resident *resident = &row->sightings->resident;
        for (const Sighting *sighting = row->sightings; sighting < row->sightings + 4 && sighting->seen; sighting++) {
            history_note(&history, sighting);
            assert_false(history_note(&history, sighting));
            resident = &sighting->resident;
        }
        char projects[7] = "", seen[7] = "";
        for (int hour = 0; hour < 6; hour++) {
            projects[hour] = *text_or(history_project(&history, AT(hour), "label", NULL, false), "-");
            seen[hour] = history_shows(&history, AT(hour), resident) ? 'y' : 'n';
        }
        assert_case(row->name, projects, row->projects);
        assert_case(row->name, seen, row->seen);
    }
}

TEST(a_successor_sees_nothing_before_the_ledger_has_heard_of_it)
{
    NamespaceSpan span = {AT(0), 0, "u", false, "label", .project = ""};
    assert_false(history_shows(&(NamespaceHistory){&span, 1, 0}, AT(5), &(Resident){.uid = "v"}));
}

TEST(only_a_correction_moves_what_was_billed)
{
    static const struct {
        int64_t since;
        bool corrected;
        const char *project;
    } cases[] = {{AT(0), false, "billed"}, {AT(0), true, "known"}, {0, true, "billed"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        NamespaceSpan span = {cases[i].since, 0, "u", false, "label", .project = "known"};
        const NamespaceHistory history = {&span, 1, 0};
        assert_string_equal(history_project(&history, AT(5), "label", "billed", cases[i].corrected), cases[i].project);
    }
}

#define LABELLED(hour, uid, json)                                  \
    {                                                              \
        {uid, ""}, "label", HALF_PAST(hour), HALF_PAST(hour), json \
    }
#define LABEL(value) "{\"namespaceLabel k\":\"" value "\"}"
#define NOTE(value) "{\"namespaceAnnotation k\":\"" value "\"}"

TEST(labels_are_those_of_the_hour)
{
    static const struct {
        const char *name;
        NamespaceSpan stored;
        Sighting sightings[3];
        const char *values; /* for each hour from 00:00 */
    } cases[] = {
        {"edited and removed",
         .sightings = {LABELLED(1, "u", LABEL("a")), LABELLED(2, "u", LABEL("b")), LABELLED(4, "u", "{}")}, "aabb--"},
        {"a label that came later", .sightings = {LABELLED(0, "u", "{}"), LABELLED(3, "u", LABEL("a"))}, "---aaa"},
        {"an annotation that was asked for later",
         .sightings = {LABELLED(0, "u", "{}"), LABELLED(2, "u", NOTE("a")), LABELLED(4, "u", NOTE("b"))}, "aaaabb"},
        {"one that came later", .sightings = {LABELLED(0, "u", NOTE("")), LABELLED(3, "u", NOTE("a"))}, "---aaa"},
        {"a successor's", .sightings = {LABELLED(0, "u", "{}"), LABELLED(3, "v", NOTE("a"))}, "---aaa"},
        {"after an upgrade", RELEASED(""), {LABELLED(3, "u", LABEL("a"))}, "aaaaaa"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        AUTO(array_done) NamespaceHistory history = {0};
        if (cases[i].stored.uid)
            *ARRAY_PUSH(&history) = cases[i].stored;
        for (size_t n = 0; n < 3 && cases[i].sightings[n].seen; n++)
            assert_true(history_note(&history, &cases[i].sightings[n]));
        char values[7] = "";
        for (int hour = 0; hour < 6; hour++) {
            const Pairs labels = history_labels(&history, AT(hour), &arena);
            values[hour] = *text_or(labels.count ? labels.items->value : "", "-");
        }
        assert_case(cases[i].name, values, cases[i].values);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_takes_what_held_at_its_end),
        cmocka_unit_test(a_successor_sees_nothing_before_the_ledger_has_heard_of_it),
        cmocka_unit_test(only_a_correction_moves_what_was_billed),
        cmocka_unit_test(labels_are_those_of_the_hour),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
