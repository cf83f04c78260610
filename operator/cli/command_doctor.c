#include "cli/commands.h"
#include "cli/settings_flags.h"
#include "health/doctor/doctor.h"

int doctor_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    const char *item = NULL, *ledger;
    const Command command = {
        "doctor",
        "Checks each BillingItem, or the one named, from its exporter to slark's console, and gives the cause and the\n"
        "fix of what is wrong. It writes nothing and needs no running operator. The exit status is 1 if a link is\n"
        "broken or a bill would be wrong; warnings leave it 0.",
        "doctor hami --prometheus-url http://localhost:9090",
        .operand = "[ITEM]",
        .operand_value = &item,
        .flags = {cluster_flags(&input), prometheus_flags(&input), placement_flags(&input),
                  FLAGS({"ledger", "FILE", "Accepted as in run, and ignored", .text = &ledger})},
        .inherits = true,
    };
    int status;
    if (!settings_parse(&command, argc, argv, &input, &status))
        return status;

    Error error;
    AUTO(kube_client_freep) KubeClient *client = kube_client_new(&input.kube, &error);
    int broken = client ? doctor_run(&input.settings, client, item, stdout, &error) : -1;
    if (broken < 0)
        return command_failure(&error);
    return broken ? EXIT_FAILURE : EXIT_SUCCESS;
}
