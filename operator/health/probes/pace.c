#include "health/probes/pace.h"

#include <sys/param.h>

enum { WHILE_BROKEN = 10000, WHILE_WELL = 60000 };
/* An item that stays broken is looked at less often after this many looks, as it may stay so for months. */
enum { EAGER_LOOKS = 30 };
/* An edit of a CostModel makes hours due, and their queries go first. */
enum { AFTER_BILLING = 1000 };
/* A look at a million series takes longer than a period. Without a rest of this many times its cost, looks would keep
 * one of Prometheus's cores from billing. */
enum { REST = 5 };

void pace_item_edited(Pace *pace, int64_t now)
{
    *pace = (Pace){.due = now, .edited = true};
}

void pace_model_edited(Pace *pace, int64_t now)
{
    if (!pace->edited)
        *pace = (Pace){.due = MAX(now + AFTER_BILLING, pace->rested), .edited = true, .rested = pace->rested};
}

void pace_looked(Pace *pace, LookOutcome outcome, int64_t longest, int64_t now)
{
    const bool eager = outcome.broken && pace->eager_looks < EAGER_LOOKS;
    pace->eager_looks = outcome.broken ? pace->eager_looks + eager : 0;
    pace->rested = now + MIN(REST * outcome.cost, longest);
    const int64_t usual = eager ? WHILE_BROKEN : WHILE_WELL, period = MIN(usual, longest);
    /* On a common beat, so that items share their rounds. */
    pace->due = MAX(now - now % period + period, pace->rested);
}
