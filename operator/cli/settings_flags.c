#include "cli/settings_flags.h"

#include <string.h>

#include "base/text.h"
#include "http/http.h"
#include "http/url.h"
#include "init/objects.h"
#include "prom/matchers.h"
#include "report/query.h"

/* Both in one list, in the arena. */
static Flags keep(Flags first, Flags second, Arena *arena)
{
    Flags kept = {.items = arena_alloc(arena, first.count + second.count, sizeof(Flag))};
    ARRAY_FOREACH (flag, &first)
        kept.items[kept.count++] = *flag;
    ARRAY_FOREACH (flag, &second)
        kept.items[kept.count++] = *flag;
    return kept;
}

Flag ledger_flag(const char **location)
{
    return (Flag){"ledger",          "LOCATION",       "An SQLite file, or a postgresql:// URL",
                  "slark-ledger.db", .required = true, .text = location};
}

Flag kubeconfig_flag(SettingsInput *input)
{
    return (Flag){"kubeconfig", "FILE", "Else $KUBECONFIG, else the pod's account, else ~/.kube/config",
                  .text = &input->kube.kubeconfig};
}

Flag filename_flag(Strings *paths, bool required)
{
    return (Flag){"filename",           "PATH",       "A file, a folder, or - for standard input", .letter = 'f',
                  .required = required, .list = paths};
}

Flag issuer_flag(const char **issuer)
{
    return (Flag){"issuer", "NAME", "Who provides and invoices, on invoices and in FOCUS", DEFAULT_ISSUER,
                  .text = issuer};
}

Flags placement_flags(SettingsInput *input)
{
    Placement *placement = &input->settings.placement;
    const Flags flags =
        FLAGS({"slark", NULL, "Generate slark's ConfigMaps; --slark=false is for clusters without it", "true",
               .toggle = &placement->slark},
              {"rule-namespace", "NAME", "Where PrometheusRules go", "kube-system", .text = &placement->rule_namespace},
              {"rule-labels", "KEY=VALUE,...", "The labels that Prometheus selects rules by",
               "prometheus=kube-prometheus", .text = &input->rule_labels},
              {"collection-namespace", "NAME", "Where slark runs and reads its collection config", SLARK_NAMESPACE,
               .text = &placement->collection_namespace},
              {"display-namespace", "NAME", "Where slark reads its display config", "kube-public",
               .text = &placement->display_namespace});
    return keep(flags, (Flags){0}, &input->arena);
}

Flags identity_flags(SettingsInput *input)
{
    Settings *settings = &input->settings;
    const Flags flags =
        FLAGS(kubeconfig_flag(input),
              {"service-account-dir", "DIR", "Where the pod's token and ca.crt are, if not in the usual place",
               .text = &input->kube.service_account_dir},
              {"namespace", "NAME", "The operator's own namespace", "slark-operator", .text = &settings->namespace},
              {"cluster-name", "NAME", "What CostModels and the ledger call this cluster", "local",
               .text = &settings->cluster_name});
    return keep(flags, (Flags){0}, &input->arena);
}

Flags cluster_flags(SettingsInput *input)
{
    Placement *placement = &input->settings.placement;
    const Flags flags = FLAGS({"project-label", "KEY", "The label that gives a namespace's project", "cpaas.io/project",
                               .text = &input->settings.project_label},
                              {"agent-selector", "KEY=VALUE", "The pods that read the collection config",
                               "service_name=slark-agent", .text = &placement->agent_selector},
                              {"server-selector", "KEY=VALUE", "The pods that read the display config",
                               "service_name=slark-server", .text = &placement->server_selector},
                              {"server-fallback-selector", "KEY=VALUE", "The same, where no pod matches that",
                               "service_name=slark", .text = &placement->server_fallback_selector});
    return keep(identity_flags(input), flags, &input->arena);
}

Flags prometheus_flags(SettingsInput *input)
{
    PrometheusSettings *prometheus = &input->settings.prometheus;
    const Flags flags = FLAGS(
        {"prometheus-url", "URL", "This cluster's Prometheus, up to /api/v1", .text = &prometheus->url},
        {"prometheus-selector", "MATCHERS", "This cluster's series in a store that holds several: cluster=\"east\"",
         .text = &prometheus->selector},
        {"prometheus-token-file", "FILE", "A bearer token; it may rotate", .text = &prometheus->token_file},
        {"prometheus-username", "NAME", "For basic authentication", .text = &prometheus->username},
        {"prometheus-password-file", "FILE", "For basic authentication", .text = &prometheus->password_file},
        {"prometheus-ca-file", "FILE", "The authority to trust instead of the system's", .text = &prometheus->ca_file},
        {"prometheus-cert-file", "FILE", "A client certificate", .text = &prometheus->certificate_file},
        {"prometheus-key-file", "FILE", "Its key", .text = &prometheus->key_file},
        {"prometheus-insecure", NULL, "Do not verify Prometheus's certificate", .toggle = &prometheus->insecure},
        {"prometheus-header", "NAME=VALUE", "A header, such as a tenant's", .list = &input->headers},
        {"prometheus-query-param", "NAME=VALUE", "A query parameter", .list = &input->query_params},
        {"prometheus-timeout", "DURATION", "For one query", "2m", .duration = &prometheus->timeout});
    return keep(flags, (Flags){0}, &input->arena);
}

/* The message leaves the text out, as it may be a credential. */
static int add_pair(const char *text, const char *separators, Arena *arena, Pairs *pairs, Error *error)
{
    size_t length = strcspn(text, separators);
    if (!length || !text[length])
        return error_set(error, ERROR_INVALID, "each must be NAME=VALUE");
    const char *value = text + length + 1;
    *ARRAY_PUSH(pairs) = (Pair){arena_strndup(arena, text, length), value + strspn(value, " ")};
    return 0;
}

static int check_name(const char *flag, const char *name, const char *others, Error *error)
{
    AUTO(buffer_done) Buffer allowed = {0};
    buffer_printf(&allowed, "abcdefghijklmnopqrstuvwxyz0123456789-%s", others);
    if (name && (!*name || name[strspn(name, allowed.data)] || strlen(name) > 253))
        return error_set(error, ERROR_INVALID, "--%s: \"%s\" is not a valid name", flag, name);
    return 0;
}

static int check_selector(const char *flag, const char *selector, Error *error)
{
    const char *equals = selector ? strchr(selector, '=') : NULL;
    if (selector && (!equals || equals == selector || strpbrk(equals + 1, "=,") || strpbrk(selector, "!( ")))
        return error_set(error, ERROR_INVALID, "--%s: \"%s\" is not one KEY=VALUE", flag, selector);
    return 0;
}

static int finish_placement(SettingsInput *input, Error *error)
{
    Placement *placement = &input->settings.placement;
    char *labels = arena_strdup(&input->arena, input->rule_labels);
    for (const char *label; (label = strsep(&labels, ","));)
        if (*label && add_pair(label + strspn(label, " "), "=", &input->arena, &placement->rule_labels, error) < 0)
            return error_wrap(error, "--rule-labels");
    const char *fallback = text_or(placement->server_fallback_selector, NULL);
    if (check_name("rule-namespace", placement->rule_namespace, "", error) < 0 ||
        check_name("collection-namespace", placement->collection_namespace, "", error) < 0 ||
        check_name("display-namespace", placement->display_namespace, "", error) < 0 ||
        check_selector("agent-selector", placement->agent_selector, error) < 0 ||
        check_selector("server-selector", placement->server_selector, error) < 0)
        return -1;
    return check_selector("server-fallback-selector", fallback, error);
}

static int finish_prometheus(SettingsInput *input, Error *error)
{
    PrometheusSettings *prometheus = &input->settings.prometheus;
    if (!prometheus->url)
        return 0;
    if (*prometheus->url && url_check(prometheus->url, error) < 0)
        return error_wrap(error, "--prometheus-url");
    if (!(prometheus->selector = matchers_normalise(prometheus->selector, &input->arena, error)))
        return error_wrap(error, "--prometheus-selector");
    ARRAY_FOREACH (header, &input->headers)
        if (add_pair(*header, "=:", &input->arena, &prometheus->headers, error) < 0)
            return error_wrap(error, "--prometheus-header");
    ARRAY_FOREACH (header, &prometheus->headers)
        if (http_check_header(header->name, header->value, error) < 0)
            return error_wrap(error, "--prometheus-header");
    ARRAY_FOREACH (parameter, &input->query_params)
        if (add_pair(*parameter, "=", &input->arena, &prometheus->query_params, error) < 0)
            return error_wrap(error, "--prometheus-query-param");
    if (!*prometheus->certificate_file != !*prometheus->key_file)
        return error_set(error, ERROR_INVALID, "--prometheus-cert-file and --prometheus-key-file go together");
    if (*prometheus->password_file && !*prometheus->username)
        return error_set(error, ERROR_INVALID, "--prometheus-password-file needs --prometheus-username");
    if (*prometheus->token_file && *prometheus->username)
        return error_set(error, ERROR_INVALID, "give --prometheus-token-file or --prometheus-username, but not both");
    if (prometheus->timeout <= 0)
        return error_set(error, ERROR_INVALID, "--prometheus-timeout must be at least 1s");
    return 0;
}

static int finish(SettingsInput *input, Error *error)
{
    if (check_name("namespace", input->settings.namespace, "", error) < 0 ||
        check_name("cluster-name", input->settings.cluster_name, "._ABCDEFGHIJKLMNOPQRSTUVWXYZ", error) < 0)
        return -1;
    return finish_placement(input, error) < 0 ? -1 : finish_prometheus(input, error);
}

bool settings_parse(const Command *command, int argc, char **argv, SettingsInput *input, int *status)
{
    if (!flags_parse(command, argc, argv, &input->arena, status))
        return false;
    Error error;
    if (finish(input, &error) == 0)
        return true;
    *status = usage_failure(command, &error);
    return false;
}

void settings_input_done(SettingsInput *input)
{
    array_done(&input->settings.placement.rule_labels);
    array_done(&input->settings.prometheus.headers);
    array_done(&input->settings.prometheus.query_params);
    arena_done(&input->arena);
}
