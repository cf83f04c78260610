#include "finance/focus/values.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "json/json.h"

void focus_unit(const char *unit, Buffer *out)
{
    while (*unit) {
        size_t length = strcspn(unit + 1, "-/ ") + 1;
        if (strchr("-/ ", *unit)) {
            buffer_add_char(out, *unit++);
            continue;
        }
        buffer_add_char(out, (char)toupper((unsigned char)*unit));
        buffer_append(out, unit + 1, length - 1);
        if (length == 2 && unit[1] == 'i' && strchr("KMGTPE", *unit))
            buffer_add_char(out, 'B');
        unit += length;
    }
}

void focus_resource_id(const char *cluster, const char *project, const char *namespace, const char *name, Buffer *out)
{
    buffer_add_escaped(out, cluster);
    buffer_add(out, *project && !*namespace ? "/project:" : "/");
    buffer_add_escaped(out, *namespace ? namespace : project);
    buffer_printf(out, "/%s", name);
}

void focus_tags(const Account *account, const Attributes *attributes, Buffer *out)
{
    if (!attributes && text_empty(account->dimensions)) {
        buffer_add(out, text_equal(account->labels, "{}") ? "" : account->labels);
        return;
    }
    attributes = attributes ? attributes : &NO_ATTRIBUTES;
    const Pair columns[] = {{"pod", attributes->pod},
                            {"node", attributes->node},
                            {"device", attributes->device},
                            {"workload", attributes->workload}};
    AUTO(arena_done) Arena arena = {0};
    const Pairs labels = json_parse_pairs(account->labels, &arena),
                dimensions = json_parse_pairs(account->dimensions, &arena);
    AUTO(json_freep) cJSON *tags = json_from_pairs(&labels);
    for (const Pair *column = columns; column < columns + COUNT_OF(columns); column++)
        if (*column->value)
            cJSON_AddStringToObject(tags,
                                    pairs_get(&labels, column->name) ? arena_printf(&arena, "resource:%s", column->name)
                                                                     : column->name,
                                    column->value);
    ARRAY_FOREACH (dimension, &dimensions)
        cJSON_AddStringToObject(tags, arena_printf(&arena, "dim:%s", dimension->name), dimension->value);
    if (json_first(tags))
        json_print(tags, out);
}
