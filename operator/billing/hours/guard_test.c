#include "billing/hours/guard.h"

#include "base/text.h"
#include "billing/plan/testing.h"

#define EAST(uid, id, sequence)          \
    {                                    \
        "east", uid, id, sequence, "", 1 \
    }
#define OTHER(name, uid, models)      \
    {                                 \
        name, uid, "o", 9, "", models \
    }

typedef struct {
    const char *name;
    Biller billers[2];
    LedgerMark shown;
    const char *outcome;
} Case;

/* The operator is "east", and its cluster's kube-system is "here". */
static GuardRuling rule(const Case *row, World *world)
{
    Billers billers = {(Biller *)row->billers, (row->billers[0].name != NULL) + (row->billers[1].name != NULL), 0};
    world->models[0]->mark = row->shown;
    const CostModels models = {(const CostModel **)world->models, 1, 0};
    return guard_rule(&(GuardEvidence){&billers, &models, &world->plan, "here", "fresh"});
}

static World new_world(void)
{
    return world_of(testing_model("m", "clusters: [{name: east}, {name: kept}], prices: [" PRICE(A) "]"), NULL);
}

TEST(billing_stops_on_a_ledger_that_is_not_the_clusters_own)
{
    static const Case cases[] = {
        {"a first start", {{0}}, {0}, "goes on as fresh"},
        {"a restart", {EAST("here", "x", 5)}, {"east", "x", 5}, "goes on as x"},
        {"a status that lags", {EAST("here", "x", 5)}, {"east", "x", 3}, "goes on as x"},
        {"a lost ledger that had no result", {{0}}, {"east", "x", 0}, "goes on as fresh"},
        {"a lost ledger", {{0}}, {"east", "x", 5}, "LedgerBehind as fresh"},
        {"an old backup", {EAST("here", "x", 4)}, {"east", "x", 5}, "LedgerBehind as x"},
        {"another ledger", {EAST("here", "y", 9)}, {"east", "x", 5}, "LedgerBehind as y"},
        {"two clusters of one name", {EAST("there", "x", 5)}, {0}, "LedgerMismatch as x"},
        {"a new --cluster-name", {OTHER("old", "here", 1)}, {"old", "o", 9}, "goes on as fresh for old"},
        {"that has been taken over", {EAST("here", "x", 5), OTHER("old", "here", 0)}, {0}, "goes on as x"},
        {"that a model still has", {OTHER("kept", "here", 1)}, {0}, "goes on as fresh"},
        {"another cluster's operator", {OTHER("west", "there", 1)}, {0}, "goes on as fresh"},
    };
    for (const Case *row = cases; row < cases + COUNT_OF(cases); row++) {
        AUTO(world_done) World world = new_world();
        AUTO(guard_ruling_done) GuardRuling ruling = rule(row, &world);
        AUTO(buffer_done) Buffer outcome = {0};
        buffer_printf(&outcome, "%s as %s", text_or(ruling.halt.reason, "goes on"), ruling.own.id);
        ARRAY_FOREACH (former, &ruling.former_names)
            buffer_printf(&outcome, " for %s", *former);
        assert_case(row->name, outcome.data, row->outcome);
        assert_int_equal(ruling.changed, text_equal(ruling.own.id, "fresh"));
    }
}

TEST(the_token_in_the_message_accepts_the_ledger_once)
{
    static const Case cases[] = {
        {.billers = {EAST("here", "x", 4)}, .shown = {"east", "x", 5}},
        {.billers = {EAST("there", "x", 4)}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(world_done) World world = new_world();
        Case row = cases[i];
        world.models[0]->acceptance = "0123456789abcdef";
        const GuardRuling refusal = rule(&row, &world);
        assert_non_null(refusal.halt.reason);

        world.models[0]->acceptance = strrchr(refusal.halt.message, '=') + 1;
        const GuardRuling acceptance = rule(&row, &world);
        assert_true(acceptance.accepted && acceptance.changed && !acceptance.halt.reason);
        assert_int_equal(acceptance.own.sequence, 4);
        assert_int_equal(acceptance.rebuilt, text_equal(refusal.halt.reason, "LedgerMismatch"));

        /* The status still shows the old mark, and later one that the ledger has lost again. */
        row.billers[0] = acceptance.own;
        assert_null(rule(&row, &world).halt.reason);
        row.shown = (LedgerMark){"east", "fresh", 6};
        assert_string_equal(rule(&row, &world).halt.reason, "LedgerBehind");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(billing_stops_on_a_ledger_that_is_not_the_clusters_own),
        cmocka_unit_test(the_token_in_the_message_accepts_the_ledger_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
