#include "finance/bill/bill.h"

#include "base/testing.h"

static const BillHeading HEADING = {"gpu-2026-12", "gpu", "USD", {"2026-12"}, .incomplete_hours = 2};

static Decimal number(const char *text)
{
    Decimal value;
    Error error;
    assert_ok(decimal_parse(text, DECIMAL_PLACES, &value, &error), &error);
    return value;
}

/* One unit of the item. */
static void charge(Bill *bill, const char *item, const char *price, int day, Arena *arena)
{
    AUTO(freep) char *borrowed = xstrdup(item);
    BillLine line = {{number("1"), number(price)}, number(price), borrowed, "Use", "hours"};
    Error error;
    assert_ok(bill_add(bill, &line, day, arena, &error), &error);
}

TEST(lines_and_days_are_sorted_and_each_add_up_to_the_amount)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(bill_done) Bill bill = {.heading = &HEADING};
    charge(&bill, "npu", "0.1", 31, &arena);
    charge(&bill, "gpu", "10", 1, &arena);
    charge(&bill, "gpu", "9", 1, &arena);
    charge(&bill, "npu", "0.10", 1, &arena);
    charge(&bill, "tpu", "0", 9, &arena);

    bill_conclude(&bill, &(FinalBill){0});
    AUTO(json_freep) cJSON *status = bill_status(&bill);
    assert_string_equal(json_string(status, "amount"), "19.2");
    AUTO(buffer_done) Buffer text = {0};
    JSON_FOREACH (line, json_member(status, "lines"))
        buffer_printf(&text, "%s %s*%s=%s, ", json_string(line, "item"), json_string(line, "quantity"),
                      json_string(line, "price"), json_string(line, "amount"));
    JSON_FOREACH (day, json_member(status, "days"))
        buffer_printf(&text, "%s=%s, ", json_string(day, "day"), json_string(day, "amount"));
    assert_string_equal(text.data, "gpu 1*9=9, gpu 1*10=10, npu 2*0.1=0.2, tpu 1*0=0, "
                                   "2026-12-01=19.1, 2026-12-09=0, 2026-12-31=0.1, ");
}

TEST(a_correction_raises_the_revision_once_however_many_hours_it_changed)
{
    AUTO(arena_done) Arena arena = {0};
    AUTO(bill_done) Bill bill = {.heading = &HEADING};
    bill_note_correction(&bill, 7);
    bill_note_correction(&bill, 9);
    bill_note_correction(&bill, 7);
    bill_conclude(&bill, &(FinalBill){0});
    AUTO(json_freep) cJSON *status = bill_status(&bill);
    assert_string_equal(json_print_to(status, &arena),
                        "{\"month\":\"2026-12\",\"currency\":\"USD\",\"amount\":\"0\",\"phase\":\"Open\","
                        "\"incompleteHours\":2,\"revision\":3,\"lines\":[],\"days\":[]}");
}

/* Each row is the same Bill at a later time. */
TEST(any_change_to_a_final_bill_is_a_new_revision_and_it_stays_final)
{
    static const struct {
        const char *name, *price;
        int day, corrections, incomplete_hours;
        bool final, changing;
        const char *outcome;
    } steps[] = {
        {"the month runs", "1", 1, 0, 0, false, true, "shows Open 1"},
        {"it is over", "2", 1, 0, 0, true, false, "records Final 1"},
        {"at rest", "2", 1, 0, 0, true, false, "shows Final 1"},
        {"a back-dated price opens hours", "3", 1, 0, 9, false, true, "holds"},
        {"they are billed", "4", 1, 0, 0, true, false, "records Final 2"},
        {"a correction", "5", 1, 1, 0, true, false, "records Final 3"},
        {"an hour waits for late data", "5", 1, 1, 1, false, false, "records Final 4"},
        {"which does not come", "5", 1, 1, 1, true, false, "shows Final 4"},
        {"a charge moves to another day", "5", 2, 1, 1, true, false, "records Final 5"},
    };
    FinalBill record = {0};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        AUTO(arena_done) Arena arena = {0};
        const BillHeading heading = {
            "b", "m", "USD", {"2026-12"}, steps[i].incomplete_hours, steps[i].final, steps[i].changing};
        AUTO(bill_done) Bill bill = {.heading = &heading};
        charge(&bill, "gpu", steps[i].price, steps[i].day, &arena);
        if (steps[i].corrections)
            bill_note_correction(&bill, 7);
        BillOutcome outcome = bill_conclude(&bill, &record);
        assert_case(steps[i].name,
                    outcome == BILL_HOLD ? "holds"
                                         : arena_printf(&arena, "%s %s %d", outcome == BILL_SHOW ? "shows" : "records",
                                                        bill.final ? "Final" : "Open", (int)bill.revision),
                    steps[i].outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_and_days_are_sorted_and_each_add_up_to_the_amount),
        cmocka_unit_test(a_correction_raises_the_revision_once_however_many_hours_it_changed),
        cmocka_unit_test(any_change_to_a_final_bill_is_a_new_revision_and_it_stays_final),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
