#include "init/file.h"

#include <string.h>

#include "base/text.h"
#include "health/probes/finding.h"
#include "http/url.h"
#include "init/comment.h"
#include "init/remote.h"
#include "init/suggestions.h"
#include "yaml/yaml.h"

enum { OVERRIDE_LIMIT = 64 }; /* of crds/costmodels.yaml */

typedef struct {
    Outline *outline;
    const Settings *settings;
    const ClusterObjects *objects;
    int64_t now;
    Endpoint endpoint; /* of the clusters, if there are several */
    Strings names;     /* of the models so far */
    Buffer text;
} Writer;

static void writer_done(Writer *writer)
{
    array_done(&writer->names);
    buffer_done(&writer->text);
}

static const char *quoted(Writer *writer, const char *text)
{
    AUTO(buffer_done) Buffer json = {0};
    json_print_string(text, &json);
    return arena_strdup(&writer->outline->arena, json.data);
}

PRINTF(3, 4) static void remark(Writer *writer, int indent, const char *format, ...)
{
    AUTO(buffer_done) Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *start = arena_printf(&writer->outline->arena, "%*s#", indent, "");
    comment_write(&writer->text, start, start, buffer_text(&text));
}

static bool is_remote(const OutlineModel *model)
{
    return *model->sites.items[0]->selector;
}

/* Applying the file must not take the prices off a model that exists. */
static const char *name_model(Writer *writer)
{
    const char *name = "main";
    for (int number = 2; strings_contain(&writer->names, name) || strings_contain(&writer->objects->models, name);
         number++)
        name = arena_printf(&writer->outline->arena, "main-%d", number);
    return *ARRAY_PUSH(&writer->names) = name;
}

static void write_clusters(Writer *writer, const OutlineModel *model)
{
    remark(writer, 2, "This store holds several clusters. Without a selector, each would be billed for all of them.");
    buffer_add(&writer->text, "  clusters:\n");
    ARRAY_FOREACH (site, &model->sites) {
        Endpoint endpoint = writer->endpoint;
        endpoint.selector = (*site)->selector;
        AUTO(json_freep) cJSON *json = endpoint_encode(&endpoint);
        AUTO(buffer_done) Buffer fields = {0};
        yaml_print(json, &fields);
        buffer_printf(&writer->text, "    - name: %s\n      prometheus:\n", quoted(writer, (*site)->name));
        for (char *rest = fields.data, *line; (line = strsep(&rest, "\n")) && *line;)
            buffer_printf(&writer->text, "        %s\n", line);
    }
}

static void write_dimensions(Writer *writer, const OutlineModel *model)
{
    Arena *arena = &writer->outline->arena;
    AUTO(suggestions_done) Suggestions suggestions = {0};
    bool respelt = false;
    ARRAY_FOREACH (site, &model->sites) {
        const Map *labels[BEARERS];
        for (Bearer bearer = 0; bearer < BEARERS; bearer++)
            labels[bearer] = &(*site)->labels[bearer];
        /* The operator reads its own cluster's namespaces from the API server, and so by their true keys. */
        bool own = text_equal((*site)->name, writer->settings->cluster_name);
        if (own && writer->objects->has_namespaces)
            labels[BEARER_NAMESPACE] = &writer->objects->namespace_labels;
        respelt |= own && !writer->objects->has_namespaces && map_count(labels[BEARER_NAMESPACE]);
        suggestions_add(&suggestions, labels, arena);
    }
    if (!suggestions.count) {
        remark(writer, 2,
               "No label was seen that could name a team. To charge by one, label the namespaces, or start "
               "kube-state-metrics with --metric-labels-allowlist=pods=[team], and add dimensions here.");
        return;
    }
    remark(
        writer, 2,
        "These labels could say who pays. Uncomment those that you want as columns of reports. The first source with "
        "a value wins, and tenants write their own pods' labels.%s",
        respelt ? " The keys are as kube-state-metrics spells them: write each namespaceLabel as Kubernetes does."
                : "");
    buffer_add(&writer->text, "  # dimensions:\n");
    ARRAY_FOREACH (suggestion, &suggestions) {
        buffer_printf(&writer->text, "  #   - name: %s\n", quoted(writer, suggestion->name));
        comment_write(&writer->text, "  #     # Seen:", "  #     #", names_join(&suggestion->values, "", arena));
        buffer_add(&writer->text, "  #     sources:\n");
        ARRAY_FOREACH (source, &suggestion->sources)
            buffer_printf(&writer->text, "  #       - {%s: %s}\n", source->name, quoted(writer, source->value));
        buffer_add(&writer->text, "  #       - {value: unassigned}\n");
    }
}

static void write_overrides(Writer *writer, const OutlinePrice *price)
{
    AUTO(array_done) Strings keys = map_sorted_keys(&price->kinds);
    if (keys.count > OVERRIDE_LIMIT) {
        *ARRAY_PUSH(&writer->outline->warnings) =
            arena_printf(&writer->outline->arena,
                         "%s has %zu kinds, and a price at most %d overrides. The others get its own price.",
                         OFFER_TABLE[price->offer].item, keys.count, OVERRIDE_LIMIT);
        keys.count = OVERRIDE_LIMIT;
    }
    buffer_add(&writer->text, keys.count ? "      overrides:\n" : "");
    ARRAY_FOREACH (key, &keys) {
        AUTO(buffer_done) Buffer labels = {0};
        ARRAY_FOREACH (label, (const Pairs *)map_get(&price->kinds, *key)) {
            buffer_separate(&labels, ", ");
            buffer_printf(&labels, "%s: [%s]", label->name, quoted(writer, label->value));
        }
        buffer_printf(&writer->text, "        - {labels: {%s}, price: \"0\"}\n", labels.data);
    }
}

static void write_price(Writer *writer, const OutlineModel *model, const OutlinePrice *price)
{
    const Offer *offer = &OFFER_TABLE[price->offer];
    Arena *arena = &writer->outline->arena;
    const OutlineItem *outlined = writer->outline->items.items;
    while (!text_equal(outlined->item->name, offer->item))
        outlined++;
    AUTO(billing_item_freep) BillingItem *item = catalog_decode(outlined->item, &outlined->tuning);
    const Method *method = billing_item_method(item, offer->method);
    const Sighting *sighting = &model->sites.items[0]->sightings[price->offer];

    remark(writer, 4, "%s, in %s. Its metrics begin at %s%s.%s", item->display_name.en, method->unit.en,
           timestamp_format(sighting->first).text,
           sighting->interval
               ? arena_printf(arena, ", and are scraped every %s", duration_format(sighting->interval).text)
               : "",
           offer->others ? arena_printf(arena, " %s.", offer->others) : "");
    buffer_printf(&writer->text, "    - item: %s\n      method: %s\n", offer->item, offer->method);
    if (price->from != model->bill_from)
        buffer_printf(&writer->text, "      from: \"%s\"\n", timestamp_format(price->from).text);
    buffer_printf(&writer->text, "      price: \"0\"%s\n",
                  map_count(&price->kinds) ? " # where no override matches" : "");
    if (!text_empty(method->meter.capacity.query))
        buffer_add(&writer->text, "      # idle: true # also shows what nobody held, as the namespace __idle__\n");
    if (!text_empty(method->meter.used))
        buffer_add(&writer->text, "      # efficiency: true # also keeps how much of it was used\n");
    write_overrides(writer, price);
}

static void write_model(Writer *writer, const OutlineModel *model)
{
    TimeText from = timestamp_format(model->bill_from);
    buffer_separate(&writer->text, "---\n");
    buffer_printf(&writer->text,
                  "apiVersion: " API_VERSION "\nkind: CostModel\nmetadata:\n  name: %s\nspec:\n"
                  "  currency: USD # cannot be changed later\n"
                  "  timeZone: UTC # of days and months; cannot be changed later\n"
                  "  billFrom: \"%s\" # the start of the data\n",
                  name_model(writer), from.text);
    if (is_remote(model))
        write_clusters(writer, model);
    else
        remark(writer, 2, "It bills the operator's own Prometheus, whose URL and selector must be those named above.");
    write_dimensions(writer, model);
    buffer_add(&writer->text, "  prices:\n");
    ARRAY_FOREACH (price, &model->prices)
        write_price(writer, model, price);
    remark(writer, 2,
           "If you change prices after the first apply, this bills the past again. Move `to` past the hour of the "
           "change.");
    buffer_printf(
        &writer->text,
        "  # corrections:\n  #   - {name: first-prices, from: \"%s\", to: \"%s\", reason: The first prices}\n",
        from.text, timestamp_format(hour_of(writer->now) + HOUR).text);
}

static void warn_of_objects(Outline *outline, const ClusterObjects *objects)
{
    AUTO(array_done) Strings models = {0};
    AUTO(array_done) Strings items = {0};
    ARRAY_FOREACH (model, &objects->models)
        *ARRAY_PUSH(&models) = *model;
    ARRAY_FOREACH (outlined, &outline->items)
        if (strings_contain(&objects->items, outlined->item->name))
            *ARRAY_PUSH(&items) = outlined->item->name;
    if (objects->failure)
        *ARRAY_PUSH(&outline->warnings) = arena_printf(
            &outline->arena,
            "Check that this file replaces no CostModel or BillingItem that you have. They could not be listed: %s",
            objects->failure);
    if (models.count)
        *ARRAY_PUSH(&outline->warnings) = arena_printf(
            &outline->arena,
            "There is a CostModel already (%s), and a cluster belongs to one at a time. Copy into it what it lacks.",
            names_join(&models, "", &outline->arena));
    if (items.count)
        *ARRAY_PUSH(&outline->warnings) =
            arena_printf(&outline->arena, "This file replaces BillingItems that exist, and any edits of them: %s.",
                         names_join(&items, "", &outline->arena));
}

static void write_list(const char *title, const Strings *entries, Buffer *out)
{
    if (entries->count)
        buffer_printf(out, "#\n# %s\n", title);
    ARRAY_FOREACH (entry, entries)
        comment_write(out, "# -", "#  ", *entry);
}

void file_write(Outline *outline, const Settings *settings, const ClusterObjects *objects, int64_t now, Buffer *out)
{
    AUTO(writer_done) Writer writer = {outline, settings, objects, .now = now};
    warn_of_objects(outline, objects);
    if (is_remote(outline->models.items)) {
        *ARRAY_PUSH(&outline->warnings) = arena_printf(
            &outline->arena,
            "The store holds several clusters. Give the operator its own as --prometheus-selector, such as %s, and "
            "that cluster's name here as --cluster-name. With that selector, init covers that cluster alone.",
            outline->models.items->sites.items[0]->selector);
        writer.endpoint = remote_endpoint(settings, &outline->arena, &outline->warnings);
    }
    ARRAY_FOREACH (model, &outline->models)
        write_model(&writer, model);
    ARRAY_FOREACH (outlined, &outline->items) {
        buffer_add(&writer.text, "---\n");
        catalog_write(outlined->item, &outlined->tuning, &writer.text);
    }

    AUTO(buffer_done) Buffer url = {0};
    url_describe(settings->prometheus.url, &url);
    const char *selector = settings->prometheus.selector;
    comment_write(out, "#", "#",
                  arena_printf(&outline->arena, "Made by slark-operator init at %s, from what %s holds%s%s.",
                               timestamp_format(now).text, url.data, *selector ? " with " : "", selector));
    buffer_add(out, "#\n");
    comment_write(out, "#", "#",
                  "Set the currency, the time zone and the prices below, and then `kubectl apply -f` this file. Every "
                  "price is 0 until you do, and an hour keeps the price that it was first billed at. The BillingItems "
                  "at the end say what is measured.");
    write_list("Check before you apply it:", &outline->warnings, out);
    write_list("Left out on purpose:", &outline->omissions, out);
    buffer_add(out, buffer_text(&writer.text));
}
