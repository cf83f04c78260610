#include "finance/bill/month.h"

#include "base/text.h"
#include "billing/plan/testing.h"

/* One result of an hour, with one subtotal. A later row for the same hour is its next revision. */
typedef struct {
    int hour;
    const char *namespace;
    int amount;
    Phase phase;
    int correction;
    bool unfinished;
    const char *model, *currency;
} Row;

typedef struct {
    const char *name;
    int now; /* hours into December 2026, which has 744 */
    Row rows[3];
    const char *bills;
} Case;

typedef enum { SURVEY, SUM, COMPARE } Stage;

static void feed(Month *month, const Row *row, int number, Stage stage)
{
    const Hour hour = {.id.start = AT(row->hour),
                       .model = text_or(row->model, "m"),
                       .item = "gpu",
                       .method = "A",
                       .phase = row->phase,
                       .correction = row->unfinished ? row->correction : 0,
                       .next_try = row->unfinished,
                       .result = {.id = 1, .number = number, .correction = row->correction, .digest = "d"}};
    const Terms terms = {text_or(row->currency, "USD"), "UTC", .unit = "h"};
    const Subtotal subtotal = {.totals.amount = decimal_from_integer(row->amount), .account.namespace = row->namespace};
    Fact fact = fact_of_hour(&hour, &terms, METER_GAUGE, NULL);
    fact.subtotal = &subtotal;
    Error error;
    if (stage == SURVEY)
        month_survey_hour(month, &fact);
    else
        assert_ok((stage == SUM ? month_add_subtotal : month_add_to_revision)(month, &fact, &error), &error);
    if (stage == COMPARE)
        month_end_revision(month, &fact);
}

/* The model "m" bills in USD. The namespaces a, b and again exist, and the operator's own is "own". */
static void check(const Case *test)
{
    AUTO(world_done) World world = world_of(testing_model("m", "prices: [" PRICE(A) "]"), NULL);
    AUTO(map_done_values) Map namespaces = {0};
    residents_add(&namespaces, "a", &(Resident){.uid = "a"});
    residents_add(&namespaces, "b", &(Resident){.uid = "b"});
    residents_add(&namespaces, "again", &(Resident){.uid = "second"});
    AUTO(month_done) Month month = {{2026, 12, 1}, &world.plan, &namespaces, "own", .now = AT(test->now)};
    NamespaceHistory *again = namespace_history(&month.histories, "again");
    *ARRAY_PUSH(again) = (NamespaceSpan){AT(0), AT(1), "first", .project = ""};
    *ARRAY_PUSH(again) = (NamespaceSpan){AT(1), 0, "second", .project = ""};
    const Row *rows = test->rows, *end = rows;
    while (end < rows + COUNT_OF(test->rows) && end->namespace)
        end++;
    for (Stage stage = SURVEY; stage <= COMPARE; stage++) {
        int number = 0;
        for (const Row *row = rows; row < end; row++) {
            number = row > rows && row[-1].hour == row->hour ? number + 1 : 1;
            if (stage == COMPARE || row + 1 == end || row[1].hour != row->hour)
                feed(&month, row, number, stage);
        }
    }

    AUTO(buffer_done) Buffer bills = {0};
    MAP_FOREACH (entry, &month.bills) {
        bill_conclude(entry->value, &(FinalBill){0});
        AUTO(json_freep) cJSON *status = bill_status(entry->value);
        buffer_separate(&bills, "; ");
        buffer_printf(&bills, "%s %s %s, revision %d, %d incomplete", entry->key, json_string(status, "amount"),
                      json_string(status, "phase"), (int)json_integer(status, "revision", 0),
                      (int)json_integer(status, "incompleteHours", 0));
    }
    assert_case(test->name, buffer_text(&bills), test->bills);
}

#define BILLED .phase = PHASE_BILLED

TEST(every_charge_is_on_one_bill)
{
    static const Case cases[] = {
        {"its namespace's",
         9,
         {{0, "a", 1, BILLED}, {1, "b", 2, BILLED}, {2, "a", 4, BILLED}},
         "a/m-2026-12 5 Open, revision 1, 0 incomplete; b/m-2026-12 2 Open, revision 1, 0 incomplete"},
        {"or else the operator's",
         9,
         {{0, "", 1, BILLED}, {1, "deleted", 2, BILLED}, {2, UNATTRIBUTED, 4, BILLED}},
         "own/m-2026-12 7 Open, revision 1, 0 incomplete"},
        {"also a predecessor's",
         9,
         {{0, "again", 1, BILLED}, {1, "again", 2, BILLED}},
         "own/m-2026-12 1 Open, revision 1, 0 incomplete; again/m-2026-12 2 Open, revision 1, 0 incomplete"},
        {"a deleted model's stays",
         9,
         {{0, "a", 1, BILLED, .model = "gone"}},
         "a/gone-2026-12 1 Open, revision 1, 0 incomplete"},
        {"a former currency's gets a suffix",
         9,
         {{0, "a", 1, BILLED, .currency = "EUR"}, {1, "a", 2, BILLED}},
         "a/m-2026-12-eur 1 Open, revision 1, 0 incomplete; a/m-2026-12 2 Open, revision 1, 0 incomplete"},
        {"for the month and the 12 after it",
         744 + 8759,
         {{0, "a", 1, BILLED}},
         "a/m-2026-12 1 Final, revision 1, 0 incomplete"},
        {"and no longer", 744 + 8760, {{0, "a", 1, BILLED}}, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(&cases[i]);
}

TEST(a_bill_is_final_once_nothing_will_be_tried_again)
{
    static const Case cases[] = {
        {"in the last hour", 743, {{0, "a", 1, BILLED}}, "a/m-2026-12 1 Open, revision 1, 0 incomplete"},
        {"after it", 744, {{0, "a", 1, BILLED}}, "a/m-2026-12 1 Final, revision 1, 0 incomplete"},
        {"waiting for late data",
         750,
         {{743, "a", 1, PHASE_PARTIAL, .unfinished = true}},
         "a/m-2026-12 1 Open, revision 1, 1 incomplete"},
        {"that never came",
         800,
         {{743, "a", 1, .phase = PHASE_PARTIAL}},
         "a/m-2026-12 1 Final, revision 1, 1 incomplete"},
        {"under correction",
         800,
         {{0, "a", 1, BILLED, .correction = 1, .unfinished = true}},
         "a/m-2026-12 1 Final, revision 2, 0 incomplete"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(&cases[i]);
}

TEST(a_correction_raises_the_revision_of_the_bills_that_it_changes)
{
    static const Case cases[] = {
        {"late data", 9, {{0, "a", 1, BILLED}, {0, "a", 2, BILLED}}, "a/m-2026-12 2 Open, revision 1, 0 incomplete"},
        {"the same amount",
         9,
         {{0, "a", 1, BILLED}, {0, "a", 1, BILLED, .correction = 1}},
         "a/m-2026-12 1 Open, revision 1, 0 incomplete"},
        {"two corrections",
         9,
         {{0, "a", 1, BILLED}, {0, "a", 2, BILLED, .correction = 1}, {0, "a", 3, BILLED, .correction = 2}},
         "a/m-2026-12 3 Open, revision 3, 0 incomplete"},
        {"a charge that moves",
         9,
         {{0, "a", 1, BILLED}, {0, "b", 1, BILLED, .correction = 1}},
         "b/m-2026-12 1 Open, revision 2, 0 incomplete; a/m-2026-12 0 Open, revision 2, 0 incomplete"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        check(&cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_charge_is_on_one_bill),
        cmocka_unit_test(a_bill_is_final_once_nothing_will_be_tried_again),
        cmocka_unit_test(a_correction_raises_the_revision_of_the_bills_that_it_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
