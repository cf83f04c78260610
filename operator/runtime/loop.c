#include "runtime/loop.h"

#include "base/text.h"
#include "base/thread.h"
#include "kube/status.h"

struct Loop {
    LoopOptions options;
    Environment *environment;
    ARRAY(KubeInformer *) informers;
    /* A pass may start an informer and an informer may ask for a pass, so neither can simply be stopped first. */
    pthread_mutex_t mutex;
    KubeQueue *queue; /* NULL once stopping */
};

static void wake(Loop *loop)
{
    LOCKED(&loop->mutex);
    if (loop->queue)
        kube_queue_add_after(loop->queue, "all", loop->options.delay);
}

static void on_change(void *context, const KubeObject *before, const KubeObject *after)
{
    (void)before;
    (void)after;
    wake(context);
}

static bool status_matters(const Loop *loop, const KubeObject *before, const KubeObject *after)
{
    for (size_t i = 0; i < COUNT_OF(loop->options.conditions); i++) {
        const char *type = loop->options.conditions[i];
        if (type && !json_equal(kube_condition_find(before, type), kube_condition_find(after, type)))
            return true;
    }
    return !json_equal(json_get(before->json, "status.claims"), json_get(after->json, "status.claims")) ||
           !json_equal(json_get(before->json, "status.generated"), json_get(after->json, "status.generated"));
}

static void on_item(void *context, const KubeObject *before, const KubeObject *after)
{
    if (!before || !after || spec_changed(before, after) || status_matters(context, before, after))
        wake(context);
}

static void on_namespace(void *context, const KubeObject *before, const KubeObject *after)
{
    Loop *loop = context;
    const KubeObject *namespace = after ? after : before;
    if (!namespace || text_equal(namespace->name, loop->environment->settings->placement.collection_namespace))
        wake(loop);
}

void loop_start(Loop **loop, Environment *environment, const LoopOptions *options)
{
    Loop *self = *loop = xcalloc(1, sizeof *self);
    *self = (Loop){.options = *options, .environment = environment, .mutex = PTHREAD_MUTEX_INITIALIZER};
    self->queue = kube_queue_new(&(KubeQueueOptions){
        .name = options->name, .reconcile = options->pass, .on_error = log_queue_error, .context = options->context});
    kube_informer_listen(environment->items, on_item, self);
    kube_informer_listen(environment->namespaces, on_namespace, self);
    wake(self);
}

KubeInformer *loop_watch(Loop *loop, KubeInformerOptions options)
{
    options.on_error = log_watch_error;
    KubeInformer *informer = kube_informer_new(loop->environment->client, &options);
    *ARRAY_PUSH(&loop->informers) = informer;
    kube_informer_listen(informer, on_change, loop);
    kube_informer_start(informer);
    return informer;
}

static KubeQueue *take_queue(Loop *loop)
{
    LOCKED(&loop->mutex);
    return TAKE(loop->queue);
}

void loop_free(Loop *loop)
{
    if (!loop)
        return;
    kube_queue_free(take_queue(loop));
    ARRAY_FOREACH (informer, &loop->informers)
        kube_informer_free(*informer);
    array_done(&loop->informers);
    pthread_mutex_destroy(&loop->mutex);
    free(loop);
}
