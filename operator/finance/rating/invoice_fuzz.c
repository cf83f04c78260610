/* The input is an invoice as the ledger keeps it. */
#include "base/fuzzing.h"
#include "finance/rating/invoice.h"

static void fuzz(char *text, size_t length)
{
    (void)length;
    AUTO(arena_done) Arena arena = {0};
    AUTO(invoice_done) Invoice invoice = {0};
    Error error;
    if (!succeeded(invoice_decode(text, &arena, &invoice, &error), &error))
        return;
    AUTO(json_freep) cJSON *stored = json_parse(text, strlen(text), &error);
    AUTO(json_freep) cJSON *shown = invoice_encode(&invoice, &error);
    REQUIRE(shown && text_equal(json_string(shown, "total"), json_string(stored, "total")));
    REQUIRE(cJSON_GetArraySize(json_member(shown, "lines")) == cJSON_GetArraySize(json_member(stored, "lines")));
}
