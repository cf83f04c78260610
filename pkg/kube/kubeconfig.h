/* The kubeconfig format, merged as kubectl merges it: the first file to define a name, or a current context, wins. */
#pragma once

#include "kube/config.h"

typedef struct {
    char *path;
    cJSON *root; /* NULL for an empty file */
} Kubeconfig;

typedef ARRAY(Kubeconfig) Kubeconfigs;

/* Relative paths in the text are relative to the folder of `path`. */
int kubeconfigs_add(Kubeconfigs *files, const char *path, const char *text, size_t length, Error *error);
/* Fills `config` from the current context. The only file that it reads is the certificate authority's.
 * What is not implemented (auth-provider, impersonation) is refused, since ignoring it would change who we are. */
int kubeconfigs_resolve(const Kubeconfigs *files, KubeConfig *config, Error *error);
void kubeconfigs_done(Kubeconfigs *files);
