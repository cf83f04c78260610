#include "finance/invoice/closing.h"

#include "base/text.h"
#include "billing/meter/testing.h"

/* The month is November, which ends at AT(0). */
TEST(a_month_closes_once_it_is_due_and_nothing_holds_it_up)
{
    static const struct {
        const char *name, *outcome, *through;
        int after, now, drafted; /* hours */
        bool faulty, unfinished, unmeasured, corrected, retried;
    } cases[] = {
        {"not asked", "Drafting", .now = 999},
        {"an earlier month was", "Drafting", "2026-10", .now = 1},
        {"asked", "closes", "2026-11", .now = 0},
        {"too soon", "MonthNotOver, held", "2026-12", .now = -1},
        {"before its delay is up", "Drafting", .after = 72, .now = 71, .unmeasured = true},
        {"after it", "closes", .after = 72, .now = 72},
        {"a late first draft", "Drafting", .after = 72, .now = 100, .drafted = 50},
        {"a fault shows at once", "Fault, held", .now = -1, .faulty = true},
        {"an unresolved price", "Unfinished, held", "2026-11", .unfinished = true},
        {"a Failed hour", "HoursUnfinished, held", "2026-11", .unmeasured = true},
        {"a correction", "CorrectionPending, held", "2026-11", .corrected = true},
        {"a Partial hour holds up a delay", "HoursUnfinished, held", .after = 1, .now = 2, .retried = true},
        {"but no order", "closes", "2026-11", .after = 1, .retried = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(arena_done) Arena arena = {0};
        const Invoicing invoicing = {.close_through = month_parse(text_or(cases[i].through, "")),
                                     .close_after = cases[i].after ? (int64_t)cases[i].after * HOUR : NO_DELAY};
        const ClosingEvidence evidence = {&invoicing,
                                          month_parse("2026-11"),
                                          AT(0),
                                          AT(cases[i].drafted),
                                          AT(cases[i].now),
                                          {cases[i].faulty ? "Fault" : NULL, ""},
                                          {cases[i].unfinished ? "Unfinished" : NULL, ""},
                                          {cases[i].unmeasured, ""},
                                          {cases[i].corrected, ""},
                                          {cases[i].retried, ""}};
        const Closing closing = closing_decide(&evidence, &arena);
        assert_case(cases[i].name,
                    closing.closes ? "closes"
                                   : arena_printf(&arena, "%s%s", closing.reason, closing.held ? ", held" : ""),
                    cases[i].outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_month_closes_once_it_is_due_and_nothing_holds_it_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
