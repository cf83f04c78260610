#include "base/fuzzing.h"
#include "web/forwarded.h"

static bool is_prefixed(const char *name)
{
    return !text_empty(text_after(name, FORWARDED_PREFIX)) && text_is_utf8(name);
}

/* The user, a line break, and the groups. */
static void fuzz(char *text, size_t length)
{
    (void)length;
    char *groups = text;
    const char *user = strsep(&groups, "\n");
    Error error;
    AUTO(json_freep) cJSON *identity = forwarded_identity(user, text_or(groups, ""), &error);
    if (!succeeded(identity ? 0 : -1, &error))
        return;
    REQUIRE(is_prefixed(json_string(identity, "username")));
    JSON_FOREACH (group, json_get(identity, "groups"))
        REQUIRE(is_prefixed(cJSON_GetStringValue(group)) && !strchr(cJSON_GetStringValue(group), ','));
}
