#include "api/budget.h"
#include "base/fuzzing.h"
#include "base/timestamp.h"
#include "yaml/yaml.h"

static void check_budget(const Budget *budget)
{
    if (budget->problem.message) {
        REQUIRE(budget->problem.field && text_is_utf8(budget->problem.message));
        return;
    }
    REQUIRE(budget->amount.units > 0);
    REQUIRE(budget->months || (UNDATED < budget->from && budget->from < budget->to && budget->from % HOUR == 0));
    for (size_t i = 0; i < budget->thresholds.count; i++)
        REQUIRE(budget->thresholds.items[i] > (i ? budget->thresholds.items[i - 1] : 0));
    /* A quota's annotation lists them between commas. */
    ARRAY_FOREACH (key, &budget->block)
        REQUIRE(**key && !strchr(*key, ','));
}

static void fuzz(char *text, size_t length)
{
    AUTO(yaml_documents_done) YamlDocuments documents = {0};
    AUTO(arena_done) Arena arena = {0};
    (void)yaml_read("f", text, length, &documents, &(Error){0});
    ARRAY_FOREACH (document, &documents)
        check_budget(budget_decode(document->root, "UTC", &arena));
}
