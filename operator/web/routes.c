#include "web/routes.h"

#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "web/assets.h"

#define PLAIN_TEXT "text/plain; charset=utf-8"

/* Ready is having read the cluster. Trouble with Prometheus or the ledger shows in statuses: taking the pod out of
 * service would mend neither. */
static void explain_unreadiness(const Environment *environment, Buffer *out)
{
    KubeInformer *caches[] = {environment->items, environment->models, environment->namespaces};
    for (size_t i = 0; i < COUNT_OF(caches); i++)
        if (caches[i] && kube_informer_state(caches[i], NULL) != KUBE_INFORMER_SYNCED)
            buffer_printf(out, "%s have not been listed yet\n", kube_informer_resource(caches[i])->plural);
    if (!out->length && !environment->baseline_taken && !environment->standing_by)
        buffer_add(out, "the Lease or slark's config has not been read yet; see the log\n");
}

void routes_handle(void *context, const WebRequest *request, WebReply *reply)
{
    Gate *gate = context;
    AUTO(buffer_done) Buffer body = {0};
    if (text_after(request->path, API_PREFIX)) {
        api_handle(gate, request, reply);
    } else if (text_equal(request->path, "/healthz") || text_equal(request->path, "/readyz")) {
        if (text_equal(request->path, "/readyz"))
            explain_unreadiness(gate->environment, &body);
        web_reply_begin(reply, body.length ? 503 : 200, PLAIN_TEXT);
        buffer_add(&body, body.length ? "" : "ok\n");
        web_reply_add(reply, body.data, body.length);
    } else if (text_equal(request->path, "/metrics")) {
        metrics_print("slark_operator_", clock_now(), &body);
        web_reply_begin(reply, 200, "text/plain; version=0.0.4; charset=utf-8");
        web_reply_add(reply, body.data, body.length);
    } else if (!assets_serve(request->path, reply)) {
        web_reply_fail(reply, 404, "there is no such path");
    }
}
