/* Credential plugins: programs that print an ExecCredential. */
#pragma once

#include "kube/config.h"

typedef struct {
    const char *token, *certificate, *key;
    int64_t expires; /* seconds since the epoch; INT64_MAX for never */
} KubeExecCredential;

/* Runs the plugin, for 30 seconds at most. The credential's text lies in `arena`. */
int kube_exec_run(const KubeExec *exec, Arena *arena, KubeExecCredential *credential, Error *error);
