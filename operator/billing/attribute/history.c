#include "billing/attribute/history.h"

#include "api/costmodel.h"
#include "base/text.h"
#include "base/timestamp.h"

bool residents_equal(const Resident *left, const Resident *right)
{
    return text_equal(left->uid, right->uid) && text_equal(left->project, right->project);
}

void residents_add(Map *residents, const char *name, const Resident *resident)
{
    MapEntry *entry = map_entry(residents, name);
    if (!entry->value)
        *(Resident *)(entry->value = xcalloc(1, sizeof *resident)) = *resident;
}

static NamespaceSpan *last_of(const NamespaceHistory *history)
{
    return history->count ? &history->items[history->count - 1] : NULL;
}

/* Will the next namespace that is seen under this name be taken for this one, whatever its UID? */
static bool awaits_uid(const NamespaceSpan *span)
{
    return !span->ended && (span->carried || !*span->uid);
}

static void adopt(NamespaceHistory *history, NamespaceSpan *last, const Sighting *sighting)
{
    const char *former = last->uid;
    ARRAY_FOREACH (span, history)
        span->uid = text_equal(span->uid, former) ? sighting->resident.uid : span->uid;
    last->carried = false;
    last->labels = text_or(last->labels, sighting->labels);
    last->project_label = text_or(last->project_label, sighting->project_label);
}

static int64_t later(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

bool history_note(NamespaceHistory *history, const Sighting *sighting)
{
    const Resident *resident = &sighting->resident;
    NamespaceSpan *last = last_of(history);
    if (!*resident->uid) {
        bool ends = last && !last->ended && !last->carried;
        if (ends)
            last->ended = later(sighting->seen, last->since);
        return ends;
    }

    bool adopted = last && awaits_uid(last);
    if (adopted)
        adopt(history, last, sighting);
    bool same = last && text_equal(last->uid, resident->uid);
    if (same && !last->ended && text_equal(last->project, resident->project) &&
        text_equal(last->project_label, sighting->project_label) && text_equal(last->labels, sighting->labels))
        return adopted;

    /* A namespace tells when it was made, which may be while the operator was down. A label does not. */
    int64_t since = same || sighting->created > sighting->seen ? sighting->seen : sighting->created;
    if (last) {
        since = later(since, later(last->since, last->ended));
        last->ended = last->ended ? last->ended : since;
    }
    *ARRAY_PUSH(history) = (NamespaceSpan){.since = since,
                                           .uid = resident->uid,
                                           .project_label = sighting->project_label,
                                           .project = resident->project,
                                           .labels = sighting->labels};
    return true;
}

static const NamespaceSpan *span_at(const NamespaceHistory *history, int64_t hour)
{
    const NamespaceSpan *span = last_of(history);
    while (span && span > history->items && span->since >= hour + HOUR)
        span--;
    return span;
}

const char *history_project(const NamespaceHistory *history, int64_t hour, const char *project_label,
                            const char *billed, bool corrected)
{
    const NamespaceSpan *held = span_at(history, hour);
    if (!held || (billed && !corrected))
        return text_or(billed, "");
    /* What was read under another --project-label says nothing of this one. */
    if (!text_equal(held->project_label, project_label))
        for (const NamespaceSpan *span = held; span <= last_of(history) && text_equal(span->uid, held->uid); span++)
            if (text_equal(span->project_label, project_label))
                return span->project;
    /* A ledger that kept no history knows the past only by its results. */
    return billed && !held->since ? billed : held->project;
}

static void add_other_annotations(const NamespaceSpan *span, Pairs *labels, Arena *arena)
{
    const Pairs kept = json_parse_pairs(span->labels, arena);
    ARRAY_FOREACH (pair, &kept)
        if (source_key_text(pair->name, SOURCE_NAMESPACE_ANNOTATION) && !pairs_get(labels, pair->name))
            *ARRAY_PUSH(labels) = *pair;
}

Pairs history_labels(const NamespaceHistory *history, int64_t hour, Arena *arena)
{
    AUTO(arena_done) Arena scratch = {0};
    AUTO(array_done) Pairs labels = {0};
    const NamespaceSpan *held = span_at(history, hour);
    if (!held)
        return (Pairs){0};
    const Pairs kept = json_parse_pairs(held->labels, &scratch);
    ARRAY_FOREACH (pair, &kept)
        *ARRAY_PUSH(&labels) = *pair;
    /* An edit within the hour may drop an annotation that the hour's terms still name. */
    for (const NamespaceSpan *span = held;
         span > history->items && span->since >= hour && text_equal(span[-1].uid, held->uid); span--)
        add_other_annotations(span - 1, &labels, &scratch);
    for (const NamespaceSpan *span = held + 1; span <= last_of(history) && text_equal(span->uid, held->uid); span++)
        add_other_annotations(span, &labels, &scratch);
    return pairs_copy(&labels, arena);
}

static bool is_kin(const NamespaceHistory *history, const NamespaceSpan *span, const Resident *resident)
{
    if (text_equal(span->uid, resident->uid))
        return true;
    while (span < last_of(history) && text_equal(span[1].uid, span->uid))
        span++;
    return awaits_uid(span) || (*resident->project && text_equal(span->project, resident->project));
}

bool history_shows(const NamespaceHistory *history, int64_t hour, const Resident *resident)
{
    const NamespaceSpan *last = span_at(history, hour);
    ARRAY_FOREACH (span, history)
        if (span <= last && (span == last || span->ended > hour) && !is_kin(history, span, resident))
            return false;
    return true;
}
