#include "report/sieve.h"

#include "ledger/accounts.h"

enum {
    FEWEST_SUBTOTALS = 4096, /* below it, no question is worth its round trip */
    MOST_READ = 250000,      /* accounts */
    MOST_KEPT = 2048,
};

static unsigned cells_of(const Condition *condition)
{
    static const CellKind cells[] = {[COLUMN_NAME] = CELL_NAME,
                                     [COLUMN_POD] = CELL_POD,
                                     [COLUMN_NODE] = CELL_NODE,
                                     [COLUMN_DEVICE] = CELL_DEVICE,
                                     [COLUMN_WORKLOAD] = CELL_WORKLOAD};
    return 1U << cells[condition->column.kind] | (condition->searches ? 1U << CELL_POD | 1U << CELL_WORKLOAD : 0);
}

Sieve sieve_of(const ReportQuery *query, bool attributes)
{
    Sieve sieve = {.reading = {.attributes = attributes, .efficiency = query->efficiency}};
    ARRAY_FOREACH (condition, &query->where)
        if (condition->column.kind >= COLUMN_NAME)
            *ARRAY_PUSH(&sieve.reading.tests) = (LineTest){cells_of(condition), condition->values, condition->parts};
    return sieve;
}

typedef struct {
    AccountIds *kept;
    bool (*may_pass)(void *context, const Account *);
    void *context;
} Lesson;

static void on_account(void *context, const StoredAccount *stored)
{
    const Lesson *lesson = context;
    if (lesson->kept->count > MOST_KEPT || !lesson->may_pass(lesson->context, &stored->account))
        return;
    *ARRAY_PUSH(lesson->kept) = stored->id;
    if (stored->row != stored->id)
        *ARRAY_PUSH(lesson->kept) = stored->row;
}

void sieve_learn(Sieve *sieve, Ledger *ledger, int64_t subtotals, bool (*may_pass)(void *context, const Account *),
                 void *context)
{
    sieve->subtotals += subtotals;
    if (sieve->settled || sieve->subtotals < FEWEST_SUBTOTALS)
        return;
    sieve->all_accounts = sieve->all_accounts ? sieve->all_accounts : ledger_count_accounts(ledger);
    if (sieve->subtotals < sieve->all_accounts || sieve->all_accounts > MOST_READ)
        return;
    sieve->settled = true;
    ledger_visit_accounts(ledger, NULL, on_account, &(Lesson){&sieve->accounts, may_pass, context});
    if (sieve->accounts.count <= MOST_KEPT && (int64_t)sieve->accounts.count * 4 <= sieve->all_accounts)
        sieve->reading.accounts = &sieve->accounts;
}

void sieve_done(Sieve *sieve)
{
    array_done(&sieve->reading.tests);
    array_done(&sieve->accounts);
}
