/* What the command line decides. Durations are seconds. No string is NULL; absent is "". */
#pragma once

#include "base/pairs.h"

/* Where slark and Prometheus look for what the operator generates. */
typedef struct {
    bool slark; /* false: no ConfigMaps and no restarts */
    const char *rule_namespace;
    Pairs rule_labels;
    const char *collection_namespace; /* also where slark's pods run */
    const char *display_namespace;
    /* Each is one KEY=VALUE; the fallback may be absent. */
    const char *agent_selector, *server_selector, *server_fallback_selector;
} Placement;

typedef struct {
    bool agent, server, billing;
} Roles;

/* The operator's own Prometheus. The files are read again for each measurement, so they may rotate. */
typedef struct {
    const char *url, *selector;
    const char *token_file, *username, *password_file;
    const char *ca_file, *certificate_file, *key_file;
    bool insecure;
    Pairs headers, query_params;
    int64_t timeout;
} PrometheusSettings;

typedef struct {
    int64_t settle_delay, retry_interval, late_data_window, give_up_after;
} Timing;

typedef struct {
    const char *namespace; /* the operator's own */
    const char *cluster_name;
    const char *ledger;
    const char *project_label;
    const char *issuer; /* of the report API's FOCUS exports */
    Roles roles;
    Placement placement;
    PrometheusSettings prometheus;
    Timing timing;
    int64_t restart_delay;
    int64_t keep_lines; /* 0 for ever */
    bool enforce_budgets;
} Settings;
