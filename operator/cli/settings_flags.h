/* The groups of flags that fill Settings, for the commands that share them. */
#pragma once

#include "api/settings.h"
#include "cli/flags.h"
#include "kube/client.h"

#define DEFAULT_LEDGER "slark-ledger.db"

/* Settings, and the words that settings_finish() has yet to parse. Zero it first. */
typedef struct {
    Arena arena;
    Settings settings;
    KubeClientOptions kube;
    const char *rule_labels;
    Strings headers, query_params;
} SettingsInput;

/* The flags lie in the input's arena. */
Flags placement_flags(SettingsInput *input);
Flags cluster_flags(SettingsInput *input);
Flags prometheus_flags(SettingsInput *input);
Flag ledger_flag(const char **location);
Flag issuer_flag(const char **issuer);

/* Parses and checks what the groups that were used have gathered. An error is one of usage. */
int settings_finish(SettingsInput *input, Error *error);
void settings_input_done(SettingsInput *input);
