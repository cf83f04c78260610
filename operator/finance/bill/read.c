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

static int on_subtotal(void *month, Fact *fact, Error *error)
{
    return month_add_subtotal(month, fact, error);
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
    scan.context = month;
    return report_scan(ledger, &scan, error);
}

int month_read_hours(Month *month, Ledger *ledger, Error *error)
{
    return scan_month(month, ledger, (ReportQuery){0}, (Scan){.on_hour = on_hour, .on_omitted = on_omitted}, error);
}

int month_read_charges(Month *month, Ledger *ledger, Error *error)
{
    if (!*month->fingerprint.text)
        return 0;
    ledger_begin(ledger, LEDGER_READ);
    month->histories = ledger_namespace_histories(ledger, month->plan->cluster_name, month->residents);
    if (ledger_end(ledger, error) < 0 ||
        scan_month(month, ledger, (ReportQuery){0}, (Scan){.on_fact = on_subtotal}, error) < 0)
        return -1;
    if (!month->first_corrected)
        return 0;
    TimeText name = date_format_month(month->first_day);
    const char *value = name.text;
    Condition within = {{COLUMN_MONTH, "month"}, {.items = &value, .count = 1}};
    ReportQuery history = {.from.moment = month->first_corrected,
                           .to.moment = month->last_corrected + HOUR,
                           .where = {.items = &within, .count = 1},
                           .revisions = true};
    return scan_month(month, ledger, history, (Scan){.on_fact = on_revised_subtotal, .on_result = on_revision}, error);
}
