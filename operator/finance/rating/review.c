#include "finance/rating/review.h"

#include <string.h>

#include "api/conditions.h"
#include "base/map.h"
#include "base/text.h"

/* With a NULL `method`, the item alone. */
static bool is_known(const Review *review, const char *item, const char *method)
{
    ARRAY_FOREACH (price, &review->model->prices)
        if (text_equal(price->item, item) && (!method || text_equal(price->method, method)))
            return true;
    ARRAY_FOREACH (known, review->items)
        if (text_equal((*known)->name, item) &&
            (!method || (!(*known)->problem.message && billing_item_method(*known, method))))
            return true;
    return false;
}

static Problem problem_at(const char *field, const char *what, Arena *arena)
{
    return (Problem){field, arena_printf(arena, "%s: %s", field, what)};
}

static Problem unknown_item(const Review *review, const char *field, const char *item, Arena *arena)
{
    return problem_at(field,
                      arena_printf(arena, "there is no BillingItem %s, and CostModel %s has no price for one", item,
                                   review->model->name),
                      arena);
}

static Problem check_match(const Review *review, const UsageMatch *match, const char *list, size_t place, Arena *arena)
{
    if (!is_known(review, match->item, NULL))
        return unknown_item(review, arena_printf(arena, "spec.%s[%zu].item", list, place), match->item, arena);
    if (is_known(review, match->item, match->method))
        return (Problem){0};
    return problem_at(arena_printf(arena, "spec.%s[%zu].method", list, place),
                      arena_printf(arena, "BillingItem %s has no method %s", match->item, match->method), arena);
}

static Problem check_items(const Review *review, const Strings *items, const char *list, size_t place, Arena *arena)
{
    for (size_t i = 0; i < items->count; i++)
        if (!is_known(review, items->items[i], NULL))
            return unknown_item(review, arena_printf(arena, "spec.%s[%zu].items[%zu]", list, place, i), items->items[i],
                                arena);
    return (Problem){0};
}

static Problem check_names(const Review *review, const Contract *contract, Arena *arena)
{
    Problem problem = {0};
    for (size_t i = 0; !problem.message && i < contract->reservations.count; i++)
        problem = check_match(review, &contract->reservations.items[i].match, "reservations", i, arena);
    for (size_t i = 0; !problem.message && i < contract->tiers.count; i++)
        problem = check_match(review, &contract->tiers.items[i].match, "tiers", i, arena);
    for (size_t i = 0; !problem.message && i < contract->discounts.count; i++)
        problem = check_items(review, &contract->discounts.items[i].items, "discounts", i, arena);
    return problem;
}

Problem shares_review(const Review *review, Arena *arena)
{
    const Invoicing *invoicing = &review->model->invoicing;
    Problem problem = {0};
    for (size_t i = 0; !problem.message && i < invoicing->shares.count; i++)
        problem = check_items(review, &invoicing->shares.items[i].items, "invoicing.shares", i, arena);
    return problem;
}

/* The first month from `first` on that is in both, or NO_MONTH. */
static YearMonth first_overlap(MonthRange left, MonthRange right, YearMonth first)
{
    first = first > left.from ? first : left.from;
    first = first > right.from ? first : right.from;
    return month_within(first, left) && month_within(first, right) ? first : NO_MONTH;
}

/* A Contract without payers holds the empty name. */
static Strings claims_of(const Contract *contract)
{
    static const char *everybody[] = {""};
    return contract->payers.count ? contract->payers : (Strings){everybody, .count = 1};
}

/* `holders` maps each payer to the Contracts that have been accepted for it. */
static Problem check_conflict(const Review *review, const Contract *contract, const Map *holders, Arena *arena)
{
    const Strings claims = claims_of(contract);
    ARRAY_FOREACH (payer, &claims) {
        const Contracts *others = map_get(holders, *payer);
        for (size_t i = 0; others && i < others->count; i++) {
            const Contract *other = others->items[i];
            YearMonth month = first_overlap(contract->months, other->months, review->first_open);
            if (month == NO_MONTH)
                continue;
            const char *whom = **payer ? arena_printf(arena, "\"%.100s\"", *payer) : "every payer that is not named";
            return problem_at(**payer ? arena_printf(arena, "spec.payers[%td]", payer - claims.items) : "spec.payers",
                              arena_printf(arena,
                                           "Contract %s is for %s too%s%s; end one with `to` where the other begins",
                                           other->name, whom, month > review->first_open ? ", in " : "",
                                           month > review->first_open ? month_format(month).text : ""),
                              arena);
        }
    }
    return (Problem){0};
}

static int compare_ages(const void *left_pointer, const void *right_pointer)
{
    const Contract *left = ((const Finding *)left_pointer)->contract,
                   *right = ((const Finding *)right_pointer)->contract;
    return left->created != right->created ? (left->created > right->created) - (left->created < right->created)
                                           : strcmp(left->name, right->name);
}

static void judge(const Review *review, const Map *holders, Finding *finding, Arena *arena)
{
    const Contract *contract = finding->contract;
    finding->problem = contract->problem;
    if (!text_equal(contract->model, review->model->name))
        finding->problem = problem_at("spec.model",
                                      arena_printf(arena, "the invoices of %s have passed to CostModel %s; name that",
                                                   contract->model, review->model->name),
                                      arena);
    bool over = contract->months.to != NO_MONTH && contract->months.to <= review->first_open;
    if (!finding->problem.message && !over && !review->any_item)
        finding->problem = check_names(review, contract, arena);
    finding->reason = REASON_INVALID_SPEC;
    if (finding->problem.message)
        return;
    finding->problem = check_conflict(review, contract, holders, arena);
    finding->reason = finding->problem.message ? REASON_CONFLICT : REASON_ACCEPTED;
}

Findings contracts_review(const Review *review, const Contracts *contracts, Arena *arena)
{
    Findings findings = {0};
    ARRAY_FOREACH (contract, contracts)
        ARRAY_PUSH(&findings)->contract = *contract;
    ARRAY_SORT(&findings, compare_ages);

    AUTO(map_done) Map holders = {0};
    ARRAY_FOREACH (finding, &findings) {
        judge(review, &holders, finding, arena);
        const Strings claims = finding->problem.message ? (Strings){0} : claims_of(finding->contract);
        ARRAY_FOREACH (payer, &claims) {
            MapEntry *entry = map_entry(&holders, *payer);
            entry->value = entry->value ? entry->value : arena_alloc(arena, 1, sizeof(Contracts));
            *ARRAY_PUSH((Contracts *)entry->value) = finding->contract;
        }
    }
    MAP_FOREACH (entry, &holders)
        array_done(entry->value);
    return findings;
}

Contracts findings_accepted(const Findings *findings)
{
    Contracts contracts = {0};
    ARRAY_FOREACH (finding, findings)
        if (!finding->problem.message)
            *ARRAY_PUSH(&contracts) = finding->contract;
    return contracts;
}

const Finding *findings_obstacle(const Findings *findings, YearMonth month)
{
    ARRAY_FOREACH (finding, findings)
        if (finding->problem.message &&
            (finding->contract->problem.message || month_within(month, finding->contract->months)))
            return finding;
    return NULL;
}
