#include "slark/restart/component.h"

#include "api/conditions.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "slark/restart/pods.h"

enum {
    REFUSED_RETRY_MILLISECONDS = 3000, /* nothing that is watched tells when a disruption budget has room again */
    PATIENCE_MILLISECONDS = 5 * 60 * 1000,
};

static Metric RESTARTS = {"restarts_total", METRIC_COUNTER, "Pods of slark that were evicted.",
                          .labels = {"component"}};

/* What one pass has gathered. */
typedef struct {
    Content content;
    const KubeObject *malformed; /* the first such ConfigMap */
    const char *selector;
    Pods pods;
} Scene;

static void scene_done(Scene *scene)
{
    array_done(&scene->content.parts);
    array_done(&scene->pods);
}

static const char *component_name(ObjectKind kind)
{
    return kind == OBJECT_COLLECTION ? "agent" : "server";
}

Component component_new(Environment *environment, ObjectKind kind)
{
    const Placement *placement = &environment->settings->placement;
    bool agent = kind == OBJECT_COLLECTION;
    metric_add(&RESTARTS, LABELS(component_name(kind)), 0);
    return (Component){
        .environment = environment,
        .kind = kind,
        .selector = agent ? placement->agent_selector : placement->server_selector,
        .fallback_selector = agent ? "" : placement->server_fallback_selector,
        .store = {environment, .name = agent ? OPERATOR_NAME "-agent-restarts" : OPERATOR_NAME "-server-restarts"},
    };
}

static const char *pod_namespace(const Component *component)
{
    return component->environment->settings->placement.collection_namespace;
}

/* The pods' informers only wake the loop. */
static void start_watching(Component *component, Loop *loop)
{
    component->configs = objects_watch(loop, component->kind, &component->environment->settings->placement);
    const char *selectors[] = {component->selector, component->fallback_selector};
    for (size_t i = 0; i < COUNT_OF(selectors); i++)
        if (!text_empty(selectors[i]))
            loop_watch(loop,
                       (KubeInformerOptions){.selection = {.collection = {&KUBE_PODS, pod_namespace(component), NULL},
                                                           .label_selector = selectors[i],
                                                           .metadata_only = true}});
}

static void warn_of_malformed(const Component *component, const KubeObject *object, Arena *arena)
{
    const SlarkConfig *config = object->value;
    const char *note = arena_printf(arena, "%s; pods with %s are not restarted until this is mended", config->problem,
                                    component->selector);
    kube_recorder_send(
        component->environment->recorder, &KUBE_CONFIG_MAPS, object,
        (KubeEvent){.warning = true, .action = "Restart", .reason = REASON_MALFORMED_CONFIG, .note = note});
}

static Digest digest_of_set(Strings *digests)
{
    ARRAY_SORT(digests, strings_compare);
    AUTO(buffer_done) Buffer all = {0};
    ARRAY_FOREACH (digest, digests)
        buffer_add(&all, *digest);
    return digest_of(buffer_text(&all), all.length);
}

/* The same entries in another order, or in other ConfigMaps, are no change to slark. */
static void read_content(Component *component, Progress *progress, Scene *scene)
{
    Content *content = &scene->content;
    AUTO(array_done) Strings statements = {0};
    ARRAY_FOREACH (each, &progress->configs) {
        const KubeObject *object = *each;
        const SlarkConfig *config = object->value;
        bool generated = object_item(component->kind, object->json) && object_owner(object->json);
        *ARRAY_PUSH(&content->parts) = config->digest.text;
        ARRAY_FOREACH (statement, &config->statements)
            *ARRAY_PUSH(&statements) = *statement;
        if (generated && object->created > content->newest_generated)
            content->newest_generated = object->created;
        if (config->problem && !scene->malformed)
            scene->malformed = object;
        if (config->problem && !generated)
            warn_of_malformed(component, object, &progress->arena);
    }
    content->former_digest = arena_strdup(&progress->arena, digest_of_set(&content->parts).text);

    Digest digest = digest_of_set(&statements);
    if (!text_equal(digest.text, component->digest.text))
        component->changed_at = component->evicted_at = clock_monotonic();
    component->digest = digest;
    content->digest = component->digest.text;
}

static int find_pods(const Component *component, Progress *progress, Scene *scene, Error *error)
{
    KubeClient *client = component->environment->client;
    Rollout *rollout = &progress->rollout;
    if (pods_list(client, pod_namespace(component), component->selector, &progress->arena, &scene->pods, error) < 0)
        return -1;
    /* Between an eviction and its replacement there may be no pod, and the fallback may select something else. */
    rollout->fallback = scene->pods.count == 0 && !text_empty(component->fallback_selector) &&
                        (rollout->fallback || !rollout_under_way(rollout));
    scene->selector = rollout->fallback ? component->fallback_selector : component->selector;
    if (!rollout->fallback)
        return 0;
    return pods_list(client, pod_namespace(component), scene->selector, &progress->arena, &scene->pods, error);
}

static Obstacle describe(Step step, const Scene *scene, Arena *arena)
{
    switch (step.kind) {
    case STEP_AWAIT_REPAIR:
        return (Obstacle){REASON_MALFORMED_CONFIG,
                          arena_printf(arena, "pods with %s are not restarted while ConfigMap %s/%s is malformed: %s",
                                       scene->selector, scene->malformed->namespace, scene->malformed->name,
                                       ((const SlarkConfig *)scene->malformed->value)->problem)};
    case STEP_AWAIT_QUIET:
        return (Obstacle){REASON_RESTART_PENDING,
                          arena_printf(arena, "pods with %s restart once the config stops changing", scene->selector)};
    case STEP_EVICT:
    case STEP_AWAIT_REPLACEMENT:
        return (Obstacle){REASON_RESTARTING,
                          arena_printf(arena, "waiting for a pod with %s to replace the evicted one", scene->selector)};
    case STEP_AWAIT_READY:
        return (Obstacle){REASON_RESTARTING, arena_printf(arena, "waiting for pod %s to become ready", step.pod->name)};
    case STEP_AWAIT_PERSON:
        return (Obstacle){REASON_NO_CONTROLLER,
                          arena_printf(arena,
                                       "pod %s has an old config and no controller to replace it; restart it by hand",
                                       step.pod->name)};
    case STEP_DONE:
        break;
    }
    return (Obstacle){0};
}

static void record_on_pod(const Component *component, const Pod *pod, KubeEvent event)
{
    KubeObject object = {
        .namespace = pod_namespace(component), .name = pod->name, .uid = pod->uid, .resource_version = ""};
    kube_recorder_send(component->environment->recorder, &KUBE_PODS, &object, event);
}

static int evict(Component *component, const Pod *pod, Progress *progress, Error *error)
{
    KubeRef ref = {&KUBE_PODS, pod_namespace(component), pod->name};
    if (kube_evict(component->environment->client, ref, pod->uid, error) == 0) {
        const char *note = component->kind == OBJECT_COLLECTION ? "evicted to load the changed collection config"
                                                                : "evicted to load the changed display config";
        metric_add(&RESTARTS, LABELS(component_name(component->kind)), 1);
        log_info("pod %s/%s %s", ref.namespace, ref.name, note);
        record_on_pod(component, pod, (KubeEvent){.action = "Restart", .reason = REASON_CONFIG_CHANGED, .note = note});
        component->evicted_at = clock_monotonic();
        progress->again = PATIENCE_MILLISECONDS;
        return 0;
    }
    error_prefix(error, "evicting pod %s", pod->name);
    if (error->http_status != 429)
        return -1;
    progress->hold = (Obstacle){REASON_EVICTION_REFUSED, arena_strdup(&progress->arena, error->message)};
    progress->again = REFUSED_RETRY_MILLISECONDS;
    record_on_pod(component, pod, (KubeEvent){true, "Restart", progress->hold.reason, progress->hold.message});
    return 0;
}

static int advance(Component *component, Progress *progress, Error *error)
{
    AUTO(scene_done) Scene scene = {0};
    Rollout *rollout = &progress->rollout;
    bool witnessed;
    read_content(component, progress, &scene);
    if (store_load(&component->store, &scene.content, rollout, &witnessed, error) < 0 ||
        find_pods(component, progress, &scene, error) < 0)
        return -1;

    int64_t now = clock_monotonic();
    int64_t until_quiet = component->changed_at + component->environment->settings->restart_delay * 1000 - now;
    int64_t until_overdue = component->evicted_at + PATIENCE_MILLISECONDS - now;
    rollout_observe(rollout, &scene.content, &scene.pods, witnessed);
    Step step = rollout_advance(
        rollout, &scene.content, &scene.pods,
        (Circumstances){.malformed = scene.malformed, .quiet = until_quiet <= 0, .overdue = until_overdue <= 0});
    if (store_save(&component->store, rollout, error) < 0)
        return -1;

    progress->hold = describe(step, &scene, &progress->arena);
    if (step.kind == STEP_AWAIT_QUIET)
        progress->again = until_quiet;
    else if (step.kind != STEP_DONE && until_overdue > 0)
        progress->again = until_overdue;
    if (scene.pods.count == 0)
        progress->no_pods = arena_printf(&progress->arena, "no pod in %s has %s, so none was restarted",
                                         pod_namespace(component), component->selector);
    return step.kind == STEP_EVICT ? evict(component, step.pod, progress, error) : 0;
}

int component_reconcile(Component *component, Loop *loop, Progress *progress, Error *error)
{
    if (!component->configs)
        start_watching(component, loop);
    progress->known = kube_informer_state(component->configs, NULL) != KUBE_INFORMER_STARTING;
    if (!progress->known)
        return 0;
    progress->hold = objects_unreadable(component->configs, component->kind,
                                        &component->environment->settings->placement, &progress->arena);
    if (progress->hold.reason)
        return 0;
    progress->configs = kube_informer_list(component->configs);
    if (advance(component, progress, error) == 0)
        return 0;
    progress->hold = obstacle_of(error, &progress->arena);
    return -1;
}

void component_done(Component *component)
{
    store_done(&component->store);
}

void progress_done(Progress *progress)
{
    kube_objects_done(&progress->configs);
    rollout_done(&progress->rollout);
    arena_done(&progress->arena);
}
