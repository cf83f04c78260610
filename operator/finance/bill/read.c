#include "finance/bill/read.h"

#include "base/zone.h"
#include "report/scan.h"

static int on_hour(void *month, Fact *fact, Error *error)
{
    (void)error;
    month_survey_hour(month, fact);
    return 0;
}

static int on_omitted(void *month, Fact *fact, Error *error)
{
    (void)error;
    month_survey_omitted(month, fact);
    return 0;
}

typedef struct {
    Month *month;
    int64_t known_revision; /* results up to it are passed over */
    uint64_t known_results;
} Summing;

static const Hour *unless_known(void *context, const Hour *hour)
{
    Summing *summing = context;
    Month *month = summing->month;
    const int64_t id = hour->result.id;
    if (!id)
        return NULL;
    const uint64_t names = map_hash(hour->model) + 3ULL * map_hash(hour->item) + 5ULL * map_hash(hour->method);
    const uint64_t term = (uint64_t)id * (names | 1);
    month->results += term;
    month->last_revision = id > month->last_revision ? id : month->last_revision;
    summing->known_results += id <= summing->known_revision ? term : 0;
    return id <= summing->known_revision ? NULL : hour;
}

static int on_subtotal(void *context, Fact *fact, Error *error)
{
    return month_add_subtotal(((Summing *)context)->month, fact, error);
}

static int on_revised_subtotal(void *month, Fact *fact, Error *error)
{
    return month_add_to_revision(month, fact, error);
}

static int on_revision(void *month, Fact *fact, Error *error)
{
    (void)error;
    month_end_revision(month, fact);
    return 0;
}

static int scan_month(Month *month, Ledger *ledger, ReportQuery query, Scan scan, Error *error)
{
    if (!query.from.moment) {
        query.from = (Bound){date_in_utc(month->first_day), true};
        query.to = (Bound){date_in_utc((Date){month->first_day.year, month->first_day.month + 1, 1}), true};
    }
    query.scope.cluster = month->plan->cluster_name;
    scan.query = &query;
    scan.now = month->now;
    scan.context = scan.context ? scan.context : month;
    return report_scan(ledger, &scan, error);
}

int month_read_hours(Month *month, Ledger *ledger, Error *error)
{
    return scan_month(month, ledger, (ReportQuery){0}, (Scan){.on_hour = on_hour, .on_omitted = on_omitted}, error);
}

static int sum_subtotals(Month *month, const Month *earlier, Ledger *ledger, Error *error)
{
    earlier = earlier && month_take_over(month, earlier) ? earlier : NULL;
    Summing summing = {month, .known_revision = earlier ? earlier->last_revision : 0};
    month->results = 0;
    month->last_revision = 0;
    if (scan_month(month, ledger, (ReportQuery){0},
                   (Scan){.substitute = unless_known, .on_fact = on_subtotal, .context = &summing}, error) < 0)
        return -1;
    if (!earlier || summing.known_results == earlier->results)
        return 0;
    month_forget_charges(month);
    return sum_subtotals(month, NULL, ledger, error);
}

int month_read_charges(Month *month, const Month *earlier, Ledger *ledger, Error *error)
{
    if (!*month->fingerprint.text)
        return 0;
    ledger_begin(ledger, LEDGER_READ);
    month->histories = ledger_namespace_histories(ledger, month->plan->cluster_name, month->residents);
    if (ledger_end(ledger, error) < 0 || sum_subtotals(month, earlier, ledger, error) < 0)
        return -1;
    if (!month->first_corrected)
        return 0;
    TimeText name = date_format_month(month->first_day);
    const char *value = name.text;
    Condition within = {{COLUMN_MONTH, "month"}, .values = {.items = &value, .count = 1}};
    ReportQuery history = {.from.moment = month->first_corrected,
                           .to.moment = month->last_corrected + HOUR,
                           .where = {.items = &within, .count = 1},
                           .revisions = true};
    return scan_month(month, ledger, history, (Scan){.on_fact = on_revised_subtotal, .on_result = on_revision}, error);
}
