#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/commands.h"
#include "cli/daemon.h"
#include "cli/settings_flags.h"

static int parse_roles(const char *text, Roles *roles, Error *error)
{
    static const char *const names[] = {"agent", "server", "billing"};
    bool *const targets[] = {&roles->agent, &roles->server, &roles->billing};
    AUTO(freep) char *copy = xstrdup(text);
    char *rest = copy;
    for (const char *name; (name = strsep(&rest, ","));) {
        int index = text_index(name + strspn(name, " "), names, COUNT_OF(names));
        if (index < 0)
            return error_set(error, ERROR_INVALID, "--roles: \"%s\" is not agent, server or billing", name);
        *targets[index] = true;
    }
    return 0;
}

static int configure_log(const char *level, const char *format, Error *error)
{
    static const char *const levels[] = {"debug", "info", "warning", "error"}, *const formats[] = {"text", "json"};
    int lowest = text_index(text_equal(level, "warn") ? "warning" : level, levels, COUNT_OF(levels));
    int style = text_index(format, formats, COUNT_OF(formats));
    if (lowest < 0)
        return error_set(error, ERROR_INVALID, "--log-level: \"%s\" is not debug, info, warning or error", level);
    if (style < 0)
        return error_set(error, ERROR_INVALID, "--log-format: \"%s\" is not text or json", format);
    log_configure((LogLevel)lowest, (LogFormat)style);
    return 0;
}

/* Dropping cannot be undone, and 90m is far more likely a slip, or meant as months, than an hour and a half. */
static int check_keep_lines(const char *text, int64_t seconds, Error *error)
{
    if (seconds && (seconds < HOUR || text_equal(text + strspn(text, "0123456789."), "m")))
        return error_set(error, ERROR_INVALID,
                         "--keep-lines takes hours, days or weeks, from 1h; m is minutes, so for months give days, "
                         "such as 90d");
    return 0;
}

static int check_options(const DaemonOptions *options, Error *error)
{
    if (options->settings->timing.retry_interval <= 0)
        return error_set(error, ERROR_INVALID, "--retry-interval must be at least 1s");
    if (!*options->certificate_file != !*options->key_file)
        return error_set(error, ERROR_INVALID, "--tls-cert-file and --tls-key-file go together");
    if (!text_is_utf8(options->settings->issuer))
        return error_set(error, ERROR_INVALID, "--issuer is not UTF-8");
    return 0;
}

int run_main(int argc, char **argv)
{
    AUTO(settings_input_done) SettingsInput input = {0};
    Settings *settings = &input.settings;
    Timing *timing = &settings->timing;
    DaemonOptions options = {.settings = settings, .kube = &input.kube};
    const char *roles, *listen, *keep_lines, *log_level, *log_format;
    const Command command = {
        "run",
        "Runs the operator until SIGTERM or SIGINT.",
        "run --prometheus-url http://prometheus-operated.monitoring:9090 --ledger /var/lib/slark/ledger.db",
        .flags = {FLAGS(ledger_flag(&settings->ledger),
                        {"listen", "HOST:PORT", "Where to serve probes, metrics and reports", "127.0.0.1:8080",
                         .text = &listen},
                        {"tls-cert-file", "FILE", "Serve HTTPS with this certificate; it may rotate",
                         .text = &options.certificate_file},
                        {"tls-key-file", "FILE", "Its key", .text = &options.key_file},
                        {"proxy-socket", "PATH", "Serve a sign-in proxy here, and believe whom it names",
                         .text = &options.proxy_socket},
                        issuer_flag(&settings->issuer),
                        {"roles", "ROLE,...", "What this operator does", "agent,server,billing", .text = &roles},
                        {"leader-elect", NULL, "Work only while holding a Lease, for several replicas",
                         .toggle = &options.leader_elect},
                        {"enforce-budgets", NULL, "Block new pods where a Budget that asks for it is spent",
                         .toggle = &settings->enforce_budgets},
                        {"settle-delay", "DURATION", "From an hour's end to its measurement", "5m",
                         .duration = &timing->settle_delay},
                        {"retry-interval", "DURATION", "Between tries at an incomplete hour", "5m",
                         .duration = &timing->retry_interval},
                        {"late-data-window", "DURATION", "How long a Partial or NoData hour is tried again", "24h",
                         .duration = &timing->late_data_window},
                        {"give-up-after", "DURATION", "How long a Failed hour is tried again", "336h",
                         .duration = &timing->give_up_after},
                        {"keep-lines", "DURATION", "Drop lines older than so many h, d or w, such as 90d; 0 keeps them",
                         "0", .text = &keep_lines, .duration = &settings->keep_lines},
                        {"restart-delay", "DURATION", "How long slark's config must be quiet before a restart", "10s",
                         .duration = &settings->restart_delay},
                        {"log-level", "LEVEL", "debug, info, warning or error", "info", .text = &log_level},
                        {"log-format", "FORMAT", "text or json", "text", .text = &log_format}),
                  cluster_flags(&input), prometheus_flags(&input), placement_flags(&input)},
    };
    int status;
    if (!settings_parse(&command, argc, argv, &input, &status))
        return status;

    Error error;
    if (parse_roles(roles, &settings->roles, &error) < 0 || check_options(&options, &error) < 0 ||
        check_keep_lines(keep_lines, settings->keep_lines, &error) < 0 ||
        address_parse(listen, &options.listen, &error) < 0 || configure_log(log_level, log_format, &error) < 0)
        return usage_failure(&command, &error);
    if (daemon_run(&options, &error) == 0)
        return EXIT_SUCCESS;
    log_error("%s", error.message);
    return EXIT_FAILURE;
}
