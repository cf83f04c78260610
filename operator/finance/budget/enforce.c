#include "finance/budget/enforce.h"

#include "api/conditions.h"
#include "base/text.h"

static void conclude(Assessment *assessment, const char *reason, const char *message)
{
    assessment->blocking =
        (KubeCondition){CONDITION_BLOCKING, assessment->blocked.count ? "True" : "False", reason, message};
}

static void plan_blocks(const Assessment *assessment, const Quotas *quotas, const KubeObjects *cached, Map *blocks)
{
    const Strings *keys = &assessment->budget->block;
    if (assessment->held)
        quotas_keep(quotas, cached, assessment->key, keys, blocks);
    else if (assessment_is_ready(assessment) && assessment->standing.exhausted && !assessment->over)
        ARRAY_FOREACH (namespace, &assessment->covered)
            ARRAY_FOREACH (key, keys)
                blocks_add(blocks, *namespace, assessment->key, *key);
}

/* Returns the first of its blocks that could not be written or lifted, if any. */
static const Block *list_blocked(Assessment *assessment, const Map *blocks, Arena *arena)
{
    const Strings before = json_to_strings(json_member(assessment->previous, "blocked"), arena);
    const Block *failed = NULL;
    MAP_FOREACH (entry, blocks) {
        const Block *block = entry->value;
        const bool wanted = strings_contain(&block->budgets, assessment->key);
        const bool was = block->reason && strings_contain(&before, entry->key);
        if (block->reason ? was && block->failure.kind != ERROR_CONFLICT : wanted)
            *ARRAY_PUSH(&assessment->blocked) = arena_strdup(arena, entry->key);
        if (!failed && block->reason && (wanted || was))
            failed = block;
    }
    ARRAY_SORT(&assessment->blocked, strings_compare);
    return failed;
}

static void conclude_from(Assessment *assessment, const Map *blocks, bool enforcing, Arena *arena)
{
    const Block *failed = list_blocked(assessment, blocks, arena);
    const size_t count = assessment->blocked.count;
    if (failed)
        conclude(assessment, failed->reason, arena_strdup(arena, failed->failure.message));
    else if (count)
        conclude(assessment, REASON_BLOCKED,
                 count == 1
                     ? arena_printf(arena, "ResourceQuota " QUOTA_NAME " refuses new use in %s",
                                    assessment->blocked.items[0])
                     : arena_printf(arena, "ResourceQuota " QUOTA_NAME " refuses new use in %zu namespaces", count));
    else if (!assessment->budget->block.count)
        return;
    else if (!enforcing)
        conclude(assessment, REASON_NOT_ENFORCED,
                 "spec.block has no effect: the operator runs without --enforce-budgets (the chart's budgets.enforce)");
    else if (!assessment_is_ready(assessment))
        conclude(assessment, assessment->ready.reason, assessment->ready.message);
    else if (!assessment->covered.count)
        conclude(assessment, REASON_NO_NAMESPACE,
                 "spec.block has no effect: spec.where names no namespace of this cluster, by namespace or by project");
    else
        conclude(assessment, REASON_NOT_NEEDED, assessment->over ? "the period has ended" : "the amount is not spent");
}

/* Whatever it blocked is still blocked, for all that is known. */
static void conclude_blind(Assessment *assessment, const Error *error, Arena *arena)
{
    const Strings before = json_to_strings(json_member(assessment->previous, "blocked"), arena);
    ARRAY_FOREACH (namespace, &before)
        *ARRAY_PUSH(&assessment->blocked) = *namespace;
    if (before.count || assessment->budget->block.count)
        conclude(assessment, REASON_CANNOT_WATCH,
                 arena_printf(arena, "blocks can be neither set nor lifted without the chart's budgets.enforce: %s",
                              error->message));
}

int budgets_enforce(Assessments *assessments, const Quotas *quotas, bool enforcing, Arena *arena, Error *error)
{
    if (quotas->watched && kube_informer_state(quotas->cache, error) != KUBE_INFORMER_SYNCED) {
        ARRAY_FOREACH (assessment, assessments)
            conclude_blind(assessment, error, arena);
        return 0;
    }
    AUTO(kube_objects_done) KubeObjects cached = kube_informer_list(quotas->cache);
    AUTO(blocks_done) Map blocks = {0};
    ARRAY_FOREACH (assessment, assessments)
        if (enforcing)
            plan_blocks(assessment, quotas, &cached, &blocks);
    quotas_write(quotas, &cached, &blocks);
    ARRAY_FOREACH (assessment, assessments)
        if (assessment->budget->block.count || json_member(assessment->previous, "blocked"))
            conclude_from(assessment, &blocks, enforcing, arena);
    MAP_FOREACH (entry, &blocks) {
        const Block *block = entry->value;
        *error = block->failure;
        if (text_equal(block->reason, REASON_WRITE_FAILED))
            return -1;
    }
    return 0;
}
