#include "health/probes/pace.h"

#include <sys/param.h>

enum { WHILE_BROKEN = 10000, WHILE_WELL = 60000 };
/* An item that stays broken is looked at less often after this many looks, as it may stay so for months. */
enum { EAGER_LOOKS = 30 };
/* An edit of a CostModel makes hours due, and their queries go first. */
enum { AFTER_BILLING = 1000 };
/* A look at a million series takes longer than a period. Without a rest of this many times its cost, that item alone
 * would keep one of Prometheus's cores from billing. */
enum { REST = 5, LONGEST_REST = 120000 };

static void plan_for_edit(Pace *pace, int64_t due, int64_t rested)
{
    *pace = (Pace){.due = pace->edited ? MIN(pace->due, due) : due, .edited = true, .rested = rested};
}

void pace_item_edited(Pace *pace, int64_t now)
{
    plan_for_edit(pace, now, 0);
}

void pace_clusters_edited(Pace *pace, int64_t now)
{
    plan_for_edit(pace, now + AFTER_BILLING, 0);
}

void pace_prices_edited(Pace *pace, int64_t now)
{
    plan_for_edit(pace, MAX(now + AFTER_BILLING, pace->rested), pace->rested);
}

void pace_looking(Pace *pace)
{
    pace->due = 0;
    pace->edited = false;
}

void pace_looked(Pace *pace, LookOutcome outcome, int64_t longest, int64_t now)
{
    const bool eager = outcome.broken && pace->eager_looks < EAGER_LOOKS;
    pace->eager_looks = outcome.broken ? pace->eager_looks + eager : 0;
    const int64_t rest = MIN(REST * outcome.cost, LONGEST_REST), usual = eager ? WHILE_BROKEN : WHILE_WELL;
    const int64_t period = MIN(usual, longest);
    pace->rested = now + MIN(rest, longest);
    /* On a common beat, so that items share their rounds. */
    pace->due = pace->rested - pace->rested % period + period;
}
