#include "kube/queue.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "base/metrics.h"
#include "base/thread.h"
#include "kube/agenda.h"

static Metric RECONCILES = {"reconciles_total", METRIC_COUNTER, "Keys that were worked on.",
                            .labels = {"queue", "result"}};
static Metric DURATIONS = {"reconcile_duration_seconds", METRIC_SECONDS, "Time spent on one key.", .labels = {"queue"}};
static Metric DEPTH = {"queue_depth", METRIC_GAUGE, "Keys that wait, or are to be looked at later.",
                       .labels = {"queue"}};

struct KubeQueue {
    KubeQueueOptions options;
    char *name;
    pthread_t thread;
    Waker waker;
    atomic_bool closing;
    pthread_mutex_t mutex;
    KubeAgenda agenda;
};

static const char *take(KubeQueue *queue, int64_t *wait)
{
    LOCKED(&queue->mutex);
    metric_set(&DEPTH, LABELS(queue->name), (double)map_count(&queue->agenda.items));
    return kube_agenda_take(&queue->agenda, clock_monotonic(), wait);
}

static void work(KubeQueue *queue, const char *key)
{
    Error error = {0};
    int64_t began = clock_monotonic();
    int64_t result = queue->options.reconcile(queue->options.context, key, &error);
    metric_add(&RECONCILES, LABELS(queue->name, result < 0 ? "error" : "success"), 1);
    metric_add(&DURATIONS, LABELS(queue->name), (double)(clock_monotonic() - began) / 1000);
    if (result < 0 && error.kind != ERROR_CANCELLED && queue->options.on_error)
        queue->options.on_error(queue->name, key, &error);
    LOCKED(&queue->mutex);
    kube_agenda_finish(&queue->agenda, key, result, &error, clock_monotonic());
}

static void *run(void *context)
{
    KubeQueue *queue = context;
    while (!queue->closing && !stop_requested()) {
        int64_t wait = -1;
        const char *key = take(queue, &wait);
        if (key)
            work(queue, key);
        else
            waker_wait(&queue->waker, wait);
    }
    return NULL;
}

KubeQueue *kube_queue_new(const KubeQueueOptions *options)
{
    KubeQueue *queue = xcalloc(1, sizeof *queue);
    *queue = (KubeQueue){
        .options = *options,
        .name = xstrdup(options->name),
        .waker = waker_new(),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    queue->thread = thread_start(queue->name, run, queue);
    return queue;
}

void kube_queue_add(KubeQueue *queue, const char *key)
{
    kube_queue_add_after(queue, key, 0);
}

void kube_queue_add_after(KubeQueue *queue, const char *key, int64_t milliseconds)
{
    LOCKED(&queue->mutex);
    kube_agenda_add(&queue->agenda, key, clock_monotonic() + milliseconds);
    waker_wake(&queue->waker);
}

void kube_queue_free(KubeQueue *queue)
{
    if (!queue)
        return;
    queue->closing = true;
    waker_wake(&queue->waker);
    pthread_join(queue->thread, NULL);
    kube_agenda_done(&queue->agenda);
    waker_done(&queue->waker);
    free(queue->name);
    free(queue);
}
