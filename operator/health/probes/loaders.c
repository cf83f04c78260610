#include "health/probes/loaders.h"

#include "base/clock.h"

enum { PAUSE_MILLISECONDS = 5 * 60 * 1000 };

static const KubeResource PROMETHEUSES = {"monitoring.coreos.com/v1", "Prometheus", "prometheuses"};

typedef struct {
    Arena *arena;
    ARRAY(RuleLoader) loaders;
    Pairs namespace_labels;
} Reader;

static void reader_done(Reader *reader)
{
    array_done(&reader->loaders);
}

static int on_prometheus(void *context, cJSON *object, Error *error)
{
    (void)error;
    Reader *reader = context;
    *ARRAY_PUSH(&reader->loaders) = rule_loader_decode(object, reader->arena);
    return 0;
}

static int on_namespace(void *context, cJSON *object, Error *error)
{
    (void)error;
    Reader *reader = context;
    reader->namespace_labels = json_to_pairs(json_get(object, "metadata.labels"), reader->arena);
    return 0;
}

/* A refusal comes before "not found", and would be noise in the audit log of a cluster that has no such kind. */
static int list_loaders(KubeClient *client, Reader *reader, Error *error)
{
    int served = kube_serves(client, &PROMETHEUSES, error);
    return served <= 0 ? served
                       : kube_list(client, &(KubeSelection){.collection.resource = &PROMETHEUSES}, on_prometheus,
                                   reader, error);
}

Selection loaders_read(KubeClient *client, const char *rule_namespace, LoadersPause *pause, Arena *arena)
{
    if (pause && clock_monotonic() < pause->until)
        return (Selection){.forbidden = pause->forbidden};
    AUTO(reader_done) Reader reader = {.arena = arena};
    Error error;
    bool failed = list_loaders(client, &reader, &error) < 0;
    if (failed || !reader.loaders.count) {
        const bool forbidden = failed && error.kind == ERROR_DENIED;
        if (pause && (forbidden || !failed)) {
            pause->forbidden = forbidden;
            pause->until = clock_monotonic() + PAUSE_MILLISECONDS;
        }
        return (Selection){.forbidden = forbidden};
    }
    /* Namespaces may be listed, but not got. Without its labels, the advice names those that it needs. */
    const KubeSelection namespace = {.collection.resource = &KUBE_NAMESPACES,
                                     .field_selector = arena_printf(arena, "metadata.name=%s", rule_namespace),
                                     .metadata_only = true};
    kube_list(client, &namespace, on_namespace, &reader, &error);

    Selection selection = {.namespace_labels = reader.namespace_labels};
    ARRAY_COPY(&selection.loaders, &reader.loaders, arena);
    return selection;
}
