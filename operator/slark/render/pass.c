#include "slark/render/pass.h"

#include <inttypes.h>

#include "api/conditions.h"
#include "base/text.h"
#include "slark/render/writer.h"

/* One of the item's objects, on its way through the pass. */
typedef struct {
    const KubeObject *cached;
    cJSON *wanted, *live; /* fetched and rendered only if the cached one is not right */
    bool exists;          /* and is ours */
} Slot;

typedef struct {
    Pass *pass;
    const KubeObject *object;
    const Verdict *verdict;
    Site sites[OBJECT_KINDS];
    Slot slots[OBJECT_KINDS];
    Error failure;
} Work;

static void work_done(Work *work)
{
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
        json_freep(&work->slots[kind].wanted);
        json_freep(&work->slots[kind].live);
    }
}

static const Placement *placement_of(const Work *work)
{
    return &work->pass->environment->settings->placement;
}

static const char *namesake_message(Work *work, ObjectKind kind)
{
    return arena_printf(
        &work->pass->arena,
        "the hand-written %s %s/%s has the name of ours; before you delete it, see Migrating in docs/slark.md",
        object_api_kind(kind), object_namespace(kind, placement_of(work)), object_name(kind, work->object->name).text);
}

static void survey_site(Work *work, ObjectKind kind)
{
    const Survey *survey = &work->pass->surveys[kind];
    const Claims *claims = &work->verdict->claims;
    Arena *arena = &work->pass->arena;
    Slot *slot = &work->slots[kind];
    Site *site = &work->sites[kind];

    slot->cached = kube_objects_find(&survey->objects, object_namespace(kind, placement_of(work)),
                                     object_name(kind, work->object->name).text);
    slot->exists = slot->cached && object_item(kind, slot->cached->json);
    *site = (Site){.managed = survey->managed, .unreadable = survey->unreadable};
    if (slot->exists && kind != OBJECT_RULE) {
        const SlarkConfig *ours = slot->cached->value;
        const char *category = ours->categories.count ? ours->categories.items[0] : NULL;
        site->duplicate = rivals_find(&survey->rivals, &ours->keys, category, arena);
    }
    if (!work->verdict->accepted || !object_needed(kind, work->verdict))
        return;
    site->rival = slot->cached && !slot->exists ? namesake_message(work, kind)
                                                : rivals_find(&survey->rivals, &claims->keys, claims->category, arena);
}

/* Everything on which it depends whether the cached object is right. */
static const char *fingerprint(Work *work, ObjectKind kind)
{
    AUTO(buffer_done) Buffer text = {0};
    const KubeObject *cached = work->slots[kind].cached;
    buffer_printf(&text, "%s %s %s %" PRId64 " ", cached->uid, cached->resource_version, work->object->uid,
                  work->object->generation);
    ARRAY_FOREACH (record, &work->verdict->claims.records)
        buffer_add_char(&text, record->written ? 'w' : '-');
    return arena_strdup(&work->pass->arena, digest_of(text.data, text.length).text);
}

static bool cached_is_right(Work *work, ObjectKind kind)
{
    Slot *slot = &work->slots[kind];
    const char *key = slot->cached ? fingerprint(work, kind) : NULL;
    if (!key || !map_has(work->pass->verified_before, key)) {
        slot->wanted = object_render(kind, work->verdict, placement_of(work));
        if (!key || !object_matches(slot->cached->json, slot->wanted))
            return false;
        json_freep(&slot->wanted);
    }
    map_entry(&work->pass->verified, key);
    return true;
}

/* Asks the API server about an object that is to be written. */
static void inspect_site(Work *work, ObjectKind kind)
{
    Slot *slot = &work->slots[kind];
    Error error;
    if (object_fetch(work->pass->environment, kind, work->object->name, &slot->live, &error) < 0) {
        work->failure = error;
        work->sites[kind].unreadable = obstacle_of(&error, &work->pass->arena);
        return;
    }
    slot->exists = object_item(kind, slot->live);
    if (slot->live && !slot->exists) {
        work->sites[kind].rival = namesake_message(work, kind);
        work->pass->unwatched_rival = true;
    }
}

static bool status_lists(const Work *work, ObjectKind kind)
{
    return json_find(json_get(work->object->json, "status.generated"), "name",
                     object_name(kind, work->object->name).text);
}

static void act(Work *work, ObjectKind kind, Action action)
{
    Environment *environment = work->pass->environment;
    Slot *slot = &work->slots[kind];
    Error error;
    if (action == ACTION_WRITE && slot->wanted) {
        if (object_write(environment, kind, slot->live, slot->wanted, &error) < 0)
            work->failure = error;
        else
            slot->exists = true;
    }
    /* Only the status knows of a ConfigMap that has lost its label. */
    if (action == ACTION_REMOVE && (slot->exists || status_lists(work, kind))) {
        slot->exists = object_remove(environment, kind, work->object->name, &error) < 0;
        if (slot->exists)
            work->failure = error;
    }
}

static cJSON *encode_generated(const Work *work)
{
    cJSON *generated = cJSON_CreateArray();
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
        const char *unreadable = work->sites[kind].unreadable.reason;
        bool unknown = unreadable && !text_equal(unreadable, REASON_MISSING_CRD);
        if (!(unknown ? status_lists(work, kind) : work->slots[kind].exists))
            continue;
        cJSON *entry = json_push_object(generated);
        json_set_string(entry, "kind", object_api_kind(kind));
        json_set_string(entry, "namespace", object_namespace(kind, placement_of(work)));
        json_set_string(entry, "name", object_name(kind, work->object->name).text);
    }
    return generated;
}

static void publish(const Work *work, const Decision *decision)
{
    Pass *pass = work->pass;
    Obstacle obstacle = decision->obstacle;
    if (!obstacle.reason && work->failure.kind)
        obstacle = obstacle_of(&work->failure, &pass->arena);

    KubeCondition conditions[] = {{CONDITION_READY, "False", obstacle.reason, obstacle.message},
                                  {CONDITION_STALLED, "True", obstacle.reason, obstacle.message}};
    if (!obstacle.reason) {
        const char *message =
            pass->slark_absence ? arena_printf(&pass->arena, "slark's ConfigMaps are skipped: %s", pass->slark_absence)
                                : "everything is rendered and applied";
        conditions[0] = (KubeCondition){CONDITION_READY, "True", REASON_APPLIED, message};
    }
    cJSON *status = cJSON_CreateObject();
    json_set_integer(status, "observedGeneration", work->object->generation);
    json_set(status, "generated", encode_generated(work));
    json_set(status, "claims", claims_encode(&work->verdict->claims));
    publisher_submit(pass->publisher, work->object, status, conditions, decision->stalled ? 2 : 1);
}

void pass_reconcile_item(Pass *pass, const KubeObject *object, const Verdict *verdict)
{
    AUTO(work_done) Work work = {.pass = pass, .object = object, .verdict = verdict};
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        survey_site(&work, kind);

    /* A rival in one place keeps a ConfigMap out of another, so all are inspected before any is written. */
    Decision decision = decide_item(verdict, work.sites);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        if (decision.actions[kind] == ACTION_WRITE && !cached_is_right(&work, kind))
            inspect_site(&work, kind);
    decision = decide_item(verdict, work.sites);
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        act(&work, kind, decision.actions[kind]);

    if (work.failure.kind)
        pass->failure = work.failure;
    /* Losing a race, or stopping, says nothing about the item. */
    if (work.failure.kind != ERROR_CONFLICT && work.failure.kind != ERROR_CANCELLED)
        publish(&work, &decision);
}

void pass_done(Pass *pass)
{
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
        kube_objects_done(&pass->surveys[kind].objects);
        rivals_done(&pass->surveys[kind].rivals);
    }
    map_done(&pass->verified);
    arena_done(&pass->arena);
}
