#include "base/timestamp.h"
#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "init/init.h"

/* A CostModel may reach 5 years back. */
enum { LONGEST_HISTORY = 1825 * DAY };

static int check_options(const Settings *settings, int64_t history, Error *error)
{
    if (!*settings->prometheus.url)
        return error_set(error, ERROR_INVALID, "--prometheus-url: it is required");
    if (history < HOUR || history > LONGEST_HISTORY)
        return error_set(error, ERROR_INVALID,
                         "--history must be from 1h to 1825d; m is minutes, so for months give days");
    return 0;
}

/* A cluster is not needed, but one that was asked for by name has to be there. */
static int print_file(const SettingsInput *input, int64_t history, Error *error)
{
    AUTO(kube_client_freep) KubeClient *client = kube_client_new(&input->kube, error);
    if (!client && *input->kube.kubeconfig)
        return -1;
    AUTO(buffer_done) Buffer file = {0};
    if (init_run(&input->settings, client, history, &file, stderr, error) < 0)
        return -1;
    return command_print(buffer_text(&file), error);
}

int init_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    int64_t history = 0;
    const Command command = {
        "init",
        "Looks at what Prometheus holds, and prints a file to start from: the catalog's items that have data, and a\n"
        "CostModel with a price of 0 for each kind of device. It changes nothing, and needs no cluster. The exit\n"
        "status is 1 if there is nothing to bill.",
        "init --prometheus-url http://localhost:9090 > billing.yaml",
        .flags = {prometheus_flags(&input),
                  FLAGS({"history", "DURATION", "How far back to look for the start of the data", "400d",
                         .duration = &history}),
                  identity_flags(&input)},
        .inherits = true,
    };
    int status;
    if (!settings_parse(&command, argc, argv, &input, &status))
        return status;

    Error error;
    if (check_options(&input.settings, history, &error) < 0)
        return usage_failure(&command, &error);
    return print_file(&input, history, &error) < 0 ? command_failure(&error) : EXIT_SUCCESS;
}
