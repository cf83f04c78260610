/* Lists, for a caller who goes on to watch. */
#pragma once

#include "kube/client.h"

/* As kube_list(), and sets `version` to the resourceVersion from which to watch. A list that took so long that its
 * continue token has expired fails with HTTP status 410. */
int kube_list_versioned(KubeClient *client, const KubeSelection *selection,
                        int (*on_object)(void *context, cJSON *, Error *), void *context, Buffer *version,
                        Error *error);
