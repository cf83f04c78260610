#include "billing/hours/probes.h"

#include <inttypes.h>

typedef struct {
    Digest answer;
    int64_t version; /* of the hour, so that any other write to it ends this */
} Probed;

static const char *key_of(const Hour *hour, int64_t start, Arena *arena)
{
    return arena_printf(arena, "%" PRId64 "\n%s\n%s", start, hour->id.cluster, hour->id.key);
}

static bool awaits_data(const Hour *hour)
{
    return (hour->phase == PHASE_PARTIAL || hour->phase == PHASE_NO_DATA) && hour->tries && !hour->correction &&
           hour->next_try != NEVER;
}

void probes_brief(Probes *probes, Job *job)
{
    const Hour *hour = &job->hour;
    AUTO(freep) Probed *probed = map_remove(&probes->hours, key_of(hour, hour->id.start, &job->arena));
    /* The last try is a full one, for what no count shows: a stale marker, or a sample that has replaced another. */
    job->probes = awaits_data(hour) && job->began < hour->first_try + job->settings->timing.late_data_window;
    if (probed && probed->version == hour->version)
        job->expected = probed->answer;
}

void probes_note(Probes *probes, const Job *job, const Hour *settled)
{
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 1; job->swept && i < job->run.count; i++)
        if (job->silent[i])
            free(map_remove(&probes->hours, key_of(&job->hour, job->run.first + job->run.stride * (int64_t)i, &arena)));
    /* What failed, or went by a rule that may be mended, can come out otherwise from the same samples. */
    bool repeatable =
        !job->error.kind && !job->listing_failed && !job->usage.used_failed && job->rewrite == RULE_AS_WRITTEN;
    if (!*job->answer.text || !repeatable || job->swept || job->outdated || !awaits_data(settled) ||
        settled->version != job->hour.version)
        return;
    Probed *probed = map_entry(&probes->hours, key_of(settled, settled->id.start, &arena))->value =
        xcalloc(1, sizeof *probed);
    *probed = (Probed){job->answer, settled->version + 1};
}

void probes_forget(Probes *probes)
{
    map_done_values(&probes->hours);
}
