#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "billing/audit.h"
#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "finance/invoice/audit.h"
#include "ledger/copy.h"

static void print_fault(const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
}

static int verify(Ledger *ledger, const char *operand, Error *error)
{
    (void)operand;
    Audit found = {.on_fault = print_fault};
    int64_t invoices = 0;
    if (audit_ledger(ledger, &found, error) < 0 || audit_invoices(ledger, &found, &invoices, error) < 0)
        return -1;
    if (found.faults)
        return error_set(error, ERROR_INVALID, "the ledger is damaged; restore a backup (faults found: %" PRId64 ")",
                         found.faults);
    printf("ok: %" PRId64 " hours, %" PRId64 " revisions, %" PRId64 " lines", found.hours, found.revisions,
           found.lines);
    if (invoices)
        printf(", %" PRId64 " invoices", invoices);
    if (found.dropped)
        printf("; %" PRId64 " revisions have lost their lines, so only their totals were checked", found.dropped);
    printf("\n");
    return 0;
}

static int copy(Ledger *ledger, const char *location, Error *error)
{
    AUTO(ledger_closep) Ledger *target = ledger_open(location, LEDGER_WRITE, error);
    return target ? ledger_copy(ledger, target, error) : -1;
}

static const struct {
    const char *name, *operand, *description, *example;
    int (*run)(Ledger *ledger, const char *operand, Error *error);
} ACTIONS[] = {
    {"verify", NULL, "Works every result out again, and checks each total against its lines.",
     "ledger verify --ledger ledger.db", verify},
    {"backup", "FILE", "Writes a consistent copy to a new SQLite file, or to standard output for -.",
     "ledger backup --ledger ledger.db ledger-2026-12-01.db", ledger_backup},
    {"copy", "TARGET", "Copies the ledger into an empty one of either kind.",
     "ledger copy --ledger ledger.db postgresql://slark@db.example/slark", copy},
};

static int run_action(size_t action, int argc, char **argv)
{
    AUTO(arena_done) Arena arena = {0};
    const char *location, *operand = NULL;
    const Command command = {
        arena_printf(&arena, "ledger %s", ACTIONS[action].name),
        arena_printf(&arena, "%s It is safe while the operator runs.", ACTIONS[action].description),
        ACTIONS[action].example,
        ACTIONS[action].operand,
        &operand,
        {FLAGS(ledger_flag(&location))},
        .inherits = true};
    int status;
    if (!flags_parse(&command, argc, argv, &arena, &status))
        return status;
    Error error;
    AUTO(ledger_closep) Ledger *ledger = ledger_open(location, LEDGER_READ, &error);
    return !ledger || ACTIONS[action].run(ledger, operand, &error) < 0 ? command_failure(&error) : EXIT_SUCCESS;
}

int ledger_main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
        if (text_equal(name, ACTIONS[i].name))
            return run_action(i, argc - 1, argv + 1);

    bool asked = text_equal(name, "--help") || text_equal(name, "-h");
    FILE *stream = asked ? stdout : stderr;
    if (!asked && *name)
        (void)fprintf(stream, PROGRAM " ledger: there is no action \"%s\"\n\n", name);
    (void)fputs("Usage: " PROGRAM " ledger ACTION [FLAGS]\n\nActions:\n", stream);
    for (size_t i = 0; i < COUNT_OF(ACTIONS); i++)
        (void)fprintf(stream, "  %-8s%s\n", ACTIONS[i].name, ACTIONS[i].description);
    (void)fprintf(stream, "\nExample:\n  " PROGRAM " %s\n", ACTIONS[0].example);
    return asked ? EXIT_SUCCESS : EXIT_USAGE;
}
