#include "health/doctor/census.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/attribute/describe.h"
#include "billing/attribute/dimensions.h"

#define POD_COLUMN "slark_pod"
#define NODE_COLUMN "slark_node"

/* Every step of a listing divides it. */
#define ALIGNMENT (5 * MINUTE)

static bool is_own(const Inventory *inventory, const Reading *reading)
{
    return text_equal(reading->cluster->name, inventory->settings->cluster_name);
}

Account census_account(const Inventory *inventory, const Reading *reading, const Pairs *row)
{
    const Mappers *mappers = &reading->live.usage.mappers;
    const char *namespace = text_or(pairs_get(row, PROBE_NAMESPACE), *mappers->namespace ? UNATTRIBUTED : "");
    const char *project = pairs_get(row, PROBE_PROJECT);
    if (!*mappers->project && is_own(inventory, reading))
        project = map_get(&inventory->projects, namespace);
    return (Account){text_or(project, ""), namespace, .labels = ""};
}

/* An hour that has just begun holds only the present. */
ListingLoan census_loan(ListingCache *listings, const Probe *probe, const Cluster *cluster)
{
    return (ListingLoan){listings, &probe->prom, cluster->name, .hour = probe->now / ALIGNMENT * ALIGNMENT};
}

/* No dimension depends on a workload. */
static const Listing *borrow_all_but_owners(void *loan, ListingKind kind, const Strings *keys)
{
    static const Listing none;
    bool owners = kind == LISTING_POD_OWNER || kind == LISTING_REPLICASET_OWNER || kind == LISTING_JOB_OWNER;
    return owners ? &none : listing_borrow(loan, kind, keys);
}

static void add_resource(Usage *usage, Account account, const Pairs *row)
{
    Resource *resource = ARRAY_PUSH(&usage->resources);
    *resource = (Resource){.account = account, .name = text_or(pairs_get(row, PROBE_NAME), "")};
    usage_attributes(usage, resource)->pod = text_or(pairs_get(row, POD_COLUMN), "");
    resource->attributes->node = text_or(pairs_get(row, NODE_COLUMN), "");
}

static const char *add_usage(const Inventory *inventory, const Reading *reading, Usage *usage)
{
    const Recipe *recipe = &reading->live;
    const Mappers *mappers = &recipe->usage.mappers;
    const Answer *answer = probe_group(reading->probe, recipe->usage.query,
                                       COLUMNS({PROBE_CLUSTER, mappers->cluster}, {PROBE_PROJECT, mappers->project},
                                               {PROBE_NAMESPACE, mappers->namespace}, {PROBE_NAME, mappers->name},
                                               {POD_COLUMN, recipe->mappers.pod}, {NODE_COLUMN, recipe->mappers.node}));
    ARRAY_FOREACH (row, &answer->rows)
        if (row_is_of_cluster(row, reading->cluster->name))
            add_resource(usage, census_account(inventory, reading, row), row);
    return answer->failure;
}

static const char *add_capacity(const Reading *reading, Usage *usage)
{
    const Recipe *recipe = &reading->live;
    const Answer *answer =
        reading_group(reading, recipe->capacity.query, reading->expanded.capacity.query,
                      COLUMNS({PROBE_CLUSTER, recipe->usage.mappers.cluster}, {PROBE_NAME, recipe->capacity.by},
                              {NODE_COLUMN, recipe->mappers.node}));
    ARRAY_FOREACH (row, &answer->rows)
        if (row_is_of_cluster(row, reading->cluster->name))
            add_resource(usage, (Account){IDLE, IDLE, "", ""}, row);
    return answer->failure;
}

static void attribute(const Inventory *inventory, ListingCache *listings, const Reading *reading, Usage *usage)
{
    const Dimensions *dimensions = &reading->model->dimensions;
    bool own = is_own(inventory, reading), lacks_projects = !own && !*reading->live.usage.mappers.project;
    AUTO(listing_loan_done) ListingLoan loan = census_loan(listings, reading->probe, reading->cluster);
    loan.cluster = (ListingCluster){reading->live.usage.mappers.cluster, reading->cluster->name};
    const Inquiry inquiry = {dimensions, !own, lacks_projects ? inventory->settings->project_label : NULL,
                             borrow_all_but_owners, &loan};
    AUTO(description_done) Description description = usage_describe(usage, &inquiry);
    dimensions_assign(dimensions, &(Knowledge){&description.read, &description.unread, own ? &inventory->labels : NULL},
                      usage);
}

static const char *key_of(const char *namespace, const char *name, Buffer *key)
{
    buffer_truncate(key, 0);
    buffer_printf(key, "%s\xFF%s", namespace, name);
    return key->data;
}

const char *census_take(const Inventory *inventory, ListingCache *listings, const Reading *reading, const Price *price,
                        Census *census)
{
    Usage *usage = &census->usage;
    usage->start = hour_from(reading->probe->now);
    const char *failure = is_own(inventory, reading) ? inventory->namespaces_failure : NULL;
    if (!failure)
        failure = add_usage(inventory, reading, usage);
    if (!failure && price->idle && *reading->live.capacity.query)
        failure = add_capacity(reading, usage);
    if (failure)
        return failure;
    attribute(inventory, listings, reading, usage);
    AUTO(buffer_done) Buffer key = {0};
    ARRAY_FOREACH (resource, &usage->resources)
        map_entry(&census->resources, key_of(resource->account.namespace, resource->name, &key))->value = resource;
    return NULL;
}

const Resource *census_find(const Census *census, const char *namespace, const char *name)
{
    AUTO(buffer_done) Buffer key = {0};
    return map_get(&census->resources, key_of(namespace, name, &key));
}

void census_done(Census *census)
{
    map_done(&census->resources);
    usage_done(&census->usage);
}
