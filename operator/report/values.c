#include "report/values.h"

#include "base/text.h"
#include "ledger/accounts.h"
#include "report/scan.h"

typedef struct {
    Map columns;         /* by title, a Map of the values */
    Map seen;            /* texts of labels and dimensions that have been taken apart */
    RevisionIds whole;   /* results that are selected whole, whose accounts can be asked for at once */
    int64_t last_result; /* whose hour has been noted */
    Buffer text;
} Values;

static void values_done(Values *values)
{
    MAP_FOREACH (column, &values->columns)
        map_done(column->value);
    map_done_values(&values->columns);
    map_done(&values->seen);
    array_done(&values->whole);
    buffer_done(&values->text);
}

/* One more than is listed shows that there are more. */
static void add_value(Values *values, const char *title, const char *value)
{
    if (map_count(&values->columns) == VALUE_COLUMNS_LISTED && !map_has(&values->columns, title))
        return;
    Map *column = map_value(&values->columns, title, sizeof *column);
    if (map_count(column) <= VALUES_LISTED)
        map_entry(column, value);
}

static void add_members(Values *values, const char *prefix, const char *object)
{
    enum { MOST_SEEN = 20000 };
    buffer_truncate(&values->text, 0);
    buffer_add(&values->text, prefix);
    buffer_add(&values->text, text_or(object, ""));
    if (map_has(&values->seen, values->text.data))
        return;
    if (map_count(&values->seen) < MOST_SEEN)
        map_entry(&values->seen, values->text.data);
    AUTO(arena_done) Arena arena = {0};
    const Pairs pairs = json_parse_pairs(text_or(object, ""), &arena);
    ARRAY_FOREACH (pair, &pairs)
        add_value(values, arena_printf(&arena, "%s%s", prefix, pair->name), pair->value);
}

static void add_account(Values *values, const Account *account)
{
    add_value(values, "project", account->project);
    add_value(values, "namespace", account->namespace);
    add_members(values, "dim:", account->dimensions);
    add_members(values, "label:", account->labels);
}

static void on_account(void *values, const StoredAccount *stored)
{
    add_account(values, &stored->account);
}

static int on_fact(void *context, Fact *fact, Error *error)
{
    (void)error;
    Values *values = context;
    const Hour *hour = fact->hour;
    if (values->last_result != hour->result.id) {
        add_value(values, "model", hour->model);
        add_value(values, "cluster", hour->id.cluster);
        add_value(values, "item", hour->item);
        add_value(values, "method", hour->method);
    }
    values->last_result = hour->result.id;
    if (fact->narrowed)
        add_account(values, &fact->subtotal->account);
    else
        *ARRAY_PUSH(&values->whole) = hour->result.id;
    return 0;
}

static cJSON *encode(const Values *values)
{
    cJSON *json = cJSON_CreateObject();
    AUTO(array_done) Strings truncated = {0};
    MAP_FOREACH (column, &values->columns) {
        AUTO(array_done) Strings sorted = map_sorted_keys(column->value);
        if (sorted.count > VALUES_LISTED) {
            sorted.count = VALUES_LISTED;
            *ARRAY_PUSH(&truncated) = column->key;
        }
        cJSON_AddItemToObject(json, column->key, json_from_strings(&sorted));
    }
    json_set(json, "truncated", json_from_strings(&truncated));
    return json;
}

cJSON *report_values(Ledger *ledger, const ReportQuery *query, int64_t now, Error *error)
{
    static const char *const always[] = {"model", "cluster", "item", "method", "project", "namespace"};
    AUTO(values_done) Values values = {0};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        (void)map_value(&values.columns, always[i], sizeof(Map));
    if (report_scan(ledger, &(Scan){query, now, .whole_results = true, .on_fact = on_fact, .context = &values}, error) <
        0)
        return NULL;
    ledger_begin(ledger, LEDGER_READ);
    ledger_visit_accounts(ledger, &values.whole, on_account, &values);
    return ledger_end(ledger, error) < 0 ? NULL : encode(&values);
}
