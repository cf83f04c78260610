/* The groups of flags that fill Settings, for the commands that share them. */
#pragma once

#include "cli/flags.h"
#include "kube/client.h"
#include "runtime/settings.h"

/* Settings, and the words that settings_parse() has yet to parse. Zero it first. */
typedef struct {
    Arena arena;
    Settings settings;
    KubeClientOptions kube;
    const char *rule_labels;
    Strings headers, query_params;
} SettingsInput;

/* The flags lie in the input's arena. */
Flags placement_flags(SettingsInput *input);
/* Which cluster this is, and how to reach it. cluster_flags() has them too. */
Flags identity_flags(SettingsInput *input);
Flags cluster_flags(SettingsInput *input);
Flags prometheus_flags(SettingsInput *input);
Flag ledger_flag(const char **location);
Flag issuer_flag(const char **issuer);
Flag kubeconfig_flag(SettingsInput *input);
Flag filename_flag(Strings *paths, bool required);

/* flags_parse(), and then parses and checks what the groups that were used have gathered. */
bool settings_parse(const Command *command, int argc, char **argv, SettingsInput *input, int *status);
void settings_input_done(SettingsInput *input);
