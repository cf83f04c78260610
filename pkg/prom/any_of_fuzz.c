/* The input is a query. */
#include "base/fuzzing.h"
#include "prom/any_of.h"
#include "prom/promql.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(buffer_done) Buffer spelt = {0};
    Error error;
    if (!succeeded(promql_spell_any_of(text, &spelt, &error), &error))
        return;
    /* A released item's query must stay as it is. */
    REQUIRE(strcasestr(text, "any_of") || text_equal(spelt.data, text));
    if (promql_check(text, &error) == 0)
        REQUIRE(promql_check(spelt.data, &error) == 0 || strstr(error.message, "nested too deeply"));
}
