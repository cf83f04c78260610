#include "slark/render/controller.h"

#include "api/conditions.h"
#include "base/thread.h"
#include "slark/render/grants.h"
#include "slark/render/pass.h"
#include "slark/render/writer.h"

/* To watch a ConfigMap that lacks slark's label would be to cache every ConfigMap of its namespace. */
enum { UNWATCHED_RIVAL_MILLISECONDS = 1000 };

struct RenderController {
    Environment *environment;
    Loop *loop;
    Publisher *publisher;
    KubeInformer *informers[OBJECT_KINDS]; /* each starts when first needed, as there may be no rights until then */
    Grants grants;
    Map verified;
};

/* One that was orphaned, or applied from the output of `render`, is as good as hand-written until its item comes. */
static bool is_hand_written(ObjectKind kind, const KubeObject *object, const KubeObjects *items)
{
    const char *item = object_item(kind, object->json);
    return !item || (!object_owner(object->json) && !kube_objects_find(items, "", item));
}

/* Kinds outside the roles are watched too, so that every process sees the same conflicts and writes the same status.
 * False until the informer's first list has ended. */
static bool survey_kind(RenderController *controller, Pass *pass, ObjectKind kind, const KubeObjects *items)
{
    const Settings *settings = controller->environment->settings;
    if (kind != OBJECT_RULE && pass->slark_absence)
        return true;
    if (!controller->informers[kind])
        controller->informers[kind] = objects_watch(controller->loop, kind, &settings->placement);
    KubeInformer *informer = controller->informers[kind];
    if (kube_informer_state(informer, NULL) == KUBE_INFORMER_STARTING)
        return false;

    Survey *survey = &pass->surveys[kind];
    survey->managed = roles_cover(&settings->roles, kind);
    survey->unreadable = objects_unreadable(informer, kind, &settings->placement, &pass->arena);
    survey->objects = kube_informer_list(informer);
    ARRAY_FOREACH (object, &survey->objects)
        if (kind != OBJECT_RULE && is_hand_written(kind, *object, items))
            rivals_add(&survey->rivals, (*object)->namespace, (*object)->name, (*object)->value);
    return true;
}

static void collect_garbage(Pass *pass, ObjectKind kind, const KubeObjects *items)
{
    const Survey *survey = &pass->surveys[kind];
    if (!survey->managed || survey->unreadable.reason)
        return;
    ARRAY_FOREACH (object, &survey->objects) {
        const char *name = object_item(kind, (*object)->json);
        if (!name || !object_owner((*object)->json) || (*object)->deleting)
            continue;
        const KubeObject *item = kube_objects_find(items, "", name);
        Error error;
        if ((!item || item->deleting) && object_collect(pass->environment, kind, name, &error) < 0)
            pass->failure = error;
    }
}

static void reconcile_items(RenderController *controller, Pass *pass, const KubeObjects *objects)
{
    AUTO(array_done) BillingItems items = billing_items_of(objects);
    AUTO(verdicts_done) Verdicts verdicts = grants_resolve(&controller->grants, &items, &pass->arena);
    ARRAY_FOREACH (verdict, &verdicts.verdicts)
        if (!stop_requested())
            pass_reconcile_item(pass, kube_objects_find(objects, "", verdict->item->name), verdict);
    map_done(&controller->verified);
    controller->verified = pass->verified;
    pass->verified = (Map){0};
}

static int64_t run_pass(void *context, const char *key, Error *error)
{
    (void)key;
    RenderController *controller = context;
    Environment *environment = controller->environment;
    if (!cluster_known(environment))
        return 0;

    AUTO(kube_objects_done) KubeObjects items = kube_informer_list(environment->items);
    AUTO(pass_done)
    Pass pass = {
        .environment = environment, .publisher = controller->publisher, .verified_before = &controller->verified};
    pass.slark_absence = slark_absence(environment, &pass.arena);
    bool surveyed = true;
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        surveyed &= survey_kind(controller, &pass, kind, &items);
    if (!surveyed)
        return 0;

    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        collect_garbage(&pass, kind, &items);
    reconcile_items(controller, &pass, &items);

    if (publisher_end_pass(controller->publisher, error) < 0)
        return -1;
    if (pass.failure.kind) {
        *error = pass.failure;
        return -1;
    }
    return pass.unwatched_rival ? UNWATCHED_RIVAL_MILLISECONDS : 0;
}

RenderController *render_controller_start(Environment *environment)
{
    RenderController *controller = xcalloc(1, sizeof *controller);
    controller->environment = environment;
    controller->publisher = publisher_new(environment, OPERATOR_NAME "-render");
    loop_start(
        &controller->loop, environment,
        &(LoopOptions){.name = "render", .pass = run_pass, .context = controller, .conditions = {CONDITION_READY}});
    return controller;
}

void render_controller_free(RenderController *controller)
{
    if (!controller)
        return;
    loop_free(controller->loop);
    publisher_free(controller->publisher);
    grants_done(&controller->grants);
    map_done(&controller->verified);
    free(controller);
}
