/* The input is a server's message, or a label's value that a server repeats in one. */
#include "base/fuzzing.h"
#include "json/json.h"
#include "prom/refusal.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(buffer_done) Buffer after = {0};
    buffer_printf(&after, "failed: %s", text);
    REQUIRE(prom_refusal_is_too_large(422, "", text) == prom_refusal_is_too_large(422, "", after.data));

    AUTO(buffer_done) Buffer repeated = {0};
    buffer_add(&repeated, "found duplicate series for label=");
    json_print_string(text, &repeated);
    REQUIRE(!prom_refusal_is_too_large(422, "", repeated.data));
    buffer_add(&repeated, ": exceeded series limit");
    REQUIRE(prom_refusal_is_too_large(422, "", repeated.data));
}
