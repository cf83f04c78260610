#include "finance/invoice/closing.h"

#include <inttypes.h>

#include "api/conditions.h"

static Closing waits(const ClosingEvidence *evidence, Obstacle obstacle, Arena *arena)
{
    return (Closing){
        .held = true,
        .reason = obstacle.reason,
        .message = arena_printf(arena, "%s cannot close: %s", month_format(evidence->month).text, obstacle.message)};
}

static Obstacle stragglers(const char *reason, Stragglers hours, const char *state, const char *advice, Arena *arena)
{
    return (Obstacle){reason, arena_printf(arena, "%" PRId64 " of its hours %s; the first is %s. %s", hours.count,
                                           state, hours.first, advice)};
}

static Closing drafting(const ClosingEvidence *evidence, int64_t due, Arena *arena)
{
    const TimeText month = month_format(evidence->month);
    const char *message =
        due ? arena_printf(arena, "%s is a draft, and closes from %s on", month.text, timestamp_format(due).text)
            : arena_printf(arena, "%s is a draft; to close it, set invoicing.closeThrough: \"%s\" or closeAfter",
                           month.text, month.text);
    return (Closing){.reason = REASON_DRAFTING, .message = message, .due = due};
}

Closing closing_decide(const ClosingEvidence *evidence, Arena *arena)
{
    const Invoicing *invoicing = evidence->invoicing;
    if (evidence->fault.reason)
        return waits(evidence, evidence->fault, arena);

    bool ordered = evidence->month <= invoicing->close_through;
    int64_t since = evidence->first_draft > evidence->end ? evidence->first_draft : evidence->end;
    int64_t due = invoicing->close_after == NO_DELAY ? 0 : since + invoicing->close_after;
    if (!ordered && (!due || evidence->now < due))
        return drafting(evidence, due, arena);

    Obstacle obstacle = evidence->unfinished;
    if (evidence->now < evidence->end)
        obstacle = (Obstacle){REASON_MONTH_NOT_OVER,
                              arena_printf(arena, "it is not over until %s", timestamp_format(evidence->end).text)};
    else if (evidence->unmeasured.count)
        obstacle = stragglers(REASON_HOURS_UNFINISHED, evidence->unmeasured, "are Pending or Failed",
                              "Wait for them, or mend what they fail on", arena);
    else if (evidence->corrected.count)
        obstacle = stragglers(REASON_CORRECTION_PENDING, evidence->corrected, "wait for a correction",
                              "See status.corrections", arena);
    else if (evidence->retried.count && !ordered && !obstacle.reason)
        obstacle = stragglers(REASON_HOURS_UNFINISHED, evidence->retried, "will be tried again",
                              "invoicing.closeThrough closes it as it is", arena);
    return obstacle.reason ? waits(evidence, obstacle, arena) : (Closing){.closes = true};
}
