#include "api/contract.h"

#include "api/private.h"
#include "base/text.h"

/* Limits of crds/contracts.yaml. */
enum {
    PAYER_LIMIT = 1024,
    CLAUSE_LIMIT = 64,
    ADJUSTMENT_LIMIT = 256,
    BAND_LIMIT = 32,
    NAME_LENGTH = 128,
    PAYER_LENGTH = 1024,
    REASON_LENGTH = 1024,
};

/* Decodes each element of a list of named clauses into an ARRAY. */
#define DECODE_CLAUSES(array, spec, member, limit, decode, ...)                                              \
    do {                                                                                                     \
        Field list = field_list(field_optional(spec, member), 0, limit);                                     \
        FIELD_ALLOCATE(array, list);                                                                         \
        for (Field clause = field_first(list); clause.json; clause = field_next(list, clause)) {             \
            decode(clause, &(array)->items[clause.index], ##__VA_ARGS__);                                    \
            (array)->items[clause.index].name = field_name(field_required(clause, "name"), NAME_LENGTH, ""); \
            field_unique(list, clause, "name");                                                              \
        }                                                                                                    \
    } while (0)

static Decimal decode_percent(Field field)
{
    Decimal percent = field_decimal(field, false);
    if (decimal_compare(percent, decimal_from_integer(100)) > 0)
        field_refuse(field, "%s is more than 100 percent", decimal_format(percent).text);
    return percent;
}

static MonthRange decode_months(Field field)
{
    MonthRange months = {field_month(field_optional(field, "from")), field_month(field_optional(field, "to"))};
    field_require_later(field, months.from, months.to);
    return months;
}

static UsageMatch decode_match(Field field)
{
    UsageMatch match = {.item = field_object_name(field_required(field, "item"), RESOURCE_NAME_LIMIT)};
    match.method = field_name(field_required(field, "method"), NAME_LENGTH, "");
    match.labels = field_matches(field_optional(field, "labels"), MAP_LIMIT);
    return match;
}

static void decode_reservation(Field field, Reservation *reservation, const char *zone)
{
    field = field_object(field, NAMES("name", "item", "method", "labels", "quantity", "price", "from", "to"));
    reservation->match = decode_match(field);
    reservation->quantity = field_positive(field_required(field, "quantity"));
    reservation->price = field_decimal(field_required(field, "price"), false);
    reservation->from = field_hour(field_optional(field, "from"), zone);
    reservation->to = field_hour(field_optional(field, "to"), zone);
    field_require_later(field, reservation->from, reservation->to);
}

static void decode_tier(Field field, Tier *tier)
{
    field = field_object(field, NAMES("name", "item", "method", "labels", "bands"));
    tier->match = decode_match(field);
    Field bands = field_list(field_required(field, "bands"), 1, BAND_LIMIT);
    FIELD_ALLOCATE(&tier->bands, bands);
    for (Field entry = field_first(bands); entry.json; entry = field_next(bands, entry)) {
        Band *band = &tier->bands.items[entry.index];
        Field checked = field_object(entry, NAMES("upTo", "percentOff")), up_to = field_optional(checked, "upTo");
        band->up_to = field_positive(up_to);
        band->percent_off = decode_percent(field_required(checked, "percentOff"));
        if (!up_to.json && entry.index + 1 < tier->bands.count)
            field_refuse(up_to, "is required in every band but the last");
        if (up_to.json && entry.index && decimal_compare(band->up_to, band[-1].up_to) <= 0)
            field_refuse(up_to, "must be more than the %s of the band before", decimal_format(band[-1].up_to).text);
    }
}

static void decode_discount(Field field, Discount *discount)
{
    field = field_object(field, NAMES("name", "percent", "items"));
    discount->percent = decode_percent(field_required(field, "percent"));
    discount->items = field_items(field_optional(field, "items"), 1);
}

static void decode_fee(Field field, Fee *fee)
{
    field = field_object(field, NAMES("name", "amount", "percent"));
    Field amount = field_optional(field, "amount"), percent = field_optional(field, "percent");
    fee->is_percent = percent.json;
    fee->figure = fee->is_percent ? decode_percent(percent) : field_decimal(amount, false);
    if (!amount.json == !percent.json)
        field_refuse(field, "needs exactly one of amount and percent");
}

static void decode_adjustment(Field field, Adjustment *adjustment, MonthRange months)
{
    field = field_object(field, NAMES("name", "month", "amount", "reason"));
    adjustment->month = field_month(field_required(field, "month"));
    adjustment->amount = field_decimal(field_required(field, "amount"), true);
    adjustment->reason = field_text(field_optional(field, "reason"), REASON_LENGTH);
    if (!month_within(adjustment->month, months))
        field_refuse(field_optional(field, "month"), "is not between the Contract's from and to");
}

static void decode_credit(Field field, Credit *credit)
{
    field = field_object(field, NAMES("name", "amount", "from", "to"));
    credit->amount = field_decimal(field_required(field, "amount"), false);
    credit->months = decode_months(field);
}

static Strings decode_payers(Field list)
{
    Strings payers = {0};
    list = field_list(list, 1, PAYER_LIMIT);
    FIELD_ALLOCATE(&payers, list);
    payers.count = 0;
    for (Field field = field_first(list); field.json; field = field_next(list, field)) {
        const char *payer = field_name(field, PAYER_LENGTH, "");
        if (strings_contain(&payers, payer))
            field_refuse(field, "\"%s\" is named twice", payer);
        payers.items[payers.count++] = payer;
    }
    return payers;
}

static void decode_spec(Field spec, const char *zone, Contract *contract)
{
    contract->model = arena_strdup(spec.arena, json_string(spec.json, "model"));
    spec = field_object(spec, NAMES("model", "payers", "from", "to", "reservations", "tiers", "discounts", "fees",
                                    "minimum", "adjustments", "credits"));
    field_object_name(field_required(spec, "model"), RESOURCE_NAME_LIMIT);
    contract->spec = spec.json ? json_print_to(spec.json, spec.arena) : "";
    contract->payers = decode_payers(field_optional(spec, "payers"));
    contract->months = decode_months(spec);
    DECODE_CLAUSES(&contract->reservations, spec, "reservations", CLAUSE_LIMIT, decode_reservation, zone);
    DECODE_CLAUSES(&contract->tiers, spec, "tiers", CLAUSE_LIMIT, decode_tier);
    DECODE_CLAUSES(&contract->discounts, spec, "discounts", CLAUSE_LIMIT, decode_discount);
    DECODE_CLAUSES(&contract->fees, spec, "fees", CLAUSE_LIMIT, decode_fee);
    contract->has_minimum = field_optional(spec, "minimum").json;
    contract->minimum = field_decimal(field_optional(spec, "minimum"), false);
    DECODE_CLAUSES(&contract->adjustments, spec, "adjustments", ADJUSTMENT_LIMIT, decode_adjustment, contract->months);
    DECODE_CLAUSES(&contract->credits, spec, "credits", CLAUSE_LIMIT, decode_credit);
}

Contract *contract_decode(const cJSON *object, const char *zone, Arena *arena)
{
    Contract *contract = arena_alloc(arena, 1, sizeof *contract);
    AUTO(arena_done) Arena scratch = {0};
    Field root = {.json = object, .path = "", .problem = &contract->problem, .arena = arena, .scratch = &scratch};
    Metadata metadata = field_metadata(root);
    contract->name = metadata.name;
    contract->created = metadata.created;
    decode_spec(field_required(root, "spec"), zone, contract);
    return contract;
}
