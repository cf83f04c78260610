#include "billing/meter/tally.h"

#include <string.h>

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/meter/labels.h"
#include "billing/meter/points.h"

enum { NAMES_LISTED = 12 };
enum { KEY_OVERHEAD = 96 }; /* bytes that a map needs beside a key */
enum { SAW_USAGE = 1, SAW_LABELS = 2, SAW_COVERAGE = 4 };

typedef struct {
    const char *project, *namespace, *name, *by;
} Identity;

/* One resource or, where its series fill several values of capacity.by, the part of it that fills one. */
typedef struct Entry {
    struct Entry *next;
    const char *project, *namespace, *by; /* interned */
    Attributes *attributes;               /* of the series that was seen last, at `seen` */
    int64_t seen;
    char *packed; /* its points so far */
} Entry;

/* The resources that one labels series describes. That is one resource, unless the labels' mappers leave out a part
 * that those of usage have. */
typedef struct {
    Labelling labelling;
    Entry *entries;
} Group;

struct Tally {
    const Recipe *recipe;
    const char *cluster;
    int64_t hour;
    size_t steps;

    Arena arena;
    Map groups; /* keyed by name, namespace and project, with 0xFF between them */
    Map texts;  /* interned namespaces and projects, whose values lie in the usage's arena */
    LabelSets label_sets;
    Usage usage;
    size_t entries, points_left_out, labelled;
    size_t loose_bytes; /* of keys and points, which lie in no arena */
    Map other_clusters;
    unsigned char *saw;           /* for each step */
    unsigned char saw_throughout; /* at every step, so that no more series need be marked */
    Decimal *fresh, *stored;      /* scratch, a point for each step */
    Buffer scratch;
};

Tally *tally_new(const Recipe *recipe, const char *cluster, int64_t hour)
{
    Tally *tally = xcalloc(1, sizeof *tally);
    *tally = (Tally){.recipe = recipe, .cluster = cluster, .hour = hour, .steps = (size_t)(HOUR / recipe->step)};
    tally->saw = arena_alloc(&tally->arena, tally->steps, 1);
    tally->fresh = arena_alloc(&tally->arena, tally->steps, sizeof(Decimal));
    tally->stored = arena_alloc(&tally->arena, tally->steps, sizeof(Decimal));
    return tally;
}

void tally_freep(Tally **pointer)
{
    Tally *tally = TAKE(*pointer);
    if (!tally)
        return;
    MAP_FOREACH (group, &tally->groups)
        for (Entry *entry = ((Group *)group->value)->entries; entry; entry = entry->next)
            free(entry->packed);
    map_done(&tally->groups);
    map_done(&tally->texts);
    map_done(&tally->other_clusters);
    label_sets_done(&tally->label_sets);
    usage_done(&tally->usage);
    buffer_done(&tally->scratch);
    arena_done(&tally->arena);
    free(tally);
}

static size_t step_of(const Tally *tally, const PromPoint *point)
{
    return (uint32_t)(point->time - tally->hour) / (uint32_t)tally->recipe->step - 1;
}

static void mark_steps(Tally *tally, const PromSeries *series, unsigned char what)
{
    if (tally->saw_throughout & what)
        return;
    ARRAY_FOREACH (point, &series->points)
        tally->saw[step_of(tally, point)] |= what;
    tally->saw_throughout |= series->points.count == tally->steps ? what : 0;
}

static const char *intern(Tally *tally, const char *text)
{
    MapEntry *entry = map_entry(&tally->texts, text);
    if (!entry->value) {
        entry->value = arena_strdup(&tally->usage.arena, text);
        tally->loose_bytes += KEY_OVERHEAD + strlen(text);
    }
    return entry->value;
}

/* "" if the mapper is empty, `fallback` if the series lacks the label. */
static const char *mapped(const PromSeries *series, const char *mapper, const char *fallback)
{
    return !text_empty(mapper) ? text_or(pairs_get(&series->labels, mapper), fallback) : "";
}

bool series_is_of_cluster(const PromSeries *series, const Mappers *mappers, const char *cluster)
{
    const char *named = mapped(series, mappers->cluster, "");
    return series->points.count && (!*named || text_equal(named, cluster));
}

static int fail_without_name(const char *mapper, const PromSeries *series, Error *error)
{
    AUTO(buffer_done) Buffer names = {0};
    ARRAY_FOREACH (label, &series->labels) {
        buffer_separate(&names, ", ");
        buffer_add(&names, label->name);
    }
    return error_set(error, ERROR_INVALID, "a series has no label \"%s\" for mappers.name; it has %.400s", mapper,
                     text_or(names.data, "no labels"));
}

static int check_text(const char *text, const char *label, Error *error)
{
    if (strlen(text) <= TALLY_NAME_LIMIT && text_is_utf8(text))
        return 0;
    return error_set(error, ERROR_INVALID, "the label \"%s\" is over %d bytes or is not UTF-8: \"%.60s\"", label,
                     TALLY_NAME_LIMIT, text);
}

static int identify(const Mappers *mappers, const PromSeries *series, Identity *identity, Error *error)
{
    *identity = (Identity){.project = mapped(series, mappers->project, ""),
                           .namespace = mapped(series, mappers->namespace, UNATTRIBUTED),
                           .name = mapped(series, mappers->name, "")};
    if (!*identity->name)
        return fail_without_name(mappers->name, series, error);
    if (check_text(identity->name, mappers->name, error) < 0 ||
        check_text(identity->namespace, mappers->namespace, error) < 0)
        return -1;
    return check_text(identity->project, mappers->project, error);
}

static int check_count(size_t count, Error *error)
{
    if (count < TALLY_RESOURCE_LIMIT)
        return 0;
    return error_set(error, ERROR_INVALID, "more than %d resources in one hour: aggregate them in the query",
                     TALLY_RESOURCE_LIMIT);
}

/* A label set is a key too, and gets one more copy in the usage. */
static int check_memory(const Tally *tally, Error *error)
{
    size_t bytes = tally->arena.size + tally->usage.arena.size + 3 * tally->label_sets.arena.size + tally->loose_bytes;
    if (bytes <= TALLY_MEMORY_LIMIT)
        return 0;
    return error_set(error, ERROR_INVALID,
                     "one hour's names, labels and points take more than %d MiB: aggregate them in the query",
                     TALLY_MEMORY_LIMIT >> 20);
}

/* Usage and labels meet on the parts of the identity that both sets of mappers read. */
static Group *find_group(Tally *tally, const Identity *identity, Error *error)
{
    const Mappers *usage = &tally->recipe->usage.mappers, *labels = &tally->recipe->labels.mappers;
    Buffer *key = &tally->scratch;
    buffer_truncate(key, 0);
    buffer_add(key, identity->name);
    buffer_add_char(key, '\xFF');
    buffer_add(key, *usage->namespace && (*labels->namespace || !*labels->name) ? identity->namespace : "");
    buffer_add_char(key, '\xFF');
    buffer_add(key, *usage->project && (*labels->project || !*labels->name) ? identity->project : "");

    MapEntry *entry = map_entry(&tally->groups, key->data);
    if (entry->value)
        return entry->value;
    entry->value = arena_alloc(&tally->arena, 1, sizeof(Group));
    tally->loose_bytes += KEY_OVERHEAD + key->length;
    return check_count(map_count(&tally->groups) - 1, error) < 0 ? NULL : entry->value;
}

static Entry *find_entry(Tally *tally, const Identity *identity, Error *error)
{
    Group *group = find_group(tally, identity, error);
    if (!group)
        return NULL;
    const char *project = intern(tally, identity->project), *namespace = intern(tally, identity->namespace);
    const char *by = *identity->by ? intern(tally, identity->by) : NULL;
    for (Entry *entry = group->entries; entry; entry = entry->next)
        if (entry->project == project && entry->namespace == namespace && entry->by == by)
            return entry;
    if (check_count(tally->entries++, error) < 0)
        return NULL;
    Entry *entry = arena_alloc(&tally->arena, 1, sizeof *entry);
    *entry = (Entry){.next = group->entries, .project = project, .namespace = namespace, .by = by};
    return group->entries = entry;
}

static int read_point(const char *text, Decimal *point, Error *error)
{
    bool negative = *text == '-' && !text_equal(text, "-0");
    if (negative || text_equal(text, "NaN") || text_equal(text, "+Inf") || text_equal(text, "Inf"))
        *point = NO_POINT;
    else if (decimal_parse_rounding(text, strlen(text), point, error) < 0)
        return error->kind == ERROR_TOO_LARGE ? error_set(error, ERROR_INVALID, "a value is 1e20 or more")
                                              : error_set(error, ERROR_FAILED, "a value is not a number");
    return 0;
}

static int read_points(Tally *tally, const PromSeries *series, Error *error)
{
    for (size_t i = 0; i < tally->steps; i++)
        tally->fresh[i] = NO_POINT;
    const char *previous = NULL;
    Decimal value = NO_POINT;
    ARRAY_FOREACH (point, &series->points) {
        if (point->value != previous && read_point(point->value, &value, error) < 0)
            return -1;
        previous = point->value;
        tally->points_left_out += !point_present(value);
        size_t step =
            series->points.count == tally->steps ? (size_t)(point - series->points.items) : step_of(tally, point);
        tally->fresh[step] = value;
        tally->saw[step] |= point_present(value) ? SAW_USAGE : 0;
    }
    return 0;
}

/* Folds the points stored so far into the fresh ones. */
static int combine_points(Tally *tally, const char *packed, Error *error)
{
    tally->loose_bytes -= points_unpack(packed, tally->stored, tally->steps);
    for (size_t i = 0; i < tally->steps; i++) {
        Decimal *fresh = &tally->fresh[i], stored = tally->stored[i];
        if (tally->recipe->combine == COMBINE_SUM && point_present(*fresh) && point_present(stored)) {
            if (decimal_add(fresh, stored, error) < 0)
                return -1;
        } else if (decimal_compare(stored, *fresh) > 0) {
            *fresh = stored;
        }
    }
    return 0;
}

static int compare_attributes(const Attributes *left, const Attributes *right)
{
    int order = strcmp(left->node, right->node);
    order = order ? order : strcmp(left->pod, right->pod);
    return order ? order : strcmp(left->device, right->device);
}

/* The latest counts. On a tie the text decides, so that the order of the reply does not. */
static bool supersedes(const Attributes *attributes, int64_t seen, const Entry *entry)
{
    return !entry->attributes ||
           (seen != entry->seen ? seen > entry->seen : compare_attributes(attributes, entry->attributes) > 0);
}

static int note_attributes(Tally *tally, Entry *entry, const PromSeries *series, Error *error)
{
    const AttributeMappers *mappers = &tally->recipe->mappers;
    Attributes found = NO_ATTRIBUTES;
    found.pod = mapped(series, mappers->pod, "");
    found.device = mapped(series, mappers->device, "");
    found.node = mapped(series, mappers->node, "");
    int64_t seen = series->points.items[series->points.count - 1].time;
    if ((!*found.pod && !*found.device && !*found.node) || !supersedes(&found, seen, entry))
        return 0;
    if (check_text(found.pod, mappers->pod, error) < 0 || check_text(found.device, mappers->device, error) < 0 ||
        check_text(found.node, mappers->node, error) < 0)
        return -1;
    Arena *arena = &tally->usage.arena;
    found.pod = arena_strdup(arena, found.pod);
    found.device = arena_strdup(arena, found.device);
    found.node = intern(tally, found.node);
    entry->attributes = entry->attributes ? entry->attributes : arena_alloc(arena, 1, sizeof found);
    *entry->attributes = found;
    entry->seen = seen;
    return 0;
}

int tally_add_usage(Tally *tally, const PromSeries *series, Error *error)
{
    const Mappers *mappers = &tally->recipe->usage.mappers;
    if (!series_is_of_cluster(series, mappers, tally->cluster)) {
        if (series->points.count && map_count(&tally->other_clusters) < NAMES_LISTED)
            map_entry(&tally->other_clusters, mapped(series, mappers->cluster, ""));
        return 0;
    }
    Identity identity;
    if (identify(mappers, series, &identity, error) < 0)
        return -1;
    identity.by = mapped(series, tally->recipe->capacity.by, "");
    Entry *entry = find_entry(tally, &identity, error);
    if (!entry || note_attributes(tally, entry, series, error) < 0)
        return -1;
    if (read_points(tally, series, error) < 0 || (entry->packed && combine_points(tally, entry->packed, error) < 0))
        return error_wrap(error, "resource %.200s", identity.name);

    buffer_truncate(&tally->scratch, 0);
    points_pack(tally->fresh, tally->steps, &tally->scratch);
    entry->packed = xrealloc(entry->packed, tally->scratch.length, 1);
    memcpy(entry->packed, tally->scratch.data, tally->scratch.length);
    tally->loose_bytes += tally->scratch.length;
    return check_memory(tally, error);
}

int tally_add_labels(Tally *tally, const PromSeries *series, Error *error)
{
    const Mappers *mappers = &tally->recipe->labels.mappers;
    if (!series_is_of_cluster(series, mappers, tally->cluster))
        return 0;
    Identity identity;
    Group *group = identify(mappers, series, &identity, error) < 0 ? NULL : find_group(tally, &identity, error);
    mark_steps(tally, series, SAW_LABELS);
    if (!group)
        return -1;
    if (labelling_add(&group->labelling, &tally->label_sets, series, error) < 0)
        return error_wrap(error, "resource %.200s", identity.name);
    return check_memory(tally, error);
}

void tally_add_coverage(Tally *tally, const PromSeries *series)
{
    /* An exporter that runs in another cluster vouches for nothing here. */
    if (series_is_of_cluster(series, &tally->recipe->usage.mappers, tally->cluster))
        mark_steps(tally, series, SAW_COVERAGE);
}

static int sum_fresh_points(const Tally *tally, Resource *resource, Error *error)
{
    resource->sum = (Decimal){0};
    resource->points = 0;
    for (size_t i = 0; i < tally->steps; i++) {
        if (!point_present(tally->fresh[i]))
            continue;
        if (decimal_add(&resource->sum, tally->fresh[i], error) < 0)
            return -1;
        resource->points++;
    }
    return 0;
}

/* Takes the points of the entry, and of the resource's other parts after it. */
static int add_resource(Tally *tally, const MapEntry *keyed, Entry *first, Fills *fills, Error *error)
{
    const LabelSet *labels = ((const Group *)keyed->value)->labelling.set;
    Resource resource = {.account = {first->project, first->namespace, intern(tally, labels ? labels->json : "{}"), ""},
                         .name = arena_strndup(&tally->usage.arena, keyed->key, strcspn(keyed->key, "\xFF"))};
    const Entry *latest = first;
    points_unpack(first->packed, tally->fresh, tally->steps);
    for (Entry *part = first; part; part = part->next) {
        if (part->project != first->project || part->namespace != first->namespace)
            continue;
        Decimal before = resource.sum;
        if ((part != first && combine_points(tally, part->packed, error) < 0) ||
            sum_fresh_points(tally, &resource, error) < 0)
            return error_wrap(error, "resource %.200s", resource.name);
        if (!text_empty(tally->recipe->capacity.by))
            *ARRAY_PUSH(fills) = (Fill){before, resource.sum, text_or(part->by, "")};
        latest = part->attributes && supersedes(part->attributes, part->seen, latest) ? part : latest;
        free(TAKE(part->packed));
    }
    resource.attributes = latest->attributes;
    if (resource.points)
        *ARRAY_PUSH(&tally->usage.resources) = resource;
    tally->labelled += resource.points && labels;
    return 0;
}

static void describe_steps(Tally *tally)
{
    Usage *usage = &tally->usage;
    char *steps = arena_alloc(&usage->arena, tally->steps + 1, 1);
    bool labels_expected = *tally->recipe->labels.query;
    for (size_t i = 0; i < tally->steps; i++) {
        unsigned char saw = tally->saw[i];
        steps[i] = (char)(saw & SAW_COVERAGE ? (saw & SAW_USAGE ? STEP_BOTH : STEP_IDLE)
                                             : (saw & SAW_USAGE ? STEP_USAGE : STEP_NOTHING));
        usage->unlabelled_steps += labels_expected && (saw & SAW_USAGE) && !(saw & SAW_LABELS);
    }
    usage->coverage = (Coverage){steps, .checked = *tally->recipe->coverage, .missing = ""};
    if (labels_expected && tally->labelled < usage->resources.count)
        usage->coverage.unlabelled = tally->labelled ? UNLABELLED_SOME : UNLABELLED_ALL;
}

static void write_note(Tally *tally)
{
    AUTO(buffer_done) Buffer note = {0};
    AUTO(array_done) Strings clusters = map_sorted_keys(&tally->other_clusters);
    if (!tally->entries && clusters.count) {
        buffer_printf(&note, "no series is of cluster \"%s\"; the clusters seen are", tally->cluster);
        ARRAY_FOREACH (cluster, &clusters)
            buffer_printf(&note, "%s \"%.63s\"", cluster == clusters.items ? "" : ",", *cluster);
    }
    if (tally->points_left_out)
        buffer_printf(&note, "%zu NaN, infinite or negative points were left out", tally->points_left_out);
    size_t resources = tally->usage.resources.count, unattributed = 0;
    ARRAY_FOREACH (resource, &tally->usage.resources)
        unattributed += text_equal(resource->account.namespace, UNATTRIBUTED);
    if (unattributed) {
        buffer_separate(&note, "; ");
        buffer_printf(&note, "%zu of %zu resources have no label \"%s\" and are billed to " UNATTRIBUTED, unattributed,
                      resources, tally->recipe->usage.mappers.namespace);
    }
    if (tally->labelled && tally->labelled < resources) {
        buffer_separate(&note, "; ");
        buffer_printf(&note, "the labels query gave nothing for %zu of %zu resources", resources - tally->labelled,
                      resources);
    }
    char text[ERROR_MESSAGE_SIZE];
    text_copy(text, sizeof text, note.data);
    tally->usage.note = arena_strdup(&tally->usage.arena, text);
}

int tally_finish(Tally *tally, Usage *usage, Fills *fills, Error *error)
{
    /* Each key makes room for the resources that follow it. */
    for (MapEntry *keyed; (keyed = map_first(&tally->groups)); map_drop(&tally->groups, keyed)) {
        for (Entry *entry = ((Group *)keyed->value)->entries; entry; entry = entry->next) {
            if (entry->packed && add_resource(tally, keyed, entry, fills, error) < 0)
                return -1;
        }
    }
    describe_steps(tally);
    write_note(tally);
    tally->usage.type = tally->recipe->type;
    tally->usage.start = tally->hour;
    tally->usage.step = tally->recipe->step;
    *usage = tally->usage;
    tally->usage = (Usage){0};
    return 0;
}
