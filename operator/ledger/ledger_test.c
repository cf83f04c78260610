#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "billing/meter/testing.h"
#include "billing/price/price.h"
#include "ledger/changes.h"
#include "ledger/lines.h"
#include "ledger/private.h"

/* An account's lines then lie in two blocks. */
enum { RESOURCES = 3000 };

static const HourId ID = {AT(0), "east", "gpu-count"};
static char directory[] = "/tmp/slark-ledger-XXXXXX";

static int make_directory(void **state)
{
    (void)state;
    return mkdtemp(directory) ? chdir(directory) : -1;
}

static int remove_directory(void **state)
{
    (void)state;
    static const char *const names[] = {"kept",  "named", "bundled",  "damaged",    "undone",
                                        "newer", "wrong", "followed", "reassigned", "windows"};
    static const char *const endings[] = {"", "-wal", "-shm"};
    AUTO(arena_done) Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < COUNT_OF(endings); j++)
            (void)remove(arena_printf(&arena, "%s%s", names[i], endings[j]));
    return rmdir(directory);
}

static Ledger *open_and_begin(const char *name, LedgerAccess access)
{
    Error error;
    Ledger *ledger = ledger_open(name, access, &error);
    assert_ok(ledger ? 0 : -1, &error);
    ledger_begin(ledger, access);
    return ledger;
}

static Hour open_hour(Ledger *ledger, int64_t start)
{
    Hour hour = {.id = {start, ID.cluster, ID.key},
                 .biller = "east",
                 .opener = "m",
                 .model = "m",
                 .item = "gpu",
                 .method = "Count",
                 .message = ""};
    ledger_add_hours(ledger, &(Hours){&hour, 1, 0});
    return hour;
}

/* Each resource has used 0.5. Their names are every `stride`th, and each serves both accounts. */
static Usage usage_of(int stride)
{
    Usage usage = {.type = METER_INCREASE, .step = HOUR, .coverage = {"c", .checked = true}};
    for (int i = 0; i < RESOURCES; i++)
        *ARRAY_PUSH(&usage.resources) = (Resource){testing_decimal("0.5"),
                                                   {"", i % 2 ? "视觉" : "o'lab", "{}", ""},
                                                   arena_printf(&usage.arena, "pod-%d", i / 2 * stride),
                                                   .points = 1};
    usage_sort(&usage);
    return usage;
}

typedef void Tamper(Revision *revision, Charges *charges);

/* At a price of 0.03. */
static Revision bill_hour(Ledger *ledger, int64_t start, Usage *usage, Tamper *tamper)
{
    const Terms terms = {"USD", "UTC", "h", 1, 0, .tariff = {.price = testing_decimal("0.03")}};
    AUTO(charges_done) Charges charges = {0};
    Error error;
    assert_ok(price_usage(&terms, usage, &charges, &error), &error);

    Hour hour = open_hour(ledger, start);
    hour.phase = PHASE_BILLED;
    hour.result = (Revision){.number = 1,
                             .reason = "first",
                             .phase = PHASE_BILLED,
                             .coverage = usage->coverage,
                             .note = "",
                             .terms = ledger_store_document(ledger, terms_encode(&terms, &usage->arena)),
                             .recipe = ledger_store_document(ledger, "{\"type\":\"Increase\",\"step\":3600}"),
                             .currency = "USD",
                             .resources = RESOURCES,
                             .totals = charges.totals,
                             .delta = charges.totals.amount,
                             .digest = "d"};
    if (tamper)
        tamper(&hour.result, &charges);
    ledger_add_revision(ledger, &hour, &(Revision){0}, usage, &charges);
    ledger_save_hour(ledger, &hour);
    return hour.result;
}

static void assert_stored(Ledger *ledger, const Revision *revision, const Usage *written)
{
    AUTO(usage_done) Usage read = {0};
    ledger_usage(ledger, &(Hour){.result = *revision}, &read);
    assert_int_equal(read.resources.count, RESOURCES);
    for (size_t i = 0; i < read.resources.count && i < written->resources.count; i++) {
        assert_string_equal(read.resources.items[i].name, written->resources.items[i].name);
        assert_int_equal(account_compare(&read.resources.items[i].account, &written->resources.items[i].account), 0);
        assert_decimal(read.resources.items[i].sum, "0.5");
    }
}

TEST(a_billed_hour_is_read_back_after_reopening)
{
    AUTO(usage_done) Usage written = usage_of(1);
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("kept", LEDGER_WRITE);
    Error error;
    bill_hour(ledger, ID.start, &written, NULL);
    assert_ok(ledger_end(ledger, &error), &error);
    ledger_closep(&ledger);

    ledger = open_and_begin("kept", LEDGER_READ);
    Hour hour = {0};
    assert_true(ledger_hour(ledger, ID, &written.arena, &hour));
    assert_int_equal(hour.phase, PHASE_BILLED);
    assert_decimal(hour.result.totals.quantity, "1500");
    assert_decimal(hour.result.totals.amount, "45");
    assert_decimal(ledger_terms(ledger, hour.result.terms, &written.arena).tariff.price, "0.03");
    assert_stored(ledger, &hour.result, &written);
    assert_ok(ledger_end(ledger, &error), &error);
}

TEST(accounts_are_used_again_by_neighbours_and_among_the_newest)
{
    AUTO(usage_done) Usage first = usage_of(2);
    AUTO(usage_done) Usage second = usage_of(3);
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("named", LEDGER_WRITE);
    Revision earlier = bill_hour(ledger, AT(0), &first, NULL), later = bill_hour(ledger, AT(1), &second, NULL);
    assert_stored(ledger, &earlier, &first);
    assert_stored(ledger, &later, &second);
    bill_hour(ledger, AT(9), &first, NULL);
    assert_int_equal(database_integer(&ledger->database, "SELECT COUNT(*) FROM accounts", NULL), 2);

    database_execute(&ledger->database, "INSERT INTO accounts VALUES (1000000, '', 'newest', '{}', '', 0, '')", NULL);
    bill_hour(ledger, AT(8), &first, NULL);
    assert_int_equal(database_integer(&ledger->database, "SELECT COUNT(*) FROM accounts", NULL), 3);
    Revision apart = bill_hour(ledger, AT(5), &second, NULL);
    assert_int_equal(database_integer(&ledger->database, "SELECT MAX(id) FROM accounts", NULL), 1000002);
    assert_stored(ledger, &apart, &second);
    Error error;
    assert_ok(ledger_end(ledger, &error), &error);
}

/* Each resource has a label of its own. Every third one lasts, and the others are new in each hour. */
static Usage usage_of_jobs(int hour)
{
    Usage usage = usage_of(1);
    for (int i = 0; i < RESOURCES; i++)
        usage.resources.items[i].account.labels =
            arena_printf(&usage.arena, "{\"job\":\"%d-%d\"}", i, i % 3 ? hour : 0);
    usage_sort(&usage);
    return usage;
}

static Revision bill_jobs(Ledger *ledger, int hour, int jobs_of)
{
    AUTO(usage_done) Usage usage = usage_of_jobs(jobs_of);
    const Revision revision = bill_hour(ledger, AT(hour), &usage, NULL);
    assert_stored(ledger, &revision, &usage);
    return revision;
}

static void count_account(void *count, const StoredAccount *stored)
{
    *(int *)count += text_after(stored->account.labels, "{\"job\"") != NULL;
}

static void assert_accounts(Ledger *ledger, int rows, int bundled)
{
    Database *database = &ledger->database;
    assert_int_equal(database_integer(database, "SELECT COUNT(*) FROM accounts WHERE bundled = 0", NULL), rows);
    assert_int_equal(database_integer(database, "SELECT SUM(bundled) FROM accounts", NULL), bundled);
    int visited = 0;
    ledger_visit_accounts(ledger, NULL, count_account, &visited);
    assert_int_equal(visited, rows + bundled);
}

TEST(new_accounts_are_bundled_until_they_prove_to_last)
{
    enum { NEW = RESOURCES / 3 * 2 };
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("bundled", LEDGER_WRITE);
    bill_jobs(ledger, 0, 0);
    assert_accounts(ledger, RESOURCES, 0);
    int64_t second = bill_jobs(ledger, 1, 1).id;
    assert_accounts(ledger, RESOURCES, NEW);
    for (int hour = 2; hour <= 8; hour++)
        bill_jobs(ledger, hour, 2);
    assert_accounts(ledger, RESOURCES, 8 * NEW);
    bill_jobs(ledger, 9, 2);
    bill_jobs(ledger, 10, 2);
    assert_accounts(ledger, RESOURCES + NEW, 8 * NEW);

    int visited = 0;
    ledger_visit_accounts(ledger, &(RevisionIds){&second, .count = 1}, count_account, &visited);
    assert_int_equal(visited, RESOURCES);
    Error error;
    assert_ok(ledger_end(ledger, &error), &error);
}

TEST(a_lost_or_damaged_account_fails_the_reading_and_names_the_hour)
{
    static const Pair cases[] = {
        {"DELETE FROM accounts WHERE id = 1", "account is missing"},
        {"DELETE FROM accounts WHERE id = (SELECT MAX(id) FROM accounts)", "account is missing"},
        {"UPDATE accounts SET bundled = bundled - 1 WHERE bundled > 0", "accounts are damaged"},
        {"UPDATE accounts SET bundle = substr(bundle, 1, length(bundle) - 1)", "accounts are damaged"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        AUTO(ledger_closep) Ledger *ledger = open_and_begin("damaged", LEDGER_WRITE);
        bill_jobs(ledger, 0, 0);
        const Revision revision = bill_jobs(ledger, 1, 1);
        database_execute(&ledger->database, cases[i].name, NULL);
        AUTO(usage_done) Usage read = {0};
        ledger_usage(ledger, &(Hour){.result = revision}, &read);
        Error error;
        assert_int_equal(ledger_end(ledger, &error), -1);
        assert_non_null(strstr(error.message, cases[i].value));
        assert_non_null(strstr(error.message, timestamp_format(AT(1)).text));
    }
}

TEST(opening_an_hour_twice_undoes_the_whole_transaction)
{
    AUTO(usage_done) Usage usage = usage_of(1);
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("undone", LEDGER_WRITE);
    Error error;
    bill_hour(ledger, ID.start, &usage, NULL);
    ledger_store_document(ledger, "undone");
    assert_false(ledger_failed(ledger));
    open_hour(ledger, ID.start);
    assert_fails(ledger_end(ledger, &error), &error, "ledger undone");

    ledger_begin(ledger, LEDGER_WRITE);
    assert_int_equal(ledger_next_hour(ledger, 0), 0);
    assert_int_equal(database_integer(&ledger->database, "SELECT COUNT(*) FROM line_blocks", NULL), 0);
    assert_int_equal(ledger_store_document(ledger, "undone"), 1);
    assert_string_equal(ledger_document(ledger, 1, &usage.arena), "undone");
    assert_ok(ledger_end(ledger, &error), &error);
}

TEST(a_window_of_hours_ends_after_its_start)
{
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("windows", LEDGER_WRITE);
    open_hour(ledger, AT(1));
    open_hour(ledger, AT(2));
    open_hour(ledger, AT(50));
    assert_int_equal(ledger_start_after(ledger, 0, 0), AT(1));
    assert_int_equal(ledger_start_after(ledger, AT(1), 0), AT(2));
    assert_int_equal(ledger_start_after(ledger, AT(1), 1), AT(50));
    assert_int_equal(ledger_start_after(ledger, AT(1), 2), 0);
    Error error;
    assert_ok(ledger_end(ledger, &error), &error);
}

TEST(each_reassigned_hour_gets_its_own_values_and_no_other_hour_changes)
{
    static const struct {
        int64_t terms, first_try, tries; /* with no terms, it is left out */
    } cases[] = {
        {7, 100, 0}, {7, 101, 0}, {0, 102, 0}, {7, 103, 0}, {8, 104, 0}, {8, 0, 0}, {8, 0, 0}, {8, 107, 0}, {8, 108, 3},
    };
    AUTO(arena_done) Arena arena = {0};
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("reassigned", LEDGER_WRITE);
    AUTO(array_done) Hours changed = {0};
    for (int i = COUNT_OF(cases); i-- > 0;) {
        Hour hour = open_hour(ledger, AT(i));
        hour.first_try = 100 + i;
        ledger_save_hour(ledger, &hour);
        Hour neighbour = hour;
        neighbour.id.key = "other";
        ledger_add_hours(ledger, &(Hours){&neighbour, 1, 0});
        hour.terms = cases[i].terms;
        hour.first_try = cases[i].first_try;
        hour.tries = cases[i].tries;
        if (hour.terms)
            *ARRAY_PUSH(&changed) = hour;
    }
    AUTO(array_done) Hours before = ledger_hours(ledger, (HourFilter){0}, &arena);
    ledger_reassign_hours(ledger, &changed);

    AUTO(array_done) Hours after = ledger_hours(ledger, (HourFilter){0}, &arena);
    assert_int_equal(after.count, 2 * COUNT_OF(cases));
    for (size_t i = 0; i < after.count; i += 2) {
        assert_int_equal(after.items[i].terms, cases[i / 2].terms);
        assert_int_equal(after.items[i].first_try, cases[i / 2].first_try);
        assert_int_equal(after.items[i].tries, cases[i / 2].tries);
        assert_int_equal(after.items[i].version - before.items[i].version, cases[i / 2].terms != 0);
        assert_int_equal(after.items[i + 1].version, before.items[i + 1].version);
    }
    Error error;
    assert_ok(ledger_end(ledger, &error), &error);
}

TEST(a_newer_schema_is_refused)
{
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("newer", LEDGER_WRITE);
    Error error;
    database_execute(&ledger->database, "UPDATE ledger SET version = version + 1", NULL);
    assert_ok(ledger_end(ledger, &error), &error);
    for (LedgerAccess access = LEDGER_READ; access <= LEDGER_WRITE; access++) {
        assert_null(ledger_open("newer", access, &error));
        assert_contains(error.message, "upgrade slark-operator");
    }
}

TEST(reading_creates_no_ledger)
{
    Error error;
    assert_null(ledger_open("absent", LEDGER_READ, &error));
    assert_contains(error.message, "ledger absent");
    assert_int_equal(access("absent", F_OK), -1);
}

static void raise_a_line(Revision *revision, Charges *charges)
{
    (void)revision;
    charges->lines.items[3].amount.units++;
}

static void lose_a_line(Revision *revision, Charges *charges)
{
    (void)revision;
    charges->subtotals.items[1].resources--;
}

static void raise_the_total(Revision *revision, Charges *charges)
{
    (void)charges;
    revision->totals.amount.units++;
    revision->delta.units++;
}

static void forget_the_delta(Revision *revision, Charges *charges)
{
    (void)charges;
    revision->delta = (Decimal){0};
}

TEST(figures_that_do_not_add_up_end_the_process_before_the_commit)
{
    static Tamper *const cases[] = {raise_a_line, lose_a_line, raise_the_total, forget_the_delta};
    Error error;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        pid_t child = fork();
        if (child == 0) {
            setrlimit(RLIMIT_CORE, &(struct rlimit){0});
            close(STDERR_FILENO);
            Usage usage = usage_of(1);
            Ledger *ledger = open_and_begin("wrong", LEDGER_WRITE);
            bill_hour(ledger, ID.start, &usage, cases[i]);
            _exit(ledger_end(ledger, &error));
        }
        int status = 0;
        waitpid(child, &status, 0);
        assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    }
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("wrong", LEDGER_READ);
    assert_int_equal(ledger_next_hour(ledger, 0), 0);
    assert_ok(ledger_end(ledger, &error), &error);
}

static void assert_changed(Ledger *ledger, ChangeCursor *cursor, HourRange expected)
{
    AUTO(array_done) HourRanges changed = ledger_changes(ledger, cursor);
    assert_int_equal(changed.count, expected.to > 0);
    if (changed.count)
        assert_memory_equal(changed.items, &expected, sizeof expected);
}

static void a_reader_that_has_lost_its_place_among_the_changes_starts_afresh(void **state)
{
    (void)state;
    const HourRange all = {0, INT64_MAX}, none = {0};
    AUTO(ledger_closep) Ledger *ledger = open_and_begin("followed", LEDGER_WRITE);
    ChangeCursor cursor = {0};
    assert_changed(ledger, &cursor, all);
    assert_changed(ledger, &cursor, none);
    ChangeCursor from_empty = cursor;
    changes_note(ledger, 20, 30);
    changes_note(ledger, 10, 20);
    assert_changed(ledger, &cursor, (HourRange){10, 30});
    assert_changed(ledger, &cursor, none);

    database_execute(&ledger->database, "DELETE FROM changes WHERE id = 2", NULL);
    changes_note(ledger, 10, 20);
    assert_changed(ledger, &cursor, all);
    changes_note(ledger, 40, 50);
    assert_changed(ledger, &cursor, (HourRange){40, 50});

    database_execute(&ledger->database, "INSERT INTO changes VALUES (1000000, 60, 70, 0)", NULL);
    changes_note(ledger, 70, 80);
    assert_int_equal(database_integer(&ledger->database, "SELECT COUNT(*) FROM changes", NULL), 2);
    assert_changed(ledger, &cursor, all);
    assert_changed(ledger, &from_empty, all);
    Error error;
    assert_ok(ledger_end(ledger, &error), &error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_billed_hour_is_read_back_after_reopening),
        cmocka_unit_test(accounts_are_used_again_by_neighbours_and_among_the_newest),
        cmocka_unit_test(new_accounts_are_bundled_until_they_prove_to_last),
        cmocka_unit_test(a_lost_or_damaged_account_fails_the_reading_and_names_the_hour),
        cmocka_unit_test(opening_an_hour_twice_undoes_the_whole_transaction),
        cmocka_unit_test(a_window_of_hours_ends_after_its_start),
        cmocka_unit_test(each_reassigned_hour_gets_its_own_values_and_no_other_hour_changes),
        cmocka_unit_test(a_reader_that_has_lost_its_place_among_the_changes_starts_afresh),
        cmocka_unit_test(a_newer_schema_is_refused),
        cmocka_unit_test(reading_creates_no_ledger),
        cmocka_unit_test(figures_that_do_not_add_up_end_the_process_before_the_commit),
    };
    return cmocka_run_group_tests(tests, make_directory, remove_directory);
}
