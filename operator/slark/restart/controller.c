#include "slark/restart/controller.h"

#include "api/conditions.h"
#include "base/text.h"
#include "base/thread.h"
#include "runtime/publisher.h"
#include "slark/restart/component.h"

/* Every pass asks the API server, so a burst of changes shares one. */
enum { GATHER_MILLISECONDS = 100 };
enum { RETRY_MILLISECONDS = 10000, COMPONENT_LIMIT = 2 };

struct RestartController {
    Environment *environment;
    Loop *loop;
    Publisher *publisher;
    Component components[COMPONENT_LIMIT]; /* those of the roles */
    size_t count;
    KubeInformer *stores; /* wakes the loop to write again a state that someone has deleted */
};

typedef struct {
    Arena arena;
    const char *slark_absence;
    Progress progress[COMPONENT_LIMIT];
} Round;

static void round_done(Round *round)
{
    for (size_t i = 0; i < COMPONENT_LIMIT; i++)
        progress_done(&round->progress[i]);
    arena_done(&round->arena);
}

/* What keeps the component's pods from having this item's config. Another item's change is no such thing. */
static Obstacle hold_on(const Component *component, const Progress *progress, const KubeObject *item)
{
    ObjectName name = object_name(component->kind, item->name);
    const char *namespace = object_namespace(component->kind, &component->environment->settings->placement);
    const KubeObject *object = kube_objects_find(&progress->configs, namespace, name.text);
    if (object && strings_contain(&progress->rollout.loaded, ((const SlarkConfig *)object->value)->digest.text))
        return (Obstacle){0};
    bool listed = json_find(json_get(item->json, "status.generated"), "name", name.text);
    if (!object && listed && !progress->hold.reason)
        return (Obstacle){REASON_RESTART_PENDING, "its ConfigMap is being written"};
    return progress->hold;
}

static bool config_withheld(const KubeObject *item)
{
    bool has_config = json_find(json_get(item->json, "status.generated"), "kind", "ConfigMap");
    return !text_equal(kube_condition_status(item, CONDITION_READY), "True") &&
           !(has_config && item_lacks_rule_crd(item));
}

static KubeCondition judge(const RestartController *controller, const Round *round, const KubeObject *item)
{
    if (round->slark_absence)
        return (KubeCondition){CONDITION_SLARK_RELOADED, "True", REASON_SKIPPED, round->slark_absence};
    if (((const BillingItem *)item->value)->without_slark)
        return (KubeCondition){CONDITION_SLARK_RELOADED, "True", REASON_SKIPPED, "the item has slark: false"};
    if (config_withheld(item))
        return (KubeCondition){CONDITION_SLARK_RELOADED, "False", REASON_NOT_APPLIED,
                               "the item is not applied in full; see condition Ready"};
    KubeCondition condition = {CONDITION_SLARK_RELOADED, "True", REASON_RELOADED, "slark's pods have this config"};
    for (size_t i = 0; i < controller->count; i++) {
        Obstacle hold = hold_on(&controller->components[i], &round->progress[i], item);
        if (hold.reason)
            return (KubeCondition){CONDITION_SLARK_RELOADED, "False", hold.reason, hold.message};
        if (round->progress[i].no_pods && !round->progress[i].hold.reason)
            condition = (KubeCondition){CONDITION_SLARK_RELOADED, "True", REASON_NO_PODS, round->progress[i].no_pods};
    }
    return condition;
}

static int publish(RestartController *controller, const Round *round, const KubeObjects *items, Error *error)
{
    ARRAY_FOREACH (item, items) {
        /* Until the present spec has been rendered, the ConfigMaps say nothing about it. */
        if ((*item)->deleting || !kube_condition_status(*item, CONDITION_READY))
            continue;
        KubeCondition condition = judge(controller, round, *item);
        publisher_submit(controller->publisher, *item, cJSON_CreateObject(), &condition, 1);
    }
    return publisher_end_pass(controller->publisher, error);
}

static void watch_stores(RestartController *controller)
{
    KubeSelection selection = {.collection = {&KUBE_CONFIG_MAPS, controller->environment->settings->namespace, NULL},
                               .label_selector = STORE_LABEL,
                               .metadata_only = true};
    if (!controller->stores)
        controller->stores = loop_watch(controller->loop, (KubeInformerOptions){.selection = selection});
}

static int64_t run_pass(void *context, const char *key, Error *error)
{
    RestartController *controller = context;
    Environment *environment = controller->environment;
    if (controller->count == 0 || !cluster_known(environment))
        return 0;

    /* Before the ConfigMaps, which are written before the status that tells of them. */
    AUTO(kube_objects_done) KubeObjects items = kube_informer_list(environment->items);
    AUTO(round_done) Round round = {0};
    round.slark_absence = slark_absence(environment, &round.arena);
    bool known = true, failed = false;
    int64_t again = 0;
    for (size_t i = 0; i < controller->count && !round.slark_absence; i++) {
        Progress *progress = &round.progress[i];
        Error failure;
        watch_stores(controller);
        if (component_reconcile(&controller->components[i], controller->loop, progress, &failure) < 0) {
            failed = true;
            *error = failure;
        }
        known &= progress->known;
        if (progress->again > 0 && (again == 0 || progress->again < again))
            again = progress->again;
    }
    if (known)
        environment->baseline_taken = true;
    if (known && !stop_requested() && publish(controller, &round, &items, error) < 0)
        return -1;
    if (!failed || again == 0)
        return failed ? -1 : again;
    /* Backing off for one component would hold up the other's restart. */
    log_queue_error("restart", key, error);
    return again < RETRY_MILLISECONDS ? again : RETRY_MILLISECONDS;
}

RestartController *restart_controller_start(Environment *environment)
{
    RestartController *controller = xcalloc(1, sizeof *controller);
    controller->environment = environment;
    controller->publisher = publisher_new(environment, OPERATOR_NAME "-restart");
    for (ObjectKind kind = OBJECT_COLLECTION; kind <= OBJECT_DISPLAY; kind++)
        if (roles_cover(&environment->settings->roles, kind))
            controller->components[controller->count++] = component_new(environment, kind);
    environment->baseline_taken = controller->count == 0;
    loop_start(&controller->loop, environment,
               &(LoopOptions){.name = "restart",
                              .pass = run_pass,
                              .context = controller,
                              .delay = GATHER_MILLISECONDS,
                              .conditions = {CONDITION_READY, CONDITION_SLARK_RELOADED}});
    return controller;
}

void restart_controller_free(RestartController *controller)
{
    if (!controller)
        return;
    loop_free(controller->loop);
    publisher_free(controller->publisher);
    for (size_t i = 0; i < controller->count; i++)
        component_done(&controller->components[i]);
    free(controller);
}
