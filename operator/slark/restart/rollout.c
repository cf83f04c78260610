#include "slark/restart/rollout.h"

#include "base/text.h"

static const Pod *find_pod(const Pods *pods, const char *uid)
{
    ARRAY_FOREACH (pod, pods)
        if (text_equal(pod->uid, uid))
            return pod;
    return NULL;
}

static const StalePod *find_stale(const Rollout *rollout, const Pod *pod)
{
    ARRAY_FOREACH (stale, &rollout->stale)
        if (text_equal(stale->uid, pod->uid))
            return stale;
    return NULL;
}

/* The digest of the content that the pod has read, or "" if that is not certain. */
static const char *content_read(const Rollout *rollout, const Content *content, const Pod *pod, bool witnessed)
{
    /* At a first start the pods are taken to be up to date, except that none can have read a ConfigMap which this
     * operator generated after it. */
    if (!rollout->digest)
        return content->newest_generated && pod->created <= content->newest_generated ? "" : content->digest;
    const StalePod *stale = find_stale(rollout, pod);
    if (stale)
        return stale->restarts == pod->restarts ? stale->digest : "";
    if (text_equal(rollout->digest, content->digest))
        return content->digest;
    /* A pod that is still starting may read either side of the change. */
    return witnessed && pod->ready ? rollout->digest : "";
}

static void keep_loaded(Rollout *rollout, const Content *content, bool all)
{
    Strings loaded = {0};
    ARRAY_FOREACH (part, &content->parts)
        if (all || strings_contain(&rollout->loaded, *part))
            *ARRAY_PUSH(&loaded) = arena_strdup(&rollout->arena, *part);
    array_done(&rollout->loaded);
    rollout->loaded = loaded;
}

static bool modernise(const char **digest, const Content *content, Arena *arena)
{
    if (text_empty(*digest) || !text_equal(*digest, content->former_digest))
        return false;
    *digest = arena_strdup(arena, content->digest);
    return true;
}

bool rollout_modernise(Rollout *rollout, const Content *content)
{
    bool any = modernise(&rollout->digest, content, &rollout->arena);
    ARRAY_FOREACH (stale, &rollout->stale)
        any |= modernise(&stale->digest, content, &rollout->arena);
    return any;
}

void rollout_observe(Rollout *rollout, const Content *content, const Pods *pods, bool witnessed)
{
    Arena *arena = &rollout->arena;
    __typeof__(rollout->stale) stale = {0};
    ARRAY_FOREACH (pod, pods) {
        const char *digest = content_read(rollout, content, pod, witnessed);
        if (!text_equal(digest, content->digest))
            *ARRAY_PUSH(&stale) = (StalePod){arena_strdup(arena, pod->uid), arena_strdup(arena, digest), pod->restarts};
    }
    array_done(&rollout->stale);
    rollout->stale = stale;
    rollout->digest = arena_strdup(arena, content->digest);
    keep_loaded(rollout, content, false);
}

typedef struct {
    int64_t controlled, ready; /* only controlled pods count as ready */
    const Pod *next;           /* stale and controlled; one that is not ready if there is any, as that costs nothing */
    const Pod *starting;       /* up to date and controlled, but not ready */
    const Pod *bare;           /* stale, with no controller */
} Census;

static Census take_census(const Rollout *rollout, const Pods *pods)
{
    Census census = {0};
    ARRAY_FOREACH (pod, pods) {
        bool stale = find_stale(rollout, pod);
        census.controlled += pod->controlled;
        census.ready += pod->controlled && pod->ready;
        if (!pod->controlled && stale)
            census.bare = pod;
        else if (pod->controlled && stale && (!census.next || (census.next->ready && !pod->ready)))
            census.next = pod;
        else if (pod->controlled && !stale && !pod->ready)
            census.starting = pod;
    }
    return census;
}

static bool lacks_replacement(const Rollout *rollout, const Pods *pods, const Census *census, bool overdue)
{
    if (!rollout->evicted || find_pod(pods, rollout->evicted) || census->controlled >= rollout->pods_before)
        return false;
    /* With nothing left to evict, a workload that was scaled down need not be waited on for ever. */
    return census->next || !overdue;
}

/* A pod on a broken node must not hold the others for ever. It is passed over in the end if as many pods are ready as
 * ever were, but never at the price of the last ready one. */
static bool must_await_ready(const Rollout *rollout, const Census *census, bool overdue)
{
    if (!census->starting || (!census->next && !rollout->started))
        return false;
    int64_t spared = census->ready - (census->next && census->next->ready);
    return !overdue || census->ready < rollout->ready_before || spared < 1;
}

static Step choose_step(const Rollout *rollout, const Pods *pods, const Census *census, Circumstances circumstances)
{
    if (rollout->stale.count && circumstances.malformed)
        return (Step){STEP_AWAIT_REPAIR, NULL};
    if (rollout->stale.count && !circumstances.quiet)
        return (Step){STEP_AWAIT_QUIET, NULL};
    if (lacks_replacement(rollout, pods, census, circumstances.overdue))
        return (Step){STEP_AWAIT_REPLACEMENT, NULL};
    if (must_await_ready(rollout, census, circumstances.overdue))
        return (Step){STEP_AWAIT_READY, census->starting};
    if (census->next)
        return (Step){STEP_EVICT, census->next};
    return census->bare ? (Step){STEP_AWAIT_PERSON, census->bare} : (Step){STEP_DONE, NULL};
}

Step rollout_advance(Rollout *rollout, const Content *content, const Pods *pods, Circumstances circumstances)
{
    Census census = take_census(rollout, pods);
    Step step = choose_step(rollout, pods, &census, circumstances);
    if (!lacks_replacement(rollout, pods, &census, circumstances.overdue)) {
        rollout->evicted = NULL;
        rollout->pods_before = 0;
    }
    if (step.kind == STEP_EVICT) {
        rollout->started = true;
        rollout->evicted = arena_strdup(&rollout->arena, step.pod->uid);
        rollout->pods_before = census.controlled;
        if (census.ready > rollout->ready_before)
            rollout->ready_before = census.ready;
    }
    if (step.kind == STEP_DONE || step.kind == STEP_AWAIT_PERSON) {
        rollout->started = false;
        rollout->ready_before = 0;
    }
    if (step.kind == STEP_DONE)
        keep_loaded(rollout, content, true);
    return step;
}

bool rollout_under_way(const Rollout *rollout)
{
    return rollout->stale.count > 0 || rollout->started;
}

void rollout_done(Rollout *rollout)
{
    array_done(&rollout->stale);
    array_done(&rollout->loaded);
    arena_done(&rollout->arena);
    *rollout = (Rollout){0};
}
