#include "finance/invoice/reckon.h"

#include "api/conditions.h"
#include "base/log.h"
#include "base/text.h"
#include "billing/hours/starts.h"
#include "finance/invoice/status.h"
#include "finance/rating/rate.h"
#include "kube/status.h"
#include "ledger/billers.h"

typedef struct {
    Reckoner *reckoner;
    const Reckoning *given;
    const CostModel *model;
    Outcome *outcome;
    Arena *arena;
    LedgerNews news;
    Obstacle unopened; /* a cluster whose operator has not got to the end of the first open month */
    Problem shares;
    Contracts contracts;
    Pairs names;
    Strings predecessors;
    Strings billers; /* this operator, and those that the model's clusters may have */
} Pass;

static void pass_done(Pass *pass)
{
    array_done(&pass->contracts);
    array_done(&pass->names);
    array_done(&pass->predecessors);
    array_done(&pass->billers);
}

static void drop_draft(Reckoner *reckoner, const char *month)
{
    AUTO(freep) Draft *draft = map_remove(&reckoner->drafts, month);
    if (draft)
        draft_done(draft);
}

void reckoner_done(Reckoner *reckoner)
{
    while (map_count(&reckoner->drafts))
        drop_draft(reckoner, map_first(&reckoner->drafts)->key);
    closed_months_done(&reckoner->closed);
    free(TAKE(reckoner->series));
}

static void check_opened(Pass *pass, int64_t end)
{
    const Reckoning *given = pass->given;
    *ARRAY_PUSH(&pass->billers) = given->desk->plan->cluster_name;
    ARRAY_FOREACH (cluster, &given->planned->held_clusters) {
        *ARRAY_PUSH(&pass->billers) = *cluster;
        const char *biller = plan_cluster(given->desk->plan, *cluster) ? given->desk->plan->cluster_name : *cluster;
        AUTO(model_state_done) ModelState state = ledger_model(given->ledger, biller, pass->model->name, pass->arena);
        if (state.uid && (state.opened_through >= end || starts_first_hour(&state, pass->model) >= end))
            continue;
        pass->unopened.reason = REASON_HOURS_UNFINISHED;
        pass->unopened.message = arena_printf(
            pass->arena,
            "the operator of cluster %s has not opened its last hours; check that it runs this model on this ledger",
            *cluster);
    }
}

static int find_series(Pass *pass, Error *error)
{
    const Reckoning *given = pass->given;
    const char *name = pass->model->name, *cluster = given->desk->plan->cluster_name;
    Outcome *outcome = pass->outcome;
    Ledger *ledger = given->ledger;
    ledger_begin(ledger, LEDGER_READ);
    outcome->periods = ledger_periods(ledger, pass->arena);
    pass->news = ledger_news(ledger, name);
    AUTO(array_done) Billers billers = ledger_billers(ledger, pass->arena);
    AUTO(array_done) Strings runners = {0};
    /* Until billing has taken the model up, no biller says where it starts. */
    const int64_t start = pass->model->bill_from == UNDATED ? given->now : pass->model->bill_from;
    SeriesEvidence evidence = {pass->model, &outcome->periods, "", given->models, cluster, &runners, start, given->now};
    ARRAY_FOREACH (biller, &billers) {
        AUTO(model_state_done) ModelState state = ledger_model(ledger, biller->name, name, pass->arena);
        if (!state.uid)
            continue;
        *ARRAY_PUSH(&runners) = biller->name;
        int64_t first = starts_first_hour(&state, pass->model);
        evidence.first_hour = runners.count == 1 || first < evidence.first_hour ? first : evidence.first_hour;
    }
    /* A model that is made again has the hours that it had before. */
    const bool has_closed = series_closed_by(&outcome->periods, name);
    const int64_t owned = has_closed || pass->model->bill_from != UNDATED ? 0 : ledger_first_owned(ledger, name);
    evidence.first_hour = owned && owned < evidence.first_hour ? owned : evidence.first_hour;
    if (pass->news.inherited)
        pass->predecessors = ledger_predecessors(ledger, name, pass->arena);
    if (pass->news.inherited && !has_closed)
        evidence.inherited = ledger_inherited_series(ledger, name, pass->arena);
    outcome->series = series_decide(&evidence, pass->arena);
    check_opened(pass, month_first_hour(pass->model->time_zone, outcome->series.first_open + 1));
    return ledger_end(ledger, error);
}

/* One that still names the model's predecessor is its business too, and must not be passed over in silence. */
static void review_contracts(Pass *pass)
{
    Outcome *outcome = pass->outcome;
    AUTO(array_done) Contracts own = {0};
    ARRAY_FOREACH (object, pass->given->contracts) {
        const char *model = json_string((*object)->json, "spec.model");
        if (text_equal(model, pass->model->name) || (!model_named(pass->given->models, model) &&
                                                     (strings_contain(&pass->predecessors, model) ||
                                                      series_has_had(&outcome->periods, outcome->series.name, model))))
            *ARRAY_PUSH(&own) = contract_decode((*object)->json, pass->model->time_zone, pass->arena);
    }
    const Review review = {pass->model, pass->given->items, .first_open = outcome->series.first_open};
    outcome->findings = contracts_review(&review, &own, pass->arena);
    pass->contracts = findings_accepted(&outcome->findings);
    pass->shares = shares_review(&review, pass->arena);
    ARRAY_FOREACH (priced, &pass->given->planned->priced)
        if (priced->method)
            *ARRAY_PUSH(&pass->names) =
                (Pair){priced->method->key, arena_printf(pass->arena, "%s/%s", priced->item, priced->name)};
}

/* What makes the month's drafts wrong. */
static Obstacle fault_in(const Pass *pass, const Draft *draft)
{
    const Finding *finding = findings_obstacle(&pass->outcome->findings, draft->deal.month);
    if (finding)
        return (Obstacle){REASON_INVALID_CONTRACT, arena_printf(pass->arena, "Contract %s is left out: %s",
                                                                finding->contract->name, finding->problem.message)};
    if (pass->shares.message)
        return (Obstacle){REASON_INVALID_SPEC, pass->shares.message};
    if (draft->harvest.foreign_currency)
        return (Obstacle){REASON_CONFLICT,
                          arena_printf(pass->arena,
                                       "hours that were billed in %s are left out; add a correction for them",
                                       draft->harvest.foreign_currency)};
    return (Obstacle){0};
}

/* The status is read, not the plan: it says that billing has carried the present spec out in the ledger. */
static Obstacle unfinished_before(const Pass *pass, int64_t end)
{
    const KubeObject *object = pass->given->object;
    const char *ready = kube_condition_status(object, CONDITION_READY);
    const Problems *problems = &pass->given->planned->problems;
    if (pass->given->stale.reason)
        return pass->given->stale;
    if (problems->count)
        return (Obstacle){REASON_NOT_READY, problems->items->message};
    if (!text_equal(ready, "True"))
        return (Obstacle){REASON_NOT_READY, "billing has yet to take up the last edit"};
    ARRAY_FOREACH (correction, &pass->model->corrections) {
        const cJSON *entry = json_find(json_get(object->json, "status.corrections"), "name", correction->name);
        if (correction->from < end && text_equal(text_or(json_string(entry, "phase"), "Pending"), "Pending"))
            return (Obstacle){
                REASON_CORRECTION_PENDING,
                arena_printf(pass->arena, "the correction %s is Pending; see status.corrections", correction->name)};
    }
    return pass->unopened;
}

static Closing decide(const Pass *pass, const Draft *draft, const Period *period)
{
    const Harvest *harvest = &draft->harvest;
    const ClosingEvidence evidence = {&pass->model->invoicing,
                                      period->month,
                                      draft->deal.end,
                                      period->first_draft,
                                      pass->given->now,
                                      fault_in(pass, draft),
                                      unfinished_before(pass, draft->deal.end),
                                      harvest->unmeasured,
                                      harvest->corrected,
                                      harvest->retried};
    return closing_decide(&evidence, pass->arena);
}

static int reckon_month(Pass *pass, YearMonth month, Error *error)
{
    const Reckoning *given = pass->given;
    const CostModel *model = pass->model;
    Outcome *outcome = pass->outcome;
    const Series *series = &outcome->series;
    const bool first = month == series->first_open;
    Draft *draft = map_value(&pass->reckoner->drafts, month_format(month).text, sizeof *draft);

    AUTO(arena_done) Arena scratch = {0};
    AUTO(invoices_done) Invoices invoices = {0};
    const DealParts parts = {model->currency, model->time_zone, &model->invoicing, &pass->contracts, &pass->names};
    const HarvestOrder order = {model->name, series->name, .known_revision = INT64_MAX, .now = given->now,
                                .billers = &pass->billers};
    const Carry carry = {&draft->deal, &pass->contracts, &outcome->drafts,
                         first ? &pass->reckoner->closed.changes : NULL};
    if (draft_update(draft, given->ledger, deal_encode(&parts, month, &scratch), month, order, error) < 0 ||
        invoices_rate(&draft->usage, &invoices, error) < 0 || invoices_carry(&carry, &invoices, error) < 0)
        return -1;

    const Period *stored = series_period(&outcome->periods, series->name, month);
    Period period = {series->name,
                     month,
                     model->name,
                     given->desk->plan->cluster_name,
                     model->currency,
                     model->time_zone,
                     .first_draft = stored ? stored->first_draft : given->now};
    if (!stored || !text_equal(stored->biller, period.biller))
        draft->stored = (Digest){0};
    if (first)
        outcome->closing = decide(pass, draft, &period);
    if (first && outcome->closing.closes && given->settled) {
        outcome->closed = true;
        period.closed = given->now;
        period.last_revision = pass->news.last_revision;
        period.last_number = series->last_closed ? series->last_closed->last_number : 0;
    }
    if (draft_store(draft, given->desk, period, &invoices, fault_in(pass, draft).message, error) < 0)
        return -1;
    if (outcome->closed)
        log_info("CostModel %s: %s is closed, with %zu invoices", model->name, month_format(month).text,
                 map_count(&invoices.by_payer));
    contracts_note_use(&draft->usage, &outcome->in_use);
    MAP_FOREACH (invoice, &invoices.by_payer)
        if (history_add(&outcome->drafts, invoice->value, &draft->deal, error) < 0)
            return -1;
    return 0;
}

/* What was kept is of no use for another series, or once the ledger has lost a closing. */
static void forget_stale(Reckoner *reckoner, const Series *series)
{
    if (!text_equal(reckoner->series, series->name) ||
        reckoner->closed.through > (series->last_closed ? series->last_closed->month : NO_MONTH)) {
        reckoner_done(reckoner);
        reckoner->series = xstrdup(series->name);
    }
    for (MapEntry *entry = map_first(&reckoner->drafts), *next; entry; entry = next) {
        next = map_next(entry);
        if (month_parse(entry->key) < series->first_open)
            drop_draft(reckoner, entry->key);
    }
}

int reckon(Reckoner *reckoner, const Reckoning *reckoning, Outcome *outcome, Error *error)
{
    const CostModel *model = reckoning->planned->model;
    AUTO(pass_done) Pass pass = {reckoner, reckoning, model, outcome, .arena = &outcome->arena};
    if (find_series(&pass, error) < 0)
        return -1;
    const Series *series = &outcome->series;
    const Obstacle obstacle = series->obstacle.reason ? series->obstacle : reckoning->blind;
    if (series->elsewhere)
        return 0;
    review_contracts(&pass);
    if (obstacle.reason) {
        outcome->closing = (Closing){.held = true, .reason = obstacle.reason, .message = obstacle.message};
        return 0;
    }

    forget_stale(reckoner, series);
    if (closed_months_update(&reckoner->closed, reckoning->ledger, reckoning->desk->plan->cluster_name, model->name,
                             series, &outcome->periods, pass.news, error) < 0)
        return -1;
    outcome->drafts.earlier = &reckoner->closed.history;
    outcome->closing = (Closing){
        .reason = REASON_DRAFTING,
        .message = arena_printf(pass.arena, "invoicing begins with %s", month_format(series->first_open).text)};
    const YearMonth last = month_at(model->time_zone, reckoning->now);
    for (YearMonth month = series->first_open; month <= last && !outcome->closed; month++)
        if (reckon_month(&pass, month, error) < 0)
            return error_wrap(error, "%s", month_format(month).text);
    outcome->drafted = !outcome->closed;
    return 0;
}

void outcome_done(Outcome *outcome)
{
    history_done(&outcome->drafts);
    map_done(&outcome->in_use);
    array_done(&outcome->findings);
    array_done(&outcome->periods);
    arena_done(&outcome->arena);
}
