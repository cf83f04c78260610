#include "finance/rating/invoice.h"

#include <stddef.h>
#include <string.h>

#include "api/currency.h"
#include "base/text.h"

const char *const LINE_TYPE_NAMES[LINE_TYPES] = {"Usage",      "Reservation", "Covered", "Tier",
                                                 "Discount",   "Share",       "Fee",     "Minimum",
                                                 "Adjustment", "Correction",  "Credit"};

static const struct {
    const char *name;
    size_t offset;
} LINE_TEXTS[] = {
    {"name", offsetof(InvoiceLine, name)},         {"item", offsetof(InvoiceLine, item)},
    {"method", offsetof(InvoiceLine, method)},     {"quantity", offsetof(InvoiceLine, quantity)},
    {"unit", offsetof(InvoiceLine, unit)},         {"price", offsetof(InvoiceLine, price)},
    {"contract", offsetof(InvoiceLine, contract)}, {"formula", offsetof(InvoiceLine, formula)},
    {"reason", offsetof(InvoiceLine, reason)},
};

static const char **line_text(const InvoiceLine *line, size_t place)
{
    return (const char **)((const char *)line + LINE_TEXTS[place].offset);
}

int invoice_sum(const Invoice *invoice, LineType last, Decimal *sum, Error *error)
{
    *sum = (Decimal){0};
    ARRAY_FOREACH (line, &invoice->lines)
        if (line->type <= last && decimal_add(sum, line->amount, error) < 0)
            return -1;
    return 0;
}

bool invoice_has_charges(const Invoice *invoice)
{
    return invoice->lines.count && invoice->lines.items->type <= LINE_MINIMUM;
}

DecimalText invoice_format(const Invoice *invoice, Decimal amount)
{
    return decimal_format_padded(amount, currency_places(invoice->currency));
}

static void set_given(cJSON *json, const char *name, const char *text)
{
    if (!text_empty(text))
        json_set_string(json, name, text);
}

cJSON *invoice_encode(const Invoice *invoice, Error *error)
{
    Decimal total;
    if (invoice_sum(invoice, LINE_CREDIT, &total, error) < 0)
        return NULL;
    cJSON *json = cJSON_CreateObject();
    json_set_string(json, "model", invoice->model);
    json_set_string(json, "month", month_format(invoice->month).text);
    json_set_string(json, "payer", invoice->payer);
    json_set_string(json, "phase", invoice->issued ? "Issued" : "Draft");
    set_given(json, "number", invoice->number);
    set_given(json, "issuedAt", invoice->issued ? timestamp_format(invoice->issued).text : NULL);
    set_given(json, "contract", invoice->contract);
    json_set_string(json, "currency", invoice->currency);
    json_set_string(json, "total", invoice_format(invoice, total).text);
    json_set_integer(json, "incompleteHours", invoice->incomplete_hours);
    set_given(json, "message", invoice->message);
    cJSON *lines = cJSON_AddArrayToObject(json, "lines");
    ARRAY_FOREACH (line, &invoice->lines) {
        cJSON *entry = json_push_object(lines);
        json_set_string(entry, "type", LINE_TYPE_NAMES[line->type]);
        for (size_t i = 0; i < COUNT_OF(LINE_TEXTS); i++)
            set_given(entry, LINE_TEXTS[i].name, *line_text(line, i));
        set_given(entry, "month", line->month ? month_format(line->month).text : NULL);
        json_set_string(entry, "amount", invoice_format(invoice, line->amount).text);
    }
    return json;
}

static int decode_line(const cJSON *json, Arena *arena, InvoiceLine *line, Error *error)
{
    int type = text_index(json_string(json, "type"), LINE_TYPE_NAMES, LINE_TYPES);
    if (type < 0)
        return error_set(error, ERROR_INVALID, "a line is of the unknown type \"%.40s\"", json_string(json, "type"));
    *line = (InvoiceLine){(LineType)type, .month = month_parse(json_string(json, "month"))};
    for (size_t i = 0; i < COUNT_OF(LINE_TEXTS); i++)
        *line_text(line, i) = arena_strdup(arena, json_string(json, LINE_TEXTS[i].name));
    return decimal_parse(json_string(json, "amount"), DECIMAL_PLACES, &line->amount, error);
}

int invoice_decode(const char *text, Arena *arena, Invoice *invoice, Error *error)
{
    AUTO(json_freep) cJSON *json = json_parse(text, strlen(text), error);
    *invoice = (Invoice){.model = arena_strdup(arena, json_string(json, "model")),
                         .payer = arena_strdup(arena, json_string(json, "payer")),
                         .currency = arena_strdup(arena, json_string(json, "currency")),
                         .month = month_parse(json_string(json, "month")),
                         .contract = arena_strdup(arena, json_string(json, "contract")),
                         .number = arena_strdup(arena, json_string(json, "number")),
                         .incomplete_hours = json_integer(json, "incompleteHours", 0),
                         .message = arena_strdup(arena, json_string(json, "message"))};
    int result = json ? 0 : -1;
    if (*invoice->number)
        result = timestamp_parse(json_string(json, "issuedAt"), &invoice->issued, error);
    JSON_FOREACH (line, json_member(json, "lines"))
        result = result < 0 ? -1 : decode_line(line, arena, ARRAY_PUSH(&invoice->lines), error);
    Decimal total;
    if (result == 0 && (result = invoice_sum(invoice, LINE_CREDIT, &total, error)) == 0 &&
        !text_equal(invoice_format(invoice, total).text, json_string(json, "total")))
        result = error_set(error, ERROR_INVALID, "its total is not the sum of its lines");
    return result < 0 ? error_wrap(error, "a stored invoice of \"%.100s\" is damaged", invoice->payer) : 0;
}

void invoice_done(Invoice *invoice)
{
    array_done(&invoice->lines);
}

Invoice *invoices_find(Invoices *invoices, const char *payer)
{
    MapEntry *entry = map_entry(&invoices->by_payer, payer);
    if (!entry->value)
        *(Invoice *)(entry->value = arena_alloc(&invoices->arena, 1, sizeof(Invoice))) = (Invoice){.payer = entry->key};
    return entry->value;
}

static int compare_payers(const void *left, const void *right)
{
    return strcmp((*(Invoice *const *)left)->payer, (*(Invoice *const *)right)->payer);
}

InvoiceList invoices_sorted(const Invoices *invoices)
{
    InvoiceList list = {0};
    MAP_FOREACH (entry, &invoices->by_payer)
        *ARRAY_PUSH(&list) = entry->value;
    ARRAY_SORT(&list, compare_payers);
    return list;
}

void invoices_done(Invoices *invoices)
{
    MAP_FOREACH (entry, &invoices->by_payer)
        invoice_done(entry->value);
    map_done(&invoices->by_payer);
    arena_done(&invoices->arena);
}
