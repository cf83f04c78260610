/* Where the API server is and how to prove who we are, from kubeconfig files or a pod's service account. */
#pragma once

#include "kube/client.h"

/* Absent text is NULL or "" throughout, and paths are already resolved. */
typedef struct {
    const char *server, *proxy, *server_name;
    const char *ca; /* PEM */
    bool insecure;
} KubeCluster;

typedef struct {
    const char *command, *api_version, *install_hint;
    Strings arguments;
    Pairs environment;
    const char *info; /* the value of KUBERNETES_EXEC_INFO */
} KubeExec;

typedef struct {
    const char *token, *token_file;
    const char *username, *password;
    const char *certificate, *key;           /* PEM */
    const char *certificate_file, *key_file; /* only where the PEM is not given */
    KubeExec exec;                           /* only where nothing else is */
} KubeUser;

typedef struct {
    Arena arena;
    KubeCluster cluster;
    KubeUser user;
} KubeConfig;

enum { KUBE_CONFIG_FILE_LIMIT = 16 * 1024 * 1024 };

/* Looks where KubeClientOptions says. Release `config` after a failure too. */
int kube_config_load(const KubeClientOptions *options, KubeConfig *config, Error *error);
void kube_config_done(KubeConfig *config);
