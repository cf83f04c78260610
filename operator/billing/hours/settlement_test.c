#include "billing/hours/settlement.h"

#include "base/text.h"
#include "billing/meter/testing.h"

static const Timing TIMING = {.retry_interval = 5 * MINUTE, .late_data_window = DAY, .give_up_after = 14 * DAY};

/* One try at the hour AT(0), in which a resource holds one card in each quarter that has usage. */
typedef struct {
    const char *steps; /* as in Coverage; NULL for a query that fails, and "=" to price the stored usage again */
    const char *price; /* for a card-hour; 4 if NULL */
    const char *query, *coverage, *unnarrowed, *unit, *currency;
    bool corrected, outdated, unlabelled, idle;
    bool labels_read, undescribed, other_dimension; /* of a dimension */
    int day;                                        /* how many have passed since the first try */
} Try;

static Basis basis_of(const Try *try)
{
    static const char *keys[] = {"podLabel team"};
    static DimensionSource source = {SOURCE_POD_LABEL, "team", .key = "podLabel team"};
    static Dimension team = {"team", {&source, 1, 0}};
    return (Basis){
        {text_or(try->currency, "USD"), "UTC", text_or(try->unit, "h"), 1, 0,
         .tariff.price = testing_decimal(text_or(try->price, "4")), .idle = try->idle,
         .dimensions = {&team, !try->other_dimension, 0}},
        {.usage.query = text_or(try->query, "cards"), .coverage = try->coverage, .keys = {keys, try->labels_read, 0}}};
}

static Usage usage_of(const Try *try, Arena *arena)
{
    Resource *resource = arena_alloc(arena, 1, sizeof *resource);
    *resource = (Resource){.account = {"", "team", "{}"}, .name = "a"};
    for (const char *step = try->steps; *step; step++)
        resource->points += *step == STEP_BOTH || *step == STEP_USAGE;
    resource->sum = decimal_from_integer(resource->points);
    return (Usage){.step = HOUR / 4,
                   .resources = {resource, resource->points > 0, 0},
                   .coverage = {try->steps, .checked = true, .unlabelled = try->unlabelled},
                   .note = ""};
}

/* Makes the tries in turn, and describes the hour after the last. */
static const char *settle_all(const Try *tries, size_t count, Arena *arena, const char **message)
{
    Hour hour = {.id.start = AT(0), .item = "gpu", .method = "A", .message = "", .next_try = AT(1)};
    Attempt attempt = {.hour = &hour, .correction = "typo: agreed", .timing = &TIMING};
    Usage stored = {0};
    bool given_up = false;
    for (const Try *try = tries; try < tries + count; try++) {
        attempt.reprice = text_equal(try->steps, "=");
        Usage usage = attempt.reprice || !try->steps ? stored : usage_of(try, arena);
        usage.coverage.undescribed = try->undescribed;
        hour.correction = try->corrected ? 7 : hour.correction;
        attempt.usage = &usage;
        attempt.failure = try->steps ? NULL : &(Error){ERROR_FAILED, .message = "HTTP 503"};
        attempt.unnarrowed = try->unnarrowed ? &(Coverage){try->unnarrowed, .checked = true} : NULL;
        attempt.fresh = basis_of(try);
        attempt.outdated = try->outdated;
        attempt.now = AT(2 + 24 * try->day);

        AUTO(settlement_done) Settlement settlement = settlement_decide(&attempt, arena);
        hour = settlement.hour;
        given_up = settlement.correction_failure;
        if (settlement.revised) {
            hour.result.id = hour.result.number;
            attempt.stored = attempt.fresh;
            stored = usage;
        }
    }
    const Revision *result = &hour.result;
    *message = hour.message;
    return arena_printf(arena, "%s, %s%s%s", phase_name(hour.phase),
                        hour.next_try == NEVER         ? "final"
                        : hour.next_try == attempt.now ? "due"
                                                       : "tried again",
                        result->id ? arena_printf(arena, ", #%d %s (%s) %s", (int)result->number,
                                                  decimal_format(result->totals.amount).text,
                                                  decimal_format(result->delta).text, result->reason)
                                   : "",
                        given_up          ? ", correction failed"
                        : hour.correction ? ", correction waits"
                                          : "");
}

typedef struct {
    const char *name;
    size_t count;
    Try tries[3];
    const char *outcome, *message;
} Case;

static void check(const Case *cases, size_t count)
{
    for (const Case *row = cases; row < cases + count; row++) {
        AUTO(arena_done) Arena arena = {0};
        const char *message;
        assert_case(row->name, settle_all(row->tries, row->count, &arena, &message), row->outcome);
        if (*row->message)
            assert_contains(message, row->message);
        else
            assert_case(row->name, message, "");
    }
}

#define TRY(...)             \
    {                        \
        .steps = __VA_ARGS__ \
    }

TEST(a_first_try_gives_each_phase)
{
    static const Case cases[] = {
        {"coverage at every step", 1, {TRY("bbcc")}, "Billed, final, #1 2 (2) first measurement", ""},
        {"an idle hour", 1, {TRY("cccc")}, "Billed, final, #1 0 (0) first measurement", ""},
        {"coverage has gaps", 1, {TRY("b--b")}, "Partial, tried again, #1 2 (2) first measurement", "00:15-00:45"},
        {"usage without coverage", 1, {TRY("uuuu")}, "Partial, tried again, #1 4 (4) first measurement", "no coverage"},
        {"neither", 1, {TRY("----")}, "NoData, tried again", "neither the coverage nor the usage"},
        {"a query fails", 1, {TRY(NULL)}, "Failed, tried again", "HTTP 503"},
        {"a spec was edited meanwhile", 1, {TRY(NULL, .outdated = true)}, "Failed, due", "HTTP 503"},
    };
    check(cases, COUNT_OF(cases));
}

TEST(late_data_replaces_a_result_only_if_it_saw_all_that_the_result_did)
{
    static const Case cases[] = {
        {"more", 2, {TRY("bb--"), TRY("bbbb")}, "Billed, final, #2 4 (2) late data", ""},
        {"the same", 2, {TRY("bb--"), TRY("bb--")}, "Partial, tried again, #1 2 (2) first measurement", "no coverage"},
        {"other minutes",
         2,
         {TRY("bb--"), TRY("-bbb")},
         "Partial, tried again, #1 2 (2) first measurement",
         "no longer has every minute"},
        {"less usage",
         2,
         {TRY("bb--"), TRY("bccc")},
         "Partial, tried again, #1 2 (2) first measurement",
         "no longer gives all the minutes"},
        {"no labels",
         2,
         {TRY("bb--"), TRY("bbbb", .unlabelled = true)},
         "Partial, tried again, #1 2 (2) first measurement",
         "no longer has the price labels"},
        {"a failure",
         2,
         {TRY("bb--"), TRY(NULL)},
         "Partial, tried again, #1 2 (2) first measurement",
         "the last try failed: HTTP 503; no coverage"},
    };
    check(cases, COUNT_OF(cases));
}

TEST(tries_end_when_their_time_is_up)
{
    static const Case cases[] = {
        {"Partial after a day",
         2,
         {TRY("bb--"), TRY("bb--", .day = 1)},
         "Partial, final, #1 2 (2) first measurement",
         "no coverage"},
        {"Failed after 13 days", 2, {TRY(NULL), TRY(NULL, .day = 13)}, "Failed, tried again", "HTTP 503"},
        {"Failed after 14", 2, {TRY(NULL), TRY(NULL, .day = 14)}, "NoData, final", "given up"},
        {"mended in time", 2, {TRY(NULL), TRY("bbbb", .day = 13)}, "Billed, final, #1 4 (4) first measurement", ""},
    };
    check(cases, COUNT_OF(cases));
}

TEST(a_correction_adds_a_revision_or_says_why_not)
{
    static const Case cases[] = {
        {"a new price",
         2,
         {TRY("bbbb"), TRY("=", "1", .corrected = true)},
         "Billed, final, #2 1 (-3) correction typo: agreed",
         ""},
        {"the same price",
         2,
         {TRY("bbbb"), TRY("=", .corrected = true)},
         "Billed, final, #1 4 (4) first measurement",
         ""},
        {"another currency",
         2,
         {TRY("bbbb"), TRY("=", "3", .currency = "EUR", .corrected = true)},
         "Billed, final, #2 3 (3) correction typo: agreed",
         ""},
        {"a new unit for the same query",
         2,
         {TRY("bbbb"), TRY("=", .unit = "x", .corrected = true)},
         "Billed, final, #2 4 (0) correction typo: agreed",
         ""},
        {"a new unit and query",
         2,
         {TRY("bbbb"), TRY("=", .query = "q", .unit = "x", .corrected = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "remeasure: true"},
        {"a mended query finds less",
         2,
         {TRY("bbbb"), TRY("bccc", .query = "q", .corrected = true)},
         "Billed, final, #2 1 (-3) correction typo: agreed",
         ""},
        {"a selector finds less",
         2,
         {TRY("bbbb"), TRY("bccc", .unnarrowed = "bbbb", .corrected = true)},
         "Billed, final, #2 1 (-3) correction typo: agreed",
         ""},
        {"or nothing",
         2,
         {TRY("bbbb"), TRY("----", .unnarrowed = "bbbb", .corrected = true)},
         "NoData, tried again, #2 0 (-4) correction typo: agreed",
         "neither"},
        {"in an hour that is half gone",
         2,
         {TRY("bbbb"), TRY("--bb", .unnarrowed = "--bb", .corrected = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "no longer has"},
        {"coverage was tightened",
         2,
         {TRY("bbcc"), TRY("bu-c", .coverage = "c", .corrected = true)},
         "Partial, tried again, #2 2 (0) correction typo: agreed",
         "no coverage for 00:15-00:45"},
        {"until it finds nothing",
         2,
         {TRY("cccc"), TRY("----", .coverage = "c", .corrected = true)},
         "Billed, final, #1 0 (0) first measurement, correction failed",
         "the changed queries give nothing"},
        {"the same query finds less",
         2,
         {TRY("bbbb"), TRY("bccc", .corrected = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "no longer gives"},
        {"Prometheus has dropped the hour",
         2,
         {TRY("bbbb"), TRY("----", .corrected = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "no longer has"},
        {"its query fails",
         2,
         {TRY("bbbb"), TRY(NULL, .corrected = true)},
         "Billed, tried again, #1 4 (4) first measurement, correction waits",
         "HTTP 503"},
        {"and goes on failing",
         3,
         {TRY("bbbb"), TRY(NULL, .corrected = true), TRY(NULL, .day = 14)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "HTTP 503"},
    };
    check(cases, COUNT_OF(cases));
}

TEST(what_was_not_read_is_not_made_up)
{
    static const Case cases[] = {
        {"no allowlist",
         1,
         {TRY("bbbb", .undescribed = true)},
         "Partial, tried again, #1 4 (4) first measurement",
         "a dimension lacks"},
        {"and then labels",
         2,
         {TRY("bbbb", .undescribed = true), TRY("bbbb", .labels_read = true)},
         "Billed, final, #2 4 (0) late data",
         ""},
        {"or no such dimension",
         2,
         {TRY("bbbb", .undescribed = true), TRY("=", .corrected = true)},
         "Billed, final, #2 4 (0) correction typo: agreed",
         ""},
        {"labels that have gone",
         2,
         {TRY("bb--", .labels_read = true), TRY("bbbb", .undescribed = true)},
         "Partial, tried again, #1 2 (2) first measurement",
         "no longer gives the labels"},
        {"other labels that are not there",
         2,
         {TRY("bbbb", .labels_read = true),
          TRY("bbbb", .corrected = true, .undescribed = true, .other_dimension = true)},
         "Partial, tried again, #2 4 (0) correction typo: agreed",
         "a dimension lacks"},
        {"a new key",
         2,
         {TRY("bbbb"), TRY("=", .corrected = true, .undescribed = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "remeasure: true"},
        {"idle cost",
         2,
         {TRY("bbbb"), TRY("=", .corrected = true, .idle = true)},
         "Billed, final, #1 4 (4) first measurement, correction failed",
         "idle capacity was not measured"},
    };
    check(cases, COUNT_OF(cases));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_first_try_gives_each_phase),
        cmocka_unit_test(late_data_replaces_a_result_only_if_it_saw_all_that_the_result_did),
        cmocka_unit_test(tries_end_when_their_time_is_up),
        cmocka_unit_test(a_correction_adds_a_revision_or_says_why_not),
        cmocka_unit_test(what_was_not_read_is_not_made_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
