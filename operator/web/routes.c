#include "web/routes.h"

#include "api/environment.h"
#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"

/* Ready is having read the cluster. Trouble with Prometheus or the ledger shows in statuses: taking the pod out of
 * service would mend neither. */
static void answer_readiness(const Environment *environment, WebResponse *response)
{
    KubeInformer *caches[] = {environment->items, environment->models, environment->namespaces};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        if (!caches[i] || kube_informer_state(caches[i], NULL) == KUBE_INFORMER_SYNCED)
            continue;
        response->status = 503;
        buffer_printf(&response->body, "%s have not been listed yet\n", kube_informer_resource(caches[i])->plural);
    }
    if (!response->body.length && !environment->baseline_taken && !environment->standing_by) {
        response->status = 503;
        buffer_add(&response->body, "the Lease or slark's config has not been read yet; see the log\n");
    }
    buffer_add(&response->body, response->body.length ? "" : "ok\n");
}

void routes_handle(void *environment, const WebRequest *request, WebResponse *response)
{
    if (text_equal(request->path, "/healthz")) {
        buffer_add(&response->body, "ok\n");
    } else if (text_equal(request->path, "/readyz")) {
        answer_readiness(environment, response);
    } else if (text_equal(request->path, "/metrics")) {
        response->content_type = "text/plain; version=0.0.4; charset=utf-8";
        metrics_print("slark_operator_", clock_now(), &response->body);
    } else {
        response->status = 404;
        buffer_add(&response->body, "not found\n");
    }
}
