#include "finance/rating/carry.h"

#include "finance/rating/testing.h"

/* One month from December on. `owed` is what the payer a now owes for December, if that has changed. */
typedef struct {
    const char *contract, *usage, *invoices, *owed;
} Step;

#define GRANT "payers: [a], credits: [{name: g, amount: 10.009"
#define REFUND "adjustments: [{name: r, month: 2026-12, amount: -4}]"

TEST(a_month_goes_on_from_those_before_it)
{
    static const struct {
        const char *name;
        Step steps[3];
    } cases[] = {
        {"a credit runs out",
         {{GRANT "}]", "a gpu 1 6", .invoices = "a: Usage 6.00, Credit -6.00"},
          {GRANT "}]", "a gpu 1 6", .invoices = "a: Usage 6.00, Credit -4.00"},
          {GRANT "}]", "a gpu 1 6", .invoices = "a: Usage 6.00"}}},
        {"or ends",
         {{GRANT ", to: 2027-01}]", "a gpu 1 1", .invoices = "a: Usage 1.00, Credit -1.00"},
          {GRANT ", to: 2027-01}]", "a gpu 1 1", .invoices = "a: Usage 1.00"}}},
        {"a refund draws none", {{GRANT "}], " REFUND, "a gpu 1 1", .invoices = "a: Usage 1.00, Adjustment -4.00"}}},
        {"a late adjustment comes once",
         {{NULL, "a gpu 1 1", .invoices = "a: Usage 1.00"},
          {"payers: [a], to: 2027-01, " REFUND, "", .invoices = "a: Adjustment -4.00"},
          {"payers: [a], " REFUND, "", .invoices = "a:"}}},
        {"for those who had that month",
         {{NULL, "a gpu 1 1", .invoices = "a: Usage 1.00"},
          {REFUND, "b gpu 1 1", .invoices = "a: Adjustment -4.00; b: Usage 1.00"}}},
        {"but not for one that had its own deal",
         {{"payers: [a]", "a gpu 1 1", .invoices = "a: Usage 1.00"}, {REFUND, "", .invoices = ""}}},
        {"a correction comes once",
         {{NULL, "a gpu 1 5", .invoices = "a: Usage 5.00"},
          {NULL, "", "a: Correction -2.00", "3"},
          {NULL, "", "", "3"}}},
        {"and can be undone",
         {{NULL, "a gpu 1 5", .invoices = "a: Usage 5.00"},
          {NULL, "", "a: Correction 1.00", "6"},
          {NULL, "", "a: Correction -1.00", "5"}}},
        {"it moves a charge, and brings no minimum",
         {{NULL, "b gpu 1 5", .invoices = "b: Usage 5.00"},
          {"minimum: 9", "", "a: Correction 5.00; b: Correction -5.00", "5"}}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(history_done) History history = {0};
        for (int n = 0; n < 3 && cases[i].steps[n].usage; n++) {
            const Step *step = &cases[i].steps[n];
            AUTO(deal_done) Deal deal = {0};
            AUTO(month_usage_done) MonthUsage usage = {.deal = &deal};
            AUTO(invoices_done) Invoices invoices = {0};
            AUTO(map_done) Map owed = {0};
            Decimal amount = testing_decimal(text_or(step->owed, "0"));
            map_entry(&owed, "a")->value = &amount;
            testing_deal(NULL, NULL, step->contract, DECEMBER + n, &deal);
            testing_use(&usage, step->usage, PUT_IN);
            const Contract *contract = step->contract ? testing_contract("c", step->contract, &deal.arena) : NULL;
            const Carry carry = {&deal, &(Contracts){&contract, contract != NULL, 0}, &history,
                                 &(Changes){&(Change){DECEMBER, &owed, "late data"}, step->owed != NULL, 0}};
            Error error;

            assert_ok(invoices_rate(&usage, &invoices, &error), &error);
            assert_ok(invoices_carry(&carry, &invoices, &error), &error);

            assert_case(cases[i].name, testing_describe(&invoices, &invoices.arena), step->invoices);
            MAP_FOREACH (entry, &invoices.by_payer)
                assert_ok(history_add(&history, entry->value, &deal, &error), &error);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_goes_on_from_those_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
