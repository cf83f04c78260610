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
    AUTO(json_freep) cJSON *status = bill_status(&bill);
    assert_string_equal(json_print_to(status, &arena),
                        "{\"month\":\"2026-12\",\"currency\":\"USD\",\"amount\":\"0\",\"phase\":\"Open\","
                        "\"incompleteHours\":2,\"revision\":3,\"lines\":[],\"days\":[]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_and_days_are_sorted_and_each_add_up_to_the_amount),
        cmocka_unit_test(a_correction_raises_the_revision_once_however_many_hours_it_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
