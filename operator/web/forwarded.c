#include "web/forwarded.h"

#include <string.h>

#include "base/text.h"

/* NULL if the name is blank. */
static cJSON *prefixed(const char *text, size_t length)
{
    AUTO(buffer_done) Buffer name = {0};
    AUTO(buffer_done) Buffer whole = {0};
    buffer_append(&name, text, length);
    buffer_trim(&name);
    buffer_printf(&whole, FORWARDED_PREFIX "%s", buffer_text(&name));
    return name.length ? cJSON_CreateString(whole.data) : NULL;
}

cJSON *forwarded_identity(const char *user, const char *groups, Error *error)
{
    if (!text_is_utf8(user) || !text_is_utf8(groups)) {
        error_fill(error, ERROR_INVALID, "X-Forwarded-User or X-Forwarded-Groups is not UTF-8");
        return NULL;
    }
    cJSON *username = prefixed(user, strlen(user));
    if (!username) {
        error_fill(error, ERROR_INVALID, "X-Forwarded-User is blank");
        return NULL;
    }
    cJSON *identity = cJSON_CreateObject();
    json_set(identity, "username", username);
    cJSON *list = json_set(identity, "groups", cJSON_CreateArray());
    for (size_t length; *groups; groups += length + (groups[length] == ',')) {
        length = strcspn(groups, ",");
        cJSON *group = prefixed(groups, length);
        if (group)
            cJSON_AddItemToArray(list, group);
    }
    return identity;
}
