#include <string.h>

#include "base/text.h"
#include "slark/import/draft.h"
#include "slark/import/spec.h"
#include "slark/import/uses.h"

typedef struct {
    Handwritten *input;
    Drafts *drafts;
    Map entries, shown; /* an item's key to its Collected, and to its Displayed */
} Join;

static void join_done(Join *join)
{
    map_done(&join->entries);
    map_done(&join->shown);
}

static Draft *find_draft(const Drafts *drafts, const char *category)
{
    ARRAY_FOREACH (draft, drafts)
        if (text_equal(draft->category, category))
            return draft;
    return NULL;
}

static void note_repeat(Handwritten *input, const char *key, Place again, Place first)
{
    const char *where = place_describe(first, "", &input->arena);
    if (json_equal(again.node, first.node))
        notes_remark(&input->notes, again, "", "item %s is repeated; the first is at %s", key, where);
    else
        notes_loss(&input->notes, again, "", "a second, different entry for item %s; the first is at %s", key, where);
}

static void index_entries(Join *join)
{
    ARRAY_FOREACH (entry, &join->input->collected) {
        const Collected *first = map_get(&join->entries, entry->key);
        if (first)
            note_repeat(join->input, entry->key, entry->place, first->place);
        else
            map_entry(&join->entries, entry->key)->value = entry;
    }
}

static void index_shown(Join *join, Displayed *shown)
{
    Notes *notes = &join->input->notes;
    const Collected *entry = map_get(&join->entries, shown->key);
    const Displayed *first = map_get(&join->shown, shown->key);
    if (!entry)
        notes_loss(notes, shown->place, "item", "method %s: no collection entry has its item \"%s\"", shown->name,
                   shown->key);
    else if (!text_equal(entry->category, shown->category))
        notes_loss(notes, shown->place, "item", "method %s of %s: its item %s is collected under category %s",
                   shown->name, shown->category, shown->key, entry->category);
    else if (first)
        note_repeat(join->input, shown->key, shown->place, first->place);
    else
        map_entry(&join->shown, shown->key)->value = shown;
}

static void note_default(Notes *notes, Place place, const char *key, const char *path, const char *fallback)
{
    const cJSON *value = json_get(place.node, path);
    if (!cJSON_IsNumber(value) && !json_first(value) && !*json_string(place.node, path))
        notes_remark(notes, place, path, "item %s has no %s, and gets %s", key, path, fallback);
}

static void note_method(Notes *notes, const Collected *entry, const Displayed *shown, const cJSON *method)
{
    note_default(notes, entry->place, entry->key, "kind", entry->category);
    note_default(notes, entry->place, entry->key, "period", "Hourly");
    note_default(notes, entry->place, entry->key, "usage.step", "5m");
    if (shown) {
        note_default(notes, shown->place, entry->key, "divisor", "1");
        note_default(notes, shown->place, entry->key, "unit", "unit-hours");
    } else {
        notes_loss(notes, entry->place, "item",
                   "item %s has no display method, so it is disabled; give it a name, unit and divisor", entry->key);
    }
    if (!*entry->labels.query && json_first(json_member(entry->place.node, "labels")))
        notes_loss(notes, entry->place, "labels", "the labels of item %s, which have no query", entry->key);
    if (json_member(method, "meter"))
        notes_remark(notes, entry->place, "usage.step",
                     "item %s: step %s does not divide an hour; slark keeps it, and the operator meters every %s",
                     entry->key, entry->step, json_string(method, "meter.step"));
    if (strstr(entry->usage.query, "increase("))
        notes_remark(notes, entry->place, "usage.query",
                     "item %s: if its points are amounts, such as tokens, set meter.type to Increase before pricing it",
                     entry->key);
}

static bool is_display_field(const char *field)
{
    return text_equal(field, "name") || text_equal(field, "divisor") || text_after(field, "unit") ||
           text_after(field, "displayName");
}

static void add_method(Join *join, const Collected *entry, const Displayed *shown)
{
    Handwritten *input = join->input;
    Draft *draft = find_draft(join->drafts, entry->category);
    AUTO(json_freep) cJSON *method = spec_method(entry, shown);
    Problem problem = spec_method_problem(method, entry->category, &input->arena);
    if (!problem.message && draft && json_find(draft->methods, "name", json_string(method, "name")))
        problem = (Problem){"name", "name: another method of the category has it"};
    if (problem.message) {
        notes_loss(&input->notes, shown && is_display_field(problem.field) ? shown->place : entry->place, problem.field,
                   "item %s: %s", entry->key, problem.message);
        return;
    }
    if (!draft) {
        draft = ARRAY_PUSH(join->drafts);
        *draft = (Draft){entry->place, entry->category, .methods = cJSON_CreateArray(), .records = cJSON_CreateArray()};
    }
    note_method(&input->notes, entry, shown, method);
    uses_add(&draft->uses, entry->usage.query);
    uses_add(&draft->uses, entry->labels.query);
    cJSON_AddItemToArray(draft->methods, TAKE(method));
}

static void add_title(Join *join, const Category *category)
{
    Draft *draft = find_draft(join->drafts, category->name);
    Translation title = category->display_name;
    if (!draft)
        notes_loss(&join->input->notes, category->place, "", "category %s: it is left with no method", category->name);
    else if (!draft->display_name.en)
        draft->display_name = title;
    else if (!text_equal(draft->display_name.en, title.en) || !text_equal(draft->display_name.zh, title.zh))
        notes_loss(&join->input->notes, category->place, "displayname", "a second, different displayname for %s",
                   category->name);
}

void drafts_add_methods(Drafts *drafts, Handwritten *input)
{
    AUTO(join_done) Join join = {.input = input, .drafts = drafts};
    index_entries(&join);
    ARRAY_FOREACH (shown, &input->displayed)
        index_shown(&join, shown);

    /* The order of the display config is what people see in slark's console. */
    MAP_FOREACH (shown, &join.shown)
        add_method(&join, map_get(&join.entries, shown->key), shown->value);
    MAP_FOREACH (entry, &join.entries)
        if (!map_has(&join.shown, entry->key))
            add_method(&join, entry->value, NULL);
    ARRAY_FOREACH (category, &input->categories)
        add_title(&join, category);
}
