#include <stdio.h>

#include "api/version.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flags.h"

static const struct {
    const char *name, *summary;
    int (*main)(int argc, char **argv);
} COMMANDS[] = {
    {"init", "Print BillingItems and a CostModel for what Prometheus holds", init_main},
    {"run", "Run the operator", run_main},
    {"render", "Check BillingItems, CostModels and Contracts, and print what they generate", render_main},
    {"import", "Turn hand-written rules and slark ConfigMaps into BillingItems", import_main},
    {"report", "Print what was billed", report_main},
    {"invoice", "Print invoices", invoice_main},
    {"preview", "Print what a changed CostModel or Contract would have cost", preview_main},
    {"doctor", "Find what keeps an item from being billed, and how to fix it", doctor_main},
    {"ledger", "Verify, back up or copy the ledger", ledger_main},
};

/* GnuTLS's hook for putting off its start until it is used. It comes in with the LDAP library, by way of libcurl and
 * libpq, and starting costs 0.8 MB. */
int _gnutls_global_init_skip(void);
int _gnutls_global_init_skip(void)
{
    return 1;
}

static void print_usage(FILE *stream)
{
    (void)fputs("Usage: " PROGRAM " COMMAND [FLAGS]\n\nChargeback for accelerators on Kubernetes.\n\nCommands:\n",
                stream);
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        (void)fprintf(stream, "  %-9s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    (void)fputs("\n'" PROGRAM " COMMAND --help' gives a command's flags and an example, and --version the version.\n",
                stream);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (text_equal(name, COMMANDS[i].name))
            return COMMANDS[i].main(argc - 1, argv + 1);

    if (text_equal(name, "--version") || text_equal(name, "version"))
        return puts(PROGRAM " " VERSION) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;

    bool asked = text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help");
    if (!asked && *name)
        (void)fprintf(stderr, PROGRAM ": there is no command \"%s\"\n\n", name);
    print_usage(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_USAGE;
}
