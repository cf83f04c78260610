#include "finance/bill/bill.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const BillLine *left = left_pointer, *right = right_pointer;
    int order = strcmp(left->item, right->item);
    order = order ? order : strcmp(left->method, right->method);
    order = order ? order : strcmp(left->unit, right->unit);
    return order ? order : decimal_compare(left->price, right->price);
}

static BillLine *line_like(Bill *bill, const BillLine *line, Arena *arena)
{
    ARRAY_FOREACH (known, &bill->lines)
        if (decimal_compare(known->price, line->price) == 0 && compare_lines(known, line) == 0)
            return known;
    BillLine *added = ARRAY_PUSH(&bill->lines);
    *added = (BillLine){.price = line->price,
                        .item = arena_strdup(arena, line->item),
                        .method = arena_strdup(arena, line->method),
                        .unit = arena_strdup(arena, line->unit)};
    return added;
}

int bill_add(Bill *bill, const BillLine *line, int day, Arena *arena, Error *error)
{
    bill->charged_days |= UINT32_C(1) << (day - 1);
    if (totals_add(&line_like(bill, line, arena)->totals, &line->totals, error) < 0 ||
        decimal_add(&bill->days[day - 1], line->totals.amount, error) < 0)
        return -1;
    return decimal_add(&bill->amount, line->totals.amount, error);
}

Bill bill_copy_sums(const Bill *bill, const BillHeading *heading, Arena *arena)
{
    Bill copy = {bill->amount, .charged_days = bill->charged_days, .heading = heading,
                 .namespace = arena_strdup(arena, bill->namespace)};
    memcpy(copy.days, bill->days, sizeof copy.days);
    ARRAY_FOREACH (line, &bill->lines)
        line_like(&copy, line, arena)->totals = line->totals;
    return copy;
}

void bill_note_correction(Bill *bill, int64_t correction)
{
    ARRAY_FOREACH (known, &bill->corrections)
        if (*known == correction)
            return;
    *ARRAY_PUSH(&bill->corrections) = correction;
}

/* Ledgers hold these, so to take in more would give every Final Bill a new revision. */
static Digest digest_figures(const Bill *bill)
{
    AUTO(buffer_done) Buffer text = {0};
    buffer_printf(&text, "%s %" PRId64 "\n", bill->heading->currency, bill->heading->incomplete_hours);
    ARRAY_FOREACH (line, &bill->lines)
        buffer_printf(&text, "%s\n%s\n%s\n%s %s %s\n", line->item, line->method, line->unit,
                      decimal_format(line->price).text, decimal_format(line->totals.quantity).text,
                      decimal_format(line->totals.amount).text);
    for (size_t i = 0; i < COUNT_OF(bill->days); i++)
        buffer_printf(&text, "%s ", bill->charged_days >> i & 1 ? decimal_format(bill->days[i]).text : "-");
    return digest_of(text.data, text.length);
}

BillOutcome bill_conclude(Bill *bill, FinalBill *record)
{
    ARRAY_SORT(&bill->lines, compare_lines);
    bill->final = bill->heading->final || record->revision;
    bill->revision = 1 + (int64_t)bill->corrections.count;
    if (!bill->final)
        return BILL_SHOW;
    if (record->revision && bill->heading->changing)
        return BILL_HOLD;

    const Digest digest = digest_figures(bill);
    int64_t least = record->revision + !text_equal(digest.text, record->digest.text);
    bill->revision = bill->revision > least ? bill->revision : least;
    if (bill->revision == record->revision)
        return BILL_SHOW;
    *record = (FinalBill){bill->revision, digest};
    return BILL_RECORD_AND_SHOW;
}

cJSON *bill_status(const Bill *bill)
{
    const BillHeading *heading = bill->heading;
    cJSON *status = cJSON_CreateObject();
    json_set_string(status, "month", heading->month.text);
    json_set_string(status, "currency", heading->currency);
    json_set_string(status, "amount", decimal_format(bill->amount).text);
    json_set_string(status, "phase", bill->final ? "Final" : "Open");
    json_set_integer(status, "incompleteHours", heading->incomplete_hours);
    json_set_integer(status, "revision", bill->revision);

    cJSON *lines = json_set(status, "lines", cJSON_CreateArray());
    ARRAY_FOREACH (line, &bill->lines) {
        cJSON *entry = json_push_object(lines);
        json_set_string(entry, "item", line->item);
        json_set_string(entry, "method", line->method);
        json_set_string(entry, "quantity", decimal_format(line->totals.quantity).text);
        json_set_string(entry, "unit", line->unit);
        json_set_string(entry, "price", decimal_format(line->price).text);
        json_set_string(entry, "amount", decimal_format(line->totals.amount).text);
    }
    cJSON *days = json_set(status, "days", cJSON_CreateArray());
    for (size_t i = 0; i < COUNT_OF(bill->days); i++) {
        if (!(bill->charged_days >> i & 1))
            continue;
        char day[sizeof heading->month.text + 4];
        (void)snprintf(day, sizeof day, "%s-%02zu", heading->month.text, i + 1);
        cJSON *entry = json_push_object(days);
        json_set_string(entry, "day", day);
        json_set_string(entry, "amount", decimal_format(bill->days[i]).text);
    }
    return status;
}

void bill_done(Bill *bill)
{
    array_done(&bill->lines);
    array_done(&bill->corrections);
}
