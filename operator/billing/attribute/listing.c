#include "billing/attribute/listing.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/attribute/dimensions.h"

/* A series that is silent for longer has ended, and begins anew. */
#define LONGEST_SILENCE (5 * MINUTE)

/* What changes while an object lives is asked for by the minute. */
static const struct {
    const char *metric, *name_label;
    int64_t step;
    bool namespaced;
    const char *prefix, *allowlist;
} KINDS[LISTING_KINDS] = {
    [LISTING_POD_INFO] = {"kube_pod_info", "pod", LISTING_MARGIN, .namespaced = true},
    [LISTING_POD_OWNER] = {"kube_pod_owner", "pod", LISTING_MARGIN, .namespaced = true},
    [LISTING_REPLICASET_OWNER] = {"kube_replicaset_owner", "replicaset", LISTING_MARGIN, .namespaced = true},
    [LISTING_JOB_OWNER] = {"kube_job_owner", "job_name", LISTING_MARGIN, .namespaced = true},
    [LISTING_POD_LABELS] = {"kube_pod_labels", "pod", MINUTE, true, "label_", "labels-allowlist=pods"},
    [LISTING_NODE_LABELS] = {"kube_node_labels", "node", MINUTE, false, "label_", "labels-allowlist=nodes"},
    [LISTING_NAMESPACE_LABELS] = {"kube_namespace_labels", "namespace", MINUTE, false, "label_",
                                  "labels-allowlist=namespaces"},
    [LISTING_NAMESPACE_ANNOTATIONS] = {"kube_namespace_annotations", "namespace", MINUTE, false, "annotation_",
                                       "annotations-allowlist=namespaces"},
};

/* kube-state-metrics writes costCenter as cost_center, and OpenCost's copies leave it. Where two keys of an object
 * would be spelt alike, the first numbers them and does not say which is which. */
enum { SPELT_IN_SNAKE_CASE, SPELT_AS_IT_IS, SPELT_IN_CONFLICT, SPELLINGS };

/* The last unbroken stretch of a series, in seconds from the start of the hour. */
typedef struct {
    int32_t from, to;
} Stretch;

#define AFTER_THE_HOUR ((Stretch){INT32_MIN, INT32_MIN})

/* The latest series that has the value, and the latest beginning of one that lacks it. */
struct Candidate {
    const char *value;
    Stretch stretch;
    int32_t lacking_from;
};

static const char *spell(const char *prefix, const char *key, bool snake_case, Arena *arena)
{
    AUTO(buffer_done) Buffer name = {0};
    buffer_add(&name, prefix);
    for (const unsigned char *at = (const unsigned char *)key; *at; at++) {
        buffer_add_char(&name, (char)(!isalnum(*at) ? '_' : snake_case ? tolower(*at) : *at));
        if (snake_case && (islower(*at) || isdigit(*at)) && isupper(at[1]))
            buffer_add_char(&name, '_');
    }
    return arena_strdup(arena, name.data);
}

Listing listing_new(ListingKind kind, int64_t hour, const Strings *keys)
{
    Listing listing = {.kind = kind, .hour = hour};
    Arena *arena = &listing.arena;
    ARRAY_FOREACH (key, keys) {
        const char *usual = spell(KINDS[kind].prefix, *key, true, arena);
        *ARRAY_PUSH(&listing.keys) = arena_strdup(arena, *key);
        *ARRAY_PUSH(&listing.spellings) = usual;
        *ARRAY_PUSH(&listing.spellings) = spell(KINDS[kind].prefix, *key, false, arena);
        *ARRAY_PUSH(&listing.spellings) = arena_printf(arena, "%s_conflict1", usual);
    }
    return listing;
}

const char *listing_metric(ListingKind kind)
{
    return KINDS[kind].metric;
}

const char *listing_allowlist(ListingKind kind, const Strings *keys, Arena *arena)
{
    AUTO(buffer_done) Buffer list = {0};
    ARRAY_FOREACH (key, keys) {
        buffer_separate(&list, ",");
        buffer_add(&list, *key);
    }
    return arena_printf(arena, "--metric-%s=[%s]", KINDS[kind].allowlist, buffer_text(&list));
}

/* Windows that touch miss no sample, and let no series outlast its end. */
PromRange listing_range(Listing *listing)
{
    int64_t step = KINDS[listing->kind].step;
    const char *query =
        arena_printf(&listing->arena, "last_over_time(%s[%ds])", KINDS[listing->kind].metric, (int)step);
    return (PromRange){query, listing->hour - LISTING_MARGIN + step, listing->hour + HOUR + LISTING_MARGIN, step};
}

/* Without honorLabels, the plain name is the target's. Up to 2.7, nothing is written <none>. */
static const char *own_label(const PromSeries *series, const char *name)
{
    const char *plain = "";
    ARRAY_FOREACH (label, &series->labels) {
        const char *exported = text_after(label->name, "exported_");
        if (exported && text_equal(exported, name))
            return label->value;
        plain = text_equal(label->name, name) ? label->value : plain;
    }
    return text_equal(plain, "<none>") ? "" : plain;
}

static Stretch stretch_of(const PromSeries *series, int64_t hour)
{
    Stretch stretch = AFTER_THE_HOUR;
    ARRAY_FOREACH (point, &series->points) {
        int32_t time = (int32_t)(point->time - hour);
        if (time > HOUR)
            break;
        stretch.from = (int64_t)time - stretch.to > LONGEST_SILENCE ? time : stretch.from;
        stretch.to = time;
    }
    return stretch;
}

/* Of two that end together the younger has replaced the other. The text settles the rest, so that the order of a reply
 * does not. */
static bool outranks(Stretch stretch, const char *value, const Listed *best)
{
    if (!best->value || stretch.to != best->stretch.to)
        return !best->value || stretch.to > best->stretch.to;
    return stretch.from != best->stretch.from ? stretch.from > best->stretch.from : strcmp(value, best->value) > 0;
}

static void offer(Listing *listing, Listed *best, Stretch stretch, const char *value)
{
    if (text_empty(value)) {
        best->lacking_from = stretch.from > best->lacking_from ? stretch.from : best->lacking_from;
    } else if (outranks(stretch, value, best)) {
        best->value = text_equal(best->value, value) ? best->value : dimension_value(value, &listing->arena);
        best->stretch = stretch;
    }
}

static void offer_owner(Listing *listing, Listed *best, Stretch stretch, const char *kind, const char *name)
{
    buffer_truncate(&listing->key, 0);
    if (*kind && *name)
        buffer_printf(&listing->key, "%s/%s", kind, name);
    offer(listing, best, stretch, buffer_text(&listing->key));
}

static void offer_labels(Listing *listing, Listed *values, Stretch stretch, const PromSeries *series,
                         const char *object)
{
    ARRAY_FOREACH (label, &series->labels)
        listing->labelled = listing->labelled || text_after(label->name, KINDS[listing->kind].prefix);
    for (size_t i = 0; i < listing->keys.count; i++) {
        const char *const *names = listing->spellings.items + i * SPELLINGS;
        const char *value = pairs_get(&series->labels, names[SPELT_IN_SNAKE_CASE]);
        value = value ? value : pairs_get(&series->labels, names[SPELT_AS_IT_IS]);
        if (!value && !listing->ambiguous && pairs_get(&series->labels, names[SPELT_IN_CONFLICT]))
            listing->ambiguous = arena_strdup(&listing->arena, object);
        offer(listing, values + i, stretch, value);
    }
}

enum { OBJECT_KEY_SIZE = 2 * 256 };

static void write_key(char key[static OBJECT_KEY_SIZE], const char *namespace, const char *name)
{
    (void)snprintf(key, OBJECT_KEY_SIZE, "%s%s%s", namespace, *namespace ? "/" : "", name);
}

/* A namesake that waits for a node does not take away the one that had the usage. Without honorLabels it may show the
 * target's node, so a node that nothing marks as the pod's own counts only where there is no other. */
static void offer_node(Listing *listing, Listed *best, Stretch stretch, const PromSeries *series)
{
    const Pairs *labels = &series->labels;
    const char *node = own_label(series, "node");
    bool own = !pairs_get(labels, "exported_pod") || pairs_get(labels, "exported_node") || pairs_get(labels, "host_ip");
    if (*node)
        offer(listing, best, own ? stretch : AFTER_THE_HOUR, node);
}

void listing_add(Listing *listing, const PromSeries *series)
{
    ListingKind kind = listing->kind;
    char key[OBJECT_KEY_SIZE];
    write_key(key, KINDS[kind].namespaced ? own_label(series, "namespace") : "",
              own_label(series, KINDS[kind].name_label));
    MapEntry *entry = map_entry(&listing->objects, key);
    Listed *values = entry->value;
    if (!values) {
        size_t count = KINDS[kind].prefix ? listing->keys.count : kind == LISTING_POD_INFO ? 2 : 1;
        values = entry->value = arena_alloc(&listing->arena, count ? count : 1, sizeof *values);
        for (size_t i = 0; i < count; i++)
            values[i].lacking_from = AFTER_THE_HOUR.from;
    }

    Stretch stretch = stretch_of(series, listing->hour);
    if (KINDS[kind].prefix) {
        offer_labels(listing, values, stretch, series, key);
    } else if (kind == LISTING_POD_INFO) {
        offer_node(listing, values + VALUE_NODE, stretch, series);
        offer_owner(listing, values + VALUE_OWNER, stretch, own_label(series, "created_by_kind"),
                    own_label(series, "created_by_name"));
    } else if (!text_equal(own_label(series, "owner_is_controller"), "false")) {
        offer_owner(listing, values + VALUE_OWNER, stretch, own_label(series, "owner_kind"),
                    own_label(series, "owner_name"));
    }
}

const Listed *listing_find(const Listing *listing, const char *namespace, const char *name)
{
    char key[OBJECT_KEY_SIZE];
    write_key(key, namespace, name);
    return map_get(&listing->objects, key);
}

/* A series that lacks the value takes it away only by following on. One beside it is another exporter's. */
const char *listed_value(const Listed *listed, size_t number)
{
    const Listed *best = listed ? listed + number : NULL;
    if (!best || !best->value)
        return "";
    return best->lacking_from >= best->stretch.to && best->lacking_from > best->stretch.from ? "" : best->value;
}

void listing_done(Listing *listing)
{
    array_done(&listing->keys);
    array_done(&listing->spellings);
    map_done(&listing->objects);
    buffer_done(&listing->key);
    arena_done(&listing->arena);
}
