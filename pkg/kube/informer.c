#include "kube/informer.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/metrics.h"
#include "base/text.h"
#include "base/thread.h"
#include "kube/backoff.h"
#include "kube/cache.h"
#include "kube/list.h"
#include "kube/watch.h"

/* Watches are short so that a half-open connection is soon found out. A quiet one shows that it works only by ending,
 * so the first after a failure is shorter still. */
enum { WATCH_SECONDS = 60, WATCH_SPREAD_SECONDS = 15, PROBE_SECONDS = 2, SHORTEST_WATCH_MS = 1000 };

/* Asking a server that is down, or for a resource that it lacks, costs it nothing. */
static const KubeBackoff EAGER = {.first = 200, .longest = 4000, .jitter = 0.5};
static const KubeBackoff POLITE = {.first = 500, .longest = 30000, .jitter = 0.5};

static Metric EVENTS = {"watch_events_total", METRIC_COUNTER, "Changes that watches delivered.",
                        .labels = {"resource"}};
static Metric FAILURES = {"watch_failures_total", METRIC_COUNTER, "Lists and watches that failed.",
                          .labels = {"resource"}};

typedef struct {
    KubeListener *listener;
    void *context;
} Subscription;

struct KubeInformer {
    KubeClient *client;
    KubeInformerOptions options;
    Arena arena; /* holds the text of `options` */
    KubeResource resource;
    pthread_t thread;
    bool running;

    /* The informer's thread alone writes the cache, the state and the failure, so it reads them without the mutex. */
    pthread_mutex_t mutex;
    KubeCache cache;
    KubeInformerState state;
    Error failure;
    ARRAY(Subscription) subscriptions;
};

/* What the thread carries from one request to the next. */
typedef struct {
    KubeInformer *informer;
    KubeWatch watch;
    KubeCache listed;  /* the list under way */
    bool must_list;    /* the watch has no version to go on from */
    bool watch_failed; /* the present failure is a watch's, which a good list does not disprove */
    int failures;      /* in a row, and alike */
    int failure_status;
} Reflector;

KubeInformer *kube_informer_new(KubeClient *client, const KubeInformerOptions *options)
{
    KubeInformer *informer = xcalloc(1, sizeof *informer);
    *informer = (KubeInformer){.client = client, .options = *options, .mutex = PTHREAD_MUTEX_INITIALIZER};
    Arena *arena = &informer->arena;
    KubeSelection *selection = &informer->options.selection;
    const KubeResource *resource = selection->collection.resource;
    informer->resource = (KubeResource){arena_strdup(arena, resource->api_version), arena_strdup(arena, resource->kind),
                                        arena_strdup(arena, resource->plural)};
    selection->collection = (KubeRef){&informer->resource, arena_strdup(arena, selection->collection.namespace), NULL};
    selection->label_selector = arena_strdup(arena, selection->label_selector);
    selection->field_selector = arena_strdup(arena, selection->field_selector);
    return informer;
}

void kube_informer_listen(KubeInformer *informer, KubeListener *listener, void *context)
{
    LOCKED(&informer->mutex);
    *ARRAY_PUSH(&informer->subscriptions) = (Subscription){listener, context};
}

static Subscription subscription_at(KubeInformer *informer, size_t index)
{
    LOCKED(&informer->mutex);
    return index < informer->subscriptions.count ? informer->subscriptions.items[index] : (Subscription){0};
}

/* Without the mutex, so that a listener may read the cache. */
static void notify(void *informer, const KubeObject *before, const KubeObject *after)
{
    Subscription next;
    for (size_t i = 0; (next = subscription_at(informer, i)).listener; i++)
        next.listener(next.context, before, after);
}

/* Sets the state and the failure, and with them the whole cache if there is a `replacement`, which is emptied. */
static void publish(KubeInformer *informer, KubeInformerState state, const Error *failure, KubeCache *replacement)
{
    bool recovered = informer->failure.kind != ERROR_NONE && failure->kind == ERROR_NONE;
    bool changed = state != informer->state || failure->kind != informer->failure.kind ||
                   failure->http_status != informer->failure.http_status;
    AUTO(kube_cache_done) KubeCache before = {0};
    {
        LOCKED(&informer->mutex);
        informer->state = state;
        informer->failure = *failure;
        if (replacement) {
            before = informer->cache;
            informer->cache = *replacement;
            *replacement = (KubeCache){0};
        }
    }
    if (replacement)
        kube_cache_compare(&before, &informer->cache, notify, informer);
    if (changed)
        notify(informer, NULL, NULL);
    if (recovered && informer->options.on_error)
        informer->options.on_error(&informer->resource, NULL);
}

static void on_change(void *context, cJSON *taken, bool deleted)
{
    KubeInformer *informer = context;
    AUTO(json_freep) cJSON *json = taken;
    AUTO(kube_object_releasep) const KubeObject *before = NULL;
    AUTO(kube_object_releasep) const KubeObject *after = NULL;
    if (!deleted)
        after = kube_object_new(TAKE(json), &informer->options);
    {
        LOCKED(&informer->mutex);
        before = after ? kube_cache_put(&informer->cache, after)
                       : kube_cache_remove(&informer->cache, json_string(json, "metadata.namespace"),
                                           json_string(json, "metadata.name"));
    }
    metric_add(&EVENTS, LABELS(informer->resource.plural), 1);
    kube_cache_tell(before, after, notify, informer);
}

static int on_listed(void *context, cJSON *json, Error *error)
{
    (void)error;
    Reflector *reflector = context;
    KubeInformer *informer = reflector->informer;
    const cJSON *metadata = json_member(json, "metadata");
    const KubeObject *known =
        kube_cache_get(&informer->cache, json_string(metadata, "namespace"), json_string(metadata, "name"));
    bool same = known && text_equal(known->uid, json_string(metadata, "uid")) &&
                text_equal(known->resource_version, json_string(metadata, "resourceVersion"));
    AUTO(kube_object_releasep)
    const KubeObject *object =
        same ? kube_object_retain(known) : kube_object_new(cJSON_Duplicate(json, true), &informer->options);
    kube_object_release(kube_cache_put(&reflector->listed, object));
    return 0;
}

static int list(Reflector *reflector, Error *error)
{
    KubeInformer *informer = reflector->informer;
    if (kube_list_versioned(informer->client, &informer->options.selection, on_listed, reflector,
                            &reflector->watch.version, error) < 0) {
        kube_cache_done(&reflector->listed);
        reflector->watch_failed = false;
        error_prefix(error, "listing %s", informer->resource.plural);
        if (error->http_status == 404)
            publish(informer, KUBE_INFORMER_ABSENT, error, &(KubeCache){0});
        return -1;
    }
    Error failure = reflector->watch_failed ? informer->failure : (Error){0};
    publish(informer, KUBE_INFORMER_SYNCED, &failure, &reflector->listed);
    reflector->must_list = false;
    return 0;
}

static int watch(Reflector *reflector, Error *error)
{
    KubeInformer *informer = reflector->informer;
    int seconds =
        reflector->watch_failed ? PROBE_SECONDS : WATCH_SECONDS + (int)(WATCH_SPREAD_SECONDS * random_fraction());
    int64_t started = clock_monotonic();
    int result = kube_watch_run(informer->client, &informer->options.selection, seconds, &reflector->watch, error);
    bool worked = reflector->watch.events > 0 || clock_monotonic() - started >= SHORTEST_WATCH_MS;
    if (result == 0 && !worked)
        result = error_set(error, ERROR_UNAVAILABLE, "the API server ended the watch at once");
    if (result == 0 || (worked && !reflector->watch_failed && !error->retry_after))
        reflector->failures = 0;
    if (result == 0) {
        reflector->watch_failed = false;
        publish(informer, KUBE_INFORMER_SYNCED, &(Error){0}, NULL);
        return 0;
    }
    /* A server that comes back from a backup would wait in silence for our version, so only a busy one is resumed. */
    reflector->must_list = error->http_status != 429;
    reflector->watch_failed |= error->http_status != 410;
    return error_wrap(error, "watching %s", informer->resource.plural);
}

/* Reports the failure, and returns how many milliseconds to wait. */
static int64_t fail(Reflector *reflector, const Error *error)
{
    KubeInformer *informer = reflector->informer;
    /* A starting server goes through several refusals, and each is brief. */
    reflector->failures = error->http_status == reflector->failure_status ? reflector->failures + 1 : 1;
    reflector->failure_status = error->http_status;

    bool routine = error->http_status == 410 && reflector->failures == 1;
    if (!routine) {
        metric_add(&FAILURES, LABELS(informer->resource.plural), 1);
        bool starting = informer->state == KUBE_INFORMER_STARTING;
        publish(informer, starting ? KUBE_INFORMER_FAILING : informer->state, error, NULL);
        if (informer->options.on_error)
            informer->options.on_error(&informer->resource, error);
    }
    bool unanswered = error->kind == ERROR_UNAVAILABLE && error->http_status == 0;
    bool cheap = routine || unanswered || error->http_status == 404;
    return kube_backoff_delay(cheap ? EAGER : POLITE, reflector->failures, error, random_fraction());
}

static void *run(void *informer)
{
    Reflector reflector = {
        .informer = informer,
        .watch = {.on_change = on_change, .context = informer},
        .must_list = true,
    };
    while (!stop_requested()) {
        Error error = {0};
        if ((reflector.must_list ? list : watch)(&reflector, &error) < 0 && !stop_requested())
            stop_wait(fail(&reflector, &error));
    }
    kube_watch_done(&reflector.watch);
    return NULL;
}

void kube_informer_start(KubeInformer *informer)
{
    metric_add(&EVENTS, LABELS(informer->resource.plural), 0);
    metric_add(&FAILURES, LABELS(informer->resource.plural), 0);
    LOCKED(&informer->mutex);
    if (informer->running || stop_requested())
        return;
    informer->thread = thread_start(informer->resource.plural, run, informer);
    informer->running = true;
}

static bool take_thread(KubeInformer *informer)
{
    LOCKED(&informer->mutex);
    const bool running = informer->running;
    informer->running = false;
    return running;
}

void kube_informer_join(KubeInformer *informer)
{
    if (informer && take_thread(informer))
        pthread_join(informer->thread, NULL);
}

void kube_informer_free(KubeInformer *informer)
{
    if (!informer)
        return;
    kube_informer_join(informer);
    kube_cache_done(&informer->cache);
    array_done(&informer->subscriptions);
    arena_done(&informer->arena);
    free(informer);
}

const KubeResource *kube_informer_resource(const KubeInformer *informer)
{
    return &informer->resource;
}

KubeInformerState kube_informer_state(KubeInformer *informer, Error *error)
{
    LOCKED(&informer->mutex);
    if (error)
        *error = informer->failure;
    return informer->state;
}

KubeObjects kube_informer_list(KubeInformer *informer)
{
    KubeObjects objects;
    {
        LOCKED(&informer->mutex);
        objects = kube_cache_snapshot(&informer->cache);
    }
    kube_objects_sort(&objects);
    return objects;
}

const KubeObject *kube_informer_get(KubeInformer *informer, const char *namespace, const char *name)
{
    LOCKED(&informer->mutex);
    return kube_object_retain(kube_cache_get(&informer->cache, namespace, name));
}
