#include "json/canonical.h"

#include <string.h>

static int compare_members(const void *left, const void *right)
{
    return strcmp((*(cJSON *const *)left)->string, (*(cJSON *const *)right)->string);
}

void json_print_canonical(const cJSON *value, Buffer *out)
{
    if (value->string)
        json_print_string(value->string, out);
    if (!value->child) {
        json_print(value, out);
        return;
    }
    AUTO(array_done) ARRAY(const cJSON *) children = {0};
    JSON_FOREACH (child, value)
        *ARRAY_PUSH(&children) = child;
    if (cJSON_IsObject(value))
        ARRAY_SORT(&children, compare_members);
    buffer_add_char(out, '(');
    ARRAY_FOREACH (child, &children) {
        json_print_canonical(*child, out);
        buffer_add_char(out, ',');
    }
    buffer_add_char(out, ')');
}
