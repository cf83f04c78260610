#include "slark/import/convert.h"

#include <ctype.h>

#include "api/field.h"
#include "base/crypto.h"
#include "slark/import/draft.h"
#include "slark/import/spec.h"

enum { SUFFIX_LENGTH = 8 };

static void drafts_done(Drafts *drafts)
{
    ARRAY_FOREACH (draft, drafts) {
        cJSON_Delete(draft->methods);
        cJSON_Delete(draft->records);
        map_done(&draft->uses);
    }
    array_done(drafts);
}

/* The category's letters and digits in lower case. A digest of it is added where those are none, too many or taken. */
static const char *choose_name(const char *category, Map *taken, Arena *arena)
{
    AUTO(buffer_done) Buffer name = {0};
    const char *at = category;
    for (; *at; at++) {
        if (!isalnum((unsigned char)*at))
            continue;
        if (at > category && !isalnum((unsigned char)at[-1]))
            buffer_separate(&name, "-");
        buffer_add_char(&name, (char)tolower((unsigned char)*at));
    }
    if (!name.length || name.length > RESOURCE_NAME_LIMIT || map_has(taken, name.data)) {
        buffer_truncate(&name, RESOURCE_NAME_LIMIT - SUFFIX_LENGTH - 1);
        buffer_printf(&name, "%s-%.*s", name.length ? "" : "item", SUFFIX_LENGTH,
                      digest_of(category, (size_t)(at - category)).text);
    }
    return arena_strdup(arena, map_entry(taken, name.data)->key);
}

cJSON *import_convert(Handwritten *input)
{
    AUTO(drafts_done) Drafts drafts = {0};
    drafts_add_methods(&drafts, input);
    drafts_add_records(&drafts, input);

    cJSON *items = cJSON_CreateArray();
    AUTO(map_done) Map names = {0};
    ARRAY_FOREACH (draft, &drafts) {
        const char *name = choose_name(draft->category, &names, &input->arena);
        AUTO(json_freep)
        cJSON *item = spec_item(
            &(ItemParts){name, draft->category, draft->interval, draft->display_name, draft->records, draft->methods});
        Problem problem = spec_item_problem(item, &input->arena);
        if (problem.message)
            notes_loss(&input->notes, draft->place, "category", "category %s, with its methods and records: %s",
                       draft->category, problem.message);
        else
            cJSON_AddItemToArray(items, TAKE(item));
    }
    return items;
}

void import_print(const cJSON *items, const Notes *notes, Buffer *out)
{
    ARRAY_FOREACH (line, &notes->lines)
        buffer_printf(out, "# %s\n", *line);
    JSON_FOREACH (item, items) {
        if (item != json_first(items))
            buffer_add(out, "---\n");
        yaml_print(item, out);
    }
}
