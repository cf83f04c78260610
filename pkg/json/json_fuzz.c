#include <math.h>

#include "base/fuzzing.h"
#include "json/json.h"

/* cJSON also takes invalid UTF-8, infinite numbers and a name given twice, which do not print as they are. */
static bool is_printable(const cJSON *value)
{
    JSON_FOREACH (child, value)
        if (!is_printable(child) || (child->string && json_member(value, child->string) != child))
            return false;
    return text_is_utf8(value->string) && text_is_utf8(value->valuestring) && isfinite(value->valuedouble);
}

static void fuzz(char *text, size_t length)
{
    Error error;
    AUTO(json_freep) cJSON *value = json_parse(text, length, &error);
    if (!succeeded(value ? 0 : -1, &error))
        return;
    AUTO(buffer_done) Buffer printed = {0};
    json_print(value, &printed);
    AUTO(json_freep) cJSON *again = json_parse(printed.data, printed.length, &error);
    REQUIRE(again && text_is_utf8(printed.data));
    REQUIRE(!is_printable(value) || json_equal(value, again));
}
