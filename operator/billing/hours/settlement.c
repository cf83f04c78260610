#include "billing/hours/settlement.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "billing/hours/retry.h"
#include "billing/meter/coverage.h"
#include "billing/meter/recipe.h"
#include "billing/price/price.h"
#include "ledger/format/digest.h"

/* The hour's message: `lead`, then what the measurement noted and what it lacks. */
static const char *explain(const Attempt *attempt, const char *lead, const Coverage *coverage, const char *note,
                           Arena *arena)
{
    AUTO(buffer_done) Buffer message = {0};
    buffer_add(&message, lead);
    if (*note) {
        buffer_separate(&message, "; ");
        buffer_add(&message, note);
    }
    if (*coverage->steps)
        coverage_explain(coverage, tariff_needs_labels(&attempt->fresh.terms.tariff), attempt->hour->id.start,
                         &message);
    return arena_strdup(arena, message.data);
}

static void keep_result(const Attempt *attempt, const char *why, Hour *hour, Arena *arena)
{
    hour->message = explain(attempt, why, &hour->result.coverage, hour->result.note, arena);
}

static void give_up_correction(const char *why, Settlement *settlement, Arena *arena)
{
    Hour *hour = &settlement->hour;
    if (hour->correction)
        settlement->correction_failure =
            arena_printf(arena, "%s of %s/%s stays as it was: %s", timestamp_format(hour->id.start).text, hour->item,
                         hour->method, why);
    hour->correction = 0;
}

static void settle_failure(const Attempt *attempt, const char *cause, Settlement *settlement, Arena *arena)
{
    Hour *hour = &settlement->hour;
    retry_count(hour, true, attempt->timing, attempt->now);
    if (hour->phase != PHASE_PENDING && hour->phase != PHASE_FAILED) {
        keep_result(attempt, arena_printf(arena, "the last try failed: %s", cause), hour, arena);
    } else if (hour->next_try == NEVER) {
        hour->phase = PHASE_NO_DATA;
        hour->message = arena_printf(arena, "given up (a correction with remeasure: true tries again): %s", cause);
    } else {
        hour->phase = PHASE_FAILED;
        hour->message = arena_strdup(arena, cause);
    }
    if (hour->next_try == NEVER)
        give_up_correction(cause, settlement, arena);
}

/* Does a dimension need labels that were read before, and no longer can be? */
static bool has_lost_labels(const Attempt *attempt)
{
    ARRAY_FOREACH (dimension, &attempt->fresh.terms.dimensions)
        ARRAY_FOREACH (source, &dimension->sources)
            if (strings_contain(&attempt->stored.recipe.keys, source->key) &&
                !strings_contain(&attempt->fresh.recipe.keys, source->key))
                return true;
    return false;
}

/* Why a fresh measurement must not replace the stored result, or NULL. */
static const char *loss_in(const Attempt *attempt)
{
    const Revision *stored = &attempt->hour->result;
    const Coverage *fresh = &attempt->usage->coverage;
    const Recipe *was = &attempt->stored.recipe, *is = &attempt->fresh.recipe;
    bool same_coverage = recipe_same_coverage(was, is);
    /* Another selector may rightly find less, or nothing, as long as the hour is still there for the former one. */
    if (attempt->unnarrowed)
        return coverage_includes(attempt->unnarrowed, &stored->coverage, same_coverage)
                   ? NULL
                   : "Prometheus no longer has every minute that was billed";
    if (!same_coverage && coverage_phase(fresh, false) == PHASE_NO_DATA)
        return "the changed queries give nothing for this hour: check them, and that Prometheus still holds it";
    if (!coverage_includes(fresh, &stored->coverage, same_coverage))
        return same_coverage ? "Prometheus no longer has every minute that was billed"
                             : "the changed queries give nothing for minutes that had usage: check them, and that "
                               "Prometheus still holds the whole hour";
    if (fresh->unlabelled == UNLABELLED_ALL && stored->coverage.unlabelled != UNLABELLED_ALL && stored->resources)
        return "Prometheus no longer has the price labels";
    if (fresh->undescribed && has_lost_labels(attempt) && stored->resources)
        return "Prometheus no longer gives the labels that its dimensions were read from";

    int64_t slack = was->records.count && coverage_busy(fresh) ? RECORDING_LAG : 0;
    /* Usage may go only because a correction says that the query was wrong. */
    if (coverage_busy(fresh) + slack >= coverage_busy(&stored->coverage) ||
        (attempt->hour->correction && !recipe_same_usage(was, is)))
        return NULL;
    return "the usage query no longer gives all the minutes that were billed";
}

/* Usage that was measured before its method had these mappers has no pod or node that a new label could be read from.
 */
static bool lacks_objects(const Basis *stored, const Basis *fresh)
{
    const AttributeMappers *was = &stored->recipe.mappers, *is = &fresh->recipe.mappers;
    bool pods = text_empty(was->pod) && !text_empty(is->pod);
    bool nodes = text_empty(was->pod) && text_empty(was->node) && (pods || !text_empty(is->node));
    ARRAY_FOREACH (dimension, &fresh->terms.dimensions)
        ARRAY_FOREACH (source, &dimension->sources)
            if (((pods && source->kind == SOURCE_POD_LABEL) || (nodes && source->kind == SOURCE_NODE_LABEL)) &&
                !strings_contain(&stored->recipe.keys, source->key))
                return true;
    return false;
}

/* Why the stored usage must not be priced again, or NULL. It is in the unit of the query that measured it, and has only
 * what its own terms asked for. */
static const char *lack_in(const Attempt *attempt)
{
    const Basis *stored = &attempt->stored, *fresh = &attempt->fresh;
    if (!terms_count_in(&stored->terms, fresh->terms.unit, fresh->terms.divisor) &&
        !recipe_same_usage(&stored->recipe, &fresh->recipe))
        return "its query has changed along with its unit, so add a correction with remeasure: true";
    if (fresh->terms.idle && !stored->terms.idle)
        return "its idle capacity was not measured, so add a correction with remeasure: true";
    if (attempt->usage->coverage.undescribed && !attempt->hour->result.coverage.undescribed)
        return "a dimension needs labels that were not read for it, so add a correction with remeasure: true";
    if (attempt->usage->resources.count && lacks_objects(stored, fresh))
        return "a dimension needs pods or nodes that were not read for it, so add a correction with remeasure: true";
    return NULL;
}

static const char *reason_for(const Attempt *attempt, Arena *arena)
{
    if (attempt->hour->correction)
        return arena_printf(arena, "correction %s", attempt->correction);
    return attempt->hour->result.id ? "late data" : "first measurement";
}

/* Prices the usage, and makes that the hour's next revision unless it is the same as the last. */
static int revise(const Attempt *attempt, Phase phase, Settlement *settlement, Arena *arena, Error *error)
{
    const Revision *before = &attempt->hour->result;
    const Result result = {&attempt->fresh.terms, attempt->usage, &settlement->charges, phase};
    if (price_usage(result.terms, result.usage, &settlement->charges, error) < 0)
        return -1;
    if (before->id && result_has_digest(&result, before->digest_version, before->digest))
        return 0;

    Decimal delta = result.charges->totals.amount;
    if (text_equal(before->currency, result.terms->currency) &&
        decimal_add(&delta, decimal_negate(before->totals.amount), error) < 0)
        return -1;
    settlement->revised = true;
    settlement->hour.result = (Revision){
        .number = before->number + 1,
        .created = attempt->now,
        .reason = reason_for(attempt, arena),
        .correction = attempt->hour->correction,
        .terms = attempt->hour->terms,
        .recipe = before->recipe,
        .phase = phase,
        .coverage = result.usage->coverage,
        .note = result.usage->note,
        .currency = result.terms->currency,
        .resources = (int64_t)result.usage->resources.count,
        .totals = result.charges->totals,
        .delta = delta,
        .digest = arena_strdup(arena, result_digest(&result).text),
        .digest_version = DIGEST_VERSION,
    };
    return 0;
}

static int settle_usage(const Attempt *attempt, Settlement *settlement, Arena *arena, Error *error)
{
    Hour *hour = &settlement->hour;
    const Usage *usage = attempt->usage;
    const char *refusal = attempt->reprice ? lack_in(attempt) : hour->result.id ? loss_in(attempt) : NULL;
    if (refusal) {
        give_up_correction(refusal, settlement, arena);
        keep_result(attempt, arena_printf(arena, "the stored result stays, as %s", refusal), hour, arena);
    } else {
        Phase phase = coverage_phase(&usage->coverage, tariff_needs_labels(&attempt->fresh.terms.tariff));
        if ((phase != PHASE_NO_DATA || hour->result.id) && revise(attempt, phase, settlement, arena, error) < 0)
            return -1;
        hour->phase = phase;
        hour->message = explain(attempt, "", &usage->coverage, usage->note, arena);
        hour->correction = 0;
    }
    retry_count(hour, false, attempt->timing, attempt->now);
    return 0;
}

Settlement settlement_decide(const Attempt *attempt, Arena *arena)
{
    Settlement settlement = {.hour = *attempt->hour};
    Error error;
    if (attempt->failure)
        settle_failure(attempt, attempt->failure->message, &settlement, arena);
    else if (settle_usage(attempt, &settlement, arena, &error) < 0)
        settle_failure(attempt, error.message, &settlement, arena);
    /* The edit may have mended what the try found wrong. */
    if (attempt->outdated && settlement.hour.next_try != NEVER)
        settlement.hour.next_try = attempt->now;
    return settlement;
}

void settlement_done(Settlement *settlement)
{
    charges_done(&settlement->charges);
}
