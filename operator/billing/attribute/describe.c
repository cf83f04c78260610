#include "billing/attribute/describe.h"

#include "base/text.h"
#include "billing/attribute/dimensions.h"

/* A Job may own a Job, and series may be wrong. */
enum { OWNER_DEPTH = 4 };

static const ListingKind LISTING_OF[SOURCE_KINDS] = {
    [SOURCE_POD_LABEL] = LISTING_POD_LABELS,
    [SOURCE_NAMESPACE_LABEL] = LISTING_NAMESPACE_LABELS,
    [SOURCE_NAMESPACE_ANNOTATION] = LISTING_NAMESPACE_ANNOTATIONS,
    [SOURCE_NODE_LABEL] = LISTING_NODE_LABELS,
};

ListingKind listing_of_source(SourceKind kind)
{
    return LISTING_OF[kind];
}

typedef struct {
    const Inquiry *inquiry;
    Usage *usage;
    Strings keys[LISTING_KINDS]; /* of the sources, and last the project's label */
    const char **source_keys[SOURCE_KINDS];
    size_t sources[SOURCE_KINDS];
    const Listing *listings[LISTING_KINDS];
    Map unlisted[SOURCE_KINDS]; /* the objects that have usage and no series */
    bool nodeless;              /* some pod's node is not known */
    Map unplaced;               /* the pods, and the idle capacity, whose node is not known */
    Map projectless;            /* the namespaces of another cluster that have usage and no series */
    Map texts;
    Buffer text;
} Join;

static void join_done(Join *join)
{
    for (ListingKind kind = 0; kind < LISTING_KINDS; kind++)
        array_done(&join->keys[kind]);
    for (SourceKind kind = 0; kind < SOURCE_KINDS; kind++)
        map_done(&join->unlisted[kind]);
    map_done(&join->unplaced);
    map_done(&join->projectless);
    map_done(&join->texts);
    buffer_done(&join->text);
}

/* One copy in the usage for each distinct text. */
static const char *keep(Join *join, const char *text)
{
    MapEntry *entry = map_entry(&join->texts, text);
    entry->value = entry->value ? entry->value : arena_strdup(&join->usage->arena, text);
    return entry->value;
}

static const Listing *listing_of(Join *join, ListingKind kind)
{
    if (!join->listings[kind])
        join->listings[kind] = join->inquiry->list(join->inquiry->context, kind, &join->keys[kind]);
    return join->listings[kind];
}

static const Listed *find(Join *join, ListingKind kind, const char *namespace, const char *name)
{
    const Listing *listing = listing_of(join, kind);
    return listing->failure.kind ? NULL : listing_find(listing, namespace, name);
}

static const char *top_owner(Join *join, const char *namespace, const char *owner)
{
    for (int depth = 0; depth < OWNER_DEPTH; depth++) {
        const char *replicaset = text_after(owner, "ReplicaSet/"), *job = text_after(owner, "Job/");
        if (!replicaset && !job)
            break;
        ListingKind kind = job ? LISTING_JOB_OWNER : LISTING_REPLICASET_OWNER;
        if (listing_of(join, kind)->failure.kind)
            return "";
        const char *above = listed_value(find(join, kind, namespace, job ? job : replicaset), VALUE_OWNER);
        if (!*above)
            break;
        owner = above;
    }
    return owner;
}

static void describe_pod(Join *join, const char *namespace, Attributes *attributes)
{
    const Listed *owned = find(join, LISTING_POD_OWNER, namespace, attributes->pod);
    const Listed *info = owned && *attributes->node ? NULL : find(join, LISTING_POD_INFO, namespace, attributes->pod);
    if (!*attributes->node)
        attributes->node = keep(join, listed_value(info, VALUE_NODE));
    join->nodeless |= !*attributes->node;

    const char *owner = listed_value(owned ? owned : info, VALUE_OWNER);
    if (*owner)
        attributes->workload = keep(join, top_owner(join, namespace, owner));
    else if (owned || info)
        attributes->workload = arena_printf(&join->usage->arena, "Pod/%s", attributes->pod);
}

/* Appends the members of a JSON object. Their order is that of the dimensions, so equal labels are equal text. */
static void add_labels(Join *join, SourceKind kind, const char *namespace, const char *name)
{
    if (!join->sources[kind] || !*name)
        return;
    const Listed *listed = find(join, LISTING_OF[kind], namespace, name);
    if (!listed)
        map_entry(&join->unlisted[kind],
                  arena_printf(&join->usage->arena, "%s%s%s", namespace, *namespace ? "/" : "", name));
    for (size_t i = 0; listed && i < join->sources[kind]; i++) {
        if (!*listed_value(listed, i))
            continue;
        buffer_add_char(&join->text, join->text.length ? ',' : '{');
        json_print_string(join->source_keys[kind][i], &join->text);
        buffer_add_char(&join->text, ':');
        json_print_string(listed_value(listed, i), &join->text);
    }
}

/* An exporter may know its node by another name than Kubernetes does. The pod's own node then has the labels. */
static void add_node_labels(Join *join, const char *namespace, const Resource *resource)
{
    if (!join->sources[SOURCE_NODE_LABEL])
        return;
    const Attributes *attributes = resource->attributes ? resource->attributes : &NO_ATTRIBUTES;
    const char *node = attributes->node;
    bool has_pod = *attributes->pod && *namespace;
    if (has_pod && *node && !find(join, LISTING_NODE_LABELS, "", node)) {
        const char *own = listed_value(find(join, LISTING_POD_INFO, namespace, attributes->pod), VALUE_NODE);
        node = *own ? own : node;
        join->nodeless |= join->listings[LISTING_POD_INFO]->failure.kind != 0;
    }
    if (!*node && has_pod)
        map_entry(&join->unplaced, arena_printf(&join->usage->arena, "%s/%s", namespace, attributes->pod));
    else if (!*node && account_is_idle(&resource->account))
        map_entry(&join->unplaced, resource->name);
    add_labels(join, SOURCE_NODE_LABEL, "", node);
}

static void describe(Join *join, Resource *resource)
{
    Account *account = &resource->account;
    const char *namespace = account_has_namespace(account) ? account->namespace : "";
    if (*namespace && join->inquiry->project_label) {
        const Listed *listed = find(join, LISTING_NAMESPACE_LABELS, "", namespace);
        account->project = keep(join, listed_value(listed, join->sources[SOURCE_NAMESPACE_LABEL]));
        if (!listed)
            map_entry(&join->projectless, namespace);
    }

    buffer_truncate(&join->text, 0);
    Attributes *attributes = resource->attributes;
    if (attributes && *attributes->pod && *namespace) {
        describe_pod(join, namespace, attributes);
        add_labels(join, SOURCE_POD_LABEL, namespace, attributes->pod);
    }
    add_labels(join, SOURCE_NAMESPACE_LABEL, "", namespace);
    add_labels(join, SOURCE_NAMESPACE_ANNOTATION, "", namespace);
    add_node_labels(join, namespace, resource);
    if (!join->text.length)
        return;
    buffer_add_char(&join->text, '}');
    usage_attributes(join->usage, resource)->labels = keep(join, join->text.data);
}

static const char *failure_of(const Listing *listing, Arena *arena)
{
    return arena_printf(arena, "the query for %s failed: %.200s", listing_metric(listing->kind),
                        listing->failure.message);
}

/* Why the labels of this kind are not known, or NULL. */
static const char *cause_against(Join *join, SourceKind kind)
{
    Arena *arena = &join->usage->arena;
    const Listing *pods = join->listings[LISTING_POD_INFO], *listing = join->listings[LISTING_OF[kind]];
    if (kind == SOURCE_NODE_LABEL && join->nodeless && pods && pods->failure.kind)
        return failure_of(pods, arena);
    if (kind == SOURCE_NODE_LABEL && join->nodeless && pods && !map_count(&pods->objects))
        return "kube_pod_info has no series to tell pods' nodes: check that kube-state-metrics is scraped";
    if (listing && listing->failure.kind)
        return failure_of(listing, arena);
    if (!listing || listing->labelled)
        return NULL;
    return arena_printf(arena, "%s has nothing of the objects' own: scrape kube-state-metrics, and start it with %s",
                        listing_metric(listing->kind), listing_allowlist(listing->kind, &listing->keys, arena));
}

static void note_oddities(Join *join, SourceKind kind)
{
    Usage *usage = join->usage;
    const Listing *listing = join->listings[LISTING_OF[kind]];
    const char *metric = listing_metric(LISTING_OF[kind]), *first = map_least_key(&join->unlisted[kind]);
    if (first)
        usage_note(usage, arena_printf(&usage->arena, "%s does not list %.100s (%zu in all), so no %s applied there",
                                       metric, first, map_count(&join->unlisted[kind]), SOURCE_KIND_NAMES[kind]));
    if (kind == SOURCE_NODE_LABEL && map_count(&join->unplaced))
        usage_note(usage, arena_printf(&usage->arena,
                                       "no node is known for %.100s (%zu in all), so no nodeLabel applied there",
                                       map_least_key(&join->unplaced), map_count(&join->unplaced)));
    if (listing && listing->ambiguous)
        usage_note(usage, arena_printf(&usage->arena, "%s spells two keys of %.100s alike, so neither was read", metric,
                                       listing->ambiguous));
}

static void note_failures(Join *join)
{
    Usage *usage = join->usage;
    for (ListingKind kind = LISTING_POD_INFO; kind <= LISTING_JOB_OWNER; kind++)
        if (join->listings[kind] && join->listings[kind]->failure.kind) {
            usage_note(usage, arena_printf(&usage->arena, "nodes or workloads are left out, as %s",
                                           failure_of(join->listings[kind], &usage->arena)));
            break;
        }
    /* A server that refuses the query will always do so, and must not keep every hour Partial. */
    const Listing *namespaces = join->listings[LISTING_NAMESPACE_LABELS];
    if (join->inquiry->project_label && namespaces && namespaces->failure.kind)
        (namespaces->failure.kind == ERROR_UNAVAILABLE ? usage_miss : usage_note)(
            usage, arena_printf(&usage->arena, "projects are left out, as %s", failure_of(namespaces, &usage->arena)));
    else if (namespaces && namespaces->labelled && map_count(&join->projectless))
        usage_note(usage,
                   arena_printf(&usage->arena,
                                "kube_namespace_labels does not list %.100s (%zu in all), so there is no project there",
                                map_least_key(&join->projectless), map_count(&join->projectless)));
}

static void choose_keys(Join *join)
{
    const Inquiry *inquiry = join->inquiry;
    Arena *arena = &join->usage->arena;
    for (SourceKind kind = SOURCE_VALUE + 1; kind < SOURCE_KINDS; kind++) {
        if (source_reads_namespace(kind) && !inquiry->remote)
            continue;
        Strings *keys = &join->keys[LISTING_OF[kind]];
        dimensions_keys(inquiry->dimensions, kind, keys);
        join->sources[kind] = keys->count;
        join->source_keys[kind] = arena_alloc(arena, keys->count + 1, sizeof(char *));
        for (size_t i = 0; i < keys->count; i++)
            join->source_keys[kind][i] = source_key(kind, keys->items[i], arena);
    }
    if (inquiry->project_label)
        *ARRAY_PUSH(&join->keys[LISTING_NAMESPACE_LABELS]) = inquiry->project_label;
}

Description usage_describe(Usage *usage, const Inquiry *inquiry)
{
    AUTO(join_done) Join join = {inquiry, .usage = usage};
    choose_keys(&join);
    ARRAY_FOREACH (resource, &usage->resources)
        describe(&join, resource);
    note_failures(&join);

    Description description = {0};
    for (SourceKind kind = SOURCE_VALUE + 1; kind < SOURCE_KINDS; kind++) {
        const char *cause = join.sources[kind] ? cause_against(&join, kind) : NULL;
        if (join.sources[kind] && !cause)
            note_oddities(&join, kind);
        for (size_t i = 0; i < join.sources[kind]; i++) {
            if (cause)
                *ARRAY_PUSH(&description.unread) = (Pair){join.source_keys[kind][i], cause};
            else
                *ARRAY_PUSH(&description.read) = join.source_keys[kind][i];
        }
    }
    return description;
}

void description_done(Description *description)
{
    array_done(&description->read);
    array_done(&description->unread);
}
