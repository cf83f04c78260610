#include "slark/render/cluster.h"

#include "api/conditions.h"
#include "base/text.h"
#include "kube/status.h"

static const KubeResource PROMETHEUS_RULES = {"monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules"};

KubeRef object_ref(ObjectKind kind, const Placement *placement, const char *name)
{
    return (KubeRef){kind == OBJECT_RULE ? &PROMETHEUS_RULES : &KUBE_CONFIG_MAPS, object_namespace(kind, placement),
                     name};
}

bool roles_cover(const Roles *roles, ObjectKind kind)
{
    return kind == OBJECT_DISPLAY ? roles->server : roles->agent;
}

bool cluster_known(Environment *environment)
{
    return kube_informer_state(environment->items, NULL) == KUBE_INFORMER_SYNCED &&
           kube_informer_state(environment->namespaces, NULL) != KUBE_INFORMER_STARTING;
}

const char *slark_absence(Environment *environment, Arena *arena)
{
    const Placement *placement = &environment->settings->placement;
    if (!placement->slark)
        return "the operator runs with --slark=false";
    /* Skipping slark by mistake would be silent; trying it by mistake is not. */
    if (!namespace_missing(environment, placement->collection_namespace))
        return NULL;
    return arena_printf(arena, "there is no namespace %s", placement->collection_namespace);
}

/* A platform's own rules are large, and matter here only by their names. */
static void *decode_rule(cJSON *object)
{
    if (!object_item(OBJECT_RULE, object))
        cJSON_DeleteItemFromObjectCaseSensitive(object, "spec");
    return NULL;
}

static void *decode_collection(cJSON *object)
{
    return slark_config_parse(OBJECT_COLLECTION, json_string(object, "data.config"));
}

static void *decode_display(cJSON *object)
{
    return slark_config_parse(OBJECT_DISPLAY, json_string(object, "data.config"));
}

static void free_config(void *config)
{
    slark_config_free(config);
}

KubeInformer *objects_watch(Loop *loop, ObjectKind kind, const Placement *placement)
{
    static const KubeInformerOptions kinds[OBJECT_KINDS] = {
        [OBJECT_RULE] = {.decode = decode_rule},
        [OBJECT_COLLECTION] = {.selection.label_selector = COLLECTION_LABEL "=true",
                               .decode = decode_collection,
                               .free_value = free_config},
        [OBJECT_DISPLAY] = {.selection.label_selector = DISPLAY_LABEL "=true",
                            .decode = decode_display,
                            .free_value = free_config},
    };
    KubeInformerOptions options = kinds[kind];
    options.selection.collection = object_ref(kind, placement, NULL);
    return loop_watch(loop, options);
}

Obstacle obstacle_of(const Error *error, Arena *arena)
{
    return (Obstacle){error->kind == ERROR_DENIED ? REASON_FORBIDDEN : REASON_API_ERROR,
                      arena_strdup(arena, error->message)};
}

Obstacle objects_unreadable(KubeInformer *informer, ObjectKind kind, const Placement *placement, Arena *arena)
{
    Error error = {0};
    KubeInformerState state = kube_informer_state(informer, &error);
    if (state == KUBE_INFORMER_ABSENT && kind == OBJECT_RULE)
        return (Obstacle){REASON_MISSING_CRD,
                          "the PrometheusRule CRD (prometheusrules.monitoring.coreos.com) is not "
                          "installed; it comes with the Prometheus operator. Billing works without it, "
                          "but more slowly; slark needs the rules. To accept that, set spec.rules.optional"};
    /* Other failures of a synced informer pass by themselves. */
    if (state == KUBE_INFORMER_SYNCED && error.http_status != 403)
        return (Obstacle){0};
    error_prefix(&error, "watching %ss in %s", object_api_kind(kind), object_namespace(kind, placement));
    return obstacle_of(&error, arena);
}

bool item_lacks_rule_crd(const KubeObject *item)
{
    return text_equal(json_string(kube_condition_find(item, CONDITION_READY), "reason"), REASON_MISSING_CRD);
}
