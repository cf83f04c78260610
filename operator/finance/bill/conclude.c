#include "finance/bill/conclude.h"

#include "base/zone.h"
#include "billing/hours/enrol.h"

static int record(const Month *month, const Map *records, const Strings *changed, const char *location, Error *error)
{
    AUTO(ledger_closep) Ledger *ledger = ledger_open(location, LEDGER_WRITE, error);
    if (!ledger)
        return -1;
    const TimeText name = date_format_month(month->first_day);
    ledger_begin(ledger, LEDGER_WRITE);
    if (ledger_lacks_shown_results(ledger, month->plan))
        ledger_abort(ledger, &(Error){ERROR_CONFLICT, .message = "it lacks results that a CostModel shows"});
    ARRAY_FOREACH (key, changed)
        ledger_save_final_bill(ledger, month->plan->cluster_name, name.text, *key, map_get(records, *key));
    return ledger_end(ledger, error);
}

int month_conclude(Month *month, Ledger *ledger, const char *location, Map *held, Error *error)
{
    if (!map_count(&month->bills))
        return 0;
    const TimeText name = date_format_month(month->first_day);
    ledger_begin(ledger, LEDGER_READ);
    AUTO(map_done_values) Map records = ledger_final_bills(ledger, month->plan->cluster_name, name.text);
    if (ledger_end(ledger, error) < 0)
        return -1;

    AUTO(array_done) Strings changed = {0};
    MAP_FOREACH (bill, &month->bills) {
        BillOutcome outcome = bill_conclude(bill->value, map_value(&records, bill->key, sizeof(FinalBill)));
        if (outcome == BILL_RECORD_AND_SHOW)
            *ARRAY_PUSH(&changed) = bill->key;
        else if (outcome == BILL_HOLD)
            map_entry(held, bill->key);
    }
    return changed.count ? record(month, &records, &changed, location, error) : 0;
}
