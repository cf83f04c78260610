/* A Prometheus with its credentials: the operator's own, or one that a CostModel names. */
#pragma once

#include "api/costmodel.h"
#include "kube/client.h"
#include "prom/prom.h"
#include "runtime/settings.h"

/* A Secret is used only for the URL in this annotation, so that a CostModel cannot send it elsewhere. */
#define SECRET_URL_ANNOTATION API_GROUP "/prometheus-url"

typedef struct {
    Arena arena;
    Prom prom;
    const char *name; /* its URL, fit for a status */
} Source;

/* Reads the credentials afresh, from files or the Secret. The operator's own go to --prometheus-url alone.
 * The source refers to the arguments. Call source_done() whether or not it succeeds. */
int source_open(Source *source, const Settings *settings, KubeClient *client, const Endpoint *endpoint, Error *error);
void source_done(Source *source);

/* The matchers that its queries get, or "". */
const char *source_selector(const Settings *settings, const Endpoint *endpoint);
