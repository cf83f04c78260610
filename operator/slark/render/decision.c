#include "slark/render/decision.h"

#include "api/conditions.h"
#include "base/text.h"

static const char *first_rival(const Site sites[OBJECT_KINDS])
{
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++)
        if (sites[kind].rival)
            return sites[kind].rival;
    return NULL;
}

static bool blind(const Site *site)
{
    return site->managed && site->unreadable.reason;
}

static bool holds_nothing(const Claims *claims)
{
    return claims->keys.count == 0 && claims->records.count == 0;
}

static Action choose_action(ObjectKind kind, const Verdict *verdict, const Site sites[OBJECT_KINDS])
{
    const Site *site = &sites[kind];
    if (!site->managed || blind(site))
        return ACTION_LEAVE;
    /* slark must never read one key twice, and the hand-written object is not ours to remove. */
    if (site->duplicate)
        return ACTION_REMOVE;
    /* The last good objects stay, unless no claim covers them: a crash came between writing them and the status. */
    if (!verdict->accepted)
        return verdict->conflict.message && holds_nothing(&verdict->claims) ? ACTION_REMOVE : ACTION_LEAVE;
    if (!object_needed(kind, verdict))
        return ACTION_REMOVE;
    if (kind == OBJECT_RULE)
        return site->rival ? ACTION_LEAVE : ACTION_WRITE;
    bool clear = !first_rival(sites) && !blind(&sites[OBJECT_COLLECTION]) && !blind(&sites[OBJECT_DISPLAY]);
    return clear ? ACTION_WRITE : ACTION_LEAVE;
}

static Obstacle stalling_obstacle(const Verdict *verdict, const Site sites[OBJECT_KINDS])
{
    if (verdict->item->problem.message)
        return (Obstacle){REASON_INVALID_SPEC, verdict->item->problem.message};
    if (!verdict->accepted)
        return (Obstacle){REASON_CONFLICT, verdict->conflict.message};
    const char *rival = first_rival(sites);
    return rival ? (Obstacle){REASON_CONFLICT, rival} : (Obstacle){0};
}

static bool is_needed(ObjectKind kind, const Verdict *verdict, const Site *site)
{
    if (kind != OBJECT_RULE)
        return verdict->claims.keys.count > 0;
    if (verdict->item->rules_optional && text_equal(site->unreadable.reason, REASON_MISSING_CRD))
        return false;
    /* An item whose records another item writes needs the rules as much as that one does. */
    return verdict->claims.records.count > 0;
}

Decision decide_item(const Verdict *verdict, const Site sites[OBJECT_KINDS])
{
    Decision decision = {.obstacle = stalling_obstacle(verdict, sites)};
    decision.stalled = decision.obstacle.reason;
    for (ObjectKind kind = 0; kind < OBJECT_KINDS; kind++) {
        decision.actions[kind] = choose_action(kind, verdict, sites);
        if (!decision.obstacle.reason && blind(&sites[kind]) && is_needed(kind, verdict, &sites[kind]))
            decision.obstacle = sites[kind].unreadable;
    }
    return decision;
}
