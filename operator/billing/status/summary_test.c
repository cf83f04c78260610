#include "billing/status/summary.h"

#include "billing/meter/testing.h"

/* Without an amount the hour has no result. */
static void add(Summary *summary, int hour, Phase phase, const char *amount, const char *currency)
{
    const Revision result = {
        .id = amount != NULL, .currency = currency, .totals.amount = testing_decimal(amount ? amount : "0")};
    summary_add(summary, &(Hour){.id.start = AT(hour), .phase = phase, .message = "", .result = result}, "gpu");
}

TEST(an_hour_sums_its_methods_and_never_makes_up_a_zero)
{
    Summary *summary = summary_new("USD", "UTC", AT(3) + MINUTE);
    add(summary, 0, PHASE_BILLED, "0.1", "USD");
    add(summary, 0, PHASE_BILLED, "0.2", "USD");
    add(summary, 0, PHASE_BILLED, "7", "EUR");
    add(summary, 1, PHASE_NO_DATA, NULL, "");
    add(summary, 2, PHASE_PARTIAL, "1", "USD");
    add(summary, 2, PHASE_FAILED, NULL, "");
    add(summary, 2, PHASE_PENDING, NULL, "");
    add(summary, 3, PHASE_PENDING, NULL, "");

    assert_int_equal(summary_hour_start(summary, 2), AT(0));
    assert_decimal(summary->hours[2].totals.amount, "0.3");
    assert_contains(summary->hours[2].message.data, "gpu: billed in another currency");
    assert_true(summary->hours[1].exists && !summary->hours[1].has_result);
    assert_int_equal(summary->hours[0].phase, PHASE_FAILED);
    assert_decimal(summary->months[0].amount, "1.3");
    assert_int_equal(summary->months[0].incomplete_hours, 2);
    assert_int_equal(summary_billed_through(summary), AT(2));
    assert_int_equal(summary->unmeasured, 1);
    summary_free(summary);
}

TEST(an_hour_belongs_to_the_month_in_which_it_starts)
{
    Summary *summary = summary_new("USD", "Asia/Kolkata", AT(100)); /* December begins at 18:30 UTC */
    add(summary, -6, PHASE_BILLED, "1", "USD");
    add(summary, -5, PHASE_BILLED, "2", "USD");
    assert_decimal(summary->months[1].amount, "1");
    assert_decimal(summary->months[0].amount, "2");
    assert_int_equal(summary_billed_through(summary), AT(-4));
    summary_free(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_hour_sums_its_methods_and_never_makes_up_a_zero),
        cmocka_unit_test(an_hour_belongs_to_the_month_in_which_it_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
